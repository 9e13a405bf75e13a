//! Crash-safe writing of a result directory.
//!
//! Files are written to a hidden staging directory inside the destination. Renaming that directory
//! commits the result: before the rename the earlier result is unchanged, and after it the new one
//! is readable, even if the process is killed while its files are moved.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ordinate_core::Observer;
use rayon::prelude::*;

use crate::attachments::OutputFile;
use crate::error::{Error, Result};
use crate::file::{create_numbered, fill_file};
use crate::layout::{
    COMMITTED_DIRECTORY, Destination, Listing, REPLACED_FILE, RESULT_FILE, STAGING_DIRECTORY,
};
use crate::policy::{OutputPolicy, find_existing_directory};

const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(20);

/// The files of a result, including its `result.json`.
pub(crate) struct PendingResult<'a> {
    /// The name of the directory for [`Destination::NewIn`].
    pub default_name: String,
    pub is_finished: bool,
    pub files: Vec<OutputFile<'a>>,
}

/// Writes `result`, and returns its directory and the command of the result that it replaced.
pub(crate) fn write_directory(
    result: PendingResult,
    destination: &Destination,
    policy: &OutputPolicy,
    observer: &dyn Observer,
) -> Result<(PathBuf, Option<String>)> {
    let mut transaction = Transaction::default();
    let (Destination::Directory(path) | Destination::NewIn(path)) = destination;
    transaction.create_directories(path)?;
    let mut directory = match destination {
        Destination::Directory(_) => path.clone(),
        Destination::NewIn(_) => transaction.create_numbered(&path.join(&result.default_name))?,
    };
    transaction.lock_directory(&directory, observer)?;

    let mut earlier = Listing::from_directory(&directory);
    // An unfinished result never replaces a finished one.
    if earlier.take_if(|earlier| earlier.is_finished && !result.is_finished).is_some() {
        let mut sibling = directory.canonicalize().map_err(Error::on_write(&directory))?;
        sibling.as_mut_os_string().push("_unfinished");
        directory = transaction.create_numbered(&sibling)?;
        transaction.lock_directory(&directory, observer)?;
    }
    let names = Vec::from_iter(result.files.iter().map(|file| file.name.clone()));
    policy.check_replacement(&directory, earlier.as_ref(), &names)?;

    transaction.commit_files(&directory, result.files, earlier.is_some(), observer)?;
    install_committed(&directory).map_err(Error::on_write(&directory))?;
    Ok((directory, earlier.map(|earlier| earlier.command)))
}

/// The state of a write. Dropping it removes whatever was not committed, then releases the lock.
#[derive(Default)]
struct Transaction {
    created_directories: Vec<PathBuf>,
    staging_directory: Option<PathBuf>,
    lock: Option<File>,
}

impl Drop for Transaction {
    fn drop(&mut self) {
        if let Some(path) = &self.staging_directory {
            let _ = fs::remove_dir_all(path);
        }
        for path in self.created_directories.iter().rev() {
            let _ = fs::remove_dir(path);
        }
    }
}

impl Transaction {
    /// Creates `path` and its missing ancestors.
    fn create_directories(&mut self, path: &Path) -> Result<()> {
        find_existing_directory(path)?;
        let is_missing = |path: &&Path| !path.as_os_str().is_empty() && !path.exists();
        for ancestor in Vec::from_iter(path.ancestors().take_while(is_missing)).into_iter().rev() {
            match fs::create_dir(ancestor) {
                Ok(()) => self.created_directories.push(ancestor.into()),
                Err(_) if ancestor.is_dir() => {}
                Err(error) => return Err(Error::on_write(ancestor)(error)),
            }
        }
        Ok(())
    }

    fn create_numbered(&mut self, stem: &Path) -> Result<PathBuf> {
        let path = create_numbered(stem, "", |path| fs::create_dir(path))?;
        self.created_directories.push(path.clone());
        Ok(path)
    }

