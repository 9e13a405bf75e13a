//! Legend layout. The legend has its own page area, so it never overlaps data.

use std::mem::discriminant;

use super::axis::{Axis, Ticks, measure_tick_labels};
use super::canvas::{Anchor, Canvas, Face, Font, Paint};
use super::marks::{Mark, Shape};
use super::panel::create_axis_paint;
use super::path::Path;
use super::text;
use crate::geometry::{Point, Rect};
use crate::palette::{self, Colour};

/// The space between the data and the legend, and between its columns.
const GUTTER: f64 = 9.0;
const KEY_WIDTH: f64 = 14.0;
/// The maximum radius of a key that does not overlap its label.
pub(crate) const MAX_KEY_RADIUS: f64 = KEY_WIDTH / 2.0;
const RAMP_WIDTH: f64 = 9.0;

/// The glyph beside a legend entry.
#[derive(Clone, Copy)]
pub(crate) enum Key {
    Mark(Mark),
    /// A black outline around white.
    Hollow(Shape),
    Line(Paint),
    MarkedLine(Mark),
    Patch(Paint),
    /// A ring that highlights a symbol.
    Ring,
}

/// The legend section for one scale.
pub(crate) enum Guide {
    Keys { title: String, entries: Vec<(Key, String)> },
    Ramp { axis: Axis, colour: fn(f64) -> Colour },
}

impl Guide {
    /// A viridis colour bar over `range`.
    pub fn from_range(title: &str, range: [f64; 2]) -> Self {
        Self::from_scale(title, range, Ticks::Numbers)
    }

    /// The same with a given kind of ticks.
    pub fn from_scale(title: &str, range: [f64; 2], ticks: Ticks) -> Self {
        let axis = Axis { title: title.into(), range, ticks }.with_padding(0.0);
        Self::Ramp { axis, colour: palette::interpolate_viridis }
    }

    fn title(&self) -> &str {
        let (Self::Keys { title, .. } | Self::Ramp { axis: Axis { title, .. }, .. }) = self;
        title
    }

    /// Whether both guides have the same variant and title.
    pub fn has_same_scale(&self, other: &Self) -> bool {
        discriminant(self) == discriminant(other) && self.title() == other.title()
    }

    /// An untitled list of entries.
    pub fn from_keys<T: Into<String>>(entries: impl IntoIterator<Item = (Key, T)>) -> Self {
        let entries = entries.into_iter().map(|(key, label)| (key, label.into())).collect();
        Self::Keys { title: String::new(), entries }
    }
}

enum BlockKind {
    Title,
    Entry(Option<Key>),
    Ramp(Axis, fn(f64) -> Colour),
}

/// A layout unit that is never split between columns.
struct Block {
    kind: BlockKind,
    lines: Vec<String>,
    width: f64,
    height: f64,
    /// Ignored for the first block of a column.
    margin_top: f64,
}

pub(crate) struct Legend {
    columns: Vec<Vec<Block>>,
    font_size: f64,
}

impl Legend {
    /// Selects the first of `LAYOUT_CANDIDATES` that fits in `area`, truncating the longest guide
    /// until one does.
    pub fn new(mut guides: Vec<Guide>, area: Rect, base_font_size: f64) -> Self {
        // Maximum columns, maximum lines per entry, font scale, and column width as a fraction of
        // `area`.
        const LAYOUT_CANDIDATES: [(usize, usize, f64, f64); 6] = [
            (1, 3, 0.9, 0.27),
            (1, 2, 0.8, 0.33),
            (1, 1, 0.8, 0.36),
            (2, 2, 0.75, 0.2),
            (2, 1, 0.75, 0.2),
            (3, 1, 0.7, 0.14),
        ];
        let mut omitted_count = 0;
        loop {
            for (max_columns, max_entry_lines, font_scale, fraction) in LAYOUT_CANDIDATES {
                let font_size = font_scale * base_font_size;
                let blocks = build_blocks(
                    &guides,
                    omitted_count,
                    font_size,
                    fraction * area.width(),
                    max_entry_lines,
                    area,
                );
                let columns = distribute_blocks(blocks, area.height(), max_columns);
                if columns.len() <= max_columns {
                    return Self { columns, font_size };
                }
            }
            match truncate_longest_guide(&mut guides) {
                0 => return Self { columns: Vec::new(), font_size: base_font_size },
                removed_count => omitted_count += removed_count,
            }
        }
    }

