use ordinate_core::{Observer, Triangle};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::kendall::Kendall;
use super::matrix::{MantelMatrix, compute_plot_means};
use super::pearson::StandardisedMatrix;
use super::point_products::PointKernel;
use super::single_precision::{MAX_ROUNDING_ERROR, sum_permuted_products};
use crate::cluster::{Linkage, Tree};
use crate::design::{
    Approximation, Batch, PermutationDesign, Permutations, Restriction, TIE_TOLERANCE,
    TestedStatistic, Unit, ValidatedDesign,
};
use crate::error::{
    ConstantInput, Error, check_cancelled, check_finite, check_min_samples, check_sample_count,
};
use crate::grouping::Groups;
use crate::ranks::{RANK_TIE_TOLERANCE, convert_to_ranks};

/// With fewer samples, every permutation is evaluated in double precision.
const MIN_SAMPLES_FOR_SINGLE_PRECISION: usize = 50;

/// Up to this many distinct samples in the second matrix, the first is summed between their cells.
const MAX_SUMMED_CELLS: usize = 64;

/// If both matrices have at least this correlation with the control, unrestricted permutation of a
/// partial correlation is liberal.
const MIN_CONFOUNDING_CORRELATION: f64 = 0.1;

/// The mean size of the clusters within which such a test permutes.
const CONTROL_CLUSTER_SIZE: usize = 3;

/// A correlation coefficient.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Correlation {
    /// Of the values.
    #[default]
    #[serde(rename = "Pearson's r")]
    Pearson,
    /// Of their ranks.
    #[serde(rename = "Spearman's rho")]
    Spearman,
    /// Kendall's τ-b, which is far slower.
    #[serde(rename = "Kendall's tau")]
    Kendall,
}

/// Tests for a positive correlation of `x` with `y` by permuting the samples of `x`. With
/// `control`, the correlation is partial, as in vegan's `mantel.partial`. If both matrices are
/// correlated with `control`, only samples that are similar in it are exchanged.
///
/// Whole plots are permuted if the samples of each plot are identical in `x` or in `y`, and
/// otherwise samples within plots. With 50 samples or more, the permuted statistics that are not
/// close to the observed one have single precision, which does not affect p.
pub fn compute_mantel<'a, M: Into<MantelMatrix<'a>>>(
    (x, y, control): (impl Into<MantelMatrix<'a>>, M, Option<M>),
    method: Correlation,
    design: &PermutationDesign,
    observer: &dyn Observer,
) -> Result<TestedStatistic, Error> {
    test_correlation((x.into(), y.into(), control.map(M::into)), method, design, observer)
}

fn test_correlation<'a>(
    (x, y, control): (MantelMatrix<'a>, MantelMatrix<'a>, Option<MantelMatrix<'a>>),
    method: Correlation,
    design: &PermutationDesign,
    observer: &dyn Observer,
) -> Result<TestedStatistic, Error> {
    let sample_count = x.to_tiles().sample_count();
    check_min_samples(sample_count, 3)?;
    for matrix in [&y].into_iter().chain(&control) {
        check_sample_count(sample_count, matrix.to_tiles().sample_count())?;
    }
    let design = ValidatedDesign::new(design, sample_count)?;
    let identical = [x.find_identical_samples(observer)?, y.find_identical_samples(observer)?];
    let codes = design.choose_coarser_values(identical.clone());
    let restriction = design.choose_restriction(&codes);
    let mut plot_outcome = None;
    if let Ok(Restriction::UnequalPlots(plots)) = restriction {
        let average =
            |matrix: &MantelMatrix| compute_plot_means(&matrix.to_tiles(), plots, observer);
        let matrices = (average(&x)?, average(&y)?, control.as_ref().map(average).transpose()?);
        plot_outcome = Some(design.test_plot_means(plots, |plot_design| {
            Ok(compute_mantel(matrices, method, plot_design, observer)?.outcome)
        })?);
    }
    let rank_matrix = |matrix: MantelMatrix<'a>| {
        if method == Correlation::Pearson {
            return Ok(matrix);
        }
        let triangle = matrix.into_triangle(observer)?;
        check_finite(triangle.values())?;
        convert_to_ranks(triangle, RANK_TIE_TOLERANCE, observer).map(MantelMatrix::from)
    };
    let (x, y, control) = (rank_matrix(x)?, rank_matrix(y)?, control.map(rank_matrix).transpose()?);
    let (x, y) = (StandardisedMatrix::new(&x, observer)?, StandardisedMatrix::new(&y, observer)?);
    let control = control.as_ref().map(|z| StandardisedMatrix::new(z, observer)).transpose()?;
    let statistic = MantelStatistic::new((&x, &y, control.as_ref()), method, observer)?;
    let observed = statistic.compute_exact(&Vec::from_iter(0..sample_count as u32))?;
    match (restriction, plot_outcome) {
        (Err(reason), _) => Ok(TestedStatistic::without_distribution(observed, reason.into())),
        (_, Some(outcome)) => Ok(TestedStatistic::without_distribution(observed, outcome)),
        (Ok(restriction), None) => {
            let mut permutations = design.create_permutations(restriction);
            permutations.scheme.approximation =
                control.as_ref().map(|_| Approximation::PartialCorrelation);
            if let Some(control) = control.as_ref().filter(|_| statistic.is_confounded) {
                let cluster = |indices: &[usize]| cluster_samples(control, indices, observer);
                permutations =
                    permutations.subdivide_blocks(Unit::ControlClusters, design.source, cluster)?;
            }
            let arrangement_count = restriction.count_arrangements(&codes, &permutations);
            statistic.test((observed, arrangement_count), &identical[1], &permutations)
        }
    }
}