    /// Waits for any other writer of `directory`, on file systems that have locks.
    fn lock_directory(&mut self, directory: &Path, observer: &dyn Observer) -> Result<()> {
        self.lock = File::open(directory).ok();
        while let Some(Err(TryLockError::WouldBlock)) = self.lock.as_ref().map(File::try_lock) {
            if observer.cancelled() {
                return Err(Error::Cancelled);
            }
            std::thread::sleep(LOCK_POLL_INTERVAL);
        }
        Ok(())
    }

    /// Renders `files` in parallel into the staging directory, and renames it.
    fn commit_files(
        &mut self,
        directory: &Path,
        files: Vec<OutputFile>,
        is_replacement: bool,
        observer: &dyn Observer,
    ) -> Result<()> {
        let staging = self.staging_directory.insert(directory.join(STAGING_DIRECTORY));
        // A killed run may have left either hidden directory.
        install_committed(directory)
            .and_then(|()| ignore_absence(fs::remove_dir_all(&staging)))
            .and_then(|()| fs::create_dir(&staging))
            .map_err(Error::on_write(directory))?;
        files.into_par_iter().with_max_len(1).try_for_each(|OutputFile { name, render }| {
            if observer.cancelled() {
                return Err(Error::Cancelled);
            }
            let target = directory.join(&name);
            let file = File::create_new(staging.join(&name)).map_err(Error::on_write(&target))?;
            fill_file(&file, &target, is_replacement, observer, render)?;
            tracing::debug!("wrote {name}");
            Ok(())
        })?;
        fs::rename(staging, directory.join(COMMITTED_DIRECTORY))
            .map_err(Error::on_write(directory))?;
        self.staging_directory = None;
        self.created_directories.clear();
        Ok(())
    }
}

/// Moves a committed result into `directory`, `result.json` last. It can be repeated after an
/// interruption at any point.
fn install_committed(directory: &Path) -> io::Result<()> {
    let committed = directory.join(COMMITTED_DIRECTORY);
    if let Some(listing) = Listing::from_file(&committed.join(RESULT_FILE)) {
        let replaced = committed.join(REPLACED_FILE);
        ignore_absence(fs::rename(directory.join(RESULT_FILE), &replaced))?;
        // Renaming over a file makes some file systems flush it at once, which is slow.
        for name in Listing::from_file(&replaced).into_iter().flat_map(|earlier| earlier.files) {
            let path = directory.join(name);
            if !path.symlink_metadata().is_ok_and(|entry| entry.is_dir()) {
                ignore_absence(fs::remove_file(path))?;
            }
        }
        ignore_absence(fs::remove_file(replaced))?;
        for name in listing.files.iter().filter(|&name| name != RESULT_FILE) {
            ignore_absence(fs::rename(committed.join(name), directory.join(name)))?;
        }
        fs::rename(committed.join(RESULT_FILE), directory.join(RESULT_FILE))?;
    }
    ignore_absence(fs::remove_dir_all(committed))
}

fn ignore_absence(outcome: io::Result<()>) -> io::Result<()> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}

#[cfg(test)]
mod tests {
    use ordinate_core::Silent;

    use super::*;
    use crate::layout::locate_file;

