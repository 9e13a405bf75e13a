//! PERMANOVA.

use indexmap::IndexMap;
use ordinate_analysis::{DesignSummary, PermanovaRow, PermanovaStatistics, TestResult};
use ordinate_stats::{By, Untestable};

use super::permutations::{format_variable, format_verdict};
use crate::content::ReportContent;
use crate::phrasing::{format_aligned, format_count, format_number, format_series};
use crate::references::{ANDERSON_2001, ANDERSON_TER_BRAAK_2003, MCARDLE_ANDERSON_2001};
use crate::table::{Cell, ResultTable, row};

pub fn write_permanova(content: &mut ReportContent, result: &TestResult<PermanovaStatistics>) {
    let TestResult { design, statistics, .. } = result;
    let formula = statistics.terms.join(" + ");
    content.title =
        format!("PERMANOVA of {}: {formula}", format_count(design.sample_count, "sample"));
    for row in iterate_tested_rows(statistics) {
        content.add_finding("Terms", format_term_verdict(&row.term, row));
    }
    let (title, order) = match statistics.by {
        _ if statistics.terms.len() < 2 => ("Analysis of variance", String::new()),
        By::Terms => (
            "Sequential tests (the order of terms matters)",
            format!(
                " Terms were tested sequentially, in the order {}.",
                statistics.terms.join(", ")
            ),
        ),
        By::Margin => (
            "Marginal tests",
            format!(
                " Each term of the model {formula} was tested after all others (marginal tests)."
            ),
        ),
        By::Model => ("Overall test", format!(" The model {formula} was tested as a whole.")),
    };
    let variables = format_series(design.variables.iter().map(format_variable));
    let effect = if design.variables.len() == 1 { "effect" } else { "effects" };
    content.start_section(title).add_method(format!(
        "We tested the {effect} of {variables} by permutational multivariate analysis of variance \
         (PERMANOVA; {ANDERSON_2001}; {MCARDLE_ANDERSON_2001}).{order}"
    ));
    write_table(content, statistics, design);
    content
        .add_text(format!("Variables: {variables}."))
        .add_schemes(design, iterate_tested_rows(statistics).map(|row| (&row.term, &row.outcome)));
    if statistics.pairwise.is_empty() {
        return;
    }
    let mut subject = statistics.pairwise_term.clone().unwrap_or("the factor".into());
    subject.extend(statistics.pairwise_within.iter().map(|factor| format!(" within {factor}")));
    let has_strata = has_error_strata(statistics, design);
    let rows = statistics.pairwise.iter().map(|pair| {
        let p_adjusted = Cell::from_p_value(pair.p_adjusted, &pair.outcome);
        let denominator = pair.denominator.as_ref().filter(|_| has_strata);
        let arrangements =
            format_arrangements(pair.outcome.arrangement_count.filter(|_| has_strata));
        row![
            &pair.label.to_string(),
            pair.sample_count,
            pair.r2,
            pair.f,
            &pair.outcome,
            p_adjusted,
            denominator,
            arrangements
        ]
    });
    let header = ["Comparison", "n", "R²", "F", "p", "Adjusted p", "Denominator", "Distinct perms"];
    content
        .start_pairwise_section(&subject, statistics.adjustment)
        .add_table(ResultTable::from_long(&header, rows, "pairwise.csv"))
        .add_schemes(design, statistics.pairwise.iter().map(|pair| (&pair.label, &pair.outcome)));
}

/// Returns the rows of the formula's terms, without error strata, the residual and the total.
pub fn iterate_tested_rows(
    statistics: &PermanovaStatistics,
) -> impl Iterator<Item = &PermanovaRow> {
    let terms = statistics.rows.iter().take(statistics.rows.len().saturating_sub(2));
    terms.filter(|row| row.outcome.untestable != Some(Untestable::NotInFormula))
}

pub fn format_term_verdict(subject: &str, row: &PermanovaRow) -> String {
    format_verdict(subject, &[("F", row.f), ("R²", Some(row.r2))], &row.outcome)
}

fn has_error_strata(statistics: &PermanovaStatistics, design: &DesignSummary) -> bool {
    design.permutations.plots.is_some() || statistics.rows.iter().any(|row| row.is_random)
}

fn format_arrangements(count: Option<f64>) -> Cell {
    count.map_or(Cell::Empty, |count| {
        Cell::Formatted(match count {
            ..1e6 => format_number(count),
            ..1e300 => format!("{count:.1e}"),
            _ => ">1e300".into(),
        })
    })
}

/// Adds the table, with the denominators if the design has random terms or plots.
pub fn write_table(
    content: &mut ReportContent,
    statistics: &PermanovaStatistics,
    design: &DesignSummary,
) {
    let has_strata = has_error_strata(statistics, design);
    // Components differ by orders of magnitude, so they get two more digits than other columns.
    let components = statistics.rows.iter().filter_map(|row| row.component);
    let component_scale = components.map(f64::abs).fold(0.0, f64::max) / 100.0;
    let rows = statistics.rows.iter().map(|row| {
        let term = if row.is_random { &format!("{} (random)", row.term) } else { &row.term };
        let mut cells = row![term, row.df, row.sum_of_squares, row.r2, row.f, &row.outcome];
        if has_strata {
            let denominator_df = row.denominator_df.map(|df| Cell::Formatted(format_number(df)));
            let component =
                row.component.map(|value| Cell::Formatted(format_aligned(value, component_scale)));
            let arrangements = format_arrangements(row.outcome.arrangement_count);
            cells.extend(row![row.denominator.as_ref(), denominator_df, component, arrangements]);
        }
        cells
    });
    let header = [
        "Term",
        "df",
        "SS",
        "R²",
        "F",
        "p",
        "Denominator",
        "Den. df",
        "Component",
        "Distinct perms",
    ];
    content.add_table(ResultTable::new(&header, rows));

    let random_terms =
        Vec::from_iter(statistics.rows.iter().filter(|row| row.is_random).map(|row| &row.term));
    let mut terms_by_denominator = IndexMap::<&str, Vec<&String>>::new();
    for row in iterate_tested_rows(statistics) {
        if let Some(denominator) = &row.denominator {
            let name = if denominator == "Residual" { "the residual" } else { denominator };
            terms_by_denominator.entry(name).or_default().push(&row.term);
        }
    }
    let format_test = |(denominator, terms)| format!("{} over {denominator}", format_series(terms));
    let denominators = Vec::from_iter(terms_by_denominator.into_iter().map(format_test));
    if !random_terms.is_empty() {
        content.add_method(format!("We treated {} as random.", format_series(random_terms)));
        if !denominators.is_empty() {
            content.add_method(format!(
                "Following the expected mean squares ({ANDERSON_TER_BRAAK_2003}), we tested {}.",
                denominators.join(", and ")
            ));
        }
    }
}
