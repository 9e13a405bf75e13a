//! A tree whose tips are the columns of a table, and the indices that sum over its branches.

use ordinate_core::{Dissimilarities, ExecutionContext, Row, Table, TableBuilder};
use ordinate_distance::{BranchNormalization, DissimilarityEvaluator, Distance, Index};
use rayon::prelude::*;

use crate::generalized::GeneralizedUnifrac;
use crate::pairwise::PairwiseUnifrac;
use crate::{Error, Tree};

/// The samples whose branches are collected between two checks for cancellation.
const BATCH_SAMPLE_COUNT: usize = 256;
/// The peak memory of a kernel for each non-zero cell of the table of samples × branches.
const BYTES_PER_BRANCH_CELL: u64 = 48;
/// The maximum size of that table, as a multiple of the input's non-zero cells and the tree's
/// nodes. Above it, [`PairwiseUnifrac`] is used.
const MAX_BRANCH_CELL_RATIO: usize = 64;

/// The part of a tree that connects a list of taxa to the root. The tables given to its methods
/// must have those taxa as their columns.
#[derive(Clone, Debug)]
pub struct MatchedTree {
    /// The parent of each node, in preorder.
    parents: Vec<u32>,
    lengths: Vec<f64>,
    /// The node of each taxon.
    tips: Vec<u32>,
}

/// The buffers for the traversal of one sample's subtree.
struct Traversal<'t> {
    tree: &'t MatchedTree,
    /// The abundance below each node, which is 0 outside `nodes`.
    abundances: Vec<f64>,
    /// The nodes of the subtree without the root, ascending.
    nodes: Vec<u32>,
    tips: Vec<u32>,
}

impl<'t> Traversal<'t> {
    fn new(tree: &'t MatchedTree) -> Self {
        let abundances = vec![0.0; tree.parents.len()];
        Self { tree, abundances, nodes: Vec::new(), tips: Vec::new() }
    }

    /// Visits the ancestors of the taxa in `row`, in time proportional to their number.
    fn load_sample(&mut self, row: Row, is_binary: bool) -> &mut Self {
        let Self { tree, abundances, nodes, tips } = self;
        nodes.drain(..).chain([0]).for_each(|node| abundances[node as usize] = 0.0);
        for (column, value) in row.iter() {
            abundances[tree.tips[column] as usize] += if is_binary { 1.0 } else { value };
            tips.push(tree.tips[column]);
        }
        tips.sort_unstable();
        // In preorder, an ancestor is new exactly if it follows the previous tip.
        let mut previous_tip = 0;
        for tip in tips.drain(..) {
            let (start, mut node) = (nodes.len(), tip);
            while node > previous_tip {
                nodes.push(node);
                node = tree.parents[node as usize];
            }
            nodes[start..].reverse();
            previous_tip = tip;
        }
        for &node in nodes.iter().rev() {
            abundances[tree.parents[node as usize] as usize] += abundances[node as usize];
        }
        self
    }

    /// The (node, length, proportion of the sample below it) of each branch of positive length.
    fn branches(&self) -> impl Iterator<Item = (usize, f64, f64)> {
        let Self { tree, abundances, nodes, .. } = self;
        let branches = nodes.iter().map(|&node| node as usize).filter(|&j| tree.lengths[j] > 0.0);
        branches.map(|j| (j, tree.lengths[j], abundances[j] / abundances[0]))
    }
}

fn split_batches(sample_count: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let starts = (0..sample_count).step_by(BATCH_SAMPLE_COUNT);
    starts.map(move |start| start..sample_count.min(start + BATCH_SAMPLE_COUNT))
}

impl MatchedTree {
    /// Matches `taxa` to the tips of `tree`, which may have others too.
    pub fn new(tree: &Tree, taxa: &[String]) -> Result<Self, Error> {
        let tips = tree.find_tips(taxa)?;
        let (nodes, new_indices) = tree.extract_subtree(&tips);
        if nodes.iter().all(|node| node.length == 0.0) {
            return Err(Error::NoBranchLengths);
        }
        Ok(Self {
            parents: nodes.iter().map(|node| node.parent as u32).collect(),
            lengths: nodes.iter().map(|node| node.length).collect(),
            tips: tips.iter().map(|&tip| new_indices[tip] as u32).collect(),
        })
    }

    /// Applies `map` to the subtree of each sample in `indices`, in parallel.
    fn map_samples<T: Send>(
        &self,
        table: &Table,
        indices: std::ops::Range<usize>,
        is_binary: bool,
        map: impl Fn(&Traversal) -> T + Sync,
    ) -> Vec<T> {
        assert_eq!(table.taxa().len(), self.tips.len(), "expected one column for each taxon");
        let visit = |traversal: &mut Traversal, index| {
            map(traversal.load_sample(table.row(index), is_binary))
        };
        indices.into_par_iter().with_min_len(16).map_init(|| Traversal::new(self), visit).collect()
    }

