//! Formulas that convert sums over taxa to dissimilarities.

use std::f64::consts::{LN_2, SQRT_2};

use crate::kernel::terms::{
    self, DOUBLETON_UNIT, Oriented, SingletonsAndDoubletons, WhereOtherAtMost,
};
use crate::kernel::{Kernel, Moment, Tile};
use crate::richness::{FormulaCache, compute_mountford, compute_raup_crick};

/// A formula of Σ min(x, y) and the two totals. On presences these are the number of shared taxa
/// and the richness of each sample, which is all that most binary indices need.
#[derive(Clone, Copy, Debug)]
pub(crate) enum OverlapFormula {
    /// `dummy` is the abundance of a dummy taxon in every sample.
    Bray {
        dummy: f64,
    },
    Jaccard {
        scale: f64,
    },
    RootJaccard,
    /// Jaccard, and 0 for two empty samples.
    Unifrac,
    Kulczynski,
    Unshared {
        scale: f64,
    },
    RootUnshared,
    Ochiai,
    Mountford {
        taxon_count: usize,
    },
    Raup {
        taxon_count: usize,
    },
}

/// The formula of an index.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Formula {
    Overlap(OverlapFormula),
    Manhattan,
    Euclidean,
    /// Manhattan divided by the number of taxa compared.
    Gower {
        taxon_count: usize,
    },
    /// Euclidean, minus the contribution of the difference between the samples' means.
    Aitchison,
    /// Chord distance from the angle, for rows whose length depends on the pair.
    Angle,
    Horn,
    Morisita,
    Chao,
    /// A formula that also counts taxa, in a second kernel.
    WithRichness(RichnessFormula),
}

/// A formula that needs the number of taxa in both samples, and in either.
#[derive(Clone, Copy, Debug)]
pub(crate) enum RichnessFormula {
    AltGower,
    Canberra,
    Clark,
    Binomial,
    Cao,
    /// Euclidean between rows of unit length.
    Chord,
    /// Euclidean over the shared taxa alone.
    SharedEuclidean,
}

impl OverlapFormula {
    pub fn evaluate_tile(self, kernel: &Kernel, tile: &Tile, cache: &FormulaCache) -> Vec<f64> {
        let sums = kernel.sum_minima(tile);
        macro_rules! apply {
            ($formula:expr) => {
                kernel.map_with_moments(tile, sums, Moment::Total, $formula)
            };
        }
        // The sums have the same order of terms, so rounding cannot make this negative.
        let unshared = |s: f64, a: f64, b: f64| a + b - 2.0 * s;
        let jaccard = move |s, a, b| unshared(s, a, b) / (a + b - s);
        match self {
            Self::Bray { dummy } => {
                apply!(move |s, a, b| unshared(s, a, b) / (a + b + 2.0 * dummy))
            }
            Self::Jaccard { scale } => apply!(move |s, a, b| scale * jaccard(s, a, b)),
            Self::RootJaccard => apply!(|s, a, b| jaccard(s, a, b).sqrt()),
            Self::Unifrac => {
                apply!(|s, a, b| unshared(s, a, b) / (a + b - s).max(f64::MIN_POSITIVE))
            }
            Self::Kulczynski => apply!(|s, a, b| 1.0 - 0.5 * (s / a + s / b)),
            Self::Unshared { scale } => apply!(move |s, a, b| scale * unshared(s, a, b)),
            Self::RootUnshared => apply!(|s, a, b| unshared(s, a, b).sqrt()),
            Self::Ochiai => apply!(compute_chord),
            Self::Mountford { taxon_count } => {
                cache.map(kernel, tile, sums, (taxon_count, LN_2), compute_mountford)
            }
            Self::Raup { taxon_count } => {
                cache.map(kernel, tile, sums, (taxon_count, 1.0), compute_raup_crick)
            }
        }
    }
}

/// Unlike `f64::max`, this keeps the NaN of a missing pair.
#[inline(always)]
fn clamp_non_negative(value: f64) -> f64 {
    if value < 0.0 { 0.0 } else { value }
}

#[inline(always)]
fn compute_chord(product: f64, a: f64, b: f64) -> f64 {
    clamp_non_negative(2.0 - 2.0 * product / (a * b).sqrt()).sqrt()
}

impl RichnessFormula {
    pub fn evaluate_tile(self, kernel: &Kernel, presences: &Kernel, tile: &Tile) -> Vec<f64> {
        let shared_count = presences.sum_minima(tile);
        let union_count =
            presences
                .map_with_moments(tile, shared_count.clone(), Moment::Total, |s, a, b| a + b - s);
        macro_rules! apply {
            ($sums:expr, $formula:expr) => {
                tile.map($sums, [&shared_count, &union_count], $formula)
            };
        }
        match self {
            Self::AltGower | Self::Cao => {
                let sums = match self {
                    Self::Cao => kernel.sum_differences(tile, terms::Cao),
                    _ => kernel.sum_differences(tile, terms::AbsoluteDifference),
                };
                apply!(sums, |sum, [_, union_count]| sum / union_count)
            }
            Self::Canberra => apply!(kernel.sum_terms(tile, terms::Canberra), |sum,
                                                                               [
                shared_count,
                union_count,
            ]| {
                (sum + (union_count - shared_count)) / union_count
            }),
            Self::Clark => {
                apply!(kernel.sum_terms(tile, terms::Clark), |sum, [shared_count, union_count]| {
                    ((sum + (union_count - shared_count)) / union_count).sqrt()
                })
            }
            Self::Binomial => apply!(kernel.sum_terms(tile, terms::Binomial), |sum,
                                                                               [
                shared_count,
                union_count,
            ]| {
                clamp_non_negative(sum) + LN_2 * (union_count - shared_count)
            }),
            Self::Chord => {
                apply!(kernel.sum_differences(tile, terms::SquaredDifference), |sum,
                                                                                [
                    shared_count,
                    _,
                ]| {
                    if shared_count == 0.0 || sum > 2.0 { SQRT_2 } else { sum.sqrt() }
                })
            }
            Self::SharedEuclidean => {
                apply!(kernel.sum_terms(tile, terms::SharedSquaredDifference), |sum,
                                                                                [
                    shared_count,
                    _,
                ]| {
                    if shared_count == 0.0 { f64::NAN } else { sum.sqrt() }
                })
            }
        }
    }
}

