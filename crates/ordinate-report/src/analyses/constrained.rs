//! RDA, CCA and dbRDA.

use ordinate_analysis::{
    AnovaBy, AnovaRow, ConstrainedMethod, ConstrainedOrdination, ConstrainedStatistics,
    DesignSummary, InertiaKind, InertiaPart, ScoreScaling, StopReason, TestResult,
};

use super::permutations::{format_variable, format_verdict};
use crate::content::ReportContent;
use crate::phrasing::{format_number, format_percent, format_series, format_statistic};
use crate::provenance::format_data_size;
use crate::references::*;
use crate::table::{ResultTable, row};

/// The number of eigenvalues in a default summary, unless the ordination has more axes.
const SUMMARY_EIGENVALUE_COUNT: usize = 6;

pub const COMBINED_TEST_NOTE: &str = "Where one test covers terms that are constant within plots and terms that vary within \
     them, the two were tested separately, and p is twice the smaller p value.";

/// Returns the abbreviation of a method, and its full name with a citation.
pub fn format_method(method: ConstrainedMethod, is_constrained: bool) -> (&'static str, String) {
    let (abbreviation, name, citation) = match (method, is_constrained) {
        (ConstrainedMethod::Rda, true) => ("RDA", "redundancy analysis", LEGENDRE_2012),
        (ConstrainedMethod::Rda, false) => ("PCA", "principal component analysis", LEGENDRE_2012),
        (ConstrainedMethod::Cca, true) => {
            ("CCA", "canonical correspondence analysis", TER_BRAAK_1986)
        }
        (ConstrainedMethod::Cca, false) => ("CA", "correspondence analysis", LEGENDRE_2012),
        (ConstrainedMethod::Dbrda, true) => {
            ("dbRDA", "distance-based redundancy analysis", MCARDLE_ANDERSON_2001)
        }
        (ConstrainedMethod::Dbrda, false) => ("PCoA", "principal coordinates analysis", GOWER_1966),
    };
    (abbreviation, format!("{name} ({abbreviation}; {citation})"))
}

pub fn get_inertia_title(kind: InertiaKind) -> &'static str {
    match kind {
        InertiaKind::Variance => "variance",
        InertiaKind::Correlation => "variance of the standardised columns",
        InertiaKind::ChiSquare => "scaled chi-square",
        InertiaKind::SumOfSquares => "sum of squares of the dissimilarities",
        InertiaKind::MeanSquare => "mean square of the dissimilarities",
    }
}

/// Says how R² is adjusted.
pub fn format_adjustment(method: ConstrainedMethod) -> String {
    let how = if method == ConstrainedMethod::Cca {
        "by its mean under permutation"
    } else {
        "by Ezekiel's formula"
    };
    format!("{how} ({PERES_NETO_2006})")
}

pub fn write_constrained(content: &mut ReportContent, result: &ConstrainedOrdination) {
    let TestResult { data, design, statistics, .. } = &result.test;
    let ConstrainedStatistics { method, terms, conditions, .. } = statistics;
    let (abbreviation, name) = format_method(*method, !terms.is_empty());
    let (mut model, mut clauses) = (String::new(), String::new());
    if !terms.is_empty() {
        model = format!(": {}", terms.join(" + "));
        clauses = format!(", constrained by {}", format_series(terms));
    }
    if !conditions.is_empty() {
        model += &format!(", given {}", conditions.join(" + "));
        clauses += &format!(", after removing the effects of {}", format_series(conditions));
    }
    let [title_prefix, prefix] =
        if conditions.is_empty() { [""; 2] } else { ["Partial ", "partial "] };
    content.title = format!("{title_prefix}{abbreviation} of {}{model}", format_data_size(data));
    content.add_method(format!("We ordinated the samples by {prefix}{name}{clauses}."));
    if !design.variables.is_empty() {
        content.add_method(format!(
            "The variables were {}.",
            format_series(design.variables.iter().map(format_variable))
        ));
    }
    write_selection(content, statistics);
    write_inertia(content, statistics);
    write_eigenvalues(content, result);
    write_tests(content, statistics, design);
    if statistics.vif.len() > 1 {
        let rows = statistics
            .vif
            .iter()
            .map(|column| row![&column.variable, column.vif.unwrap_or(f64::NAN)]);
        content
            .start_verbose_section("Variance inflation factors")
            .add_table(ResultTable::from_long(&["Column", "VIF"], rows, "vif.csv"))
            .add_text("Above 10, a column is nearly determined by the others. NA marks an aliased column.");
    }
}

