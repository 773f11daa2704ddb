//! Looks for a better tree of the same size than the greedy one.
//!
//! It starts from the greedy tree and revises it from the root down, in two ways. A *rollout*
//! judges a candidate split by the best greedy subtree below it. A *reroute* replaces a split and
//! keeps the subtrees on its sides. Either only proposes a subtree, from a sample if the node is
//! large. A proposal is replayed on all the node's rows, under all the rules of growth, and is
//! taken if it costs less. So the cost never rises, and no rule is written twice.

mod replay;
mod reroute;
mod rollout;

use super::leaf_budget::Pricing;
use super::{Detail, Node, Splitter, Subtree};
use crate::criterion::Scored;
use crate::data::{Row, RowSet};
use crate::runtime::{Error, Result};
use crate::settings::{Growth, Stop};
use crate::strategy::{Binned, Delegated, Strategy};

/// The root's impurity costs this share of its risk.
const IMPURITY_SHARE: f64 = 0.5;
/// A sample has this many rows for each leaf to be planned.
const ROWS_PER_LEAF: f64 = 1000.0;
/// A change must save this share of the cost, so that rounding changes nothing.
const LEAST_SAVING: f64 = 1e-9;

type Bud<'a, C> = Node<<Binned<'a, C> as Strategy>::State>;

/// A splitter for trials, and what it charges for a tree.
struct Planner<'a, C: Scored> {
    splitter: Splitter<'a, Binned<'a, C>>,
    pricing: &'a Pricing<'a, C>,
}

/// How one pass revises each node.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    RolloutsAndReroutes,
    /// Splits near the root catch up with the changes below them.
    Reroutes,
}

/// More passes than these lowered no error on new rows.
const PASSES: [Pass; 2] = [Pass::RolloutsAndReroutes, Pass::Reroutes];
/// After a pass each leaf is grown to this many, so that leaves can move to where they save most.
const REGROWN_LEAVES: usize = 4;

/// A strategy, which may be able to score any split.
pub(crate) trait LooksAhead: Strategy + Sized {
    /// A tree of at most this many `leaves` whose risk, once pruned, is at most the greedy one's.
    fn look_ahead(_: &Splitter<Self>, _root: Node<Self::State>, _leaves: usize) -> Result<Subtree> {
        Err(Error::Input("lookahead needs a built-in criterion".to_owned()))
    }
}

impl LooksAhead for Delegated<'_> {}

impl<C: Scored> LooksAhead for Binned<'_, C> {
    fn look_ahead(splitter: &Splitter<Self>, root: Bud<C>, leaves: usize) -> Result<Subtree> {
        let greedy = splitter.grow_within(root.clone(), leaves)?;
        splitter.improve(root, greedy, leaves)
    }
}

impl<C: Scored> Splitter<'_, Binned<'_, C>> {
    fn improve(&self, root: Bud<C>, greedy: Subtree, leaves: usize) -> Result<Subtree> {
        // Weak splits are the point, so pruning waits until the end.
        let stop = Stop::Complexity(if self.least_fall() < 0.0 { -1.0 } else { 0.0 });
        let growth = Growth { stop, probe_max_depth: false, ..self.growth.clone() };
        let pricing = Pricing::new(self.strategy.criterion, &root.fit, IMPURITY_SHARE);
        let planner =
            Planner { splitter: self.variant(&growth, Detail::Routing), pricing: &pricing };
        let root = Node { state: None, ..root };
        let planned = planner.plan(&root, greedy.clone(), leaves)?;

        let tree =
            self.variant(&growth, self.detail).replay(root, &planned, &|n| Ok(n.into_leaf()))?;
        Ok(if self.pruned(&tree)?.risk() < self.pruned(&greedy)?.risk() { tree } else { greedy })
    }

    /// The same splitter under other rules. It shares no histograms, as its trees are many.
    fn variant<'b>(&'b self, growth: &'b Growth, detail: Detail) -> Splitter<'b, Binned<'b, C>> {
        let strategy = Binned { cache: None, record: None, ..self.strategy };
        Splitter { strategy, growth, detail, ..*self }
    }
}

