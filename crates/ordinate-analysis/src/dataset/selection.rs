//! The choice of samples and taxa.

use std::collections::HashSet;
use std::str::FromStr;

use super::{Dataset, MissingPolicy, sum_rows};
use crate::provenance::{AggregateFunction, Condition, DropReason, ProvenanceStep};
use crate::{Error, Result};

/// Which samples and taxa to analyse. The steps run in the order of the fields.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// Keeps the samples that meet every condition.
    pub conditions: Vec<Condition>,
    /// Drops the samples with these ids.
    pub exclude: Vec<String>,
    /// What a missing cell means. With `None`, a missing cell of a table is an error.
    pub missing: Option<MissingPolicy>,
    /// Divides each sample's values by this variable, such as its sampling effort.
    pub divide_by: Option<String>,
    /// Pools the samples that agree on this variable, or on several joined as `site+date`.
    pub aggregate: Option<String>,
    /// How pools are combined. The default is the mean, or the sum if the index needs whole counts.
    pub aggregate_by: Option<AggregateFunction>,
    /// If not empty, keeps only the taxa that are, or belong to, one of these. See
    /// [`Taxonomy::is_member`](ordinate_core::Taxonomy::is_member).
    pub include_taxa: Vec<String>,
    /// Drops the taxa that are, or belong to, one of these.
    pub exclude_taxa: Vec<String>,
    /// Sums the taxa whose lineages agree down to this rank.
    pub rank: Option<String>,
    /// Drops the samples with a lower total.
    pub min_total: Option<f64>,
    /// Drops the taxa that occur in fewer samples.
    pub min_occurrence: Option<MinOccurrence>,
    /// Drops the samples with fewer taxa.
    pub min_richness: Option<usize>,
}

/// The number of samples in which a taxon must occur, parsed from `3` or `5%`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MinOccurrence {
    /// A number of samples.
    Count(usize),
    /// A percentage of the samples that remain at that step, rounded up.
    Percent(f64),
}

impl FromStr for MinOccurrence {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.strip_suffix('%') {
            Some(percent) => percent.trim().parse().ok().map(Self::Percent),
            None => text.parse().ok().map(Self::Count),
        }
        .ok_or("expected a whole number of samples, or a percentage such as 5%")
    }
}

impl MinOccurrence {
    fn to_count(self, sample_count: usize) -> Result<usize> {
        match self {
            Self::Count(count) => Ok(count),
            // The tolerance keeps a product that should be whole from being rounded up.
            Self::Percent(percent @ 0.0..=100.0) => {
                Ok((percent * sample_count as f64 / 100.0 - 1e-9).ceil() as usize)
            }
            Self::Percent(percent) => {
                Err(Error::invalid_parameter("min_occurrence", format!("{percent}%"), "0% to 100%"))
            }
        }
    }
}

impl Selection {
    /// Adds the steps on values and taxa that `reference` went through, other than those
    /// `applied` already, so that new samples are comparable with it.
    pub fn inherit_steps(&mut self, reference: &Dataset, applied: &[ProvenanceStep]) {
        let steps = reference.origin.provenance.iter();
        for step in steps.rev().filter(|step| !applied.contains(step)) {
            match step {
                ProvenanceStep::Divided { variable } => {
                    self.divide_by.get_or_insert_with(|| variable.clone());
                }
                ProvenanceStep::CollapsedTaxa { rank, .. } => {
                    self.rank.get_or_insert_with(|| rank.clone());
                }
                ProvenanceStep::FilteredTaxa { queries, is_excluded: true, .. } => {
                    let added = queries.iter().filter(|query| !self.exclude_taxa.contains(query));
                    self.exclude_taxa.extend(Vec::from_iter(added.cloned()));
                }
                ProvenanceStep::FilteredTaxa { queries, .. } if self.include_taxa.is_empty() => {
                    self.include_taxa.clone_from(queries);
                }
                _ => {}
            }
        }
    }
}

impl Dataset<'_> {
    /// Applies `selection`, and returns whether missing values remain. `accepts_missing` says
    /// whether an earlier analysis of these data accepted them.
    pub(crate) fn apply_selection(
        &mut self,
        selection: &Selection,
        default_aggregate: AggregateFunction,
        accepts_missing: bool,
    ) -> Result<bool> {
        // Both are validated against all samples, since one filter may remove those another names.
        let evaluate =
            |condition: &Condition| condition.evaluate(self.variable(&condition.variable)?);
        let passes = selection.conditions.iter().map(evaluate).collect::<Result<Vec<_>>>()?;
        let excluded_ids = self.validate_ids(&selection.exclude)?;
        if !passes.is_empty() {
            let sample_count = self.ids().len();
            let fails = |index: usize| passes.iter().any(|passes| !passes[index]);
            self.drop_samples(fails, DropReason::FailedCondition)?;
            let (conditions, kept_count) = (selection.conditions.clone(), self.ids().len());
            self.record(ProvenanceStep::Filtered { conditions, kept_count, sample_count });
        }
        if !excluded_ids.is_empty() {
            let is_excluded = Vec::from_iter(self.ids().iter().map(|id| excluded_ids.contains(id)));
            self.drop_samples(|index| is_excluded[index], DropReason::Excluded)?;
        }
        let has_missing = self.resolve_missing(selection.missing, accepts_missing)?;
        if let Some(name) = &selection.divide_by {
            self.divide_samples(name)?;
        }
        match (&selection.aggregate, selection.aggregate_by) {
            (Some(key), function) => self.aggregate(key, function.unwrap_or(default_aggregate))?,
            (None, Some(_)) => {
                return Err(Error::invalid_parameter("aggregate", "none", "a variable to pool by"));
            }
            (None, None) => {}
        }
        self.filter_taxa(&selection.include_taxa, false)?;
        self.filter_taxa(&selection.exclude_taxa, true)?;
        if let Some(rank) = &selection.rank {
            self.collapse_taxa(rank)?;
        }
        if let Some(min_total) = selection.min_total {
            if !(0.0..f64::INFINITY).contains(&min_total) {
                return Err(Error::invalid_parameter(
                    "min_total",
                    min_total,
                    "a finite number ≥ 0",
                ));
            }
            let totals = sum_rows(self.require_table("a minimum total")?);
            self.drop_samples(|index| totals[index] < min_total, DropReason::LowTotal(min_total))?;
        }
        if let Some(min_occurrence) = selection.min_occurrence {
            let count = min_occurrence
                .to_count(self.require_table("a minimum occurrence")?.sample_count())?;
            self.drop_absent_taxa()?;
            self.drop_rare_taxa(count, DropReason::LowOccurrence(count))?;
        }
        if let Some(count) = selection.min_richness {
            self.require_table("a minimum richness")?;
            self.drop_sparse_samples(count, DropReason::LowRichness(count))?;
        }
        Ok(has_missing)
    }

    fn validate_ids<'s>(&self, ids: &'s [String]) -> Result<HashSet<&'s String>> {
        let requested: HashSet<&String> = ids.iter().collect();
        let found: HashSet<&String> =
            self.ids().iter().filter(|id| requested.contains(id)).collect();
        if found.len() < requested.len() {
            let ids = ids.iter().filter(|id| !found.contains(id)).cloned().collect();
            return Err(Error::UnknownExcludedSamples { ids, available: self.ids().to_vec() });
        }
        Ok(requested)
    }
}
