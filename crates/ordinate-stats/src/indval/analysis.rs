//! The best combination of groups for each taxon, and its permutation test.

use ndarray::Array2;
use ordinate_core::{Observer, Table};
use rayon::prelude::*;

use super::combinations::list_combinations;
use super::kernel::{Cells, IndicatorKernel, LANES, collect_cells};
use crate::adjust::Adjustment;
use crate::comparison::CancellationOnly;
use crate::design::{
    Approximation, PermutationDesign, Permutations, Restriction, Symmetry, TestOutcome,
    ValidatedDesign, ValueCodes,
};
use crate::error::{Error, check_cancelled, check_finite};
use crate::grouping::Groups;
use crate::linear_test::PlotCentroids;
use crate::model_matrix::TermColumns;

/// The options of [`compute_indval`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IndvalOptions {
    /// The maximum number of groups in a combination. 1, the default, is `duleg = TRUE`.
    pub max_order: usize,
    /// The correction for the number of tested taxa.
    pub adjustment: Adjustment,
}

impl Default for IndvalOptions {
    fn default() -> Self {
        Self { max_order: 1, adjustment: Adjustment::FalseDiscovery }
    }
}

/// An indicator species analysis.
#[derive(Clone, Debug, PartialEq)]
pub struct Indval {
    /// Each taxon that occurs in a sample, in the order of the table.
    pub taxa: Vec<Indicator>,
    /// The scheme of the tests of the taxa, or why there are none. Its `p` is always `None`.
    pub outcome: TestOutcome,
}

/// The combination of groups for which a taxon has its largest indicator value.
#[derive(Clone, Debug, PartialEq)]
pub struct Indicator {
    /// The taxon's index in the table.
    pub taxon_index: usize,
    /// The group indices, ascending. A tie goes to fewer groups, and then to the first.
    pub groups: Vec<usize>,
    /// A: these groups' fraction of the sum of the taxon's group means.
    pub specificity: f64,
    /// B: the fraction of these groups' samples that have the taxon.
    pub fidelity: f64,
    /// √(A · B).
    pub statistic: f64,
    /// The p value; `None` for the combination of all groups, or under an untestable design.
    pub p: Option<f64>,
    /// The p value adjusted for all taxa that occur, including those without a p value.
    pub p_adjusted: Option<f64>,
}

/// Computes group-equalised indicator values, as `multipatt(func = "IndVal.g")` of indicspecies. Each
/// permutation selects its own best combination.
///
/// Where the groups consist of whole plots of unequal size, p is the larger of two: that of the
/// indicator value of the plot means, and that of a weighted F test of the plots' mean square root
/// abundances. The first alone is liberal if plot size depends on the group.
pub fn compute_indval(
    table: &Table,
    groups: &Groups,
    options: IndvalOptions,
    design: &PermutationDesign,
    observer: &dyn Observer,
) -> Result<Indval, Error> {
    groups.check_comparable(table.sample_count())?;
    check_finite(table.values())?;
    if table.values().iter().any(|&value| value < 0.0) {
        return Err(Error::NotAbundances);
    }
    let design = ValidatedDesign::new(design, table.sample_count())?;
    let max_order = options.max_order.clamp(1, groups.group_count());
    let combinations = list_combinations(groups.group_count(), max_order)?;
    let cells = collect_cells(table, None);
    let (outcome, p_values) = test_taxa((table, &cells), groups, &combinations, &design, observer)?;
    let build_indicator = |(taxon_index, cells): (usize, &Cells)| {
        check_cancelled(observer)?;
        let (combination, specificity, fidelity) =
            find_best_combination(cells, groups, &combinations);
        Ok(Indicator {
            taxon_index,
            groups: combination.to_vec(),
            specificity,
            fidelity,
            statistic: (specificity * fidelity).sqrt(),
            p: p_values[taxon_index].filter(|_| combination.len() < groups.group_count()),
            p_adjusted: None,
        })
    };
    let present = cells.par_iter().enumerate().filter(|(_, cells)| !cells.is_empty());
    let mut taxa: Vec<_> = present.map(build_indicator).collect::<Result<_, Error>>()?;
    // Whether a taxon has a p value depends on its statistic, so the others count too.
    let p_values = Vec::from_iter(taxa.iter().map(|taxon| taxon.p.or(Some(1.0))));
    let adjusted = options.adjustment.adjust_p_values(&p_values);
    taxa.iter_mut().zip(adjusted).for_each(|(taxon, p)| taxon.p_adjusted = taxon.p.and(p));
    Ok(Indval { taxa, outcome: TestOutcome { p: None, ..outcome } })
}

