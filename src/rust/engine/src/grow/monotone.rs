//! Holds growth to the trends of [`crate::tree::ValueRange`].
//!
//! The search judges a split on the rows that have its column. The others may move the children's
//! values once they are placed, so the winner is applied on trial, and gives way if they do.

use super::{Detail, Node, Splitter};
use crate::criterion::Criterion;
use crate::runtime::Result;
use crate::search::{Request, Splits};
use crate::strategy::Strategy;
use crate::tree::{Candidate, Fit, Rule, Side, Split, Surrogate, Trend, ValueRange};

impl<S: Strategy> Splitter<'_, S> {
    /// The trend that a split's children must follow, from left to right, and their values.
    fn trend_across(&self, split: &Split, sides: [&Fit; 2]) -> (Trend, [f64; 2]) {
        let trend = match (self.growth.trend(split.column), &split.rule) {
            (trend, Rule::Cut { below: Side::Right, .. }) => trend.reversed(),
            (trend, _) => trend,
        };
        (trend, sides.map(|fit| self.strategy.criterion().prediction(fit)))
    }

    pub(super) fn keeps_trends(
        &self,
        range: ValueRange,
        split: &Split,
        children: &[Node<S::State>; 2],
    ) -> bool {
        self.growth.trends.is_none() || {
            let (trend, values) =
                self.trend_across(split, children.each_ref().map(|child| &child.fit));
            range.allows(trend, values)
        }
    }

    pub(super) fn child_ranges(
        &self,
        range: ValueRange,
        split: &Split,
        sides: [&Fit; 2],
    ) -> [ValueRange; 2] {
        if self.growth.trends.is_none() {
            return [range; 2];
        }
        let (trend, values) = self.trend_across(split, sides);
        range.divide(trend, values)
    }

    /// A node's `best` splits, or else the next that keep the trends once all rows are placed.
    pub(super) fn confirm(
        &self,
        node: &mut Node<S::State>,
        best: Splits,
        request: Request,
    ) -> Result<Splits> {
        let holds = |node: &Node<S::State>, splits: &Splits| -> Result<bool> {
            let alone = splits.candidates[0].clone().into();
            let (inner, children) =
                self.apply(Node { state: S::State::default(), ..node.clone() }, alone)?;
            Ok(self.keeps_trends(node.range, &inner.branch.primary, &children))
        };
        // Where all rows have the column only rounding could tell, which matters in no fold.
        let is_sure =
            |best: &Candidate| self.detail == Detail::Routing && best.rows == node.rows.len();
        if best.candidates.first().is_none_or(is_sure) || holds(node, &best)? {
            return Ok(best);
        }
        let (except, places) = (Some(best.candidates[0].split.column), self.columns.len());
        let mut state = std::mem::take(&mut node.state);
        let others = self.strategy.splits(
            &mut state,
            node.view(),
            &Request { except, places, ..request },
        )?;
        node.state = state;
        let mut splits = Splits { candidates: others.candidates, ..Splits::default() };
        while !splits.candidates.is_empty() && !holds(node, &splits)? {
            splits.candidates.remove(0);
        }
        splits.candidates.truncate(request.places);
        Ok(splits)
    }

    /// A complete row needs surrogates where its level was absent. Were one of them to read a
    /// constrained column, that column would choose the side against its trend.
    pub(super) fn drop_unsafe_surrogates(&self, primary: &Split, surrogates: &mut Vec<Surrogate>) {
        let declared = self.bins.data.columns()[primary.column].scale.levels().unwrap_or(0);
        if matches!(&primary.rule, Rule::Levels(held) if held.len() < declared as usize) {
            surrogates.retain(|surrogate| self.growth.trend(surrogate.split.column) == Trend::Free);
        }
    }
}
