use ndarray::Array2;
use ordinate_core::{Observer, TiledDissimilarities, pair_count};
use rayon::prelude::*;

use super::rank_slabs::RankSlabs;
use super::rank_sums::{LANES, LabelBlock, sum_permuted_ranks};
use super::within_test::WithinTest;
use crate::adjust::Adjustment;
use crate::comparison::{Comparison, GroupPair, check_group_count, compare_pairs};
use crate::design::{PermutationDesign, TestedStatistic, ValidatedDesign};
use crate::error::Error;
use crate::grouping::Groups;
use crate::pair_sums::convert_to_block_means;

/// Clarke's analysis of similarities.
#[derive(Clone, Debug, PartialEq)]
pub struct Anosim {
    /// R, from −1 to 1, and its test.
    pub r: TestedStatistic,
    /// The mean rank of the dissimilarities between groups.
    pub mean_rank_between: f64,
    /// The mean rank within each group; `None` for a group of one sample.
    pub mean_rank_within: Vec<Option<f64>>,
}

/// Tests whether dissimilarities rank higher between groups than within them.
pub fn compute_anosim<'a>(
    dissimilarities: impl Into<TiledDissimilarities<'a>>,
    groups: &Groups,
    design: &PermutationDesign,
    observer: &dyn Observer,
) -> Result<Anosim, Error> {
    let dissimilarities = &dissimilarities.into();
    groups.check_comparable(dissimilarities.sample_count())?;
    let design = ValidatedDesign::new(design, groups.sample_count())?;
    let (slabs, test) =
        (RankSlabs::new(dissimilarities, observer)?, WithinTest::new(groups, &design));
    let RankSums { base, within, plot_blocks, permuted } =
        sum_ranks(&slabs, groups, &test, observer)?;
    let pair_counts = groups.sizes().iter().map(|&size| pair_count(size) as i128);
    let (all_pairs, within_pairs) =
        (pair_count(groups.sample_count()) as i128, pair_counts.clone().sum::<i128>());
    let compute_mean_ranks = |sum: i128| {
        let within = sum + base * within_pairs;
        let between = all_pairs * (all_pairs + 1) - within;
        (
            between as f64 / (2 * (all_pairs - within_pairs)) as f64,
            within as f64 / (2 * within_pairs) as f64,
        )
    };
    let compute_r = |sum: i128| {
        let (between, within) = compute_mean_ranks(sum);
        (between - within) / (all_pairs as f64 / 2.0)
    };
    let within_sum = within.iter().sum();
    let statistic = compute_r(within_sum);
    let r = match test {
        WithinTest::Untestable(reason) => {
            TestedStatistic::without_distribution(statistic, reason.into())
        }
        WithinTest::PlotCentroids(test) => {
            let mut means = convert_to_block_means(plot_blocks.mapv(|sum| sum as f64), test.plots);
            for ((a, b), mean) in means.indexed_iter_mut() {
                let diagonal_fraction =
                    if a == b { 1.0 / test.plots.sizes()[a] as f64 } else { 0.0 };
                *mean = (*mean + base as f64 * (1.0 - diagonal_fraction)) / 2.0;
            }
            TestedStatistic::without_distribution(
                statistic,
                test.test_block_means(means, observer)?,
            )
        }
        WithinTest::Labels { permutations, arrangement_count } => {
            let permuted = permuted.into_iter().map(compute_r).collect();
            permutations.build_test((statistic, arrangement_count), permuted)
        }
    };
    let rank_sums =
        within.iter().zip(pair_counts).map(|(sum, pairs)| (sum + base * pairs) as f64 / 2.0);
    let mean_rank_within = groups.compute_pair_means(&Vec::from_iter(rank_sums));
    Ok(Anosim { r, mean_rank_between: compute_mean_ranks(within_sum).0, mean_rank_within })
}

