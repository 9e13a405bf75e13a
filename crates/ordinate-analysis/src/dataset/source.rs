//! A data set before its transformation.

use std::sync::Arc;

use ordinate_core::{Metadata, SourceColumn, Table, Taxonomy, Variable, find_name};
use ordinate_phylogeny::Tree;

use super::content::{align_metadata, check_variables};
use super::dates::{DerivedVariables, parse_derived_name};
use super::{DistanceMatrix, SampleData, count_occurrences, count_richness};
use crate::provenance::{DropReason, ProvenanceStep};
use crate::{Error, Result};

/// Validated sample data and their metadata, before any transformation. Cloning shares the data.
///
/// ```
/// use ordinate_analysis::Dataset;
/// use ordinate_core::{Metadata, Table, Variable};
///
/// let names = |text: &str| text.split(' ').map(String::from).collect::<Vec<_>>();
/// let table = Table::from_dense(names("a b"), names("mayfly snail"), &[3., 1., 0., 4.]);
/// let depth = Metadata::from_iter([Variable::from_numbers("depth", [2.5, 0.5])]);
/// let dataset = Dataset::from_table(table)?.join_metadata(&names("b a"), &depth)?;
/// assert_eq!(dataset.variable("depth")?.numbers(), Some(&[0.5, 2.5][..]));
/// # Ok::<(), ordinate_analysis::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset<'a> {
    pub(crate) content: Arc<SampleData<'a>>,
    metadata: Metadata,
    derived_variables: DerivedVariables,
    pub(crate) taxonomy: Option<Arc<Taxonomy>>,
    pub(crate) tree: Option<Arc<Tree>>,
    /// Where the data come from, and what was done to them.
    pub origin: Origin,
    /// If new samples were projected, the number of leading samples, which alone determine column
    /// statistics such as maxima.
    pub(crate) reference_count: Option<usize>,
}

/// Where a data set comes from, and what was done to it before its transformation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin {
    /// The name of the source, such as a file name without its directory.
    pub name: String,
    /// Identifiers of everything that the data were read from, which this crate does not interpret.
    pub sources: Vec<String>,
    /// The steps, in order.
    pub provenance: Vec<ProvenanceStep>,
    /// Whether the source's format holds counts of sequence reads.
    pub is_sequence_counts: bool,
    /// The role of each column of the source, if it was a file.
    pub columns: Vec<SourceColumn>,
}

impl<'a> Dataset<'a> {
    /// Validates `content`, and `metadata` in the order of its samples.
    pub fn new(content: SampleData<'a>, metadata: Metadata, origin: Origin) -> Result<Self> {
        content.validate()?;
        check_variables(&metadata, content.ids().len())?;
        Ok(Self::new_unchecked(content, metadata, origin))
    }

    pub(crate) fn new_unchecked(
        content: SampleData<'a>,
        metadata: Metadata,
        origin: Origin,
    ) -> Self {
        let (derived_variables, taxonomy, tree, reference_count) = Default::default();
        let content = Arc::new(content);
        Self { content, metadata, derived_variables, taxonomy, tree, origin, reference_count }
    }

    /// Validates `content`, and records that it was given in memory.
    pub fn from_content(content: SampleData<'a>) -> Result<Self> {
        let (sample_count, taxon_count) = (content.ids().len(), content.column_count());
        let provenance = vec![ProvenanceStep::Imported { sample_count, taxon_count }];
        let origin = Origin { name: "data".into(), provenance, ..Origin::default() };
        Self::new(content, Metadata::default(), origin)
    }

    /// Validates a table.
    pub fn from_table(table: Table<'a>) -> Result<Self> {
        Self::from_content(SampleData::Table(table))
    }

    /// Validates dissimilarities in the order of `ids`.
    pub fn from_distances(ids: Vec<String>, matrix: DistanceMatrix<'a>) -> Result<Self> {
        Self::from_content(SampleData::Distances { ids, matrix })
    }

    /// Adds variables that are in the order of the samples, replacing any of the same name.
    pub fn with_metadata(mut self, metadata: Metadata) -> Result<Self> {
        self.add_variables(metadata).map(|()| self)
    }

    /// Adds variables that are in the order of `ids`, which must include every sample.
    pub fn join_metadata(self, ids: &[String], metadata: &Metadata) -> Result<Self> {
        let aligned = align_metadata(metadata, ids, self.ids(), &[])?;
        self.with_metadata(aligned)
    }

    /// Declares that the samples from index `reference_count` on were projected.
    pub fn with_reference_count(self, reference_count: Option<usize>) -> Result<Self> {
        let sample_count = self.ids().len();
        match reference_count {
            Some(count) if !(1..=sample_count).contains(&count) => Err(Error::invalid_parameter(
                "reference_count",
                count,
                format!("1 to {sample_count}"),
            )),
            _ => Ok(Self { reference_count, ..self }),
        }
    }

    /// The name of the source.
    pub fn name(&self) -> &str {
        &self.origin.name
    }

    /// The sample ids, in input order.
    pub fn ids(&self) -> &[String] {
        self.content.ids()
    }

