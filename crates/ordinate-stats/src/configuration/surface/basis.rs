//! The basis of a thin-plate regression spline: the leading eigenfunctions of the kernel r² log r.
//!
//! With more points than knots, the eigenfunctions are those of weighted centroids (the Nyström
//! method), so that time is linear in the points.

use ndarray::{Array1, Array2, Axis, s};
use ordinate_linalg::{compute_eigenpairs, compute_svd};

use super::SurfaceError;
use super::knots::{collect_distinct, select_knots};
use crate::Error;

/// The intercept and two slopes, which have no curvature.
pub(super) const PLANE_TERM_COUNT: usize = 3;
/// Up to this number of distinct points, each is a knot and the basis is exact.
const MIN_KNOT_COUNT: usize = 64;
const KNOTS_PER_FUNCTION: usize = 4;

/// The radial functions around the knots.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Kernel {
    centre: [f64; 2],
    /// The unit of normalized coordinates.
    scale: f64,
    /// ln `scale`². The kernel is not invariant to scale, and takes distances in the original unit.
    log_squared_scale: f64,
    /// In normalized coordinates.
    knots: Vec<[f64; 2]>,
}

impl Kernel {
    pub fn normalize(&self, point: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| (point[axis] - self.centre[axis]) / self.scale)
    }

    /// Iterates over the value of each knot's function at a normalized point.
    pub fn iter_values(&self, [x, y]: [f64; 2]) -> impl Iterator<Item = f64> {
        self.knots.iter().map(move |knot| self.evaluate(x - knot[0], y - knot[1]))
    }

    /// Returns knots × points, given the normalized x and y of the points.
    pub fn compute_matrix(&self, [xs, ys]: &[Vec<f64>; 2]) -> Array2<f64> {
        let mut values = Vec::with_capacity(self.knots.len() * xs.len());
        for knot in &self.knots {
            values.extend(xs.iter().zip(ys).map(|(x, y)| self.evaluate(x - knot[0], y - knot[1])));
        }
        Array2::from_shape_vec((self.knots.len(), xs.len()), values)
            .expect("xs and ys have equal lengths")
    }

    #[inline(always)]
    fn evaluate(&self, dx: f64, dy: f64) -> f64 {
        let square = dx * dx + dy * dy;
        square * (square.max(f64::MIN_POSITIVE).ln() + self.log_squared_scale)
    }
}

pub(super) struct ThinPlateBasis {
    pub kernel: Kernel,
    /// Knots × curved functions. The bending energy of a combination of the functions is
    /// proportional to the sum of its squared coefficients.
    pub transform: Array2<f64>,
}

impl ThinPlateBasis {
    pub fn new(points: &[[f64; 2]], basis_size: usize) -> Result<Self, SurfaceError> {
        let mut distinct = collect_distinct(points);
        if distinct.len() < basis_size {
            let actual = distinct.len();
            return Err(SurfaceError::TooFewPositions { minimum: basis_size, actual });
        }
        let count = distinct.len() as f64;
        let centre = [0, 1].map(|axis| distinct.iter().map(|p| p[axis]).sum::<f64>() / count);
        let offsets = distinct.iter().flat_map(|p| [p[0] - centre[0], p[1] - centre[1]]);
        let scale = offsets.fold(0.0, |max: f64, offset| max.max(offset.abs()));
        let mut kernel =
            Kernel { centre, scale, log_squared_scale: 2.0 * scale.ln(), knots: Vec::new() };
        distinct.iter_mut().for_each(|point| *point = kernel.normalize(*point));
        let knots =
            select_knots(&mut distinct, MIN_KNOT_COUNT.max(KNOTS_PER_FUNCTION * basis_size));
        if knots.len() < basis_size {
            return Err(SurfaceError::TooFewPositions { minimum: basis_size, actual: knots.len() });
        }
        kernel.knots = knots.iter().map(|knot| knot.position).collect();
        let weights = Array1::from_iter(knots.iter().map(|knot| (knot.point_count as f64).sqrt()));
        let transform = compute_transform(&kernel, &weights, basis_size).map_err(Error::from)?;
        Ok(Self { kernel, transform })
    }
}

/// `weights` are the square roots of the knots' point counts.
fn compute_transform(
    kernel: &Kernel,
    weights: &Array1<f64>,
    basis_size: usize,
) -> Result<Array2<f64>, ordinate_linalg::Error> {
    let (knots, weight_column) = (&kernel.knots, weights.view().insert_axis(Axis(1)));
    let coordinates = [0, 1].map(|axis| knots.iter().map(|knot| knot[axis]).collect());
    let matrix = kernel.compute_matrix(&coordinates) * weights * weight_column;
    let eigen = compute_eigenpairs(matrix.view())?;
    let mut leading = Vec::from_iter(0..knots.len());
    leading.sort_by(|&a, &b| eigen.values[b].abs().total_cmp(&eigen.values[a].abs()));
    leading.truncate(basis_size);
    let eigenvalues = Array1::from_iter(leading.iter().map(|&index| eigen.values[index]));
    let vectors = eigen.vectors.select(Axis(1), &leading) * weight_column;

    // The coefficients of the knots must be orthogonal to every plane. Zero columns pad the
    // constraints to a square, so that the decomposition includes their complement.
    let mut planes = Array2::zeros((knots.len(), basis_size));
    planes.column_mut(0).fill(1.0);
    planes.slice_mut(s![.., 1..PLANE_TERM_COUNT]).assign(&ndarray::aview2(knots));
    let singular_vectors = compute_svd(vectors.t().dot(&planes).view())?.u;
    let complement = singular_vectors.slice(s![.., PLANE_TERM_COUNT..]);

    let penalty = compute_eigenpairs((&complement.t() * &eigenvalues).dot(&complement).view())?;
    let min_energy = 1e-13 * eigenvalues[0].abs();
    let scales = penalty.values.iter().map(|&energy| match energy > min_energy {
        true => energy.sqrt().recip(),
        // Nearly coincident knots give a function that is zero within rounding error.
        false => 0.0,
    });
    Ok(vectors.dot(&complement).dot(&penalty.vectors) * Array1::from_iter(scales))
}
