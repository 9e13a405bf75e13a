//! The mapping between input samples and the points that the search optimizes.

use std::cmp::Reverse;
use std::collections::HashMap;

use ordinate_core::SeededRng;
use ordinate_optim::Multiplicities;
use rand::RngExt;

/// The points in random order, so that every prefix is a subsample. A point is one input sample,
/// or a group of identical ones.
pub(crate) struct SampleOrder {
    /// The input index of one sample of each point.
    pub input_indices: Vec<usize>,
    /// The point of each input sample.
    pub point_indices: Vec<usize>,
}

impl SampleOrder {
    /// Creates one point per sample, in the order of `input_indices`.
    pub fn new(input_indices: Vec<usize>) -> Self {
        let mut point_indices = vec![0; input_indices.len()];
        input_indices.iter().enumerate().for_each(|(i, &input)| point_indices[input] = i);
        Self { input_indices, point_indices }
    }

    /// Merges the points with equal `labels`, until only `min_point_count` remain.
    pub fn merge_identical(
        &self,
        labels: &[usize],
        min_point_count: usize,
        rng: &mut SeededRng,
    ) -> (Self, Multiplicities) {
        let mut remaining_merges = labels.len().saturating_sub(min_point_count);
        let (mut groups, mut group_by_label) = (Vec::<Vec<usize>>::new(), HashMap::new());
        for (&input_index, label) in self.input_indices.iter().zip(labels) {
            let group_index = *group_by_label.entry(label).or_insert(groups.len());
            if group_index < groups.len() && remaining_merges > 0 {
                remaining_merges -= 1;
                groups[group_index].push(input_index);
            } else {
                groups.push(vec![input_index]);
            }
        }
        let sizes = Vec::from_iter(groups.iter().map(|group| group.len() as f64));
        let (group_indices, multiplicities) = draw_priority_order(&sizes, rng);
        let groups = Vec::from_iter(group_indices.into_iter().map(|index| &groups[index]));
        let mut point_indices = vec![0; labels.len()];
        for (point_index, group) in groups.iter().enumerate() {
            group.iter().for_each(|&input_index| point_indices[input_index] = point_index);
        }
        let input_indices = groups.iter().map(|group| group[0]).collect();
        (Self { input_indices, point_indices }, multiplicities)
    }

    /// Converts disjoint groups of points to ascending input indices, in the same order of groups.
    pub fn expand_groups(&self, groups: &[Vec<usize>]) -> Vec<Vec<usize>> {
        let mut group_indices = vec![None; self.input_indices.len()];
        for (group_index, group) in groups.iter().enumerate() {
            group.iter().for_each(|&point| group_indices[point] = Some(group_index));
        }
        let mut expanded = vec![Vec::new(); groups.len()];
        for (input_index, &point) in self.point_indices.iter().enumerate() {
            if let Some(group_index) = group_indices[point] {
                expanded[group_index].push(input_index);
            }
        }
        expanded
    }

    /// Like [`Self::expand_groups`], with the largest group first.
    pub fn expand_and_sort_groups(&self, groups: &[Vec<usize>]) -> Vec<Vec<usize>> {
        let mut expanded = self.expand_groups(groups);
        expanded.sort_by_key(|group| (Reverse(group.len()), group[0]));
        expanded
    }
}

/// Returns the indices of `counts` in the order of a priority sample, and their multiplicities.
pub(crate) fn draw_priority_order(
    counts: &[f64],
    rng: &mut SeededRng,
) -> (Vec<usize>, Multiplicities) {
    let priorities = counts.iter().map(|count| count / (1.0 - rng.random::<f64>()));
    let mut entries = Vec::from_iter(priorities.enumerate());
    entries.sort_by(|a, b| b.1.total_cmp(&a.1));
    let (indices, priorities): (Vec<_>, _) = entries.into_iter().unzip();
    let counts = indices.iter().map(|&index| counts[index] as u32).collect();
    (indices, Multiplicities { counts, priorities })
}
