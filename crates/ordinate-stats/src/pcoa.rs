//! Principal coordinates analysis.

use ndarray::{Array2, Axis};
use ordinate_core::{Observer, Progress, TiledDissimilarities};
use ordinate_linalg::{
    DenseSolver, EigenSolverOptions, ExtremeEigenpairs, Gower, compute_extreme_eigenpairs,
};
use serde::{Deserialize, Serialize};

use crate::error::{ConstantInput, Error, check_min_samples, check_sample_count};

/// Eigenvalues below this fraction of the largest are rounding error.
const ZERO_TOLERANCE: f64 = 1e-10;

/// A way to remove negative eigenvalues.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Correction {
    /// No correction.
    #[default]
    None,
    /// Add twice a constant to the squared dissimilarities.
    Lingoes,
    /// Add a constant to the dissimilarities.
    Cailliez,
}

/// The options of [`compute_pcoa`].
#[derive(Clone, Copy, Debug)]
pub struct PcoaOptions<'a> {
    /// The number of axes.
    pub axis_count: usize,
    /// The correction of negative eigenvalues.
    pub correction: Correction,
    /// Whether to find every eigenvalue, in cubic time, rather than only the leading ones.
    pub all_eigenvalues: bool,
    /// A positive weight for each sample, as in vegan's `wcmdscale`.
    pub weights: Option<&'a [f64]>,
}

/// Principal coordinates.
#[derive(Clone, Debug)]
pub struct Pcoa {
    /// Samples × axes: `axis_count` axes, or as many as have a positive eigenvalue.
    pub points: Array2<f64>,
    /// All eigenvalues, or those of the requested axes; largest first.
    pub eigenvalues: Vec<f64>,
    /// The sum of all eigenvalues, the denominator of each axis's fraction.
    pub total: f64,
    /// The lowest eigenvalue: negative if the dissimilarities are not Euclidean, and else zero.
    pub min_eigenvalue: f64,
    /// The constant of the correction.
    pub constant: f64,
    /// The axes' fraction of the absolute and of the positive eigenvalues (R's `GOF`), if all
    /// eigenvalues were found.
    pub goodness_of_fit: Option<[f64; 2]>,
}

/// Computes classical scaling, as R's `cmdscale`.
pub fn compute_pcoa<'a>(
    dissimilarities: impl Into<TiledDissimilarities<'a>>,
    options: PcoaOptions,
    observer: &dyn Observer,
) -> Result<Pcoa, Error> {
    let dissimilarities = &dissimilarities.into();
    let sample_count = dissimilarities.sample_count();
    check_min_samples(sample_count, 2)?;
    dissimilarities.compute_sums(observer)?;
    let solver = Solver { sample_count, observer };
    let (mut gower, constant) = solver.apply_correction(dissimilarities, options.correction)?;
    if let Some(weights) = options.weights {
        check_sample_count(sample_count, weights.len())?;
        gower = gower.with_weights(weights);
    }
    // The axes are always computed by iteration, so that `all_eigenvalues` does not change them.
    // After a correction the lowest eigenvalue is known to be zero.
    let is_lowest_known = constant > 0.0 || options.all_eigenvalues;
    let lowest_tolerance = match sample_count {
        _ if is_lowest_known => f64::INFINITY,
        // It is the slowest to converge and serves only as a warning, so four digits suffice.
        2001.. => 1e-4,
        _ => 1e-6,
    };
    let targets = EigenSolverOptions {
        leading_count: options.axis_count.max(1),
        tolerance: 1e-11,
        lowest_tolerance,
    };
    let (spectrum_ends, all) = rayon::join(
        || solver.find_extremes(&gower, targets),
        || {
            options
                .all_eigenvalues
                .then(|| DenseSolver::new(observer).compute_eigenvalues(gower.to_dense(observer)?))
                .transpose()
        },
    );
    let (spectrum_ends, all) = (spectrum_ends?, all?);
    let lowest = all.as_ref().map_or(spectrum_ends.lowest, |all| all[sample_count - 1]);
    let mut eigenvalues = all.unwrap_or_else(|| spectrum_ends.leading.values.clone());
    let tolerance = ZERO_TOLERANCE * eigenvalues[0];
    if tolerance <= 0.0 {
        return Err(Error::NoVariation(ConstantInput::Samples));
    }
    eigenvalues.iter_mut().filter(|value| value.abs() <= tolerance).for_each(|value| *value = 0.0);
    let axis_count =
        eigenvalues.iter().take(options.axis_count).take_while(|&&value| value > 0.0).count();
    let compute_fraction = |get_magnitude: fn(&f64) -> f64| {
        eigenvalues[..axis_count].iter().sum::<f64>()
            / eigenvalues.iter().map(get_magnitude).sum::<f64>()
    };
    let goodness_of_fit = options
        .all_eigenvalues
        .then(|| [compute_fraction(|x| x.abs()), compute_fraction(|x| x.max(0.0))]);
    Ok(Pcoa {
        points: gower.compute_coordinates(&spectrum_ends.leading, axis_count),
        total: gower.compute_trace(observer)?,
        min_eigenvalue: if lowest < -tolerance { lowest } else { 0.0 },
        eigenvalues,
        constant,
        goodness_of_fit,
    })
}

