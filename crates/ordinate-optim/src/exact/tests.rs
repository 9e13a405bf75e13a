use ordinate_core::{Silent, Triangle};
use proptest::prelude::*;

use super::*;
use crate::test_support::*;
use crate::{DisparityBounds, Model, StressCriterion, StressFormula, Ties};

const MODELS: [Model; 5] =
    [Model::Global, Model::Local, Model::Linear, Model::Hybrid { threshold: 0.8 }, Model::Sammon];

fn rank_triangle(triangle: &Triangle, criterion: StressCriterion) -> RankedDissimilarities {
    RankedDissimilarities::new(triangle, criterion, &Silent).unwrap()
}

proptest! {
    #![proptest_config(create_proptest_config(40))]

    #[test]
    fn weak_ties_are_sorted_by_distance(
        n in 4..24usize, k in 1..7usize, level_count in 1..30u32, seed: u64,
    ) {
        let (points, triangle) = generate_tied_problem(n, k, level_count, seed);
        let mut pairs: Vec<_> =
            iterate_pairs(n).map(|(i, j)| (triangle.get(i, j), compute_distance(&points, i, j))).collect();
        pairs.sort_by(|a, b| a.partial_cmp(b).unwrap());
        let d: Vec<f64> = pairs.iter().map(|pair| pair.1).collect();
        let residuals = d.iter().zip(fit_isotonic_reference(&d)).map(|(d, disparity)| d - disparity);
        let expected = (residuals.map(|r| r * r).sum::<f64>() / d.iter().map(|d| d * d).sum::<f64>()).sqrt();

        let ranked = rank_triangle(&triangle, StressCriterion::default());
        let actual = ExactStress::new(&ranked, None).decompose_stress(points.view()).unwrap();
        prop_assert!((actual.stress - expected).abs() < 1e-12);
        let total: f64 = actual.goodness.iter().map(|value| value * value).sum();
        prop_assert!((total - expected * expected).abs() < 1e-12);
    }

    #[test]
    fn gradient_matches_finite_differences(
        model_index in 0..5usize, is_strong: bool, is_stress_2: bool, is_bounded: bool,
        k in 1..6usize, seed: u64,
    ) {
        let (points, mut triangle) = generate_tied_problem(14, k, 8, seed);
        triangle.values_mut()[5] = f64::NAN;
        let criterion = StressCriterion {
            model: MODELS[model_index],
            ties: if is_strong { Ties::Strong } else { Ties::Weak },
            formula: if is_stress_2 { StressFormula::Two } else { StressFormula::One },
        };
        let ranked = rank_triangle(&triangle, criterion);
        let mut objective = ExactStress::new(&ranked, is_bounded.then_some(DisparityBounds { ratio: 1.5 }));
        let mut parameters: Vec<f64> = points.iter().copied().collect();
        let expected = compute_numerical_gradient(&parameters, |x| evaluate_objective(&mut objective, x).0);
        for (actual, expected) in evaluate_objective(&mut objective, &mut parameters).1.iter().zip(expected) {
            prop_assert!((actual - expected).abs() < 1e-6, "{actual} {expected}");
        }
    }
}

#[test]
fn tie_tolerance_absorbs_rounding_error_at_any_scale() {
    let (points, triangle) = generate_tied_problem(30, 2, 5, 1);
    let compute_stress = |scale: f64, relative_error: f64| {
        let mut triangle = triangle.clone();
        for (index, value) in triangle.values_mut().iter_mut().enumerate() {
            *value *= scale * (1.0 + relative_error * (index % 3) as f64);
        }
        let ranked = rank_triangle(&triangle, StressCriterion::default());
        ExactStress::new(&ranked, None).compute_stress(points.view()).unwrap()
    };
    for scale in [1e-12, 1.0, 1e12] {
        assert!((compute_stress(scale, 4e-16) - compute_stress(1.0, 0.0)).abs() < 1e-14);
        assert!(compute_stress(scale, 1e-6) > compute_stress(1.0, 0.0) + 0.01);
    }
}
