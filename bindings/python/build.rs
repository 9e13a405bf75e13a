//! Links a private, static copy of OpenBLAS where the system has one, so that the module needs no
//! shared BLAS and shares no symbol or setting with NumPy's.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let is_native_linux = cfg!(target_os = "linux") && env::var("HOST") == env::var("TARGET");
    let Some(openblas) = find_archive("openblas").filter(|_| is_native_linux) else {
        return Ok(());
    };
    // Some processors have no libquadmath.
    let runtime = ["gfortran", "quadmath"].into_iter().filter_map(find_archive);
    let archives =
        Vec::from_iter([openblas].into_iter().chain(runtime).map(|path| format!("{path:?}")));
    // openblas-src passes `-lopenblas`, for which the linker finds this script first.
    let directory = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    fs::write(
        directory.join("libopenblas.so"),
        format!("GROUP({} -lm -lgcc)\n", archives.join(" ")),
    )?;
    println!("cargo::rustc-link-search=native={}", directory.display());
    Ok(())
}

fn find_archive(name: &str) -> Option<PathBuf> {
    let output = Command::new("cc").arg(format!("-print-file-name=lib{name}.a")).output().ok()?;
    let path = PathBuf::from(String::from_utf8(output.stdout).ok()?.trim());
    path.is_absolute().then_some(path)
}
