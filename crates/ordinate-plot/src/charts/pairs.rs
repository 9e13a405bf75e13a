//! A scatter plot matrix.

use ordinate_core::Variable;

use crate::draw::axis::{Axis, Ticks, format_thousands};
use crate::draw::canvas::{Anchor, Canvas, Font, Paint};
use crate::draw::marks::{Mark, draw_scatter};
use crate::draw::panel::{Aspect, Panel};
use crate::draw::path::Path;
use crate::draw::text;
use crate::error::Error;
use crate::figure::{Figure, Page};
use crate::geometry::{Point, Rect, compute_extent};
use crate::layout::FigureLayout;
use crate::ordination::symbols::{GroupLevels, Symbols};
use crate::outlines::{compute_centroid, compute_scatter_matrix};
use crate::palette::{BLUE, Colour};

/// The maximum number of points over all panels; above it, samples are drawn at a stride.
const MAX_POINT_COUNT: usize = 60_000;
const GAP: f64 = 4.0;

/// A pairs plot: scatter below the diagonal, each group's density on it, and Pearson's
/// correlation above it.
#[derive(Clone, Debug)]
pub struct PairsPlot<'a> {
    /// Each variable's name and its value in each sample; NaN where missing.
    pub variables: &'a [(String, Vec<f64>)],
    /// The grouping variable, which sets colours and shapes.
    pub group: Option<&'a Variable>,
    /// Colours that replace the default ones, by level index.
    pub palette: &'a [Option<Colour>],
}

impl PairsPlot<'_> {
    /// The maximum length of `variables`.
    pub const MAX_VARIABLE_COUNT: usize = 10;

    /// Draws the plot.
    pub fn draw(&self, page: &Page) -> Result<Figure, Error> {
        let variable_count = self.variables.len();
        if !(2..=Self::MAX_VARIABLE_COUNT).contains(&variable_count) {
            return Err(Error::InvalidVariableCount {
                count: variable_count,
                max_count: Self::MAX_VARIABLE_COUNT,
            });
        }
        let n = self.variables[0].1.len();
        let stride =
            (n * variable_count * (variable_count - 1) / 2).div_ceil(MAX_POINT_COUNT).max(1);
        let note =
            (stride > 1).then(|| format!("1 in {stride} of {} samples drawn", format_thousands(n)));
        let symbols = Symbols::new(n, self.group, None, self.palette)?;
        let mut layout =
            FigureLayout::new(page, "Pairs plot", note.as_slice(), symbols.build_guides(true))?;
        let grid = self.lay_out_grid(
            layout.area,
            page.font_size * if variable_count > 5 { 0.62 } else { 0.8 },
        );
        let cap_radius = |mark: Mark| mark.with_radius(mark.radius.min(2.2));
        let marks: Vec<Mark> = symbols
            .build_marks(grid.create_panel(0, 0).frame)
            .into_iter()
            .map(cap_radius)
            .collect();
        let marks: Vec<Mark> = marks.into_iter().step_by(stride).collect();

        let canvas = &mut layout.canvas;
        for (row, column) in (0..variable_count * variable_count)
            .map(|index| (index / variable_count, index % variable_count))
        {
            let panel = grid.create_panel(row, column);
            let (name, xs) = &self.variables[column];
            let points = xs.iter().zip(&self.variables[row].1).map(|(&x, &y)| [x, y]);
            if row > column {
                let positions: Vec<Point> =
                    points.step_by(stride).map(|p| panel.to_page(p)).collect();
                draw_scatter(canvas, &positions, &marks);
            } else if row == column {
                draw_diagonal(canvas, &panel, name, xs, symbols.group.as_ref());
            } else if let Some(r) = compute_correlation(points) {
                let font = Font::new(1.15 * panel.font_size, Anchor::Middle);
                let text = format!("r = {r:.2}").replace("-0.00", "0.00").replace('-', "−");
                canvas.draw_text(&text, panel.frame.centre(), font);
            }
            panel.draw_frame(canvas);
            if row == variable_count - 1 {
                panel.draw_x_axis(canvas);
            }
            if column == 0 && row > 0 {
                panel.draw_y_axis(canvas);
            }
        }
        Ok(layout.finish(grid.frame))
    }

    fn lay_out_grid(&self, area: Rect, font_size: f64) -> Grid {
        let create_axis = |(_, values): &(_, Vec<f64>)| {
            Axis::new("", compute_extent(values.iter().copied()), Ticks::Numbers)
        };
        let axes: Vec<Axis> = self.variables.iter().map(create_axis).collect();
        let cell = Rect { bottom: area.top + area.height() / axes.len() as f64, ..area };
        let fit_cell =
            |axis: &Axis| Panel::fit(cell, axis.clone(), axis.clone(), Aspect::Free, font_size);
        let left = axes.iter().map(|axis| fit_cell(axis).frame.left).fold(area.left, f64::max);
        Grid {
            frame: Rect { left, bottom: area.bottom - font_size - 5.0, ..area },
            axes,
            font_size,
        }
    }
}

