//! Coarse versions of a sparse problem, in which one sample represents each group of neighbours.
//!
//! A random subsample of a sparse table loses many of the few pairs that link its clusters.
//! Representatives that cover all samples keep them.

use ndarray::{Array2, ArrayView2, Axis};
use ordinate_core::{Cancelled, Observer};
use ordinate_optim::{MISSING_CODE, Multiplicities, QuantizedDissimilarities, check_cancelled};

/// Selects representatives of the stored samples greedily: each time the sample with the largest
/// weighted squared dissimilarity to its nearest representative.
pub(crate) struct Coverage<'a> {
    quantized: &'a QuantizedDissimilarities<'a>,
    weights: Vec<f32>,
    /// The squared scaled dissimilarity of each code.
    squares: Vec<f32>,
    representatives: Vec<usize>,
    /// For each sample, the code to its nearest representative, and that one's index.
    nearest_codes: Vec<u16>,
    assignment: Vec<usize>,
    /// For each sample, its weighted squared dissimilarity to that representative.
    errors: Vec<f32>,
}

/// The problem of the representatives, each with the weight of its group.
pub(crate) struct CoarseLevel<'a> {
    pub quantized: QuantizedDissimilarities<'a>,
    /// The index of each stored sample's representative.
    assignment: Vec<usize>,
}

impl<'a> Coverage<'a> {
    pub fn new(quantized: &'a QuantizedDissimilarities) -> Self {
        let n = quantized.stored_count();
        let weights = Vec::from_iter(quantized.compute_weights(n).into_iter().map(|w| w as f32));
        let quantizer = quantized.quantizer();
        let codes = 0..=quantizer.saturation_code().unwrap_or(0);
        Self {
            quantized,
            errors: weights.clone(),
            weights,
            squares: codes
                .map(|code| quantizer.decode_scaled(code).max(0.0).powi(2) as f32)
                .collect(),
            representatives: Vec::new(),
            nearest_codes: vec![MISSING_CODE; n],
            assignment: vec![0; n],
        }
    }

    /// Returns the root mean square scaled dissimilarity of a sample to its representative.
    pub fn compute_rms_error(&self) -> f64 {
        let sum = |values: &[f32]| values.iter().map(|&x| f64::from(x.max(0.0))).sum::<f64>();
        (sum(&self.errors) / sum(&self.weights)).sqrt()
    }

    /// Selects representatives until there are `count`, which is at most the number of samples.
    pub fn extend_to(&mut self, count: usize, observer: &dyn Observer) -> Result<(), Cancelled> {
        let mut codes = vec![0; self.weights.len()];
        for index in self.representatives.len()..count {
            check_cancelled(observer)?;
            // Non-negative floats are ordered like their bits, whose maximum is vectorized.
            let max_bits = self.errors.iter().map(|error| error.to_bits() as i32).max();
            let is_max = |error: &f32| Some(error.to_bits() as i32) == max_bits;
            let sample = self.errors.iter().position(is_max).expect("at least one sample");
            self.quantized.copy_row(sample, &mut codes);
            self.representatives.push(sample);
            for (i, (&code, nearest)) in codes.iter().zip(&mut self.nearest_codes).enumerate() {
                if code < *nearest {
                    (*nearest, self.assignment[i]) = (code, index);
                    self.errors[i] =
                        self.weights[i] * self.squares.get(usize::from(code)).unwrap_or(&1.0);
                }
            }
            (self.nearest_codes[sample], self.assignment[sample], self.errors[sample]) =
                (0, index, -1.0);
        }
        Ok(())
    }

    pub fn create_level(&self) -> CoarseLevel<'a> {
        let mut counts = vec![0; self.representatives.len()];
        // A sample that overlaps with no representative is like none of them.
        let is_covered = |&i: &usize| usize::from(self.nearest_codes[i]) + 1 < self.squares.len();
        for i in (0..self.weights.len()).filter(is_covered) {
            counts[self.assignment[i]] += self.weights[i] as u32;
        }
        let multiplicities = Multiplicities { counts, priorities: Vec::new() };
        CoarseLevel {
            quantized: self
                .quantized
                .select_samples(&self.representatives)
                .with_multiplicities(Some(multiplicities)),
            assignment: self.assignment.clone(),
        }
    }
}

impl CoarseLevel<'_> {
    /// Returns a row for each stored sample: that of its representative in `points`.
    pub fn expand_points(&self, points: ArrayView2<f64>) -> Array2<f64> {
        points.select(Axis(0), &self.assignment).as_standard_layout().into_owned()
    }
}
