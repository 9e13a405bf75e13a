//! Sample variables from a separate file, joined by id and never by position.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use ordinate_core::{ExecutionContext, Metadata, ReadNote};

use crate::error::{MemoryDimension, Problem, ReadError, Result};
use crate::number::{is_missing, is_padded_code, is_text};
use crate::options::ReadOptions;
use crate::resources::Resources;
use crate::source::{Source, TextContent, get_display_name};
use crate::variables::{DeclaredType, Origin, RawVariable, VARIABLE_CELL_BYTES, infer_metadata};
use crate::{headings, limits, names};

/// A metadata file, not yet matched to samples. Its variables are typed when it is joined.
#[derive(Clone, Debug)]
pub struct MetadataFile {
    name: String,
    lines: Vec<u32>,
    variables: Vec<RawVariable<'static>>,
    /// The variables that could hold the ids, in order of preference.
    key_candidates: Vec<usize>,
    /// NEON's tables have a row for each record (`uid`), and so may repeat a sample.
    allows_duplicates: bool,
    held_bytes: u64,
}

/// Metadata in the order of some samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Joined {
    /// The variables, without the id column.
    pub metadata: Metadata,
    /// What was done.
    pub notes: Vec<ReadNote>,
}

/// The rows that a key assigns to some samples.
struct KeyMatch {
    /// The key's variables.
    columns: Vec<usize>,
    /// The key of each row of the file.
    row_ids: Vec<String>,
    /// The first row of each sample.
    rows: Vec<Option<usize>>,
    match_count: usize,
}

/// Reads a metadata file: delimited text or a workbook, which may be compressed. The path `-` is
/// standard input.
pub fn read_metadata(path: &Path, context: &ExecutionContext) -> Result<MetadataFile, ReadError> {
    MetadataFile::load(&get_display_name(path), |resources| Source::load(path, resources), context)
}

impl Joined {
    /// Puts the variables before those of `metadata`, replacing any of the same name.
    pub(crate) fn merge_into(self, metadata: &mut Metadata, notes: &mut Vec<ReadNote>) {
        metadata.variables.retain(|variable| self.metadata.get(&variable.name).is_none());
        metadata.variables.splice(..0, self.metadata.variables);
        notes.extend(self.notes);
    }
}

impl MetadataFile {
    /// Reads a metadata file from memory. Errors refer to it as `name`.
    pub fn from_bytes(
        name: &str,
        bytes: Vec<u8>,
        context: &ExecutionContext,
    ) -> Result<Self, ReadError> {
        Self::load(name, |resources| Source::from_bytes(bytes, resources), context)
    }

    /// Returns the variables of `sample_ids`, in that order, typed by those samples alone. A sample
    /// in `excluded_ids` needs no row and does not affect the types.
    pub fn join(
        &self,
        sample_ids: &[String],
        excluded_ids: &[String],
    ) -> Result<Joined, ReadError> {
        let context = ExecutionContext::default();
        self.join_rows(sample_ids, excluded_ids, false, &Resources::new(&context, 0))
            .map_err(|problem| ReadError::for_auxiliary_file(&self.name, problem))
    }

    fn load(
        name: &str,
        load: impl FnOnce(&Resources) -> Result<Source>,
        context: &ExecutionContext,
    ) -> Result<Self, ReadError> {
        let resources = Resources::new(context, 0);
        let content = load(&resources).and_then(|source| source.unpack_text(&resources));
        content
            .and_then(|content| Self::from_content(name, &content, &resources))
            .map_err(|problem| ReadError::for_auxiliary_file(name, problem))
    }

