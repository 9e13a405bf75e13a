//! The reference values from vegan and R in `../shared/reference`.

mod textbook;

use ordinate_core::{Metadata, Silent, Table, Triangle};
use ordinate_distance::{
    Distance, GowerOptions, MixedGower, PathMethod, Step, StepAcrossCriterion,
    count_disjoint_pairs, label_connected_components, step_across, transform_table,
};
use serde_json::{Map, Value};
use textbook::{build_table, flatten_numbers, read_columns};

fn read_cases(name: &str) -> Map<String, Value> {
    serde_json::from_value(textbook::read_reference(name)).unwrap()
}

fn create_unnamed_table(rows: usize, values: &[f64]) -> Table<'static> {
    Table::from_dense(vec![String::new(); rows], vec![String::new(); values.len() / rows], values)
}

/// A table under its name in the reference calls.
fn read_table(name: &str) -> Table<'static> {
    match name {
        "gradient" | "varespec_na" => {
            let values = &read_cases("inputs")[name]["values"];
            create_unnamed_table(values.as_array().unwrap().len(), &flatten_numbers(values))
        }
        "doubs" => {
            read_table("doubsspe").select_samples(&Vec::from_iter((0..30).filter(|&i| i != 7)))
        }
        "oak1" => {
            let oak = read_table("oak_species");
            oak.retain_taxa(&Vec::from_iter(oak.transpose().rows().map(|t| t.values.len() >= 3)))
        }
        _ => build_table(&read_columns(name)[1..]),
    }
}

