//! Scores splits of any number of classes.
//!
//! Deep in a tree few of them are left, so a node's tallies have lanes for its own classes only.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::classes::Labelled;
use super::impurity::{Measure, defer_to_measure};
use super::{Bounds, ClassScorer, Impurity, ROWS, Scorer, SortedCases, accumulate, larger};
use crate::Weights;

/// Tallies of up to this many lanes need no allocation.
const INLINE: usize = 8;

#[derive(Debug, Clone)]
pub(crate) struct ManyClasses {
    measure: Arc<Measure>,
    /// Per class of the response, its position in `measure`, if it is there.
    positions: Vec<u32>,
    /// Whether every row weighs 1, so that the classes' lanes add up to the count of rows.
    is_unweighted: bool,
}

impl ClassScorer for ManyClasses {
    fn new(measure: Arc<Measure>, weights: Weights) -> Self {
        let positions = (0..measure.classes.len() as u32).collect();
        ManyClasses { measure, positions, is_unweighted: weights.0.is_none() }
    }

    #[inline]
    fn narrowed(&self, class_weights: &[f64]) -> Self {
        let measure = Arc::new(self.measure.of_present(class_weights));
        let mut positions = vec![0; class_weights.len()];
        (0..).zip(&measure.classes).for_each(|(at, class)| positions[class.code as usize] = at);
        ManyClasses { measure, positions, ..*self }
    }
}

impl ManyClasses {
    #[inline(always)]
    fn position(&self, case: Labelled) -> usize {
        self.positions[case.class as usize] as usize
    }

    /// Each row changes one class's term on each side, so the cost per row does not grow with the
    /// number of classes. Running sums drift, and the bounds allow for it.
    #[inline(always)]
    fn peak_by(&self, impurity: Impurity, total: &[f64], list: &SortedCases<Labelled>) -> Bounds {
        let measure = &*self.measure;
        let term = |mass| measure.term(impurity, mass);
        let score = |terms, mass| measure.score_of_terms(impurity, terms, mass);
        let (mut sides, mut whole, mut all_terms) = (SmallVec::<[_; INLINE]>::new(), 0.0, 0.0);
        for mass in measure.class_masses(|i| total[i]) {
            sides.push([0.0, mass]);
            (whole, all_terms) = (whole + mass, all_terms + term(mass));
        }
        let drift = f64::EPSILON * total[ROWS] * (term(whole).abs() + whole);
        let (mut terms, mut masses) = ([0.0, all_terms + drift], [0.0, whole]);
        let (sides, mut peak) = (&mut sides[..], f64::NEG_INFINITY);
        for (case, may_cut) in list.steps() {
            let position = self.position(case);
            let mass = case.weight * measure.classes[position].tidy_mass;
            for (side, change) in [mass, -mass].into_iter().enumerate() {
                let own = &mut sides[position][side];
                terms[side] += term(*own + change) - term(*own);
                *own += change;
                masses[side] += change;
            }
            // A Gini score costs less than a branch that is hard to predict.
            if may_cut || impurity == Impurity::Gini {
                let bar = [f64::NEG_INFINITY, 0.0][usize::from(may_cut)];
                peak = larger(peak, score(terms[0], masses[0]) + score(terms[1], masses[1]) + bar);
            }
        }
        let ceiling = peak - score(all_terms, whole);
        Bounds { floor: ceiling - 1e-4 * whole, ceiling }
    }
}

impl Scorer for ManyClasses {
    type Tally = SmallVec<[f64; INLINE]>;
    const ORDERS_LEVELS: bool = false;
    defer_to_measure!();

    #[inline(always)]
    fn empty(&self) -> Self::Tally {
        smallvec![0.0; self.width()]
    }

    #[inline(always)]
    fn width(&self) -> usize {
        self.measure.classes.len() + 1
    }

    #[inline(always)]
    fn add(&self, tally: &mut [f64], case: Labelled) {
        tally[ROWS] += 1.0;
        tally[self.position(case) + 1] += case.weight;
    }

    /// The rows are counted apart, since each addition to a lane waits for the one before.
    #[inline(always)]
    fn tally(&self, cases: impl Iterator<Item = Labelled>) -> Self::Tally {
        let mut tally = self.empty();
        let lanes = &mut tally[1..];
        let rows = cases
            .map(|case| lanes[self.position(case)] += case.weight)
            .fold(0, |rows, ()| rows + 1);
        tally[ROWS] = f64::from(rows);
        tally
    }

    #[inline(always)]
    fn add_to_each(&self, tallies: &mut [f64], at: impl Iterator<Item = usize>, case: Labelled) {
        let (width, lane) = (self.width(), self.position(case) + 1);
        if self.is_unweighted {
            at.for_each(|position| tallies[position * width + lane] += 1.0);
        } else {
            at.for_each(|position| {
                tallies[position * width + lane] += case.weight;
                tallies[position * width + ROWS] += 1.0;
            });
        }
    }

    fn complete(&self, tallies: &mut [f64]) {
        if self.is_unweighted {
            for tally in tallies.chunks_exact_mut(self.width()) {
                tally[ROWS] = tally[1..].iter().sum();
            }
        }
    }

    #[inline(always)]
    fn score(&self, lane: impl Fn(usize) -> f64) -> f64 {
        self.measure.score(self.measure.class_masses(lane))
    }

    /// The three scores come from one pass, in which their sums overlap.
    #[inline(always)]
    fn gain(&self, part: &[f64], total: &[f64]) -> f64 {
        let measure = &*self.measure;
        if measure.impurity == Impurity::Entropy {
            return self.gain_from_scores(part, total);
        }
        let (mut terms, mut masses) = ([0.0; 3], [0.0; 3]);
        for (class, (part, all)) in measure.classes.iter().zip(part[1..].iter().zip(&total[1..])) {
            let own = [*part, all - part, *all].map(|weight| class.tidy_mass * weight);
            accumulate(&mut terms, &own.map(|mass| measure.term(Impurity::Gini, mass)));
            accumulate(&mut masses, &own);
        }
        let score = |i: usize| measure.score_of_terms(Impurity::Gini, terms[i], masses[i]);
        score(0) + score(1) - score(2)
    }

    #[inline(always)]
    fn peak(&self, total: &[f64], list: &SortedCases<Labelled>) -> Bounds {
        match self.measure.impurity {
            Impurity::Gini => self.peak_by(Impurity::Gini, total, list),
            Impurity::Entropy => self.peak_by(Impurity::Entropy, total, list),
        }
    }
}
