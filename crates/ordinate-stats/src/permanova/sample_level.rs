//! Tests of the rows whose exchangeable units are the samples.

use ndarray::{Axis, s};
use ordinate_core::{Observer, TiledDissimilarities};

use super::table::{AnovaRow, AnovaTable, MIN_GROUPS_FOR_PAIR_SUMS};
use super::terms::Term;
use crate::design::{Permutations, Scheme, TestOutcome, Unit, Untestable, ValidatedDesign};
use crate::error::Error;
use crate::grouping::Groups;
use crate::linear_test::{Gram, ResidualTest, TestedTerm};
use crate::model_matrix::Basis;
use crate::pair_sums::compute_within_squares;
use crate::permuted_sums::{PairWeights, Permuted, sum_permuted_pairs};
use crate::variation::{Variation, compute_f_ratio};

/// A fitted model whose rows are to be tested.
#[derive(Clone, Copy)]
pub(super) struct FittedModel<'a> {
    pub dissimilarities: &'a TiledDissimilarities<'a>,
    pub terms: &'a [Term],
    pub table: &'a AnovaTable,
    pub design: &'a ValidatedDesign<'a>,
    pub observer: &'a dyn Observer,
}

impl FittedModel<'_> {
    /// Returns the blocks of the samples, with their description: the cells of `block_term`, within
    /// the strata if `uses_strata`.
    pub fn build_blocks(
        &self,
        block_term: Option<usize>,
        uses_strata: bool,
    ) -> (Groups, Vec<Unit>) {
        let strata = &self.design.strata;
        let term = block_term.map(|index| &self.terms[index]);
        let mut units = Vec::from_iter(term.map(Term::to_unit));
        let mut blocks =
            term.map_or_else(|| Groups::undivided(strata.sample_count()), |t| t.cells().clone());
        if uses_strata && !blocks.is_constant_in_groups(strata.codes()) {
            blocks = blocks.cross_with(strata);
            units.push(Unit::Strata);
        }
        (blocks, units)
    }

    /// Tests `rows` with shared permutations of the samples within the cells of `block_term`.
    pub fn test_sample_rows(
        &self,
        rows: &[&AnovaRow],
        block_term: Option<usize>,
    ) -> Result<Vec<TestOutcome>, Error> {
        let Self { dissimilarities, terms, table, observer, .. } = *self;
        let (blocks, block_units) = self.build_blocks(block_term, true);
        let sample_count = blocks.sample_count();
        // The test of a whole model is exact without fitting the strata, and is then vegan's.
        let is_whole_model = rows[0].hypothesis.tested.len() == terms.len();
        let absorbed =
            if is_whole_model { Groups::undivided(sample_count) } else { blocks.clone() };
        let total = match absorbed.group_count() {
            1 => table.total,
            block_count => Variation {
                df: sample_count - block_count,
                sum_of_squares: compute_within_squares(dissimilarities, &[&absorbed], observer)?[0],
            },
        };
        let scheme = Scheme::exact(Unit::Samples, block_units);
        let permutations = Permutations::new(blocks.clone(), scheme, self.design.source);
        let count_arrangements =
            |row: &AnovaRow| row.hypothesis.encode_values(terms).count_arrangements(&blocks);
        if let [row] = rows
            && let Some(cells) = self.find_only_factor(row, &absorbed)
        {
            let arrangement_count = count_arrangements(row);
            return Ok(vec![self.test_factor(cells, total, arrangement_count, &permutations)?]);
        }

        let mut basis = Basis::within_blocks(&absorbed);
        let ranges = terms.iter().map(|term| basis.add_terms([&term.columns], observer));
        let ranges = ranges.collect::<Result<Vec<_>, _>>()?;
        if basis.rank() >= sample_count {
            let outcome = Untestable::NoReplication { unit: Unit::Samples }.into();
            return Ok(vec![outcome; rows.len()]);
        }
        let mut vectors = basis.vectors().to_owned();
        let (mut tested_terms, mut is_estimable) = (Vec::new(), Vec::new());
        for row in rows {
            let tested = row.hypothesis.tested.clone();
            let conditioning = row.hypothesis.list_conditioning_terms(terms);
            let mut range = ranges[tested.start].start..ranges[tested.end - 1].end;
            if !conditioning.iter().copied().eq(0..tested.start) {
                let mut basis = Basis::within_blocks(&absorbed);
                basis.add_terms(conditioning.iter().map(|&i| &terms[i].columns), observer)?;
                let added = basis.add_terms(terms[tested].iter().map(|t| &t.columns), observer)?;
                range = vectors.nrows()..vectors.nrows() + added.len();
                let added = basis.vectors().slice_move(s![added, ..]);
                vectors.append(Axis(0), added).expect("a value for each sample");
            }
            is_estimable.push(!range.is_empty());
            tested_terms.extend((!range.is_empty()).then(|| TestedTerm {
                vectors: range,
                arrangement_count: count_arrangements(row),
                observed_f: row.f.filter(|_| is_whole_model),
            }));
        }
        let test = ResidualTest {
            gram: Gram::Dissimilarities(dissimilarities),
            vectors: vectors.view(),
            model_df: basis.vectors().nrows(),
            cells: terms.iter().try_fold(absorbed, |cells, term| {
                term.is_factor().then(|| cells.cross_with(term.cells()))
            }),
            total,
            terms: tested_terms,
        };
        let outcomes = if test.terms.is_empty() {
            Vec::new()
        } else {
            test.test_terms(permutations, observer)?
        };
        let mut outcomes = outcomes.into_iter();
        let take_outcome = |is_estimable: bool| {
            let outcome = if is_estimable { outcomes.next() } else { None };
            outcome.unwrap_or(Untestable::Confounded.into())
        };
        Ok(is_estimable.into_iter().map(take_outcome).collect())
    }

    /// Returns the cells of `row` if it is one large factor that is nested in the `absorbed` blocks,
    /// and no other term varies within them.
    fn find_only_factor(&self, row: &AnovaRow, absorbed: &Groups) -> Option<&Groups> {
        let tested = &row.hypothesis.tested;
        let [term] = &self.terms[tested.clone()] else { return None };
        let mut others = self.terms.iter().enumerate().filter(|(i, _)| !tested.contains(i));
        let is_only_factor = term.is_factor()
            && term.cells().group_count() + 1 >= absorbed.group_count() + MIN_GROUPS_FOR_PAIR_SUMS
            && term.cells().is_constant_in_groups(absorbed.codes())
            && others.all(|(_, other)| other.columns.is_constant_within(absorbed));
        is_only_factor.then(|| term.cells())
    }

    /// Tests a factor from the pairs within its cells, which partition `total`.
    fn test_factor(
        &self,
        cells: &Groups,
        total: Variation,
        arrangement_count: f64,
        permutations: &Permutations,
    ) -> Result<TestOutcome, Error> {
        let residual = self.table.residual;
        let compute_f = |within: f64| {
            let between = (total.df - residual.df, total.sum_of_squares - within);
            compute_f_ratio(between, (residual.df, within), total.sum_of_squares)
        };
        let weights = Vec::from_iter(cells.sizes().iter().map(|&size| 1.0 / size as f64));
        let squares = sum_permuted_pairs(
            (self.dissimilarities, |d| d * d),
            (cells, PairWeights::Within(&weights)),
            (permutations, Permuted::Samples),
            self.observer,
        )?;
        let observed = (compute_f(residual.sum_of_squares), arrangement_count);
        Ok(permutations.build_test(observed, squares.into_iter().map(compute_f).collect()).outcome)
    }
}
