use ndarray::Array2;
use ordinate_core::{Silent, Table, Triangle};
use ordinate_distance::{Index, Margin, Step};
use ordinate_stats::*;
use serde_json::Value;

use crate::fixtures::*;

fn read_management() -> Groups {
    Groups::new(read_variable("dune_env", "Management").to_factor().codes())
}

/// Checks a test's p values: exactly under the stored permutations, and under our own within four
/// standard errors of both runs.
#[track_caller]
fn assert_test_matches(
    stored: &str,
    (exact, long_run): (&Value, &Value),
    test: impl Fn(&PermutationDesign) -> Vec<Option<f64>>,
) {
    let drop_missing =
        |values| flatten_numbers(values).into_iter().filter(|p| !p.is_nan()).collect::<Vec<_>>();
    let stored = read_permutations(stored);
    assert_within(1e-12, test(&stored).into_iter().flatten(), &drop_missing(exact));
    let seeded = PermutationDesign::free(1999, 1);
    for (expected, actual) in
        drop_missing(long_run).into_iter().zip(test(&seeded).into_iter().flatten())
    {
        let p = expected.max(actual);
        let error = (p * (1.0 - p) * (1.0 / 1999.0 + 1.0 / 9999.0)).sqrt();
        assert!((actual - expected).abs() <= 4.0 * error, "{actual} is far from {expected}");
    }
}

fn get_p_values(case: &Value) -> (&Value, &Value) {
    (&case["p"], &case["p_9999"])
}

#[test]
#[ignore = "needs ../shared"]
fn envfit_is_that_of_vegan() {
    let cases = read_reference("tests");
    for (case, file, stored) in [
        ("varespec", "varechem", "perm24"),
        ("varespec3", "varechem", "perm24"),
        ("dune", "dune_env", "perm20"),
    ] {
        let points = read_input(
            &(case.replace('3', "") + if case == "varespec3" { "_fit3" } else { "_fit" }),
        );
        let case = &cases[format!("envfit/{case}")];
        for (kind, geometry_key, numeric) in
            [("vectors", "arrows", true), ("factors", "centroids", false)]
        {
            let columns =
                read_columns(file).into_iter().skip(1).filter(|c| c.is_numeric() == numeric);
            let variables: Vec<_> = columns.map(|column| column.values().clone()).collect();
            if variables.is_empty() {
                continue;
            }
            assert_test_matches(stored, (&case[kind]["p"], &case["p_9999"][kind]), |design| {
                let fits = compute_envfit(points.view(), &variables, design, &Silent).unwrap();
                let coordinates = fits.iter().flat_map(|fit| match &fit.geometry {
                    FitGeometry::Arrow(arrow) => arrow.clone(),
                    FitGeometry::Centroids(centroids) => centroids.iter().copied().collect(),
                });
                assert_matches_reference(coordinates, &case[kind][geometry_key]);
                assert_matches_reference(fits.iter().map(|fit| fit.r_squared), &case[kind]["r2"]);
                fits.iter().map(|fit| fit.outcome.p).collect()
            });
        }
    }
}

