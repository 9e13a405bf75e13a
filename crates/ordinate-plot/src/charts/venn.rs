//! A Venn diagram of two to four sets.

use std::f64::consts::TAU;

use crate::draw::canvas::{Anchor, Face, Font, Paint};
use crate::draw::legend::{Guide, Key};
use crate::draw::path::Path;
use crate::draw::text::LINE_HEIGHT;
use crate::error::Error;
use crate::figure::{Figure, Page};
use crate::geometry::{Point, Rect, compute_distance, compute_extent};
use crate::layout::FigureLayout;
use crate::palette::{SLATE, get_group_colour};

const VERTEX_COUNT: usize = 120;
/// The number of candidate positions of a label along each side.
const GRID_SIZE: usize = 80;

/// An ellipse as its centre, its semi-axes and its angle in degrees.
struct Outline(Point, [f64; 2], f64);

const OUTLINES: [&[Outline]; 3] = [
    &[Outline([-0.55, 0.0], [1.0; 2], 0.0), Outline([0.55, 0.0], [1.0; 2], 0.0)],
    &[
        Outline([-0.55, -0.32], [1.0; 2], 0.0),
        Outline([0.55, -0.32], [1.0; 2], 0.0),
        Outline([0.0, 0.64], [1.0; 2], 0.0),
    ],
    &[
        Outline([-0.42, 0.18], [1.0, 0.62], 40.0),
        Outline([-0.15, -0.1], [1.0, 0.62], 40.0),
        Outline([0.15, -0.1], [1.0, 0.62], -40.0),
        Outline([0.42, 0.18], [1.0, 0.62], -40.0),
    ],
];

impl Outline {
    fn list_vertices(&self) -> Vec<Point> {
        let (Self([x, y], [a, b], _), (sin, cos)) = (self, self.2.to_radians().sin_cos());
        let compute_vertex = |index: usize| {
            let (v, u) = (TAU * index as f64 / VERTEX_COUNT as f64).sin_cos();
            [x + a * u * cos - b * v * sin, y + a * u * sin + b * v * cos]
        };
        (0..VERTEX_COUNT).map(compute_vertex).collect()
    }

    fn contains(&self, point: Point) -> bool {
        let (Self([x, y], [a, b], _), (sin, cos)) = (self, self.2.to_radians().sin_cos());
        let (dx, dy) = (point[0] - x, point[1] - y);
        ((dx * cos + dy * sin) / a).powi(2) + ((dy * cos - dx * sin) / b).powi(2) < 1.0
    }
}

/// Overlapping outlines with text in each region. Their areas mean nothing.
#[derive(Clone, Debug)]
pub struct VennDiagram {
    /// The names of two to four sets.
    pub set_names: Vec<String>,
    /// The indices of the sets that contain each region, and its lines of text. The first line is
    /// bold. A region in no set is labelled in a corner.
    pub regions: Vec<(Vec<usize>, Vec<String>)>,
    /// A subtitle.
    pub note: Option<String>,
}

impl VennDiagram {
    /// Draws the diagram.
    pub fn draw(&self, page: &Page) -> Result<Figure, Error> {
        let actual = self.set_names.len();
        let Some(outlines) = actual.checked_sub(2).and_then(|index| OUTLINES.get(index)) else {
            return Err(Error::LengthMismatch {
                field: "set_names",
                expected: actual.clamp(2, 4),
                actual,
            });
        };
        let create_paint = |index| {
            Paint::fill(get_group_colour(index))
                .with_opacity(0.18)
                .with_stroke(get_group_colour(index), 1.2)
        };
        let keys = self
            .set_names
            .iter()
            .enumerate()
            .map(|(index, name)| (Key::Patch(create_paint(index)), name));
        let mut layout = FigureLayout::new(
            page,
            "Venn diagram",
            self.note.as_slice(),
            vec![Guide::from_keys(keys)],
        )?;
        let (area, polygons) =
            (layout.area, Vec::from_iter(outlines.iter().map(Outline::list_vertices)));
        let ranges =
            [0, 1].map(|axis| compute_extent(polygons.iter().flatten().map(|vertex| vertex[axis])));
        let spans = ranges.map(|[low, high]| high - low);
        let inner = Rect { bottom: area.bottom - 2.0 * page.font_size, ..area };
        let scale = 0.96 * (inner.width() / spans[0]).min(inner.height() / spans[1]);
        let to_page = |point: Point| {
            [0, 1].map(|i| inner.centre()[i] + scale * (point[i] - ranges[i][0] - spans[i] / 2.0))
        };
        for (index, polygon) in polygons.iter().enumerate() {
            layout.canvas.draw_path(
                Path::default().add_polygon(polygon.iter().copied().map(to_page)),
                create_paint(index),
            );
        }
        let positions = find_label_positions(outlines, &polygons, ranges);
        let size = page.font_size * if outlines.len() == 4 { 0.85 } else { 1.15 };
        for (sets, lines) in &self.regions {
            let mask = sets
                .iter()
                .filter(|&&set| set < outlines.len())
                .fold(0, |mask, set| mask | 1 << set);
            if mask == 0 {
                layout.canvas.draw_text(
                    &lines.join(" "),
                    [area.right, area.bottom - size],
                    Font::new(page.font_size, Anchor::End),
                );
                continue;
            }
            let [x, y] = to_page(positions[mask]);
            for (index, line) in lines.iter().enumerate() {
                let font = match index {
                    0 => Font { face: Face::Bold, ..Font::new(size, Anchor::Middle) },
                    _ => Font { colour: SLATE, ..Font::new(0.85 * size, Anchor::Middle) },
                };
                let offset = (index as f64 - (lines.len() - 1) as f64 / 2.0) * LINE_HEIGHT * size;
                layout.canvas.draw_text(line, [x, y + offset], font);
            }
        }
        Ok(layout.finish(area))
    }
}

/// Finds, for each bit mask of sets, the point of its region that is farthest from every outline.
fn find_label_positions(
    outlines: &[Outline],
    polygons: &[Vec<Point>],
    ranges: [[f64; 2]; 2],
) -> Vec<Point> {
    let mut best = vec![([0.0; 2], 0.0); 1 << outlines.len()];
    for cell in 0..(GRID_SIZE + 1).pow(2) {
        let steps = [cell % (GRID_SIZE + 1), cell / (GRID_SIZE + 1)];
        let point = [0, 1].map(|i| {
            ranges[i][0] + (ranges[i][1] - ranges[i][0]) * steps[i] as f64 / GRID_SIZE as f64
        });
        let mask = outlines
            .iter()
            .rev()
            .fold(0, |mask, outline| mask << 1 | usize::from(outline.contains(point)));
        let distances = polygons.iter().flatten().map(|&vertex| compute_distance(point, vertex));
        if mask != 0 && distances.clone().all(|distance| distance > best[mask].1) {
            best[mask] = (point, distances.fold(f64::MAX, f64::min));
        }
    }
    best.into_iter().map(|(point, _)| point).collect()
}
