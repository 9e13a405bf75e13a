//! Single linkage by Kruskal's algorithm, in a few passes and with no copy of the dissimilarities.
//!
//! Each pass takes the shortest links that remain between clusters. Ties are broken as for the
//! other linkages: a cluster is identified by its first sample, and the first pair is merged first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ordinate_core::{Dissimilarities, Observer, Triangle, find_root};
use rayon::prelude::*;

use super::merge::Merge;
use crate::error::{Error, check_cancelled};

/// The bits of a dissimilarity, which have the same order, and two sample indices.
type Link = (u64, [u32; 2]);

pub(super) fn compute_single_linkage(
    dissimilarities: &Triangle,
    observer: &dyn Observer,
) -> Result<Vec<Merge>, Error> {
    let sample_count = dissimilarities.sample_count();
    let mut forest = Forest {
        parents: (0..sample_count).collect(),
        nodes: (0..sample_count).collect(),
        merges: Vec::new(),
    };
    let mut link_count = 4 * sample_count;
    while forest.merges.len() + 1 < sample_count {
        let clusters: Vec<usize> = (0..sample_count).map(|i| forest.find_cluster(i)).collect();
        let mut links = collect_links(
            dissimilarities,
            &clusters,
            estimate_threshold(dissimilarities, &clusters, link_count),
        );
        check_cancelled(observer)?;
        links.par_sort_unstable_by_key(|link| link.0);
        links.chunk_by(|a, b| a.0 == b.0).for_each(|tied| forest.merge_tied_links(tied));
        link_count *= 8;
    }
    Ok(forest.merges)
}

/// Estimates from a few rows the dissimilarity below which `link_count` pairs link clusters.
fn estimate_threshold(dissimilarities: &Triangle, clusters: &[usize], link_count: usize) -> f64 {
    let step = dissimilarities.sample_count().div_ceil(32);
    let iter_between_clusters = |i: usize| {
        dissimilarities.row(i).iter().zip(clusters).filter(move |cell| *cell.1 != clusters[i])
    };
    let mut values: Vec<f64> = (0..dissimilarities.sample_count())
        .step_by(step)
        .flat_map(iter_between_clusters)
        .map(|cell| cell.0.abs())
        .collect();
    if link_count / step < values.len() {
        *values.select_nth_unstable_by(link_count / step, f64::total_cmp).1
    } else {
        f64::INFINITY
    }
}

/// Finds each sample's shortest link to the earlier samples of each other cluster, up to `limit`.
fn collect_links(dissimilarities: &Triangle, clusters: &[usize], limit: f64) -> Vec<Link> {
    let scan_row = |link_indices: &mut Vec<usize>, i: usize| {
        let mut links: Vec<Link> = Vec::new();
        let is_link =
            |(value, &cluster): (&f64, &usize)| (value.abs() <= limit) & (cluster != clusters[i]);
        for (values, others) in dissimilarities.row(i).chunks(32).zip(clusters.chunks(32)) {
            // No early exit within a chunk, so that the loop is vectorized.
            if values.iter().zip(others).fold(false, |any, cell| any | is_link(cell)) {
                for (value, &other) in values.iter().zip(others).filter(|&cell| is_link(cell)) {
                    let link = (value.abs().to_bits(), [other as u32, i as u32]);
                    // A stale index from another row is detected by its samples.
                    match links.get_mut(link_indices[other]).filter(|existing| existing.1 == link.1)
                    {
                        Some(existing) => existing.0 = existing.0.min(link.0),
                        None => {
                            link_indices[other] = links.len();
                            links.push(link);
                        }
                    }
                }
            }
        }
        links
    };
    let rows = (0..dissimilarities.sample_count()).into_par_iter().with_max_len(64);
    rows.map_init(|| vec![0; clusters.len()], scan_row).flatten_iter().collect()
}

struct Forest {
    /// A union-find forest whose roots are the first samples of the clusters.
    parents: Vec<usize>,
    /// The tree's node for each cluster.
    nodes: Vec<usize>,
    merges: Vec<Merge>,
}

impl Forest {
    fn find_cluster(&mut self, i: usize) -> usize {
        find_root(&mut self.parents, i)
    }

    /// Merges along links of one height. The first cluster is extended until it has no link.
    fn merge_tied_links(&mut self, links: &[Link]) {
        let ends = links.iter().map(|link| link.1.map(|i| self.find_cluster(i as usize)));
        let mut arcs: Vec<[usize; 2]> =
            ends.filter(|[a, b]| a != b).flat_map(|[a, b]| [[a, b], [b, a]]).collect();
        arcs.sort_unstable();
        let iter_neighbours = |cluster: usize| {
            let tail = arcs[arcs.partition_point(|arc| arc[0] < cluster)..].iter();
            tail.take_while(move |arc| arc[0] == cluster).map(|arc| Reverse(arc[1]))
        };
        for low in arcs.chunk_by(|a, b| a[0] == b[0]).map(|arcs| arcs[0][0]) {
            let mut queue: BinaryHeap<_> = iter_neighbours(low).collect();
            while let Some(Reverse(high)) = queue.pop() {
                if self.find_cluster(high) != self.find_cluster(low) {
                    let (a, b, height) =
                        (self.nodes[low], self.nodes[high], f64::from_bits(links[0].0));
                    (self.parents[high], self.nodes[low]) =
                        (low, self.nodes.len() + self.merges.len());
                    self.merges.push(Merge { left: a.min(b), right: a.max(b), height });
                    queue.extend(iter_neighbours(high));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use ordinate_core::{Silent, create_rng};
    use rand::RngExt;

    use super::*;
    use crate::cluster::agglomerate::merge_nearest_clusters;

    #[test]
    fn ties_are_broken_as_for_the_other_linkages() {
        for seed in 0..60 {
            let mut rng = create_rng(seed, 0);
            let (sample_count, level_count) = (rng.random_range(2..150), 2 + seed * seed);
            // Separated groups need several passes.
            let get_separation =
                |i: usize, j: usize| level_count * u64::from(i % 3 != j % 3) * (seed % 2);
            let dissimilarities = Triangle::from_fn(sample_count, |i, j| {
                (rng.random_range(0..level_count) + get_separation(i, j)) as f64
            });
            assert_eq!(
                compute_single_linkage(&dissimilarities, &Silent),
                merge_nearest_clusters(&dissimilarities, |x| x, |a, b, _, _| a.min(b), &Silent),
                "seed {seed}"
            );
        }
    }
}
