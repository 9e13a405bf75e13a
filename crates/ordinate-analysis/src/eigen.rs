//! The eigenvector ordinations: R's `cmdscale` and vegan's unconstrained `rda`.

use ordinate_core::ExecutionContext;
use ordinate_stats::{Correction, PcaScaling};
use serde::{Deserialize, Serialize};

use crate::resources::run_with_linalg;
use crate::tiles::PassCount;
use crate::{
    Eigenvalues, Error, Ordination, PreparedDataset, ProblemSize, Result, SpeciesScores, Warning,
};

/// Up to this many samples, PCoA computes every eigenvalue by default.
const MAX_SAMPLES_FOR_ALL_EIGENVALUES: usize = 1000;
/// The square matrix in which every eigenvalue is computed.
const ALL_EIGENVALUES_BYTES_PER_PAIR: u64 = 16;

/// The options of [`pcoa`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PcoaOptions {
    /// The number of axes.
    pub k: usize,
    /// The correction of negative eigenvalues.
    pub correction: Correction,
    /// Whether to compute every eigenvalue above 1,000 samples too, which takes cubic time.
    pub all_eigenvalues: bool,
    /// The variable by which figures group the samples.
    pub group: Option<String>,
}

impl Default for PcoaOptions {
    fn default() -> Self {
        Self { k: 2, correction: Correction::None, all_eigenvalues: false, group: None }
    }
}

/// The options of [`pca`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PcaOptions {
    /// The number of axes.
    pub k: usize,
    /// The matrix to decompose.
    pub matrix: PcaMatrix,
    /// Which scores carry the eigenvalues.
    pub scaling: PcaScaling,
    /// The variable by which figures group the samples.
    pub group: Option<String>,
}

impl Default for PcaOptions {
    fn default() -> Self {
        Self { k: 2, matrix: PcaMatrix::Covariance, scaling: PcaScaling::default(), group: None }
    }
}

/// The matrix that PCA decomposes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PcaMatrix {
    /// The covariances of the columns.
    Covariance,
    /// Their correlations.
    Correlation,
}

/// The result of [`pcoa`] or [`pca`].
#[derive(Clone, Debug)]
pub struct EigenOrdination<'a, T> {
    /// The data.
    pub data: PreparedDataset<'a>,
    /// The scores and eigenvalues.
    pub map: Ordination,
    /// The sum of all eigenvalues.
    pub total_inertia: f64,
    /// The method's own numbers.
    pub statistics: T,
    /// What qualifies the ordination.
    pub warnings: Vec<Warning>,
}

/// The statistics of [`pcoa`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PcoaStatistics {
    /// The correction of negative eigenvalues.
    pub correction: Correction,
    /// The constant that it added.
    pub constant: f64,
    /// The lowest eigenvalue.
    #[serde(rename = "lowest_eigenvalue")]
    pub min_eigenvalue: f64,
    /// The axes' share of the absolute and of the positive eigenvalues, if all were computed.
    pub goodness_of_fit: Option<[f64; 2]>,
}

/// The statistics of [`pca`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PcaStatistics {
    /// The matrix that was decomposed.
    pub matrix: PcaMatrix,
    /// Which scores carry the eigenvalues.
    pub scaling: PcaScaling,
    /// The factor by which unit eigenvectors are multiplied.
    pub constant: f64,
}

