//! Rescales survival times so that their overall hazard is 1, which lets a Poisson tree fit them.
//!
//! The hazard is estimated as constant between one event time and the next. Each row's time at
//! risk is then replaced by the hazard that it accumulated.

use crate::runtime::{Job, Result, require};

/// With more event times than this, their quantiles bound the intervals.
const MOST_INTERVALS: usize = 1000;

/// The hazard that each row accumulates from its start to its stop. A row with a status other
/// than 0 ends in an event.
pub fn cumulative_hazard(
    starts: &[f64],
    stops: &[f64],
    status: &[f64],
    job: &Job,
) -> Result<Vec<f64>> {
    let spells = || starts.iter().zip(stops);
    require(
        starts.len() == stops.len()
            && status.len() == stops.len()
            && spells().all(|(start, stop)| start < stop && (stop - start).is_finite()),
        "every observation time must be finite and above 0",
    )?;
    let events = stops.iter().zip(status).filter(|&(_, &status)| status != 0.0);
    let events = Vec::from_iter(events.map(|(&stop, _)| stop));
    require(!events.is_empty(), "the response has no events")?;

    // The first interval opens with the earliest start, and the last ends with the latest stop.
    let mut edges = vec![starts.iter().copied().fold(f64::INFINITY, f64::min)];
    edges.extend(interval_ends(events.clone()));
    edges.pop();
    edges.push(stops.iter().copied().fold(f64::NEG_INFINITY, f64::max));
    let intervals = Intervals { edges };
    job.check()?;

    let mut rates = vec![0.0; intervals.count()];
    events.iter().for_each(|&time| rates[intervals.locate(time).0] += 1.0);
    let exposures = intervals.exposures(starts, stops);
    rates.iter_mut().zip(exposures).for_each(|(rate, exposure)| *rate /= exposure);
    job.check()?;

    let mut before = vec![0.0];
    for (interval, rate) in rates.iter().enumerate() {
        before.push(before[interval] + rate * intervals.width(interval));
    }
    let accumulate = |(&start, &stop)| {
        let ((first, late), (last, spent)) = (intervals.locate(start), intervals.locate(stop));
        if first == last {
            rates[last] * (stop - start)
        } else {
            before[last] + rates[last] * spent - (before[first] + rates[first] * late)
        }
    };
    Ok(spells().map(accumulate).collect())
}

/// The distinct event times, without those that differ by rounding alone, thinned if too many.
fn interval_ends(mut times: Vec<f64>) -> Vec<f64> {
    times.sort_unstable_by(f64::total_cmp);
    times.dedup();
    let noise = f64::EPSILON * (times[3 * times.len() / 4] - times[times.len() / 4]);
    times.dedup_by(|time, kept| *time - *kept <= noise);
    if times.len() <= MOST_INTERVALS {
        return times;
    }
    let quantile = |step: usize| {
        let position = (times.len() - 1) as f64 * (step as f64 / MOST_INTERVALS as f64);
        // Rounded as R's `quantile()` does, so that an event on an edge falls on the same side.
        let position = 1.0 + position;
        let (below, above) = (position.floor() as usize - 1, position.ceil() as usize - 1);
        (1.0 - position.fract()) * times[below] + position.fract() * times[above]
    };
    (0..=MOST_INTERVALS).map(quantile).collect()
}

/// Consecutive intervals of time, each of which includes its end.
struct Intervals {
    edges: Vec<f64>,
}

impl Intervals {
    fn count(&self) -> usize {
        self.edges.len() - 1
    }

    fn width(&self, interval: usize) -> f64 {
        self.edges[interval + 1] - self.edges[interval]
    }

    /// The interval that holds a time, and how far into it the time lies.
    fn locate(&self, time: f64) -> (usize, f64) {
        let interval = self.edges[1..].partition_point(|&end| end < time);
        (interval, time - self.edges[interval])
    }

    /// The time that all rows together spend at risk in each interval.
    fn exposures(&self, starts: &[f64], stops: &[f64]) -> Vec<f64> {
        // A row is at risk from the very beginning to its stop, less the same up to its start.
        let mut exposures = vec![0.0; self.count()];
        let mut leaving = vec![0.0; self.count()];
        for (times, sign) in [(stops, 1.0), (starts, -1.0)] {
            for &time in times {
                let (interval, spent) = self.locate(time);
                exposures[interval] += sign * spent;
                leaving[interval] += sign;
            }
        }
        let mut passing = 0.0;
        for interval in (0..self.count()).rev() {
            exposures[interval] += passing * self.width(interval);
            passing += leaving[interval];
        }
        exposures
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_hazards(starts: &[f64], stops: &[f64], status: &[f64], expected: &[f64]) {
        let hazards = cumulative_hazard(starts, stops, status, &Job::default()).unwrap();
        assert_eq!(hazards.len(), expected.len());
        for (hazard, expected) in hazards.iter().zip(expected) {
            assert!((hazard - expected).abs() < 1e-12, "{hazards:?}");
        }
    }

    #[test]
    fn the_last_interval_stretches_to_the_longest_follow_up() {
        // The rates are 1/5 on (0, 1], 1/4 on (1, 2] and 1/8 on (2, 7].
        let (stops, status) = ([1.0, 2.0, 2.0, 5.0, 7.0], [1.0, 1.0, 0.0, 1.0, 0.0]);
        assert_hazards(&[0.0; 5], &stops, &status, &[0.2, 0.45, 0.45, 0.825, 1.075]);
    }

    #[test]
    fn a_row_is_not_at_risk_before_its_start() {
        // The rates are 1/3 on (0, 2] and 1/3 on (2, 4].
        let expected = [2.0 / 3.0, 1.0, 1.0 / 3.0];
        assert_hazards(&[0.0, 1.0, 3.0], &[2.0, 4.0, 4.0], &[1.0, 1.0, 0.0], &expected);
    }

    #[test]
    fn the_hazards_add_up_to_the_events_when_times_are_thinned() {
        let stops = Vec::from_iter((1..=5000).map(|row| f64::from(row).sqrt()));
        assert_eq!(interval_ends(stops.clone()).len(), MOST_INTERVALS + 1);
        let hazards = cumulative_hazard(&[0.0; 5000], &stops, &[1.0; 5000], &Job::default());
        assert!((hazards.unwrap().iter().sum::<f64>() - 5000.0).abs() < 1e-6);
    }

    #[test]
    fn data_without_events_or_time_is_refused() {
        assert!(cumulative_hazard(&[0.0], &[1.0], &[0.0], &Job::default()).is_err());
        assert!(cumulative_hazard(&[1.0], &[1.0], &[1.0], &Job::default()).is_err());
    }
}
