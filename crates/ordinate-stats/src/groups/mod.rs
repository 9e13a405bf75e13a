//! Tests of one grouping of the samples.

mod anosim;
mod cauchy;
mod centres;
mod contributions;
mod dispersion;
mod mrpp;
mod rank_slabs;
mod rank_sums;
mod simper;
mod within_test;

pub use anosim::{Anosim, compute_anosim, compute_pairwise_anosim};
pub use centres::Centre;
pub use dispersion::{Dispersion, DispersionOptions, DispersionPair, compute_dispersion};
pub use mrpp::{Mrpp, Weighting, compute_mrpp};
pub use simper::{Contrast, Contribution, SimperTies, compute_simper};
