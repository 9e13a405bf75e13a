//! Stress under any criterion, in `f64`, with the pairs in exact rank order.

mod ranking;
mod regression;
mod stress;
#[cfg(test)]
mod tests;

pub use ranking::RankedDissimilarities;
pub use stress::ExactStress;
