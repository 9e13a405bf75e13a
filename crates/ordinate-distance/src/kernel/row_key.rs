//! Equality of rows up to rounding error.

use std::hash::{Hash, Hasher};

use ordinate_core::Row;

/// The low bits of a value that are rounded off. Standardization leaves proportional rows
/// different in about the last two.
const IGNORED_BITS: u32 = 8;

/// A row that is compared by its columns and its rounded values.
pub(crate) struct RowKey<'a> {
    row: Row<'a>,
    ignored_bits: u32,
}

impl<'a> RowKey<'a> {
    /// The values are bit sets if `is_packed`, and are then compared exactly.
    pub fn new(row: Row<'a>, is_packed: bool) -> Self {
        Self { row, ignored_bits: if is_packed { 0 } else { IGNORED_BITS } }
    }

    fn iterate_cells(&self) -> impl Iterator<Item = (usize, u64)> {
        let half = (1 << self.ignored_bits) / 2;
        self.row.iter().map(move |(j, x)| (j, x.to_bits().wrapping_add(half) >> self.ignored_bits))
    }
}

impl PartialEq for RowKey<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.iterate_cells().eq(other.iterate_cells())
    }
}

impl Eq for RowKey<'_> {}

impl Hash for RowKey<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let mix_cell = |hash: u64, (j, bits): (usize, u64)| {
            (hash.rotate_left(23) ^ bits).wrapping_add(j as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        state.write_u64(self.iterate_cells().fold(0, mix_cell));
    }
}
