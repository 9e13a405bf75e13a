//! Piecewise linear, order-preserving quantization of dissimilarities.
//!
//! Up to 32 knots divide the range into segments. The high 5 bits of a code are the segment index
//! and the low 11 bits the offset within it. A large block of ties has a zero-length segment of its
//! own; offset 0 is reserved for those.

use fearless_simd::{Level, dispatch, f32x16, prelude::*, u32x16};

use crate::Ties;
use crate::simd::{AlignedVector, LANES, look_up};

pub(super) const MAX_KNOTS: usize = 32;
pub(super) const OFFSET_BITS: u32 = 11;
pub(super) const CODES_PER_SEGMENT: u32 = 1 << OFFSET_BITS;

/// The code of a missing or padding pair. It exceeds all other codes, and its residual is always 0.
pub const MISSING_CODE: u16 = ((MAX_KNOTS - 1) << OFFSET_BITS) as u16;

/// The mapping from dissimilarities to codes, adapted to one distribution of dissimilarities.
#[derive(Clone, Debug)]
pub struct Quantizer {
    /// Values are normalized to `(δ − origin) / range`, so that `f32` resolves them in any unit.
    origin: f64,
    range: f64,
    /// Normalized values in ascending order. The value of a tie block occurs twice.
    knots: Vec<f32>,
    saturation_code: Option<u16>,
    segment_starts: [AlignedVector; 2],
    /// The segment starts that a binary search compares with at each depth.
    pivots: [[AlignedVector; 2]; MAX_KNOTS.ilog2() as usize],
    /// Codes per normalized unit in each segment; 0 for a tie block.
    segment_slopes: [AlignedVector; 2],
}

/// A distinct normalized value and its frequency.
type Run = (f32, usize);

impl Quantizer {
    /// Selects the knots from `sampled_values`, which should include pairs of every sample.
    pub fn new(sampled_values: &[f64], ties: Ties) -> Self {
        let origin = sampled_values.iter().copied().fold(f64::MAX, f64::min);
        let max = sampled_values.iter().copied().fold(origin, f64::max);
        let range =
            if max - origin > 1e-12 * max.abs() { max - origin } else { max.abs().max(1.0) };
        let (knots, saturation_code, segment_starts, pivots, segment_slopes) = Default::default();
        let mut quantizer =
            Self { origin, range, knots, saturation_code, segment_starts, pivots, segment_slopes };

        let observed = sampled_values.iter().filter(|value| !value.is_nan());
        let mut values: Vec<f32> =
            observed.map(|&value| quantizer.normalize_value(value)).collect();
        values.sort_unstable_by_key(|value| value.to_bits());
        let runs: Vec<Run> =
            values.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect();
        let is_bounded_index = (max - 1.0).abs() < 1e-12;
        let tie_blocks = match ties {
            Ties::Weak => find_tie_blocks(&runs, values.len(), is_bounded_index),
            Ties::Strong => Vec::new(),
        };
        // At least 24 pairs per interior knot, so that the spline does not overfit.
        let interior_count = (MAX_KNOTS - 4 - 2 * tie_blocks.len()).min(values.len() / 24);
        quantizer.set_knots(select_knots(&runs, interior_count), &tie_blocks);
        if runs.last().is_some_and(|&(_, count)| count > 1) {
            let mut code = [0];
            quantizer.encode(&[max], &mut code);
            quantizer.saturation_code = Some(code[0]);
        }
        quantizer
    }

