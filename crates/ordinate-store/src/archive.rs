//! `stored.zip`: uncompressed MessagePack records and little-endian arrays.
//!
//! Unlike JSON, both preserve NaN and infinities.

use std::cell::RefCell;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};
use std::iter;
use std::path::{Path, PathBuf};

use ndarray::Array2;
use ordinate_core::{ExecutionContext, advise_huge_pages};
use serde::Serialize;
use serde::de::DeserializeOwned;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::error::{Error, Result};
use crate::layout::{ARCHIVE_FILE, locate_file};

/// The number of array elements that are converted at a time.
const CHUNK_LENGTH: usize = 8192;
/// The approximate memory of a deserialized record, per byte of its serialized form.
pub(crate) const RECORD_EXPANSION: u64 = 4;

/// Serializes `value` as MessagePack with named fields.
pub(crate) fn encode_record(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec_named(value).expect("MessagePack represents every derived serde form")
}

type Chunks<'a> = Box<dyn Iterator<Item = Vec<u8>> + Send + 'a>;

/// The members of an archive, which are encoded while it is written.
#[derive(Default)]
pub(crate) struct ArchiveWriter<'a> {
    members: Vec<(String, Chunks<'a>)>,
}

impl<'a> ArchiveWriter<'a> {
    /// Adds a member for [`ArchiveReader::read_record`].
    pub fn add_record(&mut self, name: &str, value: impl Serialize + Send + 'a) -> &mut Self {
        self.add_member(name, "msgpack", iter::once_with(move || encode_record(&value)))
    }

    /// Adds a member for [`ArchiveReader::read_numbers`].
    pub fn add_numbers(
        &mut self,
        name: &str,
        values: impl Iterator<Item = f64> + Send + 'a,
    ) -> &mut Self {
        self.add_member(name, "f64", encode_elements(values.map(f64::to_le_bytes)))
    }

    /// Like [`Self::add_numbers`], and faster for a large array that comes in `slices`.
    pub fn add_number_slices(
        &mut self,
        name: &str,
        slices: impl Iterator<Item = impl AsRef<[f64]>> + Send + 'a,
    ) -> &mut Self {
        let encode =
            |slice: &[f64]| Vec::from_iter(slice.iter().map(|x| x.to_le_bytes())).into_flattened();
        self.add_member(name, "f64", slices.map(move |slice| encode(slice.as_ref())))
    }

    /// Adds a member for [`ArchiveReader::read_indices`].
    pub fn add_indices(
        &mut self,
        name: &str,
        values: impl Iterator<Item = usize> + Send + 'a,
    ) -> &mut Self {
        self.add_member(name, "u32", encode_elements(values.map(|x| (x as u32).to_le_bytes())))
    }

    fn add_member(
        &mut self,
        name: &str,
        extension: &str,
        chunks: impl Iterator<Item = Vec<u8>> + Send + 'a,
    ) -> &mut Self {
        self.members.push((format!("{name}.{extension}"), Box::new(chunks)));
        self
    }

    pub fn write_to(self, output: &mut dyn Write) -> io::Result<()> {
        let options = SimpleFileOptions::DEFAULT
            .compression_method(CompressionMethod::Stored)
            .large_file(true);
        let error = RefCell::new(None);
        let mut zip = ZipWriter::new_stream(DeferredErrorWriter { output, error: &error });
        for (name, chunks) in self.members {
            zip.start_file(name, options)?;
            chunks
                .take_while(|_| error.borrow().is_none())
                .try_for_each(|chunk| zip.write_all(&chunk))?;
        }
        zip.finish()?;
        error.take().map_or(Ok(()), Err)
    }
}

fn encode_elements<const N: usize>(
    mut elements: impl Iterator<Item = [u8; N]>,
) -> impl Iterator<Item = Vec<u8>> {
    iter::from_fn(move || {
        let mut chunk = Vec::with_capacity(CHUNK_LENGTH);
        chunk.extend(elements.by_ref().take(CHUNK_LENGTH));
        (!chunk.is_empty()).then(|| chunk.into_flattened())
    })
}

/// Stores the first error and discards all later output, because a `ZipWriter` that has seen an
/// error prints to standard error when it is dropped.
struct DeferredErrorWriter<'a> {
    output: &'a mut dyn Write,
    error: &'a RefCell<Option<io::Error>>,
}

impl Write for DeferredErrorWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.error.borrow().is_none() {
            self.error.replace(self.output.write_all(bytes).err());
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// An open archive, which checks the memory budget and the checksum of each member that it reads.
pub(crate) struct ArchiveReader<'a> {
    pub directory: &'a Path,
    pub context: &'a ExecutionContext<'a>,
    zip: ZipArchive<File>,
    file_bytes: u64,
    /// The estimated memory of everything that has been read.
    held_bytes: u64,
}

