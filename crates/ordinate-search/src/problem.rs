//! The validated, shuffled and quantized input that all starts and all values of k share.

use std::sync::OnceLock;

use ndarray::{Array2, ArrayView2, Axis};
use ordinate_core::{
    Cancelled, Dissimilarities, ExecutionContext, Observer, SeededRng, Triangle, allocate_zeroed,
    create_rng, pair_count,
};
use ordinate_optim::{
    MISSING_CODE, QuantizedDissimilarities, Quantizer, RankedDissimilarities, StressCriterion,
    check_cancelled,
};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::connectivity::OverlapGraph;
use crate::error::{MAX_COORDINATE, SearchError};
use crate::options::SearchOptions;
use crate::policy::SearchPolicy;
use crate::sample_order::{SampleOrder, draw_priority_order};
use crate::storage::plan_stored_count;

/// The random streams that belong to no start. Their indices descend from `u64::MAX`.
pub(crate) enum RandomStream {
    SampleOrder,
    Refinement,
    ShepardSample,
    NullModel,
    Priorities,
    Replicates,
}

impl RandomStream {
    pub fn create_rng(self, seed: u64) -> SeededRng {
        create_rng(seed, u64::MAX - self as u64)
    }
}

/// Derives a generator for each of `count` parallel tasks.
pub(crate) fn create_rngs(count: usize, rng: &mut SeededRng) -> Vec<SeededRng> {
    (0..count).map(|_| SeededRng::from_rng(rng)).collect()
}

/// The input of a search. Its samples are the points of `order`.
pub(crate) struct Problem<'a> {
    pub order: SampleOrder,
    /// The order of `source`, which has every input sample even if identical ones are merged.
    pub source_indices: Vec<usize>,
    pub source: Box<dyn Dissimilarities + 'a>,
    pub criterion: StressCriterion,
    pub quantized: QuantizedDissimilarities<'a>,
    /// A sample of the dissimilarities, ascending and not empty, with pairs of every sample.
    pub survey: Vec<f64>,
    /// The pairs among the samples on which the starts run.
    pub base_level: Triangle,
    /// Once this reports cancellation, every computation on the problem fails with [`Cancelled`].
    pub abort_signal: &'a dyn Observer,
    overlap_graph: OnceLock<Option<OverlapGraph>>,
    ranked_base_level: OnceLock<RankedDissimilarities>,
    ranked_full_level: OnceLock<RankedDissimilarities>,
}

impl<'a> Problem<'a> {
    /// Prepares `source`. The observer of `context` is the initial `abort_signal`.
    pub fn new(
        source: &'a dyn Dissimilarities,
        options: &SearchOptions,
        context: &ExecutionContext<'a>,
    ) -> Result<Self, SearchError> {
        Self::prepare(source, options, true, context)
    }

    /// Like [`Self::new`], for given coordinates, which may separate identical samples.
    pub fn without_merging(
        source: &'a dyn Dissimilarities,
        options: &SearchOptions,
        context: &ExecutionContext<'a>,
    ) -> Result<Self, SearchError> {
        Self::prepare(source, options, false, context)
    }

