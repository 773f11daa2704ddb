//! Event rates: a node predicts a rate, at the cost of its Poisson deviance.

use super::{Criterion, Kernels, ROWS, Scored, Statistics, TIE, TieRounding, larger};
use crate::data::{Row, RowSet, Weights};
use crate::runtime::{Job, Result, require};
use crate::tree::Fit;

/// How a held-out row is judged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PoissonError {
    /// By its deviance.
    Deviance,
    /// By the squared difference of the square roots of its events and its expected events.
    SquareRoot,
}

/// Counts of events over times of exposure. A node's value is its rate, then its events.
#[derive(Debug, Clone, Copy)]
pub struct PoissonResponse<'a> {
    /// The events in each row.
    pub events: &'a [f64],
    /// Each row's time at risk.
    pub exposure: &'a [f64],
    /// The coefficient of variation of a prior that pulls rates to the overall one; 0 for none.
    pub shrink: f64,
    /// How held-out rows are judged.
    pub error: PoissonError,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Poisson<'a> {
    response: PoissonResponse<'a>,
    weights: Weights<'a>,
    /// The prior, as events and exposure that every node is credited with.
    prior: (f64, f64),
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Count {
    weight: f64,
    events: f64,
    exposure: f64,
}

/// The deviance of some events from those expected. Its rounding error grows with their difference,
/// and not with the counts.
#[inline(always)]
fn deviance(events: f64, expected: f64) -> f64 {
    let excess = events - expected;
    let log_ratio = if excess.abs() < 0.01 * expected {
        (excess / expected).ln_1p()
    } else if events > 0.0 {
        (events / expected).ln()
    } else {
        0.0
    };
    2.0 * (events * log_ratio - excess)
}

impl Count {
    fn deviance(self, rate: f64) -> f64 {
        deviance(self.events, rate * self.exposure)
    }
}

/// The weight, events and exposure of some cases.
fn totals(cases: impl Iterator<Item = Count>) -> [f64; 3] {
    cases.fold([0.0; 3], |[weight, events, exposure], case| {
        [
            weight + case.weight,
            events + case.weight * case.events,
            exposure + case.weight * case.exposure,
        ]
    })
}

impl<'a> Poisson<'a> {
    pub fn new(response: PoissonResponse<'a>, weights: Weights<'a>) -> Result<Self> {
        let rows = response.events.len();
        weights.check(rows)?;
        require(
            response.events.iter().all(|e| e.is_finite() && *e >= 0.0),
            "events must be finite and not negative",
        )?;
        require(
            response.exposure.len() == rows
                && response.exposure.iter().all(|t| t.is_finite() && *t > 0.0),
            "each row needs a finite, positive time of exposure",
        )?;
        let unshrunk = Poisson { response, weights, prior: (0.0, 0.0) };
        Ok(unshrunk.shrunk_to(totals((0..rows as Row).map(|row| unshrunk.case(row)))))
    }

    fn totals(&self, rows: &RowSet, job: &Job) -> Result<[f64; 3]> {
        rows.sum(job, |chunk| totals(chunk.iter().map(|row| self.case(row))))
    }

    fn shrunk_to(self, [_, events, exposure]: [f64; 3]) -> Self {
        let prior = if self.response.shrink > 0.0 && events > 0.0 {
            let prior_events = self.response.shrink.powi(-2);
            (prior_events, prior_events / (events / exposure))
        } else {
            (0.0, 0.0)
        };
        Poisson { prior, ..self }
    }
}

impl Criterion for Poisson<'_> {
    type Case = Count;

    fn weights(&self) -> Weights<'_> {
        self.weights
    }

    #[inline(always)]
    fn case(&self, row: Row) -> Count {
        Count {
            weight: self.weights.get(row),
            events: self.response.events[row as usize],
            exposure: self.response.exposure[row as usize],
        }
    }

    fn fit(&self, rows: &RowSet, job: &Job) -> Result<Fit> {
        let [weight, events, exposure] = self.totals(rows, job)?;
        let rate = (events + self.prior.0) / (exposure + self.prior.1);
        let loss = |row| self.weights.get(row) * self.case(row).deviance(rate);
        let [risk] = rows.sum(job, |chunk| [chunk.iter().map(loss).sum::<f64>()])?;
        Ok(Fit { weight, risk: risk.max(0.0), value: [rate, events].into(), pure: events == 0.0 })
    }

    fn losses(&self, rows: &[Row], value: &[f64]) -> Result<Vec<f64>> {
        let loss = |&row| self.case(row).deviance(value[0]);
        Ok(rows.iter().map(loss).collect())
    }

    fn errors(&self, rows: &[Row], value: &[f64]) -> Result<Vec<f64>> {
        let root_error =
            |case: Count| (case.events.sqrt() - (case.exposure * value[0]).sqrt()).powi(2);
        match self.response.error {
            PoissonError::Deviance => self.losses(rows, value),
            PoissonError::SquareRoot => {
                Ok(rows.iter().map(|&row| root_error(self.case(row))).collect())
            }
        }
    }
}

