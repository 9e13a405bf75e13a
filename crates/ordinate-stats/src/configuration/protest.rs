use ndarray::{Array2, ArrayView2};
use ordinate_core::Observer;
use ordinate_linalg::{centre_columns, compute_svd, multiply_matrices};

use crate::design::{PermutationDesign, Restriction, TestedStatistic, ValidatedDesign};
use crate::error::{ConstantInput, Error, check_min_samples, check_sample_count};
use crate::grouping::Groups;

/// The agreement of two configurations.
#[derive(Clone, Debug, PartialEq)]
pub struct Protest {
    /// The symmetric Procrustes sum of squares, m².
    pub sum_of_squares: f64,
    /// The Procrustes correlation, √(1 − m²), and its test.
    pub correlation: TestedStatistic,
}

/// Tests the Procrustes correlation of two configurations of the same samples. Whole plots are
/// permuted if the points of each plot coincide in either, and otherwise samples within plots.
pub fn compute_protest(
    target: ArrayView2<f64>,
    moving: ArrayView2<f64>,
    design: &PermutationDesign,
    observer: &dyn Observer,
) -> Result<Protest, Error> {
    let sample_count = target.nrows();
    check_sample_count(sample_count, moving.nrows())?;
    check_min_samples(sample_count, 3)?;
    let design = ValidatedDesign::new(design, sample_count)?;
    let (target, moving) = (normalise_points(target)?, normalise_points(moving)?);
    let compute_correlation = |permutation: &Vec<u32>| {
        let get_cell = |(i, axis): (usize, usize)| moving[(permutation[i] as usize, axis)];
        let cross =
            multiply_matrices(Array2::from_shape_fn(moving.dim(), get_cell).t(), target.view());
        compute_svd(cross.view()).map_or(f64::NAN, |svd| svd.values.iter().sum::<f64>().min(1.0))
    };
    let observed = compute_correlation(&Vec::from_iter(0..sample_count as u32));
    let find_coincident = |points: &Array2<f64>| {
        Groups::from_fn(sample_count, |i| {
            Vec::from_iter(points.row(i).iter().map(|x| (x * 1e12).round() as i64))
        })
    };
    let codes = design.choose_coarser_values([&target, &moving].map(find_coincident));
    let correlation = match design.choose_restriction(&codes) {
        Err(reason) => TestedStatistic::without_distribution(observed, reason.into()),
        Ok(Restriction::UnequalPlots(plots)) => {
            let [target, moving] =
                [&target, &moving].map(|points| plots.compute_centroids(points.view()));
            let outcome = design.test_plot_means(plots, |plot_design| {
                Ok(compute_protest(target.view(), moving.view(), plot_design, observer)?
                    .correlation
                    .outcome)
            })?;
            TestedStatistic::without_distribution(observed, outcome)
        }
        Ok(restriction) => {
            let permutations = design.create_permutations(restriction);
            let observed = (observed, restriction.count_arrangements(&codes, &permutations));
            permutations.test_statistic(observed, 32, observer, |batch| {
                Ok(batch.iter().map(compute_correlation).collect())
            })?
        }
    };
    Ok(Protest { sum_of_squares: 1.0 - observed.powi(2), correlation })
}

fn normalise_points(points: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
    let points = centre_columns(points);
    match points.fold(0.0, |sum, x| sum + x * x).sqrt() {
        0.0 => Err(Error::NoVariation(ConstantInput::Points)),
        norm if norm.is_finite() => Ok(points / norm),
        _ => Err(Error::MissingValues),
    }
}
