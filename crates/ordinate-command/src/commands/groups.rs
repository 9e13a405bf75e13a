//! `dispersion`, `anosim`, `mrpp` and `simper`: the tests of one grouping.

use ordinate::stats::{Adjustment, Centre, SimperTies, Weighting};
use ordinate::{AnosimOptions, DispersionOptions, MrppOptions, SimperOptions};

use crate::arguments::{AdjustArgs, TestArgs, parse_choice};
use crate::error::Result;
use crate::{Outcome, Session};

#[derive(clap::Args)]
struct GroupArgs {
    /// The variable that holds the samples' groups
    #[arg(long, value_name = "COL")]
    group: String,
    #[command(flatten)]
    test: TestArgs,
}

#[derive(clap::Args)]
struct PairwiseArgs {
    /// Also compare every two groups
    #[arg(long)]
    pairwise: bool,
    #[command(flatten)]
    adjust: AdjustArgs,
}

impl PairwiseArgs {
    fn to_adjustment(&self) -> Option<Adjustment> {
        self.pairwise.then_some(self.adjust.adjust)
    }
}

#[derive(clap::Args)]
pub struct DispersionArgs {
    /// The centre of a group [default: the spatial median; the centroid above 6,000 samples]
    #[arg(long = "type", value_name = "CENTRE", aliases = ["centre", "center"],
          value_parser = parse_choice(&[("median", Centre::Median), ("centroid", Centre::Centroid)]))]
    centre: Option<Centre>,
    /// Correct the distances of small groups, which lie closer to their own centre [default]
    #[arg(long)]
    bias_adjust: bool,
    /// Do not correct them, as vegan does not by default
    #[arg(long, conflicts_with = "bias_adjust")]
    no_bias_adjust: bool,
    #[command(flatten)]
    pairwise: PairwiseArgs,
    #[command(flatten)]
    groups: GroupArgs,
}

impl DispersionArgs {
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        let (data, permutations) = self.groups.test.prepare(session)?;
        let options = DispersionOptions {
            group: self.groups.group.clone(),
            centre: self.centre,
            bias_adjust: self.bias_adjust || !self.no_bias_adjust,
            pairwise: self.pairwise.to_adjustment(),
            permutations,
        };
        Ok(ordinate::dispersion(&data, &options, &session.context)?.into())
    }
}

#[derive(clap::Args)]
pub struct AnosimArgs {
    #[command(flatten)]
    pairwise: PairwiseArgs,
    #[command(flatten)]
    groups: GroupArgs,
}

impl AnosimArgs {
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        let (data, permutations) = self.groups.test.prepare(session)?;
        let (group, pairwise) = (self.groups.group.clone(), self.pairwise.to_adjustment());
        let options = AnosimOptions { group, pairwise, permutations };
        Ok(ordinate::anosim(&data, &options, &session.context)?.into())
    }
}

const WEIGHTINGS: &[(&str, Weighting)] =
    &[("1", Weighting::Samples), ("2", Weighting::DegreesOfFreedom), ("3", Weighting::Pairs)];

#[derive(clap::Args)]
pub struct MrppArgs {
    /// The weight of a group of n samples: 1 for n, 2 for n - 1, 3 for n(n - 1)
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse_choice(WEIGHTINGS))]
    weight_type: Weighting,
    #[command(flatten)]
    groups: GroupArgs,
}

impl MrppArgs {
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        let (data, permutations) = self.groups.test.prepare(session)?;
        let (group, weighting) = (self.groups.group.clone(), self.weight_type);
        let options = MrppOptions { group, weighting, permutations };
        Ok(ordinate::mrpp(&data, &options, &session.context)?.into())
    }
}

#[derive(clap::Args)]
pub struct SimperArgs {
    /// Whether a permutation that equals the observed contribution counts; vegan ignores it, which
    /// makes p too small for small groups
    #[arg(long, value_name = "HOW", default_value = "count",
          value_parser = parse_choice(&[("count", SimperTies::Count), ("ignore", SimperTies::Ignore)]))]
    ties: SimperTies,
    #[command(flatten)]
    groups: GroupArgs,
}

impl SimperArgs {
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        let (data, permutations) = self.groups.test.prepare(session)?;
        let options =
            SimperOptions { group: self.groups.group.clone(), ties: self.ties, permutations };
        Ok(ordinate::simper(&data, &options, &session.context)?.into())
    }
}
