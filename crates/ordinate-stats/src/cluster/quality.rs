//! How well a tree, and its cuts, describe the dissimilarities.

use ordinate_core::{Dissimilarities, Observer, Triangle};
use rayon::prelude::*;

use super::tree::Tree;
use crate::error::{Error, check_cancelled, check_sample_count};
use crate::moments::{Moments, merge_row_moments};

/// Computes the correlation of the dissimilarities with the heights at which pairs merge; `None` if
/// either is constant.
pub fn compute_cophenetic_correlation(
    dissimilarities: &Triangle,
    tree: &Tree,
    observer: &dyn Observer,
) -> Result<Option<f64>, Error> {
    check_sample_count(dissimilarities.sample_count(), tree.sample_count())?;
    let (order, adjacent_heights) = tree.compute_leaves_and_heights();
    let mut positions = vec![0; order.len()];
    order.iter().enumerate().for_each(|(index, &sample)| positions[sample] = index);
    let compute_row = |i: usize| {
        if observer.cancelled() {
            return Moments::default();
        }
        // Two samples merge at the maximum height between their positions.
        let mut heights = vec![0.0_f64; order.len()];
        (positions[i] + 1..order.len())
            .for_each(|index| heights[index] = heights[index - 1].max(adjacent_heights[index - 1]));
        (0..positions[i])
            .rev()
            .for_each(|index| heights[index] = heights[index + 1].max(adjacent_heights[index]));
        Moments::from_pairs(
            dissimilarities
                .row(i)
                .iter()
                .zip(&positions)
                .map(|(&value, &index)| (value, heights[index])),
        )
    };
    let moments = merge_row_moments(order.len(), compute_row);
    check_cancelled(observer)?;
    Ok(moments.compute_correlation())
}

/// Rousseeuw's silhouette widths for one cut of a tree.
#[derive(Clone, Debug, PartialEq)]
pub struct Silhouette {
    /// The number of groups.
    pub group_count: usize,
    /// Each sample's width, from −1 to 1; zero for a sample that is alone in its group.
    pub widths: Vec<f64>,
    /// Their mean.
    pub mean: f64,
}

/// Computes the silhouettes for each of `group_counts` that is from 2 to the sample count, in one
/// pass over the dissimilarities.
pub fn compute_silhouettes(
    dissimilarities: &Triangle,
    tree: &Tree,
    group_counts: &[usize],
    observer: &dyn Observer,
) -> Result<Vec<Silhouette>, Error> {
    const BAND_ROW_COUNT: usize = 64;
    let sample_count = tree.sample_count();
    check_sample_count(dissimilarities.sample_count(), sample_count)?;
    let cuts: Vec<usize> = group_counts
        .iter()
        .copied()
        .filter(|group_count| (2..=sample_count).contains(group_count))
        .collect();
    let Some(&max_group_count) = cuts.iter().max() else { return Ok(Vec::new()) };
    let fine_codes = tree.cut_into_groups(max_group_count);
    let cuts: Vec<Cut> =
        cuts.iter().map(|&group_count| Cut::new(tree, group_count, &fine_codes)).collect();
    let compute_band = |samples: Vec<usize>| {
        check_cancelled(observer)?;
        let sums = sum_by_group(dissimilarities, &samples, &fine_codes, max_group_count);
        let compute_widths =
            |(&i, sums)| cuts.iter().map(|cut| cut.compute_width(fine_codes[i], sums)).collect();
        Ok(samples
            .iter()
            .zip(sums.chunks(max_group_count))
            .map(compute_widths)
            .collect::<Vec<Vec<f64>>>())
    };
    let bands = (0..sample_count).into_par_iter().chunks(BAND_ROW_COUNT).map(compute_band);
    let by_sample = bands.collect::<Result<Vec<_>, Error>>()?.concat();
    let build_silhouette = |(index, cut): (usize, &Cut)| {
        let widths: Vec<f64> = by_sample.iter().map(|widths| widths[index]).collect();
        Silhouette {
            group_count: cut.sizes.len(),
            mean: widths.iter().sum::<f64>() / sample_count as f64,
            widths,
        }
    };
    Ok(cuts.iter().enumerate().map(build_silhouette).collect())
}

/// Sums, for each of some consecutive samples, its dissimilarities to each group.
fn sum_by_group(
    dissimilarities: &Triangle,
    samples: &[usize],
    codes: &[usize],
    group_count: usize,
) -> Vec<f64> {
    let first = samples[0];
    let mut sums = vec![0.0; samples.len() * group_count];
    for (&i, sums) in samples.iter().zip(sums.chunks_mut(group_count)) {
        dissimilarities.row(i).iter().zip(codes).for_each(|(value, &code)| sums[code] += value);
    }
    for (row_index, &code) in codes.iter().enumerate().skip(first) {
        let column = sums.chunks_mut(group_count).zip(&dissimilarities.row(row_index)[first..]);
        column.for_each(|(sums, value)| sums[code] += value);
    }
    sums
}

/// A cut as a grouping of the groups of a finer one.
struct Cut {
    coarse_codes: Vec<usize>,
    sizes: Vec<f64>,
}

impl Cut {
    fn new(tree: &Tree, group_count: usize, fine_codes: &[usize]) -> Self {
        let mut cut =
            Self { coarse_codes: vec![0; fine_codes.len()], sizes: vec![0.0; group_count] };
        for (group, &fine_code) in tree.cut_into_groups(group_count).into_iter().zip(fine_codes) {
            cut.coarse_codes[fine_code] = group;
            cut.sizes[group] += 1.0;
        }
        cut
    }

    fn compute_width(&self, fine_code: usize, fine_sums: &[f64]) -> f64 {
        let own_group = self.coarse_codes[fine_code];
        let mut sums = vec![0.0; self.sizes.len()];
        fine_sums.iter().zip(&self.coarse_codes).for_each(|(sum, &group)| sums[group] += sum);
        let within = sums[own_group] / (self.sizes[own_group] - 1.0);
        let others = (0..sums.len()).filter(|&group| group != own_group);
        let nearest = others.map(|g| sums[g] / self.sizes[g]).fold(f64::INFINITY, f64::min);
        let is_singleton = self.sizes[own_group] == 1.0;
        if is_singleton || nearest == within {
            0.0
        } else {
            (nearest - within) / nearest.max(within)
        }
    }
}
