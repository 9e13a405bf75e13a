use ndarray::{Array1, Array2, ArrayView2, s};
use ordinate_core::{Dissimilarities, Observer, Silent, TiledDissimilarities, Triangle};
use rayon::prelude::*;

use crate::error::check_cancelled;
use crate::{
    Eigen, EigenSolverOptions, Error, Quadratic, compute_extreme_eigenpairs, fix_signs,
    multiply_triangle,
};

/// Gower's doubly centred matrix of −½ d², as an implicit linear operator.
pub struct Gower<'a> {
    dissimilarities: TiledDissimilarities<'a>,
    kernel: Quadratic,
    /// The constant added to every off-diagonal element before centring.
    offset: f64,
    /// The square roots of the samples' weights.
    sqrt_weights: Array1<f64>,
}

impl<'a> Gower<'a> {
    /// Creates the operator for uncorrected dissimilarities and equal weights.
    pub fn new(dissimilarities: impl Into<TiledDissimilarities<'a>>) -> Self {
        let dissimilarities = dissimilarities.into();
        let kernel = Quadratic { square: -0.5, linear: 0.0 };
        Self {
            sqrt_weights: Array1::ones(dissimilarities.sample_count()),
            dissimilarities,
            kernel,
            offset: 0.0,
        }
    }

    /// Gives each sample a positive weight.
    pub fn with_weights(self, weights: &[f64]) -> Self {
        Self { sqrt_weights: weights.iter().map(|weight| weight.sqrt()).collect(), ..self }
    }

    /// Adds `2 · constant` to every squared dissimilarity.
    pub fn with_lingoes_correction(self, constant: f64) -> Self {
        Self { offset: -constant, ..self }
    }

    /// Adds `constant` to every dissimilarity.
    pub fn with_cailliez_correction(self, constant: f64) -> Self {
        let kernel = Quadratic { square: -0.5, linear: -constant };
        Self { kernel, offset: -0.5 * constant * constant, ..self }
    }

    /// Multiplies each row of `vectors` by the matrix, in one pass.
    pub fn apply(
        &self,
        vectors: ArrayView2<f64>,
        observer: &dyn Observer,
    ) -> Result<Array2<f64>, Error> {
        let x = self.centre_vectors(vectors.to_owned()) * &self.sqrt_weights;
        let mut y = multiply_triangle(&self.dissimilarities, self.kernel, x.view(), observer)?;
        // Each row of `x` sums to zero, so a constant off the diagonal acts as its negative on it.
        y.scaled_add(-self.offset, &x);
        Ok(self.centre_vectors(y * &self.sqrt_weights))
    }

    /// Returns an n × n array whose lower triangle is that of the matrix.
    pub fn to_dense(&self, observer: &dyn Observer) -> Result<Array2<f64>, Error> {
        const BAND_ROW_COUNT: usize = 16;
        let (n, Quadratic { square, linear }) = (self.sqrt_weights.len(), self.kernel);
        let ((row_means, grand_mean), sqrt_weights) =
            (self.compute_row_means(observer)?, self.sqrt_weights.to_vec());
        let fill_row = |i: usize, row: &mut [f64], values: &[f64]| {
            let (shift, columns) = (grand_mean - row_means[i], row_means.iter().zip(&sqrt_weights));
            for ((cell, d), (mean, sqrt_weight)) in row.iter_mut().zip(values).zip(columns) {
                *cell = ((square * d + linear) * d + self.offset + shift - mean)
                    * sqrt_weights[i]
                    * sqrt_weight;
            }
            row[i] = (shift - row_means[i]) * sqrt_weights[i] * sqrt_weights[i];
        };
        let mut elements = vec![0.0; n * n];
        let bands = elements.par_chunks_mut(BAND_ROW_COUNT * n.max(1)).enumerate();
        bands.try_for_each(|(index, cells)| {
            let rows = index * BAND_ROW_COUNT..n.min((index + 1) * BAND_ROW_COUNT);
            self.dissimilarities.read_band(rows.clone(), |band| {
                rows.zip(cells.chunks_mut(n)).for_each(|(i, row)| fill_row(i, row, band.row(i)));
            });
            check_cancelled(observer)
        })?;
        Ok(Array2::from_shape_vec((n, n), elements).expect("a value for each cell"))
    }

