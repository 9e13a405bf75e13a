//! Stress as a function of the number of dimensions, with a randomization test.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ndarray::{Array2, s};
use ordinate_core::{
    Cancelled, Dissimilarities, ExecutionContext, Observer, Progress, SeededRng, Silent, Triangle,
    create_rng,
};
use ordinate_optim::{DisparityBounds, Model, check_cancelled};
use rand::Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::SearchError;
use crate::initialization::{compute_pcoa_start, jitter_constant_axes};
use crate::optimizer::{Optimizer, Tolerance};
use crate::options::{InitialConfiguration, SearchOptions, validate_randomization_count};
use crate::policy::SearchPolicy;
use crate::problem::{Problem, RandomStream, check_sample_count, shuffle_indices};

/// Returns the dissimilarities among the given samples of a table. If it is passed a generator, it
/// first permutes each taxon across those samples. `None` omits the run.
type TableSampler<'a> = &'a (dyn Fn(&[usize], Option<&mut SeededRng>) -> Option<Triangle> + Sync);

/// The null model of the randomization test.
#[derive(Clone, Copy)]
pub enum NullModel<'a> {
    /// Permutes the dissimilarities among the pairs, for input without a table.
    PermuteDissimilarities,
    /// Permutes each taxon across the samples.
    PermuteTaxa(TableSampler<'a>),
}

/// The stress for each number of dimensions, for the data and under the null model.
#[derive(Clone, Debug, PartialEq)]
pub struct Scree {
    /// One entry for each k from 1.
    pub dimensions: Vec<ScreeDimension>,
    /// The number of samples in the randomization test: all, or a random subsample.
    pub tested_sample_count: usize,
    /// The result of [`recommend_dimensions`].
    pub recommendation: DimensionRecommendation,
}

/// The entry of a [`Scree`] for one number of dimensions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScreeDimension {
    /// The number of dimensions.
    pub k: usize,
    /// The lowest stress found.
    pub stress: f64,
    /// Whether the unconstrained solution is degenerate.
    #[serde(rename = "collapsed")]
    pub is_degenerate: bool,
    /// The test statistic: the stress of the data after the same search as each randomization.
    pub test_stress: Option<f64>,
    /// The stress of each randomization.
    pub null_stress: Vec<f64>,
    /// The fraction of runs, including that of the data, whose stress is at most `test_stress`.
    pub p: Option<f64>,
}

/// The number of dimensions that a scree analysis supports.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DimensionRecommendation {
    /// The test is not significant for any k.
    NoStructure,
    /// The fit is significant, or was not tested.
    Recommended {
        /// The number of dimensions.
        k: usize,
        /// The p value at `k`, if there was a test.
        p: Option<f64>,
        /// The reason for not recommending `k + 1`.
        reason: ScreeReason,
    },
}

/// The reason for not recommending a further dimension.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScreeReason {
    /// No further dimension was fitted.
    MaxDimensionsReached,
    /// It lowers the stress by less than [`SearchPolicy::SCREE_MIN_STRESS_REDUCTION`].
    SmallStressReduction {
        /// The reduction in stress.
        reduction: f64,
    },
    /// Its test is not significant.
    NextNotSignificant,
}

impl DimensionRecommendation {
    /// The recommended number of dimensions, if any.
    pub fn k(&self) -> Option<usize> {
        match *self {
            Self::NoStructure => None,
            Self::Recommended { k, .. } => Some(k),
        }
    }
}

/// Starts from the lowest significant k, and adds dimensions while each is significant and lowers
/// the stress by [`SearchPolicy::SCREE_MIN_STRESS_REDUCTION`]. `dimensions` ascend by k.
pub fn recommend_dimensions(dimensions: &[ScreeDimension]) -> DimensionRecommendation {
    let is_significant = |dimension: &ScreeDimension| {
        let min_attainable_p = 1.0 / (1 + dimension.null_stress.len()) as f64;
        dimension
            .p
            .is_none_or(|p| p <= SearchPolicy::SCREE_SIGNIFICANCE_LEVEL.max(min_attainable_p))
    };
    let mut remaining = dimensions.iter().skip_while(|dimension| !is_significant(dimension));
    let Some(mut selected) = remaining.next() else { return DimensionRecommendation::NoStructure };
    let reason = loop {
        let Some(next) = remaining.next() else { break ScreeReason::MaxDimensionsReached };
        let reduction = selected.stress - next.stress;
        if reduction < SearchPolicy::SCREE_MIN_STRESS_REDUCTION {
            break ScreeReason::SmallStressReduction { reduction };
        } else if !is_significant(next) {
            break ScreeReason::NextNotSignificant;
        }
        selected = next;
    };
    DimensionRecommendation::Recommended { k: selected.k, p: selected.p, reason }
}

