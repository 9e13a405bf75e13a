//! Configuration of OpenBLAS before its constructor runs, for executables only.
#![allow(unsafe_code)]

/// Prevents OpenBLAS from starting worker threads when the executable is loaded.
///
/// Those workers are never used by this crate. They consume CPU time at startup, and under an
/// address space limit they hang the process before or after `main`. Under such a limit the hook
/// also caps the number of malloc arenas.
///
/// Invoke the macro once, at module level in a binary crate. A library must not invoke it. It has
/// no effect outside Linux.
///
/// ```
/// ordinate_linalg::install_openblas_startup_hook!();
///
/// fn main() -> Result<(), ordinate_linalg::Error> {
///     ordinate_linalg::reserve_workspace()
/// }
/// ```
#[macro_export]
macro_rules! install_openblas_startup_hook {
    () => {
        // SAFETY: `.preinit_array` holds C function pointers, and this function needs no
        // initialization of the Rust runtime.
        #[cfg(target_os = "linux")]
        #[allow(unsafe_code)]
        #[used]
        #[unsafe(link_section = ".preinit_array")]
        static OPENBLAS_STARTUP_HOOK: extern "C" fn() = $crate::configure_openblas_at_startup;
    };
}

/// The function that [`install_openblas_startup_hook!`] installs. It runs before every constructor,
/// when `OPENBLAS_NUM_THREADS` cannot be set, because glibc initializes `environ` later.
#[cfg(target_os = "linux")]
#[doc(hidden)]
pub extern "C" fn configure_openblas_at_startup() {
    let limit_bytes = crate::buffers::get_address_limit();
    #[cfg(target_env = "gnu")]
    if let Some(limit_bytes) = limit_bytes {
        linux::limit_malloc_arenas(limit_bytes);
    }
    if crate::threading::openblas_get_parallel() != crate::threading::OPENMP_BUILD {
        linux::cache_single_processor();
    } else if limit_bytes.is_some() {
        linux::allocate_single_openmp_buffer();
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

    use crate::buffers::can_map_buffer;
    use crate::threading::{openblas_get_num_threads, openblas_set_num_threads};

    /// Makes OpenBLAS cache a processor count of 1, by querying it under a one-CPU affinity mask.
    pub fn cache_single_processor() {
        let Ok(original_mask) = sched_getaffinity(None) else { return };
        let mut single_cpu_mask = CpuSet::new();
        single_cpu_mask.set(sched_getcpu());
        if sched_setaffinity(None, &single_cpu_mask).is_ok() {
            openblas_get_num_threads();
            _ = sched_setaffinity(None, &original_mask);
        }
    }

    /// The OpenMP build starts no workers, but its constructor allocates a buffer for each
    /// processor unless a thread count is already set. Exits if not even one buffer fits.
    pub fn allocate_single_openmp_buffer() {
        if can_map_buffer() {
            // SAFETY: the process has one thread, and no BLAS call is in progress.
            return unsafe { openblas_set_num_threads(1) };
        }
        let message = "error: the address space limit (ulimit -v) is too low to load OpenBLAS\n";
        // SAFETY: `message` is valid for its length. `_exit` skips the destructors, whose
        // constructors have not run.
        unsafe {
            libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
            libc::_exit(1);
        }
    }

    /// glibc reserves 64 MiB for each thread's arena, which would leave no address space for the
    /// buffers. Limits the additional arenas to an eighth of `limit_bytes`.
    #[cfg(target_env = "gnu")]
    pub fn limit_malloc_arenas(limit_bytes: usize) {
        const ARENA_BYTES: usize = 64 << 20;
        let arena_count = (limit_bytes / 8 / ARENA_BYTES).clamp(1, 1024);
        // SAFETY: the process has one thread, and `M_ARENA_MAX` accepts any positive value.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, arena_count as libc::c_int) };
    }
}
