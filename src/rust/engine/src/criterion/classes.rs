//! Classification: a node predicts the class of least expected loss.

use std::sync::Arc;

use ndarray::Array2;

use super::impurity::{Impurity, Measure};
use super::{Criterion, Scored, Scorer, TIE, larger};
use crate::error::require;
use crate::{Fit, Result, Row, Value, Weights};

/// What a node's risk measures.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClassRisk {
    /// The loss of its predicted class.
    Loss,
    /// The deviance of its class shares. Gains are doubled, to be in the same units.
    Deviance,
}

/// Which of several equally good classes a node predicts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClassTies {
    /// The first.
    First,
    /// The one that is rarest in the training data, and then the first.
    Rarest,
}

/// The arithmetic whose rounding decides between splits that tie mathematically. It depends on
/// class counts alone, so it is reproducible, and lets ties fall as in other software.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    /// Sum W·φ(share), class by class and side by side.
    OfShares,
    /// Sum x·ln x over the counts.
    OfCounts,
}

/// Class labels. A node's value is its class, from 0, and then the weight of each class.
#[derive(Debug, Clone)]
pub struct ClassResponse<'a> {
    /// Each row's class, from 0.
    pub labels: &'a [u32],
    /// The number of classes.
    pub classes: usize,
    /// The measure that splits lower.
    pub impurity: Impurity,
    /// The classes' prior probabilities; by default, their shares of the weight.
    pub prior: Option<&'a [f64]>,
    /// The cost of each true class (row) and predicted class (column); by default 1 per error.
    pub loss: Option<Array2<f64>>,
    /// What the risk measures.
    pub risk: ClassRisk,
    /// Which of tied classes is predicted.
    pub ties: ClassTies,
    /// How tied splits are told apart. Without it, or with fractional weights, the first wins.
    pub rounding: Option<Rounding>,
}

impl ClassResponse<'_> {
    fn loss(&self, truth: usize, predicted: usize) -> f64 {
        let default = f64::from(truth != predicted);
        let matrix = self.loss.as_ref();
        matrix.map_or(default, |loss| loss[(truth, predicted)])
    }

    /// Whether the risk is the plain weight of the rows that are misjudged.
    fn counts_errors(&self) -> bool {
        self.risk == ClassRisk::Loss && self.prior.is_none() && self.loss.is_none()
    }

    fn check(&self) -> Result<()> {
        let classes = self.classes;
        let is_amount = |amount: &f64| amount.is_finite() && *amount >= 0.0;
        require(
            self.labels.iter().all(|&label| (label as usize) < classes),
            "the response has codes outside its classes",
        )?;
        require(
            self.prior.is_none_or(|prior| prior.len() == classes && prior.iter().all(is_amount)),
            "there must be one prior per class, and none negative",
        )?;
        require(
            self.loss
                .as_ref()
                .is_none_or(|loss| loss.dim() == (classes, classes) && loss.iter().all(is_amount)),
            "the loss matrix must have a row and a column per class, and no negative entry",
        )
    }

    /// The weight of each class in splits: its prior, altered by the cost of misjudging it.
    fn masses(&self, prior: &[f64], shares: &[f64]) -> Vec<f64> {
        let mut masses = prior.to_vec();
        let mut total = 1.0;
        if self.loss.is_some() || self.rounding == Some(Rounding::OfShares) {
            total = 0.0;
            for (truth, mass) in masses.iter_mut().enumerate() {
                *mass = 0.0;
                for predicted in 0..self.classes {
                    let cost = self.loss(truth, predicted) * prior[truth];
                    *mass += cost;
                    total += cost;
                }
            }
        }
        let shares = shares.iter().map(|share| total * share);
        masses.into_iter().zip(shares).map(ratio).collect()
    }
}

fn rarest_first(weights: &[f64]) -> Vec<usize> {
    let mut classes = Vec::from_iter(0..weights.len());
    classes.sort_by(|&a, &b| weights[a].total_cmp(&weights[b]));
    classes
}

fn ratio((amount, share): (f64, f64)) -> f64 {
    if share > 0.0 { amount / share } else { 0.0 }
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Labelled {
    pub(super) weight: f64,
    pub(super) class: u32,
}

/// A scorer whose lanes after the first hold the weight of each class.
pub(crate) trait ClassScorer: Scorer<Case = Labelled> {
    /// `whole_weight` is the sum of all the weights, if they are whole.
    fn new(measure: Arc<Measure>, whole_weight: Option<f64>) -> Self;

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
        for row in rows {
            shares[response.labels[row as usize] as usize] += weights.get(row);
            total += weights.get(row);
        }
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
            scorer: S::new(Arc::clone(&measure), whole_weight),
            measure,
        }
    }

    /// The same criterion for a sample: the priors and the order of ties stay those of the whole.
    pub fn reweighted(&self, weights: Weights<'a>) -> Self {
        let whole_weight = weights.whole_sum(self.response.labels.len());
        Classes {
            weights,
            are_weights_whole: whole_weight.is_some(),
            scorer: S::new(Arc::clone(&self.measure), whole_weight),
            ..self.clone()
        }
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
        let present = weights.iter().filter(|&&part| part > 0.0);
        let (weight, class, risk, pure);
        if self.are_weights_whole && self.response.counts_errors() {
            // Sums are exact here, so the errors are what the heaviest class leaves.
            let (sum, most) = weights
                .iter()
                .fold((0.0, 0.0), |(sum, most), &part| (sum + part, larger(most, part)));
            class =
                self.preference.iter().copied().find(|&class| weights[class] == most).unwrap_or(0);
            (weight, risk, pure) = (sum, sum - most, sum == most);
        } else {
            (weight, class) = (weights.iter().sum::<f64>(), self.best_class(weights));
            pure = present.clone().count() == 1;
            risk = match self.response.risk {
                ClassRisk::Loss => self.expected_loss(weights, class),
                ClassRisk::Deviance => present.map(|part| 2.0 * part * (weight / part).ln()).sum(),
            };
        }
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
    fn weight(&self, case: Labelled) -> f64 {
        case.weight
    }

    #[inline(always)]
    fn case(&self, row: Row) -> Labelled {
        Labelled { weight: self.weights.get(row), class: self.response.labels[row as usize] }
    }

    #[inline]
    fn fit(&self, cases: impl ExactSizeIterator<Item = Labelled> + Clone) -> Result<Fit> {
        Ok(self.fit_to_weights(self.scorer.weigh(cases)))
    }

    #[inline]
    fn fit_rest(&self, whole: &Fit, part: &Fit) -> Option<Fit> {
        self.are_weights_whole.then(|| {
            let mut value = Value::from_slice(&whole.value);
            value.iter_mut().zip(&part.value).for_each(|(weight, taken)| *weight -= taken);
            self.fit_to_weights(value)
        })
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
        TIE * if self.measure.is_plain { fit.weight } else { self.measure.mass(|i| fit.value[i]) }
    }

    fn restricted_to(&self, rows: &[Row]) -> Self {
        let mut restricted = self.clone();
        if self.response.ties == ClassTies::Rarest {
            let weights = self.scorer.weigh(rows.iter().map(|&row| self.case(row)));
            restricted.preference = rarest_first(&weights[1..]);
        }
        restricted
    }

    fn standalone(&self, rows: &[Row]) -> Option<Self> {
        Some(Self::of_rows(self.response, self.weights, rows.iter().copied()))
    }
}
