//! `plot`

mod layers;
mod page;
mod style;

use ordinate::{AxisSelection, FigureKind, PlotOptions, VariantNames};

use self::layers::{LayerArgs, choose_variable};
use self::page::PageArgs;
use self::style::StyleArgs;
use crate::arguments::MetadataArgs;
use crate::error::Result;
use crate::{InputPath, Outcome, Session};

#[derive(clap::Args)]
pub struct Args {
    /// A result directory
    result: InputPath,
    #[arg(long, value_name = "NAME", aliases = ["type", "kind"], help = format!(
        "The figure: {} [default: the result's own]", FigureKind::VARIANTS.join(", ")
    ))]
    figure: Option<FigureKind>,
    #[command(flatten)]
    metadata: MetadataArgs,
    /// The groups, which set colour and shape [default: the result's own, unless coloured otherwise]
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    /// Leave out the result's own groups
    #[arg(long, conflicts_with = "group")]
    no_group: bool,
    /// The x and y axes; repeat it, or give `all`, for several panels [default: 1,2]
    #[arg(long, value_name = "A,B|all", value_parser = parse_axes)]
    axes: Vec<Option<[usize; 2]>>,
    /// For pairs: the taxa, variables or axes [default: the table's columns]
    #[arg(long, value_name = "NAME,…")]
    variables: Vec<String>,
    #[command(flatten)]
    layers: LayerArgs,
    #[command(flatten)]
    style: StyleArgs,
    #[command(flatten)]
    page: PageArgs,
}

impl Args {
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        let mut result = session.resolve(&self.result).load_result(&session.context)?;
        self.metadata.join(result.data_mut(), session)?;
        let kind = self.figure.unwrap_or_else(|| FigureKind::choose_default(&result));
        let options = PlotOptions {
            figure: Some(kind),
            group: choose_variable(&self.group, self.no_group),
            axes: match self.axes.iter().copied().collect() {
                _ if self.axes.is_empty() => AxisSelection::First,
                Some(pairs) => AxisSelection::Pairs(pairs),
                None => AxisSelection::All,
            },
            layers: self.layers.to_layers(),
            seed: Some(session.seed),
            variables: self.variables.clone(),
            style: self.style.to_options(),
            page: self.page.to_options(),
            fitted: None,
        };
        Ok(Outcome::Figure(ordinate::plot(&result, &options, &session.context)?, kind.to_string()))
    }
}

/// Parses two 1-based axis numbers into indices, or `all` into `None`.
fn parse_axes(text: &str) -> Result<Option<[usize; 2]>, &'static str> {
    let parse_axis = |text: &str| text.trim().parse::<usize>().ok()?.checked_sub(1);
    let pair = text.split_once(',').and_then(|(x, y)| Some([parse_axis(x)?, parse_axis(y)?]));
    if pair.is_some() || text == "all" {
        Ok(pair)
    } else {
        Err("expected two numbers from 1, such as 1,3, or all")
    }
}
