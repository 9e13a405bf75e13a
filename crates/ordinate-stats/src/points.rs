//! Distances between points, which are cheap enough to compute whenever they are needed.

use std::ops::Range;

use ndarray::ArrayView2;
use ordinate_core::{Dissimilarities, pair_count};

use crate::error::{Error, check_finite};

/// The mean radius of the WGS 84 ellipsoid.
pub(crate) const EARTH_RADIUS_KM: f64 = 6371.0088;

/// Euclidean or great-circle distances, computed on demand.
#[derive(Clone, Debug, PartialEq)]
pub struct PointDistances {
    sample_count: usize,
    /// The coordinates on each axis.
    pub(crate) axes: Vec<Vec<f64>>,
    /// Whether the points are unit vectors, and the distances are arcs on the Earth.
    pub(crate) is_spherical: bool,
}

impl PointDistances {
    /// Creates the Euclidean distances between the rows of `points`, which must be finite.
    pub fn from_points(points: ArrayView2<f64>) -> Result<Self, Error> {
        let axes = Vec::from_iter(points.columns().into_iter().map(|axis| axis.to_vec()));
        axes.iter().try_for_each(|axis| check_finite(axis))?;
        Ok(Self { sample_count: points.nrows(), axes, is_spherical: false })
    }

    /// Creates the great-circle distances in kilometres between `[latitude, longitude]` pairs in
    /// degrees.
    ///
    /// ```
    /// let distances = ordinate_stats::PointDistances::from_locations(&[[0.0, 179.5], [0.0, -179.5]])?;
    /// assert!((ordinate_core::Triangle::collect(&distances).get(0, 1) - 111.195).abs() < 0.001);
    /// # Ok::<(), ordinate_stats::Error>(())
    /// ```
    pub fn from_locations(locations: &[[f64; 2]]) -> Result<Self, Error> {
        let mut axes = vec![Vec::new(); 3];
        for (sample_index, &[latitude, longitude]) in locations.iter().enumerate() {
            if !(-90.0..=90.0).contains(&latitude) || !(-180.0..=360.0).contains(&longitude) {
                return Err(Error::InvalidCoordinates { sample_index, latitude, longitude });
            }
            let (z, radius) = latitude.to_radians().sin_cos();
            let (y, x) = longitude.to_radians().sin_cos();
            axes.iter_mut().zip([radius * x, radius * y, z]).for_each(|(axis, x)| axis.push(x));
        }
        Ok(Self { sample_count: locations.len(), axes, is_spherical: true })
    }

    /// Writes the distances of sample `i` to the leading samples.
    fn fill_row(&self, i: usize, row: &mut [f64]) {
        row.fill(0.0);
        for axis in &self.axes {
            row.iter_mut().zip(axis).for_each(|(sum, x)| *sum += (axis[i] - x) * (axis[i] - x));
        }
        row.iter_mut().for_each(|sum| *sum = sum.sqrt());
        if self.is_spherical {
            let to_arc = |chord: f64| 2.0 * EARTH_RADIUS_KM * (chord / 2.0).min(1.0).asin();
            // The samples of a site are often consecutive.
            let mut previous = (0.0, 0.0);
            for cell in row {
                if *cell != previous.0 {
                    previous = (*cell, to_arc(*cell));
                }
                *cell = previous.1;
            }
        }
    }
}

impl Dissimilarities for PointDistances {
    fn sample_count(&self) -> usize {
        self.sample_count
    }

    fn fill(&self, rows: Range<usize>, output: &mut [f64]) {
        let output_start = pair_count(rows.start);
        rows.for_each(|i| self.fill_row(i, &mut output[pair_count(i) - output_start..][..i]));
    }

    fn fill_block(&self, rows: Range<usize>, column_count: usize, output: &mut [f64]) {
        rows.zip(output.chunks_mut(column_count.max(1))).for_each(|(i, row)| self.fill_row(i, row));
    }

    fn select(&self, sample_indices: &[usize]) -> Box<dyn Dissimilarities + '_> {
        let select_axis = |axis: &Vec<f64>| sample_indices.iter().map(|&i| axis[i]).collect();
        let axes = self.axes.iter().map(select_axis).collect();
        Box::new(Self { sample_count: sample_indices.len(), axes, ..*self })
    }
}
