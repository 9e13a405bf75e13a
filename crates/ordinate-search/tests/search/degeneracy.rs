//! Detection, diagnosis and correction of degenerate solutions.

use ordinate_core::Triangle;
use ordinate_search::{DegeneracyHandling, SearchOptions};
use ordinate_simulate::Shape;

use crate::support::*;

/// Non-degenerate dissimilarities, except where `get_override(i, j)` returns a value for `i > j`.
fn simulate_with_overrides(
    sample_count: usize,
    get_override: impl Fn(usize, usize) -> Option<f64>,
) -> Triangle {
    let original = simulate_dissimilarities(Shape::Dense, sample_count);
    Triangle::from_fn(sample_count, |i, j| get_override(i, j).unwrap_or(original.get(i, j)))
}

#[test]
fn weakly_connected_outlier_is_identified_and_constrained() {
    for sample_count in [60, 300, 1200] {
        let outlier = sample_count - 1;
        let triangle = simulate_with_overrides(sample_count, |i, j| {
            (i == outlier).then_some(if j == 0 { 0.999 } else { 1.0 })
        });
        let constrained = run_search(&triangle, &create_options(4));
        let diagnosis = constrained.degeneracy.unwrap();
        assert_eq!((diagnosis.outliers, diagnosis.bound_ratio.is_some()), (vec![outlier], true));
        assert!(constrained.fit.spread <= 10.0, "{sample_count} {}", constrained.fit.spread);
        let expected = compute_exact_stress(&triangle, constrained.points.view());
        assert!((constrained.fit.stress - expected).abs() < 1e-5);

        let options =
            SearchOptions { on_degeneracy: DegeneracyHandling::Keep, ..create_options(4) };
        let kept = run_search(&triangle, &options);
        assert_eq!(kept.degeneracy.unwrap().bound_ratio, None);
        assert!(kept.fit.spread > 100.0 && kept.fit.stress < constrained.fit.stress);
    }
}

#[test]
fn disconnected_components_keep_their_internal_structure() {
    let triangle = simulate_with_overrides(80, |i, j| (i % 2 != j % 2).then_some(1.0));
    let solution = run_search(&triangle, &create_options(4));
    let components = solution.degeneracy.unwrap().components;
    assert_eq!(components, [0, 1].map(|first| Vec::from_iter((first..80).step_by(2))));
    let mean_within =
        (2..80).map(|i| compute_distance(&solution.points, i, i % 2)).sum::<f64>() / 78.0;
    assert!(mean_within > 0.05 * compute_distance(&solution.points, 0, 1));
}

#[test]
fn true_outlier_under_an_unbounded_index_is_not_degenerate() {
    let mut points =
        ndarray::Array2::from_shape_fn((50, 2), |(i, axis)| (i * (7 + 10 * axis) % 23) as f64);
    points[[0, 0]] = 2000.0;
    let triangle = Triangle::from_fn(50, |i, j| compute_distance(&points, i, j));
    let solution = run_search(&triangle, &create_options(4));
    assert_eq!(solution.degeneracy, None);
    assert!(solution.fit.stress < 1e-5);
}
