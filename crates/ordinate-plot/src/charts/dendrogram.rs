//! The tree of a hierarchical clustering.

use std::collections::BTreeMap;

use ordinate_core::Variable;

use crate::draw::axis::{Axis, Ticks, format_thousands};
use crate::draw::canvas::{Canvas, Paint};
use crate::draw::legend::{Guide, Key};
use crate::draw::panel::{Aspect, Panel};
use crate::draw::path::Path;
use crate::error::Error;
use crate::figure::{Figure, Page};
use crate::geometry::{Point, compute_extent};
use crate::layout::FigureLayout;
use crate::ordination::symbols::GroupLevels;
use crate::palette::{Colour, NEAR_BLACK, SLATE};

/// A subtree narrower than this, in points, is drawn as one line.
const MIN_SUBTREE_WIDTH: f64 = 0.5;

/// One merge of two clusters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Merge {
    /// The left and right child. For n samples, i < n is a sample and n + j is merge j.
    pub children: [usize; 2],
    /// The dissimilarity at which they merge.
    pub height: f64,
}

/// A dendrogram, optionally cut into groups.
#[derive(Clone, Debug)]
pub struct Dendrogram<'a> {
    /// The n − 1 merges, in ascending order of height.
    pub merges: &'a [Merge],
    /// The sample ids, which are omitted if they do not fit along the axis.
    pub sample_ids: &'a [String],
    /// The groups into which a cut divides the samples.
    pub groups: Option<&'a Variable>,
    /// Colours that replace the default ones, by level index.
    pub palette: &'a [Option<Colour>],
    /// The title of the vertical axis.
    pub height_title: &'a str,
    /// A subtitle.
    pub note: Option<String>,
}

/// The layout of a leaf or a merge.
#[derive(Clone, Copy, Default)]
struct Node {
    top: Point,
    leaf_count: usize,
    /// The group of its leaves, if they all have the same one.
    group: Option<usize>,
}

