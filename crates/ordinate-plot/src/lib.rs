//! Figures from in-memory data, rendered as SVG. The `export` feature adds `Figure::to_png` and
//! `Figure::to_pdf`, which convert that SVG.
//!
//! ```
//! use ordinate_plot::{OrdinationPlot, Page};
//!
//! let points = ndarray::array![[-1.0, 0.2], [0.4, -0.6], [0.6, 0.4]];
//! let axis_titles = ["NMDS1".to_owned(), "NMDS2".to_owned()];
//! let mut plot = OrdinationPlot::new(points.view(), &axis_titles);
//! plot.note = Some("Stress = 0.042".into());
//! let figure = plot.draw(&Page::default())?;
//! assert!(figure.svg().contains("Stress = 0.042"));
//! # Ok::<(), ordinate_plot::Error>(())
//! ```

mod charts;
mod draw;
mod error;
#[cfg(feature = "export")]
mod export;
mod figure;
mod geometry;
mod isolines;
mod layout;
mod levels;
mod ordination;
mod outlines;
pub mod palette;
mod time;

pub use charts::bars::{BarChart, Histogram};
pub use charts::dendrogram::{Dendrogram, Merge};
pub use charts::heat_map::HeatMap;
pub use charts::labelled_bars::{LabelledBar, LabelledBars};
pub use charts::lines::{LineChart, Series};
pub use charts::overlay::ProcrustesOverlay;
pub use charts::pairs::PairsPlot;
pub use charts::samples::{BoxPlots, SampleCurves};
pub use charts::scree::{ScreePlot, ScreeStep};
pub use charts::shepard::ShepardDiagram;
pub use charts::starts::{StartTrace, StartsPlot};
pub use charts::venn::VennDiagram;
pub use draw::axis::format_thousands;
pub use draw::marks::SHAPES;
pub use error::Error;
pub use figure::{Figure, Page};
pub use levels::*;
pub use ordination::contours::*;
pub use ordination::panels::PanelGrid;
pub use ordination::plot::*;
pub use outlines::*;
pub use time::*;
