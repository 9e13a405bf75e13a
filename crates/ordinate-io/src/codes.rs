//! Converts data cells to amounts, through the caller's codes and cover scale.

use crate::error::CellFault;
use crate::number::*;
use crate::options::{CoverScale, Decimal, ReadOptions};

/// The content of a data cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amount {
    /// NaN if the value is missing.
    Value(f64),
    Blank,
    /// A code that has no value, in an analysis of presences.
    Presence,
}

/// The midpoints of percent cover of each code.
fn get_midpoints(scale: CoverScale) -> &'static [(&'static str, f64)] {
    match scale {
        CoverScale::BraunBlanquet => &[
            ("r", 0.1),
            ("+", 0.5),
            ("1", 2.5),
            ("2m", 4.0),
            ("2a", 10.0),
            ("2", 15.0),
            ("2b", 20.0),
            ("3", 37.5),
            ("4", 62.5),
            ("5", 87.5),
        ],
        CoverScale::Domin => &[
            ("+", 0.1),
            ("1", 1.0),
            ("2", 2.0),
            ("3", 3.0),
            ("4", 7.0),
            ("5", 18.0),
            ("6", 29.5),
            ("7", 42.0),
            ("8", 63.0),
            ("9", 83.0),
            ("10", 95.5),
            ("x", 95.5),
        ],
    }
}

/// Whether numbers may be codes, and so must pass through [`convert_number`].
pub fn has_codes(options: &ReadOptions) -> bool {
    options.cover_scale.is_some() || options.recode.is_some()
}

/// Returns the value of the first recoded code that satisfies `is_match`.
pub fn find_recoded(options: &ReadOptions, is_match: impl Fn(&str) -> bool) -> Option<f64> {
    let (_, value) = options.recode.as_ref()?.0.iter().find(|(code, _)| is_match(code))?;
    Some(value.unwrap_or(f64::NAN))
}

fn find_midpoint(scale: CoverScale, is_match: impl Fn(&str) -> bool) -> Result<f64, CellFault> {
    let entry = get_midpoints(scale).iter().find(|(code, _)| is_match(code));
    entry.map(|entry| entry.1).ok_or(CellFault::OutsideScale)
}

pub fn convert_number(value: f64, options: &ReadOptions) -> Result<f64, CellFault> {
    let is_match = |code: &str| parse_plain(code) == Some(value);
    match (find_recoded(options, is_match), options.cover_scale) {
        (Some(recoded), _) => Ok(recoded),
        (None, Some(scale)) if value != 0.0 => find_midpoint(scale, is_match),
        (None, _) => Ok(value),
    }
}

/// Converts a cell's text. `is_workbook_text` is true for a workbook's text cell, which is a number
/// only if it has one possible value.
pub fn convert_text(
    cell: &str,
    decimal: Decimal,
    is_workbook_text: bool,
    options: &ReadOptions,
) -> Result<Amount, CellFault> {
    if let Some(value) = find_recoded(options, |code| code == cell) {
        return Ok(Amount::Value(value));
    }
    let number = match options.decimal {
        _ if !is_workbook_text => parse_number(cell, decimal),
        _ if cell.ends_with('%') => None,
        Some(declared) => parse_number(cell, declared),
        None => parse_plain(cell)
            .filter(|&value| parse_number(cell, Decimal::Comma).is_none_or(|other| other == value)),
    };
    if let Some(value) = number {
        return convert_number(value, options).map(Amount::Value);
    }
    match options.cover_scale {
        _ if is_blank(cell) => Ok(Amount::Blank),
        _ if is_missing(cell) => Ok(Amount::Value(f64::NAN)),
        _ if is_formula_error(cell) => Err(classify_formula_error(cell)),
        Some(scale) => {
            find_midpoint(scale, |code| code.eq_ignore_ascii_case(cell)).map(Amount::Value)
        }
        None if options.presence_only && is_presence_code(cell) => Ok(Amount::Presence),
        None if is_cover_code(cell) => Err(CellFault::CoverCode),
        None if !is_numeric(cell) => Err(CellFault::NotNumeric),
        None if is_workbook_text => Err(CellFault::NumberAsText),
        None => Err(CellFault::DecimalMark),
    }
}

pub fn classify_formula_error(cell: &str) -> CellFault {
    if cell == UNCACHED_FORMULA { CellFault::UncachedFormula } else { CellFault::FormulaError }
}
