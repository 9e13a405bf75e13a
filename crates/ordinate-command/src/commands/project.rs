//! `project`

use crate::arguments::DataArgs;
use crate::error::Result;
use crate::{InputPath, Outcome, Session};

#[derive(clap::Args)]
pub struct Args {
    /// The result directory of an nMDS
    result: InputPath,
    /// The new samples: a table, or the dissimilarities of the old samples and the new
    #[arg(id = "data", value_name = "INPUT")]
    path: InputPath,
    #[command(flatten)]
    data: DataArgs,
}

impl Args {
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        let context = &session.context;
        let nmds = session.resolve(&self.result).load_nmds(context)?;
        let mut input = self.data.to_input(&self.path, session);
        // The reader must know of the steps that the new samples inherit.
        if !input.source.is_result() {
            input.preprocessing.selection.inherit_steps(nmds.data.source(), &[]);
        }
        let (new, _) = input.load(nmds.data.preprocessing(), context)?;
        let selection = input.resolve_selection(&new);
        Ok(ordinate::project(&nmds, new, &selection, context)?.into())
    }
}
