//! Wide tables, with samples or taxa in rows. Formats that are wide tables supply a [`Schema`].

mod column_evidence;
mod column_validation;
mod columns;
mod computed_margins;
pub mod factors;
pub mod ids;
mod orientation;
pub mod summary_rows;

use ordinate_core::{ColumnRole, DropReason, ReadNote, SourceFormat, Table};

use self::columns::Columns;
use crate::block::Block;
use crate::draft::{Draft, assign_roles};
use crate::error::{Axis, MemoryDimension, NoData, Position, Result};
use crate::grid::Row;
use crate::input::Data;
use crate::name_patterns::is_dna_sequence;
use crate::options::Expect;
use crate::resources::NAME_OVERHEAD_BYTES;
use crate::sheet::{Sheet, describe_dropped_rows};
use crate::state::ReadState;
use crate::variables::{Origin, infer_metadata};
use crate::{codes, limits, names, taxa};

type RowRenamer = fn(Vec<String>, &[Row]) -> Vec<String>;

/// What a format fixes. Options take precedence.
pub struct Schema {
    pub format: SourceFormat,
    pub id_column: Option<usize>,
    pub taxa_in_rows: Option<bool>,
    /// Columns that are neither data nor metadata, in ascending order.
    pub ignored_columns: Vec<usize>,
    pub rename_rows: Option<RowRenamer>,
}

impl Schema {
    pub fn new(format: SourceFormat) -> Self {
        Self {
            format,
            id_column: None,
            taxa_in_rows: None,
            ignored_columns: Vec::new(),
            rename_rows: None,
        }
    }

    pub fn with_taxa_in_rows(format: SourceFormat, id_column: usize) -> Self {
        Self { id_column: Some(id_column), taxa_in_rows: Some(true), ..Self::new(format) }
    }
}

pub fn read_table<'a>(
    sheet: &mut Sheet<'a>,
    state: &mut ReadState,
    schema: Schema,
) -> Result<Draft<'a>> {
    let label = if schema.format == SourceFormat::MothurShared { "label" } else { "" };
    state.check_table_parameters(
        schema.format,
        &["columns", "id", "cover_scale", "recode", label],
    )?;
    let (options, row_count) = (state.options, sheet.body.len());
    limits::check_count(row_count, limits::MAX_TAXA, "rows in a wide table")?;
    state.resources.reserve(row_count * NAME_OVERHEAD_BYTES, MemoryDimension::Rows(row_count))?;
    state.notes.extend(summary_rows::drop_filler_rows(sheet));
    state.notes.extend(summary_rows::drop_named_rows(sheet));
    let mut factor_rows = Vec::new();
    if options.expect != Expect::Mixed {
        factor_rows = factors::extract_footer(sheet);
        factor_rows.splice(..0, factors::extract_text_rows(sheet));
    }
    let id_column = match schema.id_column.filter(|_| options.id.is_none()) {
        Some(id_column) => Some(id_column),
        None => ids::find_id_column(sheet)?,
    };
    let mut columns = Columns::assign(sheet, id_column, &schema.ignored_columns, &mut state.notes)?;
    let is_inferred = schema.format == SourceFormat::WideTable && options.columns.is_none();
    if is_inferred && options.expect != Expect::Mixed && options.taxa_in_rows != Some(true) {
        column_validation::check_not_long_by_structure(sheet)?;
    }
    let orientation =
        orientation::detect_orientation(sheet, &columns, &factor_rows, schema.taxa_in_rows, state)?;
    let taxa_in_rows = orientation == Some(true);
    let sample_count = if taxa_in_rows { columns.data.len() } else { sheet.body.len() };
    limits::check_count(sample_count, limits::MAX_SAMPLES, "samples")?;
    if taxa_in_rows && options.expects_abundances() {
        factor_rows.extend(factors::extract_descriptor_rows(sheet, id_column));
    }
    let mut draft = if options.expect == Expect::Mixed && !taxa_in_rows {
        Draft::new(schema.format, read_mixed(sheet, state, &columns)?)
    } else {
        let (mut table, has_presence_codes) = parse_numbers(sheet, state, &mut columns, &schema)?;
        if options.expects_abundances() && orientation.is_none() {
            orientation::check_totals(sheet, &columns, &table)?;
        }
        if options.expects_abundances() && options.columns.is_none() {
            column_validation::check_columns(sheet, &columns, &table, taxa_in_rows)?;
        }
        orient_table(&mut table, sheet, &columns, taxa_in_rows, state)?;
        if is_inferred && options.expects_abundances() && taxa_in_rows {
            column_validation::check_taxon_rows(&table)?;
        }
        let is_dada2 = is_inferred && table.taxa().iter().all(|name| is_dna_sequence(name));
        let format = if is_dada2 { SourceFormat::Dada2 } else { schema.format };
        let taxa_in_rows = Some(taxa_in_rows);
        Draft { taxa_in_rows, has_presence_codes, ..Draft::new(format, Data::Table(table)) }
    };
    if taxa_in_rows {
        draft.variables = sheet.collect_row_variables(&factor_rows, &columns.data)?;
        let (reason, names) = (DropReason::TaxonAttribute, sheet.get_names(&columns.descriptive));
        state
            .notes
            .extend((!names.is_empty()).then_some(ReadNote::ColumnsDropped { reason, names }));
        columns.descriptive.clear();
    } else {
        draft.variables = sheet.collect_variables(&columns.descriptive)?;
        state.notes.extend(describe_dropped_rows(&factor_rows, DropReason::TaxonAttribute));
    }
    draft.has_generated_ids = if taxa_in_rows { !sheet.has_header } else { id_column.is_none() };
    state.notes.extend(draft.has_generated_ids.then_some(ReadNote::IdsGenerated {}));
    let names: Vec<String> = draft.variables.iter().map(|variable| variable.name.clone()).collect();
    state.notes.extend((!names.is_empty()).then_some(ReadNote::MetadataExtracted { names }));
    let roles = [
        (id_column.as_slice(), ColumnRole::Id),
        (&columns.data, ColumnRole::Data),
        (&columns.descriptive, ColumnRole::Metadata),
    ];
    draft.columns = assign_roles(std::mem::take(&mut sheet.names), &roles);
    Ok(draft)
}