    fn prepare(
        input: &'a dyn Dissimilarities,
        options: &SearchOptions,
        may_merge: bool,
        context: &ExecutionContext<'a>,
    ) -> Result<Self, SearchError> {
        let (input_count, criterion) = (input.sample_count(), options.criterion);
        let observer = context.observer();
        if !criterion.is_kruskal() {
            check_rankable(input_count, false)?;
        }
        let source_indices = shuffle_indices(input_count, options.seed);
        let source = input.select(&source_indices);
        let mut survey = survey_dissimilarities(&*source, observer)?;
        let surveyed_count = survey.len();
        survey.retain(|value| !value.is_nan());
        survey.par_sort_unstable_by(f64::total_cmp);
        let is_quantizable = criterion.is_kruskal() && survey.len() == surveyed_count;

        let (mut order, mut multiplicities) = (SampleOrder::new(source_indices.clone()), None);
        if may_merge
            && is_quantizable
            && let Some(labels) = find_mergeable_samples(&*source, &survey)
        {
            let mut rng = RandomStream::Priorities.create_rng(options.seed);
            let merged = order.merge_identical(&labels, SearchPolicy::MIN_MERGED_POINTS, &mut rng);
            (order, multiplicities) = (merged.0, Some(merged.1));
        }
        let sample_count = order.input_indices.len();
        let stored_count = match is_quantizable {
            true => plan_stored_count(sample_count, 1.0 - compute_saturated_fraction(&survey)),
            false => sample_count,
        };
        let memory =
            context.memory().check(QuantizedDissimilarities::estimate_memory(stored_count));
        memory.map_err(|shortage| SearchError::Memory { sample_count: input_count, shortage })?;
        let reordered = (multiplicities.is_some() || stored_count < sample_count)
            .then(|| input.select(&order.input_indices));
        let points = reordered.as_deref().unwrap_or(&*source);
        let is_single_level = sample_count <= SearchPolicy::SINGLE_LEVEL_MAX_SAMPLES;
        let base_count =
            if is_single_level { sample_count } else { SearchPolicy::BASE_LEVEL_SAMPLES };
        let (base_level, quantizer) = rayon::join(
            || collect_prefix(points, base_count, observer),
            || Quantizer::new(&survey, criterion.ties),
        );
        let base_level = base_level?;
        let quantized = match reordered {
            Some(points) if stored_count < sample_count => {
                QuantizedDissimilarities::with_streamed_rows(
                    points,
                    stored_count,
                    quantizer,
                    observer,
                )
            }
            Some(points) => QuantizedDissimilarities::new(&*points, quantizer, observer),
            None if is_single_level => {
                QuantizedDissimilarities::new(&base_level, quantizer, observer)
            }
            None => QuantizedDissimilarities::new(&*source, quantizer, observer),
        };
        let problem = Self {
            quantized: quantized?.with_multiplicities(multiplicities),
            order,
            source_indices,
            source,
            criterion,
            survey,
            base_level,
            abort_signal: observer,
            overlap_graph: OnceLock::new(),
            ranked_base_level: OnceLock::new(),
            ranked_full_level: OnceLock::new(),
        };
        if !problem.quantized.is_complete() {
            check_rankable(input_count, true)?;
            problem.check_connected()?;
        }
        problem.check_not_constant()?;
        Ok(problem)
    }

    /// Returns at most `max_count` of the first `population_count` samples in a new random order, and their pairs.
    pub fn resample_codes(
        &self,
        population_count: usize,
        max_count: usize,
        rng: &mut SeededRng,
    ) -> (Vec<usize>, QuantizedDissimilarities<'a>) {
        let (mut indices, mut multiplicities) =
            draw_priority_order(&self.compute_weights(population_count), rng);
        indices.truncate(max_count);
        let weights = multiplicities.compute_weights(indices.len());
        multiplicities.counts = weights.into_iter().map(|weight| weight as u32).collect();
        multiplicities.priorities.truncate(max_count);
        let multiplicities = self.quantized.multiplicities().and(Some(multiplicities));
        let quantized = self.quantized.select_samples(&indices).with_multiplicities(multiplicities);
        (indices, quantized)
    }

    /// Like [`Self::resample_codes`], as a problem of its own.
    pub fn resample(
        &self,
        max_count: usize,
        rng: &mut SeededRng,
    ) -> Result<(Problem<'_>, Vec<usize>), Cancelled> {
        let (indices, quantized) =
            self.resample_codes(self.quantized.stored_count(), max_count, rng);
        let source_rows = SampleOrder::new(self.source_indices.clone()).point_indices;
        let rows = indices.iter().map(|&i| source_rows[self.order.input_indices[i]]);
        let source = self.source.select(&Vec::from_iter(rows));
        let problem = Problem {
            order: SampleOrder::new(Vec::from_iter(0..indices.len())),
            source_indices: Vec::from_iter(0..indices.len()),
            base_level: collect_prefix(&*source, self.base_sample_count(), self.abort_signal)?,
            source,
            criterion: self.criterion,
            quantized,
            survey: self.survey.clone(),
            abort_signal: self.abort_signal,
            overlap_graph: OnceLock::new(),
            ranked_base_level: OnceLock::new(),
            ranked_full_level: OnceLock::new(),
        };
        Ok((problem, indices))
    }

    fn check_connected(&self) -> Result<(), SearchError> {
        let graph = OverlapGraph::new(&self.quantized, MISSING_CODE, self.abort_signal)?;
        match self.order.expand_and_sort_groups(&graph.components).as_slice() {
            [] | [_] => Ok(()),
            [_, others @ ..] => Err(SearchError::Disconnected { sample_indices: others.concat() }),
        }
    }

