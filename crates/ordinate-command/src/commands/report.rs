//! `report`

use ordinate::AnalysisResult;

use crate::error::Result;
use crate::{InputPath, Outcome, Session};

#[derive(clap::Args)]
pub struct Args {
    /// The result directories, in the order in which the page shows them
    #[arg(value_name = "RESULT", required = true)]
    results: Vec<InputPath>,
}

impl Args {
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        let load = |path| -> Result<(String, AnalysisResult<'static>)> {
            let source = session.resolve(path);
            Ok((source.name(), source.load_result(&session.context)?))
        };
        Ok(Outcome::Report(self.results.iter().map(load).collect::<Result<_>>()?))
    }
}
