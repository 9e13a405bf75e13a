//! Ridge regression with one penalty on the curved functions and one on the two slopes, both
//! chosen by restricted maximum likelihood.
//!
//! The curved functions are rotated to be orthogonal, so that a trial of the penalties needs only
//! a 2 × 2 Schur complement, and no pass over the samples.

use ndarray::{Array1, Array2, s};
use ordinate_linalg::compute_eigenpairs;

use crate::Error;

/// The range of each log penalty, relative to the largest sum of squares of its predictors.
const LOG_PENALTY_RANGE: [f64; 2] = [-36.0, 18.0];
/// The criterion may have several minima, so a grid of this spacing precedes the local search.
const GRID_STEP: f64 = 2.0;
const MIN_STEP: f64 = 1e-4;
/// The residual sum of squares of an exact fit, as a share of the total.
const MIN_RESIDUAL_SHARE: f64 = 1e-13;

pub(super) struct PenalizedRegression {
    sample_count: usize,
    /// Converts coefficients of the orthogonal functions to those of the original ones.
    rotation: Array2<f64>,
    curves: Vec<Curve>,
    /// The cross-products of the two coordinates and the response.
    products: [[f64; 3]; 3],
}

/// An orthogonal curved function.
struct Curve {
    sum_of_squares: f64,
    /// Its products with the two coordinates and the response.
    products: [f64; 3],
}

/// The regression after the curved functions are eliminated under one penalty.
struct ReducedSystem {
    products: [[f64; 3]; 3],
    /// Their part of the log determinant of the penalized cross-products over the penalty.
    log_determinant: f64,
}

/// The solution of a [`ReducedSystem`] under one penalty on the slopes.
struct SlopeSolution {
    inverse: [[f64; 2]; 2],
    slopes: [f64; 2],
    /// −2 × the restricted log likelihood with the variance profiled out, up to a constant.
    criterion: f64,
}

impl PenalizedRegression {
    /// Takes the cross-products of the centred curved functions, coordinates and response.
    pub fn new(cross_products: Array2<f64>, sample_count: usize) -> Result<Self, Error> {
        let curve_count = cross_products.nrows() - 3;
        let eigen = compute_eigenpairs(cross_products.slice(s![..curve_count, ..curve_count]))?;
        let rotated = cross_products.slice(s![curve_count.., ..curve_count]).dot(&eigen.vectors);
        let curves = eigen.values.iter().zip(rotated.columns()).map(|(&value, products)| Curve {
            sum_of_squares: value.max(0.0),
            products: [0, 1, 2].map(|index| products[index]),
        });
        let get_product =
            |i: usize, j: usize| cross_products[(curve_count + i.max(j), curve_count + i.min(j))];
        Ok(Self {
            sample_count,
            curves: curves.collect(),
            rotation: eigen.vectors,
            products: [0, 1, 2].map(|i| [0, 1, 2].map(|j| get_product(i, j))),
        })
    }

    /// Returns the coefficients of the curved functions and the slopes, and their effective
    /// degrees of freedom.
    pub fn fit_by_reml(&self) -> (Array1<f64>, f64) {
        let [curve_penalty, slope_penalty] = self.to_penalties(self.minimize_criterion());
        let SlopeSolution { inverse, slopes, .. } =
            self.solve_slopes(&self.reduce(curve_penalty), slope_penalty);
        let mut effective_df = 2.0 - slope_penalty * (inverse[0][0] + inverse[1][1]);
        let coefficients = Array1::from_iter(self.curves.iter().map(|curve| {
            let pivot = curve.sum_of_squares + curve_penalty;
            let [x, y, response] = curve.products.map(|product| product / pivot);
            let variance = 1.0 / pivot
                + x * x * inverse[0][0]
                + 2.0 * x * y * inverse[0][1]
                + y * y * inverse[1][1];
            effective_df += 1.0 - curve_penalty * variance;
            response - x * slopes[0] - y * slopes[1]
        }));
        let coefficients = self.rotation.dot(&coefficients).into_iter().chain(slopes).collect();
        (coefficients, effective_df.max(0.0))
    }

    fn to_penalties(&self, log_penalties: [f64; 2]) -> [f64; 2] {
        let curve_scale = self.curves[0].sum_of_squares;
        let scales = [if curve_scale > 0.0 { curve_scale } else { 1.0 }, self.products[0][0]];
        [0, 1].map(|index| scales[index] * log_penalties[index].exp())
    }

    /// Returns the best log penalties on a grid, refined by halving the grid around them.
    fn minimize_criterion(&self) -> [f64; 2] {
        let [low, high] = LOG_PENALTY_RANGE;
        let search_grid = |axes: [&[f64]; 2], mut best: (f64, [f64; 2])| {
            for &curve in axes[0] {
                let system = self.reduce(self.to_penalties([curve, 0.0])[0]);
                for &slope in axes[1] {
                    let penalty = self.products[0][0] * slope.exp();
                    let criterion = self.solve_slopes(&system, penalty).criterion;
                    if criterion < best.0 {
                        best = (criterion, [curve, slope]);
                    }
                }
            }
            best
        };
        let step_count = ((high - low) / GRID_STEP) as u32;
        let grid = Vec::from_iter((0..=step_count).map(|i| high - f64::from(i) * GRID_STEP));
        let mut best = search_grid([&grid, &grid], (f64::INFINITY, [high; 2]));
        let mut step = GRID_STEP / 2.0;
        while step > MIN_STEP {
            let [curves, slopes] =
                best.1.map(|value| [value - step, value, value + step].map(|v| v.clamp(low, high)));
            let previous = best.0;
            best = search_grid([&curves, &slopes], best);
            if previous - best.0 < 1e-9 || previous.is_infinite() {
                step /= 2.0;
            }
        }
        best.1
    }

    fn reduce(&self, curve_penalty: f64) -> ReducedSystem {
        let mut system = ReducedSystem { products: self.products, log_determinant: 0.0 };
        for Curve { sum_of_squares, products } in &self.curves {
            let pivot = sum_of_squares + curve_penalty;
            system.log_determinant += (pivot / curve_penalty).ln();
            for (row, left) in system.products.iter_mut().zip(products) {
                row.iter_mut()
                    .zip(products)
                    .for_each(|(cell, right)| *cell -= left * right / pivot);
            }
        }
        system
    }

    fn solve_slopes(&self, system: &ReducedSystem, penalty: f64) -> SlopeSolution {
        let [[xx, xy, xz], [_, yy, yz], [_, _, zz]] = system.products;
        let (xx, yy) = (xx + penalty, yy + penalty);
        let determinant = xx * yy - xy * xy;
        let inverse = [[yy, -xy], [-xy, xx]].map(|row| row.map(|cell| cell / determinant));
        let slopes = inverse.map(|row| row[0] * xz + row[1] * yz);
        let residual =
            (zz - slopes[0] * xz - slopes[1] * yz).max(MIN_RESIDUAL_SHARE * self.products[2][2]);
        let criterion = match xx > 0.0 && determinant > 0.0 {
            true => {
                (self.sample_count - 1) as f64 * residual.ln()
                    + system.log_determinant
                    + (determinant / (penalty * penalty)).ln()
            }
            false => f64::INFINITY,
        };
        SlopeSolution { inverse, slopes, criterion }
    }
}