    fn set_knots(&mut self, mut knots: Vec<f32>, tie_blocks: &[f32]) {
        // An extra segment at each end preserves the order of values outside the sampled range.
        let normalized_zero = (-self.origin / self.range).clamp(-2.0, 0.0) as f32;
        knots.extend([normalized_zero.min(-0.01), 2.0 - normalized_zero]);
        let (is_min_tied, is_max_tied) = (tie_blocks.contains(&0.0), tie_blocks.contains(&1.0));
        knots.retain(|&x| {
            !(tie_blocks.contains(&x) || is_min_tied && x < 0.0 || is_max_tied && x > 1.0)
        });
        knots.extend(tie_blocks.iter().chain(tie_blocks));
        knots.sort_by(f32::total_cmp);

        self.segment_starts = [AlignedVector([f32::INFINITY; LANES]); 2];
        for (segment, &[first, last]) in knots.array_windows().enumerate() {
            let follows_tie_block = segment > 0 && knots[segment - 1] == first;
            let start = if follows_tie_block { first.next_up() } else { first };
            let length = last - first;
            let slope =
                if length > 0.0 { (CODES_PER_SEGMENT as f32 / length).min(1e30) } else { 0.0 };
            self.segment_starts[segment / LANES].0[segment % LANES] = start;
            self.segment_slopes[segment / LANES].0[segment % LANES] = slope;
        }
        for (depth, pivots) in self.pivots.iter_mut().enumerate() {
            let step = MAX_KNOTS >> depth;
            for (pivot, segment) in pivots[0].0.iter_mut().zip((step / 2..MAX_KNOTS).step_by(step))
            {
                *pivot = self.segment_starts[segment / LANES].0[segment % LANES];
            }
        }
        self.knots = knots;
    }

    /// Rounding to `f32` also merges ties that `f64` rounding error had separated.
    #[inline(always)]
    fn normalize_value(&self, value: f64) -> f32 {
        // Near 0, `f32` is too fine for that; adding this constant rounds to an absolute grid.
        const ROUNDING_BIAS: f64 = 1024.0;
        ((value - self.origin) * (1.0 / self.range) + ROUNDING_BIAS - ROUNDING_BIAS) as f32
    }

    /// Writes the code of each of `values`.
    pub fn encode(&self, values: &[f64], codes: &mut [u16]) {
        dispatch!(Level::new(), simd => {
            let (chunks, remainder) = values.as_chunks::<LANES>();
            let (code_chunks, code_remainder) = codes.as_chunks_mut::<LANES>();
            for (values, output) in chunks.iter().zip(code_chunks) {
                *output = self.encode_vector(simd, values);
            }
            let mut padded = [0.0; LANES];
            padded[..remainder.len()].copy_from_slice(remainder);
            code_remainder.copy_from_slice(&self.encode_vector(simd, &padded)[..remainder.len()]);
        });
    }

    #[inline(always)]
    pub(super) fn encode_vector<S: Simd>(&self, simd: S, values: &[f64; LANES]) -> [u16; LANES] {
        let mut normalized = [0.0; LANES];
        for (normalized, &value) in normalized.iter_mut().zip(values) {
            *normalized = self.normalize_value(value);
        }
        let x = f32x16::load_array(simd, normalized);
        // Binary search for the segment.
        let mut segment = u32x16::splat(simd, 0);
        let mut start = f32x16::splat(simd, self.segment_starts[0].0[0]);
        for (depth, pivots) in self.pivots.iter().enumerate() {
            let pivot = match depth {
                0 => f32x16::splat(simd, pivots[0].0[0]),
                1..=3 => look_up::<_, 8>(simd, pivots, segment),
                _ => look_up::<_, 16>(simd, pivots, segment),
            };
            let is_above = x.simd_ge(pivot);
            start = is_above.select(pivot, start);
            segment =
                (segment << 1) + is_above.select(u32x16::splat(simd, 1), u32x16::splat(simd, 0));
        }
        let slope = look_up::<_, MAX_KNOTS>(simd, &self.segment_slopes, segment);
        let offset = (x - start).mul_add(slope, 0.5);
        let offset = offset.max(1.0).min((CODES_PER_SEGMENT - 1) as f32);
        let offset = slope.simd_eq(0.0).select(slope, offset);
        let offset = offset.to_int::<fearless_simd::i32x16<S>>().cast_unsigned();
        let code = (segment << OFFSET_BITS) | offset;
        let (low, high) = x.is_nan().select(u32x16::splat(simd, MISSING_CODE.into()), code).split();
        low.narrow(high).to_array()
    }

