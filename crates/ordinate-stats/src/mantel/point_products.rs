//! Permuted sums of products with distances between points, in single precision.
//!
//! Permuting the points and computing their distances again is faster than reading stored ones.

use std::f64::consts::FRAC_PI_2;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use ordinate_core::{Band, Dissimilarities, Observer, pair_count};
use rayon::prelude::*;

use super::pearson::{Standardisation, StandardisedMatrix};
use crate::design::{Permutations, invert_permutation};
use crate::error::{Error, check_cancelled};
use crate::points::{EARTH_RADIUS_KM, PointDistances};

/// The vectors that are evaluated together, and those of a tile of columns.
const UNROLL: usize = 2;
const CHUNK_WIDTH: usize = 16 * UNROLL;
const TILE_WIDTH: usize = 24 * CHUNK_WIDTH;
const PERMUTATIONS_PER_TASK: usize = 16;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Chunk([[f32; 16]; UNROLL]);

pub(super) struct PointKernel {
    /// The centred coordinates on each axis. On a sphere, the distance of two is the sine of half
    /// their angle.
    axes: Vec<Vec<f32>>,
    /// The coordinates of the antipodes, if an angle can exceed 90°.
    antipodes: Option<Vec<Vec<f32>>>,
    /// The coefficients of a polynomial in x² for asin(x) / x, highest first; none for Euclidean distances.
    series: Vec<f32>,
    /// The standardised length of a unit distance.
    unit: f64,
    /// A bound on the error of a sum.
    pub max_error: f64,
}

impl PointKernel {
    pub fn new(points: &PointDistances, scale: Standardisation) -> Self {
        let sample_count = points.sample_count();
        let means = Vec::from_iter(
            points.axes.iter().map(|axis| axis.iter().sum::<f64>() / sample_count as f64),
        );
        let compute_square =
            |i: usize| points.axes.iter().zip(&means).map(|(x, mean)| (x[i] - mean).powi(2)).sum();
        let max_square = (0..sample_count).map(compute_square).fold(0.0, f64::max);
        let divisor = if points.is_spherical { 2.0 } else { max_square.sqrt() };
        let convert_axes = |sign: f64| {
            let convert = |(axis, mean): (&Vec<f64>, &f64)| {
                Vec::from_iter(axis.iter().map(|x| ((sign * x - mean) / divisor) as f32))
            };
            Vec::from_iter(points.axes.iter().zip(&means).map(convert))
        };
        let series =
            if points.is_spherical { fit_arcsine(max_square.min(0.5)) } else { Vec::new() };
        // The errors are relative to the distances before centring. A product is rounded fewer than 70
        // times and once for each axis, by half an epsilon at most.
        let raw_norm =
            (scale.mean * scale.reciprocal_norm * (pair_count(sample_count) as f64).sqrt())
                .hypot(1.0);
        Self {
            axes: convert_axes(1.0),
            antipodes: (points.is_spherical && max_square > 0.5).then(|| convert_axes(-1.0)),
            series,
            unit: scale.reciprocal_norm
                * divisor
                * if points.is_spherical { EARTH_RADIUS_KM } else { 1.0 },
            max_error: (70 + points.axes.len()) as f64 * f64::from(f32::EPSILON) / 2.0 * raw_norm,
        }
    }

