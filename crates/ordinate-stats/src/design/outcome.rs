//! The result of a permutation test.

use serde::{Deserialize, Serialize};

use crate::error::Error;

/// A p value and how it was obtained, or the reason that there is none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TestOutcome {
    /// The fraction of permutations, the observed one included, whose statistic is at least as
    /// extreme; never below `min_p`.
    pub p: Option<f64>,
    /// Why there is no p value.
    pub untestable: Option<Untestable>,
    /// What was permuted.
    pub scheme: Option<Scheme>,
    /// The number of permutations evaluated, besides the observed one.
    pub permutation_count: usize,
    /// Whether these are all that the scheme allows.
    pub is_complete: bool,
    /// The number of distinct assignments of the tested values to the units, saturating at 1e300.
    /// Assignments that differ only in the names of the groups count once.
    pub arrangement_count: Option<f64>,
    /// The smallest attainable p: one over the smaller of `arrangement_count` and
    /// `permutation_count + 1`.
    pub min_p: Option<f64>,
}

impl TestOutcome {
    /// Combines two tests that must both reject. An absent p value is the larger.
    pub fn select_larger_p(self, other: Self) -> Self {
        let min_p = self.min_p.zip(other.min_p).map(|(a, b)| a.max(b));
        let is_larger = self.p.unwrap_or(f64::INFINITY) >= other.p.unwrap_or(f64::INFINITY);
        Self { min_p, ..if is_larger { self } else { other } }
    }

    /// Converts the error of a test on a subset or on plot means, whose observations are `unit`, to
    /// an outcome if it only means that those observations allow no test.
    pub fn from_error(error: Error, unit: Unit) -> Result<Self, Error> {
        Ok(Self::from(match error {
            Error::TooFewSamples { .. } | Error::NoReplication => {
                Untestable::NoReplication { unit }
            }
            Error::NoVariation(_) => Untestable::NoVariation,
            Error::NoEstimableTerm => Untestable::Confounded,
            _ => return Err(error),
        }))
    }
}

impl From<Untestable> for TestOutcome {
    fn from(reason: Untestable) -> Self {
        Self { untestable: Some(reason), ..Self::default() }
    }
}

/// Why a test has no p value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum Untestable {
    /// `permutation_count` is zero. Remedy: request permutations.
    NoPermutations,
    /// The tested variable is constant within each stratum, so no permutation changes it. Remedy:
    /// declare the strata as plots, which are then permuted whole.
    ConstantWithinStrata,
    /// The exchangeable units have no residual degrees of freedom, as with one plot in each group.
    /// Remedy: sample more units, or fit fewer terms. To compare the plots themselves, do not
    /// declare them as plots.
    NoReplication {
        /// The units that are not replicated.
        unit: Unit,
    },
    /// Every allowed permutation gives the observed arrangement. Remedy: more units in each block.
    SingleArrangement,
    /// The term has no degrees of freedom once the blocks and the other terms are fitted. Remedy:
    /// remove the term that it is confounded with.
    Confounded,
    /// The statistic is undefined because the tested values or the residuals are constant. For
    /// dispersion, the remedy is groups of three samples or more.
    NoVariation,
    /// The denominator is a random slope, for which no units are exchangeable. Remedy: treat the
    /// numeric variable as a factor.
    RandomSlope {
        /// The label of the random term.
        term: String,
    },
    /// The row is an error stratum that the formula does not name. Remedy, if a test of it is
    /// needed: name it in the formula as a nested or random factor, and not as the plots.
    NotInFormula,
}

/// A permutation scheme.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scheme {
    /// The exchangeable units, which are permuted whole.
    pub unit: Unit,
    /// The units are permuted within the intersections of these blocks; freely if there are none.
    pub blocks: Vec<Unit>,
    /// The permuted values.
    pub data: PermutedData,
    /// The approximation; `None` for an exact test.
    pub approximation: Option<Approximation>,
}

impl Scheme {
    /// Creates a scheme that permutes the observations.
    pub fn exact(unit: Unit, blocks: Vec<Unit>) -> Self {
        Self { unit, blocks, data: PermutedData::Raw, approximation: None }
    }
}

/// A partition of the samples in a design.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum Unit {
    /// Single samples.
    Samples,
    /// The design's plots.
    Plots,
    /// The design's strata.
    Strata,
    /// Clusters of about three units that are similar in the control matrix of a partial Mantel test.
    ControlClusters,
    /// The cells of a model term.
    Term {
        /// The label of the term.
        label: String,
    },
}

/// The values that a test permutes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PermutedData {
    /// The observations.
    Raw,
    /// The residuals of the model without the tested term (Freedman and Lane 1983).
    ReducedModelResiduals,
    /// The residuals of the model with the tested term (ter Braak 1992).
    FullModelResiduals,
    /// The residuals of the tested predictors from the other terms (ter Braak and te Beest 2022).
    PredictorResiduals,
}

/// Why a test is not exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Approximation {
    /// Residuals are only asymptotically exchangeable.
    ResidualPermutation,
    /// The units differ in size or composition. Their centroids are scaled to equal estimated
    /// variance, and p is that of the generalized least squares F of the centroids.
    WeightedUnits,
    /// The denominator combines crossed random terms. p is the largest over the null distributions
    /// of those terms, which is conservative.
    QuasiF,
    /// The plots differ in size, and p is that of the same statistic on plot means.
    PlotMeans,
    /// The permuted distances are measured from estimated group centres.
    EstimatedCentres,
    /// The permutations preserve the association with the control matrix only approximately.
    PartialCorrelation,
}

/// A statistic and its permutation test.
#[derive(Clone, Debug, PartialEq)]
pub struct TestedStatistic {
    /// The observed statistic.
    pub statistic: f64,
    /// The test.
    pub outcome: TestOutcome,
    /// The statistic under each permutation; empty if p derives from plot-level values.
    pub permuted_statistics: Vec<f64>,
}

impl TestedStatistic {
    /// Creates a result that has no permuted statistics.
    pub fn without_distribution(statistic: f64, outcome: TestOutcome) -> Self {
        Self { statistic, outcome, permuted_statistics: Vec::new() }
    }
}
