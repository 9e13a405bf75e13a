//! Weighted knots that summarize many points.

/// The centroid of some points.
pub(super) struct Knot {
    pub position: [f64; 2],
    pub point_count: usize,
}

/// Returns the distinct `points` in lexicographic order.
pub(super) fn collect_distinct(points: &[[f64; 2]]) -> Vec<[f64; 2]> {
    // Adding 0 turns −0 into 0, which `total_cmp` would separate.
    let mut distinct = Vec::from_iter(points.iter().map(|point| point.map(|value| value + 0.0)));
    distinct.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    distinct.dedup();
    distinct
}

/// Partitions the distinct `points` into at most `max_count` cells, and returns their centroids.
/// The cell with the largest sum of squares is bisected first, so outliers get knots of their own.
pub(super) fn select_knots(points: &mut [[f64; 2]], max_count: usize) -> Vec<Knot> {
    if points.len() <= max_count {
        return points.iter().map(|&position| Knot { position, point_count: 1 }).collect();
    }
    let mut cells = vec![Cell::new(points)];
    while cells.len() < max_count {
        let measure = |index: &usize| cells[*index].squares[0] + cells[*index].squares[1];
        let widest = (0..cells.len()).max_by(|a, b| measure(a).total_cmp(&measure(b)));
        let Cell { points, centre, squares } = cells.swap_remove(widest.unwrap_or_default());
        let axis = usize::from(squares[1] > squares[0]);
        let mut lower_count = 0;
        for index in 0..points.len() {
            let is_lower = points[index][axis] < centre[axis];
            points.swap(lower_count, index);
            lower_count += usize::from(is_lower);
        }
        if !(1..points.len()).contains(&lower_count) {
            // The remaining points differ only by rounding error.
            cells.push(Cell { points, centre, squares });
            break;
        }
        let (lower, upper) = points.split_at_mut(lower_count);
        cells.extend([Cell::new(lower), Cell::new(upper)]);
    }
    cells
        .iter()
        .map(|cell| Knot { position: cell.centre, point_count: cell.points.len() })
        .collect()
}

struct Cell<'a> {
    points: &'a mut [[f64; 2]],
    centre: [f64; 2],
    /// The sum of squares about `centre` on each axis.
    squares: [f64; 2],
}

impl<'a> Cell<'a> {
    fn new(points: &'a mut [[f64; 2]]) -> Self {
        let count = points.len() as f64;
        let centre = [0, 1].map(|axis| points.iter().map(|p| p[axis]).sum::<f64>() / count);
        let squares =
            [0, 1].map(|axis| points.iter().map(|p| (p[axis] - centre[axis]).powi(2)).sum());
        Self { points, centre, squares }
    }
}
