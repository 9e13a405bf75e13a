//! Tables from the serde form of rows, which is read from MessagePack one row at a time.

use std::io;

use rmpv::ValueRef;
use rmpv::decode::read_value_ref;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::writer::{Cell, TableWriter};

/// The columns of ratios, whose serde form is text where they are infinite.
const UNBOUNDED_COLUMNS: [&str; 3] = ["f", "t", "ratio"];

/// Splits an encoded struct into the names and the encoded values of its fields.
pub(super) fn split_fields(mut bytes: &[u8]) -> Vec<(&str, &[u8])> {
    let field_count = rmp::decode::read_map_len(&mut bytes).unwrap_or_default();
    let split_field = |_| {
        let (name, value) = rmp::decode::read_str_from_slice(bytes).ok()?;
        bytes = value;
        IgnoredAny::deserialize(&mut rmp_serde::Deserializer::new(&mut bytes)).ok()?;
        Some((name, &value[..value.len() - bytes.len()]))
    };
    (0..field_count).map_while(split_field).collect()
}

/// Counts the elements of an encoded sequence.
pub(super) fn count_rows(mut rows: &[u8]) -> u32 {
    rmp::decode::read_array_len(&mut rows).unwrap_or_default()
}

/// Writes the fields `columns` of each struct in the encoded sequence `rows`.
pub(super) fn write_rows(
    writer: &mut TableWriter,
    columns: &[&str],
    mut rows: &[u8],
) -> io::Result<()> {
    for _ in 0..rmp::decode::read_array_len(&mut rows).map_err(io::Error::other)? {
        let row = read_value_ref(&mut rows)?;
        for column in columns {
            writer.write_cell(to_cell(get_field(&row, column), column));
        }
        writer.end_row()?;
    }
    Ok(())
}

fn get_field<'a>(row: &'a ValueRef, name: &str) -> &'a ValueRef<'a> {
    let ValueRef::Map(fields) = row else { return &ValueRef::Nil };
    let has_name =
        |key: &ValueRef| matches!(key, ValueRef::String(key) if key.as_str() == Some(name));
    fields.iter().find(|(key, _)| has_name(key)).map_or(&ValueRef::Nil, |(_, value)| value)
}

fn to_cell<'a>(value: &'a ValueRef, column: &str) -> Cell<'a> {
    match value {
        ValueRef::F64(number) => Cell::Number(*number),
        ValueRef::Integer(count) => count.as_i64().map_or(Cell::Missing, Cell::Count),
        ValueRef::Boolean(flag) => Cell::Text(if *flag { "true" } else { "false" }),
        ValueRef::String(text) => match (text.as_str(), UNBOUNDED_COLUMNS.contains(&column)) {
            (Some("Inf"), true) => Cell::Number(f64::INFINITY),
            (Some("-Inf"), true) => Cell::Number(f64::NEG_INFINITY),
            (text, _) => text.map_or(Cell::Missing, Cell::Text),
        },
        ValueRef::Map(_) => to_cell(get_field(value, "code"), column),
        _ => Cell::Missing,
    }
}
