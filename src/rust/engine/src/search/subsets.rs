//! Divides a factor's levels for three or more classes, where no one order of them will do.
//!
//! Up to [`MOST_EXACT`] levels, branch and bound finds what trying every set would. Levels are
//! assigned to the two sides one by one. The rest can add no more to the score than their own best
//! division does, and that is known because ever longer tails of the list are solved first
//! (Brusco's repetitive branch and bound).
//!
//! With more levels the search is a heuristic. It orders them by their share of one class and
//! takes the best prefix. It then orders them by how much more they resemble that prefix than
//! the rest, and repeats while that helps. Each of the heaviest classes gives one start.

use super::levels::Part;
use super::{BestSplit, Levels};
use crate::criterion::{Scorer, accumulate};
use crate::runtime::Result;
use crate::settings::Sides;

pub(super) const MOST_EXACT: usize = 20;
const STARTS: usize = 8;
const MOST_ROUNDS: usize = 8;

/// A set of levels, one bit each.
type Set = u32;

/// Enters the best divisions in `best_split`, and gives the winner. Without `sides` to fix their
/// order, any of tied sets may win, which spares listing them.
pub(super) fn best<S: Scorer>(
    levels: &Levels,
    sides: Option<Sides>,
    last_is_present: bool,
    best_split: &mut BestSplit<S>,
) -> Result<Option<Part>> {
    if levels.len() > MOST_EXACT {
        return approximate(levels, best_split);
    }
    let all: Set = (1 << levels.len()) - 1;
    let last: Set = 1 << (levels.len() - 1);
    let mut sets = BranchAndBound::near_best(levels, best_split, sides.is_some());
    if sides == Some(Sides::LowerMeanLeft) {
        // The last declared level never moves. If it is absent, each division is met twice.
        sets.iter_mut().filter(|set| **set & last != 0).for_each(|set| *set ^= all);
        if !last_is_present {
            sets.extend(sets.clone().iter().map(|set| set ^ all));
        }
        sets.sort_by_cached_key(|&set| gray_position(set));
    } else {
        sets.iter_mut().filter(|set| **set & 1 == 0).for_each(|set| *set ^= all);
        sets.sort_unstable();
    }
    let part_of = |set: Set| (0..levels.len()).map(move |level| set >> level & 1 == 1);
    let mut winner = None;
    for set in sets {
        best_split.job.check()?;
        if best_split.offer(&tally_of(levels, part_of(set), best_split.scorer)) {
            winner = Some(set);
        }
    }
    Ok(winner.map(|set| part_of(set).collect()))
}

/// The position of a set in the reflected Gray code.
fn gray_position(set: Set) -> u32 {
    (0..Set::BITS).fold(0, |position, shift| position ^ (set >> shift))
}

fn tally_of<S: Scorer>(levels: &Levels, part: impl Iterator<Item = bool>, scorer: &S) -> S::Tally {
    let mut sum = scorer.empty();
    for (tally, _) in levels.tallies().zip(part).filter(|&(_, inside)| inside) {
        accumulate(sum.as_mut(), tally);
    }
    sum
}

struct BranchAndBound<'a, S: Scorer> {
    levels: &'a Levels<'a>,
    best_split: &'a BestSplit<'a, S>,
    /// The levels in the order in which they are assigned.
    order: Vec<usize>,
    /// Per position in `order`, the best score of the levels from there on, in two parts.
    tail_scores: Vec<f64>,
    /// Per position, room for the tally of the side that receives that level.
    room: Vec<S::Tally>,
    /// The best score so far, and how far above it (or below, if negative) another must be.
    best: f64,
    margin: f64,
    /// The divisions that came near the best, once all levels are being assigned.
    found: Option<Vec<(Set, f64)>>,
}

