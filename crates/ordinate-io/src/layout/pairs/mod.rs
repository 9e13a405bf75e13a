//! Distances and similarities between samples. The layouts differ only in where a pair is stored.

pub mod list;
mod matrix;
pub mod phylip;
mod reversal;
pub mod square;
mod symmetry;

pub use matrix::read_condensed;
