//! One view of a single tree and of a forest.

use std::ops::Range;

use fearless_simd::Simd;

use crate::data::bitmask::{BLOCK, ones};
use crate::data::{Predictors, Row};
use crate::forest::{Layout, Router, StoredTree, Vote};
use crate::runtime::{Error, Job, Result};
use crate::tree::{Side, Tree};

/// The doubles in a vector.
pub(super) const LANES: usize = 8;

/// Trees whose mean is a prediction. That has one *output*, or one for each class.
#[derive(Debug, Clone, Copy)]
pub enum Trees<'a> {
    /// One tree, which splits the columns of the data.
    Single {
        /// Its structure.
        tree: &'a Tree,
        /// Per node, its training weight.
        weights: &'a [f64],
        /// The outputs of one node after another.
        values: &'a [f64],
    },
    /// A forest.
    Forest {
        /// Its trees.
        trees: &'a [StoredTree<'a>],
        /// Where their columns are in the data.
        layout: Layout<'a>,
    },
}

/// Data, tied to some trees.
pub(super) struct Table<'a> {
    data: &'a Predictors<'a>,
    /// For a forest.
    router: Option<Router<'a>>,
}

/// At most [`BLOCK`] consecutive rows of a table. A set of them is the bits of a word.
pub(super) struct Block<'a> {
    table: &'a Table<'a>,
    pub rows: Range<usize>,
    keys: Vec<u64>,
}

impl Table<'_> {
    pub fn rows(&self) -> usize {
        self.data.rows()
    }

    pub fn block(&self, rows: Range<usize>) -> Result<Block<'_>> {
        let keys = self.router.as_ref().map(|router| router.keys(rows.clone(), BLOCK));
        Ok(Block { table: self, rows, keys: keys.transpose()?.unwrap_or_default() })
    }
}

impl Block<'_> {
    pub fn all(&self) -> u64 {
        u64::MAX >> (BLOCK - self.rows.len())
    }
}

/// Cuts a range into pieces of some length, and a last one that may be shorter.
pub(super) fn pieces(
    all: Range<usize>,
    length: usize,
) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
    all.clone().step_by(length).map(move |start| start..all.end.min(start + length))
}

impl<'a> Trees<'a> {
    /// The number of trees.
    pub fn count(&self) -> usize {
        match self {
            Trees::Single { .. } => 1,
            Trees::Forest { trees, .. } => trees.len(),
        }
    }

    /// The number of outputs.
    pub fn outputs(&self) -> usize {
        match self {
            Trees::Single { tree, values, .. } => values.len() / tree.size(),
            Trees::Forest { layout, .. } => layout.vote.map_or(1, Vote::classes),
        }
    }

    /// The number of nodes in all the trees.
    pub fn nodes(&self) -> usize {
        (0..self.count()).map(|position| self.size(position)).sum()
    }

    pub(super) fn size(&self, position: usize) -> usize {
        match self {
            Trees::Single { tree, .. } => tree.size(),
            Trees::Forest { trees, .. } => trees[position].size(),
        }
    }

    /// Checks all that the methods below rely on.
    pub(super) fn check(&self, job: &Job) -> Result<()> {
        let is_sound = match self {
            Trees::Single { tree, weights, values } => {
                weights.len() == tree.size()
                    && values.len().is_multiple_of(tree.size())
                    && weights.iter().all(|&weight| weight >= 0.0 && weight.is_finite())
                    && values.iter().all(|value| value.is_finite())
            }
            Trees::Forest { trees, layout } => {
                let is_given = |&column: &i32| {
                    let position = layout.positions.get(column.unsigned_abs() as usize - 1);
                    position.is_some_and(Option::is_some)
                };
                let suit = job.map(trees.iter(), |tree| {
                    tree.check(layout)?;
                    Ok(tree.columns.iter().filter(|&&column| column != 0).all(is_given))
                })?;
                !suit.contains(&false)
            }
        };
        (is_sound && self.count() > 0 && self.outputs() > 0)
            .ok_or_else(|| Error::Damaged("a node has no valid variable, weight or value".into()))
    }

