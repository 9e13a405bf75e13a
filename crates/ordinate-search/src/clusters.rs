//! Clusters of samples at several scales, by average linkage.

use ordinate_core::{Cancelled, Observer};
use ordinate_optim::{QuantizedDissimilarities, check_cancelled};
use rayon::prelude::*;

use crate::policy::SearchPolicy;

/// Returns the clusters of the first `weights.len()` samples that exist at any of
/// [`SearchPolicy::CLUSTER_SIMILARITIES`], where similarity is 1 − δ / max δ.
pub(crate) fn find_clusters(
    quantized: &QuantizedDissimilarities,
    weights: &[f64],
    observer: &dyn Observer,
) -> Result<Vec<Vec<usize>>, Cancelled> {
    let (n, quantizer) = (weights.len(), quantized.quantizer());
    let compute_row = |i: usize| {
        let compute_similarity =
            |j| (1.0 - quantizer.decode_scaled(quantized.get_code(i, j))) as f32;
        Vec::from_iter((0..n).map(|j| if i == j { f32::MIN } else { compute_similarity(j) }))
    };
    let mut similarities: Vec<_> = (0..n).into_par_iter().map(compute_row).collect();
    let mut members = Vec::from_iter((0..n).map(|i| vec![i]));
    let (mut weights, mut heights) = (weights.to_vec(), vec![1.0; n]);
    let (mut active, mut chain, mut clusters) = (Vec::from_iter(0..n), Vec::new(), Vec::new());
    // The nearest-neighbour chain algorithm.
    while active.len() > 1 {
        check_cancelled(observer)?;
        let a = chain.pop().unwrap_or(active[0]);
        let row = &similarities[a];
        let initial = chain.last().copied().unwrap_or(a);
        let b = active.iter().fold(initial, |best, &j| if row[j] > row[best] { j } else { best });
        if chain.pop_if(|previous| *previous == b).is_none() {
            chain.extend([a, b]);
            continue;
        }
        let height = row[b];
        for child in [a, b] {
            let is_cut = |&similarity: &f32| height < similarity && similarity <= heights[child];
            if SearchPolicy::CLUSTER_SIMILARITIES.iter().any(is_cut) {
                clusters.push(members[child].clone());
            }
        }
        active.retain(|&j| j != b);
        let share = (weights[b] / (weights[a] + weights[b])) as f32;
        for &j in active.iter().filter(|&&j| j != a) {
            let merged = similarities[a][j] + share * (similarities[b][j] - similarities[a][j]);
            (similarities[a][j], similarities[j][a]) = (merged, merged);
        }
        let absorbed = std::mem::take(&mut members[b]);
        members[a].extend(absorbed);
        (weights[a], heights[a]) = (weights[a] + weights[b], height);
    }
    clusters.iter_mut().for_each(|cluster| cluster.sort_unstable());
    Ok(clusters)
}
