//! The choice of a rarefaction depth, and the rarefied table.

use std::str::FromStr;

use ordinate_core::Table;
use ordinate_distance::{Rarefaction, validate_counts};

use super::{Dataset, sum_rows};
use crate::{DropReason, Error, ProvenanceStep, Result};

/// The most repeats of a rarefaction.
const MAX_REPEAT_COUNT: usize = 100_000;

/// The total to which samples are rarefied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RarefactionDepth {
    /// The lowest total of a non-empty sample.
    Minimum,
    /// This total. Samples below it are dropped.
    Count(u64),
}

impl FromStr for RarefactionDepth {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match (text, text.parse::<f64>()) {
            ("min", _) => Ok(Self::Minimum),
            (_, Ok(depth)) if depth >= 1.0 && depth.fract() == 0.0 => Ok(Self::Count(depth as u64)),
            _ => Err("expected a whole number ≥ 1, or min"),
        }
    }
}

/// Subsampling of every sample to the same total, without replacement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RarefactionOptions {
    /// The total.
    pub depth: RarefactionDepth,
    /// The number of subsamples over which dissimilarities or diversity indices are averaged.
    pub repeat_count: usize,
    /// The seed of the draws.
    pub seed: u64,
}

impl RarefactionOptions {
    /// Creates the options of a single subsample with seed 1.
    pub fn new(depth: RarefactionDepth) -> Self {
        Self { depth, repeat_count: 1, seed: 1 }
    }

    /// Converts the options. The depth is 0 while it stands for the lowest total.
    pub(super) fn to_rarefaction(self) -> Rarefaction {
        let depth = if let RarefactionDepth::Count(depth) = self.depth { depth } else { 0 };
        Rarefaction { depth, repeat_count: self.repeat_count, seed: self.seed }
    }

    /// Checks the ranges. Only an analysis that `averages_repeats` can have several.
    pub(super) fn validate(self, averages_repeats: bool) -> Result<()> {
        let expected = match self.repeat_count {
            _ if self.depth == RarefactionDepth::Count(0) => {
                return Err(Error::invalid_parameter("rarefy", 0, "a depth ≥ 1"));
            }
            1 => return Ok(()),
            2..=MAX_REPEAT_COUNT if averages_repeats => return Ok(()),
            2..=MAX_REPEAT_COUNT => "1: only dissimilarities and diversity are averaged".into(),
            _ => format!("1 to {MAX_REPEAT_COUNT}"),
        };
        Err(Error::invalid_parameter("rarefy_repeats", self.repeat_count, expected))
    }
}

impl Dataset<'_> {
    /// Checks the counts, resolves a depth of 0 to the lowest total, and drops the samples below it.
    pub(crate) fn drop_shallow_samples(&mut self, rarefaction: &mut Rarefaction) -> Result<()> {
        let table = self.require_table("rarefaction")?;
        validate_counts(table)?;
        let totals = Vec::from_iter(sum_rows(table).into_iter().map(|total| total as u64));
        if rarefaction.depth == 0 {
            rarefaction.depth =
                totals.iter().copied().filter(|&total| total > 0).min().unwrap_or(1);
        }
        let depth = rarefaction.depth;
        match totals.iter().max() {
            Some(max_total) if *max_total < depth => {
                let expected = format!("at most {max_total}, the largest total of a sample");
                Err(Error::invalid_parameter("rarefy", depth, expected))
            }
            _ => self.drop_samples(|index| totals[index] < depth, DropReason::BelowDepth(depth)),
        }
    }

    /// Returns the subsample, or the expected counts if there are several, and appends to `steps`.
    pub(super) fn rarefy_table(
        &self,
        rarefaction: Rarefaction,
        steps: &mut Vec<ProvenanceStep>,
    ) -> Result<Table<'static>> {
        let table = self.require_table("rarefaction")?;
        validate_counts(table)?;
        steps.push(ProvenanceStep::Rarefied { rarefaction });
        if rarefaction.repeat_count > 1 {
            return Ok(rarefaction.compute_expected_table(table));
        }
        let subsample = rarefaction.draw_table(table, 0, table.taxa().to_vec());
        let mut is_kept = vec![false; table.taxa().len()];
        for row in subsample.rows().take(self.reference_count.unwrap_or(usize::MAX)) {
            row.iter().for_each(|(column, _)| is_kept[column] = true);
        }
        steps.extend(ProvenanceStep::from_dropped_taxa(
            table.taxa(),
            &is_kept,
            DropReason::NotDrawn,
        ));
        Ok(subsample.retain_taxa(&is_kept))
    }
}
