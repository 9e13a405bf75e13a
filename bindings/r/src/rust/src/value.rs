//! Values for R that can be built on any thread, and their conversion on R's thread.

use ordinate_bindings::serde_json::Value as Json;
use ordinate_bindings::{Error, Output};
use savvy::{
    IntoExtPtrSexp, NotAvailableValue, OwnedIntegerSexp, OwnedListSexp, OwnedLogicalSexp,
    OwnedRealSexp, OwnedStringSexp, Sexp,
};

/// An R value without attributes other than the names of a list.
pub enum RValue {
    Null,
    Logicals(Vec<bool>),
    Integers(Vec<i32>),
    /// NaN becomes `NA`.
    Reals(Vec<f64>),
    Texts(Vec<Option<String>>),
    List(Vec<RValue>),
    NamedList(Vec<(String, RValue)>),
    /// An external pointer to an [`OutputPointer`].
    Output(Output),
}

/// What an external pointer of this package points to.
pub struct OutputPointer(pub Output);

impl IntoExtPtrSexp for OutputPointer {}

/// Builds an [`RValue::NamedList`] from `name: value` pairs.
macro_rules! named_list {
    ($($name:ident: $value:expr),* $(,)?) => {
        RValue::NamedList(vec![$((stringify!($name).into(), RValue::from($value))),*])
    };
}
pub(crate) use named_list;

impl RValue {
    pub fn from_texts(texts: impl IntoIterator<Item = impl ToString>) -> Self {
        Self::Texts(texts.into_iter().map(|text| Some(text.to_string())).collect())
    }

    /// Returns integers with `NA` for `None`, or reals if a value exceeds R's integers.
    pub fn from_counts(counts: impl Iterator<Item = Option<i64>> + Clone) -> Self {
        let narrow =
            |count: Option<i64>| count.map_or(Some(i32::na()), |count| count.try_into().ok());
        match counts.clone().map(narrow).collect() {
            Some(integers) => Self::Integers(integers),
            None => Self::Reals(
                counts.map(|count| count.map_or(f64::NAN, |count| count as f64)).collect(),
            ),
        }
    }

    /// The result is unprotected, so the caller must store it before R allocates again.
    pub fn into_sexp(self) -> savvy::Result<Sexp> {
        match self {
            Self::Null => Ok(Sexp(savvy::sexp::null::null())),
            Self::Logicals(values) => OwnedLogicalSexp::try_from_slice(values)?.into(),
            Self::Integers(values) => OwnedIntegerSexp::try_from_slice(values)?.into(),
            Self::Reals(mut values) => {
                values
                    .iter_mut()
                    .filter(|value| value.is_nan())
                    .for_each(|value| *value = f64::na());
                OwnedRealSexp::try_from_slice(values)?.into()
            }
            Self::Texts(texts) => {
                let mut vector = OwnedStringSexp::new(texts.len())?;
                for (index, text) in texts.iter().enumerate() {
                    match text {
                        Some(text) => vector.set_elt(index, text)?,
                        None => vector.set_na(index)?,
                    }
                }
                vector.into()
            }
            Self::List(items) => {
                let mut list = OwnedListSexp::new(items.len(), false)?;
                for (index, item) in items.into_iter().enumerate() {
                    list.set_value(index, item.into_sexp()?)?;
                }
                list.into()
            }
            Self::NamedList(items) => {
                let mut list = OwnedListSexp::new(items.len(), true)?;
                for (index, (name, item)) in items.into_iter().enumerate() {
                    list.set_name(index, &name)?;
                    list.set_value(index, item.into_sexp()?)?;
                }
                list.into()
            }
            Self::Output(output) => Ok(OutputPointer(output).into_external_pointer()),
        }
    }
}

impl From<bool> for RValue {
    fn from(value: bool) -> Self {
        Self::Logicals(vec![value])
    }
}

impl From<usize> for RValue {
    fn from(count: usize) -> Self {
        Self::from_counts([count.try_into().ok()].into_iter())
    }
}

impl From<f64> for RValue {
    fn from(value: f64) -> Self {
        Self::Reals(vec![value])
    }
}

impl From<Vec<f64>> for RValue {
    fn from(values: Vec<f64>) -> Self {
        Self::Reals(values)
    }
}

impl From<String> for RValue {
    fn from(text: String) -> Self {
        Self::Texts(vec![Some(text)])
    }
}

impl<T: Into<Self>> From<Option<T>> for RValue {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Self>> From<Result<T, Error>> for RValue {
    fn from(result: Result<T, Error>) -> Self {
        result.map_or_else(Self::from, Into::into)
    }
}

impl From<Error> for RValue {
    fn from(Error { kind, argument, message }: Error) -> Self {
        let kind = format!("{kind:?}").to_lowercase();
        named_list!(ordinate_failure: named_list!(kind: kind, argument: argument, message: message))
    }
}

/// An array of numbers or of strings becomes a vector.
impl From<Json> for RValue {
    fn from(json: Json) -> Self {
        let has_only = |items: &[Json], is_type: fn(&Json) -> bool| {
            items.iter().any(is_type) && items.iter().all(|item| is_type(item) || item.is_null())
        };
        match json {
            Json::Null => Self::Null,
            Json::Bool(value) => value.into(),
            Json::Number(_) | Json::String(_) => Json::Array(vec![json]).into(),
            Json::Array(items) if has_only(&items, Json::is_i64) => {
                Self::from_counts(items.iter().map(Json::as_i64))
            }
            Json::Array(items) if has_only(&items, Json::is_number) => {
                Self::Reals(items.iter().map(|item| item.as_f64().unwrap_or(f64::NAN)).collect())
            }
            Json::Array(items) if has_only(&items, Json::is_string) => {
                Self::Texts(items.iter().map(|item| item.as_str().map(String::from)).collect())
            }
            Json::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Json::Object(fields) => Self::NamedList(
                fields.into_iter().map(|(name, value)| (name, value.into())).collect(),
            ),
        }
    }
}
