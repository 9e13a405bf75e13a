//! Surfaces and confidence regions on two axes of an ordination.

mod regions;
mod surface;

use ordinate_core::text::format_list;
pub use ordinate_stats::{MeanRegion, ThinPlateSpline};
pub use regions::{GroupRegion, GroupRegions, RegionOptions, bootstrap_regions};
pub use surface::{FittedSurface, SurfaceOptions, fit_surface};

use crate::{Error, Ordination, Result};

/// Returns the site scores on two distinct `axes`.
fn select_plane(map: &Ordination, axes: [usize; 2]) -> Result<Vec<[f64; 2]>> {
    if axes[0] == axes[1] || axes.iter().any(|&axis| axis >= map.points.ncols()) {
        let [x, y] = axes.map(|axis| axis.saturating_add(1));
        let expected =
            format!("two different axes of the ordination, which has {}", format_list(&map.axes));
        return Err(Error::invalid_parameter("axes", format!("axes {x} and {y}"), expected));
    }
    Ok(map.points.rows().into_iter().map(|row| axes.map(|axis| row[axis])).collect())
}
