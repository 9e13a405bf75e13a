//! A source of data with everything to do to them before an analysis.

use std::path::{Path, PathBuf};

use ordinate_analysis::{
    CellType, Dataset, DistanceMatrix, InputRequirement, Origin, PreparedDataset,
    PreprocessingOptions, ProvenanceStep, ResolvedPreprocessing, SampleData, Selection,
    TreeRooting,
};
use ordinate_core::{ExecutionContext, ReadNote};
use ordinate_io::{Expect, ReadOptions};
use ordinate_store::ResultDirectory;

use crate::{Error, Result, Source, Table};

/// The data of an analysis, and everything to do to them first.
///
/// ```
/// use ordinate::{ExecutionContext, Input, InputRequirement, Step};
///
/// let mut input = Input::file("../../examples/survey.csv");
/// input.metadata = Some("../../examples/survey_sites.csv".into());
/// input.preprocessing.selection.conditions.push("season=spring".parse()?);
/// input.preprocessing.transform = Some(vec![Step::Sqrt]);
/// let data = input.prepare(InputRequirement::Dissimilarities, &ExecutionContext::default())?;
/// assert_eq!(data.ids().len(), 40);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Input {
    /// The data. A result supplies its own selection, transformation and index.
    pub source: Source,
    /// How to read a file. What its cells must be follows from `preprocessing`.
    pub read: ReadOptions,
    /// Sample variables.
    pub metadata: Option<Source>,
    /// The lineages of the taxa, in place of any that the data have.
    pub taxonomy: Option<Source>,
    /// The tree of the taxa, in place of any that the data have.
    pub tree: Option<Source>,
    /// Where to root a tree that is read. By default only an unrooted one is rooted at its midpoint.
    pub tree_rooting: Option<TreeRooting>,
    /// The selection, the transformation and the index.
    pub preprocessing: PreprocessingOptions,
}

impl From<Dataset<'static>> for Input {
    fn from(dataset: Dataset<'static>) -> Self {
        Self::new(Source::Dataset(dataset.into()))
    }
}

impl From<Table> for Input {
    fn from(table: Table) -> Self {
        Dataset::from_table(table)
            .map_or_else(|error| Self::new(Source::Invalid(error)), Self::from)
    }
}

impl Input {
    /// Creates an input with default options.
    pub fn new(source: Source) -> Self {
        let (read, taxonomy, tree, tree_rooting, preprocessing) = Default::default();
        Self { source, read, metadata: None, taxonomy, tree, tree_rooting, preprocessing }
    }

