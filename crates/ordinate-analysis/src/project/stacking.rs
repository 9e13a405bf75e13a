//! The reference samples of an ordination and new samples, stacked into one data set.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use ordinate_core::text::format_list;
use ordinate_core::{ExecutionContext, Factor, Metadata, Table, TableBuilder, Triangle, Variable};

use crate::dataset::{count_occurrences, match_ids};
use crate::{
    CellType, Dataset, DistanceMatrix, DropReason, Error, InputRequirement, MissingPolicy, Origin,
    PreparedDataset, ProvenanceStep, Result, SampleData, Selection,
};

/// The variable that marks the new samples.
pub(super) const MARKER_VARIABLE: &str = "projected";

pub(super) struct StackedData {
    /// The reference samples, then the new ones.
    pub data: PreparedDataset<'static>,
    /// The ids of the new samples in their own input.
    pub new_ids: Vec<String>,
    /// For a table, each new sample's share of abundance in taxa that the reference lacks.
    pub unmatched_shares: HashMap<String, f64>,
}

pub(super) fn stack_datasets(
    reference: &PreparedDataset,
    mut new: Dataset,
    selection: &Selection,
    context: &ExecutionContext,
) -> Result<StackedData> {
    let mut preprocessing = reference.preprocessing().clone();
    if reference.table().is_some() {
        new.convert_numeric_columns(&preprocessing);
    }
    let aggregate = reference.provenance().find_map(|step| match *step {
        ProvenanceStep::Aggregated { function, .. } => Some(function),
        _ => None,
    });
    let aggregate = aggregate.unwrap_or(preprocessing.default_aggregate());
    new.resolve_taxonomy();
    if let Some(taxonomy) = reference.source().taxonomy() {
        // A new taxon without a lineage is dropped later, as one that the ordination lacks.
        let mut merged = taxonomy.clone();
        new.taxonomy().inspect(|own| merged.merge(own));
        new = new.with_taxonomy(merged);
    }
    let mut selection = selection.clone();
    selection.inherit_steps(reference.source(), &new.origin.provenance);
    preprocessing.pairwise |= new.apply_selection(&selection, aggregate, false)?;
    let mut unmatched_shares = HashMap::new();
    if let (Some(table), Some(_)) = (reference.source().table(), new.table()) {
        let is_absence = preprocessing.cell_type() == CellType::Abundances
            || selection.missing == Some(MissingPolicy::Zero);
        unmatched_shares = align_taxa(&mut new, table.taxa(), is_absence)?;
        if preprocessing.drops_empty_samples(InputRequirement::Nmds) {
            new.drop_sparse_samples(1, DropReason::NoMatchingTaxa)?;
        }
        if let Some(rarefaction) = &mut preprocessing.rarefaction {
            new.drop_shallow_samples(rarefaction)?;
        }
    }
    let (content, new_indices) = stack_content(reference.source(), &mut new, context)?;
    let new_ids: Vec<String> = new_indices.iter().map(|&index| new.ids()[index].clone()).collect();

    let (reference_count, new_count) = (reference.ids().len(), new_ids.len());
    let new_metadata = new.metadata().select_samples(&new_indices);
    let mut metadata =
        stack_variables([(reference.metadata(), reference_count), (&new_metadata, new_count)]);
    let markers =
        (0..content.ids().len()).map(|i| Some(if i < reference_count { "no" } else { "yes" }));
    metadata.variables.retain(|variable| variable.name != MARKER_VARIABLE);
    metadata.variables.insert(0, Variable::from_labels(MARKER_VARIABLE, markers, false));
    let mut origin: Origin = new.origin;
    origin.sources.extend_from_slice(&reference.source().origin.sources);
    let source = reference.name().into();
    origin.provenance.insert(0, ProvenanceStep::AppendedToOrdination { source, reference_count });
    let mut dataset = Dataset::new_unchecked(content, metadata, origin);
    (dataset.taxonomy, dataset.tree) = (new.taxonomy, reference.source().tree.clone());
    dataset.reference_count = Some(reference_count);
    let data = PreparedDataset::new(dataset, preprocessing, Vec::new(), true, context)?;
    Ok(StackedData { data, new_ids, unmatched_shares })
}

