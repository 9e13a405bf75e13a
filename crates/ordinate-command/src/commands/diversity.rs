//! `diversity`

use ordinate::{DiversityOptions, InputRequirement};

use crate::arguments::{DataArgs, StudyArgs};
use crate::error::Result;
use crate::{InputPath, Outcome, Session};

#[derive(clap::Args)]
pub struct Args {
    /// A table (- for standard input), or a result directory, which supplies its own filters,
    /// rarefaction and tree
    #[arg(id = "data", value_name = "INPUT")]
    path: InputPath,
    /// The variable by which to summarise and draw the samples
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    study: StudyArgs,
}

impl Args {
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        let mut input = self.data.to_input(&self.path, session);
        self.study.apply_to(&mut input, session);
        let data = input.prepare(InputRequirement::Diversity, &session.context)?;
        let options = DiversityOptions { group: self.group.clone() };
        Ok(ordinate::diversity(&data, &options, &session.context)?.into())
    }
}
