//! The text and tables of each analysis.

mod bioenv;
mod cluster;
mod constrained;
mod describe;
mod diversity;
mod eigen;
mod envfit;
mod group_tests;
mod indval;
mod matrix_tests;
mod nmds;
mod permanova;
mod permutations;
mod projection;
mod scree;
mod varpart;

pub(crate) use cluster::get_linkage_title;
pub(crate) use describe::format_class_range;
pub(crate) use diversity::get_index_title;
pub(crate) use indval::is_significant_indicator;
pub use matrix_tests::describe_matrix;
pub(crate) use matrix_tests::get_coefficient_title;
pub use nmds::{describe_group_verdict, describe_postprocessing};
use ordinate_analysis::{AnalysisResult, ConstrainedMethod, Ordination, PreparedDataset};
pub use scree::describe_recommendation;

use crate::content::ReportContent;

/// Returns the findings, tables and methods sentences of `result`.
pub(crate) fn build_content(result: &AnalysisResult) -> ReportContent {
    use AnalysisResult::*;
    let mut report = ReportContent::default();
    let content = &mut report;
    match result {
        Nmds(result) => nmds::write_nmds(content, result),
        Scree(result) => scree::write_scree(content, result),
        Description(result) => describe::write_description(content, result),
        Diversity(result) => diversity::write_diversity(content, result),
        Pcoa(result) => eigen::write_pcoa(content, result),
        Pca(result) => eigen::write_pca(content, result),
        Constrained(result) => constrained::write_constrained(content, result),
        Varpart(result) => varpart::write_varpart(content, result),
        Indval(result) => indval::write_indval(content, result),
        Bioenv(result) => bioenv::write_bioenv(content, result),
        Clustering(result) => cluster::write_clustering(content, result),
        Permanova(result) => permanova::write_permanova(content, result),
        Dispersion(result) => group_tests::write_dispersion(content, result),
        Anosim(result) => group_tests::write_anosim(content, result),
        Mrpp(result) => group_tests::write_mrpp(content, result),
        Simper(result) => group_tests::write_simper(content, result),
        Mantel(result) => matrix_tests::write_mantel(content, result),
        Procrustes(result) => matrix_tests::write_procrustes(content, result),
        Envfit(result) => envfit::write_envfit(content, result),
        Projection(result) => projection::write_projection(content, result),
    }
    report
}

/// Returns the data whose preparation is reported. Procrustes analysis uses only coordinates.
pub(crate) fn find_described_data<'r, 'a>(
    result: &'r AnalysisResult<'a>,
) -> Option<&'r PreparedDataset<'a>> {
    (!matches!(result, AnalysisResult::Procrustes(_))).then(|| result.data())
}

/// Whether `result` depends on the dissimilarity index of its data.
pub(crate) fn uses_index(result: &AnalysisResult) -> bool {
    use AnalysisResult::*;
    match result {
        Description(_) | Diversity(_) | Procrustes(_) | Indval(_) => false,
        Varpart(result) => result.statistics.method == ConstrainedMethod::Dbrda,
        _ => !result
            .ordination()
            .is_some_and(|map| starts_with_axis(map, &["PC1", "RDA1", "CA1", "CCA1"])),
    }
}

/// Whether `map` is a PCA or one of its constrained forms, whose species scores are directions.
pub(crate) fn is_pca(map: &Ordination) -> bool {
    starts_with_axis(map, &["PC1", "RDA1", "dbRDA1", "MDS1"]) && map.eigenvalues.is_some()
}

fn starts_with_axis(map: &Ordination, names: &[&str]) -> bool {
    map.axes.first().is_some_and(|axis| names.contains(&axis.as_str()))
}
