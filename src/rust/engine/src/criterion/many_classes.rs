//! Scores splits of any number of classes.
//!
//! Deep in a tree few of them are left, so a node's tallies have lanes for its own classes only.

use std::array::from_fn;
use std::sync::Arc;

use smallvec::SmallVec;

use super::classes::Labelled;
use super::column_batch::{class_moment, gini_score, peaks_of_classes};
use super::impurity::{Class, Measure, defer_to_measure, round_by_measure};
use super::squared_error::gain_of_excess;
use super::stretches::one_by_one;
use super::{
    BATCH_COLUMNS, Bounds, ClassScorer, ColumnBatch, Edges, Impurity, Kernels, Moment, Prospects,
    ROWS, Running, STRETCHES, SortedCases, Statistics, TieRounding, accumulate, larger,
};
use crate::data::Weights;
use crate::tree::Value;

/// Tallies of up to this many lanes need no allocation.
const INLINE: usize = 8;

#[derive(Debug, Clone)]
pub(crate) struct ManyClasses {
    measure: Measure,
    /// Per class of the response, its position in `measure`, if it is there.
    positions: Vec<u32>,
    /// Whether every row weighs 1. A histogram's rows are then counted from its classes' lanes,
    /// which spares an addition per case.
    is_unweighted: bool,
}

impl ClassScorer for ManyClasses {
    fn new(measure: Arc<Measure>, weights: Weights) -> Self {
        let positions = (0..measure.classes.len() as u32).collect();
        ManyClasses {
            measure: Measure::clone(&measure),
            positions,
            is_unweighted: weights.0.is_none(),
        }
    }

    fn class_weights(&self, tally: &[f64]) -> Value {
        let mut value: Value = SmallVec::from_elem(0.0, self.positions.len() + 1);
        for (class, &weight) in self.measure.classes.iter().zip(&tally[1..]) {
            value[class.code as usize + 1] = weight;
        }
        value
    }

    #[inline(always)]
    fn weigh(&self, cases: impl Iterator<Item = Labelled>) -> Value {
        let mut value: Value = SmallVec::from_elem(0.0, self.positions.len() + 1);
        let weights = &mut value[1..];
        cases.for_each(|case| weights[case.class as usize] += case.weight);
        value
    }

    #[inline]
    fn narrowed(&self, class_weights: &[f64]) -> Self {
        let measure = self.measure.of_present(class_weights);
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

    #[inline(always)]
    fn mass(&self, case: Labelled) -> f64 {
        case.weight * self.measure.classes[self.position(case)].tidy_mass
    }

    /// How far a running sum of the classes' terms can stray, in a node of mass `whole`.
    #[inline(always)]
    fn drift(&self, total: &[f64], whole: f64) -> f64 {
        let size = match self.measure.impurity {
            Impurity::Gini => whole * whole,
            Impurity::Entropy => self.measure.term(whole).abs() + whole,
        };
        f64::EPSILON * total[ROWS] * size
    }
}

/// The bounds for a gain from running sums. Their drift matters most beside a very light side.
#[inline(always)]
fn drifted(gain: f64, whole: f64) -> Bounds {
    Bounds { floor: gain - 1e-4 * whole, ceiling: gain }
}

impl Statistics for ManyClasses {
    type Tally = SmallVec<f64, INLINE>;
    const ORDERS_LEVELS: bool = false;
    defer_to_measure!();

