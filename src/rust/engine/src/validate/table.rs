//! Grows a tree, and cross-validates each row of its complexity table.

use super::Folds;
use super::folds::total_errors;
use crate::grow::{Detail, Learner};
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
    /// With nothing to gain from pruning, no report would be wasted.
    fn first_detail(&self) -> Result<Detail> {
        let is_cut =
            self.least_complexity()? * self.root.risk > 0.0 || self.growth.max_leaves.is_some();
        Ok(if is_cut { Detail::Primary } else { Detail::Full })
    }

    /// Grows and prunes the tree under the complexity rule. It needs [`Self::tabulate`] next.
    pub fn grow_pruned(&self, has_folds: bool) -> Result<Pruned> {
        let detail = self.first_detail()?;
        let model = self.grow_main(detail, detail == Detail::Primary || has_folds)?;
        Ok(model.prune(self.least_complexity()? * self.root.risk))
    }

    /// Completes the reports of that tree, and tabulates its prunings.
    pub fn tabulate(
        &self,
        mut pruned: Pruned,
        folds: Option<&Folds>,
    ) -> Result<(Pruned, Vec<Pruning>)> {
        let detail = self.first_detail()?;
        let mut table = pruned.prunings();
        if let [unsplit] = table.as_mut_slice() {
            // As in rpart, a tree that has no split is not cross-validated.
            unsplit.validated = folds.map(|_| (0.0, 0.0));
            return Ok((pruned, table));
        }

        let thresholds = typical_thresholds(&table);
        let least_threshold = thresholds[thresholds.len() - 1];
        let (reported, errors) = self.job.join(
            || {
                (detail == Detail::Primary)
                    .then(|| self.complete_reports(&pruned.model))
                    .transpose()
            },
            || folds.map(|folds| self.fold_errors(folds, least_threshold)).transpose(),
        );
        if let Some(reported) = reported? {
            pruned.model = reported;
        }
        if let Some(errors) = errors? {
            let [sums, squares] = total_errors(&errors, &thresholds, self.job)?;
            for (pruning, (sum, squares)) in table.iter_mut().zip(sums.into_iter().zip(squares)) {
                let variance = squares - sum * sum / self.root.weight;
                let spread = if sum.is_finite() { variance.max(0.0).sqrt() } else { sum };
                pruning.validated = Some((sum, spread));
            }
        }
        Ok((pruned, table))
    }
}
