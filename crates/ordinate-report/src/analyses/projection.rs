//! New samples projected into an nMDS.

use ordinate_analysis::{ProjectedSample, Projection};

use super::envfit::{describe_ordination, describe_ordination_method};
use crate::content::ReportContent;
use crate::phrasing::{format_count, format_statistic, format_whole_percent};
use crate::table::{Cell, ResultTable, row};

const SUMMARY_SAMPLE_COUNT: usize = 15;

pub fn write_projection(content: &mut ReportContent, result: &Projection) {
    let Projection { data, map, projected, .. } = result;
    let new_samples = format_count(projected.len(), "new sample");
    let reference =
        format_count(data.ids().len().saturating_sub(projected.len()), "reference sample");
    let ordination = describe_ordination(map);
    content.title = format!("Projection of {new_samples} into {ordination}");
    let get_stress = |sample: &ProjectedSample| sample.stress.unwrap_or(f64::INFINITY);
    let mut samples = Vec::from_iter(projected);
    samples.sort_by(|a, b| get_stress(b).total_cmp(&get_stress(a)));
    let [_, median, _] = super::describe::compute_range_and_median(
        projected.iter().filter_map(|sample| sample.stress),
    );
    let median = format_statistic(median);
    let rows = samples.iter().map(|sample| {
        let point = sample.point.iter().map(|&score| Cell::from(score)).collect();
        let unmatched =
            sample.unmatched_share.map(|share| Cell::Formatted(format_whole_percent(share)));
        [row![&sample.sample], point, row![sample.stress.unwrap_or(f64::NAN), unmatched]].concat()
    });
    let header = Vec::from_iter(
        ["Sample"]
            .into_iter()
            .chain(map.axes.iter().map(String::as_str))
            .chain(["Stress", "Unmatched"]),
    );
    let has_table = projected.iter().any(|sample| sample.unmatched_share.is_some());
    content
        .add_finding("Fit", format!(
            "Median stress of a new sample's pairs with the {reference}: {median}. A sample whose stress is \
             far above the ordination's has no reliable position."
        ))
        .start_section("New samples, worst fit first")
        .add_table(ResultTable::from_long(&header, rows, "projected.csv").with_summary_rows(SUMMARY_SAMPLE_COUNT))
        .add_texts(has_table.then_some("Unmatched: the share of a sample's abundance in taxa that the ordination lacks."))
        .add_method(describe_ordination_method(map, &format!("the {reference}")))
        .add_caveats(map)
        .add_method(format!(
            "We then projected {new_samples} into this ordination, with the reference samples held fixed. Each new \
             sample was placed to minimise the stress of its pairs with them; the median of this stress was {median}."
        ));
    if data.table().is_some() && !data.preprocessing().transform.is_empty() {
        content.add_method(
            "Where the transformation uses statistics of the taxa, they were those of the reference samples.",
        );
    }
}
