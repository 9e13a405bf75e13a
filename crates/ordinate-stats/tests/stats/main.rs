//! The analyses against R's values, against reference implementations, and under null hypotheses.

mod designs;
mod edge_cases;
mod mixed_models;
mod reference_implementations;
#[path = "../../examples/validity/scenarios.rs"]
mod scenarios;
mod selection;
#[path = "../../examples/validity/survey.rs"]
mod survey;
mod tiles;
mod validity;
mod vegan;

use ordinate_core::{Silent, Table, Triangle, create_rng};
use ordinate_stats::*;
use rand::RngExt;
use rand::seq::SliceRandom;
use survey::compute_bray_curtis;

fn build_table(
    sample_count: usize,
    taxon_count: usize,
    mut get_cell: impl FnMut(usize, usize) -> usize,
) -> Table<'static> {
    let create_names = |count: usize| (0..count).map(|i| i.to_string()).collect();
    let cells =
        (0..sample_count * taxon_count).map(|i| get_cell(i / taxon_count, i % taxon_count) as f64);
    Table::from_dense(create_names(sample_count), create_names(taxon_count), &Vec::from_iter(cells))
}

/// Draws small counts with many zeros, which give many tied dissimilarities. No sample is empty.
fn draw_table(sample_count: usize, taxon_count: usize, seed: u64) -> Table<'static> {
    let mut rng = create_rng(seed, 0);
    build_table(sample_count, taxon_count, |_, j| {
        rng.random_range(0..6_usize).saturating_sub(2) + usize::from(j == 0)
    })
}

fn draw_dissimilarities(sample_count: usize, seed: u64) -> Triangle {
    compute_bray_curtis(&draw_table(sample_count, 6, seed))
}

fn draw_permutations(sample_count: usize, count: u64) -> Vec<Vec<u32>> {
    let draw_permutation = |index| {
        let mut permutation = Vec::from_iter(0..sample_count as u32);
        permutation.shuffle(&mut create_rng(7, index));
        permutation
    };
    (0..count).map(draw_permutation).collect()
}

fn create_free_design(permutation_count: usize) -> PermutationDesign {
    PermutationDesign::free(permutation_count, 1)
}

fn create_plot_design(plots: &Groups) -> PermutationDesign {
    PermutationDesign { plots: Some(plots.codes().to_vec()), ..create_free_design(999) }
}

fn create_supplied_design(permutations: Vec<Vec<u32>>) -> PermutationDesign {
    PermutationDesign { supplied_permutations: Some(permutations), ..create_free_design(0) }
}

fn create_factor(sample_count: usize, get_label: impl Fn(usize) -> usize) -> Predictor {
    Predictor::Factor(Groups::from_fn(sample_count, get_label))
}

fn create_model(terms: &str, predictors: &[Predictor]) -> PermanovaModel {
    PermanovaModel::new(Formula::parse(terms).unwrap(), predictors.to_vec())
}

fn run_one_way(d: &Triangle, groups: &Groups, design: &PermutationDesign) -> PermanovaRow {
    let model = create_model("x", &[Predictor::Factor(groups.clone())]);
    let rows = compute_permanova(d, &model, design, &Silent).unwrap().rows;
    rows.into_iter().find(|row| row.label == "x").unwrap()
}

#[track_caller]
fn assert_close(actual: impl IntoIterator<Item = f64>, expected: &[f64]) {
    let actual: Vec<f64> = actual.into_iter().collect();
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-9 * b.abs().max(1.0);
    let is_equal = actual.len() == expected.len() && actual.iter().zip(expected).all(is_close);
    assert!(is_equal, "actual {actual:?}\nexpected {expected:?}");
}
