//! Regression: a node predicts its mean, at the cost of its sum of squares.

use super::column_batch::peaks_of_numbers;
use super::{
    BATCH_COLUMNS, Bounds, ColumnBatch, Criterion, Moment, ROWS, Scored, Scorer, TIE, larger,
};
use crate::data::{Row, Weights};
use crate::runtime::{Result, require};
use crate::tree::Fit;

#[derive(Debug, Clone, Copy)]
pub(crate) struct SquaredError<'a> {
    response: &'a [f64],
    weights: Weights<'a>,
    /// A power of two that brings the response near 1, so that its squares stay in range.
    scale: f64,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Measurement {
    weight: f64,
    value: f64,
}

impl<'a> SquaredError<'a> {
    pub fn new(response: &'a [f64], weights: Weights<'a>) -> Result<Self> {
        weights.check(response.len())?;
        let weighed = (0..).zip(response).filter(|&(row, _)| weights.get(row) > 0.0);
        // Sizes order as their bits do, with NaN last.
        let largest = weighed.map(|(_, y)| y.abs().to_bits()).max();
        let largest = f64::from_bits(largest.unwrap_or(0));
        require(largest.is_finite(), "the response must be finite")?;
        let scale = (-largest.log2().round().clamp(-1000.0, 1000.0)).exp2();
        Ok(SquaredError { response, weights, scale })
    }

    /// The same criterion for a sample of the rows that had weight.
    pub fn reweighted(&self, weights: Weights<'a>) -> Self {
        SquaredError { weights, ..*self }
    }
}

impl Criterion for SquaredError<'_> {
    type Case = Measurement;

    fn weights(&self) -> Weights<'_> {
        self.weights
    }

    #[inline(always)]
    fn weight(&self, case: Measurement) -> f64 {
        case.weight
    }

    #[inline(always)]
    fn case(&self, row: Row) -> Measurement {
        Measurement {
            weight: self.weights.get(row),
            value: self.response[row as usize] * self.scale,
        }
    }

    #[inline]
    fn fit(&self, cases: impl ExactSizeIterator<Item = Measurement> + Clone) -> Result<Fit> {
        let first = cases.clone().next().map_or(0.0, |case| case.value);
        let mut pass = Pass::about(first, cases.clone());
        let pure = pass.squares == 0.0 && cases.clone().all(|case| case.value == first);
        if pass.risk < pass.squares / 16.0 {
            // The first value was a poor centre, and the risk a small difference of large sums.
            pass = Pass::about(pass.mean, cases);
        }
        let weight = pass.weight;
        let (mean, risk) = if pure { (first, 0.0) } else { (pass.mean, pass.risk) };
        Ok(Fit { weight, risk, value: [mean / self.scale].into(), pure })
    }

    fn losses(&self, rows: &[Row], value: &[f64]) -> Result<Vec<f64>> {
        let mean = value[0] * self.scale;
        let loss = |&row| (self.case(row).value - mean).powi(2);
        Ok(rows.iter().map(loss).collect())
    }

    fn unscale(&self, risk: f64) -> f64 {
        risk / self.scale / self.scale
    }
}

/// What one pass over some cases gives.
struct Pass {
    weight: f64,
    mean: f64,
    /// The sums of squares about the centre of the pass, and about the mean.
    squares: f64,
    risk: f64,
}

impl Pass {
    #[inline(always)]
    fn about(centre: f64, cases: impl Iterator<Item = Measurement>) -> Pass {
        // The mean comes from the plain sum, so that it is exact for whole numbers.
        let (scorer, mut tally, mut sum) = (Deviations { centre }, [0.0; 4], 0.0);
        for case in cases {
            scorer.add(&mut tally, case);
            sum += case.weight * case.value;
        }
        let [_, weight, deviation, squares] = tally;
        Pass {
            weight,
            mean: sum / weight,
            squares,
            risk: (squares - deviation * (deviation / weight)).max(0.0),
        }
    }
}

impl Scored for SquaredError<'_> {
    type Scorer = Deviations;

    fn scorer(&self, fit: &Fit) -> Deviations {
        let centre = fit.value[0] * self.scale;
        Deviations { centre }
    }

    fn tolerance(&self, fit: &Fit) -> f64 {
        TIE * fit.risk
    }
}

