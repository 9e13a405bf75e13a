//! Sample variables as the tests use them: quantities or factors.

use std::collections::HashSet;

use ordinate_core::{Values, Variable};
use ordinate_stats::Groups;
use ordinate_stats::model_matrix::Predictor;

use super::{VariableRole, VariableSummary};
use crate::{Error, PreparedDataset, Result, Warning};

/// Whole numbers with at most this many distinct values may be codes of groups.
const MAX_CODE_COUNT: usize = 12;
/// A text column with at least this many distinct numbers is a quantity with invalid cells.
const MIN_DISTINCT_NUMBERS: usize = 5;

/// Returns `variable` as a factor.
pub(super) fn convert_to_factor(variable: &Variable) -> Variable {
    Variable::from_factor(&variable.name, variable.to_factor().into_owned())
}

/// Returns `variable` with its own type, or as a factor if it is among `declared_factors`.
pub(super) fn resolve_type(
    data: &PreparedDataset,
    variable: &Variable,
    declared_factors: &[String],
) -> Result<Variable> {
    if is_declared(data, variable, declared_factors)? {
        return Ok(convert_to_factor(variable));
    }
    check_numeric_cells(data, variable, true)?;
    Ok(variable.clone())
}

/// Whether `variable` is among `names`, all of which must exist.
pub(super) fn is_declared(
    data: &PreparedDataset,
    variable: &Variable,
    names: &[String],
) -> Result<bool> {
    let declared = names.iter().map(|name| data.variable(name)).collect::<Result<Vec<_>>>()?;
    Ok(declared.iter().any(|factor| factor.name == variable.name))
}

/// Rejects a quantity that has an infinite cell, or that a cell of text has turned into a factor.
pub fn check_numeric_cells(
    data: &PreparedDataset,
    variable: &Variable,
    can_declare_factor: bool,
) -> Result<()> {
    let Some(index) = find_non_numeric_cell(variable) else { return Ok(()) };
    Err(Error::NonNumericCell {
        variable: variable.name.clone(),
        sample: data.ids()[index].clone(),
        value: variable.label(index).unwrap_or_default().into(),
        can_declare_factor,
    })
}

/// Returns the first sample with text in a mostly numeric column, or with an infinity in a column
/// of numbers. Tested as a factor, such a column would give a meaningless result.
pub(super) fn find_non_numeric_cell(variable: &Variable) -> Option<usize> {
    let factor = match variable.values() {
        Values::Numeric(numbers) => return numbers.iter().position(|number| number.is_infinite()),
        Values::Factor(factor) => factor,
    };
    let parse = |level: &String| level.replace(',', ".").replace('∞', "inf").parse::<f64>().ok();
    let numbers: Vec<Option<f64>> = factor.levels().iter().map(parse).collect();
    let is_finite = |code: usize| numbers[code].is_some_and(f64::is_finite);
    let finite_count = (0..numbers.len()).filter(|&code| is_finite(code)).count();
    let is_mostly_numeric = (finite_count > 0 && !numbers.contains(&None))
        || (finite_count >= MIN_DISTINCT_NUMBERS && 2 * finite_count > numbers.len());
    let first_text = factor.codes().iter().position(|code| code.is_some_and(|c| !is_finite(c)));
    first_text.filter(|_| is_mostly_numeric)
}

/// Counts the distinct values of a quantity that holds whole numbers, each twice on average or more.
pub(super) fn count_repeated_integers(variable: &Variable) -> Option<usize> {
    let numbers = || variable.numbers().into_iter().flatten().filter(|number| !number.is_nan());
    let value_count = numbers().map(|number| number.to_bits()).collect::<HashSet<_>>().len();
    let is_repeated = (1..=numbers().count() / 2).contains(&value_count);
    (is_repeated && numbers().all(|number| number.fract() == 0.0)).then_some(value_count)
}

/// Warns of a quantity whose values may be codes of groups.
pub(super) fn check_possible_factor(variable: &Variable) -> Option<Warning> {
    let max_count = MAX_CODE_COUNT.max(variable.sample_count() / 10);
    let value_count = count_repeated_integers(variable).filter(|n| (3..=max_count).contains(n))?;
    Some(Warning::PossibleFactor { variable: variable.name.clone(), value_count })
}

/// Returns the groups of a variable that has no missing value.
pub(super) fn to_groups(variable: &Variable) -> Groups {
    Groups::new(variable.to_factor().codes())
}

/// Returns the predictor of a variable that has no missing value.
pub(super) fn to_predictor(variable: &Variable) -> Predictor {
    match variable.numbers() {
        Some(numbers) => Predictor::Numeric(numbers.to_vec()),
        None => Predictor::Factor(to_groups(variable)),
    }
}

/// Returns the levels of a factor, or none for a quantity.
pub(super) fn get_levels(variable: &Variable) -> &[String] {
    if let Values::Factor(factor) = variable.values() { factor.levels() } else { &[] }
}

pub(super) fn summarize_variable(variable: &Variable) -> VariableSummary {
    let levels = get_levels(variable).to_vec();
    let mut level_sizes = vec![0; levels.len()];
    let mut role = VariableRole::Numeric;
    if let Values::Factor(factor) = variable.values() {
        factor.codes().iter().flatten().for_each(|&code| level_sizes[code] += 1);
        role = VariableRole::Factor;
    }
    VariableSummary { name: variable.name.clone(), role, levels, level_sizes }
}
