//! Builds a release archive with a statically linked binary.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::system::{self, find_static_library};
use crate::workspace::{self, capture_output};

const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "share/bash-completion/completions/ordinate"),
    ("zsh", "share/zsh/site-functions/_ordinate"),
    ("fish", "share/fish/vendor_completions.d/ordinate.fish"),
];

pub fn run() -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "the self-contained binary is built on Linux");
    system::install_missing(&system::BUILD)?;
    system::install_missing(&system::STATIC)?;
    build_static()?;
    let program = workspace::get_release_path("ordinate");
    check_self_contained(&program)?;

    let name = format!("ordinate-{}-{}-linux", env!("CARGO_PKG_VERSION"), env::consts::ARCH);
    let dist = workspace::get_target_directory().join("dist");
    if dist.exists() {
        fs::remove_dir_all(&dist)?;
    }
    populate_archive_directory(&program, &dist.join(&name))?;
    let archive = dist.join(format!("{name}.tar.gz"));
    workspace::run_command(
        Command::new("tar").current_dir(&dist).arg("-czf").arg(&archive).arg(name),
    )?;
    println!("{}", archive.display());
    Ok(())
}

/// openblas-src links dynamically even with its `static` feature, so its build script is replaced
/// by a list of libraries.
fn build_static() -> Result<()> {
    let host = capture_output(Command::new("rustc").args(["--print", "host-tuple"]))?;
    let (mut libraries, mut search_directories) = (Vec::new(), Vec::new());
    // Some processors have no libquadmath.
    for name in ["openblas", "gfortran", "quadmath"] {
        if let Some(path) = find_static_library(name) {
            libraries.push(format!("static={name}"));
            search_directories.push(path.with_file_name(""));
        }
    }
    let key = format!("target.{}.openblas", host.trim());
    workspace::run_command(
        workspace::create_cargo_command()
            .args(["rustc", "--release", "--locked", "--package=ordinate-cli", "--bin=ordinate"])
            .arg(format!("--config={key}.rustc-link-lib={libraries:?}"))
            .arg(format!("--config={key}.rustc-link-search={search_directories:?}"))
            // A static C library lets the program run on servers older than the build machine.
            .args(["--", "-Ctarget-feature=+crt-static", "-Cstrip=symbols"]),
    )
}

fn check_self_contained(program: &Path) -> Result<()> {
    let listing = Command::new("ldd").arg(program).output().context("could not start `ldd`")?;
    let listing = String::from_utf8_lossy(&listing.stdout);
    ensure!(!listing.contains(".so"), "the program still needs shared libraries:\n{listing}");
    Ok(())
}

/// Populates `directory` with the layout of `~/.local`.
fn populate_archive_directory(program: &Path, directory: &Path) -> Result<()> {
    let prepare_path = |path: &str| -> Result<_> {
        let path = directory.join(path);
        fs::create_dir_all(path.with_file_name(""))?;
        Ok(path)
    };
    fs::copy(program, prepare_path("bin/ordinate")?)?;
    for (shell, path) in COMPLETIONS {
        fs::write(
            prepare_path(path)?,
            capture_output(Command::new(program).args(["completions", shell]))?,
        )?;
    }
    fs::write(
        prepare_path("share/man/man1/ordinate.1")?,
        capture_output(Command::new(program).arg("man"))?,
    )?;
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        let destination = prepare_path(&format!("share/doc/ordinate/{licence}"))?;
        fs::copy(workspace::get_root_directory().join(licence), destination)?;
    }
    Ok(())
}
