//! Compares an ordinate job with the fastest of its peers.

use anyhow::Result;

use super::case::Case;
use super::environment::{Environment, Measurement};
use super::row::{Cell, Row, format_thousands};

const EXTRAPOLATED_MARKER: &str = "†";
const CACHED_MARKER: &str = "‡";
/// Footnotes to a peer's time.
pub const FOOTNOTES: [(&str, &str); 2] = [
    (
        EXTRAPOLATED_MARKER,
        "Extrapolated from a few permutations, or from two starts, whose lower stress is shown.",
    ),
    (CACHED_MARKER, "The peer was timed in an earlier run."),
];

#[derive(Clone, Copy)]
pub enum Target {
    /// The minimum ratio of the fastest peer's time to ordinate's.
    Speedup(f64),
    Stress(f64),
    /// A stress no higher than the peer's.
    PeerStress,
    /// A spread of at most 10 and a stress of at most 0.25.
    NonDegenerate,
    Gigabytes(f64),
    BytesPerPair(f64),
    MegabytesPerSecond(f64),
}

#[derive(Clone)]
pub struct Comparison {
    job: String,
    peers: Vec<String>,
    targets: Vec<Target>,
    has_timeout: bool,
}

/// The measurement of the fastest peer.
pub struct PeerResult {
    pub package: String,
    pub measurement: Measurement,
    markers: String,
}

pub struct ComparisonOutcome {
    pub ordinate: Measurement,
    pub fastest_peer: Option<PeerResult>,
    pub errors: Vec<String>,
}

impl Comparison {
    pub fn new(job: impl Into<String>, targets: &[Target]) -> Self {
        Self { job: job.into(), peers: Vec::new(), targets: targets.to_vec(), has_timeout: false }
    }

    /// Adds a peer for each of the space-separated `packages`. List the fastest first: its time is
    /// the timeout of the others.
    pub fn with_peers(mut self, packages: &str, task: &str) -> Self {
        self.peers.extend(packages.split_whitespace().map(|package| format!("{package} {task}")));
        self
    }

    /// Gives the first peer a timeout too; see `compute_peer_timeout`.
    pub fn with_peer_timeout(self) -> Self {
        Self { has_timeout: true, ..self }
    }

    pub fn into_case(self, table: &'static str, name: impl Into<String>) -> Case {
        Case::new(table, name, move |environment| Ok(self.build_row(self.run(environment)?)))
    }

    pub fn run(&self, environment: &mut Environment<'_>) -> Result<ComparisonOutcome> {
        let mut outcome = ComparisonOutcome {
            ordinate: environment.measure_ordinate(&self.job)?,
            fastest_peer: None,
            errors: Vec::new(),
        };
        let mut timeout_seconds = self.compute_peer_timeout(outcome.ordinate.seconds)
            * environment.options.timeout_factor;
        for job in &self.peers {
            match environment.measure_peer(job, timeout_seconds) {
                Ok(Some(measurement)) => {
                    if outcome
                        .fastest_peer
                        .as_ref()
                        .is_none_or(|peer| measurement.seconds < peer.measurement.seconds)
                    {
                        timeout_seconds = measurement.seconds;
                        outcome.fastest_peer =
                            Some(PeerResult::new(job, measurement, &outcome.ordinate));
                    }
                }
                Ok(None) => {}
                Err(error) => outcome.errors.push(format!("{error:#}")),
            }
        }
        Ok(outcome)
    }

    /// Returns 20 × ordinate's time, capped at 1.5 s, but at least 1.2 × the time that meets each
    /// speed-up target. Infinite unless `has_timeout`.
    fn compute_peer_timeout(&self, ordinate_seconds: f64) -> f64 {
        if !self.has_timeout {
            return f64::INFINITY;
        }
        self.targets.iter().fold((20.0 * ordinate_seconds).min(1.5), |timeout_seconds, target| {
            match target {
                Target::Speedup(speedup) => timeout_seconds.max(1.2 * speedup * ordinate_seconds),
                _ => timeout_seconds,
            }
        })
    }

    fn build_row(&self, outcome: ComparisonOutcome) -> Row {
        let (ordinate, report) = (&outcome.ordinate, &outcome.ordinate.report);
        let mut row = Row::default();
        row.set_cell("Samples", report.sample_count.map(Cell::from_count));
        row.set_cell("Time", Cell::from_seconds(ordinate.seconds));
        row.set_cell("MB/s", compute_throughput(ordinate).map(Cell::from_number));
        row.set_cell("Peak memory", Cell::from_bytes(ordinate.peak_bytes));
        row.set_cell("Bytes per pair", compute_bytes_per_pair(ordinate).map(Cell::from_number));
        row.set_cell("Stress", report.stress.map(Cell::from_stress));
        row.set_cell("Spread", report.spread.map(Cell::from_number));
        row.set_cell("Degeneracy", report.collapse.clone().map(Cell::from_text));
        if let Some(fastest_peer) = &outcome.fastest_peer {
            let peer = &fastest_peer.measurement;
            row.set_cell("Peer", Cell::from_text(&fastest_peer.package));
            row.set_cell("Peer time", fastest_peer.annotate_cell(Cell::from_seconds(peer.seconds)));
            row.set_cell(
                "Peer peak memory",
                (!peer.timed_out).then(|| Cell::from_bytes(peer.peak_bytes)),
            );
            row.set_cell("Peer stress", peer.report.stress.map(Cell::from_stress));
            row.set_cell("Peer spread", peer.report.spread.map(Cell::from_number));
            row.set_cell("Ratio", outcome.compute_speedup());
        }
        for &target in &self.targets {
            let (text, met) = outcome.evaluate_target(target);
            row.add_target(text, met);
        }
        Row { errors: outcome.errors, ..row }
    }
}

