//! Interprets a file's content. Each layout has a module that detects and reads it, and an entry
//! in [`read_content`]. The wide table is the fallback.

mod biom;
mod bracken;
mod canoco;
mod fortran_format;
mod humann;
mod long;
mod metaphlan;
mod mothur;
mod pairs;
mod pcord;
pub mod wide;

use ordinate_core::SourceFormat;

use crate::draft::Draft;
use crate::error::Result;
use crate::sheet::Sheet;
use crate::source::Content;
use crate::state::ReadState;

/// A layout's reader. It returns `None`, and changes nothing, for a sheet of another layout.
type SheetReader = for<'a> fn(&mut Sheet<'a>, &mut ReadState) -> Result<Option<Draft<'a>>>;

pub fn read_content<'a>(content: &'a Content, state: &mut ReadState<'a>) -> Result<Draft<'a>> {
    let content = match content {
        Content::Biom(biom) => return biom::read_table(biom, state),
        Content::Distances { ids, values } => return pairs::read_condensed(ids, values, state),
        Content::Text(content) => content,
    };
    state.notes.extend(content.notes.iter().cloned());
    // These layouts have no header in the usual position.
    if let Some(draft) = canoco::read_cep(content.text(), state)? {
        return Ok(draft);
    }
    if let Some(draft) = mothur::read_compressed_counts(content.text(), state)? {
        return Ok(draft);
    }
    let grid = content.to_grid(state.resources)?;
    if let Some(draft) = pairs::phylip::read_matrix(&grid, state)? {
        return Ok(draft);
    }
    if pcord::is_pcord(&grid) {
        return pcord::read_sheet(grid, state);
    }
    let mut sheet = Sheet::new(grid, state.options, state.resources, &mut state.notes)?;
    let readers: [SheetReader; 10] = [
        long::read_table,
        mothur::read_shared,
        mothur::read_counts,
        mothur::read_summary,
        bracken::read_table,
        metaphlan::read_table,
        pairs::square::read_matrix,
        pairs::list::read_pairs,
        biom::read_classic,
        humann::read_table,
    ];
    for read in readers {
        if let Some(draft) = read(&mut sheet, state)? {
            return Ok(draft);
        }
    }
    wide::read_table(&mut sheet, state, wide::Schema::new(SourceFormat::WideTable))
}
