//! The memory and the linear algebra workspace that a job needs.

use std::fmt;

use ordinate_core::{ExecutionContext, MemoryShortage, pair_count};

/// The dimensions that determine the memory of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemSize {
    /// Memory grows with the square of this number of samples.
    SamplePairs(usize),
    /// Memory grows with the product of the numbers of samples and taxa.
    Cells(usize, usize),
    /// Memory grows with the product of the numbers of pairs of groups and taxa.
    Contrasts(usize, usize),
}

impl fmt::Display for ProblemSize {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SamplePairs(samples) => write!(formatter, "{samples} samples"),
            Self::Cells(samples, taxa) => write!(formatter, "{samples} samples × {taxa} taxa"),
            Self::Contrasts(pairs, taxa) => write!(formatter, "{pairs} contrasts × {taxa} taxa"),
        }
    }
}

impl ProblemSize {
    /// Fails if `operation` cannot allocate `bytes`.
    pub(crate) fn check_memory(
        self,
        operation: &'static str,
        bytes: u64,
        context: &ExecutionContext,
    ) -> Result<(), InsufficientMemory> {
        tracing::debug!("{operation} of {self} needs about {bytes} bytes");
        context.memory().check(bytes).map_err(|shortage| InsufficientMemory {
            operation,
            size: self,
            shortage,
        })
    }

    /// Fails if `operation` cannot allocate `bytes_per_pair` for each pair of samples.
    pub(crate) fn check_pair_memory(
        sample_count: usize,
        operation: &'static str,
        bytes_per_pair: u64,
        context: &ExecutionContext,
    ) -> Result<(), InsufficientMemory> {
        let bytes = bytes_per_pair * pair_count(sample_count) as u64;
        Self::SamplePairs(sample_count).check_memory(operation, bytes, context)
    }
}

/// An operation that exceeds the memory budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{operation} of {size} {shortage}")]
pub struct InsufficientMemory {
    /// The operation.
    pub operation: &'static str,
    /// The dimensions that cause it.
    pub size: ProblemSize,
    /// The request and the limit.
    pub shortage: MemoryShortage,
}

/// Runs `job` on the pool of `context`, after reserving the buffer that OpenBLAS needs.
pub(crate) fn run_with_linalg<T: Send, E: From<ordinate_linalg::Error> + Send>(
    context: &ExecutionContext,
    job: impl FnOnce() -> Result<T, E> + Send,
) -> Result<T, E> {
    context.install(|| {
        ordinate_linalg::reserve_workspace()?;
        job()
    })
}
