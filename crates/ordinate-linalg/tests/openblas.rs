//! Interaction with OpenBLAS's process-wide state, tested in child processes of this executable.
#![cfg(target_os = "linux")]
#![allow(unsafe_code, clippy::print_stdout)]

use std::ffi::c_int;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::Command;

use ndarray::{Array2, s};
use ordinate_core::ExecutionContext;
use ordinate_linalg::*;
use rayon::prelude::*;

install_openblas_startup_hook!();

unsafe extern "C" {
    safe fn openblas_get_parallel() -> c_int;
    safe fn openblas_get_num_threads() -> c_int;
    fn openblas_set_num_threads(thread_count: c_int);
}

/// Hashes the bits of concurrent products and decompositions.
fn compute_checksum() -> Result<u64, Error> {
    reserve_workspace()?;
    let run_task = |task: usize| {
        let a = Array2::from_shape_fn((280, 280), |(i, j)| ((i * j + task) as f64).sin());
        let eigen = compute_eigenpairs(multiply_matrices(a.view(), a.t()).view())?;
        let fit = fit_procrustes(a.slice(s![.., ..3]), a.slice(s![.., 3..6]), Scaling::Fit);
        Ok(Vec::from_iter(eigen.vectors.iter().chain(&fit.residuals).map(|x| x.to_bits())))
    };
    let mut hasher = DefaultHasher::new();
    (0..8).into_par_iter().map(run_task).collect::<Result<Vec<_>, Error>>()?.hash(&mut hasher);
    Ok(hasher.finish())
}

/// Also the body of the child processes, which set the thread counts in the environment.
#[test]
fn the_host_thread_count_is_restored() {
    let get_count = |name| std::env::var(name).map_or(1, |text| text.parse().unwrap());
    let is_pthread_build = openblas_get_parallel() == 1;
    assert!(!is_pthread_build || openblas_get_num_threads() == 1, "the startup hook had no effect");
    // SAFETY: no other test of this executable calls OpenBLAS in this process.
    unsafe { openblas_set_num_threads(get_count("TEST_BLAS_THREADS")) };
    let host_thread_count = openblas_get_num_threads();
    let context = ExecutionContext::default().with_thread_count(get_count("TEST_THREADS") as usize);
    println!("\nresult: {:?}", context.unwrap().install(compute_checksum));
    assert_eq!(openblas_get_num_threads(), host_thread_count);
}

/// Runs the test above under `ulimit -v limit`, and returns its result line.
fn run_child(limit: &str, thread_count: usize, blas_thread_count: usize) -> String {
    let script = r#"ulimit -v "$1" && exec timeout 120 "$0" --nocapture the_host_thread_count"#;
    let output = Command::new("sh")
        .args(["-c", script, std::env::current_exe().unwrap().to_str().unwrap(), limit])
        .env("TEST_THREADS", thread_count.to_string())
        .env("TEST_BLAS_THREADS", blas_thread_count.to_string())
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let stdout = String::from_utf8(output.stdout).unwrap();
    stdout.lines().find_map(|line| line.strip_prefix("result: ")).unwrap().into()
}

#[test]
fn results_depend_on_neither_thread_counts_nor_the_address_space_limit() {
    let expected = run_child("unlimited", 1, 1);
    assert!(expected.starts_with("Ok("), "{expected}");
    assert_eq!(run_child("unlimited", 4, 3), expected);
    // These limits allow one buffer and three buffers for the four threads.
    assert_eq!(run_child("800000", 4, 1), expected);
    assert_eq!(run_child("2000000", 4, 1), expected);
}

#[test]
fn a_limit_below_one_buffer_gives_an_error() {
    // The OpenMP build cannot be loaded without one buffer of its own.
    let result = run_child(if openblas_get_parallel() == 2 { "260000" } else { "130000" }, 2, 1);
    assert!(result.starts_with("Err(InsufficientAddressSpace"), "{result}");
}
