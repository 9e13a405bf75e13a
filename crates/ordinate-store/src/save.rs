//! Saving a result, and its fields and tables in memory.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use ordinate_analysis::AnalysisResult;
use ordinate_core::{ExecutionContext, Observer, Silent};
use serde_json::{Map, Value};

use crate::attachments::{Attachments, OutputFile};
use crate::error::{Error, Result};
use crate::format::{self, Contents, ResultTable};
use crate::header::FORMAT_VERSION;
use crate::layout::{ARCHIVE_FILE, Destination, RESULT_FILE, is_bare_name};
use crate::policy::OutputPolicy;
use crate::staging::{PendingResult, write_directory};

/// A result directory that has been written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Saved {
    /// The directory.
    pub path: PathBuf,
    /// The text of its `result.json`.
    pub json: String,
    /// The command of the result that was replaced, if there was one.
    pub replaced: Option<String>,
}

/// Writes `result` atomically. No byte depends on the destination or the thread count.
///
/// The command of `policy` is taken from `result`, and the sources of its data count as inputs.
/// An unfinished result is written although the job is cancelled: to the sibling directory
/// `DIRECTORY_unfinished` if the destination holds a finished one.
pub fn save(
    result: &AnalysisResult,
    mut attachments: Attachments,
    destination: &Destination,
    policy: &OutputPolicy,
    context: &ExecutionContext,
) -> Result<Saved> {
    let (command, is_finished, data) = (result.name(), result.is_finished(), result.data());
    let observer: &dyn Observer = if is_finished { context.observer() } else { &Silent };
    let policy = OutputPolicy { command: command.into(), ..policy.clone() };
    let policy = policy.with_origin(&data.source().origin);

    let mut extra_files = std::mem::take(&mut attachments.files);
    if let Some(file) =
        extra_files.iter().find(|f| !is_bare_name(&f.name) || f.name.starts_with('.'))
    {
        let message = "expected a file name without a directory or a leading period";
        return Err(Error::on_write(file.name.as_ref())(io::Error::new(
            ErrorKind::InvalidInput,
            message,
        )));
    }
    let Contents { mut fields, tables, mut files, archive, .. } =
        assemble_contents(result, attachments);
    files.append(&mut extra_files);
    files.push(OutputFile::new(ARCHIVE_FILE, |output| archive.write_to(output)));
    for table in tables {
        files
            .push(OutputFile::new(format!("{}.csv", table.name), |output| table.write_csv(output)));
    }
    let mut names = Vec::from_iter(files.iter().map(|file| &*file.name).chain([RESULT_FILE]));
    names.sort_unstable();
    fields.insert("files".into(), names.into());
    let json = format!("{:#}\n", Value::Object(fields));
    let mut files: Vec<OutputFile> = files;
    files.push(OutputFile::new(RESULT_FILE, |output| output.write_all(json.as_bytes())));

    let default_name = format!("{}_{command}", get_stem(data.name()));
    let pending = PendingResult { default_name, is_finished, files };
    let (path, replaced) =
        context.install(|| write_directory(pending, destination, &policy, observer))?;
    Ok(Saved { path, json, replaced })
}

/// Returns the fields that [`save`] writes to `result.json`, except `files`.
pub fn collect_fields(result: &AnalysisResult, attachments: &Attachments) -> Map<String, Value> {
    let attachments = Attachments {
        steps: attachments.steps.clone(),
        map_steps: attachments.map_steps.clone(),
        group_verdict: attachments.group_verdict.clone(),
        reason: attachments.reason.clone(),
        command_line: attachments.command_line.clone(),
        files: Vec::new(),
    };
    assemble_contents(result, attachments).fields
}

/// Returns the tables that [`save`] writes as CSV files.
pub fn collect_tables(result: &AnalysisResult) -> Vec<ResultTable> {
    let tables = assemble_contents(result, Attachments::default()).tables;
    tables.into_iter().map(|table| table.collect_columns()).collect()
}

fn assemble_contents<'a>(result: &'a AnalysisResult, attachments: Attachments<'a>) -> Contents<'a> {
    let mut contents = Contents::new(attachments);
    contents
        .set_field("format_version", FORMAT_VERSION)
        .set_field("version", env!("CARGO_PKG_VERSION"))
        .set_field("command", result.name())
        .set_field("finished", result.is_finished());
    format::store_result(result, &mut contents);
    contents
}

/// Returns the file name `name` without its extension and any `.gz`.
pub fn get_stem(name: &str) -> &str {
    let name = name.strip_suffix(".gz").unwrap_or(name);
    Path::new(name).file_stem().and_then(|stem| stem.to_str()).unwrap_or("data")
}
