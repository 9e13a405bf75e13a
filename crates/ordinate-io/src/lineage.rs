//! Tables that stack every rank of a taxonomy, and so count each organism several times.

use foldhash::HashMap;
use ordinate_core::{DropReason, ReadNote, Table};

use crate::error::{Problem, Result};
use crate::state::ReadState;
use crate::{names, taxa};

const SEPARATORS: [char; 2] = ['|', ';'];

const RANKS: [(&str, &str); 9] = [
    ("d", "domain"),
    ("k", "kingdom"),
    ("p", "phylum"),
    ("c", "class"),
    ("o", "order"),
    ("f", "family"),
    ("g", "genus"),
    ("s", "species"),
    ("t", "strain"),
];

/// Returns the rank and name of a lineage's last clade.
pub fn parse_last_clade(lineage: &str) -> Option<(&'static str, &str)> {
    let (prefix, name) = lineage.rsplit(SEPARATORS).next()?.trim_start().split_once("__")?;
    Some((RANKS.iter().find(|rank| rank.0 == prefix)?.1, name))
}

/// Returns the names of the last clades, if they are distinct.
pub fn shorten_lineages(lineages: &[String]) -> Option<Vec<String>> {
    let get_name = |lineage: &String| {
        parse_last_clade(lineage).map(|clade| clade.1.to_owned()).filter(|name| !name.is_empty())
    };
    let names: Vec<String> = lineages.iter().map(get_name).collect::<Option<_>>()?;
    names::find_duplicate(&names).is_none().then_some(names)
}

/// Returns which lineages have the requested rank, or else the lowest rank above strains.
pub fn select_rank<S: AsRef<str>>(lineages: &[S], state: &mut ReadState) -> Result<Vec<bool>> {
    let ranks: Vec<_> = lineages.iter().map(|l| Some(parse_last_clade(l.as_ref())?.0)).collect();
    let available = RANKS.iter().map(|rank| rank.1).filter(|&rank| ranks.contains(&Some(rank)));
    let available: Vec<String> = available.map(String::from).collect();
    let rank = match state.options.rank.as_deref().map(str::to_lowercase) {
        None => available
            .iter()
            .rfind(|&rank| rank != "strain")
            .map_or("strain", String::as_str)
            .to_owned(),
        Some(name) if name == "sgb" => "strain".into(),
        Some(name) => {
            let by_prefix = RANKS.iter().find(|rank| rank.0 == name.trim_end_matches('_'));
            by_prefix.map_or(name, |rank| rank.1.to_owned())
        }
    };
    if !available.contains(&rank) {
        return Err(Problem::not_found("rank", "rank", &rank, available));
    }
    let is_retained = ranks.iter().map(|other| *other == Some(&rank)).collect();
    state.notes.push(ReadNote::RankSelected { rank, available });
    let unranked = lineages.iter().zip(&ranks).filter(|(_, rank)| rank.is_none());
    let labels: Vec<String> = unranked.map(|(lineage, _)| lineage.as_ref().to_owned()).collect();
    if let row_count @ 1.. = labels.len() {
        let reason = DropReason::Unclassified;
        state.notes.push(ReadNote::RowsDropped { reason, row_count, labels });
    }
    Ok(is_retained)
}

/// Reduces a table to one rank if its taxa are stacked lineages.
pub fn unstack_ranks(table: &mut Table<'static>, state: &mut ReadState) -> Result<()> {
    if !is_stacked(table) {
        return Ok(());
    }
    let is_retained = select_rank(table.taxa(), state)?;
    state.resources.convert_table(table, |table| table.retain_taxa(&is_retained))?;
    match shorten_lineages(table.taxa()) {
        Some(names) => state.resources.convert_table(table, |t| taxa::rename_taxa(t, &names)),
        None => Ok(()),
    }
}

/// Whether most taxa have their parent in the table, with at least the sum of its children. A
/// lineage that only ends early, for reads of unknown genus, does not have that sum.
fn is_stacked(table: &Table) -> bool {
    const MAX_SAMPLED_NAMES: usize = 30;
    const ROUNDING_TOLERANCE: f64 = 0.01;
    let taxa = table.taxa();
    let mut sampled = taxa.iter().step_by(taxa.len().div_ceil(MAX_SAMPLED_NAMES).max(1));
    if !sampled.any(|name| name.contains(SEPARATORS) && parse_last_clade(name).is_some()) {
        return false;
    }
    let indices: HashMap<&str, usize> = taxa.iter().map(String::as_str).zip(0..).collect();
    let find_parent = |name: &String| indices.get(name.rsplit_once(SEPARATORS)?.0.trim_end());
    let parents: Vec<Option<&usize>> = taxa.iter().map(find_parent).collect();
    let mut child_sums = HashMap::<usize, f64>::default();
    parents.iter().flatten().count() * 2 > taxa.len()
        && table.rows().enumerate().all(|(i, row)| {
            for (j, value) in row.iter() {
                parents[j].inspect(|&&parent| *child_sums.entry(parent).or_default() += value);
            }
            let exceeds_parent =
                |(parent, sum)| sum > table.get(i, parent) * (1.0 + ROUNDING_TOLERANCE) + 1e-3;
            !child_sums.drain().any(exceeds_parent)
        })
}
