//! Variables fitted to an ordination: vegan's `envfit`.

use std::collections::HashSet;

use ndarray::Axis;
use ordinate_core::text::format_list;
use ordinate_core::{ExecutionContext, Variable};
use ordinate_stats::{FitGeometry, TestOutcome, VariableFit};
use serde::{Deserialize, Serialize};

use super::variables::{find_non_numeric_cell, get_levels, is_declared, resolve_type};
use super::{DesignSummary, PermutationOptions, TestContext, TestResult};
use crate::resources::run_with_linalg;
use crate::{Error, Ordination, PreparedDataset, Result, SkipReason, Warning};

/// The options of [`envfit`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EnvfitOptions {
    /// Sample variables or columns of the data. With none, and without `taxa`, every sample
    /// variable that can be fitted.
    pub variables: Vec<String>,
    /// Numeric variables whose values are codes of groups.
    pub factors: Vec<String>,
    /// Whether to fit each taxon's transformed abundance.
    pub taxa: bool,
    /// The indices of the axes to fit to; all axes if empty.
    pub axes: Vec<usize>,
    /// The design. With `drop_incomplete`, each variable is fitted to the samples that have it.
    pub permutations: PermutationOptions,
}

/// The result of [`envfit`].
#[derive(Clone, Debug)]
pub struct Envfit<'a> {
    /// The data of the ordination.
    pub data: PreparedDataset<'a>,
    /// The ordination.
    pub map: Ordination,
    /// The samples, variables and permutations.
    pub design: DesignSummary,
    /// The indices of the axes that were fitted to.
    pub axes: Vec<usize>,
    /// The variables, then any taxa in descending order of r².
    pub fitted: Vec<FittedVariable>,
    /// What qualifies the fits.
    pub warnings: Vec<Warning>,
}

/// One variable fitted to an ordination.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FittedVariable {
    /// Its name.
    pub name: String,
    /// The number of samples that have it.
    #[serde(rename = "samples")]
    pub sample_count: usize,
    /// The share of variance explained.
    pub r2: f64,
    /// Its p value.
    #[serde(flatten)]
    pub outcome: TestOutcome,
    /// Its coordinates on every axis of the ordination; 0 on axes that were not fitted to.
    #[serde(rename = "placement")]
    pub geometry: FittedGeometry,
}

/// The coordinates of a fitted variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FittedGeometry {
    /// The unit vector along the gradient of a quantity.
    Arrow(Vec<f64>),
    /// Each level of a factor with the centroid of its samples.
    Centroids(Vec<(String, Vec<f64>)>),
}

