//! The permutations under which model terms are tested, for models that other crates fit.

use std::ops::Range;

use ndarray::{Array1, Array2};
use ordinate_core::Observer;

use super::columns::TermColumns;
use crate::design::{
    Approximation, PermutationDesign, Permutations, PermutedData, Restriction, Symmetry,
    TestOutcome, Untestable, ValidatedDesign, ValueCodes, compute_threshold, is_extreme,
};
use crate::error::Error;
use crate::grouping::Groups;
use crate::linear_test::{UnitCentroids, UnitModel};

/// A permutation design that is consistent with the sample count.
pub struct ModelDesign<'a>(ValidatedDesign<'a>);

/// The permutations of samples or of plots, within blocks.
#[derive(Clone)]
pub struct ModelPermutations<'a> {
    permutations: Permutations<'a>,
    /// The plots, if they are the permuted units.
    plots: Option<&'a Groups>,
}

/// A linear model of plot centroids. Each column has one value for each plot.
pub struct PlotModel {
    /// The inner products of the centroids, up to a translation of the origin.
    pub gram: Array2<f64>,
    /// The variance of each centroid that is due to variation within its plot.
    pub sampling_variances: Array1<f64>,
    /// The columns that are fitted before the tested ones.
    pub preceding: Vec<TermColumns>,
    /// The tested columns.
    pub tested: Vec<TermColumns>,
    /// The other columns, which are removed from the residual.
    pub following: Vec<TermColumns>,
}

/// Encodes the joint values of `terms`, which must not be empty.
fn encode_values(terms: &[&TermColumns]) -> ValueCodes {
    let mut codes = Groups::undivided(terms[0].values().len());
    for term in terms {
        let get_bits = |i: usize| (term.values()[i] + 0.0).to_bits();
        let get_label = |i: usize| (codes.codes()[i], term.cells().codes()[i], get_bits(i));
        codes = Groups::from_fn(codes.sample_count(), get_label);
    }
    let symmetry = match terms {
        _ if terms.iter().any(|term| term.values().iter().any(|&x| x != 1.0)) => Symmetry::Quantity,
        [_] => Symmetry::Factor,
        _ => Symmetry::Interaction,
    };
    ValueCodes::from_groups(&codes, symmetry)
}

impl<'a> ModelDesign<'a> {
    /// Validates `design` for `sample_count` samples.
    pub fn new(design: &'a PermutationDesign, sample_count: usize) -> Result<Self, Error> {
        ValidatedDesign::new(design, sample_count).map(Self)
    }

    /// The plots, unless none has several samples.
    pub fn plots(&self) -> Option<&Groups> {
        self.0.plots.as_ref()
    }

    /// The blocks within which samples are permuted: the plots, else the strata, else one block.
    pub fn sample_blocks(&self) -> &Groups {
        self.plots().unwrap_or(&self.0.strata)
    }

    /// Fails if no permutations are requested, or if all of `terms` are constant within strata.
    ///
    /// # Panics
    /// If `terms` is empty.
    pub fn check_permutable(&self, terms: &[&TermColumns]) -> Result<(), Untestable> {
        self.0.check_permutable(&encode_values(terms))
    }

    /// Creates the permutations of the samples within [`Self::sample_blocks`].
    pub fn permute_samples(&self) -> ModelPermutations<'_> {
        let restriction = self.plots().map_or(Restriction::Samples, Restriction::WithinPlots);
        ModelPermutations { permutations: self.0.create_permutations(restriction), plots: None }
    }

    /// Creates the permutations of the plots within strata, if there are plots.
    pub fn permute_plots(&self) -> Option<ModelPermutations<'_>> {
        let permutations = self.0.create_permutations(Restriction::UnequalPlots(self.plots()?));
        Some(ModelPermutations { permutations, plots: self.plots() })
    }
}

impl ModelPermutations<'_> {
    /// The block of each permuted unit.
    pub fn blocks(&self) -> &Groups {
        self.permutations.blocks()
    }

    /// Counts the distinct arrangements of `terms`, whose columns are over the samples.
    ///
    /// # Panics
    /// If `terms` is empty.
    pub fn count_arrangements(&self, terms: &[&TermColumns]) -> f64 {
        let restriction = self.plots.map_or(Restriction::Samples, Restriction::UnequalPlots);
        restriction.count_arrangements(&encode_values(terms), &self.permutations)
    }

    /// Generates the permutation with this index.
    pub fn generate_permutation(&self, index: usize) -> Vec<u32> {
        self.permutations.generate_permutation(index)
    }

    /// Tests dimensionless statistics whose large values are extreme. Each element of `tests` is an
    /// observed value, its arrangement count and the permuted data. `compute_statistics` returns all
    /// statistics of one permutation after another, for each pass of [`Permutations::map_passes`].
    pub fn test_statistics(
        &self,
        tests: &[(f64, f64, PermutedData)],
        sizes: (usize, usize),
        observer: &dyn Observer,
        compute_statistics: impl Fn(Range<usize>, &dyn Observer) -> Result<Vec<f64>, Error>,
    ) -> Result<Vec<TestOutcome>, Error> {
        let mut counts = vec![0; tests.len()];
        self.permutations.map_passes(sizes, observer, |indices, observer| {
            let statistics = compute_statistics(indices, observer)?;
            for (value, index) in statistics.into_iter().zip((0..tests.len()).cycle()) {
                counts[index] +=
                    usize::from(is_extreme(value, compute_threshold(tests[index].0, 1.0)));
            }
            Ok(Vec::<()>::new())
        })?;
        let build_outcome = |(&(observed, arrangement_count, data), count)| {
            let mut outcome = self.permutations.build_outcome(observed, count, arrangement_count);
            if let Some(scheme) = outcome.scheme.as_mut().filter(|_| data != PermutedData::Raw) {
                (scheme.data, scheme.approximation) =
                    (data, Some(Approximation::ResidualPermutation));
            }
            outcome
        };
        Ok(tests.iter().zip(counts).map(build_outcome).collect())
    }

    /// Tests a model of plot centroids as PERMANOVA does, with a correction for unequal variances.
    pub fn test_plot_model(
        &self,
        model: PlotModel,
        arrangement_count: f64,
        observer: &dyn Observer,
    ) -> Result<TestOutcome, Error> {
        let PlotModel { gram, sampling_variances, preceding, tested, following } = model;
        let shared_errors = Array2::zeros((0, gram.nrows()));
        let model = UnitModel { preceding, tested, following, arrangement_count, quasi_f: None };
        let centroids = UnitCentroids { gram, sampling_variances, shared_errors };
        centroids.test_term(&model, self.permutations.clone(), observer)
    }
}