impl<C: Scored> Planner<'_, C> {
    fn plan(&self, root: &Bud<C>, mut tree: Subtree, leaves: usize) -> Result<Subtree> {
        for pass in PASSES {
            let revised = self.revise(root.clone(), tree, leaves, pass)?;
            let extend = |leaf| self.splitter.grow_best_first(leaf, None, REGROWN_LEAVES);
            let extended = self.splitter.replay(root.clone(), &revised, &extend)?;
            tree = self.pricing.cheapest_pruning(extended, leaves, 0.0);
            self.splitter.job.advance(root.rows.len() / PASSES.len());
        }
        Ok(tree)
    }

    /// Revises the split at the top of a node's `tree`, and then those below it.
    fn revise(
        &self,
        node: Bud<C>,
        mut tree: Subtree,
        leaves: usize,
        pass: Pass,
    ) -> Result<Subtree> {
        if leaves < 2 || !self.splitter.is_open(&node) {
            return Ok(tree);
        }
        if pass == Pass::RolloutsAndReroutes
            && let Some(best) =
                self.on_sample(&node, leaves, |on, node| on.best_rollout(node, leaves))?
        {
            self.consider(&node, &mut tree, &best)?;
        }
        self.reroute(&node, &mut tree, leaves)?;

        let spare = leaves - tree.leaves();
        let Some((branch, sides)) = tree.split.as_deref() else { return Ok(tree) };
        let is_parallel = self.splitter.plan.is_parallel(node.rows.len());
        let Some((inner, nodes, false)) = self.splitter.impose(&node, &branch.primary)? else {
            return Ok(tree);
        };
        let costlier = self.pricing.of_tree(&sides[1]) > self.pricing.of_tree(&sides[0]);
        let revise = |node, side: usize| {
            let leaves =
                sides[side].leaves() + if side == usize::from(costlier) { spare } else { 0 };
            self.revise(node, sides[side].clone(), leaves, pass)
        };
        let [left, right] = nodes;
        let (left, right) =
            self.splitter.job.join_if(is_parallel, || revise(left, 0), || revise(right, 1));
        Ok(Subtree::join(inner, [left?, right?]))
    }

    /// Replaces a node's `tree` with the `proposal`, if that costs less on all its rows.
    fn consider(&self, node: &Bud<C>, tree: &mut Subtree, proposal: &Subtree) -> Result<()> {
        let replayed = self.splitter.replay(node.clone(), proposal, &|n| Ok(n.into_leaf()))?;
        if self.pricing.of_tree(&replayed) < (1.0 - LEAST_SAVING) * self.pricing.of_tree(tree) {
            *tree = replayed;
        }
        Ok(())
    }

    /// Does `work` on as many of a node's rows as it takes to plan this many `leaves`.
    fn on_sample<T>(
        &self,
        node: &Bud<C>,
        leaves: usize,
        work: impl FnOnce(&Planner<C>, Bud<C>) -> Result<T>,
    ) -> Result<T> {
        let share = (ROWS_PER_LEAF * leaves.max(4) as f64) / node.rows.len() as f64;
        if share > 0.75 {
            return work(self, node.clone());
        }
        let scaled = |rows: usize| (rows as f64 * share).ceil() as usize;
        let whole = self.splitter.growth;
        let growth = Growth {
            min_split_rows: scaled(whole.min_split_rows),
            min_leaf_rows: scaled(whole.min_leaf_rows),
            ..whole.clone()
        };
        // Steps of the golden ratio spread evenly over any order or period that the rows have.
        let is_drawn = |row: Row| f64::from(row.wrapping_mul(0x9E37_79B9)) < share * 2f64.powi(32);
        let rows = node.rows.filter(|block| block.filter(is_drawn));
        if rows.is_empty() {
            return work(self, node.clone());
        }
        let splitter = self.splitter.variant(&growth, Detail::Routing);
        let sample = splitter.root(rows, RowSet::default())?;
        let sample = Node { depth: node.depth, range: node.range, ..sample };
        work(&Planner { splitter, pricing: self.pricing }, sample)
    }
}
