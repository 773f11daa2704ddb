//! Picks the best of one column's splits. This is the tie rule.

use crate::criterion::{ROWS, Running, Scorer, accumulate};
use crate::runtime::Job;
use crate::tree::{Trend, ValueRange};

/// What each side of a split must hold.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Least {
    pub rows: usize,
    pub weight: Option<f64>,
}

/// What the predictions of a split's sides must keep to. Its part holds the low values.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    pub range: ValueRange,
    pub trend: Trend,
}

impl Limits {
    /// Not inlined, so that searches without limits stay small.
    #[inline(never)]
    pub fn allow<S: Scorer>(&self, scorer: &S, part: &[f64], total: &[f64]) -> bool {
        self.range.allows(self.trend, predictions(scorer, part, total))
    }

    /// Whether no split is allowed that parts `before` and any rows of `bin` from the rest. Each
    /// rule is linear in a tally, so one that all corners break is broken between them too.
    #[inline(never)]
    pub fn forbid_all<S: Scorer>(&self, scorer: &S, [before, bin, total]: [&[f64]; 3]) -> bool {
        let ValueRange { low, high } = self.range;
        let broken = |corner: [f64; 4]| {
            let [part, rest] = predictions(scorer, &corner, total);
            let is_reversed = match self.trend {
                Trend::Free => false,
                Trend::Rising => part > rest,
                Trend::Falling => part < rest,
            };
            [part < low, part > high, rest < low, rest > high, is_reversed]
        };
        scorer.corners(before, bin).is_some_and(|corners| {
            let broken = corners.map(broken);
            (0..broken[0].len()).any(|rule| broken.iter().all(|corner| corner[rule]))
        })
    }
}

fn predictions<S: Scorer>(scorer: &S, part: &[f64], total: &[f64]) -> [f64; 2] {
    [scorer.prediction(|i| part[i]), scorer.prediction(|i| total[i] - part[i])]
}

/// The leader among the splits offered so far. A split is known by the tally of one of its parts.
pub(crate) struct BestSplit<'a, S: Scorer> {
    pub scorer: &'a S,
    /// The tally of the rows being divided.
    pub total: &'a [f64],
    pub(super) least: Least,
    pub limits: Option<Limits>,
    pub tolerance: f64,
    pub(super) job: &'a Job,
    floor: f64,
    leader: Option<(f64, S::Tally)>,
}

impl<'a, S: Scorer> BestSplit<'a, S> {
    pub(super) fn new(
        scorer: &'a S,
        total: &'a [f64],
        least: Least,
        tolerance: f64,
        job: &'a Job,
    ) -> Self {
        BestSplit {
            scorer,
            total,
            least,
            limits: None,
            tolerance,
            job,
            floor: f64::MIN,
            leader: None,
        }
    }

    /// Splits that gain less than this are ignored.
    #[inline(always)]
    pub fn floor(&self) -> f64 {
        self.floor
    }

    pub fn min_rows(&self) -> usize {
        self.least.rows
    }

    /// Ignores from now on the splits that cannot tie with `gain`.
    #[inline(always)]
    pub fn require(&mut self, gain: f64) {
        self.floor = self.floor.max(gain - self.tolerance);
    }

    /// Whether both sides of a split are large enough.
    #[inline(always)]
    pub(super) fn allows(&self, part: &[f64]) -> bool {
        let (rows, total) = (self.least.rows as f64, self.total);
        part[ROWS] >= rows
            && total[ROWS] - part[ROWS] >= rows
            && self.least.weight.is_none_or(|weight| {
                self.scorer.weight(|i| part[i]) >= weight
                    && self.scorer.weight(|i| total[i] - part[i]) >= weight
            })
    }

    #[inline(always)]
    pub(super) fn keeps_limits(&self, part: &[f64]) -> bool {
        self.limits.as_ref().is_none_or(|limits| limits.allow(self.scorer, part, self.total))
    }

    /// Whether to give up, because the job has stopped. Only with many classes is one column's search
    /// long enough to ask.
    #[inline(always)]
    pub(super) fn is_abandoned(&self) -> bool {
        !S::ORDERS_LEVELS && self.job.check().is_err()
    }

    /// Enters a split, and says whether it took the lead.
    #[inline(always)]
    pub fn offer(&mut self, part: &S::Tally) -> bool {
        if !self.allows(part.as_ref()) || self.is_abandoned() {
            return false;
        }
        let gain = self.scorer.gain(part.as_ref(), self.total);
        gain >= self.floor && self.keeps_limits(part.as_ref()) && self.challenge(gain, part)
    }

