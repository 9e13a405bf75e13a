//! The output of a command, as tables, fields, text and figures.

use std::path::PathBuf;
use std::sync::Arc;

use ordinate::store::{Attachments, ColumnValues, ResultColumn, ResultTable};
use ordinate::{
    AnalysisResult, Dataset, Diagnostic, DistanceMatrix, Drawing, ExecutionContext, FigureFormat,
    FigureKind, Metadata, Notice, PlotOptions, PreparedDataset, ReportOptions, SampleData, Setting,
    Source, TextOptions, Variable,
};
use ordinate_command::Outcome;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::buffer::BufferGuard;
use crate::definition::SessionArgs;
use crate::job::run_job;
use crate::{Error, ErrorKind, Labels, Language, Result};

/// What a command produced. Cloning shares it.
#[derive(Clone)]
pub struct Output(Arc<OutputState>);

struct OutputState {
    /// Its lifetime is really that of the guards in `dependencies`, so it is dropped first and
    /// never leaves the crate as `'static`.
    outcome: Outcome,
    dependencies: Dependencies,
    language: Language,
}

/// What an output was computed from.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Dependencies {
    /// The files and result directories that were read, which saving must not replace.
    pub paths: Vec<PathBuf>,
    /// The result directory that the command continued.
    pub continued: Option<PathBuf>,
    /// The rows of the input in memory, including those that were then dropped.
    pub samples: Option<Labels>,
    #[serde(skip)]
    pub guards: Vec<BufferGuard>,
}

/// The type of an [`Output`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputKind {
    /// The result of an analysis.
    Analysis,
    /// A transformed table.
    Table,
    /// Dissimilarities.
    Distances,
    /// A figure.
    Figure,
    /// An HTML page of several results.
    Report,
}

/// A warning of an analysis, or a note on a figure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// The `code` of its entry in `result.json`, or `figure`.
    pub code: String,
    /// The text, with any remedies.
    pub message: String,
}

impl Output {
    pub(crate) fn new(outcome: Outcome, dependencies: Dependencies, language: Language) -> Self {
        Self(Arc::new(OutputState { outcome, dependencies, language }))
    }

    pub(crate) fn outcome(&self) -> &Outcome {
        &self.0.outcome
    }

    pub(crate) fn dependencies(&self) -> &Dependencies {
        &self.0.dependencies
    }

    /// The type of the output.
    pub fn kind(&self) -> OutputKind {
        match self.outcome() {
            Outcome::Analysis(_) => OutputKind::Analysis,
            Outcome::Table(_) => OutputKind::Table,
            Outcome::Distances(_) => OutputKind::Distances,
            Outcome::Figure(..) => OutputKind::Figure,
            Outcome::Report(_) => OutputKind::Report,
        }
    }