    /// Returns Faith's phylogenetic diversity of each sample: the length of the branches that
    /// connect its taxa to the root.
    pub fn compute_faith_pd(&self, table: &Table) -> Vec<f64> {
        self.map_samples(table, 0..table.sample_count(), true, |traversal| {
            traversal.branches().fold(0.0, |sum, (_, length, _)| sum + length)
        })
    }

    /// Returns the UniFrac distances of the samples of `table`, which are computed on demand.
    ///
    /// # Panics
    /// If the index of `distance` is not phylogenetic.
    pub fn prepare_unifrac(
        &self,
        table: &Table,
        distance: &Distance,
        context: &ExecutionContext,
    ) -> Result<Box<dyn Dissimilarities + Send>, Error> {
        distance.validate_table(table)?;
        assert!(distance.index.is_phylogenetic(), "expected a phylogenetic index");
        if let Index::GeneralizedUnifrac { alpha } = distance.index
            && !(0.0..=1.0).contains(&alpha)
        {
            return Err(Error::InvalidAlpha { alpha });
        }
        let Some(cell_count) = context.install(|| self.count_branch_cells(table, context))? else {
            return Ok(Box::new(self.prepare_pairwise(table, distance)));
        };
        context.memory().check(BYTES_PER_BRANCH_CELL * cell_count as u64).map_err(Error::Memory)?;
        let build = |get_value| {
            context.install(|| {
                self.build_branch_table(table, cell_count, distance.binary, get_value, context)
            })
        };
        let multiply: fn(f64, f64) -> f64 = |length, proportion| length * proportion;
        let (branches, normalization) = match distance.index {
            Index::Unifrac => (build(|length, _| length)?, BranchNormalization::Union),
            Index::WeightedUnifrac => (build(multiply)?, BranchNormalization::None),
            Index::GeneralizedUnifrac { alpha: alpha @ 0.0..1.0 } => {
                let proportions = build(|_, proportion| proportion)?;
                let lengths = self.lengths.clone();
                return Ok(Box::new(GeneralizedUnifrac::new(proportions, lengths, alpha)));
            }
            _ => (build(multiply)?, BranchNormalization::Sum),
        };
        Ok(Box::new(
            context.install(|| DissimilarityEvaluator::from_branches(branches, normalization)),
        ))
    }

    pub(crate) fn prepare_pairwise(&self, table: &Table, distance: &Distance) -> PairwiseUnifrac {
        let tree = (&*self.parents, &*self.lengths, &*self.tips);
        PairwiseUnifrac::new(tree, table, distance.index, distance.binary)
    }

    /// Counts the branches of all samples. Returns `None` above [`MAX_BRANCH_CELL_RATIO`].
    pub(crate) fn count_branch_cells(
        &self,
        table: &Table,
        context: &ExecutionContext,
    ) -> Result<Option<usize>, Error> {
        let max_cell_count = MAX_BRANCH_CELL_RATIO * (table.values().len() + self.parents.len());
        let mut cell_count = 0;
        for batch in split_batches(table.sample_count()) {
            context.check_cancelled().map_err(|_| Error::Cancelled)?;
            let counts = self.map_samples(table, batch, true, |traversal| traversal.nodes.len());
            cell_count += counts.iter().sum::<usize>();
            if cell_count > max_cell_count {
                return Ok(None);
            }
        }
        Ok(Some(cell_count))
    }

    /// Returns the sparse table of samples × branches, whose cells are `get_value` of the branch's
    /// length and the proportion of the sample below it.
    fn build_branch_table(
        &self,
        table: &Table,
        cell_count: usize,
        is_binary: bool,
        get_value: fn(f64, f64) -> f64,
        context: &ExecutionContext,
    ) -> Result<Table<'static>, Error> {
        let mut builder = TableBuilder::new(vec![String::new(); self.parents.len()]);
        builder.reserve(cell_count);
        for batch in split_batches(table.sample_count()) {
            context.check_cancelled().map_err(|_| Error::Cancelled)?;
            let rows = self.map_samples(table, batch, is_binary, |traversal| {
                let mut cells = Vec::with_capacity(traversal.nodes.len());
                cells.extend(traversal.branches().map(|(j, length, p)| (j, get_value(length, p))));
                cells
            });
            rows.into_iter().for_each(|cells| builder.push(String::new(), cells));
        }
        Ok(builder.finish())
    }
}
