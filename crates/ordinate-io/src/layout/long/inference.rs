//! Infers the roles of a long table's columns from functional dependencies between them.

use foldhash::{HashMap, HashSet};

use super::roles::{Roles, complete_taxon_key};
use crate::error::Candidate;
use crate::headings;
use crate::interner::Interner;
use crate::name_patterns::{exceeds_fraction, is_feature, is_taxon_name};
use crate::names::split_words;
use crate::number::is_text;
use crate::sheet::Sheet;

const MAX_SAMPLED_ROWS: usize = 20_000;
const MAX_COLUMNS: usize = 60;
const MAX_KEY_COLUMNS: usize = 8;
const MAX_CANDIDATES: usize = 3;

/// A partition of the sampled rows by the cells of some columns.
struct Partition {
    codes: Vec<u32>,
    class_count: usize,
}

impl Partition {
    fn new(sheet: &Sheet, columns: &[usize]) -> Self {
        let mut interner = Interner::default();
        let rows = sheet.body.iter().take(MAX_SAMPLED_ROWS);
        let keys = rows.map(|row| Vec::from_iter(columns.iter().map(|&j| row.cell(j))).join("\0"));
        let codes = keys.map(|key| interner.intern(key.into())).collect();
        Self { codes, class_count: interner.names.len() }
    }

    /// Whether each class has one value of `other`.
    fn determines(&self, other: &Self) -> bool {
        let mut values = HashMap::default();
        self.codes
            .iter()
            .zip(&other.codes)
            .all(|(class, value)| *values.entry(class).or_insert(value) == value)
    }

    /// Whether nearly every row has its own pair of classes.
    fn is_key_with(&self, other: &Self) -> bool {
        let pair_count = self.codes.iter().zip(&other.codes).collect::<HashSet<_>>().len();
        pair_count * 20 >= self.codes.len() * 19
    }
}

fn sample_cells<'a>(sheet: &Sheet<'a>, column: usize) -> Vec<std::borrow::Cow<'a, str>> {
    let rows = sheet.body.iter().step_by(sheet.body.len().div_ceil(50));
    rows.map(|row| row.cell(column)).filter(|cell| !cell.is_empty()).collect()
}

fn is_textual(sheet: &Sheet, column: usize) -> bool {
    exceeds_fraction(&sample_cells(sheet, column), 0.5, is_text)
}

fn create_candidate(sheet: &Sheet, roles: &Roles) -> Candidate {
    let (sample, taxon) =
        (sheet.get_names(&roles.sample).join("+"), sheet.get_names(&roles.taxon).join("+"));
    let amount = roles.value.map_or("rows", |j| &sheet.names[j]);
    let description = format!("{amount} of each {taxon}, summed within each {sample}");
    Candidate { value: roles.to_declaration(sheet), description }
}

/// The probable roles of a table that no header identifies as long.
pub struct Inference {
    pub candidates: Vec<Candidate>,
    /// Whether the structure alone shows that the table is long.
    pub is_conclusive: bool,
}

