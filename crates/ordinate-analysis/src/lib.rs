//! Data preparation and every analysis of `ordinate`, on values in memory.
//!
//! A [`Dataset`] is validated input. [`Dataset::prepare`] selects and transforms it, and gives a
//! [`PreparedDataset`] that any number of analyses can share. Each analysis is one function of the
//! data, an options type and an [`ExecutionContext`](ordinate_core::ExecutionContext).
//!
//! ```
//! use ordinate_analysis::{Dataset, InputRequirement, NmdsOptions, PermanovaOptions};
//! use ordinate_core::ExecutionContext;
//!
//! let survey = ordinate_simulate::simulate_survey();
//! let context = ExecutionContext::default();
//! let data = Dataset::from_table(survey.table)?
//!     .with_metadata(survey.metadata)?
//!     .prepare(&Default::default(), InputRequirement::Nmds, &context)?;
//! data.store_dissimilarities(&context)?;
//!
//! let nmds = ordinate_analysis::nmds(&data, &NmdsOptions::default(), &context)?;
//! assert!(nmds.fit.stress < 0.2);
//!
//! let mut options = PermanovaOptions { terms: "habitat".into(), ..Default::default() };
//! options.permutations.plots = Some("site".into());
//! let test = ordinate_analysis::permanova(&data, &options, &context)?;
//! assert_eq!(test.statistics.rows[0].outcome.p, Some(0.001));
//! # Ok::<(), ordinate_analysis::Error>(())
//! ```

mod caveats;
mod cluster;
mod dataset;
mod describe;
mod diversity;
mod eigen;
mod error;
mod layers;
mod nmds;
mod ordination;
mod project;
mod provenance;
mod resources;
mod result;
mod scree;
mod significance;
mod tiles;
mod warning;

pub use cluster::*;
pub use dataset::*;
pub use describe::*;
pub use diversity::*;
pub use eigen::*;
pub use error::*;
pub use layers::*;
pub use nmds::*;
pub use ordination::*;
pub use project::*;
pub use provenance::*;
pub use resources::{InsufficientMemory, ProblemSize};
pub use result::*;
pub use scree::*;
pub use significance::*;
pub use warning::*;
