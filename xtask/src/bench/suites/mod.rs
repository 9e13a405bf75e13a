//! The benchmark suites, each a list of jobs and targets.

mod analyses;
mod constrained;
mod distances;
mod jobs;
mod kernels;
mod models;
mod nmds;
mod quality;
mod scaling;
mod stability;
mod studies;
mod wide;

use clap::ValueEnum;

use super::case::Case;
use super::environment::Environment;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Suite {
    /// Default nMDS against vegan, from 300 to 1,000,000 samples
    Nmds,
    /// Scaling with threads, dimensions, input type, seed and sample count
    Scaling,
    /// How often a default run reaches the lowest known stress
    Quality,
    /// The agreement between seeds and row orders, and the reported stability
    Stability,
    /// The other nMDS models and the scree test
    Models,
    /// Dissimilarities in memory, and reading text
    Distances,
    /// UniFrac and averaged rarefactions
    Studies,
    /// Permutation tests, PCoA and clustering
    Tests,
    /// Constrained ordination, indicator species and bioenv
    Constrained,
    /// The inner loops
    Kernels,
    /// Every command, index, model, format and figure at three sizes
    Wide,
    /// The rejection rates of the permutation tests on simulated data
    Validity,
}

impl Suite {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }

    /// Returns `None` for the validity suite, whose rows are defined by the program that it runs.
    pub fn create_cases(self, environment: &Environment<'_>) -> Option<Vec<Case>> {
        Some(match self {
            Self::Nmds => nmds::create_cases(),
            Self::Scaling => scaling::create_cases(environment.options.thread_count),
            Self::Quality => quality::create_cases(&environment.inputs),
            Self::Stability => stability::create_cases(),
            Self::Models => models::create_cases(),
            Self::Distances => distances::create_cases(),
            Self::Studies => studies::create_cases(),
            Self::Tests => analyses::create_cases(),
            Self::Constrained => constrained::create_cases(),
            Self::Kernels => kernels::create_cases(),
            Self::Wide => wide::create_cases(),
            Self::Validity => return None,
        })
    }

    /// The total time for which a job is repeated; lower for suites with many rows.
    pub fn repeat_seconds(self) -> f64 {
        if matches!(self, Self::Nmds | Self::Scaling | Self::Distances) { 1.0 } else { 0.1 }
    }
}
