//! The parameters of the search, which `nmds` and `scree` share.

use ordinate::{
    ConvergenceCriteria, DegeneracyHandling, Model, SearchOptions, StressCriterion, StressFormula,
    Ties,
};

use super::parse_variant;
use crate::Error;
use crate::error::Result;

#[derive(clap::Args)]
#[command(next_help_heading = "Search")]
pub struct SearchArgs {
    /// The minimum number of random starts
    #[arg(long = "try", value_name = "N", default_value_t = SearchOptions::default().tries)]
    tries: usize,
    /// The maximum number of random starts; those beyond the minimum run until one repeats the
    /// best solution [default: 20, or the minimum if larger]
    #[arg(long, value_name = "N")]
    trymax: Option<usize>,
    /// The regression of distances on dissimilarities
    #[arg(long, default_value_t = StressCriterion::default().model, value_parser = parse_variant::<Model>())]
    model: Model,
    /// For the hybrid model: dissimilarities below this are also fitted linearly [default: 0.8]
    #[arg(long, value_name = "D")]
    threshold: Option<f64>,
    /// Whether tied dissimilarities may have different disparities (weak) or not (strong)
    #[arg(long, default_value_t = StressCriterion::default().ties, value_parser = parse_variant::<Ties>())]
    ties: Ties,
    /// Kruskal's stress formula
    #[arg(long, default_value_t = StressCriterion::default().formula,
          value_parser = parse_variant::<StressFormula>())]
    stress: StressFormula,
    /// Whether a degenerate solution is fitted again under constraints (fix) or kept
    #[arg(long, default_value_t = DegeneracyHandling::default(),
          value_parser = parse_variant::<DegeneracyHandling>())]
    collapse: DegeneracyHandling,
    /// The maximum number of iterations of one start
    #[arg(long, value_name = "N", default_value_t = ConvergenceCriteria::default().max_iterations)]
    maxit: usize,
    /// Stop when stress falls below this
    #[arg(long, value_name = "X", default_value_t = ConvergenceCriteria::default().min_stress)]
    smin: f64,
    /// Stop when the scaled gradient falls below this
    #[arg(long, value_name = "X", default_value_t = ConvergenceCriteria::default().min_gradient)]
    sfgrmin: f64,
    /// Stop when the ratio of successive stresses exceeds this
    #[arg(long, value_name = "X", default_value_t = ConvergenceCriteria::default().max_stress_ratio)]
    sratmax: f64,
}

impl SearchArgs {
    pub fn to_options(&self, k: usize, seed: u64) -> Result<SearchOptions> {
        let convergence = ConvergenceCriteria {
            max_iterations: self.maxit,
            min_stress: self.smin,
            min_gradient: self.sfgrmin,
            max_stress_ratio: self.sratmax,
        };
        let criterion =
            StressCriterion { model: self.model, ties: self.ties, formula: self.stress };
        let on_degeneracy = self.collapse;
        SearchOptions { k, criterion, convergence, on_degeneracy, seed, ..SearchOptions::default() }
            .with_tries(self.tries, self.trymax)
            .with_hybrid_threshold(self.threshold)
            .and_then(|options| options.validate().map(|()| options))
            .map_err(|error| Error::usage(ordinate::analysis::Error::from(error)))
    }
}
