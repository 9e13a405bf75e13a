//! Agglomerative clustering.

mod agglomerate;
mod merge;
mod quality;
mod single;
mod tree;

pub use merge::Merge;
pub use quality::{Silhouette, compute_cophenetic_correlation, compute_silhouettes};
pub use tree::{Linkage, Tree};
