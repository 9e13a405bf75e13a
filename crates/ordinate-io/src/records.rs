//! Builds a table from cells in coordinate (COO) form.

use ordinate_core::{Row, Table, TableBuilder};
use rayon::prelude::*;

use crate::error::{MemoryDimension, Result};
use crate::resources::{Resources, TABLE_CELL_BYTES};

/// An amount of one taxon in one sample.
#[derive(Clone, Copy)]
pub struct Record {
    pub sample: u32,
    pub taxon: u32,
    pub value: f64,
}

/// Returns `count` zeroed records. The page faults are shared among the threads.
pub fn allocate_records(count: usize) -> Vec<Record> {
    let mut records = Vec::with_capacity(count);
    ordinate_core::advise_huge_pages(&mut records);
    let zeros = rayon::iter::repeat_n(Record { sample: 0, taxon: 0, value: 0.0 }, count);
    records.par_extend(zeros.with_min_len(1 << 17));
    records
}

/// A table, with counts of the records that were combined.
pub struct SummedTable {
    pub table: Table<'static>,
    /// Records that were added to an earlier one of the same sample and taxon.
    pub duplicate_count: usize,
    /// Records without a value that were omitted from such a sum.
    pub missing_count: usize,
}

/// Sums the records of each cell, in the order given. Taxon indices beyond `taxa` are skipped.
pub fn sum_records(
    samples: Vec<String>,
    taxa: Vec<String>,
    records: &[Record],
    resources: &Resources,
) -> Result<SummedTable> {
    let dimension = MemoryDimension::Cells(records.len());
    resources.reserve(records.len() * TABLE_CELL_BYTES, dimension)?;
    let sorted;
    let records = if records.is_sorted_by_key(|record| record.sample) {
        records
    } else {
        resources.reserve(size_of_val(records), dimension)?;
        sorted = sort_by_sample(records, samples.len());
        &sorted
    };
    let taxon_count = taxa.len();
    let mut builder = TableBuilder::new(taxa);
    builder.reserve(records.len());
    let (mut duplicate_count, mut missing_count, mut rest) = (0, 0, records);
    let mut sums = vec![0.0; taxon_count];
    // A bit set of the sample's taxa. Sorting its non-zero words is cheaper than sorting the taxa.
    let mut present = vec![0u64; taxon_count.div_ceil(64)];
    let mut words: Vec<usize> = Vec::new();
    let (mut columns, mut values) = (Vec::new(), Vec::new());
    for (id, sample) in samples.into_iter().zip(0..) {
        resources.check_cancelled()?;
        let record_count = rest.iter().take_while(|record| record.sample == sample).count();
        let row = rest.split_off(..record_count).unwrap_or_default();
        columns.clear();
        values.clear();
        let is_stored =
            |record: &Record| record.value != 0.0 && (record.taxon as usize) < taxon_count;
        if row.is_sorted_by(|a, b| a.taxon < b.taxon) && row.iter().all(is_stored) {
            columns.extend(row.iter().map(|record| record.taxon));
            values.extend(row.iter().map(|record| record.value));
            builder.push_row(id, Row { columns: &columns, values: &values });
            continue;
        }
        for record in row {
            let taxon = record.taxon as usize;
            let Some(sum) = sums.get_mut(taxon) else { continue };
            let (word, bit) = (&mut present[taxon / 64], 1 << (taxon % 64));
            if *word & bit == 0 {
                words.extend((*word == 0).then_some(taxon / 64));
                (*word, *sum) = (*word | bit, record.value);
                continue;
            }
            duplicate_count += 1;
            match (sum.is_nan(), record.value.is_nan()) {
                (true, true) => {}
                (true, false) => (*sum, missing_count) = (record.value, missing_count + 1),
                (false, true) => missing_count += 1,
                (false, false) => *sum += record.value,
            }
        }
        words.sort_unstable();
        for index in words.drain(..) {
            let mut word = std::mem::take(&mut present[index]);
            while word != 0 {
                columns.push(index as u32 * 64 + word.trailing_zeros());
                word &= word - 1;
            }
        }
        columns.retain(|&taxon| sums[taxon as usize] != 0.0);
        values.extend(columns.iter().map(|&taxon| sums[taxon as usize]));
        builder.push_row(id, Row { columns: &columns, values: &values });
    }
    Ok(SummedTable { table: builder.finish(), duplicate_count, missing_count })
}

/// A stable counting sort.
fn sort_by_sample(records: &[Record], sample_count: usize) -> Vec<Record> {
    let mut cursors = vec![0; sample_count + 1];
    records.iter().for_each(|record| cursors[record.sample as usize + 1] += 1);
    (1..cursors.len()).for_each(|i| cursors[i] += cursors[i - 1]);
    let mut sorted = allocate_records(records.len());
    for record in records {
        let index = &mut cursors[record.sample as usize];
        sorted[*index] = *record;
        *index += 1;
    }
    sorted
}
