//! Sentences for the steps between a source and its dissimilarities.

use ordinate_analysis::{
    AggregateFunction, ComparisonOperator, Condition, PreparedDataset, ProvenanceStep, SampleData,
    Warning,
};
use ordinate_core::ReadNote;
use ordinate_core::text::format_list;
use ordinate_distance::{Distance, Index, TransformNote};
use ordinate_plot::format_thousands;

use crate::phrasing::{
    format_count, format_name_range, format_names, format_number, format_series,
};
use crate::studies::{describe_rarefaction, describe_taxon_filter, describe_tree};
use crate::transformation::{format_step_titles, format_transform_note};

/// Returns one sentence for each step that was applied to `data`, in order.
pub fn describe_provenance(data: &PreparedDataset) -> Vec<String> {
    data.provenance().flat_map(|step| describe_step(step, get_column_noun(data))).collect()
}

/// Returns the layout, the first and last names, and each step that changes the data; or, if
/// `is_verbose`, every step. The short form omits what `warnings` already state.
pub(crate) fn describe_data(
    data: &PreparedDataset,
    is_verbose: bool,
    warnings: &[Warning],
) -> Vec<String> {
    let is_essential = |step: &&ProvenanceStep| match step {
        _ if is_verbose => true,
        ProvenanceStep::SkippedAutotransform { .. } => !warnings
            .iter()
            .any(|warning| matches!(warning, Warning::DifferentDefaultTransform { .. })),
        ProvenanceStep::Read { note } => {
            note.changes_data()
                || matches!(
                    note,
                    ReadNote::Layout { .. }
                        | ReadNote::LongColumns { .. }
                        | ReadNote::MetadataExtracted { .. }
                )
        }
        // The note of the automatic transformation names its steps.
        ProvenanceStep::Transformed { note: TransformNote::StepApplied { step, .. } } => {
            !is_automatic_step(data, step)
        }
        _ => true,
    };
    let steps = data.provenance().filter(is_essential);
    let mut sentences =
        Vec::from_iter(steps.flat_map(|step| describe_step(step, get_column_noun(data))));
    let columns = match data.source().content() {
        SampleData::Table(table) => Some(format_name_range(table.taxa())),
        SampleData::Mixed { variables, .. } => Some(format_name_range(&Vec::from_iter(
            variables.variables.iter().map(|variable| &variable.name),
        ))),
        SampleData::Distances { .. } => None,
    };
    let columns =
        columns.map(|names| format!("; {}: {names}", get_column_heading(data).to_lowercase()));
    let names =
        format!("Samples: {}{}", format_name_range(data.ids()), columns.unwrap_or_default());
    sentences.insert(sentences.len().min(1), names);
    sentences
}

fn is_automatic_step(data: &PreparedDataset, applied: &ordinate_distance::Step) -> bool {
    data.provenance().any(|step| {
        matches!(step, ProvenanceStep::Transformed { note: TransformNote::Autotransform { steps, .. } } if steps.contains(applied))
    })
}

/// Whether the transformation or the index replaced the table by a low-rank completion.
pub(crate) fn is_low_rank_completion(data: &PreparedDataset) -> bool {
    let has_zeros = data
        .table()
        .is_some_and(|table| table.values().len() < table.sample_count() * table.taxa().len());
    (has_zeros && data.preprocessing().distance == Some(Index::RobustAitchison { impute: true }))
        || data.provenance().any(|step| {
            matches!(step, ProvenanceStep::Transformed { note: TransformNote::ZerosImputed { .. } })
        })
}

/// Returns "taxon" or "variable".
pub(crate) fn get_column_noun(data: &PreparedDataset) -> &'static str {
    let is_mixed = matches!(data.source().content(), SampleData::Mixed { .. });
    if is_mixed || data.preprocessing().compares_measurements() { "variable" } else { "taxon" }
}

/// Returns "Taxa" or "Variables".
pub(crate) fn get_column_heading(data: &PreparedDataset) -> &'static str {
    if get_column_noun(data) == "taxon" { "Taxa" } else { "Variables" }
}

/// Formats the numbers of samples and of taxa or variables.
pub(crate) fn format_size(
    sample_count: usize,
    column_count: Option<usize>,
    column_noun: &str,
) -> String {
    let columns = column_count.map(|count| format_count(count, column_noun));
    format_series([format_count(sample_count, "sample")].into_iter().chain(columns))
}

/// Formats the size of `data`.
pub(crate) fn format_data_size(data: &PreparedDataset) -> String {
    format_size(data.ids().len(), data.taxon_count(), get_column_noun(data))
}

/// Returns the index of `data`, unless its input held dissimilarities.
pub(crate) fn find_index(data: &PreparedDataset) -> Option<Distance> {
    let is_binary =
        data.provenance().any(|step| matches!(step, ProvenanceStep::Compared { binary: true, .. }));
    let index = data.preprocessing().index();
    data.preprocessing().distance.map(|_| Distance { binary: index.binary || is_binary, ..index })
}