const WEIGHT: usize = 1;
const SUM: usize = 2;
const SQUARES: usize = 3;

/// Tallies deviations from a centre, which keeps the sums small.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Deviations {
    centre: f64,
}

/// The gain of a part of this weight whose sum is `excess` more than its share of the whole's.
#[inline(always)]
pub(super) fn gain_of_excess(excess: f64, weight: f64, whole: f64) -> f64 {
    let spread = weight * (whole - weight);
    // A side whose weight is lost in rounding must not gain by dividing by it.
    let least = f64::EPSILON * whole * whole + f64::MIN_POSITIVE;
    excess * excess / larger(least, spread) * whole
}

impl Scorer for Deviations {
    type Case = Measurement;
    type Tally = [f64; 4];

    #[inline(always)]
    fn empty(&self) -> [f64; 4] {
        [0.0; 4]
    }

    #[inline(always)]
    fn add(&self, tally: &mut [f64], case: Measurement) {
        let deviation = case.value - self.centre;
        tally[ROWS] += 1.0;
        tally[WEIGHT] += case.weight;
        tally[SUM] += case.weight * deviation;
        tally[SQUARES] += case.weight * deviation * deviation;
    }

    #[inline(always)]
    fn weight(&self, lane: impl Fn(usize) -> f64) -> f64 {
        lane(WEIGHT)
    }

    #[inline(always)]
    fn score(&self, lane: impl Fn(usize) -> f64) -> f64 {
        if lane(ROWS) > 0.0 && lane(WEIGHT) > 0.0 { lane(SUM) * self.mean(&lane) } else { 0.0 }
    }

    #[inline(always)]
    fn perfect(&self, tally: &[f64]) -> f64 {
        tally[SQUARES]
    }

    #[inline(always)]
    fn mean(&self, lane: impl Fn(usize) -> f64) -> f64 {
        lane(SUM) / lane(WEIGHT)
    }

    fn magnitude(&self, tally: &[f64]) -> f64 {
        tally[SQUARES]
    }

    #[inline(always)]
    fn gain(&self, part: &[f64], total: &[f64]) -> f64 {
        let excess = part[SUM] - part[WEIGHT] * self.mean(|i| total[i]);
        gain_of_excess(excess, part[WEIGHT], total[WEIGHT])
    }

    /// Within a bin of weight w and sum of squares s about its own mean, a partial sum strays at
    /// most ½√(ws) from the line between the bin's edges. The gain is convex, so it is highest at
    /// a corner of that band. Near the ends of a column the general ceiling is the lower one.
    #[inline(always)]
    fn ceiling(&self, before: &[f64], bin: &[f64], total: &[f64]) -> f64 {
        let mean = self.mean(|i| total[i]);
        let stray = 0.5 * (bin[WEIGHT] * bin[SQUARES] - bin[SUM] * bin[SUM]).abs().sqrt();
        let corner = |weight: f64, sum: f64| {
            gain_of_excess((sum - weight * mean).abs() + stray, weight, total[WEIGHT])
        };
        let first = corner(before[WEIGHT], before[SUM]);
        let last = corner(before[WEIGHT] + bin[WEIGHT], before[SUM] + bin[SUM]);
        let after = total[WEIGHT] - before[WEIGHT] - bin[WEIGHT];
        if before[WEIGHT] < bin[WEIGHT] || after < bin[WEIGHT] {
            larger(first, last).min(self.ceiling_if_perfect(before, bin, total))
        } else {
            larger(first, last)
        }
    }

    #[inline(always)]
    fn moments(&self, total: &[f64]) -> Option<impl Fn(Measurement) -> Moment> {
        let (centre, mean) = (self.centre, self.mean(|i| total[i]));
        Some(move |case: Measurement| [case.weight, case.weight * (case.value - centre - mean)])
    }

    #[inline(always)]
    fn peaks(&self, total: &[f64], columns: &ColumnBatch) -> [Bounds; BATCH_COLUMNS] {
        peaks_of_numbers(columns, total[WEIGHT]).map(Bounds::about)
    }

    fn misfit(&self, part: &[f64], whole: &[f64]) -> f64 {
        part[WEIGHT] * (self.mean(|i| part[i]) - self.mean(|i| whole[i])).powi(2)
    }
}
