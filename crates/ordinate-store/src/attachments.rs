//! The text and files that a caller adds to a result directory.

use std::io::{self, Write};

use serde::Deserialize;

/// The parts of a result directory that present the result. A sentence field is written only for
/// the kinds of result that have it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Attachments<'a> {
    /// The provenance of the data, as sentences.
    pub steps: Vec<String>,
    /// For nMDS, the postprocessing steps, as sentences.
    pub map_steps: Vec<String>,
    /// For nMDS, the conclusion of the group tests.
    pub group_verdict: Option<String>,
    /// For a scree analysis, the reason for the recommendation.
    pub reason: Option<String>,
    /// The shell command that repeats the run.
    pub command_line: Option<String>,
    /// Further files, such as figures.
    #[serde(skip)]
    pub files: Vec<OutputFile<'a>>,
}

impl<'a> Attachments<'a> {
    /// Adds the file `name`; see [`OutputFile::new`].
    pub fn add_file(
        &mut self,
        name: impl Into<String>,
        render: impl FnOnce(&mut dyn Write) -> io::Result<()> + Send + 'a,
    ) -> &mut Self {
        self.files.push(OutputFile::new(name, render));
        self
    }
}

type Render<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + Send + 'a>;

/// A file of a result that is not yet written.
pub struct OutputFile<'a> {
    /// Its name, without a directory.
    pub name: String,
    pub(crate) render: Render<'a>,
}

impl<'a> OutputFile<'a> {
    /// Creates a file whose content `render` writes, to a buffered writer that fails once the job
    /// is cancelled. The files of a result are rendered in parallel.
    pub fn new(
        name: impl Into<String>,
        render: impl FnOnce(&mut dyn Write) -> io::Result<()> + Send + 'a,
    ) -> Self {
        Self { name: name.into(), render: Box::new(render) }
    }
}