    /// The untransformed values.
    pub fn content(&self) -> &SampleData<'a> {
        &self.content
    }

    /// The sample variables.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The number of samples that precede the projected ones, if there are any.
    pub fn reference_count(&self) -> Option<usize> {
        self.reference_count
    }

    /// The untransformed table, if the content is one.
    pub fn table(&self) -> Option<&Table<'a>> {
        self.content.table()
    }

    /// The untransformed table, without which `operation` fails.
    pub fn require_table(&self, operation: &'static str) -> Result<&Table<'a>> {
        self.table().ok_or_else(|| Error::TableRequired {
            operation,
            dataset: self.name().into(),
            content: match *self.content {
                SampleData::Mixed { .. } => "columns of text",
                _ => "dissimilarities",
            },
        })
    }

    /// The sample variable that matches `name`, ignoring case and spacing if that is unambiguous.
    /// `year(date)` and `month(date)` are derived from the dates in the variable `date`.
    pub fn variable(&self, name: &str) -> Result<&Variable> {
        if self.metadata.find(name).is_none()
            && let Some((field_index, column)) = parse_derived_name(name)
        {
            let source = self.find_column(column)?;
            let derived = self.derived_variables.get_or_derive(&self.metadata, source, field_index);
            let variable = source.name.clone();
            return derived.map_err(|value| Error::InvalidDate { variable, value: value.clone() });
        }
        self.find_column(name)
    }

    fn find_column(&self, name: &str) -> Result<&Variable> {
        self.metadata.find(name).ok_or_else(|| Error::UnknownVariable {
            name: name.into(),
            available: self.metadata.variables.iter().map(|v| v.name.clone()).collect(),
            is_data_column: self.table().is_some_and(|t| find_name(t.taxa(), name).is_some()),
        })
    }

    pub(crate) fn add_variables(&mut self, added: Metadata) -> Result<()> {
        check_variables(&added, self.ids().len())?;
        self.metadata.variables.retain(|variable| added.get(&variable.name).is_none());
        self.metadata.variables.extend(added.variables);
        self.derived_variables = DerivedVariables::default();
        Ok(())
    }

    pub(super) fn replace_metadata(&mut self, metadata: Metadata) {
        (self.metadata, self.derived_variables) = (metadata, DerivedVariables::default());
    }

    pub(crate) fn record(&mut self, step: ProvenanceStep) {
        self.origin.provenance.push(step);
    }

    pub(crate) fn replace_table(&mut self, table: Table<'static>) {
        self.content = Arc::new(SampleData::Table(table));
    }

    /// Drops the samples at whose index `is_dropped` holds, and records them.
    pub(crate) fn drop_samples(
        &mut self,
        is_dropped: impl Fn(usize) -> bool,
        reason: DropReason,
    ) -> Result<()> {
        let (dropped, kept): (Vec<usize>, Vec<usize>) =
            (0..self.ids().len()).partition(|&index| is_dropped(index));
        if kept.is_empty() {
            return Err(Error::NothingLeft { kind: "sample", reason });
        }
        if dropped.is_empty() {
            return Ok(());
        }
        if reason != DropReason::FailedCondition {
            let ids = dropped.iter().map(|&index| self.ids()[index].clone()).collect();
            self.record(ProvenanceStep::DroppedSamples { reason, ids });
        }
        let placeholder = SampleData::Mixed { ids: Vec::new(), variables: Metadata::default() };
        let content = Arc::make_mut(&mut self.content);
        *content = std::mem::replace(content, placeholder).retain_samples(&kept);
        self.replace_metadata(self.metadata.select_samples(&kept));
        self.reference_count = None;
        Ok(())
    }

    /// Drops the samples of a table that have fewer than `min_richness` taxa.
    pub(crate) fn drop_sparse_samples(
        &mut self,
        min_richness: usize,
        reason: DropReason,
    ) -> Result<()> {
        let Some(richness) = self.table().map(count_richness) else { return Ok(()) };
        self.drop_samples(|index| richness[index] < min_richness, reason)
    }

    /// Drops the taxa of a table that occur in fewer than `min_occurrence` samples.
    pub(crate) fn drop_rare_taxa(
        &mut self,
        min_occurrence: usize,
        reason: DropReason,
    ) -> Result<()> {
        let Some(table) = self.table() else { return Ok(()) };
        let is_kept: Vec<bool> =
            count_occurrences(table).into_iter().map(|count| count >= min_occurrence).collect();
        self.retain_taxa(&is_kept, reason)
    }

    /// Drops the taxa of a table that occur in no sample.
    pub(crate) fn drop_absent_taxa(&mut self) -> Result<()> {
        let is_subset = self.origin.provenance.iter().any(|step| match step {
            ProvenanceStep::Filtered { kept_count, sample_count, .. } => kept_count < sample_count,
            ProvenanceStep::DroppedSamples { reason, .. } => *reason != DropReason::EmptySample,
            _ => false,
        });
        self.drop_rare_taxa(
            1,
            if is_subset { DropReason::AbsentFromSubset } else { DropReason::EmptyTaxon },
        )
    }

    /// Keeps the taxa of a table for which `is_kept` holds, and records the others.
    pub(super) fn retain_taxa(&mut self, is_kept: &[bool], reason: DropReason) -> Result<()> {
        if !is_kept.contains(&true) {
            return Err(Error::NothingLeft { kind: "taxon", reason });
        }
        let table = self.require_table("selecting taxa")?;
        if let Some(step) = ProvenanceStep::from_dropped_taxa(table.taxa(), is_kept, reason) {
            self.replace_table(table.retain_taxa(is_kept));
            self.record(step);
        }
        Ok(())
    }
}
