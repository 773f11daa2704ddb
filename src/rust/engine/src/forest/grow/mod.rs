//! Grows a forest's trees.
//!
//! A single tree searches every column of a few large nodes, and keeps competitors, surrogates and
//! the originals' rounding. A forest searches a few columns of very many small nodes, and keeps
//! none of that, so it has a search of its own, on the ranks of the values:
//!
//! - `builder` takes nodes in turn, applies their splits and writes the stored tree.
//! - `search` draws a node's columns, and tries both sides for their missing values.
//! - `levels` puts a factor's levels in order, after which it is cut like a number. For three or
//!   more classes, `level_sets` tries every set of a few. `spread` discounts the gain of either.
//! - `cuts` finds the best cut in a list of ranks.
//! - `numbers`, `two_classes` and `classes` are the kinds of `sums` by which a cut is judged.

mod builder;
mod cases;
mod classes;
mod contest;
mod cuts;
mod lanes;
mod leaf;
mod level_sets;
mod levels;
mod numbers;
mod ranks;
mod scan;
mod search;
mod spread;
mod sums;
#[cfg(test)]
mod tests;
mod two_classes;

use std::sync::Mutex;

use self::builder::Builder;
use self::classes::Classes;
use self::numbers::Numbers;
use self::ranks::Ranks;
use self::sums::Sums;
use self::two_classes::TwoClasses;
use super::stored::class;
use super::{Bags, NewTree, Vote};
use crate::data::{Predictors, Row};
use crate::runtime::{Job, Result, require, require_memory};
use crate::tree::Trend;

/// What a forest learns. Each slice has an entry per row.
#[derive(Debug, Clone, Copy)]
pub enum Target<'a> {
    /// A leaf predicts the mean.
    Numbers(&'a [f64]),
    /// A leaf predicts the shares of the classes, which are split by the Gini index.
    Classes {
        /// From 1.
        codes: &'a [f64],
        /// Picks the class that a leaf votes for.
        vote: &'a Vote,
    },
    /// A leaf predicts a rate of events. A node is split by least squares on its rows' events less
    /// those that its own rate expects, which are the scores of the log-rank test.
    Survival {
        /// 1 for an event, and else 0.
        events: &'a [f64],
        /// The overall cumulative hazard at the row's time.
        exposures: &'a [f64],
    },
}

impl Target<'_> {
    fn values(&self) -> &[f64] {
        let (Target::Numbers(values)
        | Target::Classes { codes: values, .. }
        | Target::Survival { events: values, .. }) = self;
        values
    }

    pub(super) fn check(&self, bags: &Bags) -> Result<()> {
        let is_amounts = |x: &[f64]| x.iter().all(|x| (0.0..f64::INFINITY).contains(x));
        let is_valid = match *self {
            Target::Numbers(values) => values.iter().all(|value| value.is_finite()),
            Target::Classes { codes, vote } => {
                codes.iter().all(|&code| code.fract() == 0.0 && class(code) < vote.classes())
            }
            Target::Survival { events, exposures } => {
                events.len() == exposures.len() && is_amounts(events) && is_amounts(exposures)
            }
        };
        let has_rows = self.values().len() == bags.rows();
        require(is_valid && has_rows, "there must be one valid response per row")
    }
}

/// How large and how random each tree is.
#[derive(Debug, Clone, Copy)]
pub struct Shape<'a> {
    /// The number of columns that each node draws and searches.
    pub columns_per_node: usize,
    /// Nodes of this size or less, but for the root, are not split. Classification counts distinct
    /// rows, and the others count draws.
    pub node_size: usize,
    /// The most leaves, which are given out level by level.
    pub max_leaves: Option<usize>,
    /// The depth of the deepest leaf, the root's being 0.
    pub max_depth: Option<usize>,
    /// Per column, how predictions must move with it.
    pub monotone: Option<&'a [Trend]>,
}

/// Grows trees on bags of one data set.
pub struct Planter<'a> {
    target: Target<'a>,
    shape: Shape<'a>,
    /// The rows, by class if they have one. A row's position here is its *item*.
    rows: Vec<Row>,
    ranks: Ranks,
    /// A power of two by which a huge response is multiplied, so that its sums stay finite.
    scale: f64,
    job: &'a Job,
}

impl<'a> Planter<'a> {
    /// Ranks the columns, once for all trees.
    pub fn new(
        data: &Predictors,
        target: Target<'a>,
        shape: Shape<'a>,
        job: &'a Job,
    ) -> Result<Self> {
        let (columns, values) = (data.columns().len(), target.values());
        require(values.len() == data.rows(), "the response and the predictors differ in length")?;
        require(shape.max_leaves != Some(0), "a tree needs a leaf")?;
        require(shape.columns_per_node <= columns, "a node cannot draw that many predictors")?;
        let mut rows = Vec::from_iter(0..data.rows() as Row);
        let mut has_one_mean = true;
        if let Target::Classes { codes, vote } = target {
            rows.sort_by_key(|&row| codes[row as usize] as u32);
            has_one_mean = vote.classes() <= 2;
        }
        require(
            shape.monotone.is_none_or(|trends| trends.len() == columns && has_one_mean),
            "a monotone forest needs a trend per predictor, and a number or two classes to predict",
        )?;
        let scale = if values.iter().any(|y| y.abs() > 1e290) { 0.5_f64.powi(64) } else { 1.0 };
        Ok(Planter {
            target,
            shape,
            ranks: job.phase("rank", || Ranks::new(data, &rows, job))?,
            rows,
            scale,
            job,
        })
    }

    /// Grows one tree per bag.
    pub fn plant(&self, bags: &Bags) -> Result<Vec<NewTree>> {
        self.target.check(bags)?;
        match self.target {
            Target::Classes { vote, .. } if vote.classes() > 2 => self.plant_by::<Classes>(bags),
            // The Gini index of two classes is twice the sum of squares of their codes.
            Target::Classes { .. } => self.plant_by::<TwoClasses>(bags),
            _ => self.plant_by::<Numbers>(bags),
        }
    }

    fn plant_by<S: Sums>(&self, bags: &Bags) -> Result<Vec<NewTree>> {
        let (job, rows) = (self.job, self.rows.len());
        require_memory(job.threads() * rows * (128 + 4 * self.ranks.columns.len()))?;
        job.plan(bags.trees().saturating_mul(rows));
        // A builder's room is kept from one tree to the next.
        let idle = Mutex::new(Vec::new());
        let builders = || idle.lock().expect("no holder of the lock panics");
        job.map(0..bags.trees(), |position| {
            let (bag, level) = (bags.draw(position), fearless_simd::Level::new());
            let taken = builders().pop();
            let mut builder = taken.unwrap_or_else(|| Builder::<S>::new(self));
            let tree = fearless_simd::dispatch!(level, simd => builder.grow(simd, &bag))?;
            builders().push(builder);
            if position == 0 {
                // The caller will copy the trees, which are all about as large as the first.
                require_memory(tree.bytes().saturating_mul(2 * bags.trees()))?;
            }
            job.advance(rows);
            Ok(tree)
        })
    }
}
