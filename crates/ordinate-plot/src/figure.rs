//! Page settings and the rendered figure.

use std::collections::BTreeSet;

use crate::draw::text::has_glyph;
use crate::error::Error;

pub(crate) const POINTS_PER_INCH: f64 = 72.0;
const MAX_SIDE_LENGTH: f64 = 2000.0 * Page::MILLIMETRE;

/// The size and title of a figure. Lengths are in points, 72 to the inch.
#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    /// A heading above the figure.
    pub title: Option<String>,
    /// The width.
    pub width: f64,
    /// The height.
    pub height: f64,
    /// The font size of axis titles; other text is scaled in proportion.
    pub font_size: f64,
}

impl Default for Page {
    /// The full width of a journal's page.
    fn default() -> Self {
        let [width, height] = [180.0, 135.0].map(|mm| mm * Self::MILLIMETRE);
        Self { title: None, width, height, font_size: 9.0 }
    }
}

impl Page {
    /// One millimetre, in points.
    pub const MILLIMETRE: f64 = POINTS_PER_INCH / 25.4;

    pub(crate) fn validate(&self) -> Result<(), Error> {
        if !(4.0..=72.0).contains(&self.font_size) {
            return Err(Error::InvalidFontSize { font_size: self.font_size });
        }
        let valid_lengths = 15.0 * self.font_size..=MAX_SIDE_LENGTH;
        if valid_lengths.contains(&self.width) && valid_lengths.contains(&self.height) {
            return Ok(());
        }
        let [width, height, min_length, max_length] =
            [self.width, self.height, *valid_lengths.start(), MAX_SIDE_LENGTH]
                .map(|points| points / Self::MILLIMETRE);
        Err(Error::InvalidPageSize { width, height, min_length: min_length.ceil(), max_length })
    }
}

/// A rendered figure. Equal inputs give identical bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    svg: String,
    /// The width and height, in points.
    pub(crate) size: [f64; 2],
    /// The number of labels omitted to avoid overlaps.
    pub omitted_label_count: usize,
}

impl Figure {
    pub(crate) fn new(svg: String, page: &Page) -> Self {
        Self { svg, size: [page.width, page.height], omitted_label_count: 0 }
    }

    /// The SVG document, which can also be embedded in HTML.
    pub fn svg(&self) -> &str {
        &self.svg
    }

    /// Returns the characters without a glyph in the bundled font, which PNG and PDF cannot render.
    pub fn find_missing_glyphs(&self) -> BTreeSet<char> {
        self.svg.chars().filter(|&c| !has_glyph(c)).collect()
    }
}
