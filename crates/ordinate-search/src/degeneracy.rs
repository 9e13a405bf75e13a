//! Detection of degenerate solutions, and selection of the bounds that prevent them.

use ndarray::ArrayView2;
use ordinate_core::Cancelled;
use ordinate_optim::{DisparityBounds, MISSING_CODE, Ties, check_cancelled};
use rayon::prelude::*;

use crate::geometry::{compute_diameter, compute_distance};
use crate::policy::SearchPolicy;
use crate::problem::Problem;

/// The occasion of a check, which determines its cost and its sensitivity.
#[derive(Clone, Copy)]
pub(crate) enum DegeneracyCheck {
    /// During a minimization: cheap, with raised limits.
    Iteration,
    /// On the result of an unconstrained search.
    Final,
}

/// Whether the distances of `points`, a configuration of a prefix of the samples, are far more
/// spread than the dissimilarities. A true outlier under an unbounded index spreads both.
pub(crate) fn is_degenerate(
    problem: &Problem,
    points: ArrayView2<f64>,
    check: DegeneracyCheck,
) -> Result<bool, Cancelled> {
    let (max_sample_count, limit_factor) = match check {
        DegeneracyCheck::Iteration => {
            (SearchPolicy::ITERATION_CHECK_SAMPLES, SearchPolicy::ITERATION_LIMIT_FACTOR)
        }
        DegeneracyCheck::Final => (SearchPolicy::FINAL_CHECK_SAMPLES, 1.0),
    };
    // A prefix of merged points is not a uniform sample, but a prefix of the source is.
    let point_indices = problem.source_indices.iter().map(|&i| problem.order.point_indices[i]);
    let indices =
        Vec::from_iter(point_indices.filter(|&i| i < points.nrows()).take(max_sample_count));
    let n = indices.len();
    let pairs =
        (0..n).flat_map(|i| (0..i).map(move |j| (i, j))).map(|(i, j)| (indices[i], indices[j]));
    let mut distances: Vec<f64> =
        pairs.map(|(i, j)| compute_distance(points.row(i), points.row(j))).collect();
    let (diameter, pair_count) = (compute_diameter(points, problem.abort_signal)?, distances.len());
    let mut lower_part = distances.as_mut_slice();
    Ok(SearchPolicy::MAX_SPREAD_BY_QUANTILE.iter().any(|&(quantile, max_spread)| {
        let rank = (quantile * pair_count as f64) as usize;
        // Fewer than n / 2 coincident pairs do not make a solution degenerate.
        if rank < n / 2 {
            return false;
        }
        let distance;
        (lower_part, distance, _) =
            std::mem::take(&mut lower_part).select_nth_unstable_by(rank, f64::total_cmp);
        let survey_rank =
            SearchPolicy::SURVEY_QUANTILE_FACTOR * quantile * problem.survey.len() as f64;
        let relative_dissimilarity =
            problem.survey[survey_rank as usize] / problem.max_dissimilarity();
        let relative_distance = *distance / diameter * limit_factor;
        let spread_ratio =
            (SearchPolicy::SPREAD_EXCESS_DIVISOR / max_spread).max(SearchPolicy::MIN_SPREAD_RATIO);
        relative_distance < 1.0 / max_spread
            && relative_distance < relative_dissimilarity * spread_ratio
    }))
}

/// Whether a multilevel problem has a component or a sample that lowers `stress` by moving away.
/// Whether a minimization reaches that limit depends on the seed; this criterion does not.
pub(crate) fn has_diverging_samples(problem: &Problem, stress: f64) -> Result<bool, Cancelled> {
    if problem.sample_count() == problem.base_sample_count()
        || !problem.supports_quantized_stress()
        || problem.criterion.ties == Ties::Strong
    {
        return Ok(false);
    }
    Ok(problem.get_overlap_graph()?.is_some_and(|graph| {
        graph.components.len() > 1
            || graph.find_diverging(stress, problem.input_count()).next().is_some()
    }))
}

/// Returns the widest bounds under which the largest disparity cannot exceed
/// [`SearchPolicy::MAX_BOUNDED_SPREAD`] times the median one. They depend only on the
/// dissimilarities.
pub(crate) fn select_bounds(problem: &Problem) -> Result<DisparityBounds, Cancelled> {
    let quantizer = problem.quantized.quantizer();
    let select_ratio = |relative_median: f64| {
        // The factor exceeds the quantization error, so that a median of exactly ½ or ¾ passes.
        let mut max_ratio = SearchPolicy::MAX_BOUNDED_SPREAD * relative_median * 1.001;
        if quantizer.saturation_code().is_none() {
            max_ratio = max_ratio.max(SearchPolicy::MIN_UNSATURATED_BOUND_RATIO);
        }
        let [ratios @ .., min_ratio] = SearchPolicy::BOUND_RATIOS;
        ratios.into_iter().find(|&ratio| ratio <= max_ratio).unwrap_or(min_ratio)
    };
    let [lower, upper] = SearchPolicy::MEDIAN_CONFIDENCE_QUANTILES.map(|quantile| {
        let value = problem.survey[(quantile * problem.survey.len() as f64) as usize];
        select_ratio(value / problem.max_dissimilarity())
    });
    // Without saturation, the survey may miss the maximum by any amount.
    if lower == upper && quantizer.saturation_code().is_some() {
        return Ok(DisparityBounds { ratio: lower });
    }
    let histogram = count_codes(problem)?;
    let total: u64 = histogram.iter().sum();
    let mut cumulative = 0;
    let median_code = histogram.iter().position(|count| {
        cumulative += count;
        2 * cumulative >= total
    });
    let [median, max] = [median_code, histogram.iter().rposition(|&count| count > 0)]
        .map(|code| quantizer.decode_scaled(code.unwrap_or(0) as u16));
    Ok(DisparityBounds { ratio: select_ratio(median / max) })
}

/// Returns the number of observed pairs of input samples with each code, among the stored ones.
fn count_codes(problem: &Problem) -> Result<Vec<u64>, Cancelled> {
    let (n, task_count) = (problem.quantized.stored_count(), rayon::current_num_threads());
    let counts = Vec::from_iter(problem.compute_weights(n).into_iter().map(|count| count as u64));
    let mut zero_code = [0];
    problem.quantized.quantizer().encode(&[0.0], &mut zero_code);
    let count_rows = |task: usize| {
        let (mut histogram, mut codes) = (vec![0; 1 << u16::BITS], vec![0; n]);
        for i in (task..n).step_by(task_count) {
            check_cancelled(problem.abort_signal)?;
            problem.quantized.copy_row(i, &mut codes[..i]);
            for (&code, count) in codes[..i].iter().zip(&counts) {
                histogram[usize::from(code)] += counts[i] * count;
            }
            histogram[usize::from(zero_code[0])] += counts[i] * (counts[i] - 1) / 2;
        }
        histogram.truncate(MISSING_CODE.into());
        Ok(histogram)
    };
    let add_counts = |a: Vec<u64>, b: Vec<u64>| Ok(a.iter().zip(b).map(|(a, b)| a + b).collect());
    let histograms = (0..task_count).into_par_iter().map(count_rows);
    histograms.try_reduce_with(add_counts).expect("at least one thread")
}
