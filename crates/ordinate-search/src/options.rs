//! The options of a search, and their validation.

use ndarray::Array2;
use ordinate_optim::{
    ConvergenceCriteria, MAX_DIMENSIONS, Model, StressCriterion, StressFormula, UnknownVariant,
};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::error::{SearchError, ValueRange};

/// The valid numbers of starts and of randomizations.
const RUN_COUNTS: ValueRange = ValueRange::Integer { min: 0, max: 1_000_000 };

/// The objective and the effort of a search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchOptions {
    /// The number of dimensions.
    pub k: usize,
    /// The minimum number of random starts.
    pub tries: usize,
    /// Further random starts run, up to this total, until the best solution is repeated.
    pub max_tries: usize,
    /// The definition of stress.
    pub criterion: StressCriterion,
    /// The termination conditions of each minimization.
    #[serde(rename = "stopping")]
    pub convergence: ConvergenceCriteria,
    /// The response to a degenerate solution.
    #[serde(rename = "collapse")]
    pub on_degeneracy: DegeneracyHandling,
    /// The seed of all random numbers.
    pub seed: u64,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self {
            k: 2,
            tries: 20,
            max_tries: 20,
            criterion: StressCriterion::default(),
            convergence: ConvergenceCriteria::default(),
            on_degeneracy: DegeneracyHandling::default(),
            seed: 1,
        }
    }
}

impl SearchOptions {
    /// Sets the numbers of random starts. A given `max_tries` caps `tries`; otherwise it is the
    /// larger of `tries` and the default.
    pub fn with_tries(self, tries: usize, max_tries: Option<usize>) -> Self {
        let max_tries = max_tries.unwrap_or(tries.max(Self::default().max_tries));
        Self { tries: tries.min(max_tries), max_tries, ..self }
    }

    /// Replaces the hybrid model's threshold, if one is given. Fails then for any other model.
    pub fn with_hybrid_threshold(mut self, threshold: Option<f64>) -> Result<Self, SearchError> {
        match (&mut self.criterion.model, threshold) {
            (_, None) => {}
            (Model::Hybrid { threshold }, Some(value)) => *threshold = value,
            (_, Some(_)) => return Err(SearchError::ThresholdWithoutHybrid),
        }
        Ok(self)
    }

    /// Checks the ranges and the combination of the options. Errors use vegan's parameter names.
    pub fn validate(&self) -> Result<(), SearchError> {
        let dimensions = ValueRange::Integer { min: 1, max: MAX_DIMENSIONS };
        dimensions.check_value("k", self.k as f64)?;
        RUN_COUNTS.check_value("try", self.tries as f64)?;
        RUN_COUNTS.check_value("trymax", self.max_tries as f64)?;
        ValueRange::UnitInterval.check_value("smin", self.convergence.min_stress)?;
        ValueRange::UnitInterval.check_value("sfgrmin", self.convergence.min_gradient)?;
        ValueRange::UnitInterval.check_value("sratmax", self.convergence.max_stress_ratio)?;
        match (self.criterion.model, self.criterion.formula) {
            (Model::Hybrid { threshold }, _) => {
                ValueRange::Positive.check_value("threshold", threshold)
            }
            (Model::Sammon, StressFormula::Two) => Err(SearchError::SammonWithStress2),
            _ => Ok(()),
        }
    }
}

/// Checks the number of randomizations of a scree analysis.
pub fn validate_randomization_count(count: usize) -> Result<(), SearchError> {
    RUN_COUNTS.check_value("randomisations", count as f64)
}

/// The response when the configuration of lowest stress is degenerate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[derive(Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
#[strum(parse_err_ty = UnknownVariant, parse_err_fn = UnknownVariant::new::<Self>)]
pub enum DegeneracyHandling {
    /// Searches again with bounded disparities.
    #[default]
    #[serde(rename = "fix")]
    #[strum(serialize = "fix")]
    Constrain,
    /// Returns the degenerate solution.
    Keep,
}

/// The initial configuration of the start that precedes the random ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum InitialConfiguration {
    /// Principal coordinates.
    #[default]
    Pcoa,
    /// None: every start is random.
    Random,
    /// The caller's coordinates.
    Given {
        /// One row per sample, with any number of columns.
        points: Array2<f64>,
        /// The number of random starts of the search that produced `points`. This search continues
        /// the sequence of starts after them.
        previous_tries: usize,
    },
}
