//! `indval` and `bioenv`.

use crate::constrained::{create_directory, find_cell};
use crate::support::*;

const MEADOWS: &str = "meadows.csv --metadata meadows_env.csv";

#[test]
fn indicator_values_match_multipatt() {
    let directory = create_directory();
    directory.run(&format!("indval {MEADOWS} --group soil -o single"));
    directory.run("indval single --group soil --combinations -o combined");
    let [single, combined] =
        ["single", "combined"].map(|name| directory.read(&format!("{name}/indval.csv")));
    assert!(single.starts_with("taxon,group,specificity,fidelity,stat,p,p_adjusted\n"));
    // multipatt(x, env$soil, duleg = TRUE) of indicspecies, and the same without `duleg`.
    assert_near(find_cell(&single, "spAclay", "stat"), 0.694365074829, 1e-11, "stat");
    assert_near(find_cell(&single, "spBpeat", "specificity"), 0.641864773078, 1e-11, "specificity");
    assert_near(find_cell(&combined, "spAclay+sand", "stat"), 0.901929355604, 1e-11, "stat");
    assert!(find_cell(&single, "spI", "p_adjusted") < 0.05);
    assert_eq!(directory.run("plot single -o -"), directory.read("single/indval.svg"));
    assert_contains_all(
        &directory.read("combined/methods.txt"),
        &["combinations of up to 3", "false discovery rate"],
    );
    directory
        .assert_fails_with("indval single --group soil --transform standardize", &["negative"]);
}

#[test]
fn best_subsets_match_vegan() {
    let directory = create_directory();
    let result = directory
        .run_json(&format!("bioenv {MEADOWS} --variables depth,ph,shade --split-ties -o out"));
    let table = directory.read("out/bioenv.csv");
    assert!(table.starts_with("size,variables,correlation\n"));
    // bioenv(x, env[c("depth", "ph", "shade")])
    for (key, expected) in
        [("1ph", 0.4733318093428), ("2depth+ph", 0.5358702706682), ("3", 0.4313298248135)]
    {
        assert_near(find_cell(&table, key, "correlation"), expected, 1e-11, key);
    }
    assert_eq!(
        (&result["best"], &result["p"]),
        (&serde_json::json!(["depth", "ph"]), &0.001.into())
    );
    assert_eq!(directory.run("plot out -o -"), directory.read("out/bioenv.svg"));
    assert_contains_all(
        &directory.read("out/methods.txt"),
        &["Clarke & Ainsworth 1993", "allows for the selection"],
    );
    directory.assert_fails_with("bioenv out --variables depth,soil", &["soil is not numeric"]);
}