impl Dendrogram<'_> {
    /// Draws the tree.
    pub fn draw(&self, page: &Page) -> Result<Figure, Error> {
        let order = self.compute_leaf_order();
        let groups =
            self.groups.map(|groups| GroupLevels::new(groups, self.palette)).transpose()?;
        let nodes = self.lay_out_nodes(&order, groups.as_ref());
        let cut = self.compute_cut_height(&nodes);
        let cut_line = Paint::stroke(SLATE, 0.7).with_dashes();
        let mut guides: Vec<Guide> = groups.clone().map(build_group_guide).into_iter().collect();
        guides.extend(cut.map(|_| Guide::from_keys([(Key::Line(cut_line), "Cut")])));
        let mut layout = FigureLayout::new(page, "Dendrogram", self.note.as_slice(), guides)?;

        let names = order.iter().map(|&i| self.sample_ids[i].clone()).collect();
        let top = compute_extent(self.merges.iter().map(|merge| merge.height))[1];
        let y = Axis::from_zero(self.height_title, top, Ticks::Numbers);
        let panel = layout.fit_panel(
            Axis::from_categories("Samples", names).with_padding(0.01),
            y,
            Aspect::Free,
        );
        self.draw_branches(&mut layout.canvas, &panel, &nodes, groups.as_ref());
        cut.iter().for_each(|&height| {
            layout.canvas.draw_line(panel.compute_horizontal_line(height), cut_line)
        });
        panel.draw(&mut layout.canvas);
        Ok(layout.finish(panel.frame))
    }

    fn get_merge(&self, node: usize) -> Option<&Merge> {
        self.merges.get(node.checked_sub(self.sample_ids.len())?)
    }

    fn get_root_index(&self) -> Option<usize> {
        (self.sample_ids.len() + self.merges.len()).checked_sub(1)
    }

    /// Returns the sample indices from left to right. Iterative, because the depth can reach n.
    fn compute_leaf_order(&self) -> Vec<usize> {
        let mut order = Vec::new();
        let mut stack = Vec::from_iter(self.get_root_index());
        while let Some(node) = stack.pop() {
            match self.get_merge(node) {
                Some(merge) => stack.extend(merge.children.iter().rev()),
                None => order.push(node),
            }
        }
        order
    }

    fn lay_out_nodes(&self, order: &[usize], groups: Option<&GroupLevels>) -> Vec<Node> {
        let mut nodes = vec![Node::default(); self.sample_ids.len()];
        for (position, &sample) in order.iter().enumerate() {
            let group = groups.and_then(|groups| groups.codes[sample]);
            nodes[sample] = Node { top: [position as f64, 0.0], leaf_count: 1, group };
        }
        for merge in self.merges {
            let [a, b] = merge.children.map(|child| nodes[child]);
            nodes.push(Node {
                top: [a.top[0].midpoint(b.top[0]), merge.height],
                leaf_count: a.leaf_count + b.leaf_count,
                group: a.group.filter(|_| a.group == b.group),
            });
        }
        nodes
    }

    /// Returns the midpoint of the highest merge within a group and the lowest between groups.
    fn compute_cut_height(&self, nodes: &[Node]) -> Option<f64> {
        self.groups?;
        let (within_groups, between_groups): (Vec<&Node>, _) =
            nodes.iter().partition(|node| node.group.is_some());
        let min_between_height = between_groups.iter().map(|node| node.top[1]).reduce(f64::min)?;
        Some(
            min_between_height
                .midpoint(compute_extent(within_groups.iter().map(|node| node.top[1]))[1]),
        )
    }

    fn draw_branches(
        &self,
        canvas: &mut Canvas,
        panel: &Panel,
        nodes: &[Node],
        groups: Option<&GroupLevels>,
    ) {
        let leaf_width = panel.frame.width() / self.sample_ids.len() as f64;
        let mut paths: BTreeMap<Option<usize>, Path> = BTreeMap::new();
        let mut stack = Vec::from_iter(self.get_root_index());
        while let Some(index) = stack.pop() {
            let (Node { top, leaf_count, group }, Some(merge)) =
                (nodes[index], self.get_merge(index))
            else {
                continue;
            };
            let path = paths.entry(group).or_default();
            if leaf_count as f64 * leaf_width < MIN_SUBTREE_WIDTH {
                path.add_polyline([top, [top[0], 0.0]].map(|point| panel.to_page(point)));
                continue;
            }
            let children = merge.children.map(|child| nodes[child]);
            path.add_polyline(children.map(|child| panel.to_page([child.top[0], top[1]])));
            for child in children {
                let stem = [[child.top[0], top[1]], child.top].map(|point| panel.to_page(point));
                paths.entry(child.group).or_default().add_polyline(stem);
            }
            stack.extend(merge.children);
        }
        for (group, path) in paths {
            let colour = groups
                .filter(|_| group.is_some())
                .map_or(NEAR_BLACK, |groups| groups.get_level_colour(group));
            canvas.draw_path(&path, Paint::stroke(colour, (0.4 * leaf_width).clamp(0.4, 1.1)));
        }
    }
}

fn build_group_guide(mut groups: GroupLevels) -> Guide {
    let mut sizes = vec![0; groups.levels.len()];
    groups.codes.iter().flatten().for_each(|&group| sizes[group] += 1);
    for (name, size) in groups.levels.iter_mut().zip(sizes) {
        *name += &format!(" (n = {})", format_thousands(size));
    }
    groups.build_guide(|group| Key::Line(Paint::stroke(groups.get_level_colour(group), 2.0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaf_order_and_cut_height_follow_the_merges() {
        let merges = [([0, 3], 1.0), ([2, 1], 2.0), ([5, 4], 6.0)]
            .map(|(children, height)| Merge { children, height });
        let sample_ids = ["a", "b", "c", "d"].map(String::from);
        let cut = Variable::from_labels("cut", ["x", "y", "y", "x"].map(Some), false);
        let groups = Some(&cut);
        let tree = Dendrogram {
            merges: &merges,
            sample_ids: &sample_ids,
            groups,
            palette: &[],
            height_title: "",
            note: None,
        };
        assert_eq!(tree.compute_leaf_order(), [2, 1, 0, 3]);
        assert_eq!(
            tree.compute_cut_height(&tree.lay_out_nodes(
                &tree.compute_leaf_order(),
                Some(&GroupLevels::new(&cut, &[]).unwrap())
            )),
            Some(4.0)
        );
    }
}
