use ordinate_core::{Dissimilarities, Observer, Triangle};
use serde::{Deserialize, Serialize};

use super::agglomerate::merge_nearest_clusters;
use super::merge::Merge;
use super::single::compute_single_linkage;
use crate::error::{Error, check_finite, check_min_samples};
use crate::grouping::Groups;

/// The dissimilarity of two clusters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Linkage {
    /// That of their closest samples.
    Single,
    /// That of their farthest samples.
    Complete,
    /// The mean over their pairs (UPGMA).
    #[default]
    Average,
    /// Ward's criterion, as R's `ward.D2`.
    Ward,
}

/// A dendrogram.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    merges: Vec<Merge>,
}

/// An event of the depth-first traversal.
enum Visit<'a> {
    Open,
    Between(&'a Merge),
    Close(usize),
}

impl Tree {
    /// Clusters the samples, working on a copy of the dissimilarities.
    pub fn new(
        dissimilarities: &Triangle,
        linkage: Linkage,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        check_min_samples(dissimilarities.sample_count(), 2)?;
        check_finite(dissimilarities.values())?;
        // The updates of Lance and Williams.
        let merges = match linkage {
            Linkage::Single => compute_single_linkage(dissimilarities, observer)?,
            Linkage::Complete => {
                merge_nearest_clusters(dissimilarities, |x| x, |a, b, _, _| a.max(b), observer)?
            }
            Linkage::Average => {
                let update = |a: f64, b: f64, _, [p, q, _]: [f64; 3]| (p * a + q * b) / (p + q);
                merge_nearest_clusters(dissimilarities, |x| x, update, observer)?
            }
            Linkage::Ward => {
                let update = |a: f64, b: f64, between: f64, [p, q, other]: [f64; 3]| {
                    (((p + other) * a + (q + other) * b - other * between) / (p + q + other))
                        .max(0.0)
                };
                let merges = merge_nearest_clusters(dissimilarities, |x| x * x, update, observer)?;
                merges
                    .into_iter()
                    .map(|merge| Merge { height: merge.height.sqrt(), ..merge })
                    .collect()
            }
        };
        Ok(Self { merges })
    }

    /// Creates a tree, if each merge joins two earlier nodes that no other merge has joined.
    pub fn from_merges(merges: Vec<Merge>) -> Option<Self> {
        let sample_count = merges.len() + 1;
        let mut joined = vec![false; 2 * sample_count];
        let mut mark_joined = |node: usize, parent: usize| {
            node < parent && !std::mem::replace(&mut joined[node], true)
        };
        let is_valid = merges
            .iter()
            .zip(sample_count..)
            .all(|(index, node)| mark_joined(index.left, node) && mark_joined(index.right, node));
        is_valid.then_some(Self { merges })
    }

    /// The number of samples.
    pub fn sample_count(&self) -> usize {
        self.merges.len() + 1
    }

    /// The merges, lowest first.
    pub fn merges(&self) -> &[Merge] {
        &self.merges
    }

    /// Computes the order of the samples from left to right, as R draws them.
    pub fn compute_leaf_order(&self) -> Vec<usize> {
        self.compute_leaves_and_heights().0
    }

    /// Computes the leaf order, and the height at which each joins the next.
    pub(super) fn compute_leaves_and_heights(&self) -> (Vec<usize>, Vec<f64>) {
        let (mut order, mut heights) = (Vec::new(), Vec::new());
        self.traverse_nodes(|visit| match visit {
            Visit::Between(merge) => heights.push(merge.height),
            Visit::Close(node) if node < self.sample_count() => order.push(node),
            _ => {}
        });
        (order, heights)
    }

    /// Returns each sample's group when the tree is cut into `group_count` groups, at most one for
    /// each sample. Groups are numbered from 0 in order of first appearance.
    pub fn cut_into_groups(&self, group_count: usize) -> Vec<usize> {
        let sample_count = self.sample_count();
        let mut root: Vec<usize> = (0..2 * sample_count - 1).collect();
        for (index, merge) in self.merges[..sample_count - group_count.clamp(1, sample_count)]
            .iter()
            .enumerate()
            .rev()
        {
            (root[merge.left], root[merge.right]) =
                (root[sample_count + index], root[sample_count + index]);
        }
        let clusters = Groups::new(&root[..sample_count]);
        let first_members = clusters.find_first_members();
        Groups::from_fn(sample_count, |i| first_members[clusters.codes()[i]]).codes().to_vec()
    }

    /// Formats the tree as Newick. Branch lengths are half the differences in height, so that the
    /// path length between two samples is their cophenetic distance.
    ///
    /// # Panics
    /// If a sample has no name.
    pub fn to_newick(&self, names: &[String]) -> String {
        let sample_count = self.sample_count();
        let get_height = |node: usize| {
            node.checked_sub(sample_count).map_or(0.0, |index| self.merges[index].height)
        };
        let mut branches = vec![None; 2 * sample_count - 1];
        for merge in &self.merges {
            for node in [merge.left, merge.right] {
                branches[node] = Some((merge.height - get_height(node)).max(0.0) / 2.0);
            }
        }
        let mut text = String::new();
        self.traverse_nodes(|visit| match visit {
            Visit::Open => text.push('('),
            Visit::Between(_) => text.push(','),
            Visit::Close(node) => {
                text += &if node < sample_count {
                    quote_newick_label(&names[node])
                } else {
                    ")".into()
                };
                text += &branches[node].map_or(";\n".into(), |length| format!(":{length}"));
            }
        });
        text
    }

    /// Iterative, since the depth of a single-linkage tree can equal the sample count.
    fn traverse_nodes<'a>(&'a self, mut visit: impl FnMut(Visit<'a>)) {
        let sample_count = self.sample_count();
        let mut stack = vec![(2 * sample_count - 2, 0)];
        while let Some((node, children_done)) = stack.pop() {
            match (node.checked_sub(sample_count).map(|index| &self.merges[index]), children_done) {
                (Some(merge), 0) => {
                    visit(Visit::Open);
                    stack.extend([(node, 1), (merge.left, 0)]);
                }
                (Some(merge), 1) => {
                    visit(Visit::Between(merge));
                    stack.extend([(node, 2), (merge.right, 0)]);
                }
                _ => visit(Visit::Close(node)),
            }
        }
    }
}

/// Parsers convert an unquoted underscore to a space, so it needs quotes too.
fn quote_newick_label(name: &str) -> String {
    if name.chars().all(|c| c.is_alphanumeric() || ".-".contains(c)) {
        name.into()
    } else {
        format!("'{}'", name.replace('\'', "''"))
    }
}
