//! The order in which the levels of a factor are shown.

use std::borrow::Cow;

use ordinate_core::{Factor, Variable};

use crate::time::rank_dates;

/// Returns `variable` with its levels in display order. An explicit order is kept. Levels in
/// alphabetical order are sorted chronologically if they are dates, and else with each run of
/// digits compared as a number, so that `week2` precedes `week10`.
pub fn sort_levels(variable: &Variable) -> Cow<'_, Variable> {
    if variable.is_numeric() {
        return Cow::Borrowed(variable);
    }
    let factor = variable.to_factor();
    let levels = factor.levels();
    // Numbers in text form are already sorted by value.
    if has_explicit_order(levels) || levels.iter().all(|level| level.parse::<f64>().is_ok()) {
        return Cow::Borrowed(variable);
    }
    let mut order = Vec::from_iter(0..levels.len());
    match rank_dates(levels) {
        Some(ranks) => order.sort_by_key(|&code| ranks[code]),
        None => {
            let ignores_case = !levels.is_sorted();
            order.sort_by_cached_key(|&code| match ignores_case {
                true => compute_natural_key(&levels[code].to_lowercase()),
                false => compute_natural_key(&levels[code]),
            });
        }
    }
    if order.is_sorted() {
        return Cow::Borrowed(variable);
    }
    let labels = order.iter().map(|&code| levels[code].clone()).collect();
    let sorted = reorder_levels(&factor, &order, labels).expect("the levels are distinct");
    Cow::Owned(Variable::from_factor(&variable.name, sorted))
}

/// Returns `factor` with level `order[i]` at index `i`, renamed to `labels[i]`, or `None` if two
/// labels are equal. `order` is a permutation of the level indices.
pub fn reorder_levels(factor: &Factor, order: &[usize], labels: Vec<String>) -> Option<Factor> {
    let mut new_codes = vec![0; order.len()];
    order.iter().enumerate().for_each(|(index, &code)| new_codes[code] = index);
    Factor::new(labels, factor.codes().iter().map(|code| code.map(|c| new_codes[c])).collect())
}

/// Whether `levels` are in neither case-sensitive nor case-insensitive alphabetical order, either
/// of which may be a default sort.
pub(crate) fn has_explicit_order(levels: &[String]) -> bool {
    !levels.is_sorted() && !levels.is_sorted_by_key(|level| level.to_lowercase())
}

/// Left-pads each whole number with zeros. Digits after a decimal point keep their text order.
fn compute_natural_key(text: &str) -> String {
    const NUMBER_WIDTH: usize = 24;
    let characters = Vec::from_iter(text.chars());
    let (mut key, mut previous) = (String::new(), &[][..]);
    // Several points separate the parts of a code such as 1.2.10.
    let has_decimals = text.matches('.').count() == 1;
    for run in characters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let is_fraction = has_decimals && previous == ['.'] && key.len() > 1;
        if run[0].is_ascii_digit() && !is_fraction {
            key.extend(std::iter::repeat_n('0', NUMBER_WIDTH.saturating_sub(run.len())));
        }
        key.extend(run);
        previous = run;
    }
    key
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_sorts_to(expected: &[&str]) {
        let variable = Variable::from_labels("x", expected.iter().map(Some), false);
        let sorted = sort_levels(&variable);
        assert_eq!(sorted.to_factor().levels(), expected);
        assert!(sorted.labels().eq(variable.labels()));
    }

    #[test]
    fn numbers_and_dates_within_text_sort_by_value() {
        assert_sorts_to(&["control", "week1", "week2", "week10", "week10b"]);
        assert_sorts_to(&["0.25 mg", "0.5 mg", "2 mg", "10 mg"]);
        assert_sorts_to(&["Plot.2", "Plot.10"]);
        assert_sorts_to(&["-10", "-2", "3"]);
        assert_sorts_to(&["30/12/2019", "2/1/2020", "14/1/2020"]);
    }

    #[test]
    fn an_explicit_order_is_kept() {
        let levels = ["week10", "week2", "before"].map(String::from).to_vec();
        let factor = Factor::new(levels, vec![Some(0), Some(1), Some(2)]).unwrap();
        let variable = Variable::from_factor("x", factor);
        assert_eq!(*sort_levels(&variable), variable);
    }
}
