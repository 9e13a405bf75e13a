//! Site and species scores, whichever method computed them.

use ndarray::{Array2, Axis};
use ordinate_core::{ExecutionContext, Table};
use serde::{Deserialize, Serialize};

use crate::dataset::match_ids;
use crate::{Dataset, InputRequirement, PreparedDataset, PreprocessingOptions, Result, Warning};

/// Site scores, and optionally species scores, on named axes.
#[derive(Clone, Debug, PartialEq)]
pub struct Ordination {
    /// The names of the axes, such as `NMDS1`.
    pub axes: Vec<String>,
    /// The site scores: samples × axes, in the order of the data.
    pub points: Array2<f64>,
    /// The species scores, if there was a table of abundances.
    pub species: Option<SpeciesScores>,
    /// For nMDS, each sample's goodness of fit: the squares sum to stress².
    pub goodness: Option<Vec<f64>>,
    /// For nMDS, the stress.
    pub stress: Option<f64>,
    /// For PCoA and PCA, the eigenvalues.
    pub eigenvalues: Option<Eigenvalues>,
    /// False if the search was cancelled, so that this is only its best configuration so far.
    pub is_finished: bool,
    /// The sample variable by which figures group the samples.
    pub group: Option<String>,
    /// The limits on its interpretation, which pass to every result that builds on it.
    pub warnings: Vec<Warning>,
}

/// The scores of taxa.
#[derive(Clone, Debug, PartialEq)]
pub struct SpeciesScores {
    /// Their names.
    pub names: Vec<String>,
    /// Taxa × axes.
    pub points: Array2<f64>,
}

/// The eigenvalues of an ordination, at least one for each of its axes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Eigenvalues {
    /// The eigenvalues, in descending order.
    pub values: Vec<f64>,
    /// Each one's share of the total inertia.
    pub proportions: Vec<f64>,
}

impl Ordination {
    /// Creates an ordination of site scores only, on axes named `prefix` and a number.
    pub fn new(prefix: &str, points: Array2<f64>) -> Self {
        let axes = (1..=points.ncols()).map(|axis| format!("{prefix}{axis}")).collect();
        let (species, goodness, stress, eigenvalues, group, warnings) = Default::default();
        Self {
            axes,
            points,
            species,
            goodness,
            stress,
            eigenvalues,
            is_finished: true,
            group,
            warnings,
        }
    }

    /// Sets the species scores to the averages of the site scores weighted by `table`.
    pub(crate) fn add_weighted_averages(&mut self, table: &Table, expand: bool) {
        let points = ordinate_stats::compute_weighted_averages(self.points.view(), table, expand);
        self.species = Some(SpeciesScores { names: table.taxa().to_vec(), points });
    }

    /// Fails unless there is one row of site scores for each sample of `data`.
    pub(crate) fn check_samples(&self, data: &PreparedDataset) -> Result<()> {
        use ordinate_core::LayoutError;
        LayoutError::check_length("axes", self.points.ncols(), self.axes.len())?;
        Ok(LayoutError::check_length("points", data.ids().len(), self.points.nrows())?)
    }
}

/// An ordination with the data whose samples it shows, for operations that match samples by id.
#[derive(Clone, Debug)]
pub struct LabeledOrdination<'a> {
    /// A name for messages and figures.
    pub name: String,
    /// The data.
    pub data: PreparedDataset<'a>,
    /// The scores.
    pub map: Ordination,
}

impl LabeledOrdination<'_> {
    /// Creates an ordination from any coordinates, samples × `axes`, which also serve as its data.
    pub fn from_coordinates(
        name: String,
        ids: Vec<String>,
        axes: Vec<String>,
        points: Array2<f64>,
        context: &ExecutionContext,
    ) -> Result<Self> {
        let mut dataset =
            Dataset::from_table(Table::from_array(ids, axes.clone(), points.view())?)?;
        dataset.origin.name.clone_from(&name);
        let options = PreprocessingOptions::default();
        let data = dataset.prepare(&options, InputRequirement::Untransformed, context)?;
        Ok(Self { name, data, map: Ordination { axes, ..Ordination::new("", points) } })
    }

    /// Returns the site scores of the samples `ids`, in that order.
    pub(crate) fn select_points(&self, ids: &[String]) -> Result<Array2<f64>> {
        self.map.check_samples(&self.data)?;
        Ok(self.map.points.select(Axis(0), &match_ids(ids, self.data.ids(), &self.name)?))
    }
}