impl Scored for Poisson<'_> {
    type Scorer = Rates;

    fn scorer(&self, fit: &Fit) -> Rates {
        Rates { unit: fit.value[0] }
    }

    fn tolerance(&self, fit: &Fit) -> f64 {
        // The root bounds the excess of events on any side, and the last term is the deviance
        // that rounding alone gives to rows of one rate.
        let events = fit.value[1];
        TIE * (fit.risk + fit.risk.sqrt() * events.sqrt() + TIE * events)
    }

    fn restricted_to(&self, rows: &RowSet, job: &Job) -> Result<Self> {
        Ok(self.shrunk_to(self.totals(rows, job)?))
    }
}

const EXPECTED: usize = 1;
const EVENTS: usize = 2;
/// Each row's squared events over its expected ones.
const SQUARES: usize = 3;

/// Tallies events, and exposure as the events expected at a unit rate, which keeps logs small.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rates {
    unit: f64,
}

impl Statistics for Rates {
    type Case = Count;
    type Tally = [f64; 4];

    #[inline(always)]
    fn empty(&self) -> [f64; 4] {
        [0.0; 4]
    }

    #[inline(always)]
    fn add(&self, tally: &mut [f64], case: Count) {
        let expected = case.exposure * self.unit;
        tally[ROWS] += 1.0;
        tally[EXPECTED] += case.weight * expected;
        tally[EVENTS] += case.weight * case.events;
        tally[SQUARES] +=
            case.weight * case.events * (case.events / larger(f64::MIN_POSITIVE, expected));
    }

    fn weight(&self, lane: impl Fn(usize) -> f64) -> f64 {
        lane(EXPECTED)
    }

    #[inline(always)]
    fn score(&self, lane: impl Fn(usize) -> f64) -> f64 {
        if lane(ROWS) > 0.0 && lane(EXPECTED) > 0.0 {
            deviance(lane(EVENTS), lane(EXPECTED))
        } else {
            0.0
        }
    }

    /// By Jensen's inequality, which spares a logarithm per row.
    fn perfect(&self, tally: &[f64]) -> f64 {
        let (events, squares) = (tally[EVENTS], tally[SQUARES]);
        let log_ratio = if events > 0.0 && squares > 0.0 { (squares / events).ln() } else { 0.0 };
        2.0 * (events * log_ratio - (events - tally[EXPECTED]))
    }

    /// A partial sum of events strays from the line between the bin's edges as far as one of
    /// deviations does, and stays within the bin's box. The gain is convex, so it is highest at a
    /// corner of that hexagon. At the ends of a column some corners have events in no time.
    #[inline(always)]
    fn ceiling(&self, before: &[f64], bin: &[f64], total: &[f64]) -> f64 {
        let (time, events) = (bin[EXPECTED], bin[EVENTS]);
        if before[EXPECTED] <= time || total[EXPECTED] - before[EXPECTED] <= 2.0 * time {
            return self.ceiling_if_perfect(before, bin, total);
        }
        let stray = 0.5 * (time * bin[SQUARES] - events * events).abs().sqrt();
        // Subtraction can leave a bin that has no events with a trace of them, of either sign.
        let share = if events > stray { stray / events } else { 1.0 };
        let corner = |of_time: f64, of_events: f64| {
            let (time, events) =
                (before[EXPECTED] + of_time * time, before[EVENTS] + of_events * events);
            deviance(events, time) + deviance(total[EVENTS] - events, total[EXPECTED] - time)
        };
        // At each of the bin's edges, one of the two corners next to it gains at least as much.
        let above = larger(corner(0.0, share), corner(1.0 - share, 1.0));
        let below = larger(corner(share, 0.0), corner(1.0, 1.0 - share));
        larger(above, below) - self.score(|i| total[i])
    }

    fn mean(&self, lane: impl Fn(usize) -> f64) -> f64 {
        lane(EVENTS) / lane(EXPECTED)
    }

    fn level_key(&self, tally: &[f64]) -> f64 {
        -self.mean(|i| tally[i])
    }

    fn magnitude(&self, tally: &[f64]) -> f64 {
        tally[EXPECTED] + tally[SQUARES]
    }
}

impl Kernels for Rates {}

impl TieRounding for Rates {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn traces_of_rounding_do_not_lower_a_ceiling() {
        let (rates, total) = (Rates { unit: 1.0 }, [20.0, 20.0, 20.0, 50.0]);
        for before in [[1.0, 0.5, 3.0, 18.0], [8.0, 8.0, 15.0, 40.0]] {
            for (events, squares) in [(0.0, 0.0), (-1e-16, 1e-15), (1e-16, 0.0), (1e-16, -1e-15)] {
                let ceiling = rates.ceiling(&before, &[1.0, 1.0, events, squares], &total);
                assert!(ceiling >= rates.gain(&before, &total) - 1e-12, "{before:?} {events}");
            }
        }
    }
}
