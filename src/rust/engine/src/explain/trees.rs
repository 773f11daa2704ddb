//! One view of a single tree and of a forest.

use std::ops::Range;

use fearless_simd::Simd;

use crate::data::bitmask::{BLOCK, ones};
use crate::data::{Predictors, Row, partition};
use crate::forest::{Layout, Router, StoredTree, Vote};
use crate::runtime::{Error, Job, Result};
use crate::tree::{Side, Tree};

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

/// Consecutive rows of a table. If they are at most [`BLOCK`], a set of them is the bits of a word.
pub(super) struct Block<'a> {
    table: &'a Table<'a>,
    pub rows: Range<usize>,
    keys: Vec<u64>,
}

impl Table<'_> {
    pub fn block(&self, rows: Range<usize>) -> Result<Block<'_>> {
        let keys = self.router.as_ref().map(|router| router.keys(rows.clone(), stride(&rows)));
        Ok(Block { table: self, rows, keys: keys.transpose()?.unwrap_or_default() })
    }
}

fn stride(rows: &Range<usize>) -> usize {
    rows.len().max(BLOCK)
}

/// Some cases, each of which is a row from each of three blocks.
pub(super) type Cases = [Range<usize>; 3];

/// Per block, its rows in an order in which [`Cases`] are ranges.
pub(super) struct Lists<'a> {
    blocks: [Block<'a>; 3],
    pub rows: [Vec<Row>; 3],
    spare: Vec<Row>,
}

impl<'a> Lists<'a> {
    pub fn new(blocks: [Block<'a>; 3]) -> Self {
        let rows = blocks.each_ref().map(|block| Vec::from_iter(0..block.rows.len() as Row));
        Lists { blocks, spare: rows.concat(), rows }
    }

    pub fn all(&self) -> Cases {
        self.rows.each_ref().map(|rows| 0..rows.len())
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

    /// Those of a `set` of a block's rows that go left at an inner node, and right. Others stay.
    #[inline(always)]
    pub(super) fn sides<V: Simd>(
        &self,
        simd: V,
        (position, node): (usize, usize),
        Block { table, rows, keys }: &Block,
        set: u64,
    ) -> Result<[u64; 2]> {
        match self {
            Trees::Forest { trees, .. } => {
                let router = table.router.as_ref().expect("the table is a forest's");
                let right = router.going_right(simd, &trees[position], node, keys, set)?;
                Ok([set & !right, right])
            }
            Trees::Single { tree, .. } => {
                let branch = tree.branches()[node].as_ref().expect("it is an inner node");
                let mut sides = [0; 2];
                for bit in ones(set) {
                    let side = branch.side(table.data, (rows.start + bit) as Row);
                    side.inspect(|&side| sides[side as usize] |= 1 << bit);
                }
                Ok(sides)
            }
        }
    }

    /// Divides some cases at an inner node. They take each column from the block that `owners`
    /// names. `send` gets the parts that are not empty, each with its side unless it stays. Parts
    /// share their rows in the other lists, so the last one sent must be divided first.
    #[inline(always)]
    pub(super) fn divide(
        &self,
        (position, node): (usize, usize),
        (Lists { blocks, rows: lists, spare }, mut cases): (&mut Lists, Cases),
        owners: &[usize],
        mut send: impl FnMut(Option<Side>, Cases),
    ) -> Result<()> {
        // Takes some rows from the start of one list.
        let mut send_first = |side, cases: &mut Cases, owner: usize, count: usize| {
            let mut part = cases.clone();
            cases[owner].start += count;
            part[owner].end = cases[owner].start;
            if count > 0 {
                send(side, part);
            }
        };
        match self {
            Trees::Forest { trees, .. } => {
                let owner = owners[self.column(position, node)];
                let Block { table, rows, keys } = &blocks[owner];
                let router = table.router.as_ref().expect("the table is a forest's");
                let list = &mut lists[owner][cases[owner].clone()];
                let left = router.partition(
                    (&trees[position], node),
                    (keys, stride(rows)),
                    list,
                    spare,
                )?;
                send_first(Some(Side::Left), &mut cases, owner, left);
                send_first(Some(Side::Right), &mut cases, owner, list.len() - left);
            }
            Trees::Single { tree, .. } => {
                let branch = tree.branches()[node].as_ref().expect("it is an inner node");
                for split in std::iter::once(&branch.primary).chain(&branch.surrogates) {
                    let owner = owners[split.column];
                    let Block { table, rows, .. } = &blocks[owner];
                    let values = table.data.columns()[split.column].values;
                    for side in [Side::Left, Side::Right].map(Some) {
                        let is_other =
                            |row| split.rule.side(values.get((rows.start + row) as Row)) != side;
                        let count =
                            partition(&mut lists[owner][cases[owner].clone()], spare, is_other);
                        send_first(side, &mut cases, owner, count);
                    }
                    if cases[owner].is_empty() {
                        return Ok(());
                    }
                }
                let rest = cases[0].len();
                send_first(branch.fallback, &mut cases, 0, rest);
            }
        }
        Ok(())
    }
}
