//! `rda`, `cca`, `dbrda` and `varpart`.

use std::collections::HashMap;
use std::fs;

use serde_json::Value;

use crate::support::*;

const MEADOWS: &str = "meadows.csv --metadata meadows_env.csv";
const SURVEY: &str = "survey.csv --metadata survey_sites.csv";

pub fn create_directory() -> TestDirectory {
    let directory = TestDirectory::new();
    for name in ["meadows.csv", "meadows_env.csv"] {
        fs::copy(get_data_path("constrained").join(name), directory.path(name)).unwrap();
    }
    for name in ["survey.csv", "survey_sites.csv"] {
        fs::copy(get_data_path("../../../../examples").join(name), directory.path(name)).unwrap();
    }
    directory
}

/// Returns the number in `column` of the row whose first one or two cells spell `row_key`.
pub fn find_cell(csv: &str, row_key: &str, column: &str) -> f64 {
    let mut rows = csv.lines().map(|line| Vec::from_iter(line.split(',')));
    let index = rows.next().unwrap().iter().position(|name| *name == column);
    let row = rows.find(|row| row[0] == row_key || row[..2].concat() == row_key);
    let (row, index) =
        row.zip(index).unwrap_or_else(|| panic!("no {column} of {row_key} in:\n{csv}"));
    row[index].parse().unwrap_or_else(|_| panic!("{column} of {row_key} is {}", row[index]))
}

/// Runs the commands of a file that `data/constrained/vegan.R` wrote, and checks every value.
fn assert_matches_vegan(file_name: &str) {
    let (directory, text) = (
        create_directory(),
        fs::read_to_string(get_data_path("constrained").join(file_name)).unwrap(),
    );
    let (mut command, mut files) = ("", HashMap::new());
    for line in text.lines() {
        let [file, row_key, column, expected] = Vec::from_iter(line.split('\t'))[..] else {
            command = line;
            let permutations = if line.contains("--forward") { 999 } else { 9 };
            directory
                .run(&format!("{line} --permutations {permutations} --no-report --force -o out"));
            files = directory
                .list_files("out")
                .into_iter()
                .filter(|name| name != "stored.zip")
                .map(|name| (name.clone(), directory.read(&format!("out/{name}"))))
                .collect();
            continue;
        };
        let mut actual = match file {
            "result.json" => {
                to_number(&serde_json::from_str::<Value>(&files[file]).unwrap()[column])
            }
            _ => find_cell(&files[file], row_key, column),
        };
        if column.ends_with(|c: char| c.is_ascii_digit()) && !column.ends_with("r2") {
            let first_id = files["sites.csv"].lines().nth(1).unwrap().split(',').next().unwrap();
            actual *= find_cell(&files["sites.csv"], first_id, column).signum();
        }
        let expected: f64 = expected.parse().unwrap();
        assert_near(
            actual,
            expected,
            1e-9 * expected.abs().max(1.0),
            &format!("{command}: {line}"),
        );
    }
    assert!(text.lines().count() > 400);
}

fn list_p_values(rows: &Value) -> Vec<(&str, f64)> {
    let tested = rows
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|row| Some((row["term"].as_str()?, row["p"].as_f64()?)));
    tested.collect()
}

#[test]
fn statistics_match_vegan() {
    assert_matches_vegan("meadows.tsv");
}

#[test]
#[ignore = "needs ../shared"]
fn statistics_match_vegan_on_shared_textbook_tables() {
    assert_matches_vegan("textbook.tsv");
}

