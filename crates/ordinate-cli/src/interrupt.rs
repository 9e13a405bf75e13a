//! Ctrl-C and SIGTERM: in any stage they give exit status 1 and leave no partial file.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};

/// Tools such as `timeout` send one signal twice within this interval.
const DUPLICATE_SIGNAL_INTERVAL: Duration = Duration::from_millis(500);
/// The handler only sets flags and prints one line.
const HANDLER_STACK_BYTES: usize = 64 << 10;

/// The state of the signal handler.
#[derive(Clone)]
pub struct Interrupts(Arc<State>);

struct State {
    /// Whether the command returns its best result so far when it is cancelled.
    has_partial_result: bool,
    has_progress: AtomicBool,
    is_requested: AtomicBool,
    /// Whether files are being written, whose writer removes them when it is cancelled.
    is_writing: Mutex<bool>,
}

impl Interrupts {
    /// Handles the signals. The process exits at once, unless it is writing files or, with
    /// `has_partial_result`, has begun its search: then the job is cancelled. A second Ctrl-C
    /// ends the search at once.
    pub fn install(has_partial_result: bool) -> io::Result<Self> {
        let (has_progress, is_requested, is_writing) = Default::default();
        let state = Arc::new(State { has_partial_result, has_progress, is_requested, is_writing });
        let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
        let interrupts = Self(Arc::clone(&state));
        std::thread::Builder::new().stack_size(HANDLER_STACK_BYTES).spawn(move || {
            let mut first_time = None;
            for signal in signals.forever() {
                state.is_requested.store(true, Ordering::Relaxed);
                let elapsed = first_time.get_or_insert_with(Instant::now).elapsed();
                let is_repeated = signal == SIGINT && elapsed > DUPLICATE_SIGNAL_INTERVAL;
                let is_searching =
                    state.has_partial_result && state.has_progress.load(Ordering::Relaxed);
                // The lock is held through the exit, so that no write begins meanwhile.
                let is_writing = state.is_writing.lock().unwrap_or_else(PoisonError::into_inner);
                if !*is_writing && (is_repeated || !is_searching) {
                    let _ = writeln!(io::stderr(), "error: interrupted");
                    signal_hook::low_level::exit(1);
                }
            }
        })?;
        Ok(interrupts)
    }

    /// Whether a signal has arrived.
    pub fn is_requested(&self) -> bool {
        self.0.is_requested.load(Ordering::Relaxed)
    }

    /// Records that the job has reported progress.
    pub fn note_progress(&self) {
        self.0.has_progress.store(true, Ordering::Relaxed);
    }

    /// Runs `write`, which must handle cancellation, without the process exiting meanwhile.
    pub fn protect_write<T>(&self, write: impl FnOnce() -> T) -> T {
        let set_writing =
            |value| *self.0.is_writing.lock().unwrap_or_else(PoisonError::into_inner) = value;
        set_writing(true);
        let outcome = write();
        // Nothing is left to save, so a later signal ends the process.
        self.0.has_progress.store(false, Ordering::Relaxed);
        set_writing(false);
        outcome
    }
}
