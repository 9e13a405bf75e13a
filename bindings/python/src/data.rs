//! NumPy arrays and columns as the data of a command.

use numpy::{Element, PyReadonlyArray1};
use ordinate_bindings::ordinate::{Factor, Variable};
use ordinate_bindings::{self as bindings, Buffer, Cells};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyWeakrefReference;

/// The names of rows or columns.
#[pyclass(frozen, module = "ordinate._native")]
pub struct Labels(bindings::Labels);

#[pymethods]
impl Labels {
    #[new]
    fn new(names: Vec<String>, is_generated: bool, is_persistent: bool) -> Self {
        Self(bindings::Labels { names, is_generated, is_persistent })
    }
}

/// A table, dissimilarities or variables.
#[pyclass(frozen, module = "ordinate._native")]
pub struct Data(pub bindings::Data);

/// The values of one column of a data frame.
#[derive(FromPyObject)]
enum Column<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    /// The levels, and each row's index into them, which is negative if missing.
    Categories(Vec<String>, PyReadonlyArray1<'py, i64>),
    Texts(Vec<Option<String>>),
}

#[pymethods]
impl Data {
    #[staticmethod]
    fn from_dense(
        rows: &Labels,
        columns: &Labels,
        values: PyReadonlyArray1<f64>,
        is_column_major: bool,
    ) -> PyResult<Self> {
        Ok(Self::new(
            rows,
            Some(columns),
            Cells::Dense { values: borrow_array(&values)?, is_column_major },
        ))
    }

    #[staticmethod]
    fn from_sparse(
        rows: &Labels,
        columns: &Labels,
        arrays: (PyReadonlyArray1<usize>, PyReadonlyArray1<u32>, PyReadonlyArray1<f64>),
        is_column_major: bool,
        is_sequence_counts: bool,
    ) -> PyResult<Self> {
        let (offsets, indices, values) =
            (arrays.0.as_array().to_vec(), borrow_array(&arrays.1)?, borrow_array(&arrays.2)?);
        let Self(data) = Self::new(
            rows,
            Some(columns),
            Cells::Sparse { offsets, indices, values, is_column_major },
        );
        Ok(Self(bindings::Data { is_sequence_counts, ..data }))
    }

    #[staticmethod]
    fn from_condensed(rows: &Labels, values: PyReadonlyArray1<f64>) -> PyResult<Self> {
        Ok(Self::new(rows, None, Cells::Condensed(borrow_array(&values)?)))
    }

    #[staticmethod]
    fn from_frame(rows: &Labels, columns: Vec<(String, Column)>) -> PyResult<Self> {
        let convert = |(name, column): (String, Column)| match column {
            Column::Numbers(numbers) => {
                Ok(Variable::from_numbers(name, numbers.as_array().iter().copied()))
            }
            Column::Texts(labels) => Ok(Variable::from_labels(name, labels, false)),
            Column::Categories(levels, codes) => {
                let codes =
                    codes.as_array().iter().map(|&code| usize::try_from(code).ok()).collect();
                let report_duplicate = || {
                    PyValueError::new_err(format!("column {name}: expected distinct categories"))
                };
                Ok(Variable::from_factor(
                    &name,
                    Factor::new(levels, codes).ok_or_else(report_duplicate)?,
                ))
            }
        };
        Ok(Self::new(
            rows,
            None,
            Cells::Frame(columns.into_iter().map(convert).collect::<PyResult<_>>()?),
        ))
    }
}

impl Data {
    fn new(rows: &Labels, columns: Option<&Labels>, cells: Cells) -> Self {
        let columns = columns.map_or_default(|labels| labels.0.clone());
        Self(bindings::Data { rows: rows.0.clone(), columns, cells, is_sequence_counts: false })
    }
}

/// Borrows a contiguous array for as long as a result needs it.
#[allow(unsafe_code)]
fn borrow_array<T: Element + bytemuck::Pod>(array: &PyReadonlyArray1<T>) -> PyResult<Buffer<T>> {
    // NumPy refuses to reallocate an array that has a weak reference, even with `refcheck=False`.
    let (mut references, mut object) = (Vec::new(), array.as_any().clone());
    while object.is_instance_of::<numpy::PyUntypedArray>() {
        references.push(PyWeakrefReference::new(&object)?.unbind());
        object = object.getattr("base")?;
    }
    // SAFETY: the owner holds the array, which holds its base, and neither can be resized. Another
    // Python thread could write the values during a call, as with any function that releases the
    // GIL; every index among them is bounds-checked when it is used.
    Ok(unsafe { Buffer::borrow(array.as_slice()?, (array.as_any().clone().unbind(), references)) })
}
