//! The types that every crate shares: tables, dissimilarities, metadata and the execution context.

mod condensed;
mod context;
mod diagnostic;
mod dissimilarities;
mod factor;
mod huge_pages;
mod memory;
mod metadata;
mod observer;
mod random;
mod read_note;
mod table;
mod table_import;
mod taxonomy;
pub mod text;
mod tiled;
mod triangle;
mod union_find;

pub use condensed::CondensedMatrix;
pub use context::{Cancelled, ExecutionContext};
pub use diagnostic::{Diagnostic, Remedy, Setting, SettingValue};
pub use dissimilarities::Dissimilarities;
pub use factor::Factor;
pub use huge_pages::{advise_huge_pages, allocate_zeroed};
pub use memory::{LimitSource, MemoryBudget, MemoryShortage};
pub use metadata::{Metadata, Values, Variable, find_name};
pub use observer::{Observer, Progress, Silent};
pub use random::{SeededRng, create_rng};
pub use read_note::*;
pub use table::{Row, Table, TableBuilder};
pub use table_import::{CompressedArrays, LayoutError};
pub use taxonomy::{Taxonomy, is_lineage};
pub use tiled::{Band, PassError, TileMemory, TiledDissimilarities};
pub use triangle::{Triangle, pair_count};
pub use union_find::find_root;
