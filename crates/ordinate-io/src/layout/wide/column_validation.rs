//! Detects numeric columns that may not be taxa. They leave the stress looking normal, so the
//! caller must select the columns.

use std::ops::Range;

use ordinate_core::Table;

use super::column_evidence::{Profile, RowSample, SUSPECT_SCORE, is_named_like_taxa};
use super::columns::Columns;
use crate::error::{Ambiguity, Axis, Candidate, Result, quote};
use crate::headings;
use crate::layout::long::inference::infer_roles;
use crate::name_patterns::{exceeds_fraction, is_feature, is_serial, is_taxon_name};
use crate::number::is_whole;
use crate::sheet::Sheet;

/// The number of columns at either end whose values are tested.
const EDGE_COLUMN_COUNT: usize = 16;
/// The number of columns with which one is compared.
const NEIGHBOR_COUNT: usize = 24;

/// Fails if the dependencies between the columns are those of a long table.
pub fn check_not_long_by_structure(sheet: &Sheet) -> Result<()> {
    match infer_roles(sheet).filter(|inference| inference.is_conclusive) {
        Some(inference) => Err(Ambiguity::LongTable {
            names: sheet.names.clone(),
            candidates: inference.candidates,
        }
        .into()),
        None => Ok(()),
    }
}

/// A long table resembles a wide one with very few taxa.
fn check_not_long_by_headings(sheet: &Sheet, columns: &Columns) -> Result<()> {
    let data_count = columns.data.len();
    if data_count >= 20 {
        return Ok(());
    }
    let has_taxa = columns
        .descriptive
        .iter()
        .chain(&columns.data)
        .any(|&j| headings::is_taxon_heading(&sheet.names[j]));
    let has_amounts = columns.data.iter().any(|&j| headings::is_amount_heading(&sheet.names[j]));
    if (data_count == 1 && columns.descriptive.len() > 1)
        || (has_taxa && (data_count < 3 || has_amounts))
        || (has_amounts && data_count <= 3 && columns.id.is_none())
    {
        let candidates =
            infer_roles(sheet).map(|inference| inference.candidates).unwrap_or_default();
        return Err(Ambiguity::LongTable { names: sheet.names.clone(), candidates }.into());
    }
    Ok(())
}

/// Fails if a data column is suspect. `table` is in the file's orientation.
pub fn check_columns(
    sheet: &Sheet,
    columns: &Columns,
    table: &Table,
    taxa_in_rows: bool,
) -> Result<()> {
    if !taxa_in_rows {
        check_not_long_by_headings(sheet, columns)?;
    }
    let axis = if taxa_in_rows { Axis::Sample } else { Axis::Taxon };
    let count_text_before =
        |j: usize| columns.descriptive.partition_point(|&other| other < columns.data[j]);
    let Some((names, selections)) = Validator::new(table, axis).find_suspects(count_text_before)
    else {
        return Ok(());
    };
    let create_candidate = |selection: &Vec<usize>| {
        let numbers: Vec<usize> = selection.iter().map(|&j| columns.data[j] + 1).collect();
        let format_range = |run: &[usize]| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        };
        let ranges: Vec<String> = numbers.chunk_by(|a, b| a + 1 == *b).map(format_range).collect();
        let [first, last] =
            [selection[0], selection[selection.len() - 1]].map(|j| quote(&table.taxa()[j]));
        let description = format!("{} columns as data, from {first} to {last}", selection.len());
        Candidate { value: ranges.join(","), description }
    };
    let candidates = selections.iter().map(create_candidate).collect();
    Err(Ambiguity::SuspectColumns { axis, names, candidates }.into())
}

/// Fails if a taxon is suspect in a table that was transposed.
pub fn check_taxon_rows(table: &Table) -> Result<()> {
    let validator = Validator::new(table, Axis::Taxon);
    validator
        .find_suspects(|_| 0)
        .map_or(Ok(()), |(names, _)| Err(Ambiguity::SuspectRows { names }.into()))
}

struct Validator<'t> {
    table: &'t Table<'t>,
    rows: RowSample,
    /// What the columns are expected to be.
    axis: Axis,
    is_suspect: Vec<bool>,
}

impl<'t> Validator<'t> {
    fn new(table: &'t Table<'t>, axis: Axis) -> Self {
        Self {
            table,
            rows: RowSample::new(table),
            axis,
            is_suspect: vec![false; table.taxa().len()],
        }
    }

