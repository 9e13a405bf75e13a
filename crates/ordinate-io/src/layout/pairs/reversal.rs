//! Detects similarities that are presented as distances.
//!
//! Double-centering distances of low-dimensional data gives a few large positive eigenvalues, which
//! are the axes of PCoA. Reversing the values negates the eigenvalues. The sign of their skewness,
//! tr(B³) / tr(B²)^1.5, therefore shows which way round the values fit an ordination.

use ordinate_core::{Dissimilarities, Triangle};

const MIN_SAMPLES: usize = 6;
const MAX_SAMPLES: usize = 80;

/// Whether the values fit an ordination far better as similarities than as distances.
pub fn fits_better_reversed(triangle: &Triangle) -> bool {
    let sample_count = triangle.sample_count();
    if sample_count < MIN_SAMPLES {
        return false;
    }
    let samples: Vec<usize> =
        (0..sample_count).step_by(sample_count.div_ceil(MAX_SAMPLES)).collect();
    let (n, size) = (samples.len(), samples.len() as f64);
    let mut cells: Vec<f64> =
        (0..n * n).map(|k| triangle.get(samples[k / n], samples[k % n])).collect();
    let known = || cells.iter().filter(|value| !value.is_nan());
    let mean = known().sum::<f64>() / (known().count() - n) as f64;
    cells.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = mean);
    // U-centering (Székely and Rizzo 2014) leaves out the diagonal, which reversal does not define.
    let row_sums: Vec<f64> = cells.chunks(n).map(|row| row.iter().sum()).collect();
    let offset = row_sums.iter().sum::<f64>() / ((size - 1.0) * (size - 2.0));
    for (k, value) in cells.iter_mut().enumerate().filter(|(k, _)| k / n != k % n) {
        *value = (row_sums[k / n] + row_sums[k % n]) / (size - 2.0) - offset - *value;
    }
    let row = |i: usize| &cells[i * n..][..n];
    let multiply = |i: usize, j: usize| row(i).iter().zip(row(j)).map(|(a, b)| a * b).sum::<f64>();
    let square_trace: f64 = (0..n).map(|i| multiply(i, i)).sum();
    let cube_trace: f64 = (0..n * n).map(|k| multiply(k / n, k % n) * cells[k]).sum();
    // The standard deviation of the skewness for values without structure.
    let noise = (24.0 / size.powi(3)).sqrt();
    let has_structure = square_trace.sqrt() > 1e-9 * mean.abs() * size;
    has_structure && cube_trace / square_trace.powf(1.5) < -(1.5 * noise).max(0.15)
}
