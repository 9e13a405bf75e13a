//! The data of a result.

use std::borrow::Cow;

use ordinate_analysis::{ProvenanceStep, ResolvedPreprocessing};
use ordinate_core::Factor;
use serde::Deserialize;

use super::json::read_member;
use crate::archive::ArchiveReader;
use crate::error::Result;
use crate::format::{ContentRecord, DataRecord, VariableRecord};
use crate::layout::read_fields;

/// The fields of `result.json` that describe the data.
#[derive(Deserialize)]
struct DataFields {
    input: String,
    method: ResolvedPreprocessing,
    steps: Vec<String>,
}

/// `data.json`.
#[derive(Deserialize)]
struct DataMember {
    ids: Vec<String>,
    content: Content,
    metadata: Variables,
    /// The steps that precede the transformation, and later joins of metadata.
    steps: Vec<String>,
    #[serde(default)]
    changes: Vec<String>,
    dropped: Vec<Dropped>,
    reference: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Content {
    Taxa(Vec<String>),
    Distances,
    Mixed(Variables),
}

#[derive(Deserialize)]
struct Variables {
    variables: Vec<Variable>,
}

#[derive(Deserialize)]
struct Variable {
    name: String,
    cells: Vec<Option<String>>,
    numeric: bool,
}

#[derive(Deserialize)]
struct Dropped {
    kind: String,
    name: String,
    why: String,
}

impl Variables {
    fn into_records(self) -> Vec<VariableRecord<'static>> {
        let convert = |Variable { name, cells, numeric }| {
            VariableRecord::from_factor(name, &Factor::from_labels(cells), numeric)
        };
        self.variables.into_iter().map(convert).collect()
    }
}

pub(crate) fn read_data_record(archive: &mut ArchiveReader) -> Result<DataRecord<'static>> {
    let DataFields { input, method, mut steps } = read_fields(archive.directory)?;
    let member: DataMember = read_member(archive, "data")?;
    let mut source_steps = member.steps.iter().peekable();
    steps.retain(|step| source_steps.next_if_eq(&step).is_none());
    let dropped =
        member.dropped.into_iter().map(|Dropped { kind, name, why }| [kind, name, why]).collect();
    let source_step =
        ProvenanceStep::Recorded { sentences: member.steps, clauses: member.changes, dropped };
    let preprocessing_step = (!steps.is_empty()).then_some(ProvenanceStep::Recorded {
        sentences: steps,
        clauses: Vec::new(),
        dropped: Vec::new(),
    });
    Ok(DataRecord {
        name: input.into(),
        ids: member.ids.into(),
        content: match member.content {
            Content::Taxa(taxa) => ContentRecord::Taxa(taxa.into()),
            Content::Distances => ContentRecord::Distances,
            Content::Mixed(variables) => ContentRecord::Mixed(variables.into_records()),
        },
        metadata: member.metadata.into_records(),
        reference_count: member.reference,
        is_sequence_counts: false,
        columns: Cow::default(),
        provenance: vec![source_step].into(),
        preprocessing: Cow::Owned(method),
        preprocessing_steps: preprocessing_step.into_iter().collect(),
    })
}
