//! Sentences for transformation notes, without full stops.

use ordinate_core::text::format_list;
use ordinate_distance::{Margin, Step, TransformNote, ZeroHandling};

use crate::phrasing::{format_count, format_number};

/// Formats `note`. `column_noun` is "taxon" or "variable".
pub fn format_transform_note(note: &TransformNote, column_noun: &str) -> String {
    match note {
        TransformNote::Autotransform { maximum, steps } => {
            format!(
                "Autotransform: {} (maximum {})",
                format_step_titles(steps),
                format_number(*maximum)
            )
        }
        TransformNote::AutotransformSkipped { distance } => {
            format!("Autotransform: none (not applicable to {})", distance.title())
        }
        TransformNote::StepApplied { step, divisor, reference_name } => {
            format_step(*step, *divisor, reference_name.as_deref(), column_noun)
        }
        TransformNote::ZerosImputed { cell_count, rank } => format!(
            "Table replaced by its rank-{rank} completion (OptSpace); {} imputed",
            format_count(*cell_count, "cell")
        ),
        TransformNote::ConstantSamples { sample_ids } => {
            format!(
                "{} set to 0: {}",
                format_count(sample_ids.len(), "constant sample"),
                format_list(sample_ids)
            )
        }
        TransformNote::ConstantTaxa { taxa } => {
            let count = format_count(taxa.len(), &format!("constant {column_noun}"));
            format!("{count} set to 0: {}", format_list(taxa))
        }
    }
}

/// Formats `step`. Without a note, as for a stored result, pass `None` for both optional values.
pub fn format_step(
    step: Step,
    divisor: Option<f64>,
    reference_name: Option<&str>,
    column_noun: &str,
) -> String {
    let by_rows = step.margin() == Some(Margin::Rows);
    let (unit, element) = if by_rows { ("sample", column_noun) } else { (column_noun, "sample") };
    let format_pseudocount = |pseudocount: f64| match pseudocount {
        0.0 => String::new(),
        _ => format!(" (pseudocount {pseudocount})"),
    };
    match step {
        Step::Auto | Step::None => "No transformation".into(),
        Step::Sqrt => "Square root transformation".into(),
        Step::FourthRoot => "Fourth root transformation".into(),
        Step::Log1p => "Logarithmic transformation, ln(1 + x)".into(),
        Step::Log { base } => {
            let argument =
                divisor.map_or("x".into(), |divisor| format!("x / {}", format_number(divisor)));
            format!(
                "Logarithmic transformation, 1 + log({argument}) to base {}, with zeros kept",
                format_number(base)
            )
        }
        Step::Pa => "Presence/absence transformation".into(),
        Step::Wisconsin => format!(
            "Wisconsin double standardisation: each {column_noun} divided by its maximum, then each sample by its total"
        ),
        Step::Total(_) => format!("Each {unit} divided by its total"),
        Step::Max(_) => format!("Each {unit} divided by its maximum"),
        Step::Frequency(_) => format!("Each {unit} divided by the mean of its non-zero values"),
        Step::Normalize(_) => format!("Each {unit} scaled to a sum of squares of 1"),
        Step::Range(_) => format!("Each {unit} scaled to the range 0 to 1"),
        Step::Rank(_) => format!("Non-zero values ranked within each {unit}"),
        Step::Rrank(_) => {
            format!("Ranks of non-zero values within each {unit}, divided by their number")
        }
        Step::RrankByMax(_) => {
            format!("Ranks of non-zero values within each {unit}, divided by the largest rank")
        }
        Step::Standardize(_) => format!("Each {unit} standardised to mean 0 and variance 1"),
        Step::Shift(_) => format!("Each {unit} shifted to a minimum of 0"),
        Step::Hellinger(_) => format!("Hellinger transformation of each {unit}"),
        Step::ChiSquare(_) => format!("Chi-square transformation of each {unit}'s profile"),
        Step::Clr { pseudocount, .. } => {
            format!("Centred log ratios within each {unit}{}", format_pseudocount(pseudocount))
        }
        Step::Alr { pseudocount, reference, .. } => {
            let name = reference_name.map_or(format!("number {reference}"), String::from);
            format!("Log ratios to {element} {name}{}", format_pseudocount(pseudocount))
        }
        Step::Rclr { zeros, .. } => {
            let treatment = match zeros {
                ZeroHandling::Impute => "any zeros imputed by matrix completion",
                ZeroHandling::Keep => "zeros kept",
                ZeroHandling::Missing => "zeros set to missing",
            };
            format!("Robust centred log ratios within each {unit}, with {treatment}")
        }
    }
}

/// Lists the titles of `steps`, or `none`.
pub fn format_step_titles(steps: &[Step]) -> String {
    if steps.is_empty() {
        "none".into()
    } else {
        format_list(steps.iter().map(|step| step.title()))
    }
}
