//! Runs jobs and caches their measurements, so that rows can share a job.
//!
//! A job is a whitespace-separated command line. Its first token is `ordinate`, `library` (the
//! program in `benches/`) or a peer's package. `@NAME` is an input, and `@out` an output path in a
//! new temporary directory for each run. A job with `--in-memory` loads its data first and reports
//! its own time.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::inputs::Inputs;
use super::json_file::{load_json, save_json};
use super::options::Options;
use super::process::{self, Timeout};
use super::run_metadata::RunMetadata;
use crate::workspace;

const MAX_REPETITIONS: usize = 9;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Measurement {
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub peak_bytes: f64,
    /// Whether the job timed out, in which case `seconds` is a lower bound.
    #[serde(rename = "stopped")]
    pub timed_out: bool,
    pub report: Report,
    /// The start time of the benchmark run.
    pub date: String,
    pub commit: String,
}

/// The values that a job reports: ordinate in `result.json`, other programs as JSON on their last
/// line of output.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    /// The time of an in-memory job.
    pub timed_seconds: Option<f64>,
    /// The extrapolated time of the starts or permutations that a peer omitted.
    pub extra_seconds: Option<f64>,
    #[serde(rename = "samples")]
    pub sample_count: Option<usize>,
    pub stress: Option<f64>,
    pub spread: Option<f64>,
    pub collapse: Option<String>,
    pub input_bytes: Option<f64>,
}

impl Measurement {
    pub fn require_stress(&self) -> Result<f64> {
        self.report.stress.context("the job reported no stress")
    }
}

pub struct Environment<'a> {
    pub options: &'a Options,
    pub inputs: Inputs<'a>,
    pub run_metadata: &'a RunMetadata,
    /// A job is repeated until its total time exceeds this, and the median is kept.
    pub repeat_seconds: f64,
    measurements_path: PathBuf,
    measurements: BTreeMap<String, Measurement>,
}

impl<'a> Environment<'a> {
    pub fn open(
        options: &'a Options,
        inputs: Inputs<'a>,
        run_metadata: &'a RunMetadata,
    ) -> Result<Self> {
        let measurements_path = options.output_directory.join("measurements.json");
        Ok(Self {
            options,
            inputs,
            run_metadata,
            repeat_seconds: 0.0,
            measurements: load_json(&measurements_path)?,
            measurements_path,
        })
    }

    pub fn save(&self) -> Result<()> {
        save_json(&self.measurements_path, &self.measurements)
    }

    /// Measures an ordinate job.
    pub fn measure_ordinate(&mut self, job: &str) -> Result<Measurement> {
        self.measure_to_completion(job, MAX_REPETITIONS)
    }

    /// Runs an ordinate job once and returns its stress.
    pub fn measure_stress(&mut self, job: &str) -> Result<f64> {
        self.measure_to_completion(job, 1)?.require_stress()
    }

    fn measure_to_completion(&mut self, job: &str, max_repetitions: usize) -> Result<Measurement> {
        let measurement =
            self.measure_median(job, self.options.timeout_seconds, max_repetitions)?;
        if measurement.timed_out {
            bail!("timed out after {} s; see --limit", measurement.seconds);
        }
        Ok(measurement)
    }

    /// Measures a peer's job. With `--no-peers`, returns the cached measurement, if any.
    pub fn measure_peer(&mut self, job: &str, timeout_seconds: f64) -> Result<Option<Measurement>> {
        if self.options.no_peers {
            return Ok(self.get_cached_measurement(job).cloned());
        }
        self.measure_median(job, timeout_seconds, MAX_REPETITIONS).map(Some)
    }

    /// Returns the latest measurement of `job`, from any run.
    pub fn get_cached_measurement(&self, job: &str) -> Option<&Measurement> {
        self.measurements.get(&self.add_common_flags(job))
    }

