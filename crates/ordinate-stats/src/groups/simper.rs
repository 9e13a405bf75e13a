//! Similarity percentages: each taxon's contribution to the dissimilarity between groups.

use ordinate_core::{Observer, Table, pair_count};

use serde::{Deserialize, Serialize};

use super::contributions::{ContributionKernel, subtract_rounded};
use crate::comparison::CancellationOnly;
use crate::design::{
    PermutationDesign, Restriction, Symmetry, TIE_TOLERANCE, TestOutcome, ValidatedDesign,
    ValueCodes,
};
use crate::error::{Error, check_cancelled, check_sample_count};
use crate::grouping::Groups;
use crate::linear_test::PlotCentroids;
use crate::model_matrix::TermColumns;

/// How a permutation that gives exactly the observed contribution is counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SimperTies {
    /// As extreme as the observed one, as in every other test.
    #[default]
    Count,
    /// As less extreme, as in vegan. This makes p values too small for small groups.
    Ignore,
}

/// The comparison of two groups.
#[derive(Clone, Debug, PartialEq)]
pub struct Contrast {
    /// The group indices.
    pub groups: (usize, usize),
    /// The mean dissimilarity between them.
    pub overall: f64,
    /// The scheme of the tests of the taxa, or why there are none. Its `p` is always `None`.
    pub outcome: TestOutcome,
    /// Every taxon, in descending order of contribution.
    pub taxa: Vec<Contribution>,
}

/// One taxon's contribution to a contrast.
#[derive(Clone, Debug, PartialEq)]
pub struct Contribution {
    /// The taxon's index in the table.
    pub taxon_index: usize,
    /// Its mean contribution over the pairs of samples.
    pub average: f64,
    /// The standard deviation of its contributions; NaN with a single pair.
    pub sd: f64,
    /// Its mean abundance in each of the two groups.
    pub abundance: (f64, f64),
    /// The fraction of the overall dissimilarity due to it and the taxa before it.
    pub cumulative: f64,
    /// The p value of `average`; `None` if the taxon is absent from both groups, or the contrast is
    /// untestable.
    pub p: Option<f64>,
}

/// Computes Clarke's similarity percentages for every two groups, in the order of
/// [`Groups::iter_pairs`]. A free design permutes all samples, as vegan does. A restricted one tests
/// each contrast on its own samples, since the valid scheme can differ between contrasts.
pub fn compute_simper(
    table: &Table,
    groups: &Groups,
    ties: SimperTies,
    design: &PermutationDesign,
    observer: &dyn Observer,
) -> Result<Vec<Contrast>, Error> {
    check_sample_count(table.sample_count(), groups.sample_count())?;
    if groups.group_count() < 2 {
        return Err(Error::SingleGroup);
    }
    let validated = ValidatedDesign::new(design, table.sample_count())?;
    if validated.is_free() || groups.group_count() == 2 {
        return compute_contrasts(table, groups, ties, &validated, observer);
    }
    let compute_pair = |pair: (usize, usize)| {
        let indices = groups.find_pair_members(pair);
        let (table, design) = (table.select_samples(&indices), design.select_samples(&indices));
        let mut contrasts =
            compute_simper(&table, &groups.select_samples(&indices), ties, &design, observer)?;
        Ok(Contrast { groups: pair, ..contrasts.remove(0) })
    };
    groups.iter_pairs().map(compute_pair).collect()
}

fn compute_contrasts(
    table: &Table,
    groups: &Groups,
    ties: SimperTies,
    design: &ValidatedDesign,
    observer: &dyn Observer,
) -> Result<Vec<Contrast>, Error> {
    let kernel = ContributionKernel::new(table, false)?;
    let averages = kernel.compute_means(groups, observer)?;
    let squares = ContributionKernel::new(table, true)?.compute_means(groups, observer)?;
    let (outcome, p_values) = test_averages((&kernel, &averages), groups, ties, design, observer)?;
    let abundances = kernel.compute_abundances(groups);
    let build_contrast = |(contrast_index, (a, b)): (usize, (usize, usize))| {
        let pairs = (groups.sizes()[a] * groups.sizes()[b]) as f64;
        let build_contribution = |taxon_index: usize| {
            let index = taxon_index * pair_count(groups.group_count()) + contrast_index;
            let average = averages[index];
            let abundance = (abundances[(taxon_index, a)], abundances[(taxon_index, b)]);
            let variance =
                subtract_rounded(squares[index], average * average) * pairs / (pairs - 1.0);
            let p = p_values[index].filter(|_| abundance != (0.0, 0.0));
            Contribution {
                taxon_index,
                average,
                sd: variance.sqrt(),
                abundance,
                cumulative: 0.0,
                p,
            }
        };
        let mut taxa = Vec::from_iter((0..table.taxa().len()).map(build_contribution));
        taxa.sort_by(|a, b| b.average.total_cmp(&a.average));
        let (overall, mut sum) = (taxa.iter().map(|taxon| taxon.average).sum(), 0.0);
        for taxon in &mut taxa {
            sum += taxon.average;
            taxon.cumulative = sum / overall;
        }
        Contrast { groups: (a, b), overall, outcome: outcome.clone(), taxa }
    };
    Ok(groups.iter_pairs().enumerate().map(build_contrast).collect())
}

/// Returns the shared outcome and the p value of each of `averages`.
fn test_averages(
    (kernel, averages): (&ContributionKernel, &[f64]),
    groups: &Groups,
    ties: SimperTies,
    design: &ValidatedDesign,
    observer: &dyn Observer,
) -> Result<(TestOutcome, Vec<Option<f64>>), Error> {
    let codes = ValueCodes::from_groups(groups, Symmetry::Factor);
    let restriction = match design.choose_restriction(&codes) {
        Err(reason) => return Ok((reason.into(), vec![None; averages.len()])),
        // The mean contribution depends on the sizes of the plots. The test is then of the plot
        // centroids in the space whose squared distances are the taxon's contributions.
        Ok(Restriction::UnequalPlots(plots)) => {
            let term = TermColumns::from_factor(groups.clone());
            let outcomes = kernel.map_block_means(plots, |means| {
                check_cancelled(observer)?;
                let centroids = PlotCentroids::from_block_means(means, plots);
                centroids.test_term((&term, &codes), design, &CancellationOnly(observer))
            })?;
            let p_values = outcomes.iter().map(|outcome| outcome.p).collect();
            let shared = outcomes.into_iter().max_by_key(|outcome| outcome.p.is_some());
            return Ok((TestOutcome { p: None, ..shared.unwrap_or_default() }, p_values));
        }
        Ok(restriction) => restriction,
    };
    let permutations = design.create_permutations(restriction);
    // With more than two groups, exchanging two labels changes the contrasts.
    let symmetry = if groups.group_count() == 2 { Symmetry::Factor } else { Symmetry::Quantity };
    let arrangement_count =
        restriction.count_arrangements(&ValueCodes { symmetry, ..codes }, &permutations);
    let margin = if ties == SimperTies::Ignore { 1.0 + 2.0 * TIE_TOLERANCE } else { 1.0 };
    let thresholds: Vec<f64> = averages.iter().map(|average| average * margin).collect();
    let counts = permutations.count_exceedances((&thresholds, 0.0), 1, observer, |batch| {
        kernel.compute_means(&groups.permute_labels(&batch[0]), observer)
    })?;
    let build_outcome = |count: usize| permutations.build_outcome(0.0, count, arrangement_count);
    let p_values = counts.into_iter().map(|count| build_outcome(count).p).collect();
    Ok((TestOutcome { p: None, ..build_outcome(0) }, p_values))
}
