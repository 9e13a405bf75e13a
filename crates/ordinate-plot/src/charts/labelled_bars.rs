//! Horizontal bars with long names, coloured by group.

use crate::draw::axis::{Axis, Ticks};
use crate::draw::canvas::{Anchor, Face, Font, Paint};
use crate::draw::legend::{Guide, Key};
use crate::draw::panel::{Aspect, Panel};
use crate::draw::text;
use crate::error::Error;
use crate::figure::{Figure, Page};
use crate::geometry::{Rect, compute_extent};
use crate::layout::FigureLayout;
use crate::palette::{Colour, SLATE, get_unique_colour};

/// One bar of a [`LabelledBars`] chart.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelledBar {
    /// The label.
    pub name: String,
    /// The length.
    pub value: f64,
    /// The index of its group, which sets its colour.
    pub group_index: usize,
    /// Whether it is solid rather than pale.
    pub is_highlighted: bool,
}

/// Horizontal bars from top to bottom, each with its name and value.
#[derive(Clone, Debug)]
pub struct LabelledBars<'a> {
    /// The title of the value axis.
    pub title: &'a str,
    /// The bars.
    pub bars: Vec<LabelledBar>,
    /// Whether the names are those of taxa, and so italic.
    pub is_italic: bool,
    /// The title of the legend, and the name of each group; no legend if there are none.
    pub groups: (&'a str, Vec<String>),
    /// A subtitle.
    pub note: Option<String>,
}

fn create_paint(colour: Colour, is_highlighted: bool) -> Paint {
    if is_highlighted {
        Paint::fill(colour)
    } else {
        Paint::fill(colour).with_opacity(0.25).with_stroke(colour, 0.5)
    }
}

impl LabelledBars<'_> {
    /// Draws the chart.
    pub fn draw(&self, page: &Page) -> Result<Figure, Error> {
        let create_entry = |(index, name): (usize, &String)| {
            (Key::Patch(create_paint(get_unique_colour(index), true)), name.clone())
        };
        let entries = Vec::from_iter(self.groups.1.iter().enumerate().map(create_entry));
        let guide =
            (!entries.is_empty()).then(|| Guide::Keys { title: self.groups.0.into(), entries });
        let mut layout =
            FigureLayout::new(page, "Bar chart", self.note.as_slice(), Vec::from_iter(guide))?;
        let (area, bar_count) = (layout.area, self.bars.len().max(1) as f64);
        let size =
            (0.9 * page.font_size).min((area.height() - 4.0 * page.font_size) / bar_count / 1.1);
        let name_width = text::measure_max_width(self.bars.iter().map(|bar| &bar.name), size)
            .min(0.45 * area.width());
        let [low, high] = compute_extent(self.bars.iter().map(|bar| bar.value).chain([0.0]));
        let margin = if high > low { 0.16 * (high - low) } else { 1.0 };
        let x = Axis {
            title: self.title.into(),
            range: [low * 1.05, high + margin],
            ticks: Ticks::Numbers,
        };
        let y = Axis { title: String::new(), range: [-bar_count, 0.0], ticks: Ticks::None };
        let panel_area = Rect { left: area.left + name_width + 2.0, ..area };
        let panel = Panel::fit(panel_area, x, y, Aspect::Free, page.font_size);
        let name_font = Font {
            face: if self.is_italic { Face::Italic } else { Face::Regular },
            ..Font::new(size, Anchor::End)
        };
        for (index, bar) in self.bars.iter().enumerate() {
            let middle = -(index as f64) - 0.5;
            let rect = Rect::from_corners(
                panel.to_page([0.0, middle - 0.36]),
                panel.to_page([bar.value, middle + 0.36]),
            );
            layout.canvas.draw_rect(
                rect,
                create_paint(get_unique_colour(bar.group_index), bar.is_highlighted),
            );
            let y = rect.centre()[1];
            layout.canvas.draw_text(
                &text::elide(&bar.name, size, name_width),
                [panel.frame.left - 4.0, y],
                name_font,
            );
            let value = format!("{:.3}", bar.value).replace('-', "−");
            layout.canvas.draw_text(
                &value,
                [rect.right + 3.0, y],
                Font { colour: SLATE, ..Font::new(0.9 * size, Anchor::Start) },
            );
        }
        panel.draw(&mut layout.canvas);
        Ok(layout.finish(panel.frame))
    }
}
