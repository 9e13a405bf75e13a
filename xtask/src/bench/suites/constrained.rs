//! Constrained ordination, indicator species and bioenv against their R peers.

use crate::bench::case::Case;
use crate::bench::comparison::Comparison;
use crate::bench::comparison::Target::{Gigabytes, Speedup};
use crate::bench::row::format_thousands;

const TERMS: &str = "--terms gradient1+gradient2+noise+block";

/// Command, flags and peer package.
const TASKS: [(&str, &str, &str); 6] = [
    ("rda", TERMS, "vegan"),
    ("cca", TERMS, "vegan"),
    ("dbrda", TERMS, "vegan"),
    ("varpart", "--set gradient1+gradient2 --set block --set noise", "vegan"),
    ("indval", "--group group", "indicspecies"),
    ("bioenv", "--variables gradient1,gradient2,noise", "vegan"),
];

/// Sample count and target speed-up.
const SIZES: [(usize, f64); 2] = [(300, 20.0), (3000, 100.0)];

/// These permutations about fill one pass over the dissimilarities, so more need little more memory.
const MOSQUITOES_JOB: &str = "ordinate dbrda @neon/mosquitoes.csv.gz \
     --metadata @neon/mosquitoes_samples.csv.gz --missing drop \
     --terms latitude+longitude+elevation+year(date)+month(date) --permutations 49 -o @out";

pub fn create_cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (sample_count, speedup) in SIZES {
        let stem = format!("@sim/clustered-{sample_count}");
        for (command, flags, package) in TASKS {
            let task = format!("{command} {stem}.csv --metadata {stem}.meta.csv {flags}");
            let scaling = match (sample_count, command) {
                (..=300, _) => "",
                (_, "dbrda") => "--scaled --base-permutations 1",
                _ => "--scaled --base-permutations 8",
            };
            let comparison =
                Comparison::new(format!("ordinate {task} -o @out"), &[Speedup(speedup)])
                    .with_peers(package, &format!("{task} {scaling}"));
            let name = format!("{command}, {} samples", format_thousands(sample_count));
            cases.push(comparison.into_case("With 999 permutations, as a whole process", name));
        }
        let task = format!("surface {stem}.csv --metadata {stem}.meta.csv --in-memory");
        let comparison = Comparison::new(format!("library {task}"), &[Speedup(speedup)])
            .with_peers("vegan", &task);
        let name = format!("surface, {} samples", format_thousands(sample_count));
        cases.push(comparison.into_case("Fitted surfaces, in memory", name));
    }
    let comparison = Comparison::new(MOSQUITOES_JOB, &[Gigabytes(2.0)]);
    cases.push(comparison.into_case("On `mosquitoes`, with 49 permutations", "dbrda, five terms"));
    cases
}
