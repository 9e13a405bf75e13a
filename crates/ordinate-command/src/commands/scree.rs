//! `scree`

use ordinate::{InputRequirement, ScreeOptions};

use crate::arguments::{InputArgs, SearchArgs};
use crate::error::Result;
use crate::{Error, Outcome, Session};

#[derive(clap::Args)]
pub struct Args {
    /// The maximum number of dimensions
    #[arg(short, long, value_name = "N", default_value_t = ScreeOptions::default().search.k)]
    k: usize,
    /// The number of permuted copies of the data to compare with; 0 for no test
    #[arg(long, value_name = "N", default_value_t = ScreeOptions::default().randomisations,
          alias = "randomizations", visible_alias = "permutations")]
    randomisations: usize,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    search: SearchArgs,
}

impl Args {
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        let search = self.search.to_options(self.k, session.seed)?;
        let options = ScreeOptions { search, randomisations: self.randomisations };
        options.validate().map_err(Error::usage)?;
        let data = self.input.prepare(InputRequirement::Nmds, session)?;
        Ok(ordinate::scree(&data, &options, &session.context)?.into())
    }
}
