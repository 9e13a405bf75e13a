//! The process-wide state that the program owns: the trace and the thread pool.

use std::io;

use crate::definition::GlobalArgs;
use crate::error::Result;

pub fn start(global: &GlobalArgs) -> Result<()> {
    if global.verbose > 0 {
        tracing_subscriber::fmt()
            .with_max_level(if global.verbose > 1 {
                tracing::Level::TRACE
            } else {
                tracing::Level::DEBUG
            })
            .with_timer(tracing_subscriber::fmt::time::uptime())
            .with_target(false)
            .with_writer(io::stderr)
            .log_internal_errors(false)
            .init();
    }
    let slurm_count = || std::env::var("SLURM_CPUS_PER_TASK").ok()?.trim().parse().ok();
    let thread_count: u16 = global.threads.or_else(slurm_count).unwrap_or(0);
    // With the main thread among the workers, a parallel step starts without waking another.
    rayon::ThreadPoolBuilder::new()
        .use_current_thread()
        .num_threads(thread_count.into())
        .build_global()?;
    tracing::debug!("running on {} threads", rayon::current_num_threads());
    Ok(())
}
