//! Conversion of a figure's SVG to PNG and PDF.

use krilla_svg::{SurfaceExt, SvgSettings};
use resvg::{tiny_skia, usvg};

use crate::error::Error;
use crate::figure::{Figure, POINTS_PER_INCH};

const METRES_PER_INCH: f64 = 0.0254;
const MAX_PIXEL_COUNT: f64 = 2e8;

impl Figure {
    /// Renders a PNG image at `dpi` dots per inch, and records that resolution in it.
    pub fn to_png(&self, dpi: f64) -> Result<Vec<u8>, Error> {
        let [width, height] = self.size.map(|side| (side / POINTS_PER_INCH * dpi).round());
        let mut pixmap = (width * height <= MAX_PIXEL_COUNT)
            .then(|| tiny_skia::Pixmap::new(width as u32, height as u32))
            .flatten()
            .ok_or(Error::InvalidResolution { dpi, max_pixel_count: MAX_PIXEL_COUNT as usize })?;
        pixmap.fill(tiny_skia::Color::WHITE);
        let tree = self.parse_svg()?;
        let scale = width as f32 / tree.size().width();
        resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixmap.as_mut());
        encode_png(&pixmap, dpi).map_err(wrap_conversion_error)
    }

    /// Renders a one-page vector PDF with the font embedded.
    pub fn to_pdf(&self) -> Result<Vec<u8>, Error> {
        let size = krilla::geom::Size::from_wh(self.size[0] as f32, self.size[1] as f32)
            .expect("`Page::validate` ensures a positive, finite size");
        let mut document = krilla::Document::new();
        let mut page = document.start_page_with(krilla::page::PageSettings::new(size));
        let mut surface = page.surface();
        surface.draw_svg(&self.parse_svg()?, size, SvgSettings::default());
        surface.finish();
        page.finish();
        document.finish().map_err(|error| wrap_conversion_error(format!("{error:?}")))
    }

    fn parse_svg(&self) -> Result<usvg::Tree, Error> {
        let mut options = usvg::Options::default();
        for font in [dejavu::sans::regular(), dejavu::sans::bold(), dejavu::sans::oblique()] {
            let source = usvg::fontdb::Source::Binary(std::sync::Arc::new(font));
            options.fontdb_mut().load_font_source(source);
        }
        usvg::Tree::from_str(self.svg(), &options).map_err(wrap_conversion_error)
    }
}

fn wrap_conversion_error(cause: impl ToString) -> Error {
    Error::ConversionFailed { cause: cause.to_string() }
}

/// Encodes RGB without an alpha channel, which some journals reject.
fn encode_png(pixmap: &tiny_skia::Pixmap, dpi: f64) -> Result<Vec<u8>, png::EncodingError> {
    let rgb: Vec<[u8; 3]> =
        pixmap.pixels().iter().map(|p| [p.red(), p.green(), p.blue()]).collect();
    let per_metre = (dpi / METRES_PER_INCH).round() as u32;
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixmap.width(), pixmap.height());
    encoder.set_color(png::ColorType::Rgb);
    let unit = png::Unit::Meter;
    encoder.set_pixel_dims(Some(png::PixelDimensions { xppu: per_metre, yppu: per_metre, unit }));
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgb.as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}
