//! BIOM 1.0.

use std::fmt;

use foldhash::HashSet;
use ordinate_core::SourceFormat;
use rayon::prelude::*;
use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::biom::{Biom, create_error, create_taxonomy};
use crate::error::{MemoryDimension, Problem, Result, UnsupportedContent};
use crate::limits;
use crate::records::Record;
use crate::resources::{NAME_OVERHEAD_BYTES, Resources};

/// The members of a BIOM file, filled in by its [`Visitor`] implementation.
struct Document<'a> {
    rows: Option<Vec<Taxon>>,
    columns: Option<Vec<Sample>>,
    shape: Option<[u64; 2]>,
    matrix_type: Value,
    /// The inner lists of `data`, concatenated to avoid an allocation for each triple.
    values: Vec<f64>,
    list_lengths: Vec<u32>,
    resources: &'a Resources<'a>,
    /// The number of values that `resources` accounts for.
    reserved_count: usize,
    /// The reason for which parsing was aborted.
    interruption: Option<Problem>,
}

#[derive(Deserialize)]
struct Taxon {
    id: Value,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
struct Sample {
    id: Value,
    #[serde(default)]
    metadata: Value,
}

pub fn parse_biom(text: &str, resources: &Resources) -> Result<Biom> {
    let name_count = memchr::memmem::find_iter(text.as_bytes(), "\"id\"").count();
    resources.reserve(name_count * 3 * NAME_OVERHEAD_BYTES, MemoryDimension::Rows(name_count))?;
    let document = match Document::parse(text, resources) {
        Err(Problem::Damaged { .. }) if text.contains("NaN") || text.contains("Infinity") => {
            resources.reserve(text.len(), MemoryDimension::FileBytes(text.len() as u64))?;
            Document::parse(&replace_non_finite(text), resources)
        }
        outcome => outcome,
    }?;
    let Document { rows: Some(rows), columns: Some(columns), values, list_lengths, .. } = &document
    else {
        return Err(UnsupportedContent::NotBiom("JSON").into());
    };
    if document.shape.is_some_and(|shape| shape != [rows.len() as u64, columns.len() as u64]) {
        return Err(create_error("its shape is not that of its rows and columns"));
    }
    let have_length = |length: usize| list_lengths.iter().all(|&actual| actual as usize == length);
    let reserve =
        |count| resources.reserve(count * size_of::<Record>(), MemoryDimension::Cells(count));
    let records = match to_text(&document.matrix_type).as_str() {
        "sparse" if have_length(3) => {
            reserve(list_lengths.len())?;
            let to_index = |v: f64| if f64::from(v as u32) == v { v as u32 } else { u32::MAX };
            let to_record =
                |t: &[f64]| Record { taxon: to_index(t[0]), sample: to_index(t[1]), value: t[2] };
            values.par_chunks_exact(3).with_min_len(1 << 14).map(to_record).collect()
        }
        "dense" if have_length(columns.len()) && list_lengths.len() == rows.len() => {
            let nonzero = values.iter().enumerate().filter(|(_, value)| **value != 0.0);
            reserve(nonzero.clone().count())?;
            let to_record = |(index, &value): (usize, &f64)| {
                let (taxon, sample) = (index / columns.len(), index % columns.len());
                Record { taxon: taxon as u32, sample: sample as u32, value }
            };
            nonzero.map(to_record).collect()
        }
        _ => return Err(create_error("its data do not fit its matrix_type")),
    };
    resources.release(document.reserved_count * VALUE_BYTES);
    let taxa = Vec::from_iter(rows.iter().map(|taxon| to_text(&taxon.id)));
    let get_lineage = |Taxon { metadata, .. }: &Taxon| {
        metadata.get("taxonomy").or(metadata.get("Taxonomy")).map(to_text).unwrap_or_default()
    };
    Ok(Biom {
        taxonomy: create_taxonomy(&taxa, &Vec::from_iter(rows.iter().map(get_lineage))),
        newick: None,
        format: SourceFormat::BiomJson,
        sample_ids: columns.iter().map(|sample| to_text(&sample.id)).collect(),
        taxa,
        records,
        variables: collect_variables(columns)?,
    })
}

/// Replaces the `NaN` and `Infinity` that Python writes, which JSON lacks, outside strings.
fn replace_non_finite(text: &str) -> String {
    let (mut output, mut is_in_string) = (String::with_capacity(text.len()), false);
    for piece in text.split_inclusive('"') {
        if is_in_string {
            output += piece;
            let backslash_count = piece.bytes().rev().skip(1).take_while(|&b| b == b'\\').count();
            is_in_string = backslash_count % 2 == 1;
        } else {
            let piece = piece.replace("NaN", "null").replace("-Infinity", "Infinity");
            output += &piece.replace("Infinity", "\"NaN\"");
            is_in_string = true;
        }
    }
    output
}

/// Converts a value to text. R writes a scalar as a list of one.
fn to_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(values) => values.iter().map(to_text).collect::<Vec<_>>().join("; "),
        other => other.to_string(),
    }
}

