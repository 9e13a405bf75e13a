//! Descriptive statistics of a data set.

use ordinate_analysis::{
    AbundanceClass, Description, MatrixStatistics, SampleData, TableStatistics,
};
use ordinate_core::text::{format_list, format_truncated};
use ordinate_core::{ColumnRole, SourceColumn, Values, Variable, pair_count};
use ordinate_plot::format_thousands;

use crate::content::ReportContent;
use crate::phrasing::{format_count, format_name_range, format_number, format_percent};
use crate::provenance::format_data_size;
use crate::table::{Cell, ResultTable, row};

/// In a file with more columns, consecutive data columns are listed as a range.
const MAX_LISTED_COLUMNS: usize = 40;
const MAX_LISTED_LEVELS: usize = 6;

pub fn write_description(content: &mut ReportContent, result: &Description) {
    let data = &result.data;
    let kind = if data.taxon_count().is_some() { "Table" } else { "Dissimilarities" };
    content.title = format!("{kind} of {}", format_data_size(data));
    result.table.iter().for_each(|statistics| write_table(content, statistics, data.ids()));
    result.matrix.iter().for_each(|statistics| write_matrix(content, statistics));
    write_columns(content, &data.source().origin.columns);
    if let SampleData::Mixed { variables, .. } = data.source().content() {
        content
            .start_section("Data columns")
            .add_texts(variables.variables.iter().map(describe_variable));
    }
    content
        .start_section("Sample variables")
        .add_texts(data.metadata().variables.iter().map(describe_variable));
}

fn format_share(part: usize, total: usize) -> String {
    format_percent(part as f64 / total.max(1) as f64)
}

/// Formats the values of a class, such as `10 to 100`.
pub(crate) fn format_class_range(class: &AbundanceClass) -> String {
    let [from, to] = [class.from, class.to].map(format_number);
    if from == to { from } else { format!("{from} to {to}") }
}

/// Returns the minimum, median and maximum; NaN if there are no values.
pub fn compute_range_and_median(values: impl IntoIterator<Item = f64>) -> [f64; 3] {
    let mut values = Vec::from_iter(values);
    values.sort_unstable_by(f64::total_cmp);
    let Some(last_index) = values.len().checked_sub(1) else { return [f64::NAN; 3] };
    [values[0], values[last_index / 2].midpoint(values[values.len() / 2]), values[last_index]]
}

fn write_table(content: &mut ReportContent, statistics: &TableStatistics, ids: &[String]) {
    let TableStatistics {
        richness,
        frequency,
        component_sizes,
        duplicate_samples,
        disjoint_pair_count,
        ..
    } = statistics;
    let (zero_share, all_pair_count) =
        (format_percent(statistics.zero_share), pair_count(ids.len()));
    let estimate =
        if statistics.disjoint_pair_standard_error.is_some() { "an estimated " } else { "" };
    let disjoint_share = format_share(*disjoint_pair_count, all_pair_count);
    content.add_finding("Cells", format!(
        "{zero_share} of the cells are zero; {} missing, {} negative. The values are {}whole numbers.",
        format_thousands(statistics.missing_cells),
        format_thousands(statistics.negative_cells),
        if statistics.whole_numbers { "" } else { "not all " }
    ));
    content.add_finding(
        "Connectivity",
        format!(
            "Pairs with no shared taxon: {estimate}{} of {} ({disjoint_share}).",
            format_thousands(*disjoint_pair_count),
            format_thousands(all_pair_count)
        ),
    );
    content.add_method(format!("Of its cells, {zero_share} were zero, and {estimate}{disjoint_share} of the pairs of samples shared no taxon."));
    if component_sizes.len() < 2 {
        content.add_finding("Connectivity", "Shared taxa connect all non-empty samples.");
    } else {
        let groups = format_count(component_sizes.len(), "disconnected group");
        let others = ids
            .iter()
            .zip(&statistics.component_indices)
            .filter(|&(_, &component)| component > Some(0));
        content.add_method(format!("The samples formed {groups}.")).add_finding("Connectivity", format!(
            "The samples form {groups} (sizes {}), which no ordination can relate. Outside the largest: {}. \
             samples.csv gives each sample's group.",
            format_list(component_sizes),
            format_list(others.map(|(id, _)| id))
        ));
    }
    let duplicates =
        format_truncated(duplicate_samples, 8, |ids| format!("({})", format_list(ids)));
    for (name, items) in [
        ("Empty samples", format_list(&statistics.empty_samples)),
        ("Empty taxa", format_list(&statistics.empty_taxa)),
        ("Duplicate samples", duplicates),
    ] {
        content.add_finding(
            "Checks",
            format!("{name}: {}.", if items.is_empty() { "none" } else { &items }),
        );
    }

    let summarize_counts =
        |counts: &[usize]| compute_range_and_median(counts.iter().map(|&count| count as f64));
    let distributions = [
        ("Taxa per sample", summarize_counts(richness)),
        ("Total per sample", compute_range_and_median(statistics.sample_totals.iter().copied())),
        ("Samples per taxon", summarize_counts(frequency)),
    ];
    let distributions = distributions.map(|(name, values)| {
        let [min, median, max] = values.map(|value| Cell::Formatted(format_number(value)));
        row![name, min, median, max]
    });
    let classes = statistics.abundance_classes.iter().map(|class| {
        let share = format_share(class.cell_count, richness.len() * frequency.len());
        row![&format_class_range(class), class.cell_count, Cell::Formatted(share)]
    });
    let singleton_count = frequency.iter().filter(|&&count| count == 1).count();
    content
        .start_section("Richness and frequency")
        .add_table(ResultTable::new(&["", "Minimum", "Median", "Maximum"], distributions))
        .add_text(format!("Found in one sample only: {}.", format_count(singleton_count, "taxon")))
        .start_section("Abundance classes")
        .add_table(ResultTable::new(&["Value", "Cells", "Share"], classes));
}

