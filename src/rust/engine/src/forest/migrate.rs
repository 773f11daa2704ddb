//! Reads the trees of stored format 1.

use super::NewTree;
use super::stored::{damaged, level_set, links_in_preorder, not_a_tree};
use crate::runtime::Result;

/// A tree of format 1, in preorder. It has no links, and its leaves know neither their draws nor
/// the shares of their classes.
#[derive(Debug, Clone, Copy)]
pub struct FormatOneTree<'a> {
    /// As now. The sign also gives the side of the levels that a node did not hold.
    pub columns: &'a [i32],
    /// As now, but for a split on a factor: the count of its entries in `levels`.
    pub values: &'a [f64],
    /// For each such split in turn, the codes that it held, negated if they go right.
    pub levels: &'a [i32],
    /// Per leaf of a regression tree, one of its rows.
    pub examples: &'a [i32],
}

impl FormatOneTree<'_> {
    /// The tree that sends every row the same way. `levels` is that of a [`super::Layout`].
    pub fn migrate(mut self, levels: &[Option<u32>]) -> Result<NewTree> {
        let mut tree = NewTree {
            columns: self.columns.to_vec(),
            values: self.values.to_vec(),
            links: links_in_preorder(self.columns)?,
            draws: vec![0; self.columns.len().div_ceil(2)],
            ..NewTree::default()
        };
        tree.stored().check_lengths()?;
        let mut examples = self.examples.iter();
        for (node, &column) in self.columns.iter().enumerate() {
            if column == 0 {
                tree.links[node] = examples.next().copied().unwrap_or(0);
            } else if let Some(&Some(count)) = levels.get(column.unsigned_abs() as usize - 1) {
                let is_level = |code: &i32| (1..=count).contains(&code.unsigned_abs());
                let held = self.levels.split_off(..self.values[node] as usize);
                let held = held.filter(|held| held.iter().all(is_level));
                let held = held.ok_or_else(|| damaged("a split has levels that are not there"))?;
                let apart = held.iter().filter(|code| code.signum() != column.signum());
                let apart = Vec::from_iter(apart.map(|code| code.unsigned_abs()));
                tree.values[node] = level_set(&apart, column < 0, count, &mut tree.pool);
            }
        }
        self.levels.is_empty().then_some(tree).ok_or_else(not_a_tree)
    }
}
