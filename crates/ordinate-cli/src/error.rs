//! The program's errors.

use std::io::{self, ErrorKind};

use crate::flags::{format_diagnostic, replace_control_characters};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Command(Box<ordinate_command::Error>),
    #[error("{0}")]
    Usage(String),
    #[error("interrupted")]
    Interrupted,
    #[error(
        "interrupted. The best configuration so far is saved, marked as unfinished; to continue, \
         repeat the command with --start and its result directory"
    )]
    Unfinished,
    #[error("cannot start the threads: {0}\n  To use fewer: --threads N")]
    ThreadPool(#[from] rayon::ThreadPoolBuildError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<ordinate_command::Error> for Error {
    fn from(error: ordinate_command::Error) -> Self {
        Self::Command(Box::new(error))
    }
}

impl From<ordinate::Error> for Error {
    fn from(error: ordinate::Error) -> Self {
        Self::Command(Box::new(error.into()))
    }
}

impl From<ordinate::store::Error> for Error {
    fn from(error: ordinate::store::Error) -> Self {
        Self::Command(Box::new(error.into()))
    }
}

impl Error {
    pub fn exit_status(&self) -> u8 {
        if matches!(self, Self::Usage(_))
            || matches!(self, Self::Command(error) if matches!(**error, ordinate_command::Error::Usage(_)))
        {
            2
        } else {
            1
        }
    }

    pub fn is_broken_pipe(&self) -> bool {
        let cause = match self {
            Self::Io(cause) => cause,
            Self::Command(error)
                if let ordinate::Error::Store(ordinate::store::Error::Write { source, .. }) =
                    error.cause() =>
            {
                source
            }
            _ => return false,
        };
        cause.kind() == ErrorKind::BrokenPipe
    }

    pub fn format_message(&self) -> String {
        match self {
            Self::Command(error) => format_diagnostic(&**error),
            error => replace_control_characters(&error.to_string()),
        }
    }
}
