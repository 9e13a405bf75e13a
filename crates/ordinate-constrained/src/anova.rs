//! The tests of an ordination: of the model, its terms, their margins and the axes.

use ndarray::s;
use ordinate_stats::Error;

use crate::hypothesis::Hypothesis;
use crate::{ErrorStratum, FittedModel, TermSelection, TermTest};

/// The tests of an ordination, as by vegan's `anova.cca`.
#[derive(Clone, Debug, PartialEq)]
pub struct Anova {
    /// The test of all constraints.
    pub model: TermTest,
    /// The index of each term that is not aliased, with its test after the terms before it.
    pub terms: Vec<(usize, TermTest)>,
    /// The same after all other terms, for each term that no interaction contains.
    pub margins: Vec<(usize, TermTest)>,
    /// The test of each axis after the axes before it (Legendre, Oksanen and ter Braak 2011); p
    /// values do not decrease. `None` if the terms are in different error strata.
    pub axes: Option<Vec<TermTest>>,
}

impl FittedModel<'_> {
    /// Tests the constraints of `selection` and its first `axis_count` axes, with one pass over
    /// the permutations for all tests.
    pub fn compute_anova(
        &self,
        selection: &TermSelection,
        axis_count: usize,
    ) -> Result<Anova, Error> {
        let (TermSelection { conditions, constraints }, terms) = (selection, &self.matrix.terms);
        let model = Hypothesis::from_selection(selection);
        let (mut sequential, mut marginal, mut axial) = (Vec::new(), Vec::new(), Vec::new());
        for (index, &term) in constraints.iter().enumerate() {
            let (earlier, later) = (&constraints[..index], &constraints[index + 1..]);
            let create = |preceding: &[&[usize]], following: &[usize]| Hypothesis {
                preceding: preceding.concat(),
                tested: vec![term],
                following: following.to_vec(),
                preceding_axes: None,
            };
            sequential.push(create(&[conditions, earlier], later));
            if !constraints.iter().any(|&other| terms[other].is_interaction_of(&terms[term])) {
                marginal.push(create(&[conditions, earlier, later], &[]));
            }
        }
        let plot_term_count = constraints.iter().filter(|&&term| self.is_plot_term(term)).count();
        let has_one_stratum = [0, constraints.len()].contains(&plot_term_count);
        let axes = self.compute_constrained_axes(selection)?;
        if has_one_stratum {
            let scores = &axes.vectors / &self.response.sqrt_weights;
            for index in 0..scores.nrows().min(axis_count) {
                let preceding_axes = Some(scores.slice(s![..index, ..]).to_owned());
                axial.push(Hypothesis { preceding_axes, ..model.clone() });
            }
        }
        let hypotheses = [&[model][..], &sequential, &marginal, &axial].concat();
        let mut tests = self.test_hypotheses(&hypotheses)?.into_iter();
        let model = tests.next().expect("a test for each hypothesis");
        let [terms, margins] = [sequential, marginal].map(|hypotheses| {
            let rows = hypotheses.iter().map(|hypothesis| hypothesis.tested[0]).zip(tests.by_ref());
            Vec::from_iter(rows.filter(|(_, test)| test.df > 0))
        });
        let mut max_p = 0.0;
        let finish_axis = |(index, mut test): (usize, TermTest)| {
            (test.df, test.inertia) =
                (1, self.response.convert_to_inertia(axes.eigenvalues[index]));
            if test.stratum == ErrorStratum::Residual {
                // vegan returns the degree of freedom of each earlier axis to the residual. A
                // constant factor of F does not change p.
                let ratio = (test.denominator_df + index) as f64 / test.denominator_df as f64;
                (test.f, test.denominator_df) =
                    (test.f.map(|f| f * ratio), test.denominator_df + index);
            }
            if let Some(p) = &mut test.outcome.p {
                max_p = p.max(max_p);
                *p = max_p;
            }
            test
        };
        let axis_tests = tests.enumerate().map(finish_axis).collect();
        Ok(Anova { model, terms, margins, axes: has_one_stratum.then_some(axis_tests) })
    }
}
