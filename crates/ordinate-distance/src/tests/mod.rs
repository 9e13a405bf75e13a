//! These tests are inside the crate so that they can select the SIMD level.

mod connectivity;
mod imputation;
mod kernels;
mod paths;
mod reference_implementation;
mod transforms;
mod validation;
mod vegan;

use fearless_simd::Level;
use ordinate_core::{Observer, Table, Triangle};

use crate::{Distance, Step, TransformOutput, transform_table};

/// An observer that requests cancellation immediately.
struct Cancelling;

impl Observer for Cancelling {
    fn cancelled(&self) -> bool {
        true
    }
}

/// A table with samples S1, S2, … and taxa T1, T2, …
fn create_table<R: AsRef<[f64]>>(rows: &[R]) -> Table<'static> {
    let names = |letter, count| (1..=count).map(|i| format!("{letter}{i}")).collect();
    let cells: Vec<f64> = rows.iter().flat_map(|row| row.as_ref().to_vec()).collect();
    Table::from_dense(names('S', rows.len()), names('T', rows[0].as_ref().len()), &cells)
}

fn parse_distance(name: &str) -> Distance {
    Distance::new(name.parse().unwrap())
}

fn compute_triangle(distance: Distance, table: &Table) -> Triangle {
    Triangle::collect(&distance.prepare(table).unwrap())
}

fn parse_steps(text: &str) -> Vec<Step> {
    text.split(',').map(|step| step.parse().unwrap()).collect()
}

fn apply_steps(table: &Table, text: &str) -> TransformOutput {
    transform_table(table, &parse_steps(text), &Distance::default()).unwrap()
}

/// Every SIMD level that this machine has.
fn get_simd_levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let levels = [
        best.as_sse2().map(Level::Sse2),
        best.as_sse4_2().map(Level::Sse4_2),
        best.as_avx2().map(Level::Avx2),
        best.as_avx512().map(Level::Avx512),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let levels = [Some(best)];
    levels.into_iter().flatten().collect()
}

/// Asserts agreement within `tolerance` times the largest value, and NaN at the same indices.
#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64, context: &str) {
    assert_eq!(actual.len(), expected.len(), "{context}");
    let max_error =
        tolerance * expected.iter().fold(1.0, |largest, value| value.abs().max(largest));
    for (position, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        let is_close =
            (actual - expected).abs() <= max_error || (actual.is_nan() && expected.is_nan());
        assert!(is_close, "{context}, value {position}: got {actual}, expected {expected}");
    }
}
