//! Random forests: bagged trees, each node of which searches a random subset of the columns.
//!
//! A [`Planter`] grows one [`Packed`] tree per seed. The seed alone decides the tree and its bag
//! of rows, so trees can be grown anywhere and in any order, and [`Bags`] can be drawn again
//! rather than stored. A [`Forest`] of packed trees predicts and judges itself. It always adds up
//! its trees in order, so no result depends on the number of threads.

mod bag;
mod packed;
mod permute;
mod plant;
mod proximity;
mod quantile;
mod tally;
#[cfg(test)]
mod tests;
mod vote;

use ndarray::ArrayViewMut2;

pub use bag::{Bags, Sampling, independent_rows};
pub use packed::{Layout, Packed};
pub use permute::Permuted;
pub use plant::{Planted, Planter, Shape};
pub use proximity::proximity;
pub use tally::Tally;
pub use vote::Vote;

use crate::data::{Predictors, Row};
use crate::runtime::{Error, Job, Result, require};
use crate::tree::{BLOCK_ROWS, Descent, Tree};

/// Results wait for their turn in batches of about this many rows per thread.
const BATCH_ROWS: usize = 1 << 18;

/// Stored trees, tied to the data that they are to be applied to.
pub struct Forest<'a> {
    trees: &'a [Packed<'a>],
    layout: Layout<'a>,
    data: &'a Predictors<'a>,
    job: &'a Job,
}

/// One of a forest's trees, ready to route rows.
struct Member<'a> {
    position: usize,
    tree: &'a Tree,
    descent: Descent<'a>,
    packed: &'a Packed<'a>,
    job: &'a Job,
}

impl Member<'_> {
    /// The label of the leaf of each of `rows`. It gives up once the job is stopped, and
    /// `in_order` then discards the result.
    fn labels<T: Copy + Default>(
        &self,
        data: &Predictors,
        rows: &[Row],
        label: impl Fn(usize) -> T,
    ) -> Vec<T> {
        let mut labels = vec![T::default(); rows.len()];
        let blocks = rows.chunks(BLOCK_ROWS).zip(labels.chunks_mut(BLOCK_ROWS));
        for (rows, labels) in blocks.take_while(|_| self.job.check().is_ok()) {
            self.descent.run(data, rows, labels, &label);
        }
        labels
    }

    /// The prediction for each of `rows`.
    fn predict(&self, data: &Predictors, rows: &[Row]) -> Vec<f64> {
        self.labels(data, rows, |leaf| self.packed.values[leaf])
    }
}

impl<'a> Forest<'a> {
    /// Checks that the data suit the layout. Each tree is checked when it is used.
    pub fn new(
        trees: &'a [Packed<'a>],
        layout: Layout<'a>,
        data: &'a Predictors<'a>,
        job: &'a Job,
    ) -> Result<Self> {
        if trees.is_empty() {
            return Err(Error::Damaged("the forest has no trees".to_owned()));
        }
        layout.check(data)?;
        Ok(Forest { trees, layout, data, job })
    }

    /// Does `work` on the trees in parallel, and hands the results to `gather` in order.
    fn in_order<T: Send>(
        &self,
        work: impl Fn(&Member) -> Result<T> + Sync,
        mut gather: impl FnMut(usize, T) + Send,
    ) -> Result<()> {
        let batch = self.job.threads() * (BATCH_ROWS / self.data.rows().max(1)).clamp(1, 64);
        self.job.plan(self.trees.len());
        let is_complete = self.data.is_complete();
        let work_on = |(position, packed): (usize, &Packed)| {
            let tree = &packed.unpack(&self.layout)?;
            let mut descent = Descent::new(tree, 0);
            if is_complete {
                descent.expect_complete_data();
            }
            let member = Member { position, tree, descent, packed, job: self.job };
            work(&member).map(|result| (position, result)).inspect(|_| self.job.advance(1))
        };
        // Each batch is gathered while the next is worked on, and the last has no trees.
        let mut waiting = Vec::new();
        for first in (0..self.trees.len() + batch).step_by(batch) {
            let trees = self.trees.iter().enumerate().skip(first).take(batch);
            let hand_over =
                || waiting.into_iter().for_each(|(position, result)| gather(position, result));
            waiting = self.job.join(hand_over, || self.job.map(trees, work_on)).1?;
            self.job.check()?;
        }
        Ok(())
    }

    /// Fills a table, trees by rows, with the labels of the leaves that the rows reach.
    fn tabulate<T: Copy + Default + Send>(
        &self,
        mut table: ArrayViewMut2<T>,
        rows: std::ops::Range<usize>,
        node_labels: impl Fn(&Member) -> Result<Vec<T>> + Sync,
    ) -> Result<()> {
        require(table.dim() == (self.trees.len(), rows.len()), "the table has the wrong shape")?;
        let rows = Vec::from_iter(rows.start as Row..rows.end as Row);
        self.in_order(
            |member| {
                let labels = node_labels(member)?;
                Ok(member.labels(self.data, &rows, |leaf| labels[leaf]))
            },
            |position, labels| table.row_mut(position).assign(&ndarray::aview1(&labels)),
        )
    }

    /// Fills a table, trees by rows, with each tree's predictions.
    pub fn predict_each(&self, table: ArrayViewMut2<f64>) -> Result<()> {
        self.tabulate(table, 0..self.data.rows(), |member| Ok(member.packed.values.to_vec()))
    }

    /// Fills a table, trees by rows, with the leaves' numbers: from 1, breadth first.
    pub fn locate(&self, table: ArrayViewMut2<i32>) -> Result<()> {
        self.tabulate(table, 0..self.data.rows(), |member| {
            let mut numbers = vec![0; member.tree.size()];
            (1..).zip(breadth_first(member.tree)).for_each(|(rank, node)| numbers[node] = rank);
            Ok(numbers)
        })
    }
}

/// A tree's nodes level by level, from left to right.
pub fn breadth_first(tree: &Tree) -> Vec<usize> {
    let mut order = vec![0];
    for next in 0..tree.size() {
        order.extend(tree.children(order[next]).into_iter().flatten());
    }
    order
}
