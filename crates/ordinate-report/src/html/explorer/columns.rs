//! The metadata of a page.

use std::borrow::Cow;

use ordinate_core::Variable;
use ordinate_plot::{parse_time_scale, sort_levels};
use serde::Serialize;

use super::encoding::encode_integers;
use super::estimate_strings_bytes;

/// The most groups that get the order and the distinct colours of a static figure. The legend of
/// the page lists fewer.
pub const MAX_STYLED_GROUPS: usize = 1000;
/// The longest JSON of a number of days, with its comma.
const BYTES_PER_DATE: usize = 19;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EmbeddedColumn<'a> {
    pub name: &'a str,
    is_numeric: bool,
    /// In display order.
    pub levels: Cow<'a, [String]>,
    /// For dates, each level's days since 1970-01-01.
    days: Option<Vec<f64>>,
    /// Each sample's index into `levels` plus 1, or 0 if it is missing.
    codes: String,
}

impl<'a> EmbeddedColumn<'a> {
    pub fn new(variable: &'a Variable) -> Self {
        let is_sortable =
            !variable.is_numeric() && variable.to_factor().levels().len() <= MAX_STYLED_GROUPS;
        let factor = match is_sortable.then(|| sort_levels(variable)) {
            Some(Cow::Owned(sorted)) => Cow::Owned(sorted.to_factor().into_owned()),
            _ => variable.to_factor(),
        };
        let days = parse_time_scale(variable).map(|sample_days| {
            let mut level_days = vec![f64::NAN; factor.levels().len()];
            for (&code, days) in factor.codes().iter().zip(sample_days) {
                code.inspect(|&code| level_days[code] = days);
            }
            level_days
        });
        Self {
            name: &variable.name,
            is_numeric: variable.is_numeric(),
            days,
            codes: encode_integers(factor.codes().iter().map(|code| code.map_or(0, |c| c + 1))),
            levels: match factor {
                Cow::Borrowed(factor) => factor.levels().into(),
                Cow::Owned(factor) => factor.levels().to_vec().into(),
            },
        }
    }

    /// Estimates the length of the JSON.
    pub fn estimate_bytes(&self) -> usize {
        const KEY_BYTES: usize = 70;
        KEY_BYTES
            + self.name.len()
            + self.codes.len()
            + estimate_strings_bytes(&self.levels)
            + self.days.as_ref().map_or(0, |days| BYTES_PER_DATE * days.len())
    }
}

/// Returns `group` and the smallest other columns within `budget` bytes, and the names of the rest.
pub fn select_columns<'a>(
    columns: Vec<EmbeddedColumn<'a>>,
    group: Option<&str>,
    budget: usize,
) -> (Vec<EmbeddedColumn<'a>>, Vec<&'a str>) {
    let is_group = |index: usize| Some(columns[index].name) == group;
    let costs = Vec::from_iter(columns.iter().map(EmbeddedColumn::estimate_bytes));
    let mut order = Vec::from_iter(0..columns.len());
    order.sort_by_key(|&index| (!is_group(index), costs[index]));
    let (mut is_kept, mut total_bytes) = (vec![true; columns.len()], 0);
    for index in order {
        total_bytes += costs[index];
        is_kept[index] = total_bytes <= budget || is_group(index);
    }
    let (mut kept, mut omitted) = (Vec::new(), Vec::new());
    for (column, is_kept) in columns.into_iter().zip(is_kept) {
        if is_kept { kept.push(column) } else { omitted.push(column.name) }
    }
    (kept, omitted)
}
