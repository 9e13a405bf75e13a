//! Standardization of one row or column.

use ordinate_core::Row;
use serde::{Deserialize, Serialize};

use crate::summary::Summary;
use crate::{Step, ZeroHandling};

/// The statistics of a row or column that a step needs to transform its cells.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Scaler {
    /// Subtract `centre` and divide by `scale`. A `scale` of zero marks an empty or constant
    /// vector, which becomes zero.
    Affine { centre: f64, scale: f64 },
    /// The non-zero values, ascending.
    Rank { sorted: Vec<f64> },
}

impl Scaler {
    /// Fits `step` to a sparse vector of `length` cells.
    pub fn fit(step: Step, vector: Row<'_>, length: usize) -> Self {
        let summary = Summary::from_values(vector.values, length);
        let observed_values = || vector.values.iter().copied().filter(|value| !value.is_nan());
        let zeros = (summary.observed_count - summary.non_zero_count) as f64;
        let mean = |total: f64, count: usize| total / count.max(1) as f64;
        let (centre, scale) = match step {
            Step::Rank(_) | Step::Rrank(_) | Step::RrankByMax(_) => {
                let mut sorted: Vec<f64> = observed_values().collect();
                sorted.sort_unstable_by(f64::total_cmp);
                return Self::Rank { sorted };
            }
            Step::Max(_) => (0.0, summary.max),
            Step::Frequency(_) => (0.0, mean(summary.total, summary.non_zero_count)),
            Step::Normalize(_) => (0.0, observed_values().map(|x| x * x).sum::<f64>().sqrt()),
            Step::Range(_) => (summary.min, summary.range()),
            Step::Shift(_) => (summary.min, 1.0),
            // Rounding in the mean would otherwise give a constant vector a non-zero deviation.
            Step::Standardize(_) if summary.range() == 0.0 => (0.0, 0.0),
            Step::Standardize(_) => {
                let centre = mean(summary.total, summary.observed_count);
                let squares: f64 = observed_values().map(|x| (x - centre).powi(2)).sum();
                (centre, mean(squares + zeros * centre * centre, summary.observed_count - 1).sqrt())
            }
            Step::Clr { pseudocount, .. } => {
                let zero_log_sum = if zeros > 0.0 { zeros * pseudocount.ln() } else { 0.0 };
                let log_sum: f64 = observed_values().map(|x| (x + pseudocount).ln()).sum();
                (mean(log_sum + zero_log_sum, summary.observed_count), 1.0)
            }
            Step::Alr { pseudocount, reference, .. } => {
                let cell = vector.iter().find(|&(index, _)| index + 1 == reference);
                ((cell.map_or(0.0, |cell| cell.1) + pseudocount).ln(), 1.0)
            }
            Step::Rclr { .. } => {
                (mean(observed_values().map(f64::ln).sum(), summary.non_zero_count), 1.0)
            }
            _ => (0.0, summary.total),
        };
        Self::Affine { centre, scale }
    }

    pub fn is_constant(&self) -> bool {
        matches!(self, Self::Affine { scale: 0.0, .. })
    }

    /// Transforms one non-missing value.
    #[inline]
    pub fn apply(&self, step: Step, value: f64) -> f64 {
        match *self {
            Self::Rank { .. } if value == 0.0 => 0.0,
            Self::Rank { ref sorted } => match (step, sorted.last()) {
                (Step::Rrank(_), Some(_)) => compute_mean_rank(sorted, value) / sorted.len() as f64,
                (Step::RrankByMax(_), Some(&maximum)) => {
                    compute_mean_rank(sorted, value) / compute_mean_rank(sorted, maximum)
                }
                _ => compute_mean_rank(sorted, value),
            },
            Self::Affine { scale: 0.0, .. } => 0.0,
            Self::Affine { centre, scale } => match step {
                Step::Clr { pseudocount, .. } | Step::Alr { pseudocount, .. } => {
                    (value + pseudocount).ln() - centre
                }
                Step::Rclr { zeros: ZeroHandling::Missing, .. } if value == 0.0 => f64::NAN,
                Step::Rclr { .. } if value == 0.0 => 0.0,
                Step::Rclr { .. } => value.ln() - centre,
                Step::Hellinger(_) => (value / scale).sqrt(),
                _ => (value - centre) / scale,
            },
        }
    }
}

/// Tied values get their mean rank; a value not in `sorted` ranks halfway between its neighbours.
fn compute_mean_rank(sorted: &[f64], value: f64) -> f64 {
    let less_count = sorted.partition_point(|&x| x < value);
    let less_or_equal_count = sorted.partition_point(|&x| x <= value);
    (less_count + less_or_equal_count + 1) as f64 / 2.0
}
