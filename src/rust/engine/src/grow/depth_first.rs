//! The usual order of growth: each node's best split, down to where the stopping rule ends it.

use super::{Detail, Node, Splitter, Subtree};
use crate::runtime::Result;
use crate::strategy::Strategy;

/// A fold's tree, which has others to run beside, forks only at nodes with this many rows. Below
/// them, what one child turns out to be worth can spare the search of the other.
const LEAST_FORKED_IN_FOLD: usize = 1 << 15;

impl<S: Strategy> Splitter<'_, S> {
    /// Grows all that is below a node. It recurses, so [`crate::settings::Growth`] bounds the depth.
    pub fn grow_depth_first(&self, node: Node<S::State>) -> Result<Subtree> {
        Ok(self.descend(node, true)?.0)
    }

    /// Gives also the subtree's surplus. A node that is `uncounted` adds its rows to the progress.
    pub(super) fn descend(
        &self,
        mut node: Node<S::State>,
        uncounted: bool,
    ) -> Result<(Subtree, f64)> {
        let (rows, least_surplus) = (node.rows.len(), node.least_surplus);
        let forks = self.plan.is_parallel(rows)
            && (self.detail != Detail::Routing || rows >= LEAST_FORKED_IN_FOLD);
        let splits = self.find(&mut node)?;
        let is_found = !splits.candidates.is_empty();
        let is_leaf = !is_found || node.depth >= self.growth.max_depth;
        if uncounted && (is_leaf || !self.plan.is_parallel(rows)) {
            self.job.advance(rows);
        }
        if is_leaf {
            let mut leaf = node.into_leaf();
            leaf.summary.cut_short = is_found;
            return Ok((leaf, 0.0));
        }

        let (inner, [left, right]) = self.apply(node, splits)?;
        let fall =
            inner.summary.fit.risk - inner.summary.stay_risk - left.fit.risk - right.fit.risk;
        let grow = |child| self.descend(child, uncounted && self.plan.is_parallel(rows));
        let (left, right) = if forks {
            let (left, right) = self.job.join(|| grow(left), || grow(right));
            (left?, right?)
        } else if let Some(shortfall) = self.shortfall(least_surplus, fall) {
            // The child with less risk is the quicker to settle, and raises the bar for the other.
            let in_turn = |first, second: Node<S::State>| -> Result<_> {
                let first = grow(first)?;
                let least_surplus = second.least_surplus.max(shortfall - first.1);
                Ok((first, grow(Node { least_surplus, ..second })?))
            };
            if left.fit.risk <= right.fit.risk {
                in_turn(left, right)?
            } else {
                in_turn(right, left).map(|(right, left)| (left, right))?
            }
        } else {
            (grow(left)?, grow(right)?)
        };
        Ok((Subtree::join(inner, [left.0, right.0]), self.surplus(fall, left.1 + right.1)))
    }
}
