//! The complexity table: the size, risk and cross-validated error of each pruning of a tree.

use super::{Pruned, RangeSums, spans};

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
    pub(crate) fn prunings(&self) -> Vec<Pruning> {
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
