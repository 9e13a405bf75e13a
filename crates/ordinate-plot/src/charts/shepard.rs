//! The Shepard diagram: ordination distances against dissimilarities.

use crate::draw::axis::{Axis, Ticks, format_thousands};
use crate::draw::canvas::Paint;
use crate::draw::cells::draw_cells;
use crate::draw::legend::{Guide, Key};
use crate::draw::marks::{Mark, compute_mark_radius, draw_scatter};
use crate::draw::panel::Aspect;
use crate::draw::path::decimate_polyline;
use crate::error::Error;
use crate::figure::{Figure, Page};
use crate::geometry::{Point, Rect, compute_extent};
use crate::layout::FigureLayout;
use crate::outlines::compute_centroid;
use crate::palette::{BLUE, Colour, NEAR_BLACK, VERMILION, WHITE};

/// Above this number of pairs, a density grid replaces the scatter plot.
const MAX_SCATTER_PAIRS: usize = 3_000;
const GRID_SIZE: [usize; 2] = [72, 60];
const SHADE_COUNT: f64 = 16.0;

/// A Shepard diagram, with the two statistics of vegan's `stressplot`.
#[derive(Clone, Copy, Debug)]
pub struct ShepardDiagram<'a> {
    /// Each pair's dissimilarity, ordination distance and disparity, in ascending order of
    /// dissimilarity.
    pub pairs: &'a [[f64; 3]],
    /// The total number of pairs, of which `pairs` may be a subsample.
    pub total_pair_count: usize,
    /// Whether the disparities come from one monotone regression. If not, binned means are drawn.
    pub is_monotone: bool,
    /// The stress; the non-metric R² is 1 − stress².
    pub stress: f64,
    /// The squared correlation of ordination distances and disparities; `None` if either is
    /// constant.
    pub linear_r2: Option<f64>,
    /// The limits on the interpretation of the fit.
    pub caveats: &'a [String],
}

impl ShepardDiagram<'_> {
    /// Draws the diagram.
    pub fn draw(&self, page: &Page) -> Result<Figure, Error> {
        let range = compute_extent(self.pairs.iter().map(|pair| pair[0]));
        let x = Axis::new("Observed dissimilarity", range, Ticks::Numbers);
        let top = compute_extent(self.pairs.iter().map(|pair| pair[1].max(pair[2])))[1];
        let y = Axis::from_zero("Ordination distance", top, Ticks::Numbers);
        let density =
            (self.pairs.len() > MAX_SCATTER_PAIRS).then(|| DensityGrid::new(self.pairs, &x, &y));

        let line = Paint::stroke(VERMILION, 1.5);
        let fit = (Key::Line(line), if self.is_monotone { "Monotone fit" } else { "Mean fit" });
        let guides = match &density {
            Some(density) => vec![Guide::from_keys([fit]), density.build_guide()],
            None => vec![Guide::from_keys([
                fit,
                (Key::Mark(Mark::circle(BLUE).with_radius(2.2)), "Pair"),
            ])],
        };
        let mut layout = FigureLayout::new(page, "Shepard diagram", &self.format_notes(), guides)?;
        let panel = layout.fit_panel(x, y, Aspect::Free);
        if let Some(density) = density {
            draw_cells(
                &mut layout.canvas,
                panel.frame,
                GRID_SIZE[0],
                &density.compute_cell_colours(),
            );
        } else {
            let positions: Vec<_> =
                self.pairs.iter().map(|p| panel.to_page([p[0], p[1]])).collect();
            let mark = create_pair_mark(positions.len(), panel.frame);
            draw_scatter(&mut layout.canvas, &positions, &vec![mark; positions.len()]);
        }
        let fit =
            if self.is_monotone { self.compute_step_line() } else { self.compute_binned_means() };
        layout
            .canvas
            .draw_line(decimate_polyline(fit.into_iter().map(|point| panel.to_page(point))), line);
        panel.draw(&mut layout.canvas);
        Ok(layout.finish(panel.frame))
    }

    fn format_notes(&self) -> Vec<String> {
        let mut notes = vec![format!("Non-metric fit R² = {:.3}", 1.0 - self.stress.powi(2))];
        notes.extend(self.linear_r2.map(|r2| format!("Linear fit R² = {r2:.3}")));
        if self.pairs.len() < self.total_pair_count {
            let [shown_count, total_count] =
                [self.pairs.len(), self.total_pair_count].map(format_thousands);
            notes.push(format!("{shown_count} of {total_count} pairs"));
        }
        notes.extend_from_slice(self.caveats);
        notes
    }

    /// Returns the vertices of the step function. Tied pairs may be in any order, and give a
    /// vertical segment.
    fn compute_step_line(&self) -> Vec<Point> {
        let mut vertices: Vec<Point> = Vec::new();
        let mut height = f64::MIN;
        for &[dissimilarity, _, fitted] in self.pairs {
            if fitted > height {
                vertices.extend((!vertices.is_empty()).then_some([dissimilarity, height]));
                vertices.push([dissimilarity, fitted]);
                height = fitted;
            }
        }
        vertices.extend(self.pairs.last().map(|pair| [pair[0], height]));
        vertices
    }

    fn compute_binned_means(&self) -> Vec<Point> {
        let fitted: Vec<Point> = self.pairs.iter().map(|pair| [pair[0], pair[2]]).collect();
        let [low, high] = compute_extent(fitted.iter().map(|point| point[0]));
        let bin_count = (fitted.len() as f64).sqrt().min(40.0);
        let get_bin_index = |point: &Point| ((point[0] - low) / (high - low) * bin_count) as usize;
        fitted.chunk_by(|a, b| get_bin_index(a) == get_bin_index(b)).map(compute_centroid).collect()
    }
}

