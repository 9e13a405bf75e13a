//! Constructors of [`Table`] from a caller's arrays: dense in any order, CSR or CSC.

use ndarray::ArrayView2;

use crate::{Table, TableBuilder};

/// The three arrays of a CSR or CSC matrix, as SciPy and R's Matrix package store them.
#[derive(Clone, Copy, Debug)]
pub struct CompressedArrays<'a> {
    /// The start of each row (CSR) or column (CSC) in `indices`, followed by the length of `indices`.
    pub offsets: &'a [usize],
    /// The column (CSR) or row (CSC) of each value.
    pub indices: &'a [u32],
    /// The stored values.
    pub values: &'a [f64],
}

/// Arrays that do not describe a matrix of the stated shape.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LayoutError {
    /// An array has the wrong length.
    #[error("`{array}`: expected {expected} values, found {actual}")]
    LengthMismatch {
        /// The array's name.
        array: &'static str,
        /// The length that the shape implies.
        expected: usize,
        /// Its length.
        actual: usize,
    },
    /// The offsets are not a partition of the values.
    #[error("`offsets`: expected non-decreasing values from 0 to {0}")]
    InvalidOffsets(usize),
    /// An index exceeds its dimension.
    #[error("`indices` holds {index}; expected values below {dimension}")]
    IndexOutOfRange {
        /// The index.
        index: u32,
        /// The size of the dimension.
        dimension: usize,
    },
}

impl LayoutError {
    /// Fails unless `actual`, the length of `array`, equals `expected`.
    pub fn check_length(array: &'static str, expected: usize, actual: usize) -> Result<(), Self> {
        if expected == actual {
            Ok(())
        } else {
            Err(Self::LengthMismatch { array, expected, actual })
        }
    }
}

impl<'a> Table<'a> {
    /// Creates a table from all its cells in row-major order.
    ///
    /// # Panics
    /// If there is not one value for each sample and taxon.
    pub fn from_dense(sample_ids: Vec<String>, taxa: Vec<String>, values: &[f64]) -> Self {
        let shape = (sample_ids.len(), taxa.len());
        assert_eq!(values.len(), shape.0 * shape.1, "expected one value for each cell");
        let view = ArrayView2::from_shape(shape, values).expect("the length was checked");
        Self::from_array(sample_ids, taxa, view).expect("the shape is that of the names")
    }

    /// Creates a table from a samples × taxa view in any memory order. Only the non-zero cells are
    /// copied.
    pub fn from_array(
        sample_ids: Vec<String>,
        taxa: Vec<String>,
        values: ArrayView2<f64>,
    ) -> Result<Self, LayoutError> {
        LayoutError::check_length("sample_ids", values.nrows(), sample_ids.len())?;
        LayoutError::check_length("taxa", values.ncols(), taxa.len())?;
        let mut builder = TableBuilder::new(taxa);
        for (sample_id, row) in sample_ids.into_iter().zip(values.rows()) {
            builder.push(sample_id, row.iter().copied().enumerate());
        }
        Ok(builder.finish())
    }

    /// Creates a table from compressed rows. Canonical arrays, with ascending indices and no stored
    /// zero, are borrowed. Others are copied, and repeated indices are summed.
    pub fn from_csr(
        sample_ids: Vec<String>,
        taxa: Vec<String>,
        arrays: CompressedArrays<'a>,
    ) -> Result<Self, LayoutError> {
        let CompressedArrays { offsets, indices, values } = arrays;
        LayoutError::check_length("offsets", sample_ids.len() + 1, offsets.len())?;
        LayoutError::check_length("indices", values.len(), indices.len())?;
        if offsets[0] != 0 || offsets[sample_ids.len()] != values.len() || !offsets.is_sorted() {
            return Err(LayoutError::InvalidOffsets(values.len()));
        }
        if let Some(&index) = indices.iter().find(|&&index| index as usize >= taxa.len()) {
            return Err(LayoutError::IndexOutOfRange { index, dimension: taxa.len() });
        }
        let (offsets, columns, values) = (offsets.to_vec(), indices.into(), values.into());
        let table = Self { sample_ids, taxa, offsets, columns, values };
        let is_sorted = table.rows().all(|row| row.columns.is_sorted_by(|a, b| a < b));
        if is_sorted && !table.values.contains(&0.0) {
            return Ok(table);
        }
        let mut builder = TableBuilder::new(table.taxa.clone());
        for (sample_id, row) in table.sample_ids.iter().zip(table.rows()) {
            builder.push_unsorted(sample_id.clone(), row.iter().collect());
        }
        Ok(builder.finish())
    }

    /// Creates a table from compressed columns, which are transposed in one pass.
    pub fn from_csc(
        sample_ids: Vec<String>,
        taxa: Vec<String>,
        arrays: CompressedArrays<'_>,
    ) -> Result<Self, LayoutError> {
        Ok(Table::from_csr(taxa, sample_ids, arrays)?.transpose())
    }
}

impl TableBuilder {
    /// Adds a sample from (taxon index, value) cells in any order, summing repeated indices.
    pub fn push_unsorted(&mut self, sample_id: String, mut cells: Vec<(usize, f64)>) {
        cells.sort_by_key(|&(column, _)| column);
        let runs = cells.chunk_by(|a, b| a.0 == b.0);
        self.push(sample_id, runs.map(|run| (run[0].0, run.iter().map(|cell| cell.1).sum())));
    }
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use ndarray::ShapeBuilder;

    use super::*;

    fn split_names(names: &str) -> Vec<String> {
        names.chars().map(String::from).collect()
    }

    #[test]
    fn every_layout_gives_the_same_table_and_canonical_csr_is_borrowed() {
        let (ids, taxa) = (|| split_names("ab"), || split_names("xyz"));
        let expected = Table::from_dense(ids(), taxa(), &[1., 0., 2., 0., 3., 4.]);
        let column_major = ArrayView2::from_shape((2, 3).f(), &[1., 0., 0., 3., 2., 4.]).unwrap();
        assert_eq!(Table::from_array(ids(), taxa(), column_major).unwrap(), expected);

        let values = [1., 2., 3., 4.];
        let csr = CompressedArrays { offsets: &[0, 2, 4], indices: &[0, 2, 1, 2], values: &values };
        let borrowed = Table::from_csr(ids(), taxa(), csr).unwrap();
        assert_eq!((&borrowed, borrowed.values().as_ptr()), (&expected, values.as_ptr()));

        let (indices, values) = (&[0, 1, 0, 1, 1, 0], &[1., 3., 0., 1., 3., 2.]);
        let csc = CompressedArrays { offsets: &[0, 1, 3, 6], indices, values };
        assert_eq!(Table::from_csc(ids(), taxa(), csc).unwrap(), expected);
    }

    #[test]
    fn inconsistent_arrays_are_rejected() {
        let import = |offsets, indices| {
            let arrays = CompressedArrays { offsets, indices, values: &[1., 2.] };
            Table::from_csr(split_names("ab"), split_names("xy"), arrays).unwrap_err()
        };
        assert_matches!(import(&[0, 2], &[0, 1]), LayoutError::LengthMismatch { .. });
        assert_matches!(import(&[0, 3, 2], &[0, 1]), LayoutError::InvalidOffsets(2));
        assert_matches!(import(&[0, 1, 2], &[0, 2]), LayoutError::IndexOutOfRange { index: 2, .. });
    }
}
