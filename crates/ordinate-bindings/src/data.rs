//! Data in the host's memory, and their conversion to the library's types.

use std::collections::HashSet;
use std::path::Path;

use ordinate::ndarray::{ArrayView2, ShapeBuilder};
use ordinate::{
    BorrowedTable, CompressedArrays, CondensedMatrix, DistanceMatrix, Metadata, SampleData, Table,
    Triangle, Variable,
};
use serde::{Deserialize, Serialize};

use crate::buffer::BufferGuard;
use crate::{Buffer, Error, ErrorKind, Result};

/// The largest difference between the halves of a symmetric matrix, relative to the values.
const SYMMETRY_TOLERANCE: f64 = 1e-6;

/// A table, dissimilarities or sample variables in memory.
#[derive(Clone)]
pub struct Data {
    /// The sample ids.
    pub rows: Labels,
    /// The names of the columns; ignored for [`Cells::Condensed`] and [`Cells::Frame`].
    pub columns: Labels,
    /// The values.
    pub cells: Cells,
    /// Whether the host's type holds counts of sequence reads, as a BIOM table does.
    pub is_sequence_counts: bool,
}

/// The names of rows or columns.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Labels {
    /// The names.
    pub names: Vec<String>,
    /// Whether the names only number the rows or columns, which are then matched by position.
    pub is_generated: bool,
    /// Whether generated numbers stay with their rows through sorting and filtering, as a pandas
    /// index does, so that they match the labels of another input if they share any.
    pub is_persistent: bool,
}

impl Labels {
    /// Wraps the user's own names.
    pub fn from_names(names: Vec<String>) -> Self {
        Self { names, ..Self::default() }
    }

    /// Numbers `count` rows or columns, starting at `first`.
    pub fn generate(first: usize, count: usize) -> Self {
        Self {
            names: (first..first + count).map(|index| index.to_string()).collect(),
            is_generated: true,
            is_persistent: false,
        }
    }

    /// Whether rows with these labels are matched to rows with `other` labels by id.
    pub(crate) fn matches_by_id(&self, other: &Self) -> bool {
        let is_comparable = |labels: &Self| !labels.is_generated || labels.is_persistent;
        let shares_label = || {
            let names: HashSet<&String> = self.names.iter().collect();
            other.names.iter().any(|name| names.contains(name))
        };
        !(self.is_generated || other.is_generated)
            || (is_comparable(self) && is_comparable(other) && shares_label())
    }
}

/// The values of [`Data`]. NaN marks a missing value.
#[derive(Clone)]
pub enum Cells {
    /// All cells, of which the non-zero ones are copied. A symmetric matrix with a zero diagonal
    /// and the same labels on both edges holds dissimilarities, unless `input` is `table`.
    Dense {
        /// The cells.
        values: Buffer<f64>,
        /// Whether each column is contiguous, rather than each row.
        is_column_major: bool,
    },
    /// A compressed matrix. One whose major axis is the samples is borrowed.
    Sparse {
        /// The start of each row (CSR) or column (CSC) in `indices`, and then their length.
        offsets: Vec<usize>,
        /// The column (CSR) or row (CSC) of each value.
        indices: Buffer<u32>,
        /// The stored values.
        values: Buffer<f64>,
        /// Whether the layout is CSC.
        is_column_major: bool,
    },
    /// Dissimilarities in the order of R's `dist` and SciPy's `pdist`, which are borrowed.
    Condensed(Buffer<f64>),
    /// The typed columns of a data frame.
    Frame(Metadata),
}

impl Data {
    /// Exchanges rows and columns, without a copy unless the cells are a frame.
    pub(crate) fn transpose(&mut self) {
        self.convert_numeric_frame();
        if let Cells::Dense { is_column_major, .. } | Cells::Sparse { is_column_major, .. } =
            &mut self.cells
        {
            *is_column_major ^= true;
            std::mem::swap(&mut self.rows, &mut self.columns);
        }
    }

    /// Turns a frame of numeric columns into a dense matrix.
    pub(crate) fn convert_numeric_frame(&mut self) {
        if let Cells::Frame(Metadata { variables }) = &self.cells
            && let Some(columns) =
                variables.iter().map(Variable::numbers).collect::<Option<Vec<_>>>()
        {
            self.columns = Labels::from_names(variables.iter().map(|v| v.name.clone()).collect());
            self.cells = Cells::Dense { values: columns.concat().into(), is_column_major: true };
        }
    }

    /// Returns the columns as variables.
    pub(crate) fn to_variables(&self) -> Result<Metadata> {
        if let Cells::Frame(variables) = &self.cells {
            return Ok(variables.clone());
        }
        // SAFETY: the content is dropped before `self`.
        #[allow(unsafe_code)]
        let content = unsafe { self.to_content(Some(false), &mut Vec::new()) }?;
        let table = content
            .table()
            .ok_or_else(|| report_invalid("expected a table, found dissimilarities"))?;
        let to_variable = |(j, name)| {
            Variable::from_numbers(name, (0..table.sample_count()).map(|i| table.get(i, j)))
        };
        Ok(table.taxa().iter().enumerate().map(to_variable).collect())
    }

