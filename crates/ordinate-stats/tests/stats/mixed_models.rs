//! PERMANOVA with random terms: denominators, schemes and pairwise comparisons.

use ndarray::Array2;
use ordinate_core::{Silent, Triangle};
use ordinate_stats::*;

use crate::survey::compute_euclidean;
use crate::*;

const SAMPLE_COUNT: usize = 72;

/// The data of `aov.R`.
fn create_distances() -> Triangle {
    let get_cell =
        |(i, j): (usize, usize)| ((i * i * (j + 2) + 7 * i * j + j) % 23 + i / 6 % 5) as f64;
    compute_euclidean(&Array2::from_shape_fn((SAMPLE_COUNT, 3), get_cell))
}

fn get_factor(name: &str) -> Groups {
    Groups::from_fn(SAMPLE_COUNT, |i| match name {
        "a" => i / 24,
        "b" => i / 6 % 4,
        "c" => i / 2 % 3,
        _ => i / 6,
    })
}

fn get_named_factor(name: &str) -> NamedFactor {
    NamedFactor { name: name.into(), groups: get_factor(name) }
}

fn build_model(terms: &str, random: &[&str]) -> PermanovaModel {
    let formula = Formula::parse(terms).unwrap();
    let get_predictor = |name: &String| match name.as_str() {
        "w" => Predictor::Numeric((0..SAMPLE_COUNT).map(|i| ((i / 6).pow(2) % 7) as f64).collect()),
        "x" => Predictor::Numeric((0..SAMPLE_COUNT).map(|i| (i * i % 11) as f64).collect()),
        name => Predictor::Factor(get_factor(name)),
    };
    let predictors = formula.variables().iter().map(get_predictor).collect();
    let random_factors = random.iter().copied().map(get_named_factor).collect();
    PermanovaModel { random_factors, ..PermanovaModel::new(formula, predictors) }
}

fn run_model(model: &PermanovaModel, has_plots: bool) -> Permanova {
    let design =
        if has_plots { create_plot_design(&get_factor("site")) } else { create_free_design(99) };
    compute_permanova(&create_distances(), model, &design, &Silent).unwrap()
}

/// Formats each row as `term / denominator`.
fn format_ratios(table: &Permanova) -> Vec<String> {
    let format_row = |row: &PermanovaRow| {
        format!(
            "{} / {}",
            row.label,
            row.denominator.as_ref().map_or("none".into(), Denominator::format_label)
        )
    };
    table.rows.iter().map(format_row).collect()
}

#[track_caller]
fn assert_sums_to_total(table: &Permanova) {
    let parts = table.rows.iter().map(|row| row.variation).chain([table.residual]);
    assert_eq!(parts.clone().map(|part| part.df).sum::<usize>(), table.total.df);
    assert_close([parts.map(|part| part.sum_of_squares).sum()], &[table.total.sum_of_squares]);
}

#[test]
fn balanced_f_ratios_equal_those_of_aov() {
    let mut reader = csv::Reader::from_reader(include_str!("aov.csv").as_bytes());
    let records: Vec<_> = reader.records().map(Result::unwrap).collect();
    assert_eq!(records.len(), 18);
    for record in records {
        let (terms, random, has_plots): (_, &[&str], _) = match &record[0] {
            "split_plot" => ("a * c", &[], true),
            "plot_covariate" => ("w + a * c", &[], true),
            "blocked_split_plot" => ("a * c", &["b"], true),
            "nested" => ("a / b / c", &[], false),
            "nested_repeated" => ("a / b * c", &[], false),
            "crossed" => ("a * b", &["b"], false),
            _ => ("a * b * c", &["b"], false),
        };
        let table = run_model(&build_model(terms, random), has_plots);
        assert_sums_to_total(&table);
        let row = table.rows.iter().find(|row| row.label == record[1]).unwrap();
        let Variation { df, sum_of_squares } = row.variation;
        let expected = Vec::from_iter(record.iter().skip(2).map(|cell| cell.parse().unwrap()));
        assert_close(
            [df as f64, sum_of_squares, row.f.unwrap(), row.denominator.as_ref().unwrap().df],
            &expected,
        );
        assert!(row.outcome.p.is_some(), "{record:?}");
    }
}

