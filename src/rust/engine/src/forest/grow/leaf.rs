//! What a leaf predicts, and what else it keeps.

use std::iter::repeat_n;

use rand::RngExt;

use super::cases::{Case, Summary};
use super::{Planter, Target};
use crate::forest::Vote;
use crate::forest::bag::Random;
use crate::forest::stored::{class, push_list};
use crate::tree::ValueRange;

/// A monotone forest's leaves hold their shares in this many parts, since bounds may move them.
const SHARE_UNITS: i32 = 1 << 20;

/// The sum of an amount per row over some cases' draws. Only classes reorder the rows, so here an
/// item is a row.
fn total(cases: &[Case], amounts: &[f64]) -> f64 {
    cases.iter().map(|case| f64::from(case.draws) * amounts[case.item as usize]).sum()
}

/// The value and link of a leaf with these pairs of a class and its amount.
fn class_leaf(
    pairs: impl Iterator<Item = [i32; 2]>,
    vote: &Vote,
    pool: &mut Vec<i32>,
) -> (f64, i32) {
    let link = push_list(pool, pairs.filter(|&[_, amount]| amount > 0).flatten());
    let (pairs, _) = pool[link as usize..].as_chunks();
    let votes = pairs.iter().map(|&[code, amount]| (class(code.into()), amount.into()));
    let value = vote.winner(votes).expect("a leaf has a case") as f64 + 1.0;
    if pairs.len() > 1 {
        return (value, link);
    }
    pool.truncate(link as usize - 1);
    (value, 0)
}

impl Planter<'_> {
    /// Gives a node's cases the response that its split is to explain.
    #[inline]
    pub(super) fn relabel(&self, cases: &mut [Case]) {
        if let Target::Survival { events, exposures } = self.target {
            let rate = total(cases, events) / total(cases, exposures).max(f64::MIN_POSITIVE.sqrt());
            for Case { item, y, .. } in cases {
                *y = events[*item as usize] - rate * exposures[*item as usize];
            }
        }
    }

    /// A leaf's value and link.
    #[inline]
    pub(super) fn leaf(
        &self,
        (cases, summary): (&[Case], &Summary),
        bounds: ValueRange,
        random: &mut Random,
        pool: &mut Vec<i32>,
    ) -> (f64, i32) {
        match self.target {
            Target::Numbers(_) => {
                // Over the trees, these draws stand for the distribution of the response.
                let (chosen, mut passed) = (random.random_range(0..summary.draws), 0);
                let is_before = |case: &&Case| {
                    passed += case.draws;
                    passed <= chosen
                };
                let example = cases[cases.iter().filter(is_before).count()];
                (bounds.clamp(summary.mean) / self.scale, example.item as i32 + 1)
            }
            Target::Classes { vote, .. } if self.shape.monotone.is_some() => {
                // All shares are rounded alike, so they keep their order.
                let second = ((bounds.clamp(summary.mean) - 1.0) * f64::from(SHARE_UNITS)) as i32;
                class_leaf([[1, SHARE_UNITS - second], [2, second]].into_iter(), vote, pool)
            }
            Target::Classes { .. } if summary.range == 0.0 => (summary.mean, 0),
            Target::Classes { vote, .. } => {
                let draws = |run: &[Case]| run.iter().map(|case| case.draws as i32).sum();
                let runs = cases.chunk_by(|a, b| a.y == b.y);
                class_leaf(runs.map(|run| [run[0].y as i32, draws(run)]), vote, pool)
            }
            Target::Survival { events, exposures } => {
                let draws =
                    cases.iter().flat_map(|c| repeat_n(c.item as i32 + 1, c.draws as usize));
                // One event at the overall rate is added, as in a single tree, so no rate is 0.
                let rate = (total(cases, events) + 1.0) / (total(cases, exposures) + 1.0);
                (rate, push_list(pool, draws))
            }
        }
    }
}