/// Clusters the listed samples by the standardised `matrix`, into at least two clusters unless there
/// are only two samples.
fn cluster_samples(
    matrix: &StandardisedMatrix,
    sample_indices: &[usize],
    observer: &dyn Observer,
) -> Result<Vec<usize>, Error> {
    if sample_indices.len() < CONTROL_CLUSTER_SIZE {
        return Ok(vec![0; sample_indices.len()]);
    }
    let mut subset =
        Triangle::try_collect(&*matrix.tiles.source().select(sample_indices), observer)?;
    let minimum = subset.values().iter().copied().fold(f64::INFINITY, f64::min);
    subset
        .values_mut()
        .iter_mut()
        .for_each(|value| *value = matrix.scale.apply(*value) - matrix.scale.apply(minimum));
    let cluster_count = (sample_indices.len() / CONTROL_CLUSTER_SIZE).max(2);
    Ok(Tree::new(&subset, Linkage::Ward, observer)?.cut_into_groups(cluster_count))
}

/// The partial correlation of standardised matrices under permutations of `x`.
struct MantelStatistic<'a> {
    xy: MatrixPair<'a>,
    xz: Option<MatrixPair<'a>>,
    yz: f64,
    is_confounded: bool,
    observer: &'a dyn Observer,
}

impl<'a> MantelStatistic<'a> {
    fn new(
        (x, y, control): (
            &'a StandardisedMatrix<'a>,
            &'a StandardisedMatrix<'a>,
            Option<&'a StandardisedMatrix<'a>>,
        ),
        method: Correlation,
        observer: &'a dyn Observer,
    ) -> Result<Self, Error> {
        let create_pair = |a: &'a StandardisedMatrix, b: &'a StandardisedMatrix| match method {
            Correlation::Kendall => {
                let (a, b) =
                    (a.tiles.collect_triangle(observer)?, b.tiles.collect_triangle(observer)?);
                Kendall::new(&a, &b, observer).map(MatrixPair::Kendall)
            }
            _ => Ok(MatrixPair::Product(a, b)),
        };
        let mut statistic =
            Self { xy: create_pair(x, y)?, xz: None, yz: 0.0, is_confounded: false, observer };
        if let Some(z) = control {
            let identity = Vec::from_iter(0..x.tiles.sample_count() as u32);
            statistic.yz = create_pair(y, z)?.compute_correlation(&identity, observer)?;
            let xz =
                statistic.xz.insert(create_pair(x, z)?).compute_correlation(&identity, observer)?;
            statistic.is_confounded =
                statistic.yz.abs().min(xz.abs()) >= MIN_CONFOUNDING_CORRELATION;
            if statistic.yz.abs().max(xz.abs()) > 1.0 - 1e-12 {
                return Err(Error::NoVariation(ConstantInput::PartialDissimilarities));
            }
        }
        Ok(statistic)
    }

