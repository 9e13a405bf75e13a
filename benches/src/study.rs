//! A simulated amplicon study, and the jobs that need its tree or rarefy its counts.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use anyhow::Result;
use ordinate::{
    ExecutionContext, Index, Input, InputRequirement, RarefactionDepth, RarefactionOptions,
};
use ordinate_core::{Dissimilarities, Silent, Triangle, allocate_zeroed, create_rng, pair_count};
use rand::RngExt;
use serde_json::{Value, json};

use crate::library::measure_time;

const TIP_COUNT: usize = 50_000;
const HABITAT_COUNT: usize = 8;
/// The draws of a taxon for each sample, which give about 400 distinct ones.
const DRAW_COUNT: usize = 600;
/// With `--scaled`, one in this many repeats or bands of rows is computed.
const SCALE_FACTOR: usize = 10;

/// Writes a tree whose subtrees are split at uniform positions, as under the Yule model.
pub fn simulate_tree(seed: u64) -> String {
    fn write_subtree(text: &mut String, tips: std::ops::Range<usize>, rng: &mut impl RngExt) {
        if tips.len() == 1 {
            _ = write!(text, "ASV{}", tips.start);
            return;
        }
        let middle = rng.random_range(tips.start + 1..tips.end);
        for (prefix, part) in [('(', tips.start..middle), (',', middle..tips.end)] {
            text.push(prefix);
            write_subtree(text, part, rng);
            _ = write!(text, ":{:.6}", 1e-6 - 0.03 * (1.0 - rng.random::<f64>()).ln());
        }
        text.push(')');
    }
    let mut text = String::new();
    write_subtree(&mut text, 0..TIP_COUNT, &mut create_rng(seed, 0));
    text + ";\n"
}

/// Writes a long table. Each habitat ranks the taxa differently, and both the occurrence and the
/// abundance of a taxon fall with its rank.
pub fn simulate_counts(sample_count: usize, seed: u64) -> String {
    let mut text = String::from("sample,taxon,value\n");
    for sample in 0..sample_count {
        let (mut rng, mut counts) = (create_rng(seed, 1 + sample as u64), BTreeMap::new());
        let scale = rng.random_range(150.0..600.0);
        for _ in 0..DRAW_COUNT {
            let rank = (TIP_COUNT as f64).powf(rng.random::<f64>());
            // The multiplier is coprime to the number of tips.
            let taxon = (rank as usize * 7919 + sample % HABITAT_COUNT * 6007) % TIP_COUNT;
            *counts.entry(taxon).or_insert(0.0) +=
                (scale * rng.random::<f64>() / rank.powf(0.3)).ceil();
        }
        counts.iter().for_each(|(taxon, count)| _ = writeln!(text, "s{sample},ASV{taxon},{count}"));
    }
    text
}

#[derive(clap::Args)]
pub struct Job {
    table: PathBuf,
    #[arg(long)]
    tree: Option<PathBuf>,
    #[arg(long, default_value = "bray")]
    distance: Index,
    #[arg(long)]
    rarefy: Option<RarefactionDepth>,
    #[arg(long, default_value_t = 1)]
    rarefy_repeats: usize,
    #[arg(long, default_value_t = 0)]
    threads: usize,
    /// Extrapolate from a part of the repeats, or else of the pairs
    #[arg(long)]
    scaled: bool,
    /// Accepted because the peers take it
    #[arg(long = "in-memory")]
    _in_memory: bool,
}

impl Job {
    /// Times everything from the table and the parsed tree to the dissimilarities.
    pub fn measure(self) -> Result<Value> {
        let context = ExecutionContext::default().with_thread_count(self.threads)?;
        let mut input = Input::file(self.table);
        input.tree = self.tree.map(Into::into);
        let (dataset, _) = input.load(&Default::default(), &context)?;
        let mut options = input.preprocessing;
        options.distance = Some(self.distance);
        let repeat_count = self.rarefy_repeats.div_ceil(if self.scaled { SCALE_FACTOR } else { 1 });
        options.rarefaction =
            self.rarefy.map(|depth| RarefactionOptions { depth, repeat_count, seed: 1 });
        let ((data, omitted_seconds), seconds) = measure_time(|| {
            let data = dataset.prepare(&options, InputRequirement::Dissimilarities, &context)?;
            if self.scaled && self.rarefy.is_none() {
                let source = data.dissimilarities(&context)?;
                let omitted_seconds = context.install(|| estimate_omitted_seconds(source))?;
                return Ok((data, omitted_seconds));
            }
            data.store_dissimilarities(&context)?;
            Ok((data, 0.0))
        })?;
        let seconds = seconds * self.rarefy_repeats as f64 / repeat_count as f64 + omitted_seconds;
        Ok(json!({"timed_seconds": seconds, "samples": data.ids().len()}))
    }
}

/// Computes evenly spaced bands of `source`, and returns the time that the others would take.
fn estimate_omitted_seconds(source: &dyn Dissimilarities) -> Result<f64> {
    let (sample_count, filled_count) = (source.sample_count(), AtomicUsize::new(0));
    let mut triangle = Triangle::new(sample_count, allocate_zeroed(pair_count(sample_count)));
    let started = Instant::now();
    triangle.try_update_bands(&Silent, |rows, output| {
        if (rows.start / rows.len()).is_multiple_of(SCALE_FACTOR) {
            filled_count.fetch_add(output.len(), Relaxed);
            source.fill(rows, output);
        }
    })?;
    let seconds = started.elapsed().as_secs_f64();
    Ok(seconds * (pair_count(sample_count) as f64 / filled_count.into_inner() as f64 - 1.0))
}
