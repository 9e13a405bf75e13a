//! From a caller's values to dissimilarities: the preparation that every analysis shares.

mod aggregation;
mod condition;
mod content;
mod dates;
mod lineages;
mod missing;
mod phylogeny;
mod preparation;
mod prepared;
mod preprocessing;
mod rarefaction;
mod selection;
mod sequencing;
mod source;

pub use content::{DistanceMatrix, SampleData, align_metadata};
pub use content::{count_occurrences, count_richness};
pub(crate) use content::{has_negatives, match_ids, sum_rows};
pub use missing::MissingPolicy;
pub use prepared::PreparedDataset;
pub use preprocessing::{
    CellType, InputRequirement, PreprocessingOptions, ResolvedPreprocessing, StepAcross,
};
pub use rarefaction::{RarefactionDepth, RarefactionOptions};
pub use selection::{MinOccurrence, Selection};
pub(crate) use sequencing::find_unequal_depths;
pub use source::{Dataset, Origin};
