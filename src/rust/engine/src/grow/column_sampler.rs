//! Draws the columns that a node of a forest searches.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{Detail, Grower, Splitter};
use crate::criterion::Scored;
use crate::data::{Row, RowSet};
use crate::runtime::{Error, Result};
use crate::settings::Growth;
use crate::tree::{Model, Tree};

/// A grown tree, and its rows leaf by leaf.
pub(crate) struct GrownTree {
    pub model: Model,
    pub items: Vec<Row>,
}

impl Grower<'_> {
    /// Grows a tree of any depth, whose nodes draw their columns.
    pub fn grow_sampling<C: Scored>(
        &self,
        criterion: &C,
        growth: &Growth,
        rows: RowSet,
        seed: u64,
    ) -> Result<GrownTree> {
        let (mut sampler, mut items) = (ColumnSampler::default(), Vec::new());
        let (mut branches, mut nodes) = (Vec::new(), Vec::new());
        let root = self
            .splitter(self.binned(criterion), Detail::Primary)
            .root(rows, Default::default())?;
        let (all, mut pending) =
            (self.splitter(self.binned(criterion), Detail::Primary), vec![(root, seed)]);
        while let Some((mut node, seed)) = pending.pop() {
            let (columns, seeds) =
                sampler.sample(&self.all_columns, growth.columns_per_node.unwrap_or(0), seed);
            let splitter = Splitter { columns, growth, strategy: self.binned(criterion), ..all };
            let splits = splitter.find(&mut node)?;
            if splits.candidates.is_empty() {
                items.extend(node.rows.iter());
                branches.push(None);
                nodes.push(node.into_leaf().summary);
            } else {
                let (inner, [left, right]) = splitter.apply(node, splits)?;
                branches.push(Some(inner.branch));
                nodes.push(inner.summary);
                pending.extend([(right, seeds[1]), (left, seeds[0])]);
            }
        }
        self.job.advance(items.len());
        let too_large = || Error::TooLarge("the tree has too many nodes".to_owned());
        let tree = Tree::from_preorder(branches).ok_or_else(too_large)?;
        Ok(GrownTree { model: Model { tree, nodes }, items })
    }
}

/// The columns' numbers, in order but for the last sample. One costs no more than its size.
#[derive(Default)]
pub(super) struct ColumnSampler {
    columns: Vec<usize>,
    drawn_last: usize,
}

impl ColumnSampler {
    /// Draws `count` of the numbers in `all`, which count up from 0, and seeds for two children.
    /// They depend on `seed` alone.
    #[inline]
    pub fn sample(&mut self, all: &[usize], count: usize, seed: u64) -> (&[usize], [u64; 2]) {
        if self.columns.is_empty() {
            self.columns = all.to_vec();
        }
        for place in 0..self.drawn_last {
            let column = std::mem::replace(&mut self.columns[place], place);
            if column >= self.drawn_last {
                self.columns[column] = column;
            }
        }
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        for place in 0..count {
            let drawn = random.random_range(place as u32..all.len() as u32);
            self.columns.swap(place, drawn as usize);
        }
        self.drawn_last = count;
        (&self.columns[..count], random.random())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_is_fair_and_does_not_depend_on_earlier_ones() {
        let (all, mut column_sampler, mut times) =
            (Vec::from_iter(0..7), ColumnSampler::default(), [0; 7]);
        for seed in 0..7000 {
            let drawn_last = column_sampler.sample(&all, 3, seed);
            assert_eq!(drawn_last, ColumnSampler::default().sample(&all, 3, seed));
            drawn_last.0.iter().for_each(|&column| times[column] += 1);
        }
        assert!(times.iter().all(|times| (2850..3150).contains(times)), "{times:?}");
    }
}
