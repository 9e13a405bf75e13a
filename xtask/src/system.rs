//! Installs missing system packages.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail, ensure};

use crate::workspace::{is_on_path, run_command, try_capture_output};

/// A system dependency, and the packages that provide it for each package manager.
pub struct Dependency {
    name: &'static str,
    is_installed: fn() -> bool,
    apt: &'static str,
    dnf: &'static str,
    brew: &'static str,
}

/// The dependencies of every build.
pub const BUILD: [Dependency; 3] = [
    Dependency {
        name: "a C compiler",
        is_installed: || is_on_path("cc"),
        apt: "build-essential",
        dnf: "gcc make",
        brew: "gcc",
    },
    Dependency {
        name: "pkg-config",
        is_installed: || is_on_path("pkg-config"),
        apt: "pkg-config",
        dnf: "pkgconf-pkg-config",
        brew: "pkgconf",
    },
    Dependency {
        name: "OpenBLAS",
        is_installed: has_openblas,
        apt: "libopenblas-dev",
        dnf: "openblas-devel",
        brew: "openblas",
    },
];

/// The additional dependencies of a statically linked build, which is Linux-only.
pub const STATIC: [Dependency; 1] = [Dependency {
    name: "static libraries",
    is_installed: || {
        ["openblas", "gfortran", "c"].iter().all(|name| find_static_library(name).is_some())
    },
    apt: "libopenblas-dev gfortran libc6-dev",
    dnf: "openblas-static libgfortran-static glibc-static",
    brew: "",
}];

/// The dependencies of downloads.
pub const DOWNLOAD: [Dependency; 1] = [Dependency {
    name: "curl",
    is_installed: || is_on_path("curl"),
    apt: "curl",
    dnf: "curl",
    brew: "curl",
}];

/// The installable dependencies of the browser test. Distributions package too old a Node.js.
pub const BROWSER: [Dependency; 1] = [Dependency {
    name: "Chromium",
    is_installed: || {
        std::env::var_os("CHROMIUM").is_some()
            || ["chromium", "chromium-browser", "google-chrome"].into_iter().any(is_on_path)
    },
    apt: "chromium",
    dnf: "chromium",
    brew: "chromium",
}];

fn has_openblas() -> bool {
    // Homebrew keeps OpenBLAS off pkg-config's path.
    try_capture_output(Command::new("pkg-config").args(["--exists", "openblas"])).is_some()
        || try_capture_output(Command::new("brew").args(["list", "--versions", "openblas"]))
            .is_some()
}

/// Returns the path of `lib{name}.a` in the C compiler's search path.
pub fn find_static_library(name: &str) -> Option<PathBuf> {
    // The compiler prints the bare file name if the library does not exist.
    let path = try_capture_output(Command::new("cc").arg(format!("-print-file-name=lib{name}.a")))?;
    Path::new(&path).is_absolute().then(|| path.into())
}

/// Installs the missing `dependencies`, after printing the commands.
pub fn install_missing(dependencies: &[Dependency]) -> Result<()> {
    let missing: Vec<&Dependency> =
        dependencies.iter().filter(|dependency| !(dependency.is_installed)()).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let names = missing.iter().map(|dependency| dependency.name).collect::<Vec<_>>().join(", ");
    let Some(manager) = ["apt-get", "dnf", "brew"].into_iter().find(|name| is_on_path(name)) else {
        bail!("missing {names}, and none of apt-get, dnf and brew is on PATH; install it manually");
    };
    let is_root = try_capture_output(Command::new("id").arg("-u")).as_deref() == Some("0");
    let commands = format_install_commands(manager, &missing, is_root);
    eprintln!("Missing {names}. Installing with:\n  {}", commands.join("\n  "));
    for command in commands {
        run_command(Command::new("sh").args(["-c", &command]))?;
    }
    ensure!(
        missing.iter().all(|dependency| (dependency.is_installed)()),
        "{names} not found after installation"
    );
    Ok(())
}

fn format_install_commands(manager: &str, missing: &[&Dependency], is_root: bool) -> Vec<String> {
    let join_packages = |get_packages: fn(&Dependency) -> &'static str| {
        missing.iter().map(|dependency| get_packages(dependency)).collect::<Vec<_>>().join(" ")
    };
    let sudo = if is_root { "" } else { "sudo " };
    match manager {
        "apt-get" => vec![
            format!("{sudo}apt-get update"),
            format!("{sudo}apt-get install -y {}", join_packages(|dependency| dependency.apt)),
        ],
        "dnf" => {
            vec![format!("{sudo}dnf install -y {}", join_packages(|dependency| dependency.dnf))]
        }
        // Homebrew refuses to run as root.
        _ => vec![format!("brew install {}", join_packages(|dependency| dependency.brew))],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_system_managers_use_sudo_and_only_when_not_root() {
        let missing = [&BUILD[1], &BUILD[2]];
        assert_eq!(
            format_install_commands("apt-get", &missing, false),
            ["sudo apt-get update", "sudo apt-get install -y pkg-config libopenblas-dev"]
        );
        assert_eq!(
            format_install_commands("dnf", &missing[1..], true),
            ["dnf install -y openblas-devel"]
        );
        assert_eq!(
            format_install_commands("brew", &missing, false),
            ["brew install pkgconf openblas"]
        );
    }
}
