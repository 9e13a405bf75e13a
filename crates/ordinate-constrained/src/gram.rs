//! The inner products of the observations, in whichever form is cheapest.

use std::ops::Range;

use ndarray::{Array1, Array2, Array3, ArrayView2, Axis, s};
use ordinate_core::{Observer, TiledDissimilarities};
use ordinate_linalg::{Quadratic, fold_lower_products, multiply_matrices, multiply_triangle};
use ordinate_stats::{Error, Groups, check_cancelled, compute_block_means, compute_within_squares};
use rayon::prelude::*;

/// The number of rows of a dense matrix between two checks for cancellation.
const BAND_ROW_COUNT: usize = 512;

/// The Gram matrix `G` of the observations, each multiplied by the square root of its weight. It is
/// defined up to a translation of the origin, so it is applied only to centred vectors.
pub(crate) enum Gram<'a> {
    /// `Y Yᵀ` for these observations × variables.
    Points(Array2<f64>),
    Dense(Array2<f64>),
    /// The matrix of −d² / 2, which is never formed.
    Dissimilarities(&'a TiledDissimilarities<'a>),
}

/// Computes `leftᵀ right` for each block of `width` adjacent columns: blocks × `width` × `width`.
pub(crate) fn multiply_blocks(
    left: ArrayView2<f64>,
    right: ArrayView2<f64>,
    width: usize,
) -> Array3<f64> {
    let mut blocks = Array3::zeros((left.ncols() / width, width, width));
    let pairs = left.axis_chunks_iter(Axis(1), width).zip(right.axis_chunks_iter(Axis(1), width));
    for (mut block, (left, right)) in blocks.outer_iter_mut().zip(pairs) {
        block.assign(&multiply_matrices(left.t(), right));
    }
    blocks
}

/// Computes `left · right` in parallel bands of the rows of `left`.
fn multiply_in_bands(
    left: ArrayView2<f64>,
    right: ArrayView2<f64>,
    observer: &dyn Observer,
) -> Result<Array2<f64>, Error> {
    const PARALLEL_BAND_ROW_COUNT: usize = 128;
    let mut product = Array2::zeros((left.nrows(), right.ncols()));
    let outputs = product.axis_chunks_iter_mut(Axis(0), PARALLEL_BAND_ROW_COUNT);
    let bands =
        Vec::from_iter(outputs.zip(left.axis_chunks_iter(Axis(0), PARALLEL_BAND_ROW_COUNT)));
    bands.into_par_iter().try_for_each(|(mut output, band)| {
        check_cancelled(observer).map(|()| output.assign(&multiply_matrices(band, right)))
    })?;
    Ok(product)
}

