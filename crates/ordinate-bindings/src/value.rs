//! The value of one argument.

use std::path::PathBuf;

use crate::{Data, Output};

/// The value of an argument. An argument that is `None` or `NULL` is omitted instead.
#[derive(Clone)]
pub enum Value {
    /// For a flag, or a parameter whose value is optional.
    Boolean(bool),
    /// A whole number.
    Integer(i128),
    /// A real number, which also serves as an integer if it is whole.
    Number(f64),
    /// Text, which is a path for an input.
    Text(String),
    /// A path that need not be valid Unicode.
    Path(PathBuf),
    /// Several values. A list of one value also serves as that value.
    List(Vec<Value>),
    /// A table, dissimilarities or variables in memory.
    Data(Box<Data>),
    /// The output of an earlier command.
    Output(Output),
}
