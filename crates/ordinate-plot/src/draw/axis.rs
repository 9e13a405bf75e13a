//! Axis ranges, tick positions and tick labels.

use super::dates::compute_date_ticks;
use super::text;

/// The scale and tick type of an axis.
#[derive(Clone)]
pub(crate) enum Ticks {
    Numbers,
    Integers,
    Logarithmic,
    /// Days since 1970-01-01.
    Dates,
    /// Category labels at 0, 1, 2, …; omitted if they would need a font below the minimum size.
    Categories(Vec<String>),
    None,
}

#[derive(Clone)]
pub(crate) struct Axis {
    pub title: String,
    /// The values at the left and right, or at the bottom and top.
    pub range: [f64; 2],
    pub ticks: Ticks,
}

impl Axis {
    /// An axis over `range` with a margin at each end.
    pub fn new(title: impl Into<String>, range: [f64; 2], ticks: Ticks) -> Self {
        Self { title: title.into(), range, ticks }.with_padding(0.05)
    }

    /// An axis from zero to 5% above `max_value`.
    pub fn from_zero(title: impl Into<String>, max_value: f64, ticks: Ticks) -> Self {
        Self {
            title: title.into(),
            range: [0.0, if max_value > 0.0 { max_value * 1.05 } else { 1.0 }],
            ticks,
        }
    }

    /// A categorical axis with one unit for each of `names`.
    pub fn from_categories(title: impl Into<String>, names: Vec<String>) -> Self {
        let range = [-0.5, names.len().max(1) as f64 - 0.5];
        Self { title: title.into(), range, ticks: Ticks::Categories(names) }
    }

    /// Extends each end by `fraction` of the range, and expands a zero-width range.
    pub fn with_padding(mut self, fraction: f64) -> Self {
        let [low, high] = self.range.map(|value| self.apply_scale(value));
        let size = low.abs().max(high.abs());
        let margin = match high - low {
            span if span > size * 1e-12 => span * fraction,
            _ if size > 0.0 => size / 2.0,
            _ => 1.0,
        };
        self.range = [low - margin, high + margin];
        if let Ticks::Logarithmic = self.ticks {
            self.range = self.range.map(|power| 10f64.powf(power));
        }
        self
    }

    pub fn span(&self) -> f64 {
        self.range[1] - self.range[0]
    }

    fn apply_scale(&self, value: f64) -> f64 {
        if let Ticks::Logarithmic = self.ticks { value.log10() } else { value }
    }

    /// Maps `value` to the range 0 to 1.
    pub fn normalize(&self, value: f64) -> f64 {
        let [low, high] = self.range.map(|value| self.apply_scale(value));
        (self.apply_scale(value) - low) / (high - low)
    }

    /// Returns the value and label of each tick, for an axis of `length` points.
    pub fn compute_ticks(&self, length: f64, font_size: f64) -> Vec<(f64, String)> {
        let target_tick_count = (length / (6.0 * font_size)).clamp(2.5, 8.0);
        let step = round_step(self.span() / target_tick_count);
        match &self.ticks {
            Ticks::Numbers => compute_linear_ticks(self.range, step),
            Ticks::Integers => compute_linear_ticks(self.range, step.max(1.0)),
            Ticks::Logarithmic => compute_logarithmic_ticks(self.range)
                .unwrap_or_else(|| compute_linear_ticks(self.range, step)),
            Ticks::Dates => compute_date_ticks(self.range, 0.6 * self.span() / target_tick_count),
            Ticks::Categories(names)
                if length / names.len() as f64 >= MIN_CATEGORY_FONT_SIZE * 1.05 =>
            {
                names.iter().enumerate().map(|(i, name)| (i as f64, name.clone())).collect()
            }
            Ticks::Categories(_) | Ticks::None => Vec::new(),
        }
    }
}

/// The minimum font size of category labels.
const MIN_CATEGORY_FONT_SIZE: f64 = 4.5;

/// Rounds `step` to 1, 2 or 5 times a power of ten.
pub(crate) fn round_step(step: f64) -> f64 {
    let power = 10f64.powf(step.log10().floor());
    let limits = [(1.5, 1.0), (3.2, 2.0), (7.1, 5.0)];
    power * limits.iter().find(|(limit, _)| step / power < *limit).map_or(10.0, |&(_, m)| m)
}