    /// Creates an input from a table or distance file, `-` for standard input, or a result directory.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::new(Source::Path(path.into()))
    }

    /// Returns an input for a table that goes with these dissimilarities, and moves to it the
    /// options that only a table can use, such as the transformation.
    pub fn split_off_table(&mut self, source: Source) -> Self {
        let mut table = Self::new(source);
        let ReadOptions { input, id, sheet, decimal, header, .. } = self.read.clone();
        let matrix_options =
            ReadOptions { input, id, sheet, decimal, header, ..ReadOptions::default() };
        let (input, id, sheet, decimal, header) = Default::default();
        let table_options = std::mem::replace(&mut self.read, matrix_options);
        table.read = ReadOptions { input, id, sheet, decimal, header, ..table_options };
        let (from, to) = (&mut self.preprocessing, &mut table.preprocessing);
        to.selection.missing = from.selection.missing.take();
        to.selection.min_occurrence = from.selection.min_occurrence.take();
        to.selection.rank = from.selection.rank.take();
        to.selection.include_taxa = std::mem::take(&mut from.selection.include_taxa);
        to.selection.exclude_taxa = std::mem::take(&mut from.selection.exclude_taxa);
        to.transform = from.transform.take();
        table.taxonomy = self.taxonomy.take();
        table
    }

    /// Returns the selection that remains to be applied to `dataset`, which [`Self::load`] gave.
    /// A table that stacks ranks is already read at the requested one.
    pub fn resolve_selection(&self, dataset: &Dataset) -> Selection {
        let selects_rank =
            |step: &_| matches!(step, ProvenanceStep::Read { note: ReadNote::RankSelected { .. } });
        let mut selection = self.preprocessing.selection.clone();
        selection.rank.take_if(|_| {
            !self.source.is_result() && dataset.origin.provenance.iter().any(selects_rank)
        });
        selection
    }

    /// Reads the data, joins the metadata, and applies the preprocessing.
    pub fn prepare(
        self,
        requirement: InputRequirement,
        context: &ExecutionContext,
    ) -> Result<PreparedDataset<'static>> {
        self.prepare_with(requirement, context, |_, _| {})
    }

    /// Prepares dissimilarities under options that several inputs share: a table takes the
    /// transformation and the index, and a matrix ignores them.
    pub fn prepare_table_or_matrix(
        self,
        context: &ExecutionContext,
    ) -> Result<PreparedDataset<'static>> {
        self.prepare_with(InputRequirement::Dissimilarities, context, |options, dataset| {
            if let SampleData::Distances { .. } = dataset.content() {
                let selection = std::mem::take(&mut options.selection);
                *options = PreprocessingOptions { selection, ..PreprocessingOptions::default() };
            }
        })
    }

    fn prepare_with(
        self,
        requirement: InputRequirement,
        context: &ExecutionContext,
        adapt_options: fn(&mut PreprocessingOptions, &Dataset),
    ) -> Result<PreparedDataset<'static>> {
        context.install(|| {
            let (dataset, earlier) =
                self.load(&self.preprocessing.apply_defaults(requirement, None), context)?;
            let mut options = PreprocessingOptions {
                selection: self.resolve_selection(&dataset),
                ..self.preprocessing
            };
            adapt_options(&mut options, &dataset);
            Ok(dataset.prepare_like(earlier.as_ref(), &options, requirement, context)?)
        })
    }

    /// Reads the data as `preprocessing` needs them, and joins the metadata. For a result, also
    /// returns the preprocessing that its analysis used.
    pub fn load(
        &self,
        preprocessing: &ResolvedPreprocessing,
        context: &ExecutionContext,
    ) -> Result<(Dataset<'static>, Option<ResolvedPreprocessing>)> {
        // A description applies no preprocessing, so it passes none on.
        let split = |data: &PreparedDataset<'static>, analysis: &str| {
            (data.source().clone(), (analysis != "describe").then(|| data.preprocessing().clone()))
        };
        let (mut dataset, earlier) = match &self.source {
            Source::Path(path) if !self.source.is_result() => {
                return Ok((
                    context.install(|| self.read_file(path, preprocessing, context))?,
                    None,
                ));
            }
            _ if self.read != ReadOptions::default() => {
                return Err(Error::UnusedReadOptions { name: self.source.name() });
            }
            Source::Path(path) => {
                let directory = ResultDirectory::open(path)?;
                split(&directory.load_data(context)?, &directory.header().command)
            }
            Source::Result(result) => split(result.data(), result.name()),
            Source::Dataset(dataset) => ((**dataset).clone(), None),
            source => return Err(source.report_unexpected("sample variables", "data")),
        };
        if let Some(metadata) = &self.metadata {
            dataset = self.join_metadata(dataset, metadata, context)?;
        }
        Ok((self.join_taxonomy_and_tree(dataset, context)?, earlier))
    }

    /// Dissimilarities have no taxa, and may share these options with a table that has.
    fn join_taxonomy_and_tree(
        &self,
        mut dataset: Dataset<'static>,
        context: &ExecutionContext,
    ) -> Result<Dataset<'static>> {
        let has_taxa = !matches!(dataset.content(), SampleData::Distances { .. });
        if let Some(source) = self.taxonomy.as_ref().filter(|_| has_taxa) {
            dataset = source.join_taxonomy(dataset, context)?;
        }
        match self.tree.as_ref().filter(|_| has_taxa) {
            Some(source) => source.join_tree(dataset, self.tree_rooting, context),
            None => Ok(dataset),
        }
    }

    fn join_metadata(
        &self,
        mut dataset: Dataset<'static>,
        source: &Source,
        context: &ExecutionContext,
    ) -> Result<Dataset<'static>> {
        let excluded_ids = &self.preprocessing.selection.exclude;
        let (metadata, notes) = source.align_variables(dataset.ids(), excluded_ids, context)?;
        source.record_in(&mut dataset.origin, notes);
        Ok(dataset.with_metadata(metadata)?)
    }

    fn read_file(
        &self,
        path: &Path,
        preprocessing: &ResolvedPreprocessing,
        context: &ExecutionContext,
    ) -> Result<Dataset<'static>> {
        let Selection { rank, include_taxa, exclude_taxa, divide_by, .. } =
            &self.preprocessing.selection;
        let options = ReadOptions {
            rank: self.read.rank.clone().or(rank.clone()),
            needs_taxonomy: rank.is_some() || !include_taxa.is_empty() || !exclude_taxa.is_empty(),
            expect: match preprocessing.cell_type() {
                CellType::Abundances => Expect::Abundances,
                CellType::Measurements => Expect::Measurements,
                CellType::Mixed => Expect::Mixed,
            },
            presence_only: self.read.presence_only || preprocessing.uses_presence_only(),
            no_effort: self.read.no_effort
                || divide_by.is_some()
                || preprocessing.needs_whole_counts(),
            excluded_sample_ids: self.preprocessing.selection.exclude.clone(),
            ..self.read.clone()
        };
        // The ids of a metadata file are evidence of the table's orientation, so it is read first.
        let file = match &self.metadata {
            Some(Source::Path(metadata)) => ordinate_io::read_joined(
                path,
                &options,
                &ordinate_io::read_metadata(metadata, context)?,
                context,
            )?,
            _ => ordinate_io::read(path, &options, context)?,
        };
        let ordinate_io::Input {
            data,
            metadata,
            is_sequence_counts,
            columns,
            notes,
            taxonomy,
            newick,
            ..
        } = file;
        let content = match data {
            ordinate_io::Data::Table(table) => SampleData::Table(table),
            ordinate_io::Data::Mixed { ids, variables } => SampleData::Mixed { ids, variables },
            ordinate_io::Data::Distances { ids, triangle } => {
                SampleData::Distances { ids, matrix: DistanceMatrix::Triangle(triangle) }
            }
        };
        let name = self.source.name();
        let mut origin = Origin { name, is_sequence_counts, columns, ..Origin::default() };
        self.source.record_in(&mut origin, notes);
        let mut dataset = Dataset::new(content, metadata, origin)?;
        tracing::debug!("read {}", dataset.name());
        match &self.metadata {
            Some(source @ Source::Path(_)) => source.record_in(&mut dataset.origin, Vec::new()),
            Some(source) => dataset = self.join_metadata(dataset, source, context)?,
            None => {}
        }
        if let Some(taxonomy) = taxonomy {
            dataset = dataset.with_taxonomy(taxonomy);
        }
        // A fault in the file's own tree matters only if the index needs it.
        match newick.filter(|_| self.tree.is_none()).map(|text| self.source.parse_tree(&text)) {
            Some(Ok(tree)) => {
                dataset = dataset.join_tree(&self.source.name(), tree, self.tree_rooting)?
            }
            Some(Err(error)) if preprocessing.index().index.is_phylogenetic() => return Err(error),
            _ => {}
        }
        self.join_taxonomy_and_tree(dataset, context)
    }
}
