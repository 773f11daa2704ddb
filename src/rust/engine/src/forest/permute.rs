//! Permutation importance: how much worse a tree predicts the rows that it did not see, once one
//! column is shuffled among them.

use std::collections::BTreeSet;

use ndarray::{Array2, ArrayViewMut2};
use rand::seq::SliceRandom;

use super::tally::class;
use super::{Bags, Forest, Member};
use crate::data::{Row, Values};
use crate::runtime::{Result, require, require_memory};

/// The rise in a tree's mean loss: per column of the data, overall and then by true class.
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

/// Gives each of `rows` the value of its donor. The other rows' values are not to be read.
fn donated<T: Copy + Default>(values: &[T], rows: &[Row], donors: &[Row]) -> Vec<T> {
    let mut result = vec![T::default(); values.len()];
    for (&row, &donor) in rows.iter().zip(donors) {
        result[row as usize] = values[donor as usize];
    }
    result
}

impl Forest<'_> {
    /// Shuffles each column `repeats` times per tree.
    ///
    /// If `local` is given, rows by columns, each row's changes of loss are added to it.
    pub fn permute(
        &self,
        bags: &Bags,
        truth: &[f64],
        repeats: usize,
        mut local: Option<ArrayViewMut2<f64>>,
    ) -> Result<Permuted> {
        let (trees, rows, columns) =
            (self.trees.len(), self.data.rows(), self.data.columns().len());
        bags.check(trees, rows)?;
        self.check_truth(truth)?;
        require(repeats > 0, "a column must be shuffled at least once")?;
        let by_row = local.is_some();
        let shape = (columns, self.error_width());
        require_memory(shape.0.saturating_mul(shape.1 * 4 * size_of::<f64>()))?;
        let (mut sums, mut squares) = (Array2::<f64>::zeros(shape), Array2::<f64>::zeros(shape));
        self.in_order(
            |member| self.harms(member, bags, truth, repeats, by_row),
            |_, harms| {
                for Harm { column, rises, changes } in harms {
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
            },
        )?;
        let mean = sums / trees as f64;
        let variance = (squares / trees as f64 - &mean * &mean).mapv(|spread| spread.max(0.0));
        Ok(Permuted { mean, variance })
    }

    /// The harm of each column that the tree splits. The others can do none.
    fn harms(
        &self,
        member: &Member,
        bags: &Bags,
        truth: &[f64],
        repeats: usize,
        by_row: bool,
    ) -> Result<Vec<Harm>> {
        let mut bag = bags.draw(member.position);
        let rows = &bag.rows(false);
        let mut donors = rows.clone();
        let losses = |predictions: Vec<f64>| {
            predictions.into_iter().zip(rows).map(|(prediction, &row)| {
                let miss = prediction - truth[row as usize];
                if self.layout.vote.is_some() { f64::from(miss != 0.0) } else { miss * miss }
            })
        };
        let before = Vec::from_iter(losses(member.predict(self.data, rows)));
        let sizes = self.sum_by_class(rows.iter().map(|&row| (row, 1.0)), truth);

        let branches = member.tree.branches().iter().flatten();
        let columns = BTreeSet::from_iter(branches.map(|branch| branch.primary.column));
        let harm = |column: usize| {
            let mut changes = vec![0.0; rows.len()];
            for _ in 0..repeats {
                self.job.check()?;
                donors.shuffle(&mut bag.random);
                let after = losses(self.predict_shuffled(member, column, [rows, &donors]));
                for ((change, after), before) in changes.iter_mut().zip(after).zip(&before) {
                    *change += (after - before) / repeats as f64;
                }
            }
            let changes = rows.iter().copied().zip(changes);
            let sums = self.sum_by_class(changes.clone(), truth).into_iter().zip(&sizes);
            let changes = by_row.then(|| changes.filter(|&(_, change)| change != 0.0).collect());
            let rises = sums.map(|(sum, size)| sum / size.max(1.0)).collect();
            Ok(Harm { column, rises, changes: changes.unwrap_or_default() })
        };
        columns.into_iter().map(harm).collect()
    }

    fn predict_shuffled(
        &self,
        member: &Member,
        column: usize,
        [rows, donors]: [&[Row]; 2],
    ) -> Vec<f64> {
        let (reals, integers);
        let values = match self.data.columns()[column].values {
            Values::Real(values) => {
                reals = donated(values, rows, donors);
                Values::Real(&reals)
            }
            Values::Integer(values) => {
                integers = donated(values, rows, donors);
                Values::Integer(&integers)
            }
        };
        member.predict(&self.data.with_values(column, values), rows)
    }

    /// Sums the rows' amounts, overall and then by true class.
    fn sum_by_class(&self, amounts: impl Iterator<Item = (Row, f64)>, truth: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.error_width()];
        for (row, amount) in amounts {
            sums[0] += amount;
            if self.layout.vote.is_some() {
                sums[1 + class(truth[row as usize])] += amount;
            }
        }
        sums
    }
}
