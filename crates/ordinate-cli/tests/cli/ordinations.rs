//! `pcoa`, `pca`, `cluster`, `envfit` and `procrustes`, against `data/analyses.R`.

use crate::statistics::{METADATA, assert_p_near, get_column, load_expected_values, to_numbers};
use crate::support::*;

#[test]
fn pcoa_is_that_of_cmdscale() {
    let (directory, expected) = (TestDirectory::new(), load_expected_values());
    let result = directory.run_json("pcoa ponds.csv -o p");
    assert_same_configuration(
        &directory.read_numbers("p/sites.csv", 2),
        &to_matrix(&expected["pcoa"]["points"]),
        1e-8,
        "sites",
    );
    for (actual, reference_key) in [("eigenvalues", "eigenvalues"), ("goodness_of_fit", "fit")] {
        assert_all_near(
            &[to_numbers(&result[actual])],
            &[to_numbers(&expected["pcoa"][reference_key])],
            1e-8,
            actual,
        );
    }
    assert_contains_all(
        &directory.run("pcoa p"),
        &["not Euclidean", "negative eigenvalues sum to", "PCoA1"],
    );
    for (name, constant) in ["lingoes", "cailliez"].iter().zip(to_numbers(&expected["constants"])) {
        let result = directory.run_json(&format!("pcoa ponds.csv --correction {name}"));
        assert_near(to_number(&result["constant"]), constant, 1e-8, name);
        assert_eq!(result["lowest_eigenvalue"], 0.0);
    }
    assert_contains_all(&directory.run("pcoa ponds.csv -k 50"), &["of the 50 axes asked for"]);
}

#[test]
fn pca_is_that_of_rda() {
    let directory = TestDirectory::new();
    for (flags, expected) in load_expected_values()["pca"].as_object().unwrap() {
        let result = directory.run_json(&format!("pca ponds.csv {flags} -o p"));
        assert_all_near(
            &[to_numbers(&result["eigenvalues"])],
            &[to_numbers(&expected["eigenvalues"])],
            1e-8,
            flags,
        );
        // Sites and species flip together.
        let actual =
            [directory.read_numbers("p/sites.csv", 2), directory.read_numbers("p/species.csv", 2)]
                .concat();
        assert_same_configuration(
            &actual,
            &[to_matrix(&expected["sites"]), to_matrix(&expected["species"])].concat(),
            1e-8,
            flags,
        );
    }
    assert_contains_all(
        &directory.run_with_status("pca ponds.csv --distance bray", 2).1,
        &["ordinate pcoa"],
    );
    directory.run("dist ponds.csv -o d.csv");
    directory.assert_fails_with("pca d.csv", &["PCA needs a table"]);
}

#[test]
fn a_tree_is_that_of_hclust_and_its_groups_serve_as_metadata() {
    let (directory, expected) = (TestDirectory::new(), &load_expected_values()["cluster"]);
    let result = directory.run_json("cluster ponds.csv --method ward.D2 -k 3 -o c");
    assert_all_near(
        &directory.read_numbers("c/merges.csv", 3),
        &to_matrix(&expected["merges"]),
        1e-8,
        "merges",
    );
    assert_near(
        to_number(&result["cophenetic_correlation"]),
        to_number(&expected["cophenetic"]),
        1e-8,
        "r",
    );
    let widths = to_numbers(&expected["widths"]);
    assert_all_near(
        &[get_column(&result["silhouettes"], "mean_width")],
        std::slice::from_ref(&widths),
        1e-8,
        "widths",
    );
    for (line, group) in
        directory.read("c/clusters.csv").lines().skip(1).zip(to_numbers(&expected["groups"]))
    {
        assert!(line.contains(&format!(",C{group},")), "{line}");
    }
    assert_eq!(directory.read("c/tree.nwk").matches('P').count(), 18);

    let best = (2..).zip(widths).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0;
    assert_eq!(directory.run_json("cluster ponds.csv --method ward")["k"], best);
    let below_the_last_two = directory.read_numbers("c/merges.csv", 3)[14][2];
    assert_eq!(
        directory.run_json(&format!("cluster c --method ward --height {below_the_last_two}"))["k"],
        3
    );
    for input in ["c", "ponds.csv --metadata c/clusters.csv"] {
        assert_eq!(
            directory.run_json(&format!("permanova {input} --terms cluster"))["permanova"][0]["df"],
            2
        );
    }
    directory.assert_fails_with("cluster ponds.csv -k 19", &["18 samples cannot be cut into 19"]);
}

