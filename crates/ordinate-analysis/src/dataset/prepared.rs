//! A transformed data set with its dissimilarities, which several analyses can share.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use ordinate_core::{
    Dissimilarities, ExecutionContext, Metadata, Table, Triangle, Variable, find_name,
};
use ordinate_distance::{
    MixedGower, Step, StepAcrossCriterion, StepAcrossOutput, TransformOutput,
    average_dissimilarities,
};
use rayon::prelude::*;

use super::{
    Dataset, DistanceMatrix, ResolvedPreprocessing, SampleData, StepAcross, has_negatives,
};
use crate::{Error, ProblemSize, ProvenanceStep, Result, Warning};

/// The triangle, and the square matrices in which paths are found.
const STEP_ACROSS_BYTES_PER_PAIR: u64 = 48;
/// A dissimilarity below this share of the index's scale is rounding error.
const RELATIVE_TOLERANCE: f64 = 1e-13;

/// Data that are ready for analysis, with their provenance. Cloning shares the table and the
/// dissimilarities.
#[derive(Clone, Debug)]
pub struct PreparedDataset<'a> {
    source: Dataset<'a>,
    preprocessing: ResolvedPreprocessing,
    /// The steps from the transformation on.
    steps: Vec<ProvenanceStep>,
    derived: Arc<DerivedData>,
}

#[derive(Debug, Default)]
struct DerivedData {
    /// `None` if there is no rarefaction and no transformation.
    transformed: Option<Table<'static>>,
    /// `None` inside if the input holds the dissimilarities.
    evaluator: OnceLock<Option<Evaluator>>,
    triangle: OnceLock<Triangle>,
}

/// Dissimilarities that are computed from the input.
enum Evaluator {
    Index(Box<dyn Dissimilarities + Send>),
    /// The mean over repeated rarefactions.
    Averaged(Triangle),
    Mixed(MixedGower),
    StepAcross(StepAcrossOutput),
}

impl std::fmt::Debug for Evaluator {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Evaluator").finish_non_exhaustive()
    }
}

impl Evaluator {
    fn as_dissimilarities(&self) -> &dyn Dissimilarities {
        match self {
            Self::Index(evaluator) => &**evaluator,
            Self::Averaged(triangle) => triangle,
            Self::Mixed(gower) => gower,
            Self::StepAcross(output) => &output.triangle,
        }
    }
}

impl<'a> PreparedDataset<'a> {
    /// Transforms `source`, appending to `steps`. With `validates_index`, also checks the index.
    pub(crate) fn new(
        source: Dataset<'a>,
        mut preprocessing: ResolvedPreprocessing,
        mut steps: Vec<ProvenanceStep>,
        validates_index: bool,
        context: &ExecutionContext,
    ) -> Result<Self> {
        preprocessing.transform.retain(|&step| step != Step::None);
        let rarefy = |rarefaction| source.rarefy_table(rarefaction, &mut steps);
        let mut transformed = preprocessing.rarefaction.map(rarefy).transpose()?;
        match transformed.as_ref().or(source.table()) {
            Some(_) if preprocessing.transform.is_empty() => {
                steps.push(ProvenanceStep::Untransformed)
            }
            Some(table) => {
                let output =
                    apply_transform(table, source.reference_count, &preprocessing, context)?;
                preprocessing.transform = output.pipeline.steps();
                steps.extend(
                    output.notes.into_iter().map(|note| ProvenanceStep::Transformed { note }),
                );
                transformed = Some(output.table);
            }
            None => {}
        }
        let derived = DerivedData { transformed, ..DerivedData::default() };
        let mut data = Self { source, preprocessing, steps, derived: Arc::new(derived) };
        if validates_index {
            data.record_index(context)?;
        }
        tracing::debug!("prepared {} samples", data.ids().len());
        Ok(data)
    }

    /// Reconstructs the data of a stored result from its untransformed `source`, its
    /// `preprocessing` and the `steps` that were recorded from the transformation on.
    pub fn restore(
        source: Dataset<'a>,
        preprocessing: ResolvedPreprocessing,
        steps: Vec<ProvenanceStep>,
        context: &ExecutionContext,
    ) -> Result<Self> {
        let data =
            context.install(|| Self::new(source, preprocessing, Vec::new(), false, context))?;
        Ok(Self { steps, ..data })
    }

    fn record_index(&mut self, context: &ExecutionContext) -> Result<()> {
        let step_across = match (self.get_evaluator(context)?, self.preprocessing.step_across) {
            (Some(Evaluator::StepAcross(output)), Some(StepAcross { path, threshold })) => {
                let (pair_count, unreachable_count) =
                    (output.replaced_count, output.unreachable_count);
                Some(ProvenanceStep::SteppedAcross {
                    path,
                    threshold,
                    pair_count,
                    unreachable_count,
                })
            }
            _ => None,
        };
        let binary = self.preprocessing.binary
            || self.table().is_some_and(|table| table.values().iter().all(|&value| value == 1.0));
        let index =
            self.preprocessing.distance.map(|index| ProvenanceStep::Compared { index, binary });
        self.steps.extend(index.into_iter().chain(step_across));
        Ok(())
    }

