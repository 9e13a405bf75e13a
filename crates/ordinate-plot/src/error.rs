//! The errors of drawing and exporting figures.

use ordinate_core::text::format_count;
use ordinate_core::{Diagnostic, Remedy, Setting};

/// The reason that a figure could not be drawn or exported.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The page width or height is out of range.
    #[error(
        "the page size is {width:.0} × {height:.0} mm; expected each side between \
         {min_length:.0} and {max_length:.0} mm at this font size"
    )]
    InvalidPageSize {
        /// The width, in millimetres.
        width: f64,
        /// The height, in millimetres.
        height: f64,
        /// The minimum side length, which is proportional to the font size.
        min_length: f64,
        /// The maximum side length.
        max_length: f64,
    },
    /// The font size is out of range.
    #[error("the font size is {font_size}; expected 4 to 72 points")]
    InvalidFontSize {
        /// The font size, in points.
        font_size: f64,
    },
    /// The PNG image would be empty or too large.
    #[error(
        "the resolution is {dpi} dots per inch; expected one that gives 1 to {} million pixels",
        max_pixel_count / 1_000_000
    )]
    InvalidResolution {
        /// The resolution, in dots per inch.
        dpi: f64,
        /// The maximum number of pixels.
        max_pixel_count: usize,
    },
    /// An axis exceeds the number of dimensions.
    #[error(
        "axis {} is out of range: the ordination has {}",
        axis_index.saturating_add(1),
        format_count(*dimension_count, "dimension")
    )]
    AxisOutOfRange {
        /// The zero-based axis.
        axis_index: usize,
        /// The number of dimensions of the ordination.
        dimension_count: usize,
    },
    /// The x and y axes are the same dimension.
    #[error("axis {} is both x and y; expected two different axes", axis_index + 1)]
    DuplicateAxis {
        /// The zero-based axis.
        axis_index: usize,
    },
    /// A two-dimensional layer was requested for a one-dimensional ordination.
    #[error("{layer} require an ordination with at least 2 dimensions")]
    TooFewDimensions {
        /// The layer, as a plural noun.
        layer: &'static str,
    },
    /// A per-group layer was requested without groups.
    #[error("{layer} require a grouping variable")]
    MissingGroups {
        /// The layer, as a plural noun.
        layer: &'static str,
    },
    /// The text is not a spread or an ellipse kind.
    #[error("the ellipse kind is '{value}'; expected {expected}")]
    InvalidEllipse {
        /// The text.
        value: String,
        /// A description of the valid values.
        expected: &'static str,
    },
    /// The confidence level is not strictly between 0 and 1.
    #[error("the confidence level is {level}; expected a value between 0 and 1, such as 0.95")]
    InvalidConfidence {
        /// The confidence level.
        level: f64,
    },
    /// The text is not a colour.
    #[error(
        "the colour is '{value}'; expected a CSS name such as steelblue, or a code such as #0072b2"
    )]
    InvalidColour {
        /// The text.
        value: String,
    },
    /// A palette gives two levels the same appearance.
    #[error("'{}' and '{}' would both be {colour} with the same symbol; expected different colours", levels[0], levels[1])]
    IndistinguishableLevels {
        /// The two levels.
        levels: [String; 2],
        /// Their colour.
        colour: crate::palette::Colour,
    },
    /// The time variable of the trajectories has no unambiguous order.
    #[error(
        "cannot sort '{variable}' chronologically because of the value '{value}'; expected \
         numbers, or dates such as 2024-05-31"
    )]
    UnorderedTime {
        /// The variable's name.
        variable: String,
        /// The first level that is not a number.
        value: String,
    },
    /// A pairs plot has too few or too many variables.
    #[error("the pairs plot has {}; expected 2 to {max_count}", format_count(*count, "numeric variable"))]
    InvalidVariableCount {
        /// The number of variables.
        count: usize,
        /// The maximum number.
        max_count: usize,
    },
    /// A figure has no panel or too many.
    #[error("the figure has {count} panels; expected 1 to {max_count}")]
    InvalidPanelCount {
        /// The number of panels.
        count: usize,
        /// The maximum number.
        max_count: usize,
    },
    /// The length of an input does not match the shape of the scores.
    #[error("`{field}`: expected {}, found {actual}", format_count(*expected, "value"))]
    LengthMismatch {
        /// The field of the plot.
        field: &'static str,
        /// The required length.
        expected: usize,
        /// The actual length.
        actual: usize,
    },
    /// The conversion from SVG failed.
    #[error("cannot convert the figure: {cause}")]
    ConversionFailed {
        /// The message of the renderer or encoder.
        cause: String,
    },
}

impl Diagnostic for Error {
    fn parameter(&self) -> Option<&'static str> {
        match self {
            Self::InvalidPageSize { width, min_length, max_length, .. } => {
                let is_width_valid = (*min_length..=*max_length).contains(&width.ceil());
                Some(if is_width_valid { "height" } else { "width" })
            }
            Self::InvalidFontSize { .. } => Some("font_size"),
            Self::InvalidResolution { .. } => Some("dpi"),
            Self::AxisOutOfRange { .. } | Self::DuplicateAxis { .. } => Some("axes"),
            Self::InvalidEllipse { .. } => Some("ellipses"),
            Self::InvalidConfidence { .. } => Some("conf"),
            Self::InvalidColour { .. } | Self::IndistinguishableLevels { .. } => Some("palette"),
            Self::UnorderedTime { .. } => Some("path"),
            Self::InvalidVariableCount { .. } => Some("variables"),
            Self::TooFewDimensions { .. }
            | Self::MissingGroups { .. }
            | Self::InvalidPanelCount { .. }
            | Self::LengthMismatch { .. }
            | Self::ConversionFailed { .. } => None,
        }
    }

    fn remedies(&self) -> Vec<Remedy> {
        let remedy = match self {
            Self::InvalidPageSize { width, height, min_length, .. }
                if width.min(*height) < *min_length =>
            {
                Remedy::new("To reduce the minimum size", Setting::placeholder("font_size", "PT"))
            }
            Self::InvalidResolution { .. } => {
                Remedy::new("For vector output at any size", Setting::literal("format", "pdf"))
            }
            Self::UnorderedTime { .. } => {
                Remedy::new("To give the order", Setting::placeholder("levels", "A,B,…"))
            }
            Self::MissingGroups { .. } => {
                Remedy::new("To select the groups", Setting::placeholder("group", "COLUMN"))
            }
            _ => return Vec::new(),
        };
        vec![remedy]
    }
}
