//! Detects the column that names the rows.

use std::borrow::Cow;

use crate::codes::classify_formula_error;
use crate::error::{Ambiguity, Result};
use crate::grid::Row;
use crate::interner::count_distinct;
use crate::name_patterns::{exceeds_fraction, has_digit, is_taxon_name};
use crate::number::{is_formula_error, is_padded_code, is_text};
use crate::sheet::Sheet;
use crate::{headings, names};

/// The number of columns at either edge that may hold the ids.
const EDGE_COLUMN_COUNT: usize = 10;

/// Returns the column that the `id` option selects.
pub fn resolve_id_column(sheet: &Sheet, selector: &str) -> Result<Option<usize>> {
    if selector == "none" { Ok(None) } else { sheet.resolve_column(selector, "id").map(Some) }
}

/// Returns the column of ids, or `None` if the rows are to be numbered.
pub fn find_id_column(sheet: &Sheet) -> Result<Option<usize>> {
    if let Some(selector) = &sheet.options.id {
        return resolve_id_column(sheet, selector);
    }
    let selected = sheet.resolve_data_columns()?;
    let is_data =
        |j: usize| selected.as_ref().is_some_and(|columns| columns.binary_search(&j).is_ok());
    let (first, column_count) = (sheet.find_first_column(), sheet.names.len());
    let (name, cells) = (&sheet.names[first], sheet.collect_column(first));
    // A column of groups may be mostly blank.
    let filled: Vec<_> = cells.iter().filter(|cell| !cell.is_empty()).take(1000).collect();
    let is_textual = exceeds_fraction(&filled, 0.5, is_text);
    let holds_ids = |j: usize| {
        let cells = sheet.collect_column(j);
        !is_data(j) && !cells.contains(&"".into()) && count_distinct(&cells) == cells.len()
    };
    let starts_with_text = |j: usize| is_text(&sheet.body[0].cell(j));
    let has_id_heading = |j: usize| {
        let name = &sheet.names[j];
        headings::is_site_heading(name)
            || headings::is_unique_heading(name)
            || (headings::is_taxon_heading(name) && starts_with_text(j))
    };
    let find_other = || {
        let is_at_edge =
            |&j: &usize| j - first <= EDGE_COLUMN_COUNT || column_count - j <= EDGE_COLUMN_COUNT;
        (first + 1..column_count)
            .filter(is_at_edge)
            .filter(|&j| has_id_heading(j))
            .find(|&j| holds_ids(j))
    };
    if is_data(first)
        || !(is_textual || selected.is_some() || are_numeric_ids(sheet, first, &cells)?)
    {
        return Ok(find_other());
    }
    let distinct_count = count_distinct(&cells);
    let mut later_columns = (first + 1..column_count).take(EDGE_COLUMN_COUNT);
    if distinct_count == cells.len() {
        // R, pandas and people write row numbers before the table's own ids.
        let is_index = headings::is_id_heading(name)
            && !headings::is_sample_heading(name)
            && !headings::is_taxon_heading(name)
            && holds_row_numbers(sheet, first);
        let is_preferred = |&j: &usize| {
            (has_id_heading(j) || (starts_with_text(j) && find_sequence_start(&cells).is_some()))
                && holds_ids(j)
        };
        return Ok(Some(
            later_columns.next().filter(|j| is_index && is_preferred(j)).unwrap_or(first),
        ));
    }
    if let Some(column) = find_other() {
        return Ok(Some(column));
    }
    // Many duplicates make a column of groups, as do a few that a later column such as a date
    // explains. Otherwise they are errors, which are reported later.
    let is_explained = later_columns.any(|j| {
        let name = &sheet.names[j];
        headings::is_descriptor(name) || headings::is_amount_heading(name) || starts_with_text(j)
    });
    let is_nearly_distinct = distinct_count * 4 > cells.len() * 3;
    let other_names = &sheet.names[first + 1..column_count.min(first + 100)];
    let holds_taxa = (headings::is_taxon_heading(name)
        || exceeds_fraction(&filled, 0.5, is_taxon_name))
        && !exceeds_fraction(other_names, 0.5, is_taxon_name)
        && (is_nearly_distinct || !is_explained || exceeds_fraction(other_names, 0.5, has_digit));
    let is_id_column = holds_taxa
        || sheet.options.taxa_in_rows == Some(true)
        || (is_nearly_distinct && (name.is_empty() || headings::is_unique_heading(name)))
        || (!is_explained && (is_nearly_distinct || headings::is_unique_heading(name)));
    Ok(is_id_column.then_some(first))
}

