//! The values of a data set: a table, dissimilarities or mixed variables.

use std::collections::{HashMap, HashSet};

use ordinate_core::{
    CondensedMatrix, Dissimilarities, LayoutError, Metadata, Table, TableBuilder, Triangle,
    pair_count,
};
use rayon::prelude::*;

use crate::{Error, Result};

/// The values of a data set.
#[derive(Clone, Debug, PartialEq)]
pub enum SampleData<'a> {
    /// Samples × taxa or numeric variables. Missing cells are NaN.
    Table(Table<'a>),
    /// Dissimilarities. Missing pairs are NaN.
    Distances {
        /// The sample ids.
        ids: Vec<String>,
        /// The dissimilarities.
        matrix: DistanceMatrix<'a>,
    },
    /// Numeric and categorical variables, for Gower's index.
    Mixed {
        /// The sample ids.
        ids: Vec<String>,
        /// The data columns.
        variables: Metadata,
    },
}

/// Stored dissimilarities, owned or borrowed.
#[derive(Clone, Debug)]
pub enum DistanceMatrix<'a> {
    /// The lower triangle by rows.
    Triangle(Triangle),
    /// The layout of R's `dist` and SciPy's `pdist`.
    Condensed(CondensedMatrix<'a>),
}

/// The same dissimilarities are equal in either layout.
impl PartialEq for DistanceMatrix<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Triangle(triangle), Self::Condensed(matrix))
            | (Self::Condensed(matrix), Self::Triangle(triangle)) => {
                let mut pairs =
                    (0..triangle.sample_count()).flat_map(|i| (0..i).map(move |j| (i, j)));
                triangle.sample_count() == matrix.sample_count()
                    && pairs.all(|(i, j)| triangle.get(i, j) == matrix.get(i, j))
            }
            _ => self.values() == other.values(),
        }
    }
}

impl DistanceMatrix<'_> {
    /// The matrix as the interface that analyses read.
    pub fn as_dissimilarities(&self) -> &dyn Dissimilarities {
        match self {
            Self::Triangle(triangle) => triangle,
            Self::Condensed(matrix) => matrix,
        }
    }

    /// All values, in the order of the layout.
    pub fn values(&self) -> &[f64] {
        match self {
            Self::Triangle(triangle) => triangle.values(),
            Self::Condensed(matrix) => matrix.values(),
        }
    }

    /// The dissimilarity of two samples.
    pub fn get(&self, i: usize, j: usize) -> f64 {
        match self {
            Self::Triangle(triangle) => triangle.get(i, j),
            Self::Condensed(matrix) => matrix.get(i, j),
        }
    }

    /// Returns the pairs `(i, j)` with `j < i` whose value satisfies `predicate`.
    pub(crate) fn find_pairs(
        &self,
        predicate: impl Fn(f64) -> bool + Copy + Sync,
    ) -> impl Iterator<Item = (usize, usize)> {
        let has_match =
            self.values().par_chunks(1 << 16).any(|chunk| contains_match(chunk, predicate));
        let row_count = if has_match { self.as_dissimilarities().sample_count() } else { 0 };
        let pairs = (0..row_count).flat_map(|i| (0..i).map(move |j| (i, j)));
        pairs.filter(move |&(i, j)| predicate(self.get(i, j)))
    }

    /// Keeps the samples at the ascending `indices`. An owned triangle is compacted in place.
    fn retain_samples(self, indices: &[usize]) -> Self {
        let mut values = match self {
            Self::Triangle(triangle) => triangle.into_values(),
            Self::Condensed(matrix) => {
                return Self::Triangle(Triangle::collect(&*matrix.select(indices)));
            }
        };
        for (row, &i) in indices.iter().enumerate() {
            for (column, &j) in indices[..row].iter().enumerate() {
                values[pair_count(row) + column] = values[pair_count(i) + j];
            }
        }
        values.truncate(pair_count(indices.len()));
        Self::Triangle(Triangle::new(indices.len(), values))
    }
}

impl<'a> SampleData<'a> {
    /// The sample ids.
    pub fn ids(&self) -> &[String] {
        match self {
            Self::Table(table) => table.sample_ids(),
            Self::Distances { ids, .. } | Self::Mixed { ids, .. } => ids,
        }
    }

