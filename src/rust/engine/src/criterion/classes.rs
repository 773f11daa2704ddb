//! Classification: a node predicts the class of least expected loss.

use std::sync::Arc;

use super::class_response::ratio;
use super::impurity::Measure;
use super::{ClassResponse, ClassRisk, ClassTies, Criterion, Scored, Scorer, TIE, larger};
use crate::data::{Row, RowSet, Weights};
use crate::runtime::{Job, Result};
use crate::tree::{Fit, Value};

fn rarest_first(weights: &[f64]) -> Vec<usize> {
    let mut classes = Vec::from_iter(0..weights.len());
    classes.sort_by(|&a, &b| weights[a].total_cmp(&weights[b]));
    classes
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Labelled {
    pub(super) weight: f64,
    pub(super) class: u32,
}

/// A scorer whose lanes after the first hold the weight of each class.
pub(crate) trait ClassScorer: Scorer<Case = Labelled> {
    fn new(measure: Arc<Measure>, weights: Weights) -> Self;

    /// The weight of each of the response's classes in a tally, after one spare entry.
    fn class_weights(&self, tally: &[f64]) -> Value;

    /// The weight of each of the response's classes, after one spare entry.
    fn weigh(&self, cases: impl Iterator<Item = Labelled>) -> Value;

    /// A scorer for rows whose classes have these weights.
    #[inline(always)]
    fn narrowed(&self, _class_weights: &[f64]) -> Self {
        self.clone()
    }
}

#[derive(Clone)]
pub(crate) struct Classes<'a, S> {
    response: &'a ClassResponse<'a>,
    weights: Weights<'a>,
    /// Per class, its prior over its share of the training weight.
    boosts: Vec<f64>,
    /// The classes in the order in which they win ties.
    preference: Vec<usize>,
    /// Whether sums of the weights are exact.
    are_weights_whole: bool,
    measure: Arc<Measure>,
    scorer: S,
}

impl<'a, S: ClassScorer> Classes<'a, S> {
    pub fn new(response: &'a ClassResponse<'a>, weights: Weights<'a>) -> Result<Self> {
        weights.check(response.labels.len())?;
        response.check()?;
        Ok(Self::of_rows(response, weights, 0..response.labels.len() as Row))
    }

    /// The criterion whose class shares are those of `rows`.
    fn of_rows(
        response: &'a ClassResponse<'a>,
        weights: Weights<'a>,
        rows: impl Iterator<Item = Row>,
    ) -> Self {
        let mut shares = vec![0.0; response.classes];
        let mut total = 0.0;
        rows.for_each(|row| {
            shares[response.labels[row as usize] as usize] += weights.get(row);
            total += weights.get(row);
        });
        shares.iter_mut().for_each(|share| *share /= total);
        let prior = response.prior.unwrap_or(&shares);

        let preference = match response.ties {
            ClassTies::First => (0..response.classes).collect(),
            ClassTies::Rarest => rarest_first(&shares),
        };
        let measure = Arc::new(Measure::new(
            response.impurity,
            response.masses(prior, &shares),
            if response.risk == ClassRisk::Deviance { 2.0 } else { 1.0 },
            response.rounding,
            weights,
        ));
        let whole_weight = weights.whole_sum(response.labels.len());
        let boosts = prior.iter().copied().zip(shares.iter().copied());
        Classes {
            response,
            weights,
            boosts: boosts.map(ratio).collect(),
            preference,
            are_weights_whole: whole_weight.is_some(),
            scorer: S::new(Arc::clone(&measure), weights),
            measure,
        }
    }

    fn weigh(&self, rows: &RowSet, job: &Job) -> Result<Value> {
        rows.sum(job, |chunk| self.scorer.weigh(chunk.iter().map(|row| self.case(row))))
    }

    fn expected_loss(&self, weights: &[f64], predicted: usize) -> f64 {
        let classes = weights.iter().zip(&self.boosts).enumerate();
        classes.fold(0.0, |sum, (truth, (weight, boost))| {
            sum + weight * self.response.loss(truth, predicted) * boost
        })
    }

    /// Completes a `value` whose classes' weights are set.
    #[inline]
    fn fit_to_weights(&self, mut value: Value) -> Fit {
        let weights = &value[1..];
        let (class, weight, risk, pure) = if self.are_weights_whole && self.response.counts_errors()
        {
            // Sums are exact here, so the errors are what the heaviest class leaves.
            let add = |(sum, most), &part| (sum + part, larger(most, part));
            let (sum, most) = weights.iter().fold((0.0, 0.0), add);
            let class = self.preference.iter().find(|&&class| weights[class] == most);
            (class.copied().unwrap_or(0), sum, sum - most, sum == most)
        } else {
            let (class, weight) = (self.best_class(weights), weights.iter().sum::<f64>());
            let present = weights.iter().filter(|&&part| part > 0.0);
            let risk = match self.response.risk {
                ClassRisk::Loss => self.expected_loss(weights, class),
                ClassRisk::Deviance => {
                    present.clone().map(|part| 2.0 * part * (weight / part).ln()).sum()
                }
            };
            (class, weight, risk, present.count() == 1)
        };
        value[0] = class as f64;
        Fit { weight, risk, value, pure }
    }

