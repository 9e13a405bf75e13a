//! Isotonic regression by the pool-adjacent-violators algorithm (PAVA), with optional bounds.

use ndarray::aview1;
use ordinate_core::{Cancelled, Observer};
use rayon::prelude::*;

use crate::check_cancelled;

/// The constraint a·δ ≤ d̂ ≤ κ·a·max(δ, ½), which excludes degenerate solutions. δ is scaled to a
/// maximum of 1 and the scale a is fitted. The feasible set is a convex cone, so d̂ remains a
/// projection of d.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DisparityBounds {
    /// κ, the ratio of the upper to the lower bound for δ ≥ ½.
    pub ratio: f64,
}

impl DisparityBounds {
    /// Returns the lower and upper bound on d̂ for a = 1.
    pub(crate) fn get_interval(self, scaled_dissimilarity: f64) -> [f64; 2] {
        [scaled_dissimilarity.max(0.0), self.ratio * scaled_dissimilarity.max(0.5)]
    }
}

/// Adjacent values that are pooled to one fitted value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    sum: f64,
    weight: f64,
    /// One past the index of the last value.
    end: usize,
    fitted: f64,
}

impl Block {
    fn merge(&mut self, previous: &Self) {
        self.sum += previous.sum;
        self.weight += previous.weight;
    }
}

/// Replaces `values` with their isotonic regression under positive `weights`.
pub(crate) fn fit_weighted(values: &mut [f64], weights: &[f64], blocks: &mut Vec<Block>) {
    blocks.clear();
    for (index, (&value, &weight)) in values.iter().zip(weights).enumerate() {
        push_block(blocks, value * weight, weight, index + 1);
    }
    write_fitted(blocks, values);
}

/// Replaces `values` with their isotonic regression. `blocks` is scratch space.
pub(crate) fn fit_unweighted(values: &mut [f64], blocks: &mut Vec<Block>) {
    const CHUNK_LENGTH: usize = 1 << 13;
    if values.len() <= CHUNK_LENGTH {
        let first_block = pool_chunk(values, blocks);
        return write_fitted(&blocks[first_block..], values);
    }
    // Values that pool within a chunk also pool globally, so the chunks are independent tasks.
    let pool_independently = |chunk: &[f64]| {
        let mut blocks = Vec::new();
        (pool_chunk(chunk, &mut blocks), blocks)
    };
    let chunks: Vec<(usize, Vec<Block>)> =
        values.par_chunks(CHUNK_LENGTH).map(pool_independently).collect();
    blocks.clear();
    for (chunk_index, (first_block, chunk_blocks)) in chunks.iter().enumerate() {
        for block in &chunk_blocks[*first_block..] {
            push_block(blocks, block.sum, block.weight, chunk_index * CHUNK_LENGTH + block.end);
        }
    }
    write_fitted(blocks, values);
}

/// Pools unweighted `values`, and returns the index in `blocks` at which the result starts.
///
/// The fit is the slope of the greatest convex minorant of the cumulative sum. The minorant of
/// every 32nd point bounds it from above, so only the few points below that bound can end a block.
/// Skipping the others avoids one mispredicted branch per value.
fn pool_chunk(values: &[f64], blocks: &mut Vec<Block>) -> usize {
    const STRIDE: usize = 32;
    blocks.clear();
    for (index, group) in values.chunks(STRIDE).enumerate() {
        push_block(blocks, aview1(group).sum(), group.len() as f64, index * STRIDE + group.len());
    }
    // A sentinel that never merges separates the coarse blocks from the final ones.
    let coarse_count = blocks.len();
    blocks.push(Block { sum: f64::NEG_INFINITY, weight: 1.0, end: 0, fitted: f64::NEG_INFINITY });
    let mut start = 0;
    for coarse_index in 0..coarse_count {
        let Block { end, fitted: slope, .. } = blocks[coarse_index];
        let (mut cumulative_residual, mut sum) = (0.0, 0.0);
        for (value_end, &value) in (start + 1..).zip(&values[start..end]) {
            cumulative_residual += value - slope;
            sum += value;
            if cumulative_residual < 0.0 || value_end == end {
                push_block(blocks, sum, (value_end - start) as f64, value_end);
                (start, sum) = (value_end, 0.0);
            }
        }
    }
    coarse_count + 1
}

/// Appends a block and merges it with the preceding blocks that violate monotonicity.
#[inline]
fn push_block(blocks: &mut Vec<Block>, sum: f64, weight: f64, end: usize) {
    let mut block = Block { sum, weight, end, fitted: 0.0 };
    while let Some(last) = blocks.pop_if(|last| last.sum * block.weight > block.sum * last.weight) {
        block.merge(&last);
    }
    block.fitted = block.sum / block.weight;
    blocks.push(block);
}

fn write_fitted(blocks: &[Block], values: &mut [f64]) {
    let mut start = 0;
    for block in blocks {
        values[start..block.end].fill(block.fitted);
        start = block.end;
    }
}