impl<'a> ArchiveReader<'a> {
    pub fn open(directory: &'a Path, context: &'a ExecutionContext<'a>) -> Result<Self> {
        let path = locate_file(directory, ARCHIVE_FILE);
        let open = || File::open(&path).and_then(|file| Ok((file.metadata()?.len(), file)));
        let (file_bytes, file) = open().map_err(|source| match source.kind() {
            io::ErrorKind::NotFound => Error::from_damage(directory, "it has no stored.zip"),
            _ => Error::Read { path: path.clone(), source },
        })?;
        let zip = ZipArchive::new(file).map_err(|cause| Error::from_damage(path, cause))?;
        Ok(Self { directory, context, zip, file_bytes, held_bytes: 0 })
    }

    pub fn path(&self) -> PathBuf {
        self.directory.join(ARCHIVE_FILE)
    }

    pub fn report_damage(&self, member: &str, cause: impl Display) -> Error {
        Error::from_damage(self.path(), format_args!("`{member}`: {cause}"))
    }

    /// Fails if `bytes` more exceed the memory budget, and otherwise counts them as held.
    pub fn reserve_memory(&mut self, bytes: u64) -> Result<()> {
        let outcome = self.context.memory().check_additional(self.held_bytes, bytes);
        self.held_bytes = self.held_bytes.saturating_add(bytes);
        outcome.map_err(|shortage| Error::Memory { path: self.directory.into(), shortage })
    }

    pub fn has_member(&self, member: &str) -> bool {
        self.zip.index_for_name(member).is_some()
    }

    pub fn read_record<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        let bytes = self.read_bytes(&format!("{name}.msgpack"), RECORD_EXPANSION)?;
        rmp_serde::from_slice(&bytes).map_err(|cause| self.report_damage(name, cause))
    }

    /// Reads a member that takes `expansion` times its size once it is deserialized.
    pub fn read_bytes(&mut self, member: &str, expansion: u64) -> Result<Vec<u8>> {
        self.read_array(member, None, expansion, u8::from_le_bytes)
    }

    pub fn read_numbers(&mut self, name: &str, length: usize) -> Result<Vec<f64>> {
        self.read_array(&format!("{name}.f64"), Some(length), 1, f64::from_le_bytes)
    }

    /// Reads numbers that were stored in row-major order.
    pub fn read_matrix(&mut self, name: &str, shape: (usize, usize)) -> Result<Array2<f64>> {
        let values = self.read_numbers(name, shape.0.saturating_mul(shape.1))?;
        Array2::from_shape_vec(shape, values).map_err(|cause| self.report_damage(name, cause))
    }

    /// Reads indices or counts, of any number if `length` is `None`.
    pub fn read_indices(&mut self, name: &str, length: Option<usize>) -> Result<Vec<u32>> {
        self.read_array(&format!("{name}.u32"), length, 1, u32::from_le_bytes)
    }

    fn read_array<T, const N: usize>(
        &mut self,
        member: &str,
        expected_length: Option<usize>,
        expansion: u64,
        decode: impl Fn([u8; N]) -> T,
    ) -> Result<Vec<T>> {
        let path = self.path();
        let report =
            |cause: &dyn Display| Error::from_damage(&path, format_args!("`{member}`: {cause}"));
        let bytes = self.zip.by_name(member).map_err(|cause| report(&cause))?.size();
        let length = bytes as usize / N;
        // Members are not compressed, so a larger size is false and must not be allocated.
        if bytes > self.file_bytes || bytes != (length * N) as u64 {
            return Err(report(&format_args!("invalid size of {bytes} bytes")));
        }
        if let Some(expected) = expected_length.filter(|&expected| expected != length) {
            return Err(report(&format_args!("expected {expected} values, found {length}")));
        }
        self.reserve_memory(bytes * expansion)?;

        let mut reader = self.zip.by_name(member).map_err(|cause| report(&cause))?;
        let (mut values, mut buffer) = (Vec::with_capacity(length), [[0; N]; CHUNK_LENGTH]);
        advise_huge_pages(&mut values);
        while values.len() < length {
            self.context.check_cancelled()?;
            let chunk = &mut buffer[..CHUNK_LENGTH.min(length - values.len())];
            reader.read_exact(chunk.as_flattened_mut()).map_err(|cause| report(&cause))?;
            values.extend(chunk.iter().map(|&element| decode(element)));
        }
        // The checksum is verified by the read that reaches the end.
        match reader.read(&mut [0]).map_err(|cause| report(&cause))? {
            0 => Ok(values),
            _ => Err(report(&format_args!("expected {bytes} bytes, found more"))),
        }
    }
}
