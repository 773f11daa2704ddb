//! Scores splits of class labels by the Gini index or by entropy.
//!
//! After the count of rows, a tally has one lane per class, which holds its case weight. A
//! class's *mass* is that weight times its altered prior.

use std::sync::{Arc, LazyLock};

use super::classes::Labelled;
use super::scorer::corner_ceiling;
use super::squared_error::gain_of_excess;
use super::{Bounds, ClassScorer, ROWS, Rounding, Scorer, SortedCases, Squares, TIE, larger};

use crate::Weights;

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

/// What the two scorers share.
#[derive(Debug)]
pub(crate) struct Measure {
    impurity: Impurity,
    masses: Vec<f64>,
    /// `masses`, with those that only rounding keeps from 1 set to 1, so that counts stay whole.
    tidy_masses: Vec<f64>,
    /// A multiplier of all scores.
    factor: f64,
    rounding: Option<Rounding>,
    /// Whether every row weighs 1, so that the classes' lanes add up to the count of rows.
    is_unweighted: bool,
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
        let tidy = |&mass: &f64| if (mass - 1.0).abs() < TIE / 16.0 { 1.0 } else { mass };
        Measure {
            impurity,
            tidy_masses: masses.iter().map(tidy).collect(),
            masses,
            factor,
            rounding: rounding.filter(|_| weights.are_whole()),
            is_unweighted: weights.0.is_none(),
            x_log_x: match impurity {
                Impurity::Gini => &[],
                Impurity::Entropy => &X_LOG_X,
            },
        }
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
    fn class_masses(&self, lane: impl Fn(usize) -> f64) -> impl Iterator<Item = f64> {
        let masses = self.tidy_masses.iter().enumerate();
        masses.map(move |(class, mass)| mass * lane(class + 1))
    }

    pub fn mass(&self, lane: impl Fn(usize) -> f64) -> f64 {
        self.class_masses(lane).sum()
    }

    /// One class's part in a score.
    #[inline(always)]
    fn term(&self, mass: f64) -> f64 {
        match self.impurity {
            Impurity::Gini => mass * mass,
            Impurity::Entropy => self.x_log_x(mass),
        }
    }

    /// The score of a set of this mass whose classes' terms add up to `terms`.
    #[inline(always)]
    fn score_of_terms(&self, terms: f64, mass: f64) -> f64 {
        match self.impurity {
            // The bound only binds when a side's mass is lost in rounding.
            Impurity::Gini if mass > 0.0 => self.factor * (terms / mass).min(mass),
            Impurity::Gini => 0.0,
            Impurity::Entropy => self.factor * (terms - self.x_log_x(mass)),
        }
    }

    #[inline(always)]
    fn score(&self, masses: impl Iterator<Item = f64>) -> f64 {
        let add = |(terms, total), mass| (terms + self.term(mass), total + mass);
        let (terms, mass) = masses.fold((0.0, 0.0), add);
        self.score_of_terms(terms, mass)
    }

    fn perfect(&self, tally: &[f64]) -> f64 {
        match self.impurity {
            Impurity::Gini => self.factor * self.mass(|i| tally[i]),
            Impurity::Entropy => 0.0,
        }
    }

    /// The mean class code.
    fn mean(&self, lane: impl Fn(usize) -> f64) -> f64 {
        let masses = (1..).zip(&self.masses).map(|(i, mass)| mass * lane(i));
        let total: f64 = masses.clone().sum();
        let codes = (0..).map(f64::from);
        masses.zip(codes).map(|(mass, code)| mass / total * code).sum()
    }

    fn rounded_impurity(&self, part: &[f64], total: &[f64]) -> f64 {
        let sides = (1..).zip(&self.masses);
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
    fn rounded_impurity_of_pair(&self, part: &[f64], total: &[f64]) -> f64 {
        if (self.rounding, self.impurity) != (Some(Rounding::OfCounts), Impurity::Entropy) {
            return self.rounded_impurity(part, total);
        }
        let add_side = |sum: f64, lane: &dyn Fn(usize) -> f64| {
            let less = self.class_masses(lane).fold(sum, |sum, mass| sum - self.x_log_x(mass));
            less + self.x_log_x(self.mass(lane))
        };
        self.factor * add_side(add_side(0.0, &|i| part[i]), &|i| total[i] - part[i])
    }

    fn misfit(&self, part: &[f64], whole: &[f64]) -> f64 {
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
            (1..=self.measure.masses.len()).map(lane).sum()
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

        fn settles_ties(&self) -> bool {
            self.measure.rounding.is_some()
        }

        fn rounded_impurity(&self, part: &[f64], total: &[f64]) -> f64 {
            self.measure.rounded_impurity(part, total)
        }

        fn rounded_impurity_of_pair(&self, part: &[f64], total: &[f64]) -> f64 {
            self.measure.rounded_impurity_of_pair(part, total)
        }

        fn misfit(&self, part: &[f64], whole: &[f64]) -> f64 {
            self.measure.misfit(part, whole)
        }
    };
}

/// Exactly two classes, whose tallies fit in registers.
#[derive(Debug, Clone)]
pub(crate) struct TwoClasses {
    measure: Arc<Measure>,
    masses: [f64; 2],
}

impl ClassScorer for TwoClasses {
    fn new(measure: Arc<Measure>) -> Self {
        let masses = [measure.tidy_masses[0], measure.tidy_masses[1]];
        TwoClasses { measure, masses }
    }
}

impl TwoClasses {
    #[inline(always)]
    fn masses(&self, lane: impl Fn(usize) -> f64) -> [f64; 2] {
        [self.masses[0] * lane(1), self.masses[1] * lane(2)]
    }
}

impl Scorer for TwoClasses {
    type Tally = [f64; 4];
    defer_to_measure!();

