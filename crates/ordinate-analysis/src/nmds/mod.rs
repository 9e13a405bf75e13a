//! Non-metric multidimensional scaling: vegan's `metaMDS`, and `MDSrotate`.

mod group_tests;
mod initialization;
mod options;
mod postprocessing;
mod result;
mod rotation;
mod search;

pub use group_tests::{GroupStatistics, GroupTests};
pub use options::{AxisScaling, AxisUnit, InitialCoordinates, NmdsOptions};
pub use result::{FitStatistics, Nmds, PostprocessingStep, SearchRun, SpeciesSource};
pub use rotation::rotate;
pub use search::nmds;
pub(crate) use search::{check_search, name_unlinked_samples};
