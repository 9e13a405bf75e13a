//! The current format: the fields, files and archive members of each kind of result.

mod cluster;
mod constrained;
mod contents;
mod data;
mod describe;
mod diversity;
mod envfit;
mod nmds;
mod ordination;
mod registry;
mod rows;
mod scree;
mod significance;
mod validation;
mod writer;

pub(crate) use cluster::read_tree;
pub(crate) use contents::{Contents, Storable};
pub(crate) use data::{ContentRecord, DataRecord, VariableRecord, restore_data};
pub(crate) use nmds::read_shepard;
pub(crate) use ordination::{OrdinationRecord, restore_ordination};
pub(crate) use registry::{list_file_names, read_result, store_result, validate_result};
pub(crate) use scree::ScreeRecord;
pub(crate) use significance::read_procrustes_points;
pub(crate) use validation::check_length;
pub use writer::{ColumnValues, ResultColumn, ResultTable};