    pub fn width(&self) -> f64 {
        self.columns.iter().map(|column| GUTTER + measure_column_width(column)).sum()
    }

    pub fn draw(&self, canvas: &mut Canvas, [mut x, top]: Point) {
        for column in &self.columns {
            x += GUTTER;
            let mut y = top - column[0].margin_top;
            for block in column {
                y += block.margin_top;
                block.draw(canvas, [x, y], self.font_size);
                y += block.height;
            }
            x += measure_column_width(column);
        }
    }
}

fn measure_column_width(column: &[Block]) -> f64 {
    column.iter().map(|block| block.width).fold(0.0, f64::max)
}

/// Removes at least a third of the longest guide's entries, and returns the number removed.
fn truncate_longest_guide(guides: &mut [Guide]) -> usize {
    let lists = guides.iter_mut().filter_map(|guide| match guide {
        Guide::Keys { entries, .. } => Some(entries),
        Guide::Ramp { .. } => None,
    });
    lists.max_by_key(|entries| entries.len()).map_or(0, |entries| {
        let original_length = entries.len();
        entries.truncate((original_length * 2 / 3).min(120));
        original_length - entries.len()
    })
}

fn build_blocks(
    guides: &[Guide],
    omitted_count: usize,
    font_size: f64,
    max_width: f64,
    max_entry_lines: usize,
    area: Rect,
) -> Vec<Block> {
    let create_text_block = |kind: BlockKind, content: &str| {
        let (indent, measured_size, max_lines, margin_top) = match kind {
            BlockKind::Title => (0.0, create_title_font(font_size).measured_size(), 3, font_size),
            _ => (KEY_WIDTH + 2.0, font_size, max_entry_lines, 0.0),
        };
        let lines = text::wrap(content, measured_size, max_width - indent, max_lines);
        let mut height = font_size * (lines.len() as f64 * 1.15 + 0.3);
        if let BlockKind::Entry(Some(Key::Mark(mark))) = kind {
            height = height.max(2.0 * mark.radius + 2.0);
        }
        Block {
            width: indent + text::measure_max_width(&lines, measured_size),
            height,
            margin_top,
            lines,
            kind,
        }
    };
    let mut blocks = Vec::new();
    for guide in guides {
        let (title, first) = (guide.title(), blocks.len());
        blocks.extend((!title.is_empty()).then(|| create_text_block(BlockKind::Title, title)));
        match guide {
            Guide::Keys { entries, .. } => {
                blocks.extend(
                    entries
                        .iter()
                        .map(|(key, name)| create_text_block(BlockKind::Entry(Some(*key)), name)),
                );
            }
            Guide::Ramp { axis, colour } => {
                let height = (13.0 * font_size).min(area.height() / 2.0);
                let width = RAMP_WIDTH
                    + 4.0
                    + measure_tick_labels(&compute_ramp_ticks(axis, height, font_size), font_size);
                let kind = BlockKind::Ramp(axis.clone(), *colour);
                blocks.push(Block { kind, lines: Vec::new(), width, height, margin_top: 0.0 });
            }
        }
        if let Some(block) = blocks.get_mut(first) {
            block.margin_top = font_size;
        }
    }
    blocks.extend(
        (omitted_count > 0)
            .then(|| create_text_block(BlockKind::Entry(None), &format!("+{omitted_count} more"))),
    );
    blocks
}

