//! Takes a tree's nodes in turn, applies their splits, and writes the stored form.

use std::collections::VecDeque;

use fearless_simd::Simd;
use rand::{RngExt, SeedableRng};

use super::cases::{Case, Cases, Summary};
use super::search::{Constant, Search};
use super::sums::{Sums, room};
use super::{Planter, Target};
use crate::data::bitmask::{numbers_where, ones};
use crate::forest::NewTree;
use crate::forest::bag::{Bag, Random};
use crate::forest::stored::level_set;
use crate::runtime::Result;
use crate::tree::{Midpoint, Rule, Side, Trend, ValueRange};

/// A node that is yet to be split or made a leaf.
#[derive(Debug, Clone, Copy)]
struct Open {
    node: u32,
    /// Where its cases are, in the list of its depth's parity.
    start: u32,
    end: u32,
    depth: u32,
    summary: Summary,
    constant: Constant,
    /// Gives its columns and its children's seeds, so they do not depend on the order of growth.
    seed: u64,
    /// What a monotone fit may predict below it. Means outside are moved in: to forbid such splits,
    /// as a single tree must, would cost a forest twice as much accuracy.
    bounds: ValueRange,
}

/// A node as in the stored form, but that an inner node links to its left child, which the right
/// one follows.
#[derive(Debug, Clone, Copy, Default)]
struct Node {
    column: i32,
    link: i32,
    value: f64,
    draws: u32,
}

/// A cut that is yet to be placed between the values of two ranks.
#[derive(Debug, Clone, Copy)]
struct Gap {
    node: u32,
    column: usize,
    ranks: [u32; 2],
}

/// Room to grow one tree after another.
pub(super) struct Builder<'a, S> {
    planter: &'a Planter<'a>,
    search: Search<S>,
    /// A split copies its cases from one list to the other, so that they keep their order.
    cases: [Vec<Case>; 2],
    open: VecDeque<Open>,
    nodes: Vec<Node>,
    gaps: Vec<Gap>,
    pool: Vec<i32>,
    gains: Vec<Option<f64>>,
    codes: Vec<u32>,
}

impl<'a, S: Sums> Builder<'a, S> {
    pub fn new(planter: &'a Planter<'a>) -> Self {
        let (search, cases, open, nodes, gaps, pool, codes) = Default::default();
        let gains = vec![None; planter.ranks.columns.len()];
        Builder { planter, search, cases, open, nodes, gaps, pool, gains, codes }
    }

    #[inline(always)]
    pub fn grow<V: Simd>(&mut self, simd: V, bag: &Bag) -> Result<NewTree> {
        let planter @ Planter { shape, target, rows, scale, job, .. } = self.planter;
        let [cases, _] = self.cases.each_mut().map(|list| room(list, rows.len() + Cases::PADDING));
        let (values, mut end) = (target.values(), 0);
        for (item, &row) in (0..).zip(rows) {
            let draws = bag.counts[row as usize];
            cases[end] = Case { item, draws, y: values[row as usize] * scale };
            end += usize::from(draws > 0);
        }
        planter.relabel(&mut cases[..end]);
        let (summary, bounds) = (Summary::of(simd, Cases::new(cases, 0..end)), ValueRange::ANY);
        let (end, seed, constant) = (end as u32, bag.column_seed, Constant::default());
        self.open.push_back(Open {
            node: 0,
            start: 0,
            end,
            depth: 0,
            summary,
            constant,
            seed,
            bounds,
        });
        self.nodes.clear();
        self.gaps.clear();
        self.nodes.push(Node::default());
        // Depth first suits the cache, but a budget of leaves is given out level by level.
        let by_level = shape.max_leaves.is_some();
        while let Some(open) = if by_level { self.open.pop_front() } else { self.open.pop_back() } {
            job.check()?;
            self.settle(simd, open)?;
        }
        planter.place_cuts(&self.gaps, &mut self.nodes);
        Ok(self.finish())
    }

    fn may_split(&self, open: &Open) -> bool {
        let Planter { shape, target, .. } = self.planter;
        let counts_rows = matches!(target, Target::Classes { .. });
        let size = if counts_rows { open.end - open.start } else { open.summary.draws };
        (open.summary.range > 0.0) & ((size as usize > shape.node_size) | (open.depth == 0))
            && shape.max_depth.is_none_or(|most| (open.depth as usize) < most)
            && shape.max_leaves.is_none_or(|most| self.nodes.len().div_ceil(2) < most)
    }

