//! Selection of the formula and the kernels for a table and an index.

use std::collections::HashMap;
use std::f64::consts::LN_2;
use std::ops::Range;

use fearless_simd::Level;
use ordinate_core::{Dissimilarities, Observer, Silent, Table};

use crate::formula::{self, Formula, OverlapFormula, RichnessFormula};
use crate::kernel::terms::{self, AbsoluteDifference, Difference, SquaredDifference};
use crate::kernel::{Kernel, Tile};
use crate::optspace::{check_dimensions, complete_log_ratios};
use crate::richness::FormulaCache;
use crate::summary::{
    Summary, compute_count_unit, has_missing, has_zero_or_missing, is_binary, map_cells,
    map_cells_and_zeros,
};
use crate::transform::{apply_chi_square, transform_rows};
use crate::validation::{
    check_cancelled, check_complete, check_dense_size, check_integers, check_magnitude,
    check_no_zeros, check_non_negative, find_cell,
};
use crate::whiten::whiten_table;
use crate::{Distance, Error, Index, InputDomain, Margin, Operation, Step, ZeroHandling};

/// The dissimilarities of a table's samples, computed on demand.
#[derive(Debug)]
pub struct DissimilarityEvaluator {
    formula: Formula,
    /// The kernel of the values, followed by any auxiliary kernel of the formula.
    kernels: Vec<Kernel>,
    cache: FormulaCache,
    pub(crate) level: Level,
}

impl Distance {
    /// Validates `table` for the index and builds the kernels.
    pub fn prepare(&self, table: &Table) -> Result<DissimilarityEvaluator, Error> {
        self.prepare_with_reference(table, table.sample_count(), &Silent)
    }

    /// Like [`Self::prepare`], with cancellation. Whole-table statistics (ranges, column totals,
    /// covariances) come from the first `reference_count` samples, so appended samples do not
    /// change the dissimilarities among those, up to rounding. An index that imputes zeros cannot
    /// guarantee this, and rejects appended samples.
    pub fn prepare_with_reference(
        &self,
        table: &Table,
        reference_count: usize,
        observer: &dyn Observer,
    ) -> Result<DissimilarityEvaluator, Error> {
        self.validate_table(table)?;
        check_cancelled(observer)?;
        let reference_count = reference_count.min(table.sample_count());
        let (formula, kernels) =
            if self.binary || self.index.input_domain() == InputDomain::Presences {
                self.plan_binary(&map_cells(table, |_, _, _| 1.0), reference_count, observer)?
            } else if is_binary(table) {
                self.plan_binary(table, reference_count, observer)?
            } else {
                self.plan_quantitative(table, reference_count, observer)?
            };
        Ok(DissimilarityEvaluator::new(formula, kernels))
    }

    /// Fails if the index is undefined for `table`, naming the first invalid cell or sample.
    pub fn validate_table(&self, table: &Table) -> Result<(), Error> {
        let (index, operation) = (self.index, Operation::Distance(*self));
        if let Some(cell) = find_cell(table, f64::is_nan) {
            if matches!(index, Index::Mahalanobis | Index::Aitchison { .. })
                || index.is_phylogenetic()
            {
                check_complete(table, operation)?;
            }
            if !self.pairwise {
                return Err(Error::MissingValue { cell });
            }
            let sample_count = table.sample_count();
            let columns = Summary::from_columns(table, sample_count);
            let incomplete = columns.iter().filter(|column| column.observed_count < sample_count);
            check_dense_size(table, incomplete.count(), Operation::PairwiseDeletion)?;
        }
        check_magnitude(table)?;
        if self.binary || index.input_domain() != InputDomain::Measurements {
            check_non_negative(table, operation)?;
        }
        let empty = table.rows().position(|row| row.values.iter().all(|value| value.is_nan()));
        if let Some(i) = empty.filter(|_| !index.allows_empty_samples()) {
            return Err(Error::EmptySample { operation, sample: table.sample_ids()[i].clone() });
        }
        if matches!(index, Index::Chao | Index::Morisita | Index::RobustAitchison { .. })
            && (self.binary || is_binary(table))
        {
            return Err(Error::AbundancesRequired { operation: index.into() });
        }
        if index.input_domain() == InputDomain::Counts && !self.binary {
            check_integers(table, operation)?;
        }
        match index {
            Index::Aitchison { pseudocount: 0.0 } => check_no_zeros(table, operation),
            Index::RobustAitchison { impute: true } if has_zero_or_missing(table) => {
                check_dimensions(table, operation)
            }
            Index::Morisita => {
                let compute_total = |values| Summary::from_values(values, table.taxa().len()).total;
                let position = table.rows().position(|row| compute_total(row.values) == 1.0);
                let sample = position.map(|i| table.sample_ids()[i].clone());
                sample.map_or(Ok(()), |sample| Err(Error::SingleIndividual { sample }))
            }
            _ => Ok(()),
        }
    }

