//! The validity suite: runs the examples that measure rejection rates, and saves their tables.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::options::Options;
use super::run_metadata::RunMetadata;
use crate::workspace;

/// The package and the name of each example.
const EXAMPLES: [(&str, &str); 2] =
    [("ordinate-stats", "validity"), ("ordinate-constrained", "constrained_validity")];

/// Runs each example once for each `--only` filter, or once without a filter. Returns whether every
/// rate is within its target.
pub fn run_suite(options: &Options, run_metadata: &RunMetadata) -> Result<bool> {
    if options.list || !options.skip.is_empty() {
        eprintln!("--list and --skip do not apply to the validity suite; --only does.");
    }
    if options.list {
        return Ok(true);
    }
    if options.prepare {
        let build_example =
            |example| workspace::run_command(&mut create_example_command("build", example));
        return EXAMPLES.into_iter().try_for_each(build_example).map(|()| true);
    }
    let RunMetadata { commit, hardware, .. } = run_metadata;
    let data_set_count = options.data_set_count.to_string();
    let filters = options.only.iter().map(|filter| Some(filter.as_str()));
    let mut is_valid = true;
    let filters = filters.chain(options.only.is_empty().then_some(None));
    for (filter, example) in filters.flat_map(|filter| EXAMPLES.map(|example| (filter, example))) {
        let mut command = create_example_command("run", example);
        command.args(["--", &data_set_count]).args(filter);
        command.env("RAYON_NUM_THREADS", options.thread_count.to_string());
        let filter_flag = filter.map(|text| format!(" --only {text:?}")).unwrap_or_default();
        let heading = format!(
            "`cargo xtask bench validity --data-sets {data_set_count}{filter_flag}` at {commit} on \
             {hardware}."
        );
        let path = options.output_directory.join(format_file_name(example.1, filter));
        is_valid &= run_and_save_table(&mut command, &heading, &path)?;
    }
    Ok(is_valid)
}

fn create_example_command(subcommand: &str, (package, name): (&str, &str)) -> Command {
    let mut cargo = workspace::create_cargo_command();
    cargo.args([subcommand, "--release", "--locked", "--package", package, "--example", name]);
    cargo
}

/// A filtered run has its own file, so that it does not replace the complete table.
fn format_file_name(example_name: &str, filter: Option<&str>) -> String {
    match filter {
        Some(text) => {
            format!("{example_name}-{}.md", text.replace(|c: char| !c.is_alphanumeric(), "-"))
        }
        None => format!("{example_name}.md"),
    }
}

/// Prints the Markdown table that `command` writes and saves it at `path`, below `heading`. Returns
/// `false` for exit status 1, which means that a rate exceeds its target.
fn run_and_save_table(command: &mut Command, heading: &str, path: &Path) -> Result<bool> {
    let output = command.stderr(Stdio::inherit()).output().context("could not start `cargo`")?;
    let table = String::from_utf8_lossy(&output.stdout);
    ensure!(
        matches!(output.status.code(), Some(0 | 1)) && table.contains('|'),
        "the validity example did not produce a complete table ({})",
        output.status
    );
    let markdown = format!("{heading}\n\n{table}");
    println!("\n{markdown}");
    fs::write(path, markdown).with_context(|| format!("could not write {}", path.display()))?;
    eprintln!("Saved {}", path.display());
    Ok(output.status.success())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_saved_on_a_missed_target_but_not_on_a_crash() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join(format_file_name("validity", Some("a/b")));
        let run_script =
            |script| run_and_save_table(Command::new("sh").args(["-c", script]), "Heading", &path);
        assert!(run_script("echo '| 0.05 |'").unwrap());
        assert!(!run_script("echo '| 0.84 |'; exit 1").unwrap());
        assert!(run_script("echo '| partial |'; exit 101").is_err());
        assert!(run_script("exit 1").is_err());
        let saved = fs::read_to_string(directory.path().join("validity-a-b.md")).unwrap();
        assert_eq!(saved, "Heading\n\n| 0.84 |\n");
    }
}
