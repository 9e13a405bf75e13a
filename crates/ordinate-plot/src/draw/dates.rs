//! Tick positions and labels of a time scale, whose unit is days since 1970-01-01.

use jiff::civil::{Date, DateTime, date};
use jiff::{SignedDuration, ToSpan};

const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);
const SECONDS_PER_DAY: f64 = 86_400.0;
const DAYS_PER_MONTH: f64 = 30.44;
/// Steps of fixed length, in minutes.
const MINUTE_STEPS: [u32; 12] = [1, 5, 15, 30, 60, 180, 360, 720, 1440, 2880, 7200, 14_400];
const MONTH_STEPS: [i32; 13] = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 12_000];

/// Returns the start of `date` on the time scale.
pub(crate) fn convert_to_days(date: Date) -> f64 {
    date.duration_since(EPOCH.date()).as_secs_f64() / SECONDS_PER_DAY
}

fn convert_to_time(days: f64) -> Option<DateTime> {
    EPOCH.checked_add(SignedDuration::from_secs((days * SECONDS_PER_DAY).round() as i64)).ok()
}

/// Returns ticks at round times that are at least `min_step` days apart, labelled as in ISO 8601.
pub(super) fn compute_date_ticks([low, high]: [f64; 2], min_step: f64) -> Vec<(f64, String)> {
    let create_tick =
        |days: f64, format: &str| Some((days, convert_to_time(days)?.strftime(format).to_string()));
    let mut fixed_steps = MINUTE_STEPS.into_iter().map(|minutes| f64::from(minutes) / 1440.0);
    if let Some(step) = fixed_steps.find(|&step| step >= min_step) {
        let format = if step < 1.0 { "%Y-%m-%d %H:%M" } else { "%Y-%m-%d" };
        let multiples = (low / step - 1e-6).ceil() as i64..=(high / step + 1e-6).floor() as i64;
        return multiples.filter_map(|index| create_tick(index as f64 * step, format)).collect();
    }
    let step = MONTH_STEPS.into_iter().find(|&step| f64::from(step) * DAYS_PER_MONTH >= min_step);
    let (Some(step), Some(start)) = (step, convert_to_time(low)) else { return Vec::new() };
    let first_month = 12 * i32::from(start.year()) / step * step;
    let months = (first_month..).step_by(step as usize);
    let days = months.map_while(|month| date(0, 1, 1).checked_add(month.months()).ok());
    let days = days.map(convert_to_days).skip_while(|&days| days < low);
    let format = if step < 12 { "%Y-%m" } else { "%Y" };
    days.take_while(|&days| days <= high).filter_map(|days| create_tick(days, format)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_fall_on_round_times() {
        let start = convert_to_days(date(2019, 11, 20));
        let format_labels = |span: f64| {
            let ticks = compute_date_ticks([start, start + span], span / 4.0);
            Vec::from_iter(ticks.into_iter().map(|(_, label)| label))
        };
        assert_eq!(format_labels(1400.0), ["2020", "2021", "2022", "2023"]);
        assert_eq!(format_labels(100.0), ["2019-12", "2020-01", "2020-02"]);
        assert_eq!(format_labels(3.0), ["2019-11-20", "2019-11-21", "2019-11-22", "2019-11-23"]);
        assert_eq!(format_labels(0.5)[..2], ["2019-11-20 00:00", "2019-11-20 03:00"]);
    }
}
