//! What `report.html` says. `cargo xtask browser` tests how it behaves.

use crate::support::{TestDirectory, assert_contains_all};

/// The report of a run, with its apostrophes unescaped.
fn render_report(directory: &TestDirectory, flags: &str) -> String {
    directory.run(&format!("nmds ponds.csv --metadata ponds_env.csv {flags} -o map"));
    directory.read("map/report.html").replace("&#39;", "'")
}

#[test]
fn the_methods_give_filters_and_transformations_in_order() {
    let flags = "--exclude P02 --min-occurrence 12 --transform sqrt,max --seed 7 --group shade";
    let phrases = [
        "We dropped 1 sample excluded by id. We dropped 2 taxa",
        "square root transformation, followed by standardisation (each taxon divided by its maximum)",
        "Bray-Curtis dissimilarity (Bray",
        "in 2 dimensions by non-metric multidimensional scaling",
        concat!("used ordinate ", env!("CARGO_PKG_VERSION")),
        "20 random starts and one from principal coordinates (seed 7)",
        "Psychometrika 29",
        "Austral Ecology 26",
        "<h2>Tests of shade</h2>",
        "<p>1 sample excluded by id: P02.</p>",
    ];
    assert_contains_all(&render_report(&TestDirectory::new(), flags), &phrases);
}

#[test]
fn the_command_in_the_report_repeats_the_run_on_any_number_of_threads() {
    let directory = TestDirectory::new();
    let html = render_report(&directory, "--group shade -k 3 --distance jaccard --threads 1");
    let command = html.split_once("<pre>ordinate ").unwrap().1.split_once("</pre>").unwrap().0;
    directory.run(&format!("{command} --threads 3 -o again"));
    directory.assert_same_files("map", "again");
}

#[test]
fn only_a_doubtful_ordination_has_warnings() {
    let directory = TestDirectory::new();
    assert!(!render_report(&directory, "").contains("<h2>Warnings"));
    assert_contains_all(&render_report(&directory, "-k 1"), &["<h2>Warnings"]);
    assert_contains_all(
        &render_report(&directory, "--try 1 --maxit 1"),
        &["<h2>Warnings", "No other start repeated"],
    );
}

#[test]
fn a_degenerate_solution_is_reported_in_the_verdict_and_the_methods() {
    let directory = TestDirectory::new();
    let rows = directory.read("ponds.csv").replace('\n', ",0\n").replacen(",0\n", ",spK\n", 1);
    directory.write("apart.csv", rows + "odd,0,0,0,0,0,0,0,0,0,0,5\n");
    directory.run("nmds apart.csv -o map");
    let phrases = ["<h2>Warnings", "(odd)", "was degenerate", "values as well as their ranks"];
    assert_contains_all(&directory.read("map/report.html"), &phrases);
}

#[test]
fn the_report_can_be_left_out() {
    let directory = TestDirectory::new();
    directory.run("nmds ponds.csv --no-report -o map");
    assert!(!directory.path("map/report.html").exists());
}

#[test]
fn a_constrained_ordination_has_its_triplot_below_the_explorer() {
    let directory = TestDirectory::new();
    directory.run("cca ponds.csv --metadata ponds_env.csv --terms shade -o map");
    let figure = format!("<figure>{}<figcaption>Triplot.", directory.read("map/ordination.svg"));
    let page = directory.read("map/report.html");
    assert!(page.contains(r#"id="explorer""#) && page.contains(&figure));
}
