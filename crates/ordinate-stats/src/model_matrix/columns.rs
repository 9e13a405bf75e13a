//! The columns of a model matrix.

use ndarray::Array1;

use super::formula::Formula;
use crate::error::{Error, check_finite, check_sample_count};
use crate::grouping::Groups;

/// A variable without missing values.
#[derive(Clone, Debug, PartialEq)]
pub enum Predictor {
    /// Quantities.
    Numeric(Vec<f64>),
    /// Groups.
    Factor(Groups),
}

impl Predictor {
    /// Returns the variable for the listed samples.
    pub fn select_samples(&self, sample_indices: &[usize]) -> Self {
        match self {
            Self::Numeric(x) => Self::Numeric(sample_indices.iter().map(|&i| x[i]).collect()),
            Self::Factor(groups) => Self::Factor(groups.select_samples(sample_indices)),
        }
    }
}

/// The columns of one term: one for each observed combination of its factors' levels, holding the
/// product of its numeric variables. A basis drops what earlier terms span, which gives the same
/// sums of squares as R's contrasts.
#[derive(Clone, Debug, PartialEq)]
pub struct TermColumns {
    cells: Groups,
    values: Vec<f64>,
}

/// Builds the columns of every term of `formula`, given a predictor for each of its variables.
pub fn build_term_columns(
    formula: &Formula,
    predictors: &[Predictor],
    sample_count: usize,
) -> Result<Vec<TermColumns>, Error> {
    let (expected, actual) = (formula.variables().len(), predictors.len());
    if expected != actual {
        return Err(Error::PredictorCountMismatch { expected, actual });
    }
    for predictor in predictors {
        match predictor {
            Predictor::Numeric(x) => check_sample_count(sample_count, x.len()).and(check_finite(x)),
            Predictor::Factor(groups) => check_sample_count(sample_count, groups.sample_count()),
        }?;
    }
    let build_term = |variables: &Vec<usize>| {
        let mut term = TermColumns::from_factor(Groups::undivided(sample_count));
        for &variable in variables {
            match &predictors[variable] {
                Predictor::Numeric(x) => {
                    // A main effect is invariant to a shift, which avoids cancellation.
                    let origin = x.first().filter(|_| variables.len() == 1).unwrap_or(&0.0);
                    term.values.iter_mut().zip(x).for_each(|(value, x)| *value *= x - origin);
                }
                Predictor::Factor(groups) => term.cells = term.cells.cross_with(groups),
            }
        }
        term
    };
    Ok(formula.terms().iter().map(build_term).collect())
}

impl TermColumns {
    /// Creates an indicator column for each group.
    pub fn from_factor(cells: Groups) -> Self {
        Self { values: vec![1.0; cells.sample_count()], cells }
    }

    /// Creates one column.
    pub fn from_values(values: Vec<f64>) -> Self {
        Self { cells: Groups::undivided(values.len()), values }
    }

    /// The column in which each sample has its value.
    pub fn cells(&self) -> &Groups {
        &self.cells
    }

    /// Each sample's value.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Returns the columns for the listed samples.
    pub fn select_samples(&self, sample_indices: &[usize]) -> Self {
        let values = sample_indices.iter().map(|&i| self.values[i]).collect();
        Self { cells: self.cells.select_samples(sample_indices), values }
    }

    /// Whether every column is constant within each of `groups`.
    pub fn is_constant_within(&self, groups: &Groups) -> bool {
        groups.is_constant_in_groups(self.cells.codes())
            && groups.is_constant_in_groups(&self.values)
    }

    /// Iterates over the columns as dense vectors.
    pub fn iter_columns(&self) -> impl Iterator<Item = Array1<f64>> {
        self.cells.collect_members().into_iter().map(|members| {
            let mut column = Array1::zeros(self.values.len());
            members.into_iter().for_each(|i| column[i] = self.values[i]);
            column
        })
    }
}