fn write_selection(content: &mut ReportContent, statistics: &ConstrainedStatistics) {
    let (Some(forward), Some(global)) = (&statistics.forward, statistics.selection.first()) else {
        return;
    };
    let reason = match forward.stop_reason {
        StopReason::GlobalTest => "the model of all candidates is not significant",
        StopReason::Significance => "the best remaining candidate is not significant",
        StopReason::GlobalAdjustedR2 => {
            "the best remaining candidate would raise adjusted R² above that of all candidates"
        }
        StopReason::NoImprovement => "no remaining candidate raises adjusted R²",
        StopReason::NoCandidates => "no candidate remains that adds to the model",
    };
    let selected = if statistics.terms.is_empty() {
        "no term".into()
    } else {
        format_series(&statistics.terms)
    };
    let verdict = format_verdict(
        "All candidates",
        &[("F", global.row.f), ("adjusted R²", Some(global.adjusted_r2))],
        &global.row.outcome,
    );
    let rows = statistics.selection.iter().map(|step| {
        let selected = step.is_selected.map(|is_selected| if is_selected { "yes" } else { "no" });
        row![&step.row.term, step.row.df, step.adjusted_r2, step.row.f, &step.row.outcome, selected]
    });
    content
        .add_finding("Selection", verdict.clone())
        .add_finding("Selection", format!("Forward selection kept {selected}; it stopped because {reason}."))
        .start_section("Forward selection")
        .add_table(ResultTable::new(&["Term", "df", "Adjusted R²", "F", "p", "Selected"], rows))
        .add_method(format!(
            "Constraints were chosen among {} by forward selection with a double stopping rule ({BLANCHET_2008}): after a \
             significant test of all candidates, terms entered while p ≤ {} and adjusted R² did not exceed that of all \
             candidates. {verdict} Selection kept {selected}.",
            format_series(&forward.candidates),
            forward.p_max
        ));
}

fn write_inertia(content: &mut ReportContent, statistics: &ConstrainedStatistics) {
    let kind = get_inertia_title(statistics.inertia_kind);
    let rows = statistics.inertia.iter().map(|row| {
        let part = match row.part {
            InertiaPart::Conditional => "Conditional",
            InertiaPart::Constrained => "Constrained",
            InertiaPart::Unconstrained => "Unconstrained",
            InertiaPart::Total => "Total",
        };
        row![part, row.df, row.inertia, row.proportion]
    });
    content
        .start_section(format!("Inertia ({kind})"))
        .add_table(ResultTable::new(&["Part", "df", "Inertia", "Proportion"], rows));
    let (Some(r2), Some(model)) = (statistics.r2, statistics.iter_tests(AnovaBy::Model).next())
    else {
        content.add_method(format!("Inertia is the {kind}."));
        return;
    };
    let (share, adjusted) = (format_percent(r2), format_statistic(statistics.adjusted_r2));
    let beyond = if statistics.conditions.is_empty() { "" } else { " beyond the conditions" };
    content
        .add_finding("Model", format!("The constraints explain {share} of the total inertia{beyond} (adjusted R² = {adjusted})."))
        .add_finding("Model", format_verdict("Model", &[("F", model.f)], &model.outcome))
        .add_method(format!(
            "The constraints explain {share} of the total inertia ({kind}){beyond}; R² adjusted {} is {adjusted}.",
            format_adjustment(statistics.method)
        ));
}

