//! The cost of default nMDS by thread count, dimensions, input type, seed and sample count.

use std::process::Command;

use anyhow::Result;

use super::jobs::{CONDENSED, format_neon_input, format_nmds_job, format_sparse_input};
use crate::bench::case::Case;
use crate::bench::comparison::Comparison;
use crate::bench::environment::Environment;
use crate::bench::row::{Cell, Row, format_thousands};
use crate::workspace;

const LARGE: [&str; 3] = ["algae", "macroinvertebrates_rich", "macroinvertebrates"];
const LARGEST: [&str; 2] = ["mosquitoes", "beetles"];
const SIZES: [usize; 6] = [300, 1_000, 3_000, 10_000, 30_000, 100_000];
const INPUTS: [(&str, &str); 4] = [
    ("dense, 500 taxa", "@sim/dense-3000.csv"),
    ("Euclidean distance", "@sim/dense-3000.csv --distance euclidean"),
    ("presence and absence", "@sim/ties-3000.csv --distance jaccard"),
    ("matrix from a file", "@sim/sparse-3000.square.tsv"),
];

pub fn create_cases(threads: usize) -> Vec<Case> {
    let mut tables = vec![("condensed_order", CONDENSED.to_string())];
    tables.extend(
        [&["zooplankton"][..], &LARGE, &LARGEST]
            .concat()
            .into_iter()
            .map(|t| (t, format_neon_input(t))),
    );
    let mut cases = Vec::new();
    for (name, table) in tables.iter().cloned() {
        let measure = move |environment: &mut Environment<'_>| {
            measure_thread_scaling(environment, &table, LARGEST.contains(&name))
        };
        cases.extend((threads > 1).then(|| Case::new("Threads", name, measure)));
    }
    for (name, table) in tables.iter().filter(|(name, _)| !LARGEST.contains(name)) {
        let (baseline, other) = (format_nmds_job(table), format_nmds_job(&format!("{table} -k 3")));
        cases.push(create_relative_case(
            "Three dimensions against two",
            name,
            baseline,
            other,
            Some(2.0),
        ));
    }
    for (name, input) in INPUTS {
        let table = "Other inputs against a sparse table, at 3,000 samples";
        cases.push(create_relative_case(
            table,
            name,
            format_nmds_job(&format_sparse_input(3_000)),
            format_nmds_job(input),
            None,
        ));
    }
    for name in LARGE.into_iter().chain(LARGEST) {
        cases.push(Case::new("Five seeds", name, move |environment| {
            measure_seed_variation(environment, &format_neon_input(name))
        }));
    }
    for sample_count in SIZES {
        let name = format!("{} samples", format_thousands(sample_count));
        cases.push(
            Comparison::new(format_nmds_job(&format_sparse_input(sample_count)), &[])
                .into_case("Size", name),
        );
    }
    cases.push(Case::new("Plot of time and memory", "scaling.svg", draw_scaling_plot));
    cases
}

fn measure_thread_scaling(
    environment: &mut Environment<'_>,
    table: &str,
    is_largest: bool,
) -> Result<Row> {
    let threads = environment.options.thread_count as f64;
    let [one_thread, two_threads, all_threads] =
        [1, 2, environment.options.thread_count].map(|count| {
            environment.measure_ordinate(&format!("{} --threads {count}", format_nmds_job(table)))
        });
    let (one_thread, two_threads, all_threads) = (one_thread?, two_threads?, all_threads?);
    // Idle CPU time estimates the serial fraction. Amdahl's law gives an upper bound, which
    // includes contention between threads.
    let serial_fraction =
        (threads * all_threads.seconds / all_threads.cpu_seconds - 1.0) / (threads - 1.0);
    let amdahl_fraction =
        (threads * all_threads.seconds / one_thread.seconds - 1.0) / (threads - 1.0);
    let mut row = Row::default();
    row.set_cell("Samples", one_thread.report.sample_count.map(Cell::from_count));
    row.set_cell("1 thread", Cell::from_seconds(one_thread.seconds));
    row.set_cell("2 threads", Cell::from_seconds(two_threads.seconds));
    row.set_cell("Speed-up", Cell::from_ratio(one_thread.seconds / two_threads.seconds));
    row.set_cell("Serial fraction", Cell::from_fraction(serial_fraction));
    row.set_cell("By Amdahl's law", Cell::from_fraction(amdahl_fraction));
    row.set_cell("Peak memory, 1 thread", Cell::from_bytes(one_thread.peak_bytes));
    row.set_cell("Peak memory, all threads", Cell::from_bytes(all_threads.peak_bytes));
    row.add_target("1.8×", one_thread.seconds >= 1.8 * two_threads.seconds);
    row.add_target("same stress", one_thread.report.stress == all_threads.report.stress);
    if is_largest {
        row.add_target("under 3% serial", serial_fraction < 0.03);
    }
    Ok(row)
}

fn create_relative_case(
    table: &'static str,
    name: &str,
    baseline: String,
    job: String,
    max_ratio: Option<f64>,
) -> Case {
    Case::new(table, name, move |environment| {
        let (baseline, other) =
            (environment.measure_ordinate(&baseline)?, environment.measure_ordinate(&job)?);
        let mut row = Row::default();
        row.set_cell("Time", Cell::from_seconds(other.seconds));
        row.set_cell("Baseline time", Cell::from_seconds(baseline.seconds));
        row.set_cell("Ratio", Cell::from_ratio(other.seconds / baseline.seconds));
        row.set_cell("Peak memory", Cell::from_bytes(other.peak_bytes));
        row.set_cell("Stress", other.report.stress.map(Cell::from_stress));
        if let Some(max_ratio) = max_ratio {
            row.add_target(
                format!("at most {max_ratio}×"),
                other.seconds <= max_ratio * baseline.seconds,
            );
        }
        Ok(row)
    })
}

fn measure_seed_variation(environment: &mut Environment<'_>, table: &str) -> Result<Row> {
    let mut stresses =
        vec![environment.measure_ordinate(&format_nmds_job(table))?.require_stress()?];
    for seed in 101..105 {
        stresses
            .push(environment.measure_stress(&format_nmds_job(&format!("{table} --seed {seed}")))?);
    }
    stresses.sort_by(f64::total_cmp);
    let range = stresses[4] - stresses[0];
    let mut row = Row::default();
    row.set_cell("Lowest stress", Cell::from_stress(stresses[0]));
    row.set_cell("Highest stress", Cell::from_stress(stresses[4]));
    row.set_cell("Range", Cell::from_stress(range));
    row.add_target("within 0.001", range <= 0.001);
    Ok(row)
}

/// Plots the time and peak memory of every sample count with a cached measurement.
fn draw_scaling_plot(environment: &mut Environment<'_>) -> Result<Row> {
    let format_point = |sample_count: usize| {
        let job = environment
            .get_cached_measurement(&format_nmds_job(&format_sparse_input(sample_count)))
            .filter(|job| !job.timed_out)?;
        Some(format!("{sample_count},{},{}", job.seconds, job.peak_bytes))
    };
    let points: Vec<String> = SIZES.into_iter().filter_map(format_point).collect();
    let mut command = Command::new(workspace::get_release_path("ordinate-benches"));
    workspace::run_command(
        command
            .arg("plot")
            .arg(environment.options.output_directory.join("scaling.svg"))
            .args(&points),
    )?;
    let mut row = Row::default();
    row.set_cell("Sizes drawn", Cell::from_count(points.len()));
    Ok(row)
}
