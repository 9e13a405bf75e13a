//! The data and layers of an ordination plot.

use ndarray::ArrayView2;
use ordinate_core::Variable;

use super::contours::Contours;
use crate::error::Error;
use crate::outlines::{Ellipse, EllipseKind};
use crate::palette::Colour;
use crate::time::parse_time_scale;

/// The number of species that are selected to cover the ordination; the rest follow by rank.
const MAX_SPREAD_SPECIES: usize = 100;

/// A scatter plot of site scores, with equal scales on both axes. Every slice and variable that
/// describes samples has one entry for each row of `points`, and all coordinates have one value for
/// each of its columns.
#[derive(Clone, Debug)]
pub struct OrdinationPlot<'a> {
    /// Samples × dimensions. With one dimension the samples are drawn against their rank.
    pub points: ArrayView2<'a, f64>,
    /// The title of each dimension.
    pub axis_titles: &'a [String],
    /// The zero-based dimensions on the x and y axes.
    pub axes: [usize; 2],
    /// Whether the axes have ticks and numbers.
    pub axis_numbers: bool,
    /// A subtitle, such as the stress.
    pub note: Option<String>,
    /// The grouping variable, treated as a factor even if numeric. It sets the shapes, and the
    /// colours unless `colour` is given, in the order of its levels.
    pub group: Option<&'a Variable>,
    /// The level index of the only group to highlight; other samples are grey. For facets: the axes
    /// have no ticks or titles.
    pub focus_level: Option<usize>,
    /// Numbers, dates or a factor to colour by. A factor is also the default for `group`.
    pub colour: Option<&'a Variable>,
    /// Colours that replace the default ones, by level index of `colour` or else of `group`.
    pub palette: &'a [Option<Colour>],
    /// Values encoded by symbol area.
    pub sizes: Option<SymbolSizes<'a>>,
    /// Whether to draw each group's convex hull.
    pub hulls: bool,
    /// Whether to join each sample to its group's centroid.
    pub spiders: bool,
    /// An ellipse for each group.
    pub ellipses: Option<EllipseKind>,
    /// A confidence region for the mean of each group, by level index, on `axes`.
    pub regions: Vec<Option<Ellipse>>,
    /// The contours of a surface over `axes`.
    pub contours: Option<&'a Contours>,
    /// Arrows that connect samples in chronological order.
    pub trajectories: Option<Trajectories<'a>>,
    /// A label for each sample.
    pub labels: Option<&'a [String]>,
    /// Species scores.
    pub species: Option<SpeciesScores<'a>>,
    /// Fitted vectors, multiplied by a common factor to fill the panel.
    pub arrows: Vec<LabelledPoint>,
    /// Fitted factors: the name of each, and the centroids of its levels.
    pub centroids: Vec<(String, Vec<LabelledPoint>)>,
}

/// A labelled position or vector.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelledPoint {
    /// The label.
    pub name: String,
    /// One value for each dimension of the ordination.
    pub coordinates: Vec<f64>,
}

/// One value for each sample. Zero and NaN are drawn at a fixed minimum size.
#[derive(Clone, Copy, Debug)]
pub struct SymbolSizes<'a> {
    /// The legend title.
    pub title: &'a str,
    /// The values, none negative.
    pub values: &'a [f64],
}

/// Species scores, of which the `max_count` highest ranked are labelled.
#[derive(Clone, Copy, Debug)]
pub struct SpeciesScores<'a> {
    /// The species names.
    pub names: &'a [String],
    /// Species × dimensions.
    pub points: ArrayView2<'a, f64>,
    /// Each species' weight in the ranking, such as its number of occurrences.
    pub weights: Option<&'a [f64]>,
    /// The maximum number of species drawn.
    pub max_count: usize,
    /// Whether to draw vectors from the origin, as in a PCA biplot, instead of points.
    pub as_arrows: bool,
}

impl SpeciesScores<'_> {
    /// Returns the indices of the `max_count` highest ranked species along `axes`, in order.
    ///
    /// Each next species has the greatest weight × squared distance from the nearest of the origin
    /// and the species before it, so that the selection covers the ordination. Arrows are ranked by
    /// weight × squared length.
    pub fn select_top_ranked(&self, axes: &[usize]) -> Vec<usize> {
        let compute_importance = |index: usize, other: Option<usize>| {
            let offsets = axes.iter().filter_map(|&axis| {
                Some(
                    self.points.get((index, axis))? - other.map_or(0.0, |i| self.points[(i, axis)]),
                )
            });
            offsets.map(|v| v * v).sum::<f64>() * self.weights.map_or(1.0, |weights| weights[index])
        };
        let mut ranked: Vec<(f64, usize)> =
            (0..self.names.len()).map(|index| (compute_importance(index, None), index)).collect();
        ranked.retain(|(importance, _)| importance.is_finite());
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let spread_count = if self.as_arrows { 0 } else { MAX_SPREAD_SPECIES };
        for rank in 0..spread_count.min(self.max_count).min(ranked.len()) {
            let remaining = &mut ranked[rank..];
            let best =
                (0..remaining.len()).min_by(|&a, &b| remaining[b].0.total_cmp(&remaining[a].0));
            remaining[..=best.unwrap_or_default()].rotate_right(1);
            let selected = Some(remaining[0].1);
            for (importance, index) in &mut remaining[1..] {
                *importance = importance.min(compute_importance(*index, selected));
            }
        }
        ranked.into_iter().take(self.max_count).map(|(_, index)| index).collect()
    }
}

