//! Writes SVG elements.

use std::fmt::Write;

use super::path::{Path, UNITS_PER_POINT, to_svg_units};
use crate::geometry::{Point, Rect};
use crate::palette::{Colour, NEAR_BLACK, WHITE};

/// The fill and stroke of a path.
#[derive(Clone, Copy, Default)]
pub(crate) struct Paint {
    fill: Option<Colour>,
    stroke: Option<(Colour, f64)>,
    opacity: Option<f64>,
    is_dashed: bool,
}

impl Paint {
    pub fn fill(colour: Colour) -> Self {
        Self { fill: Some(colour), ..Self::default() }
    }

    pub fn stroke(colour: Colour, width: f64) -> Self {
        Self::default().with_stroke(colour, width)
    }

    pub fn with_stroke(self, colour: Colour, width: f64) -> Self {
        Self { stroke: Some((colour, width)), ..self }
    }

    /// Sets the fill opacity, or the stroke opacity if there is no fill.
    pub fn with_opacity(self, opacity: f64) -> Self {
        Self { opacity: Some(opacity), ..self }
    }

    pub fn with_dashes(self) -> Self {
        Self { is_dashed: true, ..self }
    }
}

/// The SVG `text-anchor`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Face {
    Regular,
    Bold,
    Italic,
}

/// A text style.
#[derive(Clone, Copy)]
pub(crate) struct Font {
    pub size: f64,
    pub colour: Colour,
    pub face: Face,
    pub anchor: Anchor,
    /// Whether the text is rotated by 90° anticlockwise.
    pub is_rotated: bool,
}

impl Font {
    pub fn new(size: f64, anchor: Anchor) -> Self {
        Self { size, colour: NEAR_BLACK, face: Face::Regular, anchor, is_rotated: false }
    }

    pub fn measure_width(self, text: &str) -> f64 {
        super::text::measure_width(text, self.measured_size())
    }

    /// The size at which the regular face is at least as wide as this font.
    pub fn measured_size(self) -> f64 {
        if self.face == Face::Bold { self.size * 1.15 } else { self.size }
    }
}

/// An SVG writer. It emits no `id` attributes, so several documents can be embedded in one page.
pub(crate) struct Canvas {
    svg: String,
}

impl Canvas {
    pub fn new(width: f64, height: f64, description: &str) -> Self {
        let mut canvas = Self { svg: String::with_capacity(1 << 14) };
        let (w, h) = (to_svg_units(width), to_svg_units(height));
        canvas.write_formatted(format_args!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.2}pt\" \
             height=\"{height:.2}pt\" viewBox=\"0 0 {w} {h}\" role=\"img\" \
             font-family=\"'DejaVu Sans',Verdana,sans-serif\" stroke-linecap=\"round\" \
             stroke-linejoin=\"round\">\n<desc>"
        ));
        canvas.write_escaped(description);
        canvas.svg.push_str("</desc>\n");
        canvas.draw_rect(Rect::from_corners([0.0; 2], [width, height]), Paint::fill(WHITE));
        canvas
    }

    pub fn finish(self) -> String {
        self.svg + "</svg>\n"
    }

    fn write_formatted(&mut self, text: std::fmt::Arguments) {
        self.svg.write_fmt(text).expect("writing to a String cannot fail");
    }

    fn write_escaped(&mut self, text: &str) {
        for c in text.chars() {
            match c {
                '&' => self.svg.push_str("&amp;"),
                '<' => self.svg.push_str("&lt;"),
                '>' => self.svg.push_str("&gt;"),
                // XML forbids these, even as references.
                '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => self.svg.push(' '),
                _ => self.svg.push(c),
            }
        }
    }

    pub fn draw_path(&mut self, path: &Path, paint: Paint) {
        if path.data().is_empty() {
            return;
        }
        match paint.fill {
            Some(colour) => self.write_formatted(format_args!("<path fill=\"{colour}\"")),
            None => self.svg.push_str("<path fill=\"none\""),
        }
        if let Some((colour, width)) = paint.stroke {
            self.write_formatted(format_args!(
                " stroke=\"{colour}\" stroke-width=\"{}\"",
                to_svg_units(width)
            ));
        }
        if let Some(opacity) = paint.opacity {
            let property = if paint.fill.is_some() { "fill" } else { "stroke" };
            self.write_formatted(format_args!(
                " {property}-opacity=\".{:02}\"",
                (opacity * 100.0) as u8
            ));
        }
        if paint.is_dashed {
            self.write_formatted(format_args!(
                " stroke-dasharray=\"{0} {0}\"",
                3.0 * UNITS_PER_POINT
            ));
        }
        self.write_formatted(format_args!(" d=\"{}\"/>\n", path.data()));
    }

    pub fn draw_line(&mut self, points: impl IntoIterator<Item = Point>, paint: Paint) {
        self.draw_path(Path::default().add_polyline(points), paint);
    }

    pub fn draw_rect(&mut self, rect: Rect, paint: Paint) {
        self.draw_path(Path::default().add_rect(rect), paint);
    }

    /// Draws one line of text, with its cap height centred vertically on `position`.
    pub fn draw_text(&mut self, text: &str, position: Point, font: Font) {
        self.write_text_element(text, position, font, false);
    }

    /// Draws text with a white halo. The halo is a separate element, because vector editors ignore
    /// `paint-order`.
    pub fn draw_text_with_halo(&mut self, text: &str, position: Point, font: Font) {
        self.write_text_element(text, position, Font { colour: WHITE, ..font }, true);
        self.write_text_element(text, position, font, false);
    }

    fn write_text_element(&mut self, text: &str, [x, y]: Point, font: Font, is_halo: bool) {
        let baseline_offset = 0.36 * font.size;
        if font.is_rotated {
            let (x, y) = (to_svg_units(x + baseline_offset), to_svg_units(y));
            self.write_formatted(format_args!("<text transform=\"translate({x} {y})rotate(-90)\""));
        } else {
            self.write_formatted(format_args!(
                "<text x=\"{}\" y=\"{}\"",
                to_svg_units(x),
                to_svg_units(y + baseline_offset)
            ));
        }
        self.write_formatted(format_args!(
            " font-size=\"{}\" fill=\"{}\"",
            to_svg_units(font.size),
            font.colour
        ));
        self.svg.push_str(match font.anchor {
            Anchor::Start => "",
            Anchor::Middle => " text-anchor=\"middle\"",
            Anchor::End => " text-anchor=\"end\"",
        });
        self.svg.push_str(match font.face {
            Face::Regular => "",
            Face::Bold => " font-weight=\"bold\"",
            Face::Italic => " font-style=\"oblique\"",
        });
        if is_halo {
            let width = to_svg_units(0.26 * font.size);
            self.write_formatted(format_args!(" stroke=\"{WHITE}\" stroke-width=\"{width}\""));
        }
        self.svg.push('>');
        self.write_escaped(text);
        self.svg.push_str("</text>\n");
    }
}
