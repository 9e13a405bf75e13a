//! The parameters that the permutation tests share.

use ordinate::stats::Adjustment;
use ordinate::{InputRequirement, MissingPolicy, PermutationOptions, PreparedDataset};

use super::{InputArgs, parse_choice};
use crate::error::Result;
use crate::{Error, Session};

#[derive(clap::Args)]
#[command(next_help_heading = "Design")]
pub struct PermutationArgs {
    /// The number of permutations; a design with few arrangements is enumerated completely
    #[arg(long, value_name = "N", default_value_t = PermutationOptions::default().count)]
    permutations: usize,
    /// Permute only within the levels of this variable, such as blocks
    #[arg(long, value_name = "COL")]
    strata: Option<String>,
    /// A random unit that was sampled repeatedly: what is constant within plots is tested between
    /// them, and what varies is tested within them
    #[arg(long, value_name = "COL")]
    plots: Option<String>,
}

impl PermutationArgs {
    pub fn to_options(
        &self,
        drop_incomplete: bool,
        session: &Session,
    ) -> Result<PermutationOptions> {
        let (count, strata, plots) = (self.permutations, self.strata.clone(), self.plots.clone());
        let options =
            PermutationOptions { count, seed: session.seed, strata, plots, drop_incomplete };
        options.validate().map_err(Error::usage)?;
        Ok(options)
    }
}

/// The input and the design of a test.
#[derive(clap::Args)]
pub struct TestArgs {
    #[command(flatten)]
    pub input: InputArgs,
    #[command(flatten)]
    pub design: PermutationArgs,
}

impl TestArgs {
    pub fn prepare(
        &self,
        session: &Session,
    ) -> Result<(PreparedDataset<'static>, PermutationOptions)> {
        self.prepare_for(InputRequirement::Dissimilarities, session)
    }

    pub fn prepare_for(
        &self,
        requirement: InputRequirement,
        session: &Session,
    ) -> Result<(PreparedDataset<'static>, PermutationOptions)> {
        let input = self.input.to_input(session);
        let drop_incomplete = input.preprocessing.selection.missing == Some(MissingPolicy::Drop);
        let permutations = self.design.to_options(drop_incomplete, session)?;
        Ok((input.prepare(requirement, &session.context)?, permutations))
    }
}

/// The adjustment of pairwise p values.
#[derive(clap::Args)]
pub struct AdjustArgs {
    /// How to adjust the pairwise p values; fdr and BH are Benjamini and Hochberg's method
    #[arg(long, value_name = "METHOD", default_value = "holm", requires = "pairwise", ignore_case = true,
          value_parser = parse_choice(ADJUSTMENTS))]
    pub adjust: Adjustment,
}

pub const ADJUSTMENTS: &[(&str, Adjustment)] = &[
    ("holm", Adjustment::Holm),
    ("bonferroni", Adjustment::Bonferroni),
    ("fdr", Adjustment::FalseDiscovery),
    ("BH", Adjustment::FalseDiscovery),
    ("none", Adjustment::None),
];
