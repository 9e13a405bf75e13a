//! `rda`, `cca`, `dbrda` and `varpart`

use ordinate::{
    AnovaBy, ConstrainedMethod, ConstrainedOptions, Index, PermutationOptions, PreparedDataset,
    ScoreScaling, VarpartOptions,
};

use super::eigen::has_index_options;
use crate::arguments::{TestArgs, parse_choice};
use crate::error::Result;
use crate::{Error, Outcome, Session};

const SCALINGS: &[(&str, ScoreScaling)] = &[
    ("1", ScoreScaling::Sites),
    ("sites", ScoreScaling::Sites),
    ("2", ScoreScaling::Species),
    ("species", ScoreScaling::Species),
    ("3", ScoreScaling::Symmetric),
    ("symmetric", ScoreScaling::Symmetric),
];

const TABLES: &[(&str, AnovaBy)] = &[
    ("terms", AnovaBy::Terms),
    ("margin", AnovaBy::Margin),
    ("axis", AnovaBy::Axis),
    ("model", AnovaBy::Model),
];

const METHODS: &[(&str, ConstrainedMethod)] = &[
    ("rda", ConstrainedMethod::Rda),
    ("cca", ConstrainedMethod::Cca),
    ("dbrda", ConstrainedMethod::Dbrda),
];

#[derive(clap::Args)]
pub struct Args {
    /// The constraints, as in R: 'a + b' adds terms, a:b is an interaction, and 'a * b' is all
    /// three [default: none, for an unconstrained ordination]
    #[arg(long, value_name = "FORMULA")]
    terms: Option<String>,
    /// Terms whose effects are removed first, for a partial ordination
    #[arg(long, value_name = "FORMULA")]
    condition: Option<String>,
    /// Numeric variables whose values are codes of groups
    #[arg(long, value_name = "COL,…", value_delimiter = ',', alias = "factors")]
    factor: Vec<String>,
    /// The tests in anova.csv; tests.csv has all. axis tests up to 20 axes, rather than k
    #[arg(long, value_name = "HOW", default_value = "terms", value_parser = parse_choice(TABLES))]
    by: AnovaBy,
    /// Select among the terms, while p is at most P and adjusted R² at most that of all terms
    /// [default: 0.05]
    #[arg(long, value_name = "P", requires = "terms")]
    forward: Option<Option<f64>>,
    /// The number of axes to keep; unconstrained axes follow the constrained ones
    #[arg(short, long, value_name = "N", default_value_t = ConstrainedOptions::default().k)]
    k: usize,
    /// 1 preserves the distances between samples, 2 the relations between taxa, and 3 is symmetric
    #[arg(long, value_name = "N", default_value = "2", value_parser = parse_choice(SCALINGS))]
    scaling: ScoreScaling,
    /// The variable by which the figure groups the samples
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    #[command(flatten)]
    test: TestArgs,
}

#[derive(clap::Args)]
pub struct RdaArgs {
    #[command(flatten)]
    scale: ScaleArgs,
    #[command(flatten)]
    shared: Args,
}

#[derive(clap::Args)]
struct ScaleArgs {
    /// Give every column of the table unit variance, as suits columns in different units
    #[arg(long, alias = "correlation")]
    scale: bool,
}

fn prepare_data(
    test: &TestArgs,
    method: ConstrainedMethod,
    session: &Session,
) -> Result<(PreparedDataset<'static>, PermutationOptions)> {
    if method != ConstrainedMethod::Dbrda
        && has_index_options(&test.input.to_input(session).preprocessing)
    {
        let expected = format!(
            "only a transformation: {} works on the table itself, and dbrda on dissimilarities",
            method.command_name()
        );
        return Err(Error::invalid_parameter(
            "distance",
            "an option of a dissimilarity",
            &expected,
        ));
    }
    test.prepare_for(method.input_requirement(), session)
}

impl Args {
    pub fn run(
        &self,
        method: ConstrainedMethod,
        standardise: bool,
        session: &Session,
    ) -> Result<Outcome> {
        let (data, permutations) = prepare_data(&self.test, method, session)?;
        let options = ConstrainedOptions {
            terms: self.terms.clone(),
            condition: self.condition.clone(),
            factors: self.factor.clone(),
            k: self.k,
            scaling: self.scaling,
            standardise,
            by: self.by,
            forward: self.forward.map(|p_max| p_max.unwrap_or(ordinate::SIGNIFICANCE_LEVEL)),
            group: self.group.clone(),
            permutations,
        };
        let analyse = match method {
            ConstrainedMethod::Rda => ordinate::rda,
            ConstrainedMethod::Cca => ordinate::cca,
            ConstrainedMethod::Dbrda => ordinate::dbrda,
        };
        Ok(analyse(&data, &options, &session.context)?.into())
    }
}

impl RdaArgs {
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        self.shared.run(ConstrainedMethod::Rda, self.scale.scale, session)
    }
}

#[derive(clap::Args)]
pub struct VarpartArgs {
    /// A set of terms, as 'a + b' or 'name=a + b'; give two to four
    #[arg(long, value_name = "FORMULA", required = true)]
    set: Vec<String>,
    /// The ordination whose variation is partitioned [default: dbrda if INPUT or an option gives a
    /// dissimilarity, else rda]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = parse_choice(METHODS))]
    method: Option<ConstrainedMethod>,
    /// Numeric variables whose values are codes of groups
    #[arg(long, value_name = "COL,…", value_delimiter = ',', alias = "factors")]
    factor: Vec<String>,
    #[command(flatten)]
    scale: ScaleArgs,
    #[command(flatten)]
    test: TestArgs,
}

impl VarpartArgs {
    pub fn run(&self, session: &Session) -> Result<Outcome> {
        let input = self.test.input.to_input(session);
        let implied = if has_index_options(&input.preprocessing) {
            ConstrainedMethod::Dbrda
        } else {
            ConstrainedMethod::Rda
        };
        let mut method = self.method.unwrap_or(implied);
        let (mut data, permutations) = prepare_data(&self.test, method, session)?;
        let has_own_index =
            data.table().is_none() || data.preprocessing().distance != Some(Index::Euclidean);
        if self.method.is_none() && method == ConstrainedMethod::Rda && has_own_index {
            method = ConstrainedMethod::Dbrda;
            // The index of a result is validated and recorded only if it is required.
            if input.source.is_result() {
                data = prepare_data(&self.test, method, session)?.0;
            }
        }
        let (sets, factors) = (self.set.clone(), self.factor.clone());
        let options =
            VarpartOptions { sets, method, standardise: self.scale.scale, factors, permutations };
        Ok(ordinate::varpart(&data, &options, &session.context)?.into())
    }
}
