use std::borrow::Cow;

use ndarray::{Axis, aview1};
use ordinate_core::{Observer, TiledDissimilarities};
use statrs::function::beta::checked_beta_reg;

use super::centres::{Centre, compute_bias_factors, compute_squared_distances};
use crate::adjust::Adjustment;
use crate::comparison::{Comparison, GroupPair, check_group_count, compare_pairs};
use crate::design::{
    Approximation, Batch, PermutationDesign, Permutations, PermutedData, Restriction, Symmetry,
    TestOutcome, ValidatedDesign, ValueCodes, invert_permutation,
};
use crate::error::Error;
use crate::grouping::Groups;
use crate::linear_test::PlotCentroids;
use crate::model_matrix::TermColumns;
use crate::variation::Variation;

const BATCH_SIZE: usize = 32;

/// The options of [`compute_dispersion`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DispersionOptions {
    /// The centre of a group.
    pub centre: Centre,
    /// Whether to correct for the estimation of the centres: by √(n / (n − 1)) for a group of n
    /// independent samples, and by more for one of few plots. A group of two then counts as one
    /// observation in the test. Without it, as in vegan, the test is liberal for unequal groups.
    pub bias_adjust: bool,
    /// Also compares every two groups, with this adjustment.
    pub pairwise: Option<Adjustment>,
    /// Smaller groups are excluded.
    pub min_sample_count: usize,
}

impl Default for DispersionOptions {
    fn default() -> Self {
        Self { centre: Centre::default(), bias_adjust: true, pairwise: None, min_sample_count: 2 }
    }
}

/// Anderson's test that groups are equally variable (PERMDISP).
#[derive(Clone, Debug, PartialEq)]
pub struct Dispersion {
    /// Each sample's distance from the centre of its group; `None` in an excluded group.
    pub distances: Vec<Option<f64>>,
    /// The mean distance in each group; `None` for an excluded group.
    pub means: Vec<Option<f64>>,
    /// The groups of one whole plot, or of fewer than `min_sample_count` samples.
    pub excluded_groups: Vec<usize>,
    /// The samples whose squared distance was negative, and counts as zero.
    pub negative_distance_samples: Vec<usize>,
    /// The variation of the distances between groups.
    pub between: Variation,
    /// Their variation within groups.
    pub within: Variation,
    /// The ratio of the mean squares; NaN if the distances are constant within groups.
    pub f: f64,
    /// The permutation test.
    pub outcome: TestOutcome,
    /// The p value from the F distribution, if the distances are independent observations.
    pub p_parametric: Option<f64>,
    /// Every two groups that are not excluded, if requested.
    pub pairs: Vec<Comparison<DispersionPair>>,
}

/// The comparison of two groups' dispersions. Its tests are two-sided.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DispersionPair {
    /// Student's t for the first group minus the second.
    pub t: f64,
    /// The p value from the t distribution, if the distances are independent observations.
    pub p_parametric: Option<f64>,
}

