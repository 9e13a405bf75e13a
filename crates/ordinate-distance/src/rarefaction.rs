//! Subsampling of counts without replacement.

use ordinate_core::{Row, Table, TableBuilder, create_rng};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::hypergeometric::sample_hypergeometric;
use crate::limits::MAX_RAREFIED_TOTAL;
use crate::summary::map_cells;
use crate::validation::{check_complete, check_integers, check_non_negative};
use crate::{Error, Operation};

/// Subsampling of every sample to the same total.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rarefaction {
    /// The number of individuals or reads to draw.
    pub depth: u64,
    /// The number of independent subsamples whose results are averaged.
    pub repeat_count: usize,
    /// The seed of the draws.
    pub seed: u64,
}

/// Fails unless `table` holds counts that can be rarefied.
pub fn validate_counts(table: &Table) -> Result<(), Error> {
    check_complete(table, Operation::Rarefaction)?;
    check_non_negative(table, Operation::Rarefaction)?;
    check_integers(table, Operation::Rarefaction)?;
    let mut totals = table.sample_ids().iter().zip(table.rows().map(sum_row));
    totals.find(|&(_, total)| total > MAX_RAREFIED_TOTAL).map_or(Ok(()), |(sample, total)| {
        Err(Error::TotalTooLarge { sample: sample.clone(), total })
    })
}

fn sum_row(row: Row) -> f64 {
    row.values.iter().sum()
}

/// The 64-bit FNV-1a hash, which unlike the standard library's is the same in every release.
fn hash_id(id: &str) -> u64 {
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    id.bytes().fold(0xcbf2_9ce4_8422_2325, mix)
}

impl Rarefaction {
    /// Draws the subsample `repeat_index` of a table that passes [`validate_counts`], and names
    /// its columns `taxa`. A sample whose total is at most the depth is unchanged.
    ///
    /// A sample's draw depends on its id and its counts, and not on the other samples.
    pub fn draw_table(
        &self,
        table: &Table,
        repeat_index: usize,
        taxa: Vec<String>,
    ) -> Table<'static> {
        let repeat_seed = rand::Rng::next_u64(&mut create_rng(self.seed, repeat_index as u64));
        let draw_row = |(index, id): (usize, &String)| {
            let (row, mut rng) = (table.row(index), create_rng(repeat_seed, hash_id(id)));
            let mut total = sum_row(row) as u64;
            let mut draw_count = self.depth.min(total);
            let (mut columns, mut values) = (row.columns.to_vec(), row.values.to_vec());
            let mut length = 0;
            for (column, count) in row.iter() {
                let drawn = sample_hypergeometric(&mut rng, total, count as u64, draw_count);
                (total, draw_count) = (total - count as u64, draw_count - drawn);
                (columns[length], values[length]) = (column as u32, drawn as f64);
                length += usize::from(drawn > 0);
            }
            columns.truncate(length);
            values.truncate(length);
            (columns, values)
        };
        let rows: Vec<_> = table.sample_ids().par_iter().enumerate().map(draw_row).collect();
        let mut builder = TableBuilder::new(taxa);
        builder.reserve(rows.iter().map(|(columns, _)| columns.len()).sum());
        for (id, (columns, values)) in table.sample_ids().iter().zip(rows) {
            builder.push_row(id.clone(), Row { columns: &columns, values: &values });
        }
        builder.finish()
    }

    /// Returns the expectation of [`Self::draw_table`].
    pub fn compute_expected_table(&self, table: &Table) -> Table<'static> {
        let depth = self.depth as f64;
        let totals = Vec::from_iter(table.rows().map(|row| sum_row(row).max(depth)));
        map_cells(table, |i, _, count| count * depth / totals[i])
    }
}
