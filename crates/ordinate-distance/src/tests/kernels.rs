//! The fast kernels against the reference implementation, on tables rich in ties.

use ordinate_core::{Dissimilarities, Silent, Triangle, create_rng, pair_count};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::{
    assert_close, compute_triangle, create_table, get_simd_levels, parse_distance,
    reference_implementation,
};
use crate::{Distance, Index, InputDomain, count_disjoint_pairs, label_connected_components};

/// Small counts with taxa of every frequency up to `max_frequency`. Some samples are copies or near
/// copies of others, and none is empty.
fn create_random_counts(
    sample_count: usize,
    taxon_count: usize,
    max_frequency: f64,
    seed: u64,
) -> Vec<Vec<f64>> {
    let mut rng = create_rng(seed, 0);
    let frequencies =
        [0.01, 0.04, 0.2, 0.6, 0.9, 1.0].map(|frequency: f64| frequency.min(max_frequency));
    let frequencies: Vec<f64> =
        (0..taxon_count).map(|_| frequencies[rng.random_range(0..6)]).collect();
    let mut rows: Vec<Vec<f64>> = Vec::new();
    for i in 0..sample_count {
        let mut cell = |&frequency: &f64| {
            f64::from(rng.random_bool(frequency))
                * [1.0, 1.0, 2.0, 3.0, 900.0][rng.random_range(0..5)]
        };
        let mut row: Vec<f64> = frequencies.iter().map(&mut cell).collect();
        row[rng.random_range(0..taxon_count)] += 2.0;
        if i > 0 && rng.random_bool(0.3) {
            row = rows[rng.random_range(0..i)].clone();
            row[rng.random_range(0..taxon_count)] += f64::from(rng.random_bool(0.5));
        }
        rows.push(row);
    }
    rows
}

fn any_counts() -> impl Strategy<Value = Vec<Vec<f64>>> {
    let max_frequency = prop::sample::select(vec![0.03, 0.2, 1.0]);
    (10..70usize, prop_oneof![8..30usize, 200..260usize], max_frequency, any::<u64>()).prop_map(
        |(sample_count, taxon_count, max_frequency, seed)| {
            create_random_counts(sample_count, taxon_count, max_frequency, seed)
        },
    )
}

/// All indices except Mahalanobis and imputed robust Aitchison, which are Euclidean distances on
/// a derived table.
fn list_indices() -> impl Iterator<Item = Index> {
    Index::ALL.into_iter().filter_map(|index| match index {
        Index::Mahalanobis => None,
        Index::Aitchison { .. } => Some(Index::Aitchison { pseudocount: 0.5 }),
        Index::RobustAitchison { .. } => Some(Index::RobustAitchison { impute: false }),
        index => Some(index),
    })
}

fn rescale_columns(rows: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let convert = |(j, x): (usize, &f64)| x.sqrt() / (3.0 + j as f64);
    rows.iter().map(|row| row.iter().enumerate().map(convert).collect()).collect()
}

fn assert_matches_reference(distance: Distance, rows: &[Vec<f64>]) {
    let expected = reference_implementation::compute_triangle(distance, rows);
    let mut prepared = distance.prepare(&create_table(rows)).unwrap();
    for level in get_simd_levels() {
        prepared.level = level;
        let actual = Triangle::collect(&prepared);
        let context = format!("{distance:?} at {level:?}");
        let angle = matches!(distance.index, Index::Chord | Index::Hellinger) && distance.pairwise;
        // A root magnifies the rounding in a cosine near 1.
        let values =
            |d: &Triangle| Vec::from_iter(d.values().iter().map(|d| d.powi(1 + i32::from(angle))));
        assert_close(&values(&actual), &values(&expected), 2e-14, &context);
        if !distance.pairwise {
            assert_exact_values(distance.index, rows, &actual, &context);
        }
    }
}

