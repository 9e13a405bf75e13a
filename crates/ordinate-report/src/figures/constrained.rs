//! The figures of constrained ordination and variation partitioning.

use std::borrow::Cow;

use ordinate_analysis::{
    AnalysisResult, ConstrainedMethod, ConstrainedStatistics, FractionKind, FractionRow,
    InertiaPart, VarpartStatistics,
};
use ordinate_plot::{BarChart, Figure, LabelledPoint, Page, VennDiagram};

use super::fitted::FittedLayer;
use super::{FigureKind, PlotError, PlotOptions, TaxonSelection};
use crate::phrasing::{format_p_value, format_percent};

/// A factor with more levels has no centroids in a triplot.
const MAX_CENTROID_COUNT: usize = 20;
/// The most arrows of a triplot.
const MAX_ARROW_COUNT: usize = 20;
/// The most eigenvalues that are drawn of the constrained, and of the unconstrained.
const MAX_BAR_COUNT: usize = 15;

/// Returns `options` with the taxa of a triplot, where the species scores are points. Arrows are
/// drawn by default anyway.
pub fn add_default_taxa<'a>(
    result: &AnalysisResult,
    options: &'a PlotOptions,
) -> Cow<'a, PlotOptions> {
    let mut options = Cow::Borrowed(options);
    if let AnalysisResult::Constrained(result) = result
        && result.test.statistics.method == ConstrainedMethod::Cca
        && options.figure.is_none_or(FigureKind::shows_ordination)
    {
        options.to_mut().layers.species.get_or_insert(TaxonSelection::DEFAULT);
    }
    options
}

/// Returns the constraints of a triplot: arrows for quantities, and centroids for levels.
pub fn build_constraint_layer(statistics: &ConstrainedStatistics) -> FittedLayer {
    let mut layer = FittedLayer::default();
    let mut notes = vec![format!("Scaling {}", u8::from(statistics.scaling))];
    let compute_length =
        |point: &LabelledPoint| point.coordinates.iter().map(|x| x * x).sum::<f64>();
    let quantities = statistics.biplot.iter().filter(|row| !row.is_level);
    layer.arrows.extend(
        quantities.map(|row| LabelledPoint {
            name: row.variable.clone(),
            coordinates: row.scores.clone(),
        }),
    );
    layer.arrows.sort_by(|a, b| compute_length(b).total_cmp(&compute_length(a)));
    if layer.arrows.len() > MAX_ARROW_COUNT {
        notes.push(format!("{MAX_ARROW_COUNT} of {} arrows shown", layer.arrows.len()));
        layer.arrows.truncate(MAX_ARROW_COUNT);
    }
    for levels in statistics.centroids.chunk_by(|a, b| a.variable == b.variable) {
        let points = levels
            .iter()
            .map(|row| LabelledPoint { name: row.level.clone(), coordinates: row.scores.clone() });
        match levels.len() {
            1 => {}
            ..=MAX_CENTROID_COUNT => {
                layer.centroids.push((levels[0].variable.clone(), points.collect()))
            }
            count => notes.push(format!("{count} centroids of {} not shown", levels[0].variable)),
        }
    }
    layer.note = Some(notes.join(" · "));
    layer
}

pub fn draw_eigenvalues(
    statistics: &ConstrainedStatistics,
    page: &Page,
) -> Result<Figure, PlotError> {
    let select = |part| {
        statistics.eigenvalues.iter().filter(move |row| row.part == part).take(MAX_BAR_COUNT)
    };
    let rows = select(InertiaPart::Constrained).chain(select(InertiaPart::Unconstrained));
    let bars = Vec::from_iter(rows.map(|row| (row.axis.clone(), row.eigenvalue)));
    let mut notes = Vec::from_iter(
        statistics.r2.map(|r2| format!("Constrained axes: {} of the total", format_percent(r2))),
    );
    if bars.len() < statistics.eigenvalues.len() {
        notes.push(format!("{} of {} eigenvalues shown", bars.len(), statistics.eigenvalues.len()));
    }
    let note = (!notes.is_empty()).then(|| notes.join(" · "));
    Ok(BarChart { titles: ["Axis", "Eigenvalue"], bars, note }.draw(page)?)
}

pub fn draw_venn(statistics: &VarpartStatistics, page: &Page) -> Result<Figure, PlotError> {
    let format_name = |(index, set): (usize, &ordinate_analysis::VariableSet)| match set.name
        == format!("X{}", index + 1)
    {
        true => format!("{}: {}", set.name, set.terms.join(" + ")),
        false => set.name.clone(),
    };
    let build_region = |row: &FractionRow| {
        let share = format_percent(row.adjusted_r2).replace("-0.0%", "0.0%").replace('-', "−");
        let lines = match row.kind {
            FractionKind::Residual => vec!["Residual".into(), share],
            FractionKind::Shared | FractionKind::Unique => [share]
                .into_iter()
                .chain(row.outcome.p.map(|p| format!("p = {}", format_p_value(p))))
                .collect(),
            FractionKind::Total | FractionKind::Conditional => return None,
        };
        Some((row.set_indices.clone(), lines))
    };
    let diagram = VennDiagram {
        set_names: statistics.sets.iter().enumerate().map(format_name).collect(),
        regions: statistics.fractions.iter().filter_map(build_region).collect(),
        note: Some("Fractions of the variation (adjusted R²) · Areas are not to scale".into()),
    };
    Ok(diagram.draw(page)?)
}
