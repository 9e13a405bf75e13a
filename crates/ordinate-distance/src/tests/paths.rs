use ordinate_core::{Cancelled, Dissimilarities, Silent, Triangle, create_rng};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;

use super::{Cancelling, assert_close, create_table, get_simd_levels, parse_distance};
use crate::step_across::find_paths;
use crate::{Error, MAX_STEP_ACROSS_SAMPLES, PathMethod, StepAcrossCriterion, step_across};

/// Relaxes every pair through every intermediate sample until a fixed point is reached.
fn find_paths_by_brute_force(mut d: Triangle, method: PathMethod) -> Triangle {
    loop {
        let next = Triangle::from_fn(d.sample_count(), |i, j| match d.get(i, j) {
            current if method == PathMethod::Extended && !current.is_nan() => current,
            current => {
                (0..d.sample_count()).map(|k| d.get(i, k) + d.get(k, j)).fold(current, f64::min)
            }
        });
        if next.values().iter().zip(d.values()).all(|(a, b)| a == b || a.is_nan()) {
            return d;
        }
        d = next;
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn paths_match_the_reference(sample_count in 0..110usize, mean_degree in 1.0..8.0, seed: u64) {
        let mut rng = create_rng(seed, 0);
        let d = Triangle::from_fn(sample_count, |_, _| {
            let linked = rng.random_range(0.0..sample_count as f64) < mean_degree;
            if linked { f64::from(rng.random_range(0..8)) / 8.0 } else { f64::NAN }
        });
        for method in [PathMethod::Shortest, PathMethod::Extended] {
            let expected = find_paths_by_brute_force(d.clone(), method);
            for level in get_simd_levels() {
                let actual = find_paths(level, d.clone(), method, &Silent).unwrap();
                let context = format!("{method} at {level:?}");
                assert_close(actual.values(), expected.values(), 0.0, &context);
            }
        }
    }
}

#[test]
fn disjoint_samples_are_connected_through_their_neighbours() {
    let table = create_table(&[[1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 3.0, 0.0], [0.0, 0.0, 1.0]]);
    let manhattan = parse_distance("manhattan").prepare(&table).unwrap();
    let actual = step_across(
        &manhattan,
        StepAcrossCriterion::NoSharedTaxa(&table),
        PathMethod::Shortest,
        &Silent,
    )
    .unwrap();
    assert_eq!((actual.replaced_count, actual.unreachable_count), (4, 3));
    assert_eq!(actual.triangle.values()[..3], [1.0, 1.0 + 3.0, 3.0]);

    let actual =
        step_across(&manhattan, StepAcrossCriterion::Threshold(3.0), PathMethod::Extended, &Silent)
            .unwrap();
    assert_eq!(
        (actual.replaced_count, actual.unreachable_count, actual.triangle.get(1, 3)),
        (4, 3, 1.0 + 2.0)
    );
}

#[test]
fn too_many_samples_are_rejected() {
    let sample_count = MAX_STEP_ACROSS_SAMPLES + 1;
    let bray = parse_distance("bray").prepare(&create_table(&vec![[1.0]; sample_count])).unwrap();
    let result =
        step_across(&bray, StepAcrossCriterion::Threshold(1.0), PathMethod::Shortest, &Silent);
    assert_eq!(result, Err(Error::TooManySamplesForStepAcross { sample_count }));
}

#[test]
fn step_across_can_be_cancelled() {
    let triangle = Triangle::new(3, vec![0.5, f64::NAN, 0.5]);
    for method in [PathMethod::Shortest, PathMethod::Extended] {
        let result =
            step_across(&triangle, StepAcrossCriterion::Threshold(1.0), method, &Cancelling);
        assert_eq!(result, Err(Error::Cancelled));
        assert_eq!(
            find_paths(get_simd_levels()[0], triangle.clone(), method, &Cancelling),
            Err(Cancelled)
        );
    }
}