    /// The survey can miss a few distinct values, but so few do not determine a configuration.
    fn check_not_constant(&self) -> Result<(), SearchError> {
        let value = match self.survey.first().zip(self.survey.last()) {
            None => None,
            Some((min, &max)) if max - min <= SearchPolicy::MIN_RELATIVE_RANGE * max.abs() => {
                Some(max)
            }
            Some((min, max)) if min.abs().max(max.abs()) <= SearchPolicy::MAX_ROUNDING_ERROR => {
                Some(0.0)
            }
            Some(_) => return Ok(()),
        };
        Err(SearchError::AllEqual { value })
    }

    pub fn sample_count(&self) -> usize {
        self.order.input_indices.len()
    }

    /// Returns the weights with which the first `sample_count` samples represent the input.
    pub fn compute_weights(&self, sample_count: usize) -> Vec<f64> {
        self.quantized.compute_weights(sample_count)
    }

    pub fn base_sample_count(&self) -> usize {
        self.base_level.sample_count()
    }

    pub fn max_dissimilarity(&self) -> f64 {
        self.survey[self.survey.len() - 1]
    }

    /// Whether the quantized objectives evaluate the criterion itself. Otherwise they are only a
    /// surrogate that initializes the exact objective.
    pub fn supports_quantized_stress(&self) -> bool {
        self.criterion.is_kruskal() && self.quantized.is_complete()
    }

    /// Whether the reported stress comes from pairs in exact rank order.
    pub fn is_scored_exactly(&self) -> bool {
        self.sample_count() <= SearchPolicy::EXACT_SCORING_MAX_SAMPLES
            || !self.supports_quantized_stress()
    }

    /// Returns the graph of unsaturated pairs, computing it on first use. `None` if no pair is
    /// saturated.
    pub fn get_overlap_graph(&self) -> Result<Option<&OverlapGraph>, Cancelled> {
        if let Some(graph) = self.overlap_graph.get() {
            return Ok(graph.as_ref());
        }
        let create_graph = |code| OverlapGraph::new(&self.quantized, code, self.abort_signal);
        let graph = self.quantized.quantizer().saturation_code().map(create_graph).transpose()?;
        Ok(self.overlap_graph.get_or_init(|| graph).as_ref())
    }

    /// The number of input samples, which exceeds [`Self::sample_count`] if some are merged.
    pub fn input_count(&self) -> usize {
        self.source_indices.len()
    }

    /// The fraction of the surveyed pairs that are at the maximum dissimilarity.
    pub fn compute_saturated_fraction(&self) -> f64 {
        compute_saturated_fraction(&self.survey)
    }

    /// Returns the ranked pairs of the base level or of all samples, computing them on first use.
    /// Concurrent first calls each compute them.
    pub fn get_ranked_pairs(
        &self,
        sample_count: usize,
    ) -> Result<&RankedDissimilarities, Cancelled> {
        let is_base_level = sample_count == self.base_sample_count();
        let cache = if is_base_level { &self.ranked_base_level } else { &self.ranked_full_level };
        if let Some(ranked) = cache.get() {
            return Ok(ranked);
        }
        let triangle = match is_base_level {
            true => &self.base_level,
            false => &collect_prefix(&*self.source, sample_count, self.abort_signal)?,
        };
        let ranked = RankedDissimilarities::new(triangle, self.criterion, self.abort_signal)?;
        Ok(cache.get_or_init(|| ranked))
    }

    /// Permutes rows from input order to shuffled order.
    pub fn shuffle_rows(&self, points: ArrayView2<f64>) -> Array2<f64> {
        Array2::from_shape_fn(points.dim(), |(i, axis)| points[[self.order.input_indices[i], axis]])
    }

    /// Permutes rows from shuffled order to input order.
    pub fn unshuffle_rows(&self, points: ArrayView2<f64>) -> Array2<f64> {
        points.select(Axis(0), &self.order.point_indices).as_standard_layout().into_owned()
    }
}

pub(crate) fn shuffle_indices(sample_count: usize, seed: u64) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..sample_count).collect();
    indices.shuffle(&mut RandomStream::SampleOrder.create_rng(seed));
    indices
}

