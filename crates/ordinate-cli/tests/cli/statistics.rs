//! The permutation tests, against `data/analyses.R`. The metadata list the ponds in another order.

use serde_json::Value;

use crate::support::*;

pub const METADATA: &str = "--metadata ponds_env.csv";
const ZONES: &str = "ponds.csv --metadata zones.csv";

pub fn load_expected_values() -> Value {
    read_json(get_data_path("analyses.json"))
}

/// Numbers, with NaN for null.
pub fn to_numbers(values: &Value) -> Vec<f64> {
    values.as_array().unwrap().iter().map(|value| value.as_f64().unwrap_or(f64::NAN)).collect()
}

pub fn get_column(rows: &Value, name: &str) -> Vec<f64> {
    rows.as_array().unwrap().iter().map(|row| to_number(&row[name])).collect()
}

/// Checks a p value from 999 permutations against vegan's from many more.
#[track_caller]
pub fn assert_p_near(actual: &Value, expected: f64) {
    assert_near(
        to_number(actual),
        expected,
        0.001 + 4.0 * (expected * (1.0 - expected) / 999.0).sqrt(),
        "p",
    );
}

/// Checks the space-separated `keys` of a row.
#[track_caller]
fn assert_row_near(row: &Value, keys: &str, expected: &Value, tolerance: f64) {
    assert_eq!(keys.split(' ').count(), to_numbers(expected).len());
    for (key, expected) in keys.split(' ').zip(to_numbers(expected)) {
        match key {
            _ if expected.is_nan() => assert!(row[key].is_null(), "{key} of {row}"),
            "p" => assert_p_near(&row[key], expected),
            _ => assert_near(to_number(&row[key]), expected, tolerance, key),
        }
    }
}

#[track_caller]
fn assert_rows_near(rows: &Value, keys: &str, expected: &Value) {
    let (rows, expected) = (rows.as_array().unwrap(), expected.as_array().unwrap());
    assert_eq!(rows.len(), expected.len());
    rows.iter()
        .zip(expected)
        .for_each(|(row, expected)| assert_row_near(row, keys, expected, 1e-8));
}

/// Adds `zones.csv`: the metadata with three depth zones, coded as numbers.
fn create_zone_fixture() -> TestDirectory {
    let directory = TestDirectory::new();
    let line = |line: &str| match line.split(',').nth(1).unwrap().parse::<f64>() {
        Ok(depth) => format!("{line},{}\n", 1.0 + (depth / 3.5).floor()),
        Err(_) => format!("{line},zone\n"),
    };
    directory
        .write("zones.csv", directory.read("ponds_env.csv").lines().map(line).collect::<String>());
    directory
}

#[test]
fn permanova_is_that_of_adonis2() {
    let (directory, expected, keys) =
        (create_zone_fixture(), load_expected_values(), "df sum_of_squares r2 f p");
    let plots = ("--terms shade --plots farm".to_string(), expected["plots"].clone());
    for (flags, table) in
        expected["permanova"].as_object().unwrap().clone().into_iter().chain([plots])
    {
        assert_rows_near(
            &directory.run_json(&format!("permanova {ZONES} {flags}"))["permanova"],
            keys,
            &table,
        );
    }
    let pairs = &directory
        .run_json(&format!("permanova {ZONES} --terms zone --factor zone --pairwise -o r"))["pairwise"];
    assert_rows_near(pairs, "sum_of_squares r2 f p", &expected["pairwise"]);
    let p = get_column(pairs, "p");
    assert_eq!(get_column(pairs, "p_adjusted"), [2.0 * p[0], 3.0 * p[1], p[2].max(2.0 * p[0])]);
    assert!(
        directory.read("r/permanova.csv").starts_with("term,df,sum_of_squares,r2,f,p\nzone,2,")
    );
}

#[test]
fn the_output_says_how_variables_and_permutations_were_treated() {
    let directory = create_zone_fixture();
    let assert_prints = |flags: &str, phrases: &[&str]| {
        assert_contains_all(&directory.run(&format!("permanova {ZONES} {flags}")), phrases)
    };
    assert_prints(
        "--terms zone+shade",
        &[
            "zone is numeric. If its 3 values are codes of groups, give --factor zone",
            "shade is a factor with 2 levels: open (14), shaded (4)",
            "999 permutations of the 18 samples",
            "Df SumOfSqs R2 F Pr(>F)",
        ],
    );
    assert_prints(
        "--terms depth --strata farm",
        &["All 512 arrangements", "within levels of farm", "exact"],
    );
    assert_prints(
        "--terms farm --strata farm",
        &["cannot test what is constant within each stratum (farm)"],
    );
    assert_prints("--terms depth --plots farm", &["do not test what changes within plots (depth)"]);
    assert_prints(
        "--terms zone --factor zone --pairwise --permutations 19",
        &["no adjusted p can reach 0.05"],
    );
    assert_prints("--terms depth --permutations 0", &["no p values"]);
}

