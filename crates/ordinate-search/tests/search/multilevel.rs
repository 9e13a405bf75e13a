//! Problems whose starts run on a subsample.

use ndarray::{Array2, Axis, s};
use ordinate_core::{Dissimilarities, ExecutionContext, MemoryBudget, Triangle};
use ordinate_distance::Distance;
use ordinate_optim::StressCriterion;
use ordinate_search::{
    InitialConfiguration, SearchOptions, SearchPolicy, project_samples, run_nmds,
};
use ordinate_simulate::{Shape, simulate_community};

use crate::support::*;

#[test]
fn reported_stress_covers_all_pairs() {
    for (shape, sample_count, tolerance) in [
        (Shape::Sparse, 701, 1e-12),
        (Shape::Sparse, 1001, 1e-5),
        (Shape::Ties, 1001, 1e-5),
        // Its largest dissimilarities are too rare to occur in the survey.
        (Shape::TwoGradients, 1001, 1e-5),
    ] {
        let triangle = simulate_dissimilarities(shape, sample_count);
        let solution = run_search(&triangle, &create_options(2));
        let error = solution.fit.stress - compute_exact_stress(&triangle, solution.points.view());
        assert!(error.abs() < tolerance, "{shape:?}: {error}");
        let sum_of_squares: f64 = solution.fit.goodness.iter().map(|value| value * value).sum();
        assert!((sum_of_squares.sqrt() - solution.fit.stress).abs() < 1e-6);
        assert!(
            solution.search.compared_sample_count < sample_count && solution.degeneracy.is_none()
        );
    }
}

#[test]
fn result_is_independent_of_thread_count() {
    let triangle = simulate_dissimilarities(Shape::LongGradient, 1010);
    let options = SearchOptions::default().with_tries(3, Some(6));
    let [serial, parallel] = [1, 5].map(|thread_count| {
        let context = ExecutionContext::default().with_thread_count(thread_count).unwrap();
        run_nmds(&triangle, &options, &InitialConfiguration::Pcoa, &context).unwrap()
    });
    assert!(serial == parallel);
}

#[test]
fn planar_configuration_is_recovered_from_monotone_transform_of_distances() {
    let expected = Array2::from_shape_fn((1100, 2), |(i, axis)| {
        ((i * i + i) * (37 + 24 * axis) % 1009) as f64
    });
    let triangle = Triangle::from_fn(1100, |i, j| compute_distance(&expected, i, j).powi(3));
    let solution = run_search(&triangle, &create_options(2));
    assert!(solution.fit.stress < 1e-3, "{}", solution.fit.stress);
    let scale = compute_distance(&solution.points, 0, 500) / compute_distance(&expected, 0, 500);
    for i in 1..1100 {
        assert!(
            (compute_distance(&solution.points, 0, i) / scale - compute_distance(&expected, 0, i))
                .abs()
                < 10.0
        );
    }
}

#[test]
fn projected_positions_match_a_joint_ordination() {
    let triangle = simulate_dissimilarities(Shape::TwoGradients, 700);
    let joint = run_search(&triangle, &create_options(2)).points;
    let (reference, expected) = (joint.slice(s![..630, ..]), joint.slice(s![630.., ..]));
    let projection = project_samples(
        &triangle,
        reference,
        &StressCriterion::default(),
        &ExecutionContext::default(),
    );
    let squared_errors = (projection.unwrap().points - expected).pow2().sum_axis(Axis(1));
    let radius = joint.var_axis(Axis(0), 0.0).sum().sqrt();
    assert!(squared_errors.iter().all(|error| error.sqrt() < 0.03 * radius), "{squared_errors}");
}

#[test]
fn streamed_samples_are_located_and_scored_like_stored_ones() {
    let sample_count = SearchPolicy::FULLY_STORED_MAX_SAMPLES + 5;
    let table = simulate_community(Shape::TwoGradients, sample_count, 1).table;
    let source = Distance::default().prepare(&table).unwrap();
    // Storing all pairs would take 256 MB.
    let context = ExecutionContext::default().with_memory(MemoryBudget::with_limit(100 << 20));
    let solution =
        run_nmds(&source, &create_options(2), &InitialConfiguration::Pcoa, &context).unwrap();
    // The step is coprime to the number of simulated groups.
    let indices = Vec::from_iter((0..sample_count).step_by(17));
    let subsample = Triangle::collect(&*source.select(&indices));
    let stress = compute_exact_stress(&subsample, solution.points.select(Axis(0), &indices).view());
    let optimum = run_search(&subsample, &create_options(2)).fit.stress;
    assert!((optimum..1.01 * optimum).contains(&stress), "{stress} {optimum}");
    assert!((solution.fit.stress / stress - 1.0).abs() < 0.05, "{} {stress}", solution.fit.stress);
}
