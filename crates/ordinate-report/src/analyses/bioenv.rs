//! The subset of variables that best matches the dissimilarities.

use ordinate_analysis::{BioenvStatistics, TestResult};
use ordinate_stats::SubsetSearch;

use super::matrix_tests::get_coefficient_title;
use super::permutations::format_verdict;
use crate::content::ReportContent;
use crate::phrasing::{format_count, format_series};
use crate::references::CLARKE_AINSWORTH_1993;
use crate::table::{ResultTable, row};

pub fn write_bioenv(content: &mut ReportContent, result: &TestResult<BioenvStatistics>) {
    let TestResult { design, statistics, .. } = result;
    let (coefficient, best) =
        (get_coefficient_title(statistics.method), format_series(&statistics.best));
    let max_size = statistics.rows.last().map_or(0, |row| row.size);
    let (search, title) = match statistics.search {
        SubsetSearch::Exhaustive if max_size < statistics.candidate_count => {
            (format!("all subsets of up to {max_size}"), "Best subset of each size")
        }
        SubsetSearch::Exhaustive => ("all subsets".into(), "Best subset of each size"),
        SubsetSearch::Stepwise => (
            "stepwise among the subsets".into(),
            "Best subset of each size that the stepwise search reached",
        ),
    };
    let candidates = format_count(statistics.candidate_count, "variable");
    content.title =
        format!("BIO-ENV of {}: {candidates}", format_count(design.sample_count, "sample"));
    let rows = statistics.rows.iter().map(|row| row![row.size, &row.variables, row.correlation]);
    content
        .add_finding("Best subset", format_verdict(&best, &[(coefficient, Some(statistics.correlation))], &statistics.outcome))
        .start_section(title)
        .add_table(ResultTable::from_long(&["Size", "Variables", "Correlation"], rows, "bioenv.csv"))
        .add_text("The test repeats the search under each permutation, and so allows for the selection.")
        .add_method(format!(
            "We searched {search} of {candidates} ({}) for the one whose standardised Euclidean distances correlate best \
             ({coefficient}) with these dissimilarities (BIO-ENV; {CLARKE_AINSWORTH_1993}). The search was repeated under each \
             permutation, so that the test allows for the selection.",
            format_series(design.variables.iter().map(|variable| &variable.name))
        ))
        .add_schemes(design, [("the best subset", &statistics.outcome)]);
}
