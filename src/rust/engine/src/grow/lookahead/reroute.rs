//! Finds the split that best shares a node's rows between the two subtrees that it already has.
//!
//! Each row has a leaf on either side. A sweep up a column tallies the rows passed at both of their
//! leaves, which gives the impurity of every cut, either way round, with all leaves fitted afresh.

use std::collections::BTreeMap;

use super::rollout::ascending;
use super::{Bud, Planner};
use crate::criterion::{ROWS, Scored, Scorer};
use crate::data::{Row, Scale};
use crate::grow::Subtree;
use crate::runtime::{Job, Result, try_zeros};
use crate::tree::{Midpoint, Rule, Side, Split};

/// The cuts that are tried in a column other than the split's own.
const COARSE_CUTS: usize = 64;
/// The best of those columns, of which this many are tried on all rows.
const COLUMNS_TRIED: usize = 2;
/// In its own column, cuts are spaced so that each row pays for about this many lanes of scores.
const LANES_PER_ROW: usize = 128;

/// A node's rows, and where each would end.
struct Routes<S: Scorer> {
    scorer: S,
    rows: Vec<Row>,
    cases: Vec<S::Case>,
    /// Per row, its leaf on each side, and the side that it takes now.
    ends: Vec<([u32; 2], Side)>,
    /// The leaves are numbered from the left.
    left_leaves: usize,
    leaves: usize,
    min_rows: f64,
}

impl<C: Scored> Planner<'_, C> {
    /// Tries other columns for the top split of a node's `tree`, and then other cuts in its own.
    pub(super) fn reroute(&self, node: &Bud<C>, tree: &mut Subtree, leaves: usize) -> Result<()> {
        if tree.split.is_none() {
            return Ok(());
        }
        let mut splits = self.on_sample(node, leaves, |on, sample| {
            let (routes, splitter) = (on.routes(&sample, tree)?, &on.splitter);
            let stride = routes.rows.len().div_ceil(COARSE_CUTS).max(routes.finest_stride());
            let is_parallel = splitter.plan.is_parallel(routes.rows.len());
            let columns = splitter.columns.iter();
            let best =
                splitter.job.map_if(is_parallel, columns, |&at| on.best(&routes, at, stride))?;
            Ok(Vec::from_iter(best.into_iter().flatten()))
        })?;
        splits.sort_by(|a, b| b.0.total_cmp(&a.0));
        let outline = tree.clone();
        for (_, split) in splits.into_iter().take(COLUMNS_TRIED) {
            self.consider(node, tree, &with_top(&outline, split))?;
        }
        let Some((branch, _)) = tree.split.as_deref() else { return Ok(()) };
        let routes = self.routes(node, tree)?;
        if let Some((_, split)) =
            self.best(&routes, branch.primary.column, routes.finest_stride())?
            && split != branch.primary
        {
            self.consider(node, tree, &with_top(tree, split))?;
        }
        Ok(())
    }

    fn routes(&self, node: &Bud<C>, tree: &Subtree) -> Result<Routes<C::Scorer>> {
        let (splitter, criterion) = (&self.splitter, self.splitter.strategy.criterion);
        let (shape, rows) = (tree.clone().into_model()?.tree, node.rows.to_vec());
        let mut ends = vec![([0; 2], Side::Left); rows.len()];
        let sides = shape.children(0).expect("the tree has a split");
        let (mut leaves, mut left_leaves) = (0, 0);
        for (side, top) in sides.into_iter().enumerate() {
            splitter.job.check()?;
            left_leaves = leaves;
            // Rows that stay at an inner node are few, and count with a leaf below it.
            let numbers = Vec::from_iter(shape.subtree(top).map(|node| {
                let number = leaves as u32;
                leaves += usize::from(shape.children(node).is_none());
                number
            }));
            shape.route_from(top, splitter.bins.data, &rows, |node, _, ending| {
                for row in ending {
                    ends[rows.partition_point(|other| other < row)].0[side] = numbers[node - top];
                }
            });
        }
        splitter.job.check()?;
        let branch = shape.branches()[0].as_ref().expect("the tree has a split");
        for (&row, (_, side)) in rows.iter().zip(&mut ends) {
            *side = branch.side(splitter.bins.data, row).unwrap_or(Side::Left);
        }
        Ok(Routes {
            scorer: criterion.scorer(&node.fit),
            cases: rows.iter().map(|&row| criterion.case(row)).collect(),
            min_rows: splitter.request().min_rows() as f64,
            rows,
            ends,
            left_leaves,
            leaves,
        })
    }

    /// A column's best split, and the score of the leaves under it.
    fn best(
        &self,
        routes: &Routes<C::Scorer>,
        column: usize,
        stride: usize,
    ) -> Result<Option<(f64, Split)>> {
        let source = self.splitter.bins.data.columns()[column];
        let values = Vec::from_iter(routes.rows.iter().map(|&row| source.values.get(row)));
        let (midpoint, job) = (self.splitter.growth.midpoint, self.splitter.job);
        let best = if source.scale == Scale::Numeric {
            routes.best_cut(&values, stride, midpoint, job)?
        } else {
            let keys = routes.level_keys(&values)?;
            let key = |&value: &f64| keys.get(&(value as u32)).copied().unwrap_or(f64::NAN);
            let keyed = Vec::from_iter(values.iter().map(key));
            routes.best_cut(&keyed, routes.finest_stride(), midpoint, job)?.map(|(score, cut)| {
                let sides = keys.iter().filter_map(|(&code, &key)| Some((code, cut.side(key)?)));
                (score, Rule::Levels(sides.collect()))
            })
        };
        Ok(best.map(|(score, rule)| (score, Split { column, rule })))
    }
}

