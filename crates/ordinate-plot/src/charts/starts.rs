//! Convergence traces and final stress of the starts of a search.

use crate::draw::axis::{Axis, Ticks};
use crate::draw::canvas::Paint;
use crate::draw::legend::{Guide, Key};
use crate::draw::marks::{Mark, Shape, compute_mark_radius, draw_scatter};
use crate::draw::panel::Aspect;
use crate::draw::path::{Path, decimate_polyline};
use crate::error::Error;
use crate::figure::{Figure, Page};
use crate::geometry::compute_extent;
use crate::layout::FigureLayout;
use crate::palette::{BLUE, GREY, SLATE, VERMILION};

/// One start of a search.
#[derive(Clone, Copy, Debug)]
pub struct StartTrace<'a> {
    /// Its final stress.
    pub stress: f64,
    /// The stress after each iteration.
    pub trace: &'a [f32],
    /// Whether it converged to the same solution as the best start.
    pub repeats_best: bool,
}

/// The starts of a search.
#[derive(Clone, Debug)]
pub struct StartsPlot<'a> {
    /// The starts, in order.
    pub starts: Vec<StartTrace<'a>>,
    /// The index of the best start.
    pub best_index: usize,
    /// A subtitle.
    pub note: Option<String>,
}

/// Variants are in drawing order.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Other,
    Repeat,
    Best,
}

impl Outcome {
    const ALL: [Self; 3] = [Self::Other, Self::Repeat, Self::Best];

    fn name(self) -> &'static str {
        match self {
            Self::Other => "Other solution",
            Self::Repeat => "Same solution",
            Self::Best => "Best start",
        }
    }

    fn create_mark(self) -> Mark {
        match self {
            Self::Other => {
                Mark { shape: Shape::for_level(1, 0), ..Mark::circle(GREY.mix(SLATE, 0.4)) }
            }
            Self::Repeat => Mark::circle(BLUE),
            Self::Best => Mark { colour: VERMILION, shape: Shape::DIAMOND, radius: 4.0 },
        }
    }

    fn create_paint(self) -> Paint {
        Paint::stroke(self.create_mark().colour, if self == Self::Best { 1.6 } else { 0.6 })
    }
}

impl StartsPlot<'_> {
    /// Draws stress against iteration, a line for each start.
    pub fn draw_iterations(&self, page: &Page) -> Result<Figure, Error> {
        let mut layout = self.create_layout(page, "Stress by iteration", |outcome| {
            Key::Line(outcome.create_paint())
        })?;
        let max_iteration_count =
            self.starts.iter().map(|start| start.trace.len()).fold(1, usize::max);
        let stresses = self.starts.iter().flat_map(|start| start.trace).map(|&s| f64::from(s));
        let x = Axis::new("Iteration", [0.0, max_iteration_count as f64], Ticks::Integers);
        let panel = layout.fit_panel(
            x,
            Axis::new("Stress (running estimate)", compute_extent(stresses), Ticks::Numbers),
            Aspect::Free,
        );
        for outcome in Outcome::ALL {
            let mut path = Path::default();
            for (_, start) in
                self.starts.iter().enumerate().filter(|&(i, _)| self.classify_start(i) == outcome)
            {
                let steps = start.trace.iter().zip(1..).filter(|(stress, _)| stress.is_finite());
                path.add_polyline(decimate_polyline(
                    steps.map(|(&s, i)| panel.to_page([f64::from(i), f64::from(s)])),
                ));
            }
            layout.canvas.draw_path(&path, outcome.create_paint());
        }
        panel.draw(&mut layout.canvas);
        Ok(layout.finish(panel.frame))
    }

    /// Draws the final stress of each start.
    pub fn draw_outcomes(&self, page: &Page) -> Result<Figure, Error> {
        let mut layout = self
            .create_layout(page, "Stress by start", |outcome| Key::Mark(outcome.create_mark()))?;
        let start_count = self.starts.len();
        // A minimum range of 0.005 keeps rounding differences invisible.
        let [low, high] = compute_extent(self.starts.iter().map(|start| start.stress));
        let y = Axis::new("Final stress", [low, high.max(low + 0.005)], Ticks::Numbers);
        let x = Axis::new("Start", [0.5, start_count as f64 + 0.5], Ticks::Integers);
        let panel = layout.fit_panel(x, y, Aspect::Free);
        layout
            .canvas
            .draw_line(panel.compute_horizontal_line(low), Paint::stroke(GREY, 0.5).with_dashes());
        let radius =
            compute_mark_radius(5 * start_count, panel.frame.width() * panel.frame.height());
        let locate_start = |i: usize| panel.to_page([(i + 1) as f64, self.starts[i].stress]);
        let others = (0..start_count).filter(|&i| i != self.best_index);
        let (positions, marks): (Vec<_>, Vec<_>) = others
            .map(|i| (locate_start(i), self.classify_start(i).create_mark().with_radius(radius)))
            .unzip();
        draw_scatter(&mut layout.canvas, &positions, &marks);
        if self.best_index < start_count {
            Outcome::Best.create_mark().draw(&mut layout.canvas, locate_start(self.best_index));
        }
        panel.draw(&mut layout.canvas);
        Ok(layout.finish(panel.frame))
    }

    fn classify_start(&self, start: usize) -> Outcome {
        match self.starts[start].repeats_best {
            _ if start == self.best_index => Outcome::Best,
            true => Outcome::Repeat,
            false => Outcome::Other,
        }
    }

    fn create_layout<'p>(
        &self,
        page: &'p Page,
        description: &str,
        key: fn(Outcome) -> Key,
    ) -> Result<FigureLayout<'p>, Error> {
        let occurs =
            |outcome: &Outcome| (0..self.starts.len()).any(|i| self.classify_start(i) == *outcome);
        let keys = Outcome::ALL
            .into_iter()
            .rev()
            .filter(occurs)
            .map(|outcome| (key(outcome), outcome.name()));
        FigureLayout::new(page, description, self.note.as_slice(), vec![Guide::from_keys(keys)])
    }
}
