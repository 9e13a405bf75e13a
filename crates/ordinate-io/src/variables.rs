//! Infers the types of variables from their text.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashSet;
use ordinate_core::{Factor, Metadata, NameSet, ReadNote, Variable};

use crate::codes::classify_formula_error;
use crate::error::{CellFault, CellLocation, ColumnLocation, Problem, Result};
use crate::interner::Interner;
use crate::number::*;
use crate::options::Decimal;
use crate::resources::Resources;
use crate::{names, spelling};

/// The terms of QIIME 2's `INSDC:missing` scheme.
const INSDC_TERMS: [&str; 5] =
    ["not applicable", "missing", "not collected", "not provided", "restricted access"];

/// The memory for one cell of a variable: its text reference, level code and value.
pub const VARIABLE_CELL_BYTES: usize = 64;

/// A variable as text, with one cell for each sample.
#[derive(Clone, Debug)]
pub struct RawVariable<'a> {
    pub name: String,
    pub cells: Vec<Cow<'a, str>>,
    pub rules: TypeRules,
    /// `None` for a format without lines.
    pub origin: Option<Origin>,
}

/// Where a variable's cells are in the file.
#[derive(Clone, Debug)]
pub enum Origin {
    Column { index: usize, lines: Arc<[u32]> },
    Row { line: u32, column_indices: Arc<[usize]> },
}

/// What the file and the caller declare about a variable.
#[derive(Clone, Copy, Debug, Default)]
pub struct TypeRules {
    pub declared_type: Option<DeclaredType>,
    /// `Some` in a file with QIIME 2 directives, in which `NA` is an ordinary level.
    pub missing_scheme: Option<MissingScheme>,
    pub decimal: Option<Decimal>,
    /// Whether a decimal comma is more probable than a thousands separator.
    pub prefers_comma: bool,
    pub is_workbook: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DeclaredType {
    Numeric,
    Categorical,
}

/// QIIME 2's schemes of missing values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MissingScheme {
    Blank,
    Insdc,
    NoMissing,
}

/// Types the variables of `sample_ids`. The cells of `excluded_ids` do not affect a type, and are
/// missing if they do not fit it.
pub fn infer_metadata(
    mut variables: Vec<RawVariable>,
    sample_ids: &[String],
    excluded_ids: &[String],
    resources: &Resources,
    notes: &mut Vec<ReadNote>,
) -> Result<Metadata> {
    let excluded_ids: HashSet<_> =
        excluded_ids.iter().map(|id| names::normalize_spacing(id)).collect();
    let is_excluded: Vec<bool> =
        sample_ids.iter().map(|id| excluded_ids.contains(id.as_str())).collect();
    names::make_unique(variables.iter_mut().map(|variable| &mut variable.name));
    let infer = |variable: RawVariable| {
        resources.check_cancelled()?;
        variable.infer_type(sample_ids, &is_excluded, notes)
    };
    variables.into_iter().map(infer).collect()
}

