//! The complexity of each split: the cost per split above which it is pruned away.
//!
//! This is rpart's one-pass estimate, close to weakest-link pruning but not the same. Published
//! tables hold its values, so it is kept to the last digit. A node's complexity is the fall in risk
//! per split of its subtree, where a child counts as a leaf if it would be pruned first. Each node
//! also has a *budget*, a ceiling on its complexity that its ancestors and left sibling set. The
//! grower uses a looser one, which needs no order among siblings.

use crate::tree::Model;

/// A model in which every split has a complexity above the least.
#[derive(Debug, Clone)]
pub struct Pruned {
    /// The tree.
    pub model: Model,
    /// Per node, in the units of the risk. No node's exceeds its parent's.
    pub complexity: Vec<f64>,
    /// The complexity at or below which splits were dropped.
    pub least: f64,
}

#[derive(Clone, Copy)]
struct Subtree {
    risk: f64,
    splits: f64,
}

struct Estimator<'a> {
    model: &'a Model,
    least: f64,
    complexity: Vec<f64>,
}

impl Estimator<'_> {
    fn as_leaf(&self, node: usize) -> Subtree {
        let risk = self.model.nodes[node].fit.risk;
        Subtree { risk, splits: 0.0 }
    }

    fn visit(&mut self, node: usize, budget: f64) -> Subtree {
        let (leaf, least) = (self.as_leaf(node), self.least);
        let room = leaf.risk.min(budget);
        let Some(children) = self.model.tree.children(node).filter(|_| room > least) else {
            return leaf;
        };
        let left = self.visit(children[0], room - least);
        let per_left_split = (leaf.risk - left.risk) / (left.splits + 1.0);
        let beside_left = leaf.risk - self.as_leaf(children[0]).risk;
        let right = self.visit(children[1], budget.min(per_left_split.max(beside_left)) - least);

        let stay_risk = self.model.nodes[node].stay_risk;
        let join = |[left, right]: [Subtree; 2]| Subtree {
            risk: left.risk + right.risk + stay_risk,
            splits: left.splits + right.splits + 1.0,
        };
        let fall = |sides| (leaf.risk - join(sides).risk) / join(sides).splits;
        let mut sides = [left, right];
        let weaker = usize::from(self.complexity[children[1]] <= self.complexity[children[0]]);
        for side in [weaker, 1 - weaker] {
            if fall(sides) <= self.complexity[children[side]] {
                break;
            }
            sides[side] = self.as_leaf(children[side]);
        }
        self.complexity[node] = fall(sides);
        if fall(sides) > least { join(sides) } else { leaf }
    }
}

impl Model {
    /// Estimates the complexities, and drops the splits whose complexity is at most `least`.
    pub fn prune(self, least: f64) -> Pruned {
        let mut estimator =
            Estimator { model: &self, least, complexity: vec![least; self.tree.size()] };
        estimator.visit(0, self.root_risk());
        let all = estimator.complexity;
        let (model, kept) = self.snip(|node| all[node] <= least);
        let mut complexity: Vec<f64> = kept.into_iter().map(|node| all[node]).collect();
        for node in 0..model.tree.size() {
            for child in model.tree.children(node).into_iter().flatten() {
                complexity[child] = complexity[child].min(complexity[node]);
            }
        }
        Pruned { model, complexity, least }
    }
}
