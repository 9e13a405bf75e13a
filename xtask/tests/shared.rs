//! Checks against the data in `../shared`.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use flate2::read::GzDecoder;

/// Reads a compressed CSV file and normalizes its numbers, because R writes 300000 as `3e+05`.
fn read_records(path: &Path) -> Vec<Vec<String>> {
    let file = GzDecoder::new(File::open(path).unwrap());
    let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(file);
    let normalize_cell =
        |cell: &str| cell.parse::<f64>().map_or_else(|_| cell.into(), |n| n.to_string());
    reader
        .into_records()
        .map(|record| record.unwrap().iter().map(normalize_cell).collect())
        .collect()
}

#[test]
#[ignore = "needs ../shared"]
fn neon_converts_the_source_files_to_the_reference_tables() {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/neon");
    let output = tempfile::tempdir().unwrap();
    let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
    xtask.args(["neon", "--from"]).arg(shared.join("source")).arg("-o").arg(output.path());
    assert!(xtask.status().unwrap().success());

    let names: Vec<_> = fs::read_dir(&output).unwrap().map(|e| e.unwrap().file_name()).collect();
    assert_eq!(names.len(), 11);
    for name in names {
        let (actual, expected) =
            (read_records(&output.path().join(&name)), read_records(&shared.join(&name)));
        assert_eq!(actual.len(), expected.len(), "{name:?}");
        assert_eq!(actual.iter().zip(&expected).find(|(a, b)| a != b), None, "{name:?}");
    }
}
