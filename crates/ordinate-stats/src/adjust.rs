use serde::{Deserialize, Serialize};

/// A correction of p values for the number of comparisons, as in R's `p.adjust`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Adjustment {
    /// Holm's step-down method, which controls the family-wise error rate.
    #[default]
    Holm,
    /// Multiplication by the number of comparisons.
    Bonferroni,
    /// Benjamini and Hochberg's control of the false discovery rate.
    #[serde(rename = "fdr")]
    FalseDiscovery,
    /// No correction.
    None,
}

impl Adjustment {
    /// Returns the adjusted values. Comparisons without a p value do not count.
    pub fn adjust_p_values(self, p: &[Option<f64>]) -> Vec<Option<f64>> {
        let mut sorted: Vec<(f64, usize)> =
            p.iter().enumerate().filter_map(|(index, &p)| Some((p?, index))).collect();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let comparison_count = sorted.len() as f64;
        for (rank, (p, _)) in sorted.iter_mut().enumerate() {
            *p *= match self {
                Self::Holm => comparison_count - rank as f64,
                Self::Bonferroni => comparison_count,
                Self::FalseDiscovery => comparison_count / (rank + 1) as f64,
                Self::None => 1.0,
            };
        }
        // Adjusted values keep the order of the raw ones.
        if self == Self::FalseDiscovery {
            (1..sorted.len())
                .rev()
                .for_each(|i| sorted[i - 1].0 = sorted[i - 1].0.min(sorted[i].0));
        } else {
            (1..sorted.len()).for_each(|i| sorted[i].0 = sorted[i].0.max(sorted[i - 1].0));
        }
        let mut adjusted = vec![None; p.len()];
        sorted.into_iter().for_each(|(p, index)| adjusted[index] = Some(p.min(1.0)));
        adjusted
    }
}
