//! The community data as each method sees them.

use ndarray::{Array1, Array2, Axis};
use ordinate_core::{Band, Observer, Table, TiledDissimilarities};
use ordinate_stats::{ConstantInput, Error, check_finite, check_min_samples};
use serde::{Deserialize, Serialize};

use crate::gram::Gram;

const MIN_SAMPLE_COUNT: usize = 3;

/// From this largest dissimilarity on, vegan's `dbrda` divides inertia by n − 1.
const MIN_DISSIMILARITY_FOR_VARIANCE: f64 = 4.0;

/// The measure of variation that an ordination partitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InertiaKind {
    /// The sum of the variances of the taxa.
    Variance,
    /// The sum of the variances of the standardised taxa.
    Correlation,
    /// The chi-square statistic of the table divided by its total.
    ChiSquare,
    /// The sum of squares that the dissimilarities imply.
    SumOfSquares,
    /// That sum divided by n − 1.
    MeanSquare,
}

/// The response of a constrained ordination.
pub struct Response<'a> {
    pub(crate) gram: Gram<'a>,
    kind: InertiaKind,
    /// The square root of each sample's weight; 1 except in CCA.
    pub(crate) sqrt_weights: Array1<f64>,
    /// The square root of each taxon's weight in CCA.
    pub(crate) sqrt_taxon_weights: Option<Array1<f64>>,
    /// The total sum of squares.
    pub(crate) total: f64,
}

fn convert_to_dense(table: &Table) -> Result<Array2<f64>, Error> {
    check_min_samples(table.sample_count(), MIN_SAMPLE_COUNT)?;
    check_finite(table.values())?;
    let shape = (table.sample_count(), table.taxa().len());
    Ok(Array2::from_shape_vec(shape, table.to_dense()).expect("a value for each cell"))
}

impl<'a> Response<'a> {
    /// Creates the response of RDA: the centred columns, with unit variance if `standardise`.
    pub fn from_table(table: &Table, standardise: bool) -> Result<Self, Error> {
        let mut points = convert_to_dense(table)?;
        let sample_count = points.nrows();
        // Subtracting the first sample leaves a constant column exactly zero.
        points -= &points.row(0).to_owned();
        points -= &(points.sum_axis(Axis(0)) / sample_count as f64);
        let mut kind = InertiaKind::Variance;
        if standardise {
            let squares = points.fold_axis(Axis(0), 0.0, |sum, value| sum + value * value);
            let variances = squares / (sample_count - 1) as f64;
            points /=
                &variances.mapv(|variance: f64| if variance > 0.0 { variance.sqrt() } else { 1.0 });
            kind = InertiaKind::Correlation;
        }
        Self::from_points(points, kind, Array1::ones(sample_count), 0.0)
    }

    /// Creates the response of CCA: each cell's contribution to the chi-square statistic.
    pub fn from_abundances(table: &Table) -> Result<Self, Error> {
        let mut points = convert_to_dense(table)?;
        if table.values().iter().any(|&x| x < 0.0) || table.rows().any(|row| row.values.is_empty())
        {
            return Err(Error::NotAbundances);
        }
        points /= points.sum();
        let [taxon_weights, sample_weights] = [0, 1].map(|axis| points.sum_axis(Axis(axis)).sqrt());
        for (mut row, sample_weight) in points.rows_mut().into_iter().zip(&sample_weights) {
            row.zip_mut_with(&taxon_weights, |value, taxon_weight| {
                let sqrt_expected = sample_weight * taxon_weight;
                *value =
                    if sqrt_expected > 0.0 { *value / sqrt_expected - sqrt_expected } else { 0.0 };
            });
        }
        // Proportional samples leave a chi-square of rounding error.
        let response = Self::from_points(points, InertiaKind::ChiSquare, sample_weights, 1e-24)?;
        Ok(Self { sqrt_taxon_weights: Some(taxon_weights), ..response })
    }

    fn from_points(
        points: Array2<f64>,
        kind: InertiaKind,
        sqrt_weights: Array1<f64>,
        min_total: f64,
    ) -> Result<Self, Error> {
        let total = points.rows().into_iter().map(|row| row.dot(&row)).sum();
        check_total(total, min_total)?;
        Ok(Self { gram: Gram::Points(points), kind, sqrt_weights, sqrt_taxon_weights: None, total })
    }

    /// Creates the response of dbRDA. The dissimilarities are read a few rows at a time.
    pub fn from_dissimilarities(
        tiles: &'a TiledDissimilarities<'a>,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let sample_count = tiles.sample_count();
        check_min_samples(sample_count, MIN_SAMPLE_COUNT)?;
        let check_band = |band: &Band| {
            // No early exit, so that the loop is vectorized.
            Ok::<_, Error>(
                band.values
                    .iter()
                    .fold(false, |any, &d| any | (d >= MIN_DISSIMILARITY_FOR_VARIANCE)),
            )
        };
        let mut is_variance = false;
        tiles.fold_bands(observer, check_band, |is_large| is_variance |= is_large)?;
        let total = tiles.compute_sums(observer)?[1] / sample_count as f64;
        check_total(total, 0.0)?;
        Ok(Self {
            gram: Gram::Dissimilarities(tiles),
            kind: if is_variance { InertiaKind::MeanSquare } else { InertiaKind::SumOfSquares },
            sqrt_weights: Array1::ones(sample_count),
            sqrt_taxon_weights: None,
            total,
        })
    }

    /// The number of samples.
    pub fn sample_count(&self) -> usize {
        self.sqrt_weights.len()
    }

    /// The measure of variation.
    pub fn kind(&self) -> InertiaKind {
        self.kind
    }

    /// The total inertia.
    pub fn total_inertia(&self) -> f64 {
        self.convert_to_inertia(self.total)
    }

    pub(crate) fn is_weighted(&self) -> bool {
        self.kind == InertiaKind::ChiSquare
    }

    pub(crate) fn convert_to_inertia(&self, sum_of_squares: f64) -> f64 {
        match self.kind {
            InertiaKind::ChiSquare | InertiaKind::SumOfSquares => sum_of_squares,
            _ => sum_of_squares / (self.sample_count() - 1) as f64,
        }
    }
}

fn check_total(total: f64, min_total: f64) -> Result<(), Error> {
    if !total.is_finite() {
        Err(Error::MissingValues)
    } else if total <= min_total {
        Err(Error::NoVariation(ConstantInput::Samples))
    } else {
        Ok(())
    }
}