#[test]
fn split_plot_terms_are_tested_in_their_own_strata() {
    let table = run_model(&build_model("a * c", &[]), true);
    assert_eq!(
        format_ratios(&table),
        ["a / Plots", "Plots / Residual", "c / Residual", "a:c / Residual"]
    );
    let [a, plots, c, _] = &table.rows[..] else { unreachable!() };
    let whole_plots =
        Scheme { unit: Unit::Plots, blocks: vec![], data: PermutedData::Raw, approximation: None };
    assert_eq!(
        (&a.outcome.scheme, a.outcome.arrangement_count),
        (&Some(whole_plots), Some(5775.0))
    );
    assert_eq!(plots.outcome.untestable, Some(Untestable::NotInFormula));
    let scheme = c.outcome.scheme.clone().unwrap();
    assert_eq!((scheme.unit, scheme.blocks), (Unit::Samples, vec![Unit::Plots]));
    assert_eq!(scheme.data, PermutedData::ReducedModelResiduals);
    let [a_square, plot_square] = [a, plots].map(|row| row.variation.mean_square());
    let expected =
        [(a_square - plot_square) / 24.0, (plot_square - table.residual.mean_square()) / 6.0];
    assert_close([a, plots].map(|row| row.component.unwrap()), &expected);
}

#[test]
fn the_formula_and_the_random_factors_determine_the_denominators() {
    let format_model = |terms, random, by, has_plots| {
        format_ratios(&run_model(&PermanovaModel { by, ..build_model(terms, random) }, has_plots))
    };
    assert_eq!(format_model("a + a:b", &[], By::Terms, false), ["a / Residual", "a:b / Residual"]);
    for by in [By::Terms, By::Margin] {
        assert_eq!(
            format_model("a / b / c", &[], by, false),
            ["a / a:b", "a:b / a:b:c", "a:b:c / Residual"]
        );
    }
    assert_eq!(format_model("a", &["site"], By::Model, false), ["Model / site", "site / Residual"]);
    assert_eq!(
        format_model("w + a * c", &[], By::Model, true),
        ["w + a / Plots", "Plots / Residual", "c + a:c / Residual"]
    );
    let table = run_model(&build_model("a * b * c", &["b", "c"]), false);
    assert!(format_ratios(&table).contains(&"a / a:c + a:b - a:b:c".into()));
    let find_row = |label| table.rows.iter().find(|row| row.label == label).unwrap();
    let [a, ab, ac, abc] =
        ["a", "a:b", "a:c", "a:b:c"].map(|label| find_row(label).variation.mean_square());
    assert_close(find_row("a").f, &[(a + abc) / (ab + ac)]);
    let scheme = find_row("a").outcome.scheme.clone().unwrap();
    assert_eq!(scheme.approximation, Some(Approximation::QuasiF));
}

#[test]
fn unbalanced_nested_coefficients_follow_the_textbook_formula() {
    let sizes: [&[f64]; 2] = [&[2.0, 3.0, 5.0], &[1.0, 4.0, 4.0, 6.0]];
    let sites =
        Vec::from_iter((0..).zip(sizes.concat()).flat_map(|(site, n)| vec![site; n as usize]));
    let predictors =
        [create_factor(25, |i| usize::from(sites[i] > 2)), create_factor(25, |i| sites[i])];
    let model = create_model("a / b", &predictors);
    let table =
        compute_permanova(&draw_dissimilarities(25, 1), &model, &create_free_design(99), &Silent)
            .unwrap();
    assert_sums_to_total(&table);
    let sum_squares = |sizes: &[f64]| sizes.iter().map(|n| n * n).sum::<f64>();
    let within: f64 =
        sizes.iter().map(|sizes| sum_squares(sizes) / sizes.iter().sum::<f64>()).sum();
    let weight = (within - sum_squares(&sizes.concat()) / 25.0) / ((25.0 - within) / 5.0);
    let terms = &table.rows[0].denominator.as_ref().unwrap().terms;
    assert_close(terms.iter().map(|term| term.0), &[weight, 1.0 - weight]);
    assert_eq!(format_ratios(&table)[0], "a / 1.218*a:b - 0.218*Residual");
}

