//! Scores a grid of complexities on held-out rows, from one tree per fold.
//!
//! Every score is a function of sums over the held-out rows. A node predicts its rows over one
//! range of the grid and adds their sums to that range, so a row descends once, however long the
//! grid is. Rows count equally, whatever their weight in fitting.

use super::Folds;
use super::folds::FoldTree;
use crate::data::Row;
use crate::grow::Learner;
use crate::prune::RangeSums;
use crate::runtime::Result;

/// Values whose variance is below this share of their mean square differ only by rounding.
const NEGLIGIBLE_VARIANCE: f64 = 1e-12;

/// What held-out predictions are compared with. It has an entry for each of the learner's rows.
#[derive(Debug, Clone, Copy)]
pub enum Truth<'a> {
    /// Classes. The scores are the accuracy and Cohen's kappa.
    Classes {
        /// Each row's class, from 0.
        labels: &'a [u32],
        /// The number of classes.
        classes: usize,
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
    /// The scores of each fold (outermost) at each of `descending` shares of the root's risk.
    ///
    /// The last share must be the learner's own setting. Each fold's tree is the one that its
    /// training rows would give as a data set of their own.
    pub fn score_grid(
        &self,
        folds: &Folds,
        descending: &[f64],
        truth: Truth,
    ) -> Result<Vec<Vec<Vec<Score>>>> {
        let mut grid = descending.to_vec();
        // The tree was grown at the last share, and rounding must not prune it further.
        if let Some(least) = grid.last_mut() {
            *least = f64::NEG_INFINITY;
        }
        self.map_folds(folds, |sample| {
            let tree = &mut self.standalone_tree(sample)?;
            Ok(match truth {
                Truth::Classes { labels, classes } => score_classes(tree, &grid, labels, classes),
                Truth::Numbers { values, offset } => score_numbers(tree, &grid, values, offset),
            })
        })
    }
}

/// At each point of the grid, the sums over the held-out rows of `terms(row, prediction)`.
fn sum_terms<const N: usize>(
    tree: &mut FoldTree,
    grid: &[f64],
    terms: impl Fn(usize, f64) -> [f64; N],
) -> impl Iterator<Item = [f64; N]> {
    let mut totals = [(); N].map(|()| RangeSums::new(grid.len()));
    tree.predict(|rows, span, value| {
        let range = span.within(grid);
        if range.is_empty() {
            return;
        }
        let add = |sums: [f64; N], &row: &Row| {
            let terms = terms(row as usize, value[0]);
            std::array::from_fn(|i| sums[i] + terms[i])
        };
        for (total, sum) in totals.iter_mut().zip(rows.iter().fold([0.0; N], add)) {
            total.add(range.clone(), sum);
        }
    });
    let totals = totals.map(RangeSums::finish);
    (0..grid.len()).map(move |point| std::array::from_fn(|i| totals[i][point]))
}

fn score_classes(
    tree: &mut FoldTree,
    grid: &[f64],
    labels: &[u32],
    classes: usize,
) -> Vec<Vec<Score>> {
    let rows = tree.held_out.len() as f64;
    let mut counts = vec![0.0; classes];
    tree.held_out.iter().for_each(|&row| counts[labels[row as usize] as usize] += 1.0);
    let terms =
        |row: usize, class: f64| [f64::from(labels[row] == class as u32), counts[class as usize]];
    // Both are counted in pairs of rows, so that they are whole numbers.
    let scores = |[right, by_chance]: [f64; 2]| {
        let possible = rows * rows - by_chance;
        vec![Some(right / rows), (possible > 0.0).then(|| (right * rows - by_chance) / possible)]
    };
    sum_terms(tree, grid, terms).map(scores).collect()
}

fn score_numbers(
    tree: &mut FoldTree,
    grid: &[f64],
    values: &[f64],
    offset: Option<&[f64]>,
) -> Vec<Vec<Score>> {
    let rows = tree.held_out.len() as f64;
    let held_out = || tree.held_out.iter().map(|&row| row as usize);
    // Squares are taken of amounts near 1, which neither overflow nor cancel.
    let first = tree.held_out[0] as usize;
    let shift = |row: usize| offset.map_or(0.0, |offset| offset[row] - offset[first]);
    let nodes = &tree.pruned.model.nodes;
    let root = nodes[0].fit.value[0];
    let observed = held_out().map(|row| values[row] - root);
    let predicted = nodes.iter().map(|node| node.fit.value[0] - root);
    let amounts = observed.chain(predicted).chain(held_out().map(shift));
    let unit = amounts.map(f64::abs).fold(f64::MIN_POSITIVE, f64::max);

    let terms = |row: usize, mean: f64| {
        let error = (values[row] - mean) / unit;
        let y = (values[row] - values[first] + shift(row)) / unit;
        let p = (mean - root + shift(row)) / unit;
        [error * error, error.abs(), y, y * y, p, p * p, y * p]
    };
    let variation = |sum: f64, squares: f64| {
        Some(squares - sum * sum / rows).filter(|&rest| rest > NEGLIGIBLE_VARIANCE * squares)
    };
    let scores = |[squared, absolute, y, yy, p, pp, yp]: [f64; 7]| {
        let variations = variation(y, yy).zip(variation(p, pp));
        let explained = variations.map(|(a, b)| ((yp - y * p / rows).powi(2) / (a * b)).min(1.0));
        vec![Some((squared / rows).sqrt() * unit), explained, Some(absolute / rows * unit)]
    };
    sum_terms(tree, grid, terms).map(scores).collect()
}
