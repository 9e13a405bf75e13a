//! Divides NEON's amounts by sampling effort.

use foldhash::HashSet;
use ordinate_core::{Metadata, ReadNote, Table};

use crate::error::{Problem, Result};
use crate::state::ReadState;
use crate::{names, number, taxa};

/// Divides each sample by its value of `variable`, if the metadata have that variable.
pub fn divide_by_effort(
    table: &mut Table<'static>,
    metadata: &Metadata,
    variable: &'static str,
    state: &mut ReadState,
) -> Result<()> {
    let key = names::to_key(variable);
    let Some(effort) = metadata.variables.iter().find(|v| names::to_key(&v.name) == key) else {
        state.notes.push(ReadNote::EffortUnavailable { variable: variable.into() });
        return Ok(());
    };
    let parse_effort = |label: &str| number::parse_plain(label).filter(|&value| value > 0.0);
    let efforts: Vec<Option<f64>> = effort.labels().map(|label| parse_effort(&label?)).collect();
    let excluded_ids: HashSet<&String> = state.options.excluded_sample_ids.iter().collect();
    let lacks_effort = |&(i, id): &(usize, &String)| {
        efforts[i].is_none() && !table.row(i).values.is_empty() && !excluded_ids.contains(id)
    };
    let samples = table.sample_ids().iter().enumerate().filter(lacks_effort);
    let sample_ids: Vec<String> = samples.map(|(_, id)| id.clone()).collect();
    if !sample_ids.is_empty() {
        return Err(Problem::MissingEffort { variable, sample_ids });
    }
    state.notes.push(ReadNote::DividedByEffort { variable: effort.name.clone() });
    let divide = |i: usize, value: f64| value / efforts[i].unwrap_or(f64::NAN);
    state.resources.convert_table(table, |table| taxa::map_values(table, divide))
}
