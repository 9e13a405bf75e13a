//! The inputs of a Mantel test.

use ordinate_core::{Band, Dissimilarities, Observer, TiledDissimilarities, Triangle};

use crate::error::Error;
use crate::grouping::Groups;
use crate::pair_sums::compute_block_means;
use crate::points::PointDistances;

/// Dissimilarities to correlate. A rank correlation stores them all.
pub enum MantelMatrix<'a> {
    /// Stored values, which are ranked in place.
    Triangle(Triangle),
    /// Values that are read in passes.
    Tiles(TiledDissimilarities<'a>),
    /// Distances that are computed again under each permutation, which is fastest.
    Points(PointDistances),
}

impl From<Triangle> for MantelMatrix<'_> {
    fn from(triangle: Triangle) -> Self {
        Self::Triangle(triangle)
    }
}

impl MantelMatrix<'_> {
    pub(super) fn to_tiles(&self) -> TiledDissimilarities<'_> {
        match self {
            Self::Triangle(triangle) => triangle.into(),
            Self::Tiles(tiles) => tiles.into(),
            Self::Points(points) => TiledDissimilarities::new(points),
        }
    }

    pub(super) fn into_triangle(self, observer: &dyn Observer) -> Result<Triangle, Error> {
        match self {
            Self::Triangle(triangle) => Ok(triangle),
            _ => Ok(self.to_tiles().collect_triangle(observer)?.into_owned()),
        }
    }

    /// Groups the samples that have the same dissimilarities to all others, and fails unless every
    /// value is finite.
    pub(super) fn find_identical_samples(&self, observer: &dyn Observer) -> Result<Groups, Error> {
        let Self::Points(points) = self else {
            return find_identical_samples(&self.to_tiles(), observer);
        };
        // Adding zero gives both zeros the same bits.
        let get_key = |i: usize| Vec::from_iter(points.axes.iter().map(|x| (x[i] + 0.0).to_bits()));
        Ok(Groups::from_fn(points.sample_count(), get_key))
    }
}

/// Groups the samples that have the same dissimilarities to all others.
pub(crate) fn find_identical_samples(
    matrix: &TiledDissimilarities,
    observer: &dyn Observer,
) -> Result<Groups, Error> {
    let sample_count = matrix.sample_count();
    let find_maximum = |band: Band| band.values.iter().fold(0.0, |max, d| d.abs().max(max));
    let tolerance = 1e-9 * matrix.read_band(sample_count - 1..sample_count, find_maximum);
    let find_firsts = |band: &Band| {
        let find_first = |i| band.row(i).iter().position(|d| d.abs() <= tolerance).unwrap_or(i);
        Ok::<_, Error>(Vec::from_iter(band.rows.clone().map(find_first)))
    };
    let mut firsts = Vec::new();
    matrix.fold_bands(observer, find_firsts, |indices| firsts.extend(indices))?;
    let (groups, mut is_consistent) = (Groups::new(&firsts), true);
    // A dissimilarity that is not a metric can be zero between different samples.
    if groups.group_count() < sample_count {
        let compare =
            |a: &[f64], b: &[f64]| a.iter().zip(b).all(|(a, b)| (a - b).abs() <= tolerance);
        fold_with_selection(matrix, (matrix, &firsts), observer, compare, |x| is_consistent &= x)?;
    }
    Ok(if is_consistent { groups } else { Groups::from_fn(sample_count, |i| i) })
}

/// Applies `map` to the values of each band of `first`, and to those of the same band of `second` at
/// `sample_indices`. `consume` receives the results in order.
pub(super) fn fold_with_selection<T: Send>(
    first: &TiledDissimilarities,
    (second, sample_indices): (&TiledDissimilarities, &[usize]),
    observer: &dyn Observer,
    map: impl Fn(&[f64], &[f64]) -> T + Sync,
    consume: impl FnMut(T),
) -> Result<(), Error> {
    let selection = match sample_indices.iter().copied().eq(0..second.sample_count()) {
        true => second.into(),
        false => TiledDissimilarities::from_boxed(second.source().select(sample_indices)),
    };
    let map_band = |band: &Band| {
        Ok(selection.read_band(band.rows.clone(), |other| map(band.values, other.values)))
    };
    first.fold_bands(observer, map_band, consume)
}

/// Computes the mean dissimilarity between the samples of every two plots.
pub(crate) fn compute_plot_means(
    matrix: &TiledDissimilarities,
    plots: &Groups,
    observer: &dyn Observer,
) -> Result<Triangle, Error> {
    let means = compute_block_means(matrix, |d| d, plots, observer)?;
    Ok(Triangle::from_fn(plots.group_count(), |a, b| means[(a, b)]))
}