    /// Plans an index on a presence/absence table, for which most indices need only bit sets.
    fn plan_binary(
        &self,
        table: &Table,
        reference_count: usize,
        observer: &dyn Observer,
    ) -> Result<Plan, Error> {
        let overlap = match self.index {
            Index::Bray | Index::Horn => OverlapFormula::Bray { dummy: 0.0 },
            Index::Bray0 => OverlapFormula::Bray { dummy: 1.0 },
            Index::Jaccard | Index::Canberra | Index::AltGower => {
                OverlapFormula::Jaccard { scale: 1.0 }
            }
            Index::Cao => OverlapFormula::Jaccard { scale: terms::Cao::unshared_value(1.0) },
            Index::Clark => OverlapFormula::RootJaccard,
            Index::Kulczynski => OverlapFormula::Kulczynski,
            Index::Manhattan => OverlapFormula::Unshared { scale: 1.0 },
            Index::Binomial => OverlapFormula::Unshared { scale: LN_2 },
            Index::Euclidean => OverlapFormula::RootUnshared,
            Index::Chord | Index::Hellinger => OverlapFormula::Ochiai,
            Index::Gower if !has_missing(table) => {
                let varying = scale_by_ranges(table, reference_count)?;
                let overlap = OverlapFormula::Unshared { scale: 1.0 / varying.taxa().len() as f64 };
                // Taxa present in every reference sample were removed, so the values are still 0 or
                // 1.
                return Ok((Formula::Overlap(overlap), vec![Kernel::from_presences(&varying)]));
            }
            _ => return self.plan_quantitative(table, reference_count, observer),
        };
        Ok((Formula::Overlap(overlap), vec![Kernel::from_presences(table)]))
    }

    fn plan_quantitative(
        &self,
        table: &Table,
        reference_count: usize,
        observer: &dyn Observer,
    ) -> Result<Plan, Error> {
        let plan_values = |formula| (formula, vec![Kernel::new(table)]);
        let overlap = |overlap| plan_values(Formula::Overlap(overlap));
        let from_presences =
            |overlap| (Formula::Overlap(overlap), vec![Kernel::from_presences(table)]);
        let richness_formula =
            |richness_formula, kernel| plan_with_presences(richness_formula, kernel, table);
        let create_absolute_kernel = Kernel::for_difference::<AbsoluteDifference>;
        Ok(match self.index {
            Index::Bray => overlap(OverlapFormula::Bray { dummy: 0.0 }),
            Index::Bray0 => {
                overlap(OverlapFormula::Bray { dummy: compute_count_unit(table, reference_count) })
            }
            Index::Jaccard => overlap(OverlapFormula::Jaccard { scale: 1.0 }),
            Index::Kulczynski => overlap(OverlapFormula::Kulczynski),
            Index::Mountford => {
                from_presences(OverlapFormula::Mountford { taxon_count: table.taxa().len() })
            }
            Index::Raup => from_presences(OverlapFormula::Raup { taxon_count: table.taxa().len() }),
            Index::Horn => plan_values(Formula::Horn),
            Index::Morisita => plan_values(Formula::Morisita),
            Index::Chao => plan_values(Formula::Chao),
            Index::Canberra => richness_formula(
                RichnessFormula::Canberra,
                Kernel::for_sum::<terms::Canberra>(table),
            ),
            Index::Clark => {
                richness_formula(RichnessFormula::Clark, Kernel::for_sum::<terms::Clark>(table))
            }
            Index::Binomial => richness_formula(
                RichnessFormula::Binomial,
                Kernel::for_sum::<terms::Binomial>(table),
            ),
            Index::Cao => {
                richness_formula(RichnessFormula::Cao, Kernel::for_difference::<terms::Cao>(table))
            }
            Index::AltGower => {
                richness_formula(RichnessFormula::AltGower, create_absolute_kernel(table))
            }
            Index::Manhattan => (Formula::Manhattan, vec![create_absolute_kernel(table)]),
            Index::Gower => {
                let scaled = scale_by_ranges(table, reference_count)?;
                (
                    Formula::Gower { taxon_count: scaled.taxa().len() },
                    vec![create_absolute_kernel(&scaled)],
                )
            }
            Index::Euclidean => plan_euclidean(table),
            Index::Mahalanobis => plan_euclidean(&whiten_table(table, reference_count, observer)?),
            Index::Chisq => {
                let columns = Summary::from_columns(table, reference_count);
                let totals: Vec<f64> = columns.iter().map(|column| column.total).collect();
                plan_euclidean(&apply_chi_square(table, &totals, Margin::Rows))
            }
            Index::Chord => plan_chord(&transform_rows(Step::Normalize(Margin::Rows), table)?),
            Index::Hellinger => plan_chord(&transform_rows(Step::Hellinger(Margin::Rows), table)?),
            Index::Aitchison { pseudocount } => plan_aitchison(table, pseudocount)?,
            Index::RobustAitchison { impute: true } if has_zero_or_missing(table) => {
                if reference_count < table.sample_count() {
                    return Err(Error::ProjectionUnsupported { operation: self.index.into() });
                }
                let scores = complete_log_ratios(table, observer)?.row_scores;
                let axis_names = vec![String::new(); scores.ncols()];
                let values = Vec::from_iter(scores);
                plan_euclidean(&Table::from_dense(table.sample_ids().to_vec(), axis_names, &values))
            }
            Index::RobustAitchison { .. } => plan_unimputed_aitchison(table, self.pairwise)?,
            Index::Unifrac
            | Index::WeightedUnifrac
            | Index::NormalizedUnifrac
            | Index::GeneralizedUnifrac { .. } => {
                return Err(Error::TreeRequired { operation: self.index.into() });
            }
        })
    }
}

