//! The largest inputs that are read. A larger one is refused before memory is allocated for it.

use crate::error::{ExceededLimit, Result};

/// Samples in a table or a distance file.
pub const MAX_SAMPLES: usize = 2_000_000;
/// Taxa in a table, and columns in any file.
pub const MAX_TAXA: usize = 5_000_000;
/// Rows of text.
pub const MAX_ROWS: usize = 200_000_000;
/// Bytes in a cell that is stored as text, such as an id or a taxon name.
pub const MAX_CELL_BYTES: usize = 100_000;
/// Bytes in a file, after unpacking.
pub const MAX_FILE_BYTES: u64 = 16 << 30;
/// The unpacked size up to which [`MAX_COMPRESSION_RATIO`] does not apply.
pub const UNCHECKED_UNPACKED_BYTES: u64 = 256 << 20;
/// The ratio of a file's unpacked size to its packed size.
pub const MAX_COMPRESSION_RATIO: u64 = 500;
/// Archives within archives.
pub const MAX_NESTING_DEPTH: usize = 3;
/// Cells or pairs that a file implies for each one that it lists.
pub const MAX_CELLS_PER_ENTRY: usize = 100;
/// The number of implied cells up to which [`MAX_CELLS_PER_ENTRY`] does not apply.
pub const UNCHECKED_CELLS: usize = 10_000_000;

pub(crate) fn check_count(count: usize, limit: usize, items: &'static str) -> Result<()> {
    if count > limit { Err(ExceededLimit::Count { items, limit }.into()) } else { Ok(()) }
}

pub(crate) fn check_shape(sample_count: usize, taxon_count: usize) -> Result<()> {
    check_count(sample_count, MAX_SAMPLES, "samples")?;
    check_count(taxon_count, MAX_TAXA, "taxa")
}

pub(crate) fn check_cell_length(text: &str) -> Result<()> {
    if text.len() > MAX_CELL_BYTES {
        let prefix = text.chars().take(100).collect();
        return Err(ExceededLimit::CellLength { prefix, limit: MAX_CELL_BYTES }.into());
    }
    Ok(())
}

/// Fails if a file with `entry_count` entries implies too many cells.
pub(crate) fn check_implied_cells(cell_count: usize, entry_count: usize) -> Result<()> {
    if cell_count > UNCHECKED_CELLS.max(entry_count.saturating_mul(MAX_CELLS_PER_ENTRY)) {
        return Err(ExceededLimit::ImpliedCells { cell_count, ratio: MAX_CELLS_PER_ENTRY }.into());
    }
    Ok(())
}

pub(crate) fn compute_max_unpacked_bytes(packed_bytes: u64) -> u64 {
    let proportional = packed_bytes.saturating_mul(MAX_COMPRESSION_RATIO);
    proportional.clamp(UNCHECKED_UNPACKED_BYTES, MAX_FILE_BYTES)
}

pub(crate) fn check_unpacked_size(unpacked_bytes: u64, packed_bytes: u64) -> Result<()> {
    if unpacked_bytes > MAX_FILE_BYTES {
        return Err(ExceededLimit::FileSize { limit_bytes: MAX_FILE_BYTES }.into());
    }
    if unpacked_bytes > compute_max_unpacked_bytes(packed_bytes) {
        let (free_bytes, ratio) = (UNCHECKED_UNPACKED_BYTES, MAX_COMPRESSION_RATIO);
        return Err(ExceededLimit::CompressionRatio { free_bytes, ratio }.into());
    }
    Ok(())
}
