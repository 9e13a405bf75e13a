//! The commands of `ordinate` as functions of named arguments, for the Python and R packages.
//!
//! [`list_commands`] describes each command of `ordinate-command`, and [`run_command`] runs one, so
//! a package declares no parameter and no default of its own.
//!
//! ```
//! use ordinate_bindings::{Language, Value, run_command};
//!
//! let arguments = vec![
//!     ("data".into(), Value::Text("../../examples/survey.csv".into())),
//!     ("k".into(), Value::Integer(3)),
//! ];
//! let output = run_command("pcoa", arguments, Language::Python, &mut |_| true)?;
//! assert!(output.collect_tables()?.iter().any(|table| table.name == "sites"));
//! # Ok::<(), ordinate_bindings::Error>(())
//! ```

mod arguments;
mod buffer;
mod call;
mod data;
mod definition;
mod error;
mod job;
mod language;
mod output;
mod persistence;
mod sources;
mod value;

pub use buffer::Buffer;
pub use call::run_command;
pub use data::{Cells, Data, Labels};
pub use definition::{CommandDefinition, Parameter, ParameterKind, list_commands};
pub use error::{Error, ErrorKind, Result};
pub use job::{Poll, ProgressReport};
pub use language::Language;
pub use ordinate::store::{ColumnValues, ResultColumn, ResultTable};
pub use output::{Output, OutputKind, Warning};
pub use persistence::SaveSettings;
pub use value::Value;
pub use {ordinate, serde_json};