#[test]
fn dispersion_is_that_of_betadisper() {
    let directory = create_zone_fixture();
    for (flags, expected) in load_expected_values()["dispersion"].as_object().unwrap() {
        let result =
            directory.run_json(&format!("dispersion {ZONES} --group zone {flags} --pairwise -o r"));
        // vegan stops its search for a median early.
        assert_row_near(
            &result["dispersion"][0],
            "df sum_of_squares mean_square f p",
            &expected["test"],
            1e-4,
        );
        let actual: Vec<f64> = directory
            .read_numbers("r/dispersion_distances.csv", 2)
            .iter()
            .map(|row| row[1])
            .collect();
        assert_all_near(&[actual], &[to_matrix(&expected["distances"]).concat()], 1e-4, flags);
        assert_eq!(get_column(&result["pairwise"], "p_adjusted").len(), 3);
    }
}

#[test]
fn anosim_mrpp_and_simper_are_those_of_vegan() {
    let (directory, expected) = (create_zone_fixture(), load_expected_values());
    let anosim = directory.run_json(&format!("anosim {ZONES} --group shade"));
    assert_row_near(&anosim["anosim"][0], "r p", &expected["anosim"], 1e-8);
    let mrpp = directory.run_json(&format!("mrpp {ZONES} --group zone --weight-type 2"));
    assert_row_near(&mrpp["mrpp"][0], "a delta expected_delta p", &expected["mrpp"], 1e-8);
    let simper = &directory.run_json(&format!("simper {ZONES} --group shade"))["simper"];
    assert_rows_near(
        simper,
        "average sd ratio mean1 mean2 cumulative p",
        &expected["simper"]["table"],
    );
    assert_eq!(simper[0]["taxon"], expected["simper"]["taxa"][0]);
    directory.assert_fails_with(
        &format!("simper {ZONES} --group shade --distance jaccard"),
        &["only the plain Bray"],
    );
}

#[test]
fn mantel_matches_any_two_inputs_by_id() {
    let (directory, expected) = (create_zone_fixture(), load_expected_values());
    directory.run("dist ponds.csv -o bray.csv");
    directory.run("dist ponds_env.csv --columns depth --distance euclidean -o depth.csv");
    for inputs in [
        "ponds.csv --metadata ponds_env.csv --variables depth",
        "ponds.csv depth.csv --distance bray",
        "depth.csv bray.csv",
        "ponds.csv ponds_env.csv --columns2 depth --distance2 euclidean",
    ] {
        let result = directory.run_json(&format!("mantel {inputs} --method spearman"));
        assert_row_near(&result["mantel"][0], "r p", &expected["mantel"], 1e-8);
    }
    let partial = directory.run_json(&format!("mantel {ZONES} depth.csv --control-variables zone"));
    assert_row_near(&partial["mantel"][0], "r p", &expected["partial"], 1e-8);
    let both =
        directory.run_json("mantel ponds.csv ponds.csv --distance euclidean --transform sqrt");
    assert_near(to_number(&both["mantel"][0]["r"]), 1.0, 1e-12, "one method for both tables");
    directory.run("dist ponds.csv --exclude P07 -o fewer.csv");
    directory.assert_fails_with("mantel ponds.csv fewer.csv", &["no match in fewer.csv: P07"]);
    directory
        .assert_fails_with(&format!("mantel {ZONES} --variables shade"), &["shade is not numeric"]);
}

#[test]
fn samples_without_a_match_or_a_value_are_named() {
    let directory = TestDirectory::new();
    let env = directory.read("ponds_env.csv");
    directory.write("short.csv", env.replace("P09,", "P9x,"));
    directory.write("gaps.csv", env.replace("8.8,open", "8.8,NA"));
    directory.write("slip.csv", env.replace("8.8", "<0.1"));
    for command in ["permanova", "dispersion", "anosim", "mrpp", "simper"] {
        let line = |file: &str| format!("{command} ponds.csv --group shade --metadata {file}");
        directory.assert_fails_with(&line("short.csv"), &["P09"]);
        directory
            .assert_fails_with(&line("gaps.csv"), &["no value for shade: P09", "--missing drop"]);
        let dropped = directory.run_json(&line("gaps.csv --missing drop"));
        let excluded = directory.run_json(&line("ponds_env.csv --exclude P09"));
        assert_eq!(
            (&dropped["left_out"][0], &dropped[command]),
            (&"P09".into(), &excluded[command])
        );
    }
    directory.assert_fails_with(
        "permanova ponds.csv --metadata slip.csv --terms depth",
        &["P09 has '<0.1'"],
    );
}

