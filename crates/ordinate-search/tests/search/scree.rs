//! The scree analysis and its recommendation.

use ordinate_core::ExecutionContext;
use ordinate_search::{DimensionRecommendation::*, ScreeReason::*, *};

use crate::support::*;

#[test]
fn recommendation_adds_significant_dimensions_that_reduce_stress() {
    let recommend = |rows: &[(f64, Option<f64>)]| {
        let dimensions = (1..).zip(rows).map(|(k, &(stress, p))| {
            let null_stress = vec![0.5; if p.is_some() { 99 } else { 0 }];
            ScreeDimension { k, stress, is_degenerate: false, test_stress: None, null_stress, p }
        });
        recommend_dimensions(&Vec::from_iter(dimensions))
    };
    let (significant, not_significant) = (Some(0.01), Some(0.2));
    assert_eq!(recommend(&[]), NoStructure);
    assert_eq!(recommend(&[(0.5, not_significant), (0.25, not_significant)]), NoStructure);
    assert_eq!(
        recommend(&[(0.5, None), (0.25, None)]),
        Recommended { k: 2, p: None, reason: MaxDimensionsReached }
    );
    assert_eq!(
        recommend(&[(0.5, not_significant), (0.25, significant), (0.21875, significant)]),
        Recommended { k: 2, p: significant, reason: SmallStressReduction { reduction: 0.03125 } }
    );
    assert_eq!(
        recommend(&[(0.5, significant), (0.25, not_significant)]),
        Recommended { k: 1, p: significant, reason: NextNotSignificant }
    );
}

#[test]
fn two_gradients_need_two_dimensions() {
    let (triangle, options) =
        (create_reference_problem(), SearchOptions { k: 4, ..create_options(3) });
    let null_model = NullModel::PermuteDissimilarities;
    let scree =
        compute_scree(&triangle, &options, null_model, 9, &ExecutionContext::default()).unwrap();
    assert_eq!((scree.recommendation.k(), scree.tested_sample_count), (Some(2), 30));
    assert!(scree.dimensions.is_sorted_by(|a, b| a.stress >= b.stress));
    assert!(scree.dimensions.iter().all(|dimension| dimension.p == Some(0.1)));
}