type Plan = (Formula, Vec<Kernel>);

fn plan_with_presences(richness_formula: RichnessFormula, kernel: Kernel, table: &Table) -> Plan {
    (Formula::WithRichness(richness_formula), vec![kernel, Kernel::from_presences(table)])
}

fn plan_euclidean(table: &Table) -> Plan {
    (Formula::Euclidean, vec![Kernel::for_difference::<SquaredDifference>(table)])
}

fn plan_chord(unit_rows: &Table) -> Plan {
    if has_missing(unit_rows) {
        return (Formula::Angle, vec![Kernel::new(unit_rows)]);
    }
    let kernel = Kernel::for_difference::<SquaredDifference>(unit_rows);
    plan_with_presences(RichnessFormula::Chord, kernel, unit_rows)
}

/// The columns that vary in the reference samples, divided by their ranges there.
fn scale_by_ranges(table: &Table, reference_count: usize) -> Result<Table<'static>, Error> {
    let columns = Summary::from_columns(table, reference_count);
    let is_varying: Vec<bool> = columns.iter().map(|column| column.range() > 0.0).collect();
    if !is_varying.contains(&true) {
        return Err(Error::NoVariation { operation: Index::Gower.into() });
    }
    // Shifting a column towards zero preserves precision, but would densify a column that has
    // zeros.
    let origin = |j: usize| 0f64.clamp(columns[j].min, columns[j].max);
    let shifted_taxa: Vec<usize> = (0..is_varying.len()).filter(|&j| origin(j) != 0.0).collect();
    let scaled =
        map_cells_and_zeros(table, &shifted_taxa, |_, j, x| (x - origin(j)) / columns[j].range());
    Ok(scaled.retain_taxa(&is_varying))
}

/// Log ratios would densify a sparse table. Logarithms that map zero to zero stay sparse, so
/// centring is deferred until the pairs are summed.
fn plan_aitchison(table: &Table, pseudocount: f64) -> Result<Plan, Error> {
    let (sample_ids, taxa) = (table.sample_ids(), table.taxa().len());
    if 2 * table.values().len() >= sample_ids.len() * taxa {
        return Ok(plan_euclidean(&transform_rows(
            Step::Clr { margin: Margin::Rows, pseudocount },
            table,
        )?));
    }
    let logs = map_cells(table, |_, _, x| (x / pseudocount).ln_1p());
    let offsets: Vec<f64> =
        logs.rows().map(|row| row.values.iter().sum::<f64>() / (taxa as f64).sqrt()).collect();
    let offsets = Table::from_dense(sample_ids.to_vec(), vec![String::new()], &offsets);
    let kernel = Kernel::for_difference::<SquaredDifference>(&logs);
    Ok((Formula::Aitchison, vec![kernel, Kernel::new(&offsets)]))
}

/// An absent taxon has a log ratio of zero or, if `pairwise`, is excluded from the pair.
fn plan_unimputed_aitchison(table: &Table, pairwise: bool) -> Result<Plan, Error> {
    let ratios =
        transform_rows(Step::Rclr { margin: Margin::Rows, zeros: ZeroHandling::Keep }, table)?;
    if !pairwise {
        return Ok(plan_euclidean(&ratios));
    }
    // A log ratio of exactly zero must still count as a presence.
    let keep_non_zero = |ratio: f64| if ratio == 0.0 { 1e-100 } else { ratio };
    let ratios = map_cells(table, |i, j, _| keep_non_zero(ratios.get(i, j)));
    let kernel = Kernel::for_sum::<terms::SharedSquaredDifference>(&ratios);
    Ok(plan_with_presences(RichnessFormula::SharedEuclidean, kernel, table))
}

