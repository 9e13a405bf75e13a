//! Default nMDS, timed as a whole process, against `metaMDS`.

use super::jobs::{
    CONDENSED, PENGUINS, SCALED_EUCLIDEAN, format_neon_input, format_nmds_job, format_sparse_input,
};
use crate::bench::case::Case;
use crate::bench::comparison::Comparison;
use crate::bench::comparison::Target::{
    self, BytesPerPair, Gigabytes, NonDegenerate, PeerStress, Speedup, Stress,
};

const DEFAULTS_TABLE: &str = "Default settings";
const KEEP_TABLE: &str = "With `--collapse keep`";
const OVERSIZED_TABLE: &str = "Tables too large for vegan, beside its time for `algae`";

pub fn create_cases() -> Vec<Case> {
    let create_full_case = |name: &str, arguments: String, targets: &[Target]| {
        let comparison = Comparison::new(format_nmds_job(&arguments), targets);
        comparison.with_peers("vegan", &format!("nmds {arguments}")).into_case(DEFAULTS_TABLE, name)
    };
    // A full vegan run takes over five minutes on each of these.
    let create_extrapolated = |input: &str, flags: &str, peer_input: &str, targets: &[Target]| {
        let comparison =
            Comparison::new(format_nmds_job(&(format_neon_input(input) + flags)), targets);
        comparison.with_peers("vegan", &format!("nmds {} --scaled", format_neon_input(peer_input)))
    };
    let create_large_case = |name, targets: &[Target]| {
        create_extrapolated(name, "", name, targets).into_case(DEFAULTS_TABLE, name)
    };
    let create_keep_case = |name| {
        create_extrapolated(name, " --collapse keep", name, &[PeerStress])
            .into_case(KEEP_TABLE, name)
    };
    let create_oversized_case = |name| {
        create_extrapolated(name, "", "algae", &[Speedup(10.0), BytesPerPair(0.45)])
            .into_case(OVERSIZED_TABLE, name)
    };
    let create_simulated_case = |sample_count, name, gigabytes| {
        Comparison::new(
            format_nmds_job(&format_sparse_input(sample_count)),
            &[Gigabytes(gigabytes)],
        )
        .into_case("Simulated", name)
    };

    let textbook = [Speedup(50.0), PeerStress];
    vec![
        create_full_case(
            "condensed_order, 100 tries",
            format!("{CONDENSED} --try 100"),
            &[Speedup(100.0), PeerStress],
        ),
        create_full_case(
            "penguins, 100 tries",
            format!("{PENGUINS} {SCALED_EUCLIDEAN} --try 100"),
            &textbook,
        ),
        create_full_case(
            "zooplankton",
            format_neon_input("zooplankton"),
            &[Speedup(50.0), Stress(0.24254)],
        ),
        create_large_case("fish", &[Speedup(2000.0), NonDegenerate]),
        create_large_case("algae", &[Speedup(1000.0), NonDegenerate]),
        create_large_case(
            "macroinvertebrates_rich",
            &[Speedup(1000.0), Stress(0.2652), PeerStress],
        ),
        create_large_case("macroinvertebrates", &[Speedup(1000.0), NonDegenerate]),
        create_keep_case("algae"),
        create_keep_case("macroinvertebrates"),
        create_oversized_case("mosquitoes"),
        create_oversized_case("beetles"),
        create_simulated_case(100_000, "100,000 samples", 1.0),
        create_simulated_case(300_000, "300,000 samples", 3.0),
        create_simulated_case(1_000_000, "1,000,000 samples", 10.0),
    ]
}