/// Fits each variable on its own to `map`, an ordination of `data`, and tests it by permutation.
pub fn envfit<'a>(
    data: &PreparedDataset<'a>,
    map: &Ordination,
    options: &EnvfitOptions,
    context: &ExecutionContext,
) -> Result<Envfit<'a>> {
    map.check_samples(data)?;
    let axis_count = map.axes.len();
    if let Some(axis) = options.axes.iter().find(|&&axis| axis >= axis_count) {
        let expected = format!("one of {}", format_list(&map.axes));
        return Err(Error::invalid_parameter("axes", format!("axis {}", axis + 1), expected));
    }
    let is_fitted = |axis: &usize| options.axes.is_empty() || options.axes.contains(axis);
    let axes: Vec<usize> = (0..axis_count).filter(is_fitted).collect();
    let to_fitted = |fit: VariableFit, name: &String, levels: &[String]| {
        let expand = |values: Vec<f64>| {
            let mut coordinates = vec![0.0; axis_count];
            axes.iter().zip(values).for_each(|(&axis, value)| coordinates[axis] = value);
            coordinates
        };
        let geometry = match fit.geometry {
            FitGeometry::Arrow(arrow) => FittedGeometry::Arrow(expand(arrow)),
            FitGeometry::Centroids(means) => {
                let centroids = means.rows().into_iter().map(|mean| expand(mean.to_vec()));
                FittedGeometry::Centroids(levels.iter().cloned().zip(centroids).collect())
            }
        };
        let VariableFit { sample_count, r_squared: r2, outcome, .. } = fit;
        FittedVariable { name: name.clone(), sample_count, r2, outcome, geometry }
    };
    run_with_linalg(context, || {
        let mut test = TestContext::new(data, &options.permutations, context)?;
        test.warnings
            .retain(|warning| !matches!(warning, Warning::DifferentDefaultTransform { .. }));
        test.warnings.splice(..0, map.collect_caveats());
        let variables = choose_variables(data, options, &mut test.warnings)?;
        variables.iter().try_for_each(|variable| test.check_missing(variable).map(drop))?;
        test.select_variables(&variables);
        let points = map.points.select(Axis(0), &test.sample_indices).select(Axis(1), &axes);
        let (points, observer) = (points.view(), context.observer());
        let values = Vec::from_iter(test.variables.iter().map(|v| v.values().clone()));
        let fits =
            test.run(|design| ordinate_stats::compute_envfit(points, &values, design, observer))?;
        let fits = fits.into_iter().zip(&test.variables);
        let mut fitted =
            Vec::from_iter(fits.map(|(fit, v)| to_fitted(fit, &v.name, get_levels(v))));
        if options.taxa {
            let table = data.require_table("fitting taxa")?.select_samples(&test.sample_indices);
            let fits = test.run(|design| {
                ordinate_stats::compute_taxon_envfit(points, &table, design, observer)
            })?;
            let variable_count = fitted.len();
            fitted.extend(
                fits.into_iter().zip(table.taxa()).map(|(fit, name)| to_fitted(fit, name, &[])),
            );
            fitted[variable_count..].sort_by(|a, b| b.r2.total_cmp(&a.r2));
        }
        let names = fitted.extract_if(.., |fit| fit.r2.is_nan()).map(|fit| fit.name).collect();
        if fitted.is_empty() {
            return Err(Error::NothingToFit { skipped: names });
        } else if !names.is_empty() {
            test.warnings.push(Warning::SkippedVariables { reason: SkipReason::Constant, names });
        }
        fitted.iter().for_each(|fit| test.check_outcome(&fit.name, &fit.outcome));
        let TestResult { data, design, warnings, .. } = test.finish(());
        Ok(Envfit { data, map: map.clone(), design, axes: axes.clone(), fitted, warnings })
    })
}

/// Returns the variables to fit, with their types resolved.
fn choose_variables(
    data: &PreparedDataset,
    options: &EnvfitOptions,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Variable>> {
    let mut names = options.variables.clone();
    if names.is_empty() && !options.taxa {
        let (mut identifiers, mut mixed) = (Vec::new(), Vec::new());
        for variable in &data.metadata().variables {
            let class = match find_non_numeric_cell(variable) {
                _ if is_declared(data, variable, &options.factors)? => &mut names,
                Some(_) => &mut mixed,
                None if is_identifier(variable) => &mut identifiers,
                None => &mut names,
            };
            class.push(variable.name.clone());
        }
        if names.is_empty() {
            return Err(Error::NothingToFit { skipped: [identifiers, mixed].concat() });
        }
        let skipped = [(SkipReason::Identifier, identifiers), (SkipReason::MixedTypes, mixed)];
        let skipped = skipped.into_iter().filter(|(_, names)| !names.is_empty());
        warnings.extend(skipped.map(|(reason, names)| Warning::SkippedVariables { reason, names }));
    }
    let (mut variables, mut seen, mut data_columns) = (Vec::new(), HashSet::new(), Vec::new());
    for name in &names {
        let (variable, is_data_column) = data.find_variable_or_column(name)?;
        if is_identifier(&variable) && variable.missing_count() < variable.sample_count() {
            return Err(Error::SingletonGroups { variable: variable.name });
        }
        if seen.insert(variable.name.clone()) {
            data_columns.extend(is_data_column.then(|| variable.name.clone()));
            variables.push(resolve_type(data, &variable, &options.factors)?);
        }
    }
    if !data_columns.is_empty() {
        warnings.push(Warning::DependentVariables { names: data_columns });
    }
    Ok(variables)
}

/// Whether `variable` is empty, or has different text in each sample.
fn is_identifier(variable: &Variable) -> bool {
    let value_count = variable.sample_count() - variable.missing_count();
    value_count == 0 || get_levels(variable).len() == value_count
}