    /// Creates a result in which every file except `result.json` holds `text`.
    fn create_result(text: &'static str, names: &[&str]) -> PendingResult<'static> {
        let names = [names, &[RESULT_FILE]].concat();
        let json = serde_json::json!({"format_version": 2, "command": "", "finished": true, "files": names});
        let create_file = |&name: &&str| {
            let content = if name == RESULT_FILE { json.to_string() } else { text.into() };
            OutputFile::new(name, move |output| output.write_all(content.as_bytes()))
        };
        let files = names.iter().map(create_file).collect();
        PendingResult { default_name: String::new(), is_finished: true, files }
    }

    fn write_result(path: &Path, result: PendingResult) -> Result<PathBuf> {
        Ok(write_directory(result, &path.into(), &OutputPolicy::default(), &Silent)?.0)
    }

    fn list_names(directory: &Path) -> Vec<std::ffi::OsString> {
        let mut names =
            Vec::from_iter(directory.read_dir().unwrap().map(|e| e.unwrap().file_name()));
        names.sort();
        names
    }

    #[test]
    fn full_disk_preserves_earlier_result() {
        let directory = tempfile::tempdir().unwrap();
        write_result(directory.path(), create_result("old", &["a", "b"])).unwrap();
        let mut failing = create_result("new", &["a", "b"]);
        failing.files[1].render = Box::new(|_| Err(ErrorKind::StorageFull.into()));
        std::assert_matches!(write_result(directory.path(), failing), Err(Error::Write { .. }));
        assert_eq!(list_names(directory.path()), ["a", "b", RESULT_FILE]);
        assert_eq!(fs::read_to_string(directory.path().join("a")).unwrap(), "old");
    }

    #[test]
    fn result_killed_after_commit_is_readable_and_recovered() {
        for completed_step_count in 0..=3 {
            let directory = tempfile::tempdir().unwrap();
            let (path, committed) = (directory.path(), directory.path().join(COMMITTED_DIRECTORY));
            write_result(path, create_result("old", &["a", "stale"])).unwrap();
            let files = create_result("new", &["a", "b"]).files;
            Transaction::default().commit_files(path, files, true, &Silent).unwrap();
            let steps: [&dyn Fn() -> io::Result<()>; 3] = [
                &|| fs::rename(path.join(RESULT_FILE), committed.join(REPLACED_FILE)),
                &|| {
                    let paths = [path.join("a"), path.join("stale"), committed.join(REPLACED_FILE)];
                    paths.iter().try_for_each(fs::remove_file)
                },
                &|| fs::rename(committed.join("a"), path.join("a")),
            ];
            steps[..completed_step_count].iter().for_each(|step| step().unwrap());
            assert_eq!(fs::read_to_string(locate_file(path, "a")).unwrap(), "new");
            write_result(path, create_result("newer", &["c", "stale"])).unwrap();
            assert_eq!(list_names(path), ["c", RESULT_FILE, "stale"]);
        }
    }

    #[test]
    fn staging_directory_of_killed_run_is_removed() {
        let directory = tempfile::tempdir().unwrap();
        fs::create_dir(directory.path().join(STAGING_DIRECTORY)).unwrap();
        fs::write(directory.path().join(STAGING_DIRECTORY).join("a"), "partial").unwrap();
        write_result(directory.path(), create_result("new", &["a"])).unwrap();
        assert_eq!(list_names(directory.path()), ["a", RESULT_FILE]);
    }

    #[test]
    fn concurrent_writers_leave_one_complete_result() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path();
        std::thread::scope(|scope| {
            for text in ["1", "2", "3", "4"] {
                scope.spawn(move || write_result(path, create_result(text, &["a", "b"])).unwrap());
            }
        });
        assert_eq!(list_names(path), ["a", "b", RESULT_FILE]);
        assert_eq!(fs::read(path.join("a")).unwrap(), fs::read(path.join("b")).unwrap());
    }

    #[test]
    fn listed_names_outside_directory_are_not_removed() {
        let parent = tempfile::tempdir().unwrap();
        let path = write_result(&parent.path().join("out"), create_result("old", &["a"])).unwrap();
        fs::write(parent.path().join("table.csv"), "data").unwrap();
        let json = fs::read_to_string(path.join(RESULT_FILE)).unwrap();
        fs::write(path.join(RESULT_FILE), json.replace("\"a\"", "\"../table.csv\"")).unwrap();
        write_result(&path, create_result("new", &["b"])).unwrap();
        assert_eq!(list_names(parent.path()), ["out", "table.csv"]);
    }
}
