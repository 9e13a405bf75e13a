//! MetaPhlAn's merged table, with NCBI or GTDB lineages.

use ordinate_core::SourceFormat;

use super::wide::{self, Schema};
use crate::draft::Draft;
use crate::error::Result;
use crate::sheet::Sheet;
use crate::state::ReadState;
use crate::{lineage, names};

pub fn read_table<'a>(sheet: &mut Sheet<'a>, state: &mut ReadState) -> Result<Option<Draft<'a>>> {
    const MAX_SAMPLED_ROWS: usize = 30;
    let holds_lineages = |&j: &usize| {
        // Other programs separate clades with semicolons too, and do not stack ranks.
        let separator =
            if sheet.names[j].ends_with("clade_name") { &['|', ';'][..] } else { &['|'] };
        sheet.body.iter().take(MAX_SAMPLED_ROWS).map(|row| row.cell(j)).any(|cell| {
            cell.contains(separator)
                && cell.get(1..3) == Some("__")
                && lineage::parse_last_clade(&cell).is_some()
        })
    };
    // R and pandas may have put row numbers before the clades.
    let mut first_columns = (sheet.find_first_column()..sheet.names.len()).take(2);
    let Some(id_column) = first_columns.find(holds_lineages) else { return Ok(None) };
    let is_retained = lineage::select_rank(&sheet.collect_column(id_column), state)?;
    sheet.extract_rows(|index, _| !is_retained[index]);
    let is_ignored =
        |&j: &usize| j < id_column || names::to_key(&sheet.names[j]).ends_with("taxid");
    let schema = Schema {
        ignored_columns: (0..sheet.names.len()).filter(is_ignored).collect(),
        rename_rows: Some(|names, _| lineage::shorten_lineages(&names).unwrap_or(names)),
        ..Schema::with_taxa_in_rows(SourceFormat::Metaphlan, id_column)
    };
    wide::read_table(sheet, state, schema).map(Some)
}
