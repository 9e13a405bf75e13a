//! Stress against the number of dimensions.

use ordinate_analysis::{SIGNIFICANCE_LEVEL, Scree};
use ordinate_search::{DimensionRecommendation, ScreeDimension, ScreeReason, SearchPolicy};

use super::nmds::describe_model;
use crate::content::ReportContent;
use crate::phrasing::{format_count, format_p_value, format_series};
use crate::provenance::{format_data_size, get_column_noun};
use crate::table::{Cell, ResultTable, row};

/// Returns the recommended number of dimensions, with the reason.
pub fn describe_recommendation(scree: &Scree) -> String {
    describe_choice(scree, |k| format!("k = {k} is recommended"))
}

fn describe_choice(scree: &Scree, format_choice: fn(usize) -> String) -> String {
    let DimensionRecommendation::Recommended { k, p, reason } = &scree.curve.recommendation else {
        return "No structure was detected: stress is not significantly below that of permuted data for any k.".into();
    };
    let limit = SearchPolicy::SCREE_MIN_STRESS_REDUCTION;
    let reason = match reason {
        ScreeReason::MaxDimensionsReached => format!(
            "it is the largest k tried, and each added dimension lowers stress by at least {limit}"
        ),
        ScreeReason::SmallStressReduction { reduction } => {
            format!("another dimension lowers stress by only {reduction:.3}, less than {limit}")
        }
        ScreeReason::NextNotSignificant => {
            "with another dimension, stress is not significantly below that of permuted data".into()
        }
    };
    let test = p.map(|p| match p {
        ..=SIGNIFICANCE_LEVEL => format!(" Its stress is below that of permuted data (p = {}).", format_p_value(p)),
        _ => format!(" The randomisations are too few to reach significance at {SIGNIFICANCE_LEVEL} (p = {}).", format_p_value(p)),
    });
    format!("{}: {reason}.{}", format_choice(*k), test.unwrap_or_default())
}

pub fn write_scree(content: &mut ReportContent, scree: &Scree) {
    let Scree { data, options, curve } = scree;
    let (sample_count, max_k) = (data.ids().len(), curve.dimensions.len());
    content.title = format!("Scree analysis of {}", format_data_size(data));
    let header = ["k", "Stress", "Permuted min", "Permuted mean", "Permuted max", "p", "Solution"];
    content
        .add_finding("Dimensions", describe_recommendation(scree))
        .start_section("Stress by number of dimensions")
        .add_table(ResultTable::new(&header, curve.dimensions.iter().map(build_row)))
        .add_texts((max_k < options.search.k).then(|| format!("{} allow no more dimensions.", format_count(sample_count, "sample"))))
        .add_method(format!(
            "To choose the number of dimensions k, we ordinated the samples for each k up to {max_k} by {}, with seed {}.",
            describe_model(options.search.criterion),
            options.search.seed
        ));
    let test = match curve.dimensions.first().map_or(0, |dimension| dimension.null_stress.len()) {
        0 if options.randomisations == 0 => None,
        0 => Some("No randomisation test was possible, because permuted copies of the data cannot be ordinated.".into()),
        count => Some(format!(
            "Stress was compared with that of {} in which {}; the data and each copy received the same short search{}.",
            format_count(count, "randomisation"),
            match data.table() {
                Some(_) => format!("each {} was permuted across samples", get_column_noun(data)),
                None => "the dissimilarities were permuted among pairs".into(),
            },
            match curve.tested_sample_count {
                tested if tested < sample_count => format!(", on a random subsample of {}", format_count(tested, "sample")),
                _ => String::new(),
            }
        )),
    };
    let degenerate = Vec::from_iter(
        curve
            .dimensions
            .iter()
            .filter(|dimension| dimension.is_degenerate)
            .map(|dimension| dimension.k),
    );
    let degeneracy = (!degenerate.is_empty()).then(|| {
        format!("The solution of lowest stress was degenerate for k = {}, where stress overstates the fit.", format_series(degenerate))
    });
    for sentence in test.into_iter().chain(degeneracy) {
        content.add_text(&*sentence).add_method(sentence);
    }
    content.add_method(describe_choice(scree, |k| {
        format!("This analysis supports {}", format_count(k, "dimension"))
    }));
}

fn build_row(dimension: &ScreeDimension) -> Vec<Cell> {
    let format_stress = |stress: f64| Cell::Formatted(format!("{stress:.4}"));
    let values = || dimension.null_stress.iter().copied();
    let [min, mean, max] = [
        values().reduce(f64::min),
        values().reduce(|sum, value| sum + value).map(|sum| sum / values().len() as f64),
        values().reduce(f64::max),
    ]
    .map(|stress| stress.map(format_stress));
    let p = dimension.p.map(|p| Cell::Formatted(format_p_value(p)));
    row![
        dimension.k,
        format_stress(dimension.stress),
        min,
        mean,
        max,
        p,
        dimension.is_degenerate.then_some("degenerate")
    ]
}
