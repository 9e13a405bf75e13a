//! Hulls, ellipses and spiders.

use super::plot::OrdinationPlot;
use super::symbols::Symbols;
use crate::draw::canvas::{Canvas, Paint};
use crate::draw::panel::Panel;
use crate::draw::path::Path;
use crate::geometry::{Point, compute_distance};
use crate::outlines::{Ellipse, compute_centroid, compute_convex_hull};
use crate::palette::{Colour, NEAR_BLACK, WHITE};

/// Above this number of groups, each is also labelled in the panel.
const MAX_UNLABELLED_GROUPS: usize = 8;
/// The minimum panel area for each group label, in square points.
const MIN_AREA_PER_LABEL: f64 = 3_200.0;
/// Above this total length of level names, group labels are numbers.
const MAX_LABEL_CHARACTERS: usize = 200;

pub(super) struct Group {
    pub colour: Colour,
    members: Vec<Point>,
    hull: Vec<Point>,
    ellipse: Vec<Point>,
    /// The confidence region of the mean.
    region: Option<Ellipse>,
}

impl Group {
    /// Returns the member nearest to the coordinate-wise median. Unlike the centroid, it cannot lie
    /// in an empty region.
    pub fn find_label_anchor(&self) -> Point {
        let median = [0, 1].map(|i| {
            let mut values: Vec<f64> = self.members.iter().map(|point| point[i]).collect();
            *values.select_nth_unstable_by(self.members.len() / 2, f64::total_cmp).1
        });
        let distance_to_median = |point: &Point| compute_distance(*point, median);
        self.members
            .iter()
            .copied()
            .min_by(|a, b| distance_to_median(a).total_cmp(&distance_to_median(b)))
            .unwrap_or(median)
    }
}

pub(super) struct Groups {
    groups: Vec<Group>,
    spiders: bool,
    /// The label of each group; empty if groups are not labelled in the panel.
    labels: Vec<String>,
}

impl Groups {
    /// Partitions `sites` by group. If group labels are numbers, also numbers the legend entries of
    /// `symbols`.
    pub fn new(
        plot: &OrdinationPlot,
        sites: &[Point],
        symbols: &mut Symbols,
        panel_area: f64,
    ) -> Self {
        let mut members = Vec::new();
        if let Some(factor) = &symbols.group {
            members.resize(factor.levels.len(), Vec::new());
            for (code, &site) in factor.codes.iter().zip(sites) {
                code.iter().for_each(|&code| members[code].push(site));
            }
        }
        let create_group = |(code, members): (usize, Vec<Point>)| {
            let ellipse = plot.ellipses.and_then(|kind| Ellipse::fit(&members, kind));
            Group {
                colour: symbols.get_outline_colour(Some(code)),
                hull: if plot.hulls { compute_convex_hull(&members) } else { Vec::new() },
                ellipse: ellipse.map_or_else(Vec::new, Ellipse::to_polygon),
                region: plot.regions.get(code).copied().flatten(),
                members,
            }
        };
        let is_visible = |(code, _): &(usize, _)| {
            plot.focus_level.is_none_or(|focus_level| focus_level == *code)
        };
        let groups: Vec<Group> =
            members.into_iter().enumerate().filter(is_visible).map(create_group).collect();
        let has_outlines =
            plot.hulls || plot.spiders || plot.ellipses.is_some() || !plot.regions.is_empty();
        let has_equal_colours = groups.windows(2).any(|pair| pair[0].colour == pair[1].colour);
        let is_labelled = (groups.len() > MAX_UNLABELLED_GROUPS
            || has_outlines && has_equal_colours)
            && panel_area >= MIN_AREA_PER_LABEL * groups.len() as f64;
        let labels = match symbols.group.as_mut().filter(|_| is_labelled) {
            None => Vec::new(),
            Some(factor) if factor.levels.concat().chars().count() > MAX_LABEL_CHARACTERS => {
                factor.number_levels()
            }
            Some(factor) => factor.levels.clone(),
        };
        Self { groups, spiders: plot.spiders, labels }
    }

    /// Iterates over the labelled groups.
    pub fn iter_labelled(&self) -> impl Iterator<Item = (&String, &Group)> {
        self.labels.iter().zip(&self.groups)
    }

    /// Iterates over the ellipse vertices, which may lie outside the range of the samples.
    pub fn iter_ellipse_vertices(&self) -> impl Iterator<Item = Point> {
        let regions = self.groups.iter().filter_map(|group| group.region);
        let ellipses = self.groups.iter().flat_map(|group| group.ellipse.iter().copied());
        ellipses.chain(regions.flat_map(Ellipse::to_polygon))
    }

    /// Draws the fills, hulls and spiders, which lie below the samples.
    pub fn draw_below(&self, canvas: &mut Canvas, panel: &Panel) {
        let opacity = (0.6 / self.groups.len() as f64).clamp(0.03, 0.12);
        for group in &self.groups {
            let filled = if group.ellipse.is_empty() { &group.hull } else { &group.ellipse };
            canvas.draw_path(
                &build_polygon_path(panel, filled),
                Paint::fill(group.colour).with_opacity(opacity),
            );
            canvas.draw_path(
                &build_polygon_path(panel, &group.hull),
                Paint::stroke(group.colour, 0.7),
            );
            if let Some(region) = group.region {
                let paint = Paint::fill(group.colour).with_opacity(1.8 * opacity);
                canvas.draw_path(&build_polygon_path(panel, &region.to_polygon()), paint);
            }
            if self.spiders {
                let centre = panel.to_page(compute_centroid(&group.members));
                let mut segments = Path::default();
                for &member in &group.members {
                    segments.add_polyline([centre, panel.to_page(member)]);
                }
                let width = if group.members.len() > 200 { 0.2 } else { 0.5 };
                canvas.draw_path(&segments, Paint::stroke(group.colour, width).with_opacity(0.55));
            }
        }
    }

    /// Draws the ellipse outlines, above the samples so that dense points do not occlude them.
    pub fn draw_above(&self, canvas: &mut Canvas, panel: &Panel) {
        for group in &self.groups {
            let mut edge = build_polygon_path(panel, &group.ellipse);
            if let Some(region) = group.region {
                edge.add_polygon(
                    region.to_polygon().into_iter().map(|vertex| panel.to_page(vertex)),
                );
                let ([x, y], mut cross) = (panel.to_page(region.centre), Path::default());
                for dy in [-2.5, 2.5] {
                    cross.add_polyline([[x - 2.5, y - dy], [x + 2.5, y + dy]]);
                }
                canvas.draw_path(&cross, Paint::stroke(WHITE, 2.2));
                canvas.draw_path(&cross, Paint::stroke(NEAR_BLACK, 1.0));
            }
            if group.members.len() > 200 {
                canvas.draw_path(&edge, Paint::stroke(WHITE, 2.2).with_opacity(0.8));
            }
            canvas.draw_path(&edge, Paint::stroke(group.colour, 1.1));
        }
    }
}

fn build_polygon_path(panel: &Panel, vertices: &[Point]) -> Path {
    let mut path = Path::default();
    path.add_polygon(vertices.iter().map(|&vertex| panel.to_page(vertex)));
    path
}
