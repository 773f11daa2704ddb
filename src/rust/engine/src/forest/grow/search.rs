//! Finds a node's split among the columns that it draws.

use fearless_simd::Simd;
use fearless_simd_macros::simd;
use rand::RngExt;

use super::Planter;
use super::cases::{Cases, Summary};
use super::contest::Contest;
use super::cuts::{CLOSED, CutSearch};
use super::levels::{LevelOrder, try_few_levels};
use super::scan::Scan;
use super::sums::Sums;
use crate::forest::bag::Random;
use crate::runtime::Result;
use crate::tree::Trend;

/// A node with this many cases looks out for an interrupt at each column.
const WATCHED_CASES: usize = 1024;

/// A factor with more levels than this does not use up a draw if they differ mostly by chance.
const MANY_LEVELS: u32 = 16;
/// If no drawn column can split a node, others are drawn. With coarse columns that is common, and
/// stopping there guards against noise, so a split must gain this many cases' share of the risk.
const CLEAR_GAIN: usize = 8;

/// Columns that are known to hold one value in a node, and so in all below it. It has room for the
/// first 128.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Constant(u128);

impl Constant {
    #[inline(always)]
    fn contains(self, column: usize) -> bool {
        self.0.unbounded_shr(column as u32) & 1 == 1
    }

    #[inline(always)]
    fn insert(&mut self, column: usize) {
        self.0 |= 1_u128.unbounded_shl(column as u32);
    }
}

/// One column's ranks at a node.
#[derive(Debug, Default)]
pub(super) struct Candidate {
    pub column: usize,
    pub scan: Scan,
    /// The rank that missing values were given, below or above all others.
    pub missing: Option<u32>,
    /// The factor by which its gains are multiplied when columns are compared.
    discount: f64,
    /// The most that a cut which is yet to be tried can gain, discounted.
    ceiling: f64,
}

/// The best split so far.
#[derive(Debug, Clone, Copy)]
pub(super) struct Found {
    /// Its position among the candidates.
    pub candidate: usize,
    /// The highest rank that goes left.
    pub cut: u32,
    /// The fall in the sum of squares.
    pub gain: f64,
}

/// Room for the search, which one node after another reuses.
#[derive(Default)]
pub(super) struct Search<S> {
    sums: S,
    cuts: CutSearch,
    levels: LevelOrder,
    /// Two for each column that is drawn: the second is for its missing values on the left.
    pub candidates: Vec<Candidate>,
    /// The positions of those that have cuts left to try.
    unfinished: Vec<usize>,
    leader: Option<Found>,
    /// All columns, in order between two nodes, and the swaps that have shuffled them.
    columns: Vec<u32>,
    swaps: Vec<u32>,
}

