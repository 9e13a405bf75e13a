//! `procrustes`

use ordinate::{ProcrustesOptions, ProcrustesScaling};

use crate::arguments::{MetadataArgs, PermutationArgs};
use crate::error::Result;
use crate::{InputPath, Outcome, Session};

#[derive(clap::Args)]
pub struct Args {
    /// The ordination that stays fixed: a result directory, or a file of ids and coordinates
    target: InputPath,
    /// The ordination that is fitted to it
    rotated: InputPath,
    /// Scale both to a sum of squares of 1 first
    #[arg(long)]
    symmetric: bool,
    /// Do not scale the second
    #[arg(long, conflicts_with = "symmetric")]
    no_scale: bool,
    #[command(flatten)]
    metadata: MetadataArgs,
    /// Leave out the samples that the second lacks [default: an error]
    #[arg(long, value_name = "HOW", value_parser = ["drop"])]
    missing: Option<String>,
    #[command(flatten)]
    design: PermutationArgs,
}

impl Args {
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        let scaling = match (self.symmetric, self.no_scale) {
            (true, _) => ProcrustesScaling::Symmetric,
            (_, true) => ProcrustesScaling::None,
            _ => ProcrustesScaling::Fit,
        };
        let permutations = self.design.to_options(self.missing.is_some(), session)?;
        let load = |path| session.resolve(path).load_ordination(&session.context);
        let (mut target, moving) = (load(&self.target)?, load(&self.rotated)?);
        self.metadata.join(&mut target.data, session)?;
        let options = ProcrustesOptions { scaling, permutations };
        Ok(ordinate::procrustes(&target, &moving, &options, &session.context)?.into())
    }
}
