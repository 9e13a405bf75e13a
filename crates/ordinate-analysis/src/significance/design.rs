//! The samples, variables and permutation design of a test.

use std::borrow::Cow;
use std::collections::HashSet;

use ordinate_core::{ExecutionContext, TiledDissimilarities, Triangle, Variable};
use ordinate_stats::{Comparison, Groups, PermutationDesign, TestOutcome, Untestable};
use serde::{Deserialize, Serialize};

use super::variables::{
    check_possible_factor, convert_to_factor, get_levels, summarize_variable, to_groups,
};
use super::{DesignSummary, PairLabel, PermutationSummary, SIGNIFICANCE_LEVEL, TestResult};
use crate::tiles::PassCount;
use crate::{Error, PreparedDataset, Result, Warning};

/// The most permutations, whose statistics are all held in memory.
const MAX_PERMUTATIONS: usize = 1_000_000;

/// The sampling design, from which each test derives a valid permutation scheme.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PermutationOptions {
    /// The number of permutations; with 0 there are no p values. A design with few arrangements is
    /// enumerated completely.
    pub count: usize,
    /// The seed.
    pub seed: u64,
    /// A variable within whose levels permutations stay.
    pub strata: Option<String>,
    /// A variable whose levels are random units that were sampled repeatedly.
    pub plots: Option<String>,
    /// Whether samples that lack a variable or a match are left out, rather than an error.
    pub drop_incomplete: bool,
}

impl Default for PermutationOptions {
    fn default() -> Self {
        Self { count: 999, seed: 1, strata: None, plots: None, drop_incomplete: false }
    }
}

impl PermutationOptions {
    /// Checks what can be checked without the data.
    pub fn validate(&self) -> Result<()> {
        if self.count > MAX_PERMUTATIONS {
            let expected = format!("at most {MAX_PERMUTATIONS}");
            return Err(Error::invalid_parameter("permutations", self.count, expected));
        }
        Ok(())
    }

    /// Validates the options, and returns the variables of `data` that hold strata and plots.
    pub(crate) fn resolve<'d>(
        &self,
        data: &'d PreparedDataset,
    ) -> Result<[Option<&'d Variable>; 2]> {
        self.validate()?;
        let find = |name: &Option<String>| name.as_ref().map(|n| data.variable(n)).transpose();
        Ok([find(&self.strata)?, find(&self.plots)?])
    }
}

/// A test in preparation. Samples are excluded first; then variables and dissimilarities are
/// selected for those that remain.
pub(crate) struct TestContext<'t, 'a> {
    pub data: &'t PreparedDataset<'a>,
    pub execution: &'t ExecutionContext<'t>,
    /// The indices of the tested samples in `data`, ascending.
    pub sample_indices: Vec<usize>,
    /// The tested variables, for the tested samples.
    pub variables: Vec<Variable>,
    pub warnings: Vec<Warning>,
    options: &'t PermutationOptions,
    /// The variables of strata and plots, for all samples.
    blocks: [Option<&'t Variable>; 2],
    /// The permutation count and completeness of the first p value.
    first_permutations: Option<(usize, bool)>,
}

impl<'t, 'a> TestContext<'t, 'a> {
    /// Starts with the samples that have a stratum and a plot.
    pub fn new(
        data: &'t PreparedDataset<'a>,
        options: &'t PermutationOptions,
        execution: &'t ExecutionContext<'t>,
    ) -> Result<Self> {
        let blocks = options.resolve(data)?;
        let mut test = Self {
            data,
            execution,
            sample_indices: (0..data.ids().len()).collect(),
            variables: Vec::new(),
            warnings: data.collect_warnings(),
            options,
            blocks,
            first_permutations: None,
        };
        blocks.into_iter().flatten().try_for_each(|block| test.require_values(block))?;
        Ok(test)
    }

    /// Starts a test of the levels of `group`, which must form at least two groups, one of them
    /// with several samples.
    pub fn with_groups(
        data: &'t PreparedDataset<'a>,
        group: &str,
        options: &'t PermutationOptions,
        execution: &'t ExecutionContext<'t>,
    ) -> Result<Self> {
        let factor = convert_to_factor(data.variable(group)?);
        let mut test = Self::new(data, options, execution)?;
        test.set_variables(&[factor])?;
        let variable = test.group_name().to_string();
        match test.levels() {
            [level] => Err(Error::SingleGroup { variable, level: level.clone() }),
            levels if levels.len() == test.sample_indices.len() => {
                Err(Error::SingletonGroups { variable })
            }
            _ => Ok(test),
        }
    }