#[test]
fn impossible_tests_are_refused_with_a_remedy() {
    let directory = TestDirectory::new();
    let assert_fails = |line: &str, phrase| {
        directory.assert_fails_with(&format!("{line} ponds.csv {METADATA}"), &[phrase])
    };
    assert_fails("permanova --terms dept", "The variables are depth, shade, farm");
    assert_fails("permanova --terms depth --factor dept", "no sample variable 'dept'");
    assert_fails("permanova --terms depth+", "cannot read the terms");
    assert_fails("permanova --pairwise --terms shade+farm", "one of shade, farm");
    assert_fails("permanova --pairwise --terms depth", "needs a factor");
    assert_fails("anosim --group depth", "its own value of depth");
    assert_fails("mrpp --group shade --where shade=open", "every sample has 'open'");
    assert_fails("anosim --group shade --strata depth", "nothing can be permuted");
    assert_fails("anosim --group shade --strata shade --plots farm", "more than one stratum");
    directory.write("holed.csv", ",a,b,c,d\na,0,1,NA,2\nb,1,0,3,1\nc,NA,3,0,2\nd,2,1,2,0\n");
    directory.assert_fails_with("pcoa holed.csv", &["none between a and c"]);
}

#[test]
fn an_ordination_with_groups_is_tested_on_its_own_dissimilarities() {
    let directory = TestDirectory::new();
    let map =
        directory.run_json(&format!("nmds ponds.csv {METADATA} --group shade --plots farm -o n"));
    for test in ["permanova", "dispersion"] {
        assert_eq!(
            map[test],
            directory.run_json(&format!("{test} n --group shade --plots farm -o t"))[test]
        );
        assert_eq!(
            directory.read(&format!("n/{test}.csv")),
            directory.read(&format!("t/{test}.csv"))
        );
    }
    let untransformed =
        directory.run_json(&format!("permanova ponds.csv {METADATA} --terms shade"));
    assert_ne!(map["permanova"][0]["f"], untransformed["permanova"][0]["f"]);
    assert_eq!(directory.run_json("rotate n --by depth")["permanova"], map["permanova"]);
    assert!(directory.run_json("nmds n --group shade --no-tests")["permanova"].is_null());
    assert_contains_all(
        &directory.run("nmds n --group depth"),
        &["not tested", "looks like a quantity"],
    );
    directory.write("gaps.csv", directory.read("ponds_env.csv").replace("8.8,open", "8.8,"));
    assert_contains_all(
        &directory.run("nmds n --metadata gaps.csv --group shade"),
        &["no value for shade: P09"],
    );
}

#[test]
fn unequal_dispersion_qualifies_permanova() {
    let directory = TestDirectory::new();
    let line = |i: u32| {
        let (group, radius, shift) = if i < 20 { ("tight", 0.1, 0.0) } else { ("loose", 3.0, 4.0) };
        let (x, y) = (f64::from(i).cos() * radius + shift, f64::from(i).sin() * radius);
        format!("s{i},{group},{x},{y},{}\n", radius * f64::from(i % 3))
    };
    directory
        .write("two.csv", "id,kind,x,y,z\n".to_string() + &(0..32).map(line).collect::<String>());
    let summary =
        directory.run("nmds two.csv --columns x:z --distance euclidean --group kind -o n");
    assert_contains_all(
        &summary,
        &["The groups differ", "dispersion is unequal too", "differ in size"],
    );
    assert_eq!(read_json(directory.path("n/result.json"))["dispersion_clouds_permanova"], true);
}

#[test]
fn every_analysis_gives_the_same_bytes_on_any_number_of_threads() {
    let directory = TestDirectory::new();
    for name in ["survey.csv", "survey_sites.csv"] {
        directory
            .write(name, std::fs::read(get_data_path("../../../../examples").join(name)).unwrap());
    }
    directory.run("pcoa survey.csv --metadata survey_sites.csv -o p");
    directory.run("pca p -o q");
    for line in [
        "pcoa p --correction cailliez",
        "pca p --scale",
        "cluster p",
        "permanova p --terms habitat*season+oxygen --pairwise season --permutations 199",
        "dispersion p --group habitat --pairwise",
        "anosim p --group habitat --plots site",
        "mrpp p --group season --strata site",
        "simper p --group season --permutations 49",
        "mantel p --variables oxygen --control-variables current",
        "envfit p --taxa --variables oxygen,habitat",
        "procrustes p q",
    ] {
        let printed = ["1", "3"]
            .map(|threads| directory.run(&format!("{line} --threads {threads} -o {threads}")));
        assert_eq!(printed[0], printed[1], "{line}");
        directory.assert_same_files("1", "3");
    }
}

#[test]
fn an_analysis_does_not_replace_the_ordination_that_it_reads() {
    let directory = TestDirectory::new();
    directory.run(&format!("nmds ponds.csv {METADATA} -o n"));
    for line in ["anosim n --group shade", "envfit n", "pca n/result.json", "mantel ponds.csv n"] {
        directory
            .assert_fails_with(&format!("{line} -o ./n"), &["would replace the result of `nmds`"]);
    }
    directory.run("pcoa n -o p");
    assert_eq!(directory.run_json("pcoa p -k 3 -o p")["k"], 3);
}
