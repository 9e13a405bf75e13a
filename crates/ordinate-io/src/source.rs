//! Loads a file and unpacks its content.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use ordinate_core::ReadNote;

use crate::binary::archive::{self, ZipContent};
use crate::binary::biom::Biom;
use crate::binary::r_objects::{self, RContent};
use crate::binary::{hdf5, json, workbook};
use crate::error::*;
use crate::grid::Grid;
use crate::limits;
use crate::options::ReadOptions;
use crate::resources::Resources;
use crate::sheet::Sheet;
use crate::text::{compose_accents, decode_text};

/// A file's bytes.
pub struct Source {
    bytes: Vec<u8>,
    /// The sheet of a path such as `survey.xlsx#sites`.
    sheet: Option<String>,
    accepts_any_artifact: bool,
}

/// A file's content, unpacked and decoded.
pub enum Content {
    Text(TextContent),
    Biom(Box<Biom>),
    /// An R `dist` object, with its values in condensed order.
    Distances {
        ids: Vec<String>,
        values: Vec<f64>,
    },
}

/// Delimited text, or a workbook's sheet converted to it.
#[derive(Default)]
pub struct TextContent {
    text: String,
    is_workbook: bool,
    pub notes: Vec<ReadNote>,
    /// The name and text of the field data in a NEON download.
    pub field_data: Option<(&'static str, Box<TextContent>)>,
}

/// Returns the name of a path in messages.
pub fn get_display_name(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { path.display().to_string() }
}

impl Source {
    pub fn from_bytes(bytes: Vec<u8>, resources: &Resources) -> Result<Self> {
        resources.reserve(bytes.len(), MemoryDimension::FileBytes(bytes.len() as u64))?;
        Ok(Self { bytes, sheet: None, accepts_any_artifact: false })
    }

    pub fn load(path: &Path, resources: &Resources) -> Result<Self> {
        let name = get_display_name(path);
        let workbook_and_sheet = name
            .rsplit_once('#')
            .filter(|(workbook, _)| !path.exists() && Path::new(workbook).is_file());
        let bytes = match workbook_and_sheet {
            Some((workbook, _)) => read_file(Path::new(workbook), resources),
            None if path == "-" => read_pipe(io::stdin().lock(), resources),
            None => read_file(path, resources),
        }?;
        let sheet = workbook_and_sheet.map(|(_, sheet)| sheet.to_owned());
        Ok(Self { bytes, sheet, accepts_any_artifact: false })
    }

    /// Allows a QIIME 2 artifact that holds no data on samples, such as a tree.
    pub fn accept_any_artifact(self) -> Self {
        Self { accepts_any_artifact: true, ..self }
    }

