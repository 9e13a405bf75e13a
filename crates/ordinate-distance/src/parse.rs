//! Parsing of names and their options.

use ordinate_core::Diagnostic;

use crate::limits::MAX_MAGNITUDE;

/// Text that names no index, transformation step or path method.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    /// The name is not one of `choices`.
    #[error("unknown {kind} `{name}`; expected one of {}", choices.join(", "))]
    #[allow(missing_docs, reason = "the message documents the fields")]
    UnknownName { kind: &'static str, name: String, choices: Vec<&'static str> },
    /// An option after the name is invalid.
    #[error("invalid option in `{text}`; expected {expected}")]
    #[allow(missing_docs, reason = "the message documents the fields")]
    InvalidOption { text: String, expected: &'static str },
}

impl Diagnostic for ParseError {}

/// Compares names, ignoring case and punctuation.
pub(crate) fn is_same_name(a: &str, b: &str) -> bool {
    let normalize = |text: &str| text.to_lowercase().replace(['.', '-', '_', ' '], "");
    normalize(a) == normalize(b)
}

/// Parses an option that is a non-negative number, with or without the prefix `key`.
pub(crate) fn parse_number(option: &str, key: &str) -> Option<f64> {
    let value = option.strip_prefix(key).unwrap_or(option).parse().ok()?;
    (value == 0.0 || (MAX_MAGNITUDE.recip()..=MAX_MAGNITUDE).contains(&value)).then_some(value)
}