    pub(crate) fn from_content(
        name: &str,
        content: &TextContent,
        resources: &Resources,
    ) -> Result<Self> {
        let options = ReadOptions { header: Some(true), ..ReadOptions::default() };
        let mut sheet = content.to_sheet(&options, resources)?;
        limits::check_count(sheet.body.len(), limits::MAX_SAMPLES, "samples")?;
        let column_count = sheet.names.len();
        sheet.extract_rows(|_, row| row.starts_with_hash() && row.filled_width() > column_count);
        sheet.check_row_widths()?;
        let first = sheet.find_first_column();
        let is_index = headings::is_blank_heading(&sheet.names[first]);
        if sheet.names[first].is_empty() {
            sheet.names[first] = "id".into();
        }
        let columns: Vec<usize> =
            (first..column_count).filter(|&j| !sheet.names[j].is_empty()).collect();
        resources.reserve(sheet.text.len(), MemoryDimension::FileBytes(sheet.text.len() as u64))?;
        let mut variables = Vec::new();
        for RawVariable { name, cells, rules, origin } in sheet.collect_variables(&columns)? {
            resources.check_cancelled()?;
            let cells = cells.iter().map(|cell| names::parse_name(cell).map(Cow::Owned));
            variables.push(RawVariable {
                name,
                cells: cells.collect::<Result<_>>()?,
                rules,
                origin,
            });
        }
        // A column of measurements may match numeric ids by chance.
        let is_candidate = |&index: &usize| {
            let RawVariable { name, cells, rules, .. } = &variables[index];
            index == 0
                || headings::is_id_heading(name)
                || rules.declared_type == Some(DeclaredType::Categorical)
                || cells.iter().any(|cell| is_text(cell) || is_padded_code(cell))
        };
        let mut key_candidates: Vec<usize> = (0..variables.len()).filter(is_candidate).collect();
        // Row numbers from R or pandas would match numeric ids too, so named ids take precedence.
        if is_index && variables[1..].iter().any(|v| headings::is_sample_heading(&v.name)) {
            key_candidates.rotate_left(1);
        }
        let cell_count = variables.len() * sheet.body.len();
        Ok(Self {
            name: name.to_owned(),
            lines: sheet.body.iter().map(|row| row.line).collect(),
            variables,
            key_candidates,
            allows_duplicates: sheet.find_column("uid").is_some(),
            held_bytes: (sheet.text.len() + cell_count * VARIABLE_CELL_BYTES) as u64,
        })
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn held_bytes(&self) -> u64 {
        self.held_bytes
    }

    /// Returns the keys by which a table's samples are joined, and the excluded keys. Samples
    /// without ids are joined by their variable that has the name of this file's key.
    pub(crate) fn select_join_keys(
        &self,
        sample_ids: &[String],
        own_metadata: &Metadata,
        has_generated_ids: bool,
        excluded_ids: &[String],
    ) -> Result<(Vec<String>, Vec<String>)> {
        let mut key_names = self.key_candidates.iter().map(|&index| &self.variables[index].name);
        let shared_variable = key_names.clone().next().and_then(|name| own_metadata.get(name));
        match shared_variable {
            Some(variable) if has_generated_ids => {
                let keys: Vec<String> =
                    variable.labels().map(|l| l.unwrap_or_default().into()).collect();
                let excluded_ids: HashSet<&String> = excluded_ids.iter().collect();
                let samples = || sample_ids.iter().zip(&keys);
                let retained: HashSet<&String> =
                    samples().filter(|(id, _)| !excluded_ids.contains(id)).map(|s| s.1).collect();
                let excluded = keys.iter().filter(|key| !retained.contains(key)).cloned().collect();
                Ok((keys, excluded))
            }
            None if has_generated_ids && !key_names.any(|name| name == "id") => {
                Err(Problem::JoinWithoutIds)
            }
            _ => Ok((sample_ids.to_vec(), excluded_ids.to_vec())),
        }
    }

    /// Returns how many of `sample_ids` have a row.
    pub(crate) fn count_matches(&self, sample_ids: &[String]) -> usize {
        self.find_best_key(self.key_candidates.iter().map(|&index| vec![index]), sample_ids)
            .match_count
    }

    /// Returns the first of `keys` that matches the most samples.
    fn find_best_key(
        &self,
        keys: impl Iterator<Item = Vec<usize>>,
        sample_ids: &[String],
    ) -> KeyMatch {
        let mut best: Option<KeyMatch> = None;
        for columns in keys {
            let candidate = self.match_key(columns, sample_ids);
            if candidate.match_count == sample_ids.len() {
                return candidate;
            }
            best =
                best.filter(|best| best.match_count >= candidate.match_count).or(Some(candidate));
        }
        best.unwrap_or_else(|| self.match_key(vec![0], sample_ids))
    }

    /// Matches ids exactly or, failing that, as R would rewrite them.
    fn match_key(&self, columns: Vec<usize>, sample_ids: &[String]) -> KeyMatch {
        let get_id = |row: usize| {
            Vec::from_iter(columns.iter().map(|&j| &*self.variables[j].cells[row])).join("_")
        };
        let row_ids: Vec<String> = (0..self.lines.len()).map(get_id).collect();
        let exact: HashMap<&str, usize> =
            row_ids.iter().enumerate().rev().map(|(row, id)| (id.as_str(), row)).collect();
        let mut rows: Vec<_> =
            sample_ids.iter().map(|id| exact.get(id.as_str()).copied()).collect();
        if rows.contains(&None) {
            let mut rewritten = HashMap::<String, Option<usize>>::default();
            for (id, &row) in exact.iter().filter(|(id, _)| !id.is_empty()) {
                rewritten
                    .entry(names::to_r_name(id))
                    .and_modify(|r| *r = None)
                    .or_insert(Some(row));
            }
            for (row, id) in rows.iter_mut().zip(sample_ids) {
                *row = row.or_else(|| *rewritten.get(id)?);
            }
        }
        KeyMatch { columns, match_count: rows.iter().flatten().count(), rows, row_ids }
    }

    /// Returns sequences of columns whose cells, joined by `_`, give one of the first sample ids.
    fn list_compound_keys(&self, sample_ids: &[String]) -> Vec<Vec<usize>> {
        const MAX_SAMPLED_IDS: usize = 5;
        let mut keys = Vec::new();
        for id in sample_ids.iter().filter(|id| id.contains('_')).take(MAX_SAMPLED_IDS) {
            (0..self.lines.len())
                .for_each(|row| self.extend_key(id, row, &mut Vec::new(), &mut keys));
        }
        keys
    }

    fn extend_key(
        &self,
        rest: &str,
        row: usize,
        prefix: &mut Vec<usize>,
        keys: &mut Vec<Vec<usize>>,
    ) {
        const MAX_KEY_PARTS: usize = 5;
        const MAX_KEYS: usize = 16;
        // Bounds the search where many columns are equal.
        const MAX_BRANCHES: usize = 3;
        let matches = self.variables.iter().enumerate().filter_map(|(j, variable)| {
            let cell = Some(&*variable.cells[row]).filter(|cell| !cell.is_empty())?;
            Some((
                j,
                rest.strip_prefix(cell).filter(|tail| tail.is_empty() || tail.starts_with('_'))?,
            ))
        });
        let matches: Vec<_> =
            matches.filter(|(j, _)| !prefix.contains(j)).take(MAX_BRANCHES).collect();
        for (j, tail) in matches {
            prefix.push(j);
            if let Some(tail) = tail.strip_prefix('_').filter(|_| prefix.len() < MAX_KEY_PARTS) {
                self.extend_key(tail, row, prefix, keys);
            } else if tail.is_empty()
                && prefix.len() > 1
                && keys.len() < MAX_KEYS
                && !keys.contains(prefix)
            {
                keys.push(prefix.clone());
            }
            prefix.pop();
        }
    }

    pub(crate) fn join_rows(
        &self,
        sample_ids: &[String],
        excluded_ids: &[String],
        allows_unmatched: bool,
        resources: &Resources,
    ) -> Result<Joined> {
        let cell_count = sample_ids.len() * self.variables.len();
        resources
            .reserve(cell_count * VARIABLE_CELL_BYTES / 2, MemoryDimension::Cells(cell_count))?;
        let sample_ids: Vec<String> =
            sample_ids.iter().map(|id| names::normalize_spacing(id).into()).collect();
        let simple_keys = self.key_candidates.iter().map(|&index| vec![index]);
        let compound_keys = std::iter::once_with(|| self.list_compound_keys(&sample_ids)).flatten();
        let key = self.find_best_key(simple_keys.chain(compound_keys), &sample_ids);
        let key_columns: Vec<String> =
            key.columns.iter().map(|&j| self.variables[j].name.clone()).collect();
        if !allows_unmatched {
            key.check_complete(&key_columns.join("+"), &sample_ids, excluded_ids)?;
        }
        let duplicates = key.list_duplicate_rows();
        let lines: Arc<[u32]> =
            key.rows.iter().map(|row| row.map_or(0, |row| self.lines[row])).collect();
        let mut variables = Vec::new();
        for (_, variable) in self.variables.iter().enumerate().filter(|(j, _)| key.columns != [*j])
        {
            let merged = self.merge_duplicates(variable, &key, &duplicates)?;
            let get_cell = |row: usize| merged.get(&row).copied().unwrap_or(&variable.cells[row]);
            let cells = key.rows.iter().map(|row| row.map_or("", get_cell).into()).collect();
            let origin = variable.origin.clone().map(|origin| match origin {
                Origin::Column { index, .. } => Origin::Column { index, lines: lines.clone() },
                row => row,
            });
            variables.push(RawVariable {
                name: variable.name.clone(),
                cells,
                rules: variable.rules,
                origin,
            });
        }
        let file = Path::new(&self.name).file_name().unwrap_or_default().to_string_lossy().into();
        let mut notes =
            vec![ReadNote::MetadataJoined { file, key_columns, variable_count: variables.len() }];
        if !duplicates.is_empty() {
            let mut sample_ids: Vec<String> =
                duplicates.iter().map(|d| key.row_ids[d.0].clone()).collect();
            sample_ids.dedup();
            notes.push(ReadNote::MetadataRowsMerged { sample_ids });
        }
        notes.extend(sample_ids.iter().zip(&key.rows).find_map(|(id, &row)| {
            let original = Some(&key.row_ids[row?]).filter(|&original| original != id)?.clone();
            Some(ReadNote::RewrittenIdsMatched { rewritten: id.clone(), original })
        }));
        let metadata = infer_metadata(variables, &sample_ids, excluded_ids, resources, &mut notes)?;
        Ok(Joined { metadata, notes })
    }

    /// Returns the merged cell of each first row in `duplicates`. Conflicting values become missing
    /// if the file allows duplicates, and are refused otherwise.
    fn merge_duplicates<'a>(
        &self,
        variable: &'a RawVariable,
        key: &KeyMatch,
        duplicates: &[(usize, usize)],
    ) -> Result<HashMap<usize, &'a str>> {
        let mut merged = HashMap::default();
        for group in duplicates.chunk_by(|a, b| a.0 == b.0) {
            let first = group[0].0;
            let rows = std::iter::once(first).chain(group.iter().map(|duplicate| duplicate.1));
            let cells = &variable.cells;
            let mut rows = rows.filter(|&row| !cells[row].is_empty() && !is_missing(&cells[row]));
            let Some(row) = rows.next() else { continue };
            let cell = match rows.find(|&other| cells[other] != cells[row]) {
                None => &*cells[row],
                Some(_) if self.allows_duplicates => "",
                Some(other) => {
                    let (id, column) = (key.row_ids[first].clone(), variable.name.clone());
                    let lines = [self.lines[row], self.lines[other]];
                    return Err(Problem::ConflictingRows { id, lines, column });
                }
            };
            merged.insert(first, cell);
        }
        Ok(merged)
    }
}

