//! Reads the members of a zip archive within the size limits and the memory budget.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use crate::error::{MemoryDimension, Problem, Result};
use crate::limits;
use crate::resources::Resources;

fn create_error(detail: impl std::fmt::Display) -> Problem {
    Problem::damaged("zip archive, workbook or .qza", detail)
}

pub struct ZipReader<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// The members, without directories and macOS's resource files.
    pub names: Vec<String>,
    /// The size of the outermost file, which limits the unpacked size.
    pub packed_bytes: u64,
    /// The total size of the members read so far.
    pub unpacked_bytes: u64,
}

impl<'a> ZipReader<'a> {
    pub fn new(bytes: &'a [u8], packed_bytes: u64) -> Result<Self> {
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(create_error)?;
        let names = archive.file_names().map(|name| name.map(|name| name.to_string()));
        let mut names: Vec<String> = names.collect::<Result<_, _>>().map_err(create_error)?;
        let is_resource = |part: &str| matches!(part, "__MACOSX" | ".DS_Store");
        names.retain(|name| !name.ends_with('/') && !name.split('/').any(is_resource));
        Ok(Self { archive, names, packed_bytes, unpacked_bytes: 0 })
    }

    pub fn read_member(&mut self, name: &str, resources: &Resources) -> Result<Vec<u8>> {
        let file = self.archive.by_name(name).map_err(create_error)?;
        limits::check_unpacked_size(file.size(), self.packed_bytes)?;
        let check_size = |_: &_, size| {
            limits::check_unpacked_size(self.unpacked_bytes + size, self.packed_bytes)
        };
        let bytes = resources.read_stream(
            file,
            MemoryDimension::UnpackedBytes,
            create_error,
            check_size,
        )?;
        self.unpacked_bytes += bytes.len() as u64;
        Ok(bytes)
    }

    /// Inflates a member without storing it, since its declared size may be false. Returns its
    /// size and whether it contains `needle`.
    pub fn scan_member(
        &mut self,
        name: &str,
        needle: &str,
        resources: &Resources,
    ) -> Result<(usize, bool)> {
        let mut file = self.archive.by_name(name).map_err(create_error)?;
        limits::check_unpacked_size(file.size(), self.packed_bytes)?;
        // Each chunk follows the end of the previous one, so that a match may span both.
        let (mut buffer, overlap) = (vec![0; 1 << 16], needle.len());
        let (mut size, mut is_found) = (0, false);
        while let count @ 1.. = file.read(&mut buffer[overlap..]).map_err(create_error)? {
            resources.check_cancelled()?;
            (size, self.unpacked_bytes) = (size + count, self.unpacked_bytes + count as u64);
            limits::check_unpacked_size(self.unpacked_bytes, self.packed_bytes)?;
            let chunk = &buffer[..overlap + count];
            is_found = is_found || memchr::memmem::find(chunk, needle.as_bytes()).is_some();
            buffer.copy_within(count..count + overlap, 0);
        }
        Ok((size, is_found))
    }
}
