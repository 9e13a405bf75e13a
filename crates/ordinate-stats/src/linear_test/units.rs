//! Tests that permute whole units, such as plots, on the Gram matrix of their centroids.
//!
//! The centroid of a small unit varies more than that of a large one, so unequal units are not
//! exchangeable. Their centroids are whitened before permutation, with a low and a high estimate of
//! the variance between units, and p is the larger of the two results.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use ordinate_core::Observer;
use ordinate_linalg::{compute_svd, multiply_matrices};

use super::gram::Gram;
use super::residuals::{ResidualTest, TestedTerm};
use crate::design::{
    Approximation, Permutations, Restriction, TestOutcome, Untestable, ValidatedDesign, ValueCodes,
};
use crate::error::{Error, check_cancelled};
use crate::grouping::Groups;
use crate::model_matrix::{Basis, TermColumns};
use crate::variation::{Variation, compute_f_ratio};

/// The relative error allowed for in the variance between units. With the point estimate alone, the
/// rejection rate at 0.05 reaches 0.08 where unit size depends on the group.
const VARIANCE_MARGIN: f64 = 0.3;

/// The centroids of the units. Between units, their covariance is
/// `σ² I + diag(sampling_variances) + shared_errorsᵀ shared_errors`, with σ² unknown.
pub(crate) struct UnitCentroids {
    pub gram: Array2<f64>,
    /// The variance of each centroid that is due to variation within its unit.
    pub sampling_variances: Array1<f64>,
    /// In each row, the standard errors that one estimated coefficient adds to the centroids.
    pub shared_errors: Array2<f64>,
}

/// A linear model of the units.
pub(crate) struct UnitModel {
    /// The terms fitted before the tested ones, after the blocks.
    pub preceding: Vec<TermColumns>,
    pub tested: Vec<TermColumns>,
    /// The other terms, which are removed from the residual.
    pub following: Vec<TermColumns>,
    pub arrangement_count: f64,
    /// A quasi-F to test in place of the F ratio of the units.
    pub quasi_f: Option<f64>,
}

impl UnitModel {
    /// Adds all terms to `basis`, and returns the indices of the tested vectors.
    pub fn extend_basis(
        &self,
        basis: &mut Basis,
        observer: &dyn Observer,
    ) -> Result<Range<usize>, Error> {
        basis.add_terms(&self.preceding, observer)?;
        let tested = basis.add_terms(&self.tested, observer)?;
        basis.add_terms(&self.following, observer)?;
        Ok(tested)
    }

    /// Tests the vectors `tested` of `basis`, which partitions `total`.
    fn test_vectors(
        &self,
        (mut gram, mut total): (Array2<f64>, Variation),
        (basis, tested): (&Basis, Range<usize>),
        permutations: Permutations,
        observer: &dyn Observer,
    ) -> Result<TestOutcome, Error> {
        let (vectors, Self { arrangement_count, quasi_f, .. }) = (basis.vectors(), self);
        if let Some(quasi_f) = quasi_f {
            // The other random terms inflate the fitted effect, which would widen the permutation
            // distribution. Scale the effect so that the F ratio of the units is the quasi-F.
            let forms = Gram::Dense(gram.view()).compute_forms(vectors.t(), observer)?;
            let explained: f64 = forms[tested.clone()].iter().sum();
            let residual =
                (total.df - forms.len(), total.sum_of_squares - forms.iter().sum::<f64>());
            let ratio = quasi_f
                / compute_f_ratio((tested.len(), explained), residual, total.sum_of_squares);
            if ratio.is_finite() && ratio > 0.0 {
                let scaling = LinearMap {
                    scales: Array1::ones(gram.nrows()),
                    directions: vectors.slice(s![tested.clone(), ..]).to_owned(),
                    shrinkages: Array1::from_elem(tested.len(), 1.0 - ratio.sqrt()),
                };
                gram = scaling.transform_gram(gram);
                total.sum_of_squares += (ratio - 1.0) * explained;
            }
        }
        let terms = vec![TestedTerm {
            vectors: tested,
            arrangement_count: *arrangement_count,
            observed_f: *quasi_f,
        }];
        let test = ResidualTest {
            gram: Gram::Dense(gram.view()),
            vectors,
            model_df: vectors.nrows(),
            cells: None,
            total,
            terms,
        };
        Ok(test.test_terms(permutations, observer)?.remove(0))
    }
}

