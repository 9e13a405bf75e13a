//! Bar charts and histograms.

use crate::draw::axis::{Axis, Ticks, round_step};
use crate::draw::canvas::Paint;
use crate::draw::panel::{Aspect, create_axis_paint};
use crate::draw::path::Path;
use crate::error::Error;
use crate::figure::{Figure, Page};
use crate::geometry::{Rect, compute_extent};
use crate::layout::FigureLayout;
use crate::palette::{BLUE, VERMILION, WHITE};

/// A bar for each category, such as abundance classes or eigenvalues.
#[derive(Clone, Debug)]
pub struct BarChart<'a> {
    /// The titles of the horizontal and the vertical axis.
    pub titles: [&'a str; 2],
    /// Each category's name and height. Negative bars have a different colour.
    pub bars: Vec<(String, f64)>,
    /// A subtitle.
    pub note: Option<String>,
}

impl BarChart<'_> {
    /// Draws the chart.
    pub fn draw(&self, page: &Page) -> Result<Figure, Error> {
        let mut layout = FigureLayout::new(page, "Bar chart", self.note.as_slice(), Vec::new())?;
        let (names, heights): (Vec<String>, Vec<f64>) = self.bars.iter().cloned().unzip();
        let [low, high] = compute_extent(heights.iter().copied().chain([0.0]));
        let are_integers = heights.iter().all(|height| height.fract() == 0.0);
        let ticks = if are_integers { Ticks::Integers } else { Ticks::Numbers };
        let y = if low < 0.0 {
            Axis::new(self.titles[1], [low, high], ticks)
        } else {
            Axis::from_zero(self.titles[1], high, ticks)
        };
        let panel = layout.fit_panel(Axis::from_categories(self.titles[0], names), y, Aspect::Free);
        for (i, &height) in heights.iter().enumerate() {
            let corners =
                [[i as f64 - 0.38, 0.0], [i as f64 + 0.38, height]].map(|c| panel.to_page(c));
            let colour = if height < 0.0 { VERMILION } else { BLUE };
            layout
                .canvas
                .draw_rect(Rect::from_corners(corners[0], corners[1]), Paint::fill(colour));
        }
        layout.canvas.draw_line(panel.compute_horizontal_line(0.0), create_axis_paint());
        panel.draw(&mut layout.canvas);
        Ok(layout.finish(panel.frame))
    }
}

/// A histogram of integer counts, such as the number of taxa in each sample.
#[derive(Clone, Copy, Debug)]
pub struct Histogram<'a> {
    /// The titles of the horizontal and the vertical axis.
    pub titles: [&'a str; 2],
    /// The counts.
    pub counts: &'a [usize],
}

impl Histogram<'_> {
    /// Draws the histogram.
    pub fn draw(&self, page: &Page) -> Result<Figure, Error> {
        let [low, high] = compute_extent(self.counts.iter().map(|&count| count as f64));
        let target_bin_count = (2.0 * (self.counts.len() as f64).sqrt()).clamp(12.0, 50.0);
        let bin_width = round_step(((high - low) / target_bin_count).max(1.0)) as usize;
        let first_bin = low as usize / bin_width;
        let mut bins = vec![0.0; high as usize / bin_width - first_bin + 1];
        self.counts.iter().for_each(|count| bins[count / bin_width - first_bin] += 1.0);
        // Bin edges are half-integers, so that no count equals an edge.
        let compute_edge = |bin: usize| ((first_bin + bin) * bin_width) as f64 - 0.5;

        let mut layout = FigureLayout::new(page, "Histogram", &[], Vec::new())?;
        let x =
            Axis::new(self.titles[0], [compute_edge(0), compute_edge(bins.len())], Ticks::Integers);
        let y = Axis::from_zero(
            self.titles[1],
            compute_extent(bins.iter().copied())[1],
            Ticks::Integers,
        );
        let panel = layout.fit_panel(x, y, Aspect::Free);
        let mut path = Path::default();
        for (bin, &height) in bins.iter().enumerate().filter(|&(_, &height)| height > 0.0) {
            path.add_rect(Rect::from_corners(
                panel.to_page([compute_edge(bin), 0.0]),
                panel.to_page([compute_edge(bin + 1), height]),
            ));
        }
        layout.canvas.draw_path(&path, Paint::fill(BLUE).with_stroke(WHITE, 0.4));
        panel.draw(&mut layout.canvas);
        Ok(layout.finish(panel.frame))
    }
}
