//! Loading a result.

use std::path::{Path, PathBuf};

use ordinate_analysis::{AnalysisResult, PreparedDataset};
use ordinate_core::ExecutionContext;

use crate::archive::ArchiveReader;
use crate::attachments::Attachments;
use crate::error::{Error, Result};
use crate::header::Header;
use crate::layout::{get_directory_path, read_fields};
use crate::{format, migration};

/// A result directory of any command and format version. It may have been moved or renamed.
#[derive(Clone, Debug)]
pub struct ResultDirectory {
    path: PathBuf,
    header: Header,
}

impl ResultDirectory {
    /// Reads the header of a result, given as its directory or its `result.json`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = get_directory_path(path.as_ref()).unwrap_or(path.as_ref());
        Ok(Self { path: path.into(), header: Header::from_directory(path)? })
    }

    /// The directory.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The fields that every result has.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Loads the result, and checks every length and index in it.
    pub fn load(&self, context: &ExecutionContext) -> Result<AnalysisResult<'static>> {
        let archive = &mut ArchiveReader::open(&self.path, context)?;
        let (data, command) = (self.read_data(archive)?, &self.header.command);
        let result = match self.header.format_version {
            1 => migration::read_result(command, archive, data)?,
            _ => format::read_result(command, archive, data)?,
        };
        let unknown =
            || Error::UnknownCommand { path: self.path.clone(), command: command.clone() };
        let result = result.ok_or_else(unknown)?;
        format::validate_result(&result).map_err(|cause| Error::from_damage(&self.path, cause))?;
        Ok(result)
    }

    /// Loads only the data, as they were analysed. Their `origin.sources` are the recorded names,
    /// followed by the absolute path of the directory.
    pub fn load_data(&self, context: &ExecutionContext) -> Result<PreparedDataset<'static>> {
        self.read_data(&mut ArchiveReader::open(&self.path, context)?)
    }

    /// Loads the sentence fields and the command line, without any files.
    pub fn load_attachments(&self) -> Result<Attachments<'static>> {
        read_fields(&self.path)
    }

    fn read_data(&self, archive: &mut ArchiveReader) -> Result<PreparedDataset<'static>> {
        let record = match self.header.format_version {
            1 => migration::read_data_record(archive)?,
            _ => archive.read_record("data")?,
        };
        let mut data = format::restore_data(record, archive)?;
        format::check_length("samples", data.ids().len(), self.header.sample_count)
            .map_err(|cause| Error::from_damage(&self.path, cause))?;
        let absolute_path = std::path::absolute(&self.path).unwrap_or_else(|_| self.path.clone());
        let sources = self.header.sources.iter().cloned();
        data.origin_mut().sources =
            sources.chain([absolute_path.to_string_lossy().into()]).collect();
        Ok(data)
    }
}
