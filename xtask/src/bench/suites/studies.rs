//! UniFrac and averaged rarefactions on simulated amplicon studies with 50,000 tips.
//!
//! With `--scaled`, a job does part of its work and extrapolates. `--full` removes that flag.

use crate::bench::case::Case;
use crate::bench::comparison::Comparison;
use crate::bench::comparison::Target::Speedup;

const SMALL_SAMPLE_COUNT: usize = 100;
const LARGE_SAMPLE_COUNT: usize = 10_000;
const RAREFACTION_FLAGS: &str = "--rarefy 10000 --rarefy-repeats 100";

pub fn create_cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for sample_count in [SMALL_SAMPLE_COUNT, LARGE_SAMPLE_COUNT] {
        let is_large = sample_count == LARGE_SAMPLE_COUNT;
        for index in ["unifrac", "weighted-unifrac", "normalized-unifrac", "generalized-unifrac"] {
            let is_generalized = index == "generalized-unifrac";
            // Only ssu has the generalized form. scikit-bio takes 2 ms for each pair, and its dense
            // arrays of the large study take 12 GB.
            let packages = match (is_generalized, is_large) {
                (true, _) => "ssu",
                (false, true) => "ssu rbiom",
                (false, false) => "ssu rbiom skbio",
            };
            let flags = format!("--tree @sim/study-{sample_count}.nwk --distance {index}");
            let job = Job { sample_count, flags: &flags, is_scaled: is_large && is_generalized };
            cases.push(job.create_case("UniFrac", index, (packages, is_large), 2.0));
        }
    }
    for sample_count in [SMALL_SAMPLE_COUNT, LARGE_SAMPLE_COUNT] {
        let is_scaled = sample_count == LARGE_SAMPLE_COUNT;
        let job = Job { sample_count, flags: RAREFACTION_FLAGS, is_scaled };
        for (package, speedup) in [("vegan", 100.0), ("rbiom", 2.0)] {
            let table = "100 averaged rarefactions";
            cases.push(job.create_case(table, package, (package, true), speedup));
        }
    }
    cases
}

struct Job<'a> {
    sample_count: usize,
    flags: &'a str,
    /// Whether ordinate's own time is extrapolated.
    is_scaled: bool,
}

impl Job<'_> {
    fn create_case(
        &self,
        table: &'static str,
        name: &str,
        (packages, is_peer_scaled): (&str, bool),
        speedup: f64,
    ) -> Case {
        let Self { sample_count, flags, is_scaled } = *self;
        let format_task = |is_scaled| {
            let scaled_flag = if is_scaled { " --scaled" } else { "" };
            format!("study @sim/study-{sample_count}.long.csv {flags} --in-memory{scaled_flag}")
        };
        let suffix = if is_scaled { ", both times extrapolated" } else { "" };
        Comparison::new(format!("library {}", format_task(is_scaled)), &[Speedup(speedup)])
            .with_peers(packages, &format_task(is_peer_scaled))
            .into_case(table, format!("{name}, {sample_count} samples{suffix}"))
    }
}
