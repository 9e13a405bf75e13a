//! Global search for the nMDS configuration of lowest stress.
//!
//! The search is a multilevel multistart. Samples are shuffled once, so that every prefix is a
//! random subsample. Independent starts run in parallel on the base level: all samples, or a prefix
//! of a large problem. The best candidates are then refined on longer prefixes, up to all samples.
//! A degenerate solution triggers another search with bounded disparities. [`SearchPolicy`] holds
//! every threshold and effort limit.
//!
//! ```
//! use ordinate_core::{ExecutionContext, Triangle};
//! use ordinate_search::{InitialConfiguration, SearchOptions, run_nmds};
//!
//! // Squared distances on a 4 × 5 grid have a perfect non-metric fit in two dimensions.
//! let dissimilarities = Triangle::from_fn(20, |i, j| {
//!     ((i / 5).abs_diff(j / 5).pow(2) + (i % 5).abs_diff(j % 5).pow(2)) as f64
//! });
//! let (options, context) = (SearchOptions::default(), ExecutionContext::default());
//! let solution = run_nmds(&dissimilarities, &options, &InitialConfiguration::Pcoa, &context)?;
//! assert!(solution.fit.stress < 1e-5);
//! # Ok::<(), ordinate_search::SearchError>(())
//! ```

mod animation;
mod annealing;
mod basin_hopping;
mod chains;
mod clusters;
mod coarsening;
mod connectivity;
mod constraints;
mod degeneracy;
mod diagnosis;
mod error;
mod geodesic;
mod geometry;
mod grace_period;
mod group_relocation;
mod initialization;
mod multistart;
mod nmds;
mod optimizer;
mod options;
mod policy;
mod problem;
mod projection;
mod refinement;
mod relocation;
mod relocator;
mod sample_order;
mod scoring;
mod scree;
mod solution;
mod stability;
mod storage;

pub use animation::{Animation, Frame};
pub use error::{SearchError, ValueRange};
pub use nmds::{run_nmds, run_nmds_with_grace_period};
pub use options::{
    DegeneracyHandling, InitialConfiguration, SearchOptions, validate_randomization_count,
};
pub use ordinate_optim::ShepardPair;
pub use policy::SearchPolicy;
pub use projection::{Projection, project_samples};
pub use scoring::score_configuration;
pub use scree::{
    DimensionRecommendation, NullModel, Scree, ScreeDimension, ScreeReason, compute_scree,
    recommend_dimensions,
};
pub use solution::{
    DegeneracyDiagnosis, Fit, SearchRecord, Solution, Stability, StartKind, StartRecord,
};
pub use storage::estimate_memory;