    fn compute_partial(&self, xy: f64, xz: f64) -> f64 {
        (xy - xz * self.yz) / ((1.0 - xz * xz) * (1.0 - self.yz * self.yz)).sqrt()
    }

    fn compute_exact(&self, permutation: &[u32]) -> Result<f64, Error> {
        check_cancelled(self.observer)?;
        let correlate = |pair: &MatrixPair| pair.compute_correlation(permutation, self.observer);
        Ok(self.compute_partial(correlate(&self.xy)?, self.xz.as_ref().map_or(Ok(0.0), correlate)?))
    }

    /// `y_cells` groups the samples that are identical in `y`.
    fn test(
        &self,
        observed: (f64, f64),
        y_cells: &Groups,
        permutations: &Permutations,
    ) -> Result<TestedStatistic, Error> {
        let (x, y) = match self.xy {
            MatrixPair::Product(x, y)
                if x.tiles.sample_count() >= MIN_SAMPLES_FOR_SINGLE_PRECISION =>
            {
                (x, y)
            }
            _ => {
                let compute_batch =
                    |batch: Batch| batch.iter().map(|p| self.compute_exact(p)).collect();
                return permutations.test_statistic(observed, 4, self.observer, compute_batch);
            }
        };
        let sum_products = |y: &StandardisedMatrix| match y.points {
            Some(points) => {
                let kernel = PointKernel::new(points, y.scale);
                Ok((kernel.sum_products(x, permutations, self.observer)?, kernel.max_error))
            }
            None => sum_permuted_products((x, y), permutations, self.observer)
                .map(|sums| (sums, MAX_ROUNDING_ERROR)),
        };
        let (xy, y_error) =
            match y_cells.group_count() <= MAX_SUMMED_CELLS.min(y_cells.sample_count() / 8) {
                true => (
                    x.sum_cell_products((y, y_cells), permutations, self.observer)?,
                    MAX_ROUNDING_ERROR,
                ),
                false => sum_products(y)?,
            };
        let (xz, z_error) = match self.xz {
            Some(MatrixPair::Product(_, z)) => sum_products(z)?,
            _ => (vec![0.0; xy.len()], 0.0),
        };
        let refine_if_close = |(index, (xy, xz)): (usize, (f64, f64))| {
            let differences = [-y_error, y_error].map(|a| {
                [-z_error, z_error].map(|b| self.compute_partial(xy + a, xz + b) - observed.0)
            });
            let has_sign =
                |sign: f64| differences.as_flattened().iter().all(|d| d * sign > TIE_TOLERANCE);
            if has_sign(1.0) || has_sign(-1.0) {
                Ok(self.compute_partial(xy, xz))
            } else {
                self.compute_exact(&permutations.generate_permutation(index))
            }
        };
        // A large matrix is parallel within a permutation, and needs buffers for each.
        let min_length = if x.tiles.sample_count() > 2000 { usize::MAX } else { 1 };
        let sums = xy.into_par_iter().zip(xz).enumerate().with_min_len(min_length);
        Ok(permutations.build_test(observed, sums.map(refine_if_close).collect::<Result<_, _>>()?))
    }
}

/// Two standardised matrices.
enum MatrixPair<'a> {
    Product(&'a StandardisedMatrix<'a>, &'a StandardisedMatrix<'a>),
    Kendall(Kendall),
}

impl MatrixPair<'_> {
    /// Computes their correlation under a permutation of the first.
    fn compute_correlation(
        &self,
        permutation: &[u32],
        observer: &dyn Observer,
    ) -> Result<f64, Error> {
        match self {
            Self::Product(x, y) => x.sum_products(y, permutation, observer),
            Self::Kendall(kendall) => kendall.compute_tau(permutation, observer),
        }
    }
}
