//! Two configurations superimposed by Procrustes rotation.

use ndarray::ArrayView2;

use crate::draw::canvas::{Anchor, Font, Paint};
use crate::draw::labels::{Label, Labeller};
use crate::draw::legend::{Guide, Key};
use crate::draw::marks::{Mark, compute_mark_radius, draw_scatter};
use crate::draw::path::Path;
use crate::error::Error;
use crate::figure::{Figure, Page};
use crate::geometry::{Point, compute_distance};
use crate::layout::FigureLayout;
use crate::ordination::projection::Projection;
use crate::palette::SLATE;

/// All samples are labelled up to this count; above it, a third as many with the largest residuals.
const MAX_LABEL_COUNT: usize = 30;

/// A Procrustes overlay: a line joins each sample's two positions.
#[derive(Clone, Debug)]
pub struct ProcrustesOverlay<'a> {
    /// Samples × dimensions: the target, and the other ordination after rotation.
    pub points: [ArrayView2<'a, f64>; 2],
    /// Their names in the legend.
    pub names: [&'a str; 2],
    /// The sample ids.
    pub sample_ids: &'a [String],
    /// The zero-based dimensions on the x and y axes.
    pub axes: [usize; 2],
    /// A subtitle, such as the sum of squares.
    pub note: Option<String>,
}

impl ProcrustesOverlay<'_> {
    /// Draws the overlay.
    pub fn draw(&self, page: &Page) -> Result<Figure, Error> {
        let projection = Projection::new(self.points[0], self.axes)?;
        let configurations = self.points.map(|points| projection.project_all(points));
        let sample_count = self.sample_ids.len();
        let marks = [0, 1].map(|index| Mark::for_level(index, sample_count));
        let guide = Guide::from_keys(marks.map(Key::Mark).into_iter().zip(self.names));
        let mut layout =
            FigureLayout::new(page, "Procrustes overlay", self.note.as_slice(), vec![guide])?;
        let titles: Vec<_> =
            (1..=self.points[0].ncols()).map(|i| format!("Dimension {i}")).collect();
        let axes = projection.create_axes(&titles, true, &configurations.concat(), 0.02);
        let panel = projection.fit_panel(layout.area, axes, page.font_size);
        let [target, rotated]: [Vec<Point>; 2] = configurations.map(|configuration| {
            configuration.into_iter().map(|point| panel.to_page(point)).collect()
        });

        let mut residuals = Path::default();
        for (&from, &to) in rotated.iter().zip(&target) {
            residuals.add_polyline([from, to]);
        }
        let (width, opacity) = if sample_count > 500 { (0.25, 0.4) } else { (0.6, 0.8) };
        layout.canvas.draw_path(&residuals, Paint::stroke(SLATE, width).with_opacity(opacity));
        let radius =
            0.9 * compute_mark_radius(2 * sample_count, panel.frame.width() * panel.frame.height());
        let positions = [target.as_slice(), &rotated].concat();
        let symbols = marks.map(|mark| vec![mark.with_radius(radius); sample_count]).concat();
        draw_scatter(&mut layout.canvas, &positions, &symbols);

        let mut labeller = Labeller::new(panel.frame);
        labeller.avoid_points(&positions, &symbols);
        let compute_residual = |i: usize| compute_distance(target[i], rotated[i]);
        let mut order: Vec<usize> = (0..sample_count).collect();
        order.sort_by(|&a, &b| compute_residual(b).total_cmp(&compute_residual(a)));
        order.truncate(if sample_count > MAX_LABEL_COUNT {
            MAX_LABEL_COUNT / 3
        } else {
            MAX_LABEL_COUNT
        });
        order.iter().for_each(|&i| labeller.avoid_line([target[i], rotated[i]]));
        let font = Font { colour: SLATE, ..Font::new(0.75 * page.font_size, Anchor::Middle) };
        for i in order {
            let (text, position) = (self.sample_ids[i].as_str(), target[i]);
            let label =
                Label { text, position, clearance: radius, preferred_direction: [0.0; 2], font };
            labeller.place_label(&mut layout.canvas, &label);
        }
        panel.draw(&mut layout.canvas);
        Ok(layout.finish(panel.frame))
    }
}
