//! The complete analysis: the table and the test of each row.

use std::collections::BTreeMap;

use ordinate_core::{Observer, TiledDissimilarities};

use super::hypotheses::list_hypotheses;
use super::model::{By, PermanovaModel};
use super::sample_level::FittedModel;
use super::table::{AnovaRow, AnovaTable, Denominator};
use super::terms::{Term, list_terms, order_terms};
use crate::design::{PermutationDesign, TestOutcome, Unit, Untestable, ValidatedDesign};
use crate::error::{Error, check_min_samples};
use crate::variation::Variation;

/// One row of a PERMANOVA table.
#[derive(Clone, Debug, PartialEq)]
pub struct PermanovaRow {
    /// The term.
    pub label: String,
    /// Its sum of squares.
    pub variation: Variation,
    /// Its fraction of the total sum of squares.
    pub r_squared: f64,
    /// The pseudo-F ratio, unless there is no denominator or both mean squares are zero. It is
    /// infinite for a perfect fit.
    pub f: Option<f64>,
    /// The test.
    pub outcome: TestOutcome,
    /// The denominator of `f`, unless the design has none.
    pub denominator: Option<Denominator>,
    /// The estimated component of variation, in squared dissimilarity units; it may be negative.
    /// `None` without a denominator, and for a row of several terms.
    pub component: Option<f64>,
    /// Whether the term is random.
    pub is_random: bool,
}

/// A PERMANOVA table. For fixed terms, its sums of squares and F are those of vegan's `adonis2`.
#[derive(Clone, Debug, PartialEq)]
pub struct Permanova {
    /// The rows in fitting order. Except for marginal tests, they sum with `residual` to `total`.
    pub rows: Vec<PermanovaRow>,
    /// The formula's terms that have no row, being aliased with other terms or with the residual.
    pub aliased_terms: Vec<String>,
    /// The residual, whose mean square is its component of variation.
    pub residual: Variation,
    /// The total.
    pub total: Variation,
}

/// Partitions the squared dissimilarities among the terms of a model, and tests each over the
/// denominator of its expected mean square by permuting the units of that denominator.
///
/// ```
/// use ordinate_core::{Silent, Triangle};
/// use ordinate_stats::{Formula, Groups, PermanovaModel, PermutationDesign, Predictor};
///
/// // Two habitats of four plots, each sampled in three seasons.
/// let y = Vec::from_iter((0..24).map(|i| f64::from(i / 12 * 9 + i / 3 % 3 + i * i % 5)));
/// let habitat = Predictor::Factor(Groups::from_fn(24, |i| i / 12));
/// let season = Predictor::Factor(Groups::from_fn(24, |i| i % 3));
/// let model = PermanovaModel::new(Formula::parse("habitat * season")?, vec![habitat, season]);
/// let plots = Some(Vec::from_iter((0..24).map(|i| i / 3)));
/// let design = PermutationDesign { plots, ..PermutationDesign::free(999, 1) };
/// let distances = Triangle::from_fn(24, |i, j| (y[i] - y[j]).abs());
/// let table = ordinate_stats::compute_permanova(&distances, &model, &design, &Silent)?;
/// assert_eq!(table.rows[0].denominator.as_ref().unwrap().format_label(), "Plots");
/// assert_eq!(table.rows[0].outcome.arrangement_count, Some(35.0));
/// # Ok::<(), ordinate_stats::Error>(())
/// ```
pub fn compute_permanova<'a>(
    dissimilarities: impl Into<TiledDissimilarities<'a>>,
    model: &PermanovaModel,
    design: &PermutationDesign,
    observer: &dyn Observer,
) -> Result<Permanova, Error> {
    let dissimilarities = &dissimilarities.into();
    let terms = list_terms(model, dissimilarities.sample_count())?;
    analyse_terms(dissimilarities, terms, (model.by, &model.plot_label), design, observer)
}

pub(super) fn analyse_terms(
    dissimilarities: &TiledDissimilarities,
    terms: Vec<Term>,
    (by, plot_label): (By, &str),
    design: &PermutationDesign,
    observer: &dyn Observer,
) -> Result<Permanova, Error> {
    check_min_samples(dissimilarities.sample_count(), 3)?;
    let design = &ValidatedDesign::new(design, dissimilarities.sample_count())?;
    let (terms, saturated_terms) = order_terms(terms, design.plots.as_ref(), plot_label);
    if terms.iter().all(|term| !term.is_tested) {
        return Err(Error::NoReplication);
    }
    let table =
        AnovaTable::new(dissimilarities, &terms, (list_hypotheses(&terms, by), by), observer)?;
    let outcomes =
        test_rows(FittedModel { dissimilarities, terms: &terms, table: &table, design, observer })?;
    let AnovaTable { rows, aliased_terms, residual, total } = table;
    let build_row = |(row, outcome): (AnovaRow, TestOutcome)| PermanovaRow {
        is_random: terms[row.hypothesis.tested.start].is_random,
        label: row.hypothesis.label,
        variation: row.variation,
        r_squared: row.variation.sum_of_squares / total.sum_of_squares,
        f: row.f,
        outcome,
        denominator: row.denominator,
        component: row.component,
    };
    let rows = rows.into_iter().zip(outcomes).map(build_row).collect();
    Ok(Permanova {
        rows,
        aliased_terms: [aliased_terms, saturated_terms].concat(),
        residual,
        total,
    })
}

fn test_rows(model: FittedModel) -> Result<Vec<TestOutcome>, Error> {
    let FittedModel { terms, table, design, .. } = model;
    let mut outcomes = vec![TestOutcome::default(); table.rows.len()];
    let mut rows_by_block_term = BTreeMap::<Option<usize>, Vec<usize>>::new();
    for (index, row) in table.rows.iter().enumerate() {
        let unit_terms = row.hypothesis.find_unit_terms(terms);
        if !terms[row.hypothesis.tested.start].is_tested {
            outcomes[index] = Untestable::NotInFormula.into();
        } else if let Err(reason) = design.check_permutable(&row.hypothesis.encode_values(terms)) {
            outcomes[index] = reason.into();
        } else if row.denominator.is_none() {
            let unit = unit_terms.first().map_or(Unit::Samples, |&term| terms[term].to_unit());
            outcomes[index] = Untestable::NoReplication { unit }.into();
        } else if row.f.is_none() {
            outcomes[index] = Untestable::NoVariation.into();
        } else if unit_terms.is_empty() {
            let block_term = row.hypothesis.find_block_term(terms, None);
            rows_by_block_term.entry(block_term).or_default().push(index);
        } else {
            outcomes[index] = model.test_unit_row(row, &unit_terms)?;
        }
    }
    for (block_term, indices) in rows_by_block_term {
        let rows: Vec<_> = indices.iter().map(|&index| &table.rows[index]).collect();
        for (index, outcome) in indices.into_iter().zip(model.test_sample_rows(&rows, block_term)?)
        {
            outcomes[index] = outcome;
        }
    }
    Ok(outcomes)
}
