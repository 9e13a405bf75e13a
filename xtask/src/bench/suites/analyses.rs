//! Permutation tests, PCoA and clustering. The `algae` rows use precomputed dissimilarities.

use crate::bench::case::Case;
use crate::bench::comparison::Comparison;
use crate::bench::comparison::Target::{Gigabytes, Speedup};

const IN_MEMORY_TABLE: &str = "On `algae`, in memory";
const ALGAE: &str = "@neon/algae.csv.gz --metadata @neon/algae_samples.csv.gz \
                     --ready @bray/neon/algae.csv.gz --in-memory";

/// Task, flags, peer packages and target speed-up.
const TASKS: [(&str, &str, &str, f64); 12] = [
    ("permanova", "--terms domain --permutations 999", "skbio vegan", 5.0),
    ("mantel", "--variables latitude,longitude --permutations 999", "skbio vegan", 5.0),
    (
        "mantel",
        "--variables latitude,longitude --method spearman --permutations 99",
        "skbio vegan",
        5.0,
    ),
    ("anosim", "--group domain --permutations 99", "skbio vegan", 5.0),
    ("dispersion", "--group domain --permutations 999", "vegan skbio", 5.0),
    ("mrpp", "--group domain --permutations 999", "vegan", 5.0),
    ("simper", "--group waterBody --permutations 9", "vegan", 5.0),
    ("pcoa", "", "skbio", 1.0),
    ("cluster", "--method single", "scipy", 1.0),
    ("cluster", "--method complete", "scipy", 1.0),
    ("cluster", "--method average", "scipy", 1.0),
    ("cluster", "--method ward", "scipy", 1.0),
];

/// The tests whose memory is linear in the table, with their flags. The triangle would take 7.4 GB.
const LINEAR_MEMORY_TESTS: [(&str, &str); 5] = [
    ("permanova", "--terms domain --permutations 999"),
    ("dispersion", "--group domain --type centroid"),
    ("mrpp", "--group domain --permutations 99"),
    ("anosim", "--group domain --permutations 99"),
    ("mantel", "--variables latitude,longitude --permutations 99"),
];
const MAX_LINEAR_GIGABYTES: f64 = 1.0;

pub fn create_cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (task, flags, packages, speedup) in TASKS {
        let job = format!("{task} {ALGAE} {flags}");
        let comparison = Comparison::new(format!("library {job}"), &[Speedup(speedup)])
            .with_peers(packages, &job);
        // vegan needs minutes for the tests that Python lacks or runs more slowly.
        let comparison =
            if packages.starts_with("vegan") { comparison.with_peer_timeout() } else { comparison };
        cases.push(
            comparison
                .into_case(IN_MEMORY_TABLE, format!("`{}`", format!("{task} {flags}").trim())),
        );
    }
    let tests = LINEAR_MEMORY_TESTS.map(|(command, flags)| {
        (command, format!("--metadata @neon/mosquitoes_samples.csv.gz {flags}"))
    });
    for (command, flags) in [("pcoa", String::new())].into_iter().chain(tests) {
        let job = format!("ordinate {command} @neon/mosquitoes.csv.gz {flags} -o @out");
        let comparison = Comparison::new(job, &[Gigabytes(MAX_LINEAR_GIGABYTES)]);
        cases.push(comparison.into_case("On `mosquitoes`, as a whole process", command));
    }
    cases.push(create_split_plot_case());
    cases.extend(create_whole_process_cases());
    cases
}

fn create_whole_process_cases() -> [Case; 2] {
    const TABLE: &str = "On `macroinvertebrates`, as a whole process";
    let input = "@neon/macroinvertebrates.csv.gz \
                 --metadata @neon/macroinvertebrates_samples.csv.gz --permutations 999";
    let permanova = format!("permanova {input} --terms domain*habitatType");
    [
        Comparison::new(format!("ordinate {permanova} -o @out"), &[Speedup(20.0)])
            .with_peers("vegan", &format!("{permanova} --scaled"))
            .into_case(TABLE, "permanova with an interaction"),
        // vegan holds a value for each pair and taxon, which does not fit in memory.
        Comparison::new(
            format!("ordinate simper {input} --group waterBody -o @out"),
            &[Gigabytes(0.2)],
        )
        .into_case(TABLE, "simper"),
    ]
}

/// `domain` is constant within each site, and `habitatType` varies within sites.
fn create_split_plot_case() -> Case {
    let task = "permanova @neon/macroinvertebrates.csv.gz \
                --metadata @neon/macroinvertebrates_samples.csv.gz \
                --terms domain*habitatType --plots siteID --permutations 999";
    Comparison::new(format!("ordinate {task} -o @out"), &[Speedup(20.0)])
        .with_peers("vegan", &format!("{task} --scaled"))
        .into_case(
            "On `macroinvertebrates`, as a whole process",
            "split-plot permanova, three terms",
        )
}
