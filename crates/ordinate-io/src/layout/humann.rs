//! HUMAnN's tables of functions, in which each total is followed by its share from each organism.

use ordinate_core::{DropReason, SourceFormat};

use super::wide::{self, Schema};
use crate::draft::Draft;
use crate::error::Result;
use crate::sheet::{Sheet, describe_dropped_count};
use crate::state::ReadState;

pub fn read_table<'a>(sheet: &mut Sheet<'a>, state: &mut ReadState) -> Result<Option<Draft<'a>>> {
    // Version 4 appends its name, version and unit to the heading.
    let heading = sheet.names[0].trim_start_matches(['#', ' ']);
    if !matches!(heading, "Pathway" | "Gene Family") && !heading.contains(" HUMAnN v") {
        return Ok(None);
    }
    let is_unmapped = |name: &str| {
        let id = name.split(['|', ':']).next().unwrap_or_default();
        matches!(id, "UNMAPPED" | "READS_UNMAPPED" | "UNINTEGRATED" | "UNGROUPED")
    };
    let mut row_count = sheet.extract_rows(|_, row| is_unmapped(&row.cell(0))).len();
    // A table that was split by organism has no totals, and keeps its rows.
    row_count += sheet.extract_rows(|_, row| row.cell(0).contains('|')).len();
    state.notes.extend(describe_dropped_count(row_count, DropReason::Stratified));
    wide::read_table(sheet, state, Schema::with_taxa_in_rows(SourceFormat::Humann, 0)).map(Some)
}
