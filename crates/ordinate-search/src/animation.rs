//! Snapshots of a start's configuration during its minimization.

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use crate::geometry::compute_centroid;

/// The largest absolute value of a [`Frame`]'s coordinates.
const MAX_COORDINATE: f64 = 999.0;

/// The progress of the best start.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Animation {
    /// The samples on which the starts ran.
    pub sample_indices: Vec<usize>,
    /// The configuration at a few iterations, in order.
    pub frames: Vec<Frame>,
}

/// A configuration at low precision, in an arbitrary scale and orientation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// The number of completed iterations.
    pub iteration: usize,
    /// The objective's stress.
    pub stress: f32,
    /// Row-major, with one row for each of [`Animation::sample_indices`].
    pub coordinates: Vec<i16>,
}

impl Frame {
    /// Returns a frame for iterations 1 to 4, 6, 8, 12, 16, 24 and so on, up to 128.
    pub(crate) fn capture(iteration: usize, stress: f64, points: ArrayView2<f64>) -> Option<Self> {
        (iteration <= 128 && iteration >> iteration.trailing_zeros() <= 3).then(|| {
            let centred = &points - compute_centroid(points);
            let scale = MAX_COORDINATE / centred.fold(f64::MIN_POSITIVE, |max, x| x.abs().max(max));
            let coordinates = centred.iter().map(|x| (x * scale) as i16).collect();
            Self { iteration, stress: stress as f32, coordinates }
        })
    }
}
