//! Delayed cancellation, during which a search completes its best configuration.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use ordinate_core::Observer;

/// Reports cancellation from `duration` after it first sees `observer` do so.
pub(crate) struct GracePeriod<'a> {
    observer: &'a dyn Observer,
    duration: Duration,
    start_time: OnceLock<Instant>,
}

impl<'a> GracePeriod<'a> {
    pub fn new(observer: &'a dyn Observer, duration: Duration) -> Self {
        Self { observer, duration, start_time: OnceLock::new() }
    }
}

impl Observer for GracePeriod<'_> {
    fn cancelled(&self) -> bool {
        self.observer.cancelled()
            && self.start_time.get_or_init(Instant::now).elapsed() >= self.duration
    }
}
