//! Progress reports and cancellation.

/// The progress of a job.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress<'a> {
    /// The name of the stage.
    pub stage: &'a str,
    /// The estimated completed fraction of this stage, from 0 to 1.
    pub fraction: f64,
    /// The lowest stress so far, once there is a configuration.
    pub stress: Option<f64>,
}

/// Receives the progress of a job and may cancel it. Both methods are called often and from any thread.
pub trait Observer: Sync {
    /// Receives a progress report.
    fn progress(&self, _progress: Progress<'_>) {}

    /// Whether to stop as soon as possible.
    fn cancelled(&self) -> bool {
        false
    }
}

/// The observer that ignores progress and never cancels.
#[derive(Clone, Copy, Debug, Default)]
pub struct Silent;

impl Observer for Silent {}
