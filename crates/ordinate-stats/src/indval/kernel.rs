//! The largest indicator value of each taxon under many assignments of the units to groups.
//!
//! Only non-zero cells are visited. Each is added to one accumulator for each of [`LANES`]
//! assignments, and the combinations are then evaluated with one assignment in each vector lane.

use fearless_simd::{Level, dispatch, f64x2, f64x8, prelude::*};
use ordinate_core::{Observer, Table};
use rayon::prelude::*;

use crate::error::{Error, check_cancelled};
use crate::grouping::Groups;

/// The number of assignments that are evaluated together.
pub(super) const LANES: usize = 8;

/// The non-zero cells of a taxon: a unit's index, and its abundance and frequency.
pub(super) type Cells = Vec<(u32, [f64; 2])>;

/// Returns each taxon's mean abundance and frequency in `units`, or in single samples.
pub(super) fn collect_cells(table: &Table, units: Option<&Groups>) -> Vec<Cells> {
    let mut taxa = vec![Cells::new(); table.taxa().len()];
    let members = units.map_or_else(
        || (0..table.sample_count()).map(|i| vec![i]).collect(),
        Groups::collect_members,
    );
    for (unit, samples) in (0..).zip(members) {
        let weight = 1.0 / samples.len() as f64;
        for (taxon, value) in samples.into_iter().flat_map(|i| table.row(i).iter()) {
            match taxa[taxon].last_mut() {
                Some((last, sums)) if *last == unit => {
                    *sums = [sums[0] + weight * value, sums[1] + weight];
                }
                _ => taxa[taxon].push((unit, [weight * value, weight])),
            }
        }
    }
    taxa
}

pub(super) struct IndicatorKernel<'a> {
    taxa: &'a [Cells],
    groups: &'a Groups,
    /// For each combination in lexicographic order: the length of its prefix, its last group and the
    /// reciprocal of its unit count.
    steps: Vec<(usize, usize, f64)>,
}

impl<'a> IndicatorKernel<'a> {
    pub fn new(taxa: &'a [Cells], groups: &'a Groups, combinations: &[Vec<usize>]) -> Self {
        let create_step = |combination: &Vec<usize>| {
            let unit_count: usize = combination.iter().map(|&group| groups.sizes()[group]).sum();
            let prefix_length = combination.len() - 1;
            (prefix_length, combination[prefix_length], 1.0 / unit_count as f64)
        };
        Self { taxa, groups, steps: combinations.iter().map(create_step).collect() }
    }

    /// Computes the largest product of specificity and fidelity, by permutation and then taxon, for
    /// up to [`LANES`] permutations of the labels.
    pub fn compute_maxima(
        &self,
        permutations: &[Vec<u32>],
        observer: &dyn Observer,
    ) -> Result<Vec<f64>, Error> {
        let mut labels = vec![[0; LANES]; self.groups.sample_count()];
        for (lane, permutation) in permutations.iter().enumerate() {
            for (labels, &source) in labels.iter_mut().zip(permutation) {
                labels[lane] = self.groups.codes()[source as usize] as u32;
            }
        }
        let mut maxima = vec![[0.0; LANES]; self.taxa.len()];
        let chunks = maxima.par_chunks_mut(256).zip(self.taxa.par_chunks(256));
        chunks.try_for_each(|(maxima, taxa)| {
            check_cancelled(observer)?;
            dispatch!(Level::new(), simd => self.fill_maxima(simd, taxa, &labels, maxima));
            Ok::<_, Error>(())
        })?;
        let iter_lane = |lane: usize| maxima.iter().map(move |lanes| lanes[lane]);
        Ok((0..permutations.len()).flat_map(iter_lane).collect())
    }

    #[inline(always)]
    fn fill_maxima<S: Simd>(
        &self,
        simd: S,
        taxa: &[Cells],
        labels: &[[u32; LANES]],
        maxima: &mut [[f64; LANES]],
    ) {
        let zero = f64x8::splat(simd, 0.0);
        let mut sums = vec![[[0.0; 2]; LANES]; self.groups.group_count()];
        // The mean abundance and the occurrences of each group, and their sums over each prefix.
        let mut group_terms = vec![(zero, zero); sums.len()];
        let mut prefix_sums = vec![(zero, zero); sums.len() + 1];
        for (cells, maxima) in taxa.iter().zip(maxima) {
            for &(unit, cell) in cells {
                let cell = f64x2::load_array(simd, cell);
                for (lane, &group) in labels[unit as usize].iter().enumerate() {
                    let sum = &mut sums[group as usize][lane];
                    *sum = (f64x2::load_array(simd, *sum) + cell).into();
                }
            }
            let (mut total, mut maximum) = (zero, zero);
            for ((terms, sums), &size) in
                group_terms.iter_mut().zip(&mut sums).zip(self.groups.sizes())
            {
                let sums = std::mem::take(sums);
                terms.0 = f64x8::load_array(simd, sums.map(|sum| sum[0])) / size as f64;
                terms.1 = f64x8::load_array(simd, sums.map(|sum| sum[1]));
                total += terms.0;
            }
            for &(prefix_length, group, reciprocal_count) in &self.steps {
                let (prefix, terms) = (prefix_sums[prefix_length], group_terms[group]);
                let (abundance, occurrences) = (prefix.0 + terms.0, prefix.1 + terms.1);
                prefix_sums[prefix_length + 1] = (abundance, occurrences);
                maximum = maximum.max(abundance * occurrences * reciprocal_count);
            }
            *maxima = (maximum / total).into();
        }
    }
}
