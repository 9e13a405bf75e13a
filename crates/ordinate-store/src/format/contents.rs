//! A result directory under construction, and the interface of each kind of result.

use std::io::{self, Write};

use ordinate_analysis::PreparedDataset;
use serde::Serialize;
use serde_json::{Map, Value};

use super::rows::write_rows;
use super::validation::Validity;
use super::writer::{PendingTable, TableWriter};
use crate::archive::{ArchiveReader, ArchiveWriter, encode_record};
use crate::attachments::{Attachments, OutputFile};
use crate::error::Result;

/// A result whose data are stored separately.
pub(crate) trait Storable<'d>: Sized {
    /// Lists the files that [`Self::store`] may add.
    fn list_file_names() -> Vec<String>;

    /// Adds the fields and files for users, and the archive members for [`Self::read`].
    fn store<'a>(&'a self, contents: &mut Contents<'a>);

    fn read(archive: &mut ArchiveReader, data: PreparedDataset<'d>) -> Result<Self>;

    /// Checks the lengths and indices on which analyses and figures rely.
    fn validate(&self) -> Validity;
}

/// The contents of a result directory. Files are rendered later, in parallel.
pub(crate) struct Contents<'a> {
    /// The fields of `result.json`.
    pub fields: Map<String, Value>,
    pub tables: Vec<PendingTable<'a>>,
    /// The files that are not tables.
    pub files: Vec<OutputFile<'a>>,
    pub archive: ArchiveWriter<'a>,
    pub attachments: Attachments<'a>,
}

impl<'a> Contents<'a> {
    pub fn new(attachments: Attachments<'a>) -> Self {
        Self {
            fields: Map::new(),
            tables: Vec::new(),
            files: Vec::new(),
            archive: ArchiveWriter::default(),
            attachments,
        }
    }

    /// Sets a field of `result.json`, in which NaN becomes `null`.
    pub fn set_field(&mut self, name: &str, value: impl Serialize) -> &mut Self {
        self.fields.insert(name.into(), to_json(value));
        self
    }

    /// Sets each field of the struct `value`.
    pub fn set_fields(&mut self, value: impl Serialize) -> &mut Self {
        if let Value::Object(fields) = to_json(value) {
            self.fields.extend(fields);
        }
        self
    }

    pub fn add_file(
        &mut self,
        name: &str,
        render: impl FnOnce(&mut dyn Write) -> io::Result<()> + Send + 'a,
    ) -> &mut Self {
        self.files.push(OutputFile::new(name, render));
        self
    }

    /// Adds a CSV file with the header `columns`, whose rows `render` writes.
    pub fn add_csv(
        &mut self,
        name: &str,
        columns: impl IntoIterator<Item = impl AsRef<str>>,
        render: impl FnOnce(&mut TableWriter) -> io::Result<()> + Send + 'a,
    ) -> &mut Self {
        let name = name.trim_end_matches(".csv").into();
        let columns = columns.into_iter().map(|column| column.as_ref().into()).collect();
        self.tables.push(PendingTable { name, columns, render: Box::new(render) });
        self
    }

    /// Adds `rows`, a sequence of structs, as the field `name`, and their `columns` as `name.csv`.
    pub fn add_table(
        &mut self,
        name: &str,
        columns: &[&'a str],
        rows: impl Serialize,
    ) -> &mut Self {
        let (encoded_rows, columns) = (encode_record(&rows), columns.to_vec());
        self.set_field(name, rows).add_csv(&format!("{name}.csv"), columns.clone(), move |writer| {
            write_rows(writer, &columns, &encoded_rows)
        })
    }
}

pub(super) fn to_json(value: impl Serialize) -> Value {
    serde_json::to_value(value).expect("every map of a result has text keys")
}

pub(super) fn to_names(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| name.to_string()).collect()
}