fn collect_variables(samples: &[Sample]) -> Result<Vec<(String, Vec<String>)>> {
    let mut seen = HashSet::default();
    let mut names: Vec<&String> =
        samples.iter().filter_map(|s| s.metadata.as_object()).flat_map(|m| m.keys()).collect();
    let entry_count = names.len();
    names.retain(|&name| seen.insert(name));
    limits::check_implied_cells(names.len() * samples.len(), entry_count)?;
    let get_cells = |name: &String| samples.iter().map(|s| to_text(&s.metadata[name])).collect();
    Ok(names.into_iter().map(|name| (name.clone(), get_cells(name))).collect())
}

/// The size of a value, with its share of a triple's list length.
const VALUE_BYTES: usize = 10;

impl<'a> Document<'a> {
    fn parse(text: &str, resources: &'a Resources<'a>) -> Result<Self> {
        let (rows, columns, shape, matrix_type, values, list_lengths) = Default::default();
        let mut document = Self {
            rows,
            columns,
            shape,
            matrix_type,
            values,
            list_lengths,
            resources,
            reserved_count: 0,
            interruption: None,
        };
        let mut deserializer = serde_json::Deserializer::from_str(text);
        match deserializer.deserialize_map(&mut document).and_then(|()| deserializer.end()) {
            Ok(()) => Ok(document),
            Err(error) => {
                resources.release(document.reserved_count * VALUE_BYTES);
                Err(document.interruption.unwrap_or_else(|| create_error(error)))
            }
        }
    }

    #[cold]
    fn reserve_values(&mut self) -> Result<()> {
        let count = self.values.len();
        let (growth, dimension) =
            ((count / 8).clamp(1 << 10, 1 << 21), MemoryDimension::Cells(count / 3));
        if count + growth > self.values.capacity() {
            self.resources.check_capacity(count * VALUE_BYTES, dimension)?;
        }
        self.resources.reserve(growth * VALUE_BYTES, dimension)?;
        self.reserved_count += growth;
        Ok(())
    }
}

impl<'de> Visitor<'de> for &mut Document<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key::<String>()? {
            match key.as_str() {
                "rows" => self.rows = members.next_value()?,
                "columns" => self.columns = members.next_value()?,
                "shape" => self.shape = members.next_value()?,
                "matrix_type" => self.matrix_type = members.next_value()?,
                "data" => {
                    members.next_value_seed(ListVisitor { document: self, is_outer: true })?
                }
                _ => _ = members.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }
}

struct ListVisitor<'d, 'a> {
    document: &'d mut Document<'a>,
    is_outer: bool,
}

impl<'de> DeserializeSeed<'de> for ListVisitor<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for ListVisitor<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("lists of numbers")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let document = self.document;
        if self.is_outer {
            while items.next_element_seed(ListVisitor { document, is_outer: false })?.is_some() {}
            return Ok(());
        }
        let start = document.values.len();
        while let Some(value) = items.next_element::<Option<f64>>()? {
            if document.values.len() >= document.reserved_count
                && let Err(problem) = document.reserve_values()
            {
                document.interruption = Some(problem);
                return Err(A::Error::custom("interrupted"));
            }
            document.values.push(value.unwrap_or(f64::NAN));
        }
        document.list_lengths.push((document.values.len() - start) as u32);
        Ok(())
    }
}
