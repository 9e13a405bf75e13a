//! Patterns in the names of taxa and samples.

use crate::names::to_key;

/// Whether more than `fraction` of `names` satisfy `predicate`.
pub fn exceeds_fraction<S: AsRef<str>>(
    names: &[S],
    fraction: f64,
    predicate: impl Fn(&str) -> bool,
) -> bool {
    let count = names.iter().filter(|name| predicate(name.as_ref())).count();
    count as f64 > fraction * names.len() as f64
}

/// Whether a name is a serial number such as `OTU12`, a hash or a sequence. Tables have millions
/// of these, so keyword lookups skip them.
pub fn is_serial(name: &str) -> bool {
    let digit_count = name.bytes().rev().take_while(u8::is_ascii_digit).count();
    let prefix = name.as_bytes().first_chunk::<32>();
    (digit_count > 0 && name.len() - digit_count <= 4)
        || prefix.is_some_and(|prefix| prefix.iter().all(u8::is_ascii_alphanumeric))
}

/// Returns the text before a name's final number, if it has one: `R` for `R01` and `R_2`.
pub fn get_series_stem(name: &str) -> Option<&str> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    (stem.len() < name.len()).then(|| stem.trim_end_matches(['_', '.', '-', ' ']))
}

fn has_series_stem(name: &str, stems: &[&str]) -> bool {
    get_series_stem(name).is_some_and(|stem| stems.iter().any(|s| s.eq_ignore_ascii_case(stem)))
}

pub fn has_digit(name: &str) -> bool {
    name.bytes().any(|byte| byte.is_ascii_digit())
}

/// Whether a name is a word for a sample followed by a number or a letter, such as `Site12`.
pub fn is_sample_code(name: &str) -> bool {
    const STEMS: [&str; 11] = [
        "sample", "site", "plot", "station", "quadrat", "transect", "stand", "releve", "relevé",
        "srr", "err",
    ];
    let key = to_key(name);
    let mut suffixes = STEMS.iter().filter_map(|stem| key.strip_prefix(stem));
    suffixes.any(|suffix| suffix.len() == 1 || suffix.starts_with(|c: char| c.is_ascii_digit()))
}

pub fn is_dna_sequence(name: &str) -> bool {
    name.len() >= 40 && name.bytes().take(40).all(|byte| b"ACGTN".contains(&byte))
}

/// Whether a name comes from a sequencing pipeline: `OTU12`, a lineage, a sequence or its hash.
pub fn is_feature(name: &str) -> bool {
    has_series_stem(name, &["otu", "asv", "zotu", "esv", "denovo"])
        || name.get(1..3) == Some("__")
        || (name.len() == 32 && name.bytes().all(|byte| byte.is_ascii_hexdigit()))
        || is_dna_sequence(name)
}

/// Whether a name is a code that only taxa have.
pub fn is_taxon_code(name: &str) -> bool {
    is_feature(name)
        || has_series_stem(name, &["species", "taxon"])
        // `SP1` in capitals may be a sampling point.
        || matches!(name.as_bytes(), [b's' | b'S', b'p', b'0'..=b'9' | b'A'..=b'Z' | b'_' | b'.', ..])
}

fn has_latin_ending(word: &str) -> bool {
    const ENDINGS: [&str; 13] =
        ["a", "us", "um", "is", "i", "ae", "ens", "ans", "es", "ex", "ix", "or", "on"];
    word.len() > 3 && ENDINGS.iter().any(|ending| word.ends_with(ending))
}

/// Whether a name is a Latin binomial: `Poa annua`, `Poa_annua`, `Poa.annua`, `P. annua`.
pub fn is_binomial(name: &str) -> bool {
    let mut words = name.split([' ', '_', '.', '-']).filter(|word| !word.is_empty());
    let (Some(genus), Some(epithet)) = (words.next(), words.next()) else { return false };
    let is_lowercase = |word: &str| word.bytes().all(|byte| byte.is_ascii_lowercase());
    let epithet = epithet.trim_end_matches(|c: char| c.is_ascii_digit());
    genus.len() != 2
        && genus.strip_prefix(|c: char| c.is_ascii_uppercase()).is_some_and(is_lowercase)
        && is_lowercase(epithet)
        && (has_latin_ending(epithet) || matches!(epithet, "sp" | "spp" | "cf"))
}

/// Whether a name has the suffix of a family or an order.
fn is_higher_taxon(name: &str) -> bool {
    const SUFFIXES: [&str; 8] =
        ["idae", "aceae", "inae", "ptera", "formes", "phyta", "poda", "bacteria"];
    SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
}

/// Whether a name is very probably that of a taxon.
pub fn is_taxon_name(name: &str) -> bool {
    is_taxon_code(name) || is_binomial(name) || is_higher_taxon(name)
}

/// Whether a name could be that of a taxon, though a locality could have it too: a genus, a
/// binomial in any case, or a lineage without rank prefixes.
pub fn is_latin(name: &str) -> bool {
    let lowercase = name.chars().take(100).collect::<String>().to_lowercase();
    let mut words = lowercase.split([' ', '_', '.', ';', '|']).filter(|word| !word.is_empty());
    let last_word = words.clone().take(2).last();
    is_taxon_name(name)
        || (words.all(|word| word.bytes().all(|byte| byte.is_ascii_lowercase()))
            && last_word.is_some_and(has_latin_ending))
}

/// Whether `names` look like fixed-length abbreviations of binomials, such as `Callvulg`.
pub fn are_abbreviations(names: &[String]) -> bool {
    let has_length = |length: usize| {
        exceeds_fraction(names, 0.75, |name| name.len() == length && !has_digit(name))
    };
    names.len() >= 5 && (6..=9).any(has_length)
}