#[test]
fn the_adjusted_r2_of_cca_matches_vegan_within_its_permutation_error() {
    let directory = create_directory();
    // RsquareAdj(cca(...), permutations = 4999)
    for (model, expected, tolerance) in
        [("soil+ph+use", 0.4513, 0.004), ("ph+use --condition soil", 0.2505, 0.001)]
    {
        let result = directory.run_json(&format!("cca {MEADOWS} --terms {model}"));
        assert_near(to_number(&result["adjusted_r2"]), expected, tolerance, model);
    }
    // varpart(x, ~ ph + use, ~ soil, chisquare = TRUE, permutations = 3999)
    let result =
        directory.run_json(&format!("varpart {MEADOWS} --method cca --set ph+use --set soil"));
    for (index, expected) in [0.2507, 0.2571, -0.0030, 0.4952].into_iter().enumerate() {
        assert_near(
            to_number(&result["fractions"][index]["adjusted_r2"]),
            expected,
            0.001,
            "fraction",
        );
    }
}

#[test]
fn p_values_of_dbrda_are_those_of_permanova() {
    let directory = create_directory();
    // These variables have no effect, so that p is not the smallest attainable.
    let rows = (0..24).map(|i| format!("M{:02},p{},h{},v{}\n", i + 1, i / 2, i / 12, i % 2));
    directory.write("plots.csv", format!("id,plot,half,visit\n{}", String::from_iter(rows)));
    for model in [
        format!("{MEADOWS} --terms shade+use+depth"),
        format!("{MEADOWS} --terms shade+use+depth --by margin"),
        format!("{MEADOWS} --terms shade+use --strata soil"),
        "meadows.csv --metadata plots.csv --terms half+visit --plots plot".into(),
        format!("{SURVEY} --terms habitat*season --plots site --permutations 199"),
    ] {
        let [dbrda, permanova] =
            ["dbrda", "permanova"].map(|command| directory.run_json(&format!("{command} {model}")));
        let (mut actual, mut expected) =
            (list_p_values(&dbrda["anova"]), list_p_values(&permanova["permanova"]));
        [&mut actual, &mut expected].into_iter().for_each(|rows| rows.sort_by_key(|row| row.0));
        assert_eq!(actual, expected, "{model}");
        for row in dbrda["anova"].as_array().unwrap().iter().filter(|row| row["f"].is_number()) {
            let other = permanova["permanova"]
                .as_array()
                .unwrap()
                .iter()
                .find(|other| other["term"] == row["term"]);
            assert_near(to_number(&row["f"]), to_number(&other.unwrap()["f"]), 1e-8, &model);
        }
    }
}

#[test]
fn rda_is_dbrda_of_euclidean_distances_in_every_test() {
    let directory = create_directory();
    // The subset of the survey has more taxa than samples.
    for input in [MEADOWS.to_string(), format!("{SURVEY} --where season=spring --where oxygen>9")] {
        let terms =
            if input == MEADOWS { "shade+use --condition soil" } else { "current+phosphorus" };
        let rda = directory.run_json(&format!("rda {input} --terms {terms}"));
        let dbrda =
            directory.run_json(&format!("dbrda {input} --terms {terms} --distance euclidean"));
        let [rda, dbrda] = [&rda, &dbrda].map(|result| {
            Vec::from_iter(list_p_values(&result["tests"]).into_iter().map(|row| row.1))
        });
        assert_eq!((rda.len(), &rda), (7, &dbrda));
    }
}