struct Grid {
    frame: Rect,
    axes: Vec<Axis>,
    font_size: f64,
}

impl Grid {
    fn create_panel(&self, row: usize, column: usize) -> Panel {
        let variable_count = self.axes.len() as f64;
        let [width, height] =
            [self.frame.width(), self.frame.height()].map(|side| (side + GAP) / variable_count);
        let left = self.frame.left + column as f64 * width;
        let top = self.frame.top + row as f64 * height;
        let frame = Rect { left, top, right: left + width - GAP, bottom: top + height - GAP };
        let (x, y) = (self.axes[column].clone(), self.axes[row].clone());
        Panel { frame, x, y, font_size: self.font_size }
    }
}

fn compute_correlation(points: impl Iterator<Item = Point>) -> Option<f64> {
    let points: Vec<Point> = points.filter(|point| point.iter().all(|v| v.is_finite())).collect();
    let [xx, xy, yy] = compute_scatter_matrix(&points, compute_centroid(&points));
    Some(xy / (xx * yy).sqrt()).filter(|r| r.is_finite())
}

fn draw_diagonal(
    canvas: &mut Canvas,
    panel: &Panel,
    name: &str,
    values: &[f64],
    group: Option<&GroupLevels>,
) {
    let Rect { left, top, bottom, .. } = panel.frame;
    let font = Font::new(panel.font_size, Anchor::Middle);
    let lines = text::wrap(name, font.size, panel.frame.width() - 3.0, 2);
    let compute_line_y = |lines: usize| top + font.size * (0.9 + 1.1 * lines as f64);
    for (i, line) in lines.iter().enumerate() {
        canvas.draw_text(line, [panel.frame.centre()[0], compute_line_y(i)], font);
    }
    let mut normalized_values: Vec<Vec<f64>> =
        vec![Vec::new(); group.map_or(1, |group| group.levels.len())];
    for (i, &value) in values.iter().enumerate().filter(|(_, value)| value.is_finite()) {
        if let Some(code) = group.map_or(Some(0), |group| group.codes[i]) {
            normalized_values[code].push(panel.x.normalize(value));
        }
    }
    let get_colour = |code| group.map_or(BLUE, |group| group.get_level_colour(Some(code)));
    let curves: Vec<(Colour, Vec<f64>)> = normalized_values
        .iter()
        .enumerate()
        .map(|(code, normalized_values)| (get_colour(code), estimate_density(normalized_values)))
        .collect();
    let peak = compute_extent(curves.iter().flat_map(|(_, curve)| curve).copied())[1];
    let y_scale = (bottom - compute_line_y(lines.len())).max(0.0) / peak;
    for (colour, curve) in curves.iter().filter(|(_, curve)| !curve.is_empty()) {
        let step = panel.frame.width() / (curve.len() - 1) as f64;
        let curve_points = || {
            curve.iter().zip(0..).map(|(d, i)| [left + f64::from(i) * step, bottom - d * y_scale])
        };
        let base = [[panel.frame.right, bottom], [left, bottom]];
        canvas.draw_path(
            Path::default().add_polygon(curve_points().chain(base)),
            Paint::fill(*colour).with_opacity(0.2),
        );
        canvas.draw_line(curve_points(), Paint::stroke(*colour, 0.8));
    }
}

/// Evaluates a Gaussian kernel density on 0 to 1 with Scott's bandwidth; empty for fewer than two
/// `values`.
fn estimate_density(values: &[f64]) -> Vec<f64> {
    const STEP_COUNT: u32 = 64;
    if values.len() < 2 {
        return Vec::new();
    }
    let n = values.len() as f64;
    let mean = values.iter().sum::<f64>() / n;
    let deviation = (values.iter().map(|v| (v - mean).powi(2)).sum::<f64>() / (n - 1.0)).sqrt();
    let bandwidth = (1.06 * deviation * n.powf(-0.2)).max(0.025);
    let sum_kernels = |step| {
        let x = f64::from(step) / f64::from(STEP_COUNT);
        values.iter().map(|v| (-((v - x) / bandwidth).powi(2) / 2.0).exp()).sum::<f64>()
    };
    (0..=STEP_COUNT).map(|step| sum_kernels(step) / (n * bandwidth)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn correlation_skips_missing_values_and_constants() {
        // cor(1:3, c(1, 3, 2)) is 0.5.
        let points = [[1.0, 1.0], [2.0, 3.0], [f64::NAN, 9.0], [3.0, 2.0]];
        assert_eq!(compute_correlation(points.into_iter()), Some(0.5));
        assert_eq!(compute_correlation([[1.0, 1.0], [2.0, 1.0]].into_iter()), None);
    }
}
