//! The figures of indicator values and of the best subsets of variables.

use ordinate_analysis::{BioenvStatistics, IndvalStatistics, SIGNIFICANCE_LEVEL, TestResult};
use ordinate_plot::{Figure, LabelledBar, LabelledBars, Page};
use ordinate_stats::Adjustment;

use super::PlotError;
use super::options::{DEFAULT_ASPECT_RATIO, PageOptions};
use crate::analyses::{get_coefficient_title, is_significant_indicator};
use crate::phrasing::{format_count, format_p_value};

/// The most bars of a chart.
const MAX_BAR_COUNT: usize = 30;

/// Draws the significant taxa of highest indicator value, and then the others, grouped.
pub fn draw_indicator_values(
    result: &TestResult<IndvalStatistics>,
    page: &Page,
) -> Result<Figure, PlotError> {
    let IndvalStatistics { rows, adjustment, outcome, .. } = &result.statistics;
    // Each group's best taxa precede another group's later ones.
    let mut ranks = vec![0; rows.len()];
    (1..rows.len())
        .filter(|&i| rows[i].group == rows[i - 1].group)
        .for_each(|i| ranks[i] = ranks[i - 1] + 1);
    let mut indices = Vec::from_iter(0..rows.len());
    let get_key = |i: usize| match is_significant_indicator(&rows[i]) {
        true => (0, ranks[i]),
        false => (1 + usize::from(rows[i].p.is_none()), 0),
    };
    indices
        .sort_by(|&a, &b| get_key(a).cmp(&get_key(b)).then(rows[b].stat.total_cmp(&rows[a].stat)));
    indices.truncate(MAX_BAR_COUNT);
    indices.sort_unstable();
    let (mut groups, mut bars) = (Vec::<String>::new(), Vec::new());
    for row in indices.into_iter().map(|index| &rows[index]) {
        if groups.last() != Some(&row.group) {
            groups.push(row.group.clone());
        }
        bars.push(LabelledBar {
            name: result.data.source().format_taxon_label(&row.taxon),
            value: row.stat,
            group_index: groups.len() - 1,
            is_highlighted: outcome.untestable.is_some() || is_significant_indicator(row),
        });
    }
    let mut note = match (&outcome.untestable, adjustment) {
        (Some(_), _) => "Not tested".into(),
        (_, Adjustment::None) => {
            format!("Solid bars: p ≤ {SIGNIFICANCE_LEVEL}; pale bars: not significant")
        }
        _ => format!("Solid bars: adjusted p ≤ {SIGNIFICANCE_LEVEL}; pale bars: not significant"),
    };
    if bars.len() < rows.len() {
        note += &format!(" · {} of {} shown", bars.len(), format_count(rows.len(), "taxon"));
    }
    let groups = (result.design.variables.first().map_or("", |variable| &variable.name), groups);
    Ok(LabelledBars { title: "Indicator value", bars, is_italic: true, groups, note: Some(note) }
        .draw(page)?)
}

pub fn draw_best_subsets(
    statistics: &BioenvStatistics,
    page: &PageOptions,
) -> Result<Figure, PlotError> {
    let page = &page
        .resolve((0.15 + 0.06 * statistics.rows.len() as f64).clamp(0.42, DEFAULT_ASPECT_RATIO));
    let bars = statistics.rows.iter().take(MAX_BAR_COUNT).map(|row| LabelledBar {
        name: format!("{} ({})", row.variables.replace('+', " + "), row.size),
        value: row.correlation,
        group_index: 0,
        is_highlighted: row.size == statistics.best.len(),
    });
    let mut note = "The best subset of each size · Solid bar: the best of all".to_string();
    note.extend(statistics.outcome.p.map(|p| format!(" (p = {})", format_p_value(p))));
    let title = &format!("{} with the dissimilarities", get_coefficient_title(statistics.method));
    Ok(LabelledBars {
        title,
        bars: bars.collect(),
        is_italic: false,
        groups: ("", Vec::new()),
        note: Some(note),
    }
    .draw(page)?)
}
