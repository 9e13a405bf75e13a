//! The rows of a table, with the taxa classified by frequency for the three summation loops.

use ordinate_core::{Row, Table, TableBuilder};

use super::terms::Cost;
use crate::summary::Summary;

/// For each pair, a taxon of frequency `f` costs about `f²` scattered additions from a posting
/// list, `f` vector lanes from a panel that skips one sample's zeros, or half a lane in a register
/// tile. The measured costs cross at these frequencies.
const COMMON_MIN_FREQUENCY: f64 = 0.1;
const DENSE_MIN_FREQUENCY: f64 = 0.5;

/// Below this frequency, a posting list is cheaper than one bit of a bit set.
const PACKED_MIN_FREQUENCY: f64 = 0.02;

/// The sign bit and top exponent bit stay clear, so that no bit set is NaN or negative zero.
const BITS_PER_WORD: usize = 62;

/// Sparse rows whose columns are numbered dense first, then common, then rare.
#[derive(Debug)]
pub(super) struct ClassifiedCells {
    /// The start offsets of each row's dense, common and rare cells, followed by the total length.
    offsets: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
    pub dense_count: usize,
    pub common_count: usize,
    pub rare_count: usize,
    /// The number of columns with a missing cell, which are classified as dense.
    pub incomplete_count: usize,
    /// Whether each value is a set of taxa, one bit each.
    pub is_packed: bool,
}

/// The frequency class of a taxon, which selects its summation loop.
#[derive(Clone, Copy)]
pub(super) enum FrequencyClass {
    Dense,
    Common,
    Rare,
}

impl ClassifiedCells {
    pub fn new(table: &Table, cost: Cost) -> Self {
        let sample_count = table.sample_count();
        let mut occurrence_counts = vec![0usize; table.taxa().len()];
        let mut has_missing = vec![false; occurrence_counts.len()];
        for (j, value) in table.rows().flat_map(Row::iter) {
            occurrence_counts[j] += 1;
            has_missing[j] |= value.is_nan();
        }
        let mut class_sizes = [0; 3];
        let mut classify_taxon = |j: usize| {
            let class = match occurrence_counts[j] as f64 / sample_count as f64 {
                frequency if frequency >= DENSE_MIN_FREQUENCY || has_missing[j] => {
                    FrequencyClass::Dense
                }
                frequency if frequency >= COMMON_MIN_FREQUENCY && cost != Cost::Heavy => {
                    FrequencyClass::Common
                }
                _ => FrequencyClass::Rare,
            } as usize;
            class_sizes[class] += 1;
            (class, class_sizes[class] as u32 - 1)
        };
        let assignments: Vec<(usize, u32)> =
            (0..occurrence_counts.len()).map(&mut classify_taxon).collect();
        let class_offsets = [0, class_sizes[0] as u32, (class_sizes[0] + class_sizes[1]) as u32];

        let mut offsets = vec![0];
        let mut columns = vec![0; table.values().len()];
        let mut values = vec![0.0; columns.len()];
        for row in table.rows() {
            let mut counts = [0; 3];
            row.columns.iter().for_each(|&j| counts[assignments[j as usize].0] += 1);
            let mut next = counts.map(|count| {
                let start = offsets[offsets.len() - 1];
                offsets.push(start + count);
                start
            });
            for (j, value) in row.iter() {
                let (class, index_in_class) = assignments[j];
                (columns[next[class]], values[next[class]]) =
                    (class_offsets[class] + index_in_class, value);
                next[class] += 1;
            }
        }
        let [dense_count, common_count, rare_count] = class_sizes;
        let incomplete_count = has_missing.into_iter().filter(|&missing| missing).count();
        Self {
            offsets,
            columns,
            values,
            dense_count,
            common_count,
            rare_count,
            incomplete_count,
            is_packed: false,
        }
    }

    /// The presences in a table without missing cells, as bit sets.
    pub fn from_presences(table: &Table) -> Self {
        Self { is_packed: true, ..Self::new(&pack_presences(table), Cost::Moderate) }
    }

    pub fn sample_count(&self) -> usize {
        self.offsets.len() / 3
    }

    /// The cells of `sample_index` in the classes `first_class` to `last_class`.
    #[inline]
    pub fn get_classes(
        &self,
        sample_index: usize,
        first_class: FrequencyClass,
        last_class: FrequencyClass,
    ) -> Row<'_> {
        let bounds = &self.offsets[3 * sample_index..];
        let cells = bounds[first_class as usize]..bounds[last_class as usize + 1];
        Row { columns: &self.columns[cells.clone()], values: &self.values[cells] }
    }

    #[inline]
    pub fn get_class(&self, sample_index: usize, class: FrequencyClass) -> Row<'_> {
        self.get_classes(sample_index, class, class)
    }
}

/// A table of presences in which each column is a bit set: of many taxa, or of a single rare one.
fn pack_presences(table: &Table) -> Table<'static> {
    let sample_count = table.sample_count();
    let taxa = Summary::from_columns(table, sample_count);
    let is_frequent =
        |taxon: &Summary| taxon.non_zero_count as f64 >= PACKED_MIN_FREQUENCY * sample_count as f64;
    let word_count = taxa.iter().filter(|taxon| is_frequent(taxon)).count().div_ceil(BITS_PER_WORD);
    let mut next = 0..;
    let bits: Vec<Option<usize>> =
        taxa.iter().map(|taxon| is_frequent(taxon).then(|| next.next()).flatten()).collect();

    let mut builder = TableBuilder::new(vec![String::new(); word_count + taxa.len()]);
    for row in table.rows() {
        let mut words = vec![0u64; word_count];
        for bit in row.iter().filter_map(|(j, _)| bits[j]) {
            words[bit / BITS_PER_WORD] |= 1 << (bit % BITS_PER_WORD);
        }
        let rare_cells =
            row.iter().filter(|&(j, _)| bits[j].is_none()).map(|(j, _)| (word_count + j, 1));
        let cells = words.into_iter().enumerate().chain(rare_cells);
        builder.push(String::new(), cells.map(|(j, word)| (j, f64::from_bits(word))));
    }
    builder.finish()
}
