//! Surfaces against vegan's, and the coverage of bootstrap regions.

mod region;
mod surface;