/// Returns a label that identical samples share, if there are enough of them to repay the weights.
fn find_mergeable_samples(source: &dyn Dissimilarities, survey: &[f64]) -> Option<Vec<usize>> {
    let sample_count = source.sample_count();
    let has_zeros = survey.first()?.abs() <= SearchPolicy::MIN_RELATIVE_RANGE * survey.last()?;
    let labels = (has_zeros && sample_count > SearchPolicy::MIN_MERGED_POINTS)
        .then(|| source.find_identical_samples())??;
    let distinct_count = labels.iter().enumerate().filter(|&(i, &first)| i == first).count();
    (distinct_count as f64 <= SearchPolicy::MAX_DISTINCT_FRACTION * sample_count as f64)
        .then_some(labels)
}

/// Returns the fraction of the ascending `survey` that is at the maximum dissimilarity.
fn compute_saturated_fraction(survey: &[f64]) -> f64 {
    let threshold = survey.last().unwrap_or(&0.0) * (1.0 - SearchPolicy::MIN_RELATIVE_RANGE);
    1.0 - survey.partition_point(|&value| value < threshold) as f64 / survey.len().max(1) as f64
}

fn check_rankable(sample_count: usize, has_missing_pairs: bool) -> Result<(), SearchError> {
    let max_sample_count = RankedDissimilarities::MAX_SAMPLES;
    if sample_count > max_sample_count {
        return Err(SearchError::TooManySamples {
            sample_count,
            max_sample_count,
            has_missing_pairs,
        });
    }
    Ok(())
}

pub(crate) fn check_sample_count(sample_count: usize, k: usize) -> Result<(), SearchError> {
    if sample_count > 2 * k { Ok(()) } else { Err(SearchError::TooFewSamples { sample_count, k }) }
}

pub(crate) fn check_coordinates(
    points: ArrayView2<f64>,
    sample_count: usize,
) -> Result<(), SearchError> {
    let is_invalid = |value: f64| value.is_nan() || value.abs() >= MAX_COORDINATE;
    if points.nrows() != sample_count {
        Err(SearchError::CoordinateRowCount { expected: sample_count, actual: points.nrows() })
    } else if let Some(((row, column), &value)) =
        points.indexed_iter().find(|(_, x)| is_invalid(**x))
    {
        Err(SearchError::InvalidCoordinate { row, column, value })
    } else if points.rows().into_iter().all(|row| row == points.row(0)) {
        Err(SearchError::CoincidentCoordinates)
    } else {
        Ok(())
    }
}

/// Computes the pairs among the first `sample_count` samples, in parallel.
pub(crate) fn collect_prefix(
    source: &dyn Dissimilarities,
    sample_count: usize,
    observer: &dyn Observer,
) -> Result<Triangle, Cancelled> {
    const BAND_ROW_COUNT: usize = 32;
    let mut values = allocate_zeroed(pair_count(sample_count));
    let mut remaining = values.as_mut_slice();
    let split_band = |first_row: usize| {
        let rows = first_row..sample_count.min(first_row + BAND_ROW_COUNT);
        Some((remaining.split_off_mut(..pair_count(rows.end) - pair_count(first_row))?, rows))
    };
    let bands: Vec<_> = (0..sample_count).step_by(BAND_ROW_COUNT).filter_map(split_band).collect();
    bands.into_par_iter().with_max_len(1).try_for_each(|(output, rows)| {
        check_cancelled(observer).map(|()| source.fill(rows, output))
    })?;
    Ok(Triangle::new(sample_count, values))
}

/// Returns the survey that [`SearchPolicy`] describes.
fn survey_dissimilarities(
    source: &dyn Dissimilarities,
    observer: &dyn Observer,
) -> Result<Vec<f64>, Cancelled> {
    const COLUMN_COUNT: usize = SearchPolicy::SURVEY_PAIRS_PER_SAMPLE;
    const BLOCK_ROW_COUNT: usize = 4096;
    let n = source.sample_count();
    let complete_count =
        n.min((COLUMN_COUNT * n).isqrt().max(SearchPolicy::SURVEY_MIN_COMPLETE_SAMPLES));
    let mut values = collect_prefix(source, complete_count, observer)?.into_values();
    for first_row in (complete_count..n).step_by(BLOCK_ROW_COUNT) {
        check_cancelled(observer)?;
        let (rows, start) = (first_row..n.min(first_row + BLOCK_ROW_COUNT), values.len());
        values.resize(start + rows.len() * COLUMN_COUNT, 0.0);
        source.fill_block(rows, COLUMN_COUNT, &mut values[start..]);
    }
    Ok(values)
}
