use ndarray::{Array1, Array2, ArrayView2, Axis};
use ordinate_core::{Observer, Table, Values};
use rayon::prelude::*;

use super::whiten::WhitenedPoints;
use crate::design::{
    Batch, PermutationDesign, Restriction, Symmetry, TestOutcome, Untestable, ValidatedDesign,
    ValueCodes, invert_permutation,
};
use crate::error::{Error, check_finite, check_min_samples, check_sample_count};
use crate::grouping::Groups;
use crate::linear_test::PlotCentroids;
use crate::model_matrix::TermColumns;

/// The fit of one variable to a configuration.
#[derive(Clone, Debug, PartialEq)]
pub struct VariableFit {
    /// The variable's direction or centroids.
    pub geometry: FitGeometry,
    /// The fraction of variance explained: of the variable for an arrow, of the configuration for
    /// centroids. NaN if the variable is constant.
    pub r_squared: f64,
    /// The number of samples that have a value.
    pub sample_count: usize,
    /// The test of `r_squared`.
    pub outcome: TestOutcome,
}

/// A variable in the space of a configuration.
#[derive(Clone, Debug, PartialEq)]
pub enum FitGeometry {
    /// The unit vector along the gradient of a quantity.
    Arrow(Vec<f64>),
    /// The centroid of each level, levels × axes.
    Centroids(Array2<f64>),
}

/// Fits each variable separately, as vegan's `envfit`, to the samples that have a value. Each is
/// tested under the scheme that is valid for it.
pub fn compute_envfit(
    points: ArrayView2<f64>,
    variables: &[Values],
    design: &PermutationDesign,
    observer: &dyn Observer,
) -> Result<Vec<VariableFit>, Error> {
    let validated = ValidatedDesign::new(design, points.nrows())?;
    let (mut complete, mut incomplete_fits) = (Vec::new(), Vec::new());
    for (index, values) in variables.iter().enumerate() {
        let (indices, variable) = FittedVariable::from_present_values(values, points.nrows())?;
        if indices.len() == points.nrows() {
            complete.push(variable);
        } else {
            let (points, design) =
                (points.select(Axis(0), &indices), design.select_samples(&indices));
            let design = ValidatedDesign::new(&design, indices.len())?;
            incomplete_fits.push((
                index,
                fit_variables(points.view(), &[variable], &design, observer)?.remove(0),
            ));
        }
    }
    let mut fits = fit_variables(points, &complete, &validated, observer)?;
    incomplete_fits.into_iter().for_each(|(index, fit)| fits.insert(index, fit));
    Ok(fits)
}

/// Fits an arrow for each taxon's abundance.
pub fn compute_taxon_envfit(
    points: ArrayView2<f64>,
    table: &Table,
    design: &PermutationDesign,
    observer: &dyn Observer,
) -> Result<Vec<VariableFit>, Error> {
    let sample_count = points.nrows();
    check_sample_count(sample_count, table.sample_count()).and(check_finite(table.values()))?;
    let by_taxon = table.transpose();
    let taxa =
        by_taxon.rows().map(|row| FittedVariable::from_cells(row.iter().collect(), sample_count));
    fit_variables(
        points,
        &Vec::from_iter(taxa),
        &ValidatedDesign::new(design, sample_count)?,
        observer,
    )
}

enum FittedVariable {
    Quantity {
        /// Sample indices with their values; the other samples have zero.
        cells: Vec<(usize, f64)>,
        /// The sum of squares about the mean.
        sum_of_squares: f64,
    },
    Factor(Groups),
}

impl FittedVariable {
    /// Returns the indices of the samples that have a value, and the variable on those.
    fn from_present_values(
        values: &Values,
        sample_count: usize,
    ) -> Result<(Vec<usize>, Self), Error> {
        Ok(match values {
            Values::Numeric(x) => {
                check_sample_count(sample_count, x.len())?;
                let indices = Vec::from_iter((0..sample_count).filter(|&i| x[i].is_finite()));
                let variable = Self::from_cells(
                    indices.iter().map(|&i| x[i]).enumerate().collect(),
                    indices.len(),
                );
                (indices, variable)
            }
            Values::Factor(factor) => {
                check_sample_count(sample_count, factor.codes().len())?;
                let indices =
                    Vec::from_iter((0..sample_count).filter(|&i| factor.codes()[i].is_some()));
                let groups = Groups::from_fn(indices.len(), |i| factor.codes()[indices[i]]);
                (indices, Self::Factor(groups))
            }
        })
    }

    fn from_cells(mut cells: Vec<(usize, f64)>, sample_count: usize) -> Self {
        // Without implicit zeros the values can be shifted, which avoids cancellation.
        if let Some(&(_, origin)) = cells.first().filter(|_| cells.len() == sample_count) {
            cells.iter_mut().for_each(|(_, value)| *value -= origin);
        }
        let mean = cells.iter().map(|(_, value)| value).sum::<f64>() / sample_count as f64;
        let listed: f64 = cells.iter().map(|(_, value)| (value - mean).powi(2)).sum();
        let sum_of_squares = listed + (sample_count - cells.len()) as f64 * mean * mean;
        Self::Quantity { cells, sum_of_squares }
    }

    fn encode_values(&self) -> ValueCodes {
        match self {
            Self::Quantity { cells, .. } => ValueCodes::from_quantities(cells),
            Self::Factor(groups) => ValueCodes::from_groups(groups, Symmetry::Factor),
        }
    }

