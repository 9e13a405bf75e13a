//! The named columns of a model, under R's treatment contrasts.

use ndarray::{Array1, Array2};
use ordinate_stats::model_matrix::{TermColumns, build_term_columns};
use ordinate_stats::{Error, Formula, Groups, Predictor};

/// The maximum number of columns of a model.
pub const MAX_COLUMN_COUNT: usize = 1000;

/// A named variable without missing values.
#[derive(Clone, Debug)]
pub struct ModelVariable {
    pub(crate) name: String,
    pub(crate) predictor: Predictor,
    /// The name of each group of a factor.
    pub(crate) levels: Vec<String>,
}

impl ModelVariable {
    /// Creates a quantity.
    pub fn from_numbers(name: &str, values: Vec<f64>) -> Self {
        Self { name: name.into(), predictor: Predictor::Numeric(values), levels: Vec::new() }
    }

    /// Creates a factor.
    ///
    /// # Panics
    /// Unless there is one element of `levels` for each group.
    pub fn from_groups(name: &str, groups: Groups, levels: Vec<String>) -> Self {
        assert_eq!(levels.len(), groups.group_count(), "expected one level for each group");
        Self { name: name.into(), predictor: Predictor::Factor(groups), levels }
    }

    fn sample_count(&self) -> usize {
        match &self.predictor {
            Predictor::Numeric(values) => values.len(),
            Predictor::Factor(groups) => groups.sample_count(),
        }
    }

    /// Lists the named columns of the variable, without the first `skipped_count` levels.
    fn list_columns(&self, skipped_count: usize) -> Vec<(String, Array1<f64>)> {
        let groups = match &self.predictor {
            Predictor::Numeric(values) => return vec![(self.name.clone(), values.clone().into())],
            Predictor::Factor(groups) => groups,
        };
        let create_indicator = |(index, level): (usize, &String)| {
            let values = groups.codes().iter().map(|&code| f64::from(code == index));
            (format!("{}{level}", self.name), values.collect())
        };
        self.levels.iter().enumerate().skip(skipped_count).map(create_indicator).collect()
    }
}

/// A main effect or an interaction.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub label: String,
    /// The indices of its variables in the model matrix, ascending.
    pub variables: Vec<usize>,
    pub cells: TermColumns,
    pub column_names: Vec<String>,
    /// One column of the model matrix in each row.
    pub columns: Array2<f64>,
}

impl Term {
    /// Whether this term is an interaction of `other` with further variables.
    pub fn is_interaction_of(&self, other: &Self) -> bool {
        self.variables.len() > other.variables.len()
            && other.variables.iter().all(|variable| self.variables.contains(variable))
    }
}

/// The terms of one or more formulas over a set of variables. Terms are referred to by index.
#[derive(Clone, Debug)]
pub struct ModelMatrix {
    pub(crate) variables: Vec<ModelVariable>,
    pub(crate) terms: Vec<Term>,
}

impl ModelMatrix {
    /// Creates a matrix without terms.
    pub fn new(variables: Vec<ModelVariable>) -> Self {
        Self { variables, terms: Vec::new() }
    }

    /// The label of a term.
    pub fn label(&self, term_index: usize) -> &str {
        &self.terms[term_index].label
    }

    /// The number of columns of all terms, without the intercept.
    pub fn column_count(&self) -> usize {
        self.terms.iter().map(|term| term.columns.nrows()).sum()
    }

    /// Adds the terms of `formula`, and returns their indices. A factor loses its first level if
    /// the term without that factor is in `formula` or among the `fitted_terms`.
    pub fn add_formula(
        &mut self,
        formula: &Formula,
        fitted_terms: &[usize],
    ) -> Result<Vec<usize>, Error> {
        let find_variable = |name: &String| self.variables.iter().position(|v| v.name == *name);
        let indices = Vec::from_iter(formula.variables().iter().filter_map(find_variable));
        let predictors =
            Vec::from_iter(indices.iter().map(|&i| self.variables[i].predictor.clone()));
        let sample_count = self.variables.first().map_or(0, ModelVariable::sample_count);
        let cells = build_term_columns(formula, &predictors, sample_count)?;
        let first_index = self.terms.len();
        for ((term, label), cells) in formula.terms().iter().zip(formula.format_labels()).zip(cells)
        {
            let variables = Vec::from_iter(term.iter().map(|&index| indices[index]));
            let mut sorted_variables = variables.clone();
            sorted_variables.sort_unstable();
            let has_margin = |&variable: &usize| {
                let margin =
                    Vec::from_iter(sorted_variables.iter().copied().filter(|&v| v != variable));
                let mut earlier = fitted_terms.iter().copied().chain(first_index..self.terms.len());
                margin.is_empty() || earlier.any(|index| self.terms[index].variables == margin)
            };
            let codings =
                variables.iter().map(|v| (&self.variables[*v], usize::from(has_margin(v))));
            let (column_names, columns) =
                self.build_columns(&Vec::from_iter(codings), sample_count)?;
            self.terms.push(Term {
                label,
                variables: sorted_variables,
                cells,
                column_names,
                columns,
            });
        }
        Ok((first_index..self.terms.len()).collect())
    }

    /// Multiplies the columns of the variables, each without its given number of levels. Those of
    /// the first variable vary fastest, as in R.
    fn build_columns(
        &self,
        codings: &[(&ModelVariable, usize)],
        sample_count: usize,
    ) -> Result<(Vec<String>, Array2<f64>), Error> {
        let counts = codings.iter().map(|(variable, skipped_count)| match variable.levels.len() {
            0 => 1,
            level_count => level_count - skipped_count,
        });
        // A factor of one level has no columns, but the products before it are still formed.
        let bound = counts.fold(1, |product: usize, count| product.saturating_mul(count.max(1)));
        let column_count = bound.saturating_add(self.column_count());
        if column_count > MAX_COLUMN_COUNT {
            return Err(Error::TooManyColumns { column_count, limit: MAX_COLUMN_COUNT });
        }
        let mut products = codings[0].0.list_columns(codings[0].1);
        for (variable, skipped_count) in &codings[1..] {
            let factors = variable.list_columns(*skipped_count);
            let pairs =
                factors.iter().flat_map(|right| products.iter().map(move |left| (left, right)));
            products = pairs.map(|(a, b)| (format!("{}:{}", a.0, b.0), &a.1 * &b.1)).collect();
        }
        let columns =
            Array2::from_shape_fn((products.len(), sample_count), |(j, i)| products[j].1[i]);
        Ok((products.into_iter().map(|product| product.0).collect(), columns))
    }
}
