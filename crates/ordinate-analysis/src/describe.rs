//! Descriptive statistics of a data set before any transformation.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use ordinate_core::{ExecutionContext, Table};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::dataset::{count_occurrences, count_richness, sum_rows};
use crate::significance::to_optional;
use crate::{PreparedDataset, Result, SampleData};

/// A table with at most this many distinct values, as on a cover scale, gets a class for each.
const MAX_DISTINCT_CLASSES: usize = 12;

/// The result of [`describe`].
#[derive(Clone, Debug)]
pub struct Description<'a> {
    /// The data.
    pub data: PreparedDataset<'a>,
    /// The statistics of a table of numbers.
    pub table: Option<TableStatistics>,
    /// The statistics of dissimilarities.
    pub matrix: Option<MatrixStatistics>,
}

/// The statistics of a table. Those with an entry for each sample or taxon are not serialised.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TableStatistics {
    /// The share of cells that are zero.
    pub zero_share: f64,
    /// The number of missing cells.
    pub missing_cells: usize,
    /// The number of negative cells.
    pub negative_cells: usize,
    /// Whether every value is a whole number.
    pub whole_numbers: bool,
    /// The positive cells, by value.
    pub abundance_classes: Vec<AbundanceClass>,
    /// The samples with no taxon.
    pub empty_samples: Vec<String>,
    /// The taxa in no sample.
    pub empty_taxa: Vec<String>,
    /// The sets of non-empty samples with identical values.
    pub duplicate_samples: Vec<Vec<String>>,
    /// The number of pairs of samples with no taxon in common.
    #[serde(rename = "pairs_sharing_nothing")]
    pub disjoint_pair_count: usize,
    /// The standard error of that number, if it is an estimate.
    #[serde(
        rename = "pairs_sharing_nothing_standard_error",
        skip_serializing_if = "Option::is_none"
    )]
    pub disjoint_pair_standard_error: Option<f64>,
    /// The sizes of the components that shared taxa connect, descending, without empty samples.
    #[serde(rename = "group_sizes")]
    pub component_sizes: Vec<usize>,
    /// Each sample's index into `component_sizes`.
    #[serde(skip)]
    pub component_indices: Vec<Option<usize>>,
    /// Each sample's number of taxa.
    #[serde(skip)]
    pub richness: Vec<usize>,
    /// Each sample's total.
    #[serde(skip)]
    pub sample_totals: Vec<f64>,
    /// Each taxon's number of samples.
    #[serde(skip)]
    pub frequency: Vec<usize>,
    /// Each taxon's total.
    #[serde(skip)]
    pub taxon_totals: Vec<f64>,
}

/// The cells whose value lies in a range: a single value if there are few, else a power of ten.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AbundanceClass {
    /// The lower bound.
    pub from: f64,
    /// The upper bound, which is exclusive unless it equals `from`.
    pub to: f64,
    /// The number of cells.
    #[serde(rename = "cells")]
    pub cell_count: usize,
}

/// The statistics of a dissimilarity matrix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MatrixStatistics {
    /// The number of pairs of samples.
    pub pairs: usize,
    /// The number of pairs without a dissimilarity.
    pub missing_pairs: usize,
    /// The number of pairs at zero.
    pub zero_pairs: usize,
    /// The number of pairs at the maximum.
    pub pairs_at_maximum: usize,
    /// The smallest dissimilarity.
    pub minimum: Option<f64>,
    /// The mean dissimilarity.
    pub mean: Option<f64>,
    /// The largest dissimilarity.
    pub maximum: Option<f64>,
}

/// Computes the sizes, zeros, richness, frequencies and connectedness of the untransformed data.
pub fn describe<'a>(
    data: &PreparedDataset<'a>,
    context: &ExecutionContext,
) -> Result<Description<'a>> {
    context.install(|| {
        let (table, matrix) = match data.source().content() {
            SampleData::Table(table) => (Some(describe_table(table, context)?), None),
            SampleData::Distances { matrix, .. } => (None, Some(describe_matrix(matrix.values()))),
            SampleData::Mixed { .. } => (None, None),
        };
        Ok(Description { data: data.clone(), table, matrix })
    })
}

