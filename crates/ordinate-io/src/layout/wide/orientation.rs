//! Detects whether the rows are samples or taxa.

use ordinate_core::{OrientationEvidence, ReadNote, Table};

use super::columns::Columns;
use super::ids;
use crate::error::{Ambiguity, Problem, Result};
use crate::grid::Row;
use crate::interner::count_distinct;
use crate::name_patterns::*;
use crate::sheet::Sheet;
use crate::state::ReadState;
use crate::{headings, names};

/// The number of names inspected along each edge.
const MAX_SAMPLED_NAMES: usize = 100;

/// The names along one edge of a table.
struct Edge(Vec<String>);

impl Edge {
    fn sample_both(sheet: &Sheet, columns: &Columns) -> (Self, Self) {
        let rows = sheet
            .body
            .iter()
            .take(MAX_SAMPLED_NAMES)
            .filter_map(|row| Some(row.cell(columns.id?).into()));
        (
            Self(rows.collect()),
            Self(sheet.get_names(&columns.data[..columns.data.len().min(MAX_SAMPLED_NAMES)])),
        )
    }

    fn has_majority(&self, predicate: fn(&str) -> bool) -> bool {
        exceeds_fraction(&self.0, 0.5, predicate)
    }

    /// Whether the names are numbered or dated, with a stem that is not usual for variables.
    fn is_sample_series(&self) -> bool {
        let is_member = |name: &str| {
            has_digit(name) && !matches!(get_series_stem(name), Some("V" | "t" | "var"))
        };
        self.0.len() >= 3 && exceeds_fraction(&self.0, 0.75, is_member)
    }

    /// Whether the names could be genera, or abbreviated binomials.
    fn may_be_taxa(&self) -> bool {
        self.0.len() >= 4
            && (exceeds_fraction(&self.0, 0.7, is_latin) || are_abbreviations(&self.0))
    }
}

fn create_ambiguity(mut rows: Edge, mut columns: Edge) -> Problem {
    [&mut rows, &mut columns].into_iter().for_each(|edge| edge.0.truncate(3));
    Ambiguity::Orientation { rows: rows.0, columns: columns.0 }.into()
}

/// Returns whether the taxa are in rows, by the option, the metadata, the format's convention and
/// the names, in that order. `None` means that there is no evidence.
pub fn detect_orientation(
    sheet: &Sheet,
    columns: &Columns,
    factor_rows: &[Row],
    convention: Option<bool>,
    state: &mut ReadState,
) -> Result<Option<bool>> {
    if state.options.taxa_in_rows.is_some() {
        return Ok(state.options.taxa_in_rows);
    }
    let verdict = match (match_metadata_ids(sheet, columns, state)?, convention) {
        (Some(true), None | Some(false)) => Verdict::TaxaInRows(OrientationEvidence::MetadataIds),
        (Some(taxa_in_rows), _) | (None, Some(taxa_in_rows)) => return Ok(Some(taxa_in_rows)),
        (None, None) => weigh_names(sheet, columns, factor_rows)?,
    };
    Ok(match verdict {
        Verdict::TaxaInRows(evidence) => {
            state.notes.push(ReadNote::Transposed { evidence });
            Some(true)
        }
        Verdict::SamplesInRows => Some(false),
        Verdict::NoEvidence => None,
    })
}

enum Verdict {
    TaxaInRows(OrientationEvidence),
    SamplesInRows,
    NoEvidence,
}

/// Returns whether the metadata describe the columns, if they describe exactly one edge.
fn match_metadata_ids(sheet: &Sheet, columns: &Columns, state: &ReadState) -> Result<Option<bool>> {
    let Some(metadata) = state.metadata.filter(|_| sheet.has_header) else { return Ok(None) };
    let is_described = |ids: &[String]| metadata.count_matches(ids) * 2 > ids.len();
    let describes_rows =
        columns.id.is_some() && is_described(&ids::collect_row_names(sheet, columns.id)?);
    Ok((describes_rows != is_described(&sheet.get_names(&columns.data))).then_some(!describes_rows))
}

