//! Scores a grid of complexities on held-out rows, from one tree per fold.
//!
//! Every score is a function of weighted sums over the held-out rows. A node predicts its rows over
//! one range of the grid and adds their sums to that range, so a row descends once, however long
//! the grid is.

use super::Folds;
use super::folds::FoldTree;
use super::probability::score_probabilities;
use crate::criterion::ClassResponse;
use crate::data::{Row, Weights};
use crate::grow::Learner;
use crate::prune::RangeSums;
use crate::runtime::Result;

/// Values whose variance is below this share of their mean square differ only by rounding.
const NEGLIGIBLE_VARIANCE: f64 = 1e-12;

/// What held-out predictions are compared with. It has an entry for each of the learner's rows.
#[derive(Debug, Clone, Copy)]
pub enum Truth<'a> {
    /// Classes. The scores are the accuracy, Cohen's kappa and, given a loss matrix, the mean loss.
    Classes {
        /// The response that the trees are fitted to.
        response: &'a ClassResponse<'a>,
        /// Whether the area under the ROC curve, the Brier score and the log loss follow.
        probabilities: bool,
    },
    /// Numbers. The scores are the root mean squared error, the squared correlation and the mean
    /// absolute error.
    Numbers {
        /// The response that the trees are fitted to.
        values: &'a [f64],
        /// What is added to both it and the predictions.
        offset: Option<&'a [f64]>,
    },
}

/// One measure of a pruning on a fold, if it is defined there.
pub type Score = Option<f64>;

impl Learner<'_> {
    /// The scores of each fold (outermost) at each of `descending` shares of the root's risk, with
    /// held-out rows counting by `weights`. A fold whose rows have no weight has no scores.
    ///
    /// The last share must be the learner's own setting. Each fold's tree is the one that its
    /// training rows would give as a data set of their own.
    pub fn score_grid(
        &self,
        folds: &Folds,
        descending: &[f64],
        truth: Truth,
        weights: Weights,
    ) -> Result<Vec<Vec<Vec<Score>>>> {
        weights.check(self.data.rows())?;
        let mut grid = descending.to_vec();
        // The tree was grown at the last share, and rounding must not prune it further.
        if let Some(least) = grid.last_mut() {
            *least = f64::NEG_INFINITY;
        }
        self.map_folds(folds, |sample| {
            let mut tree = self.standalone_tree(sample)?;
            tree.held_out.retain(|&row| weights.get(row) > 0.0);
            if tree.held_out.is_empty() {
                return Ok(vec![Vec::new(); grid.len()]);
            }
            let weight = weights.sum(&tree.held_out);
            let held_out = HeldOut { tree: &tree, grid: &grid, weights, weight };
            match truth {
                Truth::Numbers { values, offset } => Ok(score_numbers(&held_out, values, offset)),
                Truth::Classes { response, probabilities } => {
                    let mut scores = score_classes(&held_out, response);
                    if probabilities {
                        let ClassResponse { labels, prior, .. } = *response;
                        let more = score_probabilities(&held_out, labels, prior, self.job)?;
                        scores.iter_mut().zip(more).for_each(|(all, more)| all.extend(more));
                    }
                    Ok(scores)
                }
            }
        })
    }
}

/// A fold's rows, and the prunings that predict them.
pub(super) struct HeldOut<'a> {
    pub tree: &'a FoldTree<'a>,
    pub grid: &'a [f64],
    weights: Weights<'a>,
    /// That of all the rows.
    weight: f64,
}

impl HeldOut<'_> {
    /// The weighted sums of `terms` over `rows`.
    pub fn sums<const N: usize>(
        &self,
        rows: &[Row],
        terms: impl Fn(usize) -> [f64; N],
    ) -> [f64; N] {
        rows.iter().fold([0.0; N], |sums, &row| {
            let (weight, terms) = (self.weights.get(row), terms(row as usize));
            std::array::from_fn(|i| sums[i] + weight * terms[i])
        })
    }

    /// At each point of the grid, the weighted means of `terms(prediction)(row)`.
    pub fn means<const N: usize, F: Fn(usize) -> [f64; N]>(
        &self,
        terms: impl Fn(&[f64]) -> F,
    ) -> Vec<[f64; N]> {
        let mut totals = [(); N].map(|()| RangeSums::new(self.grid.len()));
        self.tree.predict(|rows, span, value| {
            let range = span.within(self.grid);
            if !range.is_empty() {
                for (total, sum) in totals.iter_mut().zip(self.sums(rows, terms(value))) {
                    total.add(range.clone(), sum);
                }
            }
        });
        let totals = totals.map(RangeSums::finish);
        let at = |point: usize| std::array::from_fn(|i| totals[i][point] / self.weight);
        (0..self.grid.len()).map(at).collect()
    }
}

fn score_classes(held_out: &HeldOut, response: &ClassResponse) -> Vec<Vec<Score>> {
    let ClassResponse { labels, loss, .. } = response;
    let mut weights = vec![0.0; response.classes];
    for &row in &held_out.tree.held_out {
        weights[labels[row as usize] as usize] += held_out.weights.get(row);
    }
    let total: f64 = weights.iter().sum();
    let means = held_out.means(|value| {
        let class = value[0] as usize;
        let wrong_by_chance = 1.0 - weights[class] / total;
        move |row| {
            let truth = labels[row] as usize;
            let loss = loss.as_ref().map_or(0.0, |loss| loss[(truth, class)]);
            [f64::from(truth != class), wrong_by_chance, loss]
        }
    });
    let scores = |[wrong, by_chance, cost]: [f64; 3]| {
        let kappa = (by_chance > 0.0).then(|| 1.0 - wrong / by_chance);
        [Some(1.0 - wrong), kappa].into_iter().chain(loss.as_ref().map(|_| Some(cost))).collect()
    };
    means.into_iter().map(scores).collect()
}

fn score_numbers(held_out: &HeldOut, values: &[f64], offset: Option<&[f64]>) -> Vec<Vec<Score>> {
    let tree = held_out.tree;
    let rows = || tree.held_out.iter().map(|&row| row as usize);
    // Squares are taken of amounts near 1, which neither overflow nor cancel.
    let first = tree.held_out[0] as usize;
    let shift = |row: usize| offset.map_or(0.0, |offset| offset[row] - offset[first]);
    let nodes = &tree.pruned.model.nodes;
    let root = nodes[0].fit.value[0];
    let observed = rows().map(|row| values[row] - root);
    let predicted = nodes.iter().map(|node| node.fit.value[0] - root);
    let amounts = observed.chain(predicted).chain(rows().map(shift));
    let unit = amounts.map(f64::abs).fold(f64::MIN_POSITIVE, f64::max);

    let means = held_out.means(|value| {
        let mean = value[0];
        move |row| {
            let error = (values[row] - mean) / unit;
            let y = (values[row] - values[first] + shift(row)) / unit;
            let p = (mean - root + shift(row)) / unit;
            [error * error, error.abs(), y, y * y, p, p * p, y * p]
        }
    });
    let variance = |mean: f64, square: f64| {
        Some(square - mean * mean).filter(|&rest| rest > NEGLIGIBLE_VARIANCE * square)
    };
    let scores = |[squared, absolute, y, yy, p, pp, yp]: [f64; 7]| {
        let variances = variance(y, yy).zip(variance(p, pp));
        let explained = variances.map(|(a, b)| ((yp - y * p).powi(2) / (a * b)).min(1.0));
        vec![Some(squared.sqrt() * unit), explained, Some(absolute * unit)]
    };
    means.into_iter().map(scores).collect()
}
