//! The rule for what a run may replace.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use ordinate_analysis::Origin;

use crate::error::{Error, Result};
use crate::format::list_file_names;
use crate::header::Header;
use crate::layout::{
    ARCHIVE_FILE, Destination, Listing, RESULT_FILE, get_directory_path, get_parent, is_bare_name,
};

/// The results that hold nothing but an ordination, which a continuation supersedes.
const ORDINATION_COMMANDS: [&str; 4] = ["nmds", "rotate", "pcoa", "pca"];

/// What a run reads, from which follows what it may replace.
///
/// - A result directory is replaced only by a result of the same command, by a run that continues
///   its ordination, or with `force`.
/// - Nothing that the run reads is removed or replaced, even with `force`, except a whole result
///   that is of the same command or that the run continues.
/// - A result never overwrites a file that belongs to no result.
/// - A single file never overwrites part of a result that the run reads, a file with the name of
///   one of its sources, or the `result.json` or `stored.zip` of any result.
///
/// Paths are compared by the identity of the file that they resolve to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OutputPolicy {
    /// The name of the analysis, for [`Self::check_directory`].
    pub command: String,
    /// The files and result directories that the run reads.
    pub inputs: Vec<PathBuf>,
    /// Source names in addition to those that the result directories among `inputs` record.
    pub recorded_sources: Vec<String>,
    /// The result whose ordination the run continues. It counts as an input.
    pub continued: Option<PathBuf>,
    /// Whether the result of another command may be replaced.
    pub force: bool,
}

impl OutputPolicy {
    /// Creates the policy of a run of `command` that reads nothing.
    pub fn new(command: impl Into<String>) -> Self {
        Self { command: command.into(), ..Self::default() }
    }

    /// Adds files and result directories that the run reads.
    pub fn with_inputs(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.inputs.extend(paths.into_iter().map(|path| path.as_ref().into()));
        self
    }

    /// Sets the result that the run continues.
    pub fn with_continued(self, path: impl AsRef<Path>) -> Self {
        Self { continued: Some(path.as_ref().into()), ..self }
    }

    /// Sets whether the result of another command may be replaced.
    pub fn with_force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// Adds the sources of a data set: a bare name is a recorded source, and a path is an input.
    pub fn with_origin(mut self, origin: &Origin) -> Self {
        let (names, paths): (Vec<_>, _) = origin.sources.iter().partition(|s| is_bare_name(s));
        self.recorded_sources.extend(names.into_iter().cloned());
        self.with_inputs(paths)
    }

    /// Fails if [`save`](crate::save()) would refuse `destination`, so that a long job need not run.
    /// `extra_file_names` are those of the attachments. Leaves nothing on the disk.
    pub fn check_directory(
        &self,
        destination: &Destination,
        extra_file_names: &[&str],
    ) -> Result<()> {
        let (Destination::Directory(path) | Destination::NewIn(path)) = destination;
        check_writable(find_existing_directory(path)?)?;
        let mut names = list_file_names(&self.command);
        names.extend(extra_file_names.iter().map(|name| name.to_string()));
        match destination {
            Destination::Directory(path) => {
                self.check_replacement(path, Listing::from_directory(path).as_ref(), &names)
            }
            Destination::NewIn(_) => Ok(()),
        }
    }

