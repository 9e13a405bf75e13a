//! The fields of `result.json` that every result has.

use std::path::Path;

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::layout::{RESULT_FILE, read_fields};
use crate::migration;

/// The format version that is written. Every earlier one can be read.
pub const FORMAT_VERSION: u32 = 2;

/// What a result directory holds.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Header {
    /// The format version.
    pub format_version: u32,
    /// The name of the analysis.
    pub command: String,
    /// False for the best result so far of a cancelled job.
    #[serde(rename = "finished")]
    pub is_finished: bool,
    /// The name of the data set.
    pub input: String,
    /// The number of samples.
    #[serde(rename = "samples")]
    pub sample_count: usize,
    /// The names of the files that belong to the result.
    pub files: Vec<String>,
    /// The shell command that repeats the run, if it was recorded.
    pub command_line: Option<String>,
    /// The names, without directories, of the files from which the data were read.
    #[serde(default)]
    pub sources: Vec<String>,
}

#[derive(Deserialize)]
struct Version {
    format_version: u32,
}

impl Header {
    /// Whether the result has a `report.html`.
    pub fn has_report(&self) -> bool {
        self.files.iter().any(|name| name == "report.html")
    }

    pub(crate) fn from_directory(directory: &Path) -> Result<Self> {
        let header = read_fields::<Self>(directory);
        let version = match &header {
            Ok(header) => header.format_version,
            // A later version may have other fields.
            Err(_) => read_fields::<Version>(directory)?.format_version,
        };
        match version {
            0 => Err(Error::from_damage(directory.join(RESULT_FILE), "`format_version` is 0")),
            1 => {
                let header = header?;
                let sources = migration::find_sources(&header.input, read_fields(directory)?);
                Ok(Self { sources, ..header })
            }
            FORMAT_VERSION => header,
            _ => Err(Error::UnsupportedVersion { path: directory.into(), version }),
        }
    }
}
