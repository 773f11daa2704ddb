//! Grows a tree without each fold, and judges all its prunings on that fold.

use std::borrow::Cow;

use ndarray::{ArrayViewMut3, s};

use crate::criterion::accumulate;
use crate::data::{Row, RowSet};
use crate::grow::{Learner, Sample};
use crate::prune::{Pruned, RangeSums, Span, Spans, spans};
use crate::runtime::{Error, Job, Result, require};
use crate::settings::Stop;
use crate::tree::BLOCK_ROWS;

/// With this many thresholds, the errors of some folds are worth a thread.
const PARALLEL_THRESHOLDS: usize = 256;

/// A division of the rows into folds.
#[derive(Debug, Clone)]
pub struct Folds<'a> {
    labels: Cow<'a, [i32]>,
    /// The labels that occur, ascending.
    in_use: Vec<i32>,
}

impl<'a> Folds<'a> {
    /// Takes a label per row, from 1 up to at most the number of rows.
    pub fn new(labels: impl Into<Cow<'a, [i32]>>) -> Result<Self> {
        let labels = labels.into();
        let is_valid = |label: i32| (label as usize).wrapping_sub(1) < labels.len();
        let highest = labels.iter().fold(0, |highest, &label| highest.max(label as u32));
        require(labels.is_empty() || is_valid(highest as i32), "folds must be numbered from 1")?;
        let mut occurs = vec![false; highest as usize + 1];
        labels.iter().for_each(|&label| occurs[label as usize] = true);
        require(!occurs[0], "folds must be numbered from 1")?;
        let in_use = (0..).zip(occurs).filter_map(|(label, occurs)| occurs.then_some(label));
        Ok(Folds { labels, in_use: in_use.collect() })
    }
}

/// A tree grown without one fold.
pub(crate) struct FoldTree<'a> {
    learner: &'a Learner<'a>,
    pub pruned: Pruned,
    spans: Vec<Spans>,
    pub held_out: Vec<Row>,
    /// The tree's share of the training weight, by which thresholds are scaled for it.
    pub share: f64,
}

impl<'a> FoldTree<'a> {
    fn new(learner: &'a Learner, mut pruned: Pruned, sample: &Sample, share: f64) -> Result<Self> {
        learner.serve_held_out(&mut pruned.model, sample)?;
        let spans = spans(&pruned.model.tree, &pruned.complexity);
        Ok(FoldTree { learner, pruned, spans, held_out: sample.held_out.to_vec(), share })
    }

    /// Routes the held-out rows. `visit` gets each group of them that a node predicts, the
    /// thresholds at which it does, and the node's value.
    pub fn predict(&self, visit: impl FnMut(&[Row], Span, &[f64])) {
        self.predict_some(&self.held_out, visit);
    }

    fn predict_some(&self, held_out: &[Row], mut visit: impl FnMut(&[Row], Span, &[f64])) {
        let (model, spans) = (&self.pruned.model, &self.spans);
        let data = self.learner.data;
        self.learner.job.phase("held-out rows", || {
            model.tree.route(data, held_out, |node, passing, ending| {
                for (rows, span) in
                    [(passing, spans[node].as_leaf), (ending, spans[node].in_tree())]
                {
                    if !rows.is_empty() {
                        visit(rows, span, &model.nodes[node].fit.value);
                    }
                }
            })
        });
    }
}

/// One fold's errors, by the thresholds at which it makes them.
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
            Stop::Gain(_) => Err(Error::Input("this needs the complexity rule".to_owned())),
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
        self.job.plan(folds.in_use.len() * rows - rows);
        self.job.map(folds.in_use.iter(), |&fold| {
            let sample =
                self.sample_without(RowSet::matching(&folds.labels, |label| label == fold));
            require(!sample.rows.is_empty(), "one fold holds all the rows that have weight")?;
            work(sample)
        })
    }

    /// Grows and prunes a fold's tree as if its rows were all the data. Its complexities are
    /// shares of its own root's risk.
    pub(crate) fn standalone_tree(&self, sample: Sample) -> Result<FoldTree<'_>> {
        let sample = Sample { standalone: true, ..sample };
        let model = self.grow_on(&sample)?;
        let risk = model.root_risk();
        let mut pruned = model.prune(self.least_complexity()? * risk);
        // The same rounding as in a fit's table, from which grids are often taken.
        pruned.complexity.iter_mut().for_each(|amount| *amount *= 1.0 / risk);
        FoldTree::new(self, pruned, &sample, 1.0)
    }

    /// Grows and prunes a fold's tree, at its share of the whole data's least complexity. It will
    /// serve no threshold below `least_threshold`, which is for all the data.
    fn fold_tree(&self, mut sample: Sample, least_threshold: f64) -> Result<FoldTree<'_>> {
        let share = self.weights.total(&sample.rows) / self.root.weight;
        let risk = self.root.risk * share;
        (sample.reference_risk, sample.least_pruning) = (Some(risk), least_threshold * share);
        let pruned = self.grow_on(&sample)?.prune(self.least_complexity()? * risk);
        FoldTree::new(self, pruned, &sample, share)
    }

    pub(crate) fn fold_errors(
        &self,
        folds: &Folds,
        least_threshold: f64,
    ) -> Result<Vec<FoldErrors>> {
        self.map_folds(folds, |sample| {
            let tree = self.fold_tree(sample, least_threshold)?;
            // Each piece pays for a walk over the tree, so it has as many rows.
            let size = BLOCK_ROWS.max(tree.pruned.model.tree.size());
            let pieces = self.job.map_if(
                tree.held_out.len() > size,
                tree.held_out.chunks(size),
                |piece| {
                    let mut sums = Ok(Vec::new());
                    tree.predict_some(piece, |rows, span, value| {
                        if let Ok(so_far) = &mut sums {
                            match self.error_sums(rows, value) {
                                Ok(more) => so_far.push((span, more)),
                                Err(error) => sums = Err(error),
                            }
                        }
                    });
                    sums
                },
            )?;
            Ok(FoldErrors { share: tree.share, sums: pieces.concat() })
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
        let least_threshold = order.last().map_or(0.0, |&least| shares[least] * self.root.risk);
        self.map_folds(folds, |sample| {
            let tree = self.fold_tree(sample, least_threshold)?;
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
pub(crate) fn total_errors(
    folds: &[FoldErrors],
    descending: &[f64],
    job: &Job,
) -> Result<[Vec<f64>; 2]> {
    if let [_, _, ..] = folds
        && descending.len() >= PARALLEL_THRESHOLDS
    {
        let (first, second) = folds.split_at(folds.len() / 2);
        let halves = job.join(
            || total_errors(first, descending, job),
            || total_errors(second, descending, job),
        );
        let (mut all, more) = (halves.0?, halves.1?);
        all.iter_mut().zip(more).for_each(|(all, more)| accumulate(all, &more));
        return Ok(all);
    }
    let mut totals = [(); 2].map(|()| RangeSums::new(descending.len()));
    for fold in folds {
        job.check()?;
        let thresholds = Vec::from_iter(descending.iter().map(|threshold| threshold * fold.share));
        for (span, sums) in &fold.sums {
            let range = span.within(&thresholds);
            for (total, &sum) in totals.iter_mut().zip(sums) {
                total.add(range.clone(), sum);
            }
        }
    }
    Ok(totals.map(RangeSums::finish))
}