fn create_pair_mark(pair_count: usize, frame: Rect) -> Mark {
    Mark::circle(BLUE)
        .with_radius(0.65 * compute_mark_radius(pair_count, frame.width() * frame.height()))
}

/// The number of pairs in each cell of the panel.
struct DensityGrid {
    counts: Vec<u32>,
    max_count: f64,
}

impl DensityGrid {
    fn new(pairs: &[[f64; 3]], x: &Axis, y: &Axis) -> Self {
        let mut counts = vec![0; GRID_SIZE[0] * GRID_SIZE[1]];
        let get_cell_index = |fraction: f64, cell_count: usize| {
            ((fraction * cell_count as f64) as usize).min(cell_count - 1)
        };
        for pair in pairs {
            let row = get_cell_index(1.0 - y.normalize(pair[1]), GRID_SIZE[1]);
            counts[row * GRID_SIZE[0] + get_cell_index(x.normalize(pair[0]), GRID_SIZE[0])] += 1;
        }
        let max_count = f64::from(counts.iter().copied().fold(2, u32::max));
        Self { counts, max_count }
    }

    fn compute_cell_colours(&self) -> Vec<Option<Colour>> {
        let scale = SHADE_COUNT / self.max_count.ln();
        let colour = |count| {
            interpolate_density_colour((f64::from(count).ln() * scale).round() / SHADE_COUNT)
        };
        self.counts.iter().map(|&count| (count > 0).then(|| colour(count))).collect()
    }

    fn build_guide(&self) -> Guide {
        let axis =
            Axis { title: "Pairs".into(), range: [1.0, self.max_count], ticks: Ticks::Logarithmic };
        Guide::Ramp { axis, colour: interpolate_density_colour }
    }
}

/// A light to dark blue ramp that contrasts with the fitted line.
fn interpolate_density_colour(fraction: f64) -> Colour {
    if fraction < 0.7 {
        WHITE.mix(BLUE, 0.16 + 1.2 * fraction)
    } else {
        BLUE.mix(NEAR_BLACK, 2.2 * (fraction - 0.7))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_step_line_is_monotone_for_ties_in_any_order() {
        let pairs = [[0.2, 0.0, 1.0], [0.4, 0.0, 1.0], [1.0, 0.0, 3.0], [1.0, 0.0, 2.0]];
        let shepard = ShepardDiagram {
            pairs: &pairs,
            total_pair_count: 4,
            is_monotone: true,
            stress: 0.1,
            linear_r2: None,
            caveats: &[],
        };
        assert_eq!(shepard.compute_step_line(), [[0.2, 1.0], [1.0, 1.0], [1.0, 3.0], [1.0, 3.0]]);
    }
}
