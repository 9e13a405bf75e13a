//! Running the program, and reading what it wrote.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub type Matrix = Vec<Vec<f64>>;

/// A working directory that starts with `ponds.csv` and `ponds_env.csv`.
pub struct TestDirectory(TempDir);

impl TestDirectory {
    pub fn new() -> Self {
        let directory = Self(tempfile::tempdir().unwrap());
        for name in ["ponds.csv", "ponds_env.csv"] {
            fs::copy(get_data_path(name), directory.path(name)).unwrap();
        }
        directory
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::write(self.path(name), text).unwrap();
    }

    /// The program with arguments that are split at spaces; `@` leads into `../shared`.
    pub fn create_command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ordinate"));
        let word = |word: &str| word.strip_prefix('@').map_or(word.into(), get_shared_path);
        command.current_dir(&self.0).args(line.split_whitespace().map(word));
        command
    }

    /// Standard output and standard error, unwrapped, of a run that must end with `status`.
    pub fn run_with_status(&self, line: &str, status: i32) -> (String, String) {
        let output = self.create_command(line).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        assert_eq!(output.status.code(), Some(status), "ordinate {line}\n{out}{err}");
        (out, err)
    }

    /// Standard output of a run that must succeed.
    pub fn run(&self, line: &str) -> String {
        self.run_with_status(line, 0).0
    }

    /// The `result.json` of a run that must succeed.
    pub fn run_json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    /// Checks that a run is refused, with these facts in its message and nothing written.
    pub fn assert_fails_with(&self, line: &str, phrases: &[&str]) {
        let before = self.list_files("");
        let (out, err) = self.run_with_status(line, 1);
        assert_contains_all(&err, phrases);
        assert_eq!((out.as_str(), self.list_files("")), ("", before), "ordinate {line}");
    }

    /// The names in a directory, sorted.
    pub fn list_files(&self, subdirectory: &str) -> Vec<String> {
        let name = |entry: std::io::Result<fs::DirEntry>| {
            entry.unwrap().file_name().into_string().unwrap()
        };
        let mut names: Vec<String> =
            fs::read_dir(self.path(subdirectory)).unwrap().map(name).collect();
        names.sort();
        names
    }

    /// Checks that two directories hold the same bytes.
    pub fn assert_same_files(&self, one: &str, other: &str) {
        assert_eq!(self.list_files(one), self.list_files(other));
        for name in self.list_files(one) {
            let [a, b] = [one, other]
                .map(|subdirectory| fs::read(self.path(subdirectory).join(&name)).unwrap());
            assert!(a == b, "{name} differs between {one} and {other}");
        }
    }

    /// The first `columns` numbers after each row's id in a CSV file.
    pub fn read_numbers(&self, name: &str, columns: usize) -> Matrix {
        parse_numbers(&self.read(name), columns)
    }

    /// The same, by id.
    pub fn read_numbers_by_id(&self, name: &str, columns: usize) -> BTreeMap<String, Vec<f64>> {
        let text = self.read(name);
        let ids = text.lines().skip(1).map(|line| line.split(',').next().unwrap().into());
        ids.zip(parse_numbers(&text, columns)).collect()
    }
}

pub fn get_data_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

pub fn get_shared_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(name)
}

pub fn read_json(path: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// What vegan gives for the ponds; `data/vegan.R` has the calls.
pub fn load_vegan_values() -> Value {
    read_json(get_data_path("vegan.json"))
}

pub fn parse_numbers(csv: &str, columns: usize) -> Matrix {
    let row =
        |line: &str| line.split(',').skip(1).take(columns).map(|x| x.parse().unwrap()).collect();
    csv.lines().skip(1).map(row).collect()
}

pub fn to_matrix(value: &Value) -> Matrix {
    serde_json::from_value(value.clone()).unwrap()
}

pub fn to_number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// Checks for phrases, wherever the lines were wrapped.
#[track_caller]
pub fn assert_contains_all(text: &str, phrases: &[&str]) {
    let joined = text.split_whitespace().collect::<Vec<_>>().join(" ");
    phrases.iter().for_each(|phrase| assert!(joined.contains(phrase), "no `{phrase}` in:\n{text}"));
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64, tolerance: f64, label: &str) {
    assert!((actual - expected).abs() <= tolerance, "{label}: {actual}, expected {expected}");
}

#[track_caller]
pub fn assert_all_near(actual: &[Vec<f64>], expected: &[Vec<f64>], tolerance: f64, label: &str) {
    assert_eq!((actual.len(), actual[0].len()), (expected.len(), expected[0].len()), "{label}");
    actual
        .concat()
        .iter()
        .zip(expected.concat())
        .for_each(|(&a, b)| assert_near(a, b, tolerance, label));
}

/// Like [`all_near`], but any axis may be flipped.
#[track_caller]
pub fn assert_same_configuration(actual: &Matrix, expected: &Matrix, tolerance: f64, label: &str) {
    let sign =
        |a: usize| actual.iter().zip(expected).map(|(x, y)| x[a] * y[a]).sum::<f64>().signum();
    let flip = |point: &Vec<f64>| point.iter().enumerate().map(|(a, x)| x * sign(a)).collect();
    assert_all_near(&actual.iter().map(flip).collect::<Matrix>(), expected, tolerance, label);
}

pub fn compute_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(x, y)| (x - y).powi(2)).sum::<f64>().sqrt()
}
