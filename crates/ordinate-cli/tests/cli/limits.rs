//! Limits on memory, interrupts, kills and full disks.
#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use ordinate_simulate::{Shape, simulate_community};

use crate::support::*;

#[test]
fn a_job_too_large_for_memory_is_refused_with_remedies() {
    let directory = TestDirectory::new();
    directory.write("large.csv", simulate_community(Shape::Ties, 3000, 1).to_long_csv());
    for command in ["nmds", "scree", "dist"] {
        let phrases = ["3000 samples needs about", "5.0 MB", "--aggregate"];
        directory.assert_fails_with(&format!("{command} large.csv --max-memory 5M -q"), &phrases);
    }
}

/// A search that would run for minutes, and the stage at which to signal it.
const LONG_SEARCH: (&str, &str) = ("nmds ponds.csv --try 1000000 -o map", "Starts");

/// Runs `line`, and sends `signal` once its trace names `stage`.
fn spawn_and_signal(directory: &TestDirectory, (line, stage): (&str, &str), signal: &str) -> Child {
    let mut command = directory.create_command(&format!("{line} --threads 1 -v"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut trace = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(trace.any(|line| line.contains(stage)), "no stage `{stage}`");
    assert!(
        Command::new("kill").args([signal, &child.id().to_string()]).status().unwrap().success()
    );
    trace.for_each(drop);
    child
}

#[test]
fn an_interrupted_search_saves_an_ordination_to_continue_from() {
    for signal in ["-INT", "-TERM"] {
        let directory = TestDirectory::new();
        let output = spawn_and_signal(&directory, LONG_SEARCH, signal).wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_contains_all(&String::from_utf8_lossy(&output.stdout), &["UNFINISHED"]);
        assert_eq!(read_json(directory.path("map/result.json"))["finished"], false);
        assert_contains_all(&directory.read("map/ordination.svg"), &["unfinished"]);
        let result = directory.run_json("nmds ponds.csv --start map -o map");
        assert_eq!(result["finished"], true);
        assert_near(
            to_number(&result["stress"]),
            to_number(&load_vegan_values()["stress"]),
            1e-6,
            "stress",
        );
    }
}

#[test]
fn neither_an_interrupt_nor_a_kill_changes_an_earlier_result() {
    let directory = TestDirectory::new();
    directory.run("nmds ponds.csv -o map");
    directory.run("nmds ponds.csv -o twin");
    for signal in ["-INT", "-KILL"] {
        assert!(!spawn_and_signal(&directory, LONG_SEARCH, signal).wait().unwrap().success());
        directory.assert_same_files("map", "twin");
    }
    assert!(directory.path("map_unfinished/sites.csv").exists());
}

#[test]
fn a_write_that_fails_leaves_the_earlier_result() {
    let directory = TestDirectory::new();
    directory.run("nmds ponds.csv -o map");
    directory.run("nmds ponds.csv -o twin");
    for subdirectory in ["map", "fresh"] {
        // A limit on file size stands in for a full disk.
        let script =
            format!("trap '' XFSZ; ulimit -f 4; exec \"$0\" nmds ponds.csv -k 3 -o {subdirectory}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_ordinate")]).current_dir(directory.path(""));
        let output = shell.output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_contains_all(&String::from_utf8_lossy(&output.stderr), &["cannot write"]);
    }
    directory.assert_same_files("map", "twin");
    assert!(!directory.path("fresh").exists());
}

#[test]
fn an_interrupt_in_any_stage_gives_status_1_and_keeps_the_earlier_output() {
    let directory = TestDirectory::new();
    let community = simulate_community(Shape::Clustered, 400, 1);
    directory.write("table.csv", community.to_wide_csv());
    let groups =
        community.table.sample_ids().iter().enumerate().map(|(i, id)| format!("{id},g{}\n", i % 3));
    directory.write("groups.csv", format!("sample,half\n{}", groups.collect::<String>()));
    for (command, stage) in
        [("nmds --trymax 0", "computed the dissimilarities"), ("anosim", "prepared")]
    {
        let line = format!("{command} table.csv --metadata groups.csv --group half --force");
        directory.run(&format!("{line} --permutations 9 -o out"));
        directory.run(&format!("{line} --permutations 9 -o copy"));
        let line = format!("{line} --permutations 1000000 -o out");
        let status = spawn_and_signal(&directory, (&line, stage), "-TERM").wait().unwrap();
        assert_eq!(status.code(), Some(1), "{command}");
        directory.assert_same_files("out", "copy");
    }
    assert_eq!(read_json(directory.path("out_unfinished/result.json"))["finished"], false);
}

#[test]
fn an_interrupted_matrix_leaves_no_partial_file() {
    let directory = TestDirectory::new();
    directory.write("table.csv", simulate_community(Shape::Ties, 5000, 1).to_long_csv());
    directory.write("matrix.csv", "earlier");
    let files = directory.list_files("");
    let mut child =
        directory.create_command("dist table.csv --threads 1 -q -o matrix.csv").spawn().unwrap();
    while directory.list_files("") == files {
        assert_eq!(child.try_wait().unwrap(), None, "no temporary file appeared");
    }
    assert!(
        Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success()
    );
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!((directory.list_files(""), directory.read("matrix.csv")), (files, "earlier".into()));
}

#[test]
fn the_memory_limit_covers_reading() {
    let directory = TestDirectory::new();
    directory.write("large.csv", simulate_community(Shape::Dense, 20_000, 1).to_wide_csv());
    directory.assert_fails_with(
        "describe large.csv --max-memory 1M",
        &["large.csv", "1.0 MB", "--max-memory"],
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_low_address_space_limit_ends_in_a_result_or_a_message() {
    let directory = TestDirectory::new();
    for (limit_kb, line) in
        [(200_000, "--version"), (200_000, "pca ponds.csv"), (500_000, "pca ponds.csv --threads 8")]
    {
        let script = format!("ulimit -v {limit_kb}; exec timeout -s KILL 60 \"$0\" {line}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_ordinate")]).current_dir(directory.path(""));
        let output = shell.output().unwrap();
        let has_message = output.status.code() == Some(1) && output.stderr.starts_with(b"error: ");
        assert!(output.status.success() || has_message, "{line}: {output:?}");
    }
}

#[test]
fn slurm_sets_the_default_thread_count() {
    let directory = TestDirectory::new();
    for (flags, expected) in [("", "on 3 threads"), ("--threads 1", "on 1 threads")] {
        let mut command = directory.create_command(&format!("dist ponds.csv -v {flags}"));
        let output = command.env("SLURM_CPUS_PER_TASK", "3").output().unwrap();
        assert_contains_all(&String::from_utf8_lossy(&output.stderr), &[expected]);
    }
}
