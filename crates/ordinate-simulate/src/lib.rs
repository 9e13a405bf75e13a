//! Simulated community tables for examples, tests and benchmarks.
//!
//! Each taxon has a Gaussian response to latent gradients, and each sample a position on them.
//! A table depends only on its shape, size and seed.
//!
//! ```
//! use ordinate_simulate::{Shape, simulate_community};
//!
//! let community = simulate_community(Shape::TwoGradients, 40, 1);
//! assert_eq!(community.table.sample_count(), 40);
//! assert!(community.metadata.get("group").is_some());
//! ```

mod community;
mod niche;
mod shape;
mod survey;
mod variates;

pub use community::Community;
pub use shape::{Shape, simulate_community};
pub use survey::simulate_survey;
