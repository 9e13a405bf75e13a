//! Simulated tables of any size, in shapes that pose different difficulties for an ordination.

use ordinate_core::{SeededRng, TableBuilder, create_rng};

use crate::community::{Community, build_metadata};
use crate::niche::{Niche, Position};
use crate::variates::{sample_normal, sample_poisson, sample_uniform};

/// The kind of table to simulate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// Counts of 1,000 taxa, about 97% zeros, like a large monitoring survey.
    Sparse,
    /// Non-integer abundances of 500 taxa, with no zeros.
    Dense,
    /// Counts of 50,000 taxa, most of them very rare, like amplicon sequence variants.
    Wide,
    /// Presence or absence of 40 taxa, so that nearly all dissimilarities are tied.
    Ties,
    /// Counts of 200 taxa in six distinct groups of samples.
    Clustered,
    /// Counts of 200 taxa along one gradient so long that most pairs share nothing.
    LongGradient,
    /// Counts of 60 taxa on two gradients, with little noise: two dimensions fit well.
    TwoGradients,
    /// Counts of 30 taxa that are independent of each other and of the metadata.
    Noise,
}

impl Shape {
    /// Every shape.
    pub const ALL: [Self; 8] = [
        Self::Sparse,
        Self::Dense,
        Self::Wide,
        Self::Ties,
        Self::Clustered,
        Self::LongGradient,
        Self::TwoGradients,
        Self::Noise,
    ];

    /// The name used in file names and benchmark tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sparse => "sparse",
            Self::Dense => "dense",
            Self::Wide => "wide",
            Self::Ties => "ties",
            Self::Clustered => "clustered",
            Self::LongGradient => "long-gradient",
            Self::TwoGradients => "two-gradients",
            Self::Noise => "noise",
        }
    }

    fn parameters(self) -> ShapeParameters {
        let parameters = |taxon_count, core_taxon_count, gradient_lengths, peak, noise_sd| {
            ShapeParameters { taxon_count, core_taxon_count, gradient_lengths, peak, noise_sd }
        };
        match self {
            Self::Sparse => parameters(1_000, 15, [4.5, 3.5], 8.0, 1.0),
            Self::Dense => parameters(500, 500, [2.0, 1.5], 50.0, 0.8),
            Self::Wide => parameters(50_000, 120, [4.0, 3.0], 12.0, 1.2),
            Self::Ties => parameters(40, 40, [5.0, 4.0], 1.5, 0.5),
            Self::Clustered => parameters(200, 80, [6.0, 5.0], 8.0, 0.8),
            Self::LongGradient => parameters(200, 200, [24.0, 0.0], 12.0, 0.6),
            Self::TwoGradients => parameters(60, 60, [3.5, 3.0], 30.0, 0.3),
            Self::Noise => parameters(30, 30, [0.0, 0.0], 2.0, 1.0),
        }
    }
}

struct ShapeParameters {
    taxon_count: usize,
    /// The number of taxa that are candidates in every sample. Each further taxon `j` is a
    /// candidate in a fraction of about `core_taxon_count / j`, which gives a long tail of rare
    /// taxa at low cost.
    core_taxon_count: usize,
    /// The lengths of the gradients, in typical tolerances.
    gradient_lengths: Position,
    peak: f64,
    noise_sd: f64,
}

/// The groups form a grid with three cells along the first gradient and two along the second.
const GRID_SHAPE: [usize; 2] = [3, 2];
const GROUP_COUNT: usize = GRID_SHAPE[0] * GRID_SHAPE[1];

/// Simulates `sample_count` samples. A smaller table of the same shape and seed is a prefix of a
/// larger one.
///
/// The metadata holds the factors `group` (`A` to `F` in turn, each a region of the gradients) and
/// `block` (`b1` to `b4`, with no effect), and the numbers `gradient1`, `gradient2` and `noise`.
pub fn simulate_community(shape: Shape, sample_count: usize, seed: u64) -> Community {
    let parameters = shape.parameters();
    let niches = parameters.sample_niches(&mut create_rng(seed, u64::MAX));
    let mut table =
        TableBuilder::new((1..=parameters.taxon_count).map(|j| format!("t{j}")).collect());
    let mut rows = Vec::with_capacity(sample_count);
    for i in 0..sample_count {
        let rng = &mut create_rng(seed, i as u64);
        let unit_position =
            sample_position_in_group(i % GROUP_COUNT, shape == Shape::Clustered, rng);
        let position = [0, 1].map(|axis| unit_position[axis] * parameters.gradient_lengths[axis]);
        let mut cells = Vec::new();
        while cells.len() < 2 {
            cells = parameters.sample_cells(shape, &niches, position, rng);
        }
        table.push(format!("s{}", i + 1), cells);
        rows.push([
            char::from(b'A' + (i % GROUP_COUNT) as u8).to_string(),
            format!("b{}", i / GROUP_COUNT % 4 + 1),
            format!("{:.4}", unit_position[0]),
            format!("{:.4}", unit_position[1]),
            format!("{:.4}", sample_normal(rng)),
        ]);
    }
    let names = ["group", "block", "gradient1", "gradient2", "noise"];
    Community { table: table.finish(), metadata: build_metadata(names, 2, &rows) }
}

