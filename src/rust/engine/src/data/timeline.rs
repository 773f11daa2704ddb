//! Right-censored times: Kaplan–Meier curves of any weighting of the rows, and concordance.

use super::{Row, Weights};
use crate::runtime::{Result, require};

/// The rows' times, as *steps*: the number of distinct times of events up to and including them.
#[derive(Debug, Clone)]
pub struct Timeline {
    event_times: Vec<f64>,
    /// Per row, its step and whether it ends in an event.
    exits: Vec<(u32, bool)>,
}

impl Timeline {
    /// A row with a status other than 0 ends in an event.
    pub fn new(times: &[f64], status: &[f64]) -> Result<Timeline> {
        require(
            times.len() == status.len() && times.iter().chain(status).all(|x| x.is_finite()),
            "every row needs a finite time and a status",
        )?;
        let ends = || times.iter().zip(status).map(|(&time, &status)| (time, status != 0.0));
        let mut event_times = Vec::from_iter(ends().filter(|end| end.1).map(|end| end.0));
        event_times.sort_unstable_by(f64::total_cmp);
        event_times.dedup();
        let mut timeline = Timeline { event_times, exits: Vec::new() };
        timeline.exits = ends().map(|(time, event)| (timeline.step(time) as u32, event)).collect();
        Ok(timeline)
    }

    fn step(&self, time: f64) -> usize {
        self.event_times.partition_point(|&event| event <= time)
    }

    pub(crate) fn rows(&self) -> usize {
        self.exits.len()
    }

    /// The positions of some times in a curve.
    pub(crate) fn steps_at(&self, times: &[f64]) -> Vec<usize> {
        times.iter().map(|&time| self.step(time)).collect()
    }

    /// Per row, the Nelson–Aalen estimate of the overall cumulative hazard at its time.
    pub fn cumulative_hazards(&self, weights: Weights) -> Result<Vec<f64>> {
        weights.check(self.rows())?;
        let mut risks = RiskTable::default();
        risks.reset(self);
        (0..self.rows()).for_each(|row| risks.add(self, row, weights.get(row as Row)));
        let add = |sum: &mut f64, spared: &f64| {
            *sum += 1.0 - spared;
            Some(*sum)
        };
        let hazards = Vec::from_iter(risks.spared().iter().scan(0.0, add));
        Ok(self.exits.iter().map(|&(step, _)| hazards[step as usize]).collect())
    }

    /// Harrell's C: among the pairs of rows of which one is known to have had its event first, the
    /// share in which that one has the higher risk. Equal risks count half, and NaN not at all.
    pub fn concordance(&self, risks: &[f64]) -> Result<f64> {
        require(risks.len() == self.rows(), "there must be one risk per row")?;
        let mut rows = Vec::from_iter((0..self.rows()).filter(|&row| !risks[row].is_nan()));
        rows.sort_unstable_by(|&a, &b| risks[a].total_cmp(&risks[b]));
        // A row that is censored at the time of an event outlives it.
        let moment = |row: usize| 2 * self.exits[row].0 as usize + usize::from(!self.exits[row].1);
        let mut lower = Counts(vec![0; 2 * self.event_times.len() + 3]);
        let outliving = |counts: &Counts, rows: &[usize]| -> f64 {
            let events = rows.iter().filter(|&&row| self.exits[row].1);
            events.map(|&row| f64::from(counts.after(moment(row)))).sum()
        };
        let mut concordant = 0.0;
        for tied in rows.chunk_by(|&a, &b| risks[a] == risks[b]) {
            concordant += outliving(&lower, tied) / 2.0;
            tied.iter().for_each(|&row| lower.add(moment(row)));
            concordant += outliving(&lower, tied) / 2.0;
        }
        Ok(concordant / outliving(&lower, &rows))
    }
}

/// A Fenwick tree that counts moments.
struct Counts(Vec<u32>);

impl Counts {
    fn add(&mut self, mut moment: usize) {
        while moment > 0 {
            self.0[moment] += 1;
            moment &= moment - 1;
        }
    }

    fn after(&self, moment: usize) -> u32 {
        let (mut at, mut count) = (moment + 1, 0);
        while let Some(more) = self.0.get(at) {
            count += more;
            at += at.isolate_lowest_one();
        }
        count
    }
}

/// Per step, the weight of the rows that leave by censoring, and by an event.
#[derive(Debug, Default)]
pub(crate) struct RiskTable {
    leaving: Vec<[f64; 2]>,
    curve: Vec<f64>,
}

impl RiskTable {
    pub fn reset(&mut self, timeline: &Timeline) {
        self.leaving.clear();
        self.leaving.resize(timeline.event_times.len() + 1, [0.0; 2]);
    }

    #[inline]
    pub fn add(&mut self, timeline: &Timeline, row: usize, weight: f64) {
        let (step, is_event) = timeline.exits[row];
        self.leaving[step as usize][usize::from(is_event)] += weight;
    }

    /// Per step, the share of those at risk that outlive it.
    fn spared(&mut self) -> &mut [f64] {
        self.curve.resize(self.leaving.len(), 0.0);
        let mut at_risk = 0.0;
        for (spared, &[censored, events]) in self.curve.iter_mut().zip(&self.leaving).rev() {
            let outliving = at_risk + censored;
            at_risk = outliving + events;
            *spared = if events > 0.0 { outliving / at_risk } else { 1.0 };
        }
        &mut self.curve
    }

    /// Per step, the chance of outliving it.
    pub fn kaplan_meier(&mut self) -> &[f64] {
        let mut survival = 1.0;
        for spared in self.spared() {
            survival *= *spared;
            *spared = survival;
        }
        &self.curve
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timeline() -> Timeline {
        Timeline::new(&[1.0, 2.0, 2.0, 3.0, 4.0, 0.5], &[1.0, 1.0, 0.0, 1.0, 0.0, 0.0]).unwrap()
    }

    #[test]
    fn a_row_that_is_censored_at_an_event_was_at_risk_of_it() {
        let (timeline, mut risks) = (timeline(), RiskTable::default());
        risks.reset(&timeline);
        (0..).zip([2.0, 2.0, 2.0, 1.0, 1.0, 9.0]).for_each(|(row, w)| risks.add(&timeline, row, w));
        let curve = risks.kaplan_meier();
        let steps = timeline.steps_at(&[0.7, 1.0, 2.5, 9.0]);
        assert_eq!(Vec::from_iter(steps.iter().map(|&step| curve[step])), [1.0, 0.75, 0.5, 0.25]);
    }

    #[test]
    fn concordance_counts_the_pairs_whose_order_is_known() {
        // Of 4 + 3 + 1 pairs, the first row wins all, and the second ties one and loses one.
        let risks = [9.0, 5.0, 5.0, 6.0, 1.0, 0.0];
        assert_eq!(timeline().concordance(&risks), Ok(6.5 / 8.0));
    }
}
