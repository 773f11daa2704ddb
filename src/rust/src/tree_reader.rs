//! Reads back a tree that `tree_writer` laid out. Users and packages edit fits, so nothing in it
//! is trusted.

use std::ops::Range;

use ironbark_engine::{Branch, Error, Result, Rule, Side, Split, Tree, try_collect};

use crate::record::Record;
use crate::tree_writer::{
    GOES_LEFT, GOES_RIGHT, INDEX, IS_ABSENT, KIND, SPLIT_COLUMNS, node_numbers,
};

fn check(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Damaged(otherwise.to_owned())) }
}

/// An inner node's rows in the matrix of splits: its primary, competitors and surrogates.
#[derive(Debug, Clone)]
pub struct NodeSplits {
    pub all: Range<usize>,
    pub surrogates: Range<usize>,
}

pub struct StoredTree<'a> {
    /// Per node; `None` at a leaf.
    pub nodes: Vec<Option<NodeSplits>>,
    numbers: Vec<f64>,
    split_columns: Vec<f64>,
    splits: &'a [f64],
    level_sides: (&'a [i32], usize),
}

impl<'a> StoredTree<'a> {
    pub fn new(record: &'a Record) -> Result<Self> {
        let per_node = ["number", "column", "n_competitors", "n_surrogates"];
        let [numbers, columns, competitors, surrogates] = per_node.map(|name| record.numbers(name));
        let (numbers, columns, competitors, surrogates) =
            (numbers?, columns?, competitors?, surrogates?);
        let is_counts = |values: &Vec<f64>| {
            values.len() == numbers.len() && values.iter().all(|&n| n == f64::from(n as u32))
        };
        check(
            [&columns, &competitors, &surrogates].into_iter().all(is_counts),
            "a node's variable or its count of splits is invalid",
        )?;
        let split_columns = record.optional("split_column", Record::numbers)?.unwrap_or_default();
        let splits = record.optional("splits", Record::slice)?.unwrap_or_default();

        let mut end = 0;
        let mut nodes = Vec::with_capacity(numbers.len());
        for ((&column, &competitors), &surrogates) in
            columns.iter().zip(&competitors).zip(&surrogates)
        {
            let (start, first_surrogate) = (end, end + 1 + competitors as usize);
            if column > 0.0 {
                end = first_surrogate + surrogates as usize;
                check(
                    split_columns.get(start) == Some(&column),
                    "the splits do not match the nodes",
                )?;
            } else {
                check(competitors + surrogates == 0.0, "a leaf has splits")?;
            }
            nodes.push(
                (column > 0.0)
                    .then_some(NodeSplits { all: start..end, surrogates: first_surrogate..end }),
            );
        }
        check(
            end == split_columns.len() && splits.len() == end * SPLIT_COLUMNS,
            "the number of splits does not match the nodes",
        )?;
        Ok(StoredTree {
            nodes,
            numbers,
            split_columns,
            splits,
            level_sides: record.optional("level_sides", Record::matrix)?.unwrap_or_default(),
        })
    }

    /// An entry of the matrix of splits.
    pub fn entry(&self, split: usize, column: usize) -> f64 {
        self.splits[column * self.split_columns.len() + split]
    }

    /// A split's predictor, from 0.
    pub fn column(&self, split: usize, columns: usize) -> Result<usize> {
        let column = (self.split_columns[split] as usize).wrapping_sub(1);
        check(column < columns, "a split is on an unknown variable")?;
        Ok(column)
    }

    pub fn rule(&self, split: usize) -> Result<Rule> {
        let (kind, index) = (self.entry(split, KIND), self.entry(split, INDEX));
        if kind.abs() == 1.0 {
            check(!index.is_nan(), "a cut is missing")?;
            let below = Side::left_if(kind < 0.0);
            return Ok(Rule::Cut { cut: index, below });
        }
        let ((sides, rules), rule) = (self.level_sides, (index as usize).wrapping_sub(1));
        check(
            rule < rules && kind >= 2.0 && kind <= (sides.len() / rules) as f64,
            "a split refers to levels that are not there",
        )?;
        let mut levels = Vec::new();
        for (level, &side) in (1..=kind as u32).zip(sides[rule..].iter().step_by(rules)) {
            check([GOES_LEFT, IS_ABSENT, GOES_RIGHT].contains(&side), "a level has no valid side")?;
            levels.extend((side != IS_ABSENT).then_some((level, Side::left_if(side == GOES_LEFT))));
        }
        Ok(Rule::Levels(levels.into()))
    }

    /// The tree, without fallbacks. `split` reads one row of the matrix of splits.
    pub fn tree(
        &self,
        with_surrogates: bool,
        split: impl Fn(usize) -> Result<Split>,
    ) -> Result<Tree> {
        let branch = |rows: &NodeSplits| {
            let surrogates = if with_surrogates { rows.surrogates.clone() } else { 0..0 };
            Ok(Branch {
                primary: split(rows.all.start)?,
                surrogates: surrogates.map(&split).collect::<Result<_>>()?,
                fallback: None,
            })
        };
        let branches = self.nodes.iter().map(|rows| rows.as_ref().map(branch).transpose());
        let is_numbered = |tree: &Tree| {
            let expected = node_numbers(tree).into_iter().map(|number| number as f64);
            expected.eq(self.numbers.iter().copied())
        };
        let tree = Tree::from_preorder(try_collect(branches)?.into_iter().collect::<Result<_>>()?)
            .filter(is_numbered);
        tree.ok_or_else(|| Error::Damaged("its nodes do not form a tree".to_owned()))
    }
}
