//! Rows that describe the columns, and PRIMER's factors and indicators, which follow the data after
//! a blank row or column.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::error::Result;
use crate::grid::Row;
use crate::name_patterns::{exceeds_fraction, get_series_stem, is_latin, is_taxon_name};
use crate::number::{is_numeric, is_text, parse_with_either_mark};
use crate::sheet::Sheet;
use crate::{headings, names};

const MAX_FACTORS: usize = 50;
const MAX_SAMPLED_CELLS: usize = 1000;

/// A row or a column beyond a blank one.
struct Line<'a> {
    name: Cow<'a, str>,
    cells: Vec<Cow<'a, str>>,
}

impl Line<'_> {
    fn has_text_levels(&self, sheet: &Sheet) -> bool {
        let is_letters = |cell: &str| is_text(cell) && cell.chars().all(char::is_alphabetic);
        let has_several_letters = self.cells.iter().any(|cell| *cell != self.cells[0]);
        exceeds_fraction(&self.cells, 0.5, |cell| sheet.is_word(cell))
            || (has_several_letters && self.cells.iter().all(|cell| is_letters(cell)))
    }

    /// Whether the cells are the numbered levels of a design, each of which is used several times.
    fn has_numeric_levels(&self, allows_zero: bool) -> bool {
        let mut counts = HashMap::<u32, usize>::default();
        for cell in &self.cells {
            match cell.parse() {
                Ok(level) if allows_zero || level > 0 => *counts.entry(level).or_default() += 1,
                _ => return false,
            }
        }
        let (cell_count, level_count) = (self.cells.len(), counts.len());
        let is_balanced = counts.values().all(|&count| count * level_count == cell_count);
        let has_few_levels = cell_count >= 8
            && level_count <= cell_count / 3
            && counts.values().all(|&count| count > 1);
        level_count > 1
            && (has_few_levels || (cell_count >= 4 && is_balanced && level_count < cell_count))
    }

    fn has_no_absence(&self) -> bool {
        self.cells.iter().all(|cell| parse_with_either_mark(cell).is_some_and(|value| value != 0.0))
    }
}

/// Whether all `lines` are factors. People also leave a blank between groups of taxa or samples,
/// whose names resemble `data_names`.
fn are_factors(sheet: &Sheet, lines: &[Line], data_names: &[Cow<str>]) -> bool {
    let resembles_data = |name: &str| {
        let stem = get_series_stem(name);
        is_taxon_name(name)
            || (stem.is_some() && data_names.iter().any(|other| get_series_stem(other) == stem))
    };
    let is_certain =
        |line: &Line| line.has_text_levels(sheet) || headings::is_descriptor(&line.name);
    let follow_taxa = exceeds_fraction(data_names, 0.5, is_taxon_name);
    // PRIMER writes a title, and no heading above the labels.
    let is_primer_sheet = sheet.preamble.len() == 1 && sheet.names[0].is_empty();
    let has_certain_factor = lines.iter().any(is_certain);
    let is_probable = |line: &Line| {
        !resembles_data(&line.name)
            && (has_certain_factor
                || (!line.name.ends_with(|c: char| c.is_ascii_digit())
                    && line.has_numeric_levels(follow_taxa || is_primer_sheet))
                || (follow_taxa && is_primer_sheet && !is_latin(&line.name))
                || (follow_taxa
                    && lines.len() == 1
                    && !is_latin(&line.name)
                    && line.has_no_absence()))
    };
    lines.iter().all(|line| !line.name.is_empty() && (is_certain(line) || is_probable(line)))
}

/// Removes and returns the rows of factors below the data.
pub fn extract_footer<'a>(sheet: &mut Sheet<'a>) -> Vec<Row<'a>> {
    let body = &sheet.body;
    let mut starts = (2..body.len())
        .skip(body.len().saturating_sub(MAX_FACTORS + 2))
        .filter(|&i| body[i].follows_blank);
    let create_line = |row: &Row<'a>| {
        let cell_count = row.filled_width().saturating_sub(1).min(MAX_SAMPLED_CELLS);
        Line { name: row.cell(0), cells: row.cells().skip(1).take(cell_count).collect() }
    };
    let start = starts.find(|&start| {
        let data_names: Vec<_> =
            body[..start].iter().rev().take(100).map(|row| row.cell(0)).collect();
        let lines: Vec<Line> = body[start..].iter().map(create_line).collect();
        (start >= lines.len() || sheet.preamble.len() == 1)
            && are_factors(sheet, &lines, &data_names)
    });
    start.map_or_else(Vec::new, |start| sheet.body.split_off(start))
}

/// Returns the empty column after which there are only factors, given all the empty ones.
pub fn find_separator_column(sheet: &Sheet, empty_columns: &[usize]) -> Result<Option<usize>> {
    let Some(&separator) = empty_columns.last() else { return Ok(None) };
    let beyond: Vec<usize> = (separator + 1..sheet.names.len()).collect();
    if beyond.len() > MAX_FACTORS.min(separator) {
        return Ok(None);
    }
    let create_line =
        |(&j, cells): (&usize, _)| Line { name: sheet.names[j].as_str().into(), cells };
    let lines: Vec<Line> =
        beyond.iter().zip(sheet.collect_columns(&beyond)?).map(create_line).collect();
    let data_names: Vec<Cow<str>> =
        sheet.names[1..separator].iter().rev().take(100).map(Into::into).collect();
    Ok(are_factors(sheet, &lines, &data_names).then_some(separator))
}

/// Removes the rows at the top and the bottom that satisfy `is_marginal`, and `predicate` too.
fn extract_marginal_rows<'a>(
    sheet: &mut Sheet<'a>,
    is_marginal: impl Fn(&Sheet, &Row) -> bool,
    predicate: impl Fn(&Row) -> bool,
) -> Vec<Row<'a>> {
    let start = sheet.body.iter().take_while(|row| is_marginal(sheet, row)).count();
    let end = sheet.body.len()
        - sheet.body.iter().rev().take_while(|row| is_marginal(sheet, row)).count();
    sheet.extract_rows(|index, row| (index < start || index >= end) && predicate(row))
}

/// Removes and returns the rows of words, such as units or habitats, above or below the numbers.
pub fn extract_text_rows<'a>(sheet: &mut Sheet<'a>) -> Vec<Row<'a>> {
    let holds_words = |sheet: &Sheet, row: &Row| {
        let cells = || row.cells().skip(1).take(200);
        let word_count = || cells().filter(|cell| sheet.is_word(cell)).count();
        !cells().any(|cell| is_numeric(&cell)) && word_count() * 3 > cells().count() * 2
    };
    // A sample whose cells all say "lost" is an error to report, whereas a factor has levels.
    let describes_columns = |row: &Row| {
        let (label, first_level) = (row.cell(0), row.filled_cells().nth(1));
        label.is_empty()
            || headings::is_descriptor(&label)
            || names::to_key(&label).starts_with("unit")
            || row.filled_cells().skip(2).take(200).any(|cell| Some(cell) != first_level)
    };
    extract_marginal_rows(sheet, holds_words, describes_columns)
}

/// With taxa in rows, removes and returns those at the top or the bottom named like `Year`.
pub fn extract_descriptor_rows<'a>(
    sheet: &mut Sheet<'a>,
    id_column: Option<usize>,
) -> Vec<Row<'a>> {
    let Some(id) = id_column else { return Vec::new() };
    let is_descriptor =
        |_: &Sheet, row: &Row| row.cell(id).len() > 1 && headings::is_descriptor(&row.cell(id));
    extract_marginal_rows(sheet, is_descriptor, |_| true)
}
