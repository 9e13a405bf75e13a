use ordinate_core::{Cancelled, Diagnostic, Observer};

/// The cause of a failed decomposition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A matrix element is NaN or infinite.
    #[error("the matrix contains NaN or infinite values; expected finite values")]
    NotFinite,
    /// The iteration limit was reached.
    #[error("the matrix decomposition did not converge")]
    NoConvergence,
    /// The resource limits of the process leave no address space for OpenBLAS's buffer.
    #[error(
        "linear algebra needs a workspace of {} MB, which exceeds the memory available under the \
         address space limit (ulimit -v or -d)",
        required_bytes.div_ceil(1_000_000)
    )]
    InsufficientAddressSpace {
        /// The size of one buffer.
        required_bytes: usize,
    },
    /// The observer requested cancellation.
    #[error("{Cancelled}")]
    Cancelled,
}

impl Diagnostic for Error {}

pub(crate) fn check_cancelled(observer: &dyn Observer) -> Result<(), Error> {
    if observer.cancelled() { Err(Error::Cancelled) } else { Ok(()) }
}

impl From<ordinate_core::PassError> for Error {
    fn from(error: ordinate_core::PassError) -> Self {
        match error {
            ordinate_core::PassError::Cancelled => Self::Cancelled,
            ordinate_core::PassError::NotFinite => Self::NotFinite,
        }
    }
}
