//! Numbers and lists, rounded and punctuated for reading.

use std::fmt::Display;

use ordinate_core::text::format_truncated;
use ordinate_plot::format_thousands;

/// Formats a number with thousands separators and its noun: `1 taxon`, `2,400 samples`.
pub fn format_count(count: usize, noun: &str) -> String {
    ordinate_core::text::format_count(count, noun).replacen(
        &count.to_string(),
        &format_thousands(count),
        1,
    )
}

/// Rounds to four significant digits, or to an integer if that has more, without trailing zeros.
pub fn format_number(value: f64) -> String {
    let sign = if value < 0.0 { "-" } else { "" };
    match value.abs() {
        0.0 => "0".into(),
        size if !size.is_finite() => format_non_finite(value),
        ..1e-6 | 1e15.. => format!("{value:.3e}"),
        size @ 999.95.. => format!("{sign}{}", format_thousands(size.round() as usize)),
        size => {
            let digits = format!("{value:.*}", (3 - size.log10().floor() as i32) as usize);
            digits.trim_end_matches('0').trim_end_matches('.').into()
        }
    }
}

/// Rounds `value` to the decimals that give `max_value` three or four significant digits.
pub fn format_aligned(value: f64, max_value: f64) -> String {
    let decimal_count = match max_value {
        _ if !value.is_finite() => return format_non_finite(value),
        0.0 | 0.1..1.0 => 3,
        ..1e-4 | 1e10.. => return format!("{value:.2e}"),
        ..0.1 => 2 - max_value.log10().floor() as i32,
        _ => (3 - max_value.log10().floor() as i32).max(0),
    };
    format!("{value:.*}", decimal_count as usize)
}

/// Formats a test statistic to three decimals, or two from 10 up.
pub fn format_statistic(value: impl Into<Option<f64>>) -> String {
    let value = value.into().unwrap_or(f64::NAN);
    format_aligned(value, value.abs().max(0.1))
}

fn format_non_finite(value: f64) -> String {
    if value.is_nan() { "NA".into() } else { value.to_string().replace("inf", "Inf") }
}

/// Formats a p value to three decimals, or to more where rounding could change its interpretation.
pub fn format_p_value(p: f64) -> String {
    match p {
        ..0.000_095 => format!("{p:.1e}"),
        _ if (p * 1e3 - (p * 1e3).round()).abs() < 1e-9 => format!("{p:.3}"),
        0.05..0.050_05 => format!("{p:.7}"),
        ..0.001 | 0.0495..0.0505 => format!("{p:.4}"),
        _ => format!("{p:.3}"),
    }
}

/// Formats a share as a percentage to one decimal.
pub fn format_percent(share: f64) -> String {
    if share.is_finite() { format!("{:.1}%", 100.0 * share) } else { "NA".into() }
}

/// Formats a share as a whole percentage, which is 100% only if the share is 1.
pub fn format_whole_percent(share: f64) -> String {
    format!("{:.0}%", (100.0 * share).min(if share < 1.0 { 99.0 } else { 100.0 }))
}

/// Joins at most twelve items as `a, b and c`.
pub fn format_series(items: impl IntoIterator<Item = impl Display>) -> String {
    const MAX_ITEM_COUNT: usize = 12;
    let items = Vec::from_iter(items);
    match &items[..] {
        [first @ .., last] if (2..=MAX_ITEM_COUNT).contains(&items.len()) => {
            format!("{} and {last}", format_truncated(first, MAX_ITEM_COUNT, |item| item))
        }
        _ => format_truncated(&items, MAX_ITEM_COUNT, |item| item),
    }
}

/// Formats as many of `names` as fit on about one line, and the number omitted. A hash or a
/// sequence is abbreviated.
pub fn format_names(names: &[String]) -> String {
    const MAX_LENGTH: usize = 72;
    const MAX_NAME_COUNT: usize = 12;
    const MAX_HASH_COUNT: usize = 3;
    let is_hash =
        |name: &String| name.len() >= 32 && name.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let mut length = 0;
    let count = match names.first() {
        Some(first) if is_hash(first) => MAX_HASH_COUNT,
        _ => {
            let fitting = names.iter().take(MAX_NAME_COUNT).take_while(|name| {
                length += name.chars().count() + 2;
                length <= MAX_LENGTH
            });
            fitting.count().max(1)
        }
    };
    format_truncated(names, count, |name| {
        if is_hash(name) { format!("{}…", &name[..8]) } else { name.clone() }
    })
}

/// Formats the first and the last of `names`.
pub fn format_name_range(names: &[impl Display]) -> String {
    match names {
        [first, _, .., last] => format!("{first} … {last}"),
        _ => ordinate_core::text::format_list(names),
    }
}

/// Changes the first letter to lower case.
pub fn lowercase_first(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_lowercase).chain(characters).collect()
}

/// Replaces control characters by spaces, so that a name from a file cannot command a terminal.
pub fn replace_control_characters(text: &str) -> String {
    text.replace(char::is_control, " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_rounded_for_reading() {
        let values = [100.0, 189_499.959_999, 0.001_234_6, -2.5, 1e-9, 999.99, f64::NAN];
        assert_eq!(
            values.map(format_number),
            ["100", "189,500", "0.001235", "-2.5", "1.000e-9", "1,000", "NA"]
        );
        assert_eq!(
            [0.0271, 41.237, f64::INFINITY].map(format_statistic),
            ["0.027", "41.24", "Inf"]
        );
        assert_eq!([0.97, 0.998, 1.0].map(format_whole_percent), ["97%", "99%", "100%"]);
    }

    #[test]
    fn p_values_are_not_rounded_across_the_significance_level() {
        let expected = ["0.050", "0.0504", "0.0500100", "0.029", "0.0001", "1.0e-5"];
        assert_eq!([0.05, 0.0504, 0.05001, 1.0 / 35.0, 1e-4, 1e-5].map(format_p_value), expected);
    }

    #[test]
    fn long_lists_of_names_are_shortened() {
        let hashes =
            Vec::from_iter((1..=111).map(|number: u128| format!("{:032x}", number << 100)));
        assert_eq!(format_names(&hashes), "00000010…, 00000020…, 00000030… and 108 more");
        assert!(
            format_names(&vec!["Rhithrogena semicolorata".into(); 9]).ends_with("ata and 7 more")
        );
        assert_eq!(format_names(&["P1", "P2"].map(String::from)), "P1, P2");
    }

    #[test]
    fn series_have_a_conjunction_and_a_limit() {
        assert_eq!([1, 2, 3].map(|count| format_series(1..=count)), ["1", "1 and 2", "1, 2 and 3"]);
        assert!(format_series(1..=20).ends_with("12 and 8 more"));
        assert_eq!(format_count(2400, "taxon"), "2,400 taxa");
    }
}
