use ordinate_core::{Cancelled, Silent, Table, create_rng, pair_count};
use rand::RngExt;

use super::{Cancelling, create_table};
use crate::connectivity::count_within_budget;
use crate::{DisjointPairCount, count_disjoint_pairs, label_connected_components};

/// Rare and common taxa, with missing cells and empty samples.
fn create_random_table(sample_count: usize, taxon_count: usize) -> Table<'static> {
    let mut rng = create_rng(1, 0);
    let mut sample_cell = |j: usize| match rng.random_range(0..4 + 6 * j) {
        0 => 1.0,
        1 => f64::NAN,
        _ => 0.0,
    };
    let rows = (0..sample_count).map(|_| Vec::from_iter((0..taxon_count).map(&mut sample_cell)));
    create_table(&Vec::from_iter(rows))
}

fn count_by_brute_force(table: &Table) -> usize {
    let pairs = (0..table.sample_count()).flat_map(|i| (0..i).map(move |j| (i, j)));
    let shares_taxon = |i, j| table.row(i).iter().any(|(taxon, x)| x * table.get(j, taxon) > 0.0);
    pairs.filter(|&(i, j)| !shares_taxon(i, j)).count()
}

#[test]
fn the_exact_count_matches_brute_force() {
    for (sample_count, taxon_count) in [(1, 2), (64, 1), (65, 3), (400, 60)] {
        let table = create_random_table(sample_count, taxon_count);
        let expected = DisjointPairCount::Exact { count: count_by_brute_force(&table) };
        assert_eq!(count_disjoint_pairs(&table, &Silent), Ok(expected));
    }
}

#[test]
fn many_samples_of_few_taxa_are_counted_exactly() {
    let patterns = [[1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 3.0]];
    let table = create_table(&Vec::from_iter((0..300_000).map(|i| patterns[i % 3])));
    let count = pair_count(300_000) - 3 * pair_count(100_000);
    assert_eq!(count_disjoint_pairs(&table, &Silent), Ok(DisjointPairCount::Exact { count }));
    assert!(
        label_connected_components(&table).into_iter().enumerate().all(|(i, label)| label == i % 3)
    );
}

#[test]
fn an_exceeded_budget_gives_a_reproducible_estimate() {
    let table = create_random_table(1500, 200);
    let (expected, result) =
        (count_by_brute_force(&table), count_within_budget(&table, 20_000, &Silent));
    let Ok(DisjointPairCount::Estimate { count, standard_error }) = result else {
        panic!("expected an estimate, found {result:?}");
    };
    assert!((count.abs_diff(expected) as f64) < 3.0 * standard_error, "{result:?}, {expected}");
    assert!(standard_error < 0.02 * expected as f64, "{result:?}");
    assert_eq!(count_within_budget(&table, 20_000, &Silent), result);
}

#[test]
fn counting_can_be_cancelled() {
    assert_eq!(count_disjoint_pairs(&create_random_table(9, 3), &Cancelling), Err(Cancelled));
}
