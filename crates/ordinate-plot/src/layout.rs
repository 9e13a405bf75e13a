//! The division of a page into heading, legend and plot area.

use crate::draw::axis::Axis;
use crate::draw::canvas::{Anchor, Canvas, Face, Font};
use crate::draw::legend::{Guide, Legend};
use crate::draw::panel::{Aspect, Panel};
use crate::draw::text;
use crate::error::Error;
use crate::figure::{Figure, Page};
use crate::geometry::Rect;

const MARGIN: f64 = 9.0;

pub(crate) struct FigureLayout<'a> {
    pub canvas: Canvas,
    /// The area available to panels and their axes.
    pub area: Rect,
    page: &'a Page,
    heading: Vec<(String, f64, Font)>,
    legend: Legend,
}

impl<'a> FigureLayout<'a> {
    /// Starts a figure. `description` is the SVG `<desc>`; `notes` form the subtitle.
    pub fn new(
        page: &'a Page,
        description: &str,
        notes: &[String],
        guides: Vec<Guide>,
    ) -> Result<Self, Error> {
        page.validate()?;
        let mut area = Rect::from_corners([MARGIN; 2], [page.width - MARGIN, page.height - MARGIN]);
        let note_font = Font::new(0.9 * page.font_size, Anchor::Start);
        let title_font = Font { face: Face::Bold, size: 1.2 * page.font_size, ..note_font };
        let mut heading = Vec::new();
        for (content, font) in
            [(page.title.as_deref().unwrap_or(""), title_font), (&notes.join(" · "), note_font)]
        {
            if !content.is_empty() {
                let max_width = area.width() - 5.0 * page.font_size;
                // The notes hold the limits on interpretation, which a narrow page must not elide.
                let max_line_count = ((0.25 * page.height / font.size) as usize).max(3);
                for line in text::wrap(content, font.measured_size(), max_width, max_line_count) {
                    heading.push((line, area.top + font.size / 2.0, font));
                    area.top += font.size * text::LINE_HEIGHT;
                }
                area.top += 0.3 * font.size;
            }
        }
        let legend = Legend::new(guides, area, page.font_size);
        area.right -= legend.width();
        Ok(Self {
            canvas: Canvas::new(page.width, page.height, description),
            area,
            page,
            heading,
            legend,
        })
    }

    /// Returns a panel that fills `area`.
    pub fn fit_panel(&self, x: Axis, y: Axis, aspect: Aspect) -> Panel {
        Panel::fit(self.area, x, y, aspect, self.page.font_size)
    }

    /// Draws the heading above `frame` and the legend to its right.
    pub fn finish(mut self, frame: Rect) -> Figure {
        let left = frame.left.min(MARGIN + 5.0 * self.page.font_size);
        for (line, y, font) in &self.heading {
            self.canvas.draw_text(line, [left, *y], *font);
        }
        self.legend.draw(&mut self.canvas, [frame.right, frame.top]);
        Figure::new(self.canvas.finish(), self.page)
    }
}
