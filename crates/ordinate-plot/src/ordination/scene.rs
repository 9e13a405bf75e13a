//! The page-independent geometry of one ordination plot.

use std::collections::HashSet;

use super::annotations::Annotations;
use super::groups::Groups;
use super::plot::OrdinationPlot;
use super::projection::Projection;
use super::symbols::Symbols;
use super::trajectories::{Track, build_tracks, draw_tracks};
use crate::draw::canvas::{Canvas, Paint};
use crate::draw::labels::Labeller;
use crate::draw::legend::Guide;
use crate::draw::marks::{compute_mark_radius, draw_scatter};
use crate::draw::panel::Panel;
use crate::draw::path::Path;
use crate::error::Error;
use crate::geometry::{Point, Rect};
use crate::outlines::EllipseKind;
use crate::palette::{GREY, WHITE};

const MAX_SAMPLES_ABOVE_CONTOURS: usize = 150;

pub(super) struct Scene<'a, 'd> {
    plot: &'a OrdinationPlot<'d>,
    projection: Projection,
    sites: Vec<Point>,
    symbols: Symbols<'a>,
    groups: Groups,
    tracks: Vec<Track>,
    annotations: Annotations<'a>,
}

impl<'a, 'd> Scene<'a, 'd> {
    /// `panel_area` is the approximate area of the panel, in square points.
    pub fn new(plot: &'a OrdinationPlot<'d>, panel_area: f64) -> Result<Self, Error> {
        let group = plot.resolve_group();
        plot.validate(group.is_some())?;
        let projection = Projection::new(plot.points, plot.axes)?;
        let sites = projection.project_all(plot.points);
        let mut symbols = Symbols::new(sites.len(), group, plot.colour, plot.palette)?;
        if let Some(sizes) = plot.sizes {
            symbols.set_sizes(sizes, panel_area);
        }
        let groups = Groups::new(plot, &sites, &mut symbols, panel_area);
        let tracks = plot
            .trajectories
            .map(|trajectories| build_tracks(trajectories, &sites, &symbols, plot.focus_level))
            .transpose()?;
        let annotations = Annotations::new(plot, &projection);
        Ok(Self {
            plot,
            projection,
            sites,
            symbols,
            groups,
            tracks: tracks.unwrap_or_default(),
            annotations,
        })
    }

    pub fn has_averaged_tracks(&self) -> bool {
        self.tracks.iter().any(Track::is_averaged)
    }

    /// Returns the parts of the subtitle. `is_averaged` applies to the tracks of all panels.
    pub fn format_notes(&self, is_averaged: bool) -> Vec<String> {
        let mut notes: Vec<String> = self.plot.note.iter().cloned().collect();
        notes.extend(self.plot.ellipses.map(EllipseKind::format_description));
        let qualifier = if is_averaged { " through centroids," } else { "" };
        notes.extend(self.plot.trajectories.map(|trajectories| {
            format!("Paths{qualifier} in order of {}", trajectories.time.name)
        }));
        if self.plot.focus_level.is_some() {
            let [x, y] = self.projection.create_axes(self.plot.axis_titles, false, &[], 0.0);
            notes.push(format!("x: {}, y: {} · Other samples in grey", x.title, y.title));
        }
        notes.extend(self.annotations.format_note());
        notes
    }

    pub fn build_guides(&self) -> Vec<Guide> {
        self.symbols.build_guides(self.plot.focus_level.is_none())
    }

    pub fn build_centroid_guide(&self) -> Option<Guide> {
        self.annotations.build_guide()
    }

    /// Returns the multiplier that scales the fitted vectors to `panel`.
    pub fn compute_arrow_scale(&self, panel: &Panel) -> f64 {
        self.annotations.compute_arrow_scale(panel)
    }

    /// Returns the largest panel in `area`, with axes that cover every layer.
    pub fn fit_panel(&self, area: Rect, font_size: f64) -> Panel {
        let layer_points =
            self.groups.iter_ellipse_vertices().chain(self.annotations.iter_positions());
        let visible_points: Vec<Point> = self.sites.iter().copied().chain(layer_points).collect();
        let margin = if self.plot.sizes.is_some() { 0.03 } else { self.annotations.margin() };
        let has_ticks = self.plot.axis_numbers && self.plot.focus_level.is_none();
        let mut axes =
            self.projection.create_axes(self.plot.axis_titles, has_ticks, &visible_points, margin);
        if self.plot.focus_level.is_some() {
            axes.iter_mut().for_each(|axis| axis.title.clear());
        }
        self.projection.fit_panel(area, axes, font_size)
    }

    /// Draws every layer and returns the number of omitted labels.
    pub fn draw(&self, canvas: &mut Canvas, panel: &Panel, arrow_scale: f64) -> usize {
        if self.annotations.has_arrows() {
            let paint = Paint::stroke(GREY, 0.5).with_dashes();
            canvas.draw_line(panel.compute_horizontal_line(0.0), paint);
            canvas.draw_line(panel.y.range.map(|y| panel.to_page([0.0, y])), paint);
        }
        let mut positions: Vec<_> = self.sites.iter().map(|&site| panel.to_page(site)).collect();
        let mut marks = self.symbols.build_marks(panel.frame);
        if let Some((focus_level, group)) = self.plot.focus_level.zip(self.symbols.group.as_ref()) {
            if self.plot.colour.is_none() {
                // Darken light colours for contrast with the grey background points.
                marks.iter_mut().for_each(|mark| mark.colour = mark.colour.darken_for_text());
            }
            let others = positions
                .iter_mut()
                .zip(&group.codes)
                .filter(|(_, code)| **code != Some(focus_level));
            // `draw_scatter` skips NaN positions.
            let others: Vec<Point> =
                others.map(|(position, _)| std::mem::replace(position, [f64::NAN; 2])).collect();
            draw_background_points(
                canvas,
                &others,
                compute_mark_radius(positions.len(), panel.frame.width() * panel.frame.height()),
            );
        }
        self.groups.draw_below(canvas, panel);
        let mut labeller = Labeller::new(panel.frame);
        labeller.avoid_points(&positions, &marks);
        // Contours would be hidden under many samples.
        let is_dense = positions.len() > MAX_SAMPLES_ABOVE_CONTOURS;
        if is_dense {
            draw_scatter(canvas, &positions, &marks);
        }
        if let Some(contours) = self.plot.contours {
            contours.draw(canvas, panel, &positions, &mut labeller);
        }
        if !is_dense {
            draw_scatter(canvas, &positions, &marks);
        }
        self.groups.draw_above(canvas, panel);
        draw_tracks(canvas, panel, &self.tracks, &marks);
        let omitted_count = self.annotations.draw(
            canvas,
            (panel, arrow_scale),
            labeller,
            &self.groups,
            &positions,
            &marks,
        );
        panel.draw(canvas);
        omitted_count
    }
}

/// Draws light grey points, at most one for each grid cell.
fn draw_background_points(canvas: &mut Canvas, positions: &[Point], radius: f64) {
    let (mut path, mut occupied_cells) = (Path::default(), HashSet::new());
    for &position in positions.iter().filter(|position| {
        occupied_cells.insert(position.map(|value| (value / radius / 1.2) as i32))
    }) {
        path.add_dot(position);
    }
    canvas.draw_path(&path, Paint::stroke(GREY.mix(WHITE, 0.55), 1.8 * radius));
}
