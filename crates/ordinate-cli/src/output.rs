//! Writing the outcome of a command to its files and to the terminal.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{ArgMatches, FromArgMatches};
use ordinate::{
    AnalysisResult, Destination, Drawing, ExecutionContext, FigureFormat, LayerFits, OutputPolicy,
    PreparedDataset, ReportOptions, SaveOptions, TextOptions,
};
use ordinate_command::Outcome;

use crate::definition::{DirectoryArgs, FigureArgs, GlobalArgs, OutputKind};
use crate::error::{Error, Result};
use crate::flags::{format_diagnostic, format_flag};
use crate::interrupt::Interrupts;

/// The validated output flags of a run.
pub struct Output<'a> {
    arguments: &'a ArgMatches,
    global: &'a GlobalArgs,
    policy: OutputPolicy,
    command_line: String,
    /// The value of `-o`.
    path: Option<&'a Path>,
}

/// Writes the content of one file.
type WriteContent<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

impl<'a> Output<'a> {
    /// Checks that the run may write where `-o` says, before any work is done.
    pub fn new(
        arguments: &'a ArgMatches,
        global: &'a GlobalArgs,
        policy: OutputPolicy,
        command_line: String,
    ) -> Result<Self> {
        let path = arguments.get_one::<PathBuf>("output").map(PathBuf::as_path);
        let mut output = Self { arguments, global, policy, command_line, path };
        match (OutputKind::from_command(&output.policy.command), output.file_path()) {
            (OutputKind::Directory, _) => {
                output.policy.force = output.parse::<DirectoryArgs>().force;
                output.policy.check_directory(&output.destination(), &["methods.txt"])?;
            }
            (OutputKind::Page, Some(path)) if !has_extension(path, &["html", "htm"]) => {
                let message =
                    format!("-o: expected a name that ends in .html, found {}", path.display());
                return Err(Error::Usage(message));
            }
            (kind, path) => {
                if kind == OutputKind::Figure {
                    output.choose_figure_format()?;
                    output.check_values_path()?;
                }
                path.into_iter().try_for_each(|path| output.policy.check_file(path))?;
            }
        }
        Ok(output)
    }

    fn parse<T: FromArgMatches>(&self) -> T {
        T::from_arg_matches(self.arguments).expect("the command has the flags of its output kind")
    }

