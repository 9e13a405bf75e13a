//! Orthonormal bases of model matrices.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, s};
use ordinate_core::Observer;

use super::columns::TermColumns;
use crate::error::{Error, check_cancelled};
use crate::grouping::Groups;

/// The maximum number of dense columns of a model.
const MAX_COLUMN_COUNT: usize = 2000;

/// The relative norm below which a column is linearly dependent, as in R's `qr`.
const RANK_TOLERANCE: f64 = 1e-7;

/// Orthonormal vectors over the samples, built term by term.
#[derive(Clone, Debug)]
pub struct Basis {
    /// One vector in each row, starting with `intercept_count` constant ones.
    rows: Array2<f64>,
    intercept_count: usize,
    /// A factor that is fitted by centring, so that its levels cost no columns.
    absorbed: Option<Groups>,
    column_count: usize,
}

impl Basis {
    /// Creates the basis of a model without an intercept.
    pub fn without_intercept(sample_count: usize) -> Self {
        let rows = Array2::zeros((0, sample_count));
        Self { rows, intercept_count: 0, absorbed: None, column_count: 0 }
    }

    /// Creates a basis whose vectors are orthogonal to the constant vector.
    pub fn with_intercept(sample_count: usize) -> Self {
        let rows = Array2::from_elem((1, sample_count), (sample_count as f64).sqrt().recip());
        Self { rows, intercept_count: 1, absorbed: None, column_count: 0 }
    }

    /// Creates a basis whose vectors sum to zero within each of `blocks`.
    pub fn within_blocks(blocks: &Groups) -> Self {
        match blocks.group_count() {
            1 => Self::with_intercept(blocks.sample_count()),
            _ => Self {
                absorbed: Some(blocks.clone()),
                ..Self::without_intercept(blocks.sample_count())
            },
        }
    }

    /// The vectors as rows, without the intercept and the blocks.
    pub fn vectors(&self) -> ArrayView2<'_, f64> {
        self.rows.slice(s![self.intercept_count.., ..])
    }

    /// The rank of the model, including the intercept or the blocks.
    pub fn rank(&self) -> usize {
        self.rows.nrows() + self.absorbed.as_ref().map_or(0, Groups::group_count)
    }

    /// Adds the columns of `terms`, and returns the indices of the new vectors.
    pub fn add_terms<'a>(
        &mut self,
        terms: impl IntoIterator<Item = &'a TermColumns>,
        observer: &dyn Observer,
    ) -> Result<Range<usize>, Error> {
        let start = self.vectors().nrows();
        for term in terms {
            if self.absorbed.as_ref().is_some_and(|blocks| term.is_constant_within(blocks)) {
                continue;
            }
            self.reserve_columns(term)?;
            for column in term.iter_columns() {
                check_cancelled(observer)?;
                self.add_column(column);
            }
        }
        Ok(start..self.vectors().nrows())
    }

    /// Counts the columns of `term` against the limit.
    pub(crate) fn reserve_columns(&mut self, term: &TermColumns) -> Result<(), Error> {
        self.column_count += term.cells().group_count();
        match self.column_count {
            ..=MAX_COLUMN_COUNT => Ok(()),
            column_count => Err(Error::TooManyColumns { column_count, limit: MAX_COLUMN_COUNT }),
        }
    }

    /// Adds one column unless it is linearly dependent, and returns whether it was added.
    pub fn add_column(&mut self, column: Array1<f64>) -> bool {
        let original_norm = column.dot(&column).sqrt();
        let residual = self.compute_residual(column);
        let norm = residual.dot(&residual).sqrt();
        let is_independent = norm > RANK_TOLERANCE * original_norm;
        if is_independent {
            self.rows.push_row((residual / norm).view()).expect("a value for each sample");
        }
        is_independent
    }

    /// Computes the residual of `column` from the model, by Gram-Schmidt with reorthogonalization.
    pub fn compute_residual(&self, mut column: Array1<f64>) -> Array1<f64> {
        for _ in 0..2 {
            if let Some(blocks) = &self.absorbed {
                let means = blocks.compute_means(|i| column[i]);
                column.iter_mut().zip(blocks.codes()).for_each(|(x, &code)| *x -= means[code]);
            }
            for vector in self.rows.rows() {
                let coefficient = column.dot(&vector);
                column.scaled_add(-coefficient, &vector);
            }
        }
        column
    }
}
