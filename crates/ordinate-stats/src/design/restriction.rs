//! The choice of a valid permutation scheme for one variable.

use super::arrangements::{Symmetry, ValueCodes};
use super::outcome::{Approximation, Scheme, TestOutcome, Unit, Untestable};
use super::permutations::{PermutationDesign, Permutations};
use crate::error::{Error, check_sample_count};
use crate::grouping::Groups;

/// A design that is consistent with the sample count.
pub struct ValidatedDesign<'a> {
    /// The design.
    pub source: &'a PermutationDesign,
    /// One group if the design has no strata.
    pub strata: Groups,
    /// `None` if no plot has several samples.
    pub plots: Option<Groups>,
}

/// The units that are exchangeable under the null hypothesis for one variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Restriction<'a> {
    /// Samples within strata.
    Samples,
    /// Samples within these plots.
    WithinPlots(&'a Groups),
    /// Whole plots, of one size within each stratum.
    EqualPlots(&'a Groups),
    /// Whole plots of different sizes. They are not exchangeable if size depends on the variable,
    /// so each test needs a correction.
    UnequalPlots(&'a Groups),
}

impl<'a> ValidatedDesign<'a> {
    /// Validates `source` for `sample_count` samples.
    pub fn new(source: &'a PermutationDesign, sample_count: usize) -> Result<Self, Error> {
        for codes in source.strata.iter().chain(&source.plots) {
            check_sample_count(sample_count, codes.len())?;
        }
        for (row_index, row) in source.supplied_permutations.iter().flatten().enumerate() {
            let mut sorted = row.clone();
            sorted.sort_unstable();
            if !sorted.into_iter().eq(0..sample_count as u32) {
                return Err(Error::InvalidPermutation { row_index });
            }
        }
        let strata =
            source.strata.as_deref().map_or_else(|| Groups::undivided(sample_count), Groups::new);
        let plots = source.plots.as_deref().map(Groups::new);
        if let Some(plots) = &plots {
            let (first_members, codes) = (plots.find_first_members(), strata.codes());
            let is_outside = |&i: &usize| codes[i] != codes[first_members[plots.codes()[i]]];
            if let Some(sample_index) = (0..sample_count).find(is_outside) {
                return Err(Error::PlotAcrossStrata { sample_index });
            }
        }
        Ok(Self { source, strata, plots: plots.filter(|plots| plots.group_count() < sample_count) })
    }

    /// Whether the samples are independent and in one block.
    pub fn is_free(&self) -> bool {
        self.plots.is_none() && !self.has_strata()
    }

    /// Whether there are several strata.
    pub fn has_strata(&self) -> bool {
        self.strata.group_count() > 1
    }

    /// Fails if no permutations are requested, or if `values` is constant within strata.
    pub fn check_permutable(&self, values: &ValueCodes) -> Result<(), Untestable> {
        let supplied = self.source.supplied_permutations.as_ref();
        if supplied.map_or(self.source.permutation_count, Vec::len) == 0 {
            Err(Untestable::NoPermutations)
        } else if self.has_strata() && values.is_constant_within(&self.strata) {
            Err(Untestable::ConstantWithinStrata)
        } else {
            Ok(())
        }
    }

    /// Selects the units that are exchangeable for `values`, unless it cannot be tested.
    pub fn choose_restriction(&self, values: &ValueCodes) -> Result<Restriction<'_>, Untestable> {
        self.check_permutable(values)?;
        let Some(plots) = &self.plots else { return Ok(Restriction::Samples) };
        if !values.is_constant_within(plots) {
            return Ok(Restriction::WithinPlots(plots));
        }
        let plot_codes = values.reduce_to_units(plots).entries.into_iter().map(|entry| entry.1);
        let level_count = Groups::new(&Vec::from_iter(plot_codes)).group_count();
        if values.symmetry == Symmetry::Factor && level_count == plots.group_count() {
            Err(Untestable::NoReplication { unit: Unit::Plots })
        } else if self.get_unit_strata(plots).is_constant_in_groups(plots.sizes()) {
            Ok(Restriction::EqualPlots(plots))
        } else {
            Ok(Restriction::UnequalPlots(plots))
        }
    }

    /// Returns the values that determine the restriction for the association of two data sets, given
    /// the identical samples of each: those of the data set that is constant within coarser units.
    pub fn choose_coarser_values(&self, identical_samples: [Groups; 2]) -> ValueCodes {
        let [first, second] = identical_samples.map(|groups| {
            let is_constant = |units: &Groups| units.is_constant_in_groups(groups.codes());
            let key = (
                !is_constant(&self.strata),
                !self.plots.iter().all(is_constant),
                groups.group_count(),
            );
            (key, ValueCodes::from_groups(&groups, Symmetry::Quantity))
        });
        if first.0 < second.0 { first.1 } else { second.1 }
    }

    /// Runs `test` on data that have one observation for each of `plots`.
    pub fn test_plot_means(
        &self,
        plots: &Groups,
        test: impl FnOnce(&PermutationDesign) -> Result<TestOutcome, Error>,
    ) -> Result<TestOutcome, Error> {
        let design = self.source.select_samples(&plots.find_first_members());
        let mut outcome =
            test(&design).or_else(|error| TestOutcome::from_error(error, Unit::Plots))?;
        if let Some(scheme) = &mut outcome.scheme {
            (scheme.unit, scheme.approximation) = (Unit::Plots, Some(Approximation::PlotMeans));
        }
        Ok(outcome)
    }

    /// Returns the stratum of each of `units`, which are nested in the strata.
    pub fn get_unit_strata(&self, units: &Groups) -> Groups {
        self.strata.select_samples(&units.find_first_members())
    }

    /// Returns the strata as the blocks of a scheme.
    pub fn list_blocks(&self) -> Vec<Unit> {
        Vec::from_iter(self.has_strata().then_some(Unit::Strata))
    }

    /// Creates permutations of the plots for [`Restriction::UnequalPlots`], else of the samples.
    pub fn create_permutations(&self, restriction: Restriction) -> Permutations<'a> {
        let create = |blocks, unit, block_units| {
            Permutations::new(blocks, Scheme::exact(unit, block_units), self.source)
        };
        let permute_plots =
            |plots| create(self.get_unit_strata(plots), Unit::Plots, self.list_blocks());
        match restriction {
            Restriction::Samples => create(self.strata.clone(), Unit::Samples, self.list_blocks()),
            Restriction::WithinPlots(plots) => {
                create(plots.clone(), Unit::Samples, vec![Unit::Plots])
            }
            Restriction::EqualPlots(plots) => permute_plots(plots).expand_to_samples(plots),
            Restriction::UnequalPlots(plots) => permute_plots(plots),
        }
    }
}

impl Restriction<'_> {
    /// Counts the distinct arrangements of `values` under the permutations of this restriction.
    pub fn count_arrangements(self, values: &ValueCodes, permutations: &Permutations) -> f64 {
        match self {
            Self::Samples | Self::WithinPlots(_) => {
                values.count_arrangements(permutations.blocks())
            }
            Self::EqualPlots(plots) | Self::UnequalPlots(plots) => {
                values.reduce_to_units(plots).count_arrangements(permutations.blocks())
            }
        }
    }
}