    fn best_class(&self, weights: &[f64]) -> usize {
        let cost = |class: usize| match self.response.loss {
            Some(_) => self.expected_loss(weights, class),
            None => -weights[class] * self.boosts[class],
        };
        let costs = self.preference.iter().map(|&class| (class, cost(class)));
        let best = costs.reduce(|best, next| if next.1 < best.1 { next } else { best });
        best.map_or(0, |(class, _)| class)
    }
}

impl<S: ClassScorer> Criterion for Classes<'_, S> {
    type Case = Labelled;

    fn weights(&self) -> Weights<'_> {
        self.weights
    }

    #[inline(always)]
    fn case(&self, row: Row) -> Labelled {
        Labelled { weight: self.weights.get(row), class: self.response.labels[row as usize] }
    }

    fn fit(&self, rows: &RowSet, job: &Job) -> Result<Fit> {
        Ok(self.fit_to_weights(self.weigh(rows, job)?))
    }

    /// To lower the errors by `fall`, some side must hold a lead of that much (or half, if both
    /// sides can change their class) for another class. The Gini gain is least if the side's size
    /// balances that lead against the node's margin, and entropy gains no less.
    fn least_gain(&self, fit: &Fit, fall: f64) -> f64 {
        if !(self.response.counts_errors() && self.measure.is_plain) {
            return f64::NEG_INFINITY;
        }
        let top_two = |(first, second): (f64, f64), &next: &f64| {
            (first.max(next), second.max(first.min(next)))
        };
        let (first, second) = fit.value[1..].iter().fold((0.0, 0.0), top_two);
        let lead = if self.response.classes == 2 { fall } else { fall / 2.0 };
        2.0 * lead * ((first - second + lead) / fit.weight)
    }

    #[inline]
    fn fit_rest(&self, whole: &Fit, part: &Fit) -> Option<Fit> {
        self.are_weights_whole.then(|| {
            let mut value = whole.value.clone();
            value.iter_mut().zip(&part.value).for_each(|(weight, taken)| *weight -= taken);
            self.fit_to_weights(value)
        })
    }

    fn impurity(&self, fit: &Fit) -> f64 {
        let score = self.measure.score(self.measure.class_masses(|i| fit.value[i]));
        (self.measure.perfect(&fit.value) - score).max(0.0)
    }

    fn prediction(&self, fit: &Fit) -> f64 {
        self.measure.mean(|i| fit.value[i])
    }

    fn losses(&self, rows: &[Row], value: &[f64]) -> Result<Vec<f64>> {
        let (class, weights) = (value[0] as usize, &value[1..]);
        let weight: f64 = weights.iter().sum();
        let loss = |&row: &Row| {
            let truth = self.response.labels[row as usize] as usize;
            match self.response.risk {
                ClassRisk::Loss => self.response.loss(truth, class) * self.boosts[truth],
                ClassRisk::Deviance => 2.0 * (weight / weights[truth]).ln(),
            }
        };
        Ok(rows.iter().map(loss).collect())
    }
}

impl<S: ClassScorer> Scored for Classes<'_, S> {
    type Scorer = S;

    #[inline]
    fn scorer(&self, fit: &Fit) -> S {
        self.scorer.narrowed(&fit.value[1..])
    }

    fn tolerance(&self, fit: &Fit) -> f64 {
        let mass =
            if self.measure.is_plain { fit.weight } else { self.measure.mass(|i| fit.value[i]) };
        // Beside a huge weight all gains are a tiny share of the mass, and must not all tie.
        TIE * mass.min(larger(1e6 * fit.risk, mass / 128.0))
    }

    fn fit_tally(&self, scorer: &S, tally: &[f64]) -> Option<Fit> {
        self.are_weights_whole.then(|| self.fit_to_weights(scorer.class_weights(tally)))
    }

    fn restricted_to(&self, rows: &RowSet, job: &Job) -> Result<Self> {
        let mut restricted = self.clone();
        if self.response.ties == ClassTies::Rarest {
            restricted.preference = rarest_first(&self.weigh(rows, job)?[1..]);
        }
        Ok(restricted)
    }

    fn standalone(&self, rows: &RowSet) -> Option<Self> {
        Some(Self::of_rows(self.response, self.weights, rows.iter()))
    }
}
