//! The number of distinct assignments of a variable's values to the units.

use statrs::function::factorial::ln_factorial;

use crate::grouping::Groups;

const MAX_ARRANGEMENT_COUNT: f64 = 1e300;

/// The exchanges of values that leave a statistic unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symmetry {
    /// None, as for a quantity. A quantity with two values is a factor.
    Quantity,
    /// Any exchange of levels that have the same count in every block.
    Factor,
    /// The exchanges within the largest set of such cells.
    Interaction,
}

/// The values of a tested variable, as codes that are equal where the values are.
#[derive(Clone, Debug)]
pub struct ValueCodes {
    /// Sample indices with their codes. The samples that are not listed share one other value.
    pub entries: Vec<(usize, u64)>,
    /// The exchanges of codes that leave the statistic unchanged.
    pub symmetry: Symmetry,
}

impl ValueCodes {
    /// Encodes the group of each sample.
    pub fn from_groups(groups: &Groups, symmetry: Symmetry) -> Self {
        let entries = groups.codes().iter().map(|&code| code as u64).enumerate().collect();
        Self { entries, symmetry }
    }

    /// Encodes (sample index, value) entries.
    pub fn from_quantities(values: &[(usize, f64)]) -> Self {
        // Adding zero gives both zeros the same bits.
        let entries = values.iter().map(|&(i, value)| (i, (value + 0.0).to_bits())).collect();
        Self { entries, symmetry: Symmetry::Quantity }
    }

    /// Whether the value is constant within each of `blocks`.
    pub fn is_constant_within(&self, blocks: &Groups) -> bool {
        let mut entries: Vec<_> =
            self.entries.iter().map(|&(i, code)| (blocks.codes()[i], code)).collect();
        entries.sort_unstable();
        entries.chunk_by(|a, b| a == b).all(|run| run.len() == blocks.sizes()[run[0].0])
    }

    /// Returns the value of each unit, given that it is constant within `units`.
    pub fn reduce_to_units(&self, units: &Groups) -> Self {
        let mut entries: Vec<_> =
            self.entries.iter().map(|&(i, code)| (units.codes()[i], code)).collect();
        entries.sort_unstable();
        entries.dedup();
        Self { entries, symmetry: self.symmetry }
    }

    /// Counts the distinct arrangements under permutation within `blocks`.
    pub fn count_arrangements(&self, blocks: &Groups) -> f64 {
        let ln_permutations = |count: usize| ln_factorial(count as u64);
        let mut entries: Vec<_> =
            self.entries.iter().map(|&(i, code)| (code, blocks.codes()[i])).collect();
        entries.sort_unstable();
        let mut unlisted_counts = blocks.sizes().to_vec();
        entries.iter().for_each(|&(_, block)| unlisted_counts[block] -= 1);
        // The product of one multinomial coefficient for each block.
        let counts = entries.chunk_by(|a, b| a == b).map(<[_]>::len).chain(unlisted_counts);
        let ln_count = blocks.sizes().iter().copied().map(ln_permutations).sum::<f64>()
            - counts.map(ln_permutations).sum::<f64>();
        let profiles: Vec<Vec<usize>> = entries
            .chunk_by(|a, b| a.0 == b.0)
            .map(|level| level.iter().map(|&(_, block)| block).collect())
            .collect();
        let is_binary = profiles.len() == 2 && entries.len() == blocks.sample_count();
        let classes = Groups::new(&profiles);
        let ln_symmetries = classes.sizes().iter().copied().map(ln_permutations);
        let ln_symmetry = match self.symmetry {
            Symmetry::Quantity if !is_binary => 0.0,
            Symmetry::Quantity | Symmetry::Factor => ln_symmetries.sum(),
            Symmetry::Interaction => ln_symmetries.fold(0.0, f64::max),
        };
        (ln_count - ln_symmetry).exp().round().clamp(1.0, MAX_ARRANGEMENT_COUNT)
    }
}
