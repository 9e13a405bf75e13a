//! The resources of one job.

use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{MemoryBudget, Observer, Silent};

/// The observer requested cancellation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("interrupted before there was a result")]
pub struct Cancelled;

/// The thread pool, memory budget and observer of a job. No result depends on any of them.
///
/// ```
/// use ordinate_core::{ExecutionContext, MemoryBudget, Silent};
///
/// let context = ExecutionContext::new(&Silent)
///     .with_memory(MemoryBudget::with_limit(8_000_000_000))
///     .with_thread_count(3)?;
/// assert_eq!(context.install(rayon::current_num_threads), 3);
/// # Ok::<(), rayon::ThreadPoolBuildError>(())
/// ```
#[derive(Clone)]
pub struct ExecutionContext<'a> {
    pool: Option<Arc<ThreadPool>>,
    memory: MemoryBudget,
    observer: &'a dyn Observer,
}

impl Default for ExecutionContext<'_> {
    fn default() -> Self {
        Self::new(&Silent)
    }
}

impl<'a> ExecutionContext<'a> {
    /// Creates a context with the system's memory limits and no pool of its own.
    pub fn new(observer: &'a dyn Observer) -> Self {
        Self { pool: None, memory: MemoryBudget::default(), observer }
    }

    /// Runs jobs on `pool`.
    pub fn with_pool(self, pool: Arc<ThreadPool>) -> Self {
        Self { pool: Some(pool), ..self }
    }

    /// Runs jobs on a new pool of `thread_count` threads.
    pub fn with_thread_count(
        self,
        thread_count: usize,
    ) -> Result<Self, rayon::ThreadPoolBuildError> {
        Ok(self.with_pool(Arc::new(ThreadPoolBuilder::new().num_threads(thread_count).build()?)))
    }

    /// Replaces the memory budget.
    pub fn with_memory(self, memory: MemoryBudget) -> Self {
        Self { memory, ..self }
    }

    /// The memory budget.
    pub fn memory(&self) -> MemoryBudget {
        self.memory
    }

    /// The receiver of progress and source of cancellation.
    pub fn observer(&self) -> &'a dyn Observer {
        self.observer
    }

    /// Fails if the observer has requested cancellation.
    pub fn check_cancelled(&self) -> Result<(), Cancelled> {
        if self.observer.cancelled() { Err(Cancelled) } else { Ok(()) }
    }

    /// Runs `job` on the context's pool, else on the pool of the calling worker thread, else on a
    /// pool created for this call. rayon's global pool, which deadlocks after a fork, is not started.
    ///
    /// # Panics
    /// If the system cannot start one thread.
    pub fn install<T: Send>(&self, job: impl FnOnce() -> T + Send) -> T {
        match &self.pool {
            Some(pool) => pool.install(job),
            None if rayon::current_thread_index().is_some() => job(),
            None => ThreadPoolBuilder::new()
                .build()
                .or_else(|_| ThreadPoolBuilder::new().num_threads(1).build())
                .expect("the system can start one thread")
                .install(job),
        }
    }
}