    fn to_term(&self, sample_count: usize) -> TermColumns {
        match self {
            Self::Quantity { cells, .. } => {
                let mut values = vec![0.0; sample_count];
                cells.iter().for_each(|&(i, value)| values[i] = value);
                TermColumns::from_values(values)
            }
            Self::Factor(groups) => TermColumns::from_factor(groups.clone()),
        }
    }
}

/// A configuration with its samples in some order, an axis in each vector.
struct PermutedAxes {
    whitened: Vec<Vec<f64>>,
    centred: Vec<Vec<f64>>,
    sum_of_squares: f64,
}

impl PermutedAxes {
    fn iter_coefficients(&self, cells: &[(usize, f64)]) -> impl Iterator<Item = f64> {
        self.whitened.iter().map(move |axis| cells.iter().map(|&(i, value)| axis[i] * value).sum())
    }

    fn compute_r_squared(&self, variable: &FittedVariable) -> f64 {
        match variable {
            FittedVariable::Quantity { cells, sum_of_squares } => {
                self.iter_coefficients(cells).map(|b| b * b).sum::<f64>() / sum_of_squares
            }
            FittedVariable::Factor(groups) if groups.group_count() < 2 => f64::NAN,
            FittedVariable::Factor(groups) => {
                let sum_between = |axis: &Vec<f64>| -> f64 {
                    let means = groups.compute_means(|i| axis[i]);
                    means.iter().zip(groups.sizes()).map(|(mean, &n)| mean * mean * n as f64).sum()
                };
                self.centred.iter().map(sum_between).sum::<f64>() / self.sum_of_squares
            }
        }
    }
}

fn fit_variables(
    points: ArrayView2<f64>,
    variables: &[FittedVariable],
    design: &ValidatedDesign,
    observer: &dyn Observer,
) -> Result<Vec<VariableFit>, Error> {
    let sample_count = points.nrows();
    check_min_samples(sample_count, 3)?;
    let (whitened, centred) =
        (WhitenedPoints::new(points)?, ordinate_linalg::centre_columns(points));
    let sum_of_squares = centred.fold(0.0, |sum, x| sum + x * x);
    // The inverse permutation of the points serves all variables at once.
    let permute_axes = |permutation: &[u32]| {
        let order = invert_permutation(permutation);
        let gather_axes = |points: &Array2<f64>| {
            let gather_axis = |axis| order.iter().map(|&i| points[(i as usize, axis)]).collect();
            (0..points.ncols()).map(gather_axis).collect()
        };
        PermutedAxes {
            whitened: gather_axes(&whitened.scores),
            centred: gather_axes(&centred),
            sum_of_squares,
        }
    };
    let observed = permute_axes(&Vec::from_iter(0..sample_count as u32));
    let mut fits = Vec::new();
    let mut pending = Vec::new();
    for (index, variable) in variables.iter().enumerate() {
        let geometry = match variable {
            FittedVariable::Quantity { cells, .. } => {
                let coefficients: Array1<f64> = observed.iter_coefficients(cells).collect();
                FitGeometry::Arrow(whitened.compute_direction(coefficients.view()).to_vec())
            }
            FittedVariable::Factor(groups) => {
                FitGeometry::Centroids(groups.compute_centroids(points))
            }
        };
        let (r_squared, codes) = (observed.compute_r_squared(variable), variable.encode_values());
        let mut outcome = TestOutcome::default();
        match design.choose_restriction(&codes) {
            _ if r_squared.is_nan() => outcome = Untestable::NoVariation.into(),
            Err(reason) => outcome = reason.into(),
            Ok(Restriction::UnequalPlots(plots)) => {
                // `r_squared` is the fraction of these points' sum of squares that the variable fits.
                let is_factor = matches!(variable, FittedVariable::Factor(_));
                let scores = if is_factor { &centred } else { &whitened.scores };
                let term = variable.to_term(sample_count);
                outcome = PlotCentroids::from_points(scores.view(), plots).test_term(
                    (&term, &codes),
                    design,
                    observer,
                )?;
            }
            Ok(restriction) => pending.push((restriction, index, codes)),
        }
        fits.push(VariableFit { geometry, r_squared, sample_count, outcome });
    }
    // The variables with the same restriction share their permutations.
    while let Some(&(restriction, ..)) = pending.first() {
        let shared = Vec::from_iter(pending.extract_if(.., |entry| entry.0 == restriction));
        let permutations = design.create_permutations(restriction);
        let r_squared = Vec::from_iter(shared.iter().map(|entry| fits[entry.1].r_squared));
        let counts =
            permutations.count_exceedances((&r_squared, 1e-3), 16, observer, |batch: Batch| {
                let fit_shared = |axes: PermutedAxes| {
                    shared.iter().map(move |entry| axes.compute_r_squared(&variables[entry.1]))
                };
                Ok(batch.iter().map(|p| permute_axes(p)).flat_map(fit_shared).collect())
            })?;
        let arrangement_counts: Vec<f64> = shared
            .par_iter()
            .map(|entry| restriction.count_arrangements(&entry.2, &permutations))
            .collect();
        for (position, &(_, index, _)) in shared.iter().enumerate() {
            fits[index].outcome = permutations.build_outcome(
                r_squared[position],
                counts[position],
                arrangement_counts[position],
            );
        }
    }
    Ok(fits)
}
