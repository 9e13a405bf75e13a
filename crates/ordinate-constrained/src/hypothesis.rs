//! Hypotheses about terms, and the choice of the units that are permuted to test each.

use ndarray::Array2;
use ordinate_stats::model_matrix::{ModelPermutations, TermColumns};
use ordinate_stats::{Error, TestOutcome, Unit, Untestable, check_cancelled};

use crate::gram::Gram;
use crate::permutation::{Method, PermutationTest};
use crate::projection::Projection;
use crate::subspace::Subspaces;
use crate::{FittedModel, TermSelection};

/// The hypothesis that some terms have no effect beyond others. Terms are referred to by index.
#[derive(Clone, Default)]
pub(crate) struct Hypothesis {
    pub preceding: Vec<usize>,
    pub tested: Vec<usize>,
    /// The other terms of the model, which are removed from the residual.
    pub following: Vec<usize>,
    /// In the test of an axis, the scores of the earlier axes, one in each row.
    pub preceding_axes: Option<Array2<f64>>,
}

impl Hypothesis {
    pub fn from_selection(selection: &TermSelection) -> Self {
        let TermSelection { conditions, constraints } = selection.clone();
        Self { preceding: conditions, tested: constraints, ..Self::default() }
    }
}

/// The variation over which terms are tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorStratum {
    /// The residual of the ordination.
    Residual,
    /// The residual between plots.
    BetweenPlots,
    /// The residual within plots.
    WithinPlots,
    /// Both, in separate tests. p is twice the smaller of the two, and F is that test's.
    BetweenAndWithinPlots,
}

/// The test of one or more terms, or of an axis.
#[derive(Clone, Debug, PartialEq)]
pub struct TermTest {
    /// The degrees of freedom.
    pub df: usize,
    /// The inertia.
    pub inertia: f64,
    /// The pseudo-F ratio, unless it is undefined.
    pub f: Option<f64>,
    /// The denominator of `f`.
    pub stratum: ErrorStratum,
    /// The degrees of freedom of the denominator.
    pub denominator_df: usize,
    /// The p value.
    pub outcome: TestOutcome,
}

/// The part of a test that depends on its error stratum.
#[derive(Clone)]
pub(crate) struct StratumTest {
    pub f: f64,
    pub denominator_df: usize,
    pub outcome: TestOutcome,
}

impl StratumTest {
    pub fn new(subspaces: &Subspaces, outcome: TestOutcome) -> Self {
        Self { f: subspaces.compute_f(), denominator_df: subspaces.residual_df, outcome }
    }

    /// Combines the tests of two strata by Bonferroni's inequality. If a stratum has degrees of
    /// freedom but no p value, there is no test of both.
    fn combine(self, other: Self) -> Self {
        let (Some(own_p), Some(other_p)) = (self.outcome.p, other.outcome.p) else {
            let get_priority = |test: &Self| match test.outcome.untestable {
                Some(Untestable::Confounded) => 0,
                None => 1,
                Some(_) => 2,
            };
            return std::cmp::max_by_key(self, other, get_priority);
        };
        let min_p = self.outcome.min_p.zip(other.outcome.min_p).map(|(a, b)| a.min(b));
        let mut combined = if own_p <= other_p { self } else { other };
        combined.outcome.p = Some((2.0 * own_p.min(other_p)).min(1.0));
        combined.outcome.min_p = min_p.map(|p| (2.0 * p).min(1.0));
        combined
    }
}

/// The observations of one error stratum, and their permutations.
pub(crate) struct StratumData<'a> {
    pub gram: &'a Gram<'a>,
    pub projection: &'a Projection,
    pub method: Method,
    pub permutations: ModelPermutations<'a>,
    pub unit: Unit,
}

