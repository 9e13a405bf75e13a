//! Dissimilarities with the table in memory on both sides, and the speed of reading text.

use crate::bench::case::Case;
use crate::bench::comparison::Comparison;
use crate::bench::comparison::Target::{MegabytesPerSecond, Speedup};

/// The type of table that an index requires.
#[derive(Clone, Copy)]
pub enum InputRequirement {
    Abundances,
    Counts,
    /// No zeros, and fewer columns than rows.
    Measurements,
}

use InputRequirement::{Abundances, Counts, Measurements};

/// Each of `vegdist`'s indices, with the packages that have it.
pub const INDICES: [(&str, InputRequirement, &str); 22] = [
    ("bray", Abundances, "scipy parallelDist vegan"),
    ("euclidean", Abundances, "scipy parallelDist vegan"),
    ("manhattan", Abundances, "scipy parallelDist vegan"),
    ("canberra", Abundances, "scipy parallelDist vegan"),
    ("mahalanobis", Measurements, "vegan scipy parallelDist"),
    ("jaccard", Abundances, "parallelDist vegan"),
    ("chord", Abundances, "parallelDist vegan"),
    ("hellinger", Abundances, "parallelDist vegan"),
    ("clark", Abundances, "vegan"),
    ("kulczynski", Abundances, "vegan"),
    ("gower", Measurements, "vegan"),
    ("altGower", Abundances, "vegan"),
    ("horn", Abundances, "vegan"),
    ("binomial", Abundances, "vegan"),
    ("chisq", Abundances, "vegan"),
    ("aitchison", Measurements, "vegan"),
    ("robust.aitchison", Abundances, "vegan"),
    ("morisita", Counts, "vegan"),
    ("mountford", Counts, "vegan"),
    ("raup", Counts, "vegan"),
    ("chao", Counts, "vegan"),
    ("cao", Counts, "vegan"),
];

const TEXT_INPUTS: [(&str, &str); 3] = [
    ("wide, with decimals", "dense-10000.csv"),
    ("wide, mostly zeros", "sparse-10000.csv"),
    ("long", "sparse-100000.long.csv"),
];

pub fn create_cases() -> Vec<Case> {
    let create_comparison = |table: &str, index: &str, packages: &str, speedup| {
        let task = format!("dist {table} --distance {index} --in-memory");
        Comparison::new(format!("library {task}"), &[Speedup(speedup)]).with_peers(packages, &task)
    };
    let algae = create_comparison("@neon/algae.csv.gz", "bray", INDICES[0].2, 50.0);
    let mut cases = vec![algae.into_case("A sparse table", "bray, algae")];
    for (index, requirement, packages) in INDICES {
        let format = if matches!(requirement, Counts) { "counts.csv" } else { "csv" };
        let comparison =
            create_comparison(&format!("@sim/dense-2000.{format}"), index, packages, 2.0);
        cases.push(comparison.with_peer_timeout().into_case("A dense table, 2,000 × 500", index));
    }
    for (name, file) in TEXT_INPUTS {
        let job = format!("library read @sim/{file} --in-memory");
        cases.push(
            Comparison::new(job, &[MegabytesPerSecond(200.0)]).into_case("Reading text", name),
        );
    }
    cases
}