/// Replaces `values` with their isotonic regression subject to the non-decreasing bounds
/// `scale * get_interval(index)`. `scale` is fitted too; the argument is its initial value.
pub(crate) fn fit_bounded(
    values: &mut [f64],
    get_weight: impl Fn(usize) -> f64,
    get_interval: impl Fn(usize) -> [f64; 2],
    mut scale: f64,
    blocks: &mut Vec<Block>,
    observer: &dyn Observer,
) -> Result<(), Cancelled> {
    const MAX_NEWTON_STEPS: usize = 50;
    const CANCELLATION_INTERVAL: usize = if cfg!(test) { 1 << 6 } else { 1 << 20 };
    // The loss is convex and piecewise quadratic in `scale`: Newton's method, with bisection as a
    // safeguard.
    let mut bracket = [0.0, f64::INFINITY];
    for _ in 0..MAX_NEWTON_STEPS {
        blocks.clear();
        for (chunk_index, chunk) in values.chunks(CANCELLATION_INTERVAL).enumerate() {
            check_cancelled(observer)?;
            for (index, &value) in (chunk_index * CANCELLATION_INTERVAL..).zip(chunk) {
                let weight = get_weight(index);
                let mut block = Block { sum: value * weight, weight, end: index + 1, fitted: 0.0 };
                loop {
                    let start = blocks.last().map_or(0, |last| last.end);
                    let (lower, upper) = (get_interval(index)[0], get_interval(start)[1]);
                    block.fitted = (block.sum / block.weight).max(scale * lower).min(scale * upper);
                    let Some(last) = blocks.pop_if(|last| last.fitted > block.fitted) else {
                        break;
                    };
                    block.merge(&last);
                }
                blocks.push(block);
            }
        }
        let (mut negative_gradient, mut hessian) = (0.0, 0.0);
        for block in blocks.iter().filter(|block| block.fitted != block.sum / block.weight) {
            let active_bound = block.fitted / scale;
            negative_gradient += active_bound * (block.sum - block.weight * block.fitted);
            hessian += active_bound * active_bound * block.weight;
        }
        if negative_gradient.abs() <= 1e-10 * scale * hessian {
            break;
        }
        bracket[usize::from(negative_gradient < 0.0)] = scale;
        scale += negative_gradient / hessian;
        if scale <= bracket[0] || scale >= bracket[1] {
            scale = bracket[0].midpoint(bracket[1]);
        }
    }
    write_fitted(blocks, values);
    Ok(())
}

#[cfg(test)]
mod tests {
    use ordinate_core::Silent;
    use proptest::prelude::*;

    use super::*;
    use crate::test_support::{create_proptest_config, fit_isotonic_reference};

    fn generate_tied_values() -> impl Strategy<Value = Vec<f64>> {
        let add_trend =
            |noise: Vec<u8>| (0..).zip(noise).map(|(i, x)| f64::from(i / 40 + x)).collect();
        prop::collection::vec(0..6u8, 1..250).prop_map(add_trend)
    }

    proptest! {
        #![proptest_config(create_proptest_config(64))]

        #[test]
        fn unbounded_fits_match_the_min_max_formula(values in generate_tied_values()) {
            let expected = fit_isotonic_reference(&values);
            let (mut unweighted, mut weighted) = (values.clone(), values.clone());
            fit_unweighted(&mut unweighted, &mut Vec::new());
            fit_weighted(&mut weighted, &vec![2.5; values.len()], &mut Vec::new());
            for ((a, b), expected) in unweighted.iter().zip(weighted).zip(expected) {
                prop_assert!((a - expected).abs() < 1e-12 && (b - expected).abs() < 1e-12);
            }
        }

        #[test]
        fn bounded_fit_is_the_projection_onto_the_cone(mut values in generate_tied_values()) {
            let n = values.len();
            values[n - 1] = 500.0;
            let bounds = DisparityBounds { ratio: 3.0 };
            let get_interval = |i: usize| bounds.get_interval((i + 1) as f64 / n as f64);
            let mut fitted = values.clone();
            fit_bounded(&mut fitted, |_| 1.0, get_interval, 1.0, &mut Vec::new(), &Silent).unwrap();

            let scale = (0..n).map(|i| fitted[i] / get_interval(i)[1]).fold(0.0, f64::max);
            prop_assert!(fitted.is_sorted());
            prop_assert!((0..n).all(|i| fitted[i] >= scale * get_interval(i)[0] - 1e-9));
            // KKT conditions: the residual is orthogonal to the fit and lies in the polar cone.
            let dot_residual = |ray: &dyn Fn(usize) -> f64| -> f64 {
                (0..n).map(|i| (values[i] - fitted[i]) * ray(i)).sum()
            };
            prop_assert!(dot_residual(&|i| fitted[i]).abs() < 1e-3);
            for jump_index in 0..=n {
                prop_assert!(dot_residual(&|i| get_interval(i)[usize::from(i >= jump_index)]) < 1e-4);
            }
        }
    }
}
