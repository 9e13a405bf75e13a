//! The options of nMDS.

use std::str::FromStr;
use std::time::Duration;

use ndarray::Array2;
use ordinate_optim::Model;
use ordinate_search::SearchOptions;
use serde::{Deserialize, Serialize};

use super::Nmds;
use crate::{Error, LabeledOrdination, PermutationOptions, PreparedDataset, Result};

/// The options of [`nmds`](super::nmds). The defaults are those of `metaMDS`.
#[derive(Clone, Debug)]
pub struct NmdsOptions<'a> {
    /// The dimensions, model, starts and convergence criteria.
    pub search: SearchOptions,
    /// The start that precedes the random ones.
    pub start: InitialCoordinates<'a>,
    /// The unit of the axes.
    pub scaling: AxisScaling,
    /// Whether to rotate the configuration to its principal components.
    pub principal_axes: bool,
    /// Whether species scores are expanded to the variance of the site scores.
    pub expand: bool,
    /// A table for the species scores, for an input of dissimilarities.
    pub species: Option<PreparedDataset<'a>>,
    /// The variable that holds the samples' groups.
    pub group: Option<String>,
    /// The design for PERMANOVA and the dispersion test of `group`; `None` for no tests.
    pub tests: Option<PermutationOptions>,
    /// How long the best configuration may take to be completed and scored after a cancellation.
    /// `None` stops within a second.
    pub grace_period: Option<Duration>,
}

impl Default for NmdsOptions<'_> {
    fn default() -> Self {
        Self {
            search: SearchOptions::default(),
            start: InitialCoordinates::default(),
            scaling: AxisScaling::default(),
            principal_axes: true,
            expand: true,
            species: None,
            group: None,
            tests: Some(PermutationOptions::default()),
            grace_period: None,
        }
    }
}

impl NmdsOptions<'_> {
    /// Checks what can be checked without the data.
    pub fn validate(&self) -> Result<()> {
        self.search.validate()?;
        if self.search.criterion.model == Model::Sammon && self.scaling != AxisScaling::Auto {
            let expected = "auto: Sammon's mapping keeps the unit of the dissimilarities";
            return Err(Error::invalid_parameter("scaling", "a fixed unit", expected));
        }
        Ok(())
    }
}

/// The start that precedes the random ones. Coordinates may have more or fewer axes than `k`.
#[derive(Clone, Debug, Default)]
pub enum InitialCoordinates<'a> {
    /// Principal coordinates.
    #[default]
    Pcoa,
    /// None: every start is random.
    Random,
    /// Coordinates with one row for each analysed sample.
    Points(Array2<f64>),
    /// Any ordination, whose samples are matched by id.
    Ordination(Box<LabeledOrdination<'a>>),
    /// An earlier nMDS. If it has the same data, `k` and model, the search continues it and the
    /// tries add up.
    Previous(Box<Nmds<'a>>),
}

/// The choice of the unit of the axes. Stress does not depend on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AxisScaling {
    /// As in `metaMDS`: half-change units if the index has an upper bound, otherwise the range.
    #[default]
    Auto,
    /// This unit, where the data allow it.
    Fixed(AxisUnit),
}

/// The unit of the axes of an nMDS.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AxisUnit {
    /// One unit halves the similarity of two samples.
    HalfChange,
    /// The largest distance equals the largest dissimilarity.
    Range,
    /// The root mean square distance from the centroid is 1, as in `monoMDS`.
    Rms,
    /// The unit of the dissimilarities, as in Sammon's mapping.
    Dissimilarity,
}

impl FromStr for AxisScaling {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "auto" => Ok(Self::Auto),
            "halfchange" => Ok(Self::Fixed(AxisUnit::HalfChange)),
            "range" => Ok(Self::Fixed(AxisUnit::Range)),
            "rms" => Ok(Self::Fixed(AxisUnit::Rms)),
            _ => Err("expected auto, halfchange, range or rms"),
        }
    }
}
