//! `rotate`

use crate::arguments::MetadataArgs;
use crate::error::Result;
use crate::{InputPath, Outcome, Session};

#[derive(clap::Args)]
pub struct Args {
    /// The result directory of an nMDS
    pub result: InputPath,
    /// The variables that the first axes follow
    #[arg(long, value_name = "COL,…", value_delimiter = ',', required = true, aliases = ["along", "variable"])]
    by: Vec<String>,
    #[command(flatten)]
    metadata: MetadataArgs,
}

impl Args {
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        let mut nmds = session.resolve(&self.result).load_nmds(&session.context)?;
        self.metadata.join(&mut nmds.data, session)?;
        Ok(ordinate::rotate(nmds, &self.by, &session.context)?.into())
    }
}
