//! Permutation importance: how much worse a tree predicts the rows that it did not see, once one
//! column is shuffled among them.

use std::collections::BTreeSet;
use std::hint::select_unpredictable;

use ndarray::{Array2, ArrayViewMut2};
use rand::seq::SliceRandom;

use super::stored::{class, damaged};
use super::{Bags, Forest, Target, Vote};
use crate::data::Row;
use crate::data::bitmask::numbers_where;
use crate::runtime::{Result, require, require_memory};

/// The trees' results wait for their turn in batches of about this many rows per thread.
const BATCH_ROWS: usize = 1 << 18;

/// The rise in a tree's mean loss: per column, overall and then by true class.
#[derive(Debug, Clone, PartialEq)]
pub struct Permuted {
    /// Its mean over the trees.
    pub mean: Array2<f64>,
    /// Its variance over the trees, with their number as the divisor.
    pub variance: Array2<f64>,
}

/// What shuffling one column did to one tree.
struct Harm {
    column: usize,
    /// The rise in mean loss, overall and then by true class.
    rises: Vec<f64>,
    /// The rows whose loss changed, and by how much, if that was asked for.
    changes: Vec<(Row, f64)>,
}

impl Target<'_> {
    /// The loss of a tree's prediction, but for a term that depends on the row alone.
    #[inline]
    fn loss(&self, row: Row, prediction: f64) -> f64 {
        let row = row as usize;
        match *self {
            Target::Numbers(truth) => (prediction - truth[row]).powi(2),
            Target::Classes { codes, .. } => f64::from(prediction != codes[row]),
            Target::Survival { events, exposures } => {
                2.0 * (prediction * exposures[row] - events[row] * prediction.ln())
            }
        }
    }
}

/// What the trees share while columns are shuffled.
struct Shuffling<'a> {
    forest: &'a Forest<'a>,
    bags: &'a Bags<'a>,
    target: Target<'a>,
    keys: Vec<u64>,
    repeats: usize,
    by_row: bool,
}

impl Forest<'_> {
    /// Shuffles each column `repeats` times per tree. Rows that have no chance of being drawn take
    /// no part. If `local` is given, rows by columns, each row's changes of loss are added to it.
    pub fn permute(
        &self,
        bags: &Bags,
        target: Target,
        repeats: usize,
        mut local: Option<ArrayViewMut2<f64>>,
    ) -> Result<Permuted> {
        let (trees, rows, width) = (self.trees.len(), self.data.rows(), self.router.width());
        bags.check(trees, rows)?;
        target.check(bags)?;
        require(repeats > 0, "a column must be shuffled at least once")?;
        let shape = (self.layout.levels.len(), 1 + self.layout.vote.map_or(0, Vote::classes));
        let batch = self.job.threads() * (BATCH_ROWS / rows.max(shape.1)).clamp(1, 64);
        let waiting = batch * shape.0 * (shape.1 + local.as_ref().map_or(0, |_| rows / 4));
        require_memory((rows * width + 4 * shape.0 * shape.1 + waiting) * size_of::<f64>())?;

        let mut keys = vec![0; rows * width];
        self.job.map(keys.chunks_mut(rows).enumerate(), |(place, keys)| {
            self.router.write_keys(place, 0..rows, keys);
            Ok(())
        })?;
        let by_row = local.is_some();
        let shuffling = Shuffling { forest: self, bags, target, keys, repeats, by_row };
        let (mut sums, mut squares) = (Array2::<f64>::zeros(shape), Array2::<f64>::zeros(shape));
        self.job.plan(trees);
        for first in (0..trees).step_by(batch) {
            let batch = first..trees.min(first + batch);
            let harms = self.job.map(batch, |position| shuffling.harms(position))?;
            for Harm { column, rises, changes } in harms.into_iter().flatten() {
                for (figure, rise) in rises.into_iter().enumerate() {
                    sums[(column, figure)] += rise;
                    squares[(column, figure)] += rise * rise;
                }
                if let Some(local) = &mut local {
                    for (row, change) in changes {
                        local[(row as usize, column)] += change;
                    }
                }
            }
        }
        let mean = sums / trees as f64;
        let variance = (squares / trees as f64 - &mean * &mean).mapv(|spread| spread.max(0.0));
        Ok(Permuted { mean, variance })
    }
}

impl Shuffling<'_> {
    /// The harm of each column that a tree splits. The others can do none.
    fn harms(&self, position: usize) -> Result<Vec<Harm>> {
        let Forest { trees, router, job, data, .. } = self.forest;
        let (tree, mut bag) = (trees[position], self.bags.draw(position));
        let is_judged = |row: Row| bag.counts[row as usize] == 0 && self.bags.can_draw(row);
        let rows = &numbers_where(data.rows(), is_judged);
        let key = |row: Row, slot: u32| self.keys[slot as usize * data.rows() + row as usize];
        let route = router.route(tree, usize::MAX)?;
        let (mut donors, mut before) = (rows.clone(), vec![0; rows.len()]);
        route.descend_by(&mut before, |i| rows[i], key)?;
        let mut after = before.clone();
        let loss = |row: Row, leaf: u32| self.target.loss(row, tree.values[leaf as usize]);
        let sizes = self.sum_by_class(rows.iter().map(|&row| (row, 1.0)));

        let columns =
            tree.columns.iter().filter_map(|c| (c.unsigned_abs() as usize).checked_sub(1));
        let harm = |column: usize| {
            let places = router.places(column).ok_or_else(|| damaged("a variable is unknown"))?;
            let mut changes = vec![0.0; rows.len()];
            for _ in 0..self.repeats {
                job.check()?;
                donors.shuffle(&mut bag.random);
                after.fill(0);
                route.descend_by(
                    &mut after,
                    |i| [rows[i], donors[i]],
                    |[own, donor], slot| {
                        let is_shuffled = (slot == places[0]) | (slot == places[1]);
                        key(select_unpredictable(is_shuffled, donor, own), slot)
                    },
                )?;
                for (i, &row) in rows.iter().enumerate().filter(|&(i, _)| after[i] != before[i]) {
                    changes[i] +=
                        (loss(row, after[i]) - loss(row, before[i])) / self.repeats as f64;
                }
            }
            let changes = rows.iter().copied().zip(changes).filter(|&(_, change)| change != 0.0);
            let sums = self.sum_by_class(changes.clone()).into_iter().zip(&sizes);
            let rises = sums.map(|(sum, size)| sum / size.max(1.0)).collect();
            Ok(Harm {
                column,
                rises,
                changes: if self.by_row { changes.collect() } else { vec![] },
            })
        };
        let harms = BTreeSet::from_iter(columns).into_iter().map(harm).collect();
        job.advance(1);
        harms
    }

    /// Sums the rows' amounts, overall and then by true class.
    fn sum_by_class(&self, amounts: impl Iterator<Item = (Row, f64)>) -> Vec<f64> {
        let mut sums = vec![0.0; 1 + self.forest.layout.vote.map_or(0, Vote::classes)];
        for (row, amount) in amounts {
            sums[0] += amount;
            if let Target::Classes { codes, .. } = self.target {
                sums[1 + class(codes[row as usize])] += amount;
            }
        }
        sums
    }
}
