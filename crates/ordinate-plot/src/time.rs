//! Chronological ranks of a variable's values. An ambiguous order is an error, because an incorrect
//! trajectory is not visibly incorrect.

use jiff::civil::Date;
use ordinate_core::Variable;

use crate::draw::dates::convert_to_days;
use crate::error::Error;
use crate::levels::has_explicit_order;

/// Returns each sample's chronological rank, `None` where `time` is missing.
pub(crate) fn rank_times(time: &Variable) -> Result<Vec<Option<usize>>, Error> {
    let factor = time.to_factor();
    let levels = factor.levels();
    let level_ranks =
        parse_numbers(levels).map(|numbers| rank_keys(&numbers)).or_else(|value| {
            rank_dates(levels)
                .or_else(|| has_explicit_order(levels).then(|| (0..levels.len()).collect()))
                .ok_or_else(|| Error::UnorderedTime {
                    variable: time.name.clone(),
                    value: value.clone(),
                })
        })?;
    Ok(factor.codes().iter().map(|code| code.map(|code| level_ranks[code])).collect())
}

/// Returns each sample's date in days since 1970-01-01, NaN where missing, if every level of the
/// factor `variable` is a date with only one reading. A time zone is ignored.
pub fn parse_dates(variable: &Variable) -> Option<Vec<f64>> {
    let factor = (!variable.is_numeric()).then(|| variable.to_factor())?;
    let readings = list_date_readings(factor.levels());
    let first = readings
        .first()
        .filter(|first| !first.is_empty() && readings.iter().all(|other| other == *first))?;
    let convert = |fields: &Vec<u32>| {
        let date = Date::new(fields[0].try_into().ok()?, fields[1] as i8, fields[2] as i8).ok()?;
        let time =
            fields[3..].iter().zip([24.0, 1440.0]).map(|(&field, unit)| f64::from(field) / unit);
        Some(convert_to_days(date) + Some(time.sum::<f64>()).filter(|&time| time <= 1.0)?)
    };
    let days = first.iter().map(convert).collect::<Option<Vec<_>>>()?;
    Some(factor.codes().iter().map(|code| code.map_or(f64::NAN, |code| days[code])).collect())
}

/// Returns the days of a variable that is coloured on a time scale: one of several dates.
pub fn parse_time_scale(variable: &Variable) -> Option<Vec<f64>> {
    parse_dates(variable).filter(|_| variable.to_factor().levels().len() > 1)
}

/// Returns each key's rank; ties receive the minimum rank.
fn rank_keys<T: PartialOrd>(keys: &[T]) -> Vec<usize> {
    let mut sorted: Vec<&T> = keys.iter().collect();
    sorted.sort_by(|a, b| a.partial_cmp(b).expect("no key is NaN"));
    keys.iter().map(|key| sorted.partition_point(|&other| other < key)).collect()
}

/// Parses `levels` as numbers after an optional common prefix, or returns the first level that
/// fails.
fn parse_numbers(levels: &[String]) -> Result<Vec<f64>, &String> {
    let starts_number = |c: char| c.is_ascii_digit() || c == '-';
    let prefix =
        levels.first().map_or("", |first| &first[..first.find(starts_number).unwrap_or(0)]);
    // After a prefix, a hyphen is a separator and not a sign.
    let parse_number = |text: &str| match text.strip_prefix(prefix)? {
        rest if prefix.is_empty() => rest.parse::<f64>().ok(),
        rest => rest.trim_start_matches('-').parse().ok(),
    };
    levels.iter().map(|level| parse_number(level).filter(|n| !n.is_nan()).ok_or(level)).collect()
}

/// Ranks numeric dates with an optional time of day, if every field order that is valid for all
/// `levels` gives the same ranks.
pub(crate) fn rank_dates(levels: &[String]) -> Option<Vec<usize>> {
    let mut rankings = list_date_readings(levels).into_iter().map(|dates| rank_keys(&dates));
    rankings.next().filter(|first| rankings.all(|other| other == *first))
}