/// Parses the data columns in the file's orientation, without rows or columns of totals. Also
/// returns whether the table has presence codes.
fn parse_numbers(
    sheet: &mut Sheet,
    state: &mut ReadState,
    columns: &mut Columns,
    schema: &Schema,
) -> Result<(Table<'static>, bool)> {
    if columns.data.is_empty() {
        sheet
            .body
            .iter()
            .flat_map(Row::cells)
            .try_for_each(|cell| limits::check_cell_length(&cell))?;
        return Err(NoData::NoColumns { names: sheet.names.clone() }.into());
    }
    let mut row_names = ids::collect_row_names(sheet, columns.id)?;
    if let Some(rename_rows) = schema.rename_rows {
        row_names = rename_rows(row_names, &sheet.body);
    }
    let block = Block::new(sheet, &columns.data)?;
    let (mut table, statistics) =
        block.parse_table(row_names, state.options.expects_abundances())?;
    let cell_count = statistics.blank_count;
    state.notes.extend((cell_count > 0).then_some(ReadNote::BlanksAsAbsences { cell_count }));
    computed_margins::drop_margins(&mut table, sheet, &mut columns.data, state)?;
    Ok((table, statistics.has_presence_codes))
}

/// Puts the samples in rows, and checks the names on both axes.
fn orient_table(
    table: &mut Table<'static>,
    sheet: &Sheet,
    columns: &Columns,
    taxa_in_rows: bool,
    state: &mut ReadState,
) -> Result<()> {
    let locate = |is_row: bool, index: usize| match is_row {
        true => Position::Line(sheet.body[index].line),
        false => Position::Column(columns.data[index]),
    };
    if taxa_in_rows {
        state.resources.convert_table(table, |table| table.transpose())?;
    }
    names::check_unique(table.sample_ids(), Axis::Sample, |i| locate(!taxa_in_rows, i))?;
    taxa::resolve_duplicates(table, |j| locate(taxa_in_rows, j), state)
}

fn read_mixed(sheet: &Sheet, state: &mut ReadState, columns: &Columns) -> Result<Data> {
    sheet.check_row_widths()?;
    // One invalid cell must not turn a numeric column into a factor.
    let text_columns = columns::find_text_columns(sheet, &columns.data)?;
    let mut numeric_columns = columns.data.clone();
    numeric_columns.retain(|j| text_columns.binary_search(j).is_err());
    let dimension = MemoryDimension::Cells(numeric_columns.len() * sheet.body.len());
    let values = Block::new(sheet, &numeric_columns)?.parse_dense(dimension)?;
    let ids = ids::collect_row_names(sheet, columns.id)?;
    names::check_unique(&ids, Axis::Sample, |i| Position::Line(sheet.body[i].line))?;
    let mut variables = sheet.collect_variables(&columns.data)?;
    if variables.is_empty() {
        return Err(NoData::NoColumns { names: sheet.names.clone() }.into());
    }
    // Recoded cells and presence codes have values that their text does not give.
    for variable in &mut variables {
        if (codes::has_codes(state.options) || state.options.presence_only)
            && let Some(Origin::Column { index, .. }) = variable.origin
            && let Ok(j) = numeric_columns.binary_search(&index)
        {
            let column = values.iter().skip(j).step_by(numeric_columns.len());
            variable.cells = column.map(|value| value.to_string().into()).collect();
            variable.rules = Default::default();
        }
    }
    let excluded_ids = &state.options.excluded_sample_ids;
    let variables =
        infer_metadata(variables, &ids, excluded_ids, state.resources, &mut state.notes)?;
    Ok(Data::Mixed { ids, variables })
}