/// Runs the model of a stored `adonis2` call and checks its table.
fn assert_adonis_table(
    case: &Value,
    d: &Triangle,
    file: &str,
    design: &PermutationDesign,
) -> Vec<Option<f64>> {
    let call = case["call"].as_str().unwrap();
    let formula = Formula::parse(call.split(['~', ',']).nth(1).unwrap()).unwrap();
    let by = [("by=NULL", By::Model), ("margin", By::Margin), ("terms", By::Terms)];
    let by = by.into_iter().find(|(word, _)| call.contains(word)).unwrap().1;
    let names = formula.variables().iter();
    let predictors: Vec<_> =
        names.map(|name| convert_to_predictor(&read_variable(file, name))).collect();
    let model = PermanovaModel { by, ..PermanovaModel::new(formula, predictors) };
    let actual = compute_permanova(d, &model, design, &Silent).unwrap();
    let labels = actual.rows.iter().map(|row| row.label.as_str());
    assert_eq!(case["terms"], labels.chain(["Residual", "Total"]).collect::<Value>());
    let rows = actual.rows.iter().map(|e| e.variation).chain([actual.residual, actual.total]);
    assert_matches_reference(rows.clone().map(|row| row.df as f64), &case["df"]);
    assert_matches_reference(rows.map(|row| row.sum_of_squares), &case["ss"]);
    assert_matches_reference(
        actual.rows.iter().map(|row| row.f.unwrap()).chain([f64::NAN; 2]),
        &case["F"],
    );
    actual.rows.iter().map(|row| row.outcome.p).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn permanova_is_that_of_adonis2() {
    let (cases, dune) = (read_reference("tests"), read_bray_curtis("dune"));
    let has_p_values =
        |(name, case): &(&String, &Value)| name.starts_with("adonis2") && !case["p"].is_null();
    let on_dune: Vec<_> = cases.as_object().unwrap().iter().filter(has_p_values).collect();
    assert_eq!(on_dune.len(), 10);
    for (name, case) in on_dune {
        let stored = if name.ends_with("within_blocks") { "perm20_use" } else { "perm20" };
        let run = |design: &_| assert_adonis_table(case, &dune, "dune_env", design);
        // With several terms, adonis2 permutes the raw data and not the reduced model's residuals,
        // so only the table is the same.
        let call = case["call"].as_str().unwrap();
        if call.contains(['+', '*']) && !call.contains("by=NULL") {
            assert!(run(&read_permutations(stored)).iter().all(Option::is_some));
        } else {
            assert_test_matches(stored, get_p_values(case), run);
        }
    }
    let oak = read_table("oak_species");
    let common: Vec<bool> = oak.transpose().rows().map(|taxon| taxon.values.len() >= 3).collect();
    let oak = apply_steps(&oak.retain_taxa(&common), &[Step::Max(Margin::Columns)]);
    let neon = build_table(&read_columns("condensed_order")[3..11]);
    let neon = apply_steps(&neon, &[Step::Sqrt, Step::Wisconsin]);
    for (case, table, file) in [("oak1", oak, "oak_env"), ("neon", neon, "condensed_order")] {
        let design = PermutationDesign::free(0, 1);
        assert_adonis_table(
            &cases[format!("adonis2/{case}")],
            &compute_distances(&table, Index::Bray),
            file,
            &design,
        );
    }
}

#[track_caller]
fn assert_statistic_matches(
    case: &Value,
    (key, stored): (&str, &str),
    test: impl Fn(&PermutationDesign) -> TestedStatistic,
) {
    let outcome = test(&read_permutations(stored));
    assert_matches_reference([outcome.statistic], &case[key]);
    assert_matches_reference(outcome.permuted_statistics, &case["permuted"]);
    assert_test_matches(stored, get_p_values(case), |design| vec![test(design).outcome.p]);
}

#[test]
#[ignore = "needs ../shared"]
fn anosim_and_mrpp_are_those_of_vegan() {
    let (cases, d, groups) = (read_reference("tests"), read_bray_curtis("dune"), read_management());
    assert_statistic_matches(&cases["anosim/dune"], ("R", "perm20"), |design| {
        compute_anosim(&d, &groups, design, &Silent).unwrap().r
    });
    for (number, weighting) in
        (1..).zip([Weighting::Samples, Weighting::DegreesOfFreedom, Weighting::Pairs])
    {
        let case = &cases[format!("mrpp/dune/weight{number}")];
        assert_test_matches("perm20", get_p_values(case), |design| {
            let actual = compute_mrpp(&d, &groups, weighting, design, &Silent).unwrap();
            assert_matches_reference([actual.delta], &case["delta"]);
            assert_matches_reference([actual.expected_delta], &case["expected_delta"]);
            assert_matches_reference([actual.agreement], &case["A"]);
            assert_matches_reference(
                actual.group_deltas.into_iter().flatten(),
                &case["class_delta"],
            );
            vec![actual.outcome.p]
        });
    }
}

fn read_soil(names: &[&str]) -> Table<'static> {
    let columns = read_columns("varechem").into_iter().skip(1);
    let columns: Vec<_> =
        columns.filter(|c| names.is_empty() || names.contains(&&*c.name)).collect();
    apply_steps(&build_table(&columns), &[Step::Standardize(Margin::Columns)])
}

