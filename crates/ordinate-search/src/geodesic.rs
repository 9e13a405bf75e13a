//! An initial configuration from shortest paths through the unsaturated pairs.

use ndarray::{Array2, Axis, s};
use ordinate_core::{Cancelled, SeededRng};
use ordinate_optim::NeighbourGraph;
use rand::RngExt;

use crate::geometry::{compute_principal_frame, compute_weighted_centroid};
use crate::optimizer::Optimizer;
use crate::policy::SearchPolicy;

/// The edge length of a unit of scaled dissimilarity.
const LENGTH_UNIT: f64 = 64.0;

impl Optimizer<'_> {
    /// Builds the graph of the unsaturated pairs among as many samples as its size allows, and at
    /// least `min_count`.
    pub fn build_neighbour_graph(&self, min_count: usize) -> NeighbourGraph {
        let density = 1.0 - self.problem.compute_saturated_fraction();
        let max_count = (2.0 * SearchPolicy::GEODESIC_EDGES / density).sqrt() as usize;
        let sample_count = max_count.clamp(min_count, self.quantized.stored_count());
        NeighbourGraph::new(self.quantized, sample_count, |dissimilarity| {
            (LENGTH_UNIT * (SearchPolicy::GEODESIC_EDGE_OFFSET + dissimilarity.max(0.0))).round()
                as u8
        })
    }

    /// Approximates classical scaling of the path lengths from those to random pivots (pivot MDS).
    pub fn compute_geodesic_start(
        &self,
        graph: &NeighbourGraph,
        rng: &mut SeededRng,
    ) -> Result<Array2<f64>, Cancelled> {
        let (n, k) = (graph.vertex_count(), self.options.k);
        let pivot_count = SearchPolicy::GEODESIC_PIVOTS;
        let weights = self.quantized.compute_weights(n);
        let pivots = draw_systematic_sample(&weights, pivot_count, rng);
        let mut columns = graph.compute_path_lengths(&pivots, self.problem.abort_signal)?;
        for column in &mut columns {
            let reachable =
                column.iter().copied().filter(|&length| length < NeighbourGraph::UNREACHABLE);
            let max = reachable.max().unwrap_or(0);
            column.iter_mut().for_each(|length| *length = max.min(*length));
        }
        let mut squares = Array2::from_shape_fn((n, pivot_count), |(i, pivot)| {
            f64::from(columns[pivot][i]).powi(2)
        });
        squares -= &compute_weighted_centroid(squares.view(), &weights);
        squares -= &(squares.sum_axis(Axis(1)) / pivot_count as f64).insert_axis(Axis(1));
        let frame = compute_principal_frame(squares.view(), &weights);
        let mut points = squares.dot(&frame.axes.slice(s![.., ..k]));
        // A singular value of `squares` estimates the variance of its axis.
        for (mut column, sum) in points.columns_mut().into_iter().zip(frame.sums_of_squares) {
            column /= sum.max(f64::MIN_POSITIVE).powf(0.25);
        }
        // The noise separates the samples that have equal path lengths.
        let deviation = points.std(0.0).max(f64::MIN_POSITIVE);
        Ok(Array2::from_shape_fn((n, k), |index| {
            points[index] / deviation + rng.random_range(-0.01..0.01)
        }))
    }
}

/// Draws `count` indices with probabilities proportional to `weights`, at equal steps of their
/// cumulative sum.
fn draw_systematic_sample(weights: &[f64], count: usize, rng: &mut SeededRng) -> Vec<usize> {
    let mut total = 0.0;
    let cumulative = Vec::from_iter(weights.iter().map(|weight| {
        total += weight;
        total
    }));
    let offset: f64 = rng.random();
    let find_index = |step: usize| {
        let position = total * (step as f64 + offset) / count as f64;
        cumulative.partition_point(|&sum| sum < position).min(weights.len() - 1)
    };
    (0..count).map(find_index).collect()
}
