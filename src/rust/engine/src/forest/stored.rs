//! The form in which a forest's trees are saved, sent between machines and walked.
//! `docs/forests.md` describes it. Users can edit a fit, so nothing in it is trusted.

use super::Vote;
use crate::data::Predictors;
use crate::runtime::{Error, Result};

/// A set of a factor's levels is stored as the bits of a double, if it has no more than these.
pub(super) const MASK_LEVELS: u32 = f64::MANTISSA_DIGITS;

/// A tree's nodes in preorder, so that a left child follows its parent. Everything counts from 1.
#[derive(Debug, Clone, Copy)]
pub struct StoredTree<'a> {
    /// Per node, the column that it splits, negated if missing values go right; 0 at a leaf.
    pub columns: &'a [i32],
    /// Per node: the highest number that goes left; the bits of the levels that go left; the place
    /// in `pool` of the levels that go left, or, negated, right; or a leaf's prediction.
    pub values: &'a [f64],
    /// Per node, the distance to its right child. At a leaf: one of its rows, for regression; the
    /// place in `pool` of its classes and their draws, unless it is pure; or the place of its rows,
    /// for survival.
    pub links: &'a [i32],
    /// Per leaf, the draws that it holds, or 0 if that is not known.
    pub draws: &'a [i32],
    /// Lists, each of which starts with its length.
    pub pool: &'a [i32],
}

/// The vectors of a new [`StoredTree`].
#[derive(Debug, Clone, Default, PartialEq)]
#[allow(missing_docs)]
pub struct NewTree {
    pub columns: Vec<i32>,
    pub values: Vec<f64>,
    pub links: Vec<i32>,
    pub draws: Vec<i32>,
    pub pool: Vec<i32>,
    /// The columns that it splits, ascending, and the sums of their splits' gains.
    pub used: Vec<i32>,
    pub gains: Vec<f64>,
}

impl NewTree {
    /// Borrows it.
    pub fn stored(&self) -> StoredTree<'_> {
        let NewTree { columns, values, links, draws, pool, .. } = self;
        StoredTree { columns, values, links, draws, pool }
    }

    /// The memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        let integers = 2 * self.columns.len() + self.draws.len() + self.pool.len();
        size_of::<Self>() + integers * size_of::<i32>() + size_of_val(&*self.values)
    }
}

/// Adds a list to a pool, and gives its place.
pub(super) fn push_list(pool: &mut Vec<i32>, entries: impl IntoIterator<Item = i32>) -> i32 {
    let start = pool.len();
    pool.push(0);
    pool.extend(entries);
    pool[start] = (pool.len() - start - 1) as i32;
    start as i32 + 1
}

/// The `value` of a split that sends `codes`, which ascend, one way and all other levels the other.
pub(super) fn level_set(codes: &[u32], go_left: bool, levels: u32, pool: &mut Vec<i32>) -> f64 {
    if levels <= MASK_LEVELS {
        let listed = codes.iter().fold(0, |bits, code| bits | 1_u64 << (code - 1));
        return (if go_left { listed } else { !listed & ((1 << levels) - 1) }) as f64;
    }
    let place = push_list(pool, codes.iter().map(|&code| code as i32));
    f64::from(if go_left { place } else { -place })
}

/// What a forest's trees have in common, and where their columns are in some data.
#[derive(Debug, Clone, Copy)]
pub struct Layout<'a> {
    /// Per training column, its number of levels if it is split into sets of them.
    pub levels: &'a [Option<u32>],
    /// Per training column, its position in the data, unless they leave it out.
    pub positions: &'a [Option<usize>],
    /// How a class is chosen, if the forest predicts one.
    pub vote: Option<&'a Vote>,
}

#[cold]
pub(super) fn damaged(what: &str) -> Error {
    Error::Damaged(what.to_owned())
}

impl Layout<'_> {
    pub(super) fn check(&self, data: &Predictors) -> Result<()> {
        let suits = |(position, levels): (&Option<usize>, &Option<u32>)| {
            position.is_none_or(|position| {
                data.columns().get(position).is_some_and(|column| column.scale.levels() == *levels)
            })
        };
        let matches = self.positions.len() == self.levels.len()
            && self.positions.iter().zip(self.levels).all(suits);
        matches.ok_or_else(|| damaged("the trees do not suit their variables"))
    }

    /// Whether a leaf could predict this, or a response be it.
    #[inline]
    pub(super) fn admits(&self, value: f64) -> bool {
        match self.vote {
            Some(vote) => (value == f64::from(value as u32)) & (class(value) < vote.classes()),
            None => value.is_finite(),
        }
    }
}

/// The position of the class whose code this is.
#[inline]
pub(super) fn class(code: f64) -> usize {
    (code as u32 as usize).wrapping_sub(1)
}

impl<'a> StoredTree<'a> {
    /// The number of nodes.
    pub fn size(&self) -> usize {
        self.columns.len()
    }

    pub(super) fn check_lengths(&self) -> Result<()> {
        let size = self.size();
        let agree = self.values.len() == size
            && self.links.len() == size
            && 2 * self.draws.len() == size + 1;
        agree.ok_or_else(not_a_tree)
    }