impl UnitCentroids {
    /// Tests the model's term by permuting the units within the blocks of `permutations`.
    pub fn test_term(
        self,
        model: &UnitModel,
        mut permutations: Permutations,
        observer: &dyn Observer,
    ) -> Result<TestOutcome, Error> {
        let blocks = &permutations.blocks().clone();
        let (unit_count, block_count) = (blocks.sample_count(), blocks.group_count());
        let mut basis = Basis::within_blocks(blocks);
        let tested = model.extend_basis(&mut basis, observer)?;
        if tested.is_empty() {
            return Ok(Untestable::Confounded.into());
        } else if basis.rank() >= unit_count {
            return Ok(Untestable::NoReplication { unit: permutations.scheme.unit }.into());
        } else if self.is_exchangeable(blocks) {
            let total = Variation {
                df: unit_count - block_count,
                sum_of_squares: self.sum_within_blocks(blocks),
            };
            return model.test_vectors(
                (self.gram, total),
                (&basis, tested),
                permutations,
                observer,
            );
        }
        permutations.scheme.approximation.get_or_insert(Approximation::WeightedUnits);
        // Whitening changes the block indicators, which then cannot be absorbed.
        let indicators = TermColumns::from_factor(blocks.clone());
        let tested = tested.start + block_count..tested.end + block_count;
        let test_whitened = |unit_variance: f64| {
            let whitening = self.compute_whitening(unit_variance)?;
            let mut whitened_basis = Basis::without_intercept(unit_count);
            whitened_basis.reserve_columns(&indicators)?;
            let vectors = basis.vectors();
            for column in
                indicators.iter_columns().chain(vectors.outer_iter().map(|x| x.to_owned()))
            {
                check_cancelled(observer)?;
                let row = whitening.transform_rows(column.insert_axis(Axis(0)));
                if !whitened_basis.add_column(row.remove_axis(Axis(0))) {
                    return Ok(Untestable::Confounded.into());
                }
            }
            let gram = whitening.transform_gram(self.gram.clone());
            let total = Variation { df: unit_count, sum_of_squares: gram.diag().sum() };
            model.test_vectors(
                (gram, total),
                (&whitened_basis, tested.clone()),
                permutations.clone(),
                observer,
            )
        };
        let [lower, upper] = self.bound_unit_variance(blocks, &basis, observer)?;
        let outcome = test_whitened(lower)?;
        Ok(if upper > lower { outcome.select_larger_p(test_whitened(upper)?) } else { outcome })
    }

    fn is_exchangeable(&self, blocks: &Groups) -> bool {
        let means = blocks.compute_means(|unit| self.sampling_variances[unit]);
        let mut variances = self.sampling_variances.iter().zip(blocks.codes());
        self.shared_errors.iter().all(|&error| error == 0.0)
            && variances
                .all(|(variance, &block)| (variance - means[block]).abs() <= 1e-9 * variance)
    }

    /// Computes the sum of squares of the centroids about their block means.
    fn sum_within_blocks(&self, blocks: &Groups) -> f64 {
        let sum_block = |members: Vec<usize>| {
            let sum_row = |&a: &usize| members.iter().map(|&b| self.gram[(a, b)]).sum::<f64>();
            members.iter().map(sum_row).sum::<f64>() / members.len() as f64
        };
        self.gram.diag().sum() - blocks.collect_members().into_iter().map(sum_block).sum::<f64>()
    }

    /// Estimates σ² by equating the residual sum of squares, decreased and increased by
    /// [`VARIANCE_MARGIN`], to its expectation.
    fn bound_unit_variance(
        &self,
        blocks: &Groups,
        basis: &Basis,
        observer: &dyn Observer,
    ) -> Result<[f64; 2], Error> {
        let forms = Gram::Dense(self.gram.view()).compute_forms(basis.vectors().t(), observer)?;
        let residual = self.sum_within_blocks(blocks) - forms.iter().sum::<f64>();
        let block_leverages = blocks.codes().iter().map(|&code| 1.0 / blocks.sizes()[code] as f64);
        let leverages =
            basis.vectors().pow2().sum_axis(Axis(0)) + Array1::from_iter(block_leverages);
        let shared_residuals =
            self.shared_errors.outer_iter().map(|row| basis.compute_residual(row.to_owned()));
        let expected_from_sampling = (1.0 - leverages).dot(&self.sampling_variances)
            + shared_residuals.map(|residual| residual.dot(&residual)).sum::<f64>();
        let residual_df = (blocks.sample_count() - basis.rank()) as f64;
        let estimate =
            |margin: f64| ((1.0 + margin) * residual - expected_from_sampling) / residual_df;
        Ok([-VARIANCE_MARGIN, VARIANCE_MARGIN].map(|margin| estimate(margin).max(0.0)))
    }

