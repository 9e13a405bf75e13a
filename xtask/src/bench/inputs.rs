//! Resolves the inputs that jobs name with `@`: user-supplied data, and simulated inputs that are
//! generated on demand.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use super::peers::Peers;
use crate::{neon, workspace};

/// Formats that only Python's libraries write.
const PYTHON_FORMATS: [&str; 3] = ["hdf5.biom", "qza", "xlsx"];
/// Commands whose result directories are inputs of other jobs.
const RESULT_COMMANDS: [&str; 6] = ["nmds", "pcoa", "pca", "cluster", "scree", "describe"];

#[derive(clap::Args)]
#[command(next_help_heading = "Data (rows whose data is absent are skipped)")]
pub struct DataOptions {
    /// The textbook tables
    #[arg(long, value_name = "DIR", default_value = "../shared/data/textbook")]
    textbook: PathBuf,
    /// The tables that `cargo xtask neon` writes
    #[arg(long, value_name = "DIR", default_value_os_t = neon::get_default_directory())]
    neon: PathBuf,
    /// The directory that contains best_stress.csv
    #[arg(long, value_name = "DIR", default_value = "../shared/reference")]
    reference: PathBuf,
    /// The directory that contains local-minima/table.csv
    #[arg(long, value_name = "DIR", default_value = "../shared/cases")]
    cases: PathBuf,
    /// Skip simulated tables with more samples than this
    #[arg(long, value_name = "N")]
    max_samples: Option<usize>,
}

/// An unavailable input, for which a row is skipped instead of failed.
#[derive(Debug)]
pub struct MissingInput(String);

impl fmt::Display for MissingInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for MissingInput {}

pub struct Inputs<'a> {
    pub data_options: &'a DataOptions,
    pub peers: &'a Peers,
    /// The directory of simulated tables, which persists between runs.
    pub cache_directory: PathBuf,
    /// The temporary directory for outputs of the program under test.
    pub scratch_directory: &'a Path,
}

impl Inputs<'_> {
    /// Resolves `DIRECTORY/FILE`, `sim/SHAPE-SAMPLES.FORMAT`, or `bray/INPUT`: the Bray-Curtis
    /// dissimilarities of another input, as raw `f64` values.
    pub fn resolve_path(&self, name: &str) -> Result<PathBuf> {
        let (directory, file) =
            name.split_once('/').context("expected an input name of the form DIRECTORY/FILE")?;
        let path = match directory {
            "textbook" => self.data_options.textbook.join(file),
            "neon" => self.data_options.neon.join(file),
            "reference" => self.data_options.reference.join(file),
            "cases" => self.data_options.cases.join(file),
            "sim" => return self.resolve_simulated(file),
            "bray" => {
                let table = self.resolve_path(file)?;
                let path = self.cache_directory.join(format!("{}.f64", file.replace('/', "-")));
                return generate_if_missing(path, || {
                    Ok(create_writer_command("write-bray", table))
                });
            }
            _ => bail!("unknown input directory `{directory}`"),
        };
        if !path.exists() {
            let hint = if directory == "neon" { "run `cargo xtask neon`, or " } else { "" };
            bail!(MissingInput(format!(
                "{} does not exist; {hint}pass --{directory} DIR",
                path.display()
            )));
        }
        Ok(path)
    }

    fn resolve_simulated(&self, file: &str) -> Result<PathBuf> {
        let (stem, format) = file
            .split_once('.')
            .context("expected a simulated input of the form SHAPE-SAMPLES.FORMAT")?;
        let sample_count: usize = stem.rsplit('-').next().unwrap_or_default().parse()?;
        if self.data_options.max_samples.is_some_and(|max_samples| sample_count > max_samples) {
            bail!(MissingInput(format!("{sample_count} samples exceed --max-samples")));
        }
        let resolve_sibling = |format: &str| self.resolve_simulated(&format!("{stem}.{format}"));
        if RESULT_COMMANDS.contains(&format) {
            return generate_if_missing(self.scratch_directory.join(file), || {
                let mut ordinate = Command::new(workspace::get_release_path("ordinate"));
                ordinate
                    .arg(format)
                    .arg(resolve_sibling("csv")?)
                    .arg("--metadata")
                    .arg(resolve_sibling("meta.csv")?);
                ordinate.args(["-q", "-o"]).stdout(Stdio::null());
                Ok(ordinate)
            });
        }
        generate_if_missing(self.cache_directory.join(file), || {
            if !PYTHON_FORMATS.contains(&format) {
                return Ok(create_writer_command("write", file));
            }
            let mut python = self.peers.create_python_command("convert.py")?;
            python.arg(resolve_sibling("csv")?);
            Ok(python)
        })
    }
}

fn create_writer_command(task: &str, source: impl AsRef<Path>) -> Command {
    let mut command = Command::new(workspace::get_release_path("ordinate-benches"));
    command.arg(task).arg(source.as_ref());
    command
}

/// Unless `path` exists, runs a command that writes to the path given as its last argument.
fn generate_if_missing(
    path: PathBuf,
    command: impl FnOnce() -> Result<Command>,
) -> Result<PathBuf> {
    if !path.exists() {
        let directory = path.with_file_name("");
        fs::create_dir_all(&directory)?;
        // Write elsewhere and rename, so that an interrupt cannot leave a truncated file at `path`.
        let staging = tempfile::tempdir_in(directory)?;
        let staging_path = staging.path().join(path.file_name().unwrap_or_default());
        workspace::capture_output(command()?.arg(&staging_path))
            .with_context(|| format!("could not generate {}", path.display()))?;
        fs::rename(staging_path, &path)?;
    }
    Ok(path)
}
