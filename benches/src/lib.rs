//! What the criterion benchmarks share with the program that `cargo xtask bench` runs.

use ndarray::Array2;
use ordinate_core::{Silent, Triangle};
use ordinate_distance::Distance;
use ordinate_optim::{
    MonotoneSpline, Objective, QuantizedDissimilarities, Quantizer, SplineStress, Ties,
};
use ordinate_simulate::{Shape, simulate_community};

/// Quantizes the Bray-Curtis dissimilarities of a simulated sparse table.
pub fn simulate_quantized_pairs(sample_count: usize) -> QuantizedDissimilarities<'static> {
    let prepare_bray = |sample_count| {
        let table = simulate_community(Shape::Sparse, sample_count, 1).table;
        Distance::default().prepare(&table).expect("Bray-Curtis takes counts")
    };
    let quantizer = Quantizer::new(Triangle::collect(&prepare_bray(200)).values(), Ties::Weak);
    QuantizedDissimilarities::new(&prepare_bray(sample_count), quantizer, &Silent)
        .expect("`Silent` never cancels")
}

/// Creates the objective of the search, with a linear regression.
pub fn create_spline_stress<'a>(pairs: &'a QuantizedDissimilarities) -> SplineStress<'a> {
    SplineStress::new(pairs, pairs.sample_count(), MonotoneSpline::linear(pairs.quantizer(), None))
}

/// Returns a closure that evaluates `objective` and its gradient at one fixed configuration.
pub fn create_evaluation(
    mut objective: impl Objective,
    sample_count: usize,
    k: usize,
) -> impl FnMut() -> f64 {
    let points =
        Array2::from_shape_fn((sample_count, k), |(i, a)| ((i * i * (a + 2)) as f64).sin());
    let mut parameters: Vec<f64> = points.iter().copied().collect();
    objective
        .initialize_parameters(points.view(), &mut parameters)
        .expect("`Silent` never cancels");
    let (mut gradient, mut inverse_hessian_diagonal) = (parameters.clone(), parameters.clone());
    move || {
        let stress =
            objective.evaluate(&mut parameters, &mut gradient, &mut inverse_hessian_diagonal);
        stress.expect("`Silent` never cancels")
    }
}