    /// The table, if this is one.
    pub fn table(&self) -> Option<&Table<'a>> {
        if let Self::Table(table) = self { Some(table) } else { None }
    }

    /// The number of taxa or other data columns; `None` for dissimilarities.
    pub fn column_count(&self) -> Option<usize> {
        match self {
            Self::Table(table) => Some(table.taxa().len()),
            Self::Mixed { variables, .. } => Some(variables.variables.len()),
            Self::Distances { .. } => None,
        }
    }

    /// Checks that names are distinct, lengths agree, and values are in range.
    pub(super) fn validate(&self) -> Result<()> {
        let ids = self.ids();
        if ids.is_empty() {
            return Err(Error::NoSamples);
        }
        check_distinct("sample", ids)?;
        match self {
            Self::Table(table) => {
                for (sample, row) in ids.iter().zip(table.rows()) {
                    if contains_match(row.values, f64::is_infinite)
                        && let Some((column, _)) = row.iter().find(|cell| cell.1.is_infinite())
                    {
                        let (sample, taxon) = (sample.clone(), table.taxa()[column].clone());
                        return Err(Error::InfiniteCell { sample, taxon });
                    }
                }
                check_distinct("taxon", table.taxa())
            }
            Self::Distances { matrix, .. } => {
                let sample_count = matrix.as_dissimilarities().sample_count();
                LayoutError::check_length("ids", sample_count, ids.len())?;
                match matrix.find_pairs(|value| value < 0.0 || value.is_infinite()).next() {
                    Some((i, j)) => Err(Error::InvalidDissimilarity {
                        pair: [ids[j].clone(), ids[i].clone()],
                        value: matrix.get(i, j),
                    }),
                    None => Ok(()),
                }
            }
            Self::Mixed { variables, .. } => check_variables(variables, ids.len()),
        }
    }

    /// Keeps the samples at the ascending `indices`.
    pub(super) fn retain_samples(self, indices: &[usize]) -> Self {
        let ids = indices.iter().map(|&index| self.ids()[index].clone()).collect();
        match self {
            Self::Table(table) => Self::Table(table.select_samples(indices)),
            Self::Distances { matrix, .. } => {
                Self::Distances { ids, matrix: matrix.retain_samples(indices) }
            }
            Self::Mixed { variables, .. } => {
                Self::Mixed { ids, variables: variables.select_samples(indices) }
            }
        }
    }

    /// Returns mixed variables as a table if all are numeric, so that they can be transformed.
    pub(super) fn to_numeric_table(&self) -> Option<Table<'static>> {
        let Self::Mixed { ids, variables: Metadata { variables } } = self else { return None };
        let columns: Vec<&[f64]> = variables.iter().map(|v| v.numbers()).collect::<Option<_>>()?;
        let mut builder = TableBuilder::new(variables.iter().map(|v| v.name.clone()).collect());
        for (index, id) in ids.iter().enumerate() {
            builder.push(id.clone(), columns.iter().map(|column| column[index]).enumerate());
        }
        Some(builder.finish())
    }
}

/// Has no early exit, so that the scan is vectorized.
fn contains_match(values: &[f64], predicate: impl Fn(f64) -> bool) -> bool {
    values.iter().fold(false, |found, &value| found | predicate(value))
}

fn check_distinct<'a>(
    kind: &'static str,
    names: impl IntoIterator<Item = &'a String>,
) -> Result<()> {
    let mut names = names.into_iter();
    let mut seen = HashSet::with_capacity(names.size_hint().0);
    let duplicate = names.find(|&name| !seen.insert(name));
    duplicate.map_or(Ok(()), |name| Err(Error::DuplicateName { kind, name: name.clone() }))
}

pub(super) fn check_variables(metadata: &Metadata, expected: usize) -> Result<()> {
    if let Some(variable) = metadata.variables.iter().find(|v| v.sample_count() != expected) {
        let (name, actual) = (variable.name.clone(), variable.sample_count());
        return Err(Error::VariableLength { name, expected, actual });
    }
    check_distinct("variable", metadata.variables.iter().map(|variable| &variable.name))
}

/// Returns the index of each of `ids` in `available`, the ids of the data set named `dataset`.
pub(crate) fn match_ids(ids: &[String], available: &[String], dataset: &str) -> Result<Vec<usize>> {
    let index_of: HashMap<&String, usize> = available.iter().zip(0..).collect();
    ids.iter().map(|id| index_of.get(id).copied()).collect::<Option<_>>().ok_or_else(|| {
        Error::UnmatchedSamples {
            dataset: dataset.into(),
            ids: ids.iter().filter(|id| !index_of.contains_key(id)).cloned().collect(),
            available: available.to_vec(),
            can_drop: false,
        }
    })
}

/// Reorders `metadata` from the order of `metadata_ids` to that of `ids`. Only the samples in
/// `excluded_ids`, which the caller will drop, may be absent; they get arbitrary values.
pub fn align_metadata(
    metadata: &Metadata,
    metadata_ids: &[String],
    ids: &[String],
    excluded_ids: &[String],
) -> Result<Metadata> {
    check_distinct("sample", metadata_ids)?;
    check_variables(metadata, metadata_ids.len())?;
    let (excluded, available): (HashSet<&String>, HashSet<&String>) =
        (excluded_ids.iter().collect(), metadata_ids.iter().collect());
    let substitute =
        |id| metadata_ids.first().filter(|_| excluded.contains(id) && !available.contains(id));
    let ids: Vec<String> = ids.iter().map(|id| substitute(id).unwrap_or(id).clone()).collect();
    Ok(metadata.select_samples(&match_ids(&ids, metadata_ids, "the metadata")?))
}

/// Counts the samples in which each taxon occurs. A missing cell is not an occurrence.
pub fn count_occurrences(table: &Table) -> Vec<usize> {
    let mut counts = vec![0; table.taxa().len()];
    for row in table.rows() {
        row.iter().for_each(|(column, value)| counts[column] += usize::from(!value.is_nan()));
    }
    counts
}

/// Counts the taxa of each sample.
pub fn count_richness(table: &Table) -> Vec<usize> {
    table.rows().map(|row| row.values.iter().filter(|value| !value.is_nan()).count()).collect()
}

/// Sums each sample's values, ignoring missing cells.
pub(crate) fn sum_rows(table: &Table) -> Vec<f64> {
    let sum = |values: &[f64]| values.iter().filter(|x| !x.is_nan()).fold(0.0, |sum, x| sum + x);
    table.rows().map(|row| sum(row.values)).collect()
}

pub(crate) fn has_negatives(table: &Table) -> bool {
    table.values().iter().any(|&value| value < 0.0)
}
