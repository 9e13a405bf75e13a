//! Checks against the values that R and vegan give on the textbook tables.

mod configuration;
mod fixtures;
mod ordination;
mod selection;
mod significance;
mod surface;
