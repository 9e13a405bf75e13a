//! CANOCO's `.cep` file: a title, a Fortran format, a count, the records, and then the names of the
//! taxa and of the samples, ten to a line.

use std::collections::BTreeMap;

use ordinate_core::{ReadNote, SourceFormat};

use super::fortran_format::Format;
use crate::draft::Draft;
use crate::error::{Axis, MemoryDimension, Position, Problem, Result, quote};
use crate::input::Data;
use crate::records::{Record, sum_records};
use crate::resources::NAME_OVERHEAD_BYTES;
use crate::state::ReadState;
use crate::{codes, limits, names, number, taxa};

const NAME_WIDTH: usize = 8;
const NAMES_PER_LINE: usize = 10;

fn create_error(detail: impl std::fmt::Display) -> Problem {
    Problem::damaged("CANOCO file", detail)
}

/// The cells, with the file's own 0-based sample and taxon numbers.
#[derive(Default)]
struct Cells {
    records: Vec<Record>,
    /// The index of each sample number that occurs; assigned once all are known.
    sample_indices: BTreeMap<u32, u32>,
    taxon_count: usize,
}

pub fn read_cep(text: &str, state: &mut ReadState) -> Result<Option<Draft<'static>>> {
    const MAX_HEADER_BYTES: usize = 4096;
    let header = &text[..text.floor_char_boundary(MAX_HEADER_BYTES)];
    let mut header_lines =
        header.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).take(2);
    let is_free = |line: &str| line.trim().eq_ignore_ascii_case("free");
    let is_format =
        |line: &&str| is_free(line) || Format::parse(line).is_some_and(|f| f.0.integer_count() > 0);
    let Some(format_line) = header_lines.find(is_format) else { return Ok(None) };
    state.check_table_parameters(SourceFormat::Canoco, &["cover_scale", "recode"])?;
    let lines = text.split(['\n', '\r']).filter(|line| !line.is_empty());
    let mut lines = lines.skip_while(|line| *line != format_line).skip(1);
    let cells = match Format::parse(format_line) {
        Some((format, rest)) => read_records(&format, &rest, &mut lines, state)?,
        None => read_free_values(&mut lines, state)?,
    };
    let Cells { mut records, mut sample_indices, taxon_count } = cells;
    let name_count = sample_indices.last_key_value().map_or(0, |(&last, _)| last as usize + 1);
    limits::check_shape(name_count, taxon_count)?;
    let name_bytes = (name_count + taxon_count) * NAME_OVERHEAD_BYTES;
    state.resources.reserve(name_bytes, MemoryDimension::Columns(taxon_count))?;
    let mut lines: Vec<&str> = lines.collect();
    lines.truncate(
        lines.iter().rposition(|line| !line.trim().is_empty()).map_or(0, |last| last + 1),
    );
    // The list of taxa may name more than occur, so the sample names are located from the end.
    let sample_start = lines.len().saturating_sub(name_count.div_ceil(NAMES_PER_LINE));
    let sample_start = sample_start.max(taxon_count.div_ceil(NAMES_PER_LINE)).min(lines.len());
    let taxa = parse_names(&lines[..sample_start], taxon_count)?;
    let all_ids = parse_names(&lines[sample_start..], name_count)?;
    let sample_ids: Vec<String> =
        sample_indices.keys().map(|&n| all_ids[n as usize].clone()).collect();
    names::check_unique(&sample_ids, Axis::Sample, Position::Entry)?;
    sample_indices.values_mut().zip(0..).for_each(|(index, next)| *index = next);
    records.iter_mut().for_each(|record| record.sample = sample_indices[&record.sample]);
    let mut table = sum_records(sample_ids, taxa, &records, state.resources)?.table;
    taxa::resolve_duplicates(&mut table, Position::Entry, state)?;
    let has_generated_ids = sample_start == lines.len();
    state.notes.extend(has_generated_ids.then_some(ReadNote::IdsGenerated {}));
    Ok(Some(Draft { has_generated_ids, ..Draft::new(SourceFormat::Canoco, Data::Table(table)) }))
}

