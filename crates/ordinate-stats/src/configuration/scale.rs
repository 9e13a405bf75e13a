use ndarray::{Array2, ArrayView2, Axis, s};
use ordinate_core::{Dissimilarities, Triangle, create_rng};
use ordinate_linalg::centre_columns;

use crate::moments::{Moments, merge_row_moments};

/// Larger configurations are subsampled to this size.
const MAX_SAMPLE_COUNT: usize = 1000;
/// The fraction of the upper bound below which dissimilarity grows about linearly with distance.
const LINEAR_RANGE: f64 = 0.8;
/// Half-change scaling needs at least this many pairs in that range.
const MIN_PAIR_COUNT: f64 = 10.0;

/// The unit of a configuration's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConfigurationScale {
    /// What to divide the coordinates by; positive.
    pub divisor: f64,
    /// Whether one unit then halves similarity. If not, the longest distance equals the
    /// largest dissimilarity.
    pub half_change: bool,
}

/// Computes the scaling of vegan's `postMDS`: half-change units if the index has an `upper_bound`
/// and enough pairs are well below it, and otherwise the range of the dissimilarities.
///
/// Missing pairs are skipped. Above 1,000 samples, a subsample of 1,000 is used.
pub fn compute_configuration_scale(
    points: ArrayView2<f64>,
    dissimilarities: &dyn Dissimilarities,
    upper_bound: Option<f64>,
    seed: u64,
) -> ConfigurationScale {
    let is_usable = |divisor: &f64| divisor.is_finite() && *divisor > 0.0;
    let half_change = upper_bound.and_then(|bound| {
        SubsamplePairs::from_random_samples(points, dissimilarities, seed)
            .compute_half_change(bound)
    });
    match half_change.filter(is_usable) {
        Some(divisor) => ConfigurationScale { divisor, half_change: true },
        None => {
            let ratio = Some(
                SubsamplePairs::from_outermost_samples(points, dissimilarities)
                    .compute_range_ratio(),
            );
            ConfigurationScale {
                divisor: ratio.filter(is_usable).unwrap_or(1.0),
                half_change: false,
            }
        }
    }
}

/// Computes the squared correlation of the dissimilarities with distances on the first axis, on the
/// first two, and so on; zero where either is constant. Samples are chosen as in
/// [`compute_configuration_scale`].
pub fn compute_axis_r_squared(
    points: ArrayView2<f64>,
    dissimilarities: &dyn Dissimilarities,
    seed: u64,
) -> Vec<f64> {
    let pairs = SubsamplePairs::from_random_samples(points, dissimilarities, seed);
    let correlate_axes = |axis_count| {
        pairs.compute_moments(axis_count, f64::INFINITY).compute_correlation().unwrap_or(0.0)
    };
    (1..=points.ncols()).map(|axis_count| correlate_axes(axis_count).powi(2)).collect()
}

/// The pairs among some samples.
struct SubsamplePairs {
    /// An axis in each row.
    axes: Array2<f64>,
    dissimilarities: Triangle,
}

impl SubsamplePairs {
    fn from_random_samples(
        points: ArrayView2<f64>,
        dissimilarities: &dyn Dissimilarities,
        seed: u64,
    ) -> Self {
        let sample_count = points.nrows();
        let indices = rand::seq::index::sample(
            &mut create_rng(seed, 0),
            sample_count,
            sample_count.min(MAX_SAMPLE_COUNT),
        );
        Self::from_indices(indices.into_vec(), points, dissimilarities)
    }

    /// The longest distances are between the points farthest from the centre.
    fn from_outermost_samples(
        points: ArrayView2<f64>,
        dissimilarities: &dyn Dissimilarities,
    ) -> Self {
        let squared_radii = centre_columns(points).map_axis(Axis(1), |point| point.dot(&point));
        let mut indices: Vec<usize> = (0..points.nrows()).collect();
        indices.sort_by(|&a, &b| squared_radii[b].total_cmp(&squared_radii[a]));
        indices.truncate(MAX_SAMPLE_COUNT);
        Self::from_indices(indices, points, dissimilarities)
    }

    fn from_indices(
        mut indices: Vec<usize>,
        points: ArrayView2<f64>,
        dissimilarities: &dyn Dissimilarities,
    ) -> Self {
        indices.sort_unstable();
        let axes = points.select(Axis(0), &indices).t().as_standard_layout().into_owned();
        let is_complete = indices.len() == dissimilarities.sample_count();
        let dissimilarities = if is_complete {
            Triangle::collect(dissimilarities)
        } else {
            Triangle::collect(&*dissimilarities.select(&indices))
        };
        Self { axes, dissimilarities }
    }

    /// Computes the distances of sample `i` to samples `0..i` on the first `axis_count` axes.
    fn compute_distances(&self, i: usize, axis_count: usize) -> ndarray::Array1<f64> {
        let mut squares = ndarray::Array1::<f64>::zeros(i);
        for axis in self.axes.rows().into_iter().take(axis_count) {
            let origin = axis[i];
            squares
                .zip_mut_with(&axis.slice(s![..i]), |sum, x| *sum += (x - origin) * (x - origin));
        }
        squares.mapv_into(f64::sqrt)
    }

    /// Computes the regression of the dissimilarities below `limit` on distance.
    fn compute_moments(&self, axis_count: usize, limit: f64) -> Moments {
        merge_row_moments(self.dissimilarities.sample_count(), |i| {
            let distances = self.compute_distances(i, axis_count).to_vec();
            let pairs = distances.iter().copied().zip(self.dissimilarities.row(i).iter().copied());
            Moments::from_pairs(pairs.filter(|&(_, value)| value < limit))
        })
    }

    /// Computes the distance at which the similarity of replicates, the intercept, has halved.
    fn compute_half_change(&self, upper_bound: f64) -> Option<f64> {
        let moments = self.compute_moments(self.axes.nrows(), LINEAR_RANGE * upper_bound);
        let (intercept, slope) = moments.fit_line();
        let is_valid = moments.count >= MIN_PAIR_COUNT && moments.compute_correlation().is_some();
        is_valid.then(|| (upper_bound - intercept) / 2.0 / slope)
    }

    fn compute_range_ratio(&self) -> f64 {
        let distances = (0..self.dissimilarities.sample_count())
            .flat_map(|i| self.compute_distances(i, self.axes.nrows()));
        distances.fold(0.0, f64::max)
            / self.dissimilarities.values().iter().copied().fold(0.0, f64::max)
    }
}