    /// Converts the cells. `is_distances` is `None` to infer that from a dense matrix.
    ///
    /// # Safety
    /// The content must not be read after both `self` and the added `guards` are dropped.
    #[allow(unsafe_code)]
    pub(crate) unsafe fn to_content(
        &self,
        is_distances: Option<bool>,
        guards: &mut Vec<BufferGuard>,
    ) -> Result<SampleData<'static>> {
        let (ids, taxa) = (self.rows.names.clone(), self.columns.names.clone());
        let table = match &self.cells {
            Cells::Condensed(values) => {
                // SAFETY: the caller keeps `guards`.
                let matrix =
                    CondensedMatrix::new(ids.len(), unsafe { values.extend_lifetime(guards) });
                let matrix = DistanceMatrix::Condensed(matrix.map_err(report_invalid)?);
                return Ok(SampleData::Distances { ids, matrix });
            }
            Cells::Dense { values, is_column_major } => {
                let shape = (ids.len(), taxa.len()).set_f(*is_column_major);
                let view =
                    ArrayView2::from_shape(shape, values.as_slice()).map_err(report_invalid)?;
                match (is_distances, self.check_dissimilarities(view)) {
                    (Some(true), Err(error)) => return Err(error),
                    (None | Some(true), Ok(())) => {
                        let triangle = Triangle::from_fn(ids.len(), |i, j| view[[i, j]]);
                        return Ok(SampleData::Distances {
                            ids,
                            matrix: DistanceMatrix::Triangle(triangle),
                        });
                    }
                    _ => Table::from_array(ids, taxa, view),
                }
            }
            _ if is_distances == Some(true) => {
                return Err(report_invalid("expected a dense numeric matrix of dissimilarities"));
            }
            Cells::Frame(variables) => {
                return Ok(SampleData::Mixed { ids, variables: variables.clone() });
            }
            Cells::Sparse { offsets, indices, values, is_column_major: true } => {
                let (indices, values) = (indices.as_slice(), values.as_slice());
                Table::from_csc(ids, taxa, CompressedArrays { offsets, indices, values })
            }
            Cells::Sparse { offsets, indices, values, is_column_major: false } => {
                let offsets = Buffer::from(offsets.clone());
                // SAFETY: the caller keeps `guards`.
                let arrays = unsafe {
                    CompressedArrays {
                        offsets: offsets.extend_lifetime(guards),
                        indices: indices.extend_lifetime(guards),
                        values: values.extend_lifetime(guards),
                    }
                };
                BorrowedTable::from_csr(ids, taxa, arrays)
            }
        };
        Ok(SampleData::Table(table.map_err(report_invalid)?))
    }

    fn check_dissimilarities(&self, matrix: ArrayView2<f64>) -> Result<()> {
        let (Self { rows, columns, .. }, (row_count, column_count)) = (self, matrix.dim());
        if row_count != column_count {
            return Err(report_invalid(format!(
                "expected a square matrix, found {row_count} × {column_count}"
            )));
        }
        if !rows.is_generated && !columns.is_generated && rows.names != columns.names {
            return Err(report_invalid("expected the same labels for rows and columns"));
        }
        let differs = |x: f64, y: f64| {
            x.is_nan() != y.is_nan() || (x - y).abs() > SYMMETRY_TOLERANCE * x.abs().max(y.abs())
        };
        for (i, id) in rows.names.iter().enumerate() {
            // Rounding may leave a computed diagonal slightly off zero.
            let scale = matrix.row(i).fold(0.0, |max: f64, x| max.max(x.abs()));
            if matrix[[i, i]].abs() > SYMMETRY_TOLERANCE * scale {
                return Err(report_invalid(format!(
                    "expected a zero diagonal, found {} for {id}",
                    matrix[[i, i]]
                )));
            }
            if let Some(j) = (0..i).find(|&j| differs(matrix[[i, j]], matrix[[j, i]])) {
                let (lower, upper, other) = (matrix[[i, j]], matrix[[j, i]], &rows.names[j]);
                let message = format!(
                    "expected a symmetric matrix, found {lower} and {upper} for {id} and {other}"
                );
                return Err(report_invalid(message));
            }
        }
        Ok(())
    }

    /// Writes a CSV file for the reader, with the row labels as a last column named `id_column`.
    pub(crate) fn write_csv(&self, path: &Path, id_column: Option<&str>) -> Result<()> {
        let Metadata { variables } = self.to_variables()?;
        let write = || -> csv::Result<()> {
            let mut writer = csv::Writer::from_path(path)?;
            writer
                .write_record(variables.iter().map(|variable| &*variable.name).chain(id_column))?;
            for (index, id) in self.rows.names.iter().enumerate() {
                let cells =
                    variables.iter().map(|variable| variable.label(index).unwrap_or("NA".into()));
                writer
                    .write_record(cells.map(String::from).chain(id_column.map(|_| id.clone())))?;
            }
            Ok(writer.flush()?)
        };
        write().map_err(|error| Error::new(ErrorKind::File, error))
    }
}

fn report_invalid(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Data, message)
}
