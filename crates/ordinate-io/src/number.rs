//! Classifies and parses single cells.

use crate::options::Decimal;

/// The text that represents a workbook's formula without a saved value.
pub const UNCACHED_FORMULA: &str = "#UNCACHED!";

/// Whether a cell is empty, or holds the dash or period that printed tables use instead.
pub fn is_blank(cell: &str) -> bool {
    matches!(cell, "" | "-" | "–" | "—" | ".")
}

/// Whether a cell declares a missing value.
#[inline]
pub fn is_missing(cell: &str) -> bool {
    matches!(cell, "NA" | "<NA>" | "na" | "N/A" | "n/a" | "#N/A" | "NaN" | "nan" | "NULL" | "null")
}

/// Whether a cell is a spreadsheet's error value, such as `#REF!` or `Err:502`.
pub fn is_formula_error(cell: &str) -> bool {
    match cell.as_bytes() {
        [b'#', name @ .., b'!' | b'?'] => {
            !name.is_empty() && name.iter().all(|b| b.is_ascii_uppercase() || b"/0_".contains(b))
        }
        [b'E', b'r', b'r', b':', code @ ..] => code.iter().all(u8::is_ascii_digit),
        _ => false,
    }
}

/// Whether a cell holds what a formula gives for empty input: a blank, an error or zero.
pub fn is_vacant(cell: &str) -> bool {
    is_blank(cell)
        || is_missing(cell)
        || is_formula_error(cell)
        || parse_with_either_mark(cell) == Some(0.0)
}

/// Whether a cell is a number under either decimal mark.
pub fn is_numeric(cell: &str) -> bool {
    parse_with_either_mark(cell).is_some()
}

/// Whether a cell is neither a number, nor blank, nor missing.
pub fn is_text(cell: &str) -> bool {
    !is_blank(cell) && !is_missing(cell) && !is_numeric(cell)
}

/// Whether a cell is a non-numeric code of a cover scale.
pub fn is_cover_code(cell: &str) -> bool {
    ["+", "r", "2a", "2b", "2m"].iter().any(|code| code.eq_ignore_ascii_case(cell))
}

/// Whether a cell records that a taxon is present, without a number.
pub fn is_presence_code(cell: &str) -> bool {
    const CODES: [&str; 9] = ["++", "+++", "x", "p", "*", "t", "tr", "trace", "present"];
    is_cover_code(cell)
        || cell.strip_prefix(['<', '>', '~', '≤', '≥']).is_some_and(|rest| is_numeric(rest.trim()))
        || CODES.iter().any(|code| code.eq_ignore_ascii_case(cell))
}

/// Whether a cell is text that cannot be an amount: not a code, a bound or a formula error.
pub fn is_word(cell: &str) -> bool {
    const OTHER_CODES: [&str; 6] = ["?", "absent", "nd", "n.d.", "inf", "-inf"];
    is_text(cell)
        && !is_presence_code(cell)
        && !is_formula_error(cell)
        && !cell.starts_with(['<', '>'])
        && !OTHER_CODES.iter().any(|code| code.eq_ignore_ascii_case(cell))
}

/// Whether a cell has a leading zero, as a code such as `007` does and a quantity does not.
pub fn is_padded_code(cell: &str) -> bool {
    matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..])
}

pub fn is_whole(value: f64) -> bool {
    value == value as i64 as f64
}

/// Returns the number of decimal places of `value`, at most 6.
pub fn count_decimals(value: f64) -> i32 {
    let is_rounded = |decimals: &i32| {
        let scaled = value * 10f64.powi(*decimals);
        (scaled - scaled.round()).abs() <= 1e-7 * scaled.abs()
    };
    (0..6).find(is_rounded).unwrap_or(6)
}

pub fn parse_with_either_mark(cell: &str) -> Option<f64> {
    parse_number(cell, Decimal::Point).or_else(|| parse_number(cell, Decimal::Comma))
}

/// Parses a finite number, which may have thousands separators or a percent sign.
pub fn parse_number(cell: &str, decimal: Decimal) -> Option<f64> {
    /// Bounds the cost of a damaged file's cell.
    const MAX_NUMBER_BYTES: usize = 1000;
    if cell.len() > MAX_NUMBER_BYTES {
        return None;
    }
    if decimal == Decimal::Point
        && let Some(value) = parse_plain(cell)
    {
        return Some(value);
    }
    parse_plain(&normalize_number(cell, decimal)?)
}

/// Parses a finite number with a decimal point and no separator.
pub fn parse_plain(text: &str) -> Option<f64> {
    fast_float2::parse(text).ok().filter(|value: &f64| value.is_finite())
}

/// Rewrites a number with a decimal point, and without separators or a percent sign.
pub fn normalize_number(cell: &str, decimal: Decimal) -> Option<String> {
    let (mark, separator) = match decimal {
        Decimal::Point => ('.', ','),
        Decimal::Comma => (',', '.'),
    };
    let cell = cell.strip_suffix('%').map_or(cell, str::trim_end);
    let (sign, digits) = cell.strip_prefix(['-', '−']).map_or(("", cell), |digits| ("-", digits));
    if !digits.starts_with(|c: char| c.is_ascii_digit() || c == mark || c == '+') {
        return None;
    }
    let (integer, fraction) = digits.split_once(mark).map_or((digits, None), |(i, f)| (i, Some(f)));
    let groups = integer.split([separator, ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’']);
    if groups.clone().nth(1).is_some() && !are_thousands(groups.clone()) {
        return None;
    }
    let mut number = String::with_capacity(cell.len());
    number.push_str(sign);
    number.extend(groups);
    number.extend(fraction.into_iter().flat_map(|fraction| [".", fraction]));
    Some(number)
}

fn are_thousands<'a>(mut groups: impl Iterator<Item = &'a str>) -> bool {
    let is_digits = |group: &str| group.bytes().all(|b| b.is_ascii_digit());
    let is_leading = |group: &str| (1..=3).contains(&group.len()) && !group.starts_with('0');
    groups.next().is_some_and(|group| is_leading(group) && is_digits(group))
        && groups.all(|group| group.len() == 3 && is_digits(group))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_parse_under_each_decimal_mark() {
        for (cell, point, comma) in [
            ("1e+05", Some(1e5), Some(1e5)),
            ("1,5", None, Some(1.5)),
            ("1,5E-03", None, Some(0.0015)),
            ("0.125", Some(0.125), None),
            ("1,234", Some(1234.0), Some(1.234)),
            ("1.234,5", None, Some(1234.5)),
            ("12\u{a0}345", Some(12345.0), Some(12345.0)),
            ("−2 %", Some(-2.0), Some(-2.0)),
            ("1 2", None, None),
            ("14.07.2014", None, None),
            ("inf", None, None),
            ("1e999", None, None),
            ("<1", None, None),
            ("+", None, None),
        ] {
            let actual = [Decimal::Point, Decimal::Comma].map(|mark| parse_number(cell, mark));
            assert_eq!(actual, [point, comma]);
        }
    }
}
