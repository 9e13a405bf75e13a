//! Set-up, benchmarks and releases: `cargo xtask --help`.

#![allow(clippy::print_stdout, clippy::print_stderr, reason = "this is a terminal program")]

mod bench;
mod browser;
mod demo;
mod dist;
mod fuzz;
mod neon;
mod system;
mod workspace;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Install the system packages that the build needs, if any are missing
    Setup,
    /// Run nMDS on the example survey
    Demo(demo::Args),
    /// Run the tests
    Test {
        /// Arguments for `cargo test --workspace`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<String>,
    },
    /// Benchmark the release build against its peers
    Bench(Box<bench::Args>),
    /// Test the HTML report in headless Chromium; requires Node.js 26 or later
    Browser,
    /// Fetch and convert the large NEON tables that the benchmarks use
    Neon(neon::Args),
    /// Fuzz the file readers, and save the inputs that cause a panic
    Fuzz(fuzz::Args),
    /// Build a self-contained Linux binary, with completions and a man page
    Dist,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Setup => system::install_missing(&system::BUILD),
        Task::Demo(args) => demo::run(&args),
        Task::Test { args } => {
            system::install_missing(&system::BUILD)?;
            eprintln!("Skipping the Python and R tests; .ci/python and .ci/r run them.");
            workspace::run_command(
                workspace::create_cargo_command()
                    .args(["test", "--workspace", "--locked"])
                    .args(args),
            )
        }
        Task::Bench(args) => bench::run(&args),
        Task::Browser => browser::run(),
        Task::Neon(args) => neon::run(&args),
        Task::Fuzz(args) => fuzz::run(&args),
        Task::Dist => dist::run(),
    }
}