/// Searches for the lowest stress at each k up to `options.k`, or up to the most that the sample
/// count allows, and tests it against `randomization_count` draws from `null_model`.
pub fn compute_scree(
    dissimilarities: &dyn Dissimilarities,
    options: &SearchOptions,
    null_model: NullModel,
    randomization_count: usize,
    context: &ExecutionContext,
) -> Result<Scree, SearchError> {
    let (sample_count, observer) = (dissimilarities.sample_count(), context.observer());
    let max_k = (sample_count.saturating_sub(1) / 2).max(1);
    let options = &SearchOptions { k: options.k.min(max_k), ..options.clone() };
    options.validate()?;
    validate_randomization_count(randomization_count)?;
    check_sample_count(sample_count, options.k)?;
    let mut sample_indices = shuffle_indices(sample_count, options.seed);
    sample_indices.truncate(SearchPolicy::SCREE_MAX_TESTED_SAMPLES);
    let test = RandomizationTest { dissimilarities, sample_indices, options, null_model, observer };
    let (dimensions, runs) = context.install(|| {
        rayon::join(
            || search_each_dimension(dissimilarities, options, context),
            || test.compute_statistics(randomization_count),
        )
    });
    let (mut dimensions, runs) = (dimensions?, runs?);
    context.check_cancelled()?;
    if let [Some(observed), null_runs @ ..] = runs.as_slice() {
        for (index, dimension) in dimensions.iter_mut().enumerate() {
            let null_stress: Vec<f64> = null_runs.iter().flatten().map(|run| run[index]).collect();
            // The stresses of perfect fits differ only by the point of termination.
            let threshold = observed[index] + SearchPolicy::SCREE_STRESS_TOLERANCE;
            let extreme_count = null_stress.iter().filter(|&&stress| stress <= threshold).count();
            dimension.p = Some((1 + extreme_count) as f64 / (1 + null_stress.len()) as f64);
            (dimension.test_stress, dimension.null_stress) = (Some(observed[index]), null_stress);
        }
    }
    let recommendation = recommend_dimensions(&dimensions);
    Ok(Scree { dimensions, tested_sample_count: test.sample_indices.len(), recommendation })
}

/// Runs a full search for each k, with the solution for k − 1 as a warm start.
fn search_each_dimension(
    dissimilarities: &dyn Dissimilarities,
    options: &SearchOptions,
    context: &ExecutionContext,
) -> Result<Vec<ScreeDimension>, SearchError> {
    let (problem, observer) =
        (Problem::new(dissimilarities, options, context)?, context.observer());
    let (mut initial, mut stress, mut is_degenerate) =
        (InitialConfiguration::Pcoa, f64::INFINITY, false);
    let search_dimension = |k: usize| {
        // A configuration embeds in more dimensions, so stress cannot increase with k.
        if stress >= SearchPolicy::SCREE_STRESS_TOLERANCE {
            let options = SearchOptions { k, ..options.clone() };
            let solution =
                Optimizer::new(&problem, &options, observer).solve_problem(&initial, false)?;
            initial = InitialConfiguration::Given { points: solution.points, previous_tries: 0 };
            (stress, is_degenerate) =
                (stress.min(solution.fit.stress), solution.degeneracy.is_some());
        }
        Ok(ScreeDimension {
            k,
            stress,
            is_degenerate,
            test_stress: None,
            null_stress: Vec::new(),
            p: None,
        })
    };
    (1..=options.k).map(search_dimension).collect()
}

