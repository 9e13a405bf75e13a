//! Bracken's combined table, with a `_num` and a `_frac` column for each sample.

use ordinate_core::SourceFormat;

use super::wide::{self, Schema};
use crate::draft::Draft;
use crate::error::Result;
use crate::sheet::Sheet;
use crate::state::ReadState;

/// The name, the taxonomy id and the rank.
const LEADING_COLUMN_COUNT: usize = 3;

pub fn read_table<'a>(sheet: &mut Sheet<'a>, state: &mut ReadState) -> Result<Option<Draft<'a>>> {
    let [name, _, _, samples @ ..] = &sheet.names[..] else { return Ok(None) };
    let has_suffix = |name: &String| name.ends_with("_num") || name.ends_with("_frac");
    if name != "name" || samples.is_empty() || !samples.iter().all(has_suffix) {
        return Ok(None);
    }
    let suffix = if samples.iter().any(|name| name.ends_with("_num")) { "_num" } else { "_frac" };
    let mut schema = Schema::with_taxa_in_rows(SourceFormat::Bracken, 0);
    // Explicit columns are read as they are named.
    for (j, name) in
        sheet.names.iter_mut().enumerate().skip(1).filter(|_| state.options.columns.is_none())
    {
        match name.strip_suffix(suffix).filter(|&id| j >= LEADING_COLUMN_COUNT && id != "total") {
            Some(id) => name.truncate(id.len()),
            None => schema.ignored_columns.push(j),
        }
    }
    wide::read_table(sheet, state, schema).map(Some)
}
