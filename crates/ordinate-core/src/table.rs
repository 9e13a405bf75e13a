//! The community table, in compressed sparse row (CSR) form.

use std::borrow::Cow;

/// A community table, samples × taxa, that stores only its non-zero cells. NaN marks a missing
/// cell. The cells are owned, or borrowed from the arrays given to [`Table::from_csr`].
#[derive(Clone, Debug, PartialEq)]
pub struct Table<'a> {
    pub(crate) sample_ids: Vec<String>,
    pub(crate) taxa: Vec<String>,
    pub(crate) offsets: Vec<usize>,
    pub(crate) columns: Cow<'a, [u32]>,
    pub(crate) values: Cow<'a, [f64]>,
}

/// The non-zero cells of one sample.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    /// The taxon index of each cell, ascending.
    pub columns: &'a [u32],
    /// The value of each cell.
    pub values: &'a [f64],
}

impl<'a> Row<'a> {
    /// The cells as (taxon index, value).
    pub fn iter(self) -> impl Iterator<Item = (usize, f64)> + 'a {
        self.columns.iter().zip(self.values).map(|(&column, &value)| (column as usize, value))
    }
}

/// Builds a [`Table`] one sample at a time.
#[derive(Clone, Debug)]
pub struct TableBuilder {
    sample_ids: Vec<String>,
    taxa: Vec<String>,
    offsets: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
}

impl TableBuilder {
    /// Starts a table with these taxa and no samples.
    pub fn new(taxa: Vec<String>) -> Self {
        let (sample_ids, columns, values) = Default::default();
        Self { sample_ids, taxa, offsets: vec![0], columns, values }
    }

    /// Reserves capacity for `cell_count` more non-zero cells.
    pub fn reserve(&mut self, cell_count: usize) {
        self.columns.reserve_exact(cell_count);
        self.values.reserve_exact(cell_count);
        crate::advise_huge_pages(&mut self.columns);
        crate::advise_huge_pages(&mut self.values);
    }

    /// Adds a sample from its (taxon index, value) cells, in ascending order of index. Zeros are
    /// skipped.
    pub fn push(&mut self, sample_id: String, cells: impl IntoIterator<Item = (usize, f64)>) {
        let row_start = self.columns.len();
        for (column, value) in cells.into_iter().filter(|&(_, value)| value != 0.0) {
            self.columns.push(column as u32);
            self.values.push(value);
        }
        debug_assert!(self.columns[row_start..].is_sorted_by(|a, b| a < b));
        self.offsets.push(self.columns.len());
        self.sample_ids.push(sample_id);
    }

    /// Adds a sample from a row that holds no zero.
    pub fn push_row(&mut self, sample_id: String, row: Row) {
        debug_assert!(row.columns.is_sorted_by(|a, b| a < b) && !row.values.contains(&0.0));
        self.columns.extend_from_slice(row.columns);
        self.values.extend_from_slice(row.values);
        self.offsets.push(self.columns.len());
        self.sample_ids.push(sample_id);
    }

    /// Returns the table.
    pub fn finish(self) -> Table<'static> {
        let Self { sample_ids, taxa, offsets, columns, values } = self;
        Table { sample_ids, taxa, offsets, columns: columns.into(), values: values.into() }
    }
}

