//! Integration tests of the search.

mod cancellation;
mod degeneracy;
mod multilevel;
mod scree;
mod single_level;
mod stability;
mod support;
mod validation;
