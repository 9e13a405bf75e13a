//! Chooses the cells of a table that fit in a page: each sample's main taxa, and then every cell of
//! the most abundant taxa.

use ordinate_core::{Row, Table};

use super::encoding::{compute_base64_length, count_packed_bytes, pack_cell_value};

/// The number of a sample's most abundant taxa that its tooltip lists.
const MAIN_TAXON_COUNT: usize = 5;
/// An entry in the list of incomplete taxa, with its comma.
const BYTES_PER_INCOMPLETE_TAXON: usize = 7;
const NO_TAXON: u32 = u32::MAX;

/// A sample's largest positive cells, as (taxon, value) in descending order, padded with
/// [`NO_TAXON`].
type MainCells = [(u32, f64); MAIN_TAXON_COUNT];

/// The cells to embed.
pub struct CellSelection {
    /// Whether all cells of each taxon are selected.
    pub is_complete: Vec<bool>,
    /// Whether any cell of each taxon is selected.
    pub is_named: Vec<bool>,
    /// The number of each sample's main cells that are selected.
    pub main_taxon_count: usize,
    /// For each sample; empty if main cells are not needed.
    main_cells: Vec<MainCells>,
}

impl CellSelection {
    /// Selects every cell of `taxon_count` taxa if `is_selected`, and otherwise none.
    pub fn select_uniformly(taxon_count: usize, is_selected: bool) -> Self {
        Self {
            is_complete: vec![is_selected; taxon_count],
            is_named: vec![is_selected; taxon_count],
            main_taxon_count: if is_selected { MAIN_TAXON_COUNT } else { 0 },
            main_cells: Vec::new(),
        }
    }

    /// Selects cells that need at most `budget` bytes, including `name_bytes` for each of their
    /// taxa. If `has_main_taxa`, main taxa get up to half of it.
    pub fn select_within(
        table: &Table,
        name_bytes: &[usize],
        has_main_taxa: bool,
        budget: usize,
    ) -> Self {
        let taxon_count = name_bytes.len();
        // The packed size of each taxon's cells that are not yet selected.
        let mut pending_bytes = vec![0; taxon_count];
        let mut totals = vec![0.0; taxon_count];
        let index_bytes = count_packed_bytes(taxon_count as u32);
        let count_cell_bytes = |value| index_bytes + count_packed_bytes(pack_cell_value(value));
        for (taxon, value) in table.rows().flat_map(Row::iter) {
            pending_bytes[taxon] += count_cell_bytes(value);
            totals[taxon] += value.abs().max(0.0);
        }
        let mut selection = Self::select_uniformly(taxon_count, false);
        let mut used_bytes = 0;
        if has_main_taxa {
            selection.main_cells = table.rows().map(find_main_cells).collect();
        }
        for rank in (0..MAIN_TAXON_COUNT).take_while(|_| has_main_taxa) {
            let (mut is_named, mut remaining_bytes) =
                (selection.is_named.clone(), pending_bytes.clone());
            let (mut cell_bytes, mut total_bytes) = (0, used_bytes);
            let cells = selection.main_cells.iter().map(|cells| cells[rank]);
            for (taxon, value) in cells.filter(|&(taxon, _)| taxon != NO_TAXON) {
                let (taxon, bytes) = (taxon as usize, count_cell_bytes(value));
                cell_bytes += bytes;
                remaining_bytes[taxon] -= bytes;
                if !std::mem::replace(&mut is_named[taxon], true) {
                    total_bytes += name_bytes[taxon] + BYTES_PER_INCOMPLETE_TAXON;
                }
            }
            total_bytes += compute_base64_length(cell_bytes);
            if total_bytes > budget / 2 {
                break;
            }
            (used_bytes, pending_bytes) = (total_bytes, remaining_bytes);
            (selection.is_named, selection.main_taxon_count) = (is_named, rank + 1);
        }
        let mut order = Vec::from_iter(0..taxon_count);
        order.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
        for &taxon in &order {
            used_bytes += compute_base64_length(pending_bytes[taxon]);
            used_bytes += if selection.is_named[taxon] { 0 } else { name_bytes[taxon] };
            if used_bytes > budget {
                return selection;
            }
            (selection.is_complete[taxon], selection.is_named[taxon]) = (true, true);
        }
        Self::select_uniformly(taxon_count, true)
    }

    #[inline]
    pub fn contains(&self, sample: usize, taxon: usize) -> bool {
        let is_main = |cells: &MainCells| {
            cells[..self.main_taxon_count].iter().any(|cell| cell.0 as usize == taxon)
        };
        self.is_complete[taxon]
            || (self.is_named[taxon] && self.main_cells.get(sample).is_some_and(is_main))
    }
}

/// Of equal cells, the first comes first.
fn find_main_cells(row: Row) -> MainCells {
    let mut cells = [(NO_TAXON, 0.0); MAIN_TAXON_COUNT];
    for (taxon, value) in row.iter() {
        let mut rank = MAIN_TAXON_COUNT;
        while rank > 0 && value > cells[rank - 1].1 {
            if rank < MAIN_TAXON_COUNT {
                cells[rank] = cells[rank - 1];
            }
            rank -= 1;
            cells[rank] = (taxon as u32, value);
        }
    }
    cells
}
