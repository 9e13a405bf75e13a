//! Stress against the number of dimensions.

use crate::draw::axis::{Axis, Ticks};
use crate::draw::canvas::Paint;
use crate::draw::legend::{Guide, Key};
use crate::draw::marks::{Mark, Shape};
use crate::draw::panel::Aspect;
use crate::draw::path::Path;
use crate::error::Error;
use crate::figure::{Figure, Page};
use crate::geometry::{Point, compute_extent};
use crate::layout::FigureLayout;
use crate::palette::{BLUE, GREY, NEAR_BLACK, SLATE, VERMILION};

/// Clarke's (1993) upper limit of stress for an interpretable ordination.
const STRESS_THRESHOLD: f64 = 0.2;

/// One number of dimensions in a [`ScreePlot`].
#[derive(Clone, Copy, Debug)]
pub struct ScreeStep<'a> {
    /// The number of dimensions.
    pub k: usize,
    /// The stress of the observed data.
    pub stress: f64,
    /// Whether the solution is degenerate.
    pub is_degenerate: bool,
    /// The stress of each permuted data set, if any.
    pub null_stress: &'a [f64],
}

/// A scree plot, with the range of stress for permuted data.
#[derive(Clone, Debug)]
pub struct ScreePlot<'a> {
    /// The steps, in order of k.
    pub steps: Vec<ScreeStep<'a>>,
    /// The k to highlight.
    pub recommended_k: Option<usize>,
    /// A subtitle.
    pub note: Option<String>,
}

impl ScreePlot<'_> {
    /// Draws the plot.
    pub fn draw(&self, page: &Page) -> Result<Figure, Error> {
        let (band, threshold_paint) =
            (Paint::fill(GREY).with_opacity(0.45), Paint::stroke(VERMILION, 0.9).with_dashes());
        let (mean, data_mark) = (Paint::stroke(SLATE, 0.9), Mark::circle(BLUE));
        let degenerate_mark = Mark { shape: Shape::DIAMOND, ..Mark::circle(NEAR_BLACK) };
        let null_steps: Vec<_> = self.steps.iter().filter(|s| !s.null_stress.is_empty()).collect();
        let mut keys = vec![(Key::MarkedLine(data_mark), "Data")];
        if self.steps.iter().any(|step| step.is_degenerate) {
            keys.push((Key::Mark(degenerate_mark), "Degenerate solution"));
        }
        keys.extend(self.recommended_k.map(|_| (Key::Ring, "Recommended")));
        if !null_steps.is_empty() {
            keys.extend([
                (Key::Line(mean), "Permuted, mean"),
                (Key::Patch(band), "Permuted, range"),
            ]);
        }
        keys.push((Key::Line(threshold_paint), "Stress = 0.2"));
        let guides = vec![Guide::from_keys(keys)];
        let mut layout = FigureLayout::new(page, "Scree plot", self.note.as_slice(), guides)?;

        let stresses =
            self.steps.iter().flat_map(|s| s.null_stress.iter().copied().chain([s.stress]));
        let y = Axis::new(
            "Stress",
            compute_extent(stresses.chain([0.0, STRESS_THRESHOLD])),
            Ticks::Numbers,
        );
        let ks = compute_extent(self.steps.iter().map(|step| step.k as f64));
        let panel = layout.fit_panel(Axis::new("Dimensions", ks, Ticks::Integers), y, Aspect::Free);
        let canvas = &mut layout.canvas;
        let summarize_null = |summary: fn(&[f64]) -> f64| -> Vec<Point> {
            null_steps
                .iter()
                .map(|step| panel.to_page([step.k as f64, summary(step.null_stress)]))
                .collect()
        };
        let minima = summarize_null(|stress| compute_extent(stress.iter().copied())[0]);
        let maxima = summarize_null(|stress| compute_extent(stress.iter().copied())[1]);
        canvas.draw_path(
            Path::default().add_polygon(minima.into_iter().chain(maxima.into_iter().rev())),
            band,
        );
        canvas.draw_line(
            summarize_null(|stress| stress.iter().sum::<f64>() / stress.len() as f64),
            mean,
        );
        canvas.draw_line(panel.compute_horizontal_line(STRESS_THRESHOLD), threshold_paint);
        let locate_step = |step: &ScreeStep| panel.to_page([step.k as f64, step.stress]);
        canvas.draw_line(self.steps.iter().map(locate_step), Paint::stroke(BLUE, 1.2));
        for step in &self.steps {
            if step.is_degenerate { degenerate_mark } else { data_mark }
                .draw(canvas, locate_step(step));
            if self.recommended_k == Some(step.k) {
                Key::Ring.draw(canvas, locate_step(step));
            }
        }
        panel.draw(canvas);
        Ok(layout.finish(panel.frame))
    }
}
