//! Alpha diversity: vegan's `diversity`, `specnumber`, `estimateR` and `rarefy`, and Faith's PD.

use ordinate_core::{ExecutionContext, Table};
use ordinate_distance::{
    AlphaDiversity, compute_rarefied_richness, validate_abundances, validate_counts,
};
use ordinate_phylogeny::MatchedTree;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::dataset::sum_rows;
use crate::significance::to_optional;
use crate::{PreparedDataset, ResolvedPreprocessing, Result, Warning};

/// The intervals of a rarefaction curve.
const CURVE_INTERVAL_COUNT: u64 = 20;

/// The options of [`diversity`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DiversityOptions {
    /// The sample variable by which summaries and figures group the samples.
    pub group: Option<String>,
}

/// An index of alpha diversity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DiversityIndex {
    /// The number of taxa.
    Richness,
    /// Shannon's entropy, in natural logarithms.
    Shannon,
    /// 1 − Σp².
    Simpson,
    /// 1 / Σp².
    InverseSimpson,
    /// Shannon's entropy over its maximum.
    Pielou,
    /// The bias-corrected Chao1 estimate of richness.
    Chao1,
    /// The expected richness at [`DiversityStatistics::rarefied_depth`].
    RarefiedRichness,
    /// The branch length that connects the taxa to the root.
    FaithPd,
}

impl DiversityIndex {
    /// The name of the index's column.
    pub fn name(self) -> &'static str {
        match self {
            Self::Richness => "richness",
            Self::Shannon => "shannon",
            Self::Simpson => "simpson",
            Self::InverseSimpson => "inverse_simpson",
            Self::Pielou => "pielou",
            Self::Chao1 => "chao1",
            Self::RarefiedRichness => "rarefied_richness",
            Self::FaithPd => "faith_pd",
        }
    }
}

/// One index of every sample.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiversityColumn {
    /// The index.
    pub index: DiversityIndex,
    /// Its values; `None` where it is undefined.
    pub values: Vec<Option<f64>>,
}

/// The expected richness of one sample at depths from 0 to its total.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RarefactionCurve {
    /// The depths, ascending.
    pub depths: Vec<u64>,
    /// The expected richness at each.
    pub richness: Vec<f64>,
}

/// The diversity of each sample.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiversityStatistics {
    /// The indices that apply. Chao1 and rarefied richness need counts, and Faith's PD a tree.
    pub columns: Vec<DiversityColumn>,
    /// The depth of the rarefied richness: that of the rarefaction, or else the lowest total.
    pub rarefied_depth: Option<u64>,
    /// For counts, the curve of each sample before any rarefaction.
    pub curves: Vec<RarefactionCurve>,
}

/// The result of [`diversity`].
#[derive(Clone, Debug)]
pub struct Diversity<'a> {
    /// The data, without any transformation.
    pub data: PreparedDataset<'a>,
    /// The options.
    pub options: DiversityOptions,
    /// The indices.
    pub statistics: DiversityStatistics,
    /// What qualifies the result.
    pub warnings: Vec<Warning>,
}