    #[inline(always)]
    fn empty(&self) -> Self::Tally {
        match self.width() {
            width @ ..=INLINE => {
                let mut tally = SmallVec::from([0.0; INLINE]);
                tally.truncate(width);
                tally
            }
            width => SmallVec::from_elem(0.0, width),
        }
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
    fn score(&self, lane: impl Fn(usize) -> f64) -> f64 {
        self.measure.score(self.measure.class_masses(lane))
    }

    /// The three scores come from one pass, in which their sums overlap.
    #[inline(always)]
    fn gain(&self, part: &[f64], total: &[f64]) -> f64 {
        let measure = &self.measure;
        if measure.impurity == Impurity::Entropy {
            return self.gain_from_scores(part, total);
        }
        let (mut terms, mut masses) = ([0.0; 3], [0.0; 3]);
        for (class, (part, all)) in measure.classes.iter().zip(part[1..].iter().zip(&total[1..])) {
            let own = [*part, all - part, *all].map(|weight| class.tidy_mass * weight);
            accumulate(&mut terms, &own.map(|mass| mass * mass));
            accumulate(&mut masses, &own);
        }
        let score = |i: usize| gini_score(terms[i], masses[i]);
        measure.factor * (score(0) + score(1) - score(2))
    }
}

/// The Gini index is the squared error of the classes' indicators, so the band that bounds squared
/// error bounds it too, with lengths of vectors in place of numbers.
#[inline(always)]
fn gini_prospects(measure: &Measure, lanes: &[Edges], total: &[f64]) -> Prospects {
    let classes = || lanes[1..].iter().zip(&total[1..]).zip(&measure.classes);
    let [mut passed, mut inside] = [[0.0; STRETCHES]; 2];
    let (mut whole, mut all_squares) = (0.0, 0.0);
    for ((lane, all), Class { tidy_mass, .. }) in classes() {
        passed = from_fn(|at| passed[at] + tidy_mass * lane[at]);
        inside = from_fn(|at| inside[at] + tidy_mass * (lane[at + 1] - lane[at]));
        whole += tidy_mass * all;
        all_squares += (tidy_mass * all).powi(2);
    }
    let inverse = larger(f64::MIN_POSITIVE, whole).recip();
    // The sums of the squares of the classes' masses, and of their excesses at the two ends.
    let [mut before, mut own, mut through, mut after, mut first, mut last] = [[0.0; STRETCHES]; 6];
    for ((lane, all), Class { tidy_mass, .. }) in classes() {
        let all = tidy_mass * all;
        for at in 0..STRETCHES {
            let (below, within) = (tidy_mass * lane[at], tidy_mass * (lane[at + 1] - lane[at]));
            before[at] += below * below;
            own[at] += within * within;
            through[at] += (below + within).powi(2);
            after[at] += (all - below - within).powi(2);
            first[at] += (below - passed[at] * (all * inverse)).powi(2);
            last[at] += (below + within - (passed[at] + inside[at]) * (all * inverse)).powi(2);
        }
    }
    let (unsplit, mut all) = (gini_score(all_squares, whole), Prospects::default());
    for at in 0..STRETCHES {
        let (start, size, end) = (passed[at], inside[at], passed[at] + inside[at]);
        let rest = gini_score(after[at], whole - end) - unsplit;
        let stray = 0.5 * (size * size - own[at]).abs().sqrt();
        let corner = |squares: f64, mass| gain_of_excess(squares.sqrt() + stray, mass, whole);
        let band = larger(corner(first[at], start), corner(last[at], end));
        // Near the ends of a column it is tighter to let the stretch's rows cost nothing.
        let general = gini_score(before[at], start) + size + rest;
        let is_near_end = (start < size) | (whole - end < size);
        all.ceilings[at] =
            measure.factor * if is_near_end & (general < band) { general } else { band };
        all.gains[at] = measure.factor * (gini_score(through[at], end) + rest);
    }
    all
}

impl Kernels for ManyClasses {
    #[inline(always)]
    fn prospects(&self, lanes: &[Edges], differ: [bool; STRETCHES], total: &[f64]) -> Prospects {
        match self.measure.impurity {
            Impurity::Gini => gini_prospects(&self.measure, lanes, total),
            Impurity::Entropy => one_by_one(self, lanes, differ, total),
        }
    }

    #[inline(always)]
    fn running(&self, part: &[f64], total: &[f64]) -> Option<Running> {
        let measure = &self.measure;
        (self.width() > INLINE).then(|| {
            let add = |(terms, all), mass| (terms + measure.term(mass), all + mass);
            let left = measure.class_masses(|i| part[i]).fold((0.0, 0.0), add);
            let right = measure.class_masses(|i| total[i] - part[i]).fold((0.0, 0.0), add);
            let drift = self.drift(total, left.1 + right.1);
            let terms = [left.0 + drift, right.0 + drift];
            Running { terms, masses: [left.1, right.1], unsplit: self.score(|i| total[i]) }
        })
    }

