//! Signals, progress and exceptions of a job.

use ordinate_bindings::{Error, Poll, ProgressReport, Result};
use pyo3::prelude::*;

/// Runs `job` without the GIL. An exception of a signal handler or of `progress` cancels it, and
/// is raised once it has stopped.
pub fn run_interruptibly<T: Send>(
    py: Python,
    progress: Option<Py<PyAny>>,
    job: impl FnOnce(Poll) -> Result<T> + Send,
) -> PyResult<T> {
    let mut exception = None;
    let mut poll = |report: Option<&ProgressReport>| {
        let notify = |py: Python| {
            py.check_signals()?;
            if let Some((progress, report)) = progress.as_ref().zip(report) {
                progress.call1(py, (&report.stage, report.fraction, report.stress))?;
            }
            Ok::<(), PyErr>(())
        };
        exception = Python::attach(notify).err();
        exception.is_none()
    };
    let outcome = py.detach(|| job(&mut poll));
    exception.map_or_else(|| outcome.map_err(convert_error), Err)
}

pub fn convert_error(Error { kind, argument, message }: Error) -> PyErr {
    Python::attach(|py| {
        let arguments = (format!("{kind:?}"), message, argument);
        let exception = py
            .import("ordinate._errors")
            .and_then(|errors| errors.call_method1("create_error", arguments));
        exception.map_or_else(|error| error, PyErr::from_value)
    })
}
