//! Lints and type-checks the scripts of the HTML report, and tests it in a browser.

use std::process::Command;

use anyhow::{Result, bail, ensure};

use crate::{system, workspace};

const MIN_NODE_MAJOR_VERSION: u32 = 26;

pub fn run() -> Result<()> {
    let node_version = workspace::try_capture_output(Command::new("node").arg("--version"));
    check_node_version(node_version.as_deref())?;
    ensure!(workspace::is_on_path("npm"), "`npm` is not on PATH; it is distributed with Node.js");
    system::install_missing(&system::BUILD)?;
    system::install_missing(&system::BROWSER)?;
    workspace::run_command(workspace::create_cargo_command().args([
        "build",
        "--locked",
        "--package",
        "ordinate-cli",
    ]))?;
    run_npm(&["ci", "--no-audit", "--no-fund"])?;
    run_npm(&["run", "lint"])?;
    run_npm(&["run", "typecheck"])?;
    run_npm(&["test"])
}

/// Checks the output of `node --version`, which is `None` if that command failed.
fn check_node_version(version: Option<&str>) -> Result<()> {
    let major_version =
        version.and_then(|text| text.strip_prefix('v')?.split('.').next()?.parse::<u32>().ok());
    if major_version.is_some_and(|major| major >= MIN_NODE_MAJOR_VERSION) {
        return Ok(());
    }
    let actual = version.map_or("no working `node`".into(), |text| format!("node {text}"));
    bail!(
        "the browser test requires Node.js {MIN_NODE_MAJOR_VERSION} or later; found {actual} on \
         PATH. Install it from https://nodejs.org (distribution packages may be older)"
    )
}

fn run_npm(arguments: &[&str]) -> Result<()> {
    let mut npm = Command::new("npm");
    npm.current_dir(workspace::get_root_directory().join("crates/ordinate-report/browser"));
    npm.env("ORDINATE", workspace::get_target_directory().join("debug/ordinate"));
    workspace::run_command(npm.args(arguments))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn node_must_be_version_26_or_later() {
        for version in ["v26.0.0", "v100.1.2"] {
            check_node_version(Some(version)).unwrap();
        }
        for (version, expected) in [
            (Some("v25.9.0"), "found node v25.9.0"),
            (Some("v8.17.0"), "found node v8.17.0"),
            (None, "found no working `node`"),
        ] {
            let message = check_node_version(version).unwrap_err().to_string();
            assert!(message.contains("26 or later") && message.contains(expected), "{message}");
        }
    }
}
