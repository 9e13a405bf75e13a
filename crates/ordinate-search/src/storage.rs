//! Which pairs a search stores, and the memory that it needs.

use ordinate_core::ExecutionContext;
use ordinate_optim::{QuantizedDissimilarities, RankedDissimilarities};

use crate::options::SearchOptions;
use crate::policy::SearchPolicy;

/// Returns the number of samples whose pairs are stored. It does not depend on the memory budget,
/// and so neither does the result.
pub(crate) fn plan_stored_count(sample_count: usize, unsaturated_fraction: f64) -> usize {
    let (min_count, max_count) = SearchPolicy::STORED_SAMPLE_LIMITS;
    let informative_count =
        (SearchPolicy::STORED_INFORMATIVE_SAMPLES / unsaturated_fraction) as usize;
    let stored_count = (sample_count / SearchPolicy::SAMPLES_PER_STORED_SAMPLE)
        .clamp(min_count, max_count)
        .max(informative_count.min(SearchPolicy::MAX_SPARSE_STORED_SAMPLES))
        .next_multiple_of(QuantizedDissimilarities::PREFIX_ALIGNMENT);
    if sample_count <= SearchPolicy::FULLY_STORED_MAX_SAMPLES {
        sample_count
    } else {
        stored_count.min(sample_count)
    }
}

/// Returns the peak bytes that a search allocates on the threads of `context`. A large table in
/// which nearly all pairs are saturated needs more, which the search checks itself.
pub fn estimate_memory(
    sample_count: usize,
    has_missing_pairs: bool,
    options: &SearchOptions,
    context: &ExecutionContext,
) -> u64 {
    let (criterion, k) = (options.criterion, options.k.min(ordinate_optim::MAX_DIMENSIONS));
    let estimate_ranked = |count| RankedDissimilarities::estimate_memory(count, criterion.model);
    let is_scored_exactly = sample_count <= SearchPolicy::EXACT_SCORING_MAX_SAMPLES
        || has_missing_pairs
        || !criterion.is_kruskal();
    let replicate_count = sample_count.min(SearchPolicy::REPLICATE_MAX_SAMPLES);
    // The ranked pairs, or else the subsample for ties and the coarse level of a sparse table.
    let (stored_count, scoring_bytes) = match is_scored_exactly {
        true => (sample_count, estimate_ranked(sample_count) + estimate_ranked(replicate_count)),
        false => (plan_stored_count(sample_count, 1.0), (sample_count.pow(2) as u64).min(32 << 20)),
    };
    // The partial gradients of the kernel's tasks, and the L-BFGS history.
    let bytes_per_sample = ((k + 1) * (sample_count / 48).min(700) + k * 400) as u64;
    // The residual bins, one band of codes, and one start's exact objective.
    let bytes_per_thread = (3 << 20)
        + 48 * sample_count as u64
        + estimate_ranked(sample_count.min(SearchPolicy::SINGLE_LEVEL_MAX_SAMPLES)) / 2;
    QuantizedDissimilarities::estimate_memory(stored_count)
        + scoring_bytes
        + bytes_per_sample * sample_count as u64
        + bytes_per_thread * context.install(rayon::current_num_threads) as u64
}
