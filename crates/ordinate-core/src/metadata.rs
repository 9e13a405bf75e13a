//! Typed sample variables.

use std::borrow::Cow;

use crate::Factor;

/// Variables that describe samples, with one value for each sample in the order of the table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata {
    /// The variables, with distinct names.
    pub variables: Vec<Variable>,
}

/// One metadata column.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// The column's name.
    pub name: String,
    values: Values,
    /// The source text of numeric values, so that a code such as `007` is preserved.
    source_labels: Option<Factor>,
}

/// The values of a [`Variable`].
#[derive(Clone, Debug)]
pub enum Values {
    /// Quantities; NaN where missing.
    Numeric(Vec<f64>),
    /// Categories.
    Factor(Factor),
}

/// Missing values compare equal.
impl PartialEq for Values {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Numeric(a), Self::Numeric(b)) => {
                a.len() == b.len()
                    && a.iter().zip(b).all(|(x, y)| x == y || (x.is_nan() && y.is_nan()))
            }
            (Self::Factor(a), Self::Factor(b)) => a == b,
            _ => false,
        }
    }
}

/// Returns the index of `query` among `names`, or else of the only name that differs from it just
/// in case and spacing.
pub fn find_name<'a>(
    names: impl IntoIterator<Item = &'a String, IntoIter: Clone>,
    query: &str,
) -> Option<usize> {
    let names = names.into_iter();
    names.clone().position(|name| name == query).or_else(|| {
        let normalize = |name: &str| Vec::from_iter(name.split_whitespace().map(str::to_lowercase));
        let query = normalize(query);
        let mut matches = names.enumerate().filter(|(_, name)| normalize(name) == query);
        matches.next().filter(|_| matches.next().is_none()).map(|(index, _)| index)
    })
}

impl Metadata {
    /// The variable with exactly this name.
    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    /// The variable that matches `name` by [`find_name`].
    pub fn find(&self, name: &str) -> Option<&Variable> {
        let names = self.variables.iter().map(|variable| &variable.name);
        find_name(names, name).map(|index| &self.variables[index])
    }

    /// Returns the listed samples, in that order.
    pub fn select_samples(&self, sample_indices: &[usize]) -> Self {
        self.variables.iter().map(|variable| variable.select_samples(sample_indices)).collect()
    }
}

impl FromIterator<Variable> for Metadata {
    fn from_iter<I: IntoIterator<Item = Variable>>(variables: I) -> Self {
        Self { variables: variables.into_iter().collect() }
    }
}

impl Variable {
    /// Creates a numeric variable, missing where a value is NaN.
    pub fn from_numbers(name: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let values = Values::Numeric(values.into_iter().collect());
        Self { name: name.into(), values, source_labels: None }
    }

    /// Creates a categorical variable.
    pub fn from_factor(name: impl Into<String>, factor: Factor) -> Self {
        Self { name: name.into(), values: Values::Factor(factor), source_labels: None }
    }

    /// Creates a variable from each sample's text, `None` where it is missing. If `is_numeric`,
    /// the text is parsed once, with a decimal point, and kept for [`Self::label`]; text that is
    /// not a number gives NaN.
    pub fn from_labels<S: AsRef<str>>(
        name: impl Into<String>,
        labels: impl IntoIterator<Item = Option<S>>,
        is_numeric: bool,
    ) -> Self {
        let factor = Factor::from_labels(labels);
        if !is_numeric {
            return Self::from_factor(name, factor);
        }
        let numbers: Vec<f64> =
            factor.levels().iter().map(|level| level.parse().unwrap_or(f64::NAN)).collect();
        let values = factor.codes().iter().map(|code| code.map_or(f64::NAN, |code| numbers[code]));
        let values = Values::Numeric(values.collect());
        Self { name: name.into(), values, source_labels: Some(factor) }
    }

    /// The typed values.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// The quantities, if the variable is numeric.
    pub fn numbers(&self) -> Option<&[f64]> {
        if let Values::Numeric(numbers) = &self.values { Some(numbers) } else { None }
    }

    /// Whether the values are quantities rather than categories.
    pub fn is_numeric(&self) -> bool {
        self.numbers().is_some()
    }

    /// The number of samples.
    pub fn sample_count(&self) -> usize {
        match &self.values {
            Values::Numeric(numbers) => numbers.len(),
            Values::Factor(factor) => factor.codes().len(),
        }
    }

    /// Whether one sample has no value.
    pub fn is_missing(&self, sample_index: usize) -> bool {
        match &self.values {
            Values::Numeric(numbers) => numbers[sample_index].is_nan(),
            Values::Factor(factor) => factor.codes()[sample_index].is_none(),
        }
    }

    /// The number of samples without a value.
    pub fn missing_count(&self) -> usize {
        (0..self.sample_count()).filter(|&index| self.is_missing(index)).count()
    }

    /// One sample's value as text.
    pub fn label(&self, sample_index: usize) -> Option<Cow<'_, str>> {
        match (&self.values, &self.source_labels) {
            (Values::Factor(factor), _) | (_, Some(factor)) => {
                factor.label(sample_index).map(Cow::Borrowed)
            }
            (Values::Numeric(numbers), None) => {
                let number = numbers[sample_index];
                (!number.is_nan()).then(|| number.to_string().into())
            }
        }
    }

    /// Each sample's value as text.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = Option<Cow<'_, str>>> + Clone {
        (0..self.sample_count()).map(|index| self.label(index))
    }

    /// The values as categories, whether or not they are numeric.
    pub fn to_factor(&self) -> Cow<'_, Factor> {
        match (&self.values, &self.source_labels) {
            (Values::Factor(factor), _) | (_, Some(factor)) => Cow::Borrowed(factor),
            (Values::Numeric(_), None) => Cow::Owned(Factor::from_labels(self.labels())),
        }
    }

    /// Returns the listed samples, in that order.
    pub fn select_samples(&self, sample_indices: &[usize]) -> Self {
        let select = |factor: &Factor| factor.select_samples(sample_indices);
        let values = match &self.values {
            Values::Numeric(numbers) => {
                Values::Numeric(sample_indices.iter().map(|&index| numbers[index]).collect())
            }
            Values::Factor(factor) => Values::Factor(select(factor)),
        };
        let source_labels = self.source_labels.as_ref().map(select);
        Self { name: self.name.clone(), values, source_labels }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_across_case_and_spacing_unless_ambiguous() {
        let names = ["pH", "PH", "Água doce"].map(String::from);
        let indices = ["PH", "ph", " água  DOCE ", "água"].map(|query| find_name(&names, query));
        assert_eq!(indices, [Some(1), None, Some(2), None]);
    }

    #[test]
    fn a_numeric_variable_keeps_its_source_text() {
        let variable = Variable::from_labels("plot", [Some("010"), None, Some("007")], true);
        let selected = variable.select_samples(&[2, 0]);
        assert_eq!(selected.numbers(), Some(&[7.0, 10.0][..]));
        assert_eq!(selected.to_factor().levels(), ["007", "010"]);
        assert_eq!(variable.missing_count(), 1);
    }
}