pub(crate) fn compute_manhattan(kernel: &Kernel, tile: &Tile) -> Vec<f64> {
    kernel.sum_differences(tile, terms::AbsoluteDifference)
}

pub(crate) fn compute_euclidean(kernel: &Kernel, tile: &Tile) -> Vec<f64> {
    tile.map(kernel.sum_differences(tile, terms::SquaredDifference), [], |sum, []| sum.sqrt())
}

pub(crate) fn compute_gower(kernel: &Kernel, tile: &Tile, taxon_count: usize) -> Vec<f64> {
    let compared_counts = kernel
        .count_compared_taxa(tile)
        .unwrap_or_else(|| vec![taxon_count as f64; tile.pair_count()]);
    tile.map(compute_manhattan(kernel, tile), [&compared_counts], |sum, [compared_counts]| {
        sum / compared_counts
    })
}

/// `offsets` has one column: each sample's mean times the root of the number of taxa.
pub(crate) fn compute_centred_euclidean(
    kernel: &Kernel,
    offsets: &Kernel,
    tile: &Tile,
) -> Vec<f64> {
    let sums = kernel.sum_differences(tile, terms::SquaredDifference);
    offsets.map_with_moments(tile, sums, Moment::Total, |sum, a, b| {
        clamp_non_negative(sum - (a - b) * (a - b)).sqrt()
    })
}

pub(crate) fn compute_angle(kernel: &Kernel, tile: &Tile) -> Vec<f64> {
    kernel.map_with_moments(
        tile,
        kernel.sum_terms(tile, terms::Product),
        Moment::Squares,
        compute_chord,
    )
}

/// 1 − 2Σxy / ((λ₁ + λ₂) Σx Σy), where λ is Simpson's concentration. `draw_correction` is 1 for
/// sampling without replacement (Morisita) and 0 with replacement (Horn).
pub(crate) fn compute_morisita(kernel: &Kernel, tile: &Tile, draw_correction: f64) -> Vec<f64> {
    let [a, b] = kernel.compute_moments(tile, Moment::Total);
    let [aa, bb] = kernel.compute_moments(tile, Moment::Squares);
    tile.map(
        kernel.sum_terms(tile, terms::Product),
        [&a, &b, &aa, &bb],
        move |xy, [a, b, aa, bb]| {
            let denominator = (aa - draw_correction * a) * (b / (a - draw_correction))
                + (bb - draw_correction * b) * (a / (b - draw_correction));
            let value = clamp_non_negative(1.0 - 2.0 * xy / denominator);
            if xy == 0.0 && a * b > 0.0 { 1.0 } else { value }
        },
    )
}

/// 1 − UV / (U + V − UV), where U and V estimate each sample's relative abundance of shared taxa.
pub(crate) fn compute_chao(kernel: &Kernel, tile: &Tile) -> Vec<f64> {
    let totals = kernel.compute_moments(tile, Moment::Total);
    let [u, v] = [false, true].map(|is_swapped| {
        let shared_total =
            kernel.sum_terms(tile, Oriented(WhereOtherAtMost(f64::INFINITY), is_swapped));
        let singleton_total = kernel.sum_terms(tile, Oriented(WhereOtherAtMost(1.0), is_swapped));
        let packed_counts = kernel.sum_terms(tile, Oriented(SingletonsAndDoubletons, is_swapped));
        let (own_total, other_total) =
            (&totals[usize::from(is_swapped)], &totals[usize::from(!is_swapped)]);
        tile.map(
            shared_total,
            [&singleton_total, &packed_counts, own_total, other_total],
            |shared_total, [singleton_total, packed_counts, own_total, other_total]| {
                let doubletons = (packed_counts / DOUBLETON_UNIT).floor();
                let singletons = packed_counts - doubletons * DOUBLETON_UNIT;
                let unseen_total = (other_total - 1.0) / other_total * singletons
                    / (2.0 * doubletons.max(1.0))
                    * singleton_total;
                if shared_total == 0.0 {
                    0.0
                } else {
                    ((shared_total + unseen_total) / own_total).min(1.0)
                }
            },
        )
    });
    tile.map(u, [&v], |u, [v]| {
        if u == 0.0 { 1.0 } else { clamp_non_negative(1.0 - u * v / (u + v - u * v)) }
    })
}