/// Looks for a column of taxa that forms a key with a column of samples.
pub fn infer_roles(sheet: &Sheet) -> Option<Inference> {
    let columns: Vec<usize> =
        (0..sheet.names.len()).filter(|&j| !sheet.names[j].is_empty()).collect();
    if columns.len() > MAX_COLUMNS {
        return None;
    }
    let holds_taxa = |&j: &usize| {
        headings::is_taxon_heading(&sheet.names[j])
            || (is_textual(sheet, j)
                && split_words(&sheet.names[j]).any(headings::is_taxon_heading))
            || exceeds_fraction(&sample_cells(sheet, j), 0.5, is_taxon_name)
    };
    let (taxon_columns, other_columns): (Vec<usize>, Vec<usize>) =
        columns.iter().partition(|j| holds_taxa(j));
    let row_count = sheet.body.len().min(MAX_SAMPLED_ROWS);
    let is_repeating =
        |partition: &Partition| (2..=row_count * 3 / 4).contains(&partition.class_count);
    // The finest classification is the taxon.
    let partitions = taxon_columns.iter().map(|&j| complete_taxon_key(sheet, j));
    let (taxon, by_taxon) = (partitions.map(|key| (key.clone(), Partition::new(sheet, &key))))
        .filter(|(_, partition)| is_repeating(partition))
        .min_by_key(|(key, partition)| {
            let is_code = is_feature(&sheet.body[0].cell(key[0]));
            (!partition.class_count, !is_code, headings::is_rank_heading(&sheet.names[key[0]]))
        })?;
    let mut others: Vec<(usize, Partition)> =
        other_columns.iter().map(|&j| (j, Partition::new(sheet, &[j]))).collect();
    others.retain(|(_, partition)| !by_taxon.determines(partition));
    let is_label = |j: usize| {
        is_textual(sheet, j)
            || (headings::is_descriptor(&sheet.names[j])
                && !headings::is_amount_heading(&sheet.names[j]))
    };
    let mut labels: Vec<_> =
        others.iter().filter(|(j, partition)| is_label(*j) && is_repeating(partition)).collect();
    labels.sort_by_key(|(j, partition)| {
        (!headings::is_site_heading(&sheet.names[*j]), partition.class_count)
    });
    let labels: Vec<usize> = labels.iter().take(MAX_KEY_COLUMNS).map(|label| label.0).collect();
    let pairs = labels
        .iter()
        .enumerate()
        .flat_map(|(i, &a)| labels[i + 1..].iter().map(move |&b| vec![a, b]));
    let mut keys = labels.iter().map(|&j| vec![j]).chain(pairs);
    let unique_key = keys.find(|key| Partition::new(sheet, key).is_key_with(&by_taxon));
    let is_unique = unique_key.is_some();
    let site = labels.first().filter(|&&j| headings::is_site_heading(&sheet.names[j]));
    let sample = unique_key.or(site.map(|&j| vec![j]))?;
    let by_sample = Partition::new(sheet, &sample);
    let is_amount = |(j, partition): &&(usize, Partition)| {
        !is_label(*j)
            && !by_sample.determines(partition)
            && !headings::is_id_heading(&sheet.names[*j])
            || headings::is_amount_heading(&sheet.names[*j])
    };
    let (named, unnamed): (Vec<usize>, Vec<usize>) = others
        .iter()
        .filter(is_amount)
        .map(|other| other.0)
        .partition(|&j| headings::is_amount_heading(&sheet.names[j]));
    let is_conclusive = is_unique && (!named.is_empty() || (1..=2).contains(&unnamed.len()));
    let amounts = if named.is_empty() { unnamed } else { named };
    let create =
        |&j: &usize| create_candidate(sheet, &Roles::new(sample.clone(), taxon.clone(), Some(j)));
    Some(Inference {
        candidates: amounts.iter().take(MAX_CANDIDATES).map(create).collect(),
        is_conclusive,
    })
}

/// Lists the readings of a table whose samples have several values in the `varying` columns: with
/// one of those added to the sample key, and pooled.
pub fn list_key_candidates(sheet: &Sheet, roles: &Roles, varying: &[usize]) -> Vec<Candidate> {
    let (by_sample, by_taxon) =
        (Partition::new(sheet, &roles.sample), Partition::new(sheet, &roles.taxon));
    let identifies_visit = |&&j: &&usize| {
        let name = &sheet.names[j];
        headings::is_descriptor(name) && !headings::is_id_heading(name)
            || headings::is_site_heading(name)
    };
    let visits: Vec<usize> =
        varying.iter().filter(identifies_visit).copied().take(MAX_KEY_COLUMNS).collect();
    let mut extensions: Vec<Vec<usize>> = visits.iter().map(|&j| vec![j]).collect();
    extensions.extend((visits.len() > 1).then_some(visits));
    let extended = extensions.into_iter().map(|extension| Roles {
        sample: [&roles.sample[..], &extension].concat(),
        ..roles.clone()
    });
    let has_visits = !by_sample.is_key_with(&by_taxon);
    let keys = extended
        .filter(|roles| has_visits && Partition::new(sheet, &roles.sample).is_key_with(&by_taxon));
    let other_amounts = varying.iter().filter(|&&j| headings::is_amount_heading(&sheet.names[j]));
    let other_amounts = other_amounts.map(|&j| Roles { value: Some(j), ..roles.clone() });
    let all =
        keys.take(MAX_CANDIDATES).chain([roles.clone()]).chain(other_amounts.take(MAX_CANDIDATES));
    all.map(|roles| create_candidate(sheet, &roles)).collect()
}