impl FittedModel<'_> {
    /// Whether a term is constant within plots, and so is tested between them.
    pub(crate) fn is_plot_term(&self, term: usize) -> bool {
        self.design
            .plots()
            .is_some_and(|plots| self.matrix.terms[term].cells.is_constant_within(plots))
    }

    pub(crate) fn collect_cells(&self, terms: &[usize]) -> Vec<&TermColumns> {
        terms.iter().map(|&term| &self.matrix.terms[term].cells).collect()
    }

    /// Tests each hypothesis in the error strata of its terms.
    pub(crate) fn test_hypotheses(
        &self,
        hypotheses: &[Hypothesis],
    ) -> Result<Vec<TermTest>, Error> {
        let (mut between, mut within, mut rows) = (Vec::new(), Vec::new(), Vec::new());
        for hypothesis in hypotheses {
            check_cancelled(self.observer)?;
            let fit = Subspaces::new(&self.projection, hypothesis)?;
            let (plot_terms, sample_terms): (Vec<_>, Vec<_>) =
                hypothesis.tested.iter().partition(|&&term| self.is_plot_term(term));
            let stratum =
                match (self.design.plots(), plot_terms.is_empty(), sample_terms.is_empty()) {
                    (None, ..) => ErrorStratum::Residual,
                    (_, true, _) => ErrorStratum::WithinPlots,
                    (_, _, true) => ErrorStratum::BetweenPlots,
                    _ => ErrorStratum::BetweenAndWithinPlots,
                };
            let has_parts =
                [&plot_terms, &sample_terms].map(|terms| fit.df > 0 && !terms.is_empty());
            if has_parts[0] {
                let following = [&sample_terms[..], &hypothesis.following].concat();
                between.push(Hypothesis { tested: plot_terms, following, ..hypothesis.clone() });
            }
            within.extend(
                has_parts[1].then(|| Hypothesis { tested: sample_terms, ..hypothesis.clone() }),
            );
            rows.push((fit, stratum, has_parts));
        }
        let mut between = self.test_between_plots(&between)?.into_iter();
        let mut within = self.test_within_blocks(&within)?.into_iter();
        let build_row = |(fit, stratum, [has_between, has_within]): (Subspaces, _, [bool; 2])| {
            let parts = [has_between.then(|| between.next()), has_within.then(|| within.next())];
            let test = parts.into_iter().flatten().flatten().reduce(StratumTest::combine);
            let mut test =
                test.unwrap_or_else(|| StratumTest::new(&fit, Untestable::Confounded.into()));
            if stratum == ErrorStratum::Residual {
                // Strata restrict the permutations, but F is reported without them, as in vegan.
                test = StratumTest::new(&fit, test.outcome);
            }
            let StratumTest { f, denominator_df, outcome } = test;
            let inertia = self.response.convert_to_inertia(fit.sum_of_squares);
            TermTest {
                df: fit.df,
                inertia,
                f: (!f.is_nan()).then_some(f),
                stratum,
                denominator_df,
                outcome,
            }
        };
        Ok(rows.into_iter().map(build_row).collect())
    }

    fn test_within_blocks(&self, hypotheses: &[Hypothesis]) -> Result<Vec<StratumTest>, Error> {
        if hypotheses.is_empty() {
            return Ok(Vec::new());
        }
        let data = StratumData {
            gram: self.get_permutation_gram()?,
            projection: self.get_block_projection()?,
            method: self.permutation_method(),
            permutations: self.design.permute_samples(),
            unit: Unit::Samples,
        };
        self.test_in_stratum(&data, hypotheses)
    }

    /// Tests `hypotheses` with one pass over the permutations of `data`.
    pub(crate) fn test_in_stratum(
        &self,
        data: &StratumData,
        hypotheses: &[Hypothesis],
    ) -> Result<Vec<StratumTest>, Error> {
        let fits = hypotheses.iter().map(|hypothesis| {
            check_cancelled(self.observer)?;
            Subspaces::new(data.projection, hypothesis)
        });
        let fits = fits.collect::<Result<Vec<_>, _>>()?;
        let mut outcomes = vec![TestOutcome::default(); fits.len()];
        let (mut indices, mut arrangement_counts) = (Vec::new(), Vec::new());
        for (index, (hypothesis, fit)) in hypotheses.iter().zip(&fits).enumerate() {
            let cells = self.collect_cells(&hypothesis.tested);
            outcomes[index] = match self.design.check_permutable(&cells) {
                Err(reason) => reason,
                _ if fit.df == 0 => Untestable::Confounded,
                _ if fit.residual_df == 0 => Untestable::NoReplication { unit: data.unit.clone() },
                _ => {
                    indices.push(index);
                    arrangement_counts.push(data.permutations.count_arrangements(&cells));
                    continue;
                }
            }
            .into();
        }
        if !indices.is_empty() {
            let testable = Vec::from_iter(indices.iter().map(|&index| &fits[index]));
            let test = PermutationTest::new(data.gram, data.projection, data.method, &testable);
            let results = test.run(&data.permutations, &arrangement_counts, self.observer)?;
            indices.into_iter().zip(results).for_each(|(index, outcome)| outcomes[index] = outcome);
        }
        Ok(fits.iter().zip(outcomes).map(|(fit, outcome)| StratumTest::new(fit, outcome)).collect())
    }
}
