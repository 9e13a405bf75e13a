//! Transformations of community tables and the dissimilarities between their samples.
//!
//! ```
//! use ordinate_core::{Table, Triangle};
//! use ordinate_distance::{Distance, Index, Step, transform_table};
//!
//! let split = |text: &str| text.split(' ').map(String::from).collect();
//! let (sample_ids, taxa) = (split("pond river"), split("mayfly snail"));
//! let table = Table::from_dense(sample_ids, taxa, &[9.0, 1.0, 0.0, 4.0]);
//! let distance = Distance::new(Index::Bray);
//! let transformed = transform_table(&table, &[Step::Sqrt], &distance)?.table;
//! let dissimilarities = Triangle::collect(&distance.prepare(&transformed)?);
//! assert_eq!(dissimilarities.get(0, 1), (3.0 + 1.0) / (4.0 + 2.0));
//! # Ok::<(), ordinate_distance::Error>(())
//! ```

mod average;
mod connectivity;
mod diversity;
mod error;
mod evaluator;
mod formula;
mod hypergeometric;
mod index;
mod kernel;
mod limits;
mod mixed;
mod optspace;
mod parse;
mod rarefaction;
mod richness;
mod step;
mod step_across;
mod summary;
mod transform;
mod validation;
mod whiten;

pub use average::average_dissimilarities;
pub use connectivity::{DisjointPairCount, count_disjoint_pairs, label_connected_components};
pub use diversity::{AlphaDiversity, compute_rarefied_richness, validate_abundances};
pub use error::{CellLocation, Error, Operation};
pub use evaluator::{BranchNormalization, DissimilarityEvaluator};
pub use index::{Distance, Index, InputDomain};
pub use limits::MAX_STEP_ACROSS_SAMPLES;
pub use mixed::{GowerOptions, MixedGower};
pub use parse::ParseError;
pub use rarefaction::{Rarefaction, validate_counts};
pub use step::{Margin, Step, ZeroHandling};
pub use step_across::{PathMethod, StepAcrossCriterion, StepAcrossOutput, step_across};
pub use transform::{
    TransformNote, TransformOutput, TransformPipeline, resolve_autotransform, transform_table,
    transform_table_with_observer,
};

#[cfg(test)]
mod tests;
