//! PC-ORD's sheet, which has two rows of sizes and a row of types above the header.

use ordinate_core::{ReadNote, SourceFormat};

use super::wide::{self, Schema};
use crate::draft::Draft;
use crate::error::Result;
use crate::grid::{Grid, Row};
use crate::header::Header;
use crate::headings;
use crate::sheet::Sheet;
use crate::state::ReadState;
use crate::variables::DeclaredType;

/// Parses a row such as `24 plots`, in one cell or two.
fn parse_size(row: &Row) -> Option<usize> {
    row.label().split(' ').next()?.parse().ok().filter(|_| row.filled_cells().nth(3).is_none())
}

pub fn is_pcord(grid: &Grid) -> bool {
    let [rows, columns, types, _, _, ..] = &grid.rows[..] else { return false };
    let is_type = |cell: &str| matches!(cell, "Q" | "C" | "M" | "q" | "c" | "m");
    parse_size(rows).and(parse_size(columns)).is_some() && types.filled_cells().all(|c| is_type(&c))
}

pub fn read_sheet<'a>(grid: Grid<'a>, state: &mut ReadState<'a>) -> Result<Draft<'a>> {
    let [rows, columns, types] = [0, 1, 2].map(|index| grid.rows[index]);
    let header = Header { row_index: 3, has_names: true };
    let mut sheet =
        Sheet::with_header(grid, header, state.options, state.resources, &mut state.notes)?;
    // Between spaces the types have no empty first cell, so they are aligned from the right.
    let types: Vec<_> = types.filled_cells().collect();
    sheet.declared_types = vec![None; sheet.names.len()];
    for (declared_type, code) in sheet.declared_types[1..].iter_mut().rev().zip(types.iter().rev())
    {
        *declared_type = code.eq_ignore_ascii_case("c").then_some(DeclaredType::Categorical);
    }
    let actual = (sheet.body.len(), sheet.names.len() - 1);
    if let Some(declared) =
        parse_size(&rows).zip(parse_size(&columns)).filter(|&size| size != actual)
    {
        state.notes.push(ReadNote::DeclaredSizeMismatch { declared, actual });
    }
    let taxa_in_rows =
        rows.text.split(|c: char| !c.is_alphabetic()).any(headings::is_taxon_heading);
    let schema = Schema {
        id_column: Some(0),
        taxa_in_rows: Some(taxa_in_rows),
        ..Schema::new(SourceFormat::Pcord)
    };
    wide::read_table(&mut sheet, state, schema)
}
