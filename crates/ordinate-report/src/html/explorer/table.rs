//! The untransformed table of a page, or as much of it as fits.

use ordinate_analysis::PreparedDataset;
use ordinate_core::Table;
use serde::Serialize;

use super::cell_selection::CellSelection;
use super::encoding::{
    MAX_PACKED_BYTES, PackedIntegers, compute_base64_length, count_packed_bytes, encode_floats,
    encode_integers, pack_cell_value,
};
use super::estimate_string_bytes;
use crate::provenance::get_column_noun;

/// An estimate, because formatting the label of every taxon would take longer than the whole page.
const BYTES_PER_LABEL: usize = 50;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EmbeddedTable<'a> {
    is_abundance: bool,
    /// The taxa that have any embedded cell.
    names: Vec<&'a str>,
    /// Their labels from the taxonomy; empty if there is none.
    labels: Vec<String>,
    /// The indices into `names` of the taxa that only have cells where they are main taxa.
    incomplete_taxa: Vec<usize>,
    main_taxon_count: usize,
    /// Each sample's number of cells.
    cell_counts: String,
    /// For each cell, the increment of its index into `names` within its sample, and its value.
    cells: String,
    /// Each sample's total over all taxa.
    totals: String,
}

impl EmbeddedTable<'_> {
    /// The number of taxa all of whose cells are embedded.
    pub fn complete_taxon_count(&self) -> usize {
        self.names.len() - self.incomplete_taxa.len()
    }
}

pub struct TableEncoder<'a> {
    data: &'a PreparedDataset<'a>,
    table: &'a Table<'a>,
    /// The size of each taxon's name and label.
    name_bytes: Vec<usize>,
    /// The size of every sample's total and number of cells.
    row_bytes: usize,
    /// An upper bound on the length of the JSON of the whole table.
    pub max_bytes: usize,
}

impl<'a> TableEncoder<'a> {
    /// Returns `None` if `data` has no table.
    pub fn new(data: &'a PreparedDataset<'a>) -> Option<Self> {
        let table = data.source().table()?;
        let has_labels = data.source().taxonomy().is_some();
        let name_bytes = table.taxa().iter().map(|name| estimate_string_bytes(name));
        let name_bytes = Vec::from_iter(
            name_bytes.map(|bytes| bytes + usize::from(has_labels) * bytes.max(BYTES_PER_LABEL)),
        );
        let index_bytes = count_packed_bytes(name_bytes.len() as u32);
        let row_bytes =
            compute_base64_length(table.sample_count() * (size_of::<f32>() + index_bytes));
        let cell_bytes =
            compute_base64_length(table.values().len() * (index_bytes + MAX_PACKED_BYTES));
        let max_bytes = row_bytes + cell_bytes + name_bytes.iter().sum::<usize>();
        Some(Self { data, table, name_bytes, row_bytes, max_bytes })
    }

    /// Encodes as much of the table as fits in `budget` bytes.
    pub fn encode(&self, budget: usize) -> EmbeddedTable<'a> {
        let (table, source, taxon_count) = (self.table, self.data.source(), self.name_bytes.len());
        let is_abundance = get_column_noun(self.data) == "taxon"
            && !table.values().iter().any(|&value| value < 0.0);
        let selection = if self.max_bytes <= budget {
            CellSelection::select_uniformly(taxon_count, true)
        } else {
            let budget = budget.saturating_sub(self.row_bytes);
            CellSelection::select_within(table, &self.name_bytes, is_abundance, budget)
        };
        let named_taxa =
            Vec::from_iter((0..taxon_count).filter(|&taxon| selection.is_named[taxon]));
        let mut embedded_indices = vec![0; taxon_count];
        for (index, &taxon) in named_taxa.iter().enumerate() {
            embedded_indices[taxon] = index as u32;
        }
        let mut cells = PackedIntegers::with_capacity(self.max_bytes.min(budget));
        let (mut cell_counts, mut totals) = (Vec::new(), Vec::new());
        for (sample, row) in table.rows().enumerate() {
            let (mut cell_count, mut total, mut previous_index) = (0, 0.0, 0);
            for (taxon, value) in row.iter() {
                // `max` replaces a missing value by 0.
                total += value.max(0.0);
                if selection.contains(sample, taxon) {
                    cells.push(embedded_indices[taxon] - previous_index);
                    cells.push(pack_cell_value(value));
                    previous_index = embedded_indices[taxon];
                    cell_count += 1;
                }
            }
            cell_counts.push(cell_count);
            totals.push(total);
        }
        let names = Vec::from_iter(named_taxa.iter().map(|&taxon| &*table.taxa()[taxon]));
        let is_incomplete = |&index: &usize| !selection.is_complete[named_taxa[index]];
        EmbeddedTable {
            is_abundance,
            labels: source.taxonomy().map_or(Vec::new(), |_| {
                names.iter().map(|name| source.format_taxon_label(name)).collect()
            }),
            incomplete_taxa: (0..names.len()).filter(is_incomplete).collect(),
            names,
            main_taxon_count: if is_abundance { selection.main_taxon_count } else { 0 },
            cell_counts: encode_integers(cell_counts),
            cells: cells.encode(),
            totals: encode_floats(&totals),
        }
    }
}
