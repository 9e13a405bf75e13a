//! Forward selection with the double stopping rule of Blanchet, Legendre and Borcard (2008).

use ordinate_stats::Error;
use serde::{Deserialize, Serialize};

use crate::hypothesis::Hypothesis;
use crate::subspace::Subspaces;
use crate::{FittedModel, TermSelection, TermTest};

/// Adjusted R² within this distance are equal.
const TIE_TOLERANCE: f64 = 1e-12;

/// Why forward selection stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    /// The model of all candidates is not significant, so selection did not start.
    GlobalTest,
    /// The best candidate is not significant.
    Significance,
    /// The best candidate would raise adjusted R² above that of all candidates.
    GlobalAdjustedR2,
    /// No candidate raises adjusted R².
    NoImprovement,
    /// No candidate remains.
    NoCandidates,
}

/// The best candidate of one step.
#[derive(Clone, Debug, PartialEq)]
pub struct SelectionStep {
    /// The index of the term.
    pub term: usize,
    /// The adjusted R² of the model with it.
    pub adjusted_r_squared: f64,
    /// Its test after the terms selected before it.
    pub test: TermTest,
}

/// The result of forward selection.
#[derive(Clone, Debug, PartialEq)]
pub struct ForwardSelection {
    /// The test of all candidates together.
    pub global_test: TermTest,
    /// The adjusted R² of all candidates.
    pub global_adjusted_r_squared: f64,
    /// The selected terms in order, followed by the candidate that was rejected, if any.
    pub steps: Vec<SelectionStep>,
    /// The conditions and the selected terms.
    pub selection: TermSelection,
    /// Why selection stopped.
    pub stop_reason: StopReason,
}

impl FittedModel<'_> {
    /// Selects among the constraints of `candidates` at level `alpha`, as vegan's `ordiR2step`
    /// does after a significant global test. An interaction is a candidate once its margins are in.
    pub fn select_forward(
        &self,
        candidates: &TermSelection,
        alpha: f64,
    ) -> Result<ForwardSelection, Error> {
        let is_significant = |test: &TermTest| test.outcome.p.is_some_and(|p| p <= alpha);
        let global_test =
            self.test_hypotheses(&[Hypothesis::from_selection(candidates)])?.remove(0);
        let global_adjusted_r_squared = self.compute_r_squared(candidates)?.1;
        let mut selection = TermSelection { constraints: Vec::new(), ..candidates.clone() };
        let mut steps: Vec<SelectionStep> = Vec::new();
        let mut stop_reason = (!is_significant(&global_test)).then_some(StopReason::GlobalTest);
        while stop_reason.is_none() {
            let Some(step) = self.find_best_candidate(&selection, &candidates.constraints)? else {
                break;
            };
            let previous = steps.last().map_or(0.0, |step| step.adjusted_r_squared);
            if step.adjusted_r_squared <= previous {
                stop_reason = Some(StopReason::NoImprovement);
            } else if !is_significant(&step.test) {
                stop_reason = Some(StopReason::Significance);
            } else if step.adjusted_r_squared > global_adjusted_r_squared + TIE_TOLERANCE {
                stop_reason = Some(StopReason::GlobalAdjustedR2);
            } else {
                selection.constraints.push(step.term);
            }
            steps.push(step);
        }
        let stop_reason = stop_reason.unwrap_or(StopReason::NoCandidates);
        Ok(ForwardSelection {
            global_test,
            global_adjusted_r_squared,
            steps,
            selection,
            stop_reason,
        })
    }

    fn find_best_candidate(
        &self,
        selection: &TermSelection,
        candidates: &[usize],
    ) -> Result<Option<SelectionStep>, Error> {
        let terms = &self.matrix.terms;
        let remaining = Vec::from_iter(
            candidates.iter().copied().filter(|term| !selection.constraints.contains(term)),
        );
        let preceding = [&selection.conditions[..], &selection.constraints].concat();
        let (mut hypotheses, mut models) = (Vec::new(), Vec::new());
        for &term in &remaining {
            ordinate_stats::check_cancelled(self.observer)?;
            let hypothesis = Hypothesis {
                preceding: preceding.clone(),
                tested: vec![term],
                ..Hypothesis::default()
            };
            let has_margins =
                !remaining.iter().any(|&other| terms[term].is_interaction_of(&terms[other]));
            if has_margins && Subspaces::new(&self.projection, &hypothesis)?.df > 0 {
                let constraints = [&selection.constraints[..], &[term]].concat();
                models.push(TermSelection { constraints, ..selection.clone() });
                hypotheses.push(hypothesis);
            }
        }
        let fits = hypotheses.into_iter().zip(self.compute_all_r_squared(&models)?);
        let best =
            fits.reduce(|best, next| if next.1.1 > best.1.1 + TIE_TOLERANCE { next } else { best });
        let Some((hypothesis, (_, adjusted_r_squared))) = best else { return Ok(None) };
        let term = hypothesis.tested[0];
        let test = self.test_hypotheses(&[hypothesis])?.remove(0);
        Ok(Some(SelectionStep { term, adjusted_r_squared, test }))
    }
}
