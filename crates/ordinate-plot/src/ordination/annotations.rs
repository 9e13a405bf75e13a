//! The labelled layers of an ordination plot: vectors, centroids, groups, species and samples.

use ndarray::ArrayView1;

use super::groups::Groups;
use super::plot::{LabelledPoint, OrdinationPlot, SpeciesScores};
use super::projection::Projection;
use crate::draw::axis::format_thousands;
use crate::draw::canvas::{Anchor, Canvas, Face, Font, Paint};
use crate::draw::labels::{Label, Labeller};
use crate::draw::legend::{Guide, Key};
use crate::draw::marks::{Mark, Shape};
use crate::draw::panel::Panel;
use crate::draw::path::Path;
use crate::geometry::{Point, compute_distance};
use crate::palette::{Colour, NEAR_BLACK, SLATE, SPECIES, WHITE};

/// The maximum number of sample labels for which placement is attempted.
const MAX_SAMPLE_LABELS: usize = 3_000;

type ProjectedLabel<'a> = (&'a str, Point);

pub(super) struct Annotations<'a> {
    arrows: Vec<ProjectedLabel<'a>>,
    centroids: Vec<(&'a str, Vec<ProjectedLabel<'a>>)>,
    species: Vec<ProjectedLabel<'a>>,
    total_species_count: usize,
    species_arrows: bool,
    sample_labels: &'a [String],
}

impl<'a> Annotations<'a> {
    pub fn new(plot: &'a OrdinationPlot, projection: &Projection) -> Self {
        let project_labels = |items: &'a [LabelledPoint]| {
            let project_label = |n: &'a LabelledPoint| {
                (n.name.as_str(), projection.project(ArrayView1::from(&n.coordinates)))
            };
            items
                .iter()
                .map(project_label)
                .filter(|(_, position)| position.iter().all(|v| v.is_finite()))
                .collect()
        };
        Self {
            arrows: project_labels(&plot.arrows),
            centroids: plot
                .centroids
                .iter()
                .map(|(name, levels)| (name.as_str(), project_labels(levels)))
                .collect(),
            species: plot.species.map_or_else(Vec::new, |species| {
                project_top_species(species, plot.axes, projection)
            }),
            total_species_count: plot.species.map_or(0, |species| species.names.len()),
            species_arrows: plot.species.is_some_and(|species| species.as_arrows),
            sample_labels: plot.labels.unwrap_or_default(),
        }
    }

    pub fn has_arrows(&self) -> bool {
        self.species_arrows || !self.arrows.is_empty()
    }

    pub fn format_note(&self) -> Option<String> {
        let (shown_count, total_count) = (self.species.len(), self.total_species_count);
        let [shown, total] = [shown_count, total_count].map(format_thousands);
        (shown_count < total_count).then(|| format!("{shown} of {total} taxa shown"))
    }

    /// Returns the legend guide of the factors' centroid shapes.
    pub fn build_guide(&self) -> Option<Guide> {
        let create_entry = |(index, &(name, _)): (usize, &(&str, _))| {
            (Key::Hollow(get_centroid_shape(index)), name.into())
        };
        let entries: Vec<_> = self.centroids.iter().enumerate().map(create_entry).collect();
        (!entries.is_empty()).then(|| Guide::Keys { title: "Centroids".into(), entries })
    }

    /// Returns the multiplier at which the limiting vector reaches 80% of its distance to the
    /// frame.
    pub fn compute_arrow_scale(&self, panel: &Panel) -> f64 {
        let ranges = [panel.x.range, panel.y.range];
        let compute_max_scales =
            |tip: Point| [0, 1].map(|i| (ranges[i][usize::from(tip[i] > 0.0)] / tip[i]).abs());
        0.8 * self
            .arrows
            .iter()
            .flat_map(|&(_, tip)| compute_max_scales(tip))
            .fold(f64::MAX, f64::min)
    }

    /// Iterates over the points that the axes must cover. Fitted vectors are scaled to the axes
    /// instead.
    pub fn iter_positions(&self) -> impl Iterator<Item = Point> {
        let items = self.centroids.iter().flat_map(|(_, levels)| levels).chain(&self.species);
        items.map(|&(_, position)| position).chain(self.has_arrows().then_some([0.0; 2]))
    }

    /// The fraction of each axis range added as padding for labels.
    pub fn margin(&self) -> f64 {
        if self.species.is_empty() && self.sample_labels.is_empty() { 0.0 } else { 0.03 }
    }

    /// Draws every annotation and returns the number of omitted labels.
    pub fn draw(
        &self,
        canvas: &mut Canvas,
        (panel, arrow_scale): (&Panel, f64),
        labeller: Labeller,
        groups: &Groups,
        positions: &[Point],
        marks: &[Mark],
    ) -> usize {
        let create_font = |scale: f64, colour, face| Font {
            colour,
            face,
            ..Font::new(scale * panel.font_size, Anchor::Middle)
        };
        let mut writer = AnnotationWriter { canvas, panel, labeller, labels: Vec::new() };
        writer.draw_arrows(
            &self.arrows,
            arrow_scale,
            create_font(0.9, NEAR_BLACK, Face::Regular),
            1.0,
        );
        for (index, (_, levels)) in self.centroids.iter().enumerate() {
            writer.draw_centroids(
                levels,
                get_centroid_shape(index),
                create_font(0.85, NEAR_BLACK, Face::Regular),
            );
        }
        for (name, group) in groups.iter_labelled() {
            let font = create_font(0.8, group.colour.darken_for_text(), Face::Bold);
            writer.queue_label(name, panel.to_page(group.find_label_anchor()), 0.0, font);
        }
        let italic = create_font(0.8, SPECIES, Face::Italic);
        if self.species_arrows {
            writer.draw_arrows(&self.species, 1.0, italic, 0.6);
        } else {
            writer.draw_crosses(&self.species, italic);
        }
        let samples = self.sample_labels.iter().zip(positions).zip(marks);
        // The samples outside a facet's group have no position.
        let mut samples = samples.filter(|((_, position), _)| !position[0].is_nan());
        for ((name, &position), mark) in samples.by_ref().take(MAX_SAMPLE_LABELS) {
            writer.queue_label(
                name,
                position,
                1.15 * mark.radius,
                create_font(0.75, SLATE, Face::Regular),
            );
        }
        writer.finish() + samples.count()
    }
}