#[test]
fn untestable_terms_have_a_reason_and_no_p_value() {
    let list_reasons =
        |table: Permanova| Vec::from_iter(table.rows.into_iter().map(|row| row.outcome.untestable));
    let unreplicated = Some(Untestable::NoReplication { unit: Unit::Plots });
    assert_eq!(list_reasons(run_model(&build_model("site", &[]), true)), [unreplicated.clone()]);
    for terms in ["a / site", "a + site"] {
        assert_eq!(
            list_reasons(run_model(&build_model(terms, &[]), true)),
            [None, unreplicated.clone()]
        );
    }
    let design = PermutationDesign {
        strata: Some(get_factor("site").codes().to_vec()),
        ..create_free_design(99)
    };
    let table =
        compute_permanova(&create_distances(), &build_model("a * c", &[]), &design, &Silent);
    assert_eq!(list_reasons(table.unwrap()), [Some(Untestable::ConstantWithinStrata), None, None]);
    let slope = Some(Untestable::RandomSlope { term: "x:site".into() });
    assert_eq!(
        list_reasons(run_model(&build_model("x * site", &["site"]), false)),
        [None, slope, None]
    );
}

#[test]
fn plots_are_not_limited_by_the_size_of_a_model_matrix() {
    let sample_count = 4200;
    let d =
        Triangle::from_fn(sample_count, |i, j| ((i * i % 17) as f64 - (j * j % 17) as f64).abs());
    let predictors =
        [create_factor(sample_count, |i| i / 2 % 3), create_factor(sample_count, |i| i % 2)];
    let plots = Groups::from_fn(sample_count, |i| i / 2);
    let design = PermutationDesign { permutation_count: 3, ..create_plot_design(&plots) };
    let table =
        compute_permanova(&d, &create_model("a + c", &predictors), &design, &Silent).unwrap();
    assert_sums_to_total(&table);
    assert_eq!(
        Vec::from_iter(table.rows.iter().map(|row| row.outcome.permutation_count)),
        [3, 0, 3]
    );
}

fn compare_levels(
    factors: &[&str],
    within: Option<&str>,
) -> Result<Vec<Comparison<PermanovaRow>>, Error> {
    let factors = factors.iter().map(|&name| name.into()).collect();
    let options =
        PairwiseOptions { factors, within: within.map(get_named_factor), ..Default::default() };
    let design =
        PermutationDesign { permutation_count: 99, ..create_plot_design(&get_factor("site")) };
    compute_pairwise_permanova(
        &create_distances(),
        &build_model("a * c", &[]),
        &options,
        &design,
        &Silent,
    )
}

#[test]
fn interaction_cells_are_compared_under_the_scheme_of_each_pair() {
    let cells = compare_levels(&["a", "c"], None).unwrap();
    assert_eq!(cells.len(), 36);
    for pair in &cells {
        let unit = if pair.levels[0][0] == pair.levels[1][0] { Unit::Samples } else { Unit::Plots };
        assert_eq!((pair.outcome.scheme.clone().unwrap().unit, pair.sample_count), (unit, 16));
    }
    let within = compare_levels(&["c"], Some("a")).unwrap();
    assert_eq!(
        (within.len(), within[8].within_level, &within[8].levels),
        (9, Some(2), &[vec![1], vec![2]])
    );
    let get_test =
        |pair: &Comparison<PermanovaRow>| (pair.result.as_ref().unwrap().f, pair.outcome.p);
    assert_eq!(get_test(&within[8]), get_test(&cells[35]));
}

#[test]
fn a_pair_of_levels_is_the_model_on_its_samples() {
    let pair = compare_levels(&["a"], None).unwrap().remove(0);
    let (indices, mut model) = (Vec::from_iter(0..48), build_model("a * c", &[]));
    model.predictors = model.predictors.iter().map(|x| x.select_samples(&indices)).collect();
    let all = create_distances();
    let design = PermutationDesign {
        permutation_count: 99,
        ..create_plot_design(&Groups::from_fn(48, |i| i / 6))
    };
    let table =
        compute_permanova(&Triangle::from_fn(48, |i, j| all.get(i, j)), &model, &design, &Silent);
    assert_eq!(pair.result.as_ref(), table.unwrap().rows.first());
    for factors in [&[][..], &["b"]] {
        std::assert_matches!(
            compare_levels(factors, None),
            Err(Error::InvalidComparedFactor { .. })
        );
    }
}
