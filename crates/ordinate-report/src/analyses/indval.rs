//! Indicator species analysis.

use ordinate_analysis::{IndvalRow, IndvalStatistics, SIGNIFICANCE_LEVEL, TestResult};
use ordinate_stats::Adjustment;

use super::permutations::{format_adjustment, format_groups};
use crate::content::ReportContent;
use crate::phrasing::{format_count, format_series};
use crate::references::{DE_CACERES_2010, DE_CACERES_LEGENDRE_2009, DUFRENE_LEGENDRE_1997};
use crate::table::{Cell, ResultTable, row};

/// The number of taxa in a default summary.
const SUMMARY_ROW_COUNT: usize = 20;

pub fn is_significant_indicator(row: &IndvalRow) -> bool {
    row.p_adjusted.is_some_and(|p| p <= SIGNIFICANCE_LEVEL)
}

pub fn write_indval(content: &mut ReportContent, result: &TestResult<IndvalStatistics>) {
    let TestResult {
        data,
        design,
        statistics: IndvalStatistics { rows, max_order, adjustment, outcome },
        ..
    } = result;
    let groups = format_groups(design);
    content.title =
        format!("Indicator species of {groups}: {}", format_count(design.sample_count, "sample"));
    let significant = Vec::from_iter(rows.iter().filter(|row| is_significant_indicator(row)));
    let qualifier = if *adjustment == Adjustment::None { "" } else { "adjusted " };
    content.add_finding(
        "Indicators",
        match outcome.untestable {
            Some(_) => "The indicator values were not tested.".into(),
            None => format!(
                "Significant at {qualifier}p ≤ {SIGNIFICANCE_LEVEL}: {} of {}.",
                significant.len(),
                format_count(rows.len(), "taxon")
            ),
        },
    );
    for group in significant.chunk_by(|a, b| a.group == b.group).take(SUMMARY_ROW_COUNT) {
        let names = group.iter().map(|row| data.source().format_taxon_label(&row.taxon));
        content.add_finding("Indicators", format!("{}: {}.", group[0].group, format_series(names)));
    }
    let combinations = match max_order {
        1 => String::new(),
        _ => format!(" and their combinations of up to {max_order} ({DE_CACERES_2010})"),
    };
    let (adjustment, citation) = format_adjustment(Some(*adjustment));
    let mut ranked = Vec::from_iter(rows);
    ranked.sort_by(|a, b| {
        a.p.unwrap_or(1.0).total_cmp(&b.p.unwrap_or(1.0)).then(b.stat.total_cmp(&a.stat))
    });
    let build_row = |row: &&IndvalRow| {
        let [p, p_adjusted] = [row.p, row.p_adjusted].map(|p| Cell::from_p_value(p, outcome));
        row![
            &data.source().format_taxon_label(&row.taxon),
            &row.group,
            row.specificity,
            row.fidelity,
            row.stat,
            p,
            p_adjusted
        ]
    };
    let header = ["Taxon", "Group", "Specificity", "Fidelity", "IndVal", "p", "Adjusted p"];
    let table = ResultTable::from_long(&header, ranked.iter().map(build_row), "indval.csv");
    content
        .start_section(format!("Indicator values (p {adjustment})"))
        .add_table(table.with_summary_rows(SUMMARY_ROW_COUNT))
        .add_text("IndVal is the square root of specificity × fidelity.")
        .add_method(format!(
            "We computed the group-equalised indicator value of each taxon ({DUFRENE_LEGENDRE_1997}; {DE_CACERES_LEGENDRE_2009}) \
             for {groups}{combinations}, as the square root of specificity × fidelity, and tested its maximum, with p values \
             {adjustment}{citation}."
        ))
        .add_schemes(design, [("the taxa", outcome)]);
}
