//! The result of a search.

use ndarray::Array2;
use ordinate_optim::{ShepardPair, TerminationReason};
use serde::{Deserialize, Serialize};

use crate::animation::Animation;

/// The best configuration of a search, before rotation and scaling.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// Samples × dimensions, centred.
    pub points: Array2<f64>,
    /// The fit of `points` over all pairs.
    pub fit: Fit,
    /// The record of the starts.
    pub search: SearchRecord,
    /// Each sample's root mean square Procrustes residual between the best start and the other
    /// near-optimal starts, relative to the root mean square radius. `None` if not compared.
    pub instability: Vec<Option<f64>>,
    /// The diagnosis, if the unconstrained solution is degenerate.
    pub degeneracy: Option<DegeneracyDiagnosis>,
    /// The expected agreement with another seed. `None` if the search was cancelled, or had too few
    /// random starts for an estimate.
    pub stability: Option<Stability>,
    /// The progress of the best start.
    pub animation: Animation,
}

/// The expected agreement between a solution and that of a search with another seed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stability {
    /// The symmetric Procrustes correlation, within the largest connected component.
    pub procrustes_r: f64,
}

impl Stability {
    /// The lowest `procrustes_r` of a stable solution.
    pub const MIN_STABLE_CORRELATION: f64 = 0.95;

    /// Whether `procrustes_r` is at least [`Self::MIN_STABLE_CORRELATION`].
    pub fn is_stable(&self) -> bool {
        self.procrustes_r >= Self::MIN_STABLE_CORRELATION
    }
}

/// The fit of a configuration to the dissimilarities.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// The stress under the chosen criterion, without disparity bounds.
    pub stress: f64,
    /// Each sample's goodness of fit. The squares sum to stress², as in vegan's `goodness`.
    pub goodness: Vec<f64>,
    /// The squared correlation of distances and disparities (the linear fit of `stressplot`).
    pub linear_r2: f64,
    /// The maximum distance divided by the median distance.
    pub spread: f64,
    /// All pairs, or a random sample of them, in ascending order of dissimilarity.
    pub shepard: Vec<ShepardPair>,
}

/// The starts of a search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchRecord {
    /// Each start, in order.
    pub starts: Vec<StartRecord>,
    /// The index in `starts` of the one that led to the solution.
    #[serde(rename = "best")]
    pub best_index: usize,
    /// The number of random starts.
    pub tries: usize,
    /// The number of other starts that repeated the best one, by vegan's rule.
    #[serde(rename = "repeats")]
    pub repeat_count: usize,
    /// The number of samples on which the starts were compared: all, or a random subsample.
    #[serde(rename = "compared_on")]
    pub compared_sample_count: usize,
    /// The termination reason of the last minimization on all samples.
    #[serde(rename = "stop")]
    pub termination: TerminationReason,
    /// False if the search was cancelled, so that the solution is only the best so far.
    pub finished: bool,
}

/// The source of a start's initial configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StartKind {
    /// Principal coordinates.
    Pcoa,
    /// The caller's coordinates.
    Given,
    /// Random coordinates.
    Random,
}

/// The result of one start, on the compared samples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StartRecord {
    /// The source of the initial configuration.
    #[serde(rename = "origin")]
    pub kind: StartKind,
    /// The final stress.
    pub stress: f64,
    /// The objective's stress after each iteration.
    pub trace: Vec<f32>,
    /// The termination reason of the last minimization.
    #[serde(rename = "stop")]
    pub termination: TerminationReason,
    /// The root mean square residual of a symmetric Procrustes fit to the best start.
    pub procrustes_rmse: f64,
    /// The largest residual of that fit.
    pub procrustes_max: f64,
    /// Whether it repeats the best start.
    #[serde(rename = "repeat")]
    pub is_repeat: bool,
}

/// The cause of a degenerate solution, as sample indices.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DegeneracyDiagnosis {
    /// The ratio κ of the disparity bounds; `None` if the degenerate solution was kept.
    #[serde(rename = "band")]
    pub bound_ratio: Option<f64>,
    /// The connected components, largest first: every dissimilarity between two of them is
    /// saturated, as when they share no taxon. Empty if there is only one.
    #[serde(rename = "disconnected")]
    pub components: Vec<Vec<usize>>,
    /// The weakly connected samples whose distance from the rest diverges, most isolated first.
    pub outliers: Vec<usize>,
    /// The clusters that each contract to a point, largest first. Empty if there are `components`.
    pub clusters: Vec<Vec<usize>>,
}
