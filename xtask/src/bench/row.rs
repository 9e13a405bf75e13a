//! One row of a benchmark table, and the formatting of its values.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Row {
    pub cells: IndexMap<String, Cell>,
    pub targets: Vec<TargetResult>,
    pub errors: Vec<String>,
    /// The sort key; rows are listed in ascending order, those without one last.
    pub rank: Option<f64>,
}

/// A value, in seconds or bytes if it has a unit, and its formatted text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cell {
    pub value: Option<f64>,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TargetResult {
    pub target: String,
    /// `None` if the measurements are inconclusive.
    pub met: Option<bool>,
}

impl Row {
    pub fn set_cell(&mut self, column: impl Into<String>, cell: impl Into<Option<Cell>>) {
        if let Some(cell) = cell.into() {
            self.cells.insert(column.into(), cell);
        }
    }

    pub fn add_target(&mut self, target: impl Into<String>, met: impl Into<Option<bool>>) {
        self.targets.push(TargetResult { target: target.into(), met: met.into() });
    }

    pub fn has_failed(&self) -> bool {
        !self.errors.is_empty() || self.targets.iter().any(|result| result.met == Some(false))
    }

    /// Formats the errors, then the targets grouped as missed, not measured and met.
    pub fn format_status(&self) -> String {
        let groups = [(Some(false), "**missed**"), (None, "not measured"), (Some(true), "met")];
        let mut parts: Vec<String> =
            self.errors.iter().map(|e| format!("**failed**: {e}")).collect();
        for (met, heading) in groups {
            let group = self.targets.iter().filter(|result| result.met == met);
            let targets: Vec<&str> = group.map(|result| result.target.as_str()).collect();
            if !targets.is_empty() {
                parts.push(format!("{heading}: {}", targets.join(", ")));
            }
        }
        parts.join("; ")
    }
}

impl Cell {
    fn new(value: f64, text: String) -> Self {
        Self { value: Some(value), text }
    }

    pub fn from_text(text: impl Into<String>) -> Self {
        Self { value: None, text: text.into() }
    }

    pub fn from_number(value: f64) -> Self {
        Self::new(value, format_significant(value))
    }

    pub fn from_count(count: usize) -> Self {
        Self::new(count as f64, format_thousands(count))
    }

    pub fn from_seconds(value: f64) -> Self {
        let (unit_size, unit) = if value < 1.0 { (1e-3, "ms") } else { (1.0, "s") };
        Self::new(value, format!("{} {unit}", format_significant(value / unit_size)))
    }

    pub fn from_bytes(value: f64) -> Self {
        let (unit_size, unit) = if value < 1e9 { (1e6, "MB") } else { (1e9, "GB") };
        Self::new(value, format!("{} {unit}", format_significant(value / unit_size)))
    }

    pub fn from_stress(value: f64) -> Self {
        Self::new(value, format!("{value:.6}"))
    }

    pub fn from_ratio(value: f64) -> Self {
        Self::new(value, format!("{}×", format_significant(value)))
    }

    pub fn from_fraction(value: f64) -> Self {
        Self::new(value, format!("{:.1}%", 100.0 * value))
    }

    /// Adds `prefix` and `suffix` to the text.
    pub fn with_affixes(self, prefix: &str, suffix: &str) -> Self {
        Self { text: format!("{prefix}{}{suffix}", self.text), ..self }
    }
}

/// Formats `value` with at least three significant digits.
fn format_significant(value: f64) -> String {
    if value >= 99.95 {
        return format_thousands(value.round() as usize);
    }
    let decimal_count = (2.0 - value.log10().floor()).clamp(1.0, 5.0) as usize;
    format!("{value:.decimal_count$}")
}

/// Formats `number` with commas as thousands separators.
pub fn format_thousands(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", format_thousands(number / 1000), number % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_have_three_significant_digits_and_a_scaled_unit() {
        assert_eq!(Cell::from_seconds(0.004_217).text, "4.22 ms");
        assert_eq!(Cell::from_seconds(4_507.3).text, "4,507 s");
        assert_eq!(Cell::from_bytes(2.5e9).text, "2.50 GB");
        assert_eq!(Cell::from_ratio(1_020_003.0).with_affixes("over ", "").text, "over 1,020,003×");
    }

    #[test]
    fn the_status_lists_missed_targets_first() {
        let mut row = Row::default();
        row.add_target("stress", true);
        row.add_target("50×", None);
        assert!(!row.has_failed());
        row.add_target("16 GB", false);
        assert!(row.has_failed());
        assert_eq!(row.format_status(), "**missed**: 16 GB; not measured: 50×; met: stress");
    }
}
