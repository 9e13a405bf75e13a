//! The fixed and random terms of a model, and the order in which they are fitted.

use super::model::PermanovaModel;
use crate::design::Unit;
use crate::error::{Error, check_sample_count};
use crate::grouping::Groups;
use crate::model_matrix::{Predictor, TermColumns, build_term_columns};

#[derive(Clone, Debug)]
pub(super) struct Term {
    pub label: String,
    pub columns: TermColumns,
    /// The indices of its variables in the formula; empty if the formula does not name it.
    pub variables: Vec<usize>,
    pub numeric_variables: Vec<usize>,
    pub is_random: bool,
    pub is_plots: bool,
    pub is_tested: bool,
    /// Its index before [`order_terms`].
    pub formula_index: usize,
}

impl Term {
    /// Creates an untested random main effect.
    pub fn from_random_factor(label: &str, groups: Groups) -> Self {
        Self {
            label: label.into(),
            columns: TermColumns::from_factor(groups),
            variables: Vec::new(),
            numeric_variables: Vec::new(),
            is_random: true,
            is_plots: false,
            is_tested: false,
            formula_index: 0,
        }
    }

    pub fn cells(&self) -> &Groups {
        self.columns.cells()
    }

    pub fn is_factor(&self) -> bool {
        self.numeric_variables.is_empty()
    }

    pub fn to_unit(&self) -> Unit {
        if self.is_plots { Unit::Plots } else { Unit::Term { label: self.label.clone() } }
    }

    /// Whether the columns of this term span those of `other`.
    pub fn spans(&self, other: &Self) -> bool {
        if self.is_factor() {
            other.columns.is_constant_within(self.cells())
        } else {
            self.numeric_variables == other.numeric_variables
                && self.cells().is_constant_in_groups(other.cells().codes())
        }
    }

    /// Whether this term is an interaction of `other` with further variables.
    pub fn is_interaction_of(&self, other: &Self) -> bool {
        (1..self.variables.len()).contains(&other.variables.len())
            && other.variables.iter().all(|variable| self.variables.contains(variable))
    }

    /// Whether fitting this term first would remove or redefine the effect of `other`.
    pub fn contains(&self, other: &Self) -> bool {
        self.is_interaction_of(other) || self.spans(other)
    }
}

/// Lists the terms of the formula, then the random factors that it does not name.
pub(super) fn list_terms(model: &PermanovaModel, sample_count: usize) -> Result<Vec<Term>, Error> {
    for factor in &model.random_factors {
        check_sample_count(sample_count, factor.groups.sample_count())?;
    }
    let formula = &model.formula;
    let resolve_predictor = |(index, predictor): (usize, &Predictor)| {
        model.get_factor(index).cloned().map_or_else(|| predictor.clone(), Predictor::Factor)
    };
    let predictors: Vec<_> = model.predictors.iter().enumerate().map(resolve_predictor).collect();
    let create_term = |(variables, columns): (&Vec<usize>, TermColumns)| Term {
        label: formula.format_label(variables),
        columns,
        variables: variables.clone(),
        numeric_variables: Vec::from_iter(
            variables.iter().copied().filter(|&index| model.get_factor(index).is_none()),
        ),
        is_random: variables.iter().any(|&index| model.is_random(index)),
        is_plots: false,
        is_tested: true,
        formula_index: 0,
    };
    let columns = build_term_columns(formula, &predictors, sample_count)?;
    let added_terms = (model.random_factors.iter())
        .filter(|factor| !formula.variables().contains(&factor.name))
        .map(|factor| Term::from_random_factor(&factor.name, factor.groups.clone()));
    Ok(formula.terms().iter().zip(columns).map(create_term).chain(added_terms).collect())
}

/// Adds the plots, and orders the terms so that each random term follows the terms that it spans
/// and precedes the others. Also returns the labels of the formula's random terms that have one
/// sample in each cell, which are the residual.
pub(super) fn order_terms(
    mut terms: Vec<Term>,
    plots: Option<&Groups>,
    plot_label: &str,
) -> (Vec<Term>, Vec<String>) {
    if let Some(plots) = plots {
        let plots = Term { is_plots: true, ..Term::from_random_factor(plot_label, plots.clone()) };
        for term in &mut terms {
            term.is_random |= term.is_factor() && term.spans(&plots) && plots.spans(term);
        }
        terms.push(plots);
    }
    terms.iter_mut().enumerate().for_each(|(index, term)| term.formula_index = index);
    let (mut random, mut fixed): (Vec<_>, Vec<_>) = terms.into_iter().partition(|t| t.is_random);
    let is_saturated = |term: &mut Term| term.cells().group_count() == term.cells().sample_count();
    let saturated = random.extract_if(.., is_saturated).filter(|term| term.is_tested);
    let saturated_labels = saturated.map(|term| term.label).collect();
    random.sort_by_key(|term| (!term.is_factor(), term.cells().group_count()));
    let mut ordered = Vec::new();
    for random_term in random {
        ordered.extend(fixed.extract_if(.., |term| random_term.spans(term)));
        ordered.push(random_term);
    }
    ordered.extend(fixed);
    (ordered, saturated_labels)
}
