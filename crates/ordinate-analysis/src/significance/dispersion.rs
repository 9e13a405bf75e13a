//! The test of homogeneity of multivariate dispersion: vegan's `betadisper` and `permutest`.

use ordinate_core::{ExecutionContext, TiledDissimilarities};
use ordinate_stats::{Adjustment, Centre, TestOutcome, Variation};
use serde::{Deserialize, Serialize};

use super::result::{to_optional, unbounded};
use super::{PairLabel, PermutationOptions, TableSchema, TestContext, TestResult, TestStatistics};
use crate::resources::run_with_linalg;
use crate::{PreparedDataset, ProblemSize, Result, Warning};

/// Spatial medians take cubic time, so with more samples the default is centroids.
const MAX_MEDIAN_SAMPLES: usize = 6000;
/// The test of distances to centroids rejects too often if a group has fewer samples.
const MIN_CENTROID_GROUP_SAMPLES: usize = 10;
/// The triangle, and the square matrices in which all principal coordinates are computed.
const MEDIAN_BYTES_PER_PAIR: u64 = 64;

/// The options of [`dispersion`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DispersionOptions {
    /// The variable that holds the groups.
    pub group: String,
    /// The centre of a group. The default is the spatial median up to 6,000 samples, and the
    /// centroid beyond.
    pub centre: Option<Centre>,
    /// Whether to correct the distances of small groups, which lie closer to their own centre.
    pub bias_adjust: bool,
    /// Also compares every two groups, with p values adjusted by this method.
    pub pairwise: Option<Adjustment>,
    /// The design.
    pub permutations: PermutationOptions,
}

impl Default for DispersionOptions {
    fn default() -> Self {
        let (group, permutations) = Default::default();
        Self { group, centre: None, bias_adjust: true, pairwise: None, permutations }
    }
}

/// The statistics of [`dispersion`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DispersionStatistics {
    /// The centre of a group.
    pub centre: Centre,
    /// Whether distances were corrected for the size of their group.
    pub bias_adjust: bool,
    /// The p value from the F distribution, where the design allows one.
    pub p_parametric: Option<f64>,
    /// The analysis of variance of the distances: `Groups`, then `Residuals`.
    #[serde(rename = "dispersion")]
    pub anova: [DispersionRow; 2],
    /// Each group.
    pub groups: Vec<DispersionGroup>,
    /// Each sample.
    #[serde(rename = "dispersion_distances", default)]
    pub distances: Vec<SampleDispersion>,
    /// The pairwise comparisons.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pairwise: Vec<DispersionPair>,
    /// The adjustment of their p values.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adjustment: Option<Adjustment>,
}

/// A row of the analysis of variance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DispersionRow {
    /// The source of variation.
    pub term: String,
    /// Its degrees of freedom.
    pub df: usize,
    /// Its sum of squares.
    pub sum_of_squares: f64,
    /// Its mean square.
    pub mean_square: Option<f64>,
    /// The F ratio.
    #[serde(with = "unbounded")]
    pub f: Option<f64>,
    /// Its p value.
    #[serde(flatten)]
    pub outcome: TestOutcome,
}

/// The dispersion of one group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DispersionGroup {
    /// The level.
    pub group: String,
    /// Its number of samples.
    #[serde(rename = "samples")]
    pub sample_count: usize,
    /// Their mean distance to the centre, unless the group was left out.
    pub mean_distance: Option<f64>,
}

/// One sample's distance to the centre of its group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SampleDispersion {
    /// The sample id.
    pub sample: String,
    /// Its level.
    pub group: String,
    /// The distance, unless the group was left out.
    pub distance: Option<f64>,
}

/// The comparison of two groups.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DispersionPair {
    /// The groups.
    #[serde(flatten)]
    pub label: PairLabel,
    /// Student's t.
    #[serde(with = "unbounded")]
    pub t: Option<f64>,
    /// The p value from the t distribution, where the design allows one.
    pub p_parametric: Option<f64>,
    /// The p value from permutations.
    #[serde(flatten)]
    pub outcome: TestOutcome,
    /// The adjusted p value.
    pub p_adjusted: Option<f64>,
}

impl TestStatistics for DispersionStatistics {
    const NAME: &'static str = "dispersion";
    const TABLES: &'static [TableSchema] = &[
        TableSchema::new("dispersion", &["term", "df", "sum_of_squares", "mean_square", "f", "p"]),
        TableSchema::new("groups", &["group", "samples", "mean_distance"]),
        TableSchema::large("dispersion_distances", &["sample", "group", "distance"]),
        TableSchema::new("pairwise", &["group1", "group2", "t", "p_parametric", "p", "p_adjusted"]),
    ];
}

