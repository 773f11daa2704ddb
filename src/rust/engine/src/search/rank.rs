//! Ranks a node's columns, searching in full only those whose ceiling could earn them a place.

use smallvec::SmallVec;

use super::best_split::{BestSplit, Gap, Least, Limits};
use super::{Columns, Levels};
use crate::criterion::{Bounds, ROWS, Scorer};
use crate::data::bitmask::{BLOCK, bits, ones};
use crate::data::{Predictors, Scale};
use crate::runtime::{Job, Result};
use crate::tree::{Midpoint, Rule, Side};

/// With this many rows, a node's columns are searched several at a time.
const LEAST_PARALLEL_ROWS: f64 = 16384.0;

/// Turns a column's gains into the worth by which it is ranked.
#[derive(Debug, Clone, Copy)]
pub(super) struct Terms {
    pub offset: f64,
    pub divisor: f64,
}

impl Terms {
    fn worth(self, gain: f64) -> f64 {
        (gain + self.offset) / self.divisor
    }

    fn gain(self, worth: f64) -> f64 {
        worth * self.divisor - self.offset
    }
}

/// A split whose cut, if it has one, is yet to be placed in its gap.
#[derive(Debug, Clone)]
pub(super) enum Division {
    Cut { gap: Gap<f64>, below: Side },
    Levels(Box<[(u32, Side)]>),
}

impl Division {
    pub fn into_rule(self, midpoint: Midpoint) -> Rule {
        match self {
            Division::Cut { gap, below } => Rule::between(gap.low, gap.high, below, midpoint),
            Division::Levels(levels) => Rule::Levels(levels),
        }
    }
}

/// What a search is for: primary splits or surrogates.
pub(super) trait Goal<S: Scorer>: Sync {
    fn terms(&self, scorer: &S, column: usize, present: &[f64], total: &[f64]) -> Terms;

    fn least(&self, scale: Scale) -> Least;

    fn limits(&self, _column: usize) -> Option<Limits> {
        None
    }

    /// The side of the values below the winning cut.
    fn below(&self, best_split: &BestSplit<S>) -> Side;

    /// The gain of the best division of a factor, and the side of each level.
    fn divide(
        &self,
        levels: &Levels,
        scale: Scale,
        best_split: &mut BestSplit<S>,
    ) -> Result<Option<(f64, Division)>>;
}

/// The question put to a node.
pub(super) struct Query<'a> {
    pub data: &'a Predictors<'a>,
    /// The columns to search. Ties go to the earlier one.
    pub columns: &'a [usize],
    /// One of them that is not to be searched after all.
    pub except: Option<usize>,
    /// The number of columns wanted.
    pub places: usize,
    pub tolerance: f64,
    /// A split must exceed both of these.
    pub least_gain: f64,
    pub least_worth: f64,
    /// Columns whose known ceiling is below this need no look.
    pub least_ceiling: f64,
    pub job: &'a Job,
}

/// The best split of a column that has a place.
#[derive(Debug, Clone)]
pub(super) struct Ranked {
    pub position: usize,
    pub column: usize,
    pub rows: usize,
    pub terms: Terms,
    pub worth: f64,
    pub division: Division,
    /// One side, and the tally of its rows.
    pub part: (Side, Part),
}

/// The tally of one side of a split.
pub(crate) type Part = SmallVec<f64, 4>;

pub(super) type Ranking = SmallVec<Ranked, 1>;

/// A column that has been looked at but not yet searched.
struct BoundedColumn<T> {
    position: usize,
    /// The most that it can be worth.
    promise: f64,
    /// A guess at its worth.
    estimate: f64,
    floor: f64,
    terms: Terms,
    present: Option<Box<T>>,
}

struct Ranker<'a, G, V> {
    query: &'a Query<'a>,
    goal: &'a G,
    view: &'a V,
    ranking: Ranking,
}

/// The best columns for `goal`, best first.
#[inline]
pub(super) fn rank<S: Scorer>(
    query: &Query,
    goal: &impl Goal<S>,
    view: &impl Columns<S>,
) -> Result<Ranking> {
    let mut ranker = Ranker { query, goal, view, ranking: Ranking::new() };
    let mut unsearched = SmallVec::<BoundedColumn<S::Tally>, 8>::new();
    let (known, levels) = (view.known_bounds(), &mut Levels::new(view.scorer().width(), query.job));
    let is_in_play = |position: usize| {
        known
            .get(query.columns[position])
            .is_none_or(|bounds| bounds.ceiling >= query.least_ceiling)
    };
    for first in (0..query.columns.len()).step_by(BLOCK) {
        let block = first..query.columns.len().min(first + BLOCK);
        for position in ones(bits(block, is_in_play)).map(|i| first + i) {
            query.job.check()?;
            if let Some(bounded) = ranker.survey(position, levels) {
                unsearched.push(bounded);
            }
        }
    }
    query.job.check()?;
    // The likeliest column usually rules out all the others, which then need no sorting.
    let by_estimate = |a: &BoundedColumn<_>, b: &BoundedColumn<_>| {
        (b.estimate.total_cmp(&a.estimate)).then(a.position.cmp(&b.position))
    };
    if query.places == 1
        && let Some(first) =
            (0..unsearched.len()).min_by(|&a, &b| by_estimate(&unsearched[a], &unsearched[b]))
    {
        let found = ranker.search(&unsearched.swap_remove(first), levels)?;
        ranker.enter::<S>(found);
        unsearched.retain(|bounded| ranker.could_place::<S>(bounded));
    }
    unsearched.sort_unstable_by(by_estimate);
    if view.total()[ROWS] < LEAST_PARALLEL_ROWS {
        for bounded in &unsearched {
            if ranker.could_place::<S>(bounded) {
                let found = ranker.search(bounded, levels)?;
                ranker.enter::<S>(found);
            }
        }
        return Ok(ranker.ranking);
    }
    // The first wave sets the bar for the rest.
    let first_wave = (query.places - ranker.ranking.len()).min(unsearched.len());
    for wave in <[_; 2]>::from(unsearched.split_at(first_wave)) {
        let in_play = wave.iter().filter(|bounded| ranker.could_place::<S>(bounded));
        let search =
            |bounded| ranker.search(bounded, &mut Levels::new(view.scorer().width(), query.job));
        for found in query.job.map_if(true, in_play, search)? {
            ranker.enter::<S>(found);
        }
    }
    Ok(ranker.ranking)
}