fn apply_steps(table: &Table, steps: &str) -> Vec<f64> {
    let steps: Vec<Step> = steps.split(',').map(|step| step.parse().unwrap()).collect();
    transform_table(table, &steps, &Distance::default()).unwrap().table.to_dense()
}

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64, case: &str) {
    assert_eq!(actual.len(), expected.len(), "{case}");
    for (actual, expected) in actual.iter().zip(expected) {
        let close = (actual - expected).abs() <= tolerance * expected.abs().max(1.0);
        assert!(
            close || (actual.is_nan() && expected.is_nan()),
            "{case}: {actual}, not {expected}"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn indices_match_vegdist() {
    for (case, expected) in read_cases("vegdist") {
        let (data, method) = case.split_once('/').unwrap();
        let method = method.split('/').next().unwrap();
        let call = expected["call"].as_str().unwrap();
        let name = match method {
            "aitchison" => "aitchison:1",
            "robust.aitchison" if call.contains("impute=FALSE") => "robust.aitchison:zero",
            _ => method,
        };
        let index = name.parse().unwrap();
        let (binary, pairwise) = (call.contains("binary=TRUE"), call.contains("na.rm=TRUE"));
        let result = Distance { index, binary, pairwise }.prepare(&read_table(data));
        let is_invalid = match method {
            "mahalanobis" => data != "varechem",
            "chao" | "morisita" => data == "varespec",
            "cao" => data == "varespec" && !binary,
            _ => expected.get("r_fails").is_some(),
        };
        assert_eq!(result.is_err(), is_invalid, "{case}");
        if let Ok(prepared) = result {
            let tolerance = match method {
                "mountford" => 1e-4,
                "raup" | "mahalanobis" => 1e-9,
                _ => 1e-12,
            };
            let actual = Triangle::collect(&prepared).to_condensed();
            assert_close(&actual, &flatten_numbers(&expected["dist"]), tolerance, &case);
            let upper_bound = index.upper_bound().unwrap_or(f64::NAN);
            assert_close(&[upper_bound], &flatten_numbers(&expected["maxdist"]), 1e-12, &case);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn transformations_match_decostand() {
    for (case, expected) in read_cases("decostand") {
        let (data, method) = case.split_once('/').unwrap_or((&case, "max"));
        let steps = match method {
            "rclr/no_impute" => "rclr:missing".into(),
            "clr" | "alr" => format!("{method}:1"),
            "wisconsin_sqrt" => "sqrt,wisconsin".into(),
            "log10" => "log:10".into(),
            _ => method.replace("/margin1", ":rows").replace("/margin2", ":columns"),
        };
        let expected = flatten_numbers(&expected["value"]["values"]);
        assert_close(&apply_steps(&read_table(data), &steps), &expected, 1e-12, &case);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn standardized_penguins_are_penz() {
    let all = Metadata { variables: read_columns("penguins") };
    let complete = |&i: &usize| all.variables.iter().all(|column| !column.is_missing(i));
    let pen = all.select_samples(&Vec::from_iter((0..344).filter(complete)));
    let actual = apply_steps(&build_table(&pen.variables[2..6]), "standardize,shift");
    // `c(penz[1, ], penz[333, ])`
    let expected = [
        1.28001911277199,
        2.84374322132055,
        0.64213404083762,
        1.30399825421516,
        3.30976370588186,
        2.84374322132055,
        1.85505389575314,
        1.33504583169648,
    ];
    assert_close(&[&actual[..4], &actual[332 * 4..]].concat(), &expected, 1e-12, "penz");
}

#[test]
#[ignore = "needs ../shared"]
fn step_across_matches_stepacross() {
    for (case, expected) in read_cases("stepacross") {
        let parts: Vec<&str> = case.split('/').collect();
        let table = read_table(parts[0]);
        let bray = Distance::default().prepare(&table).unwrap();
        let stepped = |criterion, path: &str| {
            let actual =
                step_across(&bray, criterion, path.parse().unwrap(), &Silent).unwrap().triangle;
            assert_close(&actual.to_condensed(), &flatten_numbers(&expected["dist"]), 1e-12, &case);
        };
        match parts[1..] {
            ["bray"] => assert_eq!(
                count_disjoint_pairs(&table, &Silent).unwrap().count(),
                expected["n_no_shared"]
            ),
            ["components"] => {
                let labels = label_connected_components(&table).into_iter().map(|label| label + 1);
                assert_eq!(Value::from_iter(labels), expected["value"]);
            }
            ["disconnected"] => {
                // Sample 3 shares no taxon with any other, so no path reaches it. vegan's last
                // value, for samples 3 and 4, merely repeats that of samples 1 and 4.
                let mut expected = flatten_numbers(&expected["dist"]);
                assert_eq!(expected[5], expected[2]);
                expected[5] = f64::NAN;
                let actual = step_across(
                    &bray,
                    StepAcrossCriterion::Threshold(1.0),
                    PathMethod::Shortest,
                    &Silent,
                )
                .unwrap();
                assert_close(&actual.triangle.to_condensed(), &expected, 1e-12, &case);
            }
            [path, limit] => {
                stepped(StepAcrossCriterion::Threshold(limit.parse().unwrap()), path);
                if limit == "1" {
                    stepped(StepAcrossCriterion::NoSharedTaxa(&table), path);
                }
            }
            _ => panic!("unknown case {case}"),
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn mixed_gower_matches_daisy() {
    for (case, expected) in read_cases("gower") {
        let data = case.split('/').next().unwrap();
        let (mut metadata, mut options) =
            (Metadata { variables: read_columns(data) }, GowerOptions::default());
        match data {
            "dune_env" => drop(metadata.variables.remove(0)),
            "penguins" => {
                metadata.variables.truncate(7);
                metadata = metadata
                    .select_samples(&Vec::from_iter((0..12).chain(152..158).chain(269..280)));
            }
            _ => {
                let call = expected["call"].as_str().unwrap();
                metadata.variables.retain(|column| call.contains(&format!("\"{}\"", column.name)));
            }
        }
        if case.ends_with("ordered") {
            options.ordered.extend(["Moisture", "Manure", "Use"].map(|name| (name.into(), vec![])));
        } else if case.ends_with("weights") {
            let names = metadata.variables.iter().map(|column| column.name.clone());
            options.weights.extend(names.zip([2.0, 1.0, 1.0, 0.5, 3.0]));
        }
        let actual = Triangle::collect(&MixedGower::new(&metadata, &options).unwrap());
        assert_close(&actual.to_condensed(), &flatten_numbers(&expected["dist"]), 1e-12, &case);
    }
}
