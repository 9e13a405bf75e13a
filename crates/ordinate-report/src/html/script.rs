//! Bundles the ES modules of `assets/explorer` into one inline module, without Node.js.

use std::sync::LazyLock;

macro_rules! include_modules {
    ($($name:literal)*) => {
        concat!($(include_str!(concat!("../../assets/explorer/", $name, ".js"))),*)
    };
}

/// Each module follows those that it imports. They share one scope, so top-level names are unique.
const MODULES: &str = include_modules!(
    "memoize" "numbers" "decode" "ticks" "taxa" "colouring" "projection" "animation" "viewport"
    "geometry" "search" "selectors" "state"
    "marks" "axes" "annotations" "scene" "figure" "rasterizer" "canvas" "svg" "csv" "command"
    "dom" "controls" "gestures" "plot" "legend" "details" "search-panel" "selection-panel"
    "export-panel" "clipboard" "history" "store" "main"
);

/// The text of the page's script element.
pub static SCRIPT: LazyLock<String> = LazyLock::new(|| strip_imports_and_comments(MODULES));

/// Removes indentation, import declarations and lines that hold only a comment. No string literal
/// of `source` may span lines.
fn strip_imports_and_comments(source: &str) -> String {
    let mut script = String::with_capacity(source.len());
    let mut lines = source.lines().map(str::trim);
    while let Some(line) = lines.next() {
        let has_code_after_comment =
            line.split_once("*/").is_some_and(|(_, code)| !code.is_empty());
        let terminator = match line {
            _ if line.is_empty() || line.starts_with("//") => continue,
            _ if line.starts_with("import ") => ";",
            _ if line.starts_with("/*") && !has_code_after_comment => "*/",
            _ => {
                script.extend([line, "\n"]);
                continue;
            }
        };
        if !line.ends_with(terminator) {
            lines.find(|line| line.ends_with(terminator));
        }
    }
    script
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imports_and_comment_lines_are_removed() {
        let source = "// Header\nimport {\n  a,\n} from \"./a.js\";\nimport { b } from \"./b.js\";\n\n\
            /**\n * Text;\n */\nf(\n  /** @type {A} */ (a),\n  /** @type {B} */\n  b,\n);\n";
        assert_eq!(strip_imports_and_comments(source), "f(\n/** @type {A} */ (a),\nb,\n);\n");
    }

    #[test]
    fn the_script_cannot_end_its_element() {
        assert!(!SCRIPT.contains("</") && !SCRIPT.contains("<!--"));
    }
}
