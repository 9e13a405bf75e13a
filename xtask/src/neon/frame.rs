//! The data frame in an `.rda` file.

use std::io::Read;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use rds2rust::{DataFrameData, RObject};

pub struct DataFrame(Box<DataFrameData>);

impl DataFrame {
    /// Parses an `.rda` file: a five-byte magic number, then a serialized list of named objects.
    pub fn parse(compressed: &[u8]) -> Result<Self> {
        let mut bytes = Vec::new();
        bzip2::read::BzDecoder::new(compressed).read_to_end(&mut bytes)?;
        let list = rds2rust::read_rds(bytes.get(5..).unwrap_or_default())?.object;
        if let RObject::Pairlist(mut objects) = list.into_concrete_deep()
            && let Some(RObject::DataFrame(frame)) = objects.pop().map(|object| object.value)
        {
            return Ok(Self(frame));
        }
        bail!("the file contains no data frame")
    }

    fn get_column(&self, name: &str) -> Result<&RObject> {
        self.0.columns.get(name).with_context(|| format!("column `{name}` not found"))
    }

    pub fn get_strings(&self, name: &str) -> Result<&[Option<Arc<str>>]> {
        match self.get_column(name)? {
            RObject::Character(cells) => Ok(cells.as_vec()),
            other => bail!("column `{name}` is {}; expected Character", other.variant_name()),
        }
    }

    pub fn get_numbers(&self, name: &str) -> Result<&[f64]> {
        match self.get_column(name)? {
            RObject::Real(cells) => Ok(cells.as_vec()),
            other => bail!("column `{name}` is {}; expected Real", other.variant_name()),
        }
    }

    /// A column of dates or times, as seconds since 1970.
    pub fn get_timestamps(&self, name: &str) -> Result<Vec<f64>> {
        if let RObject::S3Object(column) = self.get_column(name)?
            && let RObject::Real(cells) = &*column.base
        {
            let unit = if column.class.contains(&"Date".into()) { 86_400.0 } else { 1.0 };
            return Ok(cells.as_vec().iter().map(|cell| cell * unit).collect());
        }
        bail!("column `{name}` is not a date or time")
    }
}
