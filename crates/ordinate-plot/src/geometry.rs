//! Points, rectangles and ranges. Page lengths are in points, and y increases downwards.

/// A position, as x and y.
pub(crate) type Point = [f64; 2];

/// An axis-aligned rectangle on the page.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Rect {
    pub fn from_centre([x, y]: Point, width: f64, height: f64) -> Self {
        let (dx, dy) = (width / 2.0, height / 2.0);
        Self { left: x - dx, top: y - dy, right: x + dx, bottom: y + dy }
    }

    pub fn from_corners(a: Point, b: Point) -> Self {
        let [left, top] = [0, 1].map(|i| a[i].min(b[i]));
        let [right, bottom] = [0, 1].map(|i| a[i].max(b[i]));
        Self { left, top, right, bottom }
    }

    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub fn centre(self) -> Point {
        [self.left.midpoint(self.right), self.top.midpoint(self.bottom)]
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.left < other.right
            && other.left < self.right
            && self.top < other.bottom
            && other.top < self.bottom
    }

    pub fn contains(self, other: Self) -> bool {
        self.left <= other.left
            && other.right <= self.right
            && self.top <= other.top
            && other.bottom <= self.bottom
    }

    /// Clamps a point to the rectangle.
    pub fn clamp_point(self, [x, y]: Point) -> Point {
        [x.max(self.left).min(self.right), y.max(self.top).min(self.bottom)]
    }
}

pub(crate) fn compute_distance(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

/// Interpolates linearly from `a` (`fraction` 0) to `b` (`fraction` 1).
pub(crate) fn interpolate(a: Point, b: Point, fraction: f64) -> Point {
    [0, 1].map(|i| a[i] + (b[i] - a[i]) * fraction)
}

/// Returns the minimum and maximum of the finite `values`, or `[0, 1]` if there are none.
pub(crate) fn compute_extent(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let finite = values.into_iter().filter(|value| value.is_finite());
    let [low, high] = finite.fold([f64::MAX, f64::MIN], |[low, high], v| [low.min(v), high.max(v)]);
    if low <= high { [low, high] } else { [0.0, 1.0] }
}
