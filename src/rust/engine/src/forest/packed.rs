//! The compact form in which a forest's trees are stored and sent between machines.

use std::borrow::Cow;

use super::Vote;
use crate::data::Predictors;
use crate::runtime::{Error, Result};
use crate::tree::{Branch, Model, Rule, Side, Split, Tree};

/// A tree's nodes in preorder, which needs no pointers to children. Everything counts from 1.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Packed<'a> {
    /// Per node, the column that it splits, or 0 at a leaf. It is negated if rows that the split
    /// cannot place go right.
    pub columns: Cow<'a, [i32]>,
    /// Per node: the highest number that goes left, the count of a factor's levels that the node
    /// held, or a leaf's mean or class.
    pub values: Cow<'a, [f64]>,
    /// The levels of all splits on factors, in turn, negated if they go right.
    pub levels: Cow<'a, [i32]>,
    /// Per leaf of a regression tree, one of its training rows, drawn at random.
    pub examples: Cow<'a, [i32]>,
}

/// What a forest's trees have in common, and where their columns are in some data.
#[derive(Debug, Clone, Copy)]
pub struct Layout<'a> {
    /// Per training column, whether it is split into sets of levels.
    pub nominal: &'a [bool],
    /// Per training column, its position in the data, unless they leave it out.
    pub positions: &'a [Option<usize>],
    /// How the classes are voted on, or `None` for regression.
    pub vote: Option<&'a Vote>,
}

pub(super) fn damaged(what: &str) -> Error {
    Error::Damaged(what.to_owned())
}

impl Layout<'_> {
    pub(super) fn check(&self, data: &Predictors) -> Result<()> {
        let suits = |(position, &nominal): (&Option<usize>, &bool)| {
            position.is_none_or(|position| {
                let column = data.columns().get(position);
                column.is_some_and(|column| column.scale.levels().is_some() == nominal)
            })
        };
        let matches = self.positions.len() == self.nominal.len()
            && self.positions.iter().zip(self.nominal).all(suits);
        if matches { Ok(()) } else { Err(damaged("the trees do not suit their variables")) }
    }

    /// Whether a leaf could predict this, or a response be it.
    #[inline]
    pub(super) fn admits(&self, value: f64) -> bool {
        match self.vote {
            Some(vote) => {
                value == f64::from(value as u32) && (1..=vote.classes()).contains(&(value as usize))
            }
            None => value.is_finite(),
        }
    }
}

fn signed(number: usize, side: Side) -> i32 {
    if side == Side::Left { number as i32 } else { -(number as i32) }
}

fn unsigned(number: i32) -> (u32, Side) {
    (number.unsigned_abs(), Side::left_if(number > 0))
}

impl Packed<'_> {
    /// Packs a tree whose low values go left. `offset` is added to the leaves' values.
    pub(super) fn new(model: &Model, offset: f64, examples: Vec<i32>) -> Packed<'static> {
        let mut levels = Vec::new();
        let nodes = model.tree.branches().iter().zip(&model.nodes);
        let (columns, values): (Vec<_>, Vec<_>) = nodes
            .map(|(branch, summary)| {
                let Some(Branch { primary, fallback, .. }) = branch else {
                    return (0, summary.fit.value[0] + offset);
                };
                let value = match &primary.rule {
                    Rule::Cut { cut, .. } => cut.next_down(),
                    Rule::Levels(sides) => {
                        levels.extend(sides.iter().map(|&(code, to)| signed(code as usize, to)));
                        sides.len() as f64
                    }
                };
                (signed(primary.column + 1, fallback.unwrap_or(Side::Left)), value)
            })
            .unzip();
        Packed {
            columns: columns.into(),
            values: values.into(),
            levels: levels.into(),
            examples: examples.into(),
        }
    }

    /// The memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        let integers = self.columns.len() + self.levels.len() + self.examples.len();
        size_of::<Self>() + integers * size_of::<i32>() + size_of_val(&*self.values)
    }

    /// Rebuilds the tree. Users can edit a fit, so nothing is trusted.
    pub fn unpack(&self, layout: &Layout) -> Result<Tree> {
        let mut levels = &*self.levels;
        let mut branches = Vec::with_capacity(self.columns.len());
        for (&column, &value) in self.columns.iter().zip(&*self.values) {
            if column == 0 {
                if !layout.admits(value) {
                    return Err(damaged("a leaf has no valid prediction"));
                }
                branches.push(None);
                continue;
            }
            let (number, fallback) = unsigned(column);
            let Some(&Some(column)) = layout.positions.get(number as usize - 1) else {
                return Err(damaged("a split is on an unknown variable"));
            };
            let rule = if layout.nominal[number as usize - 1] {
                take_levels(&mut levels, value)?
            } else if value < f64::INFINITY {
                Rule::Cut { cut: value.next_up(), below: Side::Left }
            } else {
                return Err(damaged("a cut is missing"));
            };
            let primary = Split { column, rule };
            branches.push(Some(Branch {
                primary,
                surrogates: [].into(),
                fallback: Some(fallback),
            }));
        }
        let is_used_up = self.columns.len() == self.values.len() && levels.is_empty();
        let tree = Tree::from_preorder(branches).filter(|_| is_used_up);
        tree.ok_or_else(|| damaged("the nodes do not make a tree"))
    }
}

/// Takes one split's levels off the front of a list.
fn take_levels(levels: &mut &[i32], count: f64) -> Result<Rule> {
    let ascend = |own: &[i32]| own.is_sorted_by(|a, b| a.unsigned_abs() < b.unsigned_abs());
    let (own, rest) = levels
        .split_at_checked(count as usize)
        .filter(|(own, _)| own.len() >= 2 && own[0] != 0 && ascend(own))
        .ok_or_else(|| damaged("a split refers to levels that are not there"))?;
    *levels = rest;
    Ok(Rule::Levels(own.iter().copied().map(unsigned).collect()))
}