impl<G, V> Ranker<'_, G, V> {
    #[inline(always)]
    fn survey<S: Scorer>(
        &self,
        position: usize,
        levels: &mut Levels,
    ) -> Option<BoundedColumn<S::Tally>>
    where
        G: Goal<S>,
        V: Columns<S>,
    {
        let (query, view) = (self.query, self.view);
        let column = query.columns[position];
        let scale = query.data.columns()[column].scale;
        if query.except == Some(column) {
            return None;
        }
        let present = view.present(column).map(Box::new);
        let total = present.as_deref().map_or(view.total(), AsRef::as_ref);
        let min_rows = self.goal.least(scale).rows;
        if total[ROWS] < 2.0 * min_rows as f64 {
            return None;
        }
        let bounds = if scale == Scale::Numeric {
            view.bounds(column, total, min_rows)
        } else {
            view.levels(column, levels);
            Bounds::below(levels.ceiling(view.scorer(), total))
        };
        let terms = self.goal.terms(view.scorer(), column, total, view.total());
        let promise = terms.worth(bounds.ceiling);
        (bounds.ceiling > query.least_gain && promise > query.least_worth).then_some(
            BoundedColumn {
                position,
                promise,
                estimate: if bounds.floor.is_finite() {
                    terms.worth(bounds.floor)
                } else {
                    promise
                },
                floor: bounds.floor,
                terms,
                present,
            },
        )
    }

    /// The column that holds the last place, once all places are taken.
    fn last(&self) -> Option<&Ranked> {
        self.ranking.get(self.query.places - 1)
    }

    /// Whether a column at `position` with this worth comes before `other`.
    fn beats(position: usize, worth: f64, margin: f64, other: &Ranked) -> bool {
        if position < other.position {
            worth >= other.worth - margin
        } else {
            worth > other.worth + margin
        }
    }

    fn could_place<S: Scorer>(&self, bounded: &BoundedColumn<S::Tally>) -> bool
    where
        V: Columns<S>,
    {
        let margin = self.query.tolerance / bounded.terms.divisor;
        self.last().is_none_or(|last| {
            if self.view.scorer().settles_ties() {
                bounded.promise >= last.worth - margin
            } else {
                Self::beats(bounded.position, bounded.promise, margin, last)
            }
        })
    }

    /// The best split of a column, if it might earn a place.
    fn search<S: Scorer>(
        &self,
        bounded: &BoundedColumn<S::Tally>,
        levels: &mut Levels,
    ) -> Result<Option<Ranked>>
    where
        G: Goal<S>,
        V: Columns<S>,
    {
        let (query, view, terms) = (self.query, self.view, bounded.terms);
        query.job.check()?;
        let column = query.columns[bounded.position];
        let scale = query.data.columns()[column].scale;
        let total = bounded.present.as_deref().map_or(view.total(), AsRef::as_ref);
        let mut best_split = BestSplit::new(
            view.scorer(),
            total,
            self.goal.least(scale),
            query.tolerance,
            query.job,
        );
        let to_beat = self.last().map_or(query.least_worth, |last| last.worth);
        best_split.limits = self.goal.limits(column);
        // The survey's floor may be the gain of a cut that the limits forbid.
        let floor = if best_split.limits.is_some() { f64::NEG_INFINITY } else { bounded.floor };
        best_split.require(terms.gain(to_beat).max(floor));
        best_split.require(query.least_gain + query.tolerance);

        let found = if scale == Scale::Numeric {
            let gap = view.sweep(column, &mut best_split)?;
            best_split.gain().zip(gap).map(|(gain, gap)| {
                let below = self.goal.below(&best_split);
                (gain, Division::Cut { gap, below })
            })
        } else {
            view.levels(column, levels);
            query.job.check()?;
            self.goal.divide(levels, scale, &mut best_split)?
        };
        query.job.check()?;
        let is_enough = |gain| gain > query.least_gain && terms.worth(gain) > query.least_worth;
        Ok(found.filter(|&(gain, _)| is_enough(gain)).map(|(gain, division)| Ranked {
            position: bounded.position,
            column,
            rows: total[ROWS] as usize,
            terms,
            worth: terms.worth(gain),
            division,
            part: (self.goal.below(&best_split), best_split.part().into()),
        }))
    }

    fn enter<S: Scorer>(&mut self, found: Option<Ranked>)
    where
        V: Columns<S>,
    {
        let (Some(new), places) = (found, self.query.places) else { return };
        let is_settled = self.view.scorer().settles_ties();
        let margin = if is_settled { 0.0 } else { self.query.tolerance / new.terms.divisor };
        let ahead = |other: &&Ranked| !Self::beats(new.position, new.worth, margin, other);
        let place = self.ranking.iter().take_while(ahead).count();
        if place < places {
            self.ranking.truncate(places - 1);
            self.ranking.insert(place, new);
        }
    }
}
