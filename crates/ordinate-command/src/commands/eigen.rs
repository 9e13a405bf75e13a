//! `pcoa` and `pca`

use ordinate::stats::{Correction, PcaScaling};
use ordinate::{InputRequirement, PcaMatrix, PcaOptions, PcoaOptions, PreprocessingOptions};

use crate::arguments::{InputArgs, parse_choice};
use crate::error::Result;
use crate::{Error, Outcome, Session};

const CORRECTIONS: &[(&str, Correction)] = &[
    ("none", Correction::None),
    ("lingoes", Correction::Lingoes),
    ("cailliez", Correction::Cailliez),
];

const SCALINGS: &[(&str, PcaScaling)] = &[
    ("1", PcaScaling::Sites),
    ("sites", PcaScaling::Sites),
    ("2", PcaScaling::Species),
    ("species", PcaScaling::Species),
];

#[derive(clap::Args)]
struct AxesArgs {
    /// The number of axes to keep
    #[arg(short, long, value_name = "N", default_value_t = PcoaOptions::default().k)]
    k: usize,
    /// The variable by which the figure groups the samples
    #[arg(long, value_name = "COL")]
    group: Option<String>,
}

#[derive(clap::Args)]
pub struct PcoaArgs {
    #[command(flatten)]
    axes: AxesArgs,
    /// The correction of negative eigenvalues
    #[arg(long, value_name = "NAME", default_value = "none", alias = "add", ignore_case = true,
          value_parser = parse_choice(CORRECTIONS))]
    correction: Correction,
    /// Compute every eigenvalue, and the goodness of fit, above 1,000 samples too
    #[arg(long)]
    all_eigenvalues: bool,
    #[command(flatten)]
    input: InputArgs,
}

impl PcoaArgs {
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        let Self { axes: AxesArgs { k, ref group }, correction, all_eigenvalues, ref input } =
            *self;
        let options = PcoaOptions { k, correction, all_eigenvalues, group: group.clone() };
        let data = input.prepare(InputRequirement::Dissimilarities, session)?;
        Ok(ordinate::pcoa(&data, &options, &session.context)?.into())
    }
}

#[derive(clap::Args)]
pub struct PcaArgs {
    #[command(flatten)]
    axes: AxesArgs,
    /// Analyse correlations rather than covariances, as suits columns in different units
    #[arg(long, alias = "correlation")]
    scale: bool,
    /// 1 preserves the distances between samples, and 2 the correlations between columns
    #[arg(long, value_name = "N", default_value = "2", value_parser = parse_choice(SCALINGS))]
    scaling: PcaScaling,
    #[command(flatten)]
    input: InputArgs,
}

impl PcaArgs {
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        let Self { axes: AxesArgs { k, ref group }, scale, scaling, ref input } = *self;
        let input = input.to_input(session);
        reject_index_options(&input.preprocessing)?;
        let matrix = if scale { PcaMatrix::Correlation } else { PcaMatrix::Covariance };
        let options = PcaOptions { k, matrix, scaling, group: group.clone() };
        let data = input.prepare(InputRequirement::Measurements, &session.context)?;
        Ok(ordinate::pca(&data, &options, &session.context)?.into())
    }
}

/// Whether `options` has any that only a dissimilarity uses.
pub(super) fn has_index_options(options: &PreprocessingOptions) -> bool {
    let PreprocessingOptions { selection, rarefaction, transform, .. } = options.clone();
    *options != PreprocessingOptions { selection, rarefaction, transform, ..Default::default() }
}

fn reject_index_options(options: &PreprocessingOptions) -> Result<()> {
    if !has_index_options(options) {
        return Ok(());
    }
    let expected =
        "only a transformation: PCA works on the table itself, and pcoa on dissimilarities";
    Err(Error::invalid_parameter("distance", "an option of a dissimilarity", expected))
}
