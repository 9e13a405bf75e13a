//! Test inputs and reference implementations.

use ndarray::Array2;
use ordinate_core::{Triangle, create_rng};
use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;

pub fn create_proptest_config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Isotonic regression by the min-max formula.
pub fn fit_isotonic_reference(values: &[f64]) -> Vec<f64> {
    let n = values.len();
    let mut sums = vec![0.0];
    values.iter().for_each(|value| sums.push(sums[sums.len() - 1] + value));
    let mut fitted = vec![f64::MIN; n];
    for first in 0..n {
        let mut min_mean = f64::MAX;
        for last in (first..n).rev() {
            min_mean = min_mean.min((sums[last + 1] - sums[first]) / (last + 1 - first) as f64);
            fitted[last] = fitted[last].max(min_mean);
        }
    }
    fitted
}

/// Returns a random configuration and its noisy distances, rounded to multiples of
/// `1 / level_count` and saturated at 1.
pub fn generate_tied_problem(
    sample_count: usize,
    k: usize,
    level_count: u32,
    seed: u64,
) -> (Array2<f64>, Triangle) {
    let mut rng = create_rng(seed, 0);
    let points = Array2::from_shape_simple_fn((sample_count, k), || rng.random_range(-1.0..1.0));
    let triangle = Triangle::from_fn(sample_count, |i, j| {
        let noisy =
            compute_distance(&points, i, j) / (k as f64).sqrt() * rng.random_range(0.6..1.4);
        ((noisy * f64::from(level_count)).round() / f64::from(level_count)).min(1.0)
    });
    (points, triangle)
}

pub fn iterate_pairs(sample_count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..sample_count).flat_map(|i| (0..i).map(move |j| (i, j)))
}

pub fn compute_distance(points: &Array2<f64>, i: usize, j: usize) -> f64 {
    (&points.row(i) - &points.row(j)).pow2().sum().sqrt()
}

/// The gradient of `function` by central differences.
pub fn compute_numerical_gradient(
    parameters: &[f64],
    mut function: impl FnMut(&mut [f64]) -> f64,
) -> Vec<f64> {
    const STEP: f64 = 1e-6;
    let mut evaluate_shifted = |index: usize, offset: f64| {
        let mut parameters = parameters.to_vec();
        parameters[index] += offset;
        function(&mut parameters)
    };
    (0..parameters.len())
        .map(|i| (evaluate_shifted(i, STEP) - evaluate_shifted(i, -STEP)) / (2.0 * STEP))
        .collect()
}

/// Returns the value and the gradient.
pub fn evaluate_objective(
    objective: &mut dyn crate::Objective,
    parameters: &mut [f64],
) -> (f64, Vec<f64>) {
    let (mut gradient, mut diagonal) = (vec![0.0; parameters.len()], vec![0.0; parameters.len()]);
    (objective.evaluate(parameters, &mut gradient, &mut diagonal).unwrap(), gradient)
}
