//! The output of a command as NumPy arrays, lists and text.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1, ToPyArray};
use ordinate_bindings::ordinate::{FigureFormat, Metadata, Ordination, SampleData, Values};
use ordinate_bindings::{self as bindings, ColumnValues, ResultColumn, SaveSettings, serde_json};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::job::{convert_error, run_interruptibly};

type Vector<'py, T> = Bound<'py, PyArray1<T>>;
/// The row labels, the axis names and the scores in row-major order.
type Scores<'py> = (Vec<String>, Vec<String>, Vector<'py, f64>);
/// The taxa, and the values, indices and offsets of a CSR matrix.
type SparseTable<'py> = (Vec<String>, Vector<'py, f64>, Vector<'py, u32>, Vector<'py, usize>);
type Columns<'py> = Vec<(String, Bound<'py, PyAny>)>;

/// What a command produced.
#[pyclass(frozen, module = "ordinate._native")]
pub struct Output(pub bindings::Output);

impl Output {
    /// Calls `job` without the GIL.
    fn call<T: Send>(
        &self,
        py: Python,
        job: impl FnOnce(&bindings::Output) -> bindings::Result<T> + Send,
    ) -> PyResult<T> {
        py.detach(|| job(&self.0)).map_err(convert_error)
    }

    fn get_ordination(&self) -> Option<&Ordination> {
        self.0.result()?.ordination()
    }
}

#[pymethods]
impl Output {
    #[getter]
    fn kind(&self) -> String {
        format!("{:?}", self.0.kind())
    }

    #[getter]
    fn command(&self) -> Option<&'static str> {
        Some(self.0.result()?.name())
    }

    #[getter]
    fn stress(&self) -> Option<f64> {
        self.get_ordination()?.stress
    }

    fn get_ids(&self) -> Vec<String> {
        self.0.data().map_or_default(|data| data.ids().to_vec())
    }

    fn get_sites<'py>(&self, py: Python<'py>) -> Option<Scores<'py>> {
        self.get_ordination().map(|map| {
            (self.get_ids(), map.axes.clone(), PyArray1::from_iter(py, map.points.iter().copied()))
        })
    }

    fn get_species<'py>(&self, py: Python<'py>) -> Option<Scores<'py>> {
        let map = self.get_ordination()?;
        map.species.as_ref().map(|species| {
            (
                species.names.clone(),
                map.axes.clone(),
                PyArray1::from_iter(py, species.points.iter().copied()),
            )
        })
    }

    /// Returns the eigenvalues and their proportions.
    fn get_eigenvalues(&self) -> Option<(Vec<f64>, Vec<f64>)> {
        let eigenvalues = self.get_ordination()?.eigenvalues.clone()?;
        Some((eigenvalues.values, eigenvalues.proportions))
    }

    fn get_table<'py>(&self, py: Python<'py>) -> PyResult<Option<SparseTable<'py>>> {
        self.call(py, bindings::Output::check_unmodified)?;
        let Some(table) = self.0.data().and_then(|data| data.table()) else { return Ok(None) };
        let (mut indices, mut offsets) = (Vec::with_capacity(table.values().len()), vec![0]);
        for row in table.rows() {
            indices.extend_from_slice(row.columns);
            offsets.push(indices.len());
        }
        let values = table.values().to_pyarray(py);
        Ok(Some((
            table.taxa().to_vec(),
            values,
            indices.into_pyarray(py),
            offsets.into_pyarray(py),
        )))
    }

    /// Returns the data columns, if they include text.
    fn get_mixed_columns<'py>(&self, py: Python<'py>) -> PyResult<Option<Columns<'py>>> {
        match self.0.data().map(|data| data.source().content()) {
            Some(SampleData::Mixed { variables, .. }) => convert_variables(py, variables).map(Some),
            _ => Ok(None),
        }
    }

    fn get_metadata<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        self.0.data().map_or(Ok(Vec::new()), |data| convert_variables(py, data.metadata()))
    }

    fn compute_condensed<'py>(&self, py: Python<'py>) -> PyResult<Vector<'py, f64>> {
        Ok(self.call(py, bindings::Output::compute_condensed)?.into_pyarray(py))
    }

    fn collect_tables<'py>(&self, py: Python<'py>) -> PyResult<Vec<(String, Columns<'py>)>> {
        let convert_column = |ResultColumn { name, values }| {
            let values = match values {
                ColumnValues::Text(texts) => texts.into_bound_py_any(py)?,
                ColumnValues::Numbers(numbers) => numbers.into_pyarray(py).into_any(),
                ColumnValues::Counts(counts) => {
                    match counts.iter().copied().collect::<Option<Vec<i64>>>() {
                        Some(counts) => counts.into_pyarray(py).into_any(),
                        None => PyArray1::from_iter(
                            py,
                            counts.iter().map(|c| c.map_or(f64::NAN, |c| c as f64)),
                        )
                        .into_any(),
                    }
                }
            };
            Ok((name, values))
        };
        let tables = self.call(py, bindings::Output::collect_tables)?.into_iter();
        tables
            .map(|table| {
                Ok((
                    table.name,
                    table.columns.into_iter().map(convert_column).collect::<PyResult<_>>()?,
                ))
            })
            .collect()
    }

    /// Returns the fields as JSON.
    fn collect_fields(&self, py: Python) -> PyResult<String> {
        self.call(py, |output| Ok(serde_json::Value::Object(output.collect_fields()?).to_string()))
    }

    /// Returns the code and the message of each warning.
    fn collect_warnings(&self) -> Vec<(String, String)> {
        self.0
            .collect_warnings()
            .into_iter()
            .map(|warning| (warning.code, warning.message))
            .collect()
    }

    fn format_summary(&self, py: Python, verbose: bool) -> PyResult<String> {
        self.call(py, |output| output.format_summary(verbose))
    }

    fn format_methods(&self, py: Python) -> PyResult<String> {
        self.call(py, bindings::Output::format_methods)
    }

    fn render_html(&self, py: Python) -> PyResult<String> {
        self.call(py, bindings::Output::render_html)
    }

    fn render_figure(&self, py: Python, format: &str, dpi: Option<f64>) -> PyResult<Vec<u8>> {
        let format: FigureFormat =
            format.parse().map_err(|error| PyValueError::new_err(format!("`format`: {error}")))?;
        self.call(py, |output| output.render_figure(format, dpi))
    }

    fn save(
        &self,
        py: Python,
        path: PathBuf,
        force: bool,
        no_report: bool,
        dpi: Option<f64>,
    ) -> PyResult<PathBuf> {
        run_interruptibly(py, None, |poll| {
            self.0.save(&path, SaveSettings { force, no_report, dpi }, poll)
        })
    }

    fn serialize(&self, py: Python) -> PyResult<Vec<u8>> {
        self.call(py, bindings::Output::serialize)
    }
}

/// Converts each variable to an array of numbers, or to its levels and codes.
fn convert_variables<'py>(py: Python<'py>, metadata: &Metadata) -> PyResult<Columns<'py>> {
    let convert = |values: &Values| match values {
        Values::Numeric(numbers) => Ok(numbers.to_pyarray(py).into_any()),
        Values::Factor(factor) => {
            let codes = factor.codes().iter().map(|code| code.map_or(-1, |code| code as i64));
            (factor.levels(), PyArray1::from_iter(py, codes)).into_bound_py_any(py)
        }
    };
    metadata
        .variables
        .iter()
        .map(|variable| Ok((variable.name.clone(), convert(variable.values())?)))
        .collect()
}
