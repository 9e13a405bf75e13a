//! Reads the textbook tables and reference values in `../shared`. Also used by ordinate-stats.

use std::path::PathBuf;

use ordinate_core::{Table, Variable};
use serde_json::Value;

fn get_shared_path(path: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../../../shared", path].iter().collect()
}

pub fn read_reference(name: &str) -> Value {
    let text = std::fs::read(get_shared_path(&format!("reference/{name}.json"))).unwrap();
    serde_json::from_slice(&text).unwrap()
}

/// Flattens a scalar, a vector or a matrix in row-major order, with NaN for missing values.
pub fn flatten_numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(flatten_numbers).collect(),
        Value::Object(matrix) => flatten_numbers(&matrix["values"]),
        _ => vec![value.as_f64().unwrap_or(f64::NAN)],
    }
}

/// Reads every column of a file, including the first.
pub fn read_columns(name: &str) -> Vec<Variable> {
    let path = get_shared_path(&format!("data/textbook/{name}.csv"));
    let mut reader = csv::Reader::from_path(path).unwrap();
    let records: Vec<_> = reader.records().map(Result::unwrap).collect();
    let parse_column = |(j, name): (usize, &str)| {
        let labels = records.iter().map(|record| Some(&record[j]).filter(|&label| label != "NA"));
        let is_numeric = labels.clone().flatten().all(|label| label.parse::<f64>().is_ok());
        Variable::from_labels(name, labels, is_numeric)
    };
    reader.headers().unwrap().iter().enumerate().map(parse_column).collect()
}

pub fn build_table(columns: &[Variable]) -> Table<'static> {
    let sample_indices = 0..columns[0].sample_count();
    let get_row = |i: usize| columns.iter().map(move |column| column.numbers().unwrap()[i]);
    let values: Vec<f64> = sample_indices.clone().flat_map(get_row).collect();
    let taxa = columns.iter().map(|column| column.name.clone()).collect();
    Table::from_dense(sample_indices.map(|i| i.to_string()).collect(), taxa, &values)
}
