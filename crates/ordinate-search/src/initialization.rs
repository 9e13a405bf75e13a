//! Initial configurations.

use ndarray::{Array2, ArrayView2, Axis, s};
use ordinate_core::{Cancelled, Dissimilarities, SeededRng, Triangle};
use ordinate_linalg::{compute_principal_coordinates, rotate_to_principal_axes};
use ordinate_optim::{DisparityTargets, TerminationReason};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::optimizer::{Configuration, Optimizer, Tolerance};
use crate::policy::SearchPolicy;

impl Optimizer<'_> {
    /// Draws coordinates uniformly from a cube.
    pub fn initialize_uniformly(&self, sample_count: usize, rng: &mut SeededRng) -> Configuration {
        let shape = (sample_count, self.options.k);
        self.create_configuration(Array2::from_shape_simple_fn(shape, || {
            rng.random_range(-1.0..1.0)
        }))
    }

    /// Optimizes random landmarks from uniform coordinates and inserts the other samples, which is
    /// far cheaper than optimizing all samples from uniform coordinates.
    pub fn initialize_from_landmarks(
        &self,
        sample_count: usize,
        rng: &mut SeededRng,
    ) -> Result<Configuration, Cancelled> {
        let landmark_count = (SearchPolicy::LANDMARKS_PER_DIMENSION * self.options.k)
            .max(SearchPolicy::MIN_LANDMARKS);
        if sample_count < SearchPolicy::MIN_SAMPLES_PER_LANDMARK * landmark_count {
            return Ok(self.initialize_uniformly(sample_count, rng));
        }
        let mut sample_indices: Vec<usize> = (0..sample_count).collect();
        sample_indices.shuffle(rng);
        let (landmark_indices, other_indices) = sample_indices.split_at(landmark_count);
        let quantized = self.quantized.select_samples(landmark_indices);
        let optimizer = Optimizer { quantized: &quantized, ..*self };
        let mut landmarks = optimizer.initialize_uniformly(landmark_count, rng);
        optimizer.optimize_with_relocation(&mut landmarks, Tolerance::Coarse, rng)?;
        let locator = optimizer
            .create_locator(&landmarks, landmark_count)
            .with_candidates(SearchPolicy::LANDMARK_CANDIDATE_POSITIONS, rng);

        let mut points = Array2::zeros((sample_count, self.options.k));
        for (&i, point) in landmark_indices.iter().zip(landmarks.points.rows()) {
            points.row_mut(i).assign(&point);
        }
        let mut targets = DisparityTargets::default();
        for &i in other_indices {
            locator.load_targets(&mut targets, |codes| {
                codes
                    .iter_mut()
                    .zip(landmark_indices)
                    .for_each(|(code, &j)| *code = self.quantized.get_code(i, j));
            });
            points.row_mut(i).assign(&locator.find_initial_position(&mut targets).point);
        }
        Ok(Configuration {
            points,
            termination: TerminationReason::Converged,
            trace: Vec::new(),
            ..landmarks
        })
    }

    /// Shuffles the caller's `points`, rotates them to principal axes, and truncates or pads them
    /// to `k` columns.
    pub fn conform_coordinates(&self, points: ArrayView2<f64>, rng: &mut SeededRng) -> Array2<f64> {
        let rotated = rotate_to_principal_axes(self.problem.shuffle_rows(points).view());
        let common_columns = s![.., ..rotated.ncols().min(self.options.k)];
        let mut resized = Array2::zeros((rotated.nrows(), self.options.k));
        resized.slice_mut(common_columns).assign(&rotated.slice(common_columns));
        jitter_constant_axes(resized, rng)
    }
}

/// Returns `k` principal coordinates, with the mean imputed for missing dissimilarities.
pub(crate) fn compute_pcoa_start(
    triangle: &Triangle,
    k: usize,
    rng: &mut SeededRng,
) -> Array2<f64> {
    let observed = triangle.values().iter().filter(|value| !value.is_nan());
    let observed_count = observed.clone().count();
    let points = if observed_count == triangle.values().len() {
        compute_principal_coordinates(triangle, k)
    } else {
        let mean = observed.sum::<f64>() / observed_count.max(1) as f64;
        let imputed =
            triangle.values().iter().map(|&value| if value.is_nan() { mean } else { value });
        compute_principal_coordinates(&Triangle::new(triangle.sample_count(), imputed.collect()), k)
    };
    jitter_constant_axes(points, rng)
}

/// Adds noise to each constant axis, along which the gradient would remain zero.
pub(crate) fn jitter_constant_axes(mut points: Array2<f64>, rng: &mut SeededRng) -> Array2<f64> {
    let deviations = points.std_axis(Axis(0), 0.0);
    let max_deviation = deviations.fold(0.0, |a: f64, &b| a.max(b));
    let amplitude =
        if max_deviation > 0.0 { SearchPolicy::CONSTANT_AXIS_JITTER * max_deviation } else { 1.0 };
    for (mut column, deviation) in points.columns_mut().into_iter().zip(deviations) {
        if deviation <= SearchPolicy::CONSTANT_AXIS_TOLERANCE * max_deviation {
            column.iter_mut().for_each(|x| *x += rng.random_range(-amplitude..amplitude));
        }
    }
    points
}
