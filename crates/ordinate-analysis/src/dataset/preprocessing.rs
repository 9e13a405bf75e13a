//! The requested transformation and index, and their resolution against a data set.

use ordinate_distance::{
    Distance, GowerOptions, Index, InputDomain, Margin, PathMethod, Rarefaction, Step,
};
use serde::{Deserialize, Serialize};

use super::{Dataset, RarefactionOptions, SampleData, Selection};
use crate::{AggregateFunction, Error, Result};

/// What to do to a data set before an analysis. Whatever is left open takes the default of the
/// [`InputRequirement`], or the choice of an earlier analysis that is being continued.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PreprocessingOptions {
    /// The samples and taxa to keep.
    pub selection: Selection,
    /// The subsampling, which follows the selection.
    pub rarefaction: Option<RarefactionOptions>,
    /// The transformations, in order.
    pub transform: Option<Vec<Step>>,
    /// The index.
    pub distance: Option<Index>,
    /// For generalized UniFrac, the exponent in place of that in `distance`.
    pub alpha: Option<f64>,
    /// Whether to compare presence and absence only.
    pub binary: bool,
    /// Whether to replace the largest dissimilarities by path lengths through other samples.
    pub step_across: Option<StepAcross>,
    /// The weights and orders of the columns, for Gower's index.
    pub gower: GowerOptions,
}

/// Which dissimilarities to replace by path lengths, and how.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StepAcross {
    /// How a path is found.
    pub path: PathMethod,
    /// Replaces those of at least this value, rather than those of samples that share no taxon.
    #[serde(rename = "too_long")]
    pub threshold: Option<f64>,
}

/// What an analysis needs from its input, which determines the defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputRequirement {
    /// Dissimilarities for nMDS: Bray-Curtis after the automatic transformation.
    Nmds,
    /// Dissimilarities: Bray-Curtis of the untransformed table.
    Dissimilarities,
    /// A table of abundances.
    Abundances,
    /// A table of any numbers, whose default index is Euclidean.
    Measurements,
    /// Untransformed abundances for alpha diversity, which is averaged over rarefactions.
    Diversity,
    /// The selected values as they are, with empty samples and missing cells.
    Untransformed,
}

/// The type of cells that a preprocessing can take, which tells a reader how to interpret a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellType {
    /// Amounts of taxa.
    Abundances,
    /// Any numbers.
    Measurements,
    /// Numbers and text.
    Mixed,
}

/// The transformation and index that were applied.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ResolvedPreprocessing {
    /// The transformations, in order, with `auto` resolved.
    pub transform: Vec<Step>,
    /// The index; `None` if the input held dissimilarities.
    pub distance: Option<Index>,
    /// Whether only presence and absence were compared.
    pub binary: bool,
    /// Whether missing values were left out pair by pair.
    pub pairwise: bool,
    /// The step-across, if any.
    pub step_across: Option<StepAcross>,
    /// The weights and orders of the columns, for Gower's index.
    #[serde(default, skip_serializing_if = "is_default")]
    pub gower: GowerOptions,
    /// The subsampling that precedes the transformations, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rarefaction: Option<Rarefaction>,
}

fn is_default(options: &GowerOptions) -> bool {
    *options == GowerOptions::default()
}

impl InputRequirement {
    pub(super) fn needs_dissimilarities(self) -> bool {
        matches!(self, Self::Nmds | Self::Dissimilarities)
    }

    pub(super) fn averages_rarefactions(self) -> bool {
        self.needs_dissimilarities() || self == Self::Diversity
    }

    fn create_defaults(self) -> ResolvedPreprocessing {
        ResolvedPreprocessing {
            transform: Vec::from_iter((self == Self::Nmds).then_some(Step::Auto)),
            distance: Some(if self == Self::Measurements { Index::Euclidean } else { Index::Bray }),
            ..ResolvedPreprocessing::default()
        }
    }
}

impl PreprocessingOptions {
    /// Fills in what was left open, from `earlier` or else from the defaults of `requirement`.
    /// `auto` stays unresolved.
    pub fn apply_defaults(
        &self,
        requirement: InputRequirement,
        earlier: Option<&ResolvedPreprocessing>,
    ) -> ResolvedPreprocessing {
        let base = earlier.cloned().unwrap_or_else(|| requirement.create_defaults());
        ResolvedPreprocessing {
            transform: self.transform.clone().unwrap_or(base.transform),
            distance: self.distance.or(base.distance),
            binary: self.binary || (base.binary && self.distance.is_none()),
            pairwise: base.pairwise,
            step_across: self.step_across.or(base.step_across),
            gower: if is_default(&self.gower) { base.gower } else { self.gower.clone() },
            rarefaction: self
                .rarefaction
                .map(RarefactionOptions::to_rarefaction)
                .or(base.rarefaction),
        }
    }

