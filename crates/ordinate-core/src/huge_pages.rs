//! Transparent huge pages for large arrays, which reduce page faults and TLB misses.

/// Allocates `count` zeros, in huge pages where the system supports them.
pub fn allocate_zeroed<T: Clone + Default>(count: usize) -> Vec<T> {
    let mut values = vec![T::default(); count];
    advise_huge_pages(&mut values);
    values
}

/// Requests huge pages for the untouched capacity of `values`.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub fn advise_huge_pages<T>(values: &mut Vec<T>) {
    const PAGE_BYTES: usize = 2 << 20;
    let start = values.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(PAGE_BYTES);
    let bytes =
        (values.capacity() * size_of::<T>()).saturating_sub(skipped) / PAGE_BYTES * PAGE_BYTES;
    if bytes > 0 {
        // SAFETY: the range lies within the allocation, and `MADV_HUGEPAGE` does not change
        // its contents. If the call fails, the kernel uses normal pages.
        unsafe { libc::madvise(start.add(skipped).cast(), bytes, libc::MADV_HUGEPAGE) };
    }
}

/// Does nothing on this system.
#[cfg(not(target_os = "linux"))]
pub fn advise_huge_pages<T>(_: &mut Vec<T>) {}
