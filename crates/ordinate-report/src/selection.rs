//! The sentences of a methods paragraph for the steps that precede the transformation.

use ordinate_analysis::{DropReason, ProvenanceStep};

use crate::phrasing::{format_count, format_series, lowercase_first};
use crate::provenance::describe_step;

/// Describes those of `steps` that select, pool or subsample the data.
pub(crate) fn describe_selection(steps: &[&ProvenanceStep], column_noun: &str) -> Vec<String> {
    use ProvenanceStep::*;
    let mut sentences = Vec::new();
    let mut steps = steps.iter().copied().peekable();
    while let Some(step) = steps.next() {
        match step {
            Read { note } if !note.changes_data() => {}
            Imported { .. }
            | AppendedToOrdination { .. }
            | RenamedNewSamples { .. }
            | Transformed { .. }
            | Untransformed
            | SkippedAutotransform { .. }
            | Compared { .. }
            | SteppedAcross { .. } => {}
            Recorded { clauses, .. } => sentences.extend(clauses.iter().map(|clause| format!("We {clause}."))),
            DroppedSamples { reason, ids } => {
                sentences.push(format!("We dropped {} {reason}.", format_count(ids.len(), "sample")));
            }
            DroppedTaxa { reason, names } => {
                sentences.push(format!("We dropped {} {reason}.", format_count(names.len(), column_noun)));
            }
            JoinedTaxonomy { source, .. } => {
                sentences.push(format!("Taxa were classified by a supplied taxonomy ({source})."));
            }
            FilteredTaxa { queries, is_excluded, .. } => {
                let is_count = |step: &&ProvenanceStep| matches!(step, DroppedTaxa { reason: DropReason::TaxonFilter, .. });
                let count = match steps.next_if(is_count) {
                    Some(DroppedTaxa { names, .. }) => names.len(),
                    _ => 0,
                };
                let (taxa, queries) = (format_count(count, column_noun), format_series(queries));
                sentences.push(match is_excluded {
                    true => format!("We excluded {taxa} assigned to {queries}."),
                    false => format!("We kept only the taxa assigned to {queries}, which excluded {taxa}."),
                });
            }
            MatchedTaxa { matched_count, taxon_count } => sentences.push(format!(
                "The new samples were matched by name to {matched_count} of the {} of the reference samples.",
                format_count(*taxon_count, column_noun)
            )),
            &Aggregated { ref keys, function, sample_count, pool_count, .. } => {
                // The variables that pooling omits have no bearing on the analysis.
                let (keys, omitted_variables) = (keys.clone(), Vec::new());
                let step = Aggregated { keys, function, sample_count, pool_count, omitted_variables };
                sentences.extend(describe_action(&step, column_noun));
            }
            _ => sentences.extend(describe_action(step, column_noun)),
        }
    }
    sentences
}

/// Returns the sentences of a summary for `step`, with a subject.
fn describe_action(step: &ProvenanceStep, column_noun: &str) -> Vec<String> {
    let add_subject = |sentence: String| match sentence.starts_with("The ") {
        true => sentence,
        false => format!("We {}", lowercase_first(&sentence)),
    };
    describe_step(step, column_noun).into_iter().map(add_subject).collect()
}