    /// The ids of the tested samples.
    pub fn ids(&self) -> Vec<String> {
        self.sample_indices.iter().map(|&index| self.data.ids()[index].clone()).collect()
    }

    /// The name of the first variable.
    pub fn group_name(&self) -> &str {
        &self.variables[0].name
    }

    /// The groups of the first variable.
    pub fn groups(&self) -> Groups {
        to_groups(&self.variables[0])
    }

    /// The levels of the first variable.
    pub fn levels(&self) -> &[String] {
        get_levels(&self.variables[0])
    }

    /// Returns the ids of the tested samples for which `predicate` holds, and the others' indices.
    fn partition_samples(&self, predicate: impl Fn(usize) -> bool) -> (Vec<String>, Vec<usize>) {
        let (matching, others): (Vec<usize>, _) =
            self.sample_indices.iter().partition(|&&index| predicate(index));
        (matching.into_iter().map(|index| self.data.ids()[index].clone()).collect(), others)
    }

    /// Warns of the tested samples that lack `variable`, or fails if they cannot be left out.
    /// Returns the indices of the others.
    pub fn check_missing(&mut self, variable: &Variable) -> Result<Vec<usize>> {
        let (ids, kept) = self.partition_samples(|index| variable.is_missing(index));
        let (variable, can_drop) = (variable.name.clone(), !kept.is_empty());
        if !ids.is_empty() {
            if !(can_drop && self.options.drop_incomplete) {
                return Err(Error::MissingVariable { variable, ids, can_drop });
            }
            self.warnings.push(Warning::ExcludedMissing { variable, ids });
        }
        Ok(kept)
    }

    /// Excludes the samples that lack `variable`.
    pub fn require_values(&mut self, variable: &Variable) -> Result<()> {
        self.sample_indices = self.check_missing(variable)?;
        Ok(())
    }

    /// Excludes the samples that are not among `other_ids`, those of the data set named `dataset`.
    pub fn require_matches(&mut self, other_ids: &[String], dataset: &str) -> Result<()> {
        let (own_ids, others): (_, HashSet<&String>) =
            (self.data.ids(), other_ids.iter().collect());
        let (ids, kept) = self.partition_samples(|index| !others.contains(&own_ids[index]));
        if !ids.is_empty() {
            let (dataset, can_drop) = (dataset.into(), !kept.is_empty());
            if !(can_drop && self.options.drop_incomplete) {
                let available = other_ids.to_vec();
                return Err(Error::UnmatchedSamples { dataset, ids, available, can_drop });
            }
            self.warnings.push(Warning::ExcludedUnmatched { dataset, ids });
        }
        self.sample_indices = kept;
        let own_ids: HashSet<&String> = own_ids.iter().collect();
        let ids: Vec<String> =
            other_ids.iter().filter(|id| !own_ids.contains(id)).cloned().collect();
        if !ids.is_empty() {
            self.warnings.push(Warning::UnusedSamples { dataset: dataset.into(), ids });
        }
        Ok(())
    }

    /// Excludes the samples that lack any of `variables`, and selects the rest.
    pub fn set_variables(&mut self, variables: &[Variable]) -> Result<()> {
        variables.iter().try_for_each(|variable| self.require_values(variable))?;
        self.select_variables(variables);
        Ok(())
    }

    /// Sets the tested variables, which may have missing values.
    pub fn select_variables(&mut self, variables: &[Variable]) {
        self.variables = variables.iter().map(|v| v.select_samples(&self.sample_indices)).collect();
        self.warnings.extend(self.variables.iter().filter_map(check_possible_factor));
    }

    /// The name of the variable that holds the plots.
    pub fn plot_name(&self) -> Option<&str> {
        self.blocks[1].map(|plots| plots.name.as_str())
    }

    /// Runs `compute` with the permutation design of the tested samples.
    pub fn run<T>(
        &self,
        compute: impl FnOnce(&PermutationDesign) -> Result<T, ordinate_stats::Error>,
    ) -> Result<T> {
        let encode = |block: &Variable| {
            to_groups(&block.select_samples(&self.sample_indices)).codes().to_vec()
        };
        let [strata, plots] = self.blocks.map(|block| block.map(encode));
        let free = PermutationDesign::free(self.options.count, self.options.seed);
        compute(&PermutationDesign { strata, plots, ..free }).map_err(|error| match error {
            ordinate_stats::Error::PlotAcrossStrata { sample_index } => {
                Error::PlotAcrossStrata { sample: self.ids().swap_remove(sample_index) }
            }
            error => error.into(),
        })
    }

