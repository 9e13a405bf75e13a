//! The subset of variables whose distances best correlate with the dissimilarities (Clarke and
//! Ainsworth 1993).

mod analysis;
mod correlator;
mod search;

pub use analysis::{Bioenv, BioenvOptions, SubsetSearch, VariableSubset, compute_bioenv};
pub use search::MAX_EXHAUSTIVE_SUBSETS;
