//! Taxa that have the same name, exactly or apart from case.

use std::borrow::Cow;

use ordinate_core::{NameSet, ReadNote, Table, TableBuilder};

use crate::error::{Axis, Position, Problem, Result};
use crate::interner::Interner;
use crate::options::DuplicateTaxa;
use crate::state::ReadState;
use crate::{names, spelling};

/// Sums, renames or refuses taxa of the same name, as the options say.
pub fn resolve_duplicates(
    table: &mut Table<'static>,
    locate: impl Fn(usize) -> Position,
    state: &mut ReadState,
) -> Result<()> {
    let policy = match (
        names::check_unique(table.taxa(), Axis::Taxon, locate),
        state.options.duplicate_taxa,
    ) {
        (Err(Problem::DuplicateName { .. }), Some(policy)) => policy,
        (outcome, _) => return outcome,
    };
    let mut new_names = table.taxa().to_vec();
    let mut interner = Interner::default();
    let mut counts = vec![0; new_names.len()];
    table.taxa().iter().for_each(|name| counts[interner.intern(name.into()) as usize] += 1);
    let duplicates = interner.names.iter().zip(counts).filter(|(_, count)| *count > 1);
    let names = duplicates.map(|(name, _)| name.to_string()).collect();
    state.notes.push(match policy {
        DuplicateTaxa::Sum => ReadNote::DuplicateTaxaSummed { names },
        DuplicateTaxa::Keep => {
            names::make_unique(&mut new_names);
            ReadNote::DuplicateTaxaRenamed { names }
        }
    });
    state.resources.convert_table(table, |table| rename_taxa(table, &new_names))
}

/// Sums taxa whose names differ only in case.
pub fn merge_case_variants(table: &mut Table<'static>, state: &mut ReadState) -> Result<()> {
    /// Shorter codes use case to distinguish a genus from a species.
    const MIN_NAME_LENGTH: usize = 4;
    if state.options.expects_abundances()
        && state.options.duplicate_taxa != Some(DuplicateTaxa::Keep)
        && let Some(targets) = spelling::merge_case_variants(
            table.taxa(),
            MIN_NAME_LENGTH,
            |_| 0,
            &NameSet::Taxa,
            &mut state.notes,
        )
    {
        let new_names: Vec<String> = targets.iter().map(|&j| table.taxa()[j].clone()).collect();
        state.resources.convert_table(table, |table| rename_taxa(table, &new_names))?;
    }
    state.notes.extend(spelling::find_similar_names(table.taxa(), NameSet::Taxa));
    Ok(())
}

/// Gives each taxon a new name, and sums those that then have the same one.
pub fn rename_taxa(table: &Table, new_names: &[String]) -> Table<'static> {
    let mut interner = Interner::default();
    let targets: Vec<u32> = new_names.iter().map(|name| interner.intern(name.into())).collect();
    let mut builder = TableBuilder::new(interner.names.into_iter().map(Cow::into_owned).collect());
    for (id, row) in table.sample_ids().iter().zip(table.rows()) {
        let mut cells: Vec<_> = row.iter().map(|(j, value)| (targets[j] as usize, value)).collect();
        cells.sort_by_key(|cell| cell.0);
        let groups = cells.chunk_by(|a, b| a.0 == b.0);
        builder.push(id.clone(), groups.map(|group| (group[0].0, group.iter().map(|c| c.1).sum())));
    }
    builder.finish()
}

/// Returns the table with `convert(sample_index, value)` in each non-zero cell.
pub fn map_values(table: &Table, convert: impl Fn(usize, f64) -> f64) -> Table<'static> {
    let mut builder = TableBuilder::new(table.taxa().to_vec());
    builder.reserve(table.values().len());
    for (i, (id, row)) in table.sample_ids().iter().zip(table.rows()).enumerate() {
        builder.push(id.clone(), row.iter().map(|(j, value)| (j, convert(i, value))));
    }
    builder.finish()
}
