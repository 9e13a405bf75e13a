//! Indicator values and best subsets, against the values that `selection.R` writes.

use ordinate_core::{Silent, Table};
use ordinate_stats::*;
use serde_json::{Value, from_value};

use crate::*;

fn read_expected() -> (Value, PermutationDesign) {
    let expected: Value = serde_json::from_str(include_str!("selection.json")).unwrap();
    let design = create_supplied_design(from_value(expected["permutations"].clone()).unwrap());
    (expected, design)
}

/// Parses an array, with −1 for a missing value.
fn parse_numbers(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(|number| number.as_f64().unwrap_or(-1.0)).collect()
}

fn get_group(i: usize) -> usize {
    [4, 10, 19].partition_point(|&start| start <= i)
}

fn create_table() -> Table<'static> {
    build_table(24, 12, |i, j| {
        let bonus = 9 * usize::from(get_group(i) == j % 4);
        ((i * i * (j + 1) + 3 * j + i * j * j) % 29 + bonus).saturating_sub(2 * j)
    })
}

fn create_variables() -> Vec<Vec<f64>> {
    let get_value = |i: usize, j: usize| {
        let tenths = (i * i * (j + 1) + 5 * i * j + j) % [29, 7, 101, 53, 6][j];
        tenths as f64 / 10.0 + (usize::from(j == 3) * (get_group(i) + 1)) as f64
    };
    (0..5).map(|j| (0..24).map(|i| get_value(i, j)).collect()).collect()
}

fn run_bioenv(
    variables: &[Vec<f64>],
    options: BioenvOptions,
    design: &PermutationDesign,
) -> Result<Bioenv, Error> {
    compute_bioenv(compute_bray_curtis(&create_table()), variables, options, design, &Silent)
}

#[test]
fn indicator_values_match_indicspecies() {
    let ((expected, design), groups) = (read_expected(), Groups::from_fn(24, get_group));
    for case in expected["indval"].as_array().unwrap() {
        let max_order = parse_numbers(&case["max_order"])[0] as usize;
        let options = IndvalOptions { max_order, ..Default::default() };
        let taxa =
            compute_indval(&create_table(), &groups, options, &design, &Silent).unwrap().taxa;
        for (taxon, flags) in taxa.iter().zip(case["groups"].as_array().unwrap()) {
            assert_eq!(taxon.groups, Vec::from_iter((0..4).filter(|&group| flags[group] == 1)));
        }
        let assert_field = |name: &str, get_value: fn(&Indicator) -> f64| {
            assert_close(taxa.iter().map(get_value), &parse_numbers(&case[name]));
        };
        assert_field("specificity", |taxon| taxon.specificity);
        assert_field("fidelity", |taxon| taxon.fidelity);
        assert_field("statistic", |taxon| taxon.statistic);
        assert_field("p", |taxon| taxon.p.unwrap_or(-1.0));
        assert_field("p_adjusted", |taxon| taxon.p_adjusted.unwrap_or(-1.0));
    }
}

#[test]
fn indicator_values_omit_absent_taxa_and_limit_combinations() {
    let table = build_table(30, 3, |i, j| j * (i % 4));
    let run = |group_count: usize, max_order: usize| {
        let options = IndvalOptions { max_order, ..Default::default() };
        let groups = Groups::from_fn(30, |i| i % group_count);
        compute_indval(&table, &groups, options, &create_free_design(9), &Silent)
    };
    let taxa = run(14, usize::MAX).unwrap().taxa;
    assert_eq!(Vec::from_iter(taxa.iter().map(|taxon| taxon.taxon_index)), [1, 2]);
    assert!(run(15, 3).is_ok());
    assert!(matches!(run(15, 15), Err(Error::TooManyCombinations { group_count: 15, .. })));
    assert_eq!(run(1, 1), Err(Error::SingleGroup));
}