/// Computes vegan's `betadisper` and `permutest`.
pub fn compute_dispersion<'a>(
    dissimilarities: impl Into<TiledDissimilarities<'a>>,
    all_groups: &Groups,
    options: DispersionOptions,
    design: &PermutationDesign,
    observer: &dyn Observer,
) -> Result<Dispersion, Error> {
    let dissimilarities = &dissimilarities.into();
    let sample_count = dissimilarities.sample_count();
    all_groups.check_comparable(sample_count)?;
    let units = find_independent_units(all_groups, &ValidatedDesign::new(design, sample_count)?);
    let counts = count_units(all_groups, &units).into_iter().zip(all_groups.sizes());
    let is_included = Vec::from_iter(
        counts.map(|(unit_count, &size)| unit_count > 1 && size >= options.min_sample_count),
    );
    let (included_groups, excluded_groups): (Vec<usize>, Vec<usize>) =
        (0..all_groups.group_count()).partition(|&group| is_included[group]);
    if included_groups.len() < 2 {
        return Err(Error::NoReplication);
    } else if options.pairwise.is_some() {
        check_group_count(included_groups.len())?;
    }
    let indices = Vec::from_iter((0..sample_count).filter(|&i| is_included[all_groups.codes()[i]]));
    let (dissimilarities, design) = match excluded_groups.is_empty() {
        true => (dissimilarities.into(), Cow::Borrowed(design)),
        false => (
            dissimilarities.select_samples(&indices, observer)?,
            Cow::Owned(design.select_samples(&indices)),
        ),
    };
    let (groups, design) =
        (all_groups.select_samples(&indices), ValidatedDesign::new(&design, indices.len())?);

    let squares = compute_squared_distances(&dissimilarities, &groups, options.centre, observer)?;
    let factors = match options.bias_adjust {
        true => compute_bias_factors(&dissimilarities, &groups, design.plots.as_ref(), observer)?,
        false => vec![1.0; indices.len()],
    };
    let tolerance = 1e-12 * squares.iter().copied().fold(0.0, f64::max);
    let compute_distance = |(&square, factor): (&f64, f64)| {
        if square > tolerance { (square * factor).sqrt() } else { 0.0 }
    };
    let distances: Vec<f64> = squares.iter().zip(factors).map(compute_distance).collect();
    let anova = Anova::new(&groups, &distances);
    let (between, within, f) = (anova.compute_between(), anova.compute_within(), anova.compute_f());
    let is_redundant = match options.bias_adjust {
        true => find_redundant_samples(&groups, &units.select_samples(&indices)),
        false => vec![false; indices.len()],
    };
    let tested =
        CentreDistances { distances: &distances, groups: &groups, is_redundant, design: &design };
    let all_indices = Vec::from_iter(0..indices.len());
    let mut pairs = match options.pairwise {
        Some(adjustment) => compare_dispersions(&tested, adjustment, observer)?,
        None => Vec::new(),
    };
    for level in pairs.iter_mut().flat_map(|pair| pair.levels.iter_mut().flatten()) {
        *level = included_groups[*level];
    }
    let scatter_values = |values: &[f64], targets: &[usize], length: usize| {
        let mut scattered = vec![None; length];
        targets.iter().zip(values).for_each(|(&target, &value)| scattered[target] = Some(value));
        scattered
    };
    let negative = indices.iter().zip(&squares).filter(|&(_, &square)| square < -tolerance);
    Ok(Dispersion {
        outcome: tested.test_samples(&all_indices, observer)?,
        p_parametric: compute_f_tail(f, between.df, within.df)
            .filter(|_| tested.is_independent(&all_indices)),
        distances: scatter_values(&distances, &indices, sample_count),
        means: scatter_values(&anova.means, &included_groups, all_groups.group_count()),
        negative_distance_samples: negative.map(|(&i, _)| i).collect(),
        excluded_groups,
        between,
        within,
        f,
        pairs,
    })
}

/// Returns the independent units of the groups: the plots if the groups consist of whole plots and
/// at least two have several, and otherwise the samples.
fn find_independent_units(groups: &Groups, design: &ValidatedDesign) -> Groups {
    let is_usable = |plots: &&Groups| {
        plots.is_constant_in_groups(groups.codes())
            && count_units(groups, plots).into_iter().filter(|&count| count > 1).count() > 1
    };
    let plots = design.plots.as_ref().filter(is_usable).cloned();
    plots.unwrap_or_else(|| Groups::from_fn(groups.sample_count(), |i| i))
}

fn count_units(groups: &Groups, units: &Groups) -> Vec<usize> {
    groups.select_samples(&units.find_first_members()).sizes().to_vec()
}

/// Returns whether each sample is in the second of exactly two units of its group. Two units are
/// equidistant from their centre, so the second repeats the observation of the first.
fn find_redundant_samples(groups: &Groups, units: &Groups) -> Vec<bool> {
    let (unit_counts, first_members) = (count_units(groups, units), groups.find_first_members());
    let is_redundant = |(&group, &unit): (&usize, &usize)| {
        unit_counts[group] == 2 && unit != units.codes()[first_members[group]]
    };
    groups.codes().iter().zip(units.codes()).map(is_redundant).collect()
}

