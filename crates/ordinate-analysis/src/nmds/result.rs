//! The result of nMDS, and the diagnostics that follow from it.

use ordinate_distance::Step;
use ordinate_optim::{Model, StressFormula, Ties};
use ordinate_search::{
    Animation, DegeneracyDiagnosis, SearchOptions, SearchRecord, ShepardPair, Stability,
};
use serde::{Deserialize, Serialize};

use super::{AxisUnit, GroupTests};
use crate::{Ordination, PreparedDataset, Warning};

/// Below this stress, the data may be too few to determine the configuration.
const NEAR_ZERO_STRESS: f64 = 0.001;
/// The conventional limit of a usable stress (Clarke 1993).
const MAX_USABLE_STRESS: f64 = 0.2;
/// The most samples that are listed as fitting worst or as unstable.
const MAX_LISTED_SAMPLES: usize = 5;
/// A sample that moves by this share of the radius between good starts is unstable.
const MIN_UNSTABLE_MOVEMENT: f64 = 0.2;

/// An nMDS with its diagnostics.
#[derive(Clone, Debug)]
pub struct Nmds<'a> {
    /// The data.
    pub data: PreparedDataset<'a>,
    /// The site and species scores, and each sample's goodness of fit.
    pub map: Ordination,
    /// The stress and other measures of fit.
    pub fit: FitStatistics,
    /// The Shepard diagram in the unit of the axes, in ascending order of dissimilarity: every
    /// pair, or a random sample of them.
    pub shepard: Vec<ShepardPair>,
    /// The search.
    pub run: SearchRun,
    /// What was done to the configuration after the search, in order.
    pub postprocessing: Vec<PostprocessingStep>,
    /// The variables of the last rotation; empty if there was none.
    pub rotated_by: Vec<String>,
    /// The tests of the groups, if they were requested.
    pub tests: Option<GroupTests>,
}

/// The fit of a configuration to its dissimilarities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FitStatistics {
    /// The stress of the site scores over all pairs, under the chosen model.
    pub stress: f64,
    /// The squared correlation of distances and disparities, if both vary.
    pub linear_r2: Option<f64>,
    /// The squared correlation of the dissimilarities with the distances on the first axis, the
    /// first two, and so on. It is not a share of variance.
    pub cumulative_r2: Vec<f64>,
    /// The largest distance over the median distance, unless that is 0.
    pub spread: Option<f64>,
}

/// The record of a search, including the earlier searches that it continues.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchRun {
    /// The options.
    #[serde(rename = "settings")]
    pub options: SearchOptions,
    /// The starts of this search.
    pub search: SearchRecord,
    /// The number of random starts in all the searches.
    pub tries: usize,
    /// The number of starts in all the searches that repeated the best solution.
    #[serde(rename = "repeats")]
    pub repeat_count: usize,
    /// The number of random streams that the searches may have used. A continuation uses later
    /// ones, so that no start runs twice and counts as a repeat.
    #[serde(rename = "reserved", default)]
    pub reserved_tries: usize,
    /// Each sample's movement between good starts, as a share of the configuration's radius.
    pub instability: Vec<Option<f64>>,
    /// The expected agreement with another seed, if it was estimated.
    #[serde(default)]
    pub stability: Option<Stability>,
    /// The progress of the best start. A result of format 1 has no frames.
    #[serde(default)]
    pub animation: Animation,
    /// The diagnosis, if the lowest stress belongs to a degenerate solution.
    #[serde(rename = "collapse")]
    pub degeneracy: Option<DegeneracyDiagnosis>,
    /// The unit of the axes.
    pub unit: AxisUnit,
}

/// One step between the search's configuration and the reported scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
#[allow(missing_docs, reason = "the variants are documented, and their fields name their values")]
pub enum PostprocessingStep {
    /// The configuration was centred, and optionally rotated to its principal components.
    Centred { principal_axes: bool },
    /// The axes were scaled.
    Scaled { unit: AxisUnit },
    /// Species scores are weighted averages, of another table if there is a `source`.
    SpeciesScores { source: Option<SpeciesSource>, is_expanded: bool },
    /// There are no species scores: there is no table, or it has negative values.
    NoSpeciesScores { has_table: bool },
    /// The axes were rotated to `variables`, each of which lacks so many samples.
    Rotated { variables: Vec<String>, missing_counts: Vec<usize> },
    /// A step of a stored result that recorded only text.
    Recorded { sentence: String },
}

/// A separate table for the species scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SpeciesSource {
    /// Its name.
    pub name: String,
    /// Its transformations.
    pub transform: Vec<Step>,
}