    pub(super) fn table(&self, data: &'a Predictors<'a>, job: &Job) -> Result<Table<'a>> {
        let router = match *self {
            Trees::Single { .. } => None,
            Trees::Forest { layout, .. } => Some(Router::new(layout, data, job)?),
        };
        Ok(Table { data, router })
    }

    /// Per node of a tree, its training weight.
    pub(super) fn weights(&self, position: usize) -> Result<Vec<f64>> {
        match self {
            Trees::Single { weights, .. } => Ok(weights.to_vec()),
            Trees::Forest { trees, .. } => trees[position]
                .node_means()
                .map(|nodes| nodes.into_iter().map(|(draws, _)| draws).collect())
                .ok_or_else(|| Error::Damaged("a leaf has no draws".into())),
        }
    }

    #[inline(always)]
    pub(super) fn children(&self, position: usize, node: usize) -> Option<[usize; 2]> {
        match self {
            Trees::Single { tree, .. } => tree.children(node),
            Trees::Forest { trees, .. } => trees[position].children(node),
        }
    }

    /// The position in the data of an inner node's primary column.
    #[inline(always)]
    pub(super) fn column(&self, position: usize, node: usize) -> usize {
        let column = match self {
            Trees::Single { tree, .. } => tree.branches()[node].as_ref().map(|b| b.primary.column),
            Trees::Forest { trees, layout } => {
                layout.positions[trees[position].columns[node].unsigned_abs() as usize - 1]
            }
        };
        column.expect("it is a checked inner node")
    }

    /// Whether a row can end at this inner node.
    pub(super) fn may_keep_rows(&self, node: usize) -> bool {
        matches!(self, Trees::Single { tree, .. }
            if tree.branches()[node].as_ref().is_some_and(|branch| branch.fallback.is_none()))
    }

    /// Lists the outputs of a node at which rows end, with their values. Zeros may be left out.
    #[inline(always)]
    pub(super) fn values(
        &self,
        position: usize,
        node: usize,
        list: &mut Vec<(usize, f64)>,
    ) -> Result<()> {
        list.clear();
        match self {
            Trees::Single { values, .. } => {
                let own = &values[node * self.outputs()..][..self.outputs()];
                list.extend(own.iter().copied().enumerate().filter(|v| v.1 != 0.0));
            }
            Trees::Forest { trees, layout: Layout { vote: Some(vote), .. } } => {
                let add = |class, share| list.push((class, share));
                trees[position].class_shares(node, vote.classes(), add)?;
            }
            Trees::Forest { trees, .. } => list.push((0, trees[position].values[node])),
        }
        Ok(())
    }

    /// Divides some cases at an inner node. A case is a row from each of `sets`, and takes each
    /// column from the block that `owner` names. `send` gets the parts, none of which is empty,
    /// each with its side unless it stays.
    #[inline(always)]
    pub(super) fn divide<V: Simd, const N: usize>(
        &self,
        simd: V,
        (position, node): (usize, usize),
        (blocks, mut sets): ([&Block; N], [u64; N]),
        owner: impl Fn(usize) -> usize,
        mut send: impl FnMut(Option<Side>, [u64; N]),
    ) -> Result<()> {
        let mut send_part = |side, sets: [u64; N], owner: usize, part: u64| {
            if part != 0 {
                send(side, std::array::from_fn(|i| if i == owner { part } else { sets[i] }));
            }
        };
        match self {
            Trees::Forest { trees, .. } => {
                let owner = owner(self.column(position, node));
                let (Block { table, keys, .. }, set) = (blocks[owner], sets[owner]);
                let router = table.router.as_ref().expect("the table is a forest's");
                let right = router.going_right(simd, &trees[position], node, keys, set)?;
                send_part(Some(Side::Right), sets, owner, right);
                send_part(Some(Side::Left), sets, owner, set & !right);
            }
            Trees::Single { tree, .. } => {
                let branch = tree.branches()[node].as_ref().expect("it is an inner node");
                for split in std::iter::once(&branch.primary).chain(&branch.surrogates) {
                    let owner = owner(split.column);
                    let Block { table, rows, .. } = blocks[owner];
                    let (values, mut left, mut right) =
                        (table.data.columns()[split.column].values, 0, 0);
                    for bit in ones(sets[owner]) {
                        let side = split.rule.side(values.get((rows.start + bit) as Row));
                        left |= u64::from(side == Some(Side::Left)) << bit;
                        right |= u64::from(side == Some(Side::Right)) << bit;
                    }
                    send_part(Some(Side::Right), sets, owner, right);
                    send_part(Some(Side::Left), sets, owner, left);
                    sets[owner] &= !(left | right);
                    if sets[owner] == 0 {
                        return Ok(());
                    }
                }
                send_part(branch.fallback, sets, 0, sets[0]);
            }
        }
        Ok(())
    }
}