/// Computes the alpha diversity of the untransformed samples. If they are rarefied, each index is
/// its mean over the subsamples.
pub fn diversity<'a>(
    data: &PreparedDataset<'a>,
    options: &DiversityOptions,
    context: &ExecutionContext,
) -> Result<Diversity<'a>> {
    context.install(|| {
        let group = options.group.as_ref().map(|name| data.variable(name)).transpose()?;
        let options = DiversityOptions { group: group.map(|variable| variable.name.clone()) };
        let (source, rarefaction) = (data.source(), data.preprocessing().rarefaction);
        let table = source.require_table("alpha diversity")?;
        validate_abundances(table)?;
        let tree = source.match_tree(table.taxa())?;
        let mut columns = match rarefaction {
            None => compute_indices(table, tree.as_ref()),
            Some(rarefaction) => {
                let mut sums = Vec::new();
                for index in 0..rarefaction.repeat_count {
                    context.check_cancelled()?;
                    let taxa = vec![String::new(); table.taxa().len()];
                    let subsample = rarefaction.draw_table(table, index, taxa);
                    add_columns(&mut sums, compute_indices(&subsample, tree.as_ref()));
                }
                let values = sums.iter_mut().flat_map(|(_, values)| values);
                values.for_each(|sum| *sum /= rarefaction.repeat_count as f64);
                sums
            }
        };

        // In a table of presences every taxon would count as a singleton.
        let has_counts = validate_counts(table).is_ok() && table.values().iter().any(|&x| x > 1.0);
        let totals =
            sum_rows(table).into_iter().map(|total| total as u64).filter(|&total| total > 0);
        let depth = rarefaction.map(|r| r.depth).or(totals.min()).filter(|_| has_counts);
        let mut curves = Vec::new();
        if let Some(depth) = depth {
            let compute_sample = |index| {
                context.check_cancelled()?;
                let counts = table.row(index).values;
                Ok((compute_rarefied_richness(counts, &[depth])[0], compute_curve(counts)))
            };
            let richness;
            (richness, curves) = (0..table.sample_count())
                .into_par_iter()
                .map(compute_sample)
                .collect::<Result<(Vec<_>, Vec<_>)>>()?;
            let position = columns.len() - usize::from(tree.is_some());
            columns.insert(position, (DiversityIndex::RarefiedRichness, richness));
        } else {
            columns.retain(|(index, _)| *index != DiversityIndex::Chao1);
        }

        let mut warnings = Vec::new();
        if rarefaction.is_none()
            && let Some((min_total, max_total)) = crate::dataset::find_unequal_depths(source)
        {
            warnings.push(Warning::UnequalDepths { min_total, max_total });
        }
        if has_counts && !table.values().contains(&1.0) {
            warnings.push(Warning::NoSingletons);
        }
        let to_column = |(index, values): Column| DiversityColumn {
            index,
            values: values.into_iter().map(to_optional).collect(),
        };
        let columns = columns.into_iter().map(to_column).collect();
        let statistics = DiversityStatistics { columns, rarefied_depth: depth, curves };
        let preprocessing =
            ResolvedPreprocessing { transform: Vec::new(), ..data.preprocessing().clone() };
        let data = PreparedDataset::new(source.clone(), preprocessing, Vec::new(), false, context)?;
        Ok(Diversity { data, options, statistics, warnings })
    })
}

type Column = (DiversityIndex, Vec<f64>);

fn compute_indices(table: &Table, tree: Option<&MatchedTree>) -> Vec<Column> {
    let samples = (0..table.sample_count()).into_par_iter();
    let samples: Vec<_> =
        samples.map(|index| AlphaDiversity::new(table.row(index).values)).collect();
    let collect = |get_value: fn(&AlphaDiversity) -> f64| samples.iter().map(get_value).collect();
    let mut columns = vec![
        (DiversityIndex::Richness, collect(|sample| sample.richness)),
        (DiversityIndex::Shannon, collect(|sample| sample.shannon)),
        (DiversityIndex::Simpson, collect(|sample| sample.simpson)),
        (DiversityIndex::InverseSimpson, collect(|sample| sample.inverse_simpson)),
        (DiversityIndex::Pielou, collect(|sample| sample.pielou)),
        (DiversityIndex::Chao1, collect(|sample| sample.chao1)),
    ];
    columns.extend(tree.map(|tree| (DiversityIndex::FaithPd, tree.compute_faith_pd(table))));
    columns
}

fn add_columns(sums: &mut Vec<Column>, columns: Vec<Column>) {
    if sums.is_empty() {
        *sums = columns;
        return;
    }
    for ((_, sums), (_, values)) in sums.iter_mut().zip(columns) {
        sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
    }
}

/// The depths are spaced quadratically, because a curve is steepest at its start.
fn compute_curve(counts: &[f64]) -> RarefactionCurve {
    let total = counts.iter().sum::<f64>() as u64;
    let get_depth = |step: u64| (total * step * step).div_ceil(CURVE_INTERVAL_COUNT.pow(2));
    let mut depths = Vec::from_iter((0..=CURVE_INTERVAL_COUNT).map(get_depth));
    depths.dedup();
    RarefactionCurve { richness: compute_rarefied_richness(counts, &depths), depths }
}
