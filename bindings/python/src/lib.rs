//! The module `ordinate._native`, which converts between Python objects and `ordinate-bindings`.

mod data;
mod job;
mod output;

#[pyo3::pymodule(name = "_native")]
mod native {
    use std::path::PathBuf;

    use ordinate_bindings::{Language, Value, serde_json};
    use pyo3::prelude::*;
    use pyo3::types::{PyBool, PyFloat, PyInt, PyList, PyString};

    #[pymodule_export]
    use crate::data::{Data, Labels};
    use crate::job::{convert_error, run_interruptibly};
    #[pymodule_export]
    use crate::output::Output;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Returns the commands and their parameters as JSON.
    #[pyfunction]
    fn describe_commands() -> String {
        serde_json::to_string(ordinate_bindings::list_commands())
            .expect("definitions have text keys")
    }

    /// Returns the name of the argument for `parameter`.
    #[pyfunction]
    fn format_name(parameter: &str) -> String {
        Language::Python.format_name(parameter)
    }

    /// Runs a command without the GIL.
    #[pyfunction]
    fn run_command(
        py: Python,
        name: &str,
        arguments: Vec<(String, Bound<PyAny>)>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Output> {
        let arguments =
            arguments.into_iter().map(|(name, value)| Ok((name, convert_value(&value)?)));
        let arguments = arguments.collect::<PyResult<_>>()?;
        run_interruptibly(py, progress, |poll| {
            ordinate_bindings::run_command(name, arguments, Language::Python, poll)
        })
        .map(Output)
    }

    /// Loads a result directory.
    #[pyfunction]
    fn load_output(py: Python, path: PathBuf) -> PyResult<Output> {
        run_interruptibly(py, None, |poll| {
            ordinate_bindings::Output::load(&path, Language::Python, poll)
        })
        .map(Output)
    }

    /// Decodes the bytes of `Output.serialize`.
    #[pyfunction]
    fn deserialize_output(py: Python, encoded: &[u8]) -> PyResult<Output> {
        let output =
            py.detach(|| ordinate_bindings::Output::deserialize(encoded, Language::Python));
        output.map(Output).map_err(convert_error)
    }

    fn convert_value(value: &Bound<PyAny>) -> PyResult<Value> {
        Ok(match () {
            _ if value.is_instance_of::<PyBool>() => Value::Boolean(value.extract()?),
            _ if value.is_instance_of::<PyInt>() => Value::Integer(value.extract()?),
            _ if value.is_instance_of::<PyFloat>() => Value::Number(value.extract()?),
            _ if value.is_instance_of::<PyString>()
                && let Ok(text) = value.extract() =>
            {
                Value::Text(text)
            }
            _ if let Ok(items) = value.cast::<PyList>() => {
                Value::List(items.iter().map(|item| convert_value(&item)).collect::<PyResult<_>>()?)
            }
            _ if let Ok(data) = value.cast::<Data>() => Value::Data(data.get().0.clone().into()),
            _ if let Ok(output) = value.cast::<Output>() => Value::Output(output.get().0.clone()),
            _ => Value::Path(value.extract()?),
        })
    }
}
