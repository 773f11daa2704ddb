//! Cuts subtrees off a tree.

use super::{Model, Tree};

/// What is left of a tree once some of its nodes become leaves.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Snip {
    /// The nodes that remain, in preorder.
    pub kept: Vec<usize>,
    /// Per old node, the new position of itself or of the leaf that took it in.
    pub destinations: Vec<usize>,
}

impl Tree {
    /// Works out what remains if the nodes that `collapse` names become leaves.
    pub fn snip(&self, collapse: impl Fn(usize) -> bool) -> Snip {
        let (mut kept, mut destinations) = (Vec::new(), Vec::with_capacity(self.size()));
        while destinations.len() < self.size() {
            let node = destinations.len();
            let end = if collapse(node) { self.subtree(node).end } else { node + 1 };
            destinations.resize(end, kept.len());
            kept.push(node);
        }
        Snip { kept, destinations }
    }
}

impl Model {
    /// Makes leaves of the nodes that `collapse` names. Also gives the old position of each node.
    pub fn snip(self, collapse: impl Fn(usize) -> bool) -> (Model, Vec<usize>) {
        let kept = self.tree.snip(&collapse).kept;
        let mut wanted = kept.iter().copied().peekable();
        let nodes = self.tree.into_branches().into_iter().zip(self.nodes).enumerate();
        let nodes = nodes.filter(|(node, _)| wanted.next_if_eq(node).is_some());
        let (branches, nodes) = nodes
            .map(|(node, (branch, mut summary))| {
                if collapse(node) {
                    (summary.gain, summary.stay_risk, summary.report) = (0.0, 0.0, None);
                }
                (branch.filter(|_| !collapse(node)), summary)
            })
            .unzip();
        let tree = Tree::from_preorder(branches).expect("a snipped tree is whole");
        (Model { tree, nodes }, kept)
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::shaped;

    #[test]
    fn a_collapsed_node_takes_in_its_descendants() {
        let snip = shaped("BB.B..B..").unwrap().snip(|node| node == 1 || node == 3);
        assert_eq!(snip.kept, [0, 1, 6, 7, 8]);
        assert_eq!(snip.destinations, [0, 1, 1, 1, 1, 1, 2, 3, 4]);
    }
}
