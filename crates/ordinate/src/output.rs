//! Saving results with their text and figures, and exporting tables and dissimilarities.

use std::io::{self, Write};

use ordinate_analysis::{AnalysisResult, PreparedDataset};
use ordinate_core::ExecutionContext;
use ordinate_report::{ReportOptions, Summary, TextOptions};
use ordinate_store::{Attachments, Destination, OutputPolicy, Saved};

use crate::Result;

/// The result of an analysis, with default options for its text and files.
pub trait Analysis {
    /// Formats the result for a terminal.
    fn summary(&self) -> Summary;

    /// Writes the result directory. Only an earlier result of the same analysis is replaced, and
    /// only once the new one is complete.
    fn save(&self, destination: impl Into<Destination>) -> Result<Saved>;
}

impl<'a, T: Clone + Into<AnalysisResult<'a>>> Analysis for T {
    fn summary(&self) -> Summary {
        ordinate_report::summarize(&self.clone().into(), &TextOptions::default())
    }

    fn save(&self, destination: impl Into<Destination>) -> Result<Saved> {
        let result: AnalysisResult = self.clone().into();
        let options = SaveOptions {
            policy: OutputPolicy::new(result.name()),
            report: ReportOptions::default(),
        };
        save(&result, &destination.into(), &options, &ExecutionContext::default())
    }
}

/// The options of [`save`].
#[derive(Clone)]
pub struct SaveOptions<'a> {
    /// What may be replaced.
    pub policy: OutputPolicy,
    /// The recorded command, and whether to write `report.html`.
    pub report: ReportOptions<'a>,
}

/// Writes the result directory: the numbers, the data, the figures, the methods and the report.
pub fn save(
    result: &AnalysisResult,
    destination: &Destination,
    options: &SaveOptions,
    context: &ExecutionContext,
) -> Result<Saved> {
    let mut attachments = Attachments {
        steps: ordinate_report::describe_provenance(result.data()),
        command_line: options.report.command_line.map(String::from),
        ..Attachments::default()
    };
    match result {
        AnalysisResult::Nmds(nmds) => {
            attachments.map_steps = ordinate_report::describe_postprocessing(nmds);
            attachments.group_verdict = ordinate_report::describe_group_verdict(nmds);
        }
        AnalysisResult::Scree(scree) => {
            attachments.reason = Some(ordinate_report::describe_recommendation(scree));
        }
        _ => {}
    }
    for (name, write) in ordinate_report::render_files(result, &options.report) {
        attachments.add_file(name, write);
    }
    Ok(ordinate_store::save(result, attachments, destination, &options.policy, context)?)
}

/// Writes the transformed table as CSV, with samples in rows, on the caller's rayon pool.
pub fn write_table(data: &PreparedDataset, output: impl Write) -> io::Result<()> {
    let table = data.require_table("writing a table").map_err(io::Error::other)?;
    ordinate_io::write_table(output, table)
}

/// Writes the dissimilarities as a square matrix, with the ids along both edges, on the
/// caller's rayon pool.
pub fn write_distances(
    data: &PreparedDataset,
    output: impl Write,
    format: ordinate_io::MatrixFormat,
    context: &ExecutionContext,
) -> io::Result<()> {
    let triangle = data.compute_triangle(context).map_err(io::Error::other)?;
    ordinate_io::write_matrix(output, data.ids(), &triangle, format)
}

/// Returns the format of dissimilarities that the extension of `path` implies.
pub fn select_matrix_format(path: &std::path::Path) -> ordinate_io::MatrixFormat {
    match path.extension() {
        Some(extension) if extension.eq_ignore_ascii_case("tsv") => ordinate_io::MatrixFormat::Tsv,
        _ => ordinate_io::MatrixFormat::Csv,
    }
}