#[test]
fn fitted_variables_are_those_of_envfit() {
    let (directory, expected) = (TestDirectory::new(), &load_expected_values()["envfit"]);
    directory.run("pcoa ponds.csv -o p");
    let result = directory.run_json(&format!("envfit p {METADATA} -o e"));
    let (depth, shade) = (&result["vectors"][0], &result["factors"][0]);
    let (arrow, factor) = (to_numbers(&expected["arrow"]), to_numbers(&expected["factor"]));
    let actual = ["PCoA1", "PCoA2", "r2"].map(|key| to_number(&depth[key]).abs());
    assert_all_near(&[actual.to_vec()], &[arrow[..3].to_vec()], 1e-8, "depth");
    assert_near(to_number(&shade["r2"]), factor[0], 1e-8, "shade");
    assert_p_near(&depth["p"], arrow[3]);
    assert_p_near(&shade["p"], factor[1]);
    let centroid = |index: usize| {
        ["PCoA1", "PCoA2"].map(|key| to_number(&result["centroids"][index][key])).to_vec()
    };
    assert_same_configuration(
        &vec![centroid(0), centroid(1)],
        &to_matrix(&expected["centroids"]),
        1e-8,
        "centroids",
    );
    assert_eq!(directory.read_numbers("e/sites.csv", 2), directory.read_numbers("p/sites.csv", 2));

    let mut shares = to_numbers(&expected["taxa"]);
    shares.sort_by(|a, b| b.total_cmp(a));
    assert_all_near(
        &[get_column(&directory.run_json("envfit p --taxa")["vectors"], "r2")],
        &[shares],
        1e-8,
        "taxa",
    );
    directory.run("pcoa ponds.csv -k 4 -o four");
    let first_two =
        directory.run_json(&format!("envfit four {METADATA} --variables depth --axes 1,2"));
    assert_near(to_number(&first_two["vectors"][0]["r2"]), arrow[2], 1e-8, "two of four axes");
    directory.assert_fails_with("envfit p", &["no variable to fit", "--metadata"]);
    directory.assert_fails_with(&format!("envfit p {METADATA} --axes 3"), &["no axis 3"]);
}

#[test]
fn envfit_drops_missing_values_for_each_variable() {
    let directory = TestDirectory::new();
    directory.run("nmds ponds.csv -o n");
    directory.write("gaps.csv", directory.read("ponds_env.csv").replace("P09,8.8", "P09,"));
    directory.assert_fails_with(
        "envfit n --metadata gaps.csv",
        &["no value for depth: P09", "--missing drop"],
    );
    assert_contains_all(
        &directory.run("envfit n --metadata gaps.csv --missing drop -o e"),
        &["Left out", "P09"],
    );
    let (gapped, whole) = (
        read_json(directory.path("e/result.json")),
        directory.run_json(&format!("envfit n {METADATA}")),
    );
    assert_eq!(
        (&gapped["vectors"][0]["samples"], &gapped["factors"]),
        (&17.into(), &whole["factors"])
    );
}

#[test]
fn procrustes_matches_samples_by_id() {
    let (directory, expected) = (TestDirectory::new(), &load_expected_values()["procrustes"]);
    directory.run("pcoa ponds.csv -o p");
    directory.run("pca ponds.csv --transform hellinger -o h");
    let sites = directory.read("h/sites.csv");
    let lines: Vec<&str> = sites.lines().take(1).chain(sites.lines().rev().take(18)).collect();
    directory.write("reversed.csv", lines.join("\n"));
    for second in ["h", "reversed.csv"] {
        let (result, test) = (
            directory.run_json(&format!("procrustes p {second} -o r")),
            to_numbers(&expected["test"]),
        );
        assert_near(to_number(&result["sum_of_squares"]), to_number(&expected["ss"]), 1e-8, second);
        assert_near(to_number(&result["procrustes"][0]["m2"]), test[0], 1e-8, second);
        assert_p_near(&result["procrustes"][0]["p"], test[2]);
        assert_all_near(
            &directory.read_numbers("r/residuals.csv", 1),
            &to_matrix(&expected["residuals"]),
            1e-8,
            second,
        );
    }
    let symmetric = directory.run_json("procrustes reversed.csv p --symmetric -o r");
    assert_near(
        to_number(&symmetric["sum_of_squares"]),
        to_numbers(&expected["test"])[0],
        1e-8,
        "symmetric",
    );
    for row in directory.read_numbers("r/residuals.csv", 5) {
        assert_near(compute_distance(&row[1..3], &row[3..]), row[0], 1e-12, "a residual");
    }
    directory.run("pcoa ponds.csv --exclude P04 -k 3 -o fewer");
    directory
        .assert_fails_with("procrustes p fewer", &["no match in fewer: P04", "--missing drop"]);
    assert_contains_all(
        &directory.run("procrustes p fewer --missing drop"),
        &["P04", "2 and 3 axes"],
    );
    assert_contains_all(&directory.run("procrustes fewer p"), &["only p has: P04"]);
}
