//! Non-metric multidimensional scaling (nMDS) of community tables, and the analyses around it.
//!
//! [`nmds()`] takes an [`Input`] and returns an [`Analysis`], which holds the numbers, formats a
//! summary and saves a result directory.
//!
//! ```
//! use ordinate::{Analysis, Input, NmdsOptions, Silent};
//!
//! let input = Input::file("../../examples/survey.csv");
//! let result = ordinate::nmds(input, NmdsOptions::default(), &Silent)?;
//! assert!(result.fit.stress < 0.2);
//! assert_eq!(result.map.points.dim(), (120, 2));
//! println!("{}", result.summary());
//! # let directory = tempfile::tempdir()?;
//! result.save(&directory)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Table`] in memory serves as well as a file, and an [`Observer`] receives the progress of a
//! job and may cancel it:
//!
//! ```
//! use ordinate::{NmdsOptions, Observer, Progress, Table};
//!
//! struct Log;
//! impl Observer for Log {
//!     fn progress(&self, progress: Progress<'_>) {
//!         eprintln!("{}: {:.0}%", progress.stage, 100.0 * progress.fraction);
//!     }
//! }
//!
//! let names = |text: &str| text.split(' ').map(String::from).collect();
//! let counts = [9., 1., 0., 7., 4., 1., 3., 8., 2., 1., 6., 5., 0., 2., 9., 4., 1., 6.];
//! let table = Table::from_dense(names("a b c d e f"), names("mayfly snail leech"), &counts);
//! let result = ordinate::nmds(table, NmdsOptions::default(), &Log)?;
//! assert_eq!(result.map.species.unwrap().names, ["mayfly", "snail", "leech"]);
//! # Ok::<(), ordinate::Error>(())
//! ```
//!
//! Every analysis is a function of a [`PreparedDataset`], its options and an [`ExecutionContext`].
//! Nothing needs the disk, and several analyses can share one set of dissimilarities:
//!
//! ```
//! use ordinate::{
//!     BorrowedTable, CompressedArrays, Dataset, EnvfitOptions, ExecutionContext, Factor,
//!     InputRequirement, Metadata, PermanovaOptions, Variable,
//! };
//!
//! let names = |text: &str| text.split(' ').map(String::from).collect::<Vec<_>>();
//! let sparse = CompressedArrays {
//!     offsets: &[0, 2, 4, 7, 9, 11, 13, 16, 18],
//!     indices: &[0, 1, 0, 1, 0, 1, 2, 0, 2, 1, 3, 2, 3, 1, 2, 3, 2, 3],
//!     values: &[9., 2., 7., 4., 8., 3., 1., 6., 2., 1., 7., 4., 8., 1., 5., 6., 7., 3.],
//! };
//! let table = BorrowedTable::from_csr(names("a b c d e f g h"), names("w x y z"), sparse)?;
//! let zone = Factor::new(names("upper lower"), (0..8).map(|i| Some(i / 4)).collect()).unwrap();
//! let metadata = Metadata::from_iter([
//!     Variable::from_factor("zone", zone),
//!     Variable::from_numbers("depth", [0.2, 0.3, 0.5, 0.6, 1.4, 1.9, 1.2, 1.6]),
//! ]);
//!
//! let context = ExecutionContext::default().with_thread_count(2)?;
//! let data = Dataset::from_table(table)?.with_metadata(metadata)?;
//! let data = data.prepare(&Default::default(), InputRequirement::Nmds, &context)?;
//! data.store_dissimilarities(&context)?;
//!
//! let nmds = ordinate::analysis::nmds(&data, &Default::default(), &context)?;
//! let model = PermanovaOptions { terms: "zone".into(), ..Default::default() };
//! let test = ordinate::permanova(&data, &model, &context)?;
//! assert!(test.statistics.rows[0].outcome.p.unwrap() < 0.05);
//!
//! let fit = ordinate::envfit(&data, &nmds.map, &EnvfitOptions::default(), &context)?;
//! assert!(ordinate::render_ordination_svg(&fit.into())?.contains("depth"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! No result depends on the number of threads, and the library changes no process-wide state.

mod columns;
mod error;
mod input;
mod output;
mod source;
mod taxa;

pub use columns::write_columns;
pub use error::{Error, Result};
pub use input::Input;
pub use output::{Analysis, SaveOptions, save, select_matrix_format, write_distances, write_table};
pub use source::Source;

pub use ordinate_analysis::*;
pub use ordinate_core::{
    CompressedArrays, CondensedMatrix, Diagnostic, Dissimilarities, ExecutionContext, Factor,
    LimitSource, MemoryBudget, Metadata, Observer, Progress, Remedy, Setting, SettingValue, Silent,
    Table as BorrowedTable, TableBuilder, Taxonomy, Triangle, Values, Variable,
};
pub use ordinate_distance::{GowerOptions, Index, Margin, PathMethod, Rarefaction, Step};
pub use ordinate_io::{
    CoverScale, Decimal, DuplicateTaxa, InputKind, MatrixFormat, ReadOptions, Recoding,
};
pub use ordinate_linalg::{Scaling as ProcrustesScaling, install_openblas_startup_hook};
pub use ordinate_optim::{
    ConvergenceCriteria, Model, StressCriterion, StressFormula, Ties, VariantNames,
};
pub use ordinate_phylogeny::Tree;
pub use ordinate_plot::Page;
pub use ordinate_report::*;
pub use ordinate_search::{DegeneracyHandling, SearchOptions};
pub use ordinate_store::{Destination, OutputPolicy, ResultDirectory, Saved};
pub use {
    ndarray, ordinate_analysis as analysis, ordinate_search as search, ordinate_stats as stats,
    ordinate_store as store,
};

/// A community table that owns its cells.
pub type Table = ordinate_core::Table<'static>;
/// The options of [`nmds()`].
pub type NmdsOptions = ordinate_analysis::NmdsOptions<'static>;
/// The result of [`nmds()`].
pub type Nmds = ordinate_analysis::Nmds<'static>;

/// Reads and prepares `input`, and runs [`analysis::nmds`] on it.
///
/// The job runs on the caller's rayon pool if it is called from one, and otherwise on a pool of its
/// own. If `observer` cancels once there is a configuration, the result is the best so far.
pub fn nmds(
    input: impl Into<Input>,
    options: NmdsOptions,
    observer: &dyn Observer,
) -> Result<Nmds> {
    let (input, context) = (input.into(), ExecutionContext::new(observer));
    context.install(|| {
        let data = input.prepare(InputRequirement::Nmds, &context)?;
        Ok(analysis::nmds(&data, &options, &context)?)
    })
}
