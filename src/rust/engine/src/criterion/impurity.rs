//! Scores a tally of class labels by the Gini index or by entropy.
//!
//! After the count of rows, a tally has one lane per class, which holds its case weight. A
//! class's *mass* is that weight times its altered prior.

use std::sync::LazyLock;

use super::column_batch::gini_score;
use super::{Rounding, TIE};
use crate::data::Weights;
use crate::data::bitmask::select;

/// A measure of how mixed a node's classes are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Impurity {
    /// Σ p(1 − p).
    Gini,
    /// −Σ p·ln p.
    Entropy,
}

fn x_log_x(x: f64) -> f64 {
    if x > 0.0 { x * x.ln() } else { 0.0 }
}

/// Logarithms dominate a search by entropy, and most of their arguments are small counts.
static X_LOG_X: LazyLock<Vec<f64>> =
    LazyLock::new(|| (0..1 << 14).map(|count| x_log_x(f64::from(count))).collect());

#[derive(Debug, Clone, Copy)]
pub(super) struct Class {
    /// Its number in the response.
    pub code: u32,
    /// Per unit of weight.
    pub mass: f64,
    /// The same, but 1 if only rounding keeps it from that, so that counts stay whole.
    pub tidy_mass: f64,
}

/// What the scorers for two classes and for many share.
#[derive(Debug, Clone)]
pub(crate) struct Measure {
    pub(super) impurity: Impurity,
    /// In the order of their lanes.
    pub(super) classes: Vec<Class>,
    /// A multiplier of all scores.
    pub(super) factor: f64,
    pub(super) rounding: Option<Rounding>,
    /// Whether mass is just weight.
    pub(super) is_plain: bool,
    x_log_x: &'static [f64],
}

impl Measure {
    pub fn new(
        impurity: Impurity,
        masses: Vec<f64>,
        factor: f64,
        rounding: Option<Rounding>,
        weights: Weights,
    ) -> Self {
        let class = |(code, mass): (u32, f64)| {
            let tidy_mass = if (mass - 1.0).abs() < TIE / 16.0 { 1.0 } else { mass };
            Class { code, mass, tidy_mass }
        };
        let classes = Vec::from_iter((0..).zip(masses).map(class));
        Measure {
            impurity,
            is_plain: classes.iter().all(|class| class.tidy_mass == 1.0),
            classes,
            factor,
            rounding: rounding.filter(|_| weights.are_whole()),
            x_log_x: match impurity {
                Impurity::Gini => &[],
                Impurity::Entropy => &X_LOG_X,
            },
        }
    }

    /// The measure for those classes that have weight.
    #[inline]
    pub(super) fn of_present(&self, weights: &[f64]) -> Measure {
        let mut classes = Vec::with_capacity(self.classes.len());
        let is_present = |class: Class| weights[class.code as usize] > 0.0;
        select(&self.classes, is_present, |class| class, &mut classes);
        Measure { classes, ..*self }
    }

    #[inline(always)]
    fn x_log_x(&self, x: f64) -> f64 {
        let count = x as u32;
        match self.x_log_x.get(count as usize) {
            Some(&known) if f64::from(count) == x => known,
            _ => x_log_x(x),
        }
    }

    #[inline(always)]
    pub(super) fn class_masses(&self, lane: impl Fn(usize) -> f64) -> impl Iterator<Item = f64> {
        (1..).zip(&self.classes).map(move |(i, class)| class.tidy_mass * lane(i))
    }

    pub fn mass(&self, lane: impl Fn(usize) -> f64) -> f64 {
        self.class_masses(lane).sum()
    }

    /// One class's part in a score.
    #[inline(always)]
    pub(super) fn term(&self, mass: f64) -> f64 {
        match self.impurity {
            Impurity::Gini => mass * mass,
            Impurity::Entropy => self.x_log_x(mass),
        }
    }

    /// The score of a set of this mass whose classes' terms add up to `terms`.
    #[inline(always)]
    pub(super) fn score_of_terms(&self, terms: f64, mass: f64) -> f64 {
        match self.impurity {
            Impurity::Gini => self.factor * gini_score(terms, mass),
            Impurity::Entropy => self.factor * (terms - self.x_log_x(mass)),
        }
    }

    #[inline(always)]
    pub(super) fn score(&self, masses: impl Iterator<Item = f64>) -> f64 {
        let add = |(terms, total), mass| (terms + self.term(mass), total + mass);
        let (terms, mass) = masses.fold((0.0, 0.0), add);
        self.score_of_terms(terms, mass)
    }