impl Cells {
    /// Adds (taxon number, value) pairs. Numbers are 1-based.
    fn push_sample(
        &mut self,
        sample: f64,
        cells: impl Iterator<Item = (f64, f64)>,
        state: &ReadState,
    ) -> Result<()> {
        let to_index = |number: f64| match number::is_whole(number) && number >= 1.0 {
            true => Ok((number - 1.0) as u32),
            false => Err(create_error(format!("{number} is not a sample or species number"))),
        };
        let (sample, start) = (to_index(sample)?, self.records.len());
        self.sample_indices.insert(sample, 0);
        for (taxon, value) in cells {
            let taxon = to_index(taxon)?;
            let value = codes::convert_number(value, state.options).map_err(|fault| {
                create_error(format!("{value} in sample {} {fault}", sample as u64 + 1))
            })?;
            self.taxon_count = self.taxon_count.max(taxon as usize + 1);
            self.records.extend((value != 0.0).then_some(Record { sample, taxon, value }));
        }
        let bytes = size_of_val(&self.records[start..]);
        state.resources.reserve(bytes, MemoryDimension::Cells(self.records.len()))
    }
}

/// Reads the full form, or the condensed form if the format has species numbers. The count of
/// species, or of couplets in a line, follows the format on its line or on the next.
fn read_records<'a>(
    format: &Format,
    after_format: &str,
    lines: &mut (impl Iterator<Item = &'a str> + Clone),
    state: &ReadState,
) -> Result<Cells> {
    let parse_count = |text: &str| text.split_whitespace().next()?.parse::<usize>().ok();
    let count = parse_count(after_format).or_else(|| parse_count(lines.next()?));
    let count = count.ok_or_else(|| create_error("no count follows the format"))?;
    limits::check_count(count, limits::MAX_TAXA, "taxa")?;
    let is_condensed = format.integer_count() > 1;
    let mut cells = Cells::default();
    loop {
        let first_line = lines.clone().next().unwrap_or_default();
        let invalid =
            || create_error(format!("the record {} does not fit the format", quote(first_line)));
        let value_count = 1 + if is_condensed { 2 * count } else { count };
        if format.read_record(&mut lines.clone(), 1).ok_or_else(invalid)?[0] == 0.0 {
            // The terminating record may omit its continuation lines.
            let mut after_record = lines.clone();
            match format.read_record(&mut after_record, value_count) {
                Some(values) if values.iter().all(|&value| value == 0.0) => *lines = after_record,
                _ => _ = lines.next(),
            }
            return Ok(cells);
        }
        let values = format.read_record(lines, value_count).ok_or_else(invalid)?;
        if is_condensed {
            let couplets = values[1..].chunks(2).map(|couplet| (couplet[0], couplet[1]));
            cells.push_sample(values[0], couplets.filter(|couplet| couplet.0 != 0.0), state)?;
        } else {
            cells.push_sample(
                values[0],
                (1..).map(f64::from).zip(values[1..].iter().copied()),
                state,
            )?;
        }
    }
}

/// Reads the free form: the counts of species and of samples, then all values.
fn read_free_values<'a>(
    lines: &mut impl Iterator<Item = &'a str>,
    state: &ReadState,
) -> Result<Cells> {
    let split = |line: &'a str| line.split([' ', '\t', ',']).filter(|item| !item.is_empty());
    let mut values = lines.flat_map(split).map(number::parse_plain);
    let mut next_value =
        || values.next().flatten().ok_or_else(|| create_error("a value is missing"));
    let (taxon_count, sample_count) = (next_value()? as u32, next_value()? as u32);
    limits::check_shape(sample_count as usize, taxon_count as usize)?;
    let mut cells = Cells::default();
    for sample in 1..=sample_count {
        let row = (1..=taxon_count).map(|taxon| Ok((taxon.into(), next_value()?)));
        cells.push_sample(sample.into(), row.collect::<Result<Vec<_>>>()?.into_iter(), state)?;
    }
    Ok(cells)
}

/// Returns `count` names. A missing one is replaced by its number.
fn parse_names(lines: &[&str], count: usize) -> Result<Vec<String>> {
    let parse_name = |index: usize| {
        let line = lines.get(index / NAMES_PER_LINE).copied().unwrap_or_default();
        let name: String =
            line.chars().skip(index % NAMES_PER_LINE * NAME_WIDTH).take(NAME_WIDTH).collect();
        if name.trim().is_empty() { Ok((index + 1).to_string()) } else { names::parse_name(&name) }
    };
    (0..count).map(parse_name).collect()
}