    /// Computes, for each permutation p, the sum of `x[p[i], p[j]]` times the standardised distance of
    /// `i` and `j` over all pairs. The distances need no centring, since `x` sums to zero.
    pub fn sum_products(
        &self,
        x: &StandardisedMatrix,
        permutations: &Permutations,
        observer: &dyn Observer,
    ) -> Result<Vec<f64>, Error> {
        let pass_size = x.tiles.batch_bytes() / (4 * x.tiles.sample_count());
        permutations.map_passes((pass_size, 1), observer, |indices, observer| {
            let invert = |index| invert_permutation(&permutations.generate_permutation(index));
            let inverses: Vec<_> = indices.into_par_iter().map(invert).collect();
            let sum_band = |band: &Band| {
                let mut sums = vec![0.0; inverses.len()];
                for left in (0..band.rows.end).step_by(TILE_WIDTH) {
                    let convert_row = |i: usize| {
                        let values = &band.row(i)[left.min(i)..i.min(left + TILE_WIDTH)];
                        collect_chunks(values, |&value| x.scale.apply(value) as f32)
                    };
                    let tile = Vec::from_iter(band.rows.clone().map(convert_row));
                    let tasks = sums.par_iter_mut().zip(&inverses).with_min_len(PERMUTATIONS_PER_TASK);
                    tasks.try_for_each(|(sum, inverse)| {
                        let (rows, columns) = (&inverse[band.rows.clone()], &inverse[left..band.rows.end.min(left + TILE_WIDTH)]);
                        let gather = |axis: &Vec<f32>| collect_chunks(columns, |&j| axis[j as usize]);
                        let columns = Vec::from_iter(self.axes.iter().map(gather));
                        *sum += dispatch!(Level::new(), simd => self.sum_tile(simd, &tile, rows, &columns));
                        check_cancelled(observer)
                    })?;
                }
                Ok::<_, Error>(sums)
            };
            let mut totals = vec![0.0; inverses.len()];
            x.tiles.fold_bands(observer, sum_band, |sums| {
                totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum * self.unit);
            })?;
            Ok(totals)
        })
    }

    #[inline(always)]
    fn sum_tile<S: Simd>(
        &self,
        simd: S,
        tile: &[Vec<Chunk>],
        rows: &[u32],
        columns: &[Vec<Chunk>],
    ) -> f64 {
        let (zero, mut total) = (f32x16::splat(simd, 0.0), 0.0);
        let (mut point, mut antipode) = (Vec::new(), Vec::new());
        for (chunks, &sample) in tile.iter().zip(rows) {
            point.clear();
            point.extend(self.axes.iter().map(|axis| axis[sample as usize]));
            antipode.clear();
            antipode.extend(self.antipodes.iter().flatten().map(|axis| axis[sample as usize]));
            let mut sum = zero;
            for (index, chunk) in chunks.iter().enumerate() {
                let mut distances = compute_squares(simd, &point, columns, index);
                if antipode.is_empty() {
                    distances = self.compute_distances(simd, distances);
                } else {
                    // The arc to the nearer of the point and its antipode is well conditioned.
                    let (squares, opposite) =
                        (distances, compute_squares(simd, &antipode, columns, index));
                    for u in 0..UNROLL {
                        distances[u] = squares[u].min(opposite[u]);
                    }
                    distances = self.compute_distances(simd, distances);
                    for u in 0..UNROLL {
                        let complement = f32x16::splat(simd, FRAC_PI_2 as f32) - distances[u];
                        distances[u] =
                            opposite[u].simd_lt(squares[u]).select(complement, distances[u]);
                    }
                }
                let mut products = zero;
                for (distances, values) in distances.into_iter().zip(chunk.0) {
                    products = distances.mul_add(f32x16::load_array(simd, values), products);
                }
                sum += products;
            }
            total += f64::from(sum.reduce_sum());
        }
        total
    }

    #[inline(always)]
    fn compute_distances<S: Simd>(
        &self,
        simd: S,
        squares: [f32x16<S>; UNROLL],
    ) -> [f32x16<S>; UNROLL] {
        let mut distances = squares;
        for distance in &mut distances {
            *distance = distance.sqrt();
        }
        if let Some((&highest, coefficients)) = self.series.split_first() {
            let mut factors = [f32x16::splat(simd, highest); UNROLL];
            for &coefficient in coefficients {
                for u in 0..UNROLL {
                    factors[u] = factors[u].mul_add(squares[u], coefficient);
                }
            }
            for u in 0..UNROLL {
                distances[u] *= factors[u];
            }
        }
        distances
    }
}

/// Interpolates asin(x) / x at Chebyshev nodes for x² up to `max_square`, to single precision.
/// Returns the coefficients of the powers of x², highest first.
fn fit_arcsine(max_square: f64) -> Vec<f32> {
    let max_square = max_square.max(1e-6);
    // The error falls at this logarithmic rate for each node, given the singularity at 1.
    let rate = (2.0 / max_square - 1.0).acosh();
    let node_count = (15.0 / rate).ceil() as usize;
    let get_node =
        |k: usize| max_square * (FRAC_PI_2 * (k as f64 + 0.5) / node_count as f64).sin().powi(2);
    let nodes = Vec::from_iter((0..node_count).map(get_node));
    let mut values = Vec::from_iter(nodes.iter().map(|node| node.sqrt().asin() / node.sqrt()));
    // The algorithm of Björck and Pereyra: divided differences, then their monomial form.
    for k in 1..node_count {
        (k..node_count)
            .rev()
            .for_each(|i| values[i] = (values[i] - values[i - 1]) / (nodes[i] - nodes[i - k]));
    }
    for k in (0..node_count).rev() {
        (k..node_count - 1).for_each(|i| values[i] -= nodes[k] * values[i + 1]);
    }
    values.into_iter().rev().map(|value| value as f32).collect()
}

/// Computes the squared distances of `point` to the chunk at `index` of `columns`.
#[inline(always)]
fn compute_squares<S: Simd>(
    simd: S,
    point: &[f32],
    columns: &[Vec<Chunk>],
    index: usize,
) -> [f32x16<S>; UNROLL] {
    let mut squares = [f32x16::splat(simd, 0.0); UNROLL];
    for (&coordinate, axis) in point.iter().zip(columns) {
        for (square, &values) in squares.iter_mut().zip(&axis[index].0) {
            let difference = f32x16::load_array(simd, values) - coordinate;
            *square = difference.mul_add(difference, *square);
        }
    }
    squares
}

/// Converts `values`, and pads them with zeros.
fn collect_chunks<T>(values: &[T], convert: impl Fn(&T) -> f32) -> Vec<Chunk> {
    let mut chunks = vec![Chunk::default(); values.len().div_ceil(CHUNK_WIDTH)];
    for (chunk, values) in chunks.iter_mut().zip(values.chunks(CHUNK_WIDTH)) {
        chunk.0.as_flattened_mut().iter_mut().zip(values).for_each(|(lane, x)| *lane = convert(x));
    }
    chunks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arcsine_polynomial_has_single_precision() {
        for max_square in [1e-9, 1e-4, 0.01, 0.1, 0.3, 0.5] {
            let coefficients = fit_arcsine(max_square);
            for square in (1..=200).map(|k| max_square * f64::from(k) / 200.0) {
                let actual = coefficients.iter().fold(0.0, |sum, &c| sum * square + f64::from(c));
                assert!((actual - square.sqrt().asin() / square.sqrt()).abs() < 2e-7, "{square}");
            }
        }
    }
}
