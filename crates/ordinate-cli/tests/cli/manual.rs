//! The commands that the manual shows.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{TestDirectory, assert_contains_all, get_shared_path};

fn get_repository_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(name)
}

/// Runs the `ordinate` lines of a page's shell blocks in order, and gives their output.
fn run_page_commands(directory: &TestDirectory, page: &str) -> String {
    let text = fs::read_to_string(get_repository_path(page)).unwrap();
    let blocks = text.split("```").filter_map(|block| block.strip_prefix("sh\n"));
    let lines = blocks.flat_map(str::lines).filter_map(|line| line.strip_prefix("ordinate "));
    // What the shell would do is left out: comments, redirections and the home directory.
    let arguments = |line: &str| line.split(['#', '>']).next().unwrap().replace("~/", "");
    // Arguments are split at spaces, which a quoted formula does not need.
    let unquoted = |line: String| -> String {
        let part =
            |(index, part): (usize, &str)| part.replace(' ', if index % 2 == 0 { " " } else { "" });
        line.split(['\'', '"']).enumerate().map(part).collect()
    };
    lines.map(|line| directory.run(&unquoted(arguments(line)))).collect()
}

fn copy_shared_data(subdirectories: [&str; 2]) -> TestDirectory {
    let directory = TestDirectory::new();
    for file in
        subdirectories.into_iter().flat_map(|name| fs::read_dir(get_shared_path(name)).unwrap())
    {
        let file = file.unwrap();
        fs::copy(file.path(), directory.path("").join(file.file_name())).unwrap();
    }
    directory
}

/// A directory with the example survey, also under the names that the pages use for any table.
fn create_survey_fixture() -> TestDirectory {
    let directory = TestDirectory::new();
    fs::create_dir(directory.path("examples")).unwrap();
    let [table, sites] = ["survey.csv", "survey_sites.csv"].map(|name| {
        let text = fs::read_to_string(get_repository_path("examples").join(name)).unwrap();
        directory.write(&format!("examples/{name}"), &text);
        text
    });
    let measured = sites.lines().map(|line| {
        let cells: Vec<&str> = line.split(',').collect();
        format!("{},{}\n", cells[0], cells[4..].join(","))
    });
    directory.write("chemistry.csv", measured.collect::<String>());
    directory.write("new.csv", table.replace("-s", "-later-s").replace("-a", "-later-a"));
    let find = |i: usize| format!("s{},d{},t{},{}\n", i % 7, i % 2, i * i % 11, 1 + i % 5);
    let finds: String = (0..60).map(find).collect();
    directory.write("counts.csv", format!("site,date,species,count\n{finds}"));
    directory.write("sightings.csv", format!("plot,date,species,hour\n{finds}"));
    directory.write("table.csv", table);
    directory.write("sites.csv", sites);
    directory
}

#[test]
fn the_commands_of_every_page_run() {
    let pages =
        fs::read_dir(get_repository_path("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    let pages = pages.map(|name| format!("docs/{}", name.display()));
    let needs_data = |page: &str| matches!(page, "docs/examples.md" | "docs/studies.md");
    let pages = pages.filter(|page| page.ends_with(".md") && !needs_data(page));
    let output: String = pages
        .chain(["README.md".into()])
        .map(|page| run_page_commands(&create_survey_fixture(), &page))
        .collect();
    assert_contains_all(&output, &["nMDS of 120 samples and 40 taxa in 2 dimensions"]);
}

#[test]
fn every_counterpart_of_a_vegan_call_runs() {
    let (directory, text) = (
        create_survey_fixture(),
        fs::read_to_string(get_repository_path("docs/vegan.md")).unwrap(),
    );
    let calls =
        text.split("\n## ").nth(1).unwrap().lines().skip_while(|line| !line.starts_with("|-"));
    let commands =
        Vec::from_iter(calls.filter_map(|row| row.strip_suffix("` |")?.rsplit('`').next()));
    assert!(commands.len() > 20);
    for command in commands {
        directory.run(command);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_studies_go_from_raw_files_to_ordinations() {
    let directory = copy_shared_data(["data/microbiome", "data/portal"]);
    run_page_commands(&directory, "docs/studies.md");
    assert_contains_all(
        &directory.read("map/methods.txt"),
        &[
            "classified by a supplied taxonomy (taxonomy.qza)",
            "excluded 20 taxa assigned to mitochondria and chloroplast",
            "rooted tree of 770 tips in rooted-tree.qza",
            "samples with a total below the rarefaction depth of 1000",
            "rarefied each sample to a total of 1,000",
            "unweighted UniFrac distance (Lozupone & Knight 2005)",
        ],
    );
    assert_contains_all(
        &directory.read("streams/methods.txt"),
        &["benthicArea", "down to the family"],
    );
}

#[test]
#[ignore = "needs ../shared"]
fn the_worked_examples_give_their_figures() {
    let directory = copy_shared_data(["data/textbook", "data/portal"]);
    let output = run_page_commands(&directory, "docs/examples.md");
    assert_contains_all(
        &output,
        &["Stress 0.1757", "Stress 0.0861", "Stress 0.1642", "Stress 0.1617"],
    );
    for figure in ["orders", "penguins", "oak", "fish", "neon"] {
        assert!(fs::read(directory.path(&format!("{figure}.pdf"))).unwrap().starts_with(b"%PDF"));
    }
}
