//! The distance of each sample from the centre of its group.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use ordinate_core::{Band, Observer, TiledDissimilarities};
use ordinate_linalg::multiply_matrices;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::{Error, check_cancelled};
use crate::grouping::Groups;
use crate::pair_sums::compute_within_squares;
use crate::pcoa::compute_imaginary_axes;

const MAX_WEISZFELD_ITERATIONS: usize = 5000;

/// The centre of a group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Centre {
    /// The spatial median. It needs every principal coordinate, which takes cubic time.
    #[default]
    #[serde(rename = "spatial median")]
    Median,
    /// The centroid, which follows from the dissimilarities directly.
    #[serde(rename = "centroid")]
    Centroid,
}

/// Computes the squared distances. They may be negative if the dissimilarities are not Euclidean.
pub(super) fn compute_squared_distances(
    dissimilarities: &TiledDissimilarities,
    groups: &Groups,
    centre: Centre,
    observer: &dyn Observer,
) -> Result<Vec<f64>, Error> {
    if centre == Centre::Centroid {
        return measure_to_centroids(dissimilarities, groups, observer);
    }
    let (members, triangle) =
        (groups.collect_members(), dissimilarities.collect_triangle(observer)?);
    let imaginary_axes = compute_imaginary_axes(&*triangle, observer)?;
    let measure_group = |members: &Vec<usize>| {
        // As in vegan, the real and the imaginary axes each have their own median.
        let mut squares = compute_pair_squares(imaginary_axes.select(Axis(0), members).view());
        let imaginary = measure_to_median(&squares, observer)?;
        for ((a, b), square) in squares.indexed_iter_mut() {
            *square += triangle.get(members[a], members[b]).powi(2);
        }
        Ok(measure_to_median(&squares, observer)? - imaginary)
    };
    let by_group: Vec<Array1<f64>> =
        members.par_iter().with_max_len(1).map(measure_group).collect::<Result<_, Error>>()?;
    let mut squares = vec![0.0; groups.sample_count()];
    members.iter().flatten().zip(by_group.iter().flatten()).for_each(|(&i, &x)| squares[i] = x);
    Ok(squares)
}

/// Computes, for each sample, the ratio of the variance to its expected squared distance from the
/// estimated centre. That is n / (n − 1) for n independent samples. Samples of one plot are
/// correlated, so a group of few plots needs a larger factor.
pub(super) fn compute_bias_factors(
    dissimilarities: &TiledDissimilarities,
    groups: &Groups,
    plots: Option<&Groups>,
    observer: &dyn Observer,
) -> Result<Vec<f64>, Error> {
    let get_size = |i: usize| groups.sizes()[groups.codes()[i]] as f64;
    let sample_count = groups.sample_count();
    let is_clustered =
        |cells: &Groups| (groups.group_count() + 1..sample_count).contains(&cells.group_count());
    let Some(cells) = plots.map(|plots| plots.cross_with(groups)).filter(is_clustered) else {
        return Ok((0..sample_count).map(|i| get_size(i) / (get_size(i) - 1.0)).collect());
    };
    let get_share = |i: usize| cells.sizes()[cells.codes()[i]] as f64 / get_size(i);
    let mean_shares = groups.compute_means(get_share);
    // The method of moments for plots nested in groups.
    let squares = compute_within_squares(dissimilarities, &[groups, &cells], observer)?;
    let residual_variance = squares[1].max(0.0) / (sample_count - cells.group_count()) as f64;
    let plot_coefficient: f64 = groups.codes().iter().map(|&code| 1.0 - mean_shares[code]).sum();
    let residual_part = residual_variance * (sample_count - groups.group_count()) as f64;
    let plot_variance = ((squares[0] - residual_part) / plot_coefficient).max(0.0);
    let compute_factor = |i: usize| {
        let expected = plot_variance * (1.0 - 2.0 * get_share(i) + mean_shares[groups.codes()[i]])
            + residual_variance * (1.0 - 1.0 / get_size(i));
        if expected > 0.0 { (plot_variance + residual_variance) / expected } else { 1.0 }
    };
    Ok((0..sample_count).map(compute_factor).collect())
}

/// By Huygens' theorem: a sample's mean squared dissimilarity, minus half the mean of those means.
fn measure_to_centroids(
    dissimilarities: &TiledDissimilarities,
    groups: &Groups,
    observer: &dyn Observer,
) -> Result<Vec<f64>, Error> {
    let (members, codes) = (groups.collect_members(), groups.codes());
    let sum_band = |band: &Band| {
        let mut sums = vec![0.0; band.rows.end];
        for i in band.rows.clone() {
            let (row, mut row_sum) = (band.row(i), 0.0);
            for &j in members[codes[i]].iter().take_while(|&&j| j < i) {
                sums[j] += row[j] * row[j];
                row_sum += row[j] * row[j];
            }
            sums[i] = row_sum;
        }
        Ok::<_, Error>(sums)
    };
    let mut totals = vec![0.0; codes.len()];
    dissimilarities.fold_bands(observer, sum_band, |sums| {
        totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
    })?;
    let get_mean = |i: usize| totals[i] / groups.sizes()[codes[i]] as f64;
    let group_means = groups.compute_means(get_mean);
    Ok((0..codes.len()).map(|i| get_mean(i) - group_means[codes[i]] / 2.0).collect())
}

/// Computes the squared distance between every two points.
fn compute_pair_squares(points: ArrayView2<f64>) -> Array2<f64> {
    let mut cells = multiply_matrices(points, points.t());
    let norms = cells.diag().to_owned();
    cells.indexed_iter_mut().for_each(|((a, b), cell)| *cell = norms[a] + norms[b] - 2.0 * *cell);
    cells
}

/// Computes the squared distances of points to their spatial median, from `pair_squares`.
///
/// Weiszfeld's iteration makes each estimate a weighted mean of the points, so Huygens' theorem
/// gives the distances to it, whatever the number of axes.
fn measure_to_median(
    pair_squares: &Array2<f64>,
    observer: &dyn Observer,
) -> Result<Array1<f64>, Error> {
    let measure_to_mean = |weights: Array1<f64>| {
        let weights = &weights / weights.sum();
        let means = pair_squares.dot(&weights);
        &means - means.dot(&weights) / 2.0
    };
    let mut squares = measure_to_mean(Array1::ones(pair_squares.nrows()));
    let scale = squares.sum() / squares.len() as f64;
    for _ in (0..MAX_WEISZFELD_ITERATIONS).take_while(|_| scale > 0.0) {
        check_cancelled(observer)?;
        // The lower bound keeps the weight finite when the estimate coincides with a sample.
        let next = measure_to_mean(squares.mapv(|x| (x / scale).max(1e-18).sqrt().recip()));
        let max_change = (&next - &squares).fold(0.0, |max: f64, change| max.max(change.abs()));
        squares = next;
        if max_change <= 1e-11 * scale {
            break;
        }
    }
    Ok(squares)
}
