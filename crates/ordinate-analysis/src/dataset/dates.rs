//! Dates in sample variables, and the variables `year(date)` and `month(date)` derived from them.

use std::sync::OnceLock;

use ordinate_core::{Metadata, Variable};

/// The functions of a date, in the order of its fields.
const FUNCTIONS: [&str; 2] = ["year", "month"];

/// Parses a date that starts with its year, such as `2018`, `2018-06`, `2018/6/30`, `20180630` or
/// `2018-06-30T14:05Z`, into the fields from the year to the second that it has. A time zone is
/// ignored. Other field orders are ambiguous, and give `None`.
pub(super) fn parse_date(text: &str) -> Option<Vec<u16>> {
    let (date, time) = text.trim().split_once(['T', ' ']).unwrap_or((text.trim(), ""));
    let parts = match date.len() {
        8 if date.bytes().all(|b| b.is_ascii_digit()) => vec![&date[..4], &date[4..6], &date[6..]],
        _ => date.split(['-', '/']).collect(),
    };
    if parts[0].len() != 4 || parts.len() > 3 || (parts.len() < 3 && !time.is_empty()) {
        return None;
    }
    let time = time.split(['Z', '+', '-', '.', ' ']).next().filter(|time| !time.is_empty());
    let parts = parts.into_iter().chain(time.into_iter().flat_map(|time| time.split(':')));
    let fields: Vec<u16> = parts.map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let ranges = [1000..=9999, 1..=12, 1..=31, 0..=24, 0..=59, 0..=60];
    let is_valid = fields.len() <= ranges.len()
        && fields.iter().zip(ranges).all(|(field, range)| range.contains(field));
    is_valid.then_some(fields)
}

/// Splits `year(date)` into the index of the field and the name of the column.
pub(super) fn parse_derived_name(name: &str) -> Option<(usize, &str)> {
    let (function, column) = name.trim().strip_suffix(')')?.split_once('(')?;
    let field_index = FUNCTIONS.iter().position(|f| f.eq_ignore_ascii_case(function.trim()))?;
    Some((field_index, column.trim()))
}

/// Returns the year as a quantity or the month as a factor, or else the first invalid value.
fn derive_variable(source: &Variable, field_index: usize) -> Result<Variable, String> {
    let factor = source.to_factor();
    let get_field = |level: &String| {
        let field = parse_date(level).and_then(|fields| fields.get(field_index).copied());
        field.map(|field| field.to_string()).ok_or_else(|| level.clone())
    };
    let fields = factor.levels().iter().map(get_field).collect::<Result<Vec<_>, _>>()?;
    let labels = factor.codes().iter().map(|code| code.map(|code| &fields[code]));
    let name = format!("{}({})", FUNCTIONS[field_index], source.name);
    Ok(Variable::from_labels(name, labels, field_index == 0))
}

type Derivation = OnceLock<Result<Variable, String>>;

/// The derived variables that were requested, at the index of their source. It must be reset
/// whenever the metadata change.
#[derive(Clone, Debug, Default)]
pub(crate) struct DerivedVariables(OnceLock<Vec<[Derivation; FUNCTIONS.len()]>>);

/// A cache is no part of a value.
impl PartialEq for DerivedVariables {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl DerivedVariables {
    /// Returns a field of `source`, a variable of `metadata`, or else its first invalid value.
    pub(super) fn get_or_derive(
        &self,
        metadata: &Metadata,
        source: &Variable,
        field_index: usize,
    ) -> Result<&Variable, &String> {
        let slots = self.0.get_or_init(|| vec![Default::default(); metadata.variables.len()]);
        let index = metadata.variables.iter().take_while(|v| v.name != source.name).count();
        slots[index][field_index].get_or_init(|| derive_variable(source, field_index)).as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_dates_that_start_with_the_year_are_parsed() {
        for text in ["2018-06-03", "2018/6/3", "20180603"] {
            assert_eq!(parse_date(text).unwrap(), [2018, 6, 3]);
        }
        for text in ["2018-06-03T14:05Z", "2018-06-03 14:05+02:00"] {
            assert_eq!(parse_date(text).unwrap(), [2018, 6, 3, 14, 5]);
        }
        for text in ["", "03/06/2018", "2018-13-01", "2018.5", "2018 spring", "é2018-1", "12345678"]
        {
            assert_eq!(parse_date(text), None, "{text}");
        }
    }
}
