//! The textbook tables, and comparisons with stored values.

#[path = "../../../ordinate-distance/tests/textbook/mod.rs"]
mod textbook;

use ndarray::Array2;
use ordinate_core::{Table, Triangle, Values, Variable};
use ordinate_distance::{Distance, Index, Step, transform_table};
use ordinate_stats::{Groups, PermutationDesign, Predictor};
use serde_json::Value;
pub use textbook::{build_table, flatten_numbers, read_columns, read_reference};

pub fn parse_matrix(value: &Value) -> Array2<f64> {
    let (cells, rows) = (flatten_numbers(value), value["values"].as_array().unwrap().len());
    Array2::from_shape_vec((rows, cells.len() / rows), cells).unwrap()
}

pub fn read_input(name: &str) -> Array2<f64> {
    parse_matrix(&read_reference("inputs")[name])
}

pub fn read_permutations(name: &str) -> PermutationDesign {
    let stored = read_input(name).mapv(|i| i as u32 - 1);
    let supplied_permutations = Some(stored.outer_iter().map(|p| p.to_vec()).collect());
    PermutationDesign { supplied_permutations, ..PermutationDesign::free(0, 1) }
}

pub fn read_variable(file: &str, name: &str) -> Variable {
    read_columns(file).into_iter().find(|column| column.name == name).unwrap()
}

pub fn convert_to_predictor(variable: &Variable) -> Predictor {
    match variable.values() {
        Values::Numeric(values) => Predictor::Numeric(values.clone()),
        Values::Factor(factor) => Predictor::Factor(Groups::new(factor.codes())),
    }
}

pub fn read_table(name: &str) -> Table<'static> {
    build_table(&read_columns(name)[1..])
}

pub fn apply_steps(table: &Table, steps: &[Step]) -> Table<'static> {
    transform_table(table, steps, &Distance::new(Index::Euclidean)).unwrap().table
}

pub fn compute_distances(table: &Table, index: Index) -> Triangle {
    Triangle::collect(&Distance::new(index).prepare(table).unwrap())
}

pub fn read_bray_curtis(name: &str) -> Triangle {
    compute_distances(&read_table(name), Index::Bray)
}

#[track_caller]
pub fn assert_within(tolerance: f64, actual: impl IntoIterator<Item = f64>, expected: &[f64]) {
    let actual: Vec<f64> = actual.into_iter().collect();
    let is_close = |(a, b): (&f64, &f64)| {
        (a - b).abs() <= tolerance * b.abs().max(1.0) || (a.is_nan() && b.is_nan())
    };
    let is_equal = actual.len() == expected.len() && actual.iter().zip(expected).all(is_close);
    assert!(is_equal, "actual {actual:?}\nexpected {expected:?}");
}

#[track_caller]
pub fn assert_matches_reference(actual: impl IntoIterator<Item = f64>, expected: &Value) {
    assert_within(1e-9, actual, &flatten_numbers(expected));
}

#[track_caller]
pub fn assert_p_values(actual: impl IntoIterator<Item = Option<f64>>, expected: &Value) {
    assert_matches_reference(actual.into_iter().map(|p| p.unwrap_or(f64::NAN)), expected);
}

/// Compares coordinates whose axes may be flipped.
#[track_caller]
pub fn assert_axes_match(actual: &Array2<f64>, expected: &Value) {
    let expected = parse_matrix(expected);
    assert_eq!(actual.dim(), expected.dim());
    for (actual, expected) in actual.columns().into_iter().zip(expected.columns()) {
        assert_within(1e-9, &actual * actual.dot(&expected).signum(), &expected.to_vec());
    }
}
