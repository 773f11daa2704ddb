//! Bounds the gains of a column's cuts from the tallies of stretches of it.

use smallvec::SmallVec;

use crate::criterion::{Bounds, ROWS, Scorer, accumulate, larger};
use crate::runtime::make_room;
use crate::search::{BestSplit, Limits, SLACK};

/// A walk up a column.
pub(super) struct BoundScan<'a, S: Scorer> {
    scorer: &'a S,
    total: &'a [f64],
    /// The least and the most rows that may lie below a cut.
    first_cut: f64,
    last_cut: f64,
    slack: f64,
    passed: S::Tally,
    /// The gain of the cut where the walk stands.
    gain: f64,
    pub bounds: Bounds,
    /// Only cuts that keep to these count.
    pub limits: Option<Limits>,
}

impl<'a, S: Scorer> BoundScan<'a, S> {
    /// `magnitude` is that of the sums from which the tallies come.
    #[inline(always)]
    pub fn new(scorer: &'a S, total: &'a [f64], min_rows: usize, magnitude: f64) -> Self {
        BoundScan {
            scorer,
            total,
            first_cut: min_rows as f64,
            last_cut: total[ROWS] - min_rows as f64,
            slack: SLACK * magnitude,
            passed: scorer.empty(),
            gain: f64::NEG_INFINITY,
            bounds: Bounds::below(f64::NEG_INFINITY),
            limits: None,
        }
    }

    /// Passes some rows, and gives a ceiling for the cuts before and after them. If they `differ`
    /// in value, it also covers the cuts among them.
    #[inline(always)]
    pub fn pass(&mut self, tally: &[f64], differ: bool) -> f64 {
        if tally[ROWS] == 0.0 {
            return f64::NEG_INFINITY;
        }
        let (passed, mut ceiling) = (self.passed.as_mut(), self.gain);
        let end = passed[ROWS] + tally[ROWS];
        if differ && end >= self.first_cut && passed[ROWS] <= self.last_cut {
            // `min` turns NaN, which would rule the stretch out, into a ceiling that rules out
            // nothing.
            ceiling = self.scorer.ceiling(passed, tally, self.total).min(f64::MAX);
        }
        let is_forbidden =
            |limits: &Limits| limits.forbid_all(self.scorer, [passed, tally, self.total]);
        if differ && self.limits.as_ref().is_some_and(is_forbidden) {
            accumulate(passed, tally);
            self.gain = f64::NEG_INFINITY;
            return f64::NEG_INFINITY;
        }
        accumulate(passed, tally);
        self.gain = f64::NEG_INFINITY;
        if self.first_cut <= end && end <= self.last_cut {
            self.gain = self.scorer.gain(passed, self.total);
        }
        ceiling = larger(ceiling, self.gain) + self.slack;
        if self.limits.as_ref().is_none_or(|limits| limits.allow(self.scorer, passed, self.total)) {
            self.bounds.floor = larger(self.bounds.floor, self.gain - self.slack);
        }
        self.bounds.ceiling = larger(self.bounds.ceiling, ceiling);
        ceiling
    }

    /// Moves on to where the rows of `before` have been passed.
    #[inline(always)]
    pub fn jump(&mut self, before: &[f64]) {
        if self.passed.as_ref()[ROWS] != before[ROWS] {
            self.passed.as_mut().copy_from_slice(before);
            self.gain = f64::NEG_INFINITY;
        }
    }
}

/// A list of this many stretches needs no allocation.
const INLINE: usize = 16;

/// The stretches of a column in or beside which the best cut may lie, ascending.
pub(super) struct Shortlist<S: Scorer, Stretch> {
    /// Each with its ceiling.
    stretches: SmallVec<(Stretch, f64), INLINE>,
    /// The tally of the rows below each, end to end.
    befores: Vec<f64>,
    /// That of the stretch in hand.
    before: S::Tally,
    floor: f64,
    tolerance: f64,
}

impl<S: Scorer, Stretch: Copy> Shortlist<S, Stretch> {
    /// A list for cuts that could win `best_split`.
    #[inline(always)]
    pub fn new(best_split: &BestSplit<S>) -> Self {
        let (before, floor, tolerance) =
            (best_split.scorer.empty(), best_split.floor(), best_split.tolerance);
        Shortlist { stretches: SmallVec::new(), befores: Vec::new(), before, floor, tolerance }
    }

    /// Has `scan` pass a stretch, and keeps it if its ceiling is high enough.
    #[inline(always)]
    pub fn consider(
        &mut self,
        scan: &mut BoundScan<S>,
        stretch: Stretch,
        tally: &[f64],
        differ: bool,
    ) {
        if tally[ROWS] == 0.0 {
            return;
        }
        self.before.as_mut().copy_from_slice(scan.passed.as_ref());
        let ceiling = scan.pass(tally, differ);
        if ceiling >= self.floor.max(scan.bounds.floor - self.tolerance)
            && make_room(&mut self.befores, tally.len().max(4 * INLINE))
        {
            self.befores.extend_from_slice(self.before.as_ref());
            self.stretches.push((stretch, ceiling));
        }
    }

    /// The stretches that reach a higher `floor`, each with the tally of the rows below it.
    #[inline(always)]
    pub fn reaching(&self, floor: f64) -> impl Iterator<Item = (Stretch, &[f64])> + Clone {
        let all = self.stretches.iter().zip(self.befores.chunks_exact(self.before.as_ref().len()));
        all.filter(move |((_, ceiling), _)| *ceiling >= floor)
            .map(|(&(stretch, _), before)| (stretch, before))
    }
}