impl RawVariable<'_> {
    fn infer_type(
        &self,
        sample_ids: &[String],
        is_excluded: &[bool],
        notes: &mut Vec<ReadNote>,
    ) -> Result<Variable> {
        let mut interner = Interner::default();
        let codes: Vec<usize> =
            self.cells.iter().map(|cell| interner.intern(Cow::Borrowed(cell)) as usize).collect();
        let texts = interner.names;
        // The number of retained samples that have each text.
        let mut counts = vec![0; texts.len()];
        codes.iter().zip(is_excluded).for_each(|(&code, &is)| counts[code] += usize::from(!is));
        let used_texts =
            || texts.iter().zip(&counts).filter(|used| *used.1 > 0).map(|used| &**used.0);
        let create_error = |text: &str, fault| {
            let is_cause = |&i: &usize| !is_excluded[i] && self.cells[i] == text;
            let index = (0..codes.len()).find(is_cause).unwrap_or_default();
            self.create_cell_error(index, &sample_ids[index], fault)
        };
        if let Some(text) =
            used_texts().find(|text| is_formula_error(text) && self.origin.is_some())
        {
            return Err(create_error(text, classify_formula_error(text)));
        }
        let TypeRules { declared_type, missing_scheme, .. } = self.rules;
        if missing_scheme == Some(MissingScheme::NoMissing) && used_texts().any(str::is_empty) {
            return Err(create_error("", CellFault::Required));
        }
        let is_term = |text: &str| INSDC_TERMS.iter().any(|term| term.eq_ignore_ascii_case(text));
        let mut note_terms = |is_term: &dyn Fn(&str) -> bool| {
            let terms: Vec<String> =
                used_texts().filter(|t| is_term(t)).map(String::from).collect();
            let variable = self.name.clone();
            notes.extend(
                (!terms.is_empty()).then_some(ReadNote::TermsAsMissing { variable, terms }),
            );
        };
        let values = || used_texts().filter(|t| !is_blank(t) && !is_missing(t) && !is_term(t));
        let is_undecided = values().next().is_none() && used_texts().any(is_term);
        let marks = self.rules.list_decimal_marks(used_texts().any(|text| text.contains(',')));
        let find_invalid = |mark| values().find(|text| self.rules.normalize(text, mark).is_none());
        let decimal = match declared_type {
            Some(DeclaredType::Categorical) => None,
            None if is_undecided => None,
            _ => marks.into_iter().find(|&mark| find_invalid(mark).is_none()),
        };
        if let Some(decimal) = decimal {
            note_terms(&is_term);
            let labels: Vec<_> =
                texts.iter().map(|text| self.rules.normalize(text, decimal)).collect();
            let labels = codes.iter().map(|&code| labels[code].as_ref());
            return Ok(Variable::from_labels(&self.name, labels, true));
        }
        if declared_type == Some(DeclaredType::Numeric) {
            let text = find_invalid(marks[0]).unwrap_or_default();
            return Err(create_error(text, CellFault::DeclaredNumeric));
        }
        let is_declared_missing = |text: &str| {
            missing_scheme == Some(MissingScheme::Insdc) && INSDC_TERMS.contains(&text)
        };
        note_terms(&is_declared_missing);
        let is_level = |text: &str| {
            !text.is_empty()
                && !is_declared_missing(text)
                && (missing_scheme.is_some() || !is_missing(text))
        };
        let mut levels = Interner::default();
        let mut level_codes = Vec::with_capacity(texts.len());
        for text in &texts {
            let name = Some(names::parse_name(text)?).filter(|name| is_level(name));
            level_codes.push(name.map(|name| levels.intern(name.into()) as usize));
        }
        let mut weights = vec![0; levels.names.len()];
        for (code, count) in level_codes.iter().zip(&counts) {
            code.inspect(|&code| weights[code] += count);
        }
        let name_set = NameSet::Levels(self.name.clone());
        let targets =
            spelling::merge_case_variants(&levels.names, 0, |code| weights[code], &name_set, notes);
        let get_level = |code: usize| &levels.names[targets.as_ref().map_or(code, |t| t[code])];
        let factor =
            Factor::from_labels(codes.iter().map(|&code| level_codes[code].map(get_level)));
        notes.extend(spelling::find_similar_names(factor.levels(), name_set));
        Ok(Variable::from_factor(&self.name, factor))
    }

    fn create_cell_error(&self, sample_index: usize, sample_id: &str, fault: CellFault) -> Problem {
        let (line, row_label, index, name) = match &self.origin {
            Some(Origin::Column { index, lines }) => {
                (lines[sample_index], sample_id, *index, &*self.name)
            }
            Some(Origin::Row { line, column_indices }) => {
                (*line, &*self.name, column_indices[sample_index], sample_id)
            }
            None => (0, sample_id, 0, &*self.name),
        };
        let column = ColumnLocation { index, name: name.to_owned() };
        let (row_label, is_in_workbook) = (row_label.to_owned(), self.rules.is_workbook);
        let location = CellLocation { line, row_label, column, is_in_workbook };
        Problem::invalid_cell(location, &self.cells[sample_index], fault)
    }
}

impl TypeRules {
    /// Returns the possible decimal marks, the more probable first.
    fn list_decimal_marks(self, has_comma: bool) -> [Decimal; 2] {
        match self.decimal {
            Some(decimal) => [decimal; 2],
            None if self.prefers_comma && has_comma => [Decimal::Comma, Decimal::Point],
            None => [Decimal::Point, Decimal::Comma],
        }
    }

    /// Returns a quantity's text with a decimal point, or `None` if `text` is not a quantity.
    fn normalize(self, text: &str, decimal: Decimal) -> Option<Cow<'_, str>> {
        if is_padded_code(text) && self.missing_scheme.is_none() {
            return None;
        }
        // A workbook's numeric cells have a decimal point, whatever mark its text cells have.
        if (self.is_workbook || decimal == Decimal::Point) && parse_plain(text).is_some() {
            return Some(text.into());
        }
        let is_ambiguous = || {
            text.ends_with('%')
                || (self.decimal.is_none() && parse_number(text, Decimal::Point).is_some())
        };
        parse_number(text, decimal).filter(|_| !self.is_workbook || !is_ambiguous())?;
        normalize_number(text, decimal).map(Cow::Owned)
    }
}