#[test]
#[ignore = "needs ../shared"]
fn mantel_and_protest_are_those_of_vegan() {
    let (cases, d) = (read_reference("tests"), read_bray_curtis("varespec"));
    let compute_soil_distances = |names| compute_distances(&read_soil(names), Index::Euclidean);
    for (case, method, y, control) in [
        ("pearson", Correlation::Pearson, compute_soil_distances(&[]), None),
        ("spearman", Correlation::Spearman, compute_soil_distances(&[]), None),
        ("kendall", Correlation::Kendall, compute_soil_distances(&[]), None),
        (
            "partial",
            Correlation::Pearson,
            compute_soil_distances(&["N", "P", "K"]),
            Some(compute_soil_distances(&["pH"])),
        ),
    ] {
        assert_statistic_matches(&cases[format!("mantel/{case}")], ("r", "perm24"), |design| {
            compute_mantel((d.clone(), y.clone(), control.clone()), method, design, &Silent)
                .unwrap()
        });
    }
    let chemistry = Array2::from_shape_vec((24, 2), read_soil(&["N", "Mo"]).to_dense()).unwrap();
    for (case, target, moving, stored) in [
        ("protest/dune", read_input("dune_fit"), read_input("dune_start"), "perm20"),
        ("protest/varespec_chem", read_input("varespec_fit"), chemistry, "perm24"),
    ] {
        assert_statistic_matches(&cases[case], ("correlation", stored), |design| {
            let actual = compute_protest(target.view(), moving.view(), design, &Silent).unwrap();
            assert_matches_reference([actual.sum_of_squares], &cases[case]["ss"]);
            actual.correlation
        });
    }
}

#[test]
#[ignore = "needs ../shared"]
fn dispersion_is_that_of_betadisper() {
    let (cases, d, groups) = (read_reference("tests"), read_bray_curtis("dune"), read_management());
    for (name, centre, tolerance) in
        [("centroid", Centre::Centroid, 1e-9), ("median", Centre::Median, 1e-5)]
    {
        for (suffix, adjust) in [("", false), ("/bias_adjust", true)] {
            let case = &cases[format!("betadisper/dune/{name}{suffix}")];
            let test = |design: &_| {
                compute_dispersion(
                    &d,
                    &groups,
                    DispersionOptions {
                        min_sample_count: 2,
                        centre,
                        bias_adjust: adjust,
                        pairwise: Some(Adjustment::None),
                    },
                    design,
                    &Silent,
                )
                .unwrap()
            };
            assert_test_matches("perm20", get_p_values(case), |design| {
                vec![test(design).outcome.p]
            });
            let actual = test(&read_permutations("perm20"));
            assert_p_values(actual.pairs.iter().map(|pair| pair.outcome.p), &case["pair_p"]);
            for (key, values) in [
                (
                    "pair_p_parametric",
                    actual
                        .pairs
                        .iter()
                        .flat_map(|pair| pair.result.unwrap().p_parametric)
                        .collect(),
                ),
                ("df", vec![actual.between.df as f64, actual.within.df as f64]),
                ("ss", vec![actual.between.sum_of_squares, actual.within.sum_of_squares]),
                ("F", vec![actual.f]),
                ("p_parametric", Vec::from_iter(actual.p_parametric)),
                ("distances", actual.distances.into_iter().flatten().collect()),
                ("group_means", actual.means.into_iter().flatten().collect()),
            ] {
                assert_within(tolerance, values, &flatten_numbers(&case[key]));
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn simper_is_that_of_vegan() {
    // vegan orders groups as they first appear.
    let levels = ["SF", "BF", "HF", "NM"];
    let management = read_variable("dune_env", "Management");
    let codes =
        management.labels().map(|cell| levels.iter().position(|&l| cell.as_deref() == Some(l)));
    let (groups, cases) = (Groups::new(&codes.collect::<Vec<_>>()), read_reference("tests"));
    let actual = compute_simper(
        &read_table("dune"),
        &groups,
        SimperTies::Ignore,
        &read_permutations("perm20"),
        &Silent,
    );
    for Contrast { groups: (a, b), overall, mut taxa, .. } in actual.unwrap() {
        let case = &cases["simper/dune"]["contrasts"][format!("{}_{}", levels[a], levels[b])];
        assert_matches_reference([overall], &case["overall"]);
        assert_matches_reference(taxa.iter().map(|taxon| taxon.cumulative), &case["cusum"]);
        assert_matches_reference(
            taxa.iter().map(|taxon| taxon.taxon_index as f64 + 1.0),
            &case["ord"],
        );
        taxa.sort_by_key(|taxon| taxon.taxon_index);
        assert_matches_reference(taxa.iter().map(|taxon| taxon.average), &case["average"]);
        assert_matches_reference(taxa.iter().map(|taxon| taxon.sd), &case["sd"]);
        assert_matches_reference(taxa.iter().map(|taxon| taxon.average / taxon.sd), &case["ratio"]);
        assert_matches_reference(taxa.iter().map(|taxon| taxon.abundance.0), &case["ava"]);
        assert_matches_reference(taxa.iter().map(|taxon| taxon.abundance.1), &case["avb"]);
        assert_p_values(taxa.iter().map(|taxon| taxon.p), &case["p"]);
    }
}