#[test]
fn best_subsets_and_permuted_maxima_match_vegan() {
    let (expected, design) = read_expected();
    for (name, method) in [
        ("pearson", Correlation::Pearson),
        ("spearman", Correlation::Spearman),
        ("kendall", Correlation::Kendall),
    ] {
        let options = BioenvOptions { method, splits_rounded_ties: true, ..Default::default() };
        let (actual, case) =
            (run_bioenv(&create_variables(), options, &design).unwrap(), &expected["bioenv"][name]);
        let variables: Vec<Vec<usize>> = from_value(case["variables"].clone()).unwrap();
        assert!(actual.subsets.iter().map(|subset| &subset.variables).eq(&variables));
        let correlations = actual.subsets.iter().map(|subset| subset.correlation);
        assert_close(correlations, &parse_numbers(&case["correlations"]));
        assert_close(actual.test.permuted_statistics, &parse_numbers(&case["maxima"]));
    }
}

#[test]
fn default_correlations_do_not_depend_on_the_unit() {
    let expected = parse_numbers(&read_expected().0["tied"]);
    for (scale, offset) in [(1.0, 0.0), (0.3048, 273.15), (1e200, 0.0)] {
        let correlate = |values: Vec<f64>| {
            let values = values.iter().map(|value| value * scale + offset).collect();
            run_bioenv(&[values], Default::default(), &create_free_design(0))
                .unwrap()
                .test
                .statistic
        };
        assert_close(create_variables().into_iter().map(correlate), &expected);
    }
}

#[test]
fn a_stepwise_search_is_repeated_under_each_permutation() {
    let (design, variables) = (read_expected().1, create_variables());
    let options = BioenvOptions { is_stepwise: true, ..Default::default() };
    let actual = run_bioenv(&variables, options, &design).unwrap();
    let exhaustive = run_bioenv(&variables, Default::default(), &design).unwrap();
    assert_eq!(actual.search, SubsetSearch::Stepwise);
    assert_close([actual.test.statistic], &[exhaustive.test.statistic]);
    let search_permuted = |permutation: &Vec<u32>| {
        let indices = Vec::from_iter(permutation.iter().map(|&i| i as usize));
        let d = compute_bray_curtis(&create_table().select_samples(&indices));
        compute_bioenv(d, &variables, options, &create_free_design(0), &Silent)
            .unwrap()
            .test
            .statistic
    };
    let expected = design.supplied_permutations.iter().flatten().map(search_permuted);
    assert_close(expected, &actual.test.permuted_statistics);
}

#[test]
fn many_variables_are_searched_stepwise_unless_subsets_are_small() {
    let table = draw_table(24, 18, 3);
    let mut variables = Vec::from_iter((1..18).map(|j| (0..24).map(|i| table.get(i, j)).collect()));
    let run = |variables: &[Vec<f64>], max_size| {
        let options = BioenvOptions { max_size, ..Default::default() };
        run_bioenv(variables, options, &create_free_design(3)).map(|result| result.search)
    };
    assert_eq!(run(&variables, None), Ok(SubsetSearch::Stepwise));
    assert_eq!(run(&variables, Some(2)), Ok(SubsetSearch::Exhaustive));
    assert_eq!(run(&[], None), Err(Error::NoVariables));
    variables[4].fill(2.0);
    assert_eq!(run(&variables, None), Err(Error::ConstantVariable { variable_index: 4 }));
}

#[test]
fn a_single_variable_gives_the_mantel_test_across_products() {
    let (d, design) = (draw_dissimilarities(200, 1), create_free_design(70));
    let values = Vec::from_iter((0..200).map(|i| f64::from(i).sin()));
    let distances = Triangle::from_fn(200, |i, j| (values[i] - values[j]).abs());
    let actual =
        compute_bioenv(d.clone(), &[values], Default::default(), &design, &Silent).unwrap();
    let expected =
        compute_mantel((d, distances, None), Correlation::Spearman, &design, &Silent).unwrap();
    assert_close([actual.test.statistic], &[expected.statistic]);
    assert_eq!(actual.test.outcome, expected.outcome);
}
