//! Arrows that connect samples in chronological order.

use std::collections::BTreeMap;

use super::plot::Trajectories;
use super::symbols::Symbols;
use crate::draw::canvas::{Canvas, Paint};
use crate::draw::marks::Mark;
use crate::draw::panel::Panel;
use crate::draw::path::Path;
use crate::error::Error;
use crate::geometry::{Point, compute_distance, interpolate};
use crate::outlines::compute_centroid;
use crate::palette::SLATE;
use crate::time::rank_times;

/// The trajectory of one subject.
pub(super) struct Track {
    sample_indices: Vec<usize>,
    vertices: Vec<Point>,
}

impl Track {
    /// Whether any vertex is the centroid of several samples.
    pub fn is_averaged(&self) -> bool {
        self.vertices.len() < self.sample_indices.len()
    }
}

/// With a `focus_level`, only the samples of that group are connected.
pub(super) fn build_tracks(
    trajectories: Trajectories,
    sites: &[Point],
    symbols: &Symbols,
    focus_level: Option<usize>,
) -> Result<Vec<Track>, Error> {
    let times = rank_times(trajectories.time)?;
    let subjects = match (trajectories.subject, &symbols.group) {
        (Some(subject), _) => subject.to_factor().codes().to_vec(),
        (None, Some(group)) => group.codes.clone(),
        (None, None) => vec![Some(0); sites.len()],
    };
    let mut visits: BTreeMap<usize, BTreeMap<usize, Vec<usize>>> = BTreeMap::new();
    for (sample_index, (subject, time)) in subjects.into_iter().zip(times).enumerate() {
        let level = symbols.group.as_ref().and_then(|group| group.codes[sample_index]);
        if let Some((subject, time)) = subject.zip(time)
            && (focus_level.is_none() || level == focus_level)
        {
            visits.entry(subject).or_default().entry(time).or_default().push(sample_index);
        }
    }
    let compute_vertex =
        |visit: &Vec<usize>| compute_centroid(&visit.iter().map(|&i| sites[i]).collect::<Vec<_>>());
    let create_track = |visits: BTreeMap<usize, Vec<usize>>| Track {
        vertices: visits.values().map(compute_vertex).collect(),
        sample_indices: visits.into_values().flatten().collect(),
    };
    Ok(visits.into_values().map(create_track).collect())
}

pub(super) fn draw_tracks(canvas: &mut Canvas, panel: &Panel, tracks: &[Track], marks: &[Mark]) {
    for track in tracks {
        let first = marks[track.sample_indices[0]];
        let has_one_colour = track.sample_indices.iter().all(|&i| marks[i].colour == first.colour);
        let clearance = if track.is_averaged() { 0.0 } else { first.radius + 1.0 };
        let mut path = Path::default();
        for segment in track.vertices.windows(2) {
            let (from, to) = (panel.to_page(segment[0]), panel.to_page(segment[1]));
            let fraction = (clearance / compute_distance(from, to)).min(0.3);
            path.add_arrow(interpolate(from, to, fraction), interpolate(to, from, fraction), 4.5);
        }
        canvas.draw_path(
            &path,
            Paint::stroke(if has_one_colour { first.colour.darken_for_text() } else { SLATE }, 0.8),
        );
    }
}