/// Returns the combination with the largest indicator value, its specificity and its fidelity.
fn find_best_combination<'a>(
    cells: &Cells,
    groups: &Groups,
    combinations: &'a [Vec<usize>],
) -> (&'a [usize], f64, f64) {
    // The mean abundance, the occurrences and the size of each group.
    let mut terms = Vec::from_iter(groups.sizes().iter().map(|&size| [0.0, 0.0, size as f64]));
    for &(sample, [abundance, _]) in cells {
        let term = &mut terms[groups.codes()[sample as usize]];
        (term[0], term[1]) = (term[0] + abundance, term[1] + 1.0);
    }
    terms.iter_mut().for_each(|term| term[0] /= term[2]);
    let total: f64 = terms.iter().map(|term| term[0]).sum();
    let mut best = (&combinations[0][..], 0.0, 0.0);
    for combination in combinations {
        let [abundance, occurrences, size] =
            [0, 1, 2].map(|index| combination.iter().map(|&g| terms[g][index]).sum::<f64>());
        let (specificity, fidelity) = (abundance / total, occurrences / size);
        let margin = if combination.len() < best.0.len() { -1e-13 } else { 1e-13 };
        if specificity * fidelity > best.1 * best.2 * (1.0 + margin) {
            best = (combination, specificity, fidelity);
        }
    }
    best
}

/// Returns the shared outcome and the p value of each taxon.
fn test_taxa(
    (table, cells): (&Table, &[Cells]),
    groups: &Groups,
    combinations: &[Vec<usize>],
    design: &ValidatedDesign,
    observer: &dyn Observer,
) -> Result<(TestOutcome, Vec<Option<f64>>), Error> {
    let codes = ValueCodes::from_groups(groups, Symmetry::Factor);
    let restriction = match design.choose_restriction(&codes) {
        Ok(restriction) => restriction,
        Err(reason) => return Ok((reason.into(), vec![None; cells.len()])),
    };
    let mut permutations = design.create_permutations(restriction);
    let arrangement_count = restriction.count_arrangements(&codes, &permutations);
    let test_maxima = |cells: &[Cells], groups: &Groups, permutations: &Permutations| {
        let kernel = IndicatorKernel::new(cells, groups, combinations);
        let identity = Vec::from_iter(0..groups.sample_count() as u32);
        let observed = kernel.compute_maxima(&[identity], observer)?;
        let counts =
            permutations.count_exceedances((&observed, 0.0), LANES, observer, |batch| {
                kernel.compute_maxima(batch, observer)
            })?;
        let build_outcome = |count| permutations.build_outcome(0.0, count, arrangement_count);
        let p_values = Vec::from_iter(counts.into_iter().map(|count| build_outcome(count).p));
        Ok::<_, Error>((build_outcome(0), p_values))
    };
    let Restriction::UnequalPlots(plots) = restriction else {
        return test_maxima(cells, groups, &permutations);
    };
    permutations.scheme.approximation = Some(Approximation::PlotMeans);
    let plot_groups = groups.select_samples(&plots.find_first_members());
    let (outcome, p_values) =
        test_maxima(&collect_cells(table, Some(plots)), &plot_groups, &permutations)?;
    let term = TermColumns::from_factor(groups.clone());
    let select_larger_p = |(cells, p): (&Cells, Option<f64>)| {
        check_cancelled(observer)?;
        // No second test can raise a p value of 1.
        let Some(p) = p.filter(|&p| p < 1.0) else { return Ok(p) };
        let mut points = Array2::zeros((groups.sample_count(), 1));
        cells.iter().for_each(|&(i, cell)| points[(i as usize, 0)] = cell[0].sqrt());
        let centroids = PlotCentroids::from_points(points.view(), plots);
        let weighted = centroids.test_term((&term, &codes), design, &CancellationOnly(observer))?;
        Ok(weighted.p.map(|weighted| weighted.max(p)))
    };
    let p_values = cells.par_iter().zip(p_values).map(select_larger_p);
    Ok((outcome, p_values.collect::<Result<_, Error>>()?))
}
