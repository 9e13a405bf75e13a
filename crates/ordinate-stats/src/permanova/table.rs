//! Sums of squares, expected mean squares and the denominators that follow from them.
//!
//! For a row with projector `H`, the expected mean square is the residual variance plus
//! `tr(H Z Zᵀ) / df` times the variance of each random term with columns `Z` (Hartley's synthesis,
//! under the unrestricted mixed model). This holds for unbalanced data and with covariates.

use ndarray::{Array2, Axis, s};
use ordinate_core::{Observer, TiledDissimilarities};
use serde::{Deserialize, Serialize};

use super::hypotheses::Hypothesis;
use super::model::By;
use super::terms::Term;
use crate::error::{ConstantInput, Error};
use crate::grouping::Groups;
use crate::linear_test::Gram;
use crate::model_matrix::{Basis, TermColumns};
use crate::pair_sums::compute_within_squares;
use crate::variation::Variation;

/// With fewer groups, a dense product is faster than gathering the pairs within groups.
pub(super) const MIN_GROUPS_FOR_PAIR_SUMS: usize = 4;

/// Coefficients of expected mean squares within this relative distance are equal.
const COEFFICIENT_TOLERANCE: f64 = 1e-8;

/// The combination of mean squares that has a row's expected mean square under the null hypothesis.
///
/// F is the row's mean square plus the terms with a negative coefficient, over the terms with a
/// positive one (Cochran 1951), so that neither side can be negative.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Denominator {
    /// Each coefficient with the label of its row, or `Residual`. The coefficients sum to 1.
    pub terms: Vec<(f64, String)>,
    /// The degrees of freedom of the positive terms; Satterthwaite's if there are several.
    pub df: f64,
}

impl Denominator {
    /// Formats the combination, as in `site` or `1.02*site - 0.02*Residual`.
    pub fn format_label(&self) -> String {
        let mut text = String::new();
        for (coefficient, label) in &self.terms {
            let magnitude = format!("{:.3}", coefficient.abs());
            let sign = if *coefficient < 0.0 { " - " } else { " + " };
            match magnitude.trim_end_matches('0').trim_end_matches('.') {
                "0" => {}
                "1" => text += &format!("{sign}{label}"),
                magnitude => text += &format!("{sign}{magnitude}*{label}"),
            }
        }
        text.trim_start_matches(" + ").trim_start().into()
    }
}

/// The analysis of variance without its tests.
pub(super) struct AnovaTable {
    /// The rows with at least one degree of freedom.
    pub rows: Vec<AnovaRow>,
    pub aliased_terms: Vec<String>,
    pub residual: Variation,
    pub total: Variation,
}

pub(super) struct AnovaRow {
    pub hypothesis: Hypothesis,
    pub variation: Variation,
    /// The coefficient of each term's variance in the expected mean square; zero for the other
    /// fixed terms.
    coefficients: Vec<f64>,
    pub denominator: Option<Denominator>,
    pub f: Option<f64>,
    pub component: Option<f64>,
}

/// An orthogonal projector as a signed sum of parts.
#[derive(Default)]
struct Projector<'a> {
    /// Projectors onto the means of cells.
    cells: Vec<(f64, &'a Groups)>,
    /// Projectors onto orthonormal rows.
    vectors: Vec<(f64, Array2<f64>)>,
}

