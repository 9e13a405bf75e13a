use ordinate_core::{Dissimilarities, Observer, Triangle, pair_count};

use crate::error::{Error, check_cancelled};
use crate::ranks::{RANK_TIE_TOLERANCE, iter_ties, sort_with_indices};

/// The number of pairs between two checks for cancellation.
const CHECK_INTERVAL: usize = 1 << 18;

/// Kendall's τ-b between two triangles, in O(m log m) time for m pairs.
pub(crate) struct Kendall {
    /// The dense rank of each pair in `x`, from 1.
    x_ranks: Vec<usize>,
    max_x_rank: usize,
    /// The pairs in ascending order of `y`.
    pairs: Vec<(u32, u32)>,
    /// The sizes of the ties in that order.
    y_tie_sizes: Vec<usize>,
    denominator: f64,
}

impl Kendall {
    pub fn new(x: &Triangle, y: &Triangle, observer: &dyn Observer) -> Result<Self, Error> {
        let mut x_ranks = vec![0; x.values().len()];
        let mut x_tie_sizes = Vec::new();
        for tie in iter_ties(&sort_with_indices(x.values(), observer)?, RANK_TIE_TOLERANCE) {
            x_tie_sizes.push(tie.len());
            tie.iter().for_each(|&(_, index)| x_ranks[index] = x_tie_sizes.len());
        }
        let all_pairs: Vec<_> =
            (0..y.sample_count() as u32).flat_map(|i| (0..i).map(move |j| (i, j))).collect();
        let y_order = sort_with_indices(y.values(), observer)?;
        let y_tie_sizes: Vec<usize> =
            iter_ties(&y_order, RANK_TIE_TOLERANCE).map(<[_]>::len).collect();
        let count_untied = |sizes: &[usize]| {
            (pair_count(all_pairs.len()) - sizes.iter().copied().map(pair_count).sum::<usize>())
                as f64
        };
        let denominator = (count_untied(&x_tie_sizes) * count_untied(&y_tie_sizes)).sqrt();
        let pairs = y_order.iter().map(|&(_, index)| all_pairs[index]).collect();
        Ok(Self { x_ranks, max_x_rank: x_tie_sizes.len(), pairs, y_tie_sizes, denominator })
    }

    /// Computes τ with the samples of `x` permuted.
    pub fn compute_tau(&self, permutation: &[u32], observer: &dyn Observer) -> Result<f64, Error> {
        let get_rank = |&(i, j): &(u32, u32)| {
            let (a, b) = (permutation[i as usize] as usize, permutation[j as usize] as usize);
            self.x_ranks[pair_count(a.max(b)) + a.min(b)]
        };
        let mut visited = FenwickTree(vec![0; self.max_x_rank + 1]);
        // `score` is the number of concordant minus discordant pairs.
        let (mut score, mut visited_count, mut next_check) = (0, 0, CHECK_INTERVAL);
        for &size in &self.y_tie_sizes {
            if visited_count >= next_check {
                check_cancelled(observer)?;
                next_check = visited_count + CHECK_INTERVAL;
            }
            let tie = &self.pairs[visited_count..visited_count + size];
            for rank in tie.iter().map(get_rank) {
                score += visited.count_up_to(rank - 1)
                    - (visited_count as i64 - visited.count_up_to(rank));
            }
            tie.iter().map(get_rank).for_each(|rank| visited.insert_rank(rank));
            visited_count += size;
        }
        Ok(score as f64 / self.denominator)
    }
}

/// Counts of ranks from 1, with prefix sums in logarithmic time.
struct FenwickTree(Vec<i64>);

impl FenwickTree {
    fn insert_rank(&mut self, mut rank: usize) {
        while let Some(count) = self.0.get_mut(rank) {
            *count += 1;
            rank += rank.isolate_lowest_one();
        }
    }

    fn count_up_to(&self, mut rank: usize) -> i64 {
        let mut sum = 0;
        while rank > 0 {
            sum += self.0[rank];
            rank &= rank - 1;
        }
        sum
    }
}