    /// Computes the sum of all eigenvalues.
    pub fn compute_trace(&self, observer: &dyn Observer) -> Result<f64, Error> {
        let total_weight = self.sqrt_weights.dot(&self.sqrt_weights);
        if self.sqrt_weights.iter().any(|&weight| weight != 1.0) {
            return Ok(-self.compute_row_means(observer)?.1 * total_weight);
        }
        let [sum, squares] = self.dissimilarities.compute_sums(observer)?;
        let sum = self.kernel.square * squares + self.kernel.linear * sum;
        Ok(-2.0 * sum / total_weight - self.offset * (total_weight - 1.0))
    }

    /// Returns the weighted row means and grand mean before centring.
    fn compute_row_means(&self, observer: &dyn Observer) -> Result<(Vec<f64>, f64), Error> {
        let weights = self.sqrt_weights.mapv(|sqrt_weight| sqrt_weight * sqrt_weight);
        let (total, row) = (weights.sum(), weights.view().insert_axis(ndarray::Axis(0)));
        let sums = multiply_triangle(&self.dissimilarities, self.kernel, row, observer)?;
        let row_means = (&sums.row(0) + (total - &weights) * self.offset) / total;
        Ok((row_means.to_vec(), row_means.dot(&weights) / total))
    }

    /// Computes the coordinates on `k` axes from the leading eigenpairs. An axis whose eigenvalue
    /// is not positive is zero.
    pub fn compute_coordinates(&self, eigen: &Eigen, k: usize) -> Array2<f64> {
        let mut points = Array2::zeros((self.sqrt_weights.len(), k));
        let positive = eigen.values.iter().take_while(|&&value| value > 1e-10 * eigen.values[0]);
        for (axis, value) in positive.take(k).enumerate() {
            let scores = &eigen.vectors.column(axis) * value.sqrt() / &self.sqrt_weights;
            points.slice_mut(s![.., axis]).assign(&scores);
        }
        fix_signs(&mut points);
        points
    }

    fn centre_vectors(&self, mut vectors: Array2<f64>) -> Array2<f64> {
        let total = self.sqrt_weights.dot(&self.sqrt_weights);
        for mut vector in vectors.rows_mut() {
            let mean = vector.dot(&self.sqrt_weights) / total;
            vector.scaled_add(-mean, &self.sqrt_weights);
        }
        vectors
    }
}

/// Computes the first `axis_count` principal coordinates to a relative residual of 0.02, which
/// suffices for an initial nMDS configuration. Axes without a positive eigenvalue are zero.
pub fn try_compute_principal_coordinates(
    dissimilarities: &Triangle,
    axis_count: usize,
    observer: &dyn Observer,
) -> Result<Array2<f64>, Error> {
    let (sample_count, gower) = (dissimilarities.sample_count(), Gower::new(dissimilarities));
    if sample_count == 0 {
        return Ok(Array2::zeros((0, axis_count)));
    }
    let options = EigenSolverOptions {
        leading_count: axis_count,
        tolerance: 0.02,
        lowest_tolerance: f64::INFINITY,
    };
    let eigenpairs = compute_extreme_eigenpairs(sample_count, options, |vectors| {
        gower.apply(vectors, observer)
    })?;
    Ok(gower.compute_coordinates(&eigenpairs.leading, axis_count))
}

/// Like [`try_compute_principal_coordinates`], without cancellation. All axes are zero after an
/// error, such as a dissimilarity that is not finite.
pub fn compute_principal_coordinates(dissimilarities: &Triangle, axis_count: usize) -> Array2<f64> {
    try_compute_principal_coordinates(dissimilarities, axis_count, &Silent)
        .unwrap_or_else(|_| Array2::zeros((dissimilarities.sample_count(), axis_count)))
}
