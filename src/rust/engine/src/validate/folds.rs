//! Grows a tree without each fold, and judges all its prunings on that fold.

use ndarray::{ArrayViewMut3, s};

use crate::data::Row;
use crate::grow::{Learner, Sample};
use crate::prune::{Pruned, RangeSums, Span, spans};
use crate::runtime::{Error, Result, require};
use crate::settings::Stop;

/// A division of the rows into folds.
#[derive(Debug, Clone)]
pub struct Folds<'a> {
    labels: &'a [i32],
    /// The rows of each fold, from the one labelled 1.
    members: Vec<Vec<Row>>,
}

impl<'a> Folds<'a> {
    /// Takes a label per row, from 1 up to at most the number of rows.
    pub fn new(labels: &'a [i32]) -> Result<Self> {
        let mut members = Vec::new();
        for (row, &label) in (0..).zip(labels) {
            let fold = (label as usize).wrapping_sub(1);
            if fold >= members.len() {
                require(fold < labels.len(), "folds must be numbered from 1")?;
                members.resize(fold + 1, Vec::new());
            }
            members[fold].push(row);
        }
        Ok(Folds { labels, members })
    }
}

/// A tree grown without one fold.
pub(crate) struct FoldTree<'a> {
    learner: &'a Learner<'a>,
    pub pruned: Pruned,
    pub held_out: Vec<Row>,
    /// The tree's share of the training weight, by which thresholds are scaled for it.
    pub share: f64,
}

impl FoldTree<'_> {
    /// Routes the held-out rows. `visit` gets each group of them that a node predicts, the
    /// thresholds at which it does, and the node's value.
    pub fn predict(&self, mut visit: impl FnMut(&[Row], Span, &[f64])) {
        let model = &self.pruned.model;
        let spans = spans(&model.tree, &self.pruned.complexity);
        let data = self.learner.data;
        model.tree.route(data, &self.held_out, |node, passing, ending| {
            for (rows, span) in [(passing, spans[node].as_leaf), (ending, spans[node].in_tree())] {
                if !rows.is_empty() {
                    visit(rows, span, &model.nodes[node].fit.value);
                }
            }
        });
    }
}

/// One fold's errors, kept until the thresholds are known.
pub(crate) struct FoldErrors {
    share: f64,
    /// Weighted sums of errors and of their squares.
    sums: Vec<(Span, [f64; 2])>,
}

