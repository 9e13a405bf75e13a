//! Point symbols and scatter layers.

use super::canvas::{Canvas, Paint};
use super::path::Path;
use crate::geometry::Point;
use crate::palette::{self, Colour, WHITE};

/// Above this point count, symbols are too small to distinguish by shape.
const MAX_POINTS_WITH_SHAPES: usize = 10_000;
/// Above this point count, symbols have no white outline.
const MAX_POINTS_WITH_OUTLINES: usize = 1_500;
/// A scatter layer is drawn in this many interleaved passes, so that no group occludes the others
/// and opacity accumulates with density.
const PASS_COUNT: usize = 10;

/// A symbol shape: an index into [`SHAPES`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Shape(u8);

/// The vertices of each group's symbol at radius 1, with y increasing downwards, scaled to equal
/// visual weight. The empty list is the circle.
#[rustfmt::skip]
pub const SHAPES: [&[[f64; 2]]; 7] = [
    &[],
    &[[0.0, -1.4], [1.25, 0.8], [-1.25, 0.8]],
    &[[-0.88, -0.88], [0.88, -0.88], [0.88, 0.88], [-0.88, 0.88]],
    &[[0.0, -1.3], [1.15, 0.0], [0.0, 1.3], [-1.15, 0.0]],
    &[[0.0, 1.4], [-1.25, -0.8], [1.25, -0.8]],
    &[
        [-0.42, -1.2], [0.42, -1.2], [0.42, -0.42], [1.2, -0.42], [1.2, 0.42], [0.42, 0.42],
        [0.42, 1.2], [-0.42, 1.2], [-0.42, 0.42], [-1.2, 0.42], [-1.2, -0.42], [-0.42, -0.42],
    ],
    &[[-1.1, -1.1], [1.1, -1.1], [0.35, 0.0], [1.1, 1.1], [-1.1, 1.1], [-0.35, 0.0]],
];

/// A dash, which no group has.
const DASH: &[Point] = &[[-1.2, -0.4], [1.2, -0.4], [1.2, 0.4], [-1.2, 0.4]];

impl Shape {
    /// The shape for a missing group when colour encodes another variable.
    pub const UNKNOWN: Self = Self(u8::MAX);
    pub const CIRCLE: Self = Self(0);
    pub const DIAMOND: Self = Self(3);

    /// Returns a level's shape in a layer of `point_count` points.
    pub fn for_level(level_index: usize, point_count: usize) -> Self {
        if point_count > MAX_POINTS_WITH_SHAPES {
            Self::CIRCLE
        } else {
            Self((level_index % SHAPES.len()) as u8)
        }
    }

    pub fn append_to_path(self, path: &mut Path, [x, y]: Point, radius: f64) {
        match *SHAPES.get(usize::from(self.0)).unwrap_or(&DASH) {
            [] => path.add_circle([x, y], radius),
            vertices => {
                path.add_polygon(vertices.iter().map(|c| [x + c[0] * radius, y + c[1] * radius]))
            }
        };
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mark {
    pub colour: Colour,
    pub shape: Shape,
    pub radius: f64,
}

impl Mark {
    /// The radius in legends, and the maximum default radius.
    pub const RADIUS: f64 = 3.3;

    pub fn circle(colour: Colour) -> Self {
        Self { colour, shape: Shape::CIRCLE, radius: Self::RADIUS }
    }

    /// Returns a level's mark in a layer of `point_count` points.
    pub fn for_level(level_index: usize, point_count: usize) -> Self {
        Self {
            shape: Shape::for_level(level_index, point_count),
            ..Self::circle(palette::get_group_colour(level_index))
        }
    }

    pub fn with_radius(self, radius: f64) -> Self {
        Self { radius, ..self }
    }

    pub fn draw(self, canvas: &mut Canvas, position: Point) {
        let mut path = Path::default();
        self.shape.append_to_path(&mut path, position, self.radius);
        canvas.draw_path(&path, Paint::fill(self.colour).with_stroke(WHITE, 0.4));
    }
}

/// Returns the symbol radius for `point_count` points in `area` square points.
pub(crate) fn compute_mark_radius(point_count: usize, area: f64) -> f64 {
    (0.5 * (area / point_count as f64).cbrt().powf(0.85)).clamp(0.7, Mark::RADIUS)
}

/// Draws `marks` at the finite `points`, in descending order of radius.
pub(crate) fn draw_scatter(canvas: &mut Canvas, points: &[Point], marks: &[Mark]) {
    let count = points.len();
    let mut order: Vec<usize> =
        (0..PASS_COUNT).flat_map(|first| (first..count).step_by(PASS_COUNT)).collect();
    order.retain(|&i| points[i].iter().all(|value| value.is_finite()));
    order.sort_by(|&a, &b| marks[b].radius.total_cmp(&marks[a].radius));
    let is_dense = count > MAX_POINTS_WITH_OUTLINES;
    // Large marks are more transparent, so that overlapping elements stay visible.
    let has_large_marks =
        order.first().is_some_and(|&largest| marks[largest].radius > Mark::RADIUS);
    let opacity = if count > MAX_POINTS_WITH_SHAPES || has_large_marks {
        0.55
    } else if is_dense {
        0.7
    } else {
        0.9
    };
    let is_dot = |mark: Mark| is_dense && mark.shape == Shape::CIRCLE;
    // Dots of one path share its stroke width.
    let get_paint_key = |i: usize| {
        let mark = marks[i];
        (mark.colour, is_dot(mark).then_some((mark.radius * 10.0) as u32))
    };
    for (pass_index, pass) in order.chunks_mut(count.div_ceil(PASS_COUNT).max(1)).enumerate() {
        pass.sort_by_key(|&i| get_paint_key(i));
        if pass_index % 2 == 1 {
            pass.reverse();
        }
        for run in pass.chunk_by(|&a, &b| get_paint_key(a) == get_paint_key(b)) {
            let first = marks[run[0]];
            let mut path = Path::default();
            let paint = if is_dot(first) {
                for &i in run {
                    path.add_dot(points[i]);
                }
                Paint::stroke(first.colour, 2.0 * first.radius)
            } else {
                run.iter().for_each(|&i| {
                    marks[i].shape.append_to_path(&mut path, points[i], marks[i].radius)
                });
                let paint = Paint::fill(first.colour);
                if is_dense { paint } else { paint.with_stroke(WHITE, 0.35) }
            };
            canvas.draw_path(&path, paint.with_opacity(opacity));
        }
    }
}
