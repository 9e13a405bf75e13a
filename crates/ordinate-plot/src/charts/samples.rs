//! Values and curves of samples, by group.

use std::f64::consts::GOLDEN_RATIO;

use ordinate_core::Variable;

use crate::draw::axis::{Axis, Ticks};
use crate::draw::canvas::{Canvas, Paint};
use crate::draw::legend::{Guide, Key};
use crate::draw::marks::{Mark, compute_mark_radius, draw_scatter};
use crate::draw::panel::{Aspect, Panel};
use crate::draw::path::Path;
use crate::error::Error;
use crate::figure::{Figure, Page};
use crate::geometry::{Rect, compute_extent};
use crate::layout::FigureLayout;
use crate::ordination::symbols::GroupLevels;
use crate::palette::{BLUE, Colour, NEAR_BLACK, SLATE};

/// The space between panels.
const GUTTER: f64 = 10.0;
/// Half the width of a box, in units of the distance between groups.
const BOX_HALF_WIDTH: f64 = 0.34;

struct SampleGroup {
    name: String,
    colour: Colour,
    members: Vec<usize>,
}

/// Returns the samples of each group. Missing values form a last group.
fn partition_samples(
    group: Option<&Variable>,
    palette: &[Option<Colour>],
    sample_count: usize,
) -> Result<Vec<SampleGroup>, Error> {
    let Some(levels) = group.map(|group| GroupLevels::new(group, palette)).transpose()? else {
        let colour = palette.first().copied().flatten().unwrap_or(BLUE);
        let members = (0..sample_count).collect();
        return Ok(vec![SampleGroup { name: "All samples".into(), colour, members }]);
    };
    let names = levels.levels.iter().enumerate().map(|(code, name)| (Some(code), name.as_str()));
    let mut groups =
        Vec::from_iter(names.chain([(None, "missing")]).map(|(code, name)| SampleGroup {
            name: name.into(),
            colour: levels.get_level_colour(code),
            members: Vec::new(),
        }));
    for (index, code) in levels.codes.iter().enumerate().take(sample_count) {
        groups[code.unwrap_or(levels.levels.len())].members.push(index);
    }
    groups.retain(|group| !group.members.is_empty());
    Ok(groups)
}

/// Returns the quartiles of the non-empty `values`, as R's `quantile` does by default.
fn compute_quartiles(mut values: Vec<f64>) -> [f64; 3] {
    values.sort_by(f64::total_cmp);
    [0.25, 0.5, 0.75].map(|share| {
        let position = share * (values.len() - 1) as f64;
        let (low, high) = (values[position as usize], values[position.ceil() as usize]);
        low + (high - low) * position.fract()
    })
}

/// A panel for each variable, with every sample and a box plot of each group.
#[derive(Clone, Debug)]
pub struct BoxPlots<'a> {
    /// The name of each variable and its value in each sample, NaN where missing.
    pub variables: &'a [(&'a str, Vec<f64>)],
    /// The groups.
    pub group: Option<&'a Variable>,
    /// Colours that replace the default ones, by level index.
    pub palette: &'a [Option<Colour>],
    /// The start of the subtitle.
    pub note: Option<String>,
}

impl BoxPlots<'_> {
    /// Draws the panels.
    pub fn draw(&self, page: &Page) -> Result<Figure, Error> {
        let sample_count = self.variables.first().map_or(0, |(_, values)| values.len());
        let groups = partition_samples(self.group, self.palette, sample_count)?;
        let key = "Boxes: median and quartiles; whiskers: to 1.5 × the interquartile range";
        let notes = Vec::from_iter(self.note.clone().into_iter().chain([key.into()]));
        let panel_count = self.variables.len().max(1);
        // Several panels have no room for the names of the groups, so a legend gives them.
        let legend_group = self.group.filter(|_| panel_count > 1);
        let create_entry =
            |group: &SampleGroup| (Key::Mark(Mark::circle(group.colour)), group.name.clone());
        let guides = Vec::from_iter(legend_group.map(|group| Guide::Keys {
            title: group.name.clone(),
            entries: groups.iter().map(create_entry).collect(),
        }));
        let mut x = Axis::from_categories(
            self.group.filter(|_| panel_count == 1).map_or("", |group| &group.name),
            groups.iter().map(|group| group.name.clone()).collect(),
        );
        if panel_count > 1 {
            x.ticks = Ticks::None;
        }
        let mut layout = FigureLayout::new(page, "Box plots", &notes, guides)?;
        let (area, row_count) = (layout.area, panel_count.isqrt());
        let column_count = panel_count.div_ceil(row_count);
        let width = (area.width() + GUTTER) / column_count as f64;
        let height = (area.height() + GUTTER) / row_count as f64;
        let font_size = page.font_size * if panel_count > 1 { 0.85 } else { 1.0 };
        let compute_cell = |index: usize| {
            let left = area.left + (index % column_count) as f64 * width;
            let top = area.top + (index / column_count) as f64 * height;
            Rect::from_corners([left, top], [left + width - GUTTER, top + height - GUTTER])
        };
        let fit_panel = |(index, (name, values)): (usize, &(&str, Vec<f64>))| {
            let y = Axis::new(*name, compute_extent(values.iter().copied()), Ticks::Numbers);
            Panel::fit(compute_cell(index), x.clone(), y, Aspect::Free, font_size)
        };
        let mut panels = Vec::from_iter(self.variables.iter().enumerate().map(fit_panel));
        let min_width = panels.iter().map(|panel| panel.frame.width()).fold(area.width(), f64::min);
        for (panel, (_, values)) in panels.iter_mut().zip(self.variables) {
            panel.frame.left = panel.frame.right - min_width;
            draw_boxes(&mut layout.canvas, panel, &groups, values);
            panel.draw(&mut layout.canvas);
        }
        Ok(layout.finish(Rect { left: compute_cell(0).right - min_width, ..area }))
    }
}

