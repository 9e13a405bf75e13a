//! Eigenvalues and scores, as vegan's `rda`, `cca` and `dbrda` define them.

use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate, s};
use ordinate_core::Table;
use ordinate_linalg::{fix_signs, multiply_matrices};
use ordinate_stats::{Error, Predictor};
use serde::{Deserialize, Serialize};

use crate::collinearity::compute_variance_inflation;
use crate::gram::Gram;
use crate::hypothesis::Hypothesis;
use crate::subspace::Subspaces;
use crate::{FittedModel, TermSelection};

/// Which scores carry the eigenvalues.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "u8", try_from = "u8")]
pub enum Scaling {
    /// Scaling 1: distances between samples approximate those of the data.
    Sites = 1,
    /// Scaling 2: the species scores carry the eigenvalues, and angles reflect correlations.
    #[default]
    Species = 2,
    /// Scaling 3: both carry their square roots.
    Symmetric = 3,
}

impl From<Scaling> for u8 {
    fn from(scaling: Scaling) -> Self {
        scaling as Self
    }
}

impl TryFrom<u8> for Scaling {
    type Error = String;

    fn try_from(number: u8) -> Result<Self, String> {
        let mut scalings = [Self::Sites, Self::Species, Self::Symmetric].into_iter();
        scalings
            .find(|&scaling| scaling as u8 == number)
            .ok_or_else(|| format!("`scaling` is {number}; expected 1, 2 or 3"))
    }
}

/// One column of the model matrix.
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnSummary {
    /// Its name, as in R's `model.matrix`.
    pub name: String,
    /// The index of its term.
    pub term: usize,
    /// Whether it is the indicator of a level of a main effect.
    pub is_level: bool,
    /// Whether it is the main effect of a numeric variable.
    pub is_quantity: bool,
    /// Its variance inflation factor; `None` if it is aliased with the columns before it.
    pub variance_inflation: Option<f64>,
    /// Its biplot scores, unless it is aliased or a condition.
    pub scores: Option<Vec<f64>>,
}

/// The mean linear constraint scores of one level of a factor.
#[derive(Clone, Debug, PartialEq)]
pub struct LevelCentroid {
    /// The factor.
    pub variable: String,
    /// The level.
    pub level: String,
    /// The score on each axis.
    pub scores: Vec<f64>,
}

/// A constrained ordination. Its axes are the constrained ones, followed by the unconstrained.
#[derive(Clone, Debug, PartialEq)]
pub struct ConstrainedOrdination {
    /// The rank and inertia of the conditions.
    pub conditional: (usize, f64),
    /// The rank and inertia of the constraints.
    pub constrained: (usize, f64),
    /// The residual degrees of freedom and inertia.
    pub unconstrained: (usize, f64),
    /// The constrained eigenvalues that are not zero, largest first. In dbRDA some may be negative.
    pub constrained_eigenvalues: Vec<f64>,
    /// The same for the residuals; only those of the axes unless `has_all_eigenvalues`.
    pub unconstrained_eigenvalues: Vec<f64>,
    /// False above 1,000 samples and taxa.
    pub has_all_eigenvalues: bool,
    /// The number of axes that are constrained.
    pub constrained_axis_count: usize,
    /// The site scores that derive from the response (vegan's `wa`), samples × axes.
    pub sites: Array2<f64>,
    /// The site scores that are linear combinations of the constraints (vegan's `lc`).
    pub constraints: Array2<f64>,
    /// Taxa × axes; NaN for a taxon that CCA finds in no sample.
    pub species: Option<Array2<f64>>,
    /// The columns of the conditions, then of the constraints.
    pub columns: Vec<ColumnSummary>,
    /// The levels of the factors among the constraints.
    pub centroids: Vec<LevelCentroid>,
    /// The general scaling constant of the site and species scores.
    pub constant: f64,
}

