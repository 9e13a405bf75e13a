//! Indicator values of taxa (Dufrêne and Legendre 1997; De Cáceres, Legendre and Moretti 2010).

mod analysis;
mod combinations;
mod kernel;

pub use analysis::{Indicator, Indval, IndvalOptions, compute_indval};
pub use combinations::MAX_GROUP_COMBINATIONS;