fn parse_whole_numbers(cells: &[Cow<str>]) -> Option<Vec<u64>> {
    cells.iter().map(|cell| cell.strip_suffix(".0").unwrap_or(cell).parse().ok()).collect()
}

/// Whether a column numbers the rows, or did before they were filtered or sorted.
pub fn holds_row_numbers(sheet: &Sheet, column: usize) -> bool {
    let cells = sheet.collect_column(column);
    find_sequence_start(&cells).is_some_and(|start| start <= 1)
        || (headings::is_blank_heading(&sheet.names[column])
            && parse_whole_numbers(&cells).is_some())
}

/// Returns the first number if the cells are consecutive integers.
fn find_sequence_start(cells: &[Cow<str>]) -> Option<u64> {
    let numbers = parse_whole_numbers(cells)?;
    numbers.is_sorted_by(|a, b| a.checked_add(1) == Some(*b)).then(|| numbers[0])
}

/// Whether a numeric first column names the rows, rather than being a taxon.
fn are_numeric_ids(sheet: &Sheet, column: usize, cells: &[Cow<str>]) -> Result<bool> {
    let name = &sheet.names[column];
    if name.is_empty()
        || headings::is_sample_heading(name)
        || cells.iter().any(|c| is_padded_code(c))
    {
        return Ok(true);
    }
    // A last row without an id may hold totals.
    let cells = cells.strip_suffix(&["".into()]).filter(|rest| !rest.is_empty()).unwrap_or(cells);
    let Some(mut numbers) = parse_whole_numbers(cells) else {
        return Ok(headings::is_id_heading(name) && cells.iter().any(|cell| sheet.is_word(cell)));
    };
    let is_ascending = numbers.is_sorted();
    numbers.sort_unstable();
    numbers.dedup();
    let (count, span) = (cells.len(), numbers[numbers.len() - 1] - numbers[0]);
    if headings::is_id_heading(name) {
        return Ok(cells.iter().filter(|cell| *cell == "0").count() < 2
            && (name != "X" || numbers.len() == count));
    }
    if numbers.len() < count || (sheet.has_header && is_taxon_name(name)) {
        return Ok(false);
    }
    if !sheet.options.expects_abundances() {
        return Ok(count >= 8
            && find_sequence_start(cells) == Some(1)
            && !headings::is_descriptor(name));
    }
    if count >= 6 && find_sequence_start(cells).is_some() {
        return Ok(true);
    }
    if (is_ascending && count >= 8) || (count >= 12 && span < 2 * count as u64) {
        return Err(Ambiguity::IdColumn(sheet.locate_column(column)).into());
    }
    Ok(false)
}

/// Returns the cells of the id column, or row numbers.
pub fn collect_row_names(sheet: &Sheet, column: Option<usize>) -> Result<Vec<String>> {
    let Some(column) = column else { return Ok(names::create_row_numbers(sheet.body.len())) };
    let parse_name = |row: &Row| match row.cell(column) {
        cell if is_formula_error(&cell) => {
            Err(sheet.create_cell_error(row, column, classify_formula_error(&cell)))
        }
        cell => names::parse_name(&cell),
    };
    sheet.body.iter().map(parse_name).collect()
}
