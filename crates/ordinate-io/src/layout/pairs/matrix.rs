//! Validates a matrix of pairs and converts it to a triangle of dissimilarities.

use ordinate_core::{ReadNote, SourceFormat, Triangle, pair_count};

use super::reversal::fits_better_reversed;
use super::symmetry::{FilledHalf, Symmetry, TOLERANCE};
use crate::draft::Draft;
use crate::error::{Ambiguity, MatrixFault, MemoryDimension, NoData, Result, SimilarityEvidence};
use crate::input::Data;
use crate::options::InputKind;
use crate::state::ReadState;

/// Returns the kind of values that a title or a heading mentions.
pub fn parse_kind_hint(text: &str) -> Option<InputKind> {
    let text = text.to_lowercase();
    if text.contains("dissimilar") || text.contains("dist") {
        Some(InputKind::Distances)
    } else {
        (text.contains("similar") || text.contains("correl")).then_some(InputKind::Similarities)
    }
}

/// Reads R's `dist`, which has one of `values` for each pair of `ids`.
pub fn read_condensed(
    ids: &[String],
    values: &[f64],
    state: &mut ReadState,
) -> Result<Draft<'static>> {
    crate::names::check_unique(ids, crate::error::Axis::Sample, crate::error::Position::Entry)?;
    let condensed = ordinate_core::CondensedMatrix::new(ids.len(), values);
    let condensed =
        condensed.map_err(|error| crate::error::Problem::damaged("dist object", error))?;
    let (format, kind_hint) = (SourceFormat::Matrix, Some(InputKind::Distances));
    let matrix =
        Matrix { format, ids: ids.to_vec(), get_cell: |i, j| condensed.get(i, j), kind_hint };
    let symmetry = matrix.measure_symmetry();
    matrix.into_draft(symmetry, state)
}

/// A value for each row and column, NaN where the file has none.
pub struct Matrix<F> {
    pub format: SourceFormat,
    pub ids: Vec<String>,
    pub get_cell: F,
    /// What the layout or its headings say of the values.
    pub kind_hint: Option<InputKind>,
}

impl<F: Fn(usize, usize) -> f64 + Sync> Matrix<F> {
    pub fn measure_symmetry(&self) -> Symmetry {
        Symmetry::new(self.ids.len(), &self.get_cell)
    }

