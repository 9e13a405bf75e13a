//! Vectorized evaluation of a spline from the codes of the dissimilarities.

use fearless_simd::{f32x16, prelude::*, u32x16};

use super::dissimilarities::Tile;
use super::quantizer::{CODES_PER_SEGMENT, MAX_KNOTS, OFFSET_BITS};
use super::strip::{DisparityFunction, TileIntervals, load_intervals_by_row};
use crate::simd::{AlignedVector, LANES, look_up};

pub(super) const BINS_PER_SEGMENT: usize = 8;

/// A spline as lookup tables: in each segment, d̂ = intercept + slope × offset.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SegmentTable {
    intercepts: [AlignedVector; 2],
    slopes: [AlignedVector; 2],
    /// The four bytes of each intercept and then of each slope, least significant first.
    #[cfg(target_arch = "x86_64")]
    byte_planes: [[u8; MAX_KNOTS]; 8],
}

impl SegmentTable {
    pub fn new(intercepts: [f32; MAX_KNOTS], slopes: [f32; MAX_KNOTS]) -> Self {
        let pack_values = |values: [f32; MAX_KNOTS]| {
            std::array::from_fn(|half| AlignedVector(values.as_chunks::<LANES>().0[half]))
        };
        Self {
            intercepts: pack_values(intercepts),
            slopes: pack_values(slopes),
            #[cfg(target_arch = "x86_64")]
            byte_planes: std::array::from_fn(|plane| match plane {
                0..4 => intercepts.map(|value| value.to_le_bytes()[plane]),
                _ => slopes.map(|value| value.to_le_bytes()[plane - 4]),
            }),
        }
    }
}

impl DisparityFunction for SegmentTable {
    const BIN_COUNT: usize = MAX_KNOTS * BINS_PER_SEGMENT;

    #[inline(always)]
    fn get_intervals<S: Simd>(&self, simd: S, codes: u32x16<S>) -> [f32x16<S>; 2] {
        let segment = codes >> OFFSET_BITS;
        let (intercept, slope) = (
            look_up::<_, MAX_KNOTS>(simd, &self.intercepts, segment),
            look_up::<_, MAX_KNOTS>(simd, &self.slopes, segment),
        );
        let offset = codes & (CODES_PER_SEGMENT - 1);
        let lower = slope.mul_add(offset.cast_signed().to_float::<f32x16<S>>(), intercept);
        [lower, offset.simd_eq(0).select(slope.mul_add(CODES_PER_SEGMENT as f32, intercept), lower)]
    }

    #[inline(always)]
    fn load_tile_intervals<S: Simd>(&self, simd: S, tile: &Tile, output: &mut TileIntervals) {
        #[cfg(target_arch = "x86_64")]
        if let (Some(avx2), None) = (simd.level().as_avx2(), simd.level().as_avx512()) {
            for (codes, output) in tile.as_chunks().0.iter().zip(output.as_chunks_mut().0) {
                avx2::load_intervals(avx2, &self.byte_planes, codes, output);
            }
            return;
        }
        load_intervals_by_row(self, simd, tile, output);
    }

    #[inline(always)]
    fn get_bin_indices<S: Simd>(simd: S, codes: u32x16<S>, residuals: f32x16<S>) -> u32x16<S> {
        const SHIFT: u32 = OFFSET_BITS - BINS_PER_SEGMENT.ilog2();
        // A tie block has four bins per residual sign, which shortens the store dependency chains.
        let negative_bins =
            u32x16::load_array(simd, [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3]);
        let tie_bins = residuals.simd_gt(0.0).select(negative_bins + 4, negative_bins);
        let bins = codes >> SHIFT;
        (codes & (CODES_PER_SEGMENT - 1)).simd_eq(0).select(bins | tie_bins, bins)
    }
}

/// AVX2 permutes only eight `f32` at a time, and slowly. Its byte shuffle reads a table of sixteen
/// entries for 32 pairs at once, so the tables are read one byte plane at a time.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use fearless_simd::{f32x8, kernel, prelude::*, u8x16, u16x16};

    use super::{AlignedVector, CODES_PER_SEGMENT, LANES, MAX_KNOTS, OFFSET_BITS};

    kernel!(
        #[inline(always)]
        pub fn load_intervals(
            simd: Avx2,
            byte_planes: &[[u8; MAX_KNOTS]; 8],
            rows: &[[u16; LANES]; 2],
            output: &mut [[AlignedVector; 2]; 2],
        ) {
            let zero = _mm256_setzero_si256();
            // Unpacking works within 128-bit halves; this permutation restores the column order.
            let codes = [
                _mm256_permute4x64_epi64::<0xd8>(u16x16::load_array_ref(simd, &rows[0]).into()),
                _mm256_permute4x64_epi64::<0xd8>(u16x16::load_array_ref(simd, &rows[1]).into()),
            ];
            let segments = _mm256_packus_epi16(
                _mm256_srli_epi16::<{ OFFSET_BITS as i32 }>(codes[0]),
                _mm256_srli_epi16::<{ OFFSET_BITS as i32 }>(codes[1]),
            );
            // The shuffle gives 0 where the index is negative, that is, in the table's other half.
            let indices = [
                _mm256_add_epi8(segments, _mm256_set1_epi8(0x70)),
                _mm256_sub_epi8(segments, _mm256_set1_epi8(16)),
            ];
            let mut bytes = [zero; 8];
            for (bytes, plane) in bytes.iter_mut().zip(byte_planes) {
                for (half, indices) in plane.as_chunks().0.iter().zip(indices) {
                    let table =
                        _mm256_broadcastsi128_si256(u8x16::load_array_ref(simd, half).into());
                    *bytes = _mm256_or_si256(*bytes, _mm256_shuffle_epi8(table, indices));
                }
            }
            for row in 0..2 {
                let zip_bytes = |low, high| match row {
                    0 => _mm256_unpacklo_epi8(low, high),
                    _ => _mm256_unpackhi_epi8(low, high),
                };
                let intercepts = [zip_bytes(bytes[0], bytes[1]), zip_bytes(bytes[2], bytes[3])];
                let slopes = [zip_bytes(bytes[4], bytes[5]), zip_bytes(bytes[6], bytes[7])];
                let mask = _mm256_set1_epi16(CODES_PER_SEGMENT as i16 - 1);
                let offsets = [_mm256_and_si256(codes[row], mask), zero];
                for half in 0..2 {
                    let zip_words = |[low, high]: [__m256i; 2]| match half {
                        0 => _mm256_unpacklo_epi16(low, high),
                        _ => _mm256_unpackhi_epi16(low, high),
                    };
                    let (slope, offset) = (zip_words(slopes), zip_words(offsets));
                    let lower = _mm256_fmadd_ps(
                        _mm256_castsi256_ps(slope),
                        _mm256_cvtepi32_ps(offset),
                        _mm256_castsi256_ps(zip_words(intercepts)),
                    );
                    let tie_slope = _mm256_and_si256(slope, _mm256_cmpeq_epi32(offset, zero));
                    let length = _mm256_set1_ps(CODES_PER_SEGMENT as f32);
                    let upper = _mm256_fmadd_ps(_mm256_castsi256_ps(tie_slope), length, lower);
                    for (end, output) in [lower, upper].into_iter().zip(&mut output[row]) {
                        f32x8::simd_from(simd, end).store_slice(&mut output.0[8 * half..][..8]);
                    }
                }
            }
        }
    );
}