#[test]
fn results_do_not_depend_on_threads_and_reopen_whole() {
    let directory = create_directory();
    for (command, model, figure) in [
        ("rda", "--terms oxygen+habitat --forward", "ordination.svg"),
        ("cca", "--terms habitat+season --plots site", "ordination.svg"),
        ("dbrda", "--terms oxygen --condition season", "ordination.svg"),
        ("varpart", "--set water=oxygen,current --set habitat --set season", "venn.svg"),
    ] {
        for threads in [1, 3] {
            directory.run(&format!("{command} {SURVEY} {model} --permutations 99 --threads {threads} -o {command}{threads}"));
        }
        directory.assert_same_files(&format!("{command}1"), &format!("{command}3"));
        assert_eq!(
            directory.run(&format!("plot {command}1 -o -")),
            directory.read(&format!("{command}1/{figure}"))
        );
        assert_contains_all(
            &directory.read(&format!("{command}1/methods.txt")),
            &["99 permutations", "References"],
        );
        assert!(directory.read(&format!("{command}1/report.html")).contains("<svg"));
    }
    assert_contains_all(&directory.read("rda1/ordination.svg"), &["RDA1 (", "Scaling 2"]);
    assert_contains_all(
        &directory.read("cca1/methods.txt"),
        &["residualised predictors", "twice the smaller"],
    );
    let stored = directory.run_json("varpart dbrda1 --set oxygen --set season --permutations 0");
    assert_eq!(stored["method"], "dbrda");
    let conditional =
        directory.run_json("dbrda dbrda1 --terms oxygen --condition season --permutations 0");
    assert_near(
        to_number(&stored["fractions"][0]["adjusted_r2"]),
        to_number(&conditional["adjusted_r2"]),
        1e-12,
        "[a]",
    );
}

#[test]
fn a_large_dbrda_matches_rda_under_any_memory_limit() {
    let directory = TestDirectory::new();
    let (mut table, mut variables) = ("id,a,b,c,d\n".to_string(), "id,depth\n".to_string());
    for i in 0..1500 {
        table += &format!("s{i},{},{},{},{}\n", i * i % 31, i * i % 53 % 17, 1 + i % 5, i * i % 7);
        variables += &format!("s{i},{}\n", f64::from(i * 37 % 101) / 10.0);
    }
    directory.write("large.csv", table);
    directory.write("depths.csv", variables);
    let arguments =
        "large.csv --metadata depths.csv --terms depth -k 3 --permutations 399 --no-report";
    let rda = directory.run_json(&format!("rda {arguments} -o rda"));
    let dbrda = directory.run_json(&format!("dbrda {arguments} --distance euclidean -o cached"));
    // The triangle has 9 MB.
    directory.run(&format!("dbrda {arguments} --distance euclidean --max-memory 15M -o streamed"));
    directory.assert_same_files("cached", "streamed");
    assert_eq!((&rda["all_eigenvalues"], &dbrda["all_eigenvalues"]), (&true.into(), &false.into()));
    assert_eq!(list_p_values(&rda["anova"]), list_p_values(&dbrda["anova"]));
    for file in ["sites", "species"] {
        let [actual, expected] =
            ["cached", "rda"].map(|name| directory.read_numbers(&format!("{name}/{file}.csv"), 3));
        assert_same_configuration(&actual, &expected, 1e-7, file);
    }
}

#[test]
fn collinear_and_constant_terms_are_named() {
    let directory = create_directory();
    let variables = directory.read("meadows_env.csv");
    let extend_line = |(index, line): (usize, &str)| match index {
        0 => format!("{line},year,near\n"),
        _ => format!(
            "{line},2020,{}\n",
            line.split(',').nth(1).unwrap().parse::<f64>().unwrap() + 0.01 * (index % 3) as f64
        ),
    };
    directory.write(
        "meadows_env.csv",
        variables.lines().enumerate().map(extend_line).collect::<String>(),
    );
    let result = directory.run_json(&format!("rda {MEADOWS} --terms depth+feet+year+near"));
    assert_eq!(result["aliased"], serde_json::json!(["feet", "year"]));
    let (output, errors) =
        directory.run_with_status(&format!("cca {MEADOWS} --terms depth+feet+year+near"), 0);
    assert_contains_all(
        &(output + &errors),
        &[
            "constant were not fitted: year",
            "No test is possible for feet: aliased",
            "exceeds 10 for depth and near",
        ],
    );
    directory.assert_fails_with(
        &format!("rda {MEADOWS} --terms year"),
        &["year cannot explain any variation"],
    );
    directory.assert_fails_with(
        &format!("dbrda {MEADOWS} --terms feet --condition depth"),
        &["feet cannot explain"],
    );
    directory.assert_fails_with(
        &format!("varpart {MEADOWS} --set depth --set year"),
        &["year cannot explain"],
    );
}

