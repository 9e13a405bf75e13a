//! Formatting of counts and lists in messages.

use std::fmt::Display;

/// Formats a number with its noun: `1 taxon`, `24 samples`.
pub fn format_count(count: usize, noun: &str) -> String {
    match (count, noun.strip_suffix("taxon")) {
        (1, _) => format!("1 {noun}"),
        (_, Some(adjective)) => format!("{count} {adjective}taxa"),
        (_, None) => format!("{count} {noun}s"),
    }
}

/// Formats the first `max_items` items with `format_item`, followed by the number omitted.
pub fn format_truncated<T, S: Display>(
    items: impl IntoIterator<Item = T>,
    max_items: usize,
    format_item: impl Fn(T) -> S,
) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> =
        items.by_ref().take(max_items).map(|item| format_item(item).to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        omitted_count => format!("{} and {omitted_count} more", shown.join(", ")),
    }
}

/// Formats the first twelve items, followed by the number omitted.
pub fn format_list(items: impl IntoIterator<Item = impl Display>) -> String {
    format_truncated(items, 12, |item| item)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_truncated_and_nouns_inflected() {
        assert_eq!(format_list(1..=14), "1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 and 2 more");
        assert_eq!(format_count(1, "taxon"), "1 taxon");
        assert_eq!(format_count(2, "empty taxon"), "2 empty taxa");
    }
}
