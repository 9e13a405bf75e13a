//! Identification of the samples that cause a degenerate solution.

use ndarray::ArrayView2;
use ordinate_core::{Cancelled, Observer};
use ordinate_optim::check_cancelled;

use crate::geometry::{compute_diameter, compute_distance};
use crate::policy::SearchPolicy;
use crate::problem::Problem;
use crate::solution::DegeneracyDiagnosis;

/// Diagnoses `degenerate_points`, a configuration of a prefix of the samples, which is empty if the
/// dissimilarities alone show the cause. `stress` and `bound_ratio` are those of the returned solution.
pub(crate) fn diagnose_degeneracy(
    problem: &Problem,
    degenerate_points: ArrayView2<f64>,
    stress: f64,
    bound_ratio: Option<f64>,
) -> Result<DegeneracyDiagnosis, Cancelled> {
    let n = problem.sample_count();
    let max_outlier_count = (degenerate_points.nrows() / SearchPolicy::OUTLIER_CLUSTER_DIVISOR)
        .max(SearchPolicy::OUTLIER_CLUSTER_SIZE);
    let (mut clusters, small_clusters): (Vec<_>, Vec<_>) =
        find_coincident_clusters(degenerate_points, problem.abort_signal)?
            .into_iter()
            .partition(|cluster| cluster.len() > max_outlier_count);
    let mut outliers = small_clusters.concat();
    let mut components = Vec::new();
    if let Some(graph) = problem.get_overlap_graph()? {
        outliers.extend(graph.find_diverging(stress, problem.input_count()));
        outliers.sort_by_key(|&i| (graph.degrees[i] as u32, problem.order.input_indices[i]));
        outliers.dedup();
        components = graph.components.clone();
    }
    if let [_, minor_components @ ..] = components.as_slice()
        && !minor_components.is_empty()
    {
        let mut is_disconnected = vec![false; n];
        minor_components.iter().flatten().for_each(|&i| is_disconnected[i] = true);
        outliers.retain(|&i| !is_disconnected[i]);
    } else {
        components.clear();
    }
    if clusters.len() < 2 || !components.is_empty() {
        clusters.clear();
    }
    Ok(DegeneracyDiagnosis {
        bound_ratio,
        components: problem.order.expand_and_sort_groups(&components),
        outliers: problem
            .order
            .expand_groups(&Vec::from_iter(outliers.iter().map(|&i| vec![i])))
            .concat(),
        clusters: problem.order.expand_and_sort_groups(&clusters),
    })
}

/// Groups the nearly coincident samples by leader clustering.
fn find_coincident_clusters(
    points: ArrayView2<f64>,
    observer: &dyn Observer,
) -> Result<Vec<Vec<usize>>, Cancelled> {
    let radius = compute_diameter(points, observer)? / SearchPolicy::CLUSTER_RADIUS_DIVISOR;
    let mut clusters: Vec<Vec<usize>> = Vec::new();
    for (i, point) in points.rows().into_iter().enumerate() {
        check_cancelled(observer)?;
        match clusters
            .iter_mut()
            .find(|cluster| compute_distance(points.row(cluster[0]), point) < radius)
        {
            Some(cluster) => cluster.push(i),
            None => clusters.push(vec![i]),
        }
    }
    Ok(clusters)
}
