//! The choice of the search, and the test of its maximum.

use ordinate_core::{Dissimilarities, Observer, Triangle};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::correlator::SubsetCorrelator;
use super::search::{list_subsets, search_exhaustively, search_stepwise};
use crate::design::{PermutationDesign, Restriction, TestedStatistic, ValidatedDesign};
use crate::error::{ConstantInput, Error, check_finite, check_min_samples, check_sample_count};
use crate::grouping::Groups;
use crate::mantel::{Correlation, compute_plot_means, find_identical_samples};

/// The options of [`compute_bioenv`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BioenvOptions {
    /// The correlation coefficient; Spearman's by default.
    pub method: Correlation,
    /// The maximum number of variables in a subset; vegan's `upto`.
    pub max_size: Option<usize>,
    /// Whether to search stepwise even if the subsets are few enough to be enumerated.
    pub is_stepwise: bool,
    /// Whether distances that differ only by rounding get different ranks, as in vegan. The
    /// correlation of a variable with few values then depends on its unit of measurement.
    pub splits_rounded_ties: bool,
}

impl Default for BioenvOptions {
    fn default() -> Self {
        Self {
            method: Correlation::Spearman,
            max_size: None,
            is_stepwise: false,
            splits_rounded_ties: false,
        }
    }
}

/// The method by which subsets were searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SubsetSearch {
    /// Every subset was evaluated.
    Exhaustive,
    /// From the empty subset, one variable was added or removed until the correlation stopped rising.
    Stepwise,
}

/// A subset of the variables.
#[derive(Clone, Debug, PartialEq)]
pub struct VariableSubset {
    /// The variable indices, ascending.
    pub variables: Vec<usize>,
    /// The correlation of their distances with the dissimilarities.
    pub correlation: f64,
}

/// The result of [`compute_bioenv`].
#[derive(Clone, Debug, PartialEq)]
pub struct Bioenv {
    /// The best subset of each size that the search reached, in ascending order of size.
    pub subsets: Vec<VariableSubset>,
    /// The index in `subsets` of the highest correlation.
    pub best_index: usize,
    /// The method of the search.
    pub search: SubsetSearch,
    /// The highest correlation, and its test against that of the same search under each permutation.
    pub test: TestedStatistic,
}

/// Finds the subsets of `variables`, each with a value for every sample, whose standardised Euclidean
/// distances best correlate with `dissimilarities`, as vegan's `bioenv`. The search is exhaustive up
/// to [`MAX_EXHAUSTIVE_SUBSETS`](super::MAX_EXHAUSTIVE_SUBSETS), and stepwise beyond.
///
/// Whole plots are permuted if every variable is constant within them, and otherwise samples within
/// plots. The search holds up to 600 MB, or about 100 bytes for each pair if that is more.
pub fn compute_bioenv(
    dissimilarities: Triangle,
    variables: &[Vec<f64>],
    options: BioenvOptions,
    design: &PermutationDesign,
    observer: &dyn Observer,
) -> Result<Bioenv, Error> {
    let sample_count = dissimilarities.sample_count();
    check_min_samples(sample_count, 3)?;
    check_finite(dissimilarities.values())?;
    let max_size = options.max_size.unwrap_or(usize::MAX).min(variables.len());
    if max_size == 0 {
        return Err(Error::NoVariables);
    }
    for (variable_index, values) in variables.iter().enumerate() {
        check_sample_count(sample_count, values.len())?;
        check_finite(values)?;
        if values.iter().all(|&value| value == values[0]) {
            return Err(Error::ConstantVariable { variable_index });
        }
    }
    let design = ValidatedDesign::new(design, sample_count)?;
    // Adding zero gives both zeros the same bits.
    let get_key = |i: usize| Vec::from_iter(variables.iter().map(|x| (x[i] + 0.0).to_bits()));
    let identical = [
        find_identical_samples(&(&dissimilarities).into(), observer)?,
        Groups::from_fn(sample_count, get_key),
    ];
    let codes = design.choose_coarser_values(identical);
    let permutations = match design.choose_restriction(&codes) {
        Err(reason) => Err(reason.into()),
        Ok(Restriction::UnequalPlots(plots)) => {
            Err(design.test_plot_means(plots, |plot_design| {
                let means = compute_plot_means(&(&dissimilarities).into(), plots, observer)?;
                let plot_variables: Vec<_> = (variables.iter())
                    .map(|values| plots.compute_means(|i| values[i]))
                    .filter(|means| means.iter().any(|&mean| mean != means[0]))
                    .collect();
                if plot_variables.is_empty() {
                    return Err(Error::NoVariation(ConstantInput::Samples));
                }
                Ok(compute_bioenv(means, &plot_variables, options, plot_design, observer)?
                    .test
                    .outcome)
            })?)
        }
        Ok(restriction) => Ok((design.create_permutations(restriction), restriction)),
    };
    let mut orders = vec![Vec::from_iter(0..sample_count as u32)];
    if let Ok((permutations, _)) = &permutations {
        let indices = (0..permutations.permutation_count()).into_par_iter();
        orders.par_extend(indices.map(|index| permutations.generate_permutation(index)));
    }

    let correlator = SubsetCorrelator::new(dissimilarities, variables, options, observer)?;
    let all_subsets = (!options.is_stepwise).then(|| list_subsets(variables.len(), max_size));
    let (search, mut result) = match all_subsets.flatten() {
        Some(subsets) => {
            (SubsetSearch::Exhaustive, search_exhaustively(&correlator, &subsets, &orders)?)
        }
        None => (SubsetSearch::Stepwise, search_stepwise(&correlator, max_size, &orders)?),
    };
    let subsets = Vec::from_iter(result.best_by_size.into_values());
    let observed = result.maxima.remove(0);
    let Some(best_index) = subsets.iter().position(|best| best.correlation >= observed - 1e-12)
    else {
        return Err(Error::NoVariation(ConstantInput::Dissimilarities));
    };
    let observed = subsets[best_index].correlation;
    let test = match permutations {
        Ok((permutations, restriction)) => {
            let arrangement_count = restriction.count_arrangements(&codes, &permutations);
            permutations.build_test((observed, arrangement_count), result.maxima)
        }
        Err(outcome) => TestedStatistic::without_distribution(observed, outcome),
    };
    Ok(Bioenv { subsets, best_index, search, test })
}
