//! Correlations as sums of products of standardised values.

use ndarray::Array2;
use ordinate_core::{Band, Observer, TiledDissimilarities, Triangle, pair_count};
use rayon::prelude::*;

use super::matrix::{MantelMatrix, fold_with_selection};
use crate::comparison::CancellationOnly;
use crate::design::Permutations;
use crate::error::{ConstantInput, Error};
use crate::grouping::Groups;
use crate::permuted_sums::{PairWeights, Permuted, sum_permuted_pairs};
use crate::points::PointDistances;

/// The affine map that gives a matrix zero mean and unit norm.
#[derive(Clone, Copy)]
pub(super) struct Standardisation {
    pub mean: f64,
    pub reciprocal_norm: f64,
}

impl Standardisation {
    fn new(matrix: &TiledDissimilarities, observer: &dyn Observer) -> Result<Self, Error> {
        let [sum, raw_squares] = matrix.compute_sums(observer)?;
        let mean = sum / pair_count(matrix.sample_count()) as f64;
        let mut squares = raw_squares - sum * mean;
        // A second pass avoids cancellation.
        if squares < 1e-3 * raw_squares {
            let sum_band = |band: &Band| {
                Ok::<f64, Error>(band.values.iter().map(|d| (d - mean) * (d - mean)).sum())
            };
            squares = 0.0;
            matrix.fold_bands(observer, sum_band, |sum| squares += sum)?;
        }
        if squares <= 1e-20 * raw_squares {
            return Err(Error::NoVariation(ConstantInput::Dissimilarities));
        }
        Ok(Self { mean, reciprocal_norm: squares.sqrt().recip() })
    }

    #[inline]
    pub fn apply(self, value: f64) -> f64 {
        (value - self.mean) * self.reciprocal_norm
    }
}

/// Centres the values and scales them to unit norm.
pub(crate) fn standardise_values(
    mut matrix: Triangle,
    observer: &dyn Observer,
) -> Result<Triangle, Error> {
    let scale = Standardisation::new(&(&matrix).into(), &CancellationOnly(observer))?;
    matrix.values_mut().par_iter_mut().with_min_len(1 << 16).for_each(|d| *d = scale.apply(*d));
    Ok(matrix)
}

/// A matrix with its standardisation.
pub(super) struct StandardisedMatrix<'a> {
    pub tiles: TiledDissimilarities<'a>,
    pub points: Option<&'a PointDistances>,
    pub scale: Standardisation,
}

impl<'a> StandardisedMatrix<'a> {
    pub fn new(matrix: &'a MantelMatrix, observer: &dyn Observer) -> Result<Self, Error> {
        let tiles = matrix.to_tiles();
        let points = if let MantelMatrix::Points(points) = matrix { Some(points) } else { None };
        Ok(Self { scale: Standardisation::new(&tiles, observer)?, tiles, points })
    }

    /// Computes [`Self::sum_products`] under each permutation, given `cells` of samples that are
    /// identical in `other`.
    pub fn sum_cell_products(
        &self,
        (other, cells): (&Self, &Groups),
        permutations: &Permutations,
        observer: &dyn Observer,
    ) -> Result<Vec<f64>, Error> {
        // A pair within a cell has a rank above zero, so the first and the last member are both read.
        let members = cells.collect_members();
        let ends = members.iter().map(|m| m[0]).chain(members.iter().map(|m| m[m.len() - 1]));
        let selection = Triangle::collect(&*other.tiles.source().select(&Vec::from_iter(ends)));
        let get_weight = |(a, b)| other.scale.apply(selection.get(a, members.len() + b));
        let weights = [Array2::from_shape_fn((members.len(), members.len()), get_weight)];
        let (scale, weights) = (self.scale, (cells, PairWeights::Blocks(&weights)));
        sum_permuted_pairs(
            (&self.tiles, |d| scale.apply(d)),
            weights,
            (permutations, Permuted::Samples),
            observer,
        )
    }

    /// Computes the sum of `self[permutation[i], permutation[j]] · other[i, j]` over all pairs.
    pub fn sum_products(
        &self,
        other: &Self,
        permutation: &[u32],
        observer: &dyn Observer,
    ) -> Result<f64, Error> {
        let scales = (self.scale, other.scale);
        let sum_band = |y: &[f64], x: &[f64]| {
            let multiply = |(&x, &y): (&f64, &f64)| scales.0.apply(x) * scales.1.apply(y);
            let chunks = x.chunks(1 << 10).zip(y.chunks(1 << 10));
            chunks.map(|(x, y)| x.iter().zip(y).map(multiply).sum::<f64>()).sum::<f64>()
        };
        let (indices, mut total) = (Vec::from_iter(permutation.iter().map(|&i| i as usize)), 0.0);
        let observer = &CancellationOnly(observer);
        fold_with_selection(&other.tiles, (&self.tiles, &indices), observer, sum_band, |sum| {
            total += sum
        })?;
        Ok(total)
    }
}
