//! Contour lines of a function inside a convex polygon.

use std::collections::BTreeMap;

use crate::geometry::{Point, compute_extent, interpolate};

/// The grid nodes along each axis.
const NODE_COUNT: usize = 81;

/// The indices of the two nodes of a grid edge, the first of which has the lower value.
type Edge = [usize; 2];

/// The values of a function on a grid that covers a convex polygon.
pub(crate) struct IsolineGrid<'a> {
    /// Anticlockwise.
    polygon: &'a [Point],
    /// The position and value of each node, by row.
    nodes: Vec<(Point, f64)>,
}

impl<'a> IsolineGrid<'a> {
    pub fn new(polygon: &'a [Point], evaluate: impl Fn(Point) -> f64) -> Self {
        let extents = [0, 1].map(|axis| compute_extent(polygon.iter().map(|vertex| vertex[axis])));
        let create_node = |index: usize| {
            let steps = [index % NODE_COUNT, index / NODE_COUNT];
            let position = [0, 1].map(|axis| {
                let [low, high] = extents[axis];
                low + (high - low) * steps[axis] as f64 / (NODE_COUNT - 1) as f64
            });
            (position, evaluate(position))
        };
        Self { polygon, nodes: (0..NODE_COUNT * NODE_COUNT).map(create_node).collect() }
    }

    /// Iterates over the values at the nodes inside the polygon.
    pub fn iter_inner_values(&self) -> impl Iterator<Item = f64> {
        let is_inside = |point| self.clip_segment([point; 2]).is_some();
        self.nodes.iter().filter(move |(point, _)| is_inside(*point)).map(|&(_, value)| value)
    }

    /// Returns the polylines inside the polygon along which the function equals `level`.
    pub fn trace_level(&self, level: f64) -> Vec<Vec<Point>> {
        let mut successors = self.link_crossed_edges(level);
        let mut open_starts = successors.clone();
        successors.values().for_each(|edge| _ = open_starts.remove(edge));
        // Open lines start at the border of the grid, and closed ones anywhere.
        let starts = Vec::from_iter(open_starts.keys().chain(successors.keys()).copied());
        let locate = |edge: Edge| {
            let [(from, low), (to, high)] = edge.map(|index| self.nodes[index]);
            interpolate(from, to, (level - low) / (high - low))
        };
        let mut lines: Vec<Vec<Point>> = Vec::new();
        for mut edge in starts {
            let mut is_connected = false;
            while let Some(next) = successors.remove(&edge) {
                let segment = [edge, next].map(locate);
                let fractions = self.clip_segment(segment);
                if let Some(fractions) = fractions {
                    let [from, to] = fractions.map(|f| interpolate(segment[0], segment[1], f));
                    match lines.last_mut().filter(|_| is_connected) {
                        Some(line) => line.push(to),
                        None => lines.push(vec![from, to]),
                    }
                }
                is_connected = fractions.is_some_and(|[_, end]| end == 1.0);
                edge = next;
            }
        }
        lines
    }

    /// Maps the edge by which a line enters each triangle of the grid to that by which it leaves.
    fn link_crossed_edges(&self, level: f64) -> BTreeMap<Edge, Edge> {
        let cells = (0..NODE_COUNT * (NODE_COUNT - 1)).filter(|i| (i + 1) % NODE_COUNT != 0);
        let triangles = cells.flat_map(|i| {
            [[i, i + 1, i + NODE_COUNT + 1], [i, i + NODE_COUNT + 1, i + NODE_COUNT]]
        });
        let is_above = |index: usize| self.nodes[index].1 >= level;
        let link_edges = |[a, b, c]: [usize; 3]| {
            let sides = [[a, b], [b, c], [c, a]];
            let rising = sides.into_iter().find(|&[from, to]| !is_above(from) && is_above(to))?;
            let [from, to] =
                sides.into_iter().find(|&[from, to]| is_above(from) && !is_above(to))?;
            Some((rising, [to, from]))
        };
        triangles.filter_map(link_edges).collect()
    }

    /// Returns the fractions of the segment at which it enters and leaves the polygon.
    fn clip_segment(&self, segment: [Point; 2]) -> Option<[f64; 2]> {
        let [mut start, mut end] = [0.0f64, 1.0];
        for (a, b) in self.polygon.iter().zip(self.polygon.iter().cycle().skip(1)) {
            let [from, to] =
                segment.map(|p| (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0]));
            match (from < 0.0, to < 0.0) {
                (true, true) => return None,
                (true, false) => start = start.max(from / (from - to)),
                (false, true) => end = end.min(from / (from - to)),
                (false, false) => {}
            }
        }
        (start <= end).then_some([start, end])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DIAMOND: [Point; 4] = [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]];

    #[test]
    fn an_inner_level_is_one_closed_line() {
        let lines = IsolineGrid::new(&DIAMOND, |[x, y]| x.hypot(y)).trace_level(0.51);
        let [line] = &lines[..] else { panic!("expected one line, found {}", lines.len()) };
        assert!(line.iter().all(|[x, y]| (x.hypot(*y) - 0.51).abs() < 1e-3));
        assert!(crate::geometry::compute_distance(line[0], line[line.len() - 1]) < 1e-12);
    }

    #[test]
    fn lines_end_on_the_polygon() {
        let lines = IsolineGrid::new(&DIAMOND, |[x, _]| x * x).trace_level(0.26);
        assert_eq!(lines.len(), 2);
        for line in lines {
            for [x, y] in [line[0], line[line.len() - 1]] {
                assert!((x.abs() + y.abs() - 1.0).abs() < 1e-12);
            }
        }
    }
}