impl Table<'_> {
    /// The sample ids.
    pub fn sample_ids(&self) -> &[String] {
        &self.sample_ids
    }

    /// The number of samples.
    pub fn sample_count(&self) -> usize {
        self.sample_ids.len()
    }

    /// The taxon names.
    pub fn taxa(&self) -> &[String] {
        &self.taxa
    }

    /// The non-zero cells of one sample.
    #[inline]
    pub fn row(&self, sample_index: usize) -> Row<'_> {
        let cells = self.offsets[sample_index]..self.offsets[sample_index + 1];
        Row { columns: &self.columns[cells.clone()], values: &self.values[cells] }
    }

    /// Every sample's non-zero cells.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        (0..self.sample_count()).map(|index| self.row(index))
    }

    /// All non-zero values, sample by sample.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The value of one cell.
    pub fn get(&self, sample_index: usize, taxon_index: usize) -> f64 {
        let row = self.row(sample_index);
        // Columns ascend strictly, so a cell is stored at or before its column index.
        let candidates = &row.columns[..row.columns.len().min(taxon_index + 1)];
        candidates.binary_search(&(taxon_index as u32)).map_or(0.0, |index| row.values[index])
    }

    /// Returns all cells in row-major order.
    pub fn to_dense(&self) -> Vec<f64> {
        let taxon_count = self.taxa.len();
        let mut dense = vec![0.0; self.sample_count() * taxon_count];
        for (i, row) in self.rows().enumerate() {
            row.iter().for_each(|(j, value)| dense[i * taxon_count + j] = value);
        }
        dense
    }

    /// Copies any borrowed cells.
    pub fn into_owned(self) -> Table<'static> {
        let Self { sample_ids, taxa, offsets, columns, values } = self;
        let (columns, values) = (columns.into_owned().into(), values.into_owned().into());
        Table { sample_ids, taxa, offsets, columns, values }
    }

    /// Returns the listed samples, in that order.
    pub fn select_samples(&self, sample_indices: &[usize]) -> Table<'static> {
        let mut builder = TableBuilder::new(self.taxa.clone());
        for &index in sample_indices {
            builder.push_row(self.sample_ids[index].clone(), self.row(index));
        }
        builder.finish()
    }

    /// Returns the taxa for which `is_retained` is true.
    pub fn retain_taxa(&self, is_retained: &[bool]) -> Table<'static> {
        let mut taxa = Vec::new();
        let mut new_indices = vec![0; is_retained.len()];
        for j in (0..is_retained.len()).filter(|&j| is_retained[j]) {
            new_indices[j] = taxa.len();
            taxa.push(self.taxa[j].clone());
        }
        let mut builder = TableBuilder::new(taxa);
        for (sample_id, row) in self.sample_ids.iter().zip(self.rows()) {
            let cells = row.iter().filter(|&(j, _)| is_retained[j]);
            builder.push(sample_id.clone(), cells.map(|(j, value)| (new_indices[j], value)));
        }
        builder.finish()
    }

    /// Returns the table with samples and taxa exchanged.
    pub fn transpose(&self) -> Table<'static> {
        let mut offsets = vec![0; self.taxa.len() + 1];
        self.columns.iter().for_each(|&j| offsets[j as usize + 1] += 1);
        (1..offsets.len()).for_each(|j| offsets[j] += offsets[j - 1]);
        let mut cursors = offsets.clone();
        let mut columns = vec![0; self.columns.len()];
        let mut values = vec![0.0; self.values.len()];
        for (i, row) in self.rows().enumerate() {
            for (j, value) in row.iter() {
                (columns[cursors[j]], values[cursors[j]]) = (i as u32, value);
                cursors[j] += 1;
            }
        }
        let (sample_ids, taxa) = (self.taxa.clone(), self.sample_ids.clone());
        Table { sample_ids, taxa, offsets, columns: columns.into(), values: values.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selection_and_transposition_preserve_each_cell() {
        let names = |names: &str| names.chars().map(String::from).collect();
        let table = Table::from_dense(names("ab"), names("xyz"), &[1.0, 0.0, 2.0, 0.0, 3.0, 4.0]);
        assert_eq!(table.values(), [1.0, 2.0, 3.0, 4.0]);
        assert_eq!(table.transpose().to_dense(), [1.0, 0.0, 0.0, 3.0, 2.0, 4.0]);
        let subset = table.select_samples(&[1]).retain_taxa(&[true, false, true]);
        assert_eq!(subset, Table::from_dense(names("b"), names("xz"), &[0.0, 4.0]));
    }
}
