//! Judges a node's candidate splits by the greedy subtrees that they lead to.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Bud, Planner};
use crate::criterion::{Scored, Statistics};
use crate::data::{Row, Scale, sorted};
use crate::grow::{Inner, Node, Splitter, Subtree};
use crate::runtime::Result;
use crate::search::{Request, Splits};
use crate::strategy::Strategy;
use crate::tree::{Candidate, Rule, Side, Split};

/// The splits that are tried at each node.
const CANDIDATES: usize = 64;
/// A column offers its best cut in each of this many stretches of its rows.
const STRETCHES: usize = 8;
/// Each further cut of one column counts for this much of the last, as it is much like the others.
const DISCOUNT: f64 = 0.6;

/// A node of a tree that is growing best first.
enum Slot<State> {
    Leaf(Node<State>, Splits),
    /// With the position of its left child, which the right one follows.
    Inner(Inner, usize),
}

impl<S: Strategy> Splitter<'_, S> {
    /// Splits the leaf that gains the most, until there are this many `leaves`. The top split may be
    /// `given`.
    pub(super) fn grow_best_first(
        &self,
        top: Node<S::State>,
        mut given: Option<Splits>,
        leaves: usize,
    ) -> Result<Subtree> {
        let (mut slots, mut queue, mut new) = (Vec::new(), BinaryHeap::new(), vec![top]);
        for size in 1.. {
            for mut node in new.drain(..) {
                let splits = match given.take() {
                    Some(splits) => splits,
                    None if size < leaves => self.find(&mut node)?,
                    None => Splits::default(),
                };
                // Numbers that are not negative order as their bits do.
                let best = splits.candidates.first();
                queue.extend(best.map(|best| (best.gain.to_bits(), Reverse(slots.len()))));
                slots.push(Some(Slot::Leaf(node, splits)));
            }
            let Some((_, Reverse(at))) = queue.pop().filter(|_| size < leaves) else { break };
            let Some(Slot::Leaf(node, splits)) = slots[at].take() else { unreachable!() };
            let (inner, children) = self.apply(node, splits)?;
            slots[at] = Some(Slot::Inner(inner, slots.len()));
            new.extend(children);
        }
        Ok(assemble(&mut slots, 0))
    }
}

fn assemble<State>(slots: &mut [Option<Slot<State>>], at: usize) -> Subtree {
    match slots[at].take().expect("each node has one parent") {
        Slot::Leaf(node, _) => node.into_leaf(),
        Slot::Inner(inner, left) => {
            Subtree::join(inner, [left, left + 1].map(|at| assemble(slots, at)))
        }
    }
}

impl<C: Scored> Planner<'_, C> {
    /// The best subtree of this many `leaves` that any of a node's candidates leads to.
    pub(super) fn best_rollout(&self, mut node: Bud<C>, leaves: usize) -> Result<Option<Subtree>> {
        let Planner { splitter, pricing } = self;
        let is_parallel = splitter.plan.is_parallel(node.rows.len() * leaves);
        let candidates = self.candidates(&mut node)?.into_iter();
        let trees = splitter.job.map_if(is_parallel, candidates, |candidate| {
            // Spare leaves let a weak split show the strong ones below it.
            let grown = leaves + (leaves - 2) / 2;
            let tree = splitter.grow_best_first(node.clone(), Some(candidate.into()), grown)?;
            let tree = pricing.cheapest_pruning(tree, leaves, 0.0);
            Ok((pricing.of_tree(&tree), tree))
        })?;
        Ok(trees.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, tree)| tree))
    }

    /// The best splits of the best columns, and the best cuts in other stretches of them.
    fn candidates(&self, node: &mut Bud<C>) -> Result<Vec<Candidate>> {
        let splitter = &self.splitter;
        let request = Request { places: CANDIDATES, range: node.range, ..splitter.request() };
        let mut state = node.state.take();
        let best = splitter.strategy.splits(&mut state, node.view(), &request)?.candidates;
        node.state = state;
        let rows = node.rows.to_vec();
        let is_parallel = splitter.plan.is_parallel(rows.len());
        let by_column = splitter.job.map_if(is_parallel, best.iter(), |best| {
            Ok(match splitter.bins.data.columns()[best.split.column].scale {
                Scale::Numeric => self.best_cuts(node, &rows, best.split.column),
                _ => vec![best.clone()],
            })
        })?;
        let mut ranked = Vec::from_iter(by_column.into_iter().flat_map(|cuts| {
            (0..).zip(cuts).map(|(rank, cut)| (cut.gain * DISCOUNT.powi(rank), cut))
        }));
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(ranked.into_iter().take(CANDIDATES).map(|(_, candidate)| candidate).collect())
    }

    /// A column's best cut in each stretch of a node's rows, best first.
    fn best_cuts(&self, node: &Bud<C>, rows: &[Row], column: usize) -> Vec<Candidate> {
        let (splitter, criterion) = (&self.splitter, self.splitter.strategy.criterion);
        let (scorer, min_rows) = (criterion.scorer(&node.fit), splitter.request().min_rows());
        let source = splitter.bins.data.columns()[column].values;
        let values = Vec::from_iter(rows.iter().map(|&row| source.get(row)));
        let order = ascending(&values);
        let total = scorer.tally(order.iter().map(|&at| criterion.case(rows[at])));
        let limits = Request { range: node.range, ..splitter.request() }.limits_of(column);
        let (mut part, mut best) = (scorer.empty(), [None::<(f64, f64, f64)>; STRETCHES]);
        for (passed, &[last, next]) in (1..).zip(order.array_windows()) {
            scorer.add(part.as_mut(), criterion.case(rows[last]));
            if values[last] < values[next]
                && passed.min(order.len() - passed) >= min_rows
                && limits.is_none_or(|limits| limits.allow(&scorer, part.as_ref(), total.as_ref()))
            {
                let gain = scorer.gain(part.as_ref(), total.as_ref()).max(0.0);
                let leader = &mut best[passed * STRETCHES / order.len()];
                if leader.is_none_or(|(best, ..)| gain > best) {
                    *leader = Some((gain, values[last], values[next]));
                }
            }
        }
        let mut cuts = Vec::from_iter(best.into_iter().flatten().map(|(gain, low, high)| {
            let rule = Rule::between(low, high, Side::Left, splitter.growth.midpoint);
            Candidate { split: Split { column, rule }, rows: order.len(), gain }
        }));
        cuts.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        cuts
    }
}

/// The positions of the values that are not missing, from the least value up.
pub(super) fn ascending(values: &[f64]) -> Vec<usize> {
    let present = sorted(values).into_iter().take_while(|entry| !entry.is_missing());
    present.map(|entry| entry.position as usize).collect()
}
