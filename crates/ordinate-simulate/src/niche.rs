//! The Gaussian response of a taxon to two gradients.

use ordinate_core::SeededRng;

use crate::variates::sample_normal;

/// A position on the latent gradients.
pub type Position = [f64; 2];

pub struct Niche {
    pub optimum: Position,
    /// The standard deviation of the response.
    pub tolerance: f64,
    /// The median abundance at the optimum.
    pub peak: f64,
}

impl Niche {
    /// The abundance at `position`, with log-normal noise of standard deviation `noise_sd`.
    pub fn sample_abundance(&self, position: Position, noise_sd: f64, rng: &mut SeededRng) -> f64 {
        let [x, y] = [0, 1].map(|axis| (position[axis] - self.optimum[axis]) / self.tolerance);
        let exponent = (x * x + y * y) / 2.0;
        // Far from its optimum a taxon is absent, and no variate is drawn.
        if exponent > 12.0 {
            0.0
        } else {
            self.peak * (noise_sd * sample_normal(rng) - exponent).exp()
        }
    }
}
