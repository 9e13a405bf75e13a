//! The options of a figure.

use std::str::FromStr;

use ordinate_analysis::{AnalysisResult, FittedVariable};
use ordinate_plot::{EllipseKind, Page};
use strum::VariantArray;

use super::StyleOptions;

/// The height of a figure over its width.
pub const DEFAULT_ASPECT_RATIO: f64 = 0.75;
/// The same for a square of panels or cells beside a legend.
pub const SQUARE_ASPECT_RATIO: f64 = 0.85;

/// The options of [`plot`](super::plot). The default is the result's own figure.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlotOptions {
    /// The kind of figure.
    pub figure: Option<FigureKind>,
    /// The groups of an ordination, heat map or pairs plot.
    pub group: VariableChoice,
    /// The axes of an ordination or a Procrustes overlay.
    pub axes: AxisSelection,
    /// What an ordination shows besides its samples.
    pub layers: Layers,
    /// The taxa, variables or axes of a pairs plot; the table's columns if empty.
    pub variables: Vec<String>,
    /// The order, colours and labels of groups.
    pub style: StyleOptions,
    /// The title and size.
    pub page: PageOptions,
    /// The seed of the test of fitted variables and of the bootstrap, if not the default.
    pub seed: Option<u64>,
    /// Variables that were fitted to this ordination elsewhere. They replace the result's own, and
    /// [`Layers::fit`] then selects among them.
    pub fitted: Option<Vec<FittedVariable>>,
}

impl PlotOptions {
    /// Returns the first parameter that is set although `kind` would ignore it.
    pub(super) fn find_unused(&self, kind: FigureKind) -> Option<&'static str> {
        let (layers, shows_ordination) = (&self.layers, kind.shows_ordination());
        let layer_parameters = [
            ("colour", !layers.colour.is_empty()),
            ("size", !layers.size.is_empty()),
            ("facets", layers.facets),
            ("hulls", layers.hulls),
            ("spiders", layers.spiders),
            ("ellipses", layers.ellipses.is_some()),
            ("regions", layers.regions.is_some()),
            ("plots", layers.plots.is_some()),
            ("surface", !layers.surface.is_empty()),
            ("knots", layers.knots.is_some()),
            ("species", layers.species.is_some()),
            ("fit", layers.fit.is_some() || self.fitted.is_some()),
            ("p_max", layers.p_max.is_some()),
            ("labels", matches!(layers.labels, VariableChoice::Named(_))),
            ("no_labels", layers.labels == VariableChoice::Off),
            ("path", layers.path.is_some()),
            ("subject", layers.subject.is_some()),
            ("no_axis_numbers", layers.no_axis_numbers),
            ("axes", self.axes != AxisSelection::First && kind != FigureKind::Procrustes),
        ];
        let has_legend =
            kind.shows_groups() || matches!(kind, FigureKind::Dendrogram | FigureKind::Dispersion);
        let other_parameters = [
            ("levels", !self.style.levels.is_empty() && !has_legend),
            ("palette", !self.style.palette.is_empty() && !has_legend),
            ("relabel", !self.style.relabel.is_empty() && !has_legend),
            ("group", matches!(self.group, VariableChoice::Named(_)) && !kind.shows_groups()),
            ("variables", !self.variables.is_empty() && kind != FigureKind::Pairs),
        ];
        let mut parameters =
            layer_parameters.into_iter().filter(|_| !shows_ordination).chain(other_parameters);
        parameters.find(|&(_, is_set)| is_set).map(|(name, _)| name)
    }
}

/// The choice of a sample variable.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum VariableChoice {
    /// The default for the result, if it has one.
    #[default]
    Auto,
    /// None.
    Off,
    /// The variable of this name.
    Named(String),
}

/// The axes to draw.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum AxisSelection {
    /// The first two.
    #[default]
    First,
    /// A panel for each of these pairs of axis indices.
    Pairs(Vec<[usize; 2]>),
    /// A panel for every pair.
    All,
}

impl AxisSelection {
    pub(super) fn collect_pairs(&self, axis_count: usize) -> Vec<[usize; 2]> {
        match self {
            Self::Pairs(pairs) => pairs.clone(),
            Self::All if axis_count > 1 => {
                (0..axis_count).flat_map(|x| (x + 1..axis_count).map(move |y| [x, y])).collect()
            }
            Self::All | Self::First => vec![[0, 1]],
        }
    }
}

/// What an ordination shows besides its samples. An entry of a list of names may hold several,
/// separated by commas.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layers {
    /// Variables, taxa or `goodness` to colour by; each gets a panel.
    pub colour: Vec<String>,
    /// Taxa, variables or `goodness` to show by the area of the symbols; each gets a panel.
    pub size: Vec<String>,
    /// Whether each group gets a panel, with the other samples in grey.
    pub facets: bool,
    /// Whether to draw each group's convex hull.
    pub hulls: bool,
    /// Whether to join each sample to its group's centroid.
    pub spiders: bool,
    /// An ellipse for each group.
    pub ellipses: Option<EllipseKind>,
    /// The confidence level of a bootstrap region for the mean of each group.
    pub regions: Option<f64>,
    /// The repeatedly sampled units that the bootstrap resamples; by default, those of the
    /// result's tests.
    pub plots: Option<String>,
    /// Variables or taxa to draw as the contours of a smooth surface; each gets a panel.
    pub surface: Vec<String>,
    /// The number of basis functions of a surface, if not the default.
    pub knots: Option<usize>,
    /// The taxa to label. By default, only a PCA has any.
    pub species: Option<TaxonSelection>,
    /// Variables to fit as arrows and centroids; every variable if the list is empty.
    pub fit: Option<Vec<String>>,
    /// Omits the fitted variables with a larger p value.
    pub p_max: Option<f64>,
    /// The labels of the samples: a variable, or `sample` for the ids. By default, a small
    /// ordination without other layers shows the ids.
    pub labels: VariableChoice,
    /// The variable in whose order samples are joined by arrows.
    pub path: Option<String>,
    /// The variable whose levels each get a path; the groups by default.
    pub subject: Option<String>,
    /// Whether to omit the ticks and numbers of the axes.
    pub no_axis_numbers: bool,
}