    /// Splits a node, or makes it a leaf.
    #[inline(always)]
    fn settle<V: Simd>(&mut self, simd: V, mut open: Open) -> Result<()> {
        let (planter, may_split) = (self.planter, self.may_split(&open));
        let (span, parity) = (open.start as usize..open.end as usize, open.depth as usize % 2);
        let [cases, moved] = self.cases.get_disjoint_mut([parity, 1 - parity]).expect("two lists");
        let (cases, moved) = (Cases::new(cases, span.clone()), &mut moved[span.start..]);
        let (node, random) = ((cases, &open.summary), &mut Random::seed_from_u64(open.seed));
        let search = may_split
            .then(|| self.search.best_split(simd, planter, node, &mut open.constant, random));
        let Some(found) = search.transpose()?.flatten() else {
            let (value, link) =
                planter.leaf((cases.as_slice(), node.1), open.bounds, random, &mut self.pool);
            self.nodes[open.node as usize] = Node { column: 0, link, value, draws: node.1.draws };
            return Ok(());
        };

        let candidate = &mut self.search.candidates[found.candidate];
        let cut = candidate.settle(simd, found.cut);
        let middle = cases.partition(simd, candidate.scan.padded(), cut, moved);
        planter.relabel(&mut moved[..middle]);
        planter.relabel(&mut moved[middle..cases.len()]);
        let (left, right) = (Cases::new(moved, 0..middle), Cases::new(moved, middle..cases.len()));
        let summaries = [Summary::of(simd, left), Summary::of(simd, right)];
        let heavier = Side::left_if(summaries[0].draws >= summaries[1].draws);
        let (column, mut sides) = (candidate.column, [0, 1]);
        let (value, missing) = if let Some(levels) = planter.ranks.columns[column].levels {
            let lighter = if heavier == Side::Left { right } else { left }.as_slice();
            // The lighter child goes left, so that few levels do.
            sides = [heavier.other() as usize, heavier as usize];
            planter.level_rule((column, levels), lighter, &mut self.codes, &mut self.pool)
        } else {
            let ranks @ [low, high] = candidate.scan.neighbours(simd, cut);
            if candidate.missing == Some(high) {
                (f64::INFINITY, Side::Right)
            } else {
                self.gaps.push(Gap { node: open.node, column, ranks });
                (f64::NAN, candidate.missing.map_or(heavier, |rank| Side::left_if(rank <= low)))
            }
        };
        *self.gains[column].get_or_insert(0.0) += found.gain;

        // A split that parts the missing values alone says nothing of the order of the others.
        let trends = planter.shape.monotone.filter(|_| value != f64::INFINITY);
        let trend = trends.map_or(Trend::Free, |trends| trends[column]);
        let bounds =
            open.bounds.divide(trend, summaries.map(|child| open.bounds.clamp(child.mean)));
        let first = self.nodes.len() as u32;
        let column = if missing == Side::Left { column as i32 + 1 } else { -(column as i32 + 1) };
        self.nodes[open.node as usize] = Node { column, link: first as i32, value, draws: 0 };
        self.nodes.extend([Node::default(); 2]);
        let ends = [open.start, open.start + middle as u32, open.end];
        for (node, side) in (first..).zip(sides) {
            self.open.push_back(Open {
                node,
                start: ends[side],
                end: ends[side + 1],
                depth: open.depth + 1,
                summary: summaries[side],
                constant: open.constant,
                seed: random.random(),
                bounds: bounds[side],
            });
        }
        Ok(())
    }

    /// Puts the nodes in preorder.
    fn finish(&mut self) -> NewTree {
        let (nodes, size) = (&self.nodes, self.nodes.len());
        let left_child =
            |node: usize| (nodes[node].column != 0).then_some(nodes[node].link as usize);
        let inner = numbers_where(size, |n| nodes[n as usize].column != 0);
        let inner =
            inner.iter().filter_map(|&node| Some((node as usize, left_child(node as usize)?)));
        let (mut sizes, mut places) = (vec![1; size], vec![0; size]);
        for (node, left) in inner.clone().rev() {
            sizes[node] += sizes[left] + sizes[left + 1];
        }
        let mut links = Vec::from_iter(nodes.iter().map(|node| node.link));
        for (node, left) in inner {
            (places[left], places[left + 1]) = (places[node] + 1, places[node] + 1 + sizes[left]);
            links[node] = 1 + sizes[left] as i32;
        }
        let mut order = sizes;
        places.iter().enumerate().for_each(|(node, &place)| order[place] = node);
        let mut tree = NewTree {
            columns: order.iter().map(|&node| nodes[node].column).collect(),
            values: order.iter().map(|&node| nodes[node].value).collect(),
            links: order.iter().map(|&node| links[node]).collect(),
            pool: std::mem::take(&mut self.pool),
            ..NewTree::default()
        };
        let leaves = numbers_where(size, |at| tree.columns[at as usize] == 0);
        tree.draws = leaves.iter().map(|&at| nodes[order[at as usize]].draws as i32).collect();
        let is_gini_of_two =
            matches!(self.planter.target, Target::Classes { vote, .. } if vote.classes() == 2);
        let unit = if is_gini_of_two { 2.0 } else { self.planter.scale.powi(-2) };
        let used =
            (1..).zip(&mut self.gains).filter_map(|(at, gain)| Some((at, gain.take()? * unit)));
        (tree.used, tree.gains) = used.unzip();
        tree
    }
}

impl Planter<'_> {
    /// The stored value of each cut. The values are seldom in cache, and here their reads overlap.
    fn place_cuts(&self, gaps: &[Gap], nodes: &mut [Node]) {
        let ends = |&Gap { column, ranks, .. }: &Gap| {
            ranks.map(|rank| self.ranks.columns[column].values[rank as usize - 1])
        };
        for (gap, [low, high]) in gaps.iter().zip(Vec::from_iter(gaps.iter().map(ends))) {
            let Rule::Cut { cut: above, .. } =
                Rule::between(low, high, Side::Left, Midpoint::Below)
            else {
                unreachable!("numbers are cut")
            };
            nodes[gap.node as usize].value = above.next_down();
        }
    }

    /// The stored value of a split that parts the levels of the lighter child, and the side of missing
    /// values. Levels that the node lacks go with the other child.
    #[inline]
    fn level_rule(
        &self,
        (column, levels): (usize, u32),
        lighter: &[Case],
        codes: &mut Vec<u32>,
        pool: &mut Vec<i32>,
    ) -> (f64, Side) {
        let reader = self.ranks.reader(column, lighter.len());
        let held = lighter.iter().map(|case| reader.rank(case));
        codes.clear();
        if levels < u64::BITS {
            codes.extend(ones(held.fold(0, |bits, code| bits | 1 << code)).map(|code| code as u32));
        } else {
            codes.extend(held);
            codes.sort_unstable();
            codes.dedup();
        }
        let has_missing = codes[0] == 0;
        let value = level_set(&codes[usize::from(has_missing)..], true, levels, pool);
        (value, Side::left_if(has_missing))
    }
}
