//! Fuzzes the file readers. The fuzzer is an example in `ordinate-io`, so xtask need not link it.

use anyhow::Result;

use crate::workspace;

#[derive(clap::Args)]
pub struct Args {
    /// The duration, in seconds
    #[arg(long, default_value_t = 60)]
    seconds: u64,
    /// The random seed; equal seeds generate equal inputs
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn run(args: &Args) -> Result<()> {
    let checks = ["debug-assertions", "overflow-checks"]
        .map(|check| format!("--config=profile.release.package.ordinate-io.{check}=true"));
    workspace::run_command(
        workspace::create_cargo_command()
            .args(["run", "--release", "--locked", "--package=ordinate-io", "--example=fuzz"])
            .args(checks)
            .args(["--", &args.seconds.to_string(), &args.seed.to_string()])
            .arg(workspace::get_target_directory().join("fuzz")),
    )
}
