//! The comparison of two ordinations: vegan's `procrustes` and `protest`.

use ndarray::{Array2, ArrayView2, s};
use ordinate_core::ExecutionContext;
use ordinate_linalg::Scaling;
use ordinate_stats::TestOutcome;
use serde::{Deserialize, Serialize};

use super::{PermutationOptions, TableSchema, TestContext, TestResult, TestStatistics};
use crate::resources::run_with_linalg;
use crate::{LabeledOrdination, Result, Warning};

/// The options of [`procrustes`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProcrustesOptions {
    /// Whether the second ordination is scaled. The test is always symmetric.
    pub scaling: Scaling,
    /// The design, whose variables are those of the target's data.
    pub permutations: PermutationOptions,
}

impl Default for ProcrustesOptions {
    fn default() -> Self {
        Self { scaling: Scaling::Fit, permutations: PermutationOptions::default() }
    }
}

/// The result of [`procrustes`].
#[derive(Clone, Debug)]
pub struct Procrustes<'a> {
    /// The fit and its test, with the target's data.
    pub test: TestResult<'a, ProcrustesStatistics>,
    /// The ids of the samples that both ordinations have.
    pub ids: Vec<String>,
    /// The centred target and the rotated ordination: samples × axes.
    pub points: [Array2<f64>; 2],
    /// The distance between each sample's two points.
    pub residuals: Vec<f64>,
}

/// The statistics of [`procrustes`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProcrustesStatistics {
    /// The symmetric test.
    #[serde(rename = "procrustes")]
    pub test: [ProtestRow; 1],
    /// The names of the target and of the rotated ordination.
    #[serde(rename = "compared")]
    pub names: [String; 2],
    /// Whether both were first scaled to a sum of squares of 1.
    #[serde(rename = "symmetric")]
    pub is_symmetric: bool,
    /// The residual sum of squares.
    pub sum_of_squares: f64,
    /// The root mean square residual.
    pub rmse: f64,
    /// The factor by which the second ordination was scaled.
    pub scale: f64,
    /// The rotation matrix, by rows.
    pub rotation: Vec<Vec<f64>>,
    /// The translation.
    pub translation: Vec<f64>,
}

/// The symmetric Procrustes test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProtestRow {
    /// The residual sum of squares m², from 0 to 1.
    pub m2: f64,
    /// √(1 − m²).
    pub correlation: f64,
    /// Its p value.
    #[serde(flatten)]
    pub outcome: TestOutcome,
}

impl TestStatistics for ProcrustesStatistics {
    const NAME: &'static str = "procrustes";
    const TABLES: &'static [TableSchema] =
        &[TableSchema::new("procrustes", &["m2", "correlation", "p"])];
}

/// Fits `moving` to `target` by least squares and tests their agreement. Samples are matched by id.
pub fn procrustes<'a>(
    target: &LabeledOrdination<'a>,
    moving: &LabeledOrdination,
    options: &ProcrustesOptions,
    context: &ExecutionContext,
) -> Result<Procrustes<'a>> {
    run_with_linalg(context, || {
        let mut test = TestContext::new(&target.data, &options.permutations, context)?;
        test.warnings
            .retain(|warning| !matches!(warning, Warning::DifferentDefaultTransform { .. }));
        test.require_matches(moving.data.ids(), &moving.name)?;
        let (ids, names) = (test.ids(), [target.name.clone(), moving.name.clone()]);
        let (target, moving) = (target.select_points(&ids)?, moving.select_points(&ids)?);
        let protest = test.run(|design| {
            ordinate_stats::compute_protest(
                target.view(),
                moving.view(),
                design,
                context.observer(),
            )
        })?;
        test.check_outcome("the Procrustes correlation", &protest.correlation.outcome);
        if target.ncols() != moving.ncols() {
            test.warnings
                .push(Warning::PaddedAxes { axis_counts: [target.ncols(), moving.ncols()] });
        }
        let fit = ordinate_linalg::fit_procrustes(target.view(), moving.view(), options.scaling);
        let row = ProtestRow {
            m2: protest.sum_of_squares,
            correlation: protest.correlation.statistic,
            outcome: protest.correlation.outcome,
        };
        let test = test.finish(ProcrustesStatistics {
            test: [row],
            names,
            is_symmetric: options.scaling == Scaling::Symmetric,
            sum_of_squares: fit.sum_of_squares,
            rmse: fit.rmse,
            scale: fit.scale,
            rotation: fit.rotation.rows().into_iter().map(|row| row.to_vec()).collect(),
            translation: fit.translation,
        });
        let target = normalize_target(target.view(), fit.rotated.ncols(), options.scaling);
        Ok(Procrustes { test, ids, points: [target, fit.rotated], residuals: fit.residuals })
    })
}

/// Centres, pads and scales `target` as the fit did.
fn normalize_target(target: ArrayView2<f64>, axis_count: usize, scaling: Scaling) -> Array2<f64> {
    let mut points = Array2::zeros((target.nrows(), axis_count));
    points.slice_mut(s![.., ..target.ncols()]).assign(&ordinate_linalg::centre_columns(target));
    let norm = points.fold(0.0, |sum, x| sum + x * x).sqrt();
    if scaling == Scaling::Symmetric { points / norm } else { points }
}
