//! The command-line options that apply to every suite.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::inputs::DataOptions;
use super::run_metadata::count_cores;
use crate::workspace;

#[derive(clap::Args)]
pub struct Options {
    /// Run only the rows whose label, as --list prints it, contains this; may be repeated
    #[arg(long, value_name = "TEXT")]
    pub only: Vec<String>,
    /// Skip the rows whose label contains this; may be repeated
    #[arg(long, value_name = "TEXT")]
    pub skip: Vec<String>,
    /// Print the labels of the rows, and run nothing
    #[arg(long)]
    pub list: bool,
    /// Build the programs and generate the simulated inputs, without measuring
    #[arg(long)]
    pub prepare: bool,
    /// Do not run peers; show their saved measurements, with a footnote
    #[arg(long)]
    pub no_peers: bool,
    /// Reuse every saved measurement, from any commit, and measure only what is missing
    #[arg(long)]
    pub resume: bool,
    /// Run all of vegan's starts or permutations, instead of extrapolating from a few
    #[arg(long)]
    pub full: bool,
    /// Multiply the peers' timeouts by this factor
    #[arg(long = "patience", value_name = "FACTOR", default_value_t = 1.0)]
    pub timeout_factor: f64,
    /// The timeout of each ordinate job
    #[arg(long = "limit", value_name = "SECONDS", default_value_t = 1800.0)]
    pub timeout_seconds: f64,
    /// The thread count of ordinate and of the peers
    #[arg(long = "threads", value_name = "N", default_value_t = count_cores())]
    pub thread_count: usize,
    /// The output directory
    #[arg(short, long = "output", value_name = "DIR", default_value_os_t = workspace::get_target_directory().join("bench"))]
    pub output_directory: PathBuf,
    /// The number of simulated data sets for each design of the validity suite
    #[arg(long = "data-sets", value_name = "N", default_value = "1000")]
    pub data_set_count: NonZeroUsize,
    #[command(flatten)]
    pub data_options: DataOptions,
}

impl Options {
    /// Whether `--only` and `--skip` select the row with this `label`.
    pub fn is_selected(&self, label: &str) -> bool {
        let matches_any =
            |patterns: &[String]| patterns.iter().any(|pattern| label.contains(pattern));
        (self.only.is_empty() || matches_any(&self.only)) && !matches_any(&self.skip)
    }
}
