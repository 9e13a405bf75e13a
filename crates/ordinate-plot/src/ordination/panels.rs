//! A grid of ordination plots in one figure.

use super::contours::Contours;
use super::plot::OrdinationPlot;
use super::scene::Scene;
use crate::draw::canvas::{Anchor, Face, Font};
use crate::draw::legend::Guide;
use crate::draw::panel::Panel;
use crate::draw::text;
use crate::error::Error;
use crate::figure::{Figure, Page};
use crate::geometry::Rect;
use crate::layout::FigureLayout;

const GAP: f64 = 8.0;

/// Plots of one ordination with a common scale and legend.
#[derive(Clone, Debug)]
pub struct PanelGrid<'a> {
    /// The plots in row-major order, each with a caption, which may be empty. Panels are lettered
    /// unless there is only one or they have a `focus_level`.
    pub plots: Vec<(OrdinationPlot<'a>, String)>,
    /// The number of panels in a row.
    pub column_count: usize,
}

impl OrdinationPlot<'_> {
    /// Draws the plot as a single panel.
    pub fn draw(&self, page: &Page) -> Result<Figure, Error> {
        PanelGrid { plots: vec![(self.clone(), String::new())], column_count: 1 }.draw(page)
    }
}

impl PanelGrid<'_> {
    /// The maximum length of `plots`.
    pub const MAX_PANEL_COUNT: usize = 36;

    /// Fails unless a grid can have `count` panels.
    pub fn check_panel_count(count: usize) -> Result<(), Error> {
        match count {
            1..=Self::MAX_PANEL_COUNT => Ok(()),
            _ => Err(Error::InvalidPanelCount { count, max_count: Self::MAX_PANEL_COUNT }),
        }
    }

    /// Draws the panels.
    pub fn draw(&self, page: &Page) -> Result<Figure, Error> {
        let count = self.plots.len();
        Self::check_panel_count(count)?;
        let panel_area = page.width * page.height / count as f64;
        let scenes = self.plots.iter().map(|(plot, _)| Scene::new(plot, panel_area));
        let scenes = scenes.collect::<Result<Vec<_>, _>>()?;
        let mut guides: Vec<Guide> = Vec::new();
        for scene in &scenes {
            let mut new_guides = scene.build_guides();
            new_guides
                .retain(|guide| !guides.iter().any(|existing| existing.has_same_scale(guide)));
            guides.extend(new_guides);
        }
        guides.extend(scenes[0].build_centroid_guide());
        // Panels with different surfaces name them in their captions.
        let contours = self.plots[0].0.contours.filter(|first| {
            !first.levels.is_empty()
                && self.plots.iter().all(|(plot, _)| plot.contours == Some(first))
        });
        guides.extend(contours.map(Contours::build_guide));
        let is_averaged = scenes.iter().any(Scene::has_averaged_tracks);
        let notes = scenes[0].format_notes(is_averaged);
        let mut layout = FigureLayout::new(page, "Ordination of samples", &notes, guides)?;

        let font_size = page.font_size * if count > 1 { 0.88 } else { 1.0 };
        let caption_height = if count > 1 { 1.5 * font_size } else { 0.0 };
        let fit_panel = |(index, scene): (usize, &Scene)| {
            let cell_area = self.compute_cell_area(layout.area, index);
            scene.fit_panel(Rect { top: cell_area.top + caption_height, ..cell_area }, font_size)
        };
        let mut panels: Vec<Panel> = scenes.iter().enumerate().map(fit_panel).collect();
        if self.plots[0].0.points.ncols() > 1 {
            equalize_scales(&mut panels);
        }
        let scales =
            scenes.iter().zip(&panels).map(|(scene, panel)| scene.compute_arrow_scale(panel));
        let arrow_scale = scales.fold(f64::MAX, f64::min);
        let mut omitted_label_count = 0;
        for (((scene, panel), (plot, caption)), index) in
            scenes.iter().zip(&panels).zip(&self.plots).zip(0..)
        {
            omitted_label_count += scene.draw(&mut layout.canvas, panel, arrow_scale);
            if count > 1 {
                let font = Font { face: Face::Bold, ..Font::new(font_size, Anchor::Start) };
                let title = match plot.focus_level {
                    Some(_) => caption.clone(),
                    None => format!(
                        "({}) {caption}",
                        ('a'..='z')
                            .nth(index)
                            .map_or_else(|| (index + 1).to_string(), String::from)
                    ),
                };
                let title =
                    text::elide(title.trim_end(), font.measured_size(), panel.frame.width());
                layout.canvas.draw_text(
                    &title,
                    [panel.frame.left, panel.frame.top - 0.8 * font_size],
                    font,
                );
            }
        }
        let frame = Rect { right: layout.area.right, ..panels[0].frame };
        let mut figure = layout.finish(frame);
        figure.omitted_label_count = omitted_label_count;
        Ok(figure)
    }

    fn compute_cell_area(&self, area: Rect, index: usize) -> Rect {
        let column_count = self.column_count.clamp(1, self.plots.len());
        let width = (area.width() + GAP) / column_count as f64;
        let height = (area.height() + GAP) / self.plots.len().div_ceil(column_count) as f64;
        let left = area.left + (index % column_count) as f64 * width;
        let top = area.top + (index / column_count) as f64 * height;
        Rect { left, top, right: left + width - GAP, bottom: top + height - GAP }
    }
}

/// Sets every panel to the minimum width and the maximum number of data units per point.
fn equalize_scales(panels: &mut [Panel]) {
    let min_width = panels.iter().map(|panel| panel.frame.width()).fold(f64::MAX, f64::min);
    let scale = panels.iter().map(|panel| panel.x.span() / min_width).fold(0.0, f64::max);
    for panel in panels {
        panel.frame.left = panel.frame.right - min_width;
        panel.set_scale(scale);
    }
}
