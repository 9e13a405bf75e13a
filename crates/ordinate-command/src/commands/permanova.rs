//! `permanova`

use ordinate::stats::By;
use ordinate::{PairwiseOptions, PermanovaOptions};

use crate::arguments::{AdjustArgs, TestArgs, parse_choice};
use crate::error::Result;
use crate::{Outcome, Session};

#[derive(clap::Args)]
pub struct Args {
    /// The model, as in R: 'a + b' adds terms, a:b is an interaction, 'a * b' is all three, and
    /// a/b nests the random factor b in a
    #[arg(long, value_name = "FORMULA", alias = "group")]
    terms: String,
    /// Numeric variables whose values are codes of groups
    #[arg(long, value_name = "COL,…", value_delimiter = ',', alias = "factors")]
    factor: Vec<String>,
    /// Further random factors; denominators follow the expected mean squares
    #[arg(long, value_name = "COL,…", value_delimiter = ',')]
    random: Vec<String>,
    /// Sequential tests of the terms, marginal tests, or one test of the model
    #[arg(long, value_name = "HOW", default_value = "terms",
          value_parser = parse_choice(&[("terms", By::Terms), ("margin", By::Margin), ("model", By::Model)]))]
    by: By,
    /// Also compare every two levels of a factor, or every two cells of a:b [default: the only
    /// fixed factor]
    #[arg(long, value_name = "TERM")]
    pairwise: Option<Option<String>>,
    /// Make the pairwise comparisons inside each level of this factor
    #[arg(long, value_name = "COL", requires = "pairwise")]
    within: Option<String>,
    #[command(flatten)]
    adjust: AdjustArgs,
    #[command(flatten)]
    test: TestArgs,
}

impl Args {
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        let (data, permutations) = self.test.prepare(session)?;
        let (within, adjustment) = (self.within.clone(), self.adjust.adjust);
        let options = PermanovaOptions {
            terms: self.terms.clone(),
            factors: self.factor.clone(),
            random: self.random.clone(),
            by: self.by,
            pairwise: self.pairwise.clone().map(|term| PairwiseOptions {
                term,
                within,
                adjustment,
            }),
            permutations,
        };
        Ok(ordinate::permanova(&data, &options, &session.context)?.into())
    }
}
