//! The phylip matrix, which mothur writes: the number of samples, then each name and its
//! distances, which may wrap over several lines.

use ordinate_core::{SourceFormat, pair_count};
use rayon::prelude::*;

use super::matrix::Matrix;
use crate::draft::Draft;
use crate::error::{Axis, MemoryDimension, Position, Problem, Result, quote};
use crate::grid::{Delimiter, Grid, Row};
use crate::names;
use crate::number::{is_blank, is_missing, is_text, parse_number};
use crate::options::{Decimal, InputKind};
use crate::state::ReadState;

#[derive(Clone, Copy)]
enum Shape {
    Lower,
    LowerWithDiagonal,
    Upper,
    Square,
}

impl Shape {
    /// Returns the columns that row `i` of `n` holds.
    fn get_columns(self, i: usize, n: usize) -> std::ops::Range<usize> {
        match self {
            Self::Lower => 0..i,
            Self::LowerWithDiagonal => 0..i + 1,
            Self::Upper => i + 1..n,
            Self::Square => 0..n,
        }
    }
}

fn create_error(detail: String) -> Problem {
    Problem::damaged("phylip matrix", detail)
}

pub fn read_matrix(grid: &Grid, state: &mut ReadState) -> Result<Option<Draft<'static>>> {
    let [top, first, .., last] = &grid.rows[..] else { return Ok(None) };
    let Ok(n) = top.text.trim().parse::<usize>() else { return Ok(None) };
    let has_numeric_tail =
        |row: &Row, delimiter| Row { delimiter, ..*row }.cells().skip(1).all(|c| !is_text(&c));
    let is_whitespace_delimited = matches!(top.delimiter, Delimiter::Tab | Delimiter::Spaces)
        || !first.text.contains(top.delimiter as u8 as char);
    let starts_with_tabs =
        top.delimiter == Delimiter::Tab && has_numeric_tail(first, Delimiter::Tab);
    if !state.options.allows_pairs()
        || !is_whitespace_delimited
        || !(starts_with_tabs || has_numeric_tail(first, Delimiter::Spaces))
    {
        return Ok(None);
    }
    // Names may hold spaces only if tabs alone separate the distances.
    let has_only_tabs =
        starts_with_tabs && has_numeric_tail(last, Delimiter::Tab) && last.text.contains('\t');
    let delimiter = if has_only_tabs { Delimiter::Tab } else { Delimiter::Spaces };
    let rows: Vec<Row> = grid.rows[1..].iter().map(|row| Row { delimiter, ..*row }).collect();
    let dimension = MemoryDimension::Pairs { sample_count: n.min(rows.len()) };
    let parse_line = |row: &Row| {
        let values = parse_tail(row)?;
        state
            .resources
            .reserve(values.capacity() * size_of::<f64>() + 64, dimension)
            .map(|()| values)
    };
    let lines: Vec<_> = rows.par_iter().with_min_len(64).map(parse_line).collect();
    let lines = lines.into_iter().collect::<Result<Vec<_>>>()?;
    let shape = detect_shape(n, &lines)?;
    let (mut first_rows, mut values) = (Vec::new(), Vec::new());
    let mut lines = rows.iter().zip(lines);
    while let Some((first_row, mut distances)) = lines.next() {
        let expected_count = shape.get_columns(first_rows.len(), n).len();
        while distances.len() < expected_count
            && let Some((row, continuation)) = lines.next()
        {
            distances.push(parse_distance(&row.label(), row)?);
            distances.extend(continuation);
        }
        if distances.len() != expected_count {
            let (line, name) = (first_row.line, quote(&first_row.label()));
            return Err(create_error(format!(
                "{name} on line {line} should have {expected_count} distances"
            )));
        }
        first_rows.push(first_row);
        values.push(distances);
    }
    let ids =
        first_rows.iter().map(|row| names::parse_name(&row.label())).collect::<Result<Vec<_>>>()?;
    names::check_unique(&ids, Axis::Sample, |i| Position::Line(first_rows[i].line))?;
    let get_cell = |i: usize, j: usize| {
        let index = j.checked_sub(shape.get_columns(i, n).start);
        index.and_then(|index| values[i].get(index)).copied().unwrap_or(f64::NAN)
    };
    let matrix = Matrix {
        format: SourceFormat::Phylip,
        ids,
        get_cell,
        kind_hint: Some(InputKind::Distances),
    };
    let symmetry = matrix.measure_symmetry();
    matrix.into_draft(symmetry, state).map(Some)
}

/// Parses a line after its first item, which is a name unless the line continues another.
fn parse_tail(row: &Row) -> Result<Vec<f64>> {
    let mut cells = row.cells();
    cells.find(|cell| !cell.is_empty());
    let mut values = Vec::new();
    loop {
        match cells.parse_bare_number(Decimal::Point).ok_or_else(|| cells.next()) {
            Ok(value) => values.push(value),
            Err(Some(cell)) if cell.is_empty() => {}
            Err(Some(cell)) => values.push(parse_distance(&cell, row)?),
            Err(None) => return Ok(values),
        }
    }
}

fn parse_distance(cell: &str, row: &Row) -> Result<f64> {
    let is_absent = is_blank(cell) || is_missing(cell);
    parse_number(cell, Decimal::Point).or(is_absent.then_some(f64::NAN)).ok_or_else(|| {
        create_error(format!(
            "{} on line {} is not a distance, or a name has spaces",
            quote(cell),
            row.line
        ))
    })
}

/// Returns the shape that has as many distances as the file, which validates the declared `n`.
fn detect_shape(n: usize, lines: &[Vec<f64>]) -> Result<Shape> {
    let item_count: usize = lines.iter().map(|line| line.len() + 1).sum();
    match item_count.checked_sub(n).filter(|_| n <= lines.len()) {
        Some(count) if count == pair_count(n) && lines[0].is_empty() => Ok(Shape::Lower),
        Some(count) if count == pair_count(n) => Ok(Shape::Upper),
        Some(count) if count == pair_count(n + 1) => Ok(Shape::LowerWithDiagonal),
        Some(count) if count == n * n => Ok(Shape::Square),
        _ => Err(create_error(format!(
            "its {item_count} names and numbers form neither a square nor a triangle of {n} samples"
        ))),
    }
}
