//! Figures of results: the data that each shows, and the meaning of its options.

mod caveats;
mod charts;
mod columns;
mod constrained;
mod dispersion;
mod diversity;
mod error;
mod fits;
mod fitted;
mod format;
mod options;
mod ordination;
mod request;
mod selection;
mod species;
mod style;

use std::sync::OnceLock;

use ordinate_analysis::AnalysisResult;
use ordinate_core::{ExecutionContext, Setting};
use ordinate_plot::Figure;
use strum::VariantArray;

pub(crate) use self::caveats::format_notes;
use self::columns::ColumnResolver;
pub use self::error::{NameKind, PlotError};
pub use self::fits::LayerFits;
pub use self::format::FigureFormat;
pub use self::options::{
    AxisSelection, FigureKind, Layers, PageOptions, PlotOptions, TaxonSelection, VariableChoice,
};
use self::options::{DEFAULT_ASPECT_RATIO, SQUARE_ASPECT_RATIO};
pub(crate) use self::ordination::format_axis_titles;
use self::request::{ChartGroups, FigureRequest};
pub(crate) use self::species::SpeciesLayer;
pub use self::style::StyleOptions;
use crate::Notice;
use crate::phrasing::format_count;

/// A numeric variable with more distinct values is unlikely to hold codes of groups.
const MAX_GROUP_CODES: usize = 30;

/// A figure, with notes for its author.
#[derive(Clone, Debug, PartialEq)]
pub struct Drawing {
    /// The figure.
    pub figure: Figure,
    /// What the figure omits or may show misleadingly.
    pub notes: Vec<Notice>,
    /// The surfaces and regions that were estimated for it.
    pub fits: LayerFits,
}

/// Draws a figure of `result`, without refitting its ordination.
pub fn plot(
    result: &AnalysisResult,
    options: &PlotOptions,
    context: &ExecutionContext,
) -> Result<Drawing, PlotError> {
    let options = &*constrained::add_default_taxa(result, options);
    let request = FigureRequest::new(result, options, context)?;
    let Drawing { figure, mut notes, fits } = match result.ordination() {
        Some(map) if request.kind.shows_ordination() => ordination::draw_ordination(&request, map)?,
        _ => {
            Drawing { figure: draw_chart(&request)?, notes: Vec::new(), fits: LayerFits::default() }
        }
    };
    request.styler.check_used()?;

    let group = request
        .group
        .filter(|group| request.kind.shows_groups() && group.source_levels.len() > MAX_GROUP_CODES);
    if let Some(group) = group.and_then(|group| result.data().variable(&group.source_name).ok())
        && group.is_numeric()
    {
        let notice = Notice::new(format!("Each value of {} is drawn as a group.", group.name));
        notes.push(
            notice.with_remedy("To show it as a quantity", Setting::literal("colour", &group.name)),
        );
    }
    if figure.omitted_label_count > 0 {
        notes.push(
            Notice::new(format!(
                "Omitted {} that would overlap.",
                format_count(figure.omitted_label_count, "label")
            ))
            .with_remedy("For a larger page", Setting::placeholder("width", "LENGTH"))
            .with_remedy("For smaller text", Setting::placeholder("font_size", "PT")),
        );
    }
    Ok(Drawing { figure, notes, fits })
}

/// Returns the default figure of the ordination in `result` as SVG. That of an `envfit` result has
/// its fitted variables.
pub fn render_ordination_svg(result: &AnalysisResult) -> Result<String, PlotError> {
    Ok(draw_default(result, FigureKind::Ordination, PageOptions::default())?.svg().into())
}

