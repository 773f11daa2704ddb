//! The tallies of a factor's levels at a node, and the divisions that follow an order of them.

use super::{BestSplit, SLACK};
use crate::criterion::{Scorer, accumulate};
use crate::runtime::{Job, make_room};
use crate::settings::Sides;

/// Whether each level is in the part whose tally was offered to the search.
pub(super) type Part = Vec<bool>;

/// The levels that a node holds, by ascending code.
#[derive(Debug)]
pub(crate) struct Levels<'a> {
    codes: Vec<u32>,
    tallies: Vec<f64>,
    width: usize,
    job: &'a Job,
}

impl<'a> Levels<'a> {
    pub(super) fn new(width: usize, job: &'a Job) -> Self {
        Levels { codes: Vec::new(), tallies: Vec::new(), width, job }
    }

    /// Makes ready for about this many levels.
    pub fn reset(&mut self, expected: usize) {
        self.codes.clear();
        self.tallies.clear();
        self.codes.reserve(expected);
        make_room(&mut self.tallies, expected * self.width);
    }

    /// Appends a level, whose code is higher than the others, unless the job has stopped.
    #[inline]
    pub fn push(&mut self, code: u32, tally: &[f64]) {
        if self.job.check().is_ok() && make_room(&mut self.tallies, tally.len()) {
            self.codes.push(code);
            self.tallies.extend_from_slice(tally);
        }
    }

    pub(super) fn len(&self) -> usize {
        self.codes.len()
    }

    pub(super) fn codes(&self) -> &[u32] {
        &self.codes
    }

    #[inline]
    pub(super) fn tally(&self, level: usize) -> &[f64] {
        &self.tallies[level * self.width..][..self.width]
    }

    pub(super) fn tallies(&self) -> impl Iterator<Item = &[f64]> {
        self.tallies.chunks_exact(self.width)
    }

    pub(super) fn gain_if_all_apart<S: Scorer>(&self, scorer: &S, total: &[f64]) -> f64 {
        let tallies = self.tallies().take_while(|_| self.job.check().is_ok());
        let apart: f64 = tallies.map(|tally| scorer.score(|i| tally[i])).sum();
        apart - scorer.score(|i| total[i])
    }

    /// The most that any division can gain.
    pub(super) fn ceiling<S: Scorer>(&self, scorer: &S, total: &[f64]) -> f64 {
        if self.len() < 2 {
            return f64::NEG_INFINITY;
        }
        self.gain_if_all_apart(scorer, total) + SLACK * scorer.magnitude(total)
    }

    /// Offers each prefix of `order` that `may_end` at its last position. Gives the one that
    /// took the lead last, if any did.
    pub(super) fn best_prefix<S: Scorer>(
        &self,
        order: &[usize],
        best_split: &mut BestSplit<S>,
        may_end: impl Fn(usize) -> bool,
    ) -> Option<Part> {
        let mut prefix = best_split.scorer.empty();
        let mut best = None;
        for (position, &level) in order.iter().enumerate() {
            accumulate(prefix.as_mut(), self.tally(level));
            if position + 1 < order.len() && may_end(position) && best_split.offer(&prefix) {
                best = Some(position);
            }
        }
        let members = &order[..=best?];
        let mut part = vec![false; self.len()];
        members.iter().for_each(|&level| part[level] = true);
        Some(part)
    }

    /// The levels by ascending key, and the keys by level.
    pub(super) fn order_by(&self, key: impl Fn(&[f64]) -> f64) -> (Vec<usize>, Vec<f64>) {
        let keys: Vec<f64> = self.tallies().map(key).collect();
        let mut order = Vec::from_iter(0..self.len());
        order.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
        (order, keys)
    }

    /// The best prefix of the levels in order of their mean response.
    pub(super) fn best_by_mean<S: Scorer>(
        &self,
        sides: Sides,
        best_split: &mut BestSplit<S>,
    ) -> Option<Part> {
        let scorer = best_split.scorer;
        let (mut order, keys) = self.order_by(|tally| match sides {
            Sides::LowerMeanLeft => scorer.level_key(tally),
            Sides::FirstLeft => scorer.mean(|i| tally[i]),
        });
        // Levels whose keys differ only by the rounding of sums keep their own order.
        let range = keys[*order.last()?] - keys[order[0]];
        let noise = if scorer.settles_ties() { 0.0 } else { SLACK * range };
        let is_tie = |&a: &usize, &b: &usize| (keys[b] - keys[a]).abs() <= noise;
        order.chunk_by_mut(is_tie).for_each(<[usize]>::sort_unstable);
        self.best_prefix(&order, best_split, |position| {
            sides != Sides::FirstLeft || !is_tie(&order[position], &order[position + 1])
        })
    }
}
