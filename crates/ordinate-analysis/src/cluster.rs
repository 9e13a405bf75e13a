//! Hierarchical clustering: R's `hclust` and `cutree`.

use ordinate_core::{ExecutionContext, Metadata, Variable};
use ordinate_stats::{Groups, Linkage, Tree};
use serde::{Deserialize, Serialize};

use crate::significance::to_optional;
use crate::{Error, PreparedDataset, Result, Warning};

/// The options of [`cluster`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ClusterOptions {
    /// The dissimilarity of two clusters.
    pub linkage: Linkage,
    /// Where to cut the tree.
    pub cut: TreeCut,
}

impl ClusterOptions {
    /// Checks what can be checked without the data.
    pub fn validate(&self) -> Result<()> {
        match self.cut {
            TreeCut::BestSilhouette(count) if !(2..=200).contains(&count) => {
                Err(Error::invalid_parameter("max_groups", count, "2 to 200"))
            }
            TreeCut::Height(height) if !(height > 0.0 && height.is_finite()) => {
                Err(Error::invalid_parameter("height", height, "a finite number above 0"))
            }
            _ => Ok(()),
        }
    }
}

/// Where a tree is cut into groups.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TreeCut {
    /// Into the number of groups, from 2 to this, with the largest mean silhouette width.
    BestSilhouette(usize),
    /// Into this many groups.
    GroupCount(usize),
    /// At this height.
    Height(f64),
}

impl TreeCut {
    /// The most groups whose silhouettes are compared by default.
    pub const DEFAULT_MAX_GROUPS: usize = 10;
}

impl Default for TreeCut {
    fn default() -> Self {
        Self::BestSilhouette(Self::DEFAULT_MAX_GROUPS)
    }
}

/// The result of [`cluster`].
#[derive(Clone, Debug)]
pub struct Clustering<'a> {
    /// The data, with the groups as the variable [`Clustering::VARIABLE`].
    pub data: PreparedDataset<'a>,
    /// The tree.
    pub tree: Tree,
    /// Each sample's index into `statistics.groups`.
    pub group_indices: Vec<usize>,
    /// Each sample's silhouette width; NaN where it is undefined.
    pub silhouette_widths: Vec<f64>,
    /// The quality of the tree and of its cuts.
    pub statistics: ClusterStatistics,
    /// What qualifies the result.
    pub warnings: Vec<Warning>,
}

impl Clustering<'_> {
    /// The name of the variable that holds the groups.
    pub const VARIABLE: &'static str = "cluster";
}

/// The statistics of [`cluster`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClusterStatistics {
    /// The dissimilarity of two clusters.
    pub linkage: Linkage,
    /// The correlation of the dissimilarities with the merge heights, if those vary.
    pub cophenetic_correlation: Option<f64>,
    /// The cuts that were compared.
    pub silhouettes: Vec<CutSilhouette>,
    /// Whether the cut was chosen by its mean silhouette width.
    #[serde(default)]
    pub is_best_cut: bool,
    /// The groups, in order of first appearance.
    pub groups: Vec<ClusterGroup>,
}

/// The quality of one cut.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CutSilhouette {
    /// The number of groups.
    #[serde(rename = "groups")]
    pub group_count: usize,
    /// The mean silhouette width.
    pub mean_width: Option<f64>,
}

/// One group of a cut.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClusterGroup {
    /// Its name, such as `C1`.
    #[serde(rename = "cluster")]
    pub name: String,
    /// Its number of samples.
    #[serde(rename = "samples")]
    pub sample_count: usize,
    /// Their mean silhouette width.
    pub mean_width: Option<f64>,
}

/// Clusters the samples and cuts the tree into groups.
pub fn cluster<'a>(
    data: &PreparedDataset<'a>,
    options: &ClusterOptions,
    context: &ExecutionContext,
) -> Result<Clustering<'a>> {
    let (sample_count, observer) = (data.ids().len(), context.observer());
    options.validate()?;
    if let TreeCut::GroupCount(count) = options.cut
        && !(1..=sample_count).contains(&count)
    {
        return Err(Error::invalid_parameter("k", count, format!("1 to {sample_count} groups")));
    }
    context.install(|| {
        let triangle =
            data.select_triangle(&Vec::from_iter(0..sample_count), "clustering", 8, context)?;
        let tree = Tree::new(&triangle, options.linkage, observer)?;
        tracing::debug!("built the tree");
        let (max_groups, requested_count) = match options.cut {
            TreeCut::BestSilhouette(max_groups) => (max_groups, None),
            TreeCut::GroupCount(count) => (TreeCut::DEFAULT_MAX_GROUPS, Some(count)),
            TreeCut::Height(height) => {
                let higher_count =
                    tree.merges().iter().filter(|merge| merge.height > height).count();
                (TreeCut::DEFAULT_MAX_GROUPS, Some(1 + higher_count))
            }
        };
        let mut counts = Vec::from_iter(2..=max_groups.min(sample_count - 1));
        counts.extend(requested_count.filter(|count| !counts.contains(count)));
        let (cophenetic_correlation, cuts) = rayon::join(
            || ordinate_stats::compute_cophenetic_correlation(&triangle, &tree, observer),
            || ordinate_stats::compute_silhouettes(&triangle, &tree, &counts, observer),
        );
        let (cophenetic_correlation, cuts) = (cophenetic_correlation?, cuts?);
        // Of equally good cuts, the one with the fewest groups.
        let best_cut = cuts.iter().rev().max_by(|a, b| a.mean.total_cmp(&b.mean));
        let group_count = requested_count.or(best_cut.map(|cut| cut.group_count)).unwrap_or(1);
        let group_indices = tree.cut_into_groups(group_count);
        let silhouette_widths = (cuts.iter().find(|cut| cut.group_count == group_count))
            .map_or(vec![f64::NAN; sample_count], |cut| cut.widths.clone());
        let statistics = ClusterStatistics {
            linkage: options.linkage,
            cophenetic_correlation,
            silhouettes: Vec::from_iter(cuts.iter().map(|cut| CutSilhouette {
                group_count: cut.group_count,
                mean_width: to_optional(cut.mean),
            })),
            is_best_cut: requested_count.is_none(),
            groups: summarize_groups(&Groups::new(&group_indices), &silhouette_widths),
        };

        let name = Clustering::VARIABLE;
        let replaced =
            data.metadata().get(name).map(|_| Warning::ReplacedVariable { name: name.into() });
        let labels = group_indices.iter().map(|&index| Some(&statistics.groups[index].name));
        let mut data = data.clone();
        data.add_variables(Metadata::from_iter([Variable::from_labels(name, labels, false)]))?;
        let warnings = Vec::from_iter(replaced);
        Ok(Clustering { data, tree, group_indices, silhouette_widths, statistics, warnings })
    })
}

fn summarize_groups(groups: &Groups, widths: &[f64]) -> Vec<ClusterGroup> {
    // The letter makes the names a factor, and the leading zeros make them sort in order.
    let digit_count = groups.group_count().to_string().len();
    let rows = (1..).zip(groups.sizes()).zip(groups.compute_means(|index| widths[index]));
    rows.map(|((number, &sample_count), mean_width): ((usize, _), _)| ClusterGroup {
        name: format!("C{number:0digit_count$}"),
        sample_count,
        mean_width: to_optional(mean_width),
    })
    .collect()
}
