//! The threading model of the linked OpenBLAS, and its thread count.
#![allow(unsafe_code)]

use std::ffi::c_int;

// SAFETY: these are the signatures in OpenBLAS's `cblas.h`, and the getters have no preconditions.
unsafe extern "C" {
    pub(crate) safe fn openblas_get_parallel() -> c_int;
    pub(crate) safe fn openblas_get_num_threads() -> c_int;
    pub(crate) fn openblas_set_num_threads(thread_count: c_int);
}

/// Values of `openblas_get_parallel`.
const PTHREAD_BUILD: c_int = 1;
pub(crate) const OPENMP_BUILD: c_int = 2;

/// How the linked build of OpenBLAS is kept to one thread.
#[derive(Clone, Copy)]
pub(crate) enum Threading {
    /// The thread count is process-wide.
    Pthread,
    /// The thread count belongs to the calling thread.
    OpenMp(OpenMpRuntime),
    /// One call at a time: the serial build, which is not thread-safe, or an OpenMP build whose
    /// runtime cannot be looked up.
    Exclusive,
}

impl Threading {
    pub fn detect() -> Self {
        match openblas_get_parallel() {
            PTHREAD_BUILD => Self::Pthread,
            OPENMP_BUILD => OpenMpRuntime::find().map_or(Self::Exclusive, Self::OpenMp),
            _ => Self::Exclusive,
        }
    }

    pub fn is_thread_safe(self) -> bool {
        !matches!(self, Self::Exclusive)
    }
}

/// Sets OpenBLAS's process-wide thread count if it differs, and returns the previous count.
/// Requires that no session is active.
pub(crate) fn replace_thread_count(thread_count: c_int) -> c_int {
    let previous_count = openblas_get_num_threads();
    if previous_count != thread_count {
        // SAFETY: the count is 1 or one that OpenBLAS reported, and no call of ours is in progress.
        unsafe { openblas_set_num_threads(thread_count) };
    }
    previous_count
}

/// The accessors of OpenMP's thread-local thread count.
#[derive(Clone, Copy)]
pub(crate) struct OpenMpRuntime {
    get_max_threads: extern "C" fn() -> c_int,
    set_num_threads: extern "C" fn(c_int),
}

impl OpenMpRuntime {
    /// Looks the functions up at run time, since only the OpenMP build loads that runtime.
    fn find() -> Option<Self> {
        cfg_select! {
            unix => {
                use std::ffi::c_void;
                use std::mem::transmute;
                // SAFETY: the OpenMP specification fixes both signatures, and a null pointer is
                // the representation of `None` for a function pointer.
                unsafe {
                    let getter = libc::dlsym(libc::RTLD_DEFAULT, c"omp_get_max_threads".as_ptr());
                    let setter = libc::dlsym(libc::RTLD_DEFAULT, c"omp_set_num_threads".as_ptr());
                    let getter = transmute::<*mut c_void, Option<extern "C" fn() -> c_int>>(getter);
                    let setter = transmute::<*mut c_void, Option<extern "C" fn(c_int)>>(setter);
                    Some(Self { get_max_threads: getter?, set_num_threads: setter? })
                }
            }
            _ => None,
        }
    }

    /// Sets the calling thread's count, and returns the previous count.
    pub fn replace_thread_count(self, thread_count: c_int) -> c_int {
        let previous_count = (self.get_max_threads)();
        (self.set_num_threads)(thread_count);
        previous_count
    }
}
