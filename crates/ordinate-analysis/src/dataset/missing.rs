//! Missing cells and missing dissimilarities.

use std::str::FromStr;

use ordinate_core::{Table, TableBuilder};

use super::{Dataset, DistanceMatrix, SampleData};
use crate::provenance::{DropReason, ProvenanceStep};
use crate::{Error, Result};

/// What a missing cell means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MissingPolicy {
    /// Its sample is dropped.
    Drop,
    /// It is an absence.
    Zero,
    /// Each pair of samples is compared on the columns that both have.
    Pairwise,
}

impl FromStr for MissingPolicy {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "drop" => Ok(Self::Drop),
            "zero" => Ok(Self::Zero),
            "pairwise" => Ok(Self::Pairwise),
            _ => Err("expected drop, zero or pairwise"),
        }
    }
}

impl Dataset<'_> {
    /// Applies `policy`, and returns whether missing values are accepted from now on.
    pub(super) fn resolve_missing(
        &mut self,
        policy: Option<MissingPolicy>,
        accepts_missing: bool,
    ) -> Result<bool> {
        let counts = count_missing(&self.content);
        let Some(first_index) = counts.iter().position(|&count| count > 0) else {
            return Ok(accepts_missing);
        };
        let cell_count: usize = counts.iter().sum();
        match (&*self.content, policy) {
            (_, None) if accepts_missing => {}
            (SampleData::Distances { matrix, .. }, Some(MissingPolicy::Drop)) => {
                let is_dropped = find_vertex_cover(matrix, counts);
                self.drop_samples(|index| is_dropped[index], DropReason::MissingDissimilarities)?;
            }
            (SampleData::Distances { .. }, None | Some(MissingPolicy::Pairwise)) => {
                self.record(ProvenanceStep::IgnoredMissingPairs { pair_count: cell_count / 2 });
            }
            (_, Some(MissingPolicy::Drop)) => {
                self.drop_samples(|index| counts[index] > 0, DropReason::MissingCells)?;
            }
            (SampleData::Table(table), Some(MissingPolicy::Zero)) => {
                self.replace_table(zero_missing_cells(table));
                self.record(ProvenanceStep::ZeroedMissingCells { cell_count });
            }
            (_, Some(MissingPolicy::Zero)) => {
                let expected = "pairwise or drop: a missing dissimilarity or category is not zero";
                return Err(Error::invalid_parameter("missing", "zero", expected));
            }
            (_, Some(MissingPolicy::Pairwise)) => {
                self.record(ProvenanceStep::IgnoredMissingCells { cell_count });
            }
            (content, None) => {
                return Err(Error::MissingCell {
                    dataset: self.name().into(),
                    sample: self.ids()[first_index].clone(),
                    column: find_missing_column(content, first_index).unwrap_or_default().into(),
                    cell_count,
                });
            }
        }
        Ok(matches!(policy, None | Some(MissingPolicy::Pairwise)))
    }
}

/// Counts the missing cells, or missing pairs, of each sample.
fn count_missing(content: &SampleData) -> Vec<usize> {
    let mut counts = vec![0; content.ids().len()];
    for (index, count) in counts.iter_mut().enumerate() {
        *count = match content {
            SampleData::Table(table) => {
                table.row(index).values.iter().filter(|x| x.is_nan()).count()
            }
            SampleData::Mixed { variables, .. } => {
                variables.variables.iter().filter(|variable| variable.is_missing(index)).count()
            }
            SampleData::Distances { .. } => 0,
        };
    }
    if let SampleData::Distances { matrix, .. } = content {
        matrix.find_pairs(f64::is_nan).flat_map(<[_; 2]>::from).for_each(|i| counts[i] += 1);
    }
    counts
}

fn find_missing_column<'s>(content: &'s SampleData, sample_index: usize) -> Option<&'s str> {
    match content {
        SampleData::Table(table) => {
            let (column, _) = table.row(sample_index).iter().find(|(_, value)| value.is_nan())?;
            Some(&table.taxa()[column])
        }
        SampleData::Mixed { variables, .. } => {
            Some(&variables.variables.iter().find(|v| v.is_missing(sample_index))?.name)
        }
        SampleData::Distances { .. } => None,
    }
}

fn zero_missing_cells(table: &Table) -> Table<'static> {
    let mut builder = TableBuilder::new(table.taxa().to_vec());
    for (id, row) in table.sample_ids().iter().zip(table.rows()) {
        builder.push(id.clone(), row.iter().filter(|(_, value)| !value.is_nan()));
    }
    builder.finish()
}

/// Marks a greedy vertex cover of the graph of missing pairs, whose `degrees` are given.
fn find_vertex_cover(matrix: &DistanceMatrix, mut degrees: Vec<usize>) -> Vec<bool> {
    let samples = 0..degrees.len();
    let mut is_marked = vec![false; degrees.len()];
    while let Some(i) = samples.clone().filter(|&i| degrees[i] > 0).max_by_key(|&i| degrees[i]) {
        (is_marked[i], degrees[i]) = (true, 0);
        for j in samples.clone().filter(|&j| !is_marked[j] && matrix.get(i, j).is_nan()) {
            degrees[j] -= 1;
        }
    }
    is_marked
}
