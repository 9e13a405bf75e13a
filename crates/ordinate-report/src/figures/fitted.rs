//! Fitted variables as arrows and centroids.

use std::borrow::Cow;

use ordinate_analysis::{
    AnalysisResult, EnvfitOptions, FittedGeometry, FittedVariable, Ordination, PermutationOptions,
};
use ordinate_core::{ExecutionContext, find_name};
use ordinate_plot::LabelledPoint;

use super::PlotOptions;
use super::columns::{create_name_error, split_names};
use super::error::{NameKind, PlotError};
use super::style::Styler;

/// The most arrows and centroids that are drawn without an explicit selection.
const MAX_DEFAULT_POINTS: usize = 15;

/// The fitted variables of a figure.
#[derive(Default)]
pub struct FittedLayer {
    pub arrows: Vec<LabelledPoint>,
    pub centroids: Vec<(String, Vec<LabelledPoint>)>,
    /// How they were selected, if not all are shown.
    pub note: Option<String>,
}

impl FittedLayer {
    /// Selects among the variables in `options` or in `result`, or else fits those requested.
    pub fn resolve(
        result: &AnalysisResult,
        map: &Ordination,
        options: &PlotOptions,
        context: &ExecutionContext,
    ) -> Result<Self, PlotError> {
        let (data, lists, p_max) =
            (result.data(), options.layers.fit.as_deref(), options.layers.p_max);
        let names = split_names(lists.unwrap_or_default(), |name| {
            data.find_variable_or_column(name).is_ok()
        });
        let fitted = match (&options.fitted, result) {
            (Some(fitted), _) => Cow::Borrowed(fitted),
            (_, AnalysisResult::Envfit(envfit)) => Cow::Borrowed(&envfit.fitted),
            _ if lists.is_some() => {
                let default = PermutationOptions::default();
                let count = if p_max.is_some() { default.count } else { 0 };
                let seed = options.seed.unwrap_or(default.seed);
                let options = EnvfitOptions {
                    variables: names.iter().map(|&name| name.into()).collect(),
                    permutations: PermutationOptions {
                        count,
                        seed,
                        drop_incomplete: true,
                        ..default
                    },
                    ..EnvfitOptions::default()
                };
                Cow::Owned(ordinate_analysis::envfit(data, map, &options, context)?.fitted)
            }
            _ if p_max.is_some() => return Err(PlotError::NoFittedVariables),
            (_, AnalysisResult::Constrained(result)) => {
                return Ok(super::constrained::build_constraint_layer(&result.test.statistics));
            }
            _ => return Ok(Self::default()),
        };
        fitted.iter().try_for_each(|variable| check_dimensions(variable, map.axes.len()))?;
        let available = fitted.iter().map(|variable| &variable.name);
        let find = |name: &&str| match find_name(available.clone(), name) {
            Some(index) => Ok(fitted[index].name.as_str()),
            None => Err(create_name_error(data, NameKind::FittedVariable, name, available.clone())),
        };
        let names = names.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        if p_max.is_some() && fitted.iter().all(|variable| variable.outcome.p.is_none()) {
            return Err(PlotError::NoPValues);
        }
        Ok(Self::select(&fitted, &names, p_max))
    }

    pub fn relabel(mut self, styler: &Styler) -> Self {
        let factors = self.centroids.iter_mut().flat_map(|(name, levels)| {
            levels.iter_mut().map(|level| &mut level.name).chain([name])
        });
        for name in self.arrows.iter_mut().map(|arrow| &mut arrow.name).chain(factors) {
            *name = styler.resolve_label(name);
        }
        self
    }

    /// Selects `names`, or all, with p ≤ `p_max`. With neither, selects those of highest r².
    fn select(fitted: &[FittedVariable], names: &[&str], p_max: Option<f64>) -> Self {
        let mut selected = Vec::from_iter(
            fitted.iter().filter(|variable| names.is_empty() || names.contains(&&*variable.name)),
        );
        let candidate_count = selected.len();
        // Labels are placed in this order.
        selected.sort_by(|a, b| b.r2.total_cmp(&a.r2));
        let mut layer = Self::default();
        if let Some(p_max) = p_max {
            selected.retain(|variable| variable.outcome.p.is_some_and(|p| p <= p_max));
            layer.note = Some(format!(
                "{} of {candidate_count} fitted variables have p ≤ {p_max}",
                selected.len()
            ));
        } else if names.is_empty() {
            let mut available_count = MAX_DEFAULT_POINTS;
            selected.retain(|variable| {
                let point_count = if let FittedGeometry::Centroids(levels) = &variable.geometry {
                    levels.len()
                } else {
                    1
                };
                available_count
                    .checked_sub(point_count)
                    .map(|remainder| available_count = remainder)
                    .is_some()
            });
            layer.note = (selected.len() < candidate_count)
                .then(|| format!("{} of {candidate_count} fitted variables shown", selected.len()));
        }
        for FittedVariable { name, r2, geometry, .. } in selected {
            match geometry {
                FittedGeometry::Arrow(direction) => {
                    let coordinates =
                        direction.iter().map(|component| component * r2.sqrt()).collect();
                    layer.arrows.push(LabelledPoint { name: name.clone(), coordinates });
                }
                FittedGeometry::Centroids(levels) => {
                    let points = levels
                        .iter()
                        .cloned()
                        .map(|(name, coordinates)| LabelledPoint { name, coordinates });
                    layer.centroids.push((name.clone(), points.collect()));
                }
            }
        }
        layer
    }
}

fn check_dimensions(variable: &FittedVariable, expected: usize) -> Result<(), PlotError> {
    let lengths = match &variable.geometry {
        FittedGeometry::Arrow(direction) => vec![direction.len()],
        FittedGeometry::Centroids(levels) => levels.iter().map(|(_, point)| point.len()).collect(),
    };
    match lengths.into_iter().find(|&length| length != expected) {
        Some(actual) => {
            Err(PlotError::FittedDimensions { name: variable.name.clone(), expected, actual })
        }
        None => Ok(()),
    }
}
