use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, Axis, azip, s};
use ordinate_core::{Observer, TiledDissimilarities};
use ordinate_linalg::{Quadratic, fold_lower_products, multiply_matrices, multiply_triangle};
use rayon::prelude::*;

use crate::design::{Batch, Permutations, invert_permutation};
use crate::error::{Error, check_cancelled};
use crate::grouping::Groups;
use crate::permuted_sums::{PairWeights, Permuted, sum_permuted_pairs};

/// The number of vectors in one product, between two checks for cancellation.
pub(super) const PRODUCT_WIDTH: usize = 128;

/// Summing the pairs between cells is faster than a product with at least this many vectors, if
/// there are at most this many cells.
const MIN_VECTORS_FOR_CELL_SUMS: usize = 4;
const MAX_CELLS_FOR_CELL_SUMS: usize = 512;

/// The inner products of the observations, up to a translation of the origin.
#[derive(Clone, Copy)]
pub(crate) enum Gram<'a> {
    /// The matrix of −d² / 2, which is never formed.
    Dissimilarities(&'a TiledDissimilarities<'a>),
    Dense(ArrayView2<'a, f64>),
}

impl Gram<'_> {
    /// Computes `xᵀ G x` for each column `x`: the sum of squares along a unit contrast.
    pub fn compute_forms(
        self,
        columns: ArrayView2<f64>,
        observer: &dyn Observer,
    ) -> Result<Vec<f64>, Error> {
        let blocks = Vec::from_iter(columns.axis_chunks_iter(Axis(1), 2 * PRODUCT_WIDTH));
        self.compute_block_forms(&blocks, observer)
    }

    fn compute_block_forms(
        self,
        blocks: &[ArrayView2<f64>],
        observer: &dyn Observer,
    ) -> Result<Vec<f64>, Error> {
        let mut forms = Vec::from_iter(blocks.iter().map(|block| Array1::zeros(block.ncols())));
        match self {
            _ if blocks.is_empty() => {}
            Self::Dissimilarities(d) => {
                let sum_rows = |index: usize, rows: Range<usize>, products: Array2<f64>| {
                    (products * blocks[index].slice(s![rows, ..])).sum_axis(Axis(0))
                };
                fold_lower_products(d, blocks, observer, sum_rows, |index, sums| {
                    azip!((form in &mut forms[index], sum in &sums) *form -= sum);
                })?;
            }
            Self::Dense(gram) => {
                forms.par_iter_mut().zip(blocks).try_for_each(|(forms, block)| {
                    *forms = (multiply_matrices(gram, block.view()) * block).sum_axis(Axis(0));
                    check_cancelled(observer)
                })?
            }
        }
        Ok(forms.into_iter().flatten().collect())
    }

    /// Computes the sum of the forms of each of `segments` of the `columns`, under one permutation of
    /// the observations after another. The columns are constant within `cells`, if those are given.
    pub(super) fn sum_permuted_forms(
        self,
        (columns, segments): (&Array2<f64>, &[Range<usize>]),
        cells: Option<&Groups>,
        permutations: &Permutations,
        observer: &dyn Observer,
    ) -> Result<Vec<f64>, Error> {
        let width = columns.ncols();
        if let (Self::Dissimilarities(d), Some(cells)) = (self, cells)
            && width >= MIN_VECTORS_FOR_CELL_SUMS
            && cells.group_count() <= MAX_CELLS_FOR_CELL_SUMS.min(8 * width)
        {
            let cell_values = columns.select(Axis(0), &cells.find_first_members());
            let compute_projector = |segment: &Range<usize>| {
                let vectors = cell_values.slice(s![.., segment.clone()]);
                multiply_matrices(vectors, vectors.t())
            };
            let projectors = Vec::from_iter(segments.iter().map(compute_projector));
            let weights = (cells, PairWeights::Blocks(&projectors));
            let permutations = (permutations, Permuted::Samples);
            return sum_permuted_pairs((d, |d| -d * d), weights, permutations, observer);
        }
        let batch_size = PRODUCT_WIDTH.div_ceil(width);
        let pass_bytes = match self {
            Self::Dissimilarities(d) => d.batch_bytes(),
            Self::Dense(gram) => {
                8 * PRODUCT_WIDTH * gram.nrows() * 4 * rayon::current_num_threads()
            }
        };
        let pass_size = pass_bytes / (8 * columns.len());
        permutations.map_passes((pass_size, batch_size), observer, |indices, observer| {
            let permute_batch = |indices: Vec<usize>| {
                check_cancelled(observer)?;
                let batch = indices.into_iter().map(|i| permutations.generate_permutation(i));
                Ok(permute_columns(columns, &Vec::from_iter(batch)))
            };
            let batches = indices.into_par_iter().chunks(batch_size).map(permute_batch);
            let blocks: Vec<_> = batches.collect::<Result<_, Error>>()?;
            let views = Vec::from_iter(blocks.iter().map(|block| block.view()));
            let forms = self.compute_block_forms(&views, observer)?;
            let sums = forms.chunks(width).flat_map(|forms| {
                segments.iter().map(|segment| forms[segment.clone()].iter().sum::<f64>())
            });
            Ok(sums.collect())
        })
    }

    /// Multiplies each of `rows` by the matrix.
    pub fn multiply_rows(
        self,
        rows: ArrayView2<f64>,
        observer: &dyn Observer,
    ) -> Result<Array2<f64>, Error> {
        let mut products = Array2::zeros((0, rows.ncols()));
        for chunk in rows.axis_chunks_iter(Axis(0), PRODUCT_WIDTH / 2) {
            check_cancelled(observer)?;
            let product = match self {
                Self::Dissimilarities(d) => {
                    multiply_triangle(d, Quadratic { square: -0.5, linear: 0.0 }, chunk, observer)?
                }
                Self::Dense(gram) => multiply_matrices(chunk, gram),
            };
            products.append(Axis(0), product.view()).expect("a value for each observation");
        }
        Ok(products)
    }
}

/// Concatenates `columns` under the inverse of each permutation, which is equivalent to permuting
/// the observations.
pub(super) fn permute_columns(columns: &Array2<f64>, batch: Batch) -> Array2<f64> {
    let (row_count, width) = columns.dim();
    let source = columns.as_slice().expect("`columns` is in row-major order");
    let inverses: Vec<_> = batch.iter().map(|p| invert_permutation(p)).collect();
    let mut cells = Vec::with_capacity(row_count * width * batch.len());
    for i in 0..row_count {
        for inverse in &inverses {
            cells.extend_from_slice(&source[inverse[i] as usize * width..][..width]);
        }
    }
    Array2::from_shape_vec((row_count, width * batch.len()), cells).expect("a value for each cell")
}