impl FittedModel<'_> {
    /// Computes the eigenvalues, and the scores on `axis_count` axes or as many as there are. For
    /// dbRDA, `taxa` gives species scores, as vegan's `sppscores` does.
    pub fn compute_ordination(
        &self,
        selection: &TermSelection,
        axis_count: usize,
        scaling: Scaling,
        taxa: Option<&Table>,
    ) -> Result<ConstrainedOrdination, Error> {
        let Self { response, projection, .. } = self;
        let fit = Subspaces::new(projection, &Hypothesis::from_selection(selection))?;
        let constrained = self.compute_constrained_axes(selection)?;
        let constrained_axis_count = constrained.vectors.nrows().min(axis_count);
        let residual_axis_count = (axis_count - constrained_axis_count).min(fit.residual_df);
        let residual = self.compute_residual_axes(fit.vectors.view(), residual_axis_count)?;
        let leading = constrained.vectors.slice(s![..constrained_axis_count, ..]);
        let mut vectors = concatenate![Axis(1), leading.t(), residual.vectors.t()];
        fix_signs(&mut vectors);
        let eigenvalues = Array1::from(
            [
                &constrained.eigenvalues[..constrained_axis_count],
                &residual.eigenvalues[..residual.vectors.nrows()],
            ]
            .concat(),
        );

        let leading = vectors.slice(s![.., ..constrained_axis_count]);
        let coordinates = multiply_matrices(leading.t(), projection.basis.t());
        let products = multiply_matrices(coordinates.view(), projection.products.view());
        let averages = &self.compute_residuals(products.view(), fit.reduced()).t()
            / &eigenvalues.slice(s![..constrained_axis_count]);
        let sites =
            concatenate![Axis(1), averages, vectors.slice(s![.., constrained_axis_count..])];

        let (constant, singular_values) = match response.is_weighted() {
            true => (1.0, eigenvalues.sqrt()),
            false => (
                ((response.sample_count() - 1) as f64 * response.total_inertia()).powf(0.25),
                (&eigenvalues / response.total).sqrt(),
            ),
        };
        let site_exponent = match scaling {
            Scaling::Sites => 1.0,
            Scaling::Species => 0.0,
            Scaling::Symmetric => 0.5,
        };
        let site_scales = singular_values.powf(site_exponent);
        let scale_sites = |scores: &Array2<f64>| {
            let scaled = scores / &response.sqrt_weights.view().insert_axis(Axis(1))
                * (constant * &site_scales);
            scaled.as_standard_layout().into_owned()
        };
        let species_scales = constant * singular_values.powf(1.0 - site_exponent);
        let constraints = scale_sites(&vectors);
        let convert = |sum: f64| response.convert_to_inertia(sum);
        let conditional_sum = projection.compute_sum_of_squares(fit.reduced());
        Ok(ConstrainedOrdination {
            conditional: (fit.reduced().nrows(), convert(conditional_sum)),
            constrained: (fit.df, convert(fit.sum_of_squares)),
            unconstrained: (fit.residual_df, convert(fit.residual)),
            constrained_eigenvalues: constrained.eigenvalues.iter().copied().map(convert).collect(),
            unconstrained_eigenvalues: residual.eigenvalues.iter().copied().map(convert).collect(),
            has_all_eigenvalues: residual.is_complete,
            constrained_axis_count,
            sites: scale_sites(&sites),
            species: self
                .compute_species_vectors(vectors.view(), taxa)?
                .map(|v| v * species_scales),
            columns: self.summarize_columns(selection, coordinates.view(), &site_scales),
            centroids: self.compute_centroids(selection, &constraints, constrained_axis_count),
            constraints,
            constant,
        })
    }

    /// Computes the unit vectors of the taxa from those of the samples, samples × axes.
    fn compute_species_vectors(
        &self,
        vectors: ArrayView2<f64>,
        taxa: Option<&Table>,
    ) -> Result<Option<Array2<f64>>, Error> {
        let mut loadings = match (&self.response.gram, taxa) {
            (Gram::Points(points), _) => multiply_matrices(points.t(), vectors),
            (_, Some(table)) if table.sample_count() != vectors.nrows() => {
                return Err(Error::SampleCountMismatch {
                    expected: vectors.nrows(),
                    actual: table.sample_count(),
                });
            }
            (_, Some(table)) => {
                // The vectors are centred, so the table need not be.
                let mut sums = Array2::zeros((table.taxa().len(), vectors.ncols()));
                for (row, scores) in table.rows().zip(vectors.outer_iter()) {
                    row.iter()
                        .for_each(|(taxon, value)| sums.row_mut(taxon).scaled_add(value, &scores));
                }
                sums
            }
            _ => return Ok(None),
        };
        loadings /= &loadings.pow2().sum_axis(Axis(0)).sqrt();
        if let Some(weights) = &self.response.sqrt_taxon_weights {
            loadings /= &weights.view().insert_axis(Axis(1));
        }
        Ok(Some(loadings))
    }

    /// Names the columns of `selection` that are constant or determined by those before them.
    pub fn find_aliased_columns(&self, selection: &TermSelection) -> Vec<String> {
        let no_axes = Array2::zeros((0, self.projection.rank()));
        let columns = self.summarize_columns(selection, no_axes.view(), &Array1::zeros(0));
        columns
            .into_iter()
            .filter(|column| column.variance_inflation.is_none())
            .map(|column| column.name)
            .collect()
    }

    /// `axes` holds the coordinates of the constrained axes, and `scales` a factor for every axis.
    fn summarize_columns(
        &self,
        selection: &TermSelection,
        axes: ArrayView2<f64>,
        scales: &Array1<f64>,
    ) -> Vec<ColumnSummary> {
        let terms = [&selection.conditions[..], &selection.constraints].concat();
        let columns = Vec::from_iter(self.projection.iter_columns(&terms));
        let factors = compute_variance_inflation(&columns, self.projection.rank());
        let names = terms.iter().flat_map(|&term| {
            self.matrix.terms[term].column_names.iter().map(move |name| (term, name))
        });
        let mut summaries = Vec::new();
        for (((term, name), column), variance_inflation) in names.zip(&columns).zip(factors) {
            let scores = (variance_inflation.is_some() && selection.constraints.contains(&term))
                .then(|| {
                    let correlations = axes.dot(column) / column.dot(column).sqrt();
                    let padded = correlations.into_iter().chain(std::iter::repeat(0.0));
                    padded.zip(scales).map(|(correlation, scale)| correlation * scale).collect()
                });
            let variables = &self.matrix.terms[term].variables;
            let is_level =
                matches!(variables[..], [index] if !self.matrix.variables[index].levels.is_empty());
            let is_quantity = variables.len() == 1 && !is_level;
            summaries.push(ColumnSummary {
                name: name.clone(),
                term,
                is_level,
                is_quantity,
                variance_inflation,
                scores,
            });
        }
        summaries
    }

    /// Computes the weighted level means of `scores`; as in vegan, zero on the unconstrained axes.
    fn compute_centroids(
        &self,
        selection: &TermSelection,
        scores: &Array2<f64>,
        constrained_axis_count: usize,
    ) -> Vec<LevelCentroid> {
        let weights = self.response.sqrt_weights.pow2();
        let mut centroids = Vec::new();
        for (index, variable) in self.matrix.variables.iter().enumerate() {
            let is_used = selection
                .constraints
                .iter()
                .any(|&term| self.matrix.terms[term].variables.contains(&index));
            let (true, Predictor::Factor(groups)) = (is_used, &variable.predictor) else {
                continue;
            };
            for (level, members) in variable.levels.iter().zip(groups.collect_members()) {
                let weights = weights.select(Axis(0), &members);
                let mut means = scores.select(Axis(0), &members).t().dot(&weights) / weights.sum();
                means.slice_mut(s![constrained_axis_count..]).fill(0.0);
                centroids.push(LevelCentroid {
                    variable: variable.name.clone(),
                    level: level.clone(),
                    scores: means.to_vec(),
                });
            }
        }
        centroids
    }
}
