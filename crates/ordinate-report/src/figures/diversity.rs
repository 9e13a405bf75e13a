//! The figures of alpha diversity.

use ordinate_analysis::{Diversity, DiversityIndex, Warning};
use ordinate_plot::{BoxPlots, Figure, Page, SampleCurves, format_thousands};

use super::PlotError;
use super::request::ChartGroups;
use super::style::Styler;
use crate::analyses::get_index_title;
use crate::phrasing::format_number;

pub fn draw_indices(
    result: &Diversity,
    ChartGroups { variable: group, palette }: ChartGroups,
    styler: &Styler,
    page: &Page,
) -> Result<Figure, PlotError> {
    let depth = format_thousands(result.statistics.rarefied_depth.unwrap_or_default() as usize);
    let columns = &result.statistics.columns;
    let titles = Vec::from_iter(columns.iter().map(|column| match get_index_title(column.index) {
        title if column.index == DiversityIndex::RarefiedRichness => {
            format!("{} ({depth})", styler.resolve_label(title))
        }
        title => styler.resolve_label(title),
    }));
    let variables = columns.iter().zip(&titles).map(|(column, title)| {
        (title.as_str(), column.values.iter().map(|value| value.unwrap_or(f64::NAN)).collect())
    });
    let note = result.warnings.iter().find_map(|warning| match *warning {
        Warning::UnequalDepths { min_total, max_total } => Some(format!(
            "Depths of {} to {} reads bias the unrarefied indices",
            format_number(min_total),
            format_number(max_total)
        )),
        _ => None,
    });
    Ok(BoxPlots { variables: &Vec::from_iter(variables), group, palette, note }.draw(page)?)
}

pub fn draw_curves(
    result: &Diversity,
    ChartGroups { variable: group, palette }: ChartGroups,
    page: &Page,
) -> Result<Figure, PlotError> {
    let curves = result.statistics.curves.iter().map(|curve| {
        curve
            .depths
            .iter()
            .zip(&curve.richness)
            .map(|(&depth, &richness)| [depth as f64, richness])
            .collect()
    });
    let depth = result.statistics.rarefied_depth.unwrap_or_default();
    let label = format!("Depth of {}", format_thousands(depth as usize));
    let titles = ["Individuals or reads drawn", "Expected number of taxa"];
    let marker = Some((label.as_str(), depth as f64));
    Ok(SampleCurves { titles, curves: &Vec::from_iter(curves), group, palette, marker }
        .draw(page)?)
}