impl PeerResult {
    fn new(job: &str, measurement: Measurement, ordinate: &Measurement) -> Self {
        let extrapolated =
            if measurement.report.extra_seconds.is_some() { EXTRAPOLATED_MARKER } else { "" };
        let cached = if measurement.date == ordinate.date { "" } else { CACHED_MARKER };
        let package = job.split(' ').next().unwrap_or_default().into();
        Self { package, measurement, markers: format!("{extrapolated}{cached}") }
    }

    fn annotate_cell(&self, cell: Cell) -> Cell {
        cell.with_affixes(if self.measurement.timed_out { "over " } else { "" }, &self.markers)
    }
}

impl ComparisonOutcome {
    /// Returns the ratio of the fastest peer's time to ordinate's.
    pub fn compute_speedup(&self) -> Option<Cell> {
        let fastest_peer = self.fastest_peer.as_ref()?;
        Some(fastest_peer.annotate_cell(Cell::from_ratio(
            fastest_peer.measurement.seconds / self.ordinate.seconds,
        )))
    }

    /// Returns the description of `target`, and whether it is met.
    pub fn evaluate_target(&self, target: Target) -> (String, Option<bool>) {
        let (ordinate, peer) =
            (&self.ordinate, self.fastest_peer.as_ref().map(|peer| &peer.measurement));
        let stress = ordinate.report.stress;
        match target {
            Target::Speedup(speedup) => {
                let meets_speedup = |peer: &Measurement| peer.seconds >= speedup * ordinate.seconds;
                // A timeout below the target is inconclusive.
                let conclusive = peer.filter(|peer| !peer.timed_out || meets_speedup(peer));
                (format!("{}×", format_thousands(speedup as usize)), conclusive.map(meets_speedup))
            }
            Target::Stress(maximum) => {
                (format!("stress ≤ {maximum}"), stress.map(|s| s <= maximum))
            }
            Target::PeerStress => {
                let pair = stress.zip(peer.and_then(|peer| peer.report.stress));
                // The programs' stresses for one configuration agree only to 1e-7.
                ("stress ≤ peer's".into(), pair.map(|(ordinate, peer)| ordinate <= peer + 1e-7))
            }
            Target::NonDegenerate => {
                let pair = stress.zip(ordinate.report.spread);
                (
                    "stress ≤ 0.25 and spread ≤ 10".into(),
                    pair.map(|(stress, spread)| stress <= 0.25 && spread <= 10.0),
                )
            }
            Target::Gigabytes(maximum) => {
                (format!("{maximum} GB"), Some(ordinate.peak_bytes <= maximum * 1e9))
            }
            Target::BytesPerPair(maximum) => (
                format!("{maximum} bytes per pair"),
                compute_bytes_per_pair(ordinate).map(|bytes| bytes <= maximum),
            ),
            Target::MegabytesPerSecond(minimum) => (
                format!("{minimum} MB/s"),
                compute_throughput(ordinate).map(|rate| rate >= minimum),
            ),
        }
    }
}

/// Returns `None` below 2,000 samples, where fixed overhead dominates peak memory.
fn compute_bytes_per_pair(job: &Measurement) -> Option<f64> {
    let sample_count =
        job.report.sample_count.filter(|&sample_count| sample_count >= 2_000)? as f64;
    Some(job.peak_bytes / (sample_count * (sample_count - 1.0) / 2.0))
}

fn compute_throughput(job: &Measurement) -> Option<f64> {
    Some(job.report.input_bytes? / 1e6 / job.seconds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timed_out_peer_can_confirm_a_target_but_not_refute_it() {
        let evaluate = |seconds, timed_out| {
            let ordinate = Measurement { seconds: 2.0, ..Measurement::default() };
            let peer = Measurement { seconds, timed_out, ..Measurement::default() };
            let fastest_peer = Some(PeerResult::new("vegan nmds", peer, &ordinate));
            let outcome = ComparisonOutcome { ordinate, fastest_peer, errors: Vec::new() };
            (
                outcome.compute_speedup().unwrap().text,
                outcome.evaluate_target(Target::Speedup(5.0)).1,
            )
        };
        assert_eq!(evaluate(8.0, false), ("4.00×".into(), Some(false)));
        assert_eq!(evaluate(8.0, true), ("over 4.00×".into(), None));
        assert_eq!(evaluate(12.0, true), ("over 6.00×".into(), Some(true)));
    }
}
