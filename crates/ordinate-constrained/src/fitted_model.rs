//! A response fitted on a model matrix.

use std::cell::OnceCell;

use ordinate_core::Observer;
use ordinate_stats::model_matrix::ModelDesign;
use ordinate_stats::{Error, PermutationDesign};

use crate::gram::Gram;
use crate::hypothesis::Hypothesis;
use crate::permutation::Method;
use crate::plot_level::PlotLevel;
use crate::projection::{Centring, Projection};
use crate::subspace::Subspaces;
use crate::{ModelMatrix, Response};

/// The terms of one ordination, as indices into a [`ModelMatrix`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TermSelection {
    /// The terms whose effects are removed first.
    pub conditions: Vec<usize>,
    /// The terms that constrain the axes.
    pub constraints: Vec<usize>,
}

/// A response fitted on all terms of a model matrix. Any subset of the terms can then be ordinated
/// and tested.
pub struct FittedModel<'a> {
    pub(crate) response: &'a Response<'a>,
    pub(crate) matrix: ModelMatrix,
    pub(crate) design: ModelDesign<'a>,
    pub(crate) observer: &'a dyn Observer,
    pub(crate) projection: Projection,
    pub(crate) seed: u64,
    compressed_gram: OnceCell<Option<Gram<'static>>>,
    block_projection: OnceCell<Projection>,
    pub(crate) plot_level: OnceCell<PlotLevel>,
}

/// Returns the value of `cell`, which `initialize` computes on the first call.
pub(crate) fn get_or_try_init<T>(
    cell: &OnceCell<T>,
    initialize: impl FnOnce() -> Result<T, Error>,
) -> Result<&T, Error> {
    match cell.get() {
        Some(value) => Ok(value),
        None => initialize().map(|value| cell.get_or_init(|| value)),
    }
}

impl<'a> FittedModel<'a> {
    /// Fits the model. Fails with [`Error::NoReplication`] if it leaves no residual degrees of
    /// freedom.
    pub fn new(
        response: &'a Response<'a>,
        matrix: ModelMatrix,
        design: &'a PermutationDesign,
        observer: &'a dyn Observer,
    ) -> Result<Self, Error> {
        let (expected, seed) = (response.sample_count(), design.seed);
        let design = ModelDesign::new(design, expected)?;
        let terms = Vec::from_iter(matrix.terms.iter().map(|term| term.columns.view()));
        if let Some(term) = terms.iter().find(|term| term.ncols() != expected) {
            return Err(Error::SampleCountMismatch { expected, actual: term.ncols() });
        }
        let centring = Centring::new(response.sqrt_weights.clone(), None);
        let projection =
            Projection::new((&response.gram, response.total), centring, &terms, observer)?;
        if projection.rank() >= projection.total_df() {
            return Err(Error::NoReplication);
        }
        let (compressed_gram, block_projection, plot_level) = Default::default();
        Ok(Self {
            response,
            matrix,
            design,
            observer,
            projection,
            seed,
            compressed_gram,
            block_projection,
            plot_level,
        })
    }

    /// The model matrix.
    pub fn matrix(&self) -> &ModelMatrix {
        &self.matrix
    }

    /// Returns the form of the Gram matrix that is cheapest for many products.
    pub(crate) fn get_permutation_gram(&self) -> Result<&Gram<'_>, Error> {
        let gram = &self.response.gram;
        Ok(get_or_try_init(&self.compressed_gram, || gram.compress(self.observer))?
            .as_ref()
            .unwrap_or(gram))
    }

    pub(crate) fn permutation_method(&self) -> Method {
        if self.response.is_weighted() {
            Method::PredictorResiduals
        } else {
            Method::ResponseResiduals
        }
    }

    /// Returns the projection after the blocks within which samples are permuted.
    pub(crate) fn get_block_projection(&self) -> Result<&Projection, Error> {
        let (blocks, Response { gram, sqrt_weights, .. }) =
            (self.design.sample_blocks(), self.response);
        if blocks.group_count() == 1 {
            return Ok(&self.projection);
        }
        get_or_try_init(&self.block_projection, || {
            let total = gram.sum_within_blocks(blocks, sqrt_weights, self.observer)?;
            let terms = Vec::from_iter(self.matrix.terms.iter().map(|term| term.columns.view()));
            let centring = Centring::new(sqrt_weights.clone(), Some(blocks));
            Projection::new((gram, total), centring, &terms, self.observer)
        })
    }

    /// Counts the degrees of freedom of the constraints, given the conditions.
    pub fn count_constraints(&self, selection: &TermSelection) -> Result<usize, Error> {
        Ok(Subspaces::new(&self.projection, &Hypothesis::from_selection(selection))?.df)
    }
}
