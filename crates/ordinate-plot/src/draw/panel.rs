//! A rectangular data area with two axes.

use super::axis::{Axis, Ticks, measure_tick_labels};
use super::canvas::{Anchor, Canvas, Font, Paint};
use super::path::Path;
use super::text;
use crate::geometry::{Point, Rect};
use crate::palette::NEAR_BLACK;

const TICK_LENGTH: f64 = 3.0;
const GAP: f64 = 2.5;
/// The font size of tick labels, relative to axis titles.
const TICK_FONT_SCALE: f64 = 0.9;

/// The constraint on the aspect ratio.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Aspect {
    Free,
    /// Equal data units per point on both axes; one range is extended to fill the frame.
    EqualScale,
    Square,
}

pub(crate) struct Panel {
    pub frame: Rect,
    pub x: Axis,
    pub y: Axis,
    pub font_size: f64,
}

/// The laid-out tick labels of one axis.
struct TickLabels {
    labels: Vec<(f64, String)>,
    font: Font,
    /// The distance from the frame to the outer edge of the labels.
    thickness: f64,
}

impl Panel {
    /// Returns the largest panel that fits in `area` together with its labels.
    pub fn fit(area: Rect, x: Axis, y: Axis, aspect: Aspect, font_size: f64) -> Self {
        let ranges = [x.range, y.range];
        let mut panel = Self { frame: area, x, y, font_size };
        let measure_title = |axis: &Axis| if axis.title.is_empty() { 0.0 } else { 1.7 * font_size };
        // The labels and the frame depend on each other: iterate towards a fixed point.
        for _ in 0..3 {
            let left = area.left + panel.lay_out_y_labels().thickness + measure_title(&panel.y);
            let bottom = area.bottom - panel.lay_out_x_labels().thickness - measure_title(&panel.x);
            let (left, bottom) = (left.min(area.right - 10.0), bottom.max(area.top + 10.0));
            panel.frame = Rect { left, bottom, ..area };
            match aspect {
                Aspect::Free => {}
                Aspect::EqualScale => panel.equalize_scales(ranges),
                Aspect::Square => {
                    let side = panel.frame.width().min(panel.frame.height());
                    panel.frame =
                        Rect::from_corners([left, area.top], [left + side, area.top + side]);
                }
            }
        }
        panel
    }

    fn equalize_scales(&mut self, ranges: [[f64; 2]; 2]) {
        [self.x.range, self.y.range] = ranges;
        self.set_scale(
            (self.x.span() / self.frame.width()).max(self.y.span() / self.frame.height()),
        );
    }

    /// Sets both axes to `scale` data units per point, preserving their midpoints.
    pub fn set_scale(&mut self, scale: f64) {
        for (axis, length) in
            [(&mut self.x, self.frame.width()), (&mut self.y, self.frame.height())]
        {
            let middle = axis.range[0].midpoint(axis.range[1]);
            axis.range = [middle - scale * length / 2.0, middle + scale * length / 2.0];
        }
    }

    /// Converts data coordinates to page coordinates.
    pub fn to_page(&self, [x, y]: Point) -> Point {
        [
            self.frame.left + self.x.normalize(x) * self.frame.width(),
            self.frame.bottom - self.y.normalize(y) * self.frame.height(),
        ]
    }

    /// Returns the page endpoints of the horizontal line at `y`.
    pub fn compute_horizontal_line(&self, y: f64) -> [Point; 2] {
        self.x.range.map(|x| self.to_page([x, y]))
    }

    fn lay_out_labels(&self, axis: &Axis, length: f64, anchor: Anchor) -> TickLabels {
        let mut labels = axis.compute_ticks(length, self.font_size);
        let mut font = Font::new(self.font_size * TICK_FONT_SCALE, anchor);
        let slot_length = length / labels.len().max(1) as f64;
        if let Ticks::Categories(_) = axis.ticks {
            if anchor == Anchor::Middle
                && measure_tick_labels(&labels, font.size) + GAP > slot_length
            {
                font = Font { is_rotated: true, anchor: Anchor::End, ..font };
            }
            font.size = font.size.min(slot_length / 1.05);
            let max_width =
                if font.anchor == Anchor::End { 11.0 * self.font_size } else { slot_length };
            labels.iter_mut().for_each(|(_, name)| *name = text::elide(name, font.size, max_width));
        }
        let label_extent = match font.anchor {
            _ if labels.is_empty() => -TICK_LENGTH,
            Anchor::End => measure_tick_labels(&labels, font.size),
            _ => font.size,
        };
        TickLabels { labels, font, thickness: TICK_LENGTH + GAP + label_extent }
    }