fn report_incompatible(new: &Dataset, expected: impl Into<String>) -> Error {
    Error::IncompatibleNewSamples { dataset: new.name().into(), expected: expected.into() }
}

/// Gives `new` the columns `taxa`, and returns each sample's share of abundance in other taxa.
/// Unless `is_absence`, a column that `new` lacks is an error.
fn align_taxa(
    new: &mut Dataset,
    taxa: &[String],
    is_absence: bool,
) -> Result<HashMap<String, f64>> {
    let table = new.require_table("projection")?;
    let index_of: HashMap<&String, usize> = taxa.iter().zip(0..).collect();
    let columns = Vec::from_iter(table.taxa().iter().map(|name| index_of.get(name).copied()));
    let matched_count = columns.iter().flatten().count();
    if matched_count == 0 {
        let (taxa, found) = (format_list(taxa), format_list(table.taxa()));
        return Err(report_incompatible(new, format!("some of its taxa ({taxa}), found {found}")));
    }
    if matched_count < taxa.len() && !is_absence {
        let given: HashSet<&String> = table.taxa().iter().collect();
        let names = taxa.iter().filter(|name| !given.contains(name)).cloned().collect();
        return Err(Error::AbsentColumns { dataset: new.name().into(), names });
    }
    let (mut builder, mut shares) = (TableBuilder::new(taxa.to_vec()), HashMap::new());
    for (id, row) in table.sample_ids().iter().zip(table.rows()) {
        builder.push_unsorted(
            id.clone(),
            row.iter().filter_map(|(j, x)| Some((columns[j]?, x))).collect(),
        );
        let (mut unmatched, mut total) = (0.0, 0.0);
        for (column, value) in row.iter().filter(|(_, value)| !value.is_nan()) {
            unmatched += if columns[column].is_none() { value.abs() } else { 0.0 };
            total += value.abs();
        }
        shares.insert(id.clone(), if total > 0.0 { unmatched / total } else { 0.0 });
    }
    let occurrences = count_occurrences(table);
    let unmatched = (0..columns.len()).filter(|&j| columns[j].is_none() && occurrences[j] > 0);
    let names: Vec<String> = unmatched.map(|j| table.taxa()[j].clone()).collect();
    new.replace_table(builder.finish());
    new.record(ProvenanceStep::MatchedTaxa { matched_count, taxon_count: taxa.len() });
    if !names.is_empty() {
        new.record(ProvenanceStep::DroppedTaxa { reason: DropReason::NotInOrdination, names });
    }
    Ok(shares)
}

/// Returns the reference samples followed by the new ones, and the indices of those in `new`.
fn stack_content(
    reference: &Dataset,
    new: &mut Dataset,
    context: &ExecutionContext,
) -> Result<(SampleData<'static>, Vec<usize>)> {
    let all_indices = Vec::from_iter(0..new.ids().len());
    match (reference.content(), &*Arc::clone(&new.content)) {
        (SampleData::Distances { .. }, SampleData::Distances { ids, matrix }) => {
            let mut order = match_ids(reference.ids(), ids, new.name())?;
            let is_reference: HashSet<usize> = order.iter().copied().collect();
            let new_indices =
                Vec::from_iter(all_indices.into_iter().filter(|i| !is_reference.contains(i)));
            if new_indices.is_empty() {
                return Err(report_incompatible(new, "a sample that is not in it already"));
            }
            order.extend(&new_indices);
            let triangle = Triangle::try_collect(
                &*matrix.as_dissimilarities().select(&order),
                context.observer(),
            )?;
            let ids = order.iter().map(|&index| ids[index].clone()).collect();
            Ok((
                SampleData::Distances { ids, matrix: DistanceMatrix::Triangle(triangle) },
                new_indices,
            ))
        }
        (SampleData::Table(first), SampleData::Table(second)) => Ok((
            SampleData::Table(stack_tables(first, second, stack_ids(reference, new))),
            all_indices,
        )),
        (
            SampleData::Mixed { variables: first, .. },
            SampleData::Mixed { variables: second, .. },
        ) => {
            let convert = |model: &Variable| {
                let is_compatible = |other: &&Variable| {
                    other.is_numeric()
                        || !model.is_numeric()
                        || other.missing_count() == other.sample_count()
                };
                let other = second.get(&model.name).filter(is_compatible);
                let other = other.ok_or_else(|| {
                    report_incompatible(new, format!("a column {} of the same type", model.name))
                })?;
                Ok(Variable::from_labels(&model.name, other.labels(), model.is_numeric()))
            };
            let second: Metadata = first.variables.iter().map(convert).collect::<Result<_>>()?;
            let variables =
                stack_variables([(first, reference.ids().len()), (&second, all_indices.len())]);
            Ok((SampleData::Mixed { ids: stack_ids(reference, new), variables }, all_indices))
        }
        (SampleData::Table(_), _) => Err(report_incompatible(new, "a table of numbers")),
        (SampleData::Mixed { .. }, _) => {
            Err(report_incompatible(new, "columns of text and numbers"))
        }
        (SampleData::Distances { .. }, _) => {
            Err(report_incompatible(new, "the dissimilarities of its samples and the new ones"))
        }
    }
}

