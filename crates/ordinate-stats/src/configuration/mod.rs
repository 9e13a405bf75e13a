//! Analyses of a fitted configuration: its scale, its orientation, and variables fitted to it.

mod envfit;
mod protest;
mod region;
mod rotate;
mod scale;
mod species;
mod surface;
mod whiten;

pub use envfit::{FitGeometry, VariableFit, compute_envfit, compute_taxon_envfit};
pub use protest::{Protest, compute_protest};
pub use region::{MeanRegion, compute_mean_region};
pub use rotate::compute_rotation;
pub use scale::{ConfigurationScale, compute_axis_r_squared, compute_configuration_scale};
pub use species::compute_weighted_averages;
pub use surface::{SurfaceError, SurfaceFit, ThinPlateSpline, compute_surface};