fn with_top(tree: &Subtree, split: Split) -> Subtree {
    let mut changed = tree.clone();
    changed.split.iter_mut().for_each(|top| top.0.primary = split.clone());
    changed
}

impl<S: Scorer> Routes<S> {
    fn finest_stride(&self) -> usize {
        (self.leaves * self.scorer.width()).div_ceil(LANES_PER_ROW)
    }

    fn tallies(&self) -> Result<Vec<f64>> {
        try_zeros(self.leaves * self.scorer.width())
    }

    #[inline(always)]
    fn add(&self, tallies: &mut [f64], at: usize, side: Side) {
        let (leaf, width) = (self.ends[at].0[side as usize] as usize, self.scorer.width());
        self.scorer.add(&mut tallies[leaf * width..][..width], self.cases[at]);
    }

    /// Per level, how much better its rows fit their right leaves than their left, on average.
    fn level_keys(&self, codes: &[f64]) -> Result<BTreeMap<u32, f64>> {
        let (scorer, width) = (&self.scorer, self.scorer.width());
        let mut now = self.tallies()?;
        (0..codes.len()).for_each(|at| self.add(&mut now, at, self.ends[at].1));
        let scores = Vec::from_iter(now.chunks(width).map(|tally| scorer.score(|i| tally[i])));
        let mut sums = BTreeMap::new();
        for (at, &code) in codes.iter().enumerate().filter(|(_, code)| !code.is_nan()) {
            let own = scorer.tally(std::iter::once(self.cases[at]));
            let [left, right] = self.ends[at].0.map(|leaf| leaf as usize).map(|leaf| {
                scorer.score(|i| now[leaf * width + i] + own.as_ref()[i]) - scores[leaf]
            });
            let (sum, rows) = sums.entry(code as u32).or_insert((0.0, 0.0));
            (*sum, *rows) = (*sum + right - left, *rows + 1.0);
        }
        Ok(sums.into_iter().map(|(code, (sum, rows))| (code, sum / rows)).collect())
    }

    /// The best of some cuts that are `stride` rows apart. Rows that lack a value keep their side.
    fn best_cut(
        &self,
        values: &[f64],
        stride: usize,
        midpoint: Midpoint,
        job: &Job,
    ) -> Result<Option<(f64, Rule)>> {
        let (mut fixed, mut all, mut passed) = (self.tallies()?, self.tallies()?, self.tallies()?);
        let add_to_both = |tallies: &mut [f64], at| {
            self.add(tallies, at, Side::Left);
            self.add(tallies, at, Side::Right);
        };
        for (at, value) in values.iter().enumerate() {
            if value.is_nan() {
                self.add(&mut fixed, at, self.ends[at].1)
            } else {
                add_to_both(&mut all, at)
            }
        }
        job.check()?;
        let (mut best, mut due) = (None, 0);
        for (count, &[last, next]) in ascending(values).array_windows().enumerate() {
            add_to_both(&mut passed, last);
            if count < due || values[last] == values[next] {
                continue;
            }
            job.check()?;
            due = count + stride;
            for below in [Side::Left, Side::Right] {
                if let Some(score) = self.score([&fixed, &all, &passed], below)
                    && best.as_ref().is_none_or(|&(best, _)| score > best)
                {
                    best =
                        Some((score, Rule::between(values[last], values[next], below, midpoint)));
                }
            }
        }
        Ok(best)
    }

    /// The score of all leaves if the rows `passed` go to the side `below`, unless one is too small.
    #[inline(always)]
    fn score(&self, [fixed, all, passed]: [&[f64]; 3], below: Side) -> Option<f64> {
        let of_leaf = |leaf: usize| {
            let (start, is_below) =
                (leaf * self.scorer.width(), Side::left_if(leaf < self.left_leaves) == below);
            let lane = |i: usize| {
                fixed[start + i]
                    + if is_below { passed[start + i] } else { all[start + i] - passed[start + i] }
            };
            (lane(ROWS) >= self.min_rows).then(|| self.scorer.score(lane))
        };
        (0..self.leaves).map(of_leaf).sum()
    }
}
