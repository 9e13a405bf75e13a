//! Normalization and comparison of ids and names.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt};

use crate::error::{Axis, Position, Problem, Result};
use crate::limits;
use crate::write::unescape_formula;

/// Converts a cell to an id, a name or a level.
pub fn parse_name(cell: &str) -> Result<String> {
    limits::check_cell_length(cell)?;
    Ok(normalize_spacing(unescape_formula(cell)).into_owned())
}

/// Replaces each run of whitespace with one space, and removes zero-width characters.
pub fn normalize_spacing(text: &str) -> Cow<'_, str> {
    let is_graphic = text.bytes().fold(true, |all, byte| all & byte.is_ascii_graphic());
    let is_zero_width = |c: char| matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{ad}');
    let is_irregular = |c: char| is_zero_width(c) || (c != ' ' && c.is_whitespace());
    if is_graphic || !(text.contains(is_irregular) || text.contains("  ")) {
        return text.trim_ascii().into();
    }
    Vec::from_iter(text.replace(is_zero_width, "").split_whitespace()).join(" ").into()
}

/// Returns the indices of the first name that occurs twice.
pub fn find_duplicate(names: &[String]) -> Option<[usize; 2]> {
    let mut seen = HashMap::with_capacity(names.len());
    let mut entries = names.iter().enumerate();
    entries.find_map(|(index, name)| Some([seen.insert(name.as_str(), index)?, index]))
}

/// Fails if a name is empty.
pub fn check_present(
    names: &[String],
    axis: Axis,
    locate: impl Fn(usize) -> Position,
) -> Result<()> {
    let index = names.iter().position(String::is_empty);
    index.map_or(Ok(()), |index| Err(Problem::MissingName { axis, position: locate(index) }))
}

/// Fails if a name is empty or repeated.
pub fn check_unique(
    names: &[String],
    axis: Axis,
    locate: impl Fn(usize) -> Position,
) -> Result<()> {
    check_present(names, axis, &locate)?;
    find_duplicate(names).map_or(Ok(()), |indices| {
        let (name, positions) = (names[indices[0]].clone(), indices.map(locate));
        Err(Problem::DuplicateName { axis, name, positions })
    })
}

/// Gives each repeated name a numeric suffix, as R does: `depth`, `depth.1`.
pub fn make_unique<'a>(names: impl IntoIterator<Item = &'a mut String>) {
    let names: Vec<&mut String> = names.into_iter().collect();
    // The last suffix of each name, or `None` before its first occurrence.
    let mut suffixes: HashMap<String, Option<usize>> =
        names.iter().map(|name| (name.to_string(), None)).collect();
    for name in names {
        let suffix = suffixes[name.as_str()].map_or(0, |last| {
            let is_free = |suffix: &usize| !suffixes.contains_key(&format!("{name}.{suffix}"));
            (last + 1..).find(is_free).unwrap_or_default()
        });
        suffixes.insert(name.clone(), Some(suffix));
        if suffix > 0 {
            *name = format!("{name}.{suffix}");
        }
    }
}

/// Returns `1` to `count` as names.
pub fn create_row_numbers(count: usize) -> Vec<String> {
    (1..=count).map(|number| number.to_string()).collect()
}

/// Rewrites a name as R's `make.names` does: `pond-1` is `pond.1`, and `001` is `X001`.
pub fn to_r_name(name: &str) -> String {
    let prefix = if name.starts_with(|c: char| c.is_alphabetic() || c == '.') { "" } else { "X" };
    let replace = |c: char| if c.is_alphanumeric() || c == '_' { c } else { '.' };
    prefix.chars().chain(name.chars().map(replace)).collect()
}

/// Returns the letters and digits of a name in lower case, without a unit in brackets. Keywords are
/// short, so a long name such as a DNA sequence is truncated.
pub fn to_key(name: &str) -> String {
    const MAX_KEY_LENGTH: usize = 48;
    let mut key = String::with_capacity(name.len().min(MAX_KEY_LENGTH));
    for c in name.chars().take(MAX_KEY_LENGTH).take_while(|c| !matches!(c, '(' | '[')) {
        if c.is_ascii_alphanumeric() {
            key.push(c.to_ascii_lowercase());
        } else if !c.is_ascii() && c.is_alphanumeric() {
            key.extend(c.to_lowercase());
        }
    }
    key
}

/// Returns the runs of letters in a name, also split at `camelCase` boundaries.
pub fn split_words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphabetic());
        let mut previous = ' ';
        let end = rest.find(|c: char| {
            let follows_lowercase = std::mem::replace(&mut previous, c).is_lowercase();
            !c.is_alphabetic() || (follows_lowercase && c.is_uppercase())
        });
        let word;
        (word, rest) = rest.split_at(end.unwrap_or(rest.len()));
        Some(word).filter(|word| !word.is_empty())
    })
}
