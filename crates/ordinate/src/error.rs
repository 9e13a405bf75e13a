//! The errors of reading, analysing, drawing and saving, as one type.

use ordinate_core::{Diagnostic, LimitSource, Remedy, Setting};

/// The result of a job.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job gave no result. [`Diagnostic`] gives the parameters that resolve it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read.
    #[error(transparent)]
    Read(#[from] ordinate_io::ReadError),
    /// The data do not suit the analysis.
    #[error(transparent)]
    Analysis(#[from] ordinate_analysis::Error),
    /// A figure could not be drawn.
    #[error(transparent)]
    Plot(#[from] ordinate_report::PlotError),
    /// A result directory could not be read or written.
    #[error(transparent)]
    Store(#[from] ordinate_store::Error),
    /// A tree could not be parsed.
    #[error("{name}: {cause}")]
    InvalidTree {
        /// The name of the source.
        name: String,
        /// The cause.
        cause: Box<ordinate_phylogeny::Error>,
    },
    /// A source is not of the required kind.
    #[error("{name} holds {found}; expected {expected}")]
    UnexpectedSource {
        /// The name of the source.
        name: String,
        /// What it holds.
        found: String,
        /// What was required.
        expected: &'static str,
    },
    /// Reading options were given for data that are not read from a file.
    #[error(
        "{name} is already read, as a result directory or in memory; reading options apply only to the original file"
    )]
    UnusedReadOptions {
        /// The name of the source.
        name: String,
    },
}

impl Error {
    /// Whether the job was cancelled.
    pub fn is_cancelled(&self) -> bool {
        use ordinate_analysis::Error::Cancelled;
        match self {
            Self::Read(error) => error.is_cancelled(),
            Self::Store(error) => error.is_cancelled(),
            Self::Analysis(error) | Self::Plot(ordinate_report::PlotError::Analysis(error)) => {
                *error == Cancelled
            }
            _ => false,
        }
    }

    /// The limit that the job exceeded, if it failed for lack of memory.
    pub fn exceeded_limit(&self) -> Option<LimitSource> {
        let shortage = match self {
            Self::Analysis(ordinate_analysis::Error::Memory(memory)) => memory.shortage,
            Self::Analysis(ordinate_analysis::Error::Phylogeny(
                ordinate_phylogeny::Error::Memory(shortage),
            )) => *shortage,
            Self::Store(ordinate_store::Error::Memory { shortage, .. }) => *shortage,
            Self::Read(error)
                if let ordinate_io::Problem::Memory { shortage, .. } = *error.problem =>
            {
                shortage
            }
            _ => return None,
        };
        Some(shortage.limit_source)
    }

    fn source_diagnostic(&self) -> Option<&dyn Diagnostic> {
        match self {
            Self::Read(error) => Some(error),
            Self::Analysis(error) => Some(error),
            Self::Plot(error) => Some(error),
            Self::Store(error) => Some(error),
            Self::InvalidTree { .. }
            | Self::UnexpectedSource { .. }
            | Self::UnusedReadOptions { .. } => None,
        }
    }
}

impl Diagnostic for Error {
    fn parameter(&self) -> Option<&'static str> {
        self.source_diagnostic()?.parameter()
    }

    fn remedies(&self) -> Vec<Remedy> {
        let mut remedies = self.source_diagnostic().map(Diagnostic::remedies).unwrap_or_default();
        if self.exceeded_limit() == Some(LimitSource::Explicit) {
            remedies.push(Remedy::new(
                "To raise the limit",
                Setting::placeholder("max_memory", "SIZE"),
            ));
        }
        remedies
    }
}
