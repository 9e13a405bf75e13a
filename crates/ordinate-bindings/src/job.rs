//! Running a job on a pool of its own, while the host's thread polls for interrupts.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ordinate::{ExecutionContext, MemoryBudget, Observer, Progress};

use crate::definition::SessionArgs;
use crate::{Error, ErrorKind, Result};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// The size of a main thread's stack, on which the CLI runs the same code.
const STACK_BYTES: usize = 8 << 20;

/// The latest progress of a job.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProgressReport {
    /// The name of the stage.
    pub stage: String,
    /// The completed fraction of the stage, from 0 to 1.
    pub fraction: f64,
    /// The lowest stress so far.
    pub stress: Option<f64>,
}

/// Called on the calling thread every 50 ms of a job. It returns false to cancel the job, and is
/// then not called again.
pub type Poll<'a> = &'a mut dyn FnMut(Option<&ProgressReport>) -> bool;

#[derive(Default)]
struct JobState {
    is_cancelled: AtomicBool,
    report: Mutex<Option<ProgressReport>>,
}

impl Observer for JobState {
    fn progress(&self, Progress { stage, fraction, stress }: Progress<'_>) {
        // Workers never wait: a dropped report is soon followed by another.
        if let Ok(mut report) = self.report.try_lock() {
            let report = report.get_or_insert_default();
            stage.clone_into(&mut report.stage);
            (report.fraction, report.stress) = (fraction, stress);
        }
    }

    fn cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}

/// Runs `job` on a new pool, since rayon's global pool deadlocks in a forked process.
pub(crate) fn run_job<T: Send>(
    resources: &SessionArgs,
    poll: Poll,
    job: impl FnOnce(&ExecutionContext) -> Result<T> + Send,
) -> Result<T> {
    let get_slurm_count = || std::env::var("SLURM_CPUS_PER_TASK").ok()?.trim().parse().ok();
    let thread_count: u16 = resources.threads.or_else(get_slurm_count).unwrap_or(0);
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(thread_count.into())
        .stack_size(STACK_BYTES)
        .build();
    let pool = Arc::new(pool.map_err(|error| {
        Error::new(ErrorKind::Internal, format!("cannot start the threads: {error}"))
            .with_argument("threads")
    })?);
    let state = JobState::default();
    let memory = resources.max_memory.map_or_default(|size| MemoryBudget::with_limit(size.0));
    let context = &ExecutionContext::new(&state).with_memory(memory).with_pool(pool.clone());
    let (sender, receiver) = mpsc::channel();
    let outcome = pool.in_place_scope(|scope| {
        scope.spawn(move |_| _ = sender.send(catch_panic(|| job(context))));
        loop {
            match receiver.recv_timeout(POLL_INTERVAL) {
                Err(RecvTimeoutError::Timeout) if state.cancelled() => {}
                Err(RecvTimeoutError::Timeout) => {
                    let report = state.report.lock().ok().and_then(|report| report.clone());
                    state.is_cancelled.store(!poll(report.as_ref()), Ordering::Relaxed);
                }
                outcome => return outcome.expect("the job sends its outcome"),
            }
        }
    });
    if state.cancelled() { Err(Error::new(ErrorKind::Interrupted, "interrupted")) } else { outcome }
}

pub(crate) fn catch_panic<T>(job: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|payload| {
        let text = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(payload.downcast_ref::<&str>().copied());
        Err(Error::new(ErrorKind::Internal, format!("internal error: {}", text.unwrap_or("panic"))))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let error =
            run_job::<()>(&SessionArgs::default(), &mut |_| true, |_| panic!("index {}", 7))
                .unwrap_err();
        assert_eq!((error.kind, &*error.message), (ErrorKind::Internal, "internal error: index 7"));
    }

    #[test]
    fn the_host_receives_progress_and_cancels() {
        let mut poll =
            |report: Option<&ProgressReport>| report.is_none_or(|report| report.stage != "Waiting");
        let outcome = run_job(&SessionArgs::default(), &mut poll, |context| {
            while !context.observer().cancelled() {
                context.observer().progress(Progress {
                    stage: "Waiting",
                    fraction: 0.5,
                    stress: None,
                });
                std::thread::sleep(Duration::from_millis(1));
            }
            Ok(())
        });
        assert_eq!(outcome.unwrap_err().kind, ErrorKind::Interrupted);
    }
}
