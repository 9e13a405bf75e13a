//! The memory budget and cancellation.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ordinate_core::{MemoryBudget, Observer};

use super::*;

fn create_dense_table(row_count: usize) -> String {
    let header: String = (0..200).map(|j| format!(",t{j}")).collect();
    let format_row = |i: usize| {
        (0..200).fold(format!("\nS{i}"), |row, j| format!("{row},{}", (i + j * j) % 9 + 1))
    };
    format!("site{header}{}", (0..row_count).map(format_row).collect::<String>())
}

#[test]
fn a_memory_refusal_names_its_dimension() {
    let read_limited = |bytes: &[u8], limit_bytes| {
        let context =
            ExecutionContext::default().with_memory(MemoryBudget::with_limit(limit_bytes));
        ordinate_io::read(write_temporary_file(bytes).path(), &parse_options(""), &context)
    };
    let table = create_dense_table(2000).into_bytes();
    assert_fails_with(read_limited(&table, 500_000), &["file size", "500.0 kB"]);
    assert_fails_with(read_limited(&compress_gzip(&table), 500_000), &["unpacked size"]);
    assert_fails_with(read_limited(&table, 3_000_000), &["cells"]);
    assert_eq!(unwrap_table(read_limited(&table, 7_000_000)).sample_count(), 2000);
    let format_row = |i: usize| {
        (0..400).fold(format!("\nS{i}"), |row, j: usize| format!("{row},{}", i.abs_diff(j).min(9)))
    };
    let matrix: String =
        (0..400).map(|j| format!(",S{j}")).chain((0..400).map(format_row)).collect();
    assert_fails_with(read_limited(matrix.as_bytes(), 1_000_000), &["79800 pairs of 400 samples"]);
    let rows = "<row><c><v>1.23456789</v></c><c><v>1.23456789</v></c></row>".repeat(20_000);
    assert_fails_with(read_limited(&binary::create_workbook(&[("a", &rows)]), 200_000), &["cells"]);
}

/// Cancels at the given poll.
struct Countdown(AtomicUsize);

impl Observer for Countdown {
    fn cancelled(&self) -> bool {
        self.0.try_update(Relaxed, Relaxed, |count| count.checked_sub(1)).is_err()
    }
}

#[test]
fn cancellation_at_any_poll_gives_the_cancelled_error() {
    for entry in ["table", "distances"]
        .iter()
        .flat_map(|kind| std::fs::read_dir(format!("tests/samples/{kind}")).unwrap())
    {
        let path = entry.unwrap().path();
        let read_until = |poll_count| {
            let observer = Countdown(AtomicUsize::new(poll_count));
            ordinate_io::read(&path, &parse_options(""), &ExecutionContext::new(&observer))
        };
        let outcomes = (0..).map(read_until);
        let first_uncancelled =
            outcomes.enumerate().find(|(_, o)| !o.as_ref().is_err_and(ReadError::is_cancelled));
        let (poll_count, outcome) = first_uncancelled.unwrap();
        assert!(poll_count > 2, "{path:?}");
        assert_eq!(outcome.unwrap(), read_until(usize::MAX).unwrap(), "{path:?}");
    }
}
