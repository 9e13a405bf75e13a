//! Admission control for calls into OpenBLAS.
//!
//! Every call runs inside a [`Session`], which guarantees three things:
//! - OpenBLAS uses one thread, because its rounding depends on its thread count. The previous
//!   setting is restored afterwards.
//! - Calls into a build that is not thread-safe are serialized.
//! - Under an address space limit, each concurrent call has a buffer that is already allocated,
//!   because OpenBLAS retries a failed allocation indefinitely.

use std::ffi::c_int;
use std::marker::PhantomData;
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, PoisonError};

use crate::Error;
use crate::buffers::{self, BUFFER_BYTES};
use crate::threading::{self, Threading};

/// Buffers beyond the first may occupy at most the address space limit divided by this.
const ADDRESS_SPACE_DIVISOR: usize = 4;

struct State {
    active_count: usize,
    waiting_count: usize,
    /// The buffers known to be allocated. Tracked only under an address space limit.
    buffer_count: usize,
    /// The process-wide thread count to restore when the last session ends.
    saved_thread_count: c_int,
}

static STATE: Mutex<State> =
    Mutex::new(State { active_count: 0, waiting_count: 0, buffer_count: 0, saved_thread_count: 1 });
static SESSION_ENDED: Condvar = Condvar::new();
static THREADING: LazyLock<Threading> = LazyLock::new(Threading::detect);
static ADDRESS_SPACE_LIMIT: LazyLock<Option<usize>> = LazyLock::new(buffers::get_address_limit);

fn lock_state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Allocates OpenBLAS's workspace if the process has an address space limit.
///
/// After one successful call, no function of this crate fails for lack of workspace. Call it before
/// a job that uses the functions that cannot return an error, such as [`crate::fit_procrustes`].
pub fn reserve_workspace() -> Result<(), Error> {
    Session::begin().map(drop)
}

/// Permission for the current thread to call OpenBLAS. The holder must not begin another session
/// or run rayon jobs, either of which could deadlock.
pub(crate) struct Session {
    /// The OpenMP thread count of this thread, to restore on drop.
    saved_openmp_count: c_int,
    _not_send: PhantomData<*const ()>,
}

impl Session {
    /// Blocks until a call is safe.
    pub fn begin() -> Result<Self, Error> {
        let max_concurrency = if THREADING.is_thread_safe() { usize::MAX } else { 1 };
        let mut state = lock_state();
        let mut capacity = max_concurrency;
        loop {
            if let Some(limit_bytes) = *ADDRESS_SPACE_LIMIT {
                let target_count = compute_buffer_target(limit_bytes).min(max_concurrency);
                if state.active_count == 0 && state.buffer_count < target_count {
                    state.buffer_count = buffers::grow_pool(state.buffer_count, target_count);
                }
                capacity = state.buffer_count;
            }
            if capacity == 0 {
                return Err(Error::InsufficientAddressSpace { required_bytes: BUFFER_BYTES });
            }
            if state.active_count < capacity {
                break;
            }
            state.waiting_count += 1;
            state = SESSION_ENDED.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.waiting_count -= 1;
        }
        let mut saved_openmp_count = 1;
        match *THREADING {
            Threading::OpenMp(runtime) => saved_openmp_count = runtime.replace_thread_count(1),
            _ if state.active_count == 0 => {
                state.saved_thread_count = threading::replace_thread_count(1);
            }
            _ => {}
        }
        state.active_count += 1;
        Ok(Self { saved_openmp_count, _not_send: PhantomData })
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let mut state = lock_state();
        state.active_count -= 1;
        match *THREADING {
            Threading::OpenMp(runtime) => _ = runtime.replace_thread_count(self.saved_openmp_count),
            _ if state.active_count == 0 => {
                threading::replace_thread_count(state.saved_thread_count);
            }
            _ => {}
        }
        if state.waiting_count > 0 {
            SESSION_ENDED.notify_all();
        }
    }
}

/// One buffer for each thread of the current pool, as far as `limit_bytes` allows.
fn compute_buffer_target(limit_bytes: usize) -> usize {
    // Outside a pool, `current_num_threads` would start rayon's global pool.
    let thread_count = rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads());
    (limit_bytes / ADDRESS_SPACE_DIVISOR / BUFFER_BYTES).clamp(1, thread_count)
}