    fn challenge(&mut self, gain: f64, part: &S::Tally) -> bool {
        let impurity = |part: &S::Tally| self.scorer.rounded_impurity(part.as_ref(), self.total);
        let leads = self.leader.as_ref().is_none_or(|(best, leader)| {
            gain > best + self.tolerance
                || (self.scorer.settles_ties() && impurity(part) < impurity(leader))
        });
        if leads {
            self.require(gain);
            let (best, leader) = self.leader.get_or_insert_with(|| (gain, self.scorer.empty()));
            *best = gain;
            leader.as_mut().copy_from_slice(part.as_ref());
        }
        leads
    }

    /// The winner's gain, as it is compared with other columns' gains.
    pub(super) fn gain(&self) -> Option<f64> {
        let (gain, part) = self.leader.as_ref()?;
        Some(if self.scorer.settles_ties() {
            let impurity = |part| self.scorer.rounded_impurity(part, self.total);
            impurity(self.total) - impurity(part.as_ref())
        } else {
            *gain
        })
    }

    /// The same, if the only split was that of two levels.
    pub(super) fn gain_of_pair(&self) -> Option<f64> {
        let Some((_, part)) = self.leader.as_ref().filter(|_| self.scorer.settles_ties()) else {
            return self.gain();
        };
        let whole = self.scorer.rounded_impurity(self.total, self.total);
        Some(whole - self.scorer.rounded_impurity_of_pair(part.as_ref(), self.total))
    }

    /// The tally of the winner's part.
    pub(super) fn part(&self) -> &[f64] {
        self.leader.as_ref().map_or(&[], |(_, part)| part.as_ref())
    }

    /// Whether the winner's part has a lower mean than the rest.
    pub(super) fn part_is_lower(&self) -> bool {
        self.leader.as_ref().is_some_and(|(_, part)| {
            let part = part.as_ref();
            self.scorer.mean(|i| part[i]) < self.scorer.mean(|i| self.total[i] - part[i])
        })
    }
}

/// The neighbours between which a cut lies.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Gap<K> {
    pub low: K,
    pub high: K,
}

/// A walk up a column that offers a cut wherever the value changes.
pub(crate) struct Sweep<'c, 'a, S: Scorer, K> {
    pub best_split: &'c mut BestSplit<'a, S>,
    /// The tally of all that was passed.
    pub passed: S::Tally,
    last: Option<K>,
    /// If the scorer keeps running sums: those, and their ceiling on the gain of cutting here.
    running: Option<(Running, f64)>,
    /// Where the leading cut lies.
    pub gap: Option<Gap<K>>,
}

impl<'c, 'a, S: Scorer, K: Copy + PartialEq> Sweep<'c, 'a, S, K> {
    #[inline(always)]
    pub fn new(best_split: &'c mut BestSplit<'a, S>) -> Self {
        Sweep {
            passed: best_split.scorer.empty(),
            best_split,
            last: None,
            running: None,
            gap: None,
        }
    }

    #[inline(always)]
    fn reach(&mut self, high: K) {
        if let Some(low) = self.last.replace(high)
            && low != high
            && self.running.is_none_or(|(_, ceiling)| ceiling >= self.best_split.floor)
            && self.best_split.offer(&self.passed)
        {
            self.gap = Some(Gap { low, high });
        }
    }

    /// Passes one row.
    #[inline(always)]
    pub fn row(&mut self, value: K, case: S::Case) {
        self.reach(value);
        let (scorer, total, passed) =
            (self.best_split.scorer, self.best_split.total, self.passed.as_mut());
        let sums = self.running.map(|(sums, _)| sums).or_else(|| scorer.running(passed, total));
        self.running = sums.map(|mut sums| {
            let ceiling = scorer.advance(&mut sums, passed, total, case);
            (sums, ceiling)
        });
        scorer.add(passed, case);
    }

    /// Passes rows that share a value.
    #[inline(always)]
    pub fn run(&mut self, value: K, tally: &[f64]) {
        self.reach(value);
        accumulate(self.passed.as_mut(), tally);
        self.running = None;
    }

    /// Moves on to where the rows of `before` have been passed. No cut among or beside the rows
    /// that this skips can win.
    #[inline(always)]
    pub fn jump(&mut self, before: &[f64]) {
        if self.passed.as_ref()[ROWS] != before[ROWS] {
            self.passed.as_mut().copy_from_slice(before);
            (self.last, self.running) = (None, None);
        }
    }
}