impl<'a, S: Scorer> BranchAndBound<'a, S> {
    /// The best allowed division and, if `with_ties`, all that tie with it.
    fn near_best(
        levels: &'a Levels,
        best_split: &'a BestSplit<'a, S>,
        with_ties: bool,
    ) -> Vec<Set> {
        let (scorer, total, tolerance) =
            (best_split.scorer, best_split.total, best_split.tolerance);
        let empty = scorer.empty();
        let mut search = BranchAndBound {
            levels,
            best_split,
            order: levels.order_by(|tally| -scorer.weight(|i| tally[i])).0,
            tail_scores: vec![0.0; levels.len() + 1],
            room: vec![empty.clone(); levels.len()],
            best: f64::MIN,
            margin: 0.0,
            found: None,
        };
        let assign_from = |search: &mut Self, start: usize| {
            let level = search.order[start];
            let first = levels.tally(level);
            let sides = [(first, scorer.score(|i| first[i])), (empty.as_ref(), 0.0)];
            let mut room = std::mem::take(&mut search.room);
            search.assign(start + 1, sides, 1 << level, &mut room);
            search.room = room;
        };
        for start in (1..levels.len()).rev() {
            search.best = f64::MIN;
            assign_from(&mut search, start);
            search.tail_scores[start] = search.best;
        }
        search.best = best_split.floor() + scorer.score(|i| total[i]) - tolerance;
        search.margin = if with_ties { -2.0 * tolerance } else { tolerance / 2.0 };
        search.found = Some(Vec::new());
        assign_from(&mut search, 0);
        let least = search.best - 2.0 * tolerance;
        let found = search.found.into_iter().flatten();
        found.filter(|&(_, score)| score >= least).map(|(set, _)| set).collect()
    }

    /// Assigns the levels from `position` on to two sides, given as their tallies and scores.
    fn assign(
        &mut self,
        position: usize,
        sides: [(&[f64], f64); 2],
        set: Set,
        room: &mut [S::Tally],
    ) {
        let score = sides[0].1 + sides[1].1;
        if score + self.tail_scores[position] <= self.best + self.margin
            || self.best_split.is_abandoned()
        {
            return;
        }
        let (Some(&level), Some((grown, room))) =
            (self.order.get(position), room.split_first_mut())
        else {
            if let Some(found) = &mut self.found {
                if !self.best_split.allows(sides[0].0) || !self.best_split.keeps_limits(sides[0].0)
                {
                    return;
                }
                found.push((set, score));
            }
            self.best = self.best.max(score);
            return;
        };
        let tally = self.levels.tally(level);
        let scores = sides.map(|(side, _)| self.best_split.scorer.score(|i| side[i] + tally[i]));
        let better = usize::from(scores[1] - sides[1].1 > scores[0] - sides[0].1);
        for side in [better, 1 - better] {
            grown.as_mut().copy_from_slice(sides[side].0);
            accumulate(grown.as_mut(), tally);
            let mut next = sides;
            next[side] = (grown.as_ref(), scores[side]);
            self.assign(position + 1, next, set | Set::from(side == 0) << level, room);
        }
    }
}

fn approximate<S: Scorer>(levels: &Levels, best_split: &mut BestSplit<S>) -> Result<Option<Part>> {
    let BestSplit { scorer, total, job, .. } = *best_split;
    let shares = |tally: &[f64]| -> Vec<f64> {
        let weight = scorer.weight(|i| tally[i]);
        tally[1..].iter().map(|class| class / weight).collect()
    };
    let overall = shares(total);
    let mut classes = Vec::from_iter((0..overall.len()).filter(|&class| overall[class] > 0.0));
    classes.sort_by(|&a, &b| overall[b].total_cmp(&overall[a]));

    let mut winner = None;
    for &class in classes.iter().take(STARTS) {
        let mut direction = vec![0.0; overall.len()];
        direction[class] = 1.0;
        // A start is followed up even while it trails the other columns.
        let mut trial = BestSplit::new(scorer, total, best_split.least, best_split.tolerance, job);
        for _ in 0..MOST_ROUNDS {
            job.check()?;
            let (order, _) = levels.order_by(|tally| {
                let along: f64 = tally[1..].iter().zip(&direction).map(|(a, b)| a * b).sum();
                along / scorer.weight(|i| tally[i])
            });
            let Some(part) = levels.best_prefix(&order, &mut trial, |_| true) else {
                break;
            };
            let tally = tally_of(levels, part.iter().copied(), scorer);
            let inside = shares(tally.as_ref());
            direction = inside.iter().zip(&overall).map(|(a, b)| a - b).collect();
            if best_split.offer(&tally) {
                winner = Some(part);
            }
        }
    }
    Ok(winner)
}