/// Returns, for each field order that is valid for all `levels`, the fields of each level from the
/// year down.
fn list_date_readings(levels: &[String]) -> Vec<Vec<Vec<u32>>> {
    // The field indices of year, month and day.
    const FIELD_ORDERS: [[usize; 3]; 3] = [[0, 1, 2], [2, 1, 0], [2, 0, 1]];
    let parse_fields = |text: &String| -> Option<Vec<u32>> {
        let parts = text.trim_end_matches('Z').split(['-', '/', '.', ' ', 'T', ':', '+']);
        let mut fields = parts.map(|part| part.parse().ok()).collect::<Option<Vec<_>>>()?;
        // A year and month default to day 1.
        fields.extend((fields.len() == 2 && fields[0] >= 1000).then_some(1));
        (fields.len() >= 3).then_some(fields)
    };
    let Some(level_fields) = levels.iter().map(parse_fields).collect::<Option<Vec<_>>>() else {
        return Vec::new();
    };
    let read_with_order = |order: [usize; 3]| {
        let key = |fields: &Vec<u32>| {
            let date @ [year, month, day] = order.map(|index| fields[index]);
            let is_valid = year >= 1000 && (1..=12).contains(&month) && (1..=31).contains(&day);
            is_valid.then(|| [&date, &fields[3..]].concat())
        };
        level_fields.iter().map(key).collect()
    };
    FIELD_ORDERS.into_iter().filter_map(read_with_order).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rank_labels(labels: &[&str]) -> Result<Vec<usize>, Error> {
        let ranks = rank_times(&Variable::from_labels("time", labels.iter().map(Some), false))?;
        Ok(ranks.into_iter().flatten().collect())
    }

    #[test]
    fn numbers_and_dates_are_ranked_and_ambiguous_values_rejected() {
        assert_eq!(rank_labels(&["10", "-2", "9.5"]).unwrap(), [2, 0, 1]);
        assert_eq!(rank_labels(&["day-10", "day-2", "day-1"]).unwrap(), [2, 1, 0]);
        assert_eq!(rank_labels(&["2021-01-05", "2020-12-31"]).unwrap(), [1, 0]);
        assert_eq!(rank_labels(&["2021-10", "2021-9"]).unwrap(), [1, 0]);
        assert_eq!(
            rank_labels(&["1/08/2017 14:30", "14/07/2017 9:00", "1/08/2017 8:05"]).unwrap(),
            [2, 0, 1]
        );
        assert_eq!(rank_labels(&["8/1/2017", "7/14/2017"]).unwrap(), [1, 0]);
        assert!(rank_labels(&["3/4/2020", "12/1/2020"]).is_err());
        assert!(rank_labels(&["2020-01-05 1:00 PM", "2020-01-05 9:00 AM"]).is_err());
        assert!(rank_labels(&["May", "April"]).is_err());
        assert!(rank_labels(&["before", "During", "after"]).is_err());
    }

    #[test]
    fn only_unambiguous_dates_become_days() {
        let parse = |labels: &[&str]| {
            parse_dates(&Variable::from_labels("date", labels.iter().map(Some), false))
        };
        assert_eq!(parse(&["1970-01-02T12:00Z", "2000-03-01"]).unwrap(), [1.5, 11_017.0]);
        assert_eq!(parse(&["13/1/1970", "1/2/1970"]).unwrap(), [12.0, 31.0]);
        for labels in
            [["1/3/2020", "1/4/2020"], ["2021-02-30", "2021-03-01"], ["2020-01-01", "May"]]
        {
            assert_eq!(parse(&labels), None);
        }
    }

    #[test]
    fn an_explicit_level_order_is_chronological() {
        let levels = ["spring", "summer", "autumn"].map(String::from).to_vec();
        let factor = ordinate_core::Factor::new(levels, vec![Some(2), None, Some(0), Some(1)]);
        let season = Variable::from_factor("season", factor.unwrap());
        assert_eq!(rank_times(&season).unwrap(), [Some(2), None, Some(0), Some(1)]);
    }
}
