//! Exact sums of ranks within permuted groups, with one permutation in each vector lane.

use fearless_simd::{Level, dispatch, i32x16, prelude::*};
use ordinate_core::Observer;
use rayon::prelude::*;

use super::rank_slabs::{RUN_WIDTH, Slab};
use crate::design::Permutations;
use crate::error::{Error, check_cancelled};
use crate::grouping::Groups;

/// The number of permutations of a block.
pub(super) const LANES: usize = 32;
/// A score is split into two limbs at this bit, so that a run's sums fit in 32 bits. The high limb
/// fits up to a million samples.
const LIMB_BITS: u32 = 30 - RUN_WIDTH.ilog2();
const RUNS_PER_TASK: usize = 256;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Labels([[i32; 16]; LANES / 16]);

/// Each sample's group under consecutive permutations.
pub(super) struct LabelBlock(Vec<Labels>);

impl LabelBlock {
    pub fn new(groups: &Groups, permutations: &Permutations, first_index: usize) -> Self {
        let mut labels = vec![Labels::default(); groups.sample_count()];
        for (lane, index) in (first_index..permutations.permutation_count()).take(LANES).enumerate()
        {
            for (labels, source) in labels.iter_mut().zip(permutations.generate_permutation(index))
            {
                labels.0[lane / 16][lane % 16] = groups.codes()[source as usize] as i32;
            }
        }
        Self(labels)
    }
}

/// Computes the sum of the scores within groups for each lane of each of `blocks`.
pub(super) fn sum_permuted_ranks(
    slab: &Slab,
    blocks: &[LabelBlock],
    observer: &dyn Observer,
) -> Result<Vec<i128>, Error> {
    let create_zeros = || vec![0; LANES * blocks.len()];
    let sum_runs = |runs: &[(usize, std::ops::Range<usize>)]| {
        let first_pair = runs[0].1.start;
        let split_score = |(&column, &score): (&u32, &f64)| {
            let score = score as i64;
            (column, [(score & ((1 << LIMB_BITS) - 1)) as i32, (score >> LIMB_BITS) as i32])
        };
        let range = first_pair..runs[runs.len() - 1].1.end;
        let pairs = slab.columns[range.clone()].iter().zip(&slab.scores[range]).map(split_score);
        let (pairs, mut totals) = (Vec::from_iter(pairs), create_zeros());
        for (LabelBlock(labels), totals) in blocks.iter().zip(totals.chunks_mut(LANES)) {
            check_cancelled(observer)?;
            let mut sums = [0; LANES];
            dispatch!(Level::new(), simd => {
                for (row, range) in runs {
                    let pairs = &pairs[range.start - first_pair..range.end - first_pair];
                    add_run(simd, labels, (*row, pairs), &mut sums);
                }
            });
            totals.iter_mut().zip(sums).for_each(|(total, sum)| *total = i128::from(sum));
        }
        Ok(totals)
    };
    // Integer sums do not depend on their order.
    let add_totals =
        |a: Vec<i128>, b: Vec<i128>| Ok(a.into_iter().zip(b).map(|(a, b)| a + b).collect());
    slab.runs.par_chunks(RUNS_PER_TASK).map(sum_runs).try_reduce(create_zeros, add_totals)
}

#[inline(always)]
fn add_run<S: Simd>(
    simd: S,
    labels: &[Labels],
    (row, pairs): (usize, &[(u32, [i32; 2])]),
    sums: &mut [i64; LANES],
) {
    let zero = i32x16::splat(simd, 0);
    let own =
        [i32x16::load_array(simd, labels[row].0[0]), i32x16::load_array(simd, labels[row].0[1])];
    let mut limb_sums = [[zero; 2]; 2];
    for &(column, limbs) in pairs {
        let other = &labels[column as usize].0;
        for half in 0..2 {
            let is_within = own[half].simd_eq(i32x16::load_array(simd, other[half]));
            for limb in 0..2 {
                limb_sums[half][limb] += is_within.select(i32x16::splat(simd, limbs[limb]), zero);
            }
        }
    }
    for (sums, [low, high]) in sums.as_chunks_mut::<16>().0.iter_mut().zip(limb_sums) {
        let (low, high): ([i32; 16], [i32; 16]) = (low.into(), high.into());
        for lane in 0..16 {
            sums[lane] += i64::from(low[lane]) + (i64::from(high[lane]) << LIMB_BITS);
        }
    }
}