/// Formats the conditions as they follow "selected by".
fn format_conditions(conditions: &[Condition]) -> String {
    format_series(conditions.iter().map(|Condition { variable, operator, values }| {
        let exception = match operator {
            ComparisonOperator::Equal => "",
            ComparisonOperator::NotEqual => "all except ",
            ComparisonOperator::LessOrEqual => return format!("{variable} (≤ {values})"),
            ComparisonOperator::GreaterOrEqual => return format!("{variable} (≥ {values})"),
            _ => return format!("{variable} ({} {values})", operator.symbol()),
        };
        format!("{variable} ({exception}{})", format_series(values.split(',').map(str::trim)))
    }))
}

/// Returns the sentences of `step`. Those that report an action begin with a verb in the past tense.
pub(crate) fn describe_step(step: &ProvenanceStep, column_noun: &str) -> Vec<String> {
    use ProvenanceStep::*;
    let sentence = match step {
        Read { note } => return vec![note.to_string()],
        Recorded { sentences, .. } => return sentences.clone(),
        Imported { sample_count, taxon_count } => {
            let content = if taxon_count.is_some() { "a table" } else { "the dissimilarities" };
            format!(
                "Imported {content} of {}",
                format_size(*sample_count, *taxon_count, column_noun)
            )
        }
        Filtered { conditions, kept_count, sample_count } => format!(
            "Kept {} of {}, selected by {}",
            format_thousands(*kept_count),
            format_count(*sample_count, "sample"),
            format_conditions(conditions)
        ),
        DroppedSamples { reason, ids } => {
            format!("Dropped {} {reason}: {}", format_count(ids.len(), "sample"), format_names(ids))
        }
        DroppedTaxa { reason, names } => {
            format!(
                "Dropped {} {reason}: {}",
                format_count(names.len(), column_noun),
                format_names(names)
            )
        }
        IgnoredMissingPairs { pair_count } => {
            format!(
                "Ignored {} of samples without a dissimilarity",
                format_count(*pair_count, "pair")
            )
        }
        ZeroedMissingCells { cell_count } => {
            format!("Set {} to 0", format_count(*cell_count, "missing cell"))
        }
        IgnoredMissingCells { cell_count } => {
            format!("Omitted {} by pairwise deletion", format_count(*cell_count, "missing cell"))
        }
        Aggregated { keys, function, sample_count, pool_count, omitted_variables } => {
            let verb = if *function == AggregateFunction::Mean { "Averaged" } else { "Summed" };
            let omitted = match &omitted_variables[..] {
                [] => String::new(),
                names => {
                    format!("; variables that vary within them are omitted: {}", format_list(names))
                }
            };
            let (samples, pools) =
                (format_count(*sample_count, "sample"), format_count(*pool_count, "pooled sample"));
            format!("{verb} {samples} by {}, giving {pools}{omitted}", format_series(keys))
        }
        Divided { variable } => format!("Divided the amounts of each sample by its {variable}"),
        JoinedTaxonomy { source, .. } => format!("Took the lineages of the taxa from {source}"),
        &JoinedTree { ref source, tip_count, missing_length_count, was_rooted, rooting } => {
            describe_tree(source, [tip_count, missing_length_count], was_rooted, rooting)
        }
        FilteredTaxa { queries, is_excluded, unmatched } => {
            describe_taxon_filter(queries, *is_excluded, unmatched)
        }
        CollapsedTaxa { rank, taxon_count, group_count } => format!(
            "Summed {} by their lineages down to the {rank}, giving {}",
            format_count(*taxon_count, "taxon"),
            format_count(*group_count, "taxon")
        ),
        Rarefied { rarefaction } => describe_rarefaction(*rarefaction),
        AppendedToOrdination { source, reference_count } => {
            format!(
                "Appended the new samples to the {} of {source}",
                format_count(*reference_count, "reference sample")
            )
        }
        MatchedTaxa { matched_count, taxon_count } => {
            format!(
                "Matched {matched_count} of the ordination's {} by name",
                format_count(*taxon_count, column_noun)
            )
        }
        RenamedNewSamples { sample_count } => {
            format!(
                "Added the suffix _new to {}",
                format_count(*sample_count, "repeated sample id")
            )
        }
        NormalizedDepth { min_total, max_total, .. } => format!(
            "Used proportions, because sequencing depth ranged from {} to {} reads",
            format_number(*min_total),
            format_number(*max_total)
        ),
        Transformed { note } => format_transform_note(note, column_noun),
        Untransformed => "No transformation".into(),
        SkippedAutotransform { steps } => {
            format!(
                "The autotransform of nMDS ({}) is not this analysis's default",
                format_step_titles(steps)
            )
        }
        Compared { index, binary } => {
            format!(
                "Index: {}",
                Distance { index: *index, binary: *binary, pairwise: false }.title()
            )
        }
        SteppedAcross { path, threshold, pair_count, unreachable_count } => {
            let unreachable = match *unreachable_count {
                0 => String::new(),
                count => format!("; no path for {}", format_count(count, "pair")),
            };
            let (pairs, criterion) =
                (format_count(*pair_count, "pair"), format_step_across_criterion(*threshold));
            format!("Step-across: {path} paths for {pairs} {criterion}{unreachable}")
        }
    };
    vec![sentence + "."]
}

/// Formats the pairs that step-across replaces, as a phrase that follows "pairs".
pub(crate) fn format_step_across_criterion(threshold: Option<f64>) -> String {
    threshold.map_or("with no shared taxon".into(), |limit| {
        format!("with a dissimilarity of at least {limit}")
    })
}
