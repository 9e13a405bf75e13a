//! Errors whose messages name arguments in the host's syntax.

use std::fmt::Display;

use ordinate::Diagnostic;

use crate::Language;

/// The result of a call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call gave no output.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// The category, which determines the host's exception class.
    pub kind: ErrorKind,
    /// The argument at fault, as the host spells it, if it is known.
    pub argument: Option<String>,
    /// The complete message, with the argument and any remedies.
    pub message: String,
}

/// The category of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// An argument is invalid, whatever the data.
    Argument,
    /// The data do not suit the analysis.
    Data,
    /// A file or result directory could not be read or written.
    File,
    /// The job needs more memory than is available.
    Memory,
    /// The host cancelled the job.
    Interrupted,
    /// A panic, or a failure to start threads.
    Internal,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, argument: None, message: message.to_string() }
    }

    pub(crate) fn invalid_argument(argument: &str, message: impl Display) -> Self {
        Self::new(ErrorKind::Argument, message).with_argument(argument)
    }

    pub(crate) fn with_argument(self, argument: &str) -> Self {
        let message = format!("`{argument}`: {}", self.message);
        Self { argument: Some(argument.into()), message, ..self }
    }

    pub(crate) fn from_command(
        error: impl Into<ordinate_command::Error>,
        language: Language,
    ) -> Self {
        let error = error.into();
        let kind = match error.cause() {
            cause if cause.is_cancelled() => ErrorKind::Interrupted,
            cause if cause.exceeded_limit().is_some() => ErrorKind::Memory,
            _ if matches!(error, ordinate_command::Error::Usage(_)) => ErrorKind::Argument,
            ordinate::Error::Read(_) | ordinate::Error::Store(_) => ErrorKind::File,
            _ => ErrorKind::Data,
        };
        let argument = error.parameter().map(|parameter| language.format_name(parameter));
        Self { kind, argument, message: error.render(&|setting| language.format_setting(setting)) }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::File, error)
    }
}
