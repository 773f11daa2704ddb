//! The search for splits that imitate the primary one, to place the rows that it cannot.

use super::best_split::{BestSplit, Gap, Least};
use super::rank::{Division, Goal, Query, Terms, rank};
use super::{Columns, Levels, SLACK};
use crate::criterion::{Agreement, Statistics};
use crate::data::{Bins, ByteSet, RowSet, Scale};
use crate::runtime::{Job, Result};
use crate::settings::{Growth, SurrogateBase};
use crate::tree::{Side, Split, Surrogate};

/// A surrogate must avoid more than this share of the majority rule's errors.
const LEAST_ADJUSTED: f64 = 1e-10;

/// What the grower wants of a node whose primary split is known.
#[derive(Clone, Copy)]
pub(crate) struct SurrogateRequest<'a> {
    pub bins: &'a Bins<'a>,
    pub growth: &'a Growth,
    /// All the columns, in order.
    pub columns: &'a [usize],
    /// The number of surrogates wanted, at least 1.
    pub places: usize,
    /// The column of the primary split.
    pub primary: usize,
    /// The node's rows that cast no vote: they lack the primary, or weigh nothing.
    pub non_voters: [&'a RowSet; 2],
    pub job: &'a Job,
}

impl SurrogateRequest<'_> {
    /// The fewest rows on each side of a cut.
    pub const LEAST_ROWS: usize = 2;

    /// A cut lies just above its low neighbour, even if a non-voter comes next.
    fn next_value(&self, column: usize, Gap { low, high }: Gap<f64>) -> f64 {
        if self.non_voters.into_iter().all(RowSet::is_empty) {
            return high;
        }
        let (own, values) = (&self.bins.columns[column], self.bins.data.columns()[column].values);
        let mut between = ByteSet::default();
        (own.bin_at(low)..=own.bin_at(high)).for_each(|bin| between.insert(bin));
        let near = self.non_voters.map(|rows| between.select(rows, &own.blocks).to_vec());
        let near = near.into_iter().flatten().map(|row| values.get(row));
        near.filter(|&value| value > low).fold(high, f64::min)
    }
}

impl Goal<Agreement> for SurrogateRequest<'_> {
    fn terms(&self, scorer: &Agreement, _: usize, present: &[f64], total: &[f64]) -> Terms {
        let base = match self.growth.surrogate_base {
            SurrogateBase::Primary => total,
            SurrogateBase::Both => present,
        };
        Terms { offset: scorer.score(|i| present[i]), divisor: scorer.weight(|i| base[i]) }
    }

    fn least(&self, scale: Scale) -> Least {
        let rows = if scale == Scale::Numeric { Self::LEAST_ROWS } else { 1 };
        Least { rows, weight: None }
    }

    fn below(&self, best_split: &BestSplit<Agreement>) -> Side {
        Side::left_if(best_split.part_is_lower())
    }

    /// Each level goes where most of its weight went.
    fn divide(
        &self,
        levels: &Levels,
        _: Scale,
        best_split: &mut BestSplit<Agreement>,
    ) -> Result<Option<(f64, Division)>> {
        let usual = Agreement::majority(best_split.total).unwrap_or(Side::Right);
        let sides = levels.tallies().map(|tally| Agreement::majority(tally).unwrap_or(usual));
        let sides = levels.codes().iter().copied().zip(sides).collect();
        let gain = levels.gain_if_all_apart(&Agreement, best_split.total);
        Ok(Some((gain, Division::Levels(sides))))
    }
}

/// The best surrogates, best first.
pub(crate) fn best_surrogates(
    request: &SurrogateRequest,
    view: &impl Columns<Agreement>,
) -> Result<Vec<Surrogate>> {
    let SurrogateRequest { bins, growth, .. } = *request;
    let total = view.total();
    let weight = Agreement.weight(|i| total[i]);
    let overall_majority = match growth.surrogate_base {
        SurrogateBase::Primary => Some(Agreement.score(|i| total[i]) / weight),
        SurrogateBase::Both => None,
    };
    let tolerance = Agreement::tolerance(weight);
    let query = Query {
        data: bins.data,
        columns: request.columns,
        except: Some(request.primary),
        places: request.places,
        tolerance,
        // Over most of a column the gain is nil, and its ceiling must not look like more.
        least_gain: 2.0 * SLACK * weight,
        least_worth: overall_majority.unwrap_or(0.0),
        least_ceiling: f64::NEG_INFINITY,
        job: request.job,
    };
    let surrogates = rank(&query, request, view)?.into_iter().map(|mut ranked| {
        if let Division::Cut { gap, .. } = &mut ranked.division {
            gap.high = request.next_value(ranked.column, *gap);
        }
        let majority = overall_majority.unwrap_or(ranked.terms.offset / ranked.terms.divisor);
        Surrogate {
            split: Split {
                column: ranked.column,
                rule: ranked.division.into_rule(growth.midpoint),
            },
            placed: 0,
            agreement: ranked.worth,
            adjusted: (ranked.worth - majority) / (1.0 - majority),
        }
    });
    Ok(surrogates.filter(|surrogate| surrogate.adjusted > LEAST_ADJUSTED).collect())
}
