//! Scores splits of exactly two classes, whose tallies fit in registers.

use std::sync::Arc;

use super::classes::Labelled;
use super::column_batch::peaks_of_numbers;
use super::impurity::{Measure, defer_to_measure, round_by_measure};
use super::scorer::corner_ceiling;
use super::squared_error::gain_of_excess;
use super::stretches::{one_by_one, side_by_side};
use super::{
    BATCH_COLUMNS, Bounds, ClassScorer, ColumnBatch, Edges, Impurity, Kernels, Moment, Prospects,
    ROWS, STRETCHES, Statistics, TieRounding,
};
use crate::data::Weights;
use crate::tree::Value;

#[derive(Debug, Clone)]
pub(crate) struct TwoClasses {
    measure: Arc<Measure>,
    masses: [f64; 2],
}

impl ClassScorer for TwoClasses {
    fn new(measure: Arc<Measure>, _: Weights) -> Self {
        let masses = [0, 1].map(|class| measure.classes[class].tidy_mass);
        TwoClasses { measure, masses }
    }

    fn class_weights(&self, tally: &[f64]) -> Value {
        tally[..3].into()
    }

    #[inline(always)]
    fn weigh(&self, cases: impl Iterator<Item = Labelled>) -> Value {
        self.class_weights(&self.tally(cases))
    }
}

impl TwoClasses {
    #[inline(always)]
    fn masses(&self, lane: impl Fn(usize) -> f64) -> [f64; 2] {
        [self.masses[0] * lane(1), self.masses[1] * lane(2)]
    }
}

impl Statistics for TwoClasses {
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

    fn corners(&self, before: &[f64], bin: &[f64]) -> Option<[[f64; 4]; 4]> {
        let added = [(0.0, 0.0), (bin[1], 0.0), (0.0, bin[2]), (bin[1], bin[2])];
        Some(added.map(|(first, second)| [0.0, before[1] + first, before[2] + second, 0.0]))
    }

    fn level_key(&self, tally: &[f64]) -> f64 {
        let classes = &self.measure.classes;
        tally[1] / (classes[0].mass * tally[1] + classes[1].mass * tally[2])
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
}

impl Kernels for TwoClasses {
    #[inline(always)]
    fn prospects(&self, lanes: &[Edges], differ: [bool; STRETCHES], total: &[f64]) -> Prospects {
        match self.measure.impurity {
            Impurity::Gini => side_by_side(self, lanes, total),
            Impurity::Entropy => one_by_one(self, lanes, differ, total),
        }
    }

    #[inline(always)]
    fn moments(&self, total: &[f64]) -> Option<impl Fn(Labelled) -> Moment> {
        let [a, b] = self.masses(|i| total[i]);
        let (masses, mean) = (self.masses, b / (a + b));
        let moment = move |case: Labelled| {
            let mass = case.weight * masses[case.class as usize & 1];
            [mass, mass * (f64::from(case.class) - mean)]
        };
        (self.measure.impurity == Impurity::Gini && a + b > 0.0).then_some(moment)
    }

    #[inline(always)]
    fn peaks(&self, total: &[f64], columns: &ColumnBatch) -> [Bounds; BATCH_COLUMNS] {
        let [a, b] = self.masses(|i| total[i]);
        peaks_of_numbers(columns, a + b).map(|peak| Bounds::about(2.0 * self.measure.factor * peak))
    }
}

impl TieRounding for TwoClasses {
    round_by_measure!();
}
