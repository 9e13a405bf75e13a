//! A hierarchical clustering.

use ordinate_analysis::{Clustering, PreparedDataset};
use ordinate_stats::{Merge, Tree};

use super::contents::{Contents, Storable, to_names};
use super::validation::{Validity, check_condition, check_finite, check_indices, check_length};
use super::writer::Cell;
use crate::archive::ArchiveReader;
use crate::error::Result;

const CLUSTERS_FILE: &str = "clusters.csv";
const MERGES_FILE: &str = "merges.csv";
const NEWICK_FILE: &str = "tree.nwk";

impl<'d> Storable<'d> for Clustering<'d> {
    fn list_file_names() -> Vec<String> {
        to_names(&[CLUSTERS_FILE, MERGES_FILE, NEWICK_FILE, "silhouettes.csv", "groups.csv"])
    }

    fn store<'a>(&'a self, contents: &mut Contents<'a>) {
        let Self { data, tree, group_indices, silhouette_widths, statistics, warnings } = self;
        // As in R's `hclust`, samples are negative and earlier merges positive.
        let sample_count = tree.sample_count();
        let number_node = move |node: usize| match node.checked_sub(sample_count) {
            Some(merge_index) => Cell::Count(merge_index as i64 + 1),
            None => Cell::Count(-1 - node as i64),
        };
        contents
            .set_fields(statistics)
            .set_field("k", statistics.groups.len())
            .set_field("group", Self::VARIABLE)
            .add_table("silhouettes", &["groups", "mean_width"], &statistics.silhouettes)
            .add_table("groups", &["cluster", "samples", "mean_width"], &statistics.groups)
            .add_csv(MERGES_FILE, ["merge", "left", "right", "height"], move |writer| {
                (1..).zip(tree.merges()).try_for_each(|(number, merge): (usize, _)| {
                    let [left, right] = [merge.left, merge.right].map(number_node);
                    writer
                        .write_count(number)
                        .write_cell(left)
                        .write_cell(right)
                        .write_number(merge.height)
                        .end_row()
                })
            })
            .add_csv(CLUSTERS_FILE, ["sample", Self::VARIABLE, "silhouette"], move |writer| {
                let mut rows = data.ids().iter().zip(group_indices).zip(silhouette_widths);
                rows.try_for_each(|((id, &group), &width)| {
                    writer
                        .write_texts([id, &statistics.groups[group].name])
                        .write_number(width)
                        .end_row()
                })
            })
            .add_file(NEWICK_FILE, |output| output.write_all(tree.to_newick(data.ids()).as_bytes()))
            .archive
            .add_indices(
                "tree_nodes",
                tree.merges().iter().flat_map(|merge| [merge.left, merge.right]),
            )
            .add_numbers("tree_heights", tree.merges().iter().map(|merge| merge.height))
            .add_record("group_indices", group_indices)
            .add_record("silhouette_widths", silhouette_widths)
            .add_record("statistics", statistics)
            .add_record("warnings", warnings);
    }

    fn read(archive: &mut ArchiveReader, data: PreparedDataset<'d>) -> Result<Self> {
        Ok(Self {
            tree: read_tree(archive, &data)?,
            group_indices: archive.read_record("group_indices")?,
            silhouette_widths: archive.read_record("silhouette_widths")?,
            statistics: archive.read_record("statistics")?,
            warnings: archive.read_record("warnings")?,
            data,
        })
    }

    fn validate(&self) -> Validity {
        let (sample_count, group_count) = (self.data.ids().len(), self.statistics.groups.len());
        check_finite("tree_heights", self.tree.merges().iter().map(|merge| &merge.height))?;
        check_length("silhouette_widths", sample_count, self.silhouette_widths.len())?;
        check_length("group_indices", sample_count, self.group_indices.len())?;
        check_indices("group_indices", &self.group_indices, group_count)?;
        check_condition(
            group_count <= sample_count,
            "groups",
            "at most one group for each sample",
        )?;
        let has_variable = self.data.metadata().get(Self::VARIABLE).is_some();
        check_condition(has_variable, "data", "the variable that holds the groups")
    }
}

pub(crate) fn read_tree(archive: &mut ArchiveReader, data: &PreparedDataset) -> Result<Tree> {
    let merge_count = data.ids().len() - 1;
    let nodes = archive.read_indices("tree_nodes", Some(2 * merge_count))?;
    let heights = archive.read_numbers("tree_heights", merge_count)?;
    let to_merge = |(&[left, right], height): (&[u32; 2], f64)| Merge {
        left: left as usize,
        right: right as usize,
        height,
    };
    Tree::from_merges(nodes.as_chunks().0.iter().zip(heights).map(to_merge).collect())
        .ok_or_else(|| archive.report_damage("tree_nodes", "expected each node to be merged once"))
}
