//! Why a result was not read or written.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use ordinate_core::{Cancelled, Diagnostic, MemoryShortage, Remedy, Setting};

/// The result of reading or writing.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a result was not read or written. [`Diagnostic`] gives the parameters that resolve it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{}", Cancelled)]
    Cancelled,
    #[error("cannot read {path}: {source}")]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot write {path}: {source}")]
    Write { path: PathBuf, source: io::Error },
    #[error(
        "{path} is not a result directory: it {}",
        if *exists { "has no result.json" } else { "does not exist" }
    )]
    NotAResult { path: PathBuf, exists: bool },
    #[error("{path} has format version {version}, which needs a later release of ordinate")]
    UnsupportedVersion { path: PathBuf, version: u32 },
    #[error("{path} holds a result of {command}, which needs a later release of ordinate")]
    UnknownCommand { path: PathBuf, command: String },
    #[error("{path} is damaged: {cause}")]
    Damaged { path: PathBuf, cause: String },
    #[error("reading {path} {shortage}")]
    Memory { path: PathBuf, shortage: MemoryShortage },
    #[error(transparent)]
    Analysis(ordinate_analysis::Error),
    #[error("{path} is a file; expected a directory for the result")]
    NotADirectory { path: PathBuf },
    #[error("{path} holds a result of {command}, which this run would replace")]
    DifferentCommand { path: PathBuf, command: String },
    #[error("writing {path} would replace {input}, which this run reads")]
    OverwritesInput { path: PathBuf, input: PathBuf },
    #[error("{path} is not part of an earlier result, and would be overwritten")]
    ForeignFile { path: PathBuf },
    #[error("{path} is part of a result, and would be overwritten")]
    ResultFile { path: PathBuf },
    #[error(
        "{path} is recorded as a source of a result that this run reads, and would be overwritten"
    )]
    RecordedSource { path: PathBuf },
}

impl Error {
    /// Whether the observer cancelled the job.
    pub fn is_cancelled(&self) -> bool {
        matches!(self, Self::Cancelled)
    }

    pub(crate) fn from_damage(path: impl Into<PathBuf>, cause: impl Display) -> Self {
        Self::Damaged { path: path.into(), cause: cause.to_string() }
    }

    /// Converts an error in the reconstruction of the data set stored at `path`.
    pub(crate) fn from_analysis(path: &Path, error: ordinate_analysis::Error) -> Self {
        use ordinate_analysis::Error::{Cancelled, Linalg, Memory};
        match error {
            Cancelled => Self::Cancelled,
            Memory(_) | Linalg(_) => Self::Analysis(error),
            _ => Self::from_damage(path, error),
        }
    }

    /// Returns the conversion of an error in writing `path`.
    pub(crate) fn on_write(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Write { path: path.into(), source }
    }
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl Diagnostic for Error {
    fn remedies(&self) -> Vec<Remedy> {
        let output = |form| Remedy::new("To write elsewhere", Setting::placeholder("output", form));
        match self {
            Self::Analysis(error) => error.remedies(),
            Self::DifferentCommand { .. } => {
                vec![output("DIR"), Remedy::new("To replace it", Setting::present("force"))]
            }
            Self::NotADirectory { .. } | Self::ForeignFile { .. } => vec![output("DIR")],
            Self::ResultFile { .. } | Self::RecordedSource { .. } => vec![output("FILE")],
            Self::OverwritesInput { .. } => vec![output("PATH")],
            _ => Vec::new(),
        }
    }
}