fn weigh_names(sheet: &Sheet, columns: &Columns, factor_rows: &[Row]) -> Result<Verdict> {
    let corner = columns.id.map_or("", |id| &sheet.names[id]);
    let (rows, header) = Edge::sample_both(sheet, columns);
    if header.has_majority(is_taxon_name) || rows.has_majority(is_sample_code) {
        return Ok(Verdict::SamplesInRows);
    }
    let expects_abundances = sheet.options.expects_abundances();
    let (columns_are_samples, rows_are_taxa) =
        (header.has_majority(is_sample_code), rows.has_majority(is_taxon_name));
    let (columns_are_series, rows_are_numbered) =
        (header.is_sample_series(), rows.has_majority(has_digit));
    let has_site_corner = headings::is_site_heading(corner);
    let descriptive_names = || columns.descriptive.iter().map(|&j| sheet.names[j].as_str());
    let lists_taxa = |&j: &usize| {
        let cells = sheet.collect_column(j);
        count_distinct(&cells) * 4 > cells.len() * 3
            && (headings::is_taxon_heading(&sheet.names[j])
                || exceeds_fraction(&cells[..cells.len().min(MAX_SAMPLED_NAMES)], 0.5, is_binomial))
    };
    // Species are also the rows of a table of traits, and hosts the samples of a parasite survey.
    let ends_with_digit = |name: &str| get_series_stem(name).is_some();
    let may_be_traits = !expects_abundances
        && !header.has_majority(ends_with_digit)
        && !rows.has_majority(is_taxon_code);
    let rows_may_be_samples = may_be_traits || has_site_corner;
    let has_taxonomy = || {
        descriptive_names().filter(|name| headings::is_lineage_heading(name)).count() > 1
            || descriptive_names().any(|name| names::to_key(name) == "taxonomy")
            || columns.descriptive.iter().take(8).any(lists_taxa)
    };
    // `Species` in the corner may also label the header row.
    let may_label_header = !rows_are_taxa
        && rows.has_majority(ends_with_digit)
        && !header.has_majority(ends_with_digit)
        && names::to_key(corner) == "species";
    let has_neutral_corner = headings::is_blank_heading(corner) || headings::is_id_heading(corner);
    let describes_samples = |row: &Row| {
        headings::is_descriptor(&row.cell(0)) && !headings::is_sample_heading(&row.cell(0))
    };
    let evidence = if columns_are_samples && (rows_are_taxa || !has_site_corner) {
        Some(OrientationEvidence::ColumnNames)
    } else if rows_may_be_samples {
        None
    } else if headings::is_taxon_heading(corner) && !may_label_header {
        Some(OrientationEvidence::IdHeading)
    } else if has_taxonomy() {
        Some(OrientationEvidence::Taxonomy)
    } else if rows_are_taxa && (has_neutral_corner || columns_are_series) {
        Some(OrientationEvidence::RowNames)
    } else {
        factor_rows.iter().any(describes_samples).then_some(OrientationEvidence::FactorRows)
    };
    if let Some(evidence) = evidence {
        return Ok(Verdict::TaxaInRows(evidence));
    }
    let rows_are_described = has_site_corner || descriptive_names().any(headings::is_descriptor);
    let rows_are_words =
        rows.0.len() >= 4 && !rows_are_numbered && rows.has_majority(|name| name.len() > 2);
    let has_weak_evidence = factor_rows.iter().any(|row| row.follows_blank)
        || may_label_header
        || (expects_abundances
            && rows_are_words
            && !header.may_be_taxa()
            && (columns_are_series || rows.may_be_taxa()));
    let is_ambiguous = !may_be_traits
        && (columns_are_samples
            || (rows_are_taxa
                && (!has_site_corner || columns_are_series || rows.has_majority(is_binomial))
                && !(has_site_corner && rows_are_numbered))
            || (columns_are_series && rows_are_words && rows.may_be_taxa())
            || (has_weak_evidence && !rows_are_described));
    if is_ambiguous {
        return Err(create_ambiguity(rows, header));
    }
    Ok(if rows_are_described { Verdict::SamplesInRows } else { Verdict::NoEvidence })
}

/// Fails if the columns of `table` have equal totals and its rows do not, as samples have after
/// rarefaction or conversion to proportions.
pub fn check_totals(sheet: &Sheet, columns: &Columns, table: &Table) -> Result<()> {
    const MIN_LINES: usize = 4;
    let mut column_totals = vec![0.0; table.taxa().len()];
    table.rows().flat_map(|row| row.iter()).for_each(|(j, value)| column_totals[j] += value);
    let are_equal =
        |totals: &[f64]| totals.iter().all(|total| (total / totals[0] - 1.0).abs() < 0.005);
    let compute_row_totals =
        || Vec::from_iter(table.rows().map(|row| row.values.iter().sum::<f64>()));
    let is_binary = || table.values().iter().all(|&value| value == 1.0);
    if column_totals.len().min(table.sample_count()) >= MIN_LINES
        && are_equal(&column_totals)
        && !are_equal(&compute_row_totals())
        && !is_binary()
    {
        let (rows, header) = Edge::sample_both(sheet, columns);
        return Err(create_ambiguity(rows, header));
    }
    Ok(())
}
