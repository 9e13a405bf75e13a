//! Parquet. This is the only module that uses the Parquet library.

use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

use super::panic_guard::catch_panic;
use super::typed_csv::{TypedCell, TypedCsv};
use crate::error::{Problem, Result};
use crate::limits;
use crate::resources::Resources;

const FORMAT_NAME: &str = "Parquet file";

impl From<ParquetError> for Problem {
    fn from(error: ParquetError) -> Self {
        Self::damaged(FORMAT_NAME, error)
    }
}

/// Converts a file to CSV, with the index of a pandas data frame first.
pub fn convert_table(bytes: Vec<u8>, packed_bytes: u64, resources: &Resources) -> Result<String> {
    catch_panic(FORMAT_NAME, || {
        let reader = SerializedFileReader::new(bytes::Bytes::from(bytes))?;
        let metadata = reader.metadata().file_metadata();
        limits::check_count(metadata.num_rows() as usize, limits::MAX_ROWS, "rows")?;
        let pandas =
            metadata.key_value_metadata().into_iter().flatten().find(|e| e.key == "pandas");
        let pandas: serde_json::Value = pandas
            .and_then(|entry| serde_json::from_str(entry.value.as_ref()?).ok())
            .unwrap_or_default();
        let is_index = |name: &str| {
            pandas["index_columns"].as_array().is_some_and(|names| names.contains(&name.into()))
        };
        let names = Vec::from_iter(metadata.schema().get_fields().iter().map(|field| field.name()));
        let mut order = Vec::from_iter(0..names.len());
        order.sort_by_cached_key(|&column| !is_index(names[column]));

        let mut csv = TypedCsv::new(packed_bytes, resources);
        let get_heading = |name| if str::starts_with(name, "__index_level_") { "" } else { name };
        csv.push_row(
            order.iter().map(|&column| TypedCell::Text(get_heading(names[column]).into())),
        )?;
        // The reader buffers this many values of every column.
        let batch_size = (1_000_000 / names.len().max(1)).clamp(1, 1024);
        for row in reader.get_row_iter(None)?.with_batch_size(batch_size) {
            let fields = row?.into_columns();
            csv.push_row(order.iter().map(|&column| convert_field(&fields[column].1)))?;
        }
        Ok(csv.text)
    })
}

fn convert_field(field: &Field) -> TypedCell<'_> {
    TypedCell::Number(match *field {
        Field::Byte(value) => value.into(),
        Field::Short(value) => value.into(),
        Field::Int(value) => value.into(),
        Field::Long(value) => value as f64,
        Field::UByte(value) => value.into(),
        Field::UShort(value) => value.into(),
        Field::UInt(value) => value.into(),
        Field::ULong(value) => value as f64,
        Field::Float16(value) => value.into(),
        Field::Float(value) => value.into(),
        Field::Double(value) => value,
        Field::Decimal(_) => field.to_string().parse().unwrap_or(f64::NAN),
        Field::Null => return TypedCell::Missing,
        Field::Bool(value) => return TypedCell::from_bool(value),
        Field::Str(ref text) => return TypedCell::Text(text.into()),
        Field::Bytes(ref bytes) => return TypedCell::Text(String::from_utf8_lossy(bytes.data())),
        Field::Date(days) => return TypedCell::from_timestamp(f64::from(days) * 86_400.0),
        Field::TimestampMillis(time) => return TypedCell::from_timestamp(time as f64 / 1e3),
        Field::TimestampMicros(time) => return TypedCell::from_timestamp(time as f64 / 1e6),
        _ => return TypedCell::Text(field.to_string().into()),
    })
}