impl<S: Sums> Search<S> {
    #[simd]
    pub fn best_split<V: Simd>(
        &mut self,
        simd: V,
        planter: &Planter,
        node: (Cases, &Summary),
        constant: &mut Constant,
        random: &mut Random,
    ) -> Result<Option<Found>> {
        let ((cases, summary), Planter { shape, ranks, job, .. }) = (node, planter);
        let check = || if cases.len() >= WATCHED_CASES { job.check() } else { Ok(()) };
        let (all, whole) = (ranks.columns.len(), self.sums.enter(simd, cases, summary));
        let trend = |column: usize| shape.monotone.map_or(Trend::Free, |trends| trends[column]);
        let mut contest = Contest::new(whole);
        let (mut wanted, mut position) = (shape.columns_per_node, 0);
        self.columns.extend(self.columns.len() as u32..all as u32);
        while self.swaps.len() < wanted.min(all) && contest.bar < whole.risk {
            // All ranks are fetched first, so that the loads overlap.
            while self.swaps.len() < wanted.min(all) {
                check()?;
                let Candidate { column, scan, .. } = self.draw(random);
                if !constant.contains(*column) {
                    scan.gather(ranks.reader(*column, cases.len()), cases);
                }
            }
            while position < 2 * self.swaps.len() && contest.bar < whole.risk {
                check()?;
                let Candidate { column, scan, .. } = &mut self.candidates[position];
                if position % 2 == 1 {
                    scan.gather(ranks.reader(*column, cases.len()), cases);
                }
                if constant.contains(*column) || !scan.varies(simd) {
                    constant.insert(*column);
                    position += 2;
                    continue;
                }
                (contest.trend, contest.discount) = (trend(*column), 1.0);
                let levels = ranks.columns[*column].levels.unwrap_or(0);
                let has_twin = self.survey(simd, position, levels > 2, &mut contest);
                self.note_winner(position, &mut contest);
                wanted += usize::from(
                    std::mem::take(&mut contest.is_mostly_chance) & (levels > MANY_LEVELS),
                );
                position = if has_twin { position + 1 } else { (position | 1) + 1 };
            }
            // The likeliest goes first, so that it rules out most of the others.
            let ceiling = |position: &usize| self.candidates[*position].ceiling;
            self.unfinished.sort_by(|a, b| ceiling(a).total_cmp(&ceiling(b)));
            while let Some(position) = self.unfinished.pop() {
                let candidate = &mut self.candidates[position];
                if candidate.ceiling > contest.bar {
                    job.check()?;
                    (contest.trend, contest.discount) =
                        (trend(candidate.column), candidate.discount);
                    self.cuts.refine(simd, &mut self.sums, &mut candidate.scan, &mut contest);
                    self.note_winner(position, &mut contest);
                }
            }
            if self.leader.is_none() && self.swaps.len() == wanted {
                if ranks.has_coarse_column {
                    contest.bar = whole.risk * CLEAR_GAIN as f64 / cases.len() as f64;
                }
                wanted += 1;
            }
        }
        while let Some(swap) = self.swaps.pop() {
            self.columns.swap(self.swaps.len(), swap as usize);
        }
        let unscaled =
            |found: Found| Found { gain: found.gain / whole.scale / whole.scale, ..found };
        Ok(self.leader.take().map(unscaled))
    }

    /// Draws one more column, and gives the first of its candidates.
    #[inline(always)]
    fn draw(&mut self, random: &mut Random) -> &mut Candidate {
        let drawn = self.swaps.len();
        let swap = random.random_range(drawn as u32..self.columns.len() as u32);
        self.columns.swap(drawn, swap as usize);
        self.swaps.push(swap);
        if self.candidates.len() == 2 * drawn {
            self.candidates.resize_with(2 * drawn + 2, Candidate::default);
        }
        let pair = &mut self.candidates[2 * drawn..][..2];
        pair.iter_mut().for_each(|candidate| candidate.column = self.columns[drawn] as usize);
        &mut pair[0]
    }

    #[inline(always)]
    fn note_winner(&mut self, candidate: usize, contest: &mut Contest) {
        if let Some((cut, gain)) = contest.winner.take() {
            self.leader = Some(Found { candidate, cut, gain });
        }
    }

    /// Tries a candidate's cheap cuts. Says whether it has missing values, which it sent right, and
    /// which are yet to be tried on the left (Twala, Jones and Hand 2008).
    #[inline(always)]
    fn survey<V: Simd>(
        &mut self,
        simd: V,
        position: usize,
        is_nominal: bool,
        contest: &mut Contest,
    ) -> bool {
        let (candidate, is_first) = (&mut self.candidates[position], position.is_multiple_of(2));
        let (scan, sums) = (&mut candidate.scan, &mut self.sums);
        candidate.missing = None;
        if is_nominal {
            if try_few_levels(simd, sums, scan, contest).is_some() {
                return false;
            }
            let Some(discount) = self.levels.rank(simd, sums, scan, contest) else { return false };
            contest.discount = discount;
        } else if scan.range[0] == 0 {
            candidate.missing = Some(scan.move_rank(simd, 0, is_first));
        }
        let ceiling = self.cuts.survey(simd, sums, scan, contest);
        if ceiling != CLOSED {
            (candidate.discount, candidate.ceiling) =
                (contest.discount, ceiling * contest.discount);
            self.unfinished.push(position);
        }
        is_first && candidate.missing.is_some()
    }
}

impl Candidate {
    /// A cut that parts the missing values alone must send them right, since no number is too low
    /// to go left.
    #[inline(always)]
    pub fn settle<V: Simd>(&mut self, simd: V, cut: u32) -> u32 {
        if self.missing != Some(cut) {
            return cut;
        }
        let top = self.scan.move_rank(simd, cut, true);
        self.missing = Some(top);
        top - 1
    }
}