fn write_matrix(content: &mut ReportContent, statistics: &MatrixStatistics) {
    let [min, mean, max] = [statistics.minimum, statistics.mean, statistics.maximum]
        .map(|value| format_number(value.unwrap_or(f64::NAN)));
    let rows = [
        ("Missing", statistics.missing_pairs),
        ("Zero (duplicate samples)", statistics.zero_pairs),
        ("At the maximum", statistics.pairs_at_maximum),
    ];
    let rows = rows.map(|(name, count)| {
        row![name, count, Cell::Formatted(format_share(count, statistics.pairs))]
    });
    content
        .add_finding(
            "Dissimilarities",
            format!(
                "{}, from {min} to {max} (mean {mean}).",
                format_count(statistics.pairs, "pair")
            ),
        )
        .add_method(format!("The dissimilarities ranged from {min} to {max} (mean {mean})."))
        .start_section("Pairs")
        .add_table(ResultTable::new(&["Dissimilarity", "Pairs", "Share"], rows));
}

fn write_columns(content: &mut ReportContent, columns: &[SourceColumn]) {
    let is_abbreviated = columns.len() > MAX_LISTED_COLUMNS;
    let mut column_count = 0;
    let runs = columns.chunk_by(|a, b| {
        is_abbreviated && a.role == ColumnRole::Data && b.role == ColumnRole::Data
    });
    let rows = runs.map(|run| {
        let first_number = column_count + 1;
        column_count += run.len();
        let numbers = if run.len() == 1 {
            first_number.to_string()
        } else {
            format!("{first_number}-{column_count}")
        };
        let names = format_name_range(&Vec::from_iter(run.iter().map(|column| &column.name)));
        row![Cell::Formatted(numbers), &run[0].role.to_string(), &names]
    });
    content
        .start_section("Columns of the file")
        .add_table(ResultTable::new(&["Column", "Role", "Name"], rows))
        .add_texts(
            is_abbreviated.then(|| {
                format!("columns.csv names all {}.", format_count(columns.len(), "column"))
            }),
        );
}

fn describe_variable(variable: &Variable) -> String {
    let values = match variable.values() {
        Values::Numeric(values) => {
            let [min, max] =
                [f64::min, f64::max].map(|select| values.iter().copied().fold(f64::NAN, select));
            format!("numeric, from {min} to {max}")
        }
        Values::Factor(factor) => {
            let levels = format_truncated(factor.levels(), MAX_LISTED_LEVELS, |level| level);
            format!("{} ({levels})", format_count(factor.levels().len(), "level"))
        }
    };
    match variable.missing_count() {
        0 => format!("{}: {values}", variable.name),
        count if count == variable.sample_count() => format!("{}: no values", variable.name),
        count => format!("{}: {values}; {count} missing", variable.name),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_equals_that_of_r() {
        assert_eq!(compute_range_and_median([4.0, 1.0, 9.0, 2.0]), [1.0, 3.0, 9.0]);
        assert_eq!(compute_range_and_median([4.0, 1.0, 9.0]), [1.0, 4.0, 9.0]);
    }
}