    /// Fails unless the files `names` may be written to `directory`, replacing its `earlier` result.
    pub(crate) fn check_replacement(
        &self,
        directory: &Path,
        earlier: Option<&Listing>,
        names: &[String],
    ) -> Result<()> {
        let is_destination = |path: &Path| {
            get_directory_path(path).is_some_and(|path| is_same_file(path, directory))
        };
        let is_continued = self.continued.as_deref().is_some_and(is_destination);
        let is_same_command = earlier.is_some_and(|listing| listing.command == self.command);
        let affected_names = earlier.iter().flat_map(|listing| &listing.files).chain(names);
        let affected_ids =
            Vec::from_iter(affected_names.filter_map(|n| get_file_id(&directory.join(n))));
        let is_affected =
            |path: &Path| get_file_id(path).is_some_and(|id| affected_ids.contains(&id));
        let is_lost = |input: &Path| match get_directory_path(input) {
            Some(_) if is_destination(input) => !is_continued && !is_same_command,
            Some(other) => [RESULT_FILE, ARCHIVE_FILE].iter().any(|n| is_affected(&other.join(n))),
            None => is_affected(input),
        };
        if let Some(input) = self.iter_inputs().find(|input| is_lost(input)) {
            return Err(Error::OverwritesInput { path: directory.into(), input: input.into() });
        }

        for name in names {
            let (path, is_owned) =
                (directory.join(name), earlier.is_some_and(|l| l.has_file(name)));
            if path.symlink_metadata().is_ok_and(|entry| entry.is_dir() || !is_owned) {
                return Err(Error::ForeignFile { path });
            }
        }

        match earlier.map(|listing| &listing.command) {
            Some(command) if is_continued && ORDINATION_COMMANDS.contains(&&**command) => Ok(()),
            Some(command) if !is_same_command && !self.force => {
                Err(Error::DifferentCommand { path: directory.into(), command: command.clone() })
            }
            _ => Ok(()),
        }
    }

    /// Fails if [`write_file`](crate::write_file) would refuse `path`. Leaves nothing on the disk.
    pub fn check_file(&self, path: &Path) -> Result<()> {
        let exists = match path.metadata() {
            Ok(entry) if entry.is_dir() => {
                return Err(Error::on_write(path)(ErrorKind::IsADirectory.into()));
            }
            // A device or a pipe has no content to lose.
            Ok(entry) if !entry.is_file() => return Ok(()),
            entry => entry.is_ok(),
        };
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        let (parent, name) = (get_parent(&target), target.file_name().unwrap_or_default());
        let is_target = |directory: &Path, file: &str| {
            is_same_file(&directory.join(file), path)
                || (name == file && is_same_file(directory, parent))
        };

        let mut source_names = self.recorded_sources.clone();
        for input in self.iter_inputs() {
            match get_directory_path(input) {
                None if is_same_file(input, path) => {
                    return Err(Error::OverwritesInput { path: path.into(), input: input.into() });
                }
                None => {}
                Some(directory) => {
                    let files = Listing::from_directory(directory).map(|listing| listing.files);
                    if files.iter().flatten().any(|file| is_target(directory, file)) {
                        return Err(Error::ResultFile { path: path.into() });
                    }
                    source_names.extend(
                        Header::from_directory(directory).into_iter().flat_map(|h| h.sources),
                    );
                }
            }
        }
        if [RESULT_FILE, ARCHIVE_FILE].iter().any(|file| is_target(parent, file))
            && Listing::from_directory(parent).is_some()
        {
            return Err(Error::ResultFile { path: path.into() });
        }
        let is_source = |source: &String| path.ends_with(source) || is_target(parent, source);
        if exists && source_names.iter().filter(|source| is_bare_name(source)).any(is_source) {
            return Err(Error::RecordedSource { path: path.into() });
        }
        tempfile::tempfile_in(parent).map(drop).map_err(Error::on_write(path))
    }

    fn iter_inputs(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().chain(&self.continued).map(PathBuf::as_path)
    }
}

/// Returns `path` or its nearest ancestor that exists, which must be a directory.
pub(crate) fn find_existing_directory(path: &Path) -> Result<&Path> {
    let existing = path.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(Path::new("."));
    if existing.is_dir() {
        Ok(existing)
    } else {
        Err(Error::NotADirectory { path: existing.into() })
    }
}

fn check_writable(directory: &Path) -> Result<()> {
    tempfile::tempfile_in(directory).map(drop).map_err(Error::on_write(directory))
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    get_file_id(first).is_some_and(|id| get_file_id(second).is_some_and(|other| id == other))
}

/// Identifies the file that `path` resolves to. It is not opened, since opening a FIFO blocks.
#[cfg(unix)]
fn get_file_id(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|entry| (entry.dev(), entry.ino()))
}

#[cfg(not(unix))]
fn get_file_id(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}
