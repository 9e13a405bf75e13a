//! The tree of a data set's taxa.

use std::sync::Arc;

use ordinate_phylogeny::{MatchedTree, Tree};

use super::{Dataset, ResolvedPreprocessing};
use crate::{Error, ProvenanceStep, Result, TreeRooting};

impl Dataset<'_> {
    /// Sets the tree of the taxa with its root as it is, without recording a step.
    pub fn with_tree(mut self, tree: Tree) -> Self {
        self.tree = Some(Arc::new(tree));
        self
    }

    /// Sets the tree of the taxa, and records its `source`. By default only an unrooted tree is
    /// rooted at its midpoint, before any tip is pruned.
    pub fn join_tree(
        mut self,
        source: &str,
        tree: Tree,
        rooting: Option<TreeRooting>,
    ) -> Result<Self> {
        self.require_table("a tree")?;
        let was_rooted = tree.is_rooted();
        let rooting =
            rooting.unwrap_or(if was_rooted { TreeRooting::Keep } else { TreeRooting::Midpoint });
        self.record(ProvenanceStep::JoinedTree {
            source: source.into(),
            tip_count: tree.tips().count(),
            missing_length_count: tree.missing_length_count(),
            was_rooted,
            rooting,
        });
        Ok(self.with_tree(if rooting == TreeRooting::Midpoint {
            tree.root_at_midpoint()
        } else {
            tree
        }))
    }

    /// The tree of the taxa.
    pub fn tree(&self) -> Option<&Tree> {
        self.tree.as_deref()
    }

    /// Matches `taxa` to the tree, if there is one.
    pub(crate) fn match_tree(&self, taxa: &[String]) -> Result<Option<MatchedTree>> {
        Ok(self.tree().map(|tree| MatchedTree::new(tree, taxa)).transpose()?)
    }

    /// Prunes the tree to the taxa, all of which it must have. It is discarded if it does not have
    /// the collapsed taxa and the index does not need it.
    pub(super) fn prune_tree(&mut self, preprocessing: &ResolvedPreprocessing) -> Result<()> {
        let (Some(tree), Some(table)) = (self.tree(), self.table()) else { return Ok(()) };
        let is_collapse = |step: &_| matches!(step, ProvenanceStep::CollapsedTaxa { .. });
        self.tree = match tree.prune(table.taxa()) {
            Ok(pruned) => Some(Arc::new(pruned)),
            Err(error) if !self.origin.provenance.iter().any(is_collapse) => {
                return Err(error.into());
            }
            Err(_) if preprocessing.index().index.is_phylogenetic() => {
                return Err(Error::CollapsedTaxaInTree);
            }
            Err(_) => None,
        };
        Ok(())
    }
}
