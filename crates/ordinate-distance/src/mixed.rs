//! Gower's dissimilarity on a mixture of numbers and categories, as in R's `cluster::daisy`.

use std::collections::BTreeMap;
use std::ops::Range;

use fearless_simd::Level;
use ordinate_core::{Dissimilarities, Metadata, Values, Variable};
use serde::{Deserialize, Serialize};

use crate::kernel::Tile;
use crate::limits::MAX_MAGNITUDE;
use crate::summary::Summary;
use crate::{Error, Index};

/// How [`MixedGower`] treats variables, by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GowerOptions {
    /// The weights that are not 1.
    pub weights: BTreeMap<String, f64>,
    /// The ordered variables, each with its levels from lowest to highest. An empty list stands
    /// for the levels that occur, sorted.
    pub ordered: BTreeMap<String, Vec<String>>,
}

/// The weighted mean, over the variables observed in both samples, of the difference divided by the
/// range, or of 1 for different categories. It lies between 0 and 1.
#[derive(Clone, Debug)]
pub struct MixedGower {
    sample_count: usize,
    columns: Vec<Column>,
}

#[derive(Clone, Debug)]
struct Column {
    /// Numbers divided by their range, or category codes; NaN if missing. Padded for tiles.
    values: Vec<f64>,
    /// The value at which a difference is clamped: 1 for categories.
    max_difference: f64,
    weight: f64,
}

impl MixedGower {
    /// Compares samples on every variable in `variables`.
    pub fn new(variables: &Metadata, options: &GowerOptions) -> Result<Self, Error> {
        Self::with_reference(variables, options, usize::MAX)
    }

    /// Like [`Self::new`], with ranges and default orders from the first `reference_count` samples
    /// only.
    pub fn with_reference(
        variables: &Metadata,
        options: &GowerOptions,
        reference_count: usize,
    ) -> Result<Self, Error> {
        let weighted = options.weights.keys().map(|name| ("weight", name));
        let mut names = weighted.chain(options.ordered.keys().map(|name| ("ordered", name)));
        if let Some((parameter, name)) = names.find(|(_, name)| variables.get(name).is_none()) {
            let choices =
                variables.variables.iter().map(|variable| variable.name.clone()).collect();
            return Err(Error::UnknownVariable { parameter, name: name.clone(), choices });
        }
        let sample_count = variables.variables.first().map_or(0, Variable::sample_count);
        let column = |variable| Column::new(variable, options, reference_count.min(sample_count));
        let mut columns = variables.variables.iter().map(column).collect::<Result<Vec<_>, _>>()?;
        columns.retain(|column| column.weight > 0.0);
        if columns.is_empty() {
            return Err(Error::NoVariation { operation: Index::Gower.into() });
        }
        Ok(Self { sample_count, columns })
    }

    fn evaluate_tile(&self, tile: &Tile) -> Vec<f64> {
        let (mut sums, mut weights) = (vec![0.0; tile.pair_count()], vec![0.0; tile.pair_count()]);
        for &Column { ref values, max_difference, weight } in &self.columns {
            sums = tile.map_by_sample(sums, values, move |sum, x, y| {
                sum + if (x - y).is_nan() {
                    0.0
                } else {
                    weight * (x - y).abs().min(max_difference)
                }
            });
            weights = tile.map_by_sample(weights, values, move |sum, x, y| {
                sum + if (x - y).is_nan() { 0.0 } else { weight }
            });
        }
        tile.map(sums, [&weights], |sum, [weight]| sum / weight)
    }
}

impl Column {
    fn new(
        variable: &Variable,
        options: &GowerOptions,
        reference_count: usize,
    ) -> Result<Self, Error> {
        let weight = options.weights.get(&variable.name).copied().unwrap_or(1.0);
        if !(0.0..=MAX_MAGNITUDE).contains(&weight) {
            return Err(Error::InvalidWeight { variable: variable.name.clone(), weight });
        }
        let (values, max_difference) =
            match (options.ordered.get(&variable.name), variable.values()) {
                (Some(order), _) => (
                    scale_by_range(
                        &get_level_positions(variable, order, reference_count)?,
                        reference_count,
                    ),
                    f64::INFINITY,
                ),
                (None, Values::Numeric(numbers)) => {
                    (scale_by_range(numbers, reference_count), f64::INFINITY)
                }
                (None, Values::Factor(factor)) => (
                    factor
                        .codes()
                        .iter()
                        .map(|code| code.map_or(f64::NAN, |code| code as f64))
                        .collect(),
                    1.0,
                ),
            };
        Ok(Self { values: Tile::pad_to_strip(values), max_difference, weight })
    }
}

/// Each sample's position in `order`.
fn get_level_positions(
    variable: &Variable,
    order: &[String],
    reference_count: usize,
) -> Result<Vec<f64>, Error> {
    let factor = variable.to_factor();
    let reference_factor = factor.select_samples(&Vec::from_iter(0..reference_count));
    let order = if order.is_empty() { reference_factor.levels() } else { order };
    let position: BTreeMap<&String, usize> = order.iter().zip(0..).collect();
    let find_position = |level: &String| {
        let create_error =
            || Error::UnlistedLevel { variable: variable.name.clone(), level: level.clone() };
        position.get(level).map(|&index| index as f64).ok_or_else(create_error)
    };
    factor
        .codes()
        .iter()
        .map(|code| code.map_or(Ok(f64::NAN), |code| find_position(&factor.levels()[code])))
        .collect()
}

/// A constant variable becomes zero, so it still contributes its weight.
fn scale_by_range(numbers: &[f64], reference_count: usize) -> Vec<f64> {
    let summary = Summary::from_values(&numbers[..reference_count], reference_count);
    let range = if summary.range() > 0.0 { summary.range() } else { f64::INFINITY };
    numbers.iter().map(|x| (x - summary.min) / range).collect()
}

impl Dissimilarities for MixedGower {
    fn sample_count(&self) -> usize {
        self.sample_count
    }

    fn fill(&self, rows: Range<usize>, output: &mut [f64]) {
        Tile::fill_rows(Level::new(), rows, |i| i, output, |tile| self.evaluate_tile(tile));
    }

    fn fill_block(&self, rows: Range<usize>, column_count: usize, output: &mut [f64]) {
        Tile::fill_rows(
            Level::new(),
            rows,
            |_| column_count,
            output,
            |tile| self.evaluate_tile(tile),
        );
    }

    fn select(&self, sample_indices: &[usize]) -> Box<dyn Dissimilarities + '_> {
        let select = |column: &Column| Column {
            values: Tile::pad_to_strip(sample_indices.iter().map(|&i| column.values[i]).collect()),
            ..*column
        };
        Box::new(Self {
            sample_count: sample_indices.len(),
            columns: self.columns.iter().map(select).collect(),
        })
    }
}
