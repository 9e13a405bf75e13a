//! Recognition of sequence counts whose depth differs between samples.

use super::{Dataset, has_negatives, sum_rows};

/// The largest ratio of sample totals that is analysed as it is.
const MAX_DEPTH_RATIO: f64 = 2.0;
/// The prefixes of numbered sequence variants, in lower case.
const FEATURE_PREFIXES: [&str; 9] =
    ["otu", "asv", "zotu", "esv", "sotu", "motu", "sv", "denovo", "new.referenceotu"];

/// Returns the lowest and highest total of the non-empty samples, if the data are sequence counts
/// and those differ by more than [`MAX_DEPTH_RATIO`].
pub(crate) fn find_unequal_depths(dataset: &Dataset) -> Option<(f64, f64)> {
    let table = dataset.table()?;
    let feature_count = || table.taxa().iter().filter(|name| is_feature_name(name)).count();
    if !dataset.origin.is_sequence_counts && 2 * feature_count() <= table.taxa().len() {
        return None;
    }
    let totals = sum_rows(table).into_iter().filter(|&total| total > 0.0);
    let (min_total, max_total) =
        totals.fold((f64::MAX, 0.0_f64), |(low, high), total| (low.min(total), high.max(total)));
    let is_unequal = max_total / MAX_DEPTH_RATIO > min_total && !has_negatives(table);
    is_unequal.then_some((min_total, max_total))
}

/// Whether `name` is a numbered OTU or ASV, an MD5, SHA-1 or SHA-256 digest, or a DNA sequence.
pub(super) fn is_feature_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_numbered = FEATURE_PREFIXES.iter().any(|prefix| {
        let suffix = name.strip_prefix(prefix).unwrap_or_default();
        suffix.trim_start_matches(['_', '-', '.', ' ']).starts_with(|c: char| c.is_ascii_digit())
    });
    // R's `make.names` puts an X before a leading digit.
    let digest = name.strip_prefix('x').unwrap_or(&name);
    let is_digest =
        matches!(digest.len(), 32 | 40 | 64) && digest.bytes().all(|b| b.is_ascii_hexdigit());
    let is_sequence = name.len() >= 30 && name.bytes().all(|base| b"acgtn".contains(&base));
    is_numbered || is_digest || is_sequence
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn feature_names_are_distinguished_from_species_names() {
        let digest = "0123456789abcdef".repeat(2);
        let prefixed_digest = format!("X{digest}");
        let sequence = "ACGT".repeat(20);
        for name in ["OTU_12", "Otu0001", "ASV 3", "Zotu7", &digest, &prefixed_digest, &sequence] {
            assert!(is_feature_name(name), "{name}");
        }
        for name in ["Otus scops", "sp12", "Svastra", "CAGA", "otu"] {
            assert!(!is_feature_name(name), "{name}");
        }
    }
}
