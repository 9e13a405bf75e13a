//! Reads community tables, dissimilarities and metadata, and writes CSV and QIIME 2's
//! `ordination.txt`.
//!
//! Bytes are unpacked and decoded (`source`), text is split into rows (`grid`) under a header
//! (`sheet`), a module of `layout` interprets the rows, and the result is joined with its metadata
//! and validated (`read`). An ambiguous file is refused, with remedies that were verified by
//! reading it again.
//!
//! ```
//! use ordinate_core::ExecutionContext;
//! use ordinate_io::{Data, ReadOptions, read_bytes};
//!
//! let text = "plot;Carex;Juncus\n007;1,5;0\n008;2;4\n";
//! let (options, context) = (ReadOptions::default(), ExecutionContext::default());
//! let input = context.install(|| read_bytes("plots.csv", text.into(), &options, &context))?;
//! let Data::Table(table) = input.data else { unreachable!() };
//! assert_eq!(table.sample_ids(), ["007", "008"]);
//! assert_eq!(table.to_dense(), [1.5, 0.0, 2.0, 4.0]);
//! # Ok::<(), ordinate_io::ReadError>(())
//! ```

mod advice;
mod binary;
mod block;
mod codes;
mod coordinates;
mod decimal_detection;
mod draft;
mod effort;
mod error;
mod grid;
mod header;
mod headings;
mod input;
mod interner;
mod layout;
pub mod limits;
mod lineage;
mod metadata;
mod name_patterns;
mod names;
mod number;
mod options;
mod read;
mod records;
mod resources;
mod sheet;
mod source;
mod spelling;
mod state;
mod taxa;
mod taxonomy;
mod text;
mod variables;
mod write;

pub use coordinates::{Coordinates, read_coordinates};
pub use error::*;
pub use input::{Data, Input};
pub use metadata::{Joined, MetadataFile, read_metadata};
pub use options::{CoverScale, Decimal, DuplicateTaxa, Expect, InputKind, ReadOptions, Recoding};
pub use read::{read, read_bytes, read_joined};
pub use taxonomy::{read_newick, read_taxonomy};
pub use write::{
    CsvWriter, MatrixFormat, Ordination, Scores, write_matrix, write_ordination, write_table,
};