    pub fn into_draft(self, symmetry: Symmetry, state: &mut ReadState) -> Result<Draft<'static>> {
        let allowed: &[&str] = match self.format {
            SourceFormat::Phylip => &[],
            _ => &["id", "columns", "recode"],
        };
        state.check_parameters(self.format, allowed)?;
        let sample_count = self.ids.len();
        let bytes = pair_count(sample_count) * size_of::<f64>();
        state.resources.reserve(bytes, MemoryDimension::Pairs { sample_count })?;
        let mut triangle = self.to_triangle(&symmetry, state)?;
        let maximum = triangle.values().iter().fold(0.0, |maximum, &value| value.max(maximum));
        if state.options.input == Some(InputKind::Similarities) {
            self.convert_similarities(&mut triangle, maximum, state)?;
        } else {
            self.check_distances(&triangle, maximum, state)?;
        }
        let pair_count = triangle.values().iter().filter(|value| value.is_nan()).count();
        if pair_count == triangle.values().len() {
            return Err(NoData::NoPairs.into());
        }
        state.notes.extend((pair_count > 0).then_some(ReadNote::PairsMissing { pair_count }));
        Ok(Draft::new(self.format, Data::Distances { ids: self.ids, triangle }))
    }

    fn get_ids(&self, i: usize, j: usize) -> (String, String) {
        (self.ids[i].clone(), self.ids[j].clone())
    }

    /// Takes each pair from whichever half has it.
    fn to_triangle(&self, symmetry: &Symmetry, state: &ReadState) -> Result<Triangle> {
        let (get_cell, half) = (&self.get_cell, symmetry.filled_half());
        if let (FilledHalf::Both, Some((i, j))) = (half, symmetry.first_difference) {
            let (ids, values) = (self.get_ids(i, j).into(), (get_cell(i, j), get_cell(j, i)));
            return Err(MatrixFault::Asymmetric {
                ids,
                values,
                pair_count: symmetry.different_count,
            }
            .into());
        }
        let mut values = Vec::with_capacity(pair_count(self.ids.len()));
        ordinate_core::advise_huge_pages(&mut values);
        for i in 0..self.ids.len() {
            state.resources.check_cancelled()?;
            values.extend((0..i).map(|j| match half {
                FilledHalf::Lower => get_cell(i, j),
                FilledHalf::Upper => get_cell(j, i),
                FilledHalf::Both => {
                    Some(get_cell(i, j)).filter(|v| !v.is_nan()).unwrap_or_else(|| get_cell(j, i))
                }
            }));
        }
        Ok(Triangle::new(self.ids.len(), values))
    }

    fn iterate_diagonal(&self) -> impl Iterator<Item = (usize, f64)> {
        (0..self.ids.len()).map(|i| (i, (self.get_cell)(i, i))).filter(|(_, value)| !value.is_nan())
    }

    fn check_distances(
        &self,
        triangle: &Triangle,
        maximum: f64,
        state: &mut ReadState,
    ) -> Result<()> {
        let (is_declared, noise) = (state.options.input.is_some(), maximum * TOLERANCE);
        if let Some((i, value)) = self.iterate_diagonal().find(|(_, value)| value.abs() > noise) {
            let id = self.ids[i].clone();
            if self.iterate_diagonal().all(|(_, value)| value + noise >= maximum) {
                return Err(MatrixFault::SimilarityDiagonal { id, value }.into());
            } else if !is_declared {
                return Err(MatrixFault::NonzeroDiagonal { id, value }.into());
            }
            state.notes.push(ReadNote::DiagonalIgnored { sample: id, value });
        }
        // PRIMER's percent similarities have no diagonal.
        let may_be_percent =
            maximum > 1.0 && maximum <= 100.0 && self.iterate_diagonal().next().is_none();
        let evidence = match self.kind_hint {
            _ if is_declared => None,
            Some(InputKind::Similarities) => Some(SimilarityEvidence::Heading),
            None if may_be_percent => Some(SimilarityEvidence::PercentRange),
            None if maximum <= 100.0 && fits_better_reversed(triangle) => {
                Some(SimilarityEvidence::ReversedFit)
            }
            _ => None,
        };
        if let Some(evidence) = evidence {
            return Err(Ambiguity::Similarities(evidence).into());
        }
        let negative = self.find_pair(triangle, |value| value < 0.0);
        negative.map_or(Ok(()), |(ids, value)| Err(MatrixFault::Negative { ids, value }.into()))
    }

    /// Converts each similarity `s` to `1 - s / maximum`, where `maximum` is that of a sample with
    /// itself.
    fn convert_similarities(
        &self,
        triangle: &mut Triangle,
        largest: f64,
        state: &mut ReadState,
    ) -> Result<()> {
        let diagonal = self.iterate_diagonal().fold(0.0, |maximum, (_, value)| value.max(maximum));
        let conventional =
            [1.0, 100.0].into_iter().find(|&bound| largest <= bound).unwrap_or(largest);
        let maximum = if diagonal > 0.0 { diagonal } else { conventional };
        let is_too_large =
            |value: f64| value > maximum * (1.0 + TOLERANCE) || (value / maximum).is_infinite();
        if let Some((ids, value)) = self.find_pair(triangle, is_too_large) {
            return Err(MatrixFault::AboveDiagonal { ids, value }.into());
        }
        for value in triangle.values_mut() {
            *value = (1.0 - *value / maximum).clamp(0.0, f64::MAX);
        }
        state.notes.push(ReadNote::SimilaritiesConverted { maximum });
        Ok(())
    }

    /// Returns the ids and value of the first pair that satisfies `predicate`.
    fn find_pair(
        &self,
        triangle: &Triangle,
        predicate: impl Fn(f64) -> bool,
    ) -> Option<((String, String), f64)> {
        (0..self.ids.len()).find_map(|i| {
            let j = triangle.row(i).iter().position(|&value| predicate(value))?;
            Some((self.get_ids(j, i), triangle.get(i, j)))
        })
    }
}