    fn iterate_column(&self, j: usize) -> impl Iterator<Item = f64> + Clone + use<'t> {
        let table = self.table;
        (0..table.sample_count()).map(move |i| table.get(i, j))
    }

    fn create_profiles(&self, columns: impl Iterator<Item = usize>) -> Vec<Profile<'t>> {
        columns.map(|j| Profile::new(self.table, &self.rows, j)).collect()
    }

    /// Returns the names of the suspect columns, and the plausible selections of data columns.
    /// `get_segment` numbers the stretches of numeric columns between text columns.
    fn find_suspects(
        mut self,
        get_segment: impl Fn(usize) -> usize,
    ) -> Option<(Vec<String>, Vec<Vec<usize>>)> {
        let names = self.table.taxa();
        if self.axis == Axis::Taxon {
            self.flag_descriptors();
            self.flag_non_features();
            self.flag_design_columns();
            self.flag_constant_columns();
        } else {
            self.is_suspect = names.iter().map(|name| headings::is_attribute(name)).collect();
        }
        let find_main =
            |runs: &[Range<usize>]| runs.iter().rev().max_by_key(|run| run.len()).cloned();
        let Some(main) = find_main(&self.list_runs(&get_segment)) else {
            return Some((names.to_vec(), Vec::new()));
        };
        let uncertain_edges = [
            self.flag_edge(main.clone(), main.len()),
            self.flag_edge(main.clone().rev(), main.len()),
        ];
        let runs = self.list_runs(&get_segment);
        let Some(main) = find_main(&runs) else { return Some((names.to_vec(), Vec::new())) };
        if main.len() == names.len() {
            return None;
        }
        let (mut certain, mut possible) = (Vec::new(), Vec::new());
        let main_names: Vec<&str> =
            names[main.clone()].iter().take(NEIGHBOR_COUNT).map(String::as_str).collect();
        let main_zero_fraction = self.measure_zero_fraction(main.clone());
        for run in runs {
            if run == main
                || names[run.clone()].iter().all(|name| is_named_like_taxa(name, &main_names))
            {
                certain.extend(run.clone());
                possible.extend(run);
            } else if run.len() >= 3
                && self.measure_zero_fraction(run.clone()) >= main_zero_fraction / 2.0
            {
                possible.extend(run);
            }
        }
        if certain.len() == names.len() {
            return None;
        }
        let mut suspects: Vec<usize> =
            (0..names.len()).filter(|j| certain.binary_search(j).is_err()).collect();
        suspects.sort_by_key(|&j| !self.is_suspect[j]);
        // A column with some evidence against it is in doubt if it adjoins the variables.
        let adjoins_variables =
            |j: usize| (j == main.start && j > 0) || (j + 1 == main.end && main.end < names.len());
        let mut narrowest = certain.clone();
        narrowest.retain(|&j| !(uncertain_edges.contains(&Some(j)) && adjoins_variables(j)));
        let mut selections = vec![narrowest, certain, possible];
        selections.retain(|selection| !selection.is_empty());
        selections.dedup();
        Some((suspects.iter().map(|&j| names[j].clone()).collect(), selections))
    }

    /// Returns the maximal ranges of columns that have no suspect or text column between them.
    fn list_runs(&self, get_segment: impl Fn(usize) -> usize) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for j in (0..self.is_suspect.len()).filter(|&j| !self.is_suspect[j]) {
            match runs.last_mut() {
                Some(run) if run.end == j && get_segment(j - 1) == get_segment(j) => run.end += 1,
                _ => runs.push(j..j + 1),
            }
        }
        runs
    }

    fn measure_zero_fraction(&self, run: Range<usize>) -> f64 {
        let profiles = self.create_profiles(run.take(NEIGHBOR_COUNT));
        profiles.iter().map(Profile::zero_fraction).sum::<f64>() / profiles.len() as f64
    }

    fn flag_descriptors(&mut self) {
        let (names, row_count) = (self.table.taxa(), self.table.sample_count());
        let are_letters = names.iter().filter(|name| name.len() == 1).count() > 2;
        // A unit marks a variable only if the taxa have none.
        let have_units = exceeds_fraction(&names[..names.len().min(200)], 0.3, headings::has_unit);
        for (j, name) in names.iter().enumerate() {
            self.is_suspect[j] = match name.len() {
                1 if are_letters => false,
                // `LAT` and `Rep` are also codes of taxa, which unlike variables are often zero.
                ..=4 => {
                    headings::is_descriptor(name)
                        && self.iterate_column(j).filter(|&v| v != 0.0).count() * 2 >= row_count
                }
                _ if is_serial(name) => false,
                _ => {
                    headings::is_descriptor(name)
                        || (!have_units && headings::has_unit(name) && !is_taxon_name(name))
                }
            };
        }
    }

    /// Flags the names on either side of a run of OTUs or lineages, such as the sample variables
    /// that QIIME 2 appends to its tables of taxa.
    fn flag_non_features(&mut self) {
        const REMAINDERS: [&str; 5] = ["unassigned", "unclassified", "unknown", "other", "rare"];
        let is_member = |name: &String| {
            is_feature(name) || REMAINDERS.iter().any(|word| name.to_lowercase().contains(word))
        };
        let names = self.table.taxa();
        let first = names.iter().take(100).position(is_member);
        let last = first.and_then(|_| names.iter().rposition(is_member));
        if let (Some(first), Some(last)) = (first, last)
            && (5..names.len()).contains(&(last - first + 1))
            && names[first..=last].iter().all(is_member)
        {
            self.is_suspect[..first].fill(true);
            self.is_suspect[last + 1..].fill(true);
        }
    }

    /// Flags leading columns of years, or of the levels 1, 2, … of a balanced design.
    fn flag_design_columns(&mut self) {
        for j in (0..self.is_suspect.len()).take(EDGE_COLUMN_COUNT) {
            let column = self.iterate_column(j);
            self.is_suspect[j] |= !is_taxon_name(&self.table.taxa()[j])
                && column.clone().all(|v| v >= 1.0)
                && is_design(column.collect());
            if !self.is_suspect[j] {
                break;
            }
        }
    }

    /// Flags columns that have one non-zero value throughout, unless the table holds presences.
    fn flag_constant_columns(&mut self) {
        let (table, row_count) = (self.table, self.table.sample_count());
        let names: Vec<&str> =
            table.taxa().iter().take(NEIGHBOR_COUNT).map(String::as_str).collect();
        for (j, value) in table.row(0).iter() {
            // Small counts and cover classes repeat by chance in a few samples.
            let min_row_count = if value > 10.0 { 5 } else { 10 };
            self.is_suspect[j] |= row_count >= min_row_count
                && self.iterate_column(j).all(|other| other == value)
                && !is_named_like_taxa(&table.taxa()[j], &names)
                && table
                    .values()
                    .iter()
                    .take(100_000)
                    .any(|&other| other != value && !other.is_nan());
        }
    }

    /// Flags the columns at the start of `order` that differ from those further in. Returns the
    /// first remaining column if there is some evidence against it too.
    fn flag_edge(
        &mut self,
        order: impl Iterator<Item = usize> + Clone,
        run_length: usize,
    ) -> Option<usize> {
        // The other end may hold variables too.
        let usable_count = if run_length >= 8 { run_length * 3 / 4 } else { run_length };
        let columns: Vec<usize> =
            order.take(usable_count.min(EDGE_COLUMN_COUNT + NEIGHBOR_COUNT)).collect();
        let profiles = self.create_profiles(columns.iter().copied());
        let score = |index: usize, boundary: usize| {
            let neighbors = &profiles[boundary..profiles.len().min(boundary + NEIGHBOR_COUNT)];
            match self.axis {
                Axis::Taxon => profiles[index].score_against(neighbors),
                // Samples differ in scale and sparsity.
                Axis::Sample => {
                    SUSPECT_SCORE * u32::from(profiles[index].is_fractional_among_counts(neighbors))
                }
            }
        };
        let max_boundary = (run_length.saturating_sub(1) / 2)
            .min(EDGE_COLUMN_COUNT)
            .min(columns.len().saturating_sub(2));
        let is_boundary = |&boundary: &usize| {
            let innermost = score(boundary - 1, boundary);
            innermost > SUSPECT_SCORE
                || (innermost == SUSPECT_SCORE
                    && (0..boundary).all(|index| score(index, boundary) > 0))
        };
        let boundary = (1..=max_boundary).rev().find(is_boundary).unwrap_or(0);
        let flagged: Vec<usize> =
            (0..boundary).filter(|&index| score(index, boundary) > 0).collect();
        let is_uncertain = boundary < max_boundary && score(boundary, boundary + 1) > 0;
        flagged.into_iter().for_each(|index| self.is_suspect[columns[index]] = true);
        is_uncertain.then(|| columns[boundary])
    }
}

fn is_design(mut values: Vec<f64>) -> bool {
    values.sort_unstable_by(f64::total_cmp);
    let levels: Vec<&[f64]> = values.chunk_by(|a, b| a == b).collect();
    let are_years =
        values.iter().all(|&value| (1900.0..2100.0).contains(&value) && is_whole(value));
    let is_balanced = levels
        .iter()
        .zip(1..)
        .all(|(run, level)| run.len() == levels[0].len() && run[0] == f64::from(level));
    values.len() >= 8 && (are_years || (is_balanced && (2..values.len()).contains(&levels.len())))
}