struct RandomizationTest<'a> {
    dissimilarities: &'a dyn Dissimilarities,
    sample_indices: Vec<usize>,
    options: &'a SearchOptions,
    null_model: NullModel<'a>,
    observer: &'a dyn Observer,
}

impl RandomizationTest<'_> {
    /// Returns the stress at each k for the data, and then for each randomization. A run is `None`
    /// if its dissimilarities cannot be ordinated.
    fn compute_statistics(
        &self,
        randomization_count: usize,
    ) -> Result<Vec<Option<Vec<f64>>>, Cancelled> {
        let seed = RandomStream::NullModel.create_rng(self.options.seed).next_u64();
        let run_count = if randomization_count == 0 { 0 } else { randomization_count + 1 };
        let started_count = AtomicUsize::new(0);
        let compute_run = |index: usize| {
            let fraction = started_count.fetch_add(1, Relaxed) as f64 / run_count as f64;
            self.observer.progress(Progress {
                stage: "Randomization test",
                fraction,
                stress: None,
            });
            check_cancelled(self.observer)?;
            let mut rng = create_rng(seed, index as u64);
            let Some(triangle) = self.draw_dissimilarities((index > 0).then_some(&mut rng)) else {
                return Ok(None);
            };
            match self.compute_stresses(&triangle, &mut rng) {
                Err(SearchError::Cancelled) => Err(Cancelled),
                result => Ok(result.ok()),
            }
        };
        (0..run_count).into_par_iter().with_max_len(1).map(compute_run).collect()
    }

    /// Returns the observed dissimilarities without `rng`, else a draw from the null model.
    fn draw_dissimilarities(&self, rng: Option<&mut SeededRng>) -> Option<Triangle> {
        match self.null_model {
            NullModel::PermuteTaxa(sample_table) => sample_table(&self.sample_indices, rng),
            NullModel::PermuteDissimilarities => {
                let mut triangle =
                    Triangle::collect(&*self.dissimilarities.select(&self.sample_indices));
                if let Some(rng) = rng {
                    triangle.values_mut().shuffle(rng);
                }
                Some(triangle)
            }
        }
    }

    /// Runs one coarse minimization from the principal coordinates for each k. The test is exact for
    /// any search procedure that is the same for the data and the randomizations.
    fn compute_stresses(
        &self,
        triangle: &Triangle,
        rng: &mut SeededRng,
    ) -> Result<Vec<f64>, SearchError> {
        check_sample_count(triangle.sample_count(), self.options.k)?;
        let mut problem = Problem::new(triangle, self.options, &ExecutionContext::default())?;
        problem.abort_signal = self.observer;
        let coordinates = compute_pcoa_start(&problem.base_level, self.options.k, rng);
        let mut min_stress = f64::INFINITY;
        let compute_stress = |k: usize| {
            let options = SearchOptions { k, ..self.options.clone() };
            let points = jitter_constant_axes(coordinates.slice(s![.., ..k]).to_owned(), rng);
            let optimizer = Optimizer::new(&problem, &options, &Silent);
            min_stress = min_stress.min(compute_test_statistic(optimizer, points)?);
            Ok(min_stress)
        };
        (1..=self.options.k).map(compute_stress).collect()
    }
}

fn compute_test_statistic(mut optimizer: Optimizer, points: Array2<f64>) -> Result<f64, Cancelled> {
    let minimize_coarsely = |optimizer: &Optimizer| {
        let mut configuration = optimizer.initialize_from_coordinates(points.clone())?;
        optimizer.minimize_spline_stress(&mut configuration, Tolerance::Coarse)?;
        if configuration.is_small() || !optimizer.problem.supports_quantized_stress() {
            optimizer.minimize_exact_stress(&mut configuration, Tolerance::Coarse)?;
        }
        Ok(configuration)
    };
    let mut configuration = minimize_coarsely(&optimizer)?;
    if optimizer.rejects_degeneracy() && optimizer.detect_degeneracy(&configuration)? {
        optimizer.bounds = Some(DisparityBounds { ratio: SearchPolicy::BOUND_RATIOS[0] });
        configuration = minimize_coarsely(&optimizer)?;
    }
    let stress = configuration.stress;
    Ok(if optimizer.problem.criterion.model == Model::Sammon { stress * stress } else { stress })
}
