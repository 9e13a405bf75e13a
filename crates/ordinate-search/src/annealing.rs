//! Minimization in extra dimensions that are then gradually removed.
//!
//! In k dimensions, two clusters cannot exchange positions without passing through each other. With
//! extra axes they can, so the local minima of a sparse table mostly vanish.

use ndarray::{Array2, ArrayView2, aview1, s};
use ordinate_core::{Cancelled, SeededRng};
use ordinate_optim::Objective;

use crate::geometry::{compute_principal_frame, compute_weighted_centroid};
use crate::optimizer::{Configuration, Optimizer, Tolerance};
use crate::options::SearchOptions;
use crate::policy::SearchPolicy;

/// Stress² plus `strength` times the share of the variance that is on the axes from `k` on.
struct PenalizedStress<'a> {
    stress: &'a mut dyn Objective,
    weights: &'a [f64],
    k: usize,
    dimension_count: usize,
    strength: f64,
}

impl Objective for PenalizedStress<'_> {
    fn initialize_parameters(
        &mut self,
        points: ArrayView2<f64>,
        parameters: &mut Vec<f64>,
    ) -> Result<(), Cancelled> {
        self.stress.initialize_parameters(points, parameters)
    }

    fn evaluate(
        &mut self,
        parameters: &mut [f64],
        gradient: &mut [f64],
        inverse_hessian_diagonal: &mut [f64],
    ) -> Result<f64, Cancelled> {
        let squared_stress =
            self.stress.evaluate(parameters, gradient, inverse_hessian_diagonal)?;
        let shape = (self.weights.len(), self.dimension_count);
        let points = ArrayView2::from_shape(shape, &parameters[..shape.0 * shape.1])
            .expect("the slice length matches the shape");
        let centred = &points - compute_weighted_centroid(points, self.weights);
        let squares = aview1(self.weights).dot(&centred.pow2());
        let (total, extra_share) =
            (squares.sum(), squares.slice(s![self.k..]).sum() / squares.sum());
        let outputs = gradient.iter_mut().zip(inverse_hessian_diagonal);
        for (((i, axis), x), (gradient, inverse_curvature)) in centred.indexed_iter().zip(outputs) {
            let curvature = 2.0 * self.strength * self.weights[i] / total;
            let is_extra = f64::from(axis >= self.k);
            *gradient += curvature * (is_extra - extra_share) * x;
            *inverse_curvature /= 1.0 + *inverse_curvature * curvature * is_extra;
        }
        Ok(squared_stress + self.strength * extra_share)
    }

    fn finalize(&mut self, parameters: &[f64]) {
        self.stress.finalize(parameters);
    }

    fn relative_precision(&self) -> f64 {
        self.stress.relative_precision()
    }
}

/// Rotates `points` to their weighted principal axes. Returns the share of the variance on the axes
/// from `k` on.
fn rotate_weighted(points: &mut Array2<f64>, weights: &[f64], k: usize) -> f64 {
    let frame = compute_principal_frame(points.view(), weights);
    *points = (&*points - &frame.centroid).dot(&frame.axes).as_standard_layout().into_owned();
    frame.sums_of_squares[k..].iter().sum::<f64>() / frame.sums_of_squares.iter().sum::<f64>()
}

impl Optimizer<'_> {
    /// Minimizes from random coordinates with extra axes, and removes those by minimizing under a
    /// growing penalty on them.
    pub fn anneal_dimensions(&self, rng: &mut SeededRng) -> Result<Configuration, Cancelled> {
        let (sample_count, k) = (self.quantized.sample_count(), self.options.k);
        let dimension_count = k + SearchPolicy::EXTRA_AXES;
        let options = SearchOptions { k: dimension_count, ..self.options.clone() };
        let mut result =
            Optimizer { options: &options, ..*self }.initialize_uniformly(sample_count, rng);
        let configuration = &mut result;
        self.minimize_spline_stress(configuration, Tolerance::Coarse)?;
        let weights = self.quantized.compute_weights(sample_count);
        let mut strength = SearchPolicy::INITIAL_PENALTY * configuration.stress.powi(2).max(1e-6);
        while rotate_weighted(&mut configuration.points, &weights, k)
            > SearchPolicy::MAX_EXTRA_VARIANCE
            && strength < SearchPolicy::MAX_PENALTY
            && !self.observer.cancelled()
        {
            let mut stress = self.create_spline_objective(configuration);
            stress.set_min_binned_pairs(SearchPolicy::COARSE_BINNED_PAIRS);
            let mut objective = PenalizedStress {
                stress: &mut stress,
                weights: &weights,
                k,
                dimension_count,
                strength,
            };
            self.minimize_objective(&mut objective, configuration, Tolerance::Coarse)?;
            configuration.spline = stress.spline;
            strength *= SearchPolicy::PENALTY_GROWTH_FACTOR;
        }
        configuration.points =
            configuration.points.slice(s![.., ..k]).as_standard_layout().into_owned();
        Ok(result)
    }
}
