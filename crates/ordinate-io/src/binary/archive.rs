//! gzip, bzip2, xz, zip, and QIIME 2 artifacts.

use flate2::bufread::MultiGzDecoder;

use super::neon_download::{self, NeonDownload};
use super::workbook::Parts;
use super::zip_reader::ZipReader;
use crate::error::{MemoryDimension, NoData, Problem, Result, UnsupportedContent};
use crate::limits;
use crate::resources::Resources;

/// The content of a zip archive.
pub enum ZipContent {
    Workbook(Parts),
    Neon(NeonDownload),
    /// The bytes of its only data file.
    Member(Vec<u8>),
}

/// `packed_bytes` is the size of the outermost file, which limits the unpacked size.
pub fn gunzip(bytes: &[u8], packed_bytes: u64, resources: &Resources) -> Result<Vec<u8>> {
    // The ratio applies to the input consumed so far, so a large bomb fails as early as a small one.
    let check_size = |decoder: &MultiGzDecoder<&[u8]>, size| {
        let consumed_bytes = (bytes.len() - decoder.get_ref().len()) as u64;
        limits::check_unpacked_size(size, packed_bytes.min(consumed_bytes))
    };
    let (decoder, to_problem) = (MultiGzDecoder::new(bytes), |e| Problem::damaged("gzip file", e));
    resources.read_stream(decoder, MemoryDimension::UnpackedBytes, to_problem, check_size)
}

/// Reads the output of a bzip2 or xz `decoder`.
pub fn decompress(
    decoder: impl std::io::Read,
    packed_bytes: u64,
    resources: &Resources,
) -> Result<Vec<u8>> {
    let check_size = |_: &_, size| limits::check_unpacked_size(size, packed_bytes);
    let to_problem = |error| Problem::damaged("compressed file", error);
    resources.read_stream(decoder, MemoryDimension::UnpackedBytes, to_problem, check_size)
}

/// Unless `accepts_any_artifact`, a QIIME 2 artifact must hold data on samples.
pub fn unzip(
    bytes: &[u8],
    packed_bytes: u64,
    accepts_any_artifact: bool,
    resources: &Resources,
) -> Result<ZipContent> {
    let mut zip = ZipReader::new(bytes, packed_bytes)?;
    if let Some(parts) = Parts::inspect(&mut zip, resources)? {
        return Ok(ZipContent::Workbook(parts));
    }
    let mut names = zip.names.clone();
    let mut roots = zip.names.iter().filter_map(|name| name.strip_suffix("/metadata.yaml"));
    if let Some(root) = roots.find(|root| !root.contains('/')).map(String::from) {
        if !accepts_any_artifact {
            check_artifact_type(&zip.read_member(&format!("{root}/metadata.yaml"), resources)?)?;
        }
        let data_directory = format!("{root}/data/");
        names.retain(|name| name.starts_with(&data_directory));
    }
    match &names[..] {
        [name] => zip.read_member(name, resources).map(ZipContent::Member),
        [] => Err(NoData::EmptyArchive.into()),
        _ => match neon_download::stack_tables(&mut zip, resources)? {
            Some(download) => Ok(ZipContent::Neon(download)),
            None => Err(UnsupportedContent::SeveralFiles(names).into()),
        },
    }
}

fn check_artifact_type(yaml: &[u8]) -> Result<()> {
    let yaml = String::from_utf8_lossy(yaml);
    let kind = yaml.lines().find_map(|line| line.strip_prefix("type:")).unwrap_or_default().trim();
    if ["FeatureTable", "DistanceMatrix", "SampleData"].iter().any(|known| kind.contains(known)) {
        return Ok(());
    }
    Err(UnsupportedContent::Artifact(kind.to_owned()).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_compression_ratio_is_limited() {
        let context = Default::default();
        let check_size = |_: &_, size| limits::check_unpacked_size(size, 1000);
        let (reader, to_dimension) = (std::io::repeat(b'0'), MemoryDimension::UnpackedBytes);
        let resources = Resources::new(&context, 0);
        let problem = resources.read_stream(reader, to_dimension, Problem::Io, check_size).err();
        assert!(problem.is_some_and(|problem| problem.to_string().contains("over 256 MiB")));
    }
}
