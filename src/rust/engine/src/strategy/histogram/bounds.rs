//! Bounds the gains of a column's cuts from the tallies of stretches of it.

use crate::criterion::{Bounds, ROWS, Scorer, accumulate, larger};
use crate::runtime::make_room;
use crate::search::{Limits, SLACK};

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
    /// Only cuts that keep to these raise the floor.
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

/// The stretches of a column in or beside which the best cut may lie, ascending.
pub(super) struct Shortlist<Stretch> {
    /// Each with its ceiling.
    stretches: Vec<(Stretch, f64)>,
    /// The tally of the rows below each, end to end.
    befores: Vec<f64>,
    width: usize,
    floor: f64,
}

impl<Stretch: Copy> Shortlist<Stretch> {
    /// A list for cuts that gain at least `floor`.
    #[inline(always)]
    pub fn new(floor: f64, width: usize, capacity: usize) -> Self {
        let mut befores = Vec::new();
        make_room(&mut befores, capacity * width);
        Shortlist { stretches: Vec::with_capacity(capacity), befores, width, floor }
    }

    /// Has `scan` pass a stretch, and keeps it if its ceiling is high enough.
    #[inline(always)]
    pub fn consider<S: Scorer>(
        &mut self,
        scan: &mut BoundScan<S>,
        stretch: Stretch,
        tally: &[f64],
        differ: bool,
    ) {
        self.befores.truncate(self.stretches.len() * scan.scorer.width());
        if !make_room(&mut self.befores, self.width) {
            return;
        }
        self.befores.extend_from_slice(scan.passed.as_ref());
        let ceiling = scan.pass(tally, differ);
        if ceiling >= self.floor {
            self.stretches.push((stretch, ceiling));
        }
    }

    /// The stretches that reach a higher `floor`, each with the tally of the rows below it.
    #[inline(always)]
    pub fn reaching(&self, floor: f64) -> impl Iterator<Item = (Stretch, &[f64])> {
        let all = self.stretches.iter().zip(self.befores.chunks_exact(self.width));
        all.filter(move |((_, ceiling), _)| *ceiling >= floor)
            .map(|(&(stretch, _), before)| (stretch, before))
    }
}
