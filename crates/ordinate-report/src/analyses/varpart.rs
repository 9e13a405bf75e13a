//! Variation partitioning.

use ordinate_analysis::{FractionKind, FractionRow, TestResult, VarpartStatistics};

use super::constrained::{COMBINED_TEST_NOTE, format_adjustment, format_method, get_inertia_title};
use super::permutations::{format_variable, format_verdict};
use crate::content::ReportContent;
use crate::phrasing::{format_count, format_percent, format_series};
use crate::references::BORCARD_1992;
use crate::table::{ResultTable, row};

pub fn write_varpart(content: &mut ReportContent, result: &TestResult<VarpartStatistics>) {
    let TestResult { design, statistics, .. } = result;
    let VarpartStatistics { method, sets, fractions, .. } = statistics;
    let (abbreviation, name) = format_method(*method, true);
    let sets_text =
        format_series(sets.iter().map(|set| format!("{} ({})", set.name, set.terms.join(" + "))));
    content.title = format!(
        "Variation partitioning ({abbreviation}) of {}: {sets_text}",
        format_count(design.sample_count, "sample")
    );
    let select = |kind| fractions.iter().filter(move |row| row.kind == kind);
    if let Some(all) = select(FractionKind::Total).next_back() {
        content.add_finding(
            "Fractions",
            format_verdict("All sets", &[("adjusted R²", Some(all.adjusted_r2))], &all.outcome),
        );
    }
    for (set, row) in sets.iter().zip(select(FractionKind::Unique)) {
        let subject = format!("Unique to {}", set.name);
        content.add_finding(
            "Fractions",
            format_verdict(&subject, &[("adjusted R²", Some(row.adjusted_r2))], &row.outcome),
        );
    }
    let shared: f64 = select(FractionKind::Shared).map(|row| row.adjusted_r2).sum();
    content.add_finding(
        "Fractions",
        format!(
            "Shared between sets: {} of the variation, which has no test.",
            format_percent(shared)
        ),
    );
    content.add_method(format!(
        "We partitioned the variation ({}) among the sets {sets_text} ({BORCARD_1992}) by {name}, with R² adjusted {}. \
         The variables were {}. Shared fractions are differences between models, and have no test.",
        get_inertia_title(statistics.inertia_kind),
        format_adjustment(*method),
        format_series(design.variables.iter().map(format_variable))
    ));
    let has_plots = design.permutations.plots.is_some();
    let build_table = |kinds: &[FractionKind]| {
        let build_row = |row: &FractionRow| {
            let denominator = row.denominator.as_ref().filter(|_| has_plots);
            row![
                &row.fraction,
                &row.description,
                row.df,
                row.r2,
                row.adjusted_r2,
                row.f,
                &row.outcome,
                denominator
            ]
        };
        let rows = fractions.iter().filter(|row| kinds.contains(&row.kind)).map(build_row);
        ResultTable::new(
            &["Fraction", "Sets", "df", "R²", "Adjusted R²", "F", "p", "Denominator"],
            rows,
        )
    };
    content
        .start_section("Individual fractions")
        .add_table(build_table(&[
            FractionKind::Unique,
            FractionKind::Shared,
            FractionKind::Residual,
        ]))
        .add_text("| means given, and & shared by. An adjusted fraction may be negative.");
    if select(FractionKind::Conditional).next().is_some() {
        content
            .start_verbose_section("Sets given some of the others")
            .add_table(build_table(&[FractionKind::Conditional]));
    }
    // Without plots, the scheme of a fraction depends only on whether it has conditions.
    let mut tested = Vec::from_iter(fractions.iter().filter(|row| row.is_testable).map(|row| {
        let label = match row.kind {
            _ if has_plots => &row.description,
            FractionKind::Total => "the sets and their combinations",
            _ => "each set given others",
        };
        (label, &row.outcome)
    }));
    tested.sort_by_key(|test| test.0);
    tested.dedup_by(|a, b| a.0 == b.0 && a.1.scheme == b.1.scheme);
    content
        .start_section("Sets and their combinations")
        .add_table(build_table(&[FractionKind::Total]))
        .add_schemes(design, tested);
    if fractions.iter().any(|row| row.is_combined) {
        content.add_text(COMBINED_TEST_NOTE).add_method(COMBINED_TEST_NOTE);
    }
}
