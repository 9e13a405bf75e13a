//! Atomic, cancellable writing of single files.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use ordinate_core::{Cancelled, ExecutionContext, Observer};
use tempfile::NamedTempFile;

use crate::error::{Error, Result};
use crate::layout::{STAGING_DIRECTORY, get_parent};
use crate::policy::OutputPolicy;

const BUFFER_BYTES: usize = 1 << 16;
/// The most bytes written between two checks for cancellation.
const MAX_WRITE_BYTES: usize = 1 << 22;
/// The most bytes in one sync, which cannot be cancelled.
const MAX_UNSYNCED_BYTES: usize = 1 << 26;

/// Writes `path` atomically, and returns whether that replaced a file, whose mode it then keeps.
/// A device or a pipe is written directly.
///
/// `render` gets a buffered writer that fails once the job is cancelled.
pub fn write_file(
    path: &Path,
    policy: &OutputPolicy,
    context: &ExecutionContext,
    render: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<bool> {
    policy.check_file(path)?;
    if path.exists() && !path.is_file() {
        let device = File::create(path).map_err(Error::on_write(path))?;
        return fill_file(&device, path, false, context.observer(), render).map(|()| false);
    }
    let is_replacement = path.exists();
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    let staged = create_staged_file(&target).map_err(Error::on_write(path))?;
    fill_file(staged.as_file(), path, is_replacement, context.observer(), render)?;
    staged.persist(target).map_err(|failure| Error::on_write(path)(failure.error))?;
    Ok(is_replacement)
}

/// Writes the first of `stem.extension`, `stem_2.extension`, … that does not exist, and returns its
/// path. The file appears only when it is complete.
pub fn claim_file(
    stem: &Path,
    extension: &str,
    context: &ExecutionContext,
    render: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<PathBuf> {
    let first_path = stem.with_added_extension(extension);
    let staged = create_staged_file(&first_path).map_err(Error::on_write(&first_path))?;
    fill_file(staged.as_file(), &first_path, false, context.observer(), render)?;
    let mut staged = Some(staged);
    create_numbered(stem, extension, |path| {
        let file = staged.take().ok_or(ErrorKind::NotFound)?;
        file.persist_noclobber(path).map(drop).map_err(|failure| {
            staged = Some(failure.file);
            failure.error
        })
    })
}

/// Calls `create` with `stem`, `stem_2`, `stem_3`, …, each with `extension` if that is not empty,
/// until a path does not exist.
pub(crate) fn create_numbered(
    stem: &Path,
    extension: &str,
    mut create: impl FnMut(&Path) -> io::Result<()>,
) -> Result<PathBuf> {
    let mut path = stem.to_path_buf();
    for next_number in 2_u64.. {
        path.add_extension(extension);
        match create(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => path = stem.into(),
            Err(source) => return Err(Error::Write { path, source }),
            Ok(()) => break,
        }
        path.as_mut_os_string().push(format!("_{next_number}"));
    }
    Ok(path)
}

/// Creates a hidden file in the directory of `target`, which is removed unless it is persisted.
fn create_staged_file(target: &Path) -> io::Result<NamedTempFile> {
    // Unlike `tempfile_in`, `make_in` gives the default permissions.
    let create = |path: &Path| File::create_new(path);
    tempfile::Builder::new().prefix(STAGING_DIRECTORY).make_in(get_parent(target), create)
}

/// Renders the content of `target` into `file`.
///
/// A replacement takes the mode of `target`, and is synced: a network file system may report a
/// full disk only then, and a power failure must not lose both versions.
pub(crate) fn fill_file(
    file: &File,
    target: &Path,
    is_replacement: bool,
    observer: &dyn Observer,
    render: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    if let (true, Ok(earlier)) = (is_replacement, target.metadata()) {
        // This fails only on a file system without modes.
        let _ = file.set_permissions(earlier.permissions());
    }
    let writer = CancellableWriter { file, observer, unsynced_bytes: is_replacement.then_some(0) };
    let mut output = BufWriter::with_capacity(BUFFER_BYTES, writer);
    let outcome = render(&mut output)
        .and_then(|()| output.flush())
        .and_then(|()| if is_replacement { file.sync_data() } else { Ok(()) });
    if observer.cancelled() {
        Err(Error::Cancelled)
    } else {
        outcome.map_err(Error::on_write(target))
    }
}

struct CancellableWriter<'a> {
    file: &'a File,
    observer: &'a dyn Observer,
    /// `None` if the file is not to be synced.
    unsynced_bytes: Option<usize>,
}

impl Write for CancellableWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.observer.cancelled() {
            return Err(io::Error::other(Cancelled));
        }
        if self.unsynced_bytes >= Some(MAX_UNSYNCED_BYTES) {
            self.file.sync_data()?;
            self.unsynced_bytes = Some(0);
        }
        let byte_count = self.file.write(&bytes[..bytes.len().min(MAX_WRITE_BYTES)])?;
        self.unsynced_bytes = self.unsynced_bytes.map(|earlier| earlier + byte_count);
        Ok(byte_count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
