//! BIOM tables, and the classic tab-separated format that QIIME exports.

use ordinate_core::SourceFormat;

use super::wide::{self, Schema};
use crate::binary::biom::{Biom, create_error};
use crate::draft::Draft;
use crate::error::{Axis, Position, Result};
use crate::input::Data;
use crate::records::{Record, sum_records};
use crate::sheet::Sheet;
use crate::state::ReadState;
use crate::variables::{RawVariable, TypeRules};
use crate::{headings, limits, names, taxa};

pub fn read_table<'a>(biom: &'a Biom, state: &mut ReadState) -> Result<Draft<'a>> {
    state.check_table_parameters(biom.format, &[])?;
    let (sample_count, taxon_count) = (biom.sample_ids.len(), biom.taxa.len());
    limits::check_shape(sample_count, taxon_count)?;
    let parse_names = |names: &[String]| {
        names.iter().map(|name| names::parse_name(name)).collect::<Result<Vec<_>>>()
    };
    let (sample_ids, taxa) = (parse_names(&biom.sample_ids)?, parse_names(&biom.taxa)?);
    names::check_unique(&sample_ids, Axis::Sample, Position::Entry)?;
    let is_outside =
        |r: &Record| r.sample as usize >= sample_count || r.taxon as usize >= taxon_count;
    if biom.records.iter().any(is_outside) {
        return Err(create_error("a cell lies outside the table"));
    }
    let mut table = sum_records(sample_ids, taxa, &biom.records, state.resources)?.table;
    taxa::resolve_duplicates(&mut table, Position::Entry, state)?;
    let variables = biom.variables.iter().filter(|(_, cells)| cells.len() == sample_count);
    let variables = variables.map(|(name, cells)| RawVariable {
        name: name.clone(),
        cells: cells.iter().map(|cell| cell.trim().into()).collect(),
        rules: TypeRules::default(),
        origin: None,
    });
    Ok(Draft { variables: variables.collect(), ..Draft::new(biom.format, Data::Table(table)) })
}

pub fn read_classic<'a>(sheet: &mut Sheet<'a>, state: &mut ReadState) -> Result<Option<Draft<'a>>> {
    if !sheet.names[0].starts_with('#') || !headings::is_taxon_heading(&sheet.names[0]) {
        return Ok(None);
    }
    wide::read_table(sheet, state, Schema::with_taxa_in_rows(SourceFormat::BiomClassic, 0))
        .map(Some)
}
