//! Study designs, the permutations that they allow, and the outcomes of tests.

mod arrangements;
mod outcome;
mod permutations;
mod restriction;

pub use arrangements::{Symmetry, ValueCodes};
pub use outcome::{
    Approximation, PermutedData, Scheme, TestOutcome, TestedStatistic, Unit, Untestable,
};
pub use permutations::PermutationDesign;
pub use permutations::{
    Batch, Permutations, TIE_TOLERANCE, compute_threshold, invert_permutation, is_extreme,
};
pub use restriction::{Restriction, ValidatedDesign};
