//! The comparisons of two matrices or ordinations: Mantel's test and Procrustes analysis.

use ordinate_analysis::{
    MantelStatistics, MatrixDescription, Procrustes, ProcrustesStatistics, ProvenanceStep,
    TestResult,
};
use ordinate_core::text::format_list;
use ordinate_stats::Correlation;

use super::permutations::format_verdict;
use crate::content::ReportContent;
use crate::phrasing::{
    format_count, format_number, format_series, format_statistic, lowercase_first,
};
use crate::provenance::describe_step;
use crate::references::{LEGENDRE_2012, MANTEL_1967, PERES_NETO_JACKSON_2001};

const MAX_LISTED_RESIDUALS: usize = 5;

/// Describes the source and preparation of a further matrix of a Mantel test, as a noun phrase.
pub fn describe_matrix(matrix: &MatrixDescription) -> String {
    let (source, provenance, noun) = match matrix {
        MatrixDescription::Dataset { dataset, provenance } => {
            (dataset.clone(), provenance, "column")
        }
        MatrixDescription::Variables { variables, provenance } => {
            (format_series(variables), provenance, "variable")
        }
        MatrixDescription::GreatCircle { latitude, longitude } => {
            return format!("great-circle distances in km from {latitude} and {longitude}");
        }
        MatrixDescription::Recorded(text) => return text.trim_end_matches('.').into(),
    };
    let changes_data = |step: &&ProvenanceStep| match step {
        ProvenanceStep::Read { note } => note.changes_data(),
        step => !matches!(
            step,
            ProvenanceStep::Imported { .. } | ProvenanceStep::SkippedAutotransform { .. }
        ),
    };
    let format_clause = |sentence: String| {
        let clause = sentence.trim_end_matches('.');
        match clause.strip_prefix("Index: ") {
            Some(index) => index.into(),
            None if clause.starts_with("Wisconsin") || clause.starts_with("Hellinger") => {
                clause.into()
            }
            None => lowercase_first(clause),
        }
    };
    let steps = provenance.iter().filter(changes_data).flat_map(|step| describe_step(step, noun));
    match Vec::from_iter(steps.map(format_clause)).join("; ") {
        clauses if clauses.is_empty() => format!("the dissimilarities in {source}"),
        clauses => format!("dissimilarities from {source} ({clauses})"),
    }
}

pub fn get_coefficient_title(method: Correlation) -> &'static str {
    match method {
        Correlation::Pearson => "Pearson's r",
        Correlation::Spearman => "Spearman's ρ",
        Correlation::Kendall => "Kendall's τ",
    }
}

pub fn write_mantel(content: &mut ReportContent, result: &TestResult<MantelStatistics>) {
    let TestResult {
        design,
        statistics: MantelStatistics { second, control, test: [test], upper_quantiles },
        ..
    } = result;
    let (second, control) = (describe_matrix(second), control.as_ref().map(describe_matrix));
    let name = if control.is_some() { "Partial Mantel test" } else { "Mantel test" };
    let coefficient = get_coefficient_title(test.method);
    content.title = format!("{name} of {}", format_count(design.sample_count, "sample"));
    content
        .add_finding("Correlation", format_verdict("Positive correlation", &[(coefficient, Some(test.r))], &test.outcome))
        .start_section("Test")
        .add_text(format!("Second matrix: {second}."))
        .add_texts(control.iter().map(|control| format!("Control matrix: {control}.")))
        .add_method(format!(
            "These dissimilarities were correlated ({coefficient}) with {second} in a one-sided {}Mantel test ({MANTEL_1967}; {LEGENDRE_2012}){}.",
            if control.is_some() { "partial " } else { "" },
            control.map(|control| format!(", controlling for {control}")).unwrap_or_default()
        ))
        .add_schemes(design, [(name, &test.outcome)])
        .add_texts(upper_quantiles.map(|quantiles| {
            format!("Permuted statistics at the 90, 95, 97.5 and 99% quantiles: {}.", format_list(quantiles.map(format_statistic)))
        }));
}

pub fn write_procrustes(content: &mut ReportContent, result: &Procrustes) {
    let ProcrustesStatistics { test: [test], names: [target, moving], is_symmetric, .. } =
        &result.test.statistics;
    let (design, statistics) = (&result.test.design, &result.test.statistics);
    let mut residuals = Vec::from_iter(result.ids.iter().zip(&result.residuals));
    residuals.sort_by(|a, b| b.1.total_cmp(a.1));
    let largest = residuals
        .iter()
        .take(MAX_LISTED_RESIDUALS)
        .map(|(id, residual)| format!("{id} ({})", format_number(**residual)));
    let unit = if *is_symmetric {
        "after scaling both to a sum of squares of 1".into()
    } else {
        format!("in the units of '{target}'")
    };
    let [sum_of_squares, rmse, scale] =
        [statistics.sum_of_squares, statistics.rmse, statistics.scale].map(format_number);
    let samples = format_count(design.sample_count, "sample");
    content.title = format!("Procrustes rotation of {moving} to {target}: {samples}");
    content
        .add_finding("Agreement", format_verdict("Agreement", &[("m²", Some(test.m2)), ("r", Some(test.correlation))], &test.outcome))
        .start_section("Test (PROTEST)")
        .add_text("m² ranges from 0, for configurations of the same shape, to 1.")
        .add_method(format!(
            "We compared two ordinations of the same {samples} by Procrustes rotation of the second ('{moving}') to \
             the first ('{target}'), and tested their agreement by the symmetric Procrustes statistic m² (PROTEST; \
             {PERES_NETO_JACKSON_2001}). Residuals are given {unit}."
        ))
        .add_schemes(design, [("PROTEST", &test.outcome)])
        .start_section(format!("Residuals, {unit}"))
        .add_text(format!("Sum of squares {sum_of_squares}; root mean square {rmse}; scale factor of {moving} {scale}."))
        .add_text(format!("Largest: {}.", format_list(largest)));
}
