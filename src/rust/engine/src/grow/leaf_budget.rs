//! Growth to a budget of leaves: the best pruning of the greedy tree that keeps to it.
//!
//! Best-first growth would be quicker, but passes over a weak split that leads to strong ones, and
//! weakest-link pruning skips sizes. Dynamic programming does neither.

use super::{Node, Splitter, Subtree};
use crate::criterion::Criterion;
use crate::runtime::Result;
use crate::settings::Stop;
use crate::strategy::Strategy;
use crate::tree::{Fit, Model};

/// The share of impurity in a price that only settles ties in risk.
const TIE_BREAKER: f64 = 1e-10;

/// What a leaf costs: its risk, and a part of its impurity, which tells apart the many trees that
/// misclassify equally.
pub(super) struct Pricing<'a, C> {
    criterion: &'a C,
    per_impurity: f64,
}

impl<'a, C: Criterion> Pricing<'a, C> {
    /// The `root`'s impurity costs this `share` of its risk.
    pub fn new(criterion: &'a C, root: &Fit, share: f64) -> Self {
        let impurity = criterion.impurity(root);
        let per_impurity = if impurity > 0.0 { share * (root.risk / impurity) } else { 0.0 };
        Pricing { criterion, per_impurity }
    }

    pub fn of_leaf(&self, fit: &Fit) -> f64 {
        fit.risk + self.per_impurity * self.criterion.impurity(fit)
    }

    /// The cost of the rows that stay at an inner node.
    fn of_staying(&self, tree: &Subtree, [left, right]: &[Subtree; 2]) -> f64 {
        let fit = &tree.summary.fit;
        let weight = fit.weight - left.summary.fit.weight - right.summary.fit.weight;
        let impurity = self.criterion.impurity(fit) * weight / fit.weight;
        tree.summary.stay_risk + self.per_impurity * impurity
    }

    pub fn of_tree(&self, tree: &Subtree) -> f64 {
        tree.children().map_or_else(
            || self.of_leaf(&tree.summary.fit),
            |sides| {
                self.of_staying(tree, sides) + self.of_tree(&sides[0]) + self.of_tree(&sides[1])
            },
        )
    }

    fn prunings(&self, tree: &Subtree, leaves: usize) -> Prunings {
        let mut best = vec![(self.of_leaf(&tree.summary.fit), 0)];
        let Some(sides) = tree.children().filter(|_| leaves > 1) else {
            return Prunings { best, sides: None };
        };
        let staying = self.of_staying(tree, sides);
        let [left, right] = sides.each_ref().map(|side| self.prunings(side, leaves - 1));
        best.resize(leaves.min(left.best.len() + right.best.len()), (f64::INFINITY, 1));
        for (on_left, &(left_cost, _)) in (1..).zip(&left.best) {
            for (slot, &(right_cost, _)) in best.iter_mut().skip(on_left).zip(&right.best) {
                let cost = staying + left_cost + right_cost;
                if cost < slot.0 {
                    *slot = (cost, on_left);
                }
            }
        }
        Prunings { best, sides: Some(Box::new([left, right])) }
    }

    /// The cheapest pruning of at most this many `leaves`, if each costs `per_leaf` more.
    pub fn cheapest_pruning(&self, tree: Subtree, leaves: usize, per_leaf: f64) -> Subtree {
        let prunings = self.prunings(&tree, leaves);
        let cost = |size: &usize| prunings.best[size - 1].0 + per_leaf * *size as f64;
        let size = (1..=prunings.best.len()).min_by(|a, b| cost(a).total_cmp(&cost(b)));
        prunings.cut(tree, size.unwrap_or(1))
    }
}

/// The cheapest pruning of a subtree of each size.
struct Prunings {
    /// From one leaf up: the cost, and the number of leaves on the left.
    best: Vec<(f64, usize)>,
    sides: Option<Box<[Prunings; 2]>>,
}

impl Prunings {
    fn cut(&self, mut tree: Subtree, leaves: usize) -> Subtree {
        let (Some(split), Some(sides), 2..) = (tree.split.take(), &self.sides, leaves) else {
            (tree.summary.gain, tree.summary.stay_risk, tree.summary.report) = (0.0, 0.0, None);
            return tree;
        };
        let ((branch, [left, right]), on_left) = (*split, self.best[leaves - 1].1);
        let children = [sides[0].cut(left, on_left), sides[1].cut(right, leaves - on_left)];
        Subtree { split: Some(Box::new((branch, children))), ..tree }
    }
}

impl Subtree {
    pub(super) fn children(&self) -> Option<&[Subtree; 2]> {
        self.split.as_ref().map(|split| &split.1)
    }

    pub(super) fn leaves(&self) -> usize {
        self.children().map_or(1, |[left, right]| left.leaves() + right.leaves())
    }

    fn of_model(model: &Model, node: usize) -> Subtree {
        let sides = model.tree.children(node).map(|sides| sides.map(|i| Self::of_model(model, i)));
        let split = model.tree.branches()[node].clone().zip(sides).map(Box::new);
        Subtree { summary: model.nodes[node].clone(), split }
    }

    /// The risk of all its rows.
    pub(super) fn risk(&self) -> f64 {
        let summary = &self.summary;
        let of_sides =
            |[left, right]: &[Subtree; 2]| summary.stay_risk + left.risk() + right.risk();
        self.children().map_or(summary.fit.risk, of_sides)
    }
}

impl<S: Strategy> Splitter<'_, S> {
    /// What each split must save, under the complexity rule.
    pub(super) fn least_fall(&self) -> f64 {
        if let Stop::Complexity(share) = self.growth.stop {
            share * self.reference_risk
        } else {
            0.0
        }
    }

    /// What the complexity rule leaves of a tree.
    pub(super) fn pruned(&self, tree: &Subtree) -> Result<Subtree> {
        Ok(Subtree::of_model(&tree.clone().into_model()?.prune(self.least_fall()).model, 0))
    }

    /// Grows the greedy tree, and cuts it to the budget if the complexity rule does not.
    pub(super) fn grow_within(&self, root: Node<S::State>, leaves: usize) -> Result<Subtree> {
        let pricing = Pricing::new(self.strategy.criterion(), &root.fit, TIE_BREAKER);
        let (whole, _) = self.descend(root, !self.growth.looks_ahead)?;
        let pruned = self.pruned(&whole)?;
        if pruned.leaves() <= leaves {
            return Ok(if self.growth.looks_ahead { pruned } else { whole });
        }
        Ok(pricing.cheapest_pruning(pruned, leaves, self.least_fall().max(0.0)))
    }
}