    /// Checks that the nodes make exactly one whole tree. Routing does not need that: it is enough
    /// that each step leads forward.
    fn check_shape(&self) -> Result<()> {
        self.check_lengths()?;
        let has_links = links_in_preorder(self.columns)?.into_iter().zip(self.links);
        let mut inner = has_links.filter(|&(expected, _)| expected > 0);
        inner.all(|(expected, &link)| expected == link).ok_or_else(not_a_tree)
    }

    /// Checks every node, for those who read the whole tree. The positions in `layout` are not used.
    pub fn check(&self, layout: &Layout) -> Result<()> {
        self.check_shape()?;
        for (node, (&column, &value)) in self.columns.iter().zip(self.values).enumerate() {
            let is_valid = match column.unsigned_abs().checked_sub(1) {
                None => {
                    let shares = |vote: &Vote| self.class_shares(node, vote.classes(), |_, _| ());
                    layout.vote.map_or(Ok(()), shares)?;
                    layout.admits(value)
                }
                Some(column) => match layout.levels.get(column as usize) {
                    None => false,
                    Some(None) => !value.is_nan(),
                    Some(&Some(levels @ ..=MASK_LEVELS)) => {
                        value == (value as u64) as f64 && value as u64 >> levels == 0
                    }
                    Some(&Some(levels)) => {
                        let codes = self.list((value as i32).wrapping_abs())?;
                        codes.is_sorted()
                            && codes.iter().all(|&c| (1..=levels).contains(&(c as u32)))
                    }
                },
            };
            is_valid.ok_or_else(|| damaged("a node is not valid"))?;
        }
        Ok(())
    }

    /// A node's children, unless it is a leaf. The shape must have been checked.
    #[inline]
    pub fn children(&self, node: usize) -> Option<[usize; 2]> {
        (self.columns[node] != 0).then(|| [node + 1, node + self.links[node] as usize])
    }

    /// The nodes level by level, from left to right.
    pub fn breadth_first(&self) -> Result<Vec<usize>> {
        self.check_shape()?;
        let mut order = vec![0];
        for next in 0..self.size() {
            order.extend(self.children(order[next]).into_iter().flatten());
        }
        Ok(order)
    }

    /// Per node, the draws that it holds and the mean of its leaves' values over them, unless the
    /// draws are not known. The shape must have been checked.
    pub fn node_means(&self) -> Option<Vec<(f64, f64)>> {
        let (mut nodes, mut draws) = (vec![(0.0, 0.0); self.size()], self.draws.iter());
        for node in (0..self.size()).rev() {
            nodes[node] = match self.children(node).map(|both| both.map(|child| nodes[child])) {
                None => {
                    (f64::from(*draws.next_back().filter(|&&draws| draws > 0)?), self.values[node])
                }
                Some([(a, left), (b, right)]) => {
                    (a + b, left * (a / (a + b)) + right * (b / (a + b)))
                }
            };
        }
        Some(nodes)
    }

    /// The list at a place in the pool.
    #[inline]
    pub(super) fn list(&self, place: i32) -> Result<&'a [i32]> {
        let find = || {
            let (&length, rest) =
                self.pool.get((place as usize).wrapping_sub(1)..)?.split_first()?;
            rest.get(..length as usize)
        };
        find().ok_or_else(|| damaged("a node refers to a list that is not there"))
    }

    /// Gives `add` each class in a leaf, from 0, with its share of the leaf's draws.
    #[inline(always)]
    pub fn class_shares(
        &self,
        leaf: usize,
        classes: usize,
        mut add: impl FnMut(usize, f64),
    ) -> Result<()> {
        let invalid = || damaged("a leaf has no valid classes");
        if self.links[leaf] == 0 {
            let class = class(self.values[leaf]);
            return (class < classes).then(|| add(class, 1.0)).ok_or_else(invalid);
        }
        let (pairs, _) = self.list(self.links[leaf])?.as_chunks();
        let is_valid = |&[code, draws]: &[i32; 2]| draws > 0 && class(code.into()) < classes;
        (!pairs.is_empty() && pairs.iter().all(is_valid)).ok_or_else(invalid)?;
        let all: f64 = pairs.iter().map(|&[_, draws]| f64::from(draws)).sum();
        pairs.iter().for_each(|&[code, draws]| add(code as usize - 1, f64::from(draws) / all));
        Ok(())
    }

    /// The response of a regression leaf's example.
    #[inline]
    pub(super) fn example(&self, leaf: usize, responses: &[f64]) -> Result<f64> {
        let response = responses.get((self.links[leaf] as usize).wrapping_sub(1));
        response.copied().ok_or_else(|| damaged("a leaf has no training row"))
    }
}

#[cold]
pub(super) fn not_a_tree() -> Error {
    damaged("the nodes do not make a tree")
}

/// Per node of a tree in preorder, the distance to its right child, or 0 at a leaf.
pub(super) fn links_in_preorder(columns: &[i32]) -> Result<Vec<i32>> {
    let (mut links, mut awaiting_right) = (vec![0; columns.len()], Vec::new());
    for (node, &column) in columns.iter().enumerate() {
        if column != 0 {
            awaiting_right.push(node);
        } else if let Some(parent) = awaiting_right.pop() {
            links[parent] = (node + 1 - parent) as i32;
        } else if node + 1 == columns.len() {
            return Ok(links);
        } else {
            break;
        }
    }
    Err(not_a_tree())
}
