//! `indval`

use ordinate::stats::Adjustment;
use ordinate::{IndvalOptions, InputRequirement};

use super::eigen::has_index_options;
use crate::arguments::{ADJUSTMENTS, TestArgs, parse_choice};
use crate::error::Result;
use crate::{Error, Outcome, Session};

#[derive(clap::Args)]
pub struct Args {
    /// The variable that holds the samples' groups
    #[arg(long, value_name = "COL")]
    group: String,
    /// Let a taxon indicate several groups together
    #[arg(long)]
    combinations: bool,
    /// The most groups in a combination [default: 1; all with combinations]
    #[arg(long, value_name = "N")]
    max_order: Option<usize>,
    /// How to adjust the p values for the number of taxa; fdr and BH are Benjamini and Hochberg's
    /// method
    #[arg(long, value_name = "METHOD", default_value = "fdr", ignore_case = true,
          value_parser = parse_choice(ADJUSTMENTS))]
    adjust: Adjustment,
    #[command(flatten)]
    test: TestArgs,
}

impl Args {
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        if has_index_options(&self.test.input.to_input(session).preprocessing) {
            let expected =
                "only a transformation, such as pa: indicator values use the table itself";
            return Err(Error::invalid_parameter(
                "distance",
                "an option of a dissimilarity",
                expected,
            ));
        }
        let (data, permutations) = self.test.prepare_for(InputRequirement::Abundances, session)?;
        let max_order = self.max_order.unwrap_or(if self.combinations { usize::MAX } else { 1 });
        let options = IndvalOptions {
            group: self.group.clone(),
            max_order,
            adjustment: self.adjust,
            permutations,
        };
        Ok(ordinate::indval(&data, &options, &session.context)?.into())
    }
}
