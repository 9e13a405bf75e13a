use ndarray::{Array1, Array2, ArrayView1, ArrayView2};
use ordinate_core::Table;

/// Computes species scores, taxa × axes: the mean position of each taxon's samples, weighted by
/// its abundance (vegan's `wascores`). `expand` undoes the shrinkage of averaging, so that taxa and
/// samples have the same weighted variance on each axis.
///
/// Only positive cells count. A taxon without any has NaN scores.
///
/// # Panics
/// If there is not a point for each sample.
pub fn compute_weighted_averages(
    points: ArrayView2<f64>,
    table: &Table,
    expand: bool,
) -> Array2<f64> {
    assert_eq!(points.nrows(), table.sample_count(), "a point for each sample");
    let iter_positive_cells = |i: usize| table.row(i).iter().filter(|&(_, value)| value > 0.0);
    let mut sample_totals = vec![0.0; points.nrows()];
    let mut taxon_totals = vec![0.0; table.taxa().len()];
    for (i, total) in sample_totals.iter_mut().enumerate() {
        for (taxon, value) in iter_positive_cells(i) {
            *total += value;
            taxon_totals[taxon] += value;
        }
    }
    let mut scores = Array2::zeros((taxon_totals.len(), points.ncols()));
    for (axis, mut scores) in points.columns().into_iter().zip(scores.columns_mut()) {
        let mut sums = vec![0.0; taxon_totals.len()];
        for (i, position) in axis.iter().enumerate() {
            iter_positive_cells(i).for_each(|(taxon, value)| sums[taxon] += value * position);
        }
        scores.assign(&Array1::from_iter(sums.iter().zip(&taxon_totals).map(|(sum, t)| sum / t)));
        let (centre, variance) = compute_weighted_moments(scores.view(), &taxon_totals);
        let shrinkage = variance / compute_weighted_moments(axis, &sample_totals).1;
        // If all scores coincide, their variance is rounding error.
        if expand && shrinkage > 1e-20 {
            scores.mapv_inplace(|score| centre + (score - centre) / shrinkage.sqrt());
        }
    }
    scores
}

/// Computes the weighted mean and variance.
fn compute_weighted_moments(values: ArrayView1<f64>, weights: &[f64]) -> (f64, f64) {
    let total: f64 = weights.iter().sum();
    let iter_weighted = || values.iter().zip(weights).filter(|&(_, &weight)| weight > 0.0);
    let mean = iter_weighted().map(|(value, weight)| value * weight).sum::<f64>() / total;
    (
        mean,
        iter_weighted().map(|(value, weight)| (value - mean).powi(2) * weight).sum::<f64>() / total,
    )
}