fn project_top_species<'a>(
    species: SpeciesScores<'a>,
    axes: [usize; 2],
    projection: &Projection,
) -> Vec<ProjectedLabel<'a>> {
    let project_label = |index: usize| {
        (species.names[index].as_str(), projection.project(species.points.row(index)))
    };
    species.select_top_ranked(&axes).into_iter().map(project_label).collect()
}

/// Shapes start at the diamond, which only a fourth group uses.
fn get_centroid_shape(factor_index: usize) -> Shape {
    Shape::for_level([3, 2, 0, 1, 4, 5, 6][factor_index % 7], 0)
}

/// Draws symbols immediately, and defers labels until every symbol position is known.
struct AnnotationWriter<'l, 'a> {
    canvas: &'l mut Canvas,
    panel: &'l Panel,
    labeller: Labeller,
    labels: Vec<Label<'a>>,
}

impl<'a> AnnotationWriter<'_, 'a> {
    fn queue_label(&mut self, text: &'a str, position: Point, clearance: f64, font: Font) {
        self.labels.push(Label { text, position, clearance, preferred_direction: [0.0; 2], font });
    }

    fn draw_with_halo(&mut self, path: &Path, colour: Colour, width: f64) {
        self.canvas.draw_path(path, Paint::stroke(WHITE, width + 1.0).with_opacity(0.7));
        self.canvas.draw_path(path, Paint::stroke(colour, width));
    }

    fn draw_arrows(&mut self, items: &[ProjectedLabel<'a>], scale: f64, font: Font, width: f64) {
        let origin = self.panel.to_page([0.0; 2]);
        let mut path = Path::default();
        for &(text, tip) in items {
            let position = self.panel.to_page(tip.map(|value| value * scale));
            path.add_arrow(origin, position, 3.0 + 2.5 * width);
            self.labeller.avoid_line([origin, position]);
            self.labeller.avoid_point(position, 2.0, 24);
            let preferred_direction = [0, 1]
                .map(|i| (position[i] - origin[i]) / compute_distance(origin, position).max(1e-9));
            self.labels.push(Label { text, position, clearance: 1.0, preferred_direction, font });
        }
        self.draw_with_halo(&path, font.colour, width);
    }

    fn draw_centroids(&mut self, items: &[ProjectedLabel<'a>], shape: Shape, font: Font) {
        for &(name, point) in items {
            let position = self.panel.to_page(point);
            Key::Hollow(shape).draw(self.canvas, position);
            self.labeller.avoid_point(position, 4.0, 60);
            self.queue_label(name, position, 4.2, font);
        }
    }

    fn draw_crosses(&mut self, items: &[ProjectedLabel<'a>], font: Font) {
        const HALF_SIZE: f64 = 2.2;
        let mut path = Path::default();
        for &(name, point) in items {
            let [x, y] = self.panel.to_page(point);
            path.add_polyline([[x - HALF_SIZE, y], [x + HALF_SIZE, y]])
                .add_polyline([[x, y - HALF_SIZE], [x, y + HALF_SIZE]]);
            self.labeller.avoid_point([x, y], HALF_SIZE, 60);
            self.queue_label(name, [x, y], HALF_SIZE + 0.5, font);
        }
        self.draw_with_halo(&path, font.colour, 0.9);
    }

    fn finish(mut self) -> usize {
        self.labels.iter().for_each(|label| self.labeller.place_label(self.canvas, label));
        self.labeller.omitted_count
    }
}
