//! Variation partitioning (Borcard, Legendre and Drapeau 1992; Peres-Neto et al. 2006).

use ordinate_stats::Error;
use serde::{Deserialize, Serialize};

use crate::hypothesis::Hypothesis;
use crate::subspace::Subspaces;
use crate::{FittedModel, TermSelection, TermTest};

/// The minimum number of sets.
pub const MIN_SET_COUNT: usize = 2;
/// The maximum number of sets.
pub const MAX_SET_COUNT: usize = 4;

/// For 2, 3 and 4 sets, the regions of the Venn diagram as bit masks, in vegan's order `[a]`, `[b]`, …
const REGION_MASKS: [&[usize]; 3] = [
    &[0b01, 0b10, 0b11],
    &[0b001, 0b010, 0b100, 0b011, 0b110, 0b101, 0b111],
    &[
        1, 2, 4, 8, 0b0011, 0b0110, 0b0101, 0b1001, 0b1010, 0b1100, 0b1011, 0b0111, 0b1110, 0b1101,
        0b1111,
    ],
];

/// The kind of a [`Fraction`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FractionKind {
    /// What one set explains beyond all others.
    Unique,
    /// What several sets share, and no other explains. It is a difference, and has no test.
    Shared,
    /// What no set explains.
    Residual,
    /// What one or more sets explain together.
    Total,
    /// What one set explains beyond some of the others.
    Conditional,
}

/// A part of the variation.
#[derive(Clone, Debug, PartialEq)]
pub struct Fraction {
    /// Its kind.
    pub kind: FractionKind,
    /// The letters of the regions of the Venn diagram that it covers, as in vegan's `varpart`.
    pub regions: Vec<char>,
    /// The indices of the sets that explain it.
    pub sets: Vec<usize>,
    /// The indices of the sets whose effects are removed.
    pub conditioning_sets: Vec<usize>,
    /// Its fraction of the total variation.
    pub r_squared: f64,
    /// The same from adjusted R²; it may be negative.
    pub adjusted_r_squared: f64,
    /// Its test, if it is the fit of a model.
    pub test: Option<TermTest>,
}

impl FittedModel<'_> {
    /// Partitions the variation among `sets` of term indices. Returns the regions of the Venn
    /// diagram, the residual, the totals, and the conditional fractions.
    ///
    /// # Panics
    /// Unless there are from [`MIN_SET_COUNT`] to [`MAX_SET_COUNT`] sets.
    pub fn partition_variation(&self, sets: &[Vec<usize>]) -> Result<Vec<Fraction>, Error> {
        let (region_masks, all) = (REGION_MASKS[sets.len() - MIN_SET_COUNT], (1 << sets.len()) - 1);
        let list_sets =
            |mask: usize| Vec::from_iter((0..sets.len()).filter(|set| mask >> set & 1 == 1));
        let list_terms =
            |mask| Vec::from_iter(list_sets(mask).into_iter().flat_map(|set| sets[set].clone()));
        let select = |mask, given| TermSelection {
            conditions: list_terms(given),
            constraints: list_terms(mask),
        };
        let fit_union =
            |mask| Subspaces::new(&self.projection, &Hypothesis::from_selection(&select(mask, 0)));
        let unions = (0..=all).map(|mask| Ok(self.compute_exact_r_squared(&fit_union(mask)?)));
        let unions = unions.collect::<Result<Vec<_>, Error>>()?;
        let mut masks = Vec::from_iter(1..=all);
        masks.sort_by_key(|&mask| (mask.count_ones(), list_sets(mask)));

        // Each fraction as its kind, its sets and its conditioning sets.
        let get_region_kind = |mask: usize| {
            if mask.is_power_of_two() { FractionKind::Unique } else { FractionKind::Shared }
        };
        let mut layout = Vec::from_iter(
            region_masks.iter().map(|&mask| (get_region_kind(mask), mask, all & !mask)),
        );
        layout.push((FractionKind::Residual, 0, all));
        layout.extend(masks.iter().map(|&mask| (FractionKind::Total, mask, 0)));
        for &mask in &masks[..sets.len()] {
            let conditions =
                masks.iter().filter(|&&given| given & mask == 0 && given | mask != all);
            layout.extend(conditions.map(|&given| (FractionKind::Conditional, mask, given)));
        }

        let is_testable = |kind| !matches!(kind, FractionKind::Shared | FractionKind::Residual);
        let testable = layout.iter().filter(|row| is_testable(row.0));
        let hypotheses =
            testable.map(|&(_, mask, given)| Hypothesis::from_selection(&select(mask, given)));
        let mut tests = self.test_hypotheses(&Vec::from_iter(hypotheses))?.into_iter();
        let build_fraction = |(kind, mask, given): (FractionKind, usize, usize)| {
            let compute_value = |get: fn(&(f64, f64)) -> f64| match kind {
                FractionKind::Residual => 1.0 - get(&unions[all]),
                // Inclusion and exclusion over the subsets of `mask`.
                FractionKind::Shared => (0..=all)
                    .filter(|subset| subset & !mask == 0)
                    .map(|subset| {
                        get(&unions[subset | given])
                            * if subset.count_ones() % 2 == 1 { 1.0 } else { -1.0 }
                    })
                    .sum(),
                _ => get(&unions[mask | given]) - get(&unions[given]),
            };
            let is_covered = |&region: &usize| match kind {
                FractionKind::Shared | FractionKind::Residual => region == mask,
                _ => region & mask != 0 && region & given == 0,
            };
            let regions = region_masks.iter().chain(&[0]).zip('a'..);
            Fraction {
                kind,
                regions: regions
                    .filter(|(region, _)| is_covered(region))
                    .map(|(_, letter)| letter)
                    .collect(),
                sets: list_sets(mask),
                conditioning_sets: list_sets(given),
                r_squared: compute_value(|pair| pair.0),
                adjusted_r_squared: compute_value(|pair| pair.1),
                test: if is_testable(kind) { tests.next() } else { None },
            }
        };
        Ok(layout.into_iter().map(build_fraction).collect())
    }
}
