//! The subset of variables that best matches the dissimilarities: vegan's `bioenv`.

use ordinate_core::{ExecutionContext, Variable};
use ordinate_stats::{Correlation, SubsetSearch, TestOutcome};
use serde::{Deserialize, Serialize};

use super::constrained::is_constant;
use super::variables::check_numeric_cells;
use super::{PermutationOptions, TableSchema, TestContext, TestResult, TestStatistics};
use crate::resources::run_with_linalg;
use crate::{Error, PreparedDataset, Result, SkipReason, Warning};

/// The memory of the search for each pair of samples; twice as much for Kendall's τ.
const SEARCH_BYTES_PER_PAIR: u64 = 150;

/// The options of [`bioenv`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BioenvOptions {
    /// The numeric variables to choose among.
    pub variables: Vec<String>,
    /// The correlation coefficient.
    pub method: Correlation,
    /// The maximum number of variables in a subset.
    pub max_size: Option<usize>,
    /// Whether to search stepwise even if the subsets are few enough to be enumerated.
    pub is_stepwise: bool,
    /// Whether distances that differ only by rounding get different ranks, as in vegan. The
    /// correlation of a variable with few values then depends on its unit.
    pub splits_rounded_ties: bool,
    /// The design.
    pub permutations: PermutationOptions,
}

impl Default for BioenvOptions {
    fn default() -> Self {
        let (variables, max_size, is_stepwise, splits_rounded_ties, permutations) =
            Default::default();
        Self {
            variables,
            method: Correlation::Spearman,
            max_size,
            is_stepwise,
            splits_rounded_ties,
            permutations,
        }
    }
}

/// The statistics of [`bioenv`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BioenvStatistics {
    /// The best subset of each size that the search reached.
    #[serde(rename = "bioenv")]
    pub rows: Vec<BioenvRow>,
    /// The correlation coefficient.
    pub method: Correlation,
    /// The method of the search.
    pub search: SubsetSearch,
    /// The number of variables among which it chose.
    #[serde(rename = "candidates")]
    pub candidate_count: usize,
    /// The variables of the best subset.
    pub best: Vec<String>,
    /// Its correlation.
    pub correlation: f64,
    /// Its test against the best subset under each permutation.
    #[serde(flatten)]
    pub outcome: TestOutcome,
}

/// The best subset of one size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BioenvRow {
    /// The number of variables.
    pub size: usize,
    /// Their names, joined by `+`.
    pub variables: String,
    /// The correlation of their distances with the dissimilarities.
    pub correlation: f64,
}

impl TestStatistics for BioenvStatistics {
    const NAME: &'static str = "bioenv";
    const TABLES: &'static [TableSchema] =
        &[TableSchema::new("bioenv", &["size", "variables", "correlation"])];
}

/// Finds the subset of variables whose standardised Euclidean distances correlate best with the
/// dissimilarities, and tests it by repeating the search under each permutation.
pub fn bioenv<'a>(
    data: &PreparedDataset<'a>,
    options: &BioenvOptions,
    context: &ExecutionContext,
) -> Result<TestResult<'a, BioenvStatistics>> {
    if options.max_size == Some(0) {
        return Err(Error::invalid_parameter("upto", 0, "at least 1"));
    }
    let mut variables: Vec<Variable> = Vec::new();
    for name in &options.variables {
        let variable = data.variable(name)?;
        check_numeric_cells(data, variable, false)?;
        if !variable.is_numeric() {
            return Err(Error::NonNumericVariable { variable: variable.name.clone() });
        } else if variables.iter().all(|earlier| earlier.name != variable.name) {
            variables.push(variable.clone());
        }
    }
    run_with_linalg(context, || {
        let mut test = TestContext::new(data, &options.permutations, context)?;
        test.set_variables(&variables)?;
        // Every variable is a quantity here.
        test.warnings.retain(|warning| !matches!(warning, Warning::PossibleFactor { .. }));
        let names =
            Vec::from_iter(test.variables.extract_if(.., |v| is_constant(v)).map(|v| v.name));
        if test.variables.is_empty() {
            return Err(Error::NothingToFit { skipped: names });
        } else if !names.is_empty() {
            test.warnings.push(Warning::SkippedVariables { reason: SkipReason::Constant, names });
        }
        let values =
            Vec::from_iter(test.variables.iter().filter_map(|v| Some(v.numbers()?.to_vec())));
        let bytes_per_pair =
            SEARCH_BYTES_PER_PAIR * if options.method == Correlation::Kendall { 2 } else { 1 };
        let triangle = test.compute_triangle("bioenv", bytes_per_pair)?.into_owned();
        let search_options = ordinate_stats::BioenvOptions {
            method: options.method,
            max_size: options.max_size,
            is_stepwise: options.is_stepwise,
            splits_rounded_ties: options.splits_rounded_ties,
        };
        let result = test.run(|design| {
            ordinate_stats::compute_bioenv(
                triangle,
                &values,
                search_options,
                design,
                context.observer(),
            )
        })?;
        test.check_outcome("the best subset", &result.test.outcome);
        let list_names = |indices: &[usize]| {
            Vec::from_iter(indices.iter().map(|&index| test.variables[index].name.clone()))
        };
        let rows = result.subsets.iter().map(|subset| BioenvRow {
            size: subset.variables.len(),
            variables: list_names(&subset.variables).join("+"),
            correlation: subset.correlation,
        });
        let statistics = BioenvStatistics {
            rows: rows.collect(),
            method: options.method,
            search: result.search,
            candidate_count: values.len(),
            best: list_names(&result.subsets[result.best_index].variables),
            correlation: result.test.statistic,
            outcome: result.test.outcome,
        };
        Ok(test.finish(statistics))
    })
}