/// Tests whether groups differ in the distances of their samples to their centres.
pub fn dispersion<'a>(
    data: &PreparedDataset<'a>,
    options: &DispersionOptions,
    context: &ExecutionContext,
) -> Result<TestResult<'a, DispersionStatistics>> {
    run_with_linalg(context, || {
        let mut test =
            TestContext::with_groups(data, &options.group, &options.permutations, context)?;
        let centre = options.centre.unwrap_or_else(|| choose_centre(&mut test, MAX_MEDIAN_SAMPLES));
        let operation = "the dispersion test";
        if centre == Centre::Median {
            let sample_count = test.sample_indices.len();
            ProblemSize::check_pair_memory(
                sample_count,
                operation,
                MEDIAN_BYTES_PER_PAIR,
                context,
            )?;
        }
        let tiles = test.create_tiles(operation)?;
        let statistics = compute_dispersion(&mut test, &tiles, centre, options)?;
        Ok(test.finish(statistics))
    })
}

/// Chooses spatial medians up to `max_sample_count` samples, and centroids with a warning beyond.
pub(crate) fn choose_centre(test: &mut TestContext, max_sample_count: usize) -> Centre {
    if test.sample_indices.len() <= max_sample_count {
        return Centre::Median;
    }
    test.warnings.push(Warning::CentroidsForLargeData { max_sample_count });
    Centre::Centroid
}

pub(crate) fn compute_dispersion(
    test: &mut TestContext,
    tiles: &TiledDissimilarities,
    centre: Centre,
    &DispersionOptions { centre: requested_centre, bias_adjust, pairwise, .. }: &DispersionOptions,
) -> Result<DispersionStatistics> {
    let (groups, levels, ids) = (test.groups(), test.levels().to_vec(), test.ids());
    let is_default_centroid = requested_centre.is_none() && centre == Centre::Centroid;
    let min_sample_count = if is_default_centroid { MIN_CENTROID_GROUP_SAMPLES } else { 2 };
    let options =
        ordinate_stats::DispersionOptions { centre, bias_adjust, pairwise, min_sample_count };
    let observer = test.execution.observer();
    let result = test.run(|design| {
        ordinate_stats::compute_dispersion(tiles, &groups, options, design, observer)
    })?;
    let is_small = |group: &&usize| (2..min_sample_count).contains(&groups.sizes()[**group]);
    let (small, unreplicated): (Vec<&usize>, _) = result.excluded_groups.iter().partition(is_small);
    let get_levels =
        |groups: Vec<&usize>| groups.into_iter().map(|&group| levels[group].clone()).collect();
    if !unreplicated.is_empty() {
        test.warnings.push(Warning::UnreplicatedGroups { levels: get_levels(unreplicated) });
    }
    if !small.is_empty() {
        test.warnings.push(Warning::SmallGroups { levels: get_levels(small), min_sample_count });
    }
    if !result.negative_distance_samples.is_empty() {
        let ids = result.negative_distance_samples.iter().map(|&i| ids[i].clone()).collect();
        test.warnings.push(Warning::NegativeSquaredDistances { ids });
    }
    let labels = Vec::from_iter(result.pairs.iter().map(|c| PairLabel::new(&c.levels, &[&levels])));
    test.check_outcome(&format!("dispersion of {}", test.group_name()), &result.outcome);
    test.check_comparisons(&result.pairs, &labels);

    let to_row = |term: &str, variation: Variation, f: Option<f64>, outcome| DispersionRow {
        term: term.into(),
        df: variation.df,
        sum_of_squares: variation.sum_of_squares,
        mean_square: (variation.df > 0).then(|| variation.mean_square()),
        f: f.and_then(to_optional),
        outcome,
    };
    let group_rows = levels.iter().zip(groups.sizes()).zip(result.means);
    let group_rows = group_rows.map(|((level, &sample_count), mean_distance)| DispersionGroup {
        group: level.clone(),
        sample_count,
        mean_distance,
    });
    let distances = ids.into_iter().zip(groups.codes()).zip(result.distances);
    let distances = distances.map(|((sample, &code), distance)| SampleDispersion {
        sample,
        group: levels[code].clone(),
        distance,
    });
    let pairs = result.pairs.into_iter().zip(labels).map(|(comparison, label)| DispersionPair {
        label,
        t: comparison.result.as_ref().and_then(|pair| to_optional(pair.t)),
        p_parametric: comparison.result.and_then(|pair| pair.p_parametric),
        outcome: comparison.outcome,
        p_adjusted: comparison.p_adjusted,
    });
    Ok(DispersionStatistics {
        centre,
        bias_adjust,
        p_parametric: result.p_parametric,
        anova: [
            to_row("Groups", result.between, Some(result.f), result.outcome),
            to_row("Residuals", result.within, None, TestOutcome::default()),
        ],
        groups: group_rows.collect(),
        distances: distances.collect(),
        pairwise: pairs.collect(),
        adjustment: pairwise,
    })
}
