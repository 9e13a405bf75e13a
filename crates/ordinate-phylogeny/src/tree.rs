//! The tree, and the matching of its tips to taxa.

use foldhash::HashMap;
use ordinate_core::text::format_truncated;

use crate::Error;

/// A phylogenetic tree with non-negative branch lengths and any number of children at a node.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    /// In preorder, so the root is first and a parent precedes its children.
    pub(crate) nodes: Vec<Node>,
    pub(crate) is_rooted: bool,
    pub(crate) missing_length_count: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Node {
    /// 0 for the root.
    pub parent: usize,
    /// The length of the branch to the parent; 0 for the root.
    pub length: f64,
    /// The name of a tip; `None` for an internal node.
    pub label: Option<Box<str>>,
}

impl Tree {
    pub(crate) fn from_rooted_nodes(nodes: Vec<Node>) -> Self {
        Self { nodes, is_rooted: true, missing_length_count: 0 }
    }

    /// The names of the tips.
    pub fn tips(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().filter_map(|node| node.label.as_deref())
    }

    /// Whether the root has at most two children or is declared, by `[&R]` or the label `root`.
    pub fn is_rooted(&self) -> bool {
        self.is_rooted
    }

    /// The number of branches that the source gave no length, and that have length 0.
    pub fn missing_length_count(&self) -> usize {
        self.missing_length_count
    }

    /// Returns the tree of `taxa`, which must be tips. The root and all path lengths are preserved.
    pub fn prune(&self, taxa: &[String]) -> Result<Self, Error> {
        let tips = self.find_tips(taxa)?;
        let (mut nodes, new_indices) = self.extract_subtree(&tips);
        for tip in tips {
            nodes[new_indices[tip]].label.clone_from(&self.nodes[tip].label);
        }
        Ok(Self::from_rooted_nodes(nodes))
    }

    /// Returns the node of each of `taxa`. Without an exact match, an underscore matches a space,
    /// since Newick writers exchange them.
    pub(crate) fn find_tips(&self, taxa: &[String]) -> Result<Vec<usize>, Error> {
        let find_unmatched = |tips: &[Option<usize>]| {
            let unmatched = taxa.iter().zip(tips).filter(|(_, tip)| tip.is_none());
            Vec::from_iter(unmatched.map(|(name, _)| name.clone()))
        };
        let mut tips = self.match_labels(taxa, |name| name)?;
        if tips.contains(&None) {
            let unmatched = find_unmatched(&tips);
            let matches = self.match_labels(&unmatched, |name| name.replace('_', " "))?;
            tips.iter_mut().filter(|tip| tip.is_none()).zip(matches).for_each(|(a, b)| *a = b);
        }
        tips.iter().copied().collect::<Option<_>>().ok_or_else(|| Error::MissingTaxa {
            names: find_unmatched(&tips),
            tips: format_truncated(self.tips(), 4, |tip| tip),
        })
    }

    fn match_labels<'s, K: std::hash::Hash + Eq>(
        &'s self,
        taxa: &'s [String],
        to_key: impl Fn(&'s str) -> K,
    ) -> Result<Vec<Option<usize>>, Error> {
        let columns: HashMap<K, usize> = taxa.iter().map(|name| to_key(name)).zip(0..).collect();
        let mut tips = vec![None; taxa.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            if let Some(label) = &node.label
                && let Some(&column) = columns.get(&to_key(label))
                && tips[column].replace(index).is_some()
            {
                return Err(Error::DuplicateTip { name: label.to_string() });
            }
        }
        Ok(tips)
    }

    /// Returns the unlabelled nodes that connect `tips` to the root, with each unbranched path
    /// merged into one branch, and the new index of each of `tips` at its old index.
    pub(crate) fn extract_subtree(&self, tips: &[usize]) -> (Vec<Node>, Vec<usize>) {
        // A node is kept if two of its children lead to a tip. A tip counts as such a node.
        let mut degrees = vec![0usize; self.nodes.len()];
        tips.iter().for_each(|&tip| degrees[tip] = 2);
        for (index, node) in self.nodes.iter().enumerate().skip(1).rev() {
            degrees[node.parent] += usize::from(degrees[index] > 0);
        }
        let mut nodes = vec![Node::default()];
        // The nearest kept ancestor of each node, or the node itself, and the distance to it.
        let (mut new_indices, mut offsets) = (vec![0; degrees.len()], vec![0.0; degrees.len()]);
        for (index, node) in self.nodes.iter().enumerate().skip(1) {
            let (parent, length) = (new_indices[node.parent], offsets[node.parent] + node.length);
            if degrees[index] > 1 {
                new_indices[index] = nodes.len();
                nodes.push(Node { parent, length, label: None });
            } else {
                (new_indices[index], offsets[index]) = (parent, length);
            }
        }
        (nodes, new_indices)
    }
}
