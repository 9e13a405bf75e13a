//! UniFrac on deep trees, where a table of samples × branches would far exceed the input.
//!
//! Each pair is summed over its induced subtree, whose nodes are the pair's tips and the lowest
//! common ancestors of tips that are adjacent in preorder. Memory is linear in the table and tree.

use std::ops::Range;
use std::sync::Arc;

use ordinate_core::{Dissimilarities, Row, Table};
use ordinate_distance::Index;

/// A heavy-path decomposition, which finds a lowest common ancestor in logarithmic time.
struct HeavyPaths {
    /// For each node, the first node of its path and the parent of that node.
    heads: Vec<[u32; 2]>,
    /// The distance of each node from the root.
    depths: Vec<f64>,
}

impl HeavyPaths {
    fn new(parents: &[u32], lengths: &[f64]) -> Self {
        let node_count = parents.len();
        // The size and the index of the largest child subtree of each node.
        let (mut sizes, mut heaviest) = (vec![1u32; node_count], vec![(0, 0); node_count]);
        for node in (1..node_count).rev() {
            let parent = parents[node] as usize;
            sizes[parent] += sizes[node];
            heaviest[parent] = heaviest[parent].max((sizes[node], node));
        }
        let (mut heads, mut depths) = (vec![[0; 2]; node_count], vec![0.0; node_count]);
        for node in 1..node_count {
            let parent = parents[node] as usize;
            let is_heavy = heaviest[parent].1 == node;
            heads[node] = if is_heavy { heads[parent] } else { [node as u32, parent as u32] };
            depths[node] = depths[parent] + lengths[node];
        }
        Self { heads, depths }
    }

    #[inline]
    fn find_common_ancestor(&self, mut a: u32, mut b: u32) -> u32 {
        loop {
            let ([head_a, exit_a], [head_b, exit_b]) =
                (self.heads[a as usize], self.heads[b as usize]);
            if head_a == head_b {
                return a.min(b);
            }
            // In preorder, the later head is not an ancestor of the other node.
            (a, b) = if head_a > head_b { (exit_a, b) } else { (a, exit_b) };
        }
    }
}

/// A node, and the proportion of each sample of a pair below it.
type Subtree = (u32, [f64; 2]);
/// Ends a list of tips.
const SENTINEL: (u32, f64) = (u32::MAX, 0.0);

pub(crate) struct PairwiseUnifrac {
    paths: Arc<HeavyPaths>,
    /// The (node, proportion) of each sample's tips in preorder, and then [`SENTINEL`].
    samples: Vec<Arc<[(u32, f64)]>>,
    index: Index,
}

impl PairwiseUnifrac {
    /// `parents` and `lengths` are in preorder, and `tips` has the node of each column of `table`.
    pub fn new(
        (parents, lengths, tips): (&[u32], &[f64], &[u32]),
        table: &Table,
        index: Index,
        is_binary: bool,
    ) -> Self {
        let get_weight = |value| if is_binary { 1.0 } else { value };
        let list_tips = |row: Row| {
            let total: f64 = row.values.iter().copied().map(get_weight).sum();
            let cells = row.iter().map(|(column, value)| (tips[column], get_weight(value) / total));
            let mut cells = Vec::from_iter(cells.chain([SENTINEL]));
            cells.sort_by_key(|&(node, _)| node);
            cells.into()
        };
        let paths = Arc::new(HeavyPaths::new(parents, lengths));
        Self { paths, samples: table.rows().map(list_tips).collect(), index }
    }

    /// Sums length × `get_terms` of the two proportions, over the branches of samples `pair`.
    #[inline]
    fn sum_branches(
        &self,
        pair: [usize; 2],
        stack: &mut Vec<Subtree>,
        get_terms: impl Fn(f64, f64) -> [f64; 2],
    ) -> [f64; 2] {
        let ([mut a, mut b], depths) = (pair.map(|i| &*self.samples[i]), &self.paths.depths);
        // `stack` holds the ancestors of `top` that have been found so far.
        let (mut sums, mut top): (_, Subtree) = ([0.0; 2], (0, [0.0; 2]));
        stack.clear();
        loop {
            let tip = a[0].0.min(b[0].0);
            let is_end = tip == SENTINEL.0;
            let ancestor = if is_end { 0 } else { self.paths.find_common_ancestor(top.0, tip) };
            while top.0 > ancestor {
                let (node, [p, q]) = top;
                let (parent, [parent_p, parent_q]) =
                    stack.pop_if(|entry| entry.0 >= ancestor).unwrap_or((ancestor, [0.0; 2]));
                let length = depths[node as usize] - depths[parent as usize];
                let terms = get_terms(p, q);
                sums = [sums[0] + length * terms[0], sums[1] + length * terms[1]];
                top = (parent, [parent_p + p, parent_q + q]);
            }
            if is_end {
                return sums;
            }
            let proportions = [&mut a, &mut b].map(|cells| {
                let (node, proportion) = cells[0];
                *cells = &cells[usize::from(node == tip)..];
                if node == tip { proportion } else { 0.0 }
            });
            if top.0 == tip {
                // Two taxa match this tip.
                top.1 = [top.1[0] + proportions[0], top.1[1] + proportions[1]];
            } else {
                stack.push(std::mem::replace(&mut top, (tip, proportions)));
            }
        }
    }

    fn compute_distance(&self, pair: [usize; 2], stack: &mut Vec<Subtree>) -> f64 {
        let [numerator, denominator] = match self.index {
            Index::Unifrac => {
                self.sum_branches(pair, stack, |p, q| [f64::from(p.min(q) == 0.0), 1.0])
            }
            Index::GeneralizedUnifrac { alpha } => self.sum_branches(pair, stack, |p, q| {
                let total = (p + q).max(f64::MIN_POSITIVE);
                let weight = if alpha == 0.5 { total.sqrt() } else { total.powf(alpha) };
                [weight * ((p - q).abs() / total), weight]
            }),
            _ => self.sum_branches(pair, stack, |p, q| [(p - q).abs(), p + q]),
        };
        if self.index == Index::WeightedUnifrac {
            numerator
        } else {
            numerator / denominator.max(f64::MIN_POSITIVE)
        }
    }

    fn fill_pairs(&self, pairs: impl Iterator<Item = [usize; 2]>, output: &mut [f64]) {
        let mut stack = Vec::new();
        pairs
            .zip(output)
            .for_each(|(pair, value)| *value = self.compute_distance(pair, &mut stack));
    }
}

impl Dissimilarities for PairwiseUnifrac {
    fn sample_count(&self) -> usize {
        self.samples.len()
    }

    fn fill(&self, rows: Range<usize>, output: &mut [f64]) {
        self.fill_pairs(rows.flat_map(|i| (0..i).map(move |j| [i, j])), output);
    }

    fn fill_block(&self, rows: Range<usize>, column_count: usize, output: &mut [f64]) {
        self.fill_pairs(rows.flat_map(|i| (0..column_count).map(move |j| [i, j])), output);
    }

    fn select(&self, sample_indices: &[usize]) -> Box<dyn Dissimilarities + '_> {
        let samples = sample_indices.iter().map(|&i| Arc::clone(&self.samples[i])).collect();
        Box::new(Self { paths: Arc::clone(&self.paths), samples, index: self.index })
    }
}