    fn lay_out_x_labels(&self) -> TickLabels {
        self.lay_out_labels(&self.x, self.frame.width(), Anchor::Middle)
    }

    fn lay_out_y_labels(&self) -> TickLabels {
        self.lay_out_labels(&self.y, self.frame.height(), Anchor::End)
    }

    /// Draws the frame and both axes.
    pub fn draw(&self, canvas: &mut Canvas) {
        self.draw_frame(canvas);
        self.draw_x_axis(canvas);
        self.draw_y_axis(canvas);
    }

    pub fn draw_frame(&self, canvas: &mut Canvas) {
        canvas.draw_rect(self.frame, create_axis_paint());
    }

    pub fn draw_x_axis(&self, canvas: &mut Canvas) {
        let TickLabels { labels, font, thickness } = self.lay_out_x_labels();
        let edge = self.frame.bottom;
        let top = edge + TICK_LENGTH + GAP + if font.is_rotated { 0.0 } else { font.size / 2.0 };
        let mut ticks = Path::default();
        let mut min_next_x = f64::MIN;
        for (value, label) in &labels {
            let [x, _] = self.to_page([*value, self.y.range[0]]);
            ticks.add_polyline([[x, edge], [x, edge + TICK_LENGTH]]);
            let half_width = if font.is_rotated { 0.0 } else { font.measure_width(label) / 2.0 };
            if x - half_width >= min_next_x && x + half_width <= self.frame.right + 8.0 {
                canvas.draw_text(label, [x, top], font);
                min_next_x = x + half_width + GAP;
            }
        }
        canvas.draw_path(&ticks, create_axis_paint());
        let position = [self.frame.centre()[0], edge + thickness + 1.1 * self.font_size];
        self.draw_title(canvas, &self.x.title, position, false);
    }

    pub fn draw_y_axis(&self, canvas: &mut Canvas) {
        let TickLabels { labels, font, thickness } = self.lay_out_y_labels();
        let edge = self.frame.left;
        let mut ticks = Path::default();
        for (value, label) in &labels {
            let [_, y] = self.to_page([self.x.range[0], *value]);
            ticks.add_polyline([[edge, y], [edge - TICK_LENGTH, y]]);
            canvas.draw_text(label, [edge - TICK_LENGTH - GAP, y], font);
        }
        canvas.draw_path(&ticks, create_axis_paint());
        let position = [edge - thickness - 1.1 * self.font_size, self.frame.centre()[1]];
        self.draw_title(canvas, &self.y.title, position, true);
    }

    fn draw_title(&self, canvas: &mut Canvas, title: &str, position: Point, is_rotated: bool) {
        if !title.is_empty() {
            let max_width = if is_rotated { self.frame.height() } else { self.frame.width() };
            let font = Font { is_rotated, ..Font::new(self.font_size, Anchor::Middle) };
            canvas.draw_text(&text::elide(title, font.size, max_width + 16.0), position, font);
        }
    }
}

/// Returns the stroke of frames and ticks.
pub(crate) fn create_axis_paint() -> Paint {
    Paint::stroke(NEAR_BLACK, 0.6)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_scale_makes_a_unit_as_long_on_both_axes() {
        let axis = |range| Axis::new("axis", range, Ticks::Numbers);
        let area = Rect::from_corners([0.0; 2], [400.0, 300.0]);
        for (x, y) in [([-9.0, 2.0], [0.0, 1.0]), ([0.0, 0.1], [-300.0, 5.0])] {
            let panel = Panel::fit(area, axis(x), axis(y), Aspect::EqualScale, 9.0);
            let (a, b) = (panel.to_page([0.0, 0.0]), panel.to_page([1.0, 1.0]));
            assert!(((b[0] - a[0]) - (a[1] - b[1])).abs() < 1e-9);
            let data = Rect::from_corners(panel.to_page([x[0], y[0]]), panel.to_page([x[1], y[1]]));
            assert!(panel.frame.contains(data));
        }
    }
}