/// The distances to the group centres.
struct CentreDistances<'a> {
    distances: &'a [f64],
    groups: &'a Groups,
    /// The samples that the permutation tests omit.
    is_redundant: Vec<bool>,
    design: &'a ValidatedDesign<'a>,
}

impl CentreDistances<'_> {
    /// Whether the listed samples are independent observations.
    fn is_independent(&self, sample_indices: &[usize]) -> bool {
        self.design.is_free() && !sample_indices.iter().any(|&i| self.is_redundant[i])
    }

    fn test_samples(
        &self,
        sample_indices: &[usize],
        observer: &dyn Observer,
    ) -> Result<TestOutcome, Error> {
        let indices =
            Vec::from_iter(sample_indices.iter().copied().filter(|&i| !self.is_redundant[i]));
        if indices.len() == self.distances.len() {
            return test_distances(self.distances, self.groups, self.design, observer);
        }
        let distances = Vec::from_iter(indices.iter().map(|&i| self.distances[i]));
        let design = self.design.source.select_samples(&indices);
        let design = ValidatedDesign::new(&design, indices.len())?;
        test_distances(&distances, &self.groups.select_samples(&indices), &design, observer)
    }
}

/// Tests the F ratio of `distances`. A free design permutes their residuals, as vegan does. A
/// restricted one permutes the distances, since residuals lack the effects of the blocks.
fn test_distances(
    distances: &[f64],
    groups: &Groups,
    design: &ValidatedDesign,
    observer: &dyn Observer,
) -> Result<TestOutcome, Error> {
    let codes = ValueCodes::from_groups(groups, Symmetry::Factor);
    let restriction = match design.choose_restriction(&codes) {
        Err(reason) => return Ok(reason.into()),
        Ok(Restriction::UnequalPlots(plots)) => {
            let centroids =
                PlotCentroids::from_points(aview1(distances).insert_axis(Axis(1)), plots);
            let term = TermColumns::from_factor(groups.clone());
            return centroids.test_term((&term, &codes), design, observer);
        }
        Ok(restriction) => restriction,
    };
    let anova = Anova::new(groups, distances);
    let mut permutations = create_permutations(design, restriction);
    let mut values = distances.to_vec();
    if design.is_free() {
        permutations.scheme.data = PermutedData::FullModelResiduals;
        values.iter_mut().zip(groups.codes()).for_each(|(x, &code)| *x -= anova.means[code]);
    }
    let observed = (anova.compute_f(), restriction.count_arrangements(&codes, &permutations));
    let test = permutations.test_statistic(observed, BATCH_SIZE, observer, |batch: Batch| {
        let permuted = batch.iter().map(|p| groups.permute_labels(&invert_permutation(p)));
        Ok(permuted.map(|groups| Anova::new(&groups, &values).compute_f()).collect())
    });
    Ok(test?.outcome)
}

fn create_permutations<'a>(
    design: &ValidatedDesign<'a>,
    restriction: Restriction,
) -> Permutations<'a> {
    let mut permutations = design.create_permutations(restriction);
    permutations.scheme.approximation = Some(Approximation::EstimatedCentres);
    permutations
}

