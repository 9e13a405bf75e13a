//! A line chart of any series.

use crate::draw::axis::{Axis, Ticks};
use crate::draw::canvas::Paint;
use crate::draw::legend::{Guide, Key};
use crate::draw::marks::Mark;
use crate::draw::panel::Aspect;
use crate::error::Error;
use crate::figure::{Figure, Page};
use crate::geometry::{Point, compute_extent};
use crate::layout::FigureLayout;
use crate::palette::GREY;

/// One line of a [`LineChart`].
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// Its name in the legend.
    pub name: String,
    /// Its points as x and y, in the order in which they are joined.
    pub points: Vec<[f64; 2]>,
}

/// Lines with a symbol at each point, such as running time against the number of samples.
#[derive(Clone, Debug)]
pub struct LineChart<'a> {
    /// The titles of the horizontal and the vertical axis.
    pub titles: [&'a str; 2],
    /// Whether each axis is logarithmic, in which case points with values ≤ 0 are omitted.
    pub logarithmic: [bool; 2],
    /// The lines.
    pub series: &'a [Series],
}

impl LineChart<'_> {
    /// Draws the chart.
    pub fn draw(&self, page: &Page) -> Result<Figure, Error> {
        let create_mark = |i| Mark::for_level(i, 0);
        let keys =
            self.series.iter().enumerate().map(|(i, s)| (Key::MarkedLine(create_mark(i)), &s.name));
        let mut layout = FigureLayout::new(page, "Line chart", &[], vec![Guide::from_keys(keys)])?;
        let [x, y] = [0, 1].map(|i| {
            let values = self
                .series
                .iter()
                .flat_map(|s| self.filter_drawable_points(s))
                .map(|point| point[i]);
            let ticks = if self.logarithmic[i] { Ticks::Logarithmic } else { Ticks::Numbers };
            Axis::new(self.titles[i], compute_extent(values), ticks)
        });
        let panel = layout.fit_panel(x, y, Aspect::Free);
        for (value, _) in panel.y.compute_ticks(panel.frame.height(), page.font_size) {
            layout.canvas.draw_line(
                panel.compute_horizontal_line(value),
                Paint::stroke(GREY, 0.4).with_opacity(0.6),
            );
        }
        for (i, series) in self.series.iter().enumerate() {
            let project_points =
                || self.filter_drawable_points(series).map(|point| panel.to_page(point));
            layout.canvas.draw_line(project_points(), Paint::stroke(create_mark(i).colour, 1.2));
            project_points().for_each(|position| create_mark(i).draw(&mut layout.canvas, position));
        }
        panel.draw(&mut layout.canvas);
        Ok(layout.finish(panel.frame))
    }

    fn filter_drawable_points(&self, series: &Series) -> impl Iterator<Item = Point> {
        let is_drawable =
            |i: usize, value: f64| value.is_finite() && (value > 0.0 || !self.logarithmic[i]);
        series
            .points
            .iter()
            .copied()
            .filter(move |point| is_drawable(0, point[0]) && is_drawable(1, point[1]))
    }
}
