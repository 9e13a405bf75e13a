//! Tests of sample variables.

use std::cmp::Ordering;
use std::str::FromStr;

use ordinate_core::Variable;

use super::dates::parse_date;
use crate::provenance::{ComparisonOperator, Condition};
use crate::{Error, Result};

impl FromStr for Condition {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        use ComparisonOperator::*;
        // `=` is sought first, so that a name such as `sand<2mm` can be tested for equality.
        let position = text.find('=').or_else(|| text.rfind(['<', '>']));
        let position =
            position.ok_or("expected COL=V1,V2, COL!=V1,V2 or a comparison such as COL>=V")?;
        let (head, values) = text.split_at(position + 1);
        let operators = [NotEqual, LessOrEqual, GreaterOrEqual, Equal, Less, Greater];
        let split =
            |operator: ComparisonOperator| Some((head.strip_suffix(operator.symbol())?, operator));
        let (variable, operator) =
            operators.into_iter().find_map(split).ok_or("expected an operator")?;
        Ok(Self { variable: variable.trim().into(), operator, values: values.trim().into() })
    }
}

impl Condition {
    /// Returns whether each sample passes.
    pub(super) fn evaluate(&self, variable: &Variable) -> Result<Vec<bool>> {
        let accepts = match self.operator {
            ComparisonOperator::Equal => return self.find_equal(variable),
            ComparisonOperator::NotEqual => {
                return Ok(self
                    .find_equal(variable)?
                    .into_iter()
                    .map(|is_equal| !is_equal)
                    .collect());
            }
            ComparisonOperator::Less => Ordering::is_lt,
            ComparisonOperator::LessOrEqual => Ordering::is_le,
            ComparisonOperator::Greater => Ordering::is_gt,
            ComparisonOperator::GreaterOrEqual => Ordering::is_ge,
        };
        let factor = variable.to_factor();
        let orderings = self.compare_levels(&variable.name, factor.levels())?;
        let passes =
            |code: &Option<usize>| code.and_then(|code| orderings[code]).is_some_and(accepts);
        Ok(factor.codes().iter().map(passes).collect())
    }

    /// Compares each of `levels` with the bound, as numbers or else as dates. Dates are compared
    /// at the precision of the bound, so `<= 2018-06` includes all of June.
    fn compare_levels(&self, variable: &str, levels: &[String]) -> Result<Vec<Option<Ordering>>> {
        let parse_number = |text: &String| text.parse::<f64>().ok();
        let (number, date) = (parse_number(&self.values), parse_date(&self.values));
        if let Some(bound) = number
            && let Some(numbers) = levels.iter().map(parse_number).collect::<Option<Vec<_>>>()
        {
            return Ok(numbers.iter().map(|number| number.partial_cmp(&bound)).collect());
        }
        if number.is_none() && date.is_none() {
            let expected = "a number, or a date such as 2018-06-30, to compare with";
            return Err(Error::invalid_parameter("where", &self.values, expected));
        }
        let compare = |level: &String| {
            let (fields, bound) = parse_date(level).zip(date.as_ref())?;
            let length = fields.len().min(bound.len());
            Some(fields[..length].cmp(&bound[..length]))
        };
        let orderings = Vec::from_iter(levels.iter().map(compare));
        if orderings.contains(&None) {
            let mut invalid = levels.iter().zip(&orderings).filter(|(_, order)| order.is_none());
            let value = invalid.clone().find(|(level, _)| parse_number(level).is_none());
            let value =
                value.or(invalid.next()).map(|(level, _)| level.clone()).unwrap_or_default();
            let (variable, bound) = (variable.into(), self.values.clone());
            return Err(Error::IncomparableValue { variable, value, bound });
        }
        Ok(orderings)
    }

    /// Returns whether each sample has one of the values. One that no sample has is rejected as a typo.
    fn find_equal(&self, variable: &Variable) -> Result<Vec<bool>> {
        let find_matches = |value: &str| -> Vec<bool> {
            let numeric = variable.numbers().zip(value.parse::<f64>().ok());
            let is_match = |(index, label): (usize, Option<_>)| {
                label.unwrap_or("NA".into()) == value
                    || numeric.is_some_and(|(numbers, number)| numbers[index] == number)
            };
            variable.labels().enumerate().map(is_match).collect()
        };
        // A single value may contain a comma.
        let mut matches = find_matches(&self.values);
        if !matches.contains(&true) {
            for value in self.values.split(',').map(str::trim) {
                let value_matches = find_matches(value);
                if !value_matches.contains(&true) && value != "NA" {
                    return Err(Error::UnknownLevel {
                        variable: variable.name.clone(),
                        value: value.into(),
                        levels: variable.to_factor().levels().to_vec(),
                    });
                }
                matches.iter_mut().zip(value_matches).for_each(|(any, this)| *any |= this);
            }
        }
        Ok(matches)
    }
}
