//! Bootstrap confidence regions for the mean position of each group in an ordination.

use std::collections::BTreeMap;

use ordinate_core::{ExecutionContext, Variable};
use ordinate_stats::{MeanRegion, compute_mean_region};

use super::select_plane;
use crate::resources::run_with_linalg;
use crate::{Error, Ordination, PermutationOptions, PreparedDataset, Result};

const MAX_RESAMPLE_COUNT: usize = 1_000_000;

/// The options of [`bootstrap_regions`].
#[derive(Clone, Debug, PartialEq)]
pub struct RegionOptions {
    /// The variable that holds the groups.
    pub group: String,
    /// The variable whose levels were sampled repeatedly. Whole plots are then resampled.
    pub plots: Option<String>,
    /// The indices of the two axes.
    pub axes: [usize; 2],
    /// The probability that a region holds the mean of its population.
    pub level: f64,
    /// The number of bootstrap resamples.
    pub resample_count: usize,
    /// The seed.
    pub seed: u64,
}

impl Default for RegionOptions {
    fn default() -> Self {
        let (group, seed) = (String::new(), PermutationOptions::default().seed);
        Self { group, plots: None, axes: [0, 1], level: 0.95, resample_count: 1999, seed }
    }
}

/// The result of [`bootstrap_regions`].
#[derive(Clone, Debug, PartialEq)]
pub struct GroupRegions {
    /// The options.
    pub options: RegionOptions,
    /// Each group, in the order of the levels.
    pub groups: Vec<GroupRegion>,
}

/// The confidence region of one group's mean.
#[derive(Clone, Debug, PartialEq)]
pub struct GroupRegion {
    /// The level.
    pub group: String,
    /// Its number of independent units: plots if there are any, else samples.
    pub unit_count: usize,
    /// The region around the mean of the units, unless they are fewer than
    /// [`MeanRegion::MIN_POINT_COUNT`] or lie on one line.
    pub region: Option<MeanRegion>,
}

/// Computes a confidence region for the mean position of each group on two axes of `map`, an
/// ordination of `data` that is taken as fixed. Samples without a group are left out.
pub fn bootstrap_regions(
    data: &PreparedDataset,
    map: &Ordination,
    options: &RegionOptions,
    context: &ExecutionContext,
) -> Result<GroupRegions> {
    map.check_samples(data)?;
    let &RegionOptions { level, resample_count, seed, .. } = options;
    if !(1..=MAX_RESAMPLE_COUNT).contains(&resample_count) {
        let expected = format!("1 to {MAX_RESAMPLE_COUNT}");
        return Err(Error::invalid_parameter("resample_count", resample_count, expected));
    }
    let max_level = resample_count as f64 / (resample_count + 1) as f64;
    if !(level > 0.0 && level <= max_level) {
        let expected = format!(
            "a probability above 0, and at most {max_level} with {resample_count} resamples"
        );
        return Err(Error::invalid_parameter("regions", level, expected));
    }
    let group = data.variable(&options.group)?;
    let plots = options.plots.as_deref().map(|name| data.variable(name)).transpose()?;
    let units = collect_units(data, &select_plane(map, options.axes)?, group, plots)?;
    let (factor, observer) = (group.to_factor(), context.observer());
    let compute_region = |(group, units): (&String, &Vec<[f64; 2]>)| {
        let region = match units.len() {
            ..MeanRegion::MIN_POINT_COUNT => None,
            _ => compute_mean_region(units, level, resample_count, seed, observer)?,
        };
        Ok(GroupRegion { group: group.clone(), unit_count: units.len(), region })
    };
    let groups: Vec<GroupRegion> = run_with_linalg(context, || {
        factor.levels().iter().zip(&units).map(compute_region).collect::<Result<_>>()
    })?;
    if groups.iter().all(|group| group.region.is_none()) {
        let unit = plots.map_or("sample".into(), |plots| format!("level of {}", plots.name));
        let max_count = units.iter().map(Vec::len).max().unwrap_or_default();
        let value =
            format!("at most {max_count} units in a group of {} (a unit is a {unit})", group.name);
        let expected = format!(
            "a group of {} or more that do not lie on one line",
            MeanRegion::MIN_POINT_COUNT
        );
        return Err(Error::invalid_parameter("regions", value, expected));
    }
    Ok(GroupRegions { options: options.clone(), groups })
}

/// Returns, for each group, the position of each sample or the mean of its samples in each plot.
fn collect_units(
    data: &PreparedDataset,
    points: &[[f64; 2]],
    group: &Variable,
    plots: Option<&Variable>,
) -> Result<Vec<Vec<[f64; 2]>>> {
    let (groups, plot_factor) = (group.to_factor(), plots.map(Variable::to_factor));
    let mut members = vec![BTreeMap::<usize, Vec<usize>>::new(); groups.levels().len()];
    let mut ids = Vec::new();
    for (index, code) in groups.codes().iter().enumerate() {
        let unit = plot_factor.as_ref().map_or(Some(index), |plots| plots.codes()[index]);
        match (*code, unit) {
            (Some(code), Some(unit)) => members[code].entry(unit).or_default().push(index),
            (Some(_), None) => ids.push(data.ids()[index].clone()),
            (None, _) => {}
        }
    }
    if let Some(plots) = plots.filter(|_| !ids.is_empty()) {
        return Err(Error::MissingVariable { variable: plots.name.clone(), ids, can_drop: false });
    }
    let compute_mean = |indices: &Vec<usize>| {
        [0, 1].map(|axis| {
            indices.iter().map(|&i| points[i][axis]).sum::<f64>() / indices.len() as f64
        })
    };
    Ok(members.iter().map(|units| units.values().map(compute_mean).collect()).collect())
}