/// Exact sums of scores, where a pair's score is twice its rank minus `base`.
struct RankSums {
    base: i128,
    /// The sum within each group.
    within: Vec<i128>,
    /// The sums by the plots of the row and of the column, for a test of plot centroids.
    plot_blocks: Array2<i128>,
    /// The sum within all groups under each permutation, for a test of labels.
    permuted: Vec<i128>,
}

fn sum_ranks(
    slabs: &RankSlabs,
    groups: &Groups,
    test: &WithinTest,
    observer: &dyn Observer,
) -> Result<RankSums, Error> {
    let (plots, permutations) = match test {
        WithinTest::Untestable(_) => (None, None),
        WithinTest::PlotCentroids(test) => (Some(test.plots), None),
        WithinTest::Labels { permutations, .. } => (None, Some(permutations)),
    };
    let plot_count = plots.map_or(0, Groups::group_count);
    let mut sums = RankSums {
        base: 0,
        within: vec![0; groups.group_count()],
        plot_blocks: Array2::zeros((plot_count, plot_count)),
        permuted: vec![0; permutations.map_or(0, |p| p.permutation_count())],
    };
    let blocks_per_batch = (slabs.batch_bytes() / (4 * LANES * groups.sample_count())).clamp(1, 64);
    // The labels are kept from one slab to the next if one batch holds them all.
    let mut blocks = Vec::new();
    slabs.for_each_slab(observer, |slab| {
        sums.base = slab.base.into();
        let codes = groups.codes();
        let sum_run = |index: usize| {
            let (i, pairs) = slab.get_run(index);
            let sum: i64 = pairs.map(|(j, score)| score * i64::from(codes[i] == codes[j])).sum();
            (codes[i], sum)
        };
        let run_sums: Vec<_> = (0..slab.run_count()).into_par_iter().map(sum_run).collect();
        run_sums.into_iter().for_each(|(group, sum)| sums.within[group] += i128::from(sum));
        if let Some(codes) = plots.map(Groups::codes) {
            for (i, pairs) in (0..slab.run_count()).map(|index| slab.get_run(index)) {
                pairs.for_each(|(j, score)| {
                    sums.plot_blocks[(codes[i], codes[j])] += i128::from(score)
                });
            }
        }
        let Some(permutations) = permutations else { return Ok(()) };
        let batch_size = blocks_per_batch * LANES;
        for (batch_index, permuted) in sums.permuted.chunks_mut(batch_size).enumerate() {
            if blocks.is_empty() || permutations.permutation_count() > batch_size {
                let first_indices = (0..permuted.len()).into_par_iter().step_by(LANES);
                let create_block =
                    |index| LabelBlock::new(groups, permutations, batch_index * batch_size + index);
                blocks.clear();
                blocks.par_extend(first_indices.map(create_block));
            }
            let slab_sums = sum_permuted_ranks(slab, &blocks, observer)?;
            permuted.iter_mut().zip(slab_sums).for_each(|(total, sum)| *total += sum);
        }
        Ok(())
    })?;
    Ok(sums)
}

/// Computes and tests R for every two groups, with the ranks among their own samples.
pub fn compute_pairwise_anosim<'a>(
    dissimilarities: impl Into<TiledDissimilarities<'a>>,
    groups: &Groups,
    adjustment: Adjustment,
    design: &PermutationDesign,
    observer: &dyn Observer,
) -> Result<Vec<Comparison<f64>>, Error> {
    let dissimilarities = &dissimilarities.into();
    groups.check_comparable(dissimilarities.sample_count())?;
    check_group_count(groups.group_count())?;
    ValidatedDesign::new(design, groups.sample_count())?;
    let pairs = groups.iter_pairs().map(|pair| GroupPair::new(groups, pair)).collect();
    compare_pairs(pairs, adjustment, observer, |pair, observer| {
        let indices = &pair.sample_indices;
        let subset = dissimilarities.select_samples(indices, observer)?;
        let (groups, design) = (groups.select_samples(indices), design.select_samples(indices));
        let r = compute_anosim(&subset, &groups, &design, observer)?.r;
        Ok((r.statistic, r.outcome))
    })
}