    /// Applies `--full` and `--threads` to `job`.
    fn add_common_flags(&self, job: &str) -> String {
        let job = if self.options.full { job.replace(" --scaled", "") } else { job.into() };
        if job.contains("--threads") {
            job
        } else {
            format!("{job} --threads {}", self.options.thread_count)
        }
    }

    fn measure_median(
        &mut self,
        job: &str,
        timeout_seconds: f64,
        max_repetitions: usize,
    ) -> Result<Measurement> {
        let job = self.add_common_flags(job);
        if self.options.prepare {
            // Creating the command generates the inputs and locates the peer. The row is discarded.
            self.create_command(&job, Path::new(""))?;
            let report = Report { stress: Some(f64::NAN), ..Report::default() };
            return Ok(Measurement { report, ..Measurement::default() });
        }
        if let Some(cached) = self.measurements.get(&job)
            && (cached.date == self.run_metadata.date || self.options.resume)
            && (!cached.timed_out || cached.seconds >= timeout_seconds)
        {
            return Ok(cached.clone());
        }
        let mut runs = Vec::new();
        let mut total_seconds = 0.0;
        while runs.len() < max_repetitions && total_seconds <= self.repeat_seconds {
            let (run, wall_seconds) =
                self.run_once(&job, timeout_seconds).with_context(|| format!("`{job}`"))?;
            total_seconds += if run.timed_out { f64::INFINITY } else { wall_seconds };
            runs.push(run);
        }
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let median = runs.swap_remove((runs.len() - 1) / 2);
        self.measurements.insert(job, median.clone());
        Ok(median)
    }

    /// Runs `job` once, and returns its measurement and the wall-clock time of its process.
    fn run_once(&self, job: &str, timeout_seconds: f64) -> Result<(Measurement, f64)> {
        let directory = tempfile::tempdir_in(self.inputs.scratch_directory)?;
        let mut command = self.create_command(job, directory.path())?;
        let starts_at_ready = job.contains("--in-memory");
        let timing = process::time_process(
            &mut command,
            Timeout { seconds: timeout_seconds, starts_at_ready },
        )?;
        let report: Report = if timing.timed_out {
            Report::default()
        } else if !job.starts_with("ordinate ") {
            serde_json::from_str(&timing.last_line)
                .context("the last line of output is not a JSON report")?
        } else if job.starts_with("ordinate nmds ") {
            serde_json::from_reader(BufReader::new(File::open(
                directory.path().join("out/result.json"),
            )?))?
        } else {
            Report::default()
        };
        let seconds = report.timed_seconds.unwrap_or(timing.seconds);
        let measurement = Measurement {
            seconds: seconds + report.extra_seconds.unwrap_or_default(),
            cpu_seconds: timing.cpu_seconds,
            peak_bytes: timing.peak_bytes,
            timed_out: timing.timed_out,
            report,
            date: self.run_metadata.date.clone(),
            commit: self.run_metadata.commit.clone(),
        };
        Ok((measurement, timing.seconds))
    }

    fn create_command(&self, job: &str, directory: &Path) -> Result<Command> {
        let (program, tokens) =
            job.split_once(' ').context("expected a job of the form PROGRAM TASK")?;
        let resolve_argument = |token: &str| match token.strip_prefix('@') {
            Some(name) if name.starts_with("out") => Ok(directory.join(name)),
            Some(name) => self.inputs.resolve_path(name),
            None => Ok(token.into()),
        };
        let arguments: Vec<_> =
            tokens.split_whitespace().map(resolve_argument).collect::<Result<_>>()?;
        let mut command = match program {
            "ordinate" => Command::new(workspace::get_release_path("ordinate")),
            "library" => Command::new(workspace::get_release_path("ordinate-benches")),
            package => self.inputs.peers.create_command(package)?,
        };
        command.stdout(if program == "ordinate" { Stdio::null() } else { Stdio::piped() });
        command.args(arguments).env("OMP_NUM_THREADS", self.options.thread_count.to_string());
        Ok(command)
    }
}