/// Trajectories over time. Samples with equal subject and time are replaced by their centroid.
#[derive(Clone, Copy, Debug)]
pub struct Trajectories<'a> {
    /// Numbers, dates, numbers with a common prefix, or a factor whose levels are in an explicit,
    /// non-alphabetical order.
    pub time: &'a Variable,
    /// The repeatedly sampled unit, such as the plot. Defaults to the group, or else to a single
    /// trajectory.
    pub subject: Option<&'a Variable>,
}

impl<'a> OrdinationPlot<'a> {
    /// Creates a plot of the first two dimensions without layers.
    pub fn new(points: ArrayView2<'a, f64>, axis_titles: &'a [String]) -> Self {
        Self {
            points,
            axis_titles,
            axes: [0, 1],
            axis_numbers: true,
            note: None,
            group: None,
            focus_level: None,
            colour: None,
            palette: &[],
            sizes: None,
            hulls: false,
            spiders: false,
            ellipses: None,
            regions: Vec::new(),
            contours: None,
            trajectories: None,
            labels: None,
            species: None,
            arrows: Vec::new(),
            centroids: Vec::new(),
        }
    }

    /// Returns `group`, or else a factor in `colour`. Dates are groups only if a layer needs some.
    pub(super) fn resolve_group(&self) -> Option<&'a Variable> {
        let needs_groups = self.hulls || self.spiders || self.ellipses.is_some();
        self.group.or(self.colour.filter(|colour| {
            !colour.is_numeric() && (needs_groups || parse_time_scale(colour).is_none())
        }))
    }

    /// Checks the lengths of the inputs, and that each layer has the groups and dimensions it needs.
    pub(super) fn validate(&self, has_groups: bool) -> Result<(), Error> {
        self.validate_lengths()?;
        let outline_layer = self.hulls.then_some("hulls").or(self.ellipses.map(|_| "ellipses"));
        if !has_groups && let Some(layer) = outline_layer.or(self.spiders.then_some("spiders")) {
            return Err(Error::MissingGroups { layer });
        }
        let has_arrows =
            !self.arrows.is_empty() || self.species.is_some_and(|species| species.as_arrows);
        if self.points.ncols() < 2
            && let Some(layer) = outline_layer.or(has_arrows.then_some("arrows"))
        {
            return Err(Error::TooFewDimensions { layer });
        }
        self.ellipses.map_or(Ok(()), EllipseKind::validate)
    }

    fn validate_lengths(&self) -> Result<(), Error> {
        let (sample_count, dimension_count) = self.points.dim();
        let centroids = self.centroids.iter().flat_map(|(_, levels)| levels);
        let lengths = [
            ("axis_titles", Some(self.axis_titles.len().min(dimension_count)), dimension_count),
            ("group", self.group.map(Variable::sample_count), sample_count),
            ("colour", self.colour.map(Variable::sample_count), sample_count),
            ("sizes.values", self.sizes.map(|sizes| sizes.values.len()), sample_count),
            ("labels", self.labels.map(<[_]>::len), sample_count),
            ("trajectories.time", self.trajectories.map(|t| t.time.sample_count()), sample_count),
            (
                "trajectories.subject",
                self.trajectories.and_then(|t| t.subject).map(Variable::sample_count),
                sample_count,
            ),
        ];
        let species_lengths = self.species.into_iter().flat_map(|species| {
            let (row_count, column_count) = species.points.dim();
            [
                ("species.names", Some(species.names.len()), row_count),
                ("species.weights", species.weights.map(<[_]>::len), row_count),
                ("species.points", Some(column_count), dimension_count),
            ]
        });
        let point_lengths = self
            .arrows
            .iter()
            .chain(centroids)
            .map(|point| ("coordinates", Some(point.coordinates.len()), dimension_count));
        for (field, actual, expected) in
            lengths.into_iter().chain(species_lengths).chain(point_lengths)
        {
            if let Some(actual) = actual
                && actual != expected
            {
                return Err(Error::LengthMismatch { field, expected, actual });
            }
        }
        Ok(())
    }
}