impl<'a> Projector<'a> {
    /// Builds the projector onto what the `tested` terms add to the `preceding` ones. The finest
    /// random factor is absorbed, so that any number of plots or nested levels can be fitted.
    fn new(
        terms: &'a [Term],
        (preceding, tested): (&[usize], &[usize]),
        undivided: &'a Groups,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let find_absorbed = |indices: &[usize]| {
            let is_absorbable = |term: &&Term| {
                let is_large = term.cells().group_count() >= MIN_GROUPS_FOR_PAIR_SUMS;
                term.is_factor() && (term.is_random || (terms.len() == 1 && is_large))
            };
            let cells = indices.iter().map(|&i| &terms[i]).filter(is_absorbable).map(Term::cells);
            cells.max_by_key(|cells| cells.group_count()).unwrap_or(undivided)
        };
        let get_columns =
            |indices: &[usize]| Vec::from_iter(indices.iter().map(|&i| &terms[i].columns));
        let all = [preceding, tested].concat();
        let (reduced_cells, full_cells) = (find_absorbed(preceding), find_absorbed(&all));
        let mut reduced = Basis::within_blocks(reduced_cells);
        reduced.add_terms(get_columns(preceding), observer)?;
        if std::ptr::eq(reduced_cells, full_cells) {
            let added = reduced.add_terms(get_columns(tested), observer)?;
            let vectors = reduced.vectors().slice(s![added, ..]).to_owned();
            return Ok(Self { vectors: vec![(1.0, vectors)], ..Self::default() });
        }
        let mut full = Basis::within_blocks(full_cells);
        full.add_terms(get_columns(&all), observer)?;
        Ok(Self {
            cells: vec![(1.0, full_cells), (-1.0, reduced_cells)],
            vectors: vec![(1.0, full.vectors().to_owned()), (-1.0, reduced.vectors().to_owned())],
        })
    }

    fn compute_rank(&self) -> usize {
        let cells = self.cells.iter().map(|(sign, cells)| sign * cells.group_count() as f64);
        let vectors = self.vectors.iter().map(|(sign, rows)| sign * rows.nrows() as f64);
        cells.chain(vectors).sum::<f64>() as usize
    }

    /// Computes `tr(H Z Zᵀ)` for the columns `Z` of `term`.
    fn compute_trace(&self, term: &TermColumns) -> f64 {
        let sum_squared_totals = |cells: &Groups, get_weight: &dyn Fn(usize) -> f64| {
            let means = cells.compute_means(|i| term.values()[i] * get_weight(i));
            means.iter().zip(cells.sizes()).map(|(mean, &n)| (mean * n as f64).powi(2)).sum::<f64>()
        };
        let mut trace = 0.0;
        for (sign, cells) in &self.cells {
            let get_weight = |i: usize| (cells.sizes()[cells.codes()[i]] as f64).sqrt().recip();
            trace += sign * sum_squared_totals(&cells.cross_with(term.cells()), &get_weight);
        }
        for (sign, rows) in &self.vectors {
            for vector in rows.rows() {
                trace += sign * sum_squared_totals(term.cells(), &|i| vector[i]);
            }
        }
        trace
    }
}

/// Computes the signed parts of each projector's sum of squares, and the total sum of squares. One
/// pass serves all vectors, and one all cells.
fn compute_square_parts(
    dissimilarities: &TiledDissimilarities,
    projectors: &[Projector],
    observer: &dyn Observer,
) -> Result<(Vec<Vec<f64>>, f64), Error> {
    let mut vectors = Array2::zeros((0, dissimilarities.sample_count()));
    for (_, rows) in projectors.iter().flat_map(|projector| &projector.vectors) {
        vectors.append(Axis(0), rows.view()).expect("a value for each sample");
    }
    let columns = vectors.t().as_standard_layout().into_owned();
    let forms = Gram::Dissimilarities(dissimilarities).compute_forms(columns.view(), observer)?;
    let cells = projectors.iter().flat_map(|projector| &projector.cells).map(|part| part.1);
    let cells = Vec::from_iter(cells.filter(|cells| cells.group_count() > 1));
    let mut within_squares = compute_within_squares(dissimilarities, &cells, observer)?.into_iter();
    let total = dissimilarities.compute_sums(observer)?[1] / dissimilarities.sample_count() as f64;
    let mut forms = forms.into_iter();
    let collect_parts = |projector: &Projector| {
        let mut parts = Vec::new();
        for (sign, _) in projector.cells.iter().filter(|(_, cells)| cells.group_count() > 1) {
            parts.extend(within_squares.next().map(|within| sign * (total - within)));
        }
        for (sign, rows) in &projector.vectors {
            parts.extend(forms.by_ref().take(rows.nrows()).map(|form| sign * form));
        }
        parts
    };
    Ok((projectors.iter().map(collect_parts).collect(), total))
}

impl AnovaTable {
    pub fn new(
        dissimilarities: &TiledDissimilarities,
        terms: &[Term],
        (hypotheses, by): (Vec<Hypothesis>, By),
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let sample_count = dissimilarities.sample_count();
        if terms.iter().any(|term| term.cells().group_count() == sample_count) {
            return Err(Error::NoReplication);
        }
        let undivided = Groups::undivided(sample_count);
        let mut projectors = Vec::new();
        // Marginal rows do not sum to the model, which then needs a projector of its own.
        if by == By::Margin {
            let all = Vec::from_iter(0..terms.len());
            projectors.push(Projector::new(terms, (&[], &all), &undivided, observer)?);
        }
        let first_row = projectors.len();
        for Hypothesis { preceding, tested, .. } in &hypotheses {
            let tested = Vec::from_iter(tested.clone());
            projectors.push(Projector::new(terms, (preceding, &tested), &undivided, observer)?);
        }
        let (parts, total) = compute_square_parts(dissimilarities, &projectors, observer)?;
        if total == 0.0 {
            return Err(Error::NoVariation(ConstantInput::Samples));
        }
        let model_count = if by == By::Margin { 1 } else { projectors.len() };
        let model_df: usize = projectors[..model_count].iter().map(Projector::compute_rank).sum();
        let model_squares: f64 = parts[..model_count].iter().flatten().sum();
        let (mut rows, mut aliased_terms) = (Vec::new(), Vec::new());
        for (hypothesis, index) in hypotheses.into_iter().zip(first_row..) {
            let df = projectors[index].compute_rank();
            if df == 0 {
                aliased_terms
                    .extend(terms[hypothesis.tested.start].is_tested.then_some(hypothesis.label));
                continue;
            }
            let compute_coefficient = |(term_index, term): (usize, &Term)| match term.is_random
                || hypothesis.tested == (term_index..term_index + 1)
            {
                true => projectors[index].compute_trace(&term.columns) / df as f64,
                false => 0.0,
            };
            rows.push(AnovaRow {
                variation: Variation::from_rounded(df, parts[index].iter().sum(), total),
                coefficients: terms.iter().enumerate().map(compute_coefficient).collect(),
                hypothesis,
                denominator: None,
                f: None,
                component: None,
            });
        }
        if !rows.iter().any(|row| terms[row.hypothesis.tested.start].is_tested) {
            return Err(Error::NoEstimableTerm);
        } else if model_df + 1 >= sample_count {
            return Err(Error::NoReplication);
        }
        let residual =
            Variation::from_rounded(sample_count - 1 - model_df, total - model_squares, total);
        let total = Variation { df: sample_count - 1, sum_of_squares: total };
        let mut table = Self { rows, aliased_terms, residual, total };
        (0..table.rows.len()).for_each(|index| table.compute_ratio(index, terms));
        Ok(table)
    }

