//! The stress and speed of every nMDS model, against its peer.

use super::jobs::{CONDENSED, OAK, format_nmds_job};
use crate::bench::case::Case;
use crate::bench::comparison::Comparison;
use crate::bench::comparison::Target::{PeerStress, Speedup};

/// Name, flags and the package that has the model.
pub const MODELS: [(&str, &str, &str); 7] = [
    ("global", "--model global", "vegan"),
    ("strong ties", "--ties strong", "vegan"),
    ("stress 2", "--stress 2", "vegan"),
    ("local", "--model local", "vegan"),
    ("linear", "--model linear", "vegan"),
    ("hybrid", "--model hybrid", "vegan"),
    ("Sammon", "--model sammon", "MASS"),
];

const TABLES: [(&str, &str); 3] =
    [("dune", "@textbook/dune.csv"), ("varespec", "@textbook/varespec.csv"), ("Oak", OAK)];

pub fn create_cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (model, flags, package) in MODELS {
        for (name, table) in TABLES {
            let comparison =
                Comparison::new(format_nmds_job(&format!("{table} {flags}")), &[PeerStress]);
            let comparison =
                comparison.with_peers(package, &format!("nmds {table} {flags} --try 100"));
            cases.push(
                comparison
                    .into_case("A default run against 100 starts", format!("{model}, {name}")),
            );
        }
    }
    for (model, flags, package) in MODELS {
        let arguments = format!("@sim/sparse-1000.long.csv {flags}");
        let comparison = Comparison::new(format_nmds_job(&arguments), &[Speedup(20.0)]);
        let comparison = comparison.with_peers(package, &format!("nmds {arguments} --scaled"));
        cases.push(comparison.into_case("Speed at 1,000 samples", model));
    }
    let scree = format!("ordinate scree {CONDENSED} --permutations 99 -o @out");
    let comparison = Comparison::new(scree, &[Speedup(1.0)])
        .with_peers("vegan", &format!("nmds {CONDENSED} --try 100"));
    cases.push(comparison.into_case(
        "`scree` with 99 randomisations against one fit of 100 tries",
        "condensed_order",
    ));
    cases
}
