//! Every model on 30 samples, against vegan 2.7 and `MASS::sammon`.

use ndarray::{Array2, ArrayView2};
use ordinate_core::{ExecutionContext, Triangle};
use ordinate_optim::{Model, StressCriterion, StressFormula, Ties};
use ordinate_search::{SearchOptions, score_configuration};

use crate::support::*;

/// Checks the stress of a fixed configuration against `expected_stress`, and that the search is no
/// worse than `peer_minimum`, the peer's best of 100 starts.
fn assert_matches_peer(
    triangle: &Triangle,
    criterion: StressCriterion,
    expected_stress: f64,
    peer_minimum: f64,
) {
    let compute_stress = |points: ArrayView2<f64>| {
        score_configuration(triangle, points, &criterion, &ExecutionContext::default())
            .unwrap()
            .stress
    };
    let gradients = Array2::from_shape_fn((30, 2), |(i, axis)| match axis {
        0 => (i * 7 % 30) as f64,
        _ => (i * 11 % 13) as f64 * 1.5 + (i % 4) as f64 / 4.0,
    });
    let actual = compute_stress(gradients.view());
    assert!(
        (actual - expected_stress).abs() < 1e-12 * expected_stress.max(1.0),
        "{criterion:?}: {actual}"
    );
    let solution = run_search(triangle, &SearchOptions { criterion, ..SearchOptions::default() });
    assert!(solution.fit.stress < peer_minimum + 1e-6, "{criterion:?}: {}", solution.fit.stress);
    assert_eq!(solution.degeneracy, None);
    assert!((compute_stress(solution.points.view()) - solution.fit.stress).abs() < 1e-12);
}

#[test]
fn every_model_matches_its_peer() {
    let kruskal = StressCriterion::default();
    let with_model = |model| StressCriterion { model, ..kruskal };
    for (criterion, expected_stress, peer_minimum) in [
        (kruskal, 0.1234237623906, 0.0556533),
        (StressCriterion { ties: Ties::Strong, ..kruskal }, 0.1486936690852, 0.0905874),
        (StressCriterion { formula: StressFormula::Two, ..kruskal }, 0.2806077383470, 0.1155672),
        (with_model(Model::Local), 0.0877025049795, 0.0327811),
        (with_model(Model::Linear), 0.1782080570370, 0.1195297),
        (with_model(Model::Hybrid { threshold: 0.8 }), 0.1699943497528, 0.0717116),
        (with_model(Model::Sammon), 381.0663369440205, 0.0269879),
    ] {
        assert_matches_peer(&create_reference_problem(), criterion, expected_stress, peer_minimum);
    }
}

#[test]
fn missing_pairs_are_omitted() {
    let mut values = create_reference_problem().to_condensed();
    values.iter_mut().skip(4).step_by(7).for_each(|value| *value = f64::NAN);
    let triangle = Triangle::from_condensed(30, &values);
    assert_matches_peer(&triangle, StressCriterion::default(), 0.1213528223522, 0.0553666);
}

#[test]
fn stress_is_invariant_to_the_scale_of_dissimilarities() {
    let expected = run_search(&create_reference_problem(), &create_options(20)).fit.stress;
    for scale in [1e-12, 1e12] {
        let mut scaled = create_reference_problem();
        scaled.values_mut().iter_mut().for_each(|value| *value *= scale);
        assert!((run_search(&scaled, &create_options(20)).fit.stress - expected).abs() < 1e-6);
    }
}

#[test]
fn additional_tries_leave_earlier_starts_unchanged() {
    let [short, long] =
        [4, 9].map(|tries| run_search(&create_reference_problem(), &create_options(tries)).search);
    assert_eq!((short.tries, long.tries, long.starts.len()), (4, 9, 10));
    for (a, b) in short.starts.iter().zip(&long.starts) {
        assert_eq!(a.trace[..5], b.trace[..5]);
    }
}

#[test]
fn optional_starts_end_at_the_first_repeat() {
    let options = SearchOptions::default().with_tries(0, Some(200));
    let search = run_search(&create_reference_problem(), &options).search;
    assert!(search.repeat_count >= 1 && search.tries < 200, "{} tries", search.tries);
}
