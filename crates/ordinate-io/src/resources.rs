//! Memory accounting and cancellation while a file is read.

use std::io::Read;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ordinate_core::{ExecutionContext, MemoryBudget, Table};

use crate::error::{MemoryDimension, Problem, Result};

/// The size of one stored cell of a [`Table`]: a value and a column index.
pub const TABLE_CELL_BYTES: usize = 12;
/// The size of a `String`, its allocation and its hash table entry, excluding the text.
pub const NAME_OVERHEAD_BYTES: usize = 96;

/// The memory that one read holds, and its context.
pub struct Resources<'a> {
    context: &'a ExecutionContext<'a>,
    held_bytes: AtomicU64,
}

impl Clone for Resources<'_> {
    fn clone(&self) -> Self {
        Self { context: self.context, held_bytes: self.held_bytes().into() }
    }
}

impl<'a> Resources<'a> {
    pub fn new(context: &'a ExecutionContext<'a>, held_bytes: u64) -> Self {
        Self { context, held_bytes: held_bytes.into() }
    }

    pub fn held_bytes(&self) -> u64 {
        self.held_bytes.load(Relaxed)
    }

    pub fn check_cancelled(&self) -> Result<()> {
        Ok(self.context.check_cancelled()?)
    }

    /// Accounts for an allocation of `bytes`, or fails if it exceeds the budget or the read is
    /// cancelled.
    pub fn reserve(&self, bytes: usize, dimension: MemoryDimension) -> Result<()> {
        self.check_cancelled()?;
        let outcome = self.context.memory().check_additional(self.held_bytes(), bytes as u64);
        outcome.map_err(|shortage| Problem::Memory { dimension, shortage })?;
        self.held_bytes.fetch_add(bytes as u64, Relaxed);
        Ok(())
    }

    /// Accounts for freeing `bytes` that were reserved.
    pub fn release(&self, bytes: usize) {
        self.held_bytes.update(Relaxed, Relaxed, |held| held.saturating_sub(bytes as u64));
    }

    /// Fails if the system cannot map `bytes` of spare capacity, which is not resident and so does
    /// not count towards an explicit limit.
    pub fn check_capacity(&self, bytes: usize, dimension: MemoryDimension) -> Result<()> {
        let outcome = MemoryBudget::default().check(bytes as u64);
        outcome.map_err(|shortage| Problem::Memory { dimension, shortage })
    }

    /// Replaces `table` with the result of `convert`, accounting for the temporary copy.
    pub fn convert_table(
        &self,
        table: &mut Table<'static>,
        convert: impl FnOnce(&Table) -> Table<'static>,
    ) -> Result<()> {
        let (cell_count, name_count) =
            (table.values().len(), table.sample_count() + table.taxa().len());
        let bytes = cell_count * TABLE_CELL_BYTES + name_count * NAME_OVERHEAD_BYTES;
        self.reserve(bytes, MemoryDimension::Cells(cell_count))?;
        *table = convert(table);
        self.release(bytes);
        Ok(())
    }

    /// Reads a stream of unknown length in steps, within the budget. `check_size` receives the
    /// reader and the number of bytes so far.
    pub fn read_stream<R: Read>(
        &self,
        reader: R,
        to_dimension: fn(u64) -> MemoryDimension,
        to_problem: impl Fn(std::io::Error) -> Problem,
        check_size: impl Fn(&R, u64) -> Result<()>,
    ) -> Result<Vec<u8>> {
        const STEP_BYTES: usize = 1 << 18;
        let (mut reader, mut bytes) = (reader.take(0), Vec::new());
        while reader.limit() == 0 {
            let dimension = to_dimension(bytes.len() as u64);
            if bytes.capacity() - bytes.len() <= STEP_BYTES {
                let growth = bytes.len() / 2 + 2 * STEP_BYTES;
                self.check_capacity(growth, dimension)?;
                bytes.try_reserve_exact(growth).map_err(|error| Problem::Io(error.into()))?;
            }
            reader.set_limit(STEP_BYTES as u64);
            let count = reader.read_to_end(&mut bytes).map_err(&to_problem)?;
            self.reserve(count, to_dimension(bytes.len() as u64))?;
            check_size(reader.get_ref(), bytes.len() as u64)?;
        }
        bytes.shrink_to_fit();
        Ok(bytes)
    }
}
