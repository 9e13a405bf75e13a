//! Progress and interrupts, on R's thread, while a job runs on other threads.

use ordinate_bindings::{Poll, ProgressReport};
use savvy::{FunctionArgs, FunctionSexp};

unsafe extern "C" {
    fn R_CheckUserInterrupt();
}

/// Replaces the hook that savvy installs for one call, which would call R from a worker thread.
/// The message of a panic reaches R in the error.
pub fn silence_panic_hook() {
    std::panic::set_hook(Box::new(|_| {}));
}

/// Runs `job`, passing its progress to the R function `on_poll`. An interrupt or an R error cancels
/// the job, and R's unwinding resumes once the job has stopped.
pub fn run_with_polling<T>(
    on_poll: &FunctionSexp,
    job: impl FnOnce(Poll) -> T,
) -> savvy::Result<T> {
    silence_panic_hook();
    let mut status = Ok(());
    let outcome = job(&mut |report| {
        status = poll_once(on_poll, report);
        status.is_ok()
    });
    status.map(|()| outcome)
}

fn poll_once(on_poll: &FunctionSexp, report: Option<&ProgressReport>) -> savvy::Result<()> {
    // SAFETY: this is R's thread, and `unwind_protect` turns R's long jump into an error.
    unsafe {
        savvy::unwind_protect(|| {
            R_CheckUserInterrupt();
            savvy::sexp::null::null()
        })?;
    }
    if let Some(ProgressReport { stage, fraction, stress }) = report {
        let mut arguments = FunctionArgs::new();
        arguments.add("stage", savvy::OwnedStringSexp::try_from_scalar(stage)?)?;
        arguments.add("fraction", *fraction)?;
        arguments.add("stress", stress.unwrap_or(f64::NAN))?;
        on_poll.call(arguments)?;
    }
    Ok(())
}