fn describe_matrix(values: &[f64]) -> MatrixStatistics {
    let iterate = || values.par_iter().copied();
    let maximum = iterate().reduce(|| f64::NAN, f64::max);
    let missing_pairs = iterate().filter(|value| value.is_nan()).count();
    let sum: f64 = values.iter().filter(|value| !value.is_nan()).sum();
    MatrixStatistics {
        pairs: values.len(),
        missing_pairs,
        zero_pairs: iterate().filter(|&value| value == 0.0).count(),
        pairs_at_maximum: iterate().filter(|&value| value == maximum).count(),
        minimum: to_optional(iterate().reduce(|| f64::NAN, f64::min)),
        mean: to_optional(sum / (values.len() - missing_pairs) as f64),
        maximum: to_optional(maximum),
    }
}

fn describe_table(table: &Table, context: &ExecutionContext) -> Result<TableStatistics> {
    let (values, richness, frequency) =
        (table.values(), count_richness(table), count_occurrences(table));
    let find_empty = |names: &[String], counts: &[usize]| {
        let empty = names.iter().zip(counts).filter(|&(_, &count)| count == 0);
        empty.map(|(name, _)| name.clone()).collect()
    };
    let (component_indices, component_sizes) = find_components(table, &richness);
    let disjoint_pairs = ordinate_distance::count_disjoint_pairs(table, context.observer())?;
    let cell_count = table.sample_count() * table.taxa().len();
    Ok(TableStatistics {
        zero_share: (cell_count - values.len()) as f64 / cell_count as f64,
        missing_cells: values.iter().filter(|value| value.is_nan()).count(),
        negative_cells: values.iter().filter(|&&value| value < 0.0).count(),
        whole_numbers: values.iter().all(|value| value.is_nan() || value.fract() == 0.0),
        abundance_classes: count_abundance_classes(values),
        empty_samples: find_empty(table.sample_ids(), &richness),
        empty_taxa: find_empty(table.taxa(), &frequency),
        duplicate_samples: find_duplicates(table),
        disjoint_pair_count: disjoint_pairs.count(),
        disjoint_pair_standard_error: match disjoint_pairs {
            ordinate_distance::DisjointPairCount::Estimate { standard_error, .. } => {
                Some(standard_error)
            }
            ordinate_distance::DisjointPairCount::Exact { .. } => None,
        },
        component_sizes,
        component_indices,
        richness,
        sample_totals: sum_rows(table),
        frequency,
        taxon_totals: sum_rows(&table.transpose()),
    })
}

/// Counts the positive `values` in each class.
pub fn count_abundance_classes(values: &[f64]) -> Vec<AbundanceClass> {
    let count = |get_bounds: fn(f64) -> [f64; 2], max_class_count: usize| {
        let mut classes = BTreeMap::new();
        for [from, to] in values.iter().copied().filter(|&value| value > 0.0).map(get_bounds) {
            // The bit patterns of positive numbers have the order of their values.
            let empty = AbundanceClass { from, to, cell_count: 0 };
            classes.entry(from.to_bits()).or_insert(empty).cell_count += 1;
            if classes.len() > max_class_count {
                return None;
            }
        }
        Some(classes.into_values().collect())
    };
    let get_decade = |value: f64| [0, 1].map(|up| 10f64.powi(value.log10().floor() as i32 + up));
    count(|value| [value; 2], MAX_DISTINCT_CLASSES)
        .or_else(|| count(get_decade, usize::MAX))
        .unwrap_or_default()
}

fn find_duplicates(table: &Table) -> Vec<Vec<String>> {
    let mut sets: HashMap<(&[u32], Vec<u64>), Vec<usize>> = HashMap::new();
    for (index, row) in table.rows().enumerate().filter(|(_, row)| !row.values.is_empty()) {
        let bits = row.values.iter().map(|value| value.to_bits()).collect();
        sets.entry((row.columns, bits)).or_default().push(index);
    }
    let mut sets: Vec<Vec<usize>> = sets.into_values().filter(|set| set.len() > 1).collect();
    sets.sort_unstable();
    sets.iter().map(|set| set.iter().map(|&i| table.sample_ids()[i].clone()).collect()).collect()
}

/// Returns each sample's component and the components' sizes, in descending order of size.
fn find_components(table: &Table, richness: &[usize]) -> (Vec<Option<usize>>, Vec<usize>) {
    let mut components = vec![Vec::new(); richness.len()];
    for (index, label) in
        ordinate_distance::label_connected_components(table).into_iter().enumerate()
    {
        components[label].extend((richness[index] > 0).then_some(index));
    }
    components.retain(|members| !members.is_empty());
    components.sort_by_key(|members| Reverse(members.len()));
    let mut component_indices = vec![None; richness.len()];
    for (component, members) in components.iter().enumerate() {
        members.iter().for_each(|&index| component_indices[index] = Some(component));
    }
    (component_indices, components.iter().map(Vec::len).collect())
}
