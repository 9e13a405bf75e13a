//! Reading and atomic replacement of JSON files.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Deserializes the file at `path`, or returns the default if it does not exist.
pub fn load_json<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(T::default()),
        bytes => serde_json::from_slice(&bytes?).with_context(|| format!("in {}", path.display())),
    }
}

/// Replaces the file at `path` atomically, so that an interrupt cannot corrupt it.
pub fn save_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let temporary_path = path.with_extension("partial");
    fs::write(&temporary_path, serde_json::to_vec_pretty(value)?)?;
    Ok(fs::rename(temporary_path, path)?)
}
