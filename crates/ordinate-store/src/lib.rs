//! The result directories of `ordinate`, and the rule for what a run may replace.
//!
//! [`save`] writes any [`AnalysisResult`](ordinate_analysis::AnalysisResult), and
//! [`ResultDirectory::load`] returns it with the same type and values. Every write is atomic and
//! subject to an [`OutputPolicy`].
//!
//! ```
//! use ordinate_analysis::{Dataset, InputRequirement, PcoaOptions};
//! use ordinate_store::{Attachments, OutputPolicy, ResultDirectory};
//!
//! let context = ordinate_core::ExecutionContext::default();
//! let data = Dataset::from_table(ordinate_simulate::simulate_survey().table)?
//!     .prepare(&Default::default(), InputRequirement::Dissimilarities, &context)?;
//! let result = ordinate_analysis::pcoa(&data, &PcoaOptions::default(), &context)?.into();
//!
//! let directory = tempfile::tempdir()?;
//! let (destination, policy) = (directory.path().into(), OutputPolicy::new("pcoa"));
//! ordinate_store::save(&result, Attachments::default(), &destination, &policy, &context)?;
//!
//! let loaded = ResultDirectory::open(&directory)?.load(&context)?;
//! assert_eq!(loaded.ordination(), result.ordination());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod archive;
mod attachments;
mod directory;
mod error;
mod file;
mod format;
mod header;
mod layout;
mod migration;
mod policy;
mod save;
mod staging;

pub use attachments::{Attachments, OutputFile};
pub use directory::ResultDirectory;
pub use error::{Error, Result};
pub use file::{claim_file, write_file};
pub use format::{ColumnValues, ResultColumn, ResultTable};
pub use header::{FORMAT_VERSION, Header};
pub use layout::{Destination, get_directory_path, is_result_path};
pub use policy::OutputPolicy;
pub use save::{Saved, collect_fields, collect_tables, get_stem, save};
