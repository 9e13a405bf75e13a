//! Detects the row that names the columns.

use crate::error::{Ambiguity, Result};
use crate::grid::{Delimiter, Row};
use crate::interner::count_distinct;
use crate::name_patterns::get_series_stem;
use crate::number::{is_cover_code, is_missing, is_numeric, is_text};
use crate::{headings, limits, names};

/// The number of rows inspected, after any comments.
const MAX_SAMPLED_ROWS: usize = 30;
/// The number of cells inspected in each row.
const MAX_SAMPLED_CELLS: usize = 200;

/// The first row of a table.
#[derive(Clone, Copy)]
pub struct Header {
    pub row_index: usize,
    /// Whether the row holds names rather than data.
    pub has_names: bool,
}

/// Returns the column names in the header row `top`, given the rows of data.
pub fn parse_column_names(top: &Row, body: &[Row]) -> Result<Vec<String>> {
    let mut names = top.cells().map(|cell| names::parse_name(&cell)).collect::<Result<Vec<_>>>()?;
    if top.text.starts_with("# ") {
        names[0] = names[0].trim_start_matches(['#', ' ']).to_owned();
    }
    if lacks_corner_cell(top, body) {
        names.insert(0, String::new());
    }
    names.truncate(names.iter().rposition(|name| !name.is_empty()).map_or(1, |last| last + 1));
    Ok(names)
}

/// Returns `V1`, `V2`, … for a table without a header.
pub fn generate_column_names(body: &[Row]) -> Result<Vec<String>> {
    let rows = body.iter().take(MAX_SAMPLED_ROWS).chain(body.last());
    let column_count = rows.map(Row::filled_width).fold(1, usize::max);
    limits::check_count(column_count, limits::MAX_TAXA, "columns")?;
    Ok((1..=column_count).map(|number| format!("V{number}")).collect())
}

/// R's `write.table` gives the row names no heading.
fn lacks_corner_cell(top: &Row, body: &[Row]) -> bool {
    let width = top.cell_count();
    let rows = || body.iter().filter(|row| !row.starts_with_hash()).take(4);
    let are_rows_longer = rows().all(|row| row.cell_count() == width + 1)
        && rows().any(|row| row.filled_width() > width);
    // R prints a `dist` as a triangle, in which only the last row is complete.
    let is_triangle =
        body.len() == width && body.iter().zip(2..).all(|(row, count)| row.cell_count() == count);
    top.filled_width() == width
        && (are_rows_longer || is_triangle)
        && !top.cell(0).is_empty()
        && !top.starts_with_hash()
}

fn count_filled(row: &Row) -> usize {
    row.filled_cells().take(MAX_SAMPLED_CELLS).count()
}

fn has_values(row: &Row) -> bool {
    let is_code = |cell: &str| cell == "." || (is_cover_code(cell) && !cell.ends_with(['r', 'R']));
    let mut cells = row.filled_cells().take(MAX_SAMPLED_CELLS);
    cells.any(|cell| is_numeric(&cell) || is_missing(&cell) || is_code(&cell))
}

/// Whether a row is a QIIME 2 directive such as `#q2:types`.
pub fn is_directive(row: &Row) -> bool {
    row.text.trim_start_matches('"').starts_with("#q2:")
}

/// Finds the first row that is too full to be a title. `declared` says whether it holds names.
pub fn find_header(rows: &[Row], declared: Option<bool>) -> Result<Header> {
    if declared != Some(true) && is_unlabelled_triangle(rows) {
        return Ok(Header { row_index: 0, has_names: false });
    }
    let comment_count = rows.iter().take_while(|row| row.starts_with_hash()).count();
    let window = &rows[..rows.len().min(comment_count + MAX_SAMPLED_ROWS)];
    if let Some(directive @ 1..) = window.iter().position(is_directive) {
        return Ok(Header { row_index: directive - 1, has_names: true });
    }
    let max_filled = window[comment_count..].iter().map(count_filled).max().unwrap_or(0);
    let is_candidate = |row: &Row| match row.starts_with_hash() {
        // NumPy and HUMAnN write the header as a comment; prose has spaces.
        true => {
            count_filled(row) == max_filled
                && (!row.text.starts_with("# ")
                    || (row.delimiter != Delimiter::Spaces
                        && max_filled > 2
                        && !row.text.contains(", ")))
        }
        false => count_filled(row) * 2 > max_filled || (max_filled == 2 && row.filled_width() == 2),
    };
    let is_hash_header = |row: &Row| count_filled(row) > 1 && has_hash_id_heading(row);
    let mut row_index = (window[..comment_count].iter().position(is_hash_header))
        .or_else(|| window.iter().position(|row| is_candidate(row) || is_hash_header(row)))
        .unwrap_or(0);
    while let [row, next, after_next, ..] = &window[row_index..]
        && precedes_header(row, next, after_next)
    {
        row_index += 1;
    }
    let detect = || holds_names(&rows[row_index], &rows[row_index + 1..]);
    Ok(Header { row_index, has_names: declared.map_or_else(detect, Ok)? })
}

