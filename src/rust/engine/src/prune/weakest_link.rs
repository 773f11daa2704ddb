//! Weakest-link pruning: the nested subtrees that minimise cost + k × leaves as k rises.
//!
//! Splits that are pruned together form a *link*. Going up the tree, each split takes in the links
//! below it that would outlast it, strongest first. A link is taken in at most once, so one pass
//! and a heap do the work that would otherwise take a pass per subtree.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::{NodeCost, ROUNDING, RangeSums, spans};
use crate::tree::Tree;

/// Links whose strengths are within this share of each other go in the same round, as in
/// `prune.tree()`.
const SAME_ROUND: f64 = 1e-4;

#[derive(Debug, Clone, Copy)]
struct Link {
    gain: f64,
    splits: f64,
}

impl Link {
    fn strength(self) -> f64 {
        self.gain / self.splits
    }
}

impl Ord for Link {
    fn cmp(&self, other: &Self) -> Ordering {
        self.strength().total_cmp(&other.strength())
    }
}

impl PartialOrd for Link {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Link {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Link {}

/// Per node, the least k at which it is no longer split; −∞ at a leaf.
fn strengths(tree: &Tree, costs: &[NodeCost]) -> Vec<f64> {
    let mut strengths = vec![f64::NEG_INFINITY; tree.size()];
    let mut links = vec![BinaryHeap::<Link>::new(); tree.size()];
    for node in (0..tree.size()).rev() {
        let Some([left, right]) = tree.children(node) else { continue };
        let mut below = std::mem::take(&mut links[left]);
        below.append(&mut links[right]);
        let NodeCost { as_leaf, staying } = costs[node];
        let gain = as_leaf - staying - costs[left].as_leaf - costs[right].as_leaf;
        let gain = if gain.abs() > ROUNDING * as_leaf { gain } else { 0.0 };
        let mut link = Link { gain, splits: 1.0 };
        while let Some(&strongest) = below.peek().filter(|&&strongest| strongest > link) {
            link =
                Link { gain: link.gain + strongest.gain, splits: link.splits + strongest.splits };
            below.pop();
        }
        strengths[node] = link.strength();
        below.push(link);
        links[node] = below;
    }
    for node in 0..tree.size() {
        for child in tree.children(node).into_iter().flatten() {
            strengths[child] = strengths[child].min(strengths[node]);
        }
    }
    strengths
}

/// The order in which a tree's splits are pruned.
#[derive(Debug, Clone)]
pub struct WeakestLinks<'a> {
    tree: &'a Tree,
    /// Per node, the k of the round that prunes its split; −∞ at a leaf.
    pub pruned_at: Vec<f64>,
    /// The k of each round, ascending, after a −∞ that stands for the whole tree.
    pub rounds: Vec<f64>,
}

impl<'a> WeakestLinks<'a> {
    /// Takes one finite cost per node.
    pub fn new(tree: &'a Tree, costs: &[NodeCost]) -> Self {
        let mut pruned_at = strengths(tree, costs);
        let mut inner = Vec::from_iter((0..tree.size()).filter(|&n| tree.children(n).is_some()));
        inner.sort_by(|&a, &b| pruned_at[a].total_cmp(&pruned_at[b]));
        let (mut rounds, mut reach) = (vec![f64::NEG_INFINITY], f64::NEG_INFINITY);
        for node in inner {
            let strength = pruned_at[node];
            if strength > reach {
                rounds.push(strength);
                reach = strength + SAME_ROUND * strength.abs();
            }
            pruned_at[node] = rounds[rounds.len() - 1];
        }
        WeakestLinks { tree, pruned_at, rounds }
    }

    /// The total of `costs` over the subtree that remains at each of `ks`, in any order.
    pub fn totals(&self, costs: &[NodeCost], ks: &[f64]) -> Vec<f64> {
        let mut order = Vec::from_iter(0..ks.len());
        order.sort_by(|&a, &b| ks[b].total_cmp(&ks[a]));
        let descending = Vec::from_iter(order.iter().map(|&i| ks[i]));
        let mut sums = RangeSums::new(ks.len());
        for (spans, cost) in spans(self.tree, &self.pruned_at).into_iter().zip(costs) {
            sums.add(spans.as_leaf.within(&descending), cost.as_leaf);
            sums.add(spans.as_branch.within(&descending), cost.staying);
        }
        let mut totals = vec![0.0; ks.len()];
        order.into_iter().zip(sums.finish()).for_each(|(i, sum)| totals[i] = sum);
        totals
    }

    /// The number of leaves that remain at each of `ks`.
    pub fn sizes(&self, ks: &[f64]) -> Vec<f64> {
        self.totals(&vec![NodeCost { as_leaf: 1.0, staying: 0.0 }; self.tree.size()], ks)
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::testing::shaped;

    fn random_shape(random: &mut Xoshiro256PlusPlus, depth: usize) -> String {
        if depth == 0 || random.random_bool(0.2) {
            return ".".to_owned();
        }
        format!("B{}{}", random_shape(random, depth - 1), random_shape(random, depth - 1))
    }

    /// The cost and the leaves of every subtree that is rooted at `node`.
    fn all_subtrees(tree: &Tree, costs: &[NodeCost], node: usize) -> Vec<(f64, f64)> {
        let mut subtrees = vec![(costs[node].as_leaf, 1.0)];
        if let Some([left, right]) = tree.children(node) {
            for a in all_subtrees(tree, costs, left) {
                let joined = |b: (f64, f64)| (costs[node].staying + a.0 + b.0, a.1 + b.1);
                subtrees.extend(all_subtrees(tree, costs, right).into_iter().map(joined));
            }
        }
        subtrees
    }

    #[test]
    fn each_k_gives_the_smallest_of_the_best_subtrees() {
        for seed in 0..200 {
            let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
            let tree = shaped(&random_shape(random, 4)).unwrap();
            // Whole costs give ties, and some splits raise the cost, as they can under a loss.
            let mut cost = |node| NodeCost {
                as_leaf: f64::from(random.random_range(0..4 * tree.subtree(node).len() as u32)),
                staying: f64::from(random.random_range(0..2)),
            };
            let costs = Vec::from_iter((0..tree.size()).map(&mut cost));
            let links = WeakestLinks::new(&tree, &costs);
            let subtrees = all_subtrees(&tree, &costs, 0);
            let near = links.rounds[1..].iter().flat_map(|&k| [k + 1e-3, k, k - 1e-3]);
            let ks = Vec::from_iter(near.chain([-100.0, 0.0, 100.0]));
            let found = links.totals(&costs, &ks).into_iter().zip(links.sizes(&ks));
            for (k, found) in ks.iter().zip(found) {
                let score = |&(cost, leaves): &(f64, f64)| cost + (k + 1e-6) * leaves;
                let best = subtrees.iter().min_by(|a, b| score(a).total_cmp(&score(b)));
                assert_eq!(Some(&found), best, "seed {seed}, k {k}");
            }
            assert!(links.sizes(&links.rounds).is_sorted_by(|a, b| a > b));
        }
    }

    #[test]
    fn rounds_do_not_depend_on_the_scale() {
        let tree = shaped("BB..B..").unwrap();
        for scale in [1e-100, 1.0, 1e100] {
            let cost = |cost: f64| NodeCost { as_leaf: cost * scale, staying: 0.0 };
            let links = WeakestLinks::new(&tree, &[20.0, 4.0, 1.0, 1.0, 5.0, 1.0, 1.0].map(cost));
            assert_eq!(links.sizes(&links.rounds), [4.0, 3.0, 2.0, 1.0]);
        }
    }
}
