//! Metrics of the bundled font, and text elision and wrapping by width.

use std::sync::LazyLock;

use ttf_parser::Face;

/// The line height, in em.
pub(crate) const LINE_HEIGHT: f64 = 1.25;

static FACE: LazyLock<Face<'static>> =
    LazyLock::new(|| Face::parse(dejavu::sans::regular(), 0).expect("the bundled font is valid"));

static ASCII_ADVANCES: LazyLock<[f64; 128]> =
    LazyLock::new(|| std::array::from_fn(|code| look_up_advance(char::from(code as u8))));

/// Returns the advance width in em. A missing glyph counts as 1 em, the width of CJK characters in
/// a fallback font.
fn look_up_advance(c: char) -> f64 {
    let advance = FACE.glyph_index(c).and_then(|glyph| FACE.glyph_hor_advance(glyph));
    advance.map_or(1.0, |advance| f64::from(advance) / f64::from(FACE.units_per_em()))
}

pub(crate) fn has_glyph(c: char) -> bool {
    c.is_ascii() || FACE.glyph_index(c).is_some()
}

fn get_advance(c: char) -> f64 {
    ASCII_ADVANCES.get(c as usize).copied().unwrap_or_else(|| look_up_advance(c))
}

pub(crate) fn measure_width(text: &str, size: f64) -> f64 {
    text.chars().map(get_advance).sum::<f64>() * size
}

pub(crate) fn measure_max_width<T: AsRef<str>>(
    texts: impl IntoIterator<Item = T>,
    size: f64,
) -> f64 {
    texts.into_iter().map(|text| measure_width(text.as_ref(), size)).fold(0.0, f64::max)
}

/// Returns the byte length of the longest prefix of `chars` that fits in `max_width` em.
fn count_fitting_bytes(chars: impl Iterator<Item = char>, mut max_width: f64) -> usize {
    let fits = |c: &char| {
        max_width -= get_advance(*c);
        max_width >= 0.0
    };
    chars.take_while(fits).map(char::len_utf8).sum()
}

/// Elides the middle of `text` to fit `max_width`, since long names usually differ at either end.
pub(crate) fn elide(text: &str, size: f64, max_width: f64) -> String {
    if measure_width(text, size) <= max_width + 1e-6 {
        return text.into();
    }
    let half_width = (max_width / size - get_advance('…')) / 2.0;
    let head = &text[..count_fitting_bytes(text.chars(), half_width)];
    let tail = &text[text.len() - count_fitting_bytes(text.chars().rev(), half_width)..];
    format!("{}…{}", head.trim_end(), tail.trim_start())
}

/// Wraps `text` at separators into at most `max_lines` lines, and elides the last to `max_width`.
pub(crate) fn wrap(mut text: &str, size: f64, max_width: f64, max_lines: usize) -> Vec<String> {
    let mut lines = Vec::new();
    while lines.len() + 1 < max_lines && measure_width(text, size) > max_width + 1e-6 {
        let head = &text[..count_fitting_bytes(text.chars(), max_width / size)];
        let Some(break_index) = head.rfind([' ', '_', '-', ';', '/']) else { break };
        lines.push(head[..=break_index].trim_end().to_owned());
        text = &text[break_index + 1..];
    }
    lines.push(elide(text, size, max_width));
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_keep_both_ends_and_fit() {
        let elided = elide("Forêt domaniale de Fontainebleau, parcelle 12", 10.0, 100.0);
        assert!(elided.starts_with("Forêt") && elided.ends_with("12"), "{elided}");
        assert!(measure_width(&elided, 10.0) <= 100.0);
    }

    #[test]
    fn lines_break_between_words() {
        assert_eq!(wrap("upper tidal marsh", 10.0, 62.0, 3), ["upper tidal", "marsh"]);
    }
}