impl KeyMatch {
    /// Returns (first row, later row) for each repeated row of a matched sample, sorted.
    fn list_duplicate_rows(&self) -> Vec<(usize, usize)> {
        let first_rows: HashMap<&String, usize> =
            self.rows.iter().flatten().map(|&row| (&self.row_ids[row], row)).collect();
        let mut duplicates: Vec<_> = (self.row_ids.iter().enumerate())
            .filter_map(|(row, id)| {
                Some((*first_rows.get(id).filter(|&&first| first != row)?, row))
            })
            .collect();
        duplicates.sort_unstable();
        duplicates
    }

    fn check_complete(
        &self,
        key: &str,
        sample_ids: &[String],
        excluded_ids: &[String],
    ) -> Result<()> {
        let excluded_ids: HashSet<&String> = excluded_ids.iter().collect();
        let unmatched = sample_ids.iter().zip(&self.rows).filter(|(_, row)| row.is_none());
        let unmatched: Vec<String> =
            unmatched.map(|(id, _)| id).filter(|id| !excluded_ids.contains(id)).cloned().collect();
        if unmatched.is_empty() {
            return Ok(());
        }
        let sample_ids: HashSet<&String> = sample_ids.iter().collect();
        let unused_ids =
            self.row_ids.iter().filter(|id| !sample_ids.contains(id)).cloned().collect();
        Err(Problem::UnmatchedSamples { key: key.to_owned(), sample_ids: unmatched, unused_ids })
    }
}
