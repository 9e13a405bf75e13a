//! JSON in which NaN was written as `null`.

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, IntoDeserializer, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};
use serde_json::Value;

use crate::archive::{ArchiveReader, RECORD_EXPANSION};
use crate::error::{Error, Result};
use crate::layout::{RESULT_FILE, locate_file};

/// The approximate memory of a [`Value`], per byte of its text.
const VALUE_EXPANSION: u64 = 3 * RECORD_EXPANSION;

/// Reads all of `result.json`.
pub(super) fn read_result_json(archive: &mut ArchiveReader) -> Result<Value> {
    let path = locate_file(archive.directory, RESULT_FILE);
    archive.reserve_memory(path.metadata().map_or(0, |file| RECORD_EXPANSION * file.len()))?;
    let bytes =
        std::fs::read(&path).map_err(|source| Error::Read { path: path.clone(), source })?;
    serde_json::from_slice(&bytes).map_err(|cause| Error::from_damage(path, cause))
}

pub(super) fn read_member<T: DeserializeOwned>(
    archive: &mut ArchiveReader,
    name: &str,
) -> Result<T> {
    let bytes = archive.read_bytes(&format!("{name}.json"), VALUE_EXPANSION)?;
    serde_json::from_slice(&bytes).map_err(|cause| archive.report_damage(name, cause))
}

/// Deserializes `value`, taking `null` as NaN where `T` has an `f64`.
pub(super) fn from_value<T: DeserializeOwned>(value: &Value, archive: &ArchiveReader) -> Result<T> {
    T::deserialize(NullAsNan(value)).map_err(|cause| Error::from_damage(archive.directory, cause))
}

#[derive(Clone, Copy)]
struct NullAsNan<'a>(&'a Value);

impl<'de> IntoDeserializer<'de, serde_json::Error> for NullAsNan<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for NullAsNan<'de> {
    type Error = serde_json::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> serde_json::Result<V::Value> {
        match self.0 {
            Value::Array(items) => {
                SeqDeserializer::new(items.iter().map(Self)).deserialize_any(visitor)
            }
            Value::Object(fields) => {
                let fields = fields.iter().map(|(name, value)| (name.as_str(), Self(value)));
                MapDeserializer::new(fields).deserialize_any(visitor)
            }
            scalar => scalar.deserialize_any(visitor),
        }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> serde_json::Result<V::Value> {
        if self.0.is_null() { visitor.visit_f64(f64::NAN) } else { self.deserialize_any(visitor) }
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> serde_json::Result<V::Value> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> serde_json::Result<V::Value> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> serde_json::Result<V::Value> {
        self.0.deserialize_enum(name, variants, visitor)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}