    /// Solves for the coefficients of the random rows after `row_index` that match its expected mean
    /// square without its own component. The system is triangular. Returns `None` if the variance of
    /// an aliased random term remains.
    fn solve_denominator(&self, row_index: usize, terms: &[Term]) -> Option<Vec<(f64, &AnovaRow)>> {
        let row = &self.rows[row_index];
        let mut remainders = row.coefficients.clone();
        remainders[row.hypothesis.tested.clone()].fill(0.0);
        let is_zero = |remainder: f64, term_index: usize| {
            let columns = &terms[term_index].columns;
            let squares: f64 = columns.values().iter().map(|value| value * value).sum();
            remainder.abs()
                <= COEFFICIENT_TOLERANCE * squares / columns.cells().group_count() as f64
        };
        let mut combination = Vec::new();
        for other in &self.rows[row_index + 1..] {
            let term_index = other.hypothesis.tested.start;
            if terms[term_index].is_random && !is_zero(remainders[term_index], term_index) {
                let weight = remainders[term_index] / other.coefficients[term_index];
                remainders.iter_mut().zip(&other.coefficients).for_each(|(x, c)| *x -= weight * c);
                let is_integer = (weight - weight.round()).abs() <= COEFFICIENT_TOLERANCE;
                combination.push((if is_integer { weight.round() } else { weight }, other));
            }
        }
        remainders.iter().enumerate().all(|(index, &x)| is_zero(x, index)).then_some(combination)
    }

    fn compute_ratio(&mut self, row_index: usize, terms: &[Term]) {
        let Some(combination) = self.solve_denominator(row_index, terms) else { return };
        let mut parts: Vec<(f64, &str, Variation)> = (combination.iter())
            .map(|&(weight, row)| (weight, row.hypothesis.label.as_str(), row.variation))
            .collect();
        let residual_weight = 1.0 - parts.iter().map(|part| part.0).sum::<f64>();
        if residual_weight.abs() > COEFFICIENT_TOLERANCE {
            parts.push((residual_weight, "Residual", self.residual));
        }
        let mean_square = self.rows[row_index].variation.mean_square();
        let (mut numerator, mut positive) = (mean_square, Vec::new());
        for &(weight, _, variation) in &parts {
            match weight > 0.0 {
                true => positive.push((weight * variation.mean_square(), variation.df as f64)),
                false => numerator -= weight * variation.mean_square(),
            }
        }
        let error: f64 = positive.iter().map(|part| part.0).sum();
        let df = match positive[..] {
            [(_, df), ..] if positive.len() == 1 || error == 0.0 => df,
            _ => error * error / positive.iter().map(|(x, df)| x * x / df).sum::<f64>(),
        };
        let labels = parts.iter().map(|&(weight, label, _)| (weight, label.into())).collect();
        let row = &mut self.rows[row_index];
        row.denominator = Some(Denominator { terms: labels, df });
        row.f = Some(numerator / error).filter(|f| !f.is_nan());
        row.component = (row.hypothesis.tested.len() == 1)
            .then(|| (numerator - error) / row.coefficients[row.hypothesis.tested.start]);
    }

    /// Returns the estimated variance of a random term, or zero if it is negative or undefined.
    pub fn get_variance(&self, term_index: usize) -> f64 {
        let row = self.rows.iter().find(|row| row.hypothesis.tested.start == term_index);
        row.and_then(|row| row.component).map_or(0.0, |variance| variance.max(0.0))
    }
}
