//! Applies splits that were chosen elsewhere, as far as the rules of growth allow them.

use super::Bud;
use crate::criterion::{ROWS, Scored, Statistics, accumulate};
use crate::grow::{Inner, Splitter, Subtree};
use crate::runtime::Result;
use crate::strategy::Binned;
use crate::tree::{Candidate, Rule, Side, Split};

/// A split node, its children, and whether they have changed sides.
type Imposed<'a, C> = (Inner, [Bud<'a, C>; 2], bool);

impl<'a, C: Scored> Splitter<'_, Binned<'a, C>> {
    /// Grows a node by the splits of an `outline`, and gives each of its leaves to `finish`.
    pub(super) fn replay(
        &self,
        node: Bud<C>,
        outline: &Subtree,
        finish: &(impl Fn(Bud<C>) -> Result<Subtree> + Sync),
    ) -> Result<Subtree> {
        let Some((branch, sides)) = outline.split.as_deref() else { return finish(node) };
        let Some((inner, [left, right], are_swapped)) = self.impose(&node, &branch.primary)? else {
            return finish(node);
        };
        let grow = |child, side: bool| self.replay(child, &sides[usize::from(side)], finish);
        let is_parallel = self.plan.is_parallel(node.rows.len());
        let (left, right) =
            self.job.join_if(is_parallel, || grow(left, are_swapped), || grow(right, !are_swapped));
        Ok(Subtree::join(inner, [left?, right?]))
    }

    /// Splits a node as nearly by `split` as a search would have, unless a rule forbids that.
    pub(super) fn impose(&self, node: &Bud<C>, split: &Split) -> Result<Option<Imposed<'a, C>>> {
        self.job.check()?;
        let Some((candidate, are_swapped)) = self.judge(node, split) else { return Ok(None) };
        let (inner, children) = self.apply(node.clone(), candidate.into())?;
        let is_allowed = self.keeps_trends(node.range, &inner.branch.primary, &children);
        Ok(is_allowed.then_some((inner, children, are_swapped)))
    }

    /// Fits a split to a node's rows: a cut lies midway between two of their values, a set has just
    /// their levels, and the lower mean goes left, for which the sides may have to be swapped.
    fn judge(&self, node: &Bud<C>, split: &Split) -> Option<(Candidate, bool)> {
        if !self.is_open(node) {
            return None;
        }
        let (criterion, column) = (self.strategy.criterion, self.bins.data.columns()[split.column]);
        let scorer = criterion.scorer(&node.fit);
        // The rows of each side, and those whose level the split does not know.
        let mut tallies = [(); 3].map(|()| scorer.empty());
        let mut extremes = [[f64::INFINITY, f64::NEG_INFINITY]; 3];
        let mut is_held =
            vec![false; column.scale.levels().map_or(0, |levels| levels as usize + 1)];
        for row in node.rows.to_vec() {
            let value = column.values.get(row);
            if !value.is_nan() {
                let part = split.rule.side(value).map_or(2, |side| side as usize);
                scorer.add(tallies[part].as_mut(), criterion.case(row));
                extremes[part] = [extremes[part][0].min(value), extremes[part][1].max(value)];
                is_held.get_mut(value as usize).into_iter().for_each(|held| *held = true);
            }
        }
        let [mut left, mut total, unknown] = tallies;
        let mut wider = left.clone();
        accumulate(wider.as_mut(), unknown.as_ref());
        accumulate(total.as_mut(), wider.as_ref());
        let total = total.as_ref();
        let gain = |part: &[f64]| scorer.gain(part, total);
        let unknown_side = Side::left_if(gain(wider.as_ref()) > gain(left.as_ref()));
        if unknown_side == Side::Left {
            left = wider;
        }
        let left = left.as_ref();
        if left[ROWS].min(total[ROWS] - left[ROWS]) < self.request().min_rows() as f64 {
            return None;
        }

        let are_swapped = scorer.mean(|i| left[i]) > scorer.mean(|i| total[i] - left[i]);
        let turn = |side: Side| if are_swapped { side.other() } else { side };
        let rule = match split.rule {
            Rule::Cut { below, .. } => {
                let (low, high) =
                    (extremes[below as usize][1], extremes[below.other() as usize][0]);
                Rule::between(low, high, turn(below), self.growth.midpoint)
            }
            Rule::Levels(_) => {
                let held = (0..).zip(is_held).filter(|&(_, is_held)| is_held);
                let side = |code: u32| turn(split.rule.side(code.into()).unwrap_or(unknown_side));
                Rule::Levels(held.map(|(code, _)| (code, side(code))).collect())
            }
        };
        let (split, rows) = (Split { rule, ..*split }, total[ROWS] as usize);
        Some((Candidate { split, rows, gain: gain(left).max(0.0) }, are_swapped))
    }
}
