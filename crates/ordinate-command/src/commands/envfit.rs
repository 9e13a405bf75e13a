//! `envfit`

use std::num::NonZeroUsize;

use ordinate::{EnvfitOptions, LabeledOrdination};

use crate::arguments::{MetadataArgs, PermutationArgs};
use crate::error::Result;
use crate::{InputPath, Outcome, Session};

#[derive(clap::Args)]
pub struct Args {
    /// A result directory with an ordination, or a file of ids and coordinates
    result: InputPath,
    #[command(flatten)]
    metadata: MetadataArgs,
    /// The sample variables or data columns to fit [default: every sample variable]
    #[arg(long, value_name = "COL,…", value_delimiter = ',', alias = "variable")]
    variables: Vec<String>,
    /// Numeric variables whose values are codes of groups
    #[arg(long, value_name = "COL,…", value_delimiter = ',', alias = "factors")]
    factor: Vec<String>,
    /// Fit each taxon's transformed abundance
    #[arg(long, alias = "species")]
    taxa: bool,
    /// The axes to fit to [default: all]
    #[arg(long, value_name = "1,2", value_delimiter = ',', alias = "choices")]
    axes: Vec<NonZeroUsize>,
    /// Fit each variable to the samples that have it [default: a missing value is an error]
    #[arg(long, value_name = "HOW", value_parser = ["drop"])]
    missing: Option<String>,
    #[command(flatten)]
    design: PermutationArgs,
}

impl Args {
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        let options = EnvfitOptions {
            variables: self.variables.clone(),
            factors: self.factor.clone(),
            taxa: self.taxa,
            axes: self.axes.iter().map(|axis| axis.get() - 1).collect(),
            permutations: self.design.to_options(self.missing.is_some(), session)?,
        };
        let LabeledOrdination { mut data, map, .. } =
            session.resolve(&self.result).load_ordination(&session.context)?;
        self.metadata.join(&mut data, session)?;
        Ok(ordinate::envfit(&data, &map, &options, &session.context)?.into())
    }
}
