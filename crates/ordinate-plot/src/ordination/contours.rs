//! The labelled contours of a fitted surface.

use crate::draw::axis::{format_range_tick, round_step};
use crate::draw::canvas::{Anchor, Canvas, Font, Paint};
use crate::draw::labels::Labeller;
use crate::draw::legend::{Guide, Key};
use crate::draw::marks::Mark;
use crate::draw::panel::Panel;
use crate::draw::path::{Path, decimate_polyline};
use crate::geometry::{Point, Rect, compute_distance, compute_extent};
use crate::isolines::IsolineGrid;
use crate::outlines::compute_convex_hull;
use crate::palette::CONTOUR;

/// The approximate number of levels.
const TARGET_LEVEL_COUNT: f64 = 9.0;

/// The contour lines of a function of the two plotted axes.
#[derive(Clone, Debug, PartialEq)]
pub struct Contours {
    /// The legend entry.
    pub title: String,
    /// The levels, in ascending order.
    pub levels: Vec<ContourLevel>,
}

/// The lines along which a function has one value.
#[derive(Clone, Debug, PartialEq)]
pub struct ContourLevel {
    /// The value.
    pub value: f64,
    /// The value as text.
    pub label: String,
    /// The polylines, in the units of the axes.
    pub lines: Vec<Vec<[f64; 2]>>,
}

impl Contours {
    /// Traces `evaluate` at round values within `limits`, inside the convex hull of `points`.
    pub fn trace(
        title: String,
        points: &[[f64; 2]],
        limits: [f64; 2],
        evaluate: impl Fn([f64; 2]) -> f64,
    ) -> Self {
        let hull = compute_convex_hull(points);
        let grid = IsolineGrid::new(&hull, &evaluate);
        let vertex_values = hull.iter().map(|&vertex| evaluate(vertex));
        let [low, high] = compute_extent(grid.iter_inner_values().chain(vertex_values));
        let [low, high] = [low.max(limits[0]), high.min(limits[1])];
        let step = round_step((high - low) / TARGET_LEVEL_COUNT);
        let create_level = |index: i64| {
            let value = index as f64 * step;
            let label = format_range_tick(value, step, [low, high]);
            ContourLevel { value, label, lines: grid.trace_level(value) }
        };
        let mut levels = Vec::new();
        if hull.len() >= 3 && step > 1e-12 * low.abs().max(high.abs()) {
            let indices = (low / step).ceil() as i64..=(high / step).floor() as i64;
            levels.extend(indices.map(create_level).filter(|level| !level.lines.is_empty()));
        }
        Self { title, levels }
    }

    pub(super) fn build_guide(&self) -> Guide {
        let entries = vec![(Key::Line(create_paint()), self.title.clone())];
        Guide::Keys { title: "Contours".into(), entries }
    }

    /// Draws the lines, each with a label in a gap that covers few of the `samples` on the page.
    /// The labels are reserved in `labeller`.
    pub(super) fn draw(
        &self,
        canvas: &mut Canvas,
        panel: &Panel,
        samples: &[Point],
        labeller: &mut Labeller,
    ) {
        // A label may move along its whole line, so it avoids samples however many there are.
        let mut search = Labeller::new(panel.frame);
        for &position in samples.iter().filter(|position| !position[0].is_nan()) {
            search.avoid_point(position, Mark::RADIUS, 24);
        }
        let font = Font { colour: CONTOUR, ..Font::new(0.75 * panel.font_size, Anchor::Middle) };
        let mut lines = Vec::new();
        for level in &self.levels {
            let to_page =
                |line: &Vec<Point>| decimate_polyline(line.iter().map(|&p| panel.to_page(p)));
            lines.extend(level.lines.iter().map(|line| (level.label.as_str(), to_page(line))));
        }
        let mut labels: Vec<(&str, Rect)> = Vec::new();
        for (label, line) in &lines {
            let (width, height) = (font.measure_width(label) + 3.0, 1.2 * font.size);
            let length: f64 = line.array_windows().map(|&[a, b]| compute_distance(a, b)).sum();
            // Among equally free positions, the one nearest the middle of the line is chosen.
            let candidates =
                line.iter().enumerate().filter(|_| length > width).map(|(i, &point)| {
                    let offset = (i as f64 / line.len() as f64 - 0.5).abs();
                    (Rect::from_centre(point, width, height), 8.0 * offset)
                });
            let best = search.reserve_cheapest(candidates).map(|rect| (rect, 0.0));
            labels.extend(labeller.reserve_cheapest(best.into_iter()).map(|rect| (*label, rect)));
        }
        let mut path = Path::default();
        let is_covered = |p: &Point| labels.iter().any(|(_, rect)| rect.clamp_point(*p) == *p);
        for (_, line) in &lines {
            line.split(is_covered).for_each(|part| _ = path.add_polyline(part.iter().copied()));
        }
        canvas.draw_path(&path, create_paint());
        for (label, rect) in labels {
            canvas.draw_text_with_halo(label, rect.centre(), font);
        }
    }
}

fn create_paint() -> Paint {
    Paint::stroke(CONTOUR, 0.6).with_opacity(0.8)
}