impl Gram<'_> {
    /// Returns the dense matrix of a table that has so many variables that products with it are
    /// cheaper than products with the table.
    pub fn compress(&self, observer: &dyn Observer) -> Result<Option<Gram<'static>>, Error> {
        match self {
            Self::Points(points) if points.ncols() > points.nrows() => {
                Ok(Some(Gram::Dense(multiply_in_bands(points.view(), points.t(), observer)?)))
            }
            _ => Ok(None),
        }
    }

    /// Multiplies each row of `vectors` by the matrix.
    pub fn multiply_rows(
        &self,
        vectors: ArrayView2<f64>,
        observer: &dyn Observer,
    ) -> Result<Array2<f64>, Error> {
        let columns = match self {
            _ if vectors.is_empty() => return Ok(vectors.to_owned()),
            Self::Points(points) => {
                let loadings = multiply_in_bands(points.t(), vectors.t(), observer)?;
                multiply_in_bands(points.view(), loadings.view(), observer)?
            }
            Self::Dense(gram) => multiply_in_bands(gram.view(), vectors.t(), observer)?,
            Self::Dissimilarities(tiles) => {
                return Ok(multiply_triangle(
                    tiles,
                    Quadratic { square: -0.5, linear: 0.0 },
                    vectors,
                    observer,
                )?);
            }
        };
        Ok(columns.t().as_standard_layout().into_owned())
    }

    /// Computes `Xᵀ G X` for each block `X` of `width` adjacent columns of each of `batches`. Only
    /// dissimilarities are multiplied in parallel, in one pass for all batches.
    pub fn project_batches(
        &self,
        batches: &[ArrayView2<f64>],
        width: usize,
        observer: &dyn Observer,
    ) -> Result<Vec<Array3<f64>>, Error> {
        let mut forms = Vec::from_iter(
            batches.iter().map(|batch| Array3::zeros((batch.ncols() / width, width, width))),
        );
        match self {
            Self::Points(points) => {
                for band in points.axis_chunks_iter(Axis(1), BAND_ROW_COUNT) {
                    for (forms, &columns) in forms.iter_mut().zip(batches) {
                        check_cancelled(observer)?;
                        let loadings = multiply_matrices(band.t(), columns);
                        *forms += &multiply_blocks(loadings.view(), loadings.view(), width);
                    }
                }
            }
            Self::Dense(gram) => {
                for (forms, &columns) in forms.iter_mut().zip(batches) {
                    let bands = gram.axis_chunks_iter(Axis(0), BAND_ROW_COUNT);
                    for (band, rows) in bands.zip(columns.axis_chunks_iter(Axis(0), BAND_ROW_COUNT))
                    {
                        check_cancelled(observer)?;
                        *forms +=
                            &multiply_blocks(rows, multiply_matrices(band, columns).view(), width);
                    }
                }
            }
            Self::Dissimilarities(tiles) => {
                let multiply_rows = |index: usize, rows: Range<usize>, products: Array2<f64>| {
                    multiply_blocks(batches[index].slice(s![rows, ..]), products.view(), width)
                };
                fold_lower_products(tiles, batches, observer, multiply_rows, |index, part| {
                    forms[index] += &part
                })?;
                for lower in &mut forms {
                    *lower = (&*lower + &lower.view().permuted_axes([0, 2, 1])) * -0.5;
                }
            }
        }
        Ok(forms)
    }

    /// Computes the weighted sum of squares of the observations about the centroids of `blocks`.
    pub fn sum_within_blocks(
        &self,
        blocks: &Groups,
        sqrt_weights: &Array1<f64>,
        observer: &dyn Observer,
    ) -> Result<f64, Error> {
        let sum_blocks = |compute_parts: &dyn Fn(&[usize]) -> (f64, f64)| {
            let sum_block = |members: &Vec<usize>| {
                let (trace, form) = compute_parts(members);
                trace - form / members.iter().map(|&i| sqrt_weights[i].powi(2)).sum::<f64>()
            };
            blocks.collect_members().iter().map(sum_block).sum()
        };
        Ok(match self {
            Self::Points(points) => sum_blocks(&|members| {
                let mut weighted_sum = Array1::zeros(points.ncols());
                members
                    .iter()
                    .for_each(|&i| weighted_sum.scaled_add(sqrt_weights[i], &points.row(i)));
                let squares = members.iter().map(|&i| points.row(i).dot(&points.row(i)));
                (squares.sum(), weighted_sum.dot(&weighted_sum))
            }),
            Self::Dense(gram) => sum_blocks(&|members| {
                let sum_row = |&i: &usize| {
                    sqrt_weights[i]
                        * members.iter().map(|&j| gram[(i, j)] * sqrt_weights[j]).sum::<f64>()
                };
                (members.iter().map(|&i| gram[(i, i)]).sum(), members.iter().map(sum_row).sum())
            }),
            Self::Dissimilarities(tiles) => compute_within_squares(tiles, &[blocks], observer)?[0],
        })
    }

    /// Computes the Gram matrix of the weighted centroids of `plots`, without their weights.
    pub fn compute_centroid_gram(
        &self,
        plots: &Groups,
        sqrt_weights: &Array1<f64>,
        observer: &dyn Observer,
    ) -> Result<Array2<f64>, Error> {
        let compute_centroids = |rows: ArrayView2<f64>| {
            let mut sums = Array2::zeros((plots.group_count(), rows.ncols()));
            let mut totals = Array2::<f64>::zeros((plots.group_count(), 1));
            for ((row, &plot), &weight) in rows.outer_iter().zip(plots.codes()).zip(sqrt_weights) {
                sums.row_mut(plot).scaled_add(weight, &row);
                totals[(plot, 0)] += weight * weight;
            }
            sums / totals
        };
        match self {
            Self::Points(points) => {
                let centroids = compute_centroids(points.view());
                multiply_in_bands(centroids.view(), centroids.t(), observer)
            }
            Self::Dense(gram) => Ok(compute_centroids(compute_centroids(gram.view()).t())),
            Self::Dissimilarities(tiles) => {
                compute_block_means(tiles, |d| -0.5 * d * d, plots, observer)
            }
        }
    }
}