/// The denominator of Σ |x − y| over the branches of a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchNormalization {
    /// 1.
    None,
    /// Σ (x + y).
    Sum,
    /// Σ max(x, y).
    Union,
}

impl DissimilarityEvaluator {
    fn new(formula: Formula, kernels: Vec<Kernel>) -> Self {
        Self { formula, kernels, cache: FormulaCache::default(), level: Level::new() }
    }

    /// Evaluates UniFrac on `branches`, a table of samples × branches whose cells are finite,
    /// positive and already multiplied by the branch lengths. Two empty samples are at distance 0.
    pub fn from_branches(branches: Table, normalization: BranchNormalization) -> Self {
        let overlap = match normalization {
            BranchNormalization::None => OverlapFormula::Unshared { scale: 1.0 },
            BranchNormalization::Sum => OverlapFormula::Bray { dummy: f64::MIN_POSITIVE },
            BranchNormalization::Union => OverlapFormula::Unifrac,
        };
        Self::new(Formula::Overlap(overlap), vec![Kernel::from_owned(branches)])
    }

    fn evaluate_tile(&self, tile: &Tile) -> Vec<f64> {
        let kernel = &self.kernels[0];
        let values = match self.formula {
            Formula::Overlap(overlap) => overlap.evaluate_tile(kernel, tile, &self.cache),
            Formula::WithRichness(richness_formula) => {
                richness_formula.evaluate_tile(kernel, &self.kernels[1], tile)
            }
            Formula::Manhattan => formula::compute_manhattan(kernel, tile),
            Formula::Euclidean => formula::compute_euclidean(kernel, tile),
            Formula::Gower { taxon_count } => formula::compute_gower(kernel, tile, taxon_count),
            Formula::Aitchison => {
                formula::compute_centred_euclidean(kernel, &self.kernels[1], tile)
            }
            Formula::Angle => formula::compute_angle(kernel, tile),
            Formula::Horn => formula::compute_morisita(kernel, tile, 0.0),
            Formula::Morisita => formula::compute_morisita(kernel, tile, 1.0),
            Formula::Chao => formula::compute_chao(kernel, tile),
        };
        match kernel
            .may_have_incomparable_pairs()
            .then(|| kernel.count_compared_taxa(tile))
            .flatten()
        {
            Some(taxa) => tile.map(values, [&taxa], |d, [n]| if n > 0.0 { d } else { f64::NAN }),
            None => values,
        }
    }
}

impl Dissimilarities for DissimilarityEvaluator {
    fn sample_count(&self) -> usize {
        self.kernels[0].sample_count()
    }

    fn fill(&self, rows: Range<usize>, output: &mut [f64]) {
        Tile::fill_rows(self.level, rows, |i| i, output, |tile| self.evaluate_tile(tile));
    }

    fn fill_block(&self, rows: Range<usize>, column_count: usize, output: &mut [f64]) {
        Tile::fill_rows(
            self.level,
            rows,
            |_| column_count,
            output,
            |tile| self.evaluate_tile(tile),
        );
    }

    fn select(&self, sample_indices: &[usize]) -> Box<dyn Dissimilarities + '_> {
        let kernels = self.kernels.iter().map(|kernel| kernel.select(sample_indices)).collect();
        Box::new(Self {
            formula: self.formula,
            kernels,
            cache: FormulaCache::default(),
            level: self.level,
        })
    }

    fn visit_row_segments(&self, rows: Range<usize>, visit: &mut dyn FnMut(usize, usize, &[f64])) {
        Tile::visit_rows(self.level, rows, |i| i, |tile| self.evaluate_tile(tile), visit);
    }

    fn find_identical_samples(&self) -> Option<Vec<usize>> {
        // These do not give 0 for every pair of equal rows.
        if matches!(self.formula, Formula::Morisita | Formula::Overlap(OverlapFormula::Raup { .. }))
            || self.kernels.iter().any(Kernel::has_missing)
        {
            return None;
        }
        let mut first_indices = HashMap::new();
        let find_first = |i: usize| {
            let key = Vec::from_iter(self.kernels.iter().map(|kernel| kernel.get_row_key(i)));
            *first_indices.entry(key).or_insert(i)
        };
        Some((0..self.sample_count()).map(find_first).collect())
    }
}