#[test]
fn invalid_models_are_refused_with_a_remedy() {
    let directory = create_directory();
    for (arguments, phrases) in [
        ("rda --terms soil*depth*ph*shade+use", &["24 columns", "24 samples", "fewer terms"][..]),
        ("cca --terms soil/use", &["--terms", "--plots use"]),
        ("rda --terms depth+Condition(soil)", &["--condition"]),
        ("rda --terms depth --condition soil+", &["--condition", "the name of a variable"]),
        ("rda --terms depth --distance bray", &["dbrda"]),
        ("rda --terms depth --forward --permutations 0", &["forward selection"]),
        ("varpart --set depth", &["from 2 to 4 sets"]),
    ] {
        let output = directory.create_command(&format!("{arguments} {MEADOWS}")).output().unwrap();
        assert!(matches!(output.status.code(), Some(1 | 2)), "{arguments}");
        assert_contains_all(&String::from_utf8_lossy(&output.stderr), phrases);
    }
}

#[test]
fn samples_without_values_are_refused_or_dropped() {
    let directory = create_directory();
    let variables = directory.read("meadows_env.csv");
    let depth = variables.lines().nth(3).unwrap().split(',').nth(1).unwrap();
    directory.write("gaps.csv", variables.replace(&format!("M03,{depth},"), "M03,NA,"));
    let command = "cca meadows.csv --metadata gaps.csv --terms depth+soil";
    directory.assert_fails_with(command, &["no value for depth: M03", "--missing drop"]);
    let result = directory.run_json(&format!("{command} --missing drop -o dropped"));
    assert_eq!(
        (&result["samples"], &result["warnings"][0]["code"]),
        (&23.into(), &"excluded_missing".into())
    );
    directory.run(&format!("{command} --exclude M03 -o excluded"));
    assert_eq!(directory.read("dropped/sites.csv"), directory.read("excluded/sites.csv"));

    directory.write("empty.csv", directory.read("meadows.csv") + "M25" + &",0".repeat(12) + "\n");
    directory.run("cca empty.csv -o with_empty");
    directory.run("cca meadows.csv -o without");
    assert_eq!(directory.read("with_empty/sites.csv"), directory.read("without/sites.csv"));
    assert_contains_all(
        &directory.read("with_empty/methods.txt"),
        &["dropped 1 sample", "correspondence analysis (CA;"],
    );
}

#[test]
fn a_model_with_an_unreplicated_plot_term_has_no_p_value() {
    let result =
        create_directory().run_json(&format!("rda {MEADOWS} --terms soil+depth --plots soil"));
    assert_eq!(result["tests"][0]["untestable"]["code"], "no_replication");
    assert_eq!(
        Vec::from_iter(list_p_values(&result["anova"]).into_iter().map(|row| row.0)),
        ["depth"]
    );
}

#[test]
fn forward_selection_does_not_start_without_a_significant_global_test() {
    let result = create_directory().run_json(&format!("rda {MEADOWS} --terms shade+use --forward"));
    assert_eq!(result["forward"]["stop_reason"], "global_test");
    assert_eq!((&result["terms"], &result["r2"]), (&serde_json::json!([]), &Value::Null));
}

#[test]
fn names_of_r_functions_suggest_their_commands() {
    let directory = TestDirectory::new();
    for (name, command) in [
        ("adonis2", "permanova"),
        ("metaMDS", "nmds"),
        ("capscale", "dbrda"),
        ("ordisurf", "plot --surface"),
    ] {
        let errors = directory.run_with_status(&format!("{name} ponds.csv"), 2).1;
        assert_contains_all(
            &errors,
            &[&format!("the equivalent of {name} is 'ordinate {command}'")],
        );
    }
}
