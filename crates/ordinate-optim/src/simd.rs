//! Primitives for vectors of sixteen `f32`, dispatched at run time to the best instruction set.

use fearless_simd::{Level, f32x16, prelude::*, u16x16, u32x16};
use ndarray::{ArrayView1, ArrayView2, aview1};

/// The maximum number of dimensions of a configuration.
pub const MAX_DIMENSIONS: usize = 64;

pub(crate) const LANES: usize = 16;

/// One vector in memory, aligned so that it never straddles cache lines.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct AlignedVector(pub [f32; LANES]);

impl AlignedVector {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    /// Loads the lanes that fill one register. There are `LANES / S::f32s::LEN` such parts.
    #[inline(always)]
    pub fn load_part<S: Simd>(&self, simd: S, part: usize) -> S::f32s {
        S::f32s::from_slice(simd, &self.0[part * S::f32s::LEN..][..S::f32s::LEN])
    }

    #[inline(always)]
    pub fn store_part<S: Simd>(&mut self, part: usize, values: S::f32s) {
        values.store_slice(&mut self.0[part * S::f32s::LEN..][..S::f32s::LEN]);
    }
}

/// Returns the SIMD instruction sets of this processor with their names, best first.
pub fn detect_simd_levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let levels = [
        ("AVX-512", best.as_avx512().map(Level::Avx512)),
        ("AVX2", best.as_avx2().map(Level::Avx2)),
        ("SSE4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("SSE2", best.as_sse2().map(Level::Sse2)),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let levels = [(if cfg!(target_arch = "aarch64") { "NEON" } else { "portable" }, Some(best))];
    levels.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
}

/// Evaluates `$call` with a constant `$K`: `$k` if it is a specialized value, else `MAX_DIMENSIONS`.
macro_rules! with_dimensions {
    ($k:expr, $K:ident => $call:expr) => {
        with_dimensions!($k, $K => $call; 1, 2, 3, 4, 5, 6)
    };
    ($k:expr, $K:ident => $call:expr; $($n:literal),*) => {
        match $k {
            $($n => { const $K: usize = $n; $call })*
            _ => { const $K: usize = crate::simd::MAX_DIMENSIONS; $call }
        }
    };
}
pub(crate) use with_dimensions;

/// Returns `k`, as a compile-time constant if [`with_dimensions`] specialized `K`.
#[inline(always)]
pub(crate) fn specialize_dimensions<const K: usize>(k: usize) -> usize {
    if K == MAX_DIMENSIONS { k.min(K) } else { K }
}

/// A configuration in the kernels' layout: centred, divided by its root mean square distance, with
/// one axis of sixteen samples per vector.
#[derive(Clone, Debug, Default)]
pub(crate) struct PackedConfiguration {
    pub k: usize,
    pub vectors: Vec<AlignedVector>,
    pub centroid: Vec<f64>,
    pub rms_distance: f64,
}

impl PackedConfiguration {
    pub fn load_points(&mut self, points: ArrayView2<f64>, weights: Option<&[f64]>) {
        let (n, k) = points.dim();
        let total_weight = weights.map_or(n as f64, |weights| weights.iter().sum());
        let compute_mean = |column: ArrayView1<f64>| {
            weights.map_or_else(|| column.sum(), |weights| column.dot(&aview1(weights)))
                / total_weight
        };
        self.k = k;
        self.centroid.clear();
        self.centroid.extend(points.columns().into_iter().map(compute_mean));
        let columns = || points.columns().into_iter().zip(&self.centroid);
        let sum_squares = |(column, mean): (ArrayView1<f64>, &f64)| match weights {
            None => column.fold(0.0, |sum, x| sum + (x - mean).powi(2)),
            Some(weights) => column.iter().zip(weights).map(|(x, w)| w * (x - mean).powi(2)).sum(),
        };
        let sum_of_squares: f64 = columns().map(sum_squares).sum();
        self.rms_distance =
            (2.0 * sum_of_squares / (total_weight - 1.0)).sqrt().max(f64::MIN_POSITIVE);
        let scale = 1.0 / self.rms_distance;
        self.vectors.resize(n.div_ceil(LANES) * k, AlignedVector::default());
        for (axis, (column, mean)) in columns().enumerate() {
            for (i, x) in column.iter().enumerate() {
                self.vectors[i / LANES * k + axis].0[i % LANES] = ((x - mean) * scale) as f32;
            }
        }
    }

    #[inline(always)]
    pub fn get_coordinate(&self, sample: usize, axis: usize) -> f32 {
        self.vectors[sample / LANES * self.k + axis].0[sample % LANES]
    }
}

/// Added to each d², which prevents division by zero for coincident samples.
pub(crate) const SQUARED_DISTANCE_EPSILON: f32 = 1e-30;

#[inline(always)]
pub(crate) fn widen_codes<S: Simd>(simd: S, codes: &[u16; LANES]) -> u32x16<S> {
    let (low, high) = u16x16::load_array_ref(simd, codes).widen();
    low.combine(high)
}

/// Returns `table[index]` in each lane, by register permutation. Requires `index < N`, where `N`
/// is 8, 16 or 32; a smaller one is faster.
#[inline(always)]
pub(crate) fn look_up<S: Simd, const N: usize>(
    simd: S,
    table: &[AlignedVector; 2],
    index: u32x16<S>,
) -> f32x16<S> {
    #[cfg(target_arch = "x86_64")]
    {
        if let Some(avx512) = simd.level().as_avx512() {
            return x86::look_up_512(avx512, table, index.into()).simd_into(simd);
        }
        if let Some(avx2) = simd.level().as_avx2() {
            let (low, high) = index.split();
            let low = x86::look_up_256::<N>(avx2, table, low.into());
            return x86::combine_halves(simd, low, x86::look_up_256::<N>(avx2, table, high.into()));
        }
    }
    let index = index.to_array();
    let mut values = [0.0; LANES];
    for (value, index) in values.iter_mut().zip(index) {
        *value = table[index as usize / LANES % 2].0[index as usize % LANES];
    }
    values.simd_into(simd)
}

/// Returns 1/√x, to nearly the precision of `f32`.
#[inline(always)]
pub(crate) fn reciprocal_sqrt<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    // The hardware estimate with one Newton step is faster than division on wide vectors.
    #[cfg(target_arch = "x86_64")]
    {
        let level = simd.level();
        let estimate = match (x.as_slice().as_array(), x.as_slice().as_array()) {
            (Some(&x), _) if let Some(avx512) = level.as_avx512() => {
                Some(S::f32s::from_slice(simd, &x86::estimate_rsqrt_512(avx512, x)))
            }
            (_, Some(&x)) if let Some(avx2) = level.as_avx2() => {
                Some(S::f32s::from_slice(simd, &x86::estimate_rsqrt_256(avx2, x)))
            }
            _ => None,
        };
        if let Some(y) = estimate {
            return (x * y).mul_add(y, -3.0) * (y * -0.5);
        }
    }
    S::f32s::splat(simd, 1.0) / x.sqrt()
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use fearless_simd::{f32x8, f32x16, kernel, prelude::*, u32x8, u32x16};

    use super::AlignedVector;

    #[inline(always)]
    pub fn combine_halves<S: Simd>(simd: S, low: [f32; 8], high: [f32; 8]) -> f32x16<S> {
        f32x8::load_array(simd, low).combine(f32x8::load_array(simd, high))
    }

    kernel!(
        #[inline(always)]
        pub fn look_up_512(
            simd: Avx512,
            table: &[AlignedVector; 2],
            index: [u32; 16],
        ) -> [f32; 16] {
            let index = u32x16::load_array(simd, index).into();
            let (low, high) = (table[0].load(simd).into(), table[1].load(simd).into());
            f32x16::simd_from(simd, _mm512_permutex2var_ps(low, index, high)).into()
        }
    );

    kernel!(
        #[inline(always)]
        pub fn look_up_256<const N: usize>(
            simd: Avx2,
            table: &[AlignedVector; 2],
            index: [u32; 8],
        ) -> [f32; 8] {
            let index: __m256i = u32x8::load_array(simd, index).into();
            let ((a, b), (c, d)) = (table[0].load(simd).split(), table[1].load(simd).split());
            let permute = |entries: f32x8<_>| _mm256_permutevar8x32_ps(entries.into(), index);
            let bit3 = _mm256_castsi256_ps(_mm256_slli_epi32::<28>(index));
            let bit4 = _mm256_castsi256_ps(_mm256_slli_epi32::<27>(index));
            let low = _mm256_blendv_ps(permute(a), permute(b), bit3);
            let values = match N {
                8 => permute(a),
                16 => low,
                _ => _mm256_blendv_ps(low, _mm256_blendv_ps(permute(c), permute(d), bit3), bit4),
            };
            f32x8::simd_from(simd, values).into()
        }
    );

    kernel!(
        #[inline(always)]
        pub fn estimate_rsqrt_512(simd: Avx512, x: [f32; 16]) -> [f32; 16] {
            f32x16::simd_from(simd, _mm512_rsqrt14_ps(f32x16::load_array(simd, x).into())).into()
        }
    );

    kernel!(
        #[inline(always)]
        pub fn estimate_rsqrt_256(simd: Avx2, x: [f32; 8]) -> [f32; 8] {
            f32x8::simd_from(simd, _mm256_rsqrt_ps(f32x8::load_array(simd, x).into())).into()
        }
    );
}