/// Samples a position in the group's grid cell of the unit square: uniformly, or near its centre if
/// `is_clustered`.
fn sample_position_in_group(group: usize, is_clustered: bool, rng: &mut SeededRng) -> Position {
    let grid_cell = [group % GRID_SHAPE[0], group / GRID_SHAPE[0]];
    [0, 1].map(|axis| {
        let offset =
            if is_clustered { 0.5 + 0.1 * sample_normal(rng) } else { sample_uniform(rng) };
        (grid_cell[axis] as f64 + offset) / GRID_SHAPE[axis] as f64
    })
}

impl ShapeParameters {
    fn sample_niches(&self, rng: &mut SeededRng) -> Vec<Niche> {
        let niche = |_| Niche {
            // Optima extend beyond the gradients, so that richness does not fall at their ends.
            optimum: self.gradient_lengths.map(|length| (1.2 * sample_uniform(rng) - 0.1) * length),
            tolerance: 0.7 + 0.6 * sample_uniform(rng),
            peak: self.peak * (0.8 * sample_normal(rng)).exp(),
        };
        (0..self.taxon_count).map(niche).collect()
    }

    fn sample_cells(
        &self,
        shape: Shape,
        niches: &[Niche],
        position: Position,
        rng: &mut SeededRng,
    ) -> Vec<(usize, f64)> {
        let candidate_taxa = self.sample_candidate_taxa(rng);
        let cell = |taxon: usize| {
            let abundance = niches[taxon].sample_abundance(position, self.noise_sd, rng);
            let value = match shape {
                Shape::Dense => (abundance * 1e3).ceil().max(1.0) / 1e3,
                Shape::Ties => sample_poisson(abundance, rng).min(1.0),
                _ => sample_poisson(abundance, rng),
            };
            (value > 0.0).then_some((taxon, value))
        };
        candidate_taxa.into_iter().filter_map(cell).collect()
    }

    /// The core taxa, then the events of a Poisson process of rate `core_taxon_count / j`.
    fn sample_candidate_taxa(&self, rng: &mut SeededRng) -> Vec<usize> {
        let mut taxa: Vec<usize> = (0..self.core_taxon_count).collect();
        let mut event_time = self.core_taxon_count as f64;
        loop {
            event_time *= sample_uniform(rng).powf(-1.0 / self.core_taxon_count as f64);
            if event_time >= self.taxon_count as f64 {
                taxa.dedup();
                return taxa;
            }
            taxa.push(event_time as usize);
        }
    }
}

#[cfg(test)]
mod tests {
    use ordinate_core::Table;

    use super::*;

    fn compute_density(table: &Table) -> f64 {
        table.values().len() as f64 / (table.sample_count() * table.taxa().len()) as f64
    }

    fn compute_disjoint_fraction(table: &Table) -> f64 {
        let n = table.sample_count();
        let pairs = (0..n).flat_map(|i| (0..i).map(move |j| (i, j)));
        let disjoint =
            pairs.filter(|&(i, j)| table.row(i).iter().all(|(t, _)| table.get(j, t) == 0.0));
        disjoint.count() as f64 / ordinate_core::pair_count(n) as f64
    }

    #[test]
    fn a_table_depends_only_on_its_seed_and_is_a_prefix_of_a_larger_table() {
        for shape in Shape::ALL {
            let table = simulate_community(shape, 3, 7).table;
            assert_eq!(simulate_community(shape, 9, 7).table.select_samples(&[0, 1, 2]), table);
            assert_ne!(simulate_community(shape, 3, 8).table, table);
        }
    }

    #[test]
    fn each_shape_has_its_documented_properties() {
        let table = |shape| simulate_community(shape, 90, 1).table;
        assert!((0.02..0.05).contains(&compute_density(&table(Shape::Sparse))));
        assert_eq!(compute_density(&table(Shape::Dense)), 1.0);
        assert!(compute_density(&table(Shape::Wide)) < 0.01);
        assert!(table(Shape::Ties).values().iter().all(|&value| value == 1.0));
        assert!(compute_disjoint_fraction(&table(Shape::LongGradient)) > 0.5);
        assert_eq!(compute_disjoint_fraction(&table(Shape::TwoGradients)), 0.0);
    }
}
