//! A heat map of dissimilarities.

use ordinate_core::{Dissimilarities, Triangle, Variable};

use crate::draw::axis::{Axis, format_thousands};
use crate::draw::canvas::Paint;
use crate::draw::cells::draw_cells;
use crate::draw::legend::{Guide, Key};
use crate::draw::panel::{Aspect, Panel};
use crate::error::Error;
use crate::figure::{Figure, Page};
use crate::geometry::{Rect, compute_extent};
use crate::layout::FigureLayout;
use crate::ordination::symbols::GroupLevels;
use crate::palette::{self, Colour, GREY};

/// The maximum number of samples drawn; smaller cells are not resolved in print.
const MAX_SAMPLE_COUNT: usize = 160;
const STRIP_HEIGHT: f64 = 7.0;

/// The dissimilarities as a square of coloured cells. Of a large set, evenly spaced samples are
/// shown, and only their pairs are computed.
#[derive(Clone, Copy)]
pub struct HeatMap<'a> {
    /// The dissimilarities.
    pub dissimilarities: &'a dyn Dissimilarities,
    /// The sample ids.
    pub sample_ids: &'a [String],
    /// The sample indices from left to right, such as by score on the first ordination axis.
    pub order: &'a [usize],
    /// The grouping variable, shown as a colour strip. Samples are stably sorted by its level
    /// order.
    pub group: Option<&'a Variable>,
    /// Colours that replace the default ones, by level index.
    pub palette: &'a [Option<Colour>],
    /// The title of the colour bar.
    pub scale_title: &'a str,
}

impl HeatMap<'_> {
    /// Draws the heat map.
    pub fn draw(&self, page: &Page) -> Result<Figure, Error> {
        let group = self.group.map(|group| GroupLevels::new(group, self.palette)).transpose()?;
        let mut order = self.order.to_vec();
        if let Some(group) = &group {
            order.sort_by_key(|&i| group.codes[i].unwrap_or(usize::MAX));
        }
        let (total_count, n) = (order.len(), order.len().min(MAX_SAMPLE_COUNT));
        let shown_indices: Vec<usize> =
            (0..n).map(|i| order[(2 * i + 1) * total_count / (2 * n)]).collect();
        let triangle = Triangle::collect(&*self.dissimilarities.select(&shown_indices));
        let range = compute_extent(triangle.values().iter().copied());

        let mut guides = vec![Guide::from_range(self.scale_title, range)];
        if triangle.values().iter().any(|value| value.is_nan()) {
            guides.push(Guide::from_keys([(Key::Patch(Paint::fill(GREY)), "missing")]));
        }
        guides.extend(group.as_ref().map(|group| {
            group.build_guide(|code| Key::Patch(Paint::fill(group.get_level_colour(code))))
        }));
        let note = (n < total_count)
            .then(|| format!("{n} evenly spaced samples of {}", format_thousands(total_count)));
        let mut layout =
            FigureLayout::new(page, "Heat map of dissimilarities", note.as_slice(), guides)?;

        let names: Vec<String> =
            shown_indices.iter().map(|&i| self.sample_ids[i].clone()).collect();
        let y = Axis::from_categories("Samples", names.iter().rev().cloned().collect());
        let top = layout.area.top + if group.is_some() { STRIP_HEIGHT + 2.0 } else { 0.0 };
        let area = Rect { top, ..layout.area };
        let panel = Panel::fit(
            area,
            Axis::from_categories("Samples", names),
            y,
            Aspect::Square,
            page.font_size,
        );
        let get_cell_colour =
            |(i, j)| (i != j).then(|| palette::get_value_colour(triangle.get(i, j), range));
        let cells: Vec<_> =
            (0..n * n).map(|index| (index / n, index % n)).map(get_cell_colour).collect();
        draw_cells(&mut layout.canvas, panel.frame, n, &cells);
        if let Some(group) = &group {
            let strip = Rect { top: top - STRIP_HEIGHT - 2.0, bottom: top - 2.0, ..panel.frame };
            let cells: Vec<_> = shown_indices
                .iter()
                .map(|&i| Some(group.get_level_colour(group.codes[i])))
                .collect();
            draw_cells(&mut layout.canvas, strip, n, &cells);
        }
        panel.draw(&mut layout.canvas);
        Ok(layout.finish(panel.frame))
    }
}
