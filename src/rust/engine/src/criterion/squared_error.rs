//! Regression: a node predicts its mean, at the cost of its sum of squares.

use super::column_batch::peaks_of_numbers;
use super::stretches::side_by_side;
use super::{
    BATCH_COLUMNS, Bounds, ColumnBatch, Criterion, Edges, Kernels, Moment, Prospects, ROWS,
    STRETCHES, Scored, Statistics, TIE, TieRounding, larger,
};
use crate::data::{Row, RowSet, Weights};
use crate::runtime::{Job, Result, require};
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
        // Sizes order as their bits do, with NaN last.
        let size =
            |(row, y): (Row, &f64)| if weights.get(row) > 0.0 { y.abs().to_bits() } else { 0 };
        let largest = (0..).zip(response).map(size).max();
        let largest = f64::from_bits(largest.unwrap_or(0));
        require(largest.is_finite(), "the response must be finite")?;
        let scale = (-largest.log2().round().clamp(-1000.0, 1000.0)).exp2();
        Ok(SquaredError { response, weights, scale })
    }
}

impl Criterion for SquaredError<'_> {
    type Case = Measurement;

    fn weights(&self) -> Weights<'_> {
        self.weights
    }

    #[inline(always)]
    fn case(&self, row: Row) -> Measurement {
        Measurement {
            weight: self.weights.get(row),
            value: self.response[row as usize] * self.scale,
        }
    }

    fn least_gain(&self, _: &Fit, fall: f64) -> f64 {
        fall
    }

    fn fit(&self, rows: &RowSet, job: &Job) -> Result<Fit> {
        let mut values = rows.iter().map(|row| self.case(row).value);
        let first = values.next().unwrap_or(0.0);
        let mut pass = self.pass_about(first, rows, job)?;
        let pure = pass.squares == 0.0 && values.all(|value| value == first);
        if pass.risk < pass.squares / 16.0 {
            // The first value was a poor centre, and the risk a small difference of large sums.
            pass = self.pass_about(pass.mean, rows, job)?;
        }
        let weight = pass.weight;
        let (mean, risk) = if pure { (first, 0.0) } else { (pass.mean, pass.risk) };
        Ok(Fit { weight, risk, value: [mean / self.scale].into(), pure })
    }

    fn prediction(&self, fit: &Fit) -> f64 {
        fit.value[0] * self.scale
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

impl SquaredError<'_> {
    fn pass_about(&self, centre: f64, rows: &RowSet, job: &Job) -> Result<Pass> {
        // The mean comes from the plain sum, so that it is exact for whole numbers.
        let add = |[weight, sum, deviation, squares]: [f64; 4], row| {
            let Measurement { weight: own, value } = self.case(row);
            let off = value - centre;
            [weight + own, sum + own * value, deviation + own * off, squares + own * off * off]
        };
        let [weight, sum, deviation, squares] =
            rows.sum(job, |chunk| chunk.iter().fold([0.0; 4], add))?;
        let risk = (squares - deviation * (deviation / weight)).max(0.0);
        Ok(Pass { weight, mean: sum / weight, squares, risk })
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

    fn fit_tally(&self, scorer: &Deviations, tally: &[f64]) -> Option<Fit> {
        let risk = scorer.perfect(tally) - scorer.score(|i| tally[i]);
        let value = [(scorer.centre + scorer.mean(|i| tally[i])) / self.scale].into();
        // Whether rows are all alike cannot be told from their sums.
        (risk > 0.0).then_some(Fit { weight: tally[WEIGHT], risk, value, pure: false })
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

/// How far a partial sum can stray from the line between a bin's edges.
#[inline(always)]
fn stray(bin: &[f64]) -> f64 {
    0.5 * (bin[WEIGHT] * bin[SQUARES] - bin[SUM] * bin[SUM]).abs().sqrt()
}

impl Statistics for Deviations {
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
        let score = lane(SUM) * self.mean(&lane);
        if (lane(ROWS) > 0.0) & (lane(WEIGHT) > 0.0) { score } else { 0.0 }
    }

    #[inline(always)]
    fn perfect(&self, tally: &[f64]) -> f64 {
        tally[SQUARES]
    }

    #[inline(always)]
    fn mean(&self, lane: impl Fn(usize) -> f64) -> f64 {
        lane(SUM) / lane(WEIGHT)
    }

    fn prediction(&self, lane: impl Fn(usize) -> f64) -> f64 {
        self.centre + self.mean(lane)
    }

    fn corners(&self, before: &[f64], bin: &[f64]) -> Option<[[f64; 4]; 4]> {
        Some([(0.0, -1.0), (0.0, 1.0), (1.0, -1.0), (1.0, 1.0)].map(|(share, sign)| {
            let at = |lane: usize| before[lane] + share * bin[lane];
            [0.0, at(WEIGHT), at(SUM) + sign * stray(bin), 0.0]
        }))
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
        let stray = stray(bin);
        let corner = |weight: f64, sum: f64| {
            gain_of_excess((sum - weight * mean).abs() + stray, weight, total[WEIGHT])
        };
        let first = corner(before[WEIGHT], before[SUM]);
        let last = corner(before[WEIGHT] + bin[WEIGHT], before[SUM] + bin[SUM]);
        let after = total[WEIGHT] - before[WEIGHT] - bin[WEIGHT];
        let is_near_end = (before[WEIGHT] < bin[WEIGHT]) | (after < bin[WEIGHT]);
        let (band, general) = (larger(first, last), self.ceiling_if_perfect(before, bin, total));
        if is_near_end & (general < band) { general } else { band }
    }

    fn misfit(&self, part: &[f64], whole: &[f64]) -> f64 {
        part[WEIGHT] * (self.mean(|i| part[i]) - self.mean(|i| whole[i])).powi(2)
    }
}

impl Kernels for Deviations {
    #[inline(always)]
    fn prospects(&self, lanes: &[Edges], _: [bool; STRETCHES], total: &[f64]) -> Prospects {
        side_by_side(self, lanes, total)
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
}

impl TieRounding for Deviations {}
