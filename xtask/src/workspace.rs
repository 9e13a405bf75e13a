//! Workspace paths and subprocess helpers.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// Returns the workspace root.
pub fn get_root_directory() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a workspace member")
}

/// Returns Cargo's target directory, derived from this executable's path, `TARGET/debug/xtask`.
pub fn get_target_directory() -> PathBuf {
    let program = env::current_exe().expect("a running program has a path");
    program.ancestors().nth(2).expect("xtask is built in the target directory").into()
}

/// Creates a Cargo command that runs in the workspace root.
pub fn create_cargo_command() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    // `cargo run` sets these for xtask; if inherited, they invalidate build scripts that track
    // them.
    for (name, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|p| name.to_string_lossy().starts_with(p)) {
            cargo.env_remove(name);
        }
    }
    cargo.current_dir(get_root_directory());
    cargo
}

/// Returns the path of the release build of `program`.
pub fn get_release_path(program: &str) -> PathBuf {
    get_target_directory().join("release").join(program)
}

/// Builds `packages` in release mode.
pub fn build_release(packages: &[&str]) -> Result<()> {
    let packages = packages.iter().map(|package| format!("--package={package}"));
    run_command(create_cargo_command().args(["build", "--release", "--locked"]).args(packages))
}

/// Runs `command` with inherited stdout and stderr. A non-zero exit status is an error.
pub fn run_command(command: &mut Command) -> Result<()> {
    capture_output(command.stdout(Stdio::inherit())).map(drop)
}

/// Runs `command` and returns its stdout. A non-zero exit status is an error.
pub fn capture_output(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("could not start `{name}`"))?;
    ensure!(output.status.success(), "`{name}` failed ({})", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Returns the trimmed stdout of `command`, or `None` if it cannot start or fails. Discards stderr.
pub fn try_capture_output(command: &mut Command) -> Option<String> {
    let output = command.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().into())
}

/// Whether a program of this name is on the `PATH`.
pub fn is_on_path(program: &str) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).any(|directory| directory.join(program).is_file())
}
