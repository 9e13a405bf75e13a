//! `cluster`

use ordinate::stats::Linkage;
use ordinate::{ClusterOptions, InputRequirement, TreeCut};

use crate::arguments::{InputArgs, parse_choice};
use crate::error::Result;
use crate::{Error, Outcome, Session};

const LINKAGES: &[(&str, Linkage)] = &[
    ("single", Linkage::Single),
    ("complete", Linkage::Complete),
    ("average", Linkage::Average),
    ("upgma", Linkage::Average),
    ("ward", Linkage::Ward),
    ("ward.D2", Linkage::Ward),
];

#[derive(clap::Args)]
pub struct Args {
    /// The linkage; ward is R's ward.D2
    #[arg(long = "method", value_name = "NAME", default_value = "average", alias = "linkage",
          ignore_case = true, value_parser = parse_choice(LINKAGES))]
    linkage: Linkage,
    /// The number of groups to cut the tree into [default: that with the best silhouette]
    #[arg(short, long, value_name = "N", alias = "groups")]
    k: Option<usize>,
    /// Cut the tree at this height instead
    #[arg(long, value_name = "H", conflicts_with = "k")]
    height: Option<f64>,
    /// The maximum number of groups among which the silhouette chooses
    #[arg(long, value_name = "N", default_value_t = TreeCut::DEFAULT_MAX_GROUPS,
          conflicts_with_all = ["k", "height"])]
    max_groups: usize,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        let cut = self.k.map(TreeCut::GroupCount).or(self.height.map(TreeCut::Height));
        let cut = cut.unwrap_or(TreeCut::BestSilhouette(self.max_groups));
        let options = ClusterOptions { linkage: self.linkage, cut };
        options.validate().map_err(Error::usage)?;
        let data = self.input.prepare(InputRequirement::Dissimilarities, session)?;
        Ok(ordinate::cluster(&data, &options, &session.context)?.into())
    }
}
