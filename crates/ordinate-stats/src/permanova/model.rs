//! The specification of a model.

use serde::{Deserialize, Serialize};

use crate::grouping::Groups;
use crate::model_matrix::{Formula, Predictor};

/// The hypothesis of each row of the table; vegan's `by`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum By {
    /// Sequential tests: each term after those before it.
    #[default]
    Terms,
    /// Marginal tests: each term after all others, unless a fixed interaction contains it.
    Margin,
    /// One test of all fixed terms that have the same error stratum.
    Model,
}

/// A factor with its name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedFactor {
    /// The name.
    pub name: String,
    /// The level of each sample.
    pub groups: Groups,
}

/// A linear mixed model. A term is random if it has a factor that is nested by `/` or is among
/// `random_factors`. The plots of the design are one more random term.
#[derive(Clone, Debug, PartialEq)]
pub struct PermanovaModel {
    /// The terms.
    pub formula: Formula,
    /// The values of each of the formula's variables, in order.
    pub predictors: Vec<Predictor>,
    /// Random factors. One that the formula does not name is added as a main effect.
    pub random_factors: Vec<NamedFactor>,
    /// The label of the row of the design's plots.
    pub plot_label: String,
    /// The hypothesis of each row.
    pub by: By,
}

impl PermanovaModel {
    /// Creates a model with sequential tests and no further random factors.
    pub fn new(formula: Formula, predictors: Vec<Predictor>) -> Self {
        let plot_label = "Plots".into();
        Self { formula, predictors, random_factors: Vec::new(), plot_label, by: By::Terms }
    }

    /// Returns the groups of a variable if it is a factor.
    pub(super) fn get_factor(&self, variable_index: usize) -> Option<&Groups> {
        match self.predictors.get(variable_index)? {
            Predictor::Factor(groups) => Some(groups),
            Predictor::Numeric(_) => self.find_random_factor(variable_index),
        }
    }

    pub(super) fn is_random(&self, variable_index: usize) -> bool {
        let is_nested = self.formula.nested_variables().contains(&variable_index);
        self.find_random_factor(variable_index).is_some()
            || (is_nested && self.get_factor(variable_index).is_some())
    }

    fn find_random_factor(&self, variable_index: usize) -> Option<&Groups> {
        let name = self.formula.variables().get(variable_index)?;
        self.random_factors.iter().find(|factor| factor.name == *name).map(|factor| &factor.groups)
    }
}
