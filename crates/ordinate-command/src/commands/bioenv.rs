//! `bioenv`

use ordinate::BioenvOptions;
use ordinate::stats::Correlation;

use super::mantel::METHODS;
use crate::arguments::{TestArgs, parse_choice};
use crate::error::Result;
use crate::{Outcome, Session};

#[derive(clap::Args)]
pub struct Args {
    /// The numeric variables to choose among
    #[arg(long, value_name = "COL,…", value_delimiter = ',', required = true)]
    variables: Vec<String>,
    /// The correlation coefficient
    #[arg(long, value_name = "NAME", default_value = "spearman", ignore_case = true,
          value_parser = parse_choice(METHODS))]
    method: Correlation,
    /// The most variables in a subset [default: all]
    #[arg(long, value_name = "N")]
    upto: Option<usize>,
    /// Search stepwise; the default above 65,535 subsets, which is all those of 16 variables
    #[arg(long)]
    stepwise: bool,
    /// Give different ranks to distances that differ only by rounding, as vegan does
    #[arg(long)]
    split_ties: bool,
    #[command(flatten)]
    test: TestArgs,
}

impl Args {
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        let (data, permutations) = self.test.prepare(session)?;
        let options = BioenvOptions {
            variables: self.variables.clone(),
            method: self.method,
            max_size: self.upto,
            is_stepwise: self.stepwise,
            splits_rounded_ties: self.split_ties,
            permutations,
        };
        Ok(ordinate::bioenv(&data, &options, &session.context)?.into())
    }
}
