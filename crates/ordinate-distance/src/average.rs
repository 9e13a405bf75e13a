//! The mean of repeated dissimilarity matrices, as in vegan's `avgdist`.

use ordinate_core::{
    Cancelled, Dissimilarities, Observer, Progress, Triangle, allocate_zeroed, pair_count,
};
use rayon::prelude::*;

use crate::validation::check_cancelled;

/// Repeats are prepared in parallel as long as their tables have at most this many cells in all.
const MAX_BATCH_CELLS: usize = 1 << 20;

/// Averages the dissimilarities that `prepare_repeat` returns for each repeat index, on a table of
/// `sample_count` samples and `cell_count` non-zero cells. Only the mean is stored.
pub fn average_dissimilarities<E: From<Cancelled> + Send>(
    [sample_count, cell_count]: [usize; 2],
    repeat_count: usize,
    prepare_repeat: impl Fn(usize) -> Result<Box<dyn Dissimilarities + Send>, E> + Sync,
    observer: &dyn Observer,
) -> Result<Triangle, E> {
    let batch_size =
        (MAX_BATCH_CELLS / cell_count.max(1)).clamp(1, 2 * rayon::current_num_threads());
    let mut sums = Triangle::new(sample_count, allocate_zeroed(pair_count(sample_count)));
    for start in (0..repeat_count).step_by(batch_size) {
        check_cancelled(observer)?;
        let fraction = start as f64 / repeat_count as f64;
        observer.progress(Progress { stage: "rarefaction", fraction, stress: None });
        let indices = start..repeat_count.min(start + batch_size);
        // Collected in order, so that the error does not depend on the thread count.
        let batch: Vec<_> = indices.into_par_iter().map(&prepare_repeat).collect();
        let batch = batch.into_iter().collect::<Result<Vec<_>, E>>()?;
        sums.try_update_bands(observer, |rows, sums| {
            let mut values = vec![0.0; sums.len()];
            for source in &batch {
                source.fill(rows.clone(), &mut values);
                sums.iter_mut().zip(&values).for_each(|(sum, value)| *sum += value);
            }
        })?;
    }
    sums.values_mut().par_iter_mut().for_each(|sum| *sum /= repeat_count as f64);
    Ok(sums)
}
