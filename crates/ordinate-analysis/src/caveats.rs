//! The warnings that an ordination passes to every result that builds on it.

use crate::{Ordination, Warning};

impl Ordination {
    /// Returns whether the search is unfinished, and then each other limit on interpretation.
    pub fn collect_caveats(&self) -> Vec<Warning> {
        let limits = self.warnings.iter().filter(|&warning| *warning != Warning::Unfinished);
        (!self.is_finished)
            .then_some(Warning::Unfinished)
            .into_iter()
            .chain(limits.cloned())
            .collect()
    }
}
