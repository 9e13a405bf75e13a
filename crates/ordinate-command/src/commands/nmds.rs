//! `nmds`

use ordinate::{AnalysisResult, AxisScaling, InitialCoordinates, InputRequirement, NmdsOptions};

use crate::arguments::{InputArgs, PermutationArgs, SearchArgs};
use crate::error::Result;
use crate::{Error, InputPath, Outcome, Session};

#[derive(clap::Args)]
#[command(mut_group("PermutationArgs", |arguments| arguments.requires("group")))]
pub struct Args {
    /// The number of dimensions
    #[arg(short, long, value_name = "N", default_value_t = NmdsOptions::default().search.k)]
    k: usize,
    /// The variable that holds the samples' groups, which are drawn and tested
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    /// Do not test the groups by PERMANOVA and for equal dispersion
    #[arg(long, requires = "group")]
    no_tests: bool,
    /// The first start: PCoA, none but random ones, coordinates matched by id, or an earlier
    /// result, whose tries add up [default: pcoa]
    #[arg(long, value_name = "pcoa|random|FILE|RESULT")]
    start: Option<InputPath>,
    /// For an input of distances: a table for species scores, to which the reading options and
    /// the transformation then apply
    #[arg(long, value_name = "FILE", alias = "species")]
    table: Option<InputPath>,
    /// The unit of the axes: auto is halfchange under an index with an upper bound, else range
    #[arg(long, value_name = "auto|halfchange|range|rms", default_value = "auto")]
    scaling: AxisScaling,
    /// Do not rotate the configuration to its principal components
    #[arg(long)]
    no_pc: bool,
    /// Do not expand species scores to the variance of the site scores
    #[arg(long)]
    no_expand: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    design: PermutationArgs,
}

impl Args {
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        let context = &session.context;
        let mut options = NmdsOptions {
            search: self.search.to_options(self.k, session.seed)?,
            scaling: self.scaling,
            principal_axes: !self.no_pc,
            expand: !self.no_expand,
            group: self.group.clone(),
            tests: Some(self.design.to_options(true, session)?).filter(|_| !self.no_tests),
            grace_period: session.grace_period,
            ..NmdsOptions::default()
        };
        options.validate().map_err(Error::usage)?;
        let mut input = self.input.to_input(session);
        let species = self.table.as_ref().map(|path| input.split_off_table(session.resolve(path)));
        let data = input.prepare(InputRequirement::Nmds, context)?;
        options.species = species
            .map(|table| table.prepare(InputRequirement::Abundances, context))
            .transpose()?;
        options.start = match self.start_path().map(|path| session.resolve(path)) {
            None if self.start_keyword() == Some("random") => InitialCoordinates::Random,
            None => InitialCoordinates::Pcoa,
            Some(source) => {
                match source.is_result().then(|| source.load_result(context)).transpose()? {
                    Some(AnalysisResult::Nmds(previous)) => InitialCoordinates::Previous(previous),
                    _ => InitialCoordinates::Ordination(source.load_ordination(context)?.into()),
                }
            }
        };
        Ok(ordinate::analysis::nmds(&data, &options, context)?.into())
    }

    fn start_keyword(&self) -> Option<&str> {
        self.start.as_ref()?.0.to_str().filter(|text| matches!(*text, "pcoa" | "random"))
    }

    pub fn start_path(&self) -> Option<&InputPath> {
        self.start.as_ref().filter(|_| self.start_keyword().is_none())
    }
}