fn assert_exact_values(index: Index, rows: &[Vec<f64>], actual: &Triangle, context: &str) {
    for (i, j) in (0..rows.len()).flat_map(|i| (0..i).map(move |j| (i, j))) {
        let (d, upper_bound) = (actual.get(i, j), index.upper_bound());
        assert!(
            (0.0..=upper_bound.unwrap_or(f64::MAX)).contains(&d),
            "{context}: {d} is out of bounds"
        );
        if rows[i] == rows[j] && index != Index::Raup {
            assert_eq!(d, 0.0, "{context}: copies");
        }
        if rows[i].iter().zip(&rows[j]).all(|(x, y)| x * y == 0.0) && index != Index::Bray0 {
            assert_eq!(d, upper_bound.unwrap_or(d), "{context}: nothing shared");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn abundances_match_the_reference(rows in any_counts()) {
        for index in list_indices() {
            assert_matches_reference(Distance::new(index), &rows);
            if index.input_domain() != InputDomain::Counts {
                assert_matches_reference(Distance::new(index), &rescale_columns(&rows));
            }
        }
    }

    #[test]
    fn presences_match_the_reference(rows in any_counts()) {
        let unsupported = [Index::Chao, Index::Morisita, Index::RobustAitchison { impute: false }];
        for index in list_indices().filter(|index| !unsupported.contains(index)) {
            assert_matches_reference(Distance { binary: true, ..Distance::new(index) }, &rows);
        }
    }

    #[test]
    fn signed_values_match_the_reference(mut rows in any_counts()) {
        rows.iter_mut().flatten().step_by(3).for_each(|x| *x *= -0.7);
        let accepts_negatives = |index: &Index| index.input_domain() == InputDomain::Measurements;
        for index in list_indices().filter(accepts_negatives) {
            assert_matches_reference(Distance::new(index), &rows);
        }
    }

    #[test]
    fn missing_cells_match_the_reference(mut rows in any_counts(), stride in 5..90usize) {
        rows.iter_mut().flatten().step_by(stride).filter(|x| **x < 2.0).for_each(|x| *x = f64::NAN);
        for index in list_indices().filter(|index| !matches!(index, Index::Aitchison { .. })) {
            assert_matches_reference(Distance { pairwise: true, ..Distance::new(index) }, &rows);
        }
        for index in [Index::Bray, Index::Gower, Index::Euclidean, Index::Hellinger] {
            assert_matches_reference(Distance { index, binary: true, pairwise: true }, &rows);
        }
    }

    #[test]
    fn connectivity_agrees_with_bray_curtis(rows in any_counts()) {
        let (table, n) = (create_table(&rows), rows.len());
        let bray = compute_triangle(Distance::default(), &table);
        let unshared = bray.values().iter().filter(|&&d| d == 1.0).count();
        prop_assert_eq!(count_disjoint_pairs(&table, &Silent).unwrap().count(), unshared);

        let mut first: Vec<usize> = (0..n).collect();
        for (i, j) in (0..n * n * n).map(|position| (position / n % n, position % n)) {
            first[i] = first[i].min(if bray.get(i, j) < 1.0 { first[j] } else { n });
        }
        let label = |&sample: &usize| (0..sample).filter(|&i| first[i] == i).count();
        let expected = Vec::from_iter(first.iter().map(label));
        prop_assert_eq!(label_connected_components(&table), expected);
    }
}

#[test]
fn a_pair_is_bitwise_equal_in_any_selection_band_or_block() {
    let table = create_table(&create_random_counts(90, 210, 1.0, 5));
    let mut order: Vec<usize> = (0..90).chain(10..20).collect();
    order.shuffle(&mut create_rng(5, 1));
    for index in list_indices().filter(|&index| index != Index::Raup) {
        let prepared = Distance::new(index).prepare(&table).unwrap();
        let expected = Triangle::collect(&*Triangle::collect(&prepared).select(&order));
        let selected = prepared.select(&order);
        for rows in [0..1, 0..100, 3..7, 31..98] {
            let mut band = vec![-1.0; pair_count(rows.end) - pair_count(rows.start)];
            selected.fill(rows.clone(), &mut band);
            assert_eq!(band, expected.values()[pair_count(rows.start)..][..band.len()], "{index}");
        }
        for columns in [0, 5, 32, 33] {
            let mut blocks = [vec![-1.0; 60 * columns], vec![-1.0; 60 * columns]];
            selected.fill_block(40..100, columns, &mut blocks[0]);
            expected.fill_block(40..100, columns, &mut blocks[1]);
            assert_eq!(blocks[0], blocks[1], "{index}");
        }
    }
}

#[test]
fn rows_that_span_several_chunks_match_the_reference() {
    let rows = create_random_counts(4200, 12, 1.0, 9);
    let sample_indices = [3, 2047, 2048, 2049, 4095, 4096, 4199];
    for name in ["bray", "euclidean", "canberra"] {
        let all = compute_triangle(parse_distance(name), &create_table(&rows));
        let expected = reference_implementation::compute_triangle(
            parse_distance(name),
            &sample_indices.map(|i| rows[i].clone()),
        );
        assert_close(
            Triangle::collect(&*all.select(&sample_indices)).values(),
            expected.values(),
            1e-14,
            name,
        );
    }
}

#[test]
fn close_samples_far_from_the_origin_keep_their_precision() {
    // The first taxon is dense and the second sparse: each could cancel in its own way.
    let mut rows = vec![[1e9, 0.0]; 40];
    rows[0] = [1e9 + 3.0, 1e9 + 0.5];
    rows[1] = [1e9, 1e9 + 4.5];
    assert_eq!(compute_triangle(parse_distance("euclidean"), &create_table(&rows)).get(0, 1), 5.0);
    assert_eq!(compute_triangle(parse_distance("manhattan"), &create_table(&rows)).get(0, 1), 7.0);
}

#[test]
fn mountford_finds_its_root_at_any_richness() {
    let sizes = [1.0, 2.0, 3.0, 7.0, 40.0, 900.0, 50_000.0];
    for position in 0..sizes.len().pow(3) {
        let [shared, only_a, only_b] =
            [position % 7, position / 7 % 7, position / 49].map(|k| sizes[k]);
        let (a, b) = (shared + only_a, shared + only_b);
        let actual = crate::richness::compute_mountford([shared, a, b, a + b]);
        assert_close(
            &[actual],
            &[reference_implementation::compute_mountford([shared, a, b])],
            1e-14,
            &format!("{shared} {a} {b}"),
        );
    }
}

#[test]
fn appended_samples_do_not_change_the_reference_pairs() {
    let mut rows = rescale_columns(&create_random_counts(60, 9, 1.0, 3));
    rows[55..].iter_mut().flatten().for_each(|x| *x = 0.001 + 50.0 * *x);
    for name in ["gower", "chisq", "mahalanobis", "bray0"] {
        let before = compute_triangle(parse_distance(name), &create_table(&rows[..50]));
        let after =
            parse_distance(name).prepare_with_reference(&create_table(&rows), 50, &Silent).unwrap();
        assert_close(
            &Triangle::collect(&after).values()[..pair_count(50)],
            before.values(),
            1e-13,
            name,
        );
    }
}

#[test]
fn mahalanobis_ignores_units_and_redundant_columns() {
    let rows = create_random_counts(300, 5, 1.0, 4);
    let recode =
        |r: &Vec<f64>| [r[0] * 1e-9, r[1] + 1e6, r[2] + r[3], r[3], r[4], r[2] - r[4], 7.0];
    let actual = compute_triangle(
        parse_distance("mahalanobis"),
        &create_table(&Vec::from_iter(rows.iter().map(recode))),
    );
    assert_close(
        actual.values(),
        compute_triangle(parse_distance("mahalanobis"), &create_table(&rows)).values(),
        1e-9,
        "",
    );
    assert_exact_values(Index::Mahalanobis, &rows, &actual, "mahalanobis");
}
