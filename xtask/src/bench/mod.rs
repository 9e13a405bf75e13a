//! Benchmarks the release build against its peers.
//!
//! A suite is a list of cases. A case runs jobs in the `Environment` and returns one table row.

mod case;
mod comparison;
mod environment;
mod inputs;
mod json_file;
mod options;
mod peers;
mod process;
mod results;
mod row;
mod run_metadata;
mod suites;
mod validity;

use std::fs;
use std::time::Instant;

use anyhow::{Result, ensure};

use self::case::Case;
use self::environment::Environment;
use self::inputs::{Inputs, MissingInput};
use self::options::Options;
use self::peers::Peers;
use self::results::Results;
use self::row::Row;
use self::run_metadata::RunMetadata;
use self::suites::Suite;
use crate::{system, workspace};

#[derive(clap::Args)]
pub struct Args {
    /// The suites to run. A job that several of them share runs once
    #[arg(default_value = "nmds")]
    suites: Vec<Suite>,
    #[command(flatten)]
    options: Options,
}

pub fn run(Args { suites, options }: &Args) -> Result<()> {
    if !options.list {
        system::install_missing(&system::BUILD)?;
        if suites.iter().any(|&suite| suite != Suite::Validity) {
            workspace::build_release(&["ordinate-cli", "ordinate-benches"])?;
        }
    }
    process::forward_interrupts()?;
    fs::create_dir_all(&options.output_directory)?;
    let (peers, run_metadata) = (Peers::default(), RunMetadata::now(options.thread_count));
    let scratch_directory = tempfile::tempdir_in(workspace::get_target_directory())?;
    let cache_directory = workspace::get_target_directory().join("bench-inputs");
    let inputs = Inputs {
        data_options: &options.data_options,
        peers: &peers,
        cache_directory,
        scratch_directory: scratch_directory.path(),
    };
    let mut environment = Environment::open(options, inputs, &run_metadata)?;
    let mut is_valid = true;
    for &suite in suites {
        match suite.create_cases(&environment) {
            Some(cases) => run_timed_suite(suite, &cases, &mut environment)?,
            None => is_valid &= validity::run_suite(options, &run_metadata)?,
        }
    }
    ensure!(is_valid, "a rejection rate in the validity suite exceeds its target");
    Ok(())
}

fn run_timed_suite(suite: Suite, cases: &[Case], environment: &mut Environment<'_>) -> Result<()> {
    let options = environment.options;
    environment.repeat_seconds = suite.repeat_seconds();
    let selected = cases.iter().filter(|case| options.is_selected(&case.label()));
    if options.list {
        selected.for_each(|case| println!("{}", case.label()));
        return Ok(());
    }
    let path = options.output_directory.join(suite.name());
    let mut results = Results::open(path.clone(), cases)?;
    let (start_time, mut row_count, mut failure_count) = (Instant::now(), 0, 0);
    for case in selected {
        eprint!("[{:4.0} s] {} ... ", start_time.elapsed().as_secs_f64(), case.label());
        let row = match (case.measure)(environment) {
            Ok(_) if options.prepare => {
                eprintln!("prepared");
                continue;
            }
            Ok(row) => row,
            Err(error) if error.is::<MissingInput>() => {
                eprintln!("skipped: {}", error.root_cause());
                continue;
            }
            Err(error) => Row { errors: vec![format!("{error:#}")], ..Row::default() },
        };
        let cells = row.cells.iter().map(|(column, cell)| format!("{column} {}; ", cell.text));
        eprintln!("{}{}", cells.collect::<String>(), row.format_status());
        (row_count, failure_count) = (row_count + 1, failure_count + usize::from(row.has_failed()));
        environment.save()?;
        results.record_row(
            case,
            row,
            environment.run_metadata,
            environment.inputs.peers.versions(),
        )?;
    }
    if row_count > 0 {
        println!("\n{}", results.format_markdown());
        eprintln!(
            "{failure_count} of {row_count} rows missed or failed. Saved {}.md and .json",
            path.display()
        );
    }
    Ok(())
}
