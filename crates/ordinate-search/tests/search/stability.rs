//! Agreement between seeds, its estimate, and the merging of identical samples.

use ndarray::Array2;
use ordinate_core::{ExecutionContext, Triangle};
use ordinate_distance::Distance;
use ordinate_linalg::{Scaling, fit_procrustes};
use ordinate_search::{InitialConfiguration, SearchOptions, Solution, run_nmds};
use ordinate_simulate::{Shape, simulate_community};

use crate::support::*;

fn compute_procrustes_r(a: &Array2<f64>, b: &Array2<f64>) -> f64 {
    (1.0 - fit_procrustes(a.view(), b.view(), Scaling::Symmetric).sum_of_squares).sqrt()
}

fn run_seed(triangle: &Triangle, tries: usize, seed: u64) -> Solution {
    run_search(triangle, &SearchOptions { seed, ..create_options(tries) })
}

#[test]
fn gradient_is_stable_and_a_single_start_has_no_estimate() {
    let triangle = simulate_dissimilarities(Shape::TwoGradients, 120);
    let [first, second] = [1, 2].map(|seed| run_seed(&triangle, 6, seed));
    let stability = first.stability.unwrap();
    assert!(stability.is_stable());
    assert!(
        (stability.procrustes_r - compute_procrustes_r(&first.points, &second.points)).abs() < 0.02
    );
    assert_eq!(run_seed(&triangle, 0, 1).stability, None);
}

#[test]
fn interchangeable_clusters_are_unstable() {
    // Every permutation of the eight clusters has the same stress.
    let triangle = Triangle::from_fn(48, |i, j| match i / 6 == j / 6 {
        true => 0.1 * i.abs_diff(j) as f64,
        false => 0.7 + 0.01 * (i % 6 + j % 6) as f64,
    });
    let solutions = [1, 2, 3, 4].map(|seed| run_seed(&triangle, 4, seed));
    assert!(compute_procrustes_r(&solutions[0].points, &solutions[1].points) < 0.95);
    assert!(solutions.iter().all(|solution| !solution.stability.unwrap().is_stable()));
}

#[test]
fn identical_samples_coincide_and_count_in_the_stress() {
    let distinct = simulate_community(Shape::Sparse, 1100, 1).table;
    let indices = Vec::from_iter((0..1100).chain((0..500).map(|i| i * i % 37)));
    let source = Distance::default().prepare(&distinct.select_samples(&indices)).unwrap();
    let triangle = Triangle::collect(&source);
    let [solution, parallel] = [1, 3].map(|thread_count| {
        let context = ExecutionContext::default().with_thread_count(thread_count).unwrap();
        run_nmds(&source, &create_options(2), &InitialConfiguration::Pcoa, &context).unwrap()
    });
    assert!(solution == parallel);
    let Solution { points, fit, .. } = solution;
    assert!(indices.iter().enumerate().all(|(i, &original)| points.row(i) == points.row(original)));
    assert!((fit.stress - compute_exact_stress(&triangle, points.view())).abs() < 1e-5);
    let sum_of_squares: f64 = fit.goodness.iter().map(|value| value * value).sum();
    assert!((sum_of_squares.sqrt() - fit.stress).abs() < 1e-6);
    for pair in fit.shepard {
        let [i, j] = pair.sample_indices;
        assert_eq!(pair.dissimilarity, triangle.get(i, j));
        assert!((pair.distance - compute_distance(&points, i, j)).abs() < 1e-9);
    }
}

#[test]
fn disconnected_table_has_the_same_bounds_and_stress_for_every_seed() {
    let original = simulate_dissimilarities(Shape::Sparse, 700);
    let get_component = |i: usize| (i % 7).min(3);
    let triangle = Triangle::from_fn(700, |i, j| match get_component(i) == get_component(j) {
        true => original.get(i, j),
        false => 1.0,
    });
    let [first, second] = [1, 2].map(|seed| run_seed(&triangle, 4, seed));
    assert!(
        (first.fit.stress / second.fit.stress - 1.0).abs() < 0.01,
        "{} {}",
        first.fit.stress,
        second.fit.stress
    );
    for diagnosis in [first.degeneracy.unwrap(), second.degeneracy.unwrap()] {
        assert_eq!((diagnosis.bound_ratio, diagnosis.components.len()), (Some(6.0), 4));
    }
}

#[test]
fn sparse_plane_is_recovered_without_bounds_from_every_seed() {
    // Nearly all pairs are saturated, so a subsample is close to disconnected.
    let expected = Array2::from_shape_fn((1500, 2), |(i, axis)| {
        (i as f64 * [0.754_877_666, 0.569_840_291][axis]).fract()
    });
    let triangle =
        Triangle::from_fn(1500, |i, j| (compute_distance(&expected, i, j) / 0.08).min(1.0));
    for seed in [1, 2] {
        let solution = run_seed(&triangle, 3, seed);
        assert_eq!(solution.degeneracy, None);
        assert!(compute_procrustes_r(&solution.points, &expected) > 0.99);
        assert!(solution.stability.unwrap().is_stable());
    }
}

#[test]
fn grid_of_tight_clusters_has_the_same_layout_for_every_seed() {
    // Twelve clusters on a 4 × 3 grid. Only adjacent ones overlap.
    let compute_dissimilarity = |i: usize, j: usize| {
        let (a, b) = (i % 12, j % 12);
        let offset = (i / 12).abs_diff(j / 12) as f64 / 600.0;
        match (a / 4).abs_diff(b / 4) + (a % 4).abs_diff(b % 4) {
            0 => offset,
            1 => 0.8 + offset,
            _ => 1.0,
        }
    };
    let triangle = Triangle::from_fn(720, compute_dissimilarity);
    let [first, second] = [1, 2].map(|seed| run_seed(&triangle, 3, seed));
    assert!(compute_procrustes_r(&first.points, &second.points) > 0.95);
    assert_eq!(first.degeneracy.is_some(), second.degeneracy.is_some());
}
