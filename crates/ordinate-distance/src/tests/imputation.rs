//! Robust log ratios with matrix completion. Expected values are from vegan 2.7-5.

use ordinate_core::{Silent, Table};

use super::vegan::X;
use super::{
    Cancelling, apply_steps, assert_close, compute_triangle, create_table, parse_distance,
};
use crate::optspace::complete_log_ratios;
use crate::{Distance, Error, TransformNote, TransformPipeline};

/// `ifelse((i*i + 3*j*j + i*j) %% 7 < 3, 1 + (i*(j + 2) + j*j) %% (5 + j), 0)`, with indices from
/// 0.
fn create_sparse_table(sample_count: usize, taxon_count: usize) -> Table<'static> {
    let compute_cell = |i: usize, j: usize| match (i * i + 3 * j * j + i * j) % 7 {
        0..3 => (1 + (i * (j + 2) + j * j) % (5 + j)) as f64,
        _ => 0.0,
    };
    let create_row = |i| Vec::from_iter((0..taxon_count).map(|j| compute_cell(i, j)));
    create_table(&Vec::from_iter((0..sample_count).map(create_row)))
}

/// `vegdist(x, "robust.aitchison", na.rm = TRUE)[c(1, 2, 14)]`
#[test]
fn robust_aitchison_matches_vegan() {
    let mut incomplete = X;
    (incomplete[1][0], incomplete[2][3]) = (f64::NAN, f64::NAN);
    let without_zeros = X.map(|row| row.map(|x| x + 1.0));
    for (table, expected) in [
        (create_table(&X), [2.195459088337, 1.507715272189, 1.660273802996]),
        (create_table(&incomplete), [1.4463852998365, 0.9802581434685, 1.6602738029957]),
        (create_table(&without_zeros), [1.963778994726, 2.270664244728, 1.914454382546]),
        (create_sparse_table(150, 80), [4.5815475203385, 6.6177874933563, 0.5684738744166]),
        (create_sparse_table(70, 200), [2.052517662618, 5.470990245704, 4.884818394352]),
    ] {
        let distance = Distance { pairwise: true, ..parse_distance("robust.aitchison") };
        let actual = compute_triangle(distance, &table).to_condensed();
        assert_close(&[actual[0], actual[1], actual[13]], &expected, 1e-10, "robust.aitchison");
        let ratios = apply_steps(&table, "rclr").table;
        let euclidean = compute_triangle(parse_distance("euclidean"), &ratios).to_condensed();
        assert_close(&euclidean, &actual, 1e-12, "euclidean after rclr");
    }
}

#[test]
fn duplicate_samples_have_distance_zero() {
    for (sample_count, taxon_count) in [(9, 30), (90, 70)] {
        let sample_indices = Vec::from_iter((0..sample_count).chain([1]));
        let table = create_sparse_table(sample_count, taxon_count).select_samples(&sample_indices);
        let actual = compute_triangle(parse_distance("robust.aitchison"), &table);
        assert_eq!(actual.get(1, sample_count), 0.0);
    }
}

#[test]
fn rank_deficient_tables_give_finite_distances() {
    let constant_rows = [[0.1, 0.1, 0.1, 0.0], [0.0, 7.0, 7.0, 7.0], [3.0, 0.0, 0.0, 0.0]];
    let distance = parse_distance("robust.aitchison");
    assert_eq!(compute_triangle(distance, &create_table(&constant_rows)).values(), [0.0; 3]);
    let proportional = Vec::from_iter((1..=80).map(|i| [1.0, 0.0, 4.0].map(|x| x * f64::from(i))));
    let actual = compute_triangle(distance, &create_table(&proportional));
    assert_close(actual.values(), &vec![0.0; actual.values().len()], 1e-12, "proportional");
    let result = distance.prepare(&create_table(&X[..2]));
    assert!(matches!(result, Err(Error::TooSmallForImputation { sample_count: 2, .. })));
}

#[test]
fn projection_is_rejected_only_where_zeros_are_imputed() {
    let (sparse, dense) = (create_table(&X), create_table(&X.map(|row| row.map(|x| x + 1.0))));
    let output = apply_steps(&sparse, "rclr");
    assert_eq!(output.notes[1], TransformNote::ZerosImputed { cell_count: 7, rank: 3 });
    let json = serde_json::to_string(&output.pipeline).unwrap();
    let stored: TransformPipeline = serde_json::from_str(&json).unwrap();
    let unimputed = apply_steps(&dense, "rclr");
    assert_eq!(unimputed.pipeline.apply(&dense), Ok(unimputed.table));
    let append_to_five =
        |name, table| parse_distance(name).prepare_with_reference(table, 5, &Silent);
    assert!(append_to_five("robust.aitchison", &dense).is_ok());
    assert!(append_to_five("robust.aitchison:zero", &sparse).is_ok());
    for error in [
        stored.apply(&dense).unwrap_err(),
        unimputed.pipeline.apply(&sparse).unwrap_err(),
        append_to_five("robust.aitchison", &sparse).unwrap_err(),
    ] {
        assert!(matches!(error, Error::ProjectionUnsupported { .. }), "{error}");
    }
}

#[test]
fn completion_can_be_cancelled() {
    assert_eq!(complete_log_ratios(&create_table(&X), &Cancelling).err(), Some(Error::Cancelled));
}
