//! Runs nMDS on the example survey.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::{system, workspace};

const README_FIGURE_PATH: &str = "docs/demo.svg";
const NMDS_ARGUMENTS: &str =
    "nmds examples/survey.csv --metadata examples/survey_sites.csv --group habitat";
const PLOT_ARGUMENTS: &str = "plot --hulls --fit current,oxygen,phosphorus --height 110mm \
                    --species Perlidae,Calopterygidae,Unionidae,Phryganeidae,Leptophlebiidae";

#[derive(clap::Args)]
pub struct Args {
    /// Also replace the README's figure with the new ordination plot
    #[arg(long)]
    update_figure: bool,
}

pub fn run(args: &Args) -> Result<()> {
    system::install_missing(&system::BUILD)?;
    workspace::build_release(&["ordinate-cli"])?;
    let result_directory = workspace::get_target_directory().join("demo");
    let figure_path = workspace::get_target_directory().join("demo.svg");
    run_ordinate(NMDS_ARGUMENTS, &["-o".as_ref(), &result_directory])?;
    run_ordinate(PLOT_ARGUMENTS, &[&result_directory, "-o".as_ref(), &figure_path])?;
    eprintln!("\nOpen {} in a browser.", result_directory.join("report.html").display());
    if args.update_figure {
        fs::copy(figure_path, workspace::get_root_directory().join(README_FIGURE_PATH))?;
        eprintln!("Updated {README_FIGURE_PATH}");
    }
    Ok(())
}

/// Prints an ordinate command line, and runs it.
fn run_ordinate(arguments: &str, paths: &[&Path]) -> Result<()> {
    let path_strings: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    eprintln!("\n$ ordinate {arguments} {}\n", path_strings.join(" "));
    let mut ordinate = Command::new(workspace::get_release_path("ordinate"));
    workspace::run_command(
        ordinate
            .current_dir(workspace::get_root_directory())
            .args(arguments.split(' '))
            .args(paths),
    )
}
