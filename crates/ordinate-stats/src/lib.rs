//! Eigenvector ordinations, clustering, permutation tests and the geometry of a configuration.
//!
//! Functions take samples by index and know no ids. Every test takes a [`PermutationDesign`],
//! selects the permutation scheme that is valid for what it tests, and returns a [`TestOutcome`].
//! No result depends on the number of threads.

mod adjust;
mod bioenv;
mod cluster;
mod comparison;
mod configuration;
pub mod design;
mod error;
mod grouping;
mod groups;
mod indval;
mod linear_test;
mod mantel;
pub mod model_matrix;
mod moments;
mod pair_sums;
mod pca;
mod pcoa;
mod permanova;
mod permuted_sums;
mod points;
mod ranks;
mod variation;

pub use adjust::Adjustment;
pub use bioenv::{
    Bioenv, BioenvOptions, MAX_EXHAUSTIVE_SUBSETS, SubsetSearch, VariableSubset, compute_bioenv,
};
pub use cluster::{
    Linkage, Merge, Silhouette, Tree, compute_cophenetic_correlation, compute_silhouettes,
};
pub use comparison::{Comparison, MAX_COMPARED_GROUPS};
pub use configuration::*;
pub use design::{
    Approximation, PermutationDesign, PermutedData, Scheme, TestOutcome, TestedStatistic, Unit,
    Untestable,
};
pub use error::{
    ConstantInput, Error, RotationError, check_cancelled, check_finite, check_min_samples,
    check_sample_count,
};
pub use grouping::Groups;
pub use groups::{
    Anosim, Centre, Contrast, Contribution, Dispersion, DispersionOptions, DispersionPair, Mrpp,
    SimperTies, Weighting, compute_anosim, compute_dispersion, compute_mrpp,
    compute_pairwise_anosim, compute_simper,
};
pub use indval::{Indicator, Indval, IndvalOptions, MAX_GROUP_COMBINATIONS, compute_indval};
pub use mantel::{Correlation, MantelMatrix, compute_mantel};
pub use model_matrix::*;
pub use pair_sums::{compute_block_means, compute_within_squares};
pub use pca::{Pca, PcaScaling, compute_pca};
pub use pcoa::{Correction, Pcoa, PcoaOptions, compute_imaginary_axes, compute_pcoa};
pub use permanova::{
    By, Denominator, NamedFactor, PairwiseOptions, Permanova, PermanovaModel, PermanovaRow,
    compute_pairwise_permanova, compute_permanova,
};
pub use points::PointDistances;
pub use variation::{Variation, compute_f_ratio};
