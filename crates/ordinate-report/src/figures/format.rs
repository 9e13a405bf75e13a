//! The file formats of a figure.

use std::path::Path;
use std::str::FromStr;

use ordinate_plot::Figure;
use strum::VariantArray;

use super::PlotError;

/// The file format of a figure. PNG and PDF need the feature `export`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, VariantArray, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum FigureFormat {
    /// Vector graphics with editable text.
    #[default]
    Svg,
    /// A raster image.
    #[cfg(feature = "export")]
    Png,
    /// Vector graphics with an embedded font.
    #[cfg(feature = "export")]
    Pdf,
}

impl FigureFormat {
    /// The resolution that journals require of colour figures, in dots per inch.
    pub const DEFAULT_DPI: f64 = 300.0;

    /// Returns the format that the extension of `path` names.
    pub fn from_path(path: &Path) -> Option<Self> {
        path.extension()?.to_str()?.parse().ok()
    }

    /// The file extension, without the dot.
    pub fn extension(self) -> &'static str {
        self.into()
    }

    /// Returns the contents of the file. Only PNG uses `dpi`.
    #[cfg_attr(not(feature = "export"), expect(unused_variables))]
    pub fn encode(self, figure: &Figure, dpi: f64) -> Result<Vec<u8>, PlotError> {
        Ok(match self {
            Self::Svg => figure.svg().into(),
            #[cfg(feature = "export")]
            Self::Png => figure.to_png(dpi)?,
            #[cfg(feature = "export")]
            Self::Pdf => figure.to_pdf()?,
        })
    }
}

impl FromStr for FigureFormat {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        super::options::parse_variant(name)
    }
}
