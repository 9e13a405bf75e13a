use ndarray::{Array2, ArrayView2};
use ordinate_core::pair_count;

use crate::error::{Error, check_sample_count};

/// A partition of the samples into non-empty groups.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Groups {
    codes: Vec<usize>,
    sizes: Vec<usize>,
}

impl Groups {
    /// Groups samples with equal labels. Groups are numbered from 0 in the order of their labels.
    pub fn new<T: Ord>(labels: &[T]) -> Self {
        let mut order: Vec<usize> = (0..labels.len()).collect();
        order.sort_by_key(|&i| &labels[i]);
        let (mut codes, mut sizes) = (vec![0; labels.len()], Vec::new());
        for members in order.chunk_by(|&a, &b| labels[a] == labels[b]) {
            members.iter().for_each(|&i| codes[i] = sizes.len());
            sizes.push(members.len());
        }
        Self { codes, sizes }
    }

    /// Groups the samples `0..sample_count` by `get_label`.
    pub fn from_fn<T: Ord>(sample_count: usize, get_label: impl FnMut(usize) -> T) -> Self {
        Self::new(&Vec::from_iter((0..sample_count).map(get_label)))
    }

    /// Creates one group of all samples.
    pub fn undivided(sample_count: usize) -> Self {
        Self { codes: vec![0; sample_count], sizes: vec![sample_count] }
    }

    /// Each sample's group index.
    pub fn codes(&self) -> &[usize] {
        &self.codes
    }

    /// The number of samples in each group.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// The number of groups.
    pub fn group_count(&self) -> usize {
        self.sizes.len()
    }

    /// The number of samples.
    pub fn sample_count(&self) -> usize {
        self.codes.len()
    }

    /// Iterates over the pairs of groups: (0, 1), (0, 2), …, (1, 2), …
    pub fn iter_pairs(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let group_count = self.group_count();
        (0..group_count).flat_map(move |a| (a + 1..group_count).map(move |b| (a, b)))
    }

    /// Returns the sample indices of each group, ascending.
    pub fn collect_members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.group_count()];
        self.codes.iter().enumerate().for_each(|(i, &code)| members[code].push(i));
        members
    }

    /// Returns the first sample index of each group.
    pub fn find_first_members(&self) -> Vec<usize> {
        let mut first_members = vec![0; self.group_count()];
        self.codes.iter().enumerate().rev().for_each(|(i, &code)| first_members[code] = i);
        first_members
    }

    /// Returns the sample indices of two groups, ascending.
    pub fn find_pair_members(&self, (a, b): (usize, usize)) -> Vec<usize> {
        (0..self.sample_count()).filter(|&i| [a, b].contains(&self.codes[i])).collect()
    }

    /// Returns the groups of the listed samples, renumbered in the same order.
    pub fn select_samples(&self, sample_indices: &[usize]) -> Self {
        Self::from_fn(sample_indices.len(), |i| self.codes[sample_indices[i]])
    }

    /// Returns the non-empty intersections with the groups of `other`.
    pub fn cross_with(&self, other: &Self) -> Self {
        Self::from_fn(self.sample_count(), |i| (self.codes[i], other.codes[i]))
    }

    /// Whether `values` is constant within each group.
    pub fn is_constant_in_groups<T: PartialEq>(&self, values: &[T]) -> bool {
        let first_members = self.find_first_members();
        values.iter().zip(&self.codes).all(|(value, &code)| *value == values[first_members[code]])
    }

    /// Returns the groups when sample `i` takes the group of sample `permutation[i]`.
    pub fn permute_labels(&self, permutation: &[u32]) -> Self {
        let codes = permutation.iter().map(|&i| self.codes[i as usize]).collect();
        Self { codes, sizes: self.sizes.clone() }
    }

    /// Computes the mean of `get_value(sample_index)` in each group.
    pub fn compute_means(&self, get_value: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut sums = vec![0.0; self.group_count()];
        self.codes.iter().enumerate().for_each(|(i, &code)| sums[code] += get_value(i));
        sums.iter().zip(&self.sizes).map(|(sum, &size)| sum / size as f64).collect()
    }

    /// Computes the centroid of each group, groups × axes, from `points`, samples × axes.
    pub fn compute_centroids(&self, points: ArrayView2<f64>) -> Array2<f64> {
        let means: Vec<_> =
            points.columns().into_iter().map(|axis| self.compute_means(|i| axis[i])).collect();
        Array2::from_shape_fn((self.group_count(), means.len()), |(group, axis)| means[axis][group])
    }

    /// Divides each group's sum over pairs by its pair count; `None` for a group of one sample.
    pub fn compute_pair_means(&self, sums: &[f64]) -> Vec<Option<f64>> {
        let compute_mean = |(sum, &size)| (size > 1).then(|| sum / pair_count(size) as f64);
        sums.iter().zip(&self.sizes).map(compute_mean).collect()
    }

    /// Fails unless there are at least two groups, one of them with several samples.
    pub fn check_comparable(&self, sample_count: usize) -> Result<(), Error> {
        check_sample_count(sample_count, self.codes.len())?;
        match self.group_count() {
            0 | 1 => Err(Error::SingleGroup),
            group_count if group_count == sample_count => Err(Error::NoReplication),
            _ => Ok(()),
        }
    }
}