/// The first rows of a lower triangle are as short as titles.
fn is_unlabelled_triangle(rows: &[Row]) -> bool {
    let first_width = rows[0].filled_width();
    let mut widths = rows.iter().take(MAX_SAMPLED_ROWS).zip(first_width..);
    rows.len() > 3
        && first_width <= 2
        && widths.all(|(row, width)| row.filled_width() == width)
        && has_values(&rows[1])
        && has_values(&rows[2])
}

/// Whether a row holds only a heading such as `sample`, as pandas writes the name of its index.
pub fn is_index_name(row: &Row) -> bool {
    let name = row.cell(0);
    row.filled_cells().nth(1).is_none()
        && (headings::is_site_heading(&name) || headings::is_taxon_heading(&name))
}

/// Whether many cells are equal, as in a row that assigns the columns to groups.
fn has_duplicates(row: &Row) -> bool {
    let cells: Vec<_> = row.filled_cells().take(MAX_SAMPLED_CELLS).collect();
    count_distinct(&cells) * 4 <= cells.len() * 3
}

fn has_hash_id_heading(row: &Row) -> bool {
    let corner = row.cell(0);
    row.starts_with_hash()
        && corner.contains(char::is_alphabetic)
        && headings::is_id_heading(&corner)
}

/// Whether `row` is a title or a row of group labels above the header `next`.
fn precedes_header(row: &Row, next: &Row, after_next: &Row) -> bool {
    if next.starts_with_hash() || has_values(next) {
        return false;
    }
    // A corner cell that is merged across two header rows appears in both.
    let shares_corner = !row.cell(0).is_empty() && row.cell(0) == next.cell(0);
    let has_groups = has_duplicates(row) || shares_corner;
    match row.starts_with_hash() {
        true => {
            !has_hash_id_heading(row)
                && (has_values(after_next) || headings::is_sample_heading(&next.label()))
        }
        false if row.filled_width() + 1 < next.filled_width() => true,
        false if has_groups && !has_duplicates(next) && count_filled(next) >= count_filled(row) => {
            has_values(after_next) || is_index_name(after_next)
        }
        false => {
            count_filled(next) > count_filled(row)
                && (has_values(after_next) || next.follows_blank)
                && (has_values(row) || headings::is_id_heading(&next.label()) || next.follows_blank)
        }
    }
}

/// Whether a row is ascending whole numbers, as pandas numbers columns, and not a row of distances.
fn is_number_series(top: &Row, next: &Row) -> bool {
    let numbers: Option<Vec<u64>> =
        top.cells().take(MAX_SAMPLED_CELLS).map(|cell| cell.parse().ok()).collect();
    let is_symmetric = top.cell(0) == next.cell(1) && top.cell(1) == next.cell(0);
    numbers.is_some_and(|numbers| {
        let is_consecutive = numbers.len() > 2
            && numbers[0] <= 1
            && numbers.is_sorted_by(|a, b| b.checked_sub(*a) == Some(1));
        let is_ascending = numbers.len() > 7 && numbers.is_sorted_by(|a, b| a < b);
        !is_symmetric && (is_consecutive || is_ascending)
    })
}

/// Whether the first row holds names. Numbers can be names too: of OTUs, plots or years.
fn holds_names(top: &Row, body: &[Row]) -> Result<bool> {
    let corner = top.cell(0);
    let labels: Vec<String> =
        top.filled_cells().skip(1).take(MAX_SAMPLED_CELLS).map(Into::into).collect();
    let Some(first) = body.first() else { return Ok(true) };
    let mut cell_pairs = top.cells().zip(first.cells()).take(MAX_SAMPLED_CELLS);
    let has_text_above_number = cell_pairs.any(|(name, cell)| {
        !name.is_empty() && !is_numeric(&name) && !is_missing(&name) && !is_text(&cell)
    });
    if !labels.iter().any(|label| is_numeric(label))
        || has_text_above_number
        || corner.is_empty()
        || headings::is_id_heading(&top.label())
        || lacks_corner_cell(top, body)
        || is_number_series(top, first)
    {
        return Ok(true);
    }
    let is_pair = top.filled_width() == 3 && is_text(&top.cell(1));
    let get_stem = |name: &str| get_series_stem(name).unwrap_or(name).to_owned();
    let resembles_next = is_numeric(&corner) || get_stem(&corner) == get_stem(&first.cell(0));
    let is_zero = |row: &Row, column| row.cell(column).parse() == Ok(0.0);
    let has_zero_diagonal = is_zero(top, 1) && is_zero(first, 2);
    if resembles_next || is_pair || has_zero_diagonal || names::find_duplicate(&labels).is_some() {
        return Ok(false);
    }
    let numbers: Option<Vec<f64>> = labels.iter().map(|label| label.parse().ok()).collect();
    let is_ascending = numbers.is_some_and(|numbers| numbers.len() > 4 && numbers.is_sorted());
    if is_ascending || labels.iter().zip(body).all(|(label, row)| *label == row.cell(0)) {
        return Ok(true);
    }
    Err(Ambiguity::Header { line: top.line, text: top.text.chars().take(100).collect() }.into())
}