    fn file_path(&self) -> Option<&'a Path> {
        self.path.filter(|path| path.as_os_str() != "-")
    }

    fn destination(&self) -> Destination {
        self.path.map_or(Destination::NewIn(PathBuf::new()), Destination::from)
    }

    /// The extension must agree with the content, so that a typo cannot replace a table by a figure.
    fn choose_figure_format(&self) -> Result<FigureFormat> {
        let requested = self.parse::<FigureArgs>().format;
        let Some(path) = self.file_path() else { return Ok(requested.unwrap_or_default()) };
        let name = path.display();
        match (FigureFormat::from_path(path), requested) {
            (Some(format), Some(requested)) if format != requested => Err(Error::Usage(format!(
                "--format {} does not match the name {name}",
                requested.extension()
            ))),
            (Some(format), _) => Ok(format),
            (None, _) => Err(Error::Usage(format!(
                "-o: expected a name that ends in .svg, .png or .pdf, or - for standard output, found {name}"
            ))),
        }
    }

    fn check_values_path(&self) -> Result<()> {
        match self.parse::<FigureArgs>().values {
            Some(path) if !has_extension(&path, &["csv"]) => Err(Error::Usage(format!(
                "--values: expected a name that ends in .csv, found {}",
                path.display()
            ))),
            Some(path) => Ok(self.policy.check_file(&path)?),
            None => Ok(()),
        }
    }

    /// Writes the table of a figure's surfaces or regions to the file of `--values`, if it is given.
    fn write_values(
        &self,
        fits: &LayerFits,
        context: &ExecutionContext,
        interrupts: &Interrupts,
    ) -> Result<()> {
        let Some(path) = self.parse::<FigureArgs>().values else { return Ok(()) };
        let [(_, table)] = &fits.tables[..] else {
            return Err(Error::Usage(
                "--values: expected a figure with either --surface or --regions".into(),
            ));
        };
        let write: WriteContent = &|output| ordinate::write_columns(table, output);
        self.write_path(&path, write, context, interrupts)
    }

    fn text_options(&self) -> TextOptions<'static> {
        TextOptions { format_setting: &format_flag, verbose: self.global.verbose > 0 }
    }

    fn report_options(&self, html: bool) -> ReportOptions<'_> {
        ReportOptions { command_line: Some(&self.command_line), html, format_setting: &format_flag }
    }

    /// Prints a message on standard error, unless `--quiet` is given.
    fn print_message(&self, message: &str) {
        if !self.global.quiet {
            let _ = writeln!(io::stderr(), "{message}");
        }
    }

    pub fn write(
        &self,
        outcome: Outcome,
        context: &ExecutionContext,
        interrupts: &Interrupts,
    ) -> Result<()> {
        let write_file = |default_name, write: WriteContent| {
            self.write_file(default_name, write, context, interrupts)
        };
        let print_provenance = |data: &PreparedDataset| {
            self.print_message(
                ordinate::summarize_data(data, &self.text_options()).to_string().trim_end(),
            );
        };
        match outcome {
            Outcome::Analysis(result) => self.write_directory(&result, context, interrupts),
            Outcome::Table(data) => {
                print_provenance(&data);
                write_file(None, &|output| ordinate::write_table(&data, output))
            }
            Outcome::Distances(data) => {
                print_provenance(&data);
                let format =
                    self.file_path().map(ordinate::select_matrix_format).unwrap_or_default();
                write_file(None, &|output| {
                    ordinate::write_distances(&data, output, format, context)
                })
            }
            Outcome::Report(results) => {
                let results =
                    Vec::from_iter(results.iter().map(|(name, result)| (name.as_str(), result)));
                let options = ReportOptions { command_line: None, ..self.report_options(true) };
                let write: WriteContent =
                    &|output| ordinate::render_combined_report(&results, &options, output);
                write_file(Some(("report".into(), "html")), write)
            }
            Outcome::Figure(Drawing { figure, notes, fits }, kind) => {
                let format = self.choose_figure_format()?;
                let bytes = format
                    .encode(&figure, self.parse::<FigureArgs>().dpi)
                    .map_err(ordinate::Error::from)?;
                self.write_values(&fits, context, interrupts)?;
                notes.iter().for_each(|note| self.print_message(&format_diagnostic(note)));
                let missing_glyphs: String =
                    figure.find_missing_glyphs().into_iter().take(10).collect();
                if format != FigureFormat::Svg && !missing_glyphs.is_empty() {
                    self.print_message(&format!(
                        "The bundled font lacks some characters ({missing_glyphs}). SVG keeps them, for the viewer's fonts."
                    ));
                }
                let stem = format!("{}_{kind}", self.get_result_name());
                write_file(Some((stem, format.extension())), &|output| output.write_all(&bytes))
            }
        }
    }

    /// The name of the first result directory that the run reads.
    fn get_result_name(&self) -> String {
        let directory =
            self.policy.inputs.iter().find_map(|path| ordinate::store::get_directory_path(path));
        let directory = directory.and_then(|path| path.canonicalize().ok()).unwrap_or_default();
        directory.file_name().unwrap_or_default().to_string_lossy().into()
    }

    fn write_directory(
        &self,
        result: &AnalysisResult,
        context: &ExecutionContext,
        interrupts: &Interrupts,
    ) -> Result<()> {
        let DirectoryArgs { json, no_report, .. } = self.parse();
        let options =
            SaveOptions { policy: self.policy.clone(), report: self.report_options(!no_report) };
        let saved = interrupts
            .protect_write(|| ordinate::save(result, &self.destination(), &options, context))?;
        tracing::debug!("saved the result");
        let text = if json {
            saved.json
        } else {
            ordinate::summarize(result, &self.text_options()).to_string()
        };
        let printed = io::stdout().write_all(text.as_bytes());
        let replaced =
            saved.replaced.map(|command| format!(" (replaced the earlier result of {command})"));
        self.print_message(&format!(
            "\nResult directory: {}{}",
            saved.path.display(),
            replaced.unwrap_or_default()
        ));
        if result.is_finished() { Ok(printed?) } else { Err(Error::Unfinished) }
    }

    /// Writes to the file of `-o`, else to a new file with the stem and extension of
    /// `default_name`, else to standard output.
    fn write_file(
        &self,
        default_name: Option<(String, &str)>,
        write: WriteContent,
        context: &ExecutionContext,
        interrupts: &Interrupts,
    ) -> Result<()> {
        match (self.file_path(), default_name.filter(|_| self.path.is_none())) {
            (Some(path), _) => self.write_path(path, write, context, interrupts),
            (None, Some((stem, extension))) => {
                let write =
                    || ordinate::store::claim_file(stem.as_ref(), extension, context, write);
                let path = interrupts.protect_write(write)?;
                self.print_message(&format!("Output file: {}", path.display()));
                Ok(())
            }
            (None, None) => Ok(write(&mut io::stdout().lock())?),
        }
    }

    fn write_path(
        &self,
        path: &Path,
        write: WriteContent,
        context: &ExecutionContext,
        interrupts: &Interrupts,
    ) -> Result<()> {
        let write = || ordinate::store::write_file(path, &self.policy, context, write);
        // A device or a pipe may block, and has no partial file to remove.
        if path.exists() && !path.is_file() {
            return Ok(write().map(drop)?);
        }
        let replaced =
            if interrupts.protect_write(write)? { " (replaced the earlier file)" } else { "" };
        self.print_message(&format!("Output file: {}{replaced}", path.display()));
        Ok(())
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|e| found.eq_ignore_ascii_case(e)))
}
