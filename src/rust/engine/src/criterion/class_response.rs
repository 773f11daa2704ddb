//! Class labels, and the settings by which predictions of them are judged.

use ndarray::Array2;

use super::Impurity;
use crate::runtime::{Result, require};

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
    /// The first, as in `rpart()`.
    First,
    /// The one that is rarest in the training data, and then the first.
    Rarest,
}

/// The arithmetic whose rounding decides between splits that tie mathematically. It depends on
/// class counts alone, so it is reproducible, and lets ties fall as in other software.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    /// Sum W·φ(share), class by class and side by side, as `rpart()` does.
    OfShares,
    /// Sum x·ln x over the counts, as `tree()` does.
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
    pub(super) fn loss(&self, truth: usize, predicted: usize) -> f64 {
        let default = f64::from(truth != predicted);
        let matrix = self.loss.as_ref();
        matrix.map_or(default, |loss| loss[(truth, predicted)])
    }

    /// Whether the risk is the plain weight of the rows that are misjudged.
    pub(super) fn counts_errors(&self) -> bool {
        self.risk == ClassRisk::Loss && self.prior.is_none() && self.loss.is_none()
    }

    pub(super) fn check(&self) -> Result<()> {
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
    pub(super) fn masses(&self, prior: &[f64], shares: &[f64]) -> Vec<f64> {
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

/// A quotient that is 0 for a class that is absent.
pub(super) fn ratio((amount, share): (f64, f64)) -> f64 {
    if share > 0.0 { amount / share } else { 0.0 }
}