fn write_eigenvalues(content: &mut ReportContent, result: &ConstrainedOrdination) {
    let (statistics, axes) = (&result.test.statistics, &result.map.axes);
    let meaning = match statistics.scaling {
        ScoreScaling::Sites => "the site scores carry the eigenvalues",
        ScoreScaling::Species => "the species scores carry the eigenvalues",
        ScoreScaling::Symmetric => "the site and species scores share the eigenvalues",
    };
    let scaling = format!("scaling {}, in which {meaning}", u8::from(statistics.scaling));
    let shown = statistics.eigenvalues.iter().filter(|row| axes.contains(&row.axis));
    let shares =
        format_series(shown.map(|row| format!("{} {}", row.axis, format_percent(row.proportion))));
    let rows = statistics
        .eigenvalues
        .iter()
        .map(|row| row![&row.axis, row.eigenvalue, row.proportion, row.cumulative]);
    let table = ResultTable::from_long(
        &["Axis", "Eigenvalue", "Proportion", "Cumulative"],
        rows,
        "eigenvalues.csv",
    );
    let negative_sum: f64 = statistics.eigenvalues.iter().map(|row| row.eigenvalue.min(0.0)).sum();
    content
        .add_finding("Axes", format!("Shares of the total inertia: {shares}."))
        .start_section("Eigenvalues")
        .add_table(table.with_summary_rows(axes.len().max(SUMMARY_EIGENVALUE_COUNT)))
        .add_texts((!statistics.has_all_eigenvalues).then_some("Of the unconstrained eigenvalues, only those of the kept axes were computed."))
        .add_texts((negative_sum < 0.0).then(|| {
            format!("The negative eigenvalues, whose axes start with i, sum to {} and are part of the inertia.", format_number(negative_sum))
        }))
        .add_text(format!("Scores are in {scaling}."));
    if statistics.method == ConstrainedMethod::Dbrda {
        content.add_method("Negative eigenvalues were kept in the inertia, without a correction.");
    }
    content.add_method(format!("Scores are in {scaling} ({LEGENDRE_2012})."));
    if statistics.constrained_axis_count > 0 {
        content
            .add_method("Site scores derive from the community data, not from the fitted values.");
    }
}

fn write_tests(
    content: &mut ReportContent,
    statistics: &ConstrainedStatistics,
    design: &DesignSummary,
) {
    let has_plots = design.permutations.plots.is_some();
    let is_single_term = statistics.iter_tests(AnovaBy::Terms).count() < 2;
    let kinds = [
        (AnovaBy::Model, "Overall test"),
        (
            AnovaBy::Terms,
            if is_single_term {
                "Test of the term"
            } else {
                "Sequential tests (the order of terms matters)"
            },
        ),
        (AnovaBy::Margin, "Marginal tests"),
        (AnovaBy::Axis, "Tests of the axes"),
    ];
    for (by, title) in kinds {
        let is_main = by == statistics.by;
        let rows = if is_main {
            statistics.anova.iter().collect()
        } else {
            Vec::from_iter(statistics.iter_tests(by))
        };
        let is_repeated = is_single_term && matches!(by, AnovaBy::Terms | AnovaBy::Margin);
        if rows.is_empty() || (is_repeated && !is_main) {
            continue;
        }
        let build_row = |test: &&AnovaRow| {
            let (denominator, df) = (
                test.denominator.as_ref().filter(|_| has_plots),
                test.denominator_df.filter(|_| has_plots),
            );
            row![
                &test.term,
                test.df,
                test.sum_of_squares,
                test.r2,
                test.f,
                &test.outcome,
                denominator,
                df
            ]
        };
        match by {
            AnovaBy::Model if !is_main => content.start_verbose_section(title),
            _ => content.start_section(title),
        }
        .add_table(ResultTable::new(
            &["Term", "df", "Inertia", "R²", "F", "p", "Denominator", "Den. df"],
            rows.iter().map(build_row),
        ));
    }
    if statistics.tests.is_empty() && statistics.selection.is_empty() {
        return;
    }
    if !is_single_term {
        content.add_method("Terms were tested sequentially, in that order, and by marginal tests.");
    }
    if statistics.iter_tests(AnovaBy::Axis).next().is_some() {
        content.add_method(format!(
            "Each axis was tested after the axes before it ({LEGENDRE_2011})."
        ));
    }
    let mut tests = Vec::from_iter(statistics.selection.iter().take(1).map(|step| &step.row));
    for test in statistics.tests.iter().map(|test| &test.row) {
        if !tests.iter().any(|earlier| {
            earlier.term == test.term && earlier.outcome.scheme == test.outcome.scheme
        }) {
            tests.push(test);
        }
    }
    content
        .start_section("Permutations")
        .add_schemes(design, tests.iter().map(|test| (&test.term, &test.outcome)));
    if tests.iter().any(|test| test.is_combined) {
        content.add_text(COMBINED_TEST_NOTE).add_method(COMBINED_TEST_NOTE);
    }
}
