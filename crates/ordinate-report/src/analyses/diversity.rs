//! Alpha diversity.

use ordinate_analysis::{Diversity, DiversityColumn, DiversityIndex};
use ordinate_plot::format_thousands;

use crate::content::ReportContent;
use crate::phrasing::{format_count, format_number, format_series};
use crate::references::{CHAO_1987, FAITH_1992, HURLBERT_1971, PIELOU_1966, SIMPSON_1949};
use crate::table::{Cell, ResultTable, row};

pub(crate) fn get_index_title(index: DiversityIndex) -> &'static str {
    match index {
        DiversityIndex::Richness => "Richness",
        DiversityIndex::Shannon => "Shannon",
        DiversityIndex::Simpson => "Simpson",
        DiversityIndex::InverseSimpson => "Inverse Simpson",
        DiversityIndex::Pielou => "Pielou",
        DiversityIndex::Chao1 => "Chao1",
        DiversityIndex::RarefiedRichness => "Rarefied richness",
        DiversityIndex::FaithPd => "Faith's PD",
    }
}

fn describe_index(index: DiversityIndex, depth: &str) -> String {
    match index {
        DiversityIndex::Richness => "richness".into(),
        DiversityIndex::Shannon => "Shannon's index (natural logarithm)".into(),
        DiversityIndex::Simpson => format!("Simpson's index (1 − Σp²; {SIMPSON_1949})"),
        DiversityIndex::InverseSimpson => "the inverse Simpson index (1/Σp²)".into(),
        DiversityIndex::Pielou => format!("Pielou's evenness ({PIELOU_1966})"),
        DiversityIndex::Chao1 => format!("the bias-corrected Chao1 estimator ({CHAO_1987})"),
        DiversityIndex::RarefiedRichness => {
            format!("the expected richness at a depth of {depth} ({HURLBERT_1971})")
        }
        DiversityIndex::FaithPd => {
            format!("phylogenetic diversity including the root ({FAITH_1992})")
        }
    }
}

/// Returns the mean, standard deviation, minimum and maximum of the defined values at `indices`.
fn summarize_column(
    column: &DiversityColumn,
    indices: impl Iterator<Item = usize>,
) -> [Option<f64>; 4] {
    let values = Vec::from_iter(indices.filter_map(|index| column.values[index]));
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    let [minimum, maximum] =
        [f64::min, f64::max].map(|select| values.iter().copied().reduce(select));
    [minimum.map(|_| mean), (count > 1.0).then(|| variance.sqrt()), minimum, maximum]
}

pub fn write_diversity(content: &mut ReportContent, result: &Diversity) {
    let (sample_count, columns) = (result.data.ids().len(), &result.statistics.columns);
    content.title = format!("Alpha diversity of {}", format_count(sample_count, "sample"));
    let depth = format_thousands(result.statistics.rarefied_depth.unwrap_or_default() as usize);
    let indices = columns.iter().map(|column| describe_index(column.index, &depth));
    content.add_method(format!("For each sample we computed {}.", format_series(indices)));
    for column in columns.iter().take(2) {
        if let [Some(mean), _, Some(minimum), Some(maximum)] =
            summarize_column(column, 0..sample_count)
        {
            let [mean, minimum, maximum] = [mean, minimum, maximum].map(format_number);
            let title = get_index_title(column.index);
            content.add_finding(
                "Diversity",
                format!("{title}: mean {mean}, from {minimum} to {maximum}."),
            );
        }
    }

    // Each row has its own scale, so its numbers are not aligned with those of other rows.
    let format_cell =
        |value: Option<f64>| value.map_or(Cell::Empty, |x| Cell::Formatted(format_number(x)));
    let rows = columns.iter().map(|column| {
        let cells = summarize_column(column, 0..sample_count).map(format_cell);
        [row![get_index_title(column.index)], cells.into()].concat()
    });
    content
        .start_section("Indices")
        .add_table(ResultTable::new(&["Index", "Mean", "SD", "Minimum", "Maximum"], rows));
    let files = ["diversity.csv", "rarefaction.csv"];
    content.add_text(match result.statistics.curves.is_empty() {
        true => {
            format!("{} has each sample. Chao1 and rarefied richness need whole counts.", files[0])
        }
        false => format!(
            "Richness is rarefied to a depth of {depth}. {} have each sample.",
            format_series(files)
        ),
    });

    let Some(group) =
        result.options.group.as_ref().and_then(|name| result.data.variable(name).ok())
    else {
        return;
    };
    let factor = group.to_factor();
    let mut members = vec![Vec::new(); factor.levels().len()];
    (0..sample_count).for_each(|index| {
        factor.codes()[index].into_iter().for_each(|code| members[code].push(index))
    });
    let rows = factor.levels().iter().zip(&members).map(|(level, members)| {
        let means = columns
            .iter()
            .map(|column| Cell::from(summarize_column(column, members.iter().copied())[0]));
        [row![level, members.len()], means.collect()].concat()
    });
    let header = Vec::from_iter(
        [&*group.name, "n"].into_iter().chain(columns.iter().map(|c| get_index_title(c.index))),
    );
    content
        .start_section(format!("Means by {}", group.name))
        .add_table(ResultTable::new(&header, rows));
}