    /// Computes an inverse square root of the covariance for σ² = `unit_variance`.
    fn compute_whitening(&self, unit_variance: f64) -> Result<LinearMap, Error> {
        let scales =
            self.sampling_variances.mapv(|variance| (variance + unit_variance).sqrt().recip());
        let decomposition = compute_svd((&self.shared_errors * &scales).view())?;
        let shrinkages = decomposition.values.iter().map(|s| 1.0 - (1.0 + s * s).sqrt().recip());
        Ok(LinearMap { scales, directions: decomposition.vt, shrinkages: shrinkages.collect() })
    }
}

/// A scaling of each unit, followed by a shrinkage along each of some directions.
struct LinearMap {
    scales: Array1<f64>,
    /// Orthonormal rows.
    directions: Array2<f64>,
    shrinkages: Array1<f64>,
}

impl LinearMap {
    fn transform_gram(&self, gram: Array2<f64>) -> Array2<f64> {
        self.transform_rows(self.transform_rows(gram).reversed_axes())
    }

    fn transform_rows(&self, mut rows: Array2<f64>) -> Array2<f64> {
        rows *= &self.scales;
        if !self.shrinkages.is_empty() {
            let coefficients =
                multiply_matrices(rows.view(), self.directions.t()) * &self.shrinkages;
            rows -= &multiply_matrices(coefficients.view(), self.directions.view());
        }
        rows
    }
}

/// The centroids of plots of unequal size, for tests of one variable that is constant within them.
pub(crate) struct PlotCentroids<'a> {
    plots: &'a Groups,
    gram: Array2<f64>,
    within_sum_of_squares: f64,
}

impl<'a> PlotCentroids<'a> {
    /// `block_means` holds the mean squared distance between the samples of every two plots.
    pub fn from_block_means(block_means: Array2<f64>, plots: &'a Groups) -> Self {
        let gram = block_means * -0.5;
        let terms = gram.diag().into_iter().zip(plots.sizes()).map(|(x, &size)| -x * size as f64);
        Self { plots, within_sum_of_squares: terms.sum(), gram }
    }

    /// `points` is samples × axes.
    pub fn from_points(points: ArrayView2<f64>, plots: &'a Groups) -> Self {
        let means = plots.compute_centroids(points);
        let within_sum_of_squares = (&points - means.select(Axis(0), plots.codes())).pow2().sum();
        let means = &means - &means.slice(s![0, ..]);
        Self { plots, gram: multiply_matrices(means.view(), means.t()), within_sum_of_squares }
    }

    /// Tests whether the centroids depend on `term`, whose values have the codes `values`.
    pub fn test_term(
        &self,
        (term, values): (&TermColumns, &ValueCodes),
        design: &ValidatedDesign,
        observer: &dyn Observer,
    ) -> Result<TestOutcome, Error> {
        let (plots, restriction) = (self.plots, Restriction::UnequalPlots(self.plots));
        let within_df = plots.sample_count() - plots.group_count();
        let variance = self.within_sum_of_squares.max(0.0) / within_df as f64;
        let mut permutations = design.create_permutations(restriction);
        permutations.scheme.approximation = Some(Approximation::WeightedUnits);
        let model = UnitModel {
            preceding: Vec::new(),
            tested: vec![term.select_samples(&plots.find_first_members())],
            following: Vec::new(),
            arrangement_count: restriction.count_arrangements(values, &permutations),
            quasi_f: None,
        };
        let centroids = UnitCentroids {
            gram: self.gram.clone(),
            sampling_variances: plots.sizes().iter().map(|&size| variance / size as f64).collect(),
            shared_errors: Array2::zeros((0, plots.group_count())),
        };
        centroids.test_term(&model, permutations, observer)
    }
}