impl Learner<'_> {
    /// The complexity rule's setting.
    pub(crate) fn least_complexity(&self) -> Result<f64> {
        match self.growth.stop {
            Stop::Complexity(share) => Ok(share),
            Stop::Gain(_) | Stop::Pure => {
                Err(Error::Input("this needs the complexity rule".to_owned()))
            }
        }
    }

    /// Applies `work` to each fold's sample, in parallel.
    pub(crate) fn map_folds<T: Send>(
        &self,
        folds: &Folds,
        work: impl Fn(Sample) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let rows = self.data.rows();
        require(folds.labels.len() == rows, "there must be one fold label per row")?;
        let in_use = (1..).zip(&folds.members).filter(|(_, rows)| !rows.is_empty());
        self.job.plan(in_use.clone().count() * rows - rows);
        self.job.map(in_use, |(label, held_out)| {
            let mut sample = self.sample(|row| folds.labels[row as usize] != label);
            require(!sample.rows.is_empty(), "one fold holds all the rows that have weight")?;
            sample.held_out.clone_from(held_out);
            work(sample)
        })
    }

    /// Grows and prunes a fold's tree as if its rows were all the data. Its complexities are
    /// shares of its own root's risk.
    pub(crate) fn standalone_tree(&self, sample: Sample) -> Result<FoldTree<'_>> {
        let held_out = sample.held_out.clone();
        let model = self.grow_on(Sample { standalone: true, ..sample })?;
        let risk = model.root_risk();
        let mut pruned = model.prune(self.least_complexity()? * risk);
        // The same rounding as in a fit's table, from which grids are often taken.
        pruned.complexity.iter_mut().for_each(|amount| *amount *= 1.0 / risk);
        Ok(FoldTree { learner: self, pruned, held_out, share: 1.0 })
    }

    /// Grows and prunes a fold's tree, at its share of the whole data's least complexity.
    fn fold_tree(&self, mut sample: Sample) -> Result<FoldTree<'_>> {
        let share = self.weights.sum(&sample.rows) / self.root.weight;
        let (held_out, risk) = (sample.held_out.clone(), self.root.risk * share);
        sample.reference_risk = Some(risk);
        Ok(FoldTree {
            learner: self,
            pruned: self.grow_on(sample)?.prune(self.least_complexity()? * risk),
            held_out,
            share,
        })
    }

    /// Stops early, with an error, once the errors are no longer wanted.
    pub(crate) fn fold_errors(
        &self,
        folds: &Folds,
        are_wanted: impl Fn() -> bool + Sync,
    ) -> Result<Vec<FoldErrors>> {
        self.map_folds(folds, |sample| {
            if !are_wanted() {
                return Err(Error::Stopped);
            }
            let tree = self.fold_tree(sample)?;
            let mut sums = Ok(Vec::new());
            tree.predict(|rows, span, value| {
                if let Ok(so_far) = &mut sums {
                    match self.error_sums(rows, value) {
                        Ok(more) => so_far.push((span, more)),
                        Err(error) => sums = Err(error),
                    }
                }
            });
            Ok(FoldErrors { share: tree.share, sums: sums? })
        })
    }

    fn error_sums(&self, rows: &[Row], value: &[f64]) -> Result<[f64; 2]> {
        let weights = rows.iter().map(|&row| self.weights.get(row));
        let counted = weights.zip(self.errors(rows, value)?).filter(|&(weight, _)| weight > 0.0);
        Ok(counted.fold([0.0; 2], |[sum, squares], (weight, error)| {
            [sum + weight * error, squares + weight * error * error]
        }))
    }

    /// Predicts each row from the tree of the other folds, pruned at each of `shares` of the
    /// root's risk. `predictions` has axes for the first entries of a value, the shares and the
    /// rows.
    pub fn cross_predict(
        &self,
        folds: &Folds,
        shares: &[f64],
        predictions: ArrayViewMut3<f64>,
    ) -> Result<()> {
        let mut order = Vec::from_iter(0..shares.len());
        order.sort_by(|&a, &b| shares[b].total_cmp(&shares[a]));
        let predictions = std::sync::Mutex::new(predictions);
        self.map_folds(folds, |sample| {
            let tree = self.fold_tree(sample)?;
            let scale = self.root.risk * tree.share;
            let thresholds = Vec::from_iter(order.iter().map(|&i| shares[i] * scale));
            let mut predictions = predictions.lock().expect("no other fold has panicked");
            tree.predict(|rows, span, value| {
                for &pruning in &order[span.within(&thresholds)] {
                    let mut entries = predictions.slice_mut(s![.., pruning, ..]);
                    for (mut by_row, &entry) in entries.outer_iter_mut().zip(value) {
                        rows.iter().for_each(|&row| by_row[row as usize] = entry);
                    }
                }
            });
            Ok(())
        })
        .map(drop)
    }
}

/// The sums of errors and of their squares over all folds, at each of `descending` thresholds.
pub(crate) fn total_errors(folds: &[FoldErrors], descending: &[f64]) -> [Vec<f64>; 2] {
    let mut totals = [(); 2].map(|()| RangeSums::new(descending.len()));
    for fold in folds {
        let thresholds = Vec::from_iter(descending.iter().map(|threshold| threshold * fold.share));
        for (span, sums) in &fold.sums {
            let range = span.within(&thresholds);
            for (total, &sum) in totals.iter_mut().zip(sums) {
                total.add(range.clone(), sum);
            }
        }
    }
    totals.map(RangeSums::finish)
}
