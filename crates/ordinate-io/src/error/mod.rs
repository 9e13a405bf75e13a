//! The errors of reading.

mod detail;
mod problem;
mod remedies;

pub use detail::*;
use ordinate_core::{Diagnostic, Remedy};
pub use problem::Problem;

pub(crate) type Result<T, E = Problem> = std::result::Result<T, E>;

/// A file that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct ReadError {
    /// The file as the caller named it.
    pub file: String,
    /// The cause.
    pub problem: Box<Problem>,
    pub(crate) remedies: Vec<Remedy>,
}

impl ReadError {
    pub(crate) fn new(file: &str, problem: Problem) -> Self {
        Self { file: file.to_owned(), remedies: problem.remedies(), problem: problem.into() }
    }

    /// Creates the error of a metadata or coordinate file, to which no read option applies.
    pub(crate) fn for_auxiliary_file(file: &str, problem: Problem) -> Self {
        let mut error = Self::new(file, problem);
        if !matches!(*error.problem, Problem::UnmatchedSamples { .. } | Problem::JoinWithoutIds) {
            error.remedies.clear();
        }
        error
    }

    /// Whether reading stopped because the observer requested cancellation.
    pub fn is_cancelled(&self) -> bool {
        matches!(*self.problem, Problem::Cancelled(_))
    }
}

/// The remedies are those of the [`Problem`], verified by reading the file with each of them.
impl Diagnostic for ReadError {
    fn parameter(&self) -> Option<&'static str> {
        self.problem.parameter()
    }

    fn remedies(&self) -> Vec<Remedy> {
        self.remedies.clone()
    }
}
