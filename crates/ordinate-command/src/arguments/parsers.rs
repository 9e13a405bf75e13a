//! Parsers of parameter values.

use std::ffi::OsString;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use ordinate::VariantNames;

/// A file or result directory that a command reads, or the key of a value in a
/// [`Session`](crate::Session). Front ends find every input of a command by this type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InputPath(pub PathBuf);

impl From<OsString> for InputPath {
    fn from(path: OsString) -> Self {
        Self(path.into())
    }
}

/// Parses a finite number above zero.
pub(crate) fn parse_positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|x: &f64| x.is_finite() && *x > 0.0).ok_or("expected a number above 0")
}

/// Parses one of the names of `choices` into its value, and lists the names in the help.
pub(crate) fn parse_choice<T: Copy + Send + Sync>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).map(|text| {
        let choice = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&text));
        choice.expect("clap accepts only the listed names").1
    })
}

/// Parses the name of a variant of `T`, and lists the names in the help.
pub(crate) fn parse_variant<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err: std::error::Error + Send + Sync> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|text| text.parse::<T>())
}