    pub(super) fn perfect(&self, tally: &[f64]) -> f64 {
        match self.impurity {
            Impurity::Gini => self.factor * self.mass(|i| tally[i]),
            Impurity::Entropy => 0.0,
        }
    }

    /// The mean class code.
    pub(super) fn mean(&self, lane: impl Fn(usize) -> f64) -> f64 {
        let masses = (1..).zip(&self.classes).map(|(i, class)| class.mass * lane(i));
        let total: f64 = masses.clone().sum();
        masses.zip(&self.classes).map(|(mass, class)| mass / total * f64::from(class.code)).sum()
    }

    pub(super) fn rounded_impurity(&self, part: &[f64], total: &[f64]) -> f64 {
        let sides = (1..).zip(self.classes.iter().map(|class| class.mass));
        let sides = sides.map(|(i, mass)| (mass * part[i], mass * (total[i] - part[i])));
        let (left, right) = (sides.clone()).fold((0.0, 0.0), |(l, r), (a, b)| (l + a, r + b));
        let sum = if (self.rounding, self.impurity) == (Some(Rounding::OfCounts), Impurity::Entropy)
        {
            let whole = self.x_log_x(left) + self.x_log_x(right);
            sides.fold(whole, |sum, (a, b)| sum - (self.x_log_x(a) + self.x_log_x(b)))
        } else {
            let term = |mass: f64, side: f64| match self.impurity {
                _ if mass <= 0.0 => 0.0,
                Impurity::Gini => side * (mass / side * (1.0 - mass / side)),
                Impurity::Entropy => side * -x_log_x(mass / side),
            };
            sides.fold(0.0, |sum, (a, b)| sum + term(a, left) + term(b, right))
        };
        self.factor * sum
    }

    /// Counts are summed side by side here, and not class by class.
    pub(super) fn rounded_impurity_of_pair(&self, part: &[f64], total: &[f64]) -> f64 {
        if (self.rounding, self.impurity) != (Some(Rounding::OfCounts), Impurity::Entropy) {
            return self.rounded_impurity(part, total);
        }
        let add_side = |sum: f64, lane: &dyn Fn(usize) -> f64| {
            let less = self.class_masses(lane).fold(sum, |sum, mass| sum - self.x_log_x(mass));
            less + self.x_log_x(self.mass(lane))
        };
        self.factor * add_side(add_side(0.0, &|i| part[i]), &|i| total[i] - part[i])
    }

    pub(super) fn misfit(&self, part: &[f64], whole: &[f64]) -> f64 {
        let (own, all) = (self.mass(|i| part[i]), self.mass(|i| whole[i]));
        let classes = (self.class_masses(|i| part[i])).zip(self.class_masses(|i| whole[i]));
        let terms = classes.map(|(a, b)| match self.impurity {
            Impurity::Gini => own * (a / own - b / all).powi(2),
            Impurity::Entropy if a > 0.0 => a * ((a / own) / (b / all)).ln(),
            Impurity::Entropy => 0.0,
        });
        self.factor * terms.sum::<f64>()
    }
}

/// The methods that both scorers leave to their [`Measure`].
macro_rules! defer_to_measure {
    () => {
        type Case = Labelled;

        #[inline(always)]
        fn weight(&self, lane: impl Fn(usize) -> f64) -> f64 {
            (1..=self.measure.classes.len()).map(lane).sum()
        }

        #[inline(always)]
        fn perfect(&self, tally: &[f64]) -> f64 {
            self.measure.perfect(tally)
        }

        fn mean(&self, lane: impl Fn(usize) -> f64) -> f64 {
            self.measure.mean(lane)
        }

        fn magnitude(&self, tally: &[f64]) -> f64 {
            self.measure.mass(|i| tally[i])
        }

        fn misfit(&self, part: &[f64], whole: &[f64]) -> f64 {
            self.measure.misfit(part, whole)
        }
    };
}

macro_rules! round_by_measure {
    () => {
        fn settles_ties(&self) -> bool {
            self.measure.rounding.is_some()
        }

        fn rounded_impurity(&self, part: &[f64], total: &[f64]) -> f64 {
            self.measure.rounded_impurity(part, total)
        }

        fn rounded_impurity_of_pair(&self, part: &[f64], total: &[f64]) -> f64 {
            self.measure.rounded_impurity_of_pair(part, total)
        }
    };
}

pub(super) use {defer_to_measure, round_by_measure};
