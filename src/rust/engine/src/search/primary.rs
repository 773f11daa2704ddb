//! The search for a node's primary split and its competitors.

use smallvec::SmallVec;

use super::best_split::{BestSplit, Least, Limits};
use super::rank::{Division, Goal, Part, Query, Ranked, Terms, rank};
use super::{Columns, Levels, subsets};
use crate::criterion::{Scorer, larger};
use crate::data::{Predictors, Scale};
use crate::runtime::{Job, Result};
use crate::settings::{Growth, Sides};
use crate::tree::{Candidate, Side, Split, Trend, ValueRange};

pub(crate) type Candidates = SmallVec<Candidate, 1>;

/// What a search found.
#[derive(Clone, Default)]
pub(crate) struct Splits {
    /// The best split of each of the best columns, best first.
    pub candidates: Candidates,
    /// One side of the first, and the tally of the rows that it sends there.
    pub best_part: Option<(Side, Part)>,
}

impl From<Candidate> for Splits {
    fn from(only: Candidate) -> Self {
        Splits { candidates: Candidates::from_iter([only]), ..Splits::default() }
    }
}

/// What the grower wants of a node.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub data: &'a Predictors<'a>,
    pub growth: &'a Growth,
    /// The columns to search. Ties go to the earlier one.
    pub columns: &'a [usize],
    /// One of them that is not to be searched after all.
    pub except: Option<usize>,
    /// The number of splits wanted, at least 1.
    pub places: usize,
    /// A split must gain more than this.
    pub least_gain: f64,
    /// Where the children's predictions must lie.
    pub range: ValueRange,
    pub job: &'a Job,
}

impl Request<'_> {
    /// The fewest rows on each side of a cut.
    pub fn min_rows(&self) -> usize {
        self.growth.min_leaf_rows.max(1)
    }

    /// What trends ask of a column's splits, if anything.
    #[inline(always)]
    pub fn limits_of(&self, column: usize) -> Option<Limits> {
        let (range, trend) = (self.range, self.growth.trends.as_ref()?[column]);
        (trend != Trend::Free || range != ValueRange::ANY).then_some(Limits { range, trend })
    }
}

impl<S: Scorer> Goal<S> for Request<'_> {
    #[inline(always)]
    fn terms(&self, scorer: &S, column: usize, present: &[f64], total: &[f64]) -> Terms {
        let growth = self.growth;
        Terms {
            offset: if growth.charge_missing { scorer.misfit(present, total) } else { 0.0 },
            divisor: growth.costs.as_ref().map_or(1.0, |costs| costs[column]),
        }
    }

    #[inline(always)]
    fn least(&self, scale: Scale) -> Least {
        let weight = self.growth.min_level_weight.filter(|_| scale != Scale::Numeric);
        let rows = if weight.is_some() { 1 } else { self.min_rows() };
        Least { rows, weight }
    }

    #[inline(always)]
    fn limits(&self, column: usize) -> Option<Limits> {
        self.limits_of(column)
    }

    fn below(&self, best_split: &BestSplit<S>) -> Side {
        Side::left_if(self.growth.sides != Sides::LowerMeanLeft || best_split.part_is_lower())
    }

    fn divide(
        &self,
        levels: &Levels,
        scale: Scale,
        best_split: &mut BestSplit<S>,
    ) -> Result<Option<(f64, Division)>> {
        let sides = self.growth.sides;
        let keeps_order =
            matches!(scale, Scale::Ordinal(_)) || (sides == Sides::FirstLeft && levels.len() == 2);
        let part = if keeps_order {
            levels.best_prefix(&Vec::from_iter(0..levels.len()), best_split, |_| true)
        } else if S::ORDERS_LEVELS {
            let prefix = levels.best_by_mean(sides, best_split);
            // Limits that forbid the best prefix may allow a set that is no prefix.
            if best_split.limits.is_some() && (3..=subsets::MOST_EXACT).contains(&levels.len()) {
                subsets::best(levels, None, true, best_split)?.or(prefix)
            } else {
                prefix
            }
        } else {
            let last_is_present = levels.codes().last().copied() == scale.levels();
            subsets::best(levels, Some(sides), last_is_present, best_split)?
        };
        let gain = if levels.len() == 2 { best_split.gain_of_pair() } else { best_split.gain() };
        Ok(gain.zip(part).map(|(gain, part)| {
            let side = self.below(best_split);
            let sides = part.iter().map(|&inside| if inside { side } else { side.other() });
            (gain, Division::Levels(levels.codes().iter().copied().zip(sides).collect()))
        }))
    }
}

#[inline]
pub(crate) fn best_splits<S: Scorer>(
    request: &Request,
    view: &impl Columns<S>,
    tolerance: f64,
) -> Result<Splits> {
    let mut assured = f64::NEG_INFINITY;
    if request.places == 1
        && request.growth.costs.is_none()
        && request.growth.trends.is_none()
        && request.except.is_none()
        && request.columns.len() == view.known_bounds().len()
    {
        assured = view.known_bounds().iter().fold(assured, |best, own| larger(best, own.floor));
    }
    let query = Query {
        data: request.data,
        columns: request.columns,
        except: request.except,
        places: request.places,
        tolerance,
        least_gain: tolerance,
        least_worth: request.least_gain,
        least_ceiling: assured - 2.0 * tolerance,
        job: request.job,
    };
    let (mut ranking, mut splits) = (rank(&query, request, view)?, Splits::default());
    for Ranked { column, rows, worth, division, part, .. } in ranking.drain(..) {
        splits.best_part.get_or_insert(part);
        let split = Split { column, rule: division.into_rule(request.growth.midpoint) };
        splits.candidates.push(Candidate { split, rows, gain: worth });
    }
    Ok(splits)
}