/// Draws any figure but that of an ordination's scores.
fn draw_chart(request: &FigureRequest) -> Result<Figure, PlotError> {
    use FigureKind::*;
    let FigureRequest { result, kind, options, context, .. } = *request;
    let palette = &request.styler.resolve_palette(request.group.as_ref())?;
    let group =
        ChartGroups { variable: request.group.as_ref().map(|group| &group.variable), palette };
    let page = &options.page.resolve(if matches!(kind, HeatMap | Pairs) {
        SQUARE_ASPECT_RATIO
    } else {
        DEFAULT_ASPECT_RATIO
    });
    let (data, map) = (result.data(), result.ordination());
    let reject = |expected| PlotError::IncompatibleResult { kind, expected, actual: result.name() };
    let require_table = || data.source().require_table("this figure");
    match (kind, result) {
        (Ordination | Biplot, _) => Err(reject("nmds, pcoa or pca")),
        (Shepard, AnalysisResult::Nmds(nmds)) => charts::draw_shepard(nmds, page),
        (Starts, AnalysisResult::Nmds(nmds)) => {
            Ok(charts::build_starts_plot(nmds).draw_outcomes(page)?)
        }
        (Iterations, AnalysisResult::Nmds(nmds)) => {
            Ok(charts::build_starts_plot(nmds).draw_iterations(page)?)
        }
        (Shepard | Starts | Iterations, _) => Err(reject("nmds")),
        (Scree, AnalysisResult::Scree(scree)) => charts::draw_scree(scree, page),
        (Scree, _) => Err(reject("scree")),
        (Eigenvalues, AnalysisResult::Constrained(result)) => {
            constrained::draw_eigenvalues(&result.test.statistics, page)
        }
        (Venn, AnalysisResult::Varpart(result)) => constrained::draw_venn(&result.statistics, page),
        (Venn, _) => Err(reject("varpart")),
        (Indval, AnalysisResult::Indval(result)) => selection::draw_indicator_values(result, page),
        (Indval, _) => Err(reject("indval")),
        (Bioenv, AnalysisResult::Bioenv(result)) => {
            selection::draw_best_subsets(&result.statistics, &options.page)
        }
        (Bioenv, _) => Err(reject("bioenv")),
        (Eigenvalues, _) => {
            let eigenvalues = map.and_then(|map| Some((map.eigenvalues.as_ref()?, map.axes.len())));
            let (eigenvalues, axis_count) = eigenvalues.ok_or(reject("pcoa or pca"))?;
            charts::draw_eigenvalues(eigenvalues, axis_count, page)
        }
        (Procrustes, AnalysisResult::Procrustes(procrustes)) => {
            charts::draw_procrustes(procrustes, &options.axes, page)
        }
        (Procrustes, _) => Err(reject("procrustes")),
        (Dendrogram, AnalysisResult::Clustering(clustering)) => {
            charts::draw_dendrogram(clustering, group, page)
        }
        (Dendrogram, _) => Err(reject("cluster")),
        (Diversity, AnalysisResult::Diversity(result)) => {
            diversity::draw_indices(result, group, &request.styler, page)
        }
        (Rarefaction, AnalysisResult::Diversity(result))
            if !result.statistics.curves.is_empty() =>
        {
            diversity::draw_curves(result, group, page)
        }
        (Diversity, _) => Err(reject("diversity")),
        (Rarefaction, _) => Err(reject("diversity of whole counts")),
        (Dispersion, _) => {
            let (_, statistics) =
                dispersion::find_test(result).ok_or(reject("dispersion, or nmds with groups"))?;
            dispersion::draw_dispersion(statistics, group, page)
        }
        (HeatMap, _) => context.install(|| charts::draw_heat_map(result, group, page, context)),
        (Pairs, _) => charts::draw_pairs(
            ColumnResolver { data, map },
            &options.variables,
            group,
            &request.styler,
            page,
        ),
        (Abundance, _) => charts::draw_abundance(require_table()?, page),
        (Richness, _) => charts::draw_richness(require_table()?, page),
        (Frequency, _) => charts::draw_frequency(require_table()?, page),
    }
}

/// Draws a figure that needs no computation, and so no context of the caller's.
pub(crate) fn draw_default(
    result: &AnalysisResult,
    kind: FigureKind,
    page: PageOptions,
) -> Result<Figure, PlotError> {
    let options = PlotOptions { figure: Some(kind), page, ..PlotOptions::default() };
    Ok(plot(result, &options, &ExecutionContext::default())?.figure)
}

/// The default figures of a result, each drawn once for its file and for the page.
pub(crate) struct FigureCache<'a> {
    pub result: &'a AnalysisResult<'a>,
    figures: [OnceLock<Result<Figure, PlotError>>; FigureKind::VARIANTS.len()],
}

impl<'a> FigureCache<'a> {
    pub fn new(result: &'a AnalysisResult<'a>) -> Self {
        Self { result, figures: Default::default() }
    }

    /// Returns the figures that a result directory holds, with their file names.
    pub fn list_files(&self) -> &'static [(&'static str, FigureKind)] {
        use AnalysisResult::*;
        const DIVERSITY: (&str, FigureKind) = ("diversity.svg", FigureKind::Diversity);
        const ORDINATION: (&str, FigureKind) = ("ordination.svg", FigureKind::Ordination);
        match self.result {
            Nmds(_) | Envfit(_) | Projection(_) => &[ORDINATION],
            Pcoa(_) | Pca(_) | Constrained(_) => {
                &[ORDINATION, ("eigenvalues.svg", FigureKind::Eigenvalues)]
            }
            Diversity(result) if result.statistics.curves.is_empty() => &[DIVERSITY],
            Diversity(_) => &[DIVERSITY, ("rarefaction.svg", FigureKind::Rarefaction)],
            Dispersion(_) if dispersion::find_test(self.result).is_some() => {
                &[("dispersion.svg", FigureKind::Dispersion)]
            }
            Varpart(_) => &[("venn.svg", FigureKind::Venn)],
            Indval(_) => &[("indval.svg", FigureKind::Indval)],
            Bioenv(_) => &[("bioenv.svg", FigureKind::Bioenv)],
            Scree(_) => &[("scree.svg", FigureKind::Scree)],
            Clustering(_) => &[("dendrogram.svg", FigureKind::Dendrogram)],
            Procrustes(_) => &[("procrustes.svg", FigureKind::Procrustes)],
            Description(description) if description.table.is_some() => &[
                ("abundance.svg", FigureKind::Abundance),
                ("richness.svg", FigureKind::Richness),
                ("frequency.svg", FigureKind::Frequency),
            ],
            _ => &[],
        }
    }

    pub fn get_or_draw(&self, kind: FigureKind) -> std::io::Result<&Figure> {
        // Drawing runs no parallel job, so a waiting thread of the pool cannot deadlock.
        let figure = self.figures[kind as usize]
            .get_or_init(|| draw_default(self.result, kind, PageOptions::default()));
        figure.as_ref().map_err(|error| std::io::Error::other(error.clone()))
    }
}