/// Computes principal coordinates, also called classical or metric scaling.
pub fn pcoa<'a>(
    data: &PreparedDataset<'a>,
    options: &PcoaOptions,
    context: &ExecutionContext,
) -> Result<EigenOrdination<'a, PcoaStatistics>> {
    let PcoaOptions { k, correction, all_eigenvalues, .. } = *options;
    let group = validate(data, k, &options.group)?;
    let sample_count = data.ids().len();
    let all_eigenvalues = all_eigenvalues || sample_count <= MAX_SAMPLES_FOR_ALL_EIGENVALUES;
    // The iteration holds a few arrays of up to 40 vectors for each axis.
    let iteration_bytes = (96 * sample_count.min(k.saturating_mul(40)) / sample_count) as u64;
    let extra_bytes = iteration_bytes + u64::from(all_eigenvalues) * ALL_EIGENVALUES_BYTES_PER_PAIR;
    run_with_linalg(context, || {
        ProblemSize::check_pair_memory(sample_count, "PCoA", extra_bytes, context)?;
        let indices = Vec::from_iter(0..sample_count);
        let tiles = data.create_tiles(&indices, "PCoA", PassCount::Many, context)?;
        let options = ordinate_stats::PcoaOptions {
            axis_count: k,
            correction,
            all_eigenvalues,
            weights: None,
        };
        let ordinate_stats::Pcoa {
            points,
            eigenvalues,
            total,
            constant,
            min_eigenvalue,
            goodness_of_fit,
        } = ordinate_stats::compute_pcoa(&tiles, options, context.observer())?;
        drop(tiles);
        let mut map = Ordination { group, ..Ordination::new("PCoA", points) };
        if let Some(table) = data.table().filter(|table| table.values().iter().all(|&x| x >= 0.0)) {
            map.add_weighted_averages(table, true);
        }
        let ratio = -min_eigenvalue / eigenvalues[0];
        let statistics = PcoaStatistics { correction, constant, min_eigenvalue, goodness_of_fit };
        let mut result = EigenOrdination::new(data, map, k, eigenvalues, total, statistics);
        if min_eigenvalue < 0.0 {
            result.warnings.push(Warning::NegativeEigenvalues { min_eigenvalue, ratio });
        }
        Ok(result)
    })
}

/// Computes the principal components of the transformed table.
pub fn pca<'a>(
    data: &PreparedDataset<'a>,
    options: &PcaOptions,
    context: &ExecutionContext,
) -> Result<EigenOrdination<'a, PcaStatistics>> {
    let PcaOptions { k, matrix, scaling, .. } = *options;
    let (group, table) = (validate(data, k, &options.group)?, data.require_table("PCA")?);
    if let Some(index) = table.rows().position(|row| row.values.iter().any(|x| x.is_nan())) {
        return Err(Error::IncompleteSample {
            operation: "PCA",
            sample: data.ids()[index].clone(),
        });
    }
    let (row_count, column_count) = (table.sample_count(), table.taxa().len());
    let bytes = 8 * row_count * column_count + 24 * row_count.min(column_count).pow(2);
    run_with_linalg(context, || {
        ProblemSize::Cells(row_count, column_count).check_memory("PCA", bytes as u64, context)?;
        let pca = ordinate_stats::compute_pca(
            table,
            k,
            matrix == PcaMatrix::Correlation,
            context.observer(),
        )?;
        let (sites, points) = pca.compute_scores(scaling);
        let species = Some(SpeciesScores { names: table.taxa().to_vec(), points });
        let map = Ordination { species, group, ..Ordination::new("PC", sites) };
        let statistics = PcaStatistics { matrix, scaling, constant: pca.constant };
        Ok(EigenOrdination::new(data, map, k, pca.eigenvalues, pca.total, statistics))
    })
}

/// Checks `k`, and returns the exact name of the variable `group`.
fn validate(data: &PreparedDataset, k: usize, group: &Option<String>) -> Result<Option<String>> {
    if k == 0 {
        return Err(Error::invalid_parameter("k", k, "at least 1"));
    }
    group.as_ref().map(|name| Ok(data.variable(name)?.name.clone())).transpose()
}

impl<'a, T> EigenOrdination<'a, T> {
    fn new(
        data: &PreparedDataset<'a>,
        mut map: Ordination,
        requested_count: usize,
        values: Vec<f64>,
        total_inertia: f64,
        statistics: T,
    ) -> Self {
        let proportions = values.iter().map(|value| value / total_inertia).collect();
        map.eigenvalues = Some(Eigenvalues { values, proportions });
        let axis_count = map.axes.len();
        let warning = (axis_count < requested_count)
            .then_some(Warning::FewerAxes { requested_count, axis_count });
        Self {
            data: data.clone(),
            map,
            total_inertia,
            statistics,
            warnings: Vec::from_iter(warning),
        }
    }
}
