//! Phylogenetic trees, UniFrac and Faith's phylogenetic diversity. No function recurses, so the
//! depth of a tree is unlimited.
//!
//! ```
//! use ordinate_core::{ExecutionContext, Table, Triangle};
//! use ordinate_distance::{Distance, Index};
//! use ordinate_phylogeny::{MatchedTree, Tree};
//!
//! let split = |text: &str| text.split(' ').map(String::from).collect();
//! let table = Table::from_dense(split("gut skin"), split("a b c"), &[5., 1., 0., 0., 2., 2.]);
//! let tree = Tree::from_newick("((a:1,b:1):2,c:4);")?;
//! let matched = MatchedTree::new(&tree, table.taxa())?;
//! assert_eq!(matched.compute_faith_pd(&table), [4.0, 7.0]);
//!
//! let distance = Distance::new(Index::Unifrac);
//! let unifrac = matched.prepare_unifrac(&table, &distance, &ExecutionContext::default())?;
//! assert_eq!(Triangle::collect(&*unifrac).get(0, 1), (1.0 + 4.0) / 8.0);
//! # Ok::<(), ordinate_phylogeny::Error>(())
//! ```

mod error;
mod generalized;
mod matched;
mod midpoint;
mod newick;
mod pairwise;
mod tree;

pub use error::Error;
pub use matched::MatchedTree;
pub use tree::Tree;

#[cfg(test)]
mod tests;
