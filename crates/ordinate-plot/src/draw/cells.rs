//! A grid of coloured cells.

use std::collections::BTreeMap;

use super::canvas::{Canvas, Paint};
use super::path::Path;
use crate::geometry::Rect;
use crate::palette::Colour;

/// Fills `frame` with `cells`, in row-major order from the top. Cells of one colour share a path.
pub(crate) fn draw_cells(
    canvas: &mut Canvas,
    frame: Rect,
    column_count: usize,
    cells: &[Option<Colour>],
) {
    let width = frame.width() / column_count as f64;
    let height = frame.height() / (cells.len() / column_count) as f64;
    let mut paths: BTreeMap<Colour, Path> = BTreeMap::new();
    for (row, cells) in cells.chunks(column_count).enumerate() {
        let top = frame.top + row as f64 * height;
        let mut left = frame.left;
        for run in cells.chunk_by(|a, b| a == b) {
            let right = left + run.len() as f64 * width;
            if let Some(colour) = run[0] {
                paths.entry(colour).or_default().add_rect(Rect {
                    left,
                    top,
                    right,
                    bottom: top + height,
                });
            }
            left = right;
        }
    }
    for (colour, path) in paths {
        // The stroke covers the antialiasing seams between adjacent cells.
        canvas.draw_path(&path, Paint::fill(colour).with_stroke(colour, 0.35));
    }
}