    /// Removes from `resolved` the defaults that do not apply to `dataset`, and rejects the
    /// options that do not.
    pub(super) fn validate(
        &self,
        resolved: &mut ResolvedPreprocessing,
        dataset: &Dataset,
    ) -> Result<()> {
        if let Some(threshold) = resolved.step_across.and_then(|step| step.threshold)
            && !(threshold > 0.0 && threshold.is_finite())
        {
            return Err(Error::invalid_parameter("toolong", threshold, "a finite number above 0"));
        }
        match (self.alpha, &mut resolved.distance) {
            (None, _) => {}
            (Some(value @ 0.0..=1.0), Some(Index::GeneralizedUnifrac { alpha })) => *alpha = value,
            (Some(value), _) => {
                let expected = "a value from 0 to 1, with generalized UniFrac as the index";
                return Err(Error::invalid_parameter("alpha", value, expected));
            }
        }
        if dataset.table().is_none() {
            resolved.transform.retain(|step| !matches!(step, Step::Auto | Step::None));
            if !resolved.transform.is_empty() {
                dataset.require_table("a transformation")?;
            }
            if resolved.step_across.is_some_and(|step| step.threshold.is_none()) {
                dataset.require_table("step-across without a threshold")?;
            }
        }
        match dataset.content() {
            SampleData::Distances { .. } if self.distance.is_some() || self.binary => {
                dataset.require_table("a dissimilarity index")?;
            }
            SampleData::Distances { .. } => resolved.distance = None,
            SampleData::Mixed { .. }
                if resolved.distance != Some(Index::Gower) || resolved.binary =>
            {
                dataset.require_table("any index but Gower's")?;
            }
            SampleData::Table(_) if !is_default(&resolved.gower) => {
                let name = if resolved.gower.weights.is_empty() { "ordered" } else { "weight" };
                let expected = "Gower's index on a wide, untransformed table";
                return Err(Error::invalid_parameter(name, "another index or layout", expected));
            }
            _ => {}
        }
        Ok(())
    }
}

/// Whether `step` divides by the size of a sample, so that it is undefined for an empty one.
fn is_relative(step: &Step) -> bool {
    use {Margin::Rows, Step::*};
    matches!(step, Wisconsin | Rclr { margin: Rows, .. })
        || matches!(
            step,
            Total(Rows) | Max(Rows) | Normalize(Rows) | Hellinger(Rows) | ChiSquare(Rows)
        )
}

impl ResolvedPreprocessing {
    /// The index with its options. For an input of dissimilarities this is the default index.
    pub fn index(&self) -> Distance {
        let Self { binary, pairwise, .. } = *self;
        Distance { index: self.distance.unwrap_or_default(), binary, pairwise }
    }

    /// Whether the columns may be any measurements, rather than taxa.
    pub fn compares_measurements(&self) -> bool {
        self.index().index.input_domain() == InputDomain::Measurements
            && !self.binary
            && self.rarefaction.is_none()
            && !self.transform.iter().any(is_relative)
    }

    /// Whether the index or a rarefaction is defined only for whole counts.
    pub fn needs_whole_counts(&self) -> bool {
        self.rarefaction.is_some() || self.index().index.input_domain() == InputDomain::Counts
    }

    /// Whether the dissimilarities depend only on which taxa are present.
    pub fn uses_presence_only(&self) -> bool {
        let mut steps =
            self.transform.iter().filter(|step| !matches!(step, Step::Auto | Step::None));
        match steps.next() {
            _ if self.rarefaction.is_some() => false,
            Some(step) => *step == Step::Pa,
            None => self.binary || self.index().index.input_domain() == InputDomain::Presences,
        }
    }

    pub(crate) fn default_aggregate(&self) -> AggregateFunction {
        if self.needs_whole_counts() { AggregateFunction::Sum } else { AggregateFunction::Mean }
    }

    /// The type of cells for which this preprocessing is meaningful.
    pub fn cell_type(&self) -> CellType {
        use Step::*;
        let has_step = |predicate: fn(&Step) -> bool| self.transform.iter().any(predicate);
        if has_step(|step| is_relative(step) || matches!(step, Pa | Clr { .. } | Alr { .. })) {
            CellType::Abundances
        } else if self.compares_measurements() && self.distance == Some(Index::Gower) {
            CellType::Mixed
        } else if self.compares_measurements()
            || has_step(|step| matches!(step, Standardize(_) | Range(_) | Shift(_)))
        {
            CellType::Measurements
        } else {
            CellType::Abundances
        }
    }

    /// Whether the transformation or the index is undefined for an empty sample.
    pub(crate) fn drops_empty_samples(&self, requirement: InputRequirement) -> bool {
        (requirement.needs_dissimilarities() && !self.index().index.allows_empty_samples())
            || self.transform.iter().any(is_relative)
    }

    pub(super) fn has_gower_options(&self) -> bool {
        !is_default(&self.gower)
    }
}