/// The taxa to label in an ordination.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TaxonSelection {
    /// This many, preferring frequent taxa that lie far from the origin and from each other.
    TopRanked(usize),
    /// These.
    Named(Vec<String>),
}

impl TaxonSelection {
    /// The selection of a biplot.
    pub const DEFAULT: Self = Self::TopRanked(20);
}

/// The title and size of a figure, in points. Unset values follow from the others.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PageOptions {
    /// A heading.
    pub title: Option<String>,
    /// The width.
    pub width: Option<f64>,
    /// The height.
    pub height: Option<f64>,
    /// The size of axis titles.
    pub font_size: Option<f64>,
}

impl PageOptions {
    /// Returns the page, whose default height is `aspect_ratio` times its width.
    pub(super) fn resolve(&self, aspect_ratio: f64) -> Page {
        const MIN_FONT_SIZE: f64 = 6.5;
        let default = Page::default();
        let width =
            self.width.or(self.height.map(|height| height / aspect_ratio)).unwrap_or(default.width);
        let font_size = (default.font_size * (width / default.width).sqrt()).max(MIN_FONT_SIZE);
        Page {
            title: self.title.clone(),
            width,
            height: self.height.unwrap_or(width * aspect_ratio),
            font_size: self.font_size.unwrap_or(font_size),
        }
    }
}

/// A kind of figure.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    VariantArray,
    strum::VariantNames,
    strum::IntoStaticStr,
    strum::Display,
)]
#[strum(serialize_all = "lowercase")]
pub enum FigureKind {
    /// The site scores of an ordination.
    #[strum(to_string = "map")]
    Ordination,
    /// The site and species scores.
    Biplot,
    /// Ordination distances against dissimilarities.
    Shepard,
    /// The final stress of each start.
    Starts,
    /// Stress by iteration.
    Iterations,
    /// Stress against dimensions.
    Scree,
    /// The eigenvalues of a PCA or PCoA.
    Eigenvalues,
    /// Two superimposed ordinations.
    Procrustes,
    /// The tree of a clustering.
    Dendrogram,
    /// The dissimilarities as coloured cells.
    HeatMap,
    /// Every variable against every other.
    Pairs,
    /// The table's cells by abundance class.
    Abundance,
    /// The number of taxa in each sample.
    Richness,
    /// The number of samples in which each taxon occurs.
    Frequency,
    /// The indices of alpha diversity, by group.
    Diversity,
    /// The expected richness of each sample against depth.
    Rarefaction,
    /// The distances of samples to the centre of their group.
    Dispersion,
    /// The fractions of a variation partitioning.
    Venn,
    /// The indicator values of the taxa.
    Indval,
    /// The correlation of the best subset of variables of each size.
    Bioenv,
}

impl FigureKind {
    /// Returns the figure that represents `result`.
    pub fn choose_default(result: &AnalysisResult) -> Self {
        match result {
            AnalysisResult::Scree(_) => Self::Scree,
            AnalysisResult::Diversity(_) => Self::Diversity,
            AnalysisResult::Dispersion(_) => Self::Dispersion,
            AnalysisResult::Varpart(_) => Self::Venn,
            AnalysisResult::Indval(_) => Self::Indval,
            AnalysisResult::Bioenv(_) => Self::Bioenv,
            AnalysisResult::Clustering(_) => Self::Dendrogram,
            AnalysisResult::Procrustes(_) => Self::Procrustes,
            AnalysisResult::Description(description) if description.table.is_some() => {
                Self::Abundance
            }
            _ if result.ordination().is_some() => Self::Ordination,
            _ => Self::HeatMap,
        }
    }

    /// Whether the figure can show sample variables.
    pub fn shows_groups(self) -> bool {
        self.shows_ordination()
            || matches!(self, Self::HeatMap | Self::Pairs | Self::Diversity | Self::Rarefaction)
    }

    pub(super) fn shows_ordination(self) -> bool {
        matches!(self, Self::Ordination | Self::Biplot)
    }
}

impl FromStr for FigureKind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        parse_variant(name)
    }
}

/// Returns the variant called `name`, ignoring case, or a message that lists the names.
pub(super) fn parse_variant<T: VariantArray + Copy + Into<&'static str>>(
    name: &str,
) -> Result<T, String> {
    let variants = T::VARIANTS.iter().copied();
    (variants.clone().find(|&variant| name.eq_ignore_ascii_case(variant.into()))).ok_or_else(|| {
        format!("expected one of {}", Vec::from_iter(variants.map(Into::into)).join(", "))
    })
}