    #[inline(always)]
    fn advance(&self, sums: &mut Running, part: &[f64], total: &[f64], case: Labelled) -> f64 {
        let (measure, at, mass) = (&self.measure, self.position(case), self.mass(case));
        let before =
            [part[at + 1], total[at + 1] - part[at + 1]].map(|w| w * measure.classes[at].tidy_mass);
        let mut ceiling = -sums.unsplit;
        for (side, change) in [mass, -mass].into_iter().enumerate() {
            sums.terms[side] += measure.term(before[side] + change) - measure.term(before[side]);
            sums.masses[side] += change;
            ceiling += measure.score_of_terms(sums.terms[side], sums.masses[side]);
        }
        ceiling + 1e-9 * (sums.masses[0] + sums.masses[1])
    }

    #[inline(always)]
    fn add_to_each(
        &self,
        tallies: &mut [f64],
        at: impl Iterator<Item = usize>,
        case: Labelled,
        sign: f64,
    ) {
        let (width, lane) = (self.width(), self.position(case) + 1);
        if self.is_unweighted {
            at.for_each(|position| tallies[position * width + lane] += sign);
        } else {
            for position in at {
                tallies[position * width + ROWS] += sign;
                tallies[position * width + lane] += sign * case.weight;
            }
        }
    }

    fn complete(&self, tallies: &mut [f64]) {
        for tally in tallies.chunks_exact_mut(self.width()).filter(|_| self.is_unweighted) {
            tally[ROWS] = tally[1..].iter().sum();
        }
    }

    /// Each row changes one class's term on each side, so the cost per row does not grow with the
    /// number of classes.
    #[inline(always)]
    fn peak(&self, total: &[f64], list: &SortedCases<Labelled>) -> Bounds {
        let measure = &self.measure;
        let mut sides: SmallVec<[f64; 2], INLINE> =
            measure.class_masses(|i| total[i]).map(|mass| [0.0, mass]).collect();
        let whole = measure.mass(|i| total[i]);
        let all_terms: f64 = sides.iter().map(|side| measure.term(side[1])).sum();
        let (mut left_terms, mut right_terms) = (0.0, all_terms + self.drift(total, whole));
        let (sides, mut left, mut peak) = (&mut sides[..], 0.0, f64::NEG_INFINITY);
        for (case, may_cut) in list.steps() {
            let mass = self.mass(case);
            let [before, after] = &mut sides[self.position(case)];
            left_terms += measure.term(*before + mass) - measure.term(*before);
            right_terms += measure.term(*after - mass) - measure.term(*after);
            (*before, *after, left) = (*before + mass, *after - mass, left + mass);
            if may_cut {
                let score = measure.score_of_terms(left_terms, left)
                    + measure.score_of_terms(right_terms, whole - left);
                peak = larger(peak, score);
            }
        }
        drifted(peak - measure.score_of_terms(all_terms, whole), whole)
    }

    #[inline(always)]
    fn moments(&self, _: &[f64]) -> Option<impl Fn(Labelled) -> Moment> {
        (self.measure.impurity == Impurity::Gini)
            .then_some(|case| class_moment(self.mass(case), self.position(case)))
    }

    #[inline(always)]
    fn peaks(&self, total: &[f64], columns: &ColumnBatch) -> [Bounds; BATCH_COLUMNS] {
        let masses: Self::Tally = self.measure.class_masses(|i| total[i]).collect();
        let whole = masses.iter().sum();
        let peaks = peaks_of_classes(columns, &masses, self.drift(total, whole));
        peaks.map(|peak| drifted(self.measure.factor * peak, whole))
    }
}

impl TieRounding for ManyClasses {
    round_by_measure!();
}
