//! The paths of a result directory, and the files that its result owns.

use std::fs::File;
use std::io::{BufReader, ErrorKind};
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

pub(crate) const RESULT_FILE: &str = "result.json";
pub(crate) const ARCHIVE_FILE: &str = "stored.zip";
/// Holds the files of a result that is being written.
pub(crate) const STAGING_DIRECTORY: &str = ".ordinate-partial";
/// Holds the files of a committed result that have not yet been moved to the result directory.
pub(crate) const COMMITTED_DIRECTORY: &str = ".ordinate-complete";
/// In [`COMMITTED_DIRECTORY`]: the earlier `result.json`, which lists the files still to remove.
pub(crate) const REPLACED_FILE: &str = ".replaced.json";

/// Where a result is saved. A path converts to [`Destination::Directory`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// This directory. An earlier result in it is replaced as far as the policy allows.
    Directory(PathBuf),
    /// A new directory inside this one, named after the input and the command.
    NewIn(PathBuf),
}

impl<P: AsRef<Path>> From<P> for Destination {
    fn from(path: P) -> Self {
        Self::Directory(path.as_ref().into())
    }
}

/// Whether `path` denotes a result rather than a data file: a directory, or a `result.json`.
pub fn is_result_path(path: &Path) -> bool {
    get_directory_path(path).is_some()
}

/// Returns the directory that `path` denotes, if [`is_result_path`] holds.
pub fn get_directory_path(path: &Path) -> Option<&Path> {
    if path.is_dir() { Some(path) } else { path.ends_with(RESULT_FILE).then(|| get_parent(path)) }
}

/// Returns the directory that contains `path`, which is `.` for a bare name.
pub(crate) fn get_parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether `name` is a single path component that cannot refer to another directory.
pub(crate) fn is_bare_name(name: &str) -> bool {
    Path::new(name).components().eq([Component::Normal(name.as_ref())])
}

/// Returns the path of a result's file, which a killed run may have left in the committed directory.
pub(crate) fn locate_file(directory: &Path, name: &str) -> PathBuf {
    let committed = directory.join(COMMITTED_DIRECTORY).join(name);
    if committed.exists() { committed } else { directory.join(name) }
}

/// Deserializes `result.json` as a stream, so that the fields that `T` lacks take no memory.
pub(crate) fn read_fields<T: DeserializeOwned>(directory: &Path) -> Result<T> {
    let path = locate_file(directory, RESULT_FILE);
    let file = File::open(&path).map_err(|source| match source.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => {
            Error::NotAResult { path: directory.into(), exists: directory.exists() }
        }
        _ => Error::Read { path: path.clone(), source },
    })?;
    serde_json::from_reader(BufReader::new(file)).map_err(|cause| Error::from_damage(path, cause))
}

/// The fields of `result.json` that decide a replacement, in every format version.
#[derive(Deserialize)]
pub(crate) struct Listing {
    #[serde(rename = "format_version")]
    _format_version: u32,
    pub command: String,
    #[serde(rename = "finished")]
    pub is_finished: bool,
    pub files: Vec<String>,
}

impl Listing {
    /// Returns `None` unless `path` is the `result.json` of a result.
    pub fn from_file(path: &Path) -> Option<Self> {
        let file = path.is_file().then(|| File::open(path))?.ok()?;
        let mut listing: Self = serde_json::from_reader(BufReader::new(file)).ok()?;
        // These files are removed on replacement, so none may be outside the directory.
        listing.files.retain(|name| is_bare_name(name));
        Some(listing)
    }

    /// Returns the listing of the current result. After a killed run, `files` includes those of
    /// the replaced result that await removal.
    pub fn from_directory(directory: &Path) -> Option<Self> {
        let committed = directory.join(COMMITTED_DIRECTORY);
        let paths = [
            committed.join(RESULT_FILE),
            directory.join(RESULT_FILE),
            committed.join(REPLACED_FILE),
        ];
        let mut listings = paths.iter().filter_map(|path| Self::from_file(path));
        let mut current = listings.next()?;
        current.files.extend(listings.flat_map(|replaced| replaced.files));
        current.files.push(RESULT_FILE.into());
        Some(current)
    }

    pub fn has_file(&self, name: impl AsRef<Path>) -> bool {
        self.files.iter().any(|file| name.as_ref() == Path::new(file))
    }
}
