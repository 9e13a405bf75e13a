//! The program's flags: those of the commands, plus the global and output flags.

use std::path::PathBuf;

use bytesize::ByteSize;
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{ArgAction, Args, CommandFactory, Parser};
use ordinate::FigureFormat;
use ordinate_command::{Command, Session};

use crate::manual::{CompletionArgs, ManArgs};

const AFTER_HELP: &str = "\
Example:
  ordinate nmds table.csv --metadata sites.csv --group habitat

Exit status: 0 success, 1 error or interrupt, 2 invalid usage.";

const PLOT_EXAMPLES: &str = "\
Examples:
  ordinate plot RESULT --group habitat --hulls --species -o ordination.pdf
  ordinate plot RESULT --axes all --size Baetidae,Gammaridae --fit --p-max 0.05 -o taxa.png
  ordinate plot RESULT --figure shepard --width 85mm -o shepard.svg";

/// Non-metric multidimensional scaling (nMDS) of community tables, and the analyses around it
#[derive(Parser)]
#[command(name = "ordinate", version, max_term_width = 100, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: CliCommand,
    #[command(flatten)]
    pub global: GlobalArgs,
}

#[derive(clap::Subcommand)]
pub enum CliCommand {
    #[command(flatten)]
    Analysis(Box<Command>),
    /// Print a completion script for a shell
    Completions(CompletionArgs),
    /// Print the manual page
    Man(ManArgs),
}

#[derive(Args)]
#[command(next_help_heading = "General", next_display_order = 900)]
pub struct GlobalArgs {
    /// The seed of every random choice
    #[arg(long, global = true, value_name = "N", default_value_t = Session::DEFAULT_SEED)]
    pub seed: u64,
    /// The number of threads, which never changes a result [default: SLURM_CPUS_PER_TASK, else all
    /// cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    pub threads: Option<u16>,
    /// Refuse a job that needs more memory than this, such as 8G [default: what is available]
    #[arg(long, global = true, value_name = "SIZE")]
    pub max_memory: Option<ByteSize>,
    /// Print only errors on standard error
    #[arg(short, long, global = true)]
    pub quiet: bool,
    /// Print the full provenance, and trace each stage with its time on standard error
    #[arg(short, long, global = true, action = ArgAction::Count, conflicts_with = "quiet")]
    pub verbose: u8,
}

/// The flags of a command that writes a result directory.
#[derive(Args)]
#[command(next_help_heading = "Output", next_display_order = 800)]
pub struct DirectoryArgs {
    /// The result directory; an earlier result of the same command is replaced [default: a new
    /// directory named after the input]
    #[arg(short, long, value_name = "DIR", value_parser = PathBufValueParser::new().try_map(check_directory))]
    pub output: Option<PathBuf>,
    /// Replace the result of another command too, unless this run reads it
    #[arg(long)]
    pub force: bool,
    /// Print result.json instead of the summary
    #[arg(long)]
    pub json: bool,
    /// Do not write report.html
    #[arg(long)]
    pub no_report: bool,
}

/// The flags of a command that writes a table.
#[derive(Args)]
#[command(next_help_heading = "Output", next_display_order = 800)]
pub struct TableArgs {
    /// The CSV file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

/// The flags of a command that writes a page.
#[derive(Args)]
#[command(next_help_heading = "Output", next_display_order = 800)]
pub struct HtmlArgs {
    /// The HTML file to write, or - for standard output [default: a new file named report.html]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

/// The flags of a command that writes a figure.
#[derive(Args)]
#[command(next_help_heading = "Output", next_display_order = 800)]
pub struct FigureArgs {
    /// The file, whose extension sets the format, or - for standard output [default: a new file
    /// named after the result and the figure]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The format, where no file name gives it [default: svg]
    #[arg(long, value_name = "svg|png|pdf")]
    pub format: Option<FigureFormat>,
    /// The resolution of a PNG, in dots per inch
    #[arg(long, value_name = "N", default_value_t = FigureFormat::DEFAULT_DPI)]
    pub dpi: f64,
    /// Also write the values of --surface or --regions to this CSV file
    #[arg(long, value_name = "FILE")]
    pub values: Option<PathBuf>,
}

/// What a command writes, which determines its output flags.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutputKind {
    Directory,
    Table,
    Page,
    Figure,
}

impl OutputKind {
    pub fn from_command(name: &str) -> Self {
        match name {
            "transform" | "dist" => Self::Table,
            "report" => Self::Page,
            "plot" => Self::Figure,
            _ => Self::Directory,
        }
    }
}

/// Builds the definition of the program, in which each command has its output flags.
pub fn build_definition() -> clap::Command {
    Cli::command().mut_subcommands(|command| {
        if !<Command as clap::Subcommand>::has_subcommand(command.get_name()) {
            return command;
        }
        // `augment_args` would replace the description with the doc comment of the flags.
        let about = command.get_about().cloned().unwrap_or_default();
        let command = match OutputKind::from_command(command.get_name()) {
            OutputKind::Directory => DirectoryArgs::augment_args(command),
            OutputKind::Table => TableArgs::augment_args(command),
            OutputKind::Page => HtmlArgs::augment_args(command),
            OutputKind::Figure => FigureArgs::augment_args(command).after_help(PLOT_EXAMPLES),
        };
        command.about(about)
    })
}

fn check_directory(path: PathBuf) -> Result<PathBuf, &'static str> {
    (path.as_os_str() != "-")
        .then_some(path)
        .ok_or("a result is a directory; --json prints its numbers")
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_two_flags_conflict() {
        super::build_definition().debug_assert();
    }
}
