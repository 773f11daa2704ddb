//! Grows a tree, and cross-validates each row of its complexity table.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Folds;
use super::folds::total_errors;
use crate::grow::Learner;
use crate::prune::{Pruned, Pruning};
use crate::runtime::Result;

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
