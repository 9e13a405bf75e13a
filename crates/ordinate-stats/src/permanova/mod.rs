//! Permutational multivariate analysis of variance with fixed and random terms.

mod analysis;
mod hypotheses;
mod model;
mod pairwise;
mod sample_level;
mod table;
mod terms;
mod unit_level;

pub use analysis::{Permanova, PermanovaRow, compute_permanova};
pub use model::{By, NamedFactor, PermanovaModel};
pub use pairwise::{PairwiseOptions, compute_pairwise_permanova};
pub use table::Denominator;
