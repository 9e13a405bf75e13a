//! Limits on the input.

/// Sums of squares neither overflow below this magnitude nor underflow above its reciprocal.
pub(crate) const MAX_MAGNITUDE: f64 = 1e100;

/// The maximum number of cells that an operation may store in place of zeros.
pub(crate) const MAX_DENSE_CELLS: usize = 250_000_000;

/// The rank of matrix completion (vegan's `ropt`), and so the minimum number of samples and taxa.
pub(crate) const IMPUTATION_RANK: usize = 3;

/// The maximum number of samples for step-across, which takes cubic time.
pub const MAX_STEP_ACROSS_SAMPLES: usize = 12_000;

/// The maximum total of a sample to rarefy. Log factorials of this size have an error of 1e-4.
pub(crate) const MAX_RAREFIED_TOTAL: f64 = 1e10;
