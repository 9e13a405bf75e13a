//! From a file to dissimilarities: `describe`, `transform`, `dist` and the selection flags.

use std::fs::File;

use serde_json::json;

use crate::support::*;

fn create_missing_cell_fixture() -> TestDirectory {
    let directory = TestDirectory::new();
    let gaps = directory
        .read("ponds.csv")
        .replace("P02,15,19,28", "P02,15,19,NA")
        .replace("P11,2,", "P11,NA,");
    directory.write("gaps.csv", gaps);
    directory
}

#[test]
fn dissimilarities_are_vegans() {
    let directory = create_missing_cell_fixture();
    for (arguments, expected) in load_vegan_values()["dist"].as_object().unwrap() {
        let actual = parse_numbers(&directory.run(&format!("dist {arguments}")), usize::MAX);
        assert_all_near(&actual[..6], &to_matrix(expected), 1e-9, arguments);
    }
}

#[test]
fn a_transformed_table_is_vegans_and_reads_back() {
    let directory = TestDirectory::new();
    let (out, err) =
        directory.run_with_status("transform ponds.csv --transform hellinger -o h.csv", 0);
    assert_eq!(out, "");
    assert_contains_all(&err, &["18 samples"]);
    assert_all_near(
        &directory.read_numbers("h.csv", 10),
        &to_matrix(&load_vegan_values()["hellinger"]),
        1e-9,
        "hellinger",
    );
    let piped = directory
        .create_command("transform - -q")
        .stdin(File::open(directory.path("h.csv")).unwrap())
        .output()
        .unwrap();
    assert_eq!((piped.stdout, piped.stderr), (directory.read("h.csv").into_bytes(), Vec::new()));
    directory.assert_fails_with("transform h.csv -o ./h.csv", &["overwrite"]);
}

#[test]
fn noshare_steps_across_samples_with_nothing_in_common() {
    let directory = TestDirectory::new();
    directory.write("chain.csv", "site,a,b,c\nx,1,0,0\ny,1,1,1\nz,0,0,3\n");
    assert_near(
        parse_numbers(&directory.run("dist chain.csv --noshare"), 3)[0][2],
        0.5 + 4.0 / 6.0,
        1e-12,
        "x to z",
    );
    assert_eq!(
        directory.run("dist --noshare chain.csv"),
        directory.run("dist chain.csv --noshare")
    );
}

#[test]
fn a_missing_cell_needs_a_decision() {
    let directory = create_missing_cell_fixture();
    directory.assert_fails_with(
        "nmds gaps.csv",
        &["P02", "spC", "--missing drop", "--missing zero", "--missing pairwise"],
    );
    assert_eq!(directory.run_json("nmds gaps.csv --missing pairwise")["samples"], 18);
    assert_eq!(directory.run_json("describe gaps.csv -o facts")["table"]["missing_cells"], 2);
    directory.assert_fails_with("nmds facts", &["P02", "spC"]);
}

#[test]
fn selection_keeps_ids_with_their_variables() {
    let directory = TestDirectory::new();
    let input = "ponds.csv --metadata ponds_env.csv";
    assert_eq!(
        directory.run_json(&format!("nmds {input} --where shade=open --exclude P01 -o map"))["samples"],
        13
    );
    let sites = directory.read("map/sites.csv");
    assert!(sites.starts_with("sample,NMDS1,NMDS2,goodness,depth,shade,farm\nP02,"));
    assert!(sites.lines().any(|row| row.starts_with("P09,") && row.ends_with(",8.8,open,F5")));
    directory
        .assert_fails_with(&format!("nmds {input} --where shade=opn"), &["opn", "open, shaded"]);
    directory.assert_fails_with(&format!("nmds {input} --exclude P99"), &["P99"]);
    directory.assert_fails_with(&format!("nmds {input} --min-richness 99"), &["no sample is left"]);
}

#[test]
fn describe_finds_empty_duplicate_and_disconnected_samples() {
    let directory = TestDirectory::new();
    directory.write("t.csv", "site,a,b,c,d,e\nv,1,2,0,0,0\nw,0,0,0,0,0\nx,1,2,0,0,0\ny,0,5,1,0,0\nz,0,0,0,0,7\nu,0,0,2,0,0\n");
    let phrases = &directory.run_json("describe t.csv -o facts")["table"];
    assert_eq!((&phrases["empty_samples"], &phrases["empty_taxa"]), (&json!(["w"]), &json!(["d"])));
    assert_eq!(phrases["duplicate_samples"], json!([["v", "x"]]));
    assert_eq!(phrases["group_sizes"], json!([4, 1]));
    assert_eq!(phrases["pairs_sharing_nothing"], 11);
    assert_near(to_number(&phrases["zero_share"]), 22.0 / 30.0, 1e-12, "zeros");
    assert_eq!(
        directory.read("facts/taxa.csv"),
        "taxon,frequency,total\na,2,2\nb,3,9\nc,2,3\nd,0,0\ne,1,7\n"
    );
    assert_contains_all(
        &directory.run("describe t.csv"),
        &["6 samples and 5 taxa", "v = x", "Outside the largest are: z"],
    );
    directory.run("dist t.csv -o d.csv");
    assert_eq!(directory.run_json("describe d.csv")["matrix"]["zero_pairs"], 1);
}

#[test]
fn completions_and_manual_know_the_flags() {
    let directory = TestDirectory::new();
    assert_contains_all(&directory.run("completions bash"), &["--trymax"]);
    assert_contains_all(&directory.run("man nmds"), &["trymax"]);
    directory.run("man -o pages");
    assert!(directory.list_files("pages").contains(&"ordinate-nmds.1".into()));
}
