//! A confidence region for the mean of points in a plane, by the studentized bootstrap.
//!
//! The region is the ellipse on which Hotelling's T² equals its bootstrap quantile. Resamples of
//! few points are often collinear, which makes that quantile infinite, so the bootstrap is
//! smoothed: normal noise supplies 1/n of the variance of each draw (Silverman and Young 1987).

use ndarray::Axis;
use ordinate_core::{Observer, SeededRng, create_rng};
use rand::RngExt;
use rayon::prelude::*;

use super::whiten::WhitenedPoints;
use crate::error::{Error, check_cancelled, check_finite, check_min_samples};

/// Above this number of points, smoothing has no effect and is skipped.
const MAX_SMOOTHED_POINTS: usize = 200;

/// The means μ for which (μ − `mean`)′ `covariance`⁻¹ (μ − `mean`) ≤ `critical_value`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeanRegion {
    /// The mean of the points.
    pub mean: [f64; 2],
    /// The covariance of that mean: xx, xy and yy.
    pub covariance: [f64; 3],
    /// The bootstrap quantile of T².
    pub critical_value: f64,
}

impl MeanRegion {
    /// With fewer points, the region extends over 16 standard deviations or more.
    pub const MIN_POINT_COUNT: usize = 4;

    /// Whether `point` lies in the region.
    pub fn contains(&self, point: [f64; 2]) -> bool {
        let offset = [0, 1].map(|axis| point[axis] - self.mean[axis]);
        compute_quadratic_form(offset, self.covariance) <= self.critical_value
    }
}

/// Computes the region that holds the mean of the population of `points` with probability `level`.
/// Returns `None` if the points lie on one line.
///
/// # Panics
/// If `resample_count` is 0.
pub fn compute_mean_region(
    points: &[[f64; 2]],
    level: f64,
    resample_count: usize,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Option<MeanRegion>, Error> {
    check_min_samples(points.len(), MeanRegion::MIN_POINT_COUNT)?;
    check_finite(points.as_flattened())?;
    let scores = match WhitenedPoints::new(ndarray::aview2(points)) {
        Ok(whitened) if whitened.scores.ncols() == 2 => whitened.scores,
        Ok(_) | Err(Error::NoVariation(_)) => return Ok(None),
        Err(error) => return Err(error),
    };
    let count = points.len() as f64;
    let noise_variance = if points.len() <= MAX_SMOOTHED_POINTS { 1.0 / count } else { 0.0 };
    // T² is invariant to linear maps, so the points are resampled with unit covariance.
    let scale = (count * (1.0 - noise_variance)).sqrt();
    let scores = Vec::from_iter(scores.axis_iter(Axis(0)).map(|p| [p[0] * scale, p[1] * scale]));
    let resample = |index: usize| {
        check_cancelled(observer)?;
        let rng = &mut create_rng(seed, index as u64);
        let (mean, covariance) = compute_moments((0..scores.len()).map(|_| {
            let [x, y] = scores[rng.random_range(0..scores.len())];
            let [dx, dy] = draw_normal_pair(rng, noise_variance);
            [x + dx, y + dy]
        }));
        Ok(compute_quadratic_form(mean, covariance))
    };
    let statistics: Result<Vec<f64>, Error> =
        (0..resample_count).into_par_iter().map(resample).collect();
    let rank = (level * (resample_count + 1) as f64 - 1e-9).ceil() as usize;
    let critical_value =
        *statistics?.select_nth_unstable_by(rank.clamp(1, resample_count) - 1, f64::total_cmp).1;
    let (mean, covariance) = compute_moments(points.iter().copied());
    Ok(critical_value.is_finite().then_some(MeanRegion { mean, covariance, critical_value }))
}

/// Returns the mean of at least two points, and the covariance of that mean.
fn compute_moments(mut points: impl Iterator<Item = [f64; 2]>) -> ([f64; 2], [f64; 3]) {
    // Sums about the first point avoid cancellation.
    let origin = points.next().unwrap_or_default();
    let [count, x, y, xx, xy, yy] = points.fold([1.0, 0.0, 0.0, 0.0, 0.0, 0.0], |sums, point| {
        let (x, y) = (point[0] - origin[0], point[1] - origin[1]);
        let terms = [1.0, x, y, x * x, x * y, y * y];
        std::array::from_fn(|index| sums[index] + terms[index])
    });
    let scatter = [xx - x * x / count, xy - x * y / count, yy - y * y / count];
    let mean = [origin[0] + x / count, origin[1] + y / count];
    (mean, scatter.map(|sum| sum / (count * (count - 1.0))))
}

/// Returns v′ C⁻¹ v, or infinity if C is singular.
fn compute_quadratic_form([x, y]: [f64; 2], [xx, xy, yy]: [f64; 3]) -> f64 {
    let determinant = xx * yy - xy * xy;
    let numerator = yy * x * x - 2.0 * xy * x * y + xx * y * y;
    if determinant > 0.0 { numerator / determinant } else { f64::INFINITY }
}

/// Draws two independent normal values by Marsaglia's polar method.
fn draw_normal_pair(rng: &mut SeededRng, variance: f64) -> [f64; 2] {
    if variance == 0.0 {
        return [0.0; 2];
    }
    loop {
        let [x, y] = [(); 2].map(|()| 2.0 * rng.random::<f64>() - 1.0);
        let square = x * x + y * y;
        if square > 0.0 && square < 1.0 {
            let factor = (-2.0 * variance * square.ln() / square).sqrt();
            return [x * factor, y * factor];
        }
    }
}