struct Solver<'a> {
    sample_count: usize,
    observer: &'a dyn Observer,
}

impl Solver<'_> {
    fn find_extremes(
        &self,
        gower: &Gower,
        targets: EigenSolverOptions,
    ) -> Result<ExtremeEigenpairs, Error> {
        let mut remaining = 1.0;
        compute_extreme_eigenpairs(self.sample_count, targets, |vectors| {
            // The number of steps is not known beforehand; a few dozen are usual.
            remaining *= 0.95;
            let (stage, fraction) = ("Finding eigenvalues", 1.0 - remaining);
            self.observer.progress(Progress { stage, fraction, stress: None });
            Ok::<_, Error>(gower.apply(vectors, self.observer)?)
        })
    }

    /// Finds the lowest eigenpair, if it is negative.
    fn find_negative_eigenpair(&self, gower: &Gower) -> Result<Option<ExtremeEigenpairs>, Error> {
        let targets =
            EigenSolverOptions { leading_count: 1, tolerance: 1e-3, lowest_tolerance: 1e-8 };
        let spectrum_ends = self.find_extremes(gower, targets)?;
        Ok((spectrum_ends.lowest < -1e-13 * spectrum_ends.leading.values[0])
            .then_some(spectrum_ends))
    }

    fn apply_correction<'dissimilarities>(
        &self,
        dissimilarities: &'dissimilarities TiledDissimilarities,
        correction: Correction,
    ) -> Result<(Gower<'dissimilarities>, f64), Error> {
        let uncorrected = Gower::new(dissimilarities);
        Ok(match correction {
            Correction::None => (uncorrected, 0.0),
            Correction::Lingoes => {
                let constant = self
                    .find_negative_eigenpair(&uncorrected)?
                    .map_or(0.0, |spectrum_ends| -spectrum_ends.lowest);
                (uncorrected.with_lingoes_correction(constant), constant)
            }
            Correction::Cailliez => {
                let constant = self.find_cailliez_constant(dissimilarities)?;
                (uncorrected.with_cailliez_correction(constant), constant)
            }
        })
    }

    /// Finds the smallest constant that leaves no negative eigenvalue. The form of a unit vector is
    /// quadratic in the constant, so moving to the root for the lowest eigenvector converges from
    /// below in a few steps, without Cailliez's unsymmetric eigenproblem of twice the order.
    fn find_cailliez_constant(&self, dissimilarities: &TiledDissimilarities) -> Result<f64, Error> {
        let mut constant = 0.0;
        while let Some(spectrum_ends) = self.find_negative_eigenpair(
            &Gower::new(dissimilarities).with_cailliez_correction(constant),
        )? {
            // Near the root, it mixes with the constant vector, whose eigenvalue is always zero.
            let vector = &spectrum_ends.lowest_vector
                - spectrum_ends.lowest_vector.sum() / self.sample_count as f64;
            let vector = &vector / vector.dot(&vector).sqrt();
            let compute_form = |square, linear| {
                let cell = ordinate_linalg::Quadratic { square, linear };
                let row = vector.view().insert_axis(Axis(0));
                ordinate_linalg::multiply_triangle(dissimilarities, cell, row, self.observer)
                    .map(|product| product.row(0).dot(&vector))
            };
            // The parabola is c²/2 + slope · c + intercept.
            let (intercept, slope) = (compute_form(-0.5, 0.0)?, compute_form(0.0, -1.0)?);
            let root = (slope * slope - 2.0 * intercept).sqrt() - slope;
            if root.is_nan() || root <= constant * (1.0 + 1e-13) {
                break;
            }
            constant = root;
        }
        Ok(constant)
    }
}

/// Computes the coordinates on the axes with negative eigenvalues (vegan's `negaxes`), in cubic
/// time. A squared dissimilarity is the squared distance on the real axes minus that on these.
///
/// Beyond 1,000 samples they have single precision, which is still finer than vegan's search for a
/// spatial median.
pub fn compute_imaginary_axes<'a>(
    dissimilarities: impl Into<TiledDissimilarities<'a>>,
    observer: &dyn Observer,
) -> Result<Array2<f64>, Error> {
    let dissimilarities = &dissimilarities.into();
    const MAX_DOUBLE_PRECISION_SAMPLES: usize = 1000;
    let is_single_precision = dissimilarities.sample_count() > MAX_DOUBLE_PRECISION_SAMPLES;
    let tolerance = if is_single_precision { 1e-6 } else { ZERO_TOLERANCE };
    let select_negative = |values: &[f64]| {
        values.partition_point(|&value| value >= -tolerance * values[0])..values.len()
    };
    let gower = Gower::new(dissimilarities).to_dense(observer)?;
    let eigen = if is_single_precision {
        DenseSolver::new(observer).compute_selected_eigenpairs_f32(gower, select_negative)
    } else {
        DenseSolver::new(observer).compute_selected_eigenpairs(gower, select_negative)
    }?;
    let scales =
        ndarray::aview1(&eigen.values[select_negative(&eigen.values)]).mapv(|x| (-x).sqrt());
    Ok(eigen.vectors * scales)
}
