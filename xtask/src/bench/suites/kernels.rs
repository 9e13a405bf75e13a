//! The stress kernel at each SIMD level, against the memory and instruction throughput limits.

use anyhow::Result;

use crate::bench::case::Case;
use crate::bench::environment::Environment;
use crate::bench::row::{Cell, Row, format_thousands};

#[cfg(target_arch = "x86_64")]
const LEVELS: &[&str] = &["AVX-512", "AVX2", "SSE4.2"];
#[cfg(not(target_arch = "x86_64"))]
const LEVELS: &[&str] = &["NEON"];

const TABLE: &str = "Nanoseconds for each pair in one evaluation, on one core";

pub fn create_cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for level in LEVELS {
        // The quantized dissimilarities of 3,000 samples fit in cache; those of 20,000 take 400 MB.
        for (sample_count, k) in [(3_000, 2), (20_000, 2), (20_000, 3)] {
            let name = format!("{level}, {} samples, k = {k}", format_thousands(sample_count));
            let job = format!("{level} {sample_count} {k} --threads 1");
            cases.push(Case::new(TABLE, name, move |environment| {
                measure_kernel(environment, &job, k)
            }));
        }
    }
    cases
}

fn measure_kernel(environment: &mut Environment<'_>, job: &str, k: usize) -> Result<Row> {
    let mut row = Row::default();
    for (column, part) in
        [("Measured", "sweep"), ("Memory limit", "memory"), ("Instruction limit", "instructions")]
    {
        let seconds = environment
            .measure_ordinate(&format!("library kernel {part} {job}"))?
            .report
            .timed_seconds;
        row.set_cell(column, seconds.map(|seconds| Cell::from_number(seconds * 1e9)));
        if part == "sweep" && k == 2 {
            row.add_target("0.7 ns", seconds.map(|seconds| seconds < 0.7e-9));
        }
    }
    Ok(row)
}
