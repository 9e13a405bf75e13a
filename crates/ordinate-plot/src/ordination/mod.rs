//! The ordination plot and its layers.

mod annotations;
pub(crate) mod contours;
mod groups;
pub(crate) mod panels;
pub(crate) mod plot;
pub(crate) mod projection;
mod scene;
pub(crate) mod symbols;
mod trajectories;
