//! A benchmark case: the function that measures one row of a table.

use anyhow::Result;

use super::environment::Environment;
use super::row::Row;

type Measure = dyn Fn(&mut Environment<'_>) -> Result<Row>;

pub struct Case {
    pub table: &'static str,
    pub name: String,
    pub measure: Box<Measure>,
}

impl Case {
    pub fn new(
        table: &'static str,
        name: impl Into<String>,
        measure: impl Fn(&mut Environment<'_>) -> Result<Row> + 'static,
    ) -> Self {
        Self { table, name: name.into(), measure: Box::new(measure) }
    }

    pub fn label(&self) -> String {
        format!("{}: {}", self.table, self.name)
    }
}
