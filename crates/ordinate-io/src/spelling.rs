//! One name that is written in two ways.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::error::quote;

/// Text with each accent joined to its letter, so that names from macOS match those that look the
/// same.
pub fn composed(text: Cow<str>) -> Cow<str> {
    if text.is_ascii() || text.lines().all(|line| line.is_ascii() || is_nfc(line)) {
        return text;
    }
    text.nfc().collect::<String>().into()
}

/// A note on the first two names that differ only in case, spacing or a last full stop. Codes do
/// differ so, which is why they are not merged. `what` says what the names are.
pub fn note<'a>(names: impl IntoIterator<Item = &'a String>, what: &str) -> Option<String> {
    /// Names are typed by hand only in small tables.
    const MOST: usize = 5000;
    let mut seen: HashMap<String, &String> = HashMap::new();
    let (first, second) = names.into_iter().take(MOST).find_map(|name| {
        let mut plain = if name.is_ascii() {
            name.to_lowercase()
        } else {
            name.nfkc().collect::<String>().to_lowercase()
        };
        plain.retain(|c| !c.is_whitespace());
        plain.truncate(plain.trim_end_matches('.').len());
        let first = *seen.entry(plain).or_insert(name);
        (first != name).then_some((first, name))
    })?;
    let (first, second) = (quote(first), quote(second));
    Some(format!("Kept {first} and {second} apart as {what}. If they are one, spell them alike."))
}