    /// The code of the maximum dissimilarity if it is tied, as when an index saturates for samples
    /// that share no taxon.
    pub fn saturation_code(&self) -> Option<u16> {
        self.saturation_code
    }

    /// Returns the dissimilarity of `code`, divided by the largest sampled dissimilarity.
    pub fn decode_scaled(&self, code: u16) -> f64 {
        let segment = usize::from(code >> OFFSET_BITS);
        let [start, end] = [segment, segment + 1].map(|knot| self.get_scaled_dissimilarity(knot));
        let offset = u32::from(code) % CODES_PER_SEGMENT;
        start + (end - start) * f64::from(offset) / f64::from(CODES_PER_SEGMENT)
    }

    pub(super) fn knot_count(&self) -> usize {
        self.knots.len()
    }

    pub(super) fn is_tie_block(&self, segment: usize) -> bool {
        self.knots[segment] == self.knots[segment + 1]
    }

    /// Returns the dissimilarity at `knot`, divided by the maximum dissimilarity.
    pub(super) fn get_scaled_dissimilarity(&self, knot: usize) -> f64 {
        let max = (self.origin + self.range).max(self.range);
        1.0 - (1.0 - f64::from(self.knots[knot])) * self.range / max
    }
}

/// Returns the tied values that get a segment of their own: those with at least 1% of the pairs,
/// and the maximum of a bounded index.
fn find_tie_blocks(runs: &[Run], value_count: usize, is_bounded_index: bool) -> Vec<f32> {
    const MAX_TIE_BLOCKS: usize = 10;
    let is_saturated = |&(value, count): &Run| value == 1.0 && count > 1;
    let is_block =
        |run: &Run| is_bounded_index && is_saturated(run) || run.1 >= (value_count / 100).max(4);
    let mut blocks: Vec<Run> = runs.iter().copied().filter(is_block).collect();
    blocks.sort_by_key(|run| std::cmp::Reverse((is_saturated(run), run.1)));
    blocks.iter().take(MAX_TIE_BLOCKS).map(|&(value, _)| value).collect()
}

/// Returns both extremes and up to `interior_count` values between them. The spacing is uniform in
/// a 60:40 mixture of rank and value, which resolves both dense regions and long tails.
fn select_knots(runs: &[Run], interior_count: usize) -> Vec<f32> {
    let rank_weights =
        normalize_with_cap(runs.iter().map(|run| run.1 as f64).collect(), 1.0 / 20.0);
    // A wide gap gets at most two knots, one at each end.
    let gaps = runs.array_windows().map(|[lower, upper]| f64::from(upper.0 - lower.0));
    let gap_weights = normalize_with_cap(gaps.collect(), 1.0 / 5.0);
    let count_knots =
        |weight: f64| ((weight * (interior_count + 1) as f64) as usize).min(interior_count);
    let mut knots: Vec<f32> = runs.first().map(|run| run.0).into_iter().collect();
    let mut cumulative_weight = 0.0;
    for ((pair, rank_weight), gap_weight) in runs.windows(2).zip(rank_weights).zip(gap_weights) {
        let previous_count = count_knots(cumulative_weight);
        cumulative_weight += 0.6 * rank_weight + 0.4 * gap_weight;
        knots.extend(
            pair.iter().take(count_knots(cumulative_weight) - previous_count).map(|run| run.0),
        );
    }
    knots.extend(runs.last().map(|run| run.0));
    knots.dedup();
    knots
}

/// Scales `weights` to a sum of 1, after clipping each to about `max_fraction` of the sum.
fn normalize_with_cap(mut weights: Vec<f64>, max_fraction: f64) -> Vec<f64> {
    let mut total: f64 = weights.iter().sum();
    for _ in 0..20 {
        let previous_total = total;
        weights.iter_mut().for_each(|weight| *weight = weight.min(max_fraction * previous_total));
        total = weights.iter().sum();
        if total > 0.9 * previous_total {
            break;
        }
    }
    weights.iter().map(|weight| weight / total).collect()
}
