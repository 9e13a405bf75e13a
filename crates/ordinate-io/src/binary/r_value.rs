//! R's serialized objects, in one form whatever their class. This is the only module that uses
//! the RDS library.

use std::sync::Arc;

use rds2rust::{Logical, ParseConfig, RObject};

use super::typed_csv::TypedCell;
use crate::error::{Problem, Result};

pub const FORMAT_NAME: &str = "R data file";
/// A phyloseq object has the deepest structure that is read. References may form cycles.
const MAX_DEPTH: usize = 5;

/// The elements of a vector.
#[derive(Default)]
pub enum Elements {
    /// `NULL`, or a type that holds no data, such as a function.
    #[default]
    None,
    /// NaN where missing.
    Numbers(Vec<f64>),
    Texts(Vec<Option<Arc<str>>>),
    List(Vec<RValue>),
}

/// A vector with its class and its attributes or slots.
#[derive(Default)]
pub struct RValue {
    pub elements: Elements,
    class: Vec<Arc<str>>,
    attributes: Vec<(Arc<str>, RValue)>,
}

/// Parses an uncompressed `.rds` file, whose only object has an empty name, or an `.RData` file.
pub fn parse_objects(bytes: &[u8]) -> Result<Vec<(String, RValue)>> {
    let workspace = bytes.strip_prefix(b"RDX").map(|rest| rest.get(2..).unwrap_or_default());
    // An element takes at least one byte of the file, except in a compact sequence.
    let max_vector_length = bytes.len().max(crate::limits::MAX_ROWS);
    let config = ParseConfig {
        max_vector_length,
        max_allocation_bytes: 16 * max_vector_length,
        ..ParseConfig::default()
    };
    let parsed = rds2rust::read_rds_with_config(workspace.unwrap_or(bytes), config);
    Ok(match parsed.map_err(|error| Problem::damaged(FORMAT_NAME, error))?.object {
        RObject::Pairlist(objects) if workspace.is_some() => objects
            .into_iter()
            .map(|object| {
                (object.tag.as_deref().unwrap_or_default().into(), RValue::new(object.value, 0))
            })
            .collect(),
        object => vec![(String::new(), RValue::new(object, 0))],
    })
}

impl RValue {
    fn new(object: RObject, depth: usize) -> Self {
        if depth > MAX_DEPTH {
            return Self::default();
        }
        let convert = |object| Self::new(object, depth + 1);
        let elements = match object.into_concrete() {
            RObject::Real(values) => Elements::Numbers(values.into_vec()),
            RObject::Integer(values) => {
                let to_number =
                    |&x: &i32| if RObject::is_na_integer(x) { f64::NAN } else { x.into() };
                Elements::Numbers(values.as_vec().iter().map(to_number).collect())
            }
            RObject::Logical(values) => {
                let to_number = |value: &Logical| match value {
                    Logical::True => 1.0,
                    Logical::False => 0.0,
                    Logical::Na => f64::NAN,
                };
                let numbers = Elements::Numbers(values.as_vec().iter().map(to_number).collect());
                return Self { class: vec!["logical".into()], ..numbers.into() };
            }
            RObject::Character(values) => Elements::Texts(values.into_vec()),
            RObject::Factor(factor) => {
                let get_level =
                    |&code: &i32| factor.levels.get((code as usize).wrapping_sub(1))?.clone();
                Elements::Texts(factor.values.iter().map(get_level).collect())
            }
            RObject::List(items) => Elements::List(items.into_iter().map(convert).collect()),
            RObject::DataFrame(frame) => {
                let (names, columns) =
                    frame.columns.into_iter().map(|(n, c)| (Some(n), convert(c))).unzip();
                let attributes = [("names", names), ("row.names", frame.row_names)];
                let attributes =
                    attributes.map(|(name, texts)| (name.into(), Elements::Texts(texts).into()));
                let (elements, class) = (Elements::List(columns), vec!["data.frame".into()]);
                return Self { elements, class, attributes: attributes.into() };
            }
            RObject::WithAttributes { object, attributes } => {
                let attributes =
                    attributes.attrs.into_iter().map(|(name, value)| (name, convert(*value)));
                return Self::new(*object, depth).with_attributes(Vec::new(), attributes);
            }
            RObject::S3Object(object) => {
                let attributes =
                    object.attributes.attrs.into_iter().map(|(n, value)| (n, convert(*value)));
                return Self::new(*object.base, depth).with_attributes(object.class, attributes);
            }
            RObject::S4Object(object) => {
                let slots = object.slots.into_iter().map(|(name, value)| (name, convert(value)));
                return Self::default().with_attributes(object.class, slots);
            }
            _ => Elements::None,
        };
        elements.into()
    }

    fn with_attributes(
        mut self,
        class: Vec<Arc<str>>,
        attributes: impl Iterator<Item = (Arc<str>, Self)>,
    ) -> Self {
        self.attributes.extend(attributes);
        let declared = Vec::from_iter(self.get_texts("class").into_iter().map(Arc::from));
        self.class.extend(class.into_iter().chain(declared));
        self
    }

    pub fn has_class(&self, class: &str) -> bool {
        self.class.iter().any(|own| **own == *class)
    }

    pub fn length(&self) -> usize {
        match &self.elements {
            Elements::None => 0,
            Elements::Numbers(values) => values.len(),
            Elements::Texts(values) => values.len(),
            Elements::List(values) => values.len(),
        }
    }

    /// The numbers of a numeric vector; otherwise empty.
    pub fn numbers(&self) -> &[f64] {
        if let Elements::Numbers(numbers) = &self.elements { numbers } else { &[] }
    }

    /// The items of a list; otherwise empty.
    pub fn items(&self) -> &[Self] {
        if let Elements::List(items) = &self.elements { items } else { &[] }
    }

    /// The attribute, slot or named item `name`.
    pub fn get_member(&self, name: &str) -> Option<&Self> {
        let get_attribute =
            |name: &str| Some(&self.attributes.iter().find(|(own, _)| **own == *name)?.1);
        get_attribute(name).or_else(|| {
            self.items().get(get_attribute("names")?.to_texts().iter().position(|own| own == name)?)
        })
    }

    /// The elements of the member `name` as text; empty if there is none.
    pub fn get_texts(&self, name: &str) -> Vec<String> {
        self.get_member(name).map(Self::to_texts).unwrap_or_default()
    }

    pub fn to_texts(&self) -> Vec<String> {
        (0..self.length()).map(|index| self.get_cell(index).into_text()).collect()
    }

    pub fn get_cell(&self, index: usize) -> TypedCell<'_> {
        match &self.elements {
            Elements::Texts(texts) if let Some(Some(text)) = texts.get(index) => {
                TypedCell::Text((**text).into())
            }
            Elements::Numbers(numbers) if let Some(&number) = numbers.get(index) => match number {
                _ if self.class.is_empty() || number.is_nan() => TypedCell::Number(number),
                _ if self.has_class("Date") => TypedCell::from_timestamp(number * 86_400.0),
                _ if self.has_class("POSIXct") => TypedCell::from_timestamp(number),
                _ if self.has_class("logical") && self.attributes.is_empty() => {
                    TypedCell::from_bool(number != 0.0)
                }
                _ => TypedCell::Number(number),
            },
            _ => TypedCell::Missing,
        }
    }
}

impl From<Elements> for RValue {
    fn from(elements: Elements) -> Self {
        Self { elements, ..Self::default() }
    }
}