    pub fn unpack(self, sheet: Option<&str>, resources: &Resources) -> Result<Content> {
        let (mut bytes, sheet) = (self.bytes, sheet.or(self.sheet.as_deref()));
        let packed_bytes = bytes.len() as u64;
        for _ in 0..=limits::MAX_NESTING_DEPTH {
            let unpacked = match bytes[..] {
                [0x1f, 0x8b, ..] => archive::gunzip(&bytes, packed_bytes, resources)?,
                [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => {
                    match archive::unzip(
                        &bytes,
                        packed_bytes,
                        self.accepts_any_artifact,
                        resources,
                    )? {
                        ZipContent::Member(member) => member,
                        ZipContent::Workbook(parts) => {
                            return convert_workbook(&bytes, &parts, sheet, resources);
                        }
                        ZipContent::Neon(download) => {
                            let create = |text| TextContent { text, ..TextContent::default() };
                            let field_data =
                                download.field_data.map(|(name, text)| (name, create(text).into()));
                            let (notes, content) = (vec![download.note], create(download.text));
                            return Ok(Content::Text(TextContent { notes, field_data, ..content }));
                        }
                    }
                }
                [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => {
                    let decoder = bzip2::bufread::MultiBzDecoder::new(&bytes[..]);
                    archive::decompress(decoder, packed_bytes, resources)?
                }
                [0xfd, b'7', b'z', b'X', b'Z', ..] => {
                    let decoder = liblzma::bufread::XzDecoder::new_multi_decoder(&bytes[..]);
                    archive::decompress(decoder, packed_bytes, resources)?
                }
                [b'X', b'\n', 0, ..] | [b'R', b'D', b'X', _, b'\n', b'X', b'\n', ..] => {
                    return Ok(
                        match r_objects::convert_object(&bytes, sheet, packed_bytes, resources)? {
                            RContent::Sheet(text) => convert_typed_csv(text, resources)?,
                            RContent::Distances(ids, values) => Content::Distances { ids, values },
                            RContent::Newick(text) => {
                                Content::Text(TextContent { text, ..TextContent::default() })
                            }
                            RContent::Phyloseq(biom) => Content::Biom(biom),
                        },
                    );
                }
                [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                    return convert_workbook(&bytes, &workbook::Parts::Xls, sheet, resources);
                }
                _ if sheet.is_some() => {
                    let fault = ParameterFault::NotWorkbook;
                    return Err(Problem::InvalidParameter { parameter: "sheet", fault });
                }
                [b'P', b'A', b'R', b'1', 0x15, ..] => {
                    return cfg_select! {
                        feature = "parquet" => convert_typed_csv(
                            crate::binary::parquet::convert_table(bytes, packed_bytes, resources)?,
                            resources,
                        ),
                        _ => Err(UnsupportedContent::Parquet.into()),
                    };
                }
                [0x89, b'H', b'D', b'F', ..] => {
                    return hdf5::parse_biom(bytes, resources)
                        .map(|biom| Content::Biom(biom.into()));
                }
                _ => return classify_text(decode_text(bytes, resources)?, resources),
            };
            resources.release(std::mem::replace(&mut bytes, unpacked).len());
        }
        Err(ExceededLimit::NestingDepth { limit: limits::MAX_NESTING_DEPTH }.into())
    }

    /// Unpacks a file that must be delimited text or a workbook.
    pub fn unpack_text(self, resources: &Resources) -> Result<TextContent> {
        match self.unpack(None, resources)? {
            Content::Text(content) if content.field_data.is_none() => Ok(content),
            _ => Err(UnsupportedContent::NotSheet.into()),
        }
    }
}

impl TextContent {
    /// The text, without a byte order mark or the Ctrl-Z with which DOS programs end a file.
    pub fn text(&self) -> &str {
        self.text.trim_start_matches('\u{feff}').trim_end_matches('\x1a')
    }

    pub fn to_grid(&self, resources: &Resources) -> Result<Grid<'_>> {
        Grid::new(self.text(), self.is_workbook, resources)
    }

    pub fn to_sheet<'a>(
        &'a self,
        options: &'a ReadOptions,
        resources: &'a Resources<'a>,
    ) -> Result<Sheet<'a>> {
        Sheet::new(self.to_grid(resources)?, options, resources, &mut Vec::new())
    }
}

fn read_file(path: &Path, resources: &Resources) -> Result<Vec<u8>> {
    const CANCELLATION_INTERVAL_BYTES: u64 = 16 << 20;
    let file = File::open(path).map_err(Problem::Io)?;
    let size = file.metadata().map_err(Problem::Io)?.len();
    if size == 0 {
        return read_pipe(file, resources);
    }
    limits::check_unpacked_size(size, size)?;
    resources.reserve(size as usize, MemoryDimension::FileBytes(size))?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize).map_err(|error| Problem::Io(error.into()))?;
    ordinate_core::advise_huge_pages(&mut bytes);
    let mut file = file.take(0);
    while file.limit() == 0 {
        resources.check_cancelled()?;
        limits::check_unpacked_size(bytes.len() as u64, size)?;
        file.set_limit(CANCELLATION_INTERVAL_BYTES);
        file.read_to_end(&mut bytes).map_err(Problem::Io)?;
    }
    Ok(bytes)
}

fn read_pipe(reader: impl Read, resources: &Resources) -> Result<Vec<u8>> {
    let check_size = |_: &_, size| limits::check_unpacked_size(size, size);
    resources.read_stream(reader, MemoryDimension::FileBytes, Problem::Io, check_size)
}

fn convert_workbook(
    bytes: &[u8],
    parts: &workbook::Parts,
    sheet: Option<&str>,
    resources: &Resources,
) -> Result<Content> {
    let (name, csv) = workbook::convert_sheet(bytes, parts, sheet, resources)?;
    let (text, notes) = (compose_accents(csv, resources)?, vec![ReadNote::SheetSelected { name }]);
    Ok(Content::Text(TextContent { text, is_workbook: true, notes, field_data: None }))
}

fn convert_typed_csv(text: String, resources: &Resources) -> Result<Content> {
    let text = compose_accents(text, resources)?;
    Ok(Content::Text(TextContent { text, is_workbook: true, ..TextContent::default() }))
}

fn classify_text(text: String, resources: &Resources) -> Result<Content> {
    let content = TextContent { text, ..TextContent::default() };
    let start = content.text().trim_start();
    if start.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"')) {
        let biom = json::parse_biom(start, resources)?;
        resources.release(content.text.len());
        return Ok(Content::Biom(biom.into()));
    }
    if ["<?xml", "<!", "<html"].iter().any(|prefix| start.starts_with(prefix)) {
        return Err(UnsupportedContent::Markup.into());
    }
    Ok(Content::Text(content))
}
