//! Rooting at the midpoint of the longest path between two tips.

use crate::tree::{Node, Tree};

impl Tree {
    /// Returns the tree rooted at the midpoint of its longest path between two tips.
    pub fn root_at_midpoint(&self) -> Self {
        let Some((below, distance)) = self.find_midpoint() else {
            return Self::from_rooted_nodes(self.nodes.clone());
        };
        let mut children = vec![Vec::new(); self.nodes.len()];
        (1..self.nodes.len()).for_each(|index| children[self.nodes[index].parent].push(index));
        let Node { parent: above, length, .. } = self.nodes[below];
        let mut nodes = vec![Node::default()];
        // Each entry is a node, the neighbour that leads to the new root, its new parent and length.
        let mut stack = vec![(above, below, 0, length - distance), (below, above, 0, distance)];
        while let Some((index, previous, parent, length)) = stack.pop() {
            let (node, new_index) = (&self.nodes[index], nodes.len());
            let upward = (index != 0).then_some((node.parent, node.length));
            let downward = children[index].iter().rev().map(|&i| (i, self.nodes[i].length));
            let neighbours = upward.into_iter().chain(downward).filter(|&(i, _)| i != previous);
            stack.extend(neighbours.map(|(next, length)| (next, index, new_index, length)));
            // An old root with one child becomes a tip without a name.
            let is_tip = stack.last().is_none_or(|entry| entry.2 != new_index);
            nodes.push(Node {
                parent,
                length,
                label: is_tip.then(|| node.label.clone().unwrap_or_default()),
            });
        }
        Self::from_rooted_nodes(nodes)
    }

    /// Returns the node below the midpoint and its distance from it; `None` if there is one tip.
    fn find_midpoint(&self) -> Option<(usize, f64)> {
        // The farthest tip below each node, with its distance.
        let get_own_tip = |(index, node): (usize, &Node)| node.label.as_ref().map(|_| (0.0, index));
        let mut farthest = Vec::from_iter(self.nodes.iter().enumerate().map(get_own_tip));
        let mut longest: Option<(f64, usize)> = None;
        for (index, node) in self.nodes.iter().enumerate().skip(1).rev() {
            let (height, tip) = farthest[index]?;
            let mut deeper = (height + node.length, tip);
            if let Some(sibling) = farthest[node.parent] {
                let path_length = deeper.0 + sibling.0;
                deeper = if sibling.0 > deeper.0 { sibling } else { deeper };
                if longest.is_none_or(|(length, _)| path_length > length) {
                    longest = Some((path_length, deeper.1));
                }
            }
            farthest[node.parent] = Some(deeper);
        }
        // The midpoint lies between the deeper end of the path and the common ancestor.
        let (path_length, mut index) = longest?;
        let mut remaining = path_length / 2.0;
        while remaining > self.nodes[index].length && self.nodes[index].parent != 0 {
            (remaining, index) = (remaining - self.nodes[index].length, self.nodes[index].parent);
        }
        Some((index, remaining.min(self.nodes[index].length)))
    }
}