fn draw_boxes(canvas: &mut Canvas, panel: &Panel, groups: &[SampleGroup], values: &[f64]) {
    let radius = compute_mark_radius(4 * values.len(), panel.frame.width() * panel.frame.height());
    let (mut points, mut marks, mut boxes) = (Vec::new(), Vec::new(), Path::default());
    for (index, group) in groups.iter().enumerate() {
        let values =
            Vec::from_iter(group.members.iter().map(|&i| values[i]).filter(|x| x.is_finite()));
        let locate = |offset: f64, y| panel.to_page([index as f64 + offset * BOX_HALF_WIDTH, y]);
        // Multiples of the golden ratio are spread evenly modulo 1.
        let jitter = |rank: usize| 1.5 * ((0.5 + rank as f64 * GOLDEN_RATIO).fract() - 0.5);
        points.extend(values.iter().enumerate().map(|(rank, &y)| locate(jitter(rank), y)));
        marks.resize(points.len(), Mark::circle(group.colour).with_radius(radius));
        if values.is_empty() {
            continue;
        }
        let [low, median, high] = compute_quartiles(values.clone());
        let fences = low - 1.5 * (high - low)..=high + 1.5 * (high - low);
        let [min, max] = compute_extent(values.into_iter().filter(|value| fences.contains(value)));
        boxes
            .add_rect(Rect::from_corners(locate(-1.0, low), locate(1.0, high)))
            .add_polyline([locate(-1.0, median), locate(1.0, median)])
            .add_polyline([locate(0.0, min.min(low)), locate(0.0, low)])
            .add_polyline([locate(0.0, high), locate(0.0, max.max(high))]);
    }
    draw_scatter(canvas, &points, &marks);
    canvas.draw_path(&boxes, Paint::stroke(NEAR_BLACK, 0.7));
}

/// A curve from the origin for each sample, coloured by group.
#[derive(Clone, Copy, Debug)]
pub struct SampleCurves<'a> {
    /// The titles of the horizontal and the vertical axis.
    pub titles: [&'a str; 2],
    /// The points of each sample, as non-negative x and y.
    pub curves: &'a [Vec<[f64; 2]>],
    /// The groups.
    pub group: Option<&'a Variable>,
    /// Colours that replace the default ones, by level index.
    pub palette: &'a [Option<Colour>],
    /// The label and the position of a vertical line.
    pub marker: Option<(&'a str, f64)>,
}

impl SampleCurves<'_> {
    /// Draws the curves.
    pub fn draw(&self, page: &Page) -> Result<Figure, Error> {
        let groups = partition_samples(self.group, self.palette, self.curves.len())?;
        let create_paint = |group: &SampleGroup| Paint::stroke(group.colour, 0.9);
        let marker_paint = Paint::stroke(SLATE, 0.9).with_dashes();
        let keys = groups.iter().map(|group| (Key::Line(create_paint(group)), group.name.clone()));
        let mut guides = Vec::from_iter(
            self.group
                .map(|group| Guide::Keys { title: group.name.clone(), entries: keys.collect() }),
        );
        guides.extend(
            self.marker.map(|(label, _)| Guide::from_keys([(Key::Line(marker_paint), label)])),
        );
        let mut layout = FigureLayout::new(page, "Curves of samples", &[], guides)?;
        let [x, y] = [0, 1].map(|axis| {
            let [_, max_value] =
                compute_extent(self.curves.iter().flatten().map(|point| point[axis]));
            Axis::from_zero(self.titles[axis], max_value, Ticks::Integers)
        });
        let panel = layout.fit_panel(x, y, Aspect::Free);
        let opacity = (10.0 / (self.curves.len() as f64).sqrt()).clamp(0.25, 0.9);
        for group in &groups {
            let mut path = Path::default();
            for &index in &group.members {
                path.add_polyline(self.curves[index].iter().map(|&point| panel.to_page(point)));
            }
            layout.canvas.draw_path(&path, create_paint(group).with_opacity(opacity));
        }
        if let Some((_, x)) = self.marker {
            layout.canvas.draw_line(panel.y.range.map(|y| panel.to_page([x, y])), marker_paint);
        }
        panel.draw(&mut layout.canvas);
        Ok(layout.finish(panel.frame))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quartiles_interpolate_between_order_statistics() {
        assert_eq!(compute_quartiles(vec![8.0, 1.0, 4.0, 2.0]), [1.75, 3.0, 5.0]);
        assert_eq!(compute_quartiles(vec![3.0]), [3.0; 3]);
    }
}
