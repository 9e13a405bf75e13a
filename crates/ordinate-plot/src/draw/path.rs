//! Compact SVG path data.

use crate::geometry::{Point, Rect, compute_distance, interpolate};

/// SVG user units per point. Integer coordinates at this resolution suffice for print, and are
/// short and fast to format.
pub(super) const UNITS_PER_POINT: f64 = 20.0;

pub(super) fn to_svg_units(length: f64) -> i32 {
    (length * UNITS_PER_POINT + 0.5f64.copysign(length)) as i32
}

/// A path with any number of subpaths.
#[derive(Default)]
pub(crate) struct Path {
    data: String,
    cursor: [i32; 2],
    subpath_start: [i32; 2],
}

impl Path {
    pub fn data(&self) -> &str {
        &self.data
    }

    fn push_command(&mut self, letter: char, numbers: &[i32]) {
        self.data.push(letter);
        for (i, &number) in numbers.iter().enumerate() {
            if i > 0 && number >= 0 {
                self.data.push(' ');
            }
            self.data.push_str(itoa::Buffer::new().format(number));
        }
    }

    /// Moves the cursor to `to` and returns the displacement.
    fn move_cursor(&mut self, to: Point) -> [i32; 2] {
        let from = std::mem::replace(&mut self.cursor, to.map(to_svg_units));
        [0, 1].map(|i| self.cursor[i].wrapping_sub(from[i]))
    }

    fn move_to(&mut self, to: Point) {
        let delta = self.move_cursor(to);
        self.subpath_start = self.cursor;
        self.push_command('m', &delta);
    }

    fn line_to(&mut self, to: Point) {
        match self.move_cursor(to) {
            [0, 0] => {}
            [dx, 0] => self.push_command('h', &[dx]),
            [0, dy] => self.push_command('v', &[dy]),
            delta => self.push_command('l', &delta),
        }
    }

    fn close(&mut self) {
        self.data.push('z');
        self.cursor = self.subpath_start;
    }

    pub fn add_polyline(&mut self, points: impl IntoIterator<Item = Point>) -> &mut Self {
        let mut points = points.into_iter();
        if let Some(first) = points.next() {
            self.move_to(first);
            points.for_each(|point| self.line_to(point));
        }
        self
    }

    pub fn add_polygon(&mut self, vertices: impl IntoIterator<Item = Point>) -> &mut Self {
        let original_length = self.data.len();
        if self.add_polyline(vertices).data.len() > original_length {
            self.close();
        }
        self
    }

    pub fn add_rect(&mut self, Rect { left, top, right, bottom }: Rect) -> &mut Self {
        self.add_polygon([[left, top], [right, top], [right, bottom], [left, bottom]])
    }

    pub fn add_circle(&mut self, [x, y]: Point, radius: f64) -> &mut Self {
        let r = to_svg_units(radius);
        self.move_to([x - radius, y]);
        self.push_command('a', &[r, r, 0, 1, 0, 2 * r, 0]);
        self.push_command('a', &[r, r, 0, 1, 0, -2 * r, 0]);
        self.close();
        self
    }

    /// Adds a segment of one unit, which round caps render as a disc in a quarter of a circle's
    /// bytes.
    pub fn add_dot(&mut self, position: Point) -> &mut Self {
        self.move_to(position);
        self.data.push_str("h1");
        self.cursor[0] = self.cursor[0].wrapping_add(1);
        self
    }

    /// Adds a line with an open arrowhead at `to`.
    pub fn add_arrow(&mut self, from: Point, to: Point, head_length: f64) -> &mut Self {
        let length = compute_distance(from, to);
        if length > 0.0 {
            let base = interpolate(to, from, (head_length / length).min(0.5));
            let [dx, dy] = [0, 1].map(|i| 0.4 * (to[i] - base[i]));
            self.add_polyline([from, to]);
            self.add_polyline([[base[0] - dy, base[1] + dx], to, [base[0] + dy, base[1] - dx]]);
        }
        self
    }
}

/// Drops each point within 0.6 pt of the last retained one, except the final point.
pub(crate) fn decimate_polyline(points: impl IntoIterator<Item = Point>) -> Vec<Point> {
    let mut kept: Vec<Point> = Vec::new();
    let mut skipped = None;
    for point in points {
        let is_near = kept.last().is_some_and(|&last| compute_distance(last, point) < 0.6);
        skipped = is_near.then_some(point);
        if !is_near {
            kept.push(point);
        }
    }
    kept.extend(skipped);
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn coordinates_are_relative_to_the_end_of_the_previous_subpath() {
        let mut path = Path::default();
        path.add_polygon([[1.0, 1.0], [2.0, 1.0], [1.0, 3.0]])
            .add_dot([0.5, 0.5])
            .add_dot([1.0, 0.5]);
        assert_eq!(path.data(), "m20 20h20l-20 40zm-10-10h1m9 0h1");
    }
}
