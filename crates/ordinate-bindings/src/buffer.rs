//! Arrays that belong to the host, and are read without a copy.
#![allow(unsafe_code)]

use std::any::Any;
use std::hash::BuildHasher;
use std::ptr::NonNull;
use std::sync::Arc;

use bytemuck::Pod;

/// An array, with whatever keeps it allocated. Cloning shares it.
#[derive(Clone)]
pub struct Buffer<T> {
    values: NonNull<[T]>,
    owner: Arc<dyn Any + Send + Sync>,
}

// SAFETY: a buffer gives only shared access to its values, and its owner is `Send + Sync`.
unsafe impl<T: Sync> Send for Buffer<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Buffer<T> {}

impl<T: Pod + Send + Sync> From<Vec<T>> for Buffer<T> {
    fn from(values: Vec<T>) -> Self {
        let owner = Arc::new(values);
        Self { values: NonNull::from(&owner[..]), owner }
    }
}

impl<T: Pod> Buffer<T> {
    /// Borrows `values` for as long as the buffer, or an output that reads it, exists. This crate
    /// drops `owner` only on a thread that calls it, never on a worker.
    ///
    /// # Safety
    /// `values` must stay allocated at its address until `owner` is dropped, and must not be
    /// written during a call of this crate. A write between calls is detected by a checksum.
    pub unsafe fn borrow(values: &[T], owner: impl Any + Send + Sync) -> Self {
        Self { values: NonNull::from(values), owner: Arc::new(owner) }
    }

    pub(crate) fn as_slice(&self) -> &[T] {
        // SAFETY: `self.owner` keeps the values allocated.
        unsafe { self.values.as_ref() }
    }

    /// Extends the lifetime of the values, and adds their guard to `guards`.
    ///
    /// # Safety
    /// The slice must not be read after both `self` and the guard are dropped.
    pub(crate) unsafe fn extend_lifetime(&self, guards: &mut Vec<BufferGuard>) -> &'static [T] {
        let bytes = Buffer {
            values: NonNull::from(bytemuck::cast_slice(self.as_slice())),
            owner: self.owner.clone(),
        };
        guards.push(BufferGuard { checksum: compute_checksum(bytes.as_slice()), bytes });
        // SAFETY: the guard shares the owner, and the caller keeps the guard.
        unsafe { self.values.as_ref() }
    }
}

/// Keeps a borrowed array allocated, and detects a change of its values after their validation.
#[derive(Clone)]
pub(crate) struct BufferGuard {
    bytes: Buffer<u8>,
    checksum: u64,
}

impl BufferGuard {
    pub fn is_modified(&self) -> bool {
        compute_checksum(self.bytes.as_slice()) != self.checksum
    }
}

fn compute_checksum(bytes: &[u8]) -> u64 {
    foldhash::fast::FixedState::default().hash_one(bytes)
}
