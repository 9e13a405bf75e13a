//! The library's side of `cargo xtask bench`: generates its inputs, and times jobs in memory.

mod formats;
mod kernel;
mod library;
mod scaling;
mod study;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

ordinate::install_openblas_startup_hook!();

#[derive(Parser)]
enum Task {
    /// Write the simulated input named SHAPE-SAMPLES.FORMAT
    Write { name: String, output: PathBuf },
    /// Write a table's Bray-Curtis dissimilarities as little-endian doubles, in the order of R's dist
    WriteBray { table: PathBuf, output: PathBuf },
    /// Draw time and memory against samples, from runs given as SAMPLES,SECONDS,BYTES
    Plot { output: PathBuf, runs: Vec<String> },
    /// Time the inner loop of nMDS, or one of its limits
    Kernel(kernel::Job),
    /// Time UniFrac, or dissimilarities averaged over rarefactions
    Study(study::Job),
    #[command(flatten)]
    Timed(library::Job),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Write { name, output } => formats::write_input(&name, &output),
        Task::WriteBray { table, output } => library::write_bray(&table, &output),
        Task::Plot { output, runs } => scaling::plot_scaling(&runs, &output),
        Task::Kernel(job) => Ok(writeln!(io::stdout(), "{}", job.measure()?)?),
        Task::Study(job) => Ok(writeln!(io::stdout(), "{}", job.measure()?)?),
        Task::Timed(job) => Ok(writeln!(io::stdout(), "{}", job.measure()?)?),
    }
}