    #[inline(always)]
    fn empty(&self) -> [f64; 4] {
        [0.0; 4]
    }

    #[inline(always)]
    fn add(&self, tally: &mut [f64], case: Labelled) {
        let second = case.weight * f64::from(case.class);
        tally[ROWS] += 1.0;
        tally[1] += case.weight - second;
        tally[2] += second;
    }

    #[inline(always)]
    fn score(&self, lane: impl Fn(usize) -> f64) -> f64 {
        self.measure.score(self.masses(lane).into_iter())
    }

    fn level_key(&self, tally: &[f64]) -> f64 {
        let masses = &self.measure.masses;
        tally[1] / (masses[0] * tally[1] + masses[1] * tally[2])
    }

    /// The Gini index of two classes is twice the variance of an indicator of one.
    #[inline(always)]
    fn gain(&self, part: &[f64], total: &[f64]) -> f64 {
        if self.measure.impurity == Impurity::Entropy {
            return self.gain_from_scores(part, total);
        }
        let ([a, b], [all_a, all_b]) = (self.masses(|i| part[i]), self.masses(|i| total[i]));
        let excess = b - (a + b) * (all_b / (all_a + all_b + f64::MIN_POSITIVE));
        gain_of_excess(excess, a + b, all_a + all_b) * (2.0 * self.measure.factor)
    }

    #[inline(always)]
    fn ceiling(&self, before: &[f64], bin: &[f64], total: &[f64]) -> f64 {
        corner_ceiling(self, before, bin, total)
    }

    #[inline(always)]
    fn squares(&self, total: &[f64]) -> Option<Squares> {
        let [a, b] = self.masses(|i| total[i]);
        let squares =
            Squares { weight: a + b, mean: b / (a + b), factor: 2.0 * self.measure.factor };
        (self.measure.impurity == Impurity::Gini && a + b > 0.0).then_some(squares)
    }

    #[inline(always)]
    fn measure(&self, case: Labelled) -> (f64, f64) {
        (case.weight * self.masses[case.class as usize & 1], f64::from(case.class))
    }
}

/// Any number of classes.
#[derive(Debug, Clone)]
pub(crate) struct ManyClasses {
    measure: Arc<Measure>,
}

impl ClassScorer for ManyClasses {
    fn new(measure: Arc<Measure>) -> Self {
        ManyClasses { measure }
    }
}

impl Scorer for ManyClasses {
    type Tally = Vec<f64>;
    const ORDERS_LEVELS: bool = false;
    defer_to_measure!();

    fn empty(&self) -> Vec<f64> {
        vec![0.0; self.width()]
    }

    #[inline(always)]
    fn width(&self) -> usize {
        self.measure.masses.len() + 1
    }

    #[inline(always)]
    fn add(&self, tally: &mut [f64], case: Labelled) {
        tally[ROWS] += 1.0;
        tally[case.class as usize + 1] += case.weight;
    }

    #[inline(always)]
    fn add_to_each(&self, tallies: &mut [f64], at: impl Iterator<Item = usize>, case: Labelled) {
        let width = self.width();
        if self.measure.is_unweighted {
            at.for_each(|position| tallies[position * width + case.class as usize + 1] += 1.0);
        } else {
            at.for_each(|position| self.add(&mut tallies[position * width..], case));
        }
    }

    fn complete(&self, tallies: &mut [f64]) {
        if self.measure.is_unweighted {
            for tally in tallies.chunks_exact_mut(self.width()) {
                tally[ROWS] = tally[1..].iter().sum();
            }
        }
    }

    #[inline(always)]
    fn score(&self, lane: impl Fn(usize) -> f64) -> f64 {
        self.measure.score(self.measure.class_masses(lane))
    }

    /// Each row changes one class's term on each side, so the cost per row does not grow with the
    /// number of classes. Running sums drift, and the ceiling allows for it.
    #[inline(always)]
    fn peak(&self, total: &[f64], list: &SortedCases<Labelled>) -> Bounds {
        let measure = &*self.measure;
        let mut sides: Vec<[f64; 2]> =
            (measure.class_masses(|i| total[i])).map(|mass| [0.0, mass]).collect();
        let whole = measure.mass(|i| total[i]);
        let all_terms: f64 = sides.iter().map(|side| measure.term(side[1])).sum();
        let drift = f64::EPSILON * total[ROWS] * (measure.term(whole).abs() + whole);
        let (mut left_terms, mut right_terms, mut left) = (0.0, all_terms + drift, 0.0);
        let mut peak = f64::NEG_INFINITY;
        for (case, may_cut) in list.steps() {
            let mass = case.weight * measure.tidy_masses[case.class as usize];
            let [before, after] = &mut sides[case.class as usize];
            left_terms += measure.term(*before + mass) - measure.term(*before);
            right_terms += measure.term(*after - mass) - measure.term(*after);
            (*before, *after, left) = (*before + mass, *after - mass, left + mass);
            if may_cut {
                let score = measure.score_of_terms(left_terms, left)
                    + measure.score_of_terms(right_terms, whole - left);
                peak = larger(peak, score);
            }
        }
        Bounds::below(peak - measure.score_of_terms(all_terms, whole))
    }
}
