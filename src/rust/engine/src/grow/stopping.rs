//! Which nodes are searched at all.
//!
//! Under the complexity rule each split costs α. A subtree's *surplus* is the most by which any
//! pruning of it lowers the risk, less that cost. A split survives pruning only if its subtree has
//! a surplus, which is below the node's risk less α. So, as in an alpha-beta search, a node can be
//! left whole once nothing below it could save a weak split above it.
//!
//! α may be higher than the rule's own setting. A subtree that counts towards a split's complexity
//! is at least as complex itself, so weaker ones change nothing that a higher threshold keeps.

use super::{Detail, Node, Splitter};
use crate::criterion::Criterion;
use crate::settings::Stop;
use crate::strategy::Strategy;

/// Under [`Stop::Gain`], a node stays whole if its risk is within this share of the root's risk
/// of the least gain, as in `tree()`.
const NEGLIGIBLE_RISK: f64 = 1e-6;
/// A surplus must fall short by this share of α, so that rounding gives up no split.
const MARGIN: f64 = 1e-6;

impl<S: Strategy> Splitter<'_, S> {
    /// α, if splits that are sure to be pruned may be left out. The tree that remains is the same,
    /// but for the complexities of its leaves.
    fn split_cost(&self) -> Option<f64> {
        let Stop::Complexity(share) = self.growth.stop else { return None };
        let mut cost = share * self.reference_risk;
        // A budget of leaves is shared out among all the splits that the setting allows.
        if self.growth.max_leaves.is_none() {
            cost = cost.max((1.0 - MARGIN) * self.least_pruning);
        }
        (self.detail == Detail::Routing && S::IS_BUILT_IN && cost > 0.0).then_some(cost)
    }

    /// Whether a node is to be searched.
    pub fn is_open(&self, node: &Node<S::State>) -> bool {
        let (growth, fit) = (self.growth, &node.fit);
        let has_room = match growth.stop {
            Stop::Complexity(share) => {
                let least = share * self.reference_risk;
                node.budget > least
                    && fit.risk - node.least_surplus > self.split_cost().unwrap_or(least)
            }
            Stop::Gain(share) => fit.risk > (share + NEGLIGIBLE_RISK) * self.reference_risk,
        };
        has_room
            && !fit.pure
            && node.size() >= growth.min_split_rows
            && fit.weight >= growth.min_split_weight
            && (node.depth < growth.max_depth || growth.probe_max_depth)
    }

    /// The gain that a node's split must exceed.
    pub(super) fn least_gain(&self, node: &Node<S::State>) -> f64 {
        if let Stop::Gain(share) = self.growth.stop {
            return share * self.reference_risk;
        }
        // With too little risk to pay for two splits, the first must pay for itself. Costs and
        // missing values would part its gain from its fall in risk.
        match self.split_cost() {
            Some(cost)
                if node.fit.risk - node.least_surplus <= (2.0 - MARGIN) * cost
                    && self.gains_cover_all_rows =>
            {
                let fall = node.least_surplus + (1.0 - MARGIN) * cost;
                self.strategy.criterion().least_gain(&node.fit, fall)
            }
            _ => f64::NEG_INFINITY,
        }
    }

    /// What the children's surpluses must add up to, for a split with this `fall` in risk.
    pub(super) fn shortfall(&self, least_surplus: f64, fall: f64) -> Option<f64> {
        self.split_cost().map(|cost| least_surplus + (1.0 - MARGIN) * cost - fall)
    }

    /// The surplus of a split with this `fall` in risk, given its children's.
    pub(super) fn surplus(&self, fall: f64, of_children: f64) -> f64 {
        (fall + of_children - self.split_cost().unwrap_or(0.0)).max(0.0)
    }

    /// Sets the limits of the children of `parent`, whose split has this `fall` in risk.
    pub(super) fn limit(
        &self,
        parent: &Node<S::State>,
        fall: f64,
        children: &mut [Node<S::State>; 2],
    ) {
        let Stop::Complexity(share) = self.growth.stop else { return };
        let (risk, least) = (parent.fit.risk, share * self.reference_risk);
        // These are rpart's budgets: see `prune/complexity.rs`. Its right one depends on the left
        // subtree, whose fall per split is at most half the risk.
        children[0].budget = risk.min(parent.budget) - least;
        let per_left_split = if self.is_open(&children[0]) { risk / 2.0 } else { 0.0 };
        let beside_left = risk - children[0].fit.risk;
        children[1].budget = parent.budget.min(beside_left.max(per_left_split)) - least;

        if let Some((shortfall, cost)) =
            self.shortfall(parent.least_surplus, fall).zip(self.split_cost())
        {
            let most = |child| if self.is_open(child) { child.fit.risk - cost } else { 0.0 };
            let [left, right] = children.each_ref().map(most);
            children[0].least_surplus = (shortfall - right).max(0.0);
            children[1].least_surplus = (shortfall - left).max(0.0);
        }
    }
}