/// Compares every two groups. A free design permutes all distances, as vegan does. A restricted one
/// tests each pair's own samples, since the valid scheme can differ between pairs.
fn compare_dispersions(
    tested: &CentreDistances,
    adjustment: Adjustment,
    observer: &dyn Observer,
) -> Result<Vec<Comparison<DispersionPair>>, Error> {
    let CentreDistances { distances, groups, design, .. } = *tested;
    let anova = Anova::new(groups, distances);
    let compute_magnitudes =
        |anova: &Anova| Vec::from_iter(groups.iter_pairs().map(|pair| anova.compute_t(pair).abs()));
    let is_permutable = design.check_permutable(&ValueCodes::from_groups(groups, Symmetry::Factor));
    let permutations = create_permutations(design, Restriction::Samples);
    let mut exceedance_counts = Vec::new().into_iter();
    if design.is_free() && is_permutable.is_ok() {
        let observed = (&compute_magnitudes(&anova)[..], 1.0);
        let counts = permutations.count_exceedances(observed, BATCH_SIZE, observer, |batch| {
            let permuted = batch.iter().map(|p| groups.permute_labels(&invert_permutation(p)));
            Ok(permuted
                .flat_map(|groups| compute_magnitudes(&Anova::new(&groups, distances)))
                .collect())
        });
        exceedance_counts = counts?.into_iter();
    }
    let pairs = groups.iter_pairs().map(|pair| GroupPair::new(groups, pair)).collect();
    compare_pairs(pairs, adjustment, observer, |pair, observer| {
        let indices = &pair.sample_indices;
        let t = anova.compute_t((pair.levels[0][0], pair.levels[1][0]));
        let is_independent = tested.is_independent(indices);
        let outcome = if let Some(exceedance_count) =
            exceedance_counts.next().filter(|_| is_independent)
        {
            let codes = ValueCodes::from_groups(&groups.select_samples(indices), Symmetry::Factor);
            let arrangement_count = codes.count_arrangements(&Groups::undivided(indices.len()));
            permutations.build_outcome(t, exceedance_count, arrangement_count)
        } else {
            tested.test_samples(indices, observer)?
        };
        let p_parametric = compute_f_tail(t * t, 1, indices.len() - 2).filter(|_| is_independent);
        Ok((DispersionPair { t, p_parametric }, outcome))
    })
}

/// A one-way analysis of variance.
struct Anova<'a> {
    sizes: &'a [usize],
    means: Vec<f64>,
    /// Each group's sum of squares about its mean.
    squares: Vec<f64>,
}

impl<'a> Anova<'a> {
    fn new(groups: &'a Groups, values: &[f64]) -> Self {
        let means = groups.compute_means(|i| values[i]);
        let mut squares = vec![0.0; means.len()];
        for (value, &code) in values.iter().zip(groups.codes()) {
            let deviation = value - means[code];
            // Two samples are equidistant from their centre, so their deviation is rounding error.
            if deviation.abs() > 1e-12 * means[code].abs() {
                squares[code] += deviation * deviation;
            }
        }
        Self { sizes: groups.sizes(), means, squares }
    }

    fn compute_between(&self) -> Variation {
        let groups = self.sizes.iter().map(|&size| size as f64).zip(&self.means);
        let sample_count = self.sizes.iter().sum::<usize>() as f64;
        let grand_mean = groups.clone().map(|(size, mean)| size * mean).sum::<f64>() / sample_count;
        let sum_of_squares = groups.map(|(size, mean)| size * (mean - grand_mean).powi(2)).sum();
        Variation { df: self.sizes.len() - 1, sum_of_squares }
    }

    fn compute_within(&self) -> Variation {
        let df = self.sizes.iter().map(|size| size - 1).sum();
        Variation { df, sum_of_squares: self.squares.iter().sum() }
    }

    /// NaN if the values are constant within groups.
    fn compute_f(&self) -> f64 {
        let error = self.compute_within().mean_square();
        if error > 0.0 { self.compute_between().mean_square() / error } else { f64::NAN }
    }

    fn compute_t(&self, (a, b): (usize, usize)) -> f64 {
        let df = self.sizes[a] + self.sizes[b] - 2;
        let variance = (self.squares[a] + self.squares[b]) / df as f64;
        let error = (variance / self.sizes[a] as f64 + variance / self.sizes[b] as f64).sqrt();
        if error > 0.0 { (self.means[a] - self.means[b]) / error } else { f64::NAN }
    }
}

/// Computes the upper tail of the F distribution.
fn compute_f_tail(f: f64, numerator_df: usize, denominator_df: usize) -> Option<f64> {
    let (a, b) = (denominator_df as f64 / 2.0, numerator_df as f64 / 2.0);
    if f.is_nan() { None } else { checked_beta_reg(a, b, a / (a + b * f)).ok() }
}
