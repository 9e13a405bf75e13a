//! The frames of the best start, in the orientation and scale of the site scores.

use ndarray::{Array2, Axis};
use ordinate_analysis::Nmds;
use ordinate_linalg::{Scaling, fit_procrustes, reserve_workspace};
use serde::Serialize;

use super::encoding::{encode_floats, encode_integers};

#[derive(Default, Serialize)]
pub struct EmbeddedAnimation {
    /// The samples that each frame has.
    samples: String,
    frames: Vec<EmbeddedFrame>,
}

#[derive(Serialize)]
struct EmbeddedFrame {
    iteration: usize,
    stress: f32,
    /// For each axis.
    scores: Vec<String>,
}

impl EmbeddedAnimation {
    /// Returns `None` if the result has no valid frames.
    pub fn new(nmds: &Nmds) -> Option<Self> {
        let (animation, points) = (&nmds.run.animation, &nmds.map.points);
        let is_valid = animation.sample_indices.iter().all(|&index| index < points.nrows());
        if animation.frames.is_empty() || !is_valid {
            return None;
        }
        reserve_workspace().ok()?;
        let target = points.select(Axis(0), &animation.sample_indices);
        let centroid = target.mean_axis(Axis(0))?;
        let target_norm = compute_norm(&(&target - &centroid));
        let frames = animation.frames.iter().map(|frame| {
            let coordinates = frame.coordinates.iter().map(|&value| f64::from(value)).collect();
            let moving = Array2::from_shape_vec(target.dim(), coordinates).ok()?;
            // A least-squares scale would shrink a random configuration to a point.
            let rotated = fit_procrustes(target.view(), moving.view(), Scaling::None).rotated;
            let scale = target_norm / compute_norm(&rotated).max(1.0);
            let fitted = rotated * scale + &centroid;
            let scores = fitted.columns().into_iter().map(encode_floats).collect();
            Some(EmbeddedFrame { iteration: frame.iteration, stress: frame.stress, scores })
        });
        Some(Self {
            samples: encode_integers(animation.sample_indices.iter().copied()),
            frames: frames.collect::<Option<_>>()?,
        })
    }

    /// Estimates the length of the JSON.
    pub fn estimate_bytes(&self) -> usize {
        self.frames.iter().flat_map(|frame| &frame.scores).map(String::len).sum()
    }
}

fn compute_norm(points: &Array2<f64>) -> f64 {
    points.fold(0.0, |sum, value| sum + value * value).sqrt()
}