    /// Returns the dissimilarities of the tested samples; see [`PreparedDataset::select_triangle`].
    pub fn compute_triangle(
        &self,
        operation: &'static str,
        extra_bytes_per_pair: u64,
    ) -> Result<Cow<'t, Triangle>> {
        self.data.select_triangle(
            &self.sample_indices,
            operation,
            extra_bytes_per_pair,
            self.execution,
        )
    }

    /// Returns the dissimilarities of the tested samples for an `operation` that makes a few passes.
    pub fn create_tiles(&self, operation: &'static str) -> Result<TiledDissimilarities<'t>> {
        self.data.create_tiles(&self.sample_indices, operation, PassCount::Few, self.execution)
    }

    /// Warns if `term` has no p value, or one that cannot be significant.
    pub fn check_outcome(&mut self, term: &str, outcome: &TestOutcome) {
        if outcome.scheme.is_some() && outcome.permutation_count > 0 {
            self.first_permutations.get_or_insert((outcome.permutation_count, outcome.is_complete));
        }
        let terms = Vec::new();
        let warning = match (&outcome.untestable, outcome.min_p) {
            (Some(Untestable::NoPermutations | Untestable::NotInFormula), _) => return,
            (Some(reason), _) => Warning::Untestable { terms, reason: reason.clone() },
            (None, Some(min_p)) if min_p > SIGNIFICANCE_LEVEL => {
                Warning::UnreachableSignificance { terms, min_p, is_complete: outcome.is_complete }
            }
            _ => return,
        };
        self.add_term_warning(warning, term);
    }

    /// Adds `term` to an earlier warning of the same cause, or else to `warning`, which has no terms.
    fn add_term_warning(&mut self, warning: Warning, term: &str) {
        use Warning::{UnreachableSignificance as Unreachable, Untestable};
        let has_same_cause = |earlier: &Warning| match (earlier, &warning) {
            (Untestable { reason: a, .. }, Untestable { reason: b, .. }) => a == b,
            (Unreachable { min_p: a, .. }, Unreachable { min_p: b, .. }) => a == b,
            _ => false,
        };
        let index = self.warnings.iter().position(has_same_cause).unwrap_or_else(|| {
            self.warnings.push(warning);
            self.warnings.len() - 1
        });
        if let Untestable { terms, .. } | Unreachable { terms, .. } = &mut self.warnings[index]
            && terms.last().is_none_or(|last| last != term)
        {
            terms.push(term.into());
        }
    }

    /// Checks the outcome of each pairwise comparison, and whether any can be significant.
    pub fn check_comparisons<T>(&mut self, comparisons: &[Comparison<T>], labels: &[PairLabel]) {
        for (comparison, label) in comparisons.iter().zip(labels) {
            self.check_outcome(&label.to_string(), &comparison.outcome);
        }
        let tested = comparisons.iter().filter_map(|c| Some((c.min_p_adjusted?, &c.outcome)));
        let comparison_count = tested.clone().count();
        if let Some((min_p, outcome)) = tested.min_by(|a, b| a.0.total_cmp(&b.0))
            && min_p > SIGNIFICANCE_LEVEL.max(outcome.min_p.unwrap_or_default())
        {
            let is_complete = outcome.is_complete;
            let warning =
                Warning::UnreachableAdjustedSignificance { comparison_count, min_p, is_complete };
            self.warnings.push(warning);
        }
    }

    /// Returns the result, with the test's own `statistics`.
    pub fn finish<T>(self, statistics: T) -> TestResult<'a, T> {
        let (count, is_complete) = self.first_permutations.unwrap_or_default();
        let [strata, plots] = self.blocks.map(|block| block.map(|block| block.name.clone()));
        let is_excluded = |index: &usize| self.sample_indices.binary_search(index).is_err();
        let excluded = (0..self.data.ids().len()).filter(is_excluded);
        let seed = self.options.seed;
        let design = DesignSummary {
            sample_count: self.sample_indices.len(),
            excluded_ids: excluded.map(|index| self.data.ids()[index].clone()).collect(),
            variables: self.variables.iter().map(summarize_variable).collect(),
            permutations: PermutationSummary { count, is_complete, seed, strata, plots },
        };
        TestResult { data: self.data.clone(), design, statistics, warnings: self.warnings }
    }
}