fn stack_tables(first: &Table, second: &Table, ids: Vec<String>) -> Table<'static> {
    let mut builder = TableBuilder::new(first.taxa().to_vec());
    let rows = first.rows().chain(second.rows());
    ids.into_iter().zip(rows).for_each(|(id, row)| builder.push_row(id, row));
    builder.finish()
}

/// Returns the reference ids and the new ones, of which any duplicate gets the suffix `_new`.
fn stack_ids(reference: &Dataset, new: &mut Dataset) -> Vec<String> {
    let reference_ids: HashSet<&String> = reference.ids().iter().collect();
    let mut used_ids: HashSet<String> = reference.ids().iter().chain(new.ids()).cloned().collect();
    let (mut ids, mut sample_count) = (reference.ids().to_vec(), 0);
    for mut id in new.ids().iter().cloned() {
        if reference_ids.contains(&id) {
            sample_count += 1;
            while !used_ids.insert(id.clone()) {
                id += "_new";
            }
        }
        ids.push(id);
    }
    if sample_count > 0 {
        new.record(ProvenanceStep::RenamedNewSamples { sample_count });
    }
    ids
}

/// Stacks two sets of variables, each with its sample count. A variable is missing for the
/// samples of a set that lacks it.
fn stack_variables(parts: [(&Metadata, usize); 2]) -> Metadata {
    let [(first, _), (second, _)] = parts;
    let only_second = second.variables.iter().filter(|v| first.get(&v.name).is_none());
    let stack = |Variable { name, .. }: &Variable| {
        let parts = parts.map(|(metadata, sample_count)| (metadata.get(name), sample_count));
        let labels =
            parts.into_iter().flat_map(|(part, count)| (0..count).map(move |i| part?.label(i)));
        let is_numeric = parts.iter().all(|(part, _)| part.is_none_or(Variable::is_numeric));
        match parts[0].0.filter(|_| !is_numeric) {
            Some(model) => Variable::from_factor(name, extend_levels(&model.to_factor(), labels)),
            None => Variable::from_labels(name, labels, is_numeric),
        }
    };
    first.variables.iter().chain(only_second).map(stack).collect()
}

/// Encodes `labels` with the levels of `model` in their order, followed by any others.
fn extend_levels(model: &Factor, labels: impl Iterator<Item = Option<impl AsRef<str>>>) -> Factor {
    let sorted = Factor::from_labels(labels);
    let ranks: HashMap<&String, usize> = model.levels().iter().zip(0..).collect();
    let mut levels = sorted.levels().to_vec();
    levels.sort_by_key(|level| ranks.get(level).copied().unwrap_or(usize::MAX));
    let codes: HashMap<&str, usize> = levels.iter().map(String::as_str).zip(0..).collect();
    let codes = (0..sorted.codes().len()).map(|index| Some(codes[sorted.label(index)?])).collect();
    Factor::new(levels, codes).unwrap_or(sorted)
}
