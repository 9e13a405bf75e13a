//! Text, figures and HTML pages of the results of `ordinate-analysis`. The crate touches no file.
//!
//! Advice that involves an option is a [`Remedy`](ordinate_core::Remedy), which the caller's
//! `format_setting` spells.
//!
//! ```
//! use ordinate_analysis::{AnalysisResult, Dataset, InputRequirement};
//! use ordinate_report::{TextOptions, render_ordination_svg, summarize};
//!
//! let survey = ordinate_simulate::simulate_survey();
//! let context = ordinate_core::ExecutionContext::default();
//! let data = Dataset::from_table(survey.table)?
//!     .with_metadata(survey.metadata)?
//!     .prepare(&Default::default(), InputRequirement::Nmds, &context)?;
//! let nmds = ordinate_analysis::nmds(&data, &Default::default(), &context)?;
//! let fit = ordinate_analysis::envfit(&data, &nmds.map, &Default::default(), &context)?;
//!
//! assert!(render_ordination_svg(&fit.into())?.contains("oxygen"));
//! let summary = summarize(&AnalysisResult::from(nmds), &TextOptions::default());
//! assert!(summary.to_string().contains("Stress 0.081"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analyses;
mod content;
mod figures;
mod files;
mod html;
mod methods;
mod notice;
mod phrasing;
mod provenance;
mod references;
mod selection;
mod studies;
mod summary;
mod table;
mod transformation;
mod warning;

pub use analyses::{
    describe_group_verdict, describe_matrix, describe_postprocessing, describe_recommendation,
};
pub use figures::*;
pub use files::{FILE_NAMES, FileWriter, render_files};
pub use html::{ReportOptions, render_combined_report};
pub use methods::{Methods, describe_methods};
pub use notice::Notice;
pub use ordinate_plot::palette::Colour;
pub use ordinate_plot::{EllipseKind, Figure, Spread};
pub use provenance::describe_provenance;
pub use summary::{Summary, TextOptions, summarize, summarize_data};
pub use warning::describe_warning;
