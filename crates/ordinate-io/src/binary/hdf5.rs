//! BIOM 2.1. This is the only module that uses the HDF5 library.

use hdf5_reader::error::Error;
use hdf5_reader::{Dataset, Datatype, H5Type, Hdf5File, OpenOptions};
use ordinate_core::SourceFormat;

use super::biom::{Biom, FORMAT_NAME, create_error, create_taxonomy};
use super::panic_guard::catch_panic;
use crate::error::{MemoryDimension, Problem, Result, UnsupportedContent};
use crate::limits;
use crate::records::Record;
use crate::resources::{NAME_OVERHEAD_BYTES, Resources};

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        create_error(error)
    }
}

pub fn parse_biom(bytes: Vec<u8>, resources: &Resources) -> Result<Biom> {
    /// Deflate compresses by a factor of at most 1032, so a larger dataset is a false claim.
    const MAX_DEFLATE_RATIO: usize = 1100;
    let max_bytes = limits::compute_max_unpacked_bytes(bytes.len() as u64) as usize;
    let max_bytes = max_bytes.min(bytes.len() * MAX_DEFLATE_RATIO);
    let options = OpenOptions::default()
        .with_max_read_bytes(max_bytes)
        .with_max_chunk_bytes(max_bytes)
        .with_chunk_cache_bytes(0);
    catch_panic(FORMAT_NAME, || {
        read_file(&Hdf5File::from_vec_with_options(bytes, options)?, resources)
    })
}

fn read_file(file: &Hdf5File, resources: &Resources) -> Result<Biom> {
    let groups = file.root_group()?.member_names()?.0;
    if !["sample", "observation"].iter().all(|name| groups.iter().any(|group| group == name)) {
        return Err(UnsupportedContent::NotBiom("HDF5").into());
    }
    let (samples, taxa) = (file.dataset("sample/ids")?, file.dataset("observation/ids")?);
    let (sample_count, taxon_count) =
        (samples.num_elements()? as usize, taxa.num_elements()? as usize);
    limits::check_shape(sample_count, taxon_count)?;
    let name_bytes = (sample_count + taxon_count) * 2 * NAME_OVERHEAD_BYTES;
    resources.reserve(name_bytes, MemoryDimension::Rows(taxon_count))?;
    let (sample_ids, taxa) = (read_texts(&samples)?, read_texts(&taxa)?);
    let read_array = |name: &str| {
        let dataset = file.dataset(&format!("sample/matrix/{name}"))?;
        let count = dataset.num_elements()?.min(limits::MAX_FILE_BYTES) as usize;
        // The array as `f64`, and half of a record; the library's buffers are freed before that.
        resources.reserve(count * 16, MemoryDimension::Cells(count))?;
        read_numbers(&dataset)
    };
    let (offsets, indices, values) =
        (read_array("indptr")?, read_array("indices")?, read_array("data")?);
    let is_consistent = offsets.len() == sample_ids.len() + 1
        && offsets.is_sorted()
        && offsets[0] == 0.0
        && offsets[sample_ids.len()] == values.len() as f64
        && indices.len() == values.len()
        && indices.iter().all(|&index| index >= 0.0);
    if !is_consistent && !sample_ids.is_empty() {
        return Err(create_error("its matrix does not fit its ids"));
    }
    let mut records = Vec::with_capacity(values.len());
    ordinate_core::advise_huge_pages(&mut records);
    for (range, sample) in offsets.windows(2).zip(0..sample_ids.len() as u32) {
        let range = range[0] as usize..range[1] as usize;
        let cells = indices[range.clone()].iter().zip(&values[range]);
        records.extend(cells.map(|(&taxon, &value)| Record { sample, taxon: taxon as u32, value }));
    }
    resources.release(16 * values.len());
    // Sample variables are optional, and may have types that no analysis can use.
    let datasets = file.group("sample/metadata").and_then(|group| group.datasets());
    let mut variables = Vec::new();
    for dataset in
        datasets.unwrap_or_default().iter().filter(|d| d.shape() == [sample_count as u64])
    {
        let cell_count = sample_count * (variables.len() + 1);
        resources
            .reserve(sample_count * NAME_OVERHEAD_BYTES, MemoryDimension::Cells(cell_count))?;
        // biom-format escapes the separator of HDF5 paths.
        let name = dataset.name().replace("@@SLASH@@", "/");
        variables.extend(read_texts(dataset).ok().map(|cells| (name, cells)));
    }
    let mut taxonomy = None;
    if let Ok(dataset) = file.dataset("observation/metadata/taxonomy")
        && let Some(rank_count @ 1..) = (dataset.num_elements()? as usize).checked_div(taxon_count)
    {
        let name_count = rank_count * taxon_count;
        resources.reserve(
            name_count.saturating_mul(NAME_OVERHEAD_BYTES),
            MemoryDimension::Cells(name_count),
        )?;
        let names = dataset.read_strings().unwrap_or_default();
        taxonomy = create_taxonomy(
            &taxa,
            &Vec::from_iter(names.chunks(rank_count).map(|names| names.join(";"))),
        );
    }
    Ok(Biom {
        format: SourceFormat::BiomHdf5,
        sample_ids,
        taxa,
        records,
        variables,
        taxonomy,
        newick: None,
    })
}

/// Reads strings, Booleans (an enum in h5py) or numbers as text.
fn read_texts(dataset: &Dataset) -> Result<Vec<String>> {
    if let Datatype::Enum { members, .. } = dataset.dtype() {
        let size = members.first().map_or(1, |member| member.value.len().max(1));
        let get_name = |value: &[u8]| {
            let member = members.iter().find(|member| member.value == value);
            member.map(|member| member.name.to_lowercase()).unwrap_or_default()
        };
        return Ok(dataset.read_raw_bytes()?.chunks(size).map(get_name).collect());
    }
    match dataset.read_strings() {
        Err(Error::TypeMismatch { .. }) => {
            Ok(read_numbers(dataset)?.iter().map(f64::to_string).collect())
        }
        strings => Ok(strings?),
    }
}

fn read_numbers(dataset: &Dataset) -> Result<Vec<f64>> {
    fn read_as<T: H5Type>(dataset: &Dataset, convert: impl Fn(T) -> f64) -> Result<Vec<f64>> {
        let values = dataset.read_array::<T>()?.into_raw_vec_and_offset().0;
        Ok(values.into_iter().map(convert).collect())
    }
    use Datatype::{FixedPoint, FloatingPoint};
    match dataset.dtype() {
        _ if dataset.num_elements()? == 0 => Ok(Vec::new()),
        FloatingPoint { size: 4, .. } => read_as::<f32>(dataset, f64::from),
        FixedPoint { size: 1, signed: true, .. } => read_as::<i8>(dataset, f64::from),
        FixedPoint { size: 1, signed: false, .. } => read_as::<u8>(dataset, f64::from),
        FixedPoint { size: 2, signed: true, .. } => read_as::<i16>(dataset, f64::from),
        FixedPoint { size: 2, signed: false, .. } => read_as::<u16>(dataset, f64::from),
        FixedPoint { size: 4, signed: true, .. } => read_as::<i32>(dataset, f64::from),
        FixedPoint { size: 4, signed: false, .. } => read_as::<u32>(dataset, f64::from),
        FixedPoint { signed: true, .. } => read_as::<i64>(dataset, |value| value as f64),
        FixedPoint { signed: false, .. } => read_as::<u64>(dataset, |value| value as f64),
        _ => read_as::<f64>(dataset, |value| value),
    }
}