/// Balances `blocks` over `target_column_count` columns, adding columns if they exceed `height`.
fn distribute_blocks(
    blocks: Vec<Block>,
    height: f64,
    target_column_count: usize,
) -> Vec<Vec<Block>> {
    let total: f64 = blocks.iter().map(|block| block.height + block.margin_top).sum();
    let mut columns: Vec<Vec<Block>> = Vec::new();
    let mut used_height = 0.0;
    for block in blocks {
        let is_full = used_height + block.margin_top + block.height > height
            || used_height > total / target_column_count as f64;
        match columns.last_mut() {
            Some(column) if !is_full => {
                used_height += block.margin_top + block.height;
                column.push(block);
            }
            _ => {
                used_height = block.height;
                columns.push(vec![block]);
            }
        }
    }
    columns
}

fn create_title_font(font_size: f64) -> Font {
    Font { face: Face::Bold, ..Font::new(font_size, Anchor::Start) }
}

fn compute_ramp_ticks(axis: &Axis, height: f64, font_size: f64) -> Vec<(f64, String)> {
    axis.compute_ticks(2.0 * height, font_size)
}

impl Block {
    fn draw(&self, canvas: &mut Canvas, [x, y]: Point, font_size: f64) {
        let middle = y + self.height / 2.0;
        let mut font = Font::new(font_size, Anchor::Start);
        let mut left = x + KEY_WIDTH + 2.0;
        match &self.kind {
            BlockKind::Title => (font, left) = (create_title_font(font_size), x),
            BlockKind::Entry(Some(key)) => key.draw(canvas, [x + KEY_WIDTH / 2.0, middle]),
            BlockKind::Entry(None) => {}
            BlockKind::Ramp(axis, colour) => {
                let bar = Rect::from_corners(
                    [x, y + font_size / 2.0],
                    [x + RAMP_WIDTH, y + self.height - font_size / 2.0],
                );
                draw_ramp(canvas, bar, *colour);
                for (value, label) in compute_ramp_ticks(axis, self.height, font_size) {
                    let y = bar.bottom - axis.normalize(value) * bar.height();
                    canvas.draw_line([[bar.right, y], [bar.right + 2.0, y]], create_axis_paint());
                    canvas.draw_text(&label, [bar.right + 4.0, y], font);
                }
            }
        }
        for (i, line) in self.lines.iter().enumerate() {
            let offset = (i as f64 - (self.lines.len() - 1) as f64 / 2.0) * 1.15 * font_size;
            canvas.draw_text(line, [left, middle + offset], font);
        }
    }
}

/// Each band extends to the bottom and is overdrawn by the next, to avoid antialiasing seams.
fn draw_ramp(canvas: &mut Canvas, bar: Rect, colour: fn(f64) -> Colour) {
    const BAND_COUNT: u32 = 40;
    for band in 0..BAND_COUNT {
        let top = bar.top + bar.height() * f64::from(band) / f64::from(BAND_COUNT);
        let fraction = 1.0 - f64::from(band) / f64::from(BAND_COUNT - 1);
        canvas.draw_rect(Rect { top, ..bar }, Paint::fill(colour(fraction)));
    }
}

impl Key {
    pub fn draw(self, canvas: &mut Canvas, [x, y]: Point) {
        let line = [[x - 6.0, y], [x + 6.0, y]];
        match self {
            Self::Mark(mark) => mark.draw(canvas, [x, y]),
            Self::Hollow(shape) => {
                let mut path = Path::default();
                shape.append_to_path(&mut path, [x, y], 2.7);
                canvas.draw_path(
                    &path,
                    Paint::fill(palette::WHITE).with_stroke(palette::NEAR_BLACK, 1.0),
                );
            }
            Self::Line(paint) => canvas.draw_line(line, paint),
            Self::MarkedLine(mark) => {
                canvas.draw_line(line, Paint::stroke(mark.colour, 1.2));
                mark.draw(canvas, [x, y]);
            }
            Self::Ring => {
                canvas.draw_path(
                    Path::default().add_circle([x, y], 5.2),
                    Paint::stroke(palette::NEAR_BLACK, 0.8),
                );
            }
            Self::Patch(paint) => canvas.draw_rect(Rect::from_centre([x, y], 11.0, 7.0), paint),
        }
    }
}
