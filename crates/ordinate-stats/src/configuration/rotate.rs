use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate, s};
use ordinate_core::Values;
use ordinate_linalg::{centre_columns, compute_eigenpairs, fix_signs, multiply_matrices};

use super::whiten::WhitenedPoints;
use crate::error::{Error, RotationError, check_min_samples, check_sample_count};

/// Computes the orthogonal matrix that aligns a configuration with variables (vegan's `MDSrotate`);
/// multiply the points by it from the right.
///
/// The first axis is the gradient of the first variable, the second variable lies in the
/// plane of the first two axes, and so on. A factor stands for its linear discriminants. The
/// remaining axes become principal components. Samples without a value are left out of that fit only.
pub fn compute_rotation(
    points: ArrayView2<f64>,
    variables: &[Values],
) -> Result<Array2<f64>, Error> {
    let axis_count = points.ncols();
    if variables.len() >= axis_count {
        return Err(RotationError::TooManyVariables {
            axis_count,
            variable_count: variables.len(),
        }
        .into());
    }
    let mut axes = Array2::zeros((axis_count, 0));
    for (index, variable) in variables.iter().enumerate() {
        let available_count = axis_count - axes.ncols() - (variables.len() - index);
        for direction in compute_directions(points, variable)?.into_iter().take(available_count) {
            let orthogonal = &direction - axes.dot(&direction.dot(&axes));
            let norm = orthogonal.dot(&orthogonal).sqrt();
            if norm < 1e-7 {
                return Err(RotationError::DependentDirection.into());
            }
            axes.push_column((orthogonal / norm).view()).expect("a value for each axis");
        }
    }
    let remaining_axes = compute_remaining_axes(points, &axes)?;
    Ok(concatenate![Axis(1), axes, remaining_axes])
}

/// Computes the principal axes of the points within the space that is orthogonal to `axes`.
fn compute_remaining_axes(
    points: ArrayView2<f64>,
    axes: &Array2<f64>,
) -> Result<Array2<f64>, Error> {
    let projection = compute_eigenpairs(axes.dot(&axes.t()).view())?;
    let complement = projection.vectors.slice(s![.., axes.ncols()..]);
    let scores = multiply_matrices(centre_columns(points).view(), complement);
    let mut remaining_axes = complement
        .dot(&compute_eigenpairs(multiply_matrices(scores.t(), scores.view()).view())?.vectors);
    fix_signs(&mut remaining_axes);
    Ok(remaining_axes)
}

fn compute_directions(
    points: ArrayView2<f64>,
    variable: &Values,
) -> Result<Vec<Array1<f64>>, Error> {
    let values = match variable {
        Values::Numeric(values) => values.clone(),
        Values::Factor(factor) => {
            factor.codes().iter().map(|code| code.map_or(f64::NAN, |code| code as f64)).collect()
        }
    };
    check_sample_count(points.nrows(), values.len())?;
    let present_indices: Vec<usize> =
        (0..values.len()).filter(|&i| values[i].is_finite()).collect();
    check_min_samples(present_indices.len(), 3)?;
    let values: Array1<f64> = present_indices.iter().map(|&i| values[i]).collect();
    if values.iter().all(|&value| value == values[0]) {
        return Err(RotationError::ConstantVariable.into());
    }
    let whitened = WhitenedPoints::new(points.select(Axis(0), &present_indices).view())?;
    let coefficients = match variable {
        Values::Numeric(_) => (&values - values[0]).dot(&whitened.scores).insert_axis(Axis(1)),
        Values::Factor(factor) => {
            compute_discriminants(&whitened.scores, &values, factor.levels().len())?
        }
    };
    Ok(coefficients
        .columns()
        .into_iter()
        .map(|column| whitened.compute_direction(column))
        .collect())
}

/// On whitened scores, the discriminants are the principal axes of the groups' weighted means.
fn compute_discriminants(
    scores: &Array2<f64>,
    codes: &Array1<f64>,
    level_count: usize,
) -> Result<Array2<f64>, Error> {
    let mut sums = Array2::zeros((level_count, scores.ncols()));
    let mut sizes = Array2::<f64>::zeros((level_count, 1));
    for (point, &code) in scores.rows().into_iter().zip(codes) {
        sums.row_mut(code as usize).scaled_add(1.0, &point);
        sizes[(code as usize, 0)] += 1.0;
    }
    let means = sums / sizes.mapv(|size| size.max(1.0).sqrt());
    let between = compute_eigenpairs(means.t().dot(&means).view())?;
    let count = between.values.iter().take_while(|&&eigenvalue| eigenvalue > 1e-12).count();
    if count == 0 {
        return Err(RotationError::CoincidentCentroids.into());
    }
    let mut vectors = between.vectors.slice(s![.., ..count]).to_owned();
    fix_signs(&mut vectors);
    Ok(vectors)
}
