//! The note above an ordination: its stress, and each limit on its interpretation.

use ordinate_analysis::{AnalysisResult, Ordination, PreparedDataset, Warning};

use crate::describe_warning;
use crate::phrasing::{format_count, format_whole_percent};
use crate::provenance::is_low_rank_completion;

/// Returns the stress, and each limit on its interpretation.
pub fn format_notes(result: &AnalysisResult, map: &Ordination) -> Vec<String> {
    // Two axes do not show the number of dimensions, on which stress depends.
    let dimensions = if map.axes.len() > 2 {
        format!(" in {} dimensions", map.axes.len())
    } else {
        String::new()
    };
    let stress = map.stress.map(|stress| match result {
        AnalysisResult::Projection(projection) => {
            let samples = format_count(projection.projected.len(), "new sample");
            format!("{samples} in an ordination of stress {stress:.3}{dimensions}")
        }
        _ => format!("Stress = {stress:.3}{dimensions}"),
    });
    stress.into_iter().chain(format_caveats(result.data(), map)).collect()
}

/// Returns each limit on the interpretation of `map`, an ordination of `data`.
pub fn format_caveats(data: &PreparedDataset, map: &Ordination) -> Vec<String> {
    let limits = map.warnings.iter().filter_map(|warning| match *warning {
        Warning::DegenerateSolution { is_constrained: true } => {
            Some("Constrained to avoid a degenerate solution".into())
        }
        Warning::DegenerateSolution { is_constrained: false } => Some("Degenerate solution".into()),
        Warning::TiedDissimilarities { share } => Some(format!(
            "{} of pairs are tied, which lowers the stress",
            format_whole_percent(share)
        )),
        Warning::NearZeroStress { .. } => Some("Configuration may be underdetermined".into()),
        Warning::UnstableSolution { procrustes_r } => Some(format!(
            "Unstable configuration (r = {:.2} between seeds)",
            (procrustes_r * 100.0).floor() / 100.0
        )),
        Warning::SolutionNotRepeated => Some("Best solution not repeated".into()),
        // The stress and `is_finished` show these.
        Warning::HighStress { .. } | Warning::Unfinished => None,
        _ => describe_warning(warning)
            .message
            .trim_end_matches('.')
            .split(". ")
            .next()
            .map(String::from),
    });
    let is_imputed = map.stress.is_some() && is_low_rank_completion(data);
    (!map.is_finished)
        .then(|| "Unfinished search".into())
        .into_iter()
        .chain(is_imputed.then(|| "Imputation lowers the stress".into()))
        .chain(limits)
        .collect()
}