    /// The typed result, if this is an analysis.
    pub fn result(&self) -> Option<&AnalysisResult<'_>> {
        if let Outcome::Analysis(result) = self.outcome() { Some(result) } else { None }
    }

    /// The data of an analysis, a table or dissimilarities. Call [`Self::check_unmodified`] before
    /// reading their cells.
    pub fn data(&self) -> Option<&PreparedDataset<'_>> {
        match self.outcome() {
            Outcome::Analysis(result) => Some(result.data()),
            Outcome::Table(data) | Outcome::Distances(data) => Some(data),
            _ => None,
        }
    }

    /// Fails if the host has changed an array that this output borrows.
    pub fn check_unmodified(&self) -> Result<()> {
        let message = "the array that this result was computed from has since been modified in place; \
                       repeat the analysis, or pass it a copy of the array";
        let is_modified = self.dependencies().guards.iter().any(BufferGuard::is_modified);
        if is_modified { Err(Error::new(ErrorKind::Data, message)) } else { Ok(()) }
    }

    pub(crate) fn has_mixed_data(&self) -> bool {
        self.data().is_some_and(|data| matches!(data.source().content(), SampleData::Mixed { .. }))
    }

    /// Returns the output as an input. The caller must keep the guards of its dependencies.
    pub(crate) fn to_source(&self) -> Result<Source> {
        self.check_unmodified()?;
        let (data, content) = match self.outcome() {
            Outcome::Analysis(result) => return Ok(Source::Result(result.clone().into())),
            Outcome::Table(data) if let Some(table) = data.table() => {
                (data, SampleData::Table(table.clone()))
            }
            Outcome::Distances(data) => {
                let triangle = data.compute_triangle(&ExecutionContext::default());
                let matrix = DistanceMatrix::Triangle(
                    triangle.map_err(|e| self.convert_error(e))?.into_owned(),
                );
                (data, SampleData::Distances { ids: data.ids().to_vec(), matrix })
            }
            _ => return Err(self.report_unexpected("data or the result of an analysis")),
        };
        let dataset = Dataset::from_content(content)
            .and_then(|dataset| dataset.with_metadata(data.metadata().clone()));
        let mut dataset = dataset.map_err(|error| self.convert_error(error))?;
        dataset.origin.sources.clone_from(&data.source().origin.sources);
        Ok(Source::Dataset(dataset.into()))
    }

    pub(crate) fn convert_error(&self, error: impl Into<ordinate::Error>) -> Error {
        Error::from_command(error.into(), self.0.language)
    }

    pub(crate) fn report_unexpected(&self, expected: &str) -> Error {
        Error::new(
            ErrorKind::Argument,
            format!("expected {expected}, found an output of type {:?}", self.kind()),
        )
    }

    pub(crate) fn require_result(&self) -> Result<&AnalysisResult<'_>> {
        self.result().ok_or_else(|| self.report_unexpected("the result of an analysis"))
    }

    pub(crate) fn format_setting(&self, setting: &Setting) -> String {
        self.0.language.format_setting(setting)
    }

    /// Runs a short `job` on a pool of its own, and turns a panic into an error.
    pub fn run<T: Send>(
        &self,
        job: impl FnOnce(&ExecutionContext) -> Result<T> + Send,
    ) -> Result<T> {
        run_job(&SessionArgs::default(), &mut |_| true, job)
    }

    /// Returns the tables that a result directory holds as CSV files, or the values of a figure's
    /// surfaces and regions.
    pub fn collect_tables(&self) -> Result<Vec<ResultTable>> {
        if let Outcome::Figure(drawing, _) = self.outcome() {
            return Ok(drawing.fits.tables.iter().map(convert_table).collect());
        }
        self.run(|_| Ok(ordinate::store::collect_tables(self.require_result()?)))
    }

    /// Returns the fields of `result.json`. A figure has none.
    pub fn collect_fields(&self) -> Result<Map<String, Value>> {
        if self.kind() == OutputKind::Figure {
            return Ok(Map::new());
        }
        self.run(|_| {
            let result = self.require_result()?;
            let steps = ordinate::describe_provenance(result.data());
            let mut attachments = Attachments { steps, ..Attachments::default() };
            if let AnalysisResult::Nmds(nmds) = result {
                attachments.map_steps = ordinate::describe_postprocessing(nmds);
                attachments.group_verdict = ordinate::describe_group_verdict(nmds);
            } else if let AnalysisResult::Scree(scree) = result {
                attachments.reason = Some(ordinate::describe_recommendation(scree));
            }
            Ok(ordinate::store::collect_fields(result, &attachments))
        })
    }

    /// Returns what the host should signal as warnings.
    pub fn collect_warnings(&self) -> Vec<Warning> {
        let convert = |code: &str, notice: &Notice| Warning {
            code: code.into(),
            message: notice.render(&|setting| self.format_setting(setting)),
        };
        let convert_warning = |warning: &ordinate::Warning| {
            let fields = serde_json::to_value(warning).unwrap_or_default();
            convert(
                fields["code"].as_str().unwrap_or_default(),
                &ordinate::describe_warning(warning),
            )
        };
        match self.outcome() {
            Outcome::Analysis(result) => {
                result.collect_warnings().iter().map(convert_warning).collect()
            }
            Outcome::Figure(drawing, _) => {
                drawing.notes.iter().map(|note| convert("figure", note)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Formats the summary of an analysis, or the provenance of a table or dissimilarities.
    pub fn format_summary(&self, verbose: bool) -> Result<String> {
        self.run(|_| {
            let options =
                TextOptions { format_setting: &|setting| self.format_setting(setting), verbose };
            match (self.result(), self.data()) {
                (Some(result), _) => Ok(ordinate::summarize(result, &options).to_string()),
                (_, Some(data)) => Ok(ordinate::summarize_data(data, &options).to_string()),
                _ => Err(self.report_unexpected("data or the result of an analysis")),
            }
        })
    }

    /// Formats the methods paragraph of an analysis, with its references.
    pub fn format_methods(&self) -> Result<String> {
        self.run(|_| Ok(ordinate::describe_methods(self.require_result()?).to_string()))
    }

    /// Whether an analysis has a figure of its own, rather than only a heat map of its data.
    pub fn has_figure(&self) -> bool {
        self.result()
            .is_some_and(|result| FigureKind::choose_default(result) != FigureKind::HeatMap)
    }

    /// Encodes a figure, or the default figure of an analysis. `dpi` applies to PNG.
    pub fn render_figure(&self, format: FigureFormat, dpi: Option<f64>) -> Result<Vec<u8>> {
        let encode = |drawing: &Drawing| {
            format.encode(&drawing.figure, dpi.unwrap_or(FigureFormat::DEFAULT_DPI))
        };
        self.run(|context| {
            let bytes = match self.outcome() {
                Outcome::Figure(drawing, _) => encode(drawing),
                _ => {
                    self.check_unmodified()?;
                    ordinate::plot(self.require_result()?, &PlotOptions::default(), context)
                        .and_then(|d| encode(&d))
                }
            };
            bytes.map_err(|error| self.convert_error(error))
        })
    }

    /// Renders the HTML page of a report or an analysis.
    pub fn render_html(&self) -> Result<String> {
        self.run(|_| {
            self.check_unmodified()?;
            let results = match self.outcome() {
                Outcome::Report(results) => {
                    results.iter().map(|(name, result)| (&**name, result)).collect()
                }
                _ => self.require_result().map(|result| vec![(result.name(), result)])?,
            };
            let format_setting = &|setting: &Setting| self.format_setting(setting);
            let mut page = Vec::new();
            ordinate::render_combined_report(
                &results,
                &ReportOptions { format_setting, ..Default::default() },
                &mut page,
            )?;
            Ok(String::from_utf8_lossy_owned(page))
        })
    }

    /// Returns the dissimilarities of the data, in the order of R's `dist` and SciPy's `pdist`.
    pub fn compute_condensed(&self) -> Result<Vec<f64>> {
        self.run(|context| {
            self.check_unmodified()?;
            let data = self.data().ok_or_else(|| self.report_unexpected("data"))?;
            Ok(data
                .compute_triangle(context)
                .map_err(|error| self.convert_error(error))?
                .to_condensed())
        })
    }
}

fn convert_table((name, columns): &(&str, Metadata)) -> ResultTable {
    let convert_column = |variable: &Variable| ResultColumn {
        name: variable.name.clone(),
        values: match variable.numbers() {
            Some(numbers) => ColumnValues::Numbers(numbers.to_vec()),
            None => {
                ColumnValues::Text(variable.labels().map(|label| label.map(String::from)).collect())
            }
        },
    };
    ResultTable {
        name: name.to_string(),
        columns: columns.variables.iter().map(convert_column).collect(),
    }
}
