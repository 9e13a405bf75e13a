//! The inner loop of nMDS on one core, and the hardware limits on it.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Context, Result};
use fearless_simd::{Level, dispatch, prelude::*};
use ordinate_benches::{create_evaluation, create_spline_stress, simulate_quantized_pairs};
use ordinate_core::pair_count;
use ordinate_optim::detect_simd_levels;
use serde_json::{Value, json};

#[derive(clap::Args)]
pub struct Job {
    /// What to time, in seconds for each pair
    component: Component,
    /// The vector instructions. If the processor lacks them, the report has no time
    level: String,
    sample_count: usize,
    k: usize,
    #[arg(long = "threads", default_value_t = 1)]
    thread_count: usize,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Component {
    /// Stress and its gradient
    Sweep,
    /// Only reading two bytes
    Memory,
    /// Only the same number of independent vector instructions
    Instructions,
}

impl Job {
    pub fn measure(self) -> Result<Value> {
        let Self { component, sample_count, k, thread_count, .. } = self;
        let Some((_, level)) = detect_simd_levels().into_iter().find(|level| level.0 == self.level)
        else {
            return Ok(json!({}));
        };
        let pairs = pair_count(sample_count) as f64;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build();
        let seconds = pool.context("starting threads")?.install(|| match component {
            Component::Sweep => {
                let quantized = simulate_quantized_pairs(sample_count);
                measure_min_time(create_evaluation(
                    create_spline_stress(&quantized).with_simd_level(level),
                    sample_count,
                    k,
                )) / pairs
            }
            Component::Memory => {
                let codes = vec![1u16; pair_count(sample_count)];
                let read = || dispatch!(level, _ => black_box(&codes).iter().fold(0, |a, b| a ^ b));
                measure_min_time(read) / pairs
            }
            // Each axis takes four; the root, the regression and the residual take twenty.
            Component::Instructions => (20 + 4 * k) as f64 * measure_operation_time(level),
        });
        Ok(json!({"timed_seconds": seconds, "samples": sample_count}))
    }
}

/// Returns the minimum time of `job` over at least three runs and a fifth of a second.
fn measure_min_time<T>(mut job: impl FnMut() -> T) -> f64 {
    let (mut times, started) = (Vec::new(), Instant::now());
    while times.len() < 3 || started.elapsed().as_secs_f64() < 0.2 {
        let run = Instant::now();
        black_box(job());
        times.push(run.elapsed().as_secs_f64());
    }
    times.into_iter().fold(f64::INFINITY, f64::min)
}

/// Returns the time for each lane of one instruction, with the multipliers and the adders all busy.
fn measure_operation_time(level: Level) -> f64 {
    #[inline(always)]
    fn run_operations<S: Simd>(simd: S) -> f64 {
        const ROUNDS: usize = 100_000;
        let value = || S::f32s::splat(simd, black_box(1.0));
        let (mut products, mut sums) = ([value(); 8], [value(); 4]);
        products.iter_mut().chain(&mut sums).for_each(|chain| *chain = value());
        let one = value();
        for _ in 0..ROUNDS {
            for product in &mut products {
                *product *= one;
            }
            for sum in &mut sums {
                *sum = *sum + one - one;
            }
        }
        black_box((products, sums));
        (ROUNDS * 16 * size_of::<S::f32s>() / size_of::<f32>()) as f64
    }
    let mut operations = 0.0;
    measure_min_time(|| operations = dispatch!(level, simd => run_operations(simd))) / operations
}