fn compute_linear_ticks([low, high]: [f64; 2], step: f64) -> Vec<(f64, String)> {
    let (first, last) = ((low / step - 1e-9).ceil() as i64, (high / step + 1e-9).floor() as i64);
    (first..=last)
        .take(20)
        .map(|i| i as f64 * step)
        .map(|v| (v, format_range_tick(v, step, [low, high])))
        .collect()
}

/// Formats a tick of a linear scale, without a thousands separator if `range` may be one of years.
pub(crate) fn format_range_tick(value: f64, step: f64, range: [f64; 2]) -> String {
    let label = format_tick_value(value, step);
    if range[0] >= 1000.0 && range[1] < 3000.0 { label.replace(',', "") } else { label }
}

/// Returns `None` if the range contains fewer than two ticks.
fn compute_logarithmic_ticks([low, high]: [f64; 2]) -> Option<Vec<(f64, String)>> {
    let decades = (high / low).log10();
    let mantissas: &[f64] = if decades < 2.5 { &[1.0, 2.0, 5.0] } else { &[1.0] };
    let exponents = (low.log10().floor() as i32..=high.log10().ceil() as i32)
        .step_by((decades / 9.0) as usize + 1);
    let values = exponents.flat_map(|e| mantissas.iter().map(move |m| m * 10f64.powi(e)));
    let ticks: Vec<_> =
        values.filter(|v| (low..=high).contains(v)).map(|v| (v, format_tick_value(v, v))).collect();
    (ticks.len() > 1).then_some(ticks)
}

/// Formats `value` to the precision of `step`.
pub(crate) fn format_tick_value(value: f64, step: f64) -> String {
    let get_exponent = |value: f64| (value.abs().log10() + 1e-9).floor() as i32;
    let digits = if (1e-5..1e7).contains(&step) {
        match get_exponent(step) {
            0.. => format_thousands(value.abs().round() as usize),
            power => format!("{:.*}", -power as usize, value.abs()),
        }
    } else if value == 0.0 {
        "0".into()
    } else {
        let decimals = get_exponent(value).saturating_sub(get_exponent(step)).clamp(0, 15);
        format!("{:.*e}", decimals as usize, value.abs()).replace('-', "−")
    };
    if value < 0.0 { format!("−{digits}") } else { digits }
}

/// Formats `count` with commas as thousands separators.
pub fn format_thousands(count: usize) -> String {
    match count / 1000 {
        0 => count.to_string(),
        quotient => format!("{},{:03}", format_thousands(quotient), count % 1000),
    }
}

/// Returns the maximum width of the tick labels.
pub(super) fn measure_tick_labels(ticks_with_labels: &[(f64, String)], size: f64) -> f64 {
    text::measure_max_width(ticks_with_labels.iter().map(|(_, label)| label), size)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn format_tick_labels(range: [f64; 2], ticks: Ticks) -> Vec<String> {
        let ticks_with_labels = Axis::new("", range, ticks).compute_ticks(270.0, 9.0);
        ticks_with_labels.into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn ticks_are_round_and_share_their_decimals() {
        assert_eq!(format_tick_labels([-1.0, 0.7], Ticks::Numbers), ["−1.0", "−0.5", "0.0", "0.5"]);
        assert_eq!(format_tick_labels([1.0, 3.0], Ticks::Integers), ["1", "2", "3"]);
        assert_eq!(format_tick_labels([0.0, 2e-8], Ticks::Numbers)[..3], ["0", "5e−9", "1.0e−8"]);
        assert_eq!(format_tick_labels([30.0, 5e4], Ticks::Logarithmic), ["100", "1,000", "10,000"]);
    }

    #[test]
    fn ticks_of_narrow_ranges_and_years_are_distinct() {
        assert_eq!(
            format_tick_labels([52.2011, 52.2047], Ticks::Numbers),
            ["52.201", "52.202", "52.203", "52.204"]
        );
        assert_eq!(format_tick_labels([2018.0, 2019.0], Ticks::Integers), ["2018", "2019"]);
    }

    #[test]
    fn a_zero_width_range_is_expanded() {
        assert_eq!(Axis::new("", [0.0, 0.0], Ticks::Numbers).normalize(0.0), 0.5);
        assert_eq!(Axis::new("", [4.0, 4.0], Ticks::Numbers).normalize(4.0), 0.5);
    }
}
