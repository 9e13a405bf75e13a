//! Saving and loading outputs, as files and as bytes.

use std::fs;
use std::path::{Path, PathBuf};

use ordinate::store::{Attachments, write_file};
use ordinate::{
    ExecutionContext, FigureFormat, OutputPolicy, ReportOptions, ResultDirectory, SaveOptions,
    Setting,
};
use ordinate_command::Outcome;

use crate::definition::SessionArgs;
use crate::job::run_job;
use crate::output::Dependencies;
use crate::{Error, ErrorKind, Language, Output, OutputKind, Poll, Result};

/// The files from which a result is loaded.
const FIELDS_FILE: &str = "result.json";
const ARCHIVE_FILE: &str = "stored.zip";

/// The options of [`Output::save`].
#[derive(Clone, Copy, Debug, Default)]
pub struct SaveSettings {
    /// Whether the result of another command may be replaced.
    pub force: bool,
    /// Whether to omit `report.html` from a result directory.
    pub no_report: bool,
    /// The resolution of a PNG.
    pub dpi: Option<f64>,
}

impl Output {
    /// Writes an analysis as a result directory, a table or dissimilarities as CSV, a report as
    /// HTML, or a figure in the format of its extension. Nothing that was read is replaced.
    /// Returns the path that was written.
    pub fn save(&self, path: &Path, settings: SaveSettings, poll: Poll) -> Result<PathBuf> {
        let policy = self.create_policy().with_force(settings.force);
        // The extension must agree with the content, so that a typo cannot replace a table by a figure.
        let report_extension = |expected: &str| {
            Error::invalid_argument(
                "path",
                format!("expected a name that ends in {expected}, found {}", path.display()),
            )
        };
        let bytes = match self.outcome() {
            Outcome::Analysis(result) => {
                return run_job(&SessionArgs::default(), poll, |context| {
                    self.check_unmodified()?;
                    let format_setting = &|setting: &Setting| self.format_setting(setting);
                    let report = ReportOptions {
                        command_line: None,
                        html: !settings.no_report,
                        format_setting,
                    };
                    let saved = ordinate::save(
                        result,
                        &path.into(),
                        &SaveOptions { policy, report },
                        context,
                    );
                    saved.map(|saved| saved.path).map_err(|error| self.convert_error(error))
                });
            }
            Outcome::Table(_) | Outcome::Distances(_) => return self.save_data(path, poll),
            Outcome::Figure(..) => {
                let format = FigureFormat::from_path(path)
                    .ok_or_else(|| report_extension(".svg, .png or .pdf"))?;
                self.render_figure(format, settings.dpi)?
            }
            Outcome::Report(_) => {
                match path.extension().map(|extension| extension.to_ascii_lowercase()) {
                    Some(extension) if extension == "html" || extension == "htm" => {
                        self.render_html()?.into()
                    }
                    _ => return Err(report_extension(".html")),
                }
            }
        };
        let written = write_file(path, &policy, &ExecutionContext::default(), |output| {
            output.write_all(&bytes)
        });
        written.map(|_| path.into()).map_err(|error| self.convert_error(error))
    }

    /// Writes the table or the dissimilarities of [`Self::data`] as delimited text.
    pub fn save_data(&self, path: &Path, poll: Poll) -> Result<PathBuf> {
        run_job(&SessionArgs::default(), poll, |context| {
            self.check_unmodified()?;
            let data = self.data().ok_or_else(|| self.report_unexpected("data"))?;
            let is_distances = self.kind() == OutputKind::Distances || data.taxon_count().is_none();
            let written = write_file(path, &self.create_policy(), context, |output| {
                if is_distances {
                    ordinate::write_distances(
                        data,
                        output,
                        ordinate::select_matrix_format(path),
                        context,
                    )
                } else {
                    ordinate::write_table(data, output)
                }
            });
            written.map(|_| path.into()).map_err(|error| self.convert_error(error))
        })
    }

    fn create_policy(&self) -> OutputPolicy {
        let Dependencies { paths, continued, .. } = self.dependencies();
        let policy = OutputPolicy { continued: continued.clone(), ..OutputPolicy::default() }
            .with_inputs(paths);
        match self.data() {
            Some(data) => policy.with_origin(&data.source().origin),
            None => policy,
        }
    }

    /// Loads a result directory.
    pub fn load(path: &Path, language: Language, poll: Poll) -> Result<Self> {
        let dependencies =
            Dependencies { paths: vec![std::path::absolute(path)?], ..Dependencies::default() };
        Self::load_with(path, dependencies, language, poll)
    }

    fn load_with(
        path: &Path,
        dependencies: Dependencies,
        language: Language,
        poll: Poll,
    ) -> Result<Self> {
        run_job(&SessionArgs::default(), poll, |context| {
            let result = ResultDirectory::open(path).and_then(|directory| directory.load(context));
            let result = result.map_err(|error| Error::from_command(error, language))?;
            Ok(Self::new(Outcome::Analysis(result), dependencies, language))
        })
    }

    /// Encodes an analysis for [`Self::deserialize`]: one line of JSON, and then its archive.
    pub fn serialize(&self) -> Result<Vec<u8>> {
        self.run(|context| {
            self.check_unmodified()?;
            let (result, directory) = (self.require_result()?, tempfile::tempdir()?);
            let (destination, policy) =
                (directory.path().join("result").into(), OutputPolicy::default());
            let saved = ordinate::store::save(
                result,
                Attachments::default(),
                &destination,
                &policy,
                context,
            );
            let saved = saved.map_err(|error| self.convert_error(error))?;
            let mut bytes = serde_json::to_vec(&(self.dependencies(), saved.json))
                .map_err(std::io::Error::from)?;
            bytes.push(b'\n');
            bytes.extend(fs::read(saved.path.join(ARCHIVE_FILE))?);
            Ok(bytes)
        })
    }

    /// Decodes the bytes of [`Self::serialize`].
    pub fn deserialize(bytes: &[u8], language: Language) -> Result<Self> {
        let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
        let (dependencies, fields): (Dependencies, String) =
            serde_json::from_slice(parts.next().unwrap_or_default()).map_err(|error| {
                Error::new(ErrorKind::Data, format!("not a serialized result: {error}"))
            })?;
        let directory = tempfile::tempdir()?;
        fs::write(directory.path().join(FIELDS_FILE), fields)?;
        fs::write(directory.path().join(ARCHIVE_FILE), parts.next().unwrap_or_default())?;
        Self::load_with(directory.path(), dependencies, language, &mut |_| true)
    }
}
