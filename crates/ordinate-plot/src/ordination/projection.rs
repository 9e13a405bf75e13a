//! The projection of an ordination onto the x and y axes of a panel.

use ndarray::{ArrayView1, ArrayView2};

use crate::draw::axis::{Axis, Ticks};
use crate::draw::panel::{Aspect, Panel};
use crate::error::Error;
use crate::geometry::{Point, Rect, compute_extent};

pub(crate) struct Projection {
    axes: [usize; 2],
    /// The site scores in ascending order, if the ordination is one-dimensional.
    sorted_scores: Option<Vec<f64>>,
}

impl Projection {
    pub fn new(points: ArrayView2<f64>, axes: [usize; 2]) -> Result<Self, Error> {
        let dimension_count = points.ncols();
        if dimension_count == 1 && axes == [0, 1] {
            let mut scores = points.column(0).to_vec();
            scores.sort_unstable_by(f64::total_cmp);
            return Ok(Self { axes, sorted_scores: Some(scores) });
        }
        match axes.into_iter().find(|&axis| axis >= dimension_count) {
            Some(axis) => Err(Error::AxisOutOfRange { axis_index: axis, dimension_count }),
            None if axes[0] == axes[1] => Err(Error::DuplicateAxis { axis_index: axes[0] }),
            None => Ok(Self { axes, sorted_scores: None }),
        }
    }

    pub fn project(&self, point: ArrayView1<f64>) -> Point {
        match &self.sorted_scores {
            Some(scores) => [point[0], 1.0 + scores.partition_point(|&s| s < point[0]) as f64],
            None => self.axes.map(|axis| point[axis]),
        }
    }

    pub fn project_all(&self, points: ArrayView2<f64>) -> Vec<Point> {
        points.rows().into_iter().map(|row| self.project(row)).collect()
    }

    /// Creates axes that cover `points`, padded by the fraction `margin` for labels.
    pub fn create_axes(
        &self,
        titles: &[String],
        has_ticks: bool,
        points: &[Point],
        margin: f64,
    ) -> [Axis; 2] {
        let create_axis = |i: usize, title: &str, ticks| {
            let ticks = if has_ticks { ticks } else { Ticks::None };
            Axis::new(title, compute_extent(points.iter().map(|point| point[i])), ticks)
                .with_padding(margin)
        };
        let y_axis = match self.sorted_scores {
            Some(_) => create_axis(1, "Rank of the sample", Ticks::Integers),
            None => create_axis(1, &titles[self.axes[1]], Ticks::Numbers),
        };
        [create_axis(0, &titles[self.axes[0]], Ticks::Numbers), y_axis]
    }

    /// Returns the largest panel with these axes that fits in `area`.
    pub fn fit_panel(&self, area: Rect, [x, y]: [Axis; 2], font_size: f64) -> Panel {
        let aspect = if self.sorted_scores.is_some() { Aspect::Free } else { Aspect::EqualScale };
        Panel::fit(area, x, y, aspect, font_size)
    }
}
