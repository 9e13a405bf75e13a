//! The parameters of rarefaction and of the tree.

use ordinate::{Input, RarefactionDepth, RarefactionOptions, TreeRooting};

use super::InputPath;
use crate::Session;

#[derive(clap::Args)]
#[command(next_help_heading = "Rarefaction and phylogeny")]
pub struct StudyArgs {
    /// Subsample every sample to this total, without replacement, and drop those below it
    #[arg(long, value_name = "DEPTH|min")]
    rarefy: Option<RarefactionDepth>,
    /// Average the dissimilarities or diversity over N subsamples (avgdist) [default: 1]
    #[arg(long, value_name = "N", requires = "rarefy")]
    rarefy_repeats: Option<usize>,
    /// The tree of the taxa, for UniFrac and Faith's PD: Newick, .qza or an R phylo object
    #[arg(long, value_name = "FILE")]
    tree: Option<InputPath>,
    /// Where to root the tree [default: midpoint if it is unrooted, else keep]
    #[arg(long, value_name = "keep|midpoint")]
    tree_root: Option<TreeRooting>,
}

impl StudyArgs {
    pub fn apply_to(&self, input: &mut Input, session: &Session) {
        input.preprocessing.rarefaction = self.rarefy.map(|depth| RarefactionOptions {
            depth,
            repeat_count: self.rarefy_repeats.unwrap_or(1),
            seed: session.seed,
        });
        input.tree = self.tree.as_ref().map(|path| session.resolve(path));
        input.tree_rooting = self.tree_root;
    }
}