impl Nmds<'_> {
    /// Whether the search and any group tests ran to their end.
    pub fn is_finished(&self) -> bool {
        self.run.search.finished && self.tests != Some(GroupTests::Interrupted)
    }

    /// 1 − stress², as vegan's `stressplot` prints it.
    pub fn nonmetric_r2(&self) -> f64 {
        1.0 - self.fit.stress.powi(2)
    }

    /// Whether the stress is Kruskal's stress 1 of the global model, to which the conventional
    /// limits apply.
    pub fn has_standard_stress(&self) -> bool {
        let criterion = self.run.options.criterion;
        criterion.model == Model::Global && criterion.formula == StressFormula::One
    }

    /// Returns the samples with the largest shares of stress², in descending order, with those shares.
    pub fn find_worst_fitting(&self) -> Vec<(&str, f64)> {
        let goodness = self.map.goodness.iter().flatten();
        self.find_largest(goodness.map(|goodness| (goodness / self.fit.stress).powi(2)), 0.0)
    }

    /// Returns the samples that move most between good starts, in descending order, with the
    /// movement as a share of the configuration's radius.
    pub fn find_unstable(&self) -> Vec<(&str, f64)> {
        let movements = self.run.instability.iter().map(|movement| movement.unwrap_or(0.0));
        self.find_largest(movements, MIN_UNSTABLE_MOVEMENT)
    }

    fn find_largest(&self, values: impl Iterator<Item = f64>, threshold: f64) -> Vec<(&str, f64)> {
        let ids = self.data.ids().iter().map(String::as_str);
        let mut samples: Vec<_> = ids.zip(values).filter(|&(_, value)| value > threshold).collect();
        let compare = |a: &(&str, f64), b: &(&str, f64)| b.1.total_cmp(&a.1).then(a.0.cmp(b.0));
        if samples.len() > MAX_LISTED_SAMPLES {
            samples.select_nth_unstable_by(MAX_LISTED_SAMPLES, compare);
            samples.truncate(MAX_LISTED_SAMPLES);
        }
        samples.sort_by(compare);
        samples
    }

    /// Derives the limits on the interpretation of the ordination from the fit and the search.
    pub fn diagnose_ordination(&self) -> Vec<Warning> {
        let (stress, run) = (self.fit.stress, &self.run);
        let is_constrained = run.degeneracy.as_ref().map(|cause| cause.bound_ratio.is_some());
        let mut warnings = Vec::new();
        warnings.extend(
            is_constrained.map(|is_constrained| Warning::DegenerateSolution { is_constrained }),
        );
        if self.has_standard_stress() && is_constrained != Some(false) {
            let tied_share = self.compute_tied_share().filter(|&share| share > 0.5);
            warnings.extend(match (stress, tied_share) {
                (MAX_USABLE_STRESS.., _) => Some(Warning::HighStress { stress }),
                (_, Some(share)) => Some(Warning::TiedDissimilarities { share }),
                (..NEAR_ZERO_STRESS, _) => Some(Warning::NearZeroStress { stress }),
                _ => None,
            });
        }
        // Repeats in a subsample say less than the stability of the whole configuration.
        let is_superseded =
            run.stability.is_some() && run.search.compared_sample_count < self.data.ids().len();
        if let Some(Stability { procrustes_r }) = run.stability.filter(|s| !s.is_stable()) {
            warnings.push(Warning::UnstableSolution { procrustes_r });
        } else if run.repeat_count == 0
            && run.search.starts.len() > 1
            && run.search.finished
            && !is_superseded
        {
            warnings.push(Warning::SolutionNotRepeated);
        }
        warnings
    }

    /// Returns what qualifies the ordination, then what qualifies its group tests.
    pub fn collect_warnings(&self) -> Vec<Warning> {
        let mut warnings = Vec::from_iter((!self.is_finished()).then_some(Warning::Unfinished));
        warnings.extend(self.diagnose_ordination());
        match &self.tests {
            Some(GroupTests::Completed(tests)) => warnings.extend(tests.warnings.iter().cloned()),
            Some(GroupTests::Failed { message }) => {
                warnings.push(Warning::GroupTestsFailed { message: message.clone() });
            }
            Some(GroupTests::Interrupted) | None => {}
        }
        warnings
    }

    /// Returns the share of pairs at the largest dissimilarity, if any large distance fits them.
    fn compute_tied_share(&self) -> Option<f64> {
        let threshold = self.shepard.last()?.dissimilarity * (1.0 - 1e-9);
        let tied_count = self.shepard.iter().filter(|pair| pair.dissimilarity >= threshold).count();
        let is_weak = self.run.options.criterion.ties == Ties::Weak;
        is_weak.then(|| tied_count as f64 / self.shepard.len() as f64)
    }
}
