//! Müllner's generic algorithm, which repeatedly merges the two nearest clusters.
//!
//! Community data have many ties, and a tree depends on how they are broken. As in R's `hclust`, a
//! cluster is identified by its first sample, and the first of several tied pairs is merged.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ordinate_core::{Dissimilarities, Observer, Triangle, allocate_zeroed, pair_count};
use rayon::prelude::*;

use super::merge::Merge;
use crate::error::{Error, check_cancelled};

/// The bits of a dissimilarity, which have the same order, and the index of the earlier cluster.
type Link = (u64, usize);

/// `update` takes a third cluster's dissimilarities to the two that are joined, theirs to each
/// other, and the three sizes.
pub(super) fn merge_nearest_clusters(
    dissimilarities: &Triangle,
    transform: impl Fn(f64) -> f64 + Sync,
    update: impl Fn(f64, f64, f64, [f64; 3]) -> f64,
    observer: &dyn Observer,
) -> Result<Vec<Merge>, Error> {
    let sample_count = dissimilarities.sample_count();
    let mut cells: Vec<f64> = allocate_zeroed(dissimilarities.values().len());
    // Infinite for a merged cluster. It is added to the cells, so that a row scan needs no branch.
    let mut penalties = vec![0.0; sample_count];
    let mut remainder = cells.as_mut_slice();
    let rows: Vec<&mut [f64]> =
        (0..sample_count).filter_map(|i| remainder.split_off_mut(..i)).collect();
    let initialize_row = |row: &mut [f64]| {
        let values = dissimilarities.row(row.len());
        row.iter_mut().zip(values).for_each(|(cell, value)| *cell = transform(value.abs()));
        find_best_link(row, &penalties)
    };
    // A bound on each row's best link. A stale bound is detected when it is popped.
    let mut links: Vec<Link> = rows.into_par_iter().with_max_len(64).map(initialize_row).collect();
    let mut queue: BinaryHeap<_> = (1..sample_count).map(|i| Reverse((links[i], i))).collect();
    let (mut active, mut sizes) = (Vec::from_iter(0..sample_count), vec![1.0; sample_count]);
    let (mut nodes, mut merges) = (active.clone(), Vec::with_capacity(sample_count - 1));
    while let Some(Reverse((link, high))) = queue.pop() {
        let (height, low) = (f64::from_bits(link.0), link.1);
        if sizes[high] == 0.0 || links[high] != link {
            continue;
        }
        check_cancelled(observer)?;
        let mut stale_row = high;
        if cells[pair_count(high) + low] + penalties[low] == height {
            let find_position = |cluster: usize| active.partition_point(|&other| other < cluster);
            let (first, second) = (find_position(low), find_position(high));
            let update_cell = |cells: &mut [f64], [kept, removed]: [usize; 2], other: usize| {
                let sizes = [sizes[low], sizes[high], sizes[other]];
                cells[kept] = update(cells[kept], cells[removed], height, sizes);
                cells[kept].to_bits()
            };
            for &other in &active[..first] {
                update_cell(
                    &mut cells,
                    [low, high].map(|cluster| pair_count(cluster) + other),
                    other,
                );
            }
            active.remove(second);
            for &other in &active[first + 1..] {
                let removed = pair_count(high.max(other)) + high.min(other);
                let link =
                    (update_cell(&mut cells, [pair_count(other) + low, removed], other), low);
                if link < links[other] {
                    links[other] = link;
                    queue.push(Reverse((link, other)));
                }
            }
            penalties[high] = f64::INFINITY;
            let (a, b) = (nodes[low], nodes[high]);
            nodes[low] = sample_count + merges.len();
            merges.push(Merge { left: a.min(b), right: a.max(b), height });
            (sizes[low], sizes[high], stale_row) = (sizes[low] + sizes[high], 0.0, low);
        }
        // The first sample's cluster is never removed, so every other row always has a link.
        if stale_row > 0 {
            links[stale_row] =
                find_best_link(&cells[pair_count(stale_row)..][..stale_row], &penalties);
            queue.push(Reverse((links[stale_row], stale_row)));
        }
    }
    Ok(merges)
}

/// Finds the first minimum of a row.
fn find_best_link(row: &[f64], penalties: &[f64]) -> Link {
    const CHUNK_LENGTH: usize = 64;
    let mut best = (u64::MAX, 0);
    for (chunk, first) in row.chunks(CHUNK_LENGTH).zip((0..).step_by(CHUNK_LENGTH)) {
        let iter_cells =
            || chunk.iter().zip(&penalties[first..]).map(|(cell, penalty)| cell + penalty);
        // No early exit within a chunk, so that the loop is vectorized.
        let bound = f64::from_bits(best.0);
        if !iter_cells().fold(true, |all, cell| all & (cell >= bound)) {
            best = iter_cells().map(f64::to_bits).zip(first..).fold(best, Link::min);
        }
    }
    best
}