    /// Adds variables in the order of the samples, replacing any of the same name.
    pub fn add_variables(&mut self, added: Metadata) -> Result<()> {
        self.source.add_variables(added)
    }

    /// The origin of the data, to record where added variables come from.
    pub fn origin_mut(&mut self) -> &mut super::Origin {
        &mut self.source.origin
    }

    /// The selected samples and taxa before the rarefaction and the transformation.
    pub fn source(&self) -> &Dataset<'a> {
        &self.source
    }

    /// The name of the source.
    pub fn name(&self) -> &str {
        self.source.name()
    }

    /// The sample ids, in input order.
    pub fn ids(&self) -> &[String] {
        self.source.ids()
    }

    /// The number of taxa or other data columns; `None` for an input of dissimilarities.
    pub fn taxon_count(&self) -> Option<usize> {
        let rarefied = self.table().filter(|_| self.preprocessing.rarefaction.is_some());
        rarefied.map(|table| table.taxa().len()).or(self.source.content().column_count())
    }

    /// The rarefied and transformed table, if the input is a table of numbers. With repeated
    /// rarefaction it is computed from the expected counts.
    pub fn table(&self) -> Option<&Table<'a>> {
        self.derived.transformed.as_ref().or(self.source.table())
    }

    /// The transformed table, without which `operation` fails.
    pub fn require_table(&self, operation: &'static str) -> Result<&Table<'a>> {
        self.table().map_or_else(|| self.source.require_table(operation), Ok)
    }

    /// The sample variables.
    pub fn metadata(&self) -> &Metadata {
        self.source.metadata()
    }

    /// See [`Dataset::variable`].
    pub fn variable(&self, name: &str) -> Result<&Variable> {
        self.source.variable(name)
    }

    /// Returns the sample variable or transformed data column that matches `name`, and whether it
    /// is a data column.
    pub fn find_variable_or_column(&self, name: &str) -> Result<(Variable, bool)> {
        let column = match (self.source.content(), self.table()) {
            (SampleData::Mixed { variables, .. }, _) => variables.find(name).cloned(),
            (_, table) => table.and_then(|table| {
                let column = find_name(table.taxa(), name)?;
                let values = (0..table.sample_count()).map(|row| table.get(row, column));
                Some(Variable::from_numbers(&table.taxa()[column], values))
            }),
        };
        match (self.variable(name), column) {
            (Ok(similar), Some(exact)) if similar.name != name && exact.name == name => {
                Ok((exact, true))
            }
            (Err(_), Some(column)) => Ok((column, true)),
            (variable, _) => Ok((variable?.clone(), false)),
        }
    }

    /// The transformation and the index.
    pub fn preprocessing(&self) -> &ResolvedPreprocessing {
        &self.preprocessing
    }

    /// The steps from the transformation on, which follow those of [`Self::source`].
    pub fn preprocessing_steps(&self) -> &[ProvenanceStep] {
        &self.steps
    }

    /// Everything that was done to the data, in order.
    pub fn provenance(&self) -> impl Iterator<Item = &ProvenanceStep> + Clone {
        self.source.origin.provenance.iter().chain(&self.steps)
    }

    /// Returns the warnings that every test of these data carries.
    pub(crate) fn collect_warnings(&self) -> Vec<Warning> {
        use ProvenanceStep::{NormalizedDepth, SkippedAutotransform};
        let to_warning = |step: &ProvenanceStep| match step {
            SkippedAutotransform { steps } | NormalizedDepth { skipped_steps: steps, .. } => {
                (!steps.is_empty())
                    .then(|| Warning::DifferentDefaultTransform { steps: steps.clone() })
            }
            _ => None,
        };
        self.steps.iter().filter_map(to_warning).collect()
    }

    /// Returns the dissimilarities, which are computed a few rows at a time unless they are stored.
    pub fn dissimilarities(&self, context: &ExecutionContext) -> Result<&dyn Dissimilarities> {
        Ok(
            match (self.derived.triangle.get(), self.get_evaluator(context)?, self.source.content())
            {
                (Some(triangle), ..) => triangle,
                (_, Some(evaluator), _) => evaluator.as_dissimilarities(),
                (_, None, SampleData::Distances { matrix, .. }) => matrix.as_dissimilarities(),
                (_, None, _) => unreachable!("only an input of dissimilarities has no evaluator"),
            },
        )
    }

    /// Returns all dissimilarities, at 8 bytes a pair.
    pub fn compute_triangle(&self, context: &ExecutionContext) -> Result<Cow<'_, Triangle>> {
        let stored = match (self.get_evaluator(context)?, self.source.content()) {
            (Some(Evaluator::StepAcross(output)), _) => Some(&output.triangle),
            (Some(Evaluator::Averaged(triangle)), _) => Some(triangle),
            (None, SampleData::Distances { matrix: DistanceMatrix::Triangle(triangle), .. }) => {
                Some(triangle)
            }
            _ => self.derived.triangle.get(),
        };
        if let Some(triangle) = stored {
            return Ok(Cow::Borrowed(triangle));
        }
        ProblemSize::check_pair_memory(self.ids().len(), "the dissimilarity matrix", 8, context)?;
        let source = self.dissimilarities(context)?;
        Ok(Cow::Owned(context.install(|| Triangle::try_collect(source, context.observer()))?))
    }

    /// Computes all dissimilarities once, for every later analysis of this data set or its clones.
    pub fn store_dissimilarities(&self, context: &ExecutionContext) -> Result<()> {
        if let Cow::Owned(triangle) = self.compute_triangle(context)? {
            self.derived.triangle.get_or_init(|| triangle);
        }
        Ok(())
    }

    /// Returns the dissimilarities of the samples at `indices`, none missing, for an `operation`
    /// that needs `extra_bytes_per_pair` more memory.
    pub(crate) fn select_triangle(
        &self,
        indices: &[usize],
        operation: &'static str,
        extra_bytes_per_pair: u64,
        context: &ExecutionContext,
    ) -> Result<Cow<'_, Triangle>> {
        ProblemSize::check_pair_memory(
            indices.len(),
            operation,
            8 + extra_bytes_per_pair,
            context,
        )?;
        self.check_variation(context)?;
        let triangle = if indices.iter().copied().eq(0..self.ids().len()) {
            self.compute_triangle(context)?
        } else {
            let selection = self.dissimilarities(context)?.select(indices);
            Cow::Owned(Triangle::try_collect(&*selection, context.observer())?)
        };
        tracing::debug!("computed the dissimilarities");
        // Only these options can leave a pair missing, and the scan of a large triangle is slow.
        let may_be_missing =
            self.preprocessing.pairwise || self.preprocessing.step_across.is_some();
        let find_missing = |i: usize| Some([triangle.row(i).iter().position(|d| d.is_nan())?, i]);
        match may_be_missing
            .then(|| (0..indices.len()).into_par_iter().find_map_first(find_missing))
        {
            Some(Some(pair)) => {
                let pair = pair.map(|index| self.ids()[indices[index]].clone());
                Err(Error::MissingDissimilarity { operation, pair })
            }
            _ => Ok(triangle),
        }
    }

    /// Rejects a table whose samples are all at a dissimilarity of 0 from the first, apart from
    /// rounding error.
    pub(crate) fn check_variation(&self, context: &ExecutionContext) -> Result<()> {
        const BLOCK_ROW_COUNT: usize = 16;
        let (Some(table), sample_count @ 3..) = (self.table(), self.ids().len()) else {
            return Ok(());
        };
        let row_sum = table.row(0).values.iter().map(|value| value.abs()).sum::<f64>();
        let upper_bound = self.preprocessing.index().index.upper_bound();
        // An unbounded index is either in the table's unit or free of it.
        let tolerance = RELATIVE_TOLERANCE * upper_bound.unwrap_or(row_sum.min(1e3));
        let source = self.dissimilarities(context)?;
        let is_identical = (1..sample_count).step_by(BLOCK_ROW_COUNT).all(|start| {
            let rows = start..sample_count.min(start + BLOCK_ROW_COUNT);
            let mut values = vec![0.0; rows.len()];
            source.fill_block(rows, 1, &mut values);
            values.iter().all(|&value| value <= tolerance)
        });
        if is_identical { Err(Error::IdenticalSamples) } else { Ok(()) }
    }

    /// Rejects data that step-across left disconnected, which no ordination can relate.
    pub(crate) fn check_connected(&self, context: &ExecutionContext) -> Result<()> {
        match self.get_evaluator(context)? {
            Some(Evaluator::StepAcross(output)) if output.unreachable_count > 0 => {
                Err(Error::DisconnectedGroups { pair_count: output.unreachable_count })
            }
            _ => Ok(()),
        }
    }

    /// Whether the two have the same samples and dissimilarities.
    pub(crate) fn is_equivalent(&self, other: &Self) -> bool {
        // NaN differs from itself, so data with missing values are compared by their ids only.
        self.preprocessing == other.preprocessing
            && self.ids() == other.ids()
            && self.source.tree() == other.source.tree()
            && (self.preprocessing.pairwise || self.source.content() == other.source.content())
    }

    fn get_evaluator(&self, context: &ExecutionContext) -> Result<Option<&Evaluator>> {
        if let Some(evaluator) = self.derived.evaluator.get() {
            return Ok(evaluator.as_ref());
        }
        let evaluator = context.install(|| self.create_evaluator(context))?;
        Ok(self.derived.evaluator.get_or_init(|| evaluator).as_ref())
    }

    fn create_evaluator(&self, context: &ExecutionContext) -> Result<Option<Evaluator>> {
        let Self { source, preprocessing, .. } = self;
        let sample_count = self.ids().len();
        let reference_count = source.reference_count.unwrap_or(sample_count);
        let step_across = |direct: &dyn Dissimilarities| -> Result<Option<Evaluator>> {
            let Some(StepAcross { path, threshold }) = preprocessing.step_across else {
                return Ok(None);
            };
            let criterion = match threshold {
                Some(threshold) => StepAcrossCriterion::Threshold(threshold),
                None => StepAcrossCriterion::NoSharedTaxa(source.require_table("step-across")?),
            };
            ProblemSize::check_pair_memory(
                sample_count,
                "step-across",
                STEP_ACROSS_BYTES_PER_PAIR,
                context,
            )?;
            let output =
                ordinate_distance::step_across(direct, criterion, path, context.observer())?;
            Ok(Some(Evaluator::StepAcross(output)))
        };
        let direct =
            match source.content() {
                SampleData::Distances { matrix, .. } => {
                    return step_across(matrix.as_dissimilarities());
                }
                SampleData::Mixed { variables, .. } => Evaluator::Mixed(
                    MixedGower::with_reference(variables, &preprocessing.gower, reference_count)?,
                ),
                SampleData::Table(table) => self.create_table_evaluator(table, context)?,
            };
        Ok(step_across(direct.as_dissimilarities())?.or(Some(direct)))
    }

    /// Creates the evaluator of the index. `table` is that of the source.
    fn create_table_evaluator(
        &self,
        table: &Table,
        context: &ExecutionContext,
    ) -> Result<Evaluator> {
        let Self { source, preprocessing, .. } = self;
        let (transformed, index) = (self.table().unwrap_or(table), preprocessing.index());
        let reference_count = source.reference_count.unwrap_or(table.sample_count());
        let tree = if index.index.is_phylogenetic() {
            source.match_tree(transformed.taxa())?
        } else {
            None
        };
        let prepare_index = |transformed: &Table| -> Result<Box<dyn Dissimilarities + Send>> {
            if let Some(tree) = &tree {
                return Ok(tree.prepare_unifrac(transformed, &index, context)?);
            }
            match index.prepare_with_reference(transformed, reference_count, context.observer()) {
                Err(ordinate_distance::Error::NegativeValue { operation, cell })
                    if !has_negatives(table) =>
                {
                    let (index, cell) = (operation.to_string(), cell.to_string());
                    Err(Error::NegativeAfterTransform { index, cell })
                }
                evaluator => Ok(Box::new(evaluator?)),
            }
        };
        let Some(rarefaction) = preprocessing.rarefaction.filter(|r| r.repeat_count > 1) else {
            return Ok(Evaluator::Index(prepare_index(transformed)?));
        };
        ProblemSize::check_pair_memory(table.sample_count(), "repeated rarefaction", 8, context)?;
        let prepare_subsample = |repeat_index, taxa| {
            let mut subsample = rarefaction.draw_table(table, repeat_index, taxa);
            if !preprocessing.transform.is_empty() {
                subsample =
                    apply_transform(&subsample, source.reference_count, preprocessing, context)?
                        .table;
            }
            prepare_index(&subsample)
        };
        // Copying the names of the taxa would dominate a repeat, and only an error needs them.
        let prepare_repeat = |repeat_index| {
            prepare_subsample(repeat_index, vec![String::new(); table.taxa().len()])
                .or_else(|_| prepare_subsample(repeat_index, table.taxa().to_vec()))
        };
        let size = [table.sample_count(), table.values().len()];
        average_dissimilarities(size, rarefaction.repeat_count, prepare_repeat, context.observer())
            .map(Evaluator::Averaged)
    }
}

/// Transforms `table`. Column statistics, such as maxima, come from the reference samples only.
fn apply_transform(
    table: &Table,
    reference_count: Option<usize>,
    preprocessing: &ResolvedPreprocessing,
    context: &ExecutionContext,
) -> Result<TransformOutput> {
    let reference = reference_count.map(|count| table.select_samples(&Vec::from_iter(0..count)));
    let mut output = ordinate_distance::transform_table_with_observer(
        reference.as_ref().unwrap_or(table),
        &preprocessing.transform,
        &preprocessing.index(),
        context.observer(),
    )?;
    if reference.is_some() {
        output.table = output.pipeline.apply(table)?;
    }
    Ok(output)
}
