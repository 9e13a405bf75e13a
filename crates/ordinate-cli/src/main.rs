//! The `ordinate` program: it parses flags into a command, runs it, and writes the outcome.

mod command_line;
mod definition;
mod error;
mod flags;
mod interrupt;
mod manual;
mod output;
mod progress;
mod runtime;
mod suggestion;

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use clap::{ArgMatches, FromArgMatches};
use ordinate::{ExecutionContext, MemoryBudget, OutputPolicy};
use ordinate_command::{Command, Session};

use crate::definition::{Cli, CliCommand, GlobalArgs};
use crate::error::{Error, Result};
use crate::interrupt::Interrupts;
use crate::output::Output;
use crate::progress::ProgressReporter;

ordinate::install_openblas_startup_hook!();

fn main() -> ExitCode {
    let mut definition = definition::build_definition();
    let matches = definition.try_get_matches_from_mut(std::env::args_os());
    let matches = matches.unwrap_or_else(|error| suggestion::suggest_equivalent(error).exit());
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let outcome = match cli.command {
        CliCommand::Analysis(command) => run_command(&command, &cli.global, &definition, &matches),
        CliCommand::Completions(args) => args.run(definition::build_definition()),
        CliCommand::Man(args) => args.run(definition::build_definition()),
    };
    match outcome {
        // A reader such as `head` has all the output that it needs.
        Err(error) if !error.is_broken_pipe() => {
            let _ = writeln!(io::stderr(), "error: {}", error.format_message());
            ExitCode::from(error.exit_status())
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run_command(
    command: &Command,
    global: &GlobalArgs,
    definition: &clap::Command,
    matches: &ArgMatches,
) -> Result<()> {
    let (name, arguments) = matches.subcommand().expect("clap requires a command");
    let definition = definition.find_subcommand(name).expect("the command was parsed");
    let inputs = command_line::find_input_paths(definition, arguments);
    let mut policy = OutputPolicy::new(name).with_inputs(inputs.clone());
    policy.continued = command.continued_result().map(|path| path.0.clone());
    let command_line = command_line::format_command_line(definition, arguments, &inputs);
    let output = Output::new(arguments, global, policy, command_line)?;

    let interrupts = Interrupts::install(name == "nmds")?;
    runtime::start(global)?;
    let reporter = ProgressReporter::new(global, interrupts.clone());
    let memory =
        global.max_memory.map_or(MemoryBudget::default(), |size| MemoryBudget::with_limit(size.0));
    let context = ExecutionContext::new(&reporter).with_memory(memory);
    // An interrupted search is completed and scored, however long that takes.
    let session =
        Session { seed: global.seed, grace_period: Some(Duration::MAX), ..Session::new(context) };
    let outcome = command.run(&session);
    reporter.clear();
    output.write(outcome?, &session.context, &interrupts)?;
    if interrupts.is_requested() { Err(Error::Interrupted) } else { Ok(()) }
}
