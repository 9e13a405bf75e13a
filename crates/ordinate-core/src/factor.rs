//! Categorical values with an order of levels.

use std::collections::HashMap;

/// A categorical variable: distinct levels in a fixed order, and each sample's level index.
/// Every level occurs in at least one sample.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Factor {
    levels: Vec<String>,
    codes: Vec<Option<usize>>,
}

impl Factor {
    /// Creates a factor with the given order of `levels`, dropping those that no code refers to.
    /// Returns `None` if a level is repeated or a code is out of range.
    pub fn new(levels: Vec<String>, codes: Vec<Option<usize>>) -> Option<Self> {
        let distinct_levels: std::collections::HashSet<&String> = levels.iter().collect();
        let is_valid = distinct_levels.len() == levels.len()
            && codes.iter().flatten().all(|&code| code < levels.len());
        is_valid.then(|| Self::from_used_levels(&levels, codes))
    }

    /// Creates a factor from each sample's label, `None` where it is missing. Levels are sorted:
    /// numerically if all are numbers, otherwise as text.
    pub fn from_labels<S: AsRef<str>>(labels: impl IntoIterator<Item = Option<S>>) -> Self {
        let mut first_codes: HashMap<String, usize> = HashMap::new();
        let mut encode = |label: S| match first_codes.get(label.as_ref()) {
            Some(&code) => code,
            None => {
                first_codes.insert(label.as_ref().into(), first_codes.len());
                first_codes.len() - 1
            }
        };
        let mut codes: Vec<_> = labels.into_iter().map(|label| label.map(&mut encode)).collect();
        let parse = |(level, code): (String, usize)| (level.parse::<f64>().ok(), level, code);
        let mut entries: Vec<_> = first_codes.into_iter().map(parse).collect();
        let is_numeric = entries.iter().all(|entry| entry.0.is_some());
        entries.sort_unstable_by(|a, b| match (a.0, b.0) {
            (Some(x), Some(y)) if is_numeric => x.total_cmp(&y).then_with(|| a.1.cmp(&b.1)),
            _ => a.1.cmp(&b.1),
        });
        let mut sorted_codes = vec![0; entries.len()];
        entries.iter().enumerate().for_each(|(index, entry)| sorted_codes[entry.2] = index);
        codes.iter_mut().flatten().for_each(|code| *code = sorted_codes[*code]);
        Self { levels: entries.into_iter().map(|entry| entry.1).collect(), codes }
    }

    fn from_used_levels(levels: &[String], mut codes: Vec<Option<usize>>) -> Self {
        let mut new_codes = vec![None; levels.len()];
        codes.iter().flatten().for_each(|&code| new_codes[code] = Some(0));
        let mut used_levels = Vec::new();
        for (level, new_code) in levels.iter().zip(&mut new_codes).filter(|(_, c)| c.is_some()) {
            *new_code = Some(used_levels.len());
            used_levels.push(level.clone());
        }
        codes.iter_mut().for_each(|code| *code = code.and_then(|code| new_codes[code]));
        Self { levels: used_levels, codes }
    }

    /// The levels, in order.
    pub fn levels(&self) -> &[String] {
        &self.levels
    }

    /// Each sample's index into [`Self::levels`], `None` where it is missing.
    pub fn codes(&self) -> &[Option<usize>] {
        &self.codes
    }

    /// The level of one sample.
    pub fn label(&self, sample_index: usize) -> Option<&str> {
        self.codes[sample_index].map(|code| self.levels[code].as_str())
    }

    /// Returns the listed samples, in that order, with the levels that remain.
    pub fn select_samples(&self, sample_indices: &[usize]) -> Self {
        let codes = sample_indices.iter().map(|&index| self.codes[index]).collect();
        Self::from_used_levels(&self.levels, codes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numeric_labels_sort_numerically() {
        let factor = Factor::from_labels([Some("10"), None, Some("9"), Some("10")]);
        assert_eq!(factor.levels(), ["9", "10"]);
        assert_eq!(factor.codes(), [Some(1), None, Some(0), Some(1)]);
    }

    #[test]
    fn selection_keeps_the_declared_order_and_drops_unused_levels() {
        let levels = ["low", "medium", "high"].map(String::from).to_vec();
        let factor = Factor::new(levels.clone(), vec![Some(2), Some(1), Some(0)]).unwrap();
        let selected = factor.select_samples(&[0, 2]);
        assert_eq!(selected.levels(), ["low", "high"]);
        assert_eq!(selected.codes(), [Some(1), Some(0)]);
        assert_eq!(Factor::new(levels, vec![Some(3)]), None);
    }
}
