//! Preallocation of OpenBLAS's buffers. OpenBLAS maps one for each concurrent call and keeps it
//! until the process exits.
#![allow(unsafe_code)]

/// An upper bound on the size of one buffer: 128 MiB and padding.
pub(crate) const BUFFER_BYTES: usize = 129 << 20;

cfg_select! {
    target_os = "linux" => {
        use std::ffi::{c_int, c_void};
        use std::ptr::null_mut;

        unsafe extern "C" {
            fn blas_memory_alloc(position: c_int) -> *mut c_void;
            fn blas_memory_free(buffer: *mut c_void);
        }

        /// Returns the lower of `RLIMIT_AS` and `RLIMIT_DATA`, if either is finite.
        pub(crate) fn get_address_limit() -> Option<usize> {
            use rustix::process::{Resource, getrlimit};
            let limits = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
            limits.into_iter().flatten().min().and_then(|bytes| usize::try_from(bytes).ok())
        }

        /// Whether one more buffer can be mapped now.
        pub(crate) fn can_map_buffer() -> bool {
            let protection = libc::PROT_READ | libc::PROT_WRITE;
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            // SAFETY: the mapping is new and anonymous, and is removed without being accessed.
            unsafe {
                let address = libc::mmap(null_mut(), BUFFER_BYTES, protection, flags, -1, 0);
                address != libc::MAP_FAILED && libc::munmap(address, BUFFER_BYTES) == 0
            }
        }

        /// Grows the pool from `current_count` towards `target_count` buffers, and returns its new
        /// size. Requires that no session is active.
        pub(crate) fn grow_pool(current_count: usize, target_count: usize) -> usize {
            let mut buffers = Vec::with_capacity(target_count);
            while buffers.len() < current_count
                || (buffers.len() < target_count && can_map_buffer())
            {
                // SAFETY: every BLAS routine makes this call, which reuses a free buffer or maps
                // one.
                buffers.push(unsafe { blas_memory_alloc(0) });
            }
            buffers.retain(|buffer| !buffer.is_null());
            for &buffer in &buffers {
                // SAFETY: `buffer` came from `blas_memory_alloc` and is released once.
                unsafe { blas_memory_free(buffer) };
            }
            buffers.len()
        }
    }
    // Other systems do not enforce these limits.
    _ => {
        pub(crate) fn get_address_limit() -> Option<usize> {
            None
        }

        pub(crate) fn grow_pool(_current_count: usize, target_count: usize) -> usize {
            target_count
        }
    }
}
