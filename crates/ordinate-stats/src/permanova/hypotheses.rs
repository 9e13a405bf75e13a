//! The rows of the table: what each tests, and given which other terms.

use std::ops::Range;

use super::model::By;
use super::terms::Term;
use crate::design::{Symmetry, ValueCodes};
use crate::grouping::Groups;

/// The hypothesis of one row. Terms are referred to by index, in fitting order.
pub(super) struct Hypothesis {
    pub label: String,
    pub tested: Range<usize>,
    /// The terms that are fitted before its sum of squares.
    pub preceding: Vec<usize>,
    /// The other random terms that span the tested ones, and so enter its expected mean square even
    /// in a balanced design.
    pub error_terms: Vec<usize>,
}

pub(super) fn list_hypotheses(terms: &[Term], by: By) -> Vec<Hypothesis> {
    let mut hypotheses: Vec<Hypothesis> = Vec::new();
    for (index, term) in terms.iter().enumerate() {
        let others = || (0..terms.len()).filter(move |&other| other != index);
        let error_terms: Vec<usize> =
            others().filter(|&other| terms[other].is_random && terms[other].spans(term)).collect();
        let mut preceding: Vec<usize> = (0..index).collect();
        if by == By::Margin {
            let is_fixed_interaction =
                |other: &Term| !other.is_random && other.is_interaction_of(term);
            if !term.is_random && terms.iter().any(is_fixed_interaction) {
                continue;
            }
            let is_preceding = |&other: &usize| match terms[other].is_random || term.is_random {
                true => other < index || !terms[other].contains(term),
                false => true,
            };
            preceding = others().filter(is_preceding).collect();
        } else if by == By::Model
            && !term.is_random
            && let Some(last) = hypotheses.last_mut()
            && !terms[last.tested.start].is_random
            && last.error_terms == error_terms
        {
            last.tested.end += 1;
            last.label += &format!(" + {}", term.label);
            continue;
        }
        let label = term.label.clone();
        hypotheses.push(Hypothesis { label, tested: index..index + 1, preceding, error_terms });
    }
    let mut fixed = hypotheses.iter_mut().filter(|row| !terms[row.tested.start].is_random);
    if let (By::Model, Some(only), None) = (by, fixed.next(), fixed.next()) {
        only.label = "Model".into();
    }
    hypotheses
}

impl Hypothesis {
    /// Returns the error terms that span no other one, without duplicates. Their cells are the
    /// exchangeable units (Anderson and ter Braak 2003).
    pub fn find_unit_terms(&self, terms: &[Term]) -> Vec<usize> {
        let is_minimal = |&index: &usize| {
            let mut earlier = self.error_terms.iter().take_while(|&&other| other != index);
            !earlier.any(|&other| terms[index].spans(&terms[other]))
        };
        self.error_terms.iter().copied().filter(is_minimal).collect()
    }

    /// Lists the terms that the permutation test is conditional on: those that precede the row in
    /// the table or the formula, and the random terms. A random row is conditional on all terms.
    pub fn list_conditioning_terms(&self, terms: &[Term]) -> Vec<usize> {
        let first = &terms[self.tested.start];
        let is_conditioning = |&index: &usize| {
            let other = &terms[index];
            let is_candidate =
                first.is_random || other.is_random || other.formula_index < first.formula_index;
            self.preceding.contains(&index) || (is_candidate && self.is_separable(index, terms))
        };
        (0..terms.len()).filter(is_conditioning).collect()
    }

    /// Whether the term at `index` is not tested and contains no tested term.
    pub fn is_separable(&self, index: usize, terms: &[Term]) -> bool {
        !self.tested.contains(&index)
            && !terms[self.tested.clone()].iter().any(|tested| terms[index].contains(tested))
    }

    /// Finds the conditioning term within whose cells `units` (or else samples) are permuted: the
    /// finest random factor or, for a random row, the finest factor that it is nested in.
    pub fn find_block_term(&self, terms: &[Term], units: Option<&Groups>) -> Option<usize> {
        let first = &terms[self.tested.start];
        let is_block = |&index: &usize| {
            let term = &terms[index];
            term.is_factor()
                && term.cells().group_count() > 1
                && (term.is_random || (first.is_random && first.spans(term)))
                && units.is_none_or(|units| term.columns.is_constant_within(units))
        };
        let candidates = self.list_conditioning_terms(terms).into_iter().filter(is_block);
        candidates.max_by_key(|&index| terms[index].cells().group_count())
    }

    /// Encodes the values of the tested terms.
    pub fn encode_values(&self, terms: &[Term]) -> ValueCodes {
        let tested = &terms[self.tested.clone()];
        let mut codes = Groups::undivided(tested[0].cells().sample_count());
        for term in tested {
            let get_value = |i: usize| (term.columns.values()[i] + 0.0).to_bits();
            let get_label = |i: usize| (codes.codes()[i], term.cells().codes()[i], get_value(i));
            codes = Groups::from_fn(codes.sample_count(), get_label);
        }
        let symmetry = match tested {
            _ if !tested.iter().all(Term::is_factor) => Symmetry::Quantity,
            [term] if term.variables.len() == 1 || terms.len() == 1 => Symmetry::Factor,
            _ => Symmetry::Interaction,
        };
        ValueCodes::from_groups(&codes, symmetry)
    }
}
