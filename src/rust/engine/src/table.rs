//! The complexity table: the size, risk and cross-validated error of each pruning of a tree.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::cross_validate::total_errors;
use crate::sequence::{RangeSums, spans};
use crate::{Folds, Learner, Pruned, Result};

/// One pruning. Its figures are in the units of the risk.
#[derive(Debug, Clone, PartialEq)]
pub struct Pruning {
    /// It keeps the splits whose complexity exceeds this.
    pub complexity: f64,
    /// The number of those splits.
    pub splits: usize,
    /// Its risk on the training rows.
    pub risk: f64,
    /// The cross-validated risk and its standard error, if there were folds.
    pub validated: Option<(f64, f64)>,
}

impl Pruned {
    /// Every distinct pruning, from the root alone to the whole tree.
    fn prunings(&self) -> Vec<Pruning> {
        let mut thresholds = Vec::from_iter(self.complexity.iter().map(|c| c.max(self.least)));
        thresholds.sort_unstable_by(|a, b| b.total_cmp(a));
        thresholds.dedup();
        let [mut risks, mut splits] = [(); 2].map(|()| RangeSums::new(thresholds.len()));
        let spans = spans(&self.model.tree, &self.complexity);
        for (node, spans) in self.model.nodes.iter().zip(spans) {
            risks.add(spans.as_leaf.within(&thresholds), node.fit.risk);
            let as_branch = spans.as_branch.within(&thresholds);
            risks.add(as_branch.clone(), node.stay_risk);
            splits.add(as_branch, 1.0);
        }
        let figures = thresholds.into_iter().zip(splits.finish()).zip(risks.finish());
        let pruning = |((complexity, splits), risk)| Pruning {
            complexity,
            splits: splits as usize,
            risk,
            validated: None,
        };
        figures.map(pruning).collect()
    }
}

/// The threshold at which each pruning is judged: the geometric middle of its range.
fn typical_thresholds(table: &[Pruning]) -> Vec<f64> {
    let middles = table
        .windows(2)
        .map(|pair| (pair[0].complexity.max(0.0) * pair[1].complexity.max(0.0)).sqrt());
    let first = 10.0 * table[0].complexity.max(0.0);
    std::iter::once(first).chain(middles).collect()
}

impl Learner<'_> {
    /// Grows the tree under the complexity rule, and tabulates its prunings.
    pub fn grow_with_table(&self, folds: Option<&Folds>) -> Result<(Pruned, Vec<Pruning>)> {
        let least = self.least_complexity()? * self.root.risk;
        // A tree that has no split needs no folds, so they are given up once that is known.
        let is_split = AtomicBool::new(true);
        let grow = || {
            let pruned = self.grow()?.prune(least);
            let table = pruned.prunings();
            is_split.store(table.len() > 1, Relaxed);
            Ok((pruned, table))
        };
        let Some(folds) = folds else { return grow() };

        let (grown, errors) =
            self.job.join(grow, || self.fold_errors(folds, || is_split.load(Relaxed)));
        let (pruned, mut table) = grown?;
        if let [unsplit] = table.as_mut_slice() {
            unsplit.validated = Some((0.0, 0.0));
        } else {
            let [sums, squares] = total_errors(&errors?, &typical_thresholds(&table));
            for (pruning, (sum, squares)) in table.iter_mut().zip(sums.into_iter().zip(squares)) {
                let variance = squares - sum * sum / self.root.weight;
                let spread = if sum.is_finite() { variance.max(0.0).sqrt() } else { sum };
                pruning.validated = Some((sum, spread));
            }
        }
        Ok((pruned, table))
    }
}
