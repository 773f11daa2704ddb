//! Bounds the gains of a column's cuts from the tallies of stretches of it.

use std::array::from_fn;
use std::cell::Cell;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x4, f64x8, mask64x8};
use smallvec::SmallVec;

use crate::criterion::{Bounds, Edges, ROWS, STRETCHES, Scorer, larger, unpack};
use crate::data::bitmask::{bits, ones};
use crate::runtime::make_room;
use crate::search::{Limits, SLACK};

const NO_GAIN: f64 = f64::NEG_INFINITY;

/// Consecutive stretches of a column.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    /// The number by which the first tally is known. A stretch is known by that of its first.
    pub first: usize,
    /// The tally of the rows below it, if there are any.
    pub before: Option<&'a [f64]>,
    /// End to end.
    pub tallies: &'a [f64],
    /// The tallies in each stretch.
    pub size: usize,
    /// Per stretch, its value if it holds only one. It is empty if none is known to.
    pub sole_values: &'a [Option<f64>],
}

/// The stretches of a column in or beside which the best cut may lie, ascending.
#[derive(Default)]
pub(super) struct Shortlist {
    /// Each with its ceiling.
    stretches: SmallVec<(usize, f64), 8>,
    /// The tally of the rows below each, end to end.
    befores: Vec<f64>,
}

impl Shortlist {
    /// The stretches that reach a higher `floor`, each with the tally of the rows below it.
    #[inline(always)]
    pub fn reaching(&self, floor: f64) -> impl Iterator<Item = (usize, &[f64])> + Clone {
        let width = (self.befores.len() / self.stretches.len().max(1)).max(1);
        let all = self.stretches.iter().zip(self.befores.chunks_exact(width));
        all.filter(move |((_, ceiling), _)| *ceiling >= floor)
            .map(|(&(stretch, _), before)| (stretch, before))
    }
}

thread_local! {
    static LANES: Cell<Vec<Edges>> = Cell::default();
}

/// A walk up a column. A stretch's ceiling is for the cuts before and after its rows and, if they
/// may differ in value, for those among them.
pub(super) struct BoundScan<'a, S: Scorer> {
    scorer: &'a S,
    total: &'a [f64],
    min_rows: f64,
    slack: f64,
    /// Only cuts that keep to these count.
    pub limits: Option<Limits>,
    /// A stretch is listed if its ceiling reaches this, and comes within `tolerance` of the floor.
    pub bar: f64,
    pub tolerance: f64,
    /// The rows below the last cut that was judged, and its gain.
    last: (f64, f64),
    pub bounds: Bounds,
    pub list: Shortlist,
}

impl<'a, S: Scorer> BoundScan<'a, S> {
    /// A walk that lists nothing. `magnitude` is that of the sums from which the tallies come.
    #[inline(always)]
    pub fn new(scorer: &'a S, total: &'a [f64], min_rows: usize, magnitude: f64) -> Self {
        BoundScan {
            scorer,
            total,
            min_rows: min_rows as f64,
            slack: SLACK * magnitude,
            limits: None,
            bar: f64::INFINITY,
            tolerance: 0.0,
            last: (0.0, NO_GAIN),
            bounds: Bounds::below(NO_GAIN),
            list: Shortlist::default(),
        }
    }

    pub fn pass(&mut self, run: Run) {
        let (mut lanes, width) = (LANES.take(), self.scorer.width());
        lanes.resize(width, Edges::default());
        for (lane, edges) in lanes.iter_mut().enumerate() {
            edges[STRETCHES] = run.before.map_or(0.0, |before| before[lane]);
        }
        dispatch!(Level::new(), simd => self.pass_by(simd, run, &mut lanes));
        LANES.set(lanes);
    }

    #[inline(always)]
    fn pass_by<V: Simd>(&mut self, simd: V, run: Run, lanes: &mut [Edges]) {
        let (width, mut tallies, mut done) = (self.scorer.width(), run.tallies, 0);
        while !tallies.is_empty() {
            let batch;
            (batch, tallies) = tallies.split_at(tallies.len().min(STRETCHES * run.size * width));
            advance(simd, &mut lanes[..width], batch, run.size);
            let differ = from_fn(|at| run.sole_values.get(done + at).is_none_or(Option::is_none));
            self.judge(simd, &lanes[..width], differ, |at| run.first + (done + at) * run.size);
            done += STRETCHES;
        }
    }

    #[inline(always)]
    fn judge<V: Simd>(
        &mut self,
        simd: V,
        lanes: &[Edges],
        differ: [bool; STRETCHES],
        number: impl Fn(usize) -> usize,
    ) {
        let (rows, none) = (&lanes[ROWS], f64x8::splat(simd, NO_GAIN));
        if rows[0] == rows[STRETCHES] {
            return;
        }
        let all = self.scorer.prospects(lanes, differ, self.total);
        let (starts, ends) =
            (f64x8::from_slice(simd, &rows[..STRETCHES]), f64x8::from_slice(simd, &rows[1..]));
        let (first_cut, last_cut) = (self.min_rows, self.total[ROWS] - self.min_rows);
        let [forbidden, disallowed] =
            self.limits.map_or([0; 2], |limits| self.vetoes(limits, lanes, differ));
        let counts = starts.simd_lt(ends) & !mask64x8::from_bitmask(simd, forbidden);
        let reaches = counts & ends.simd_ge(first_cut);
        let gains =
            (reaches & ends.simd_le(last_cut)).select(f64x8::load_array(simd, all.gains), none);
        let differ = mask64x8::from_bitmask(simd, bits(differ.into_iter(), |differs| differs));
        // NaN would rule a stretch out, and so becomes a ceiling that rules out nothing.
        let inside = f64x8::load_array(simd, all.ceilings);
        let inside = inside.simd_lt(f64::MAX).select(inside, f64x8::splat(simd, f64::MAX));
        let ceilings =
            (reaches & differ & starts.simd_le(last_cut)).select(inside, none).max(gains);
        let best = mask64x8::from_bitmask(simd, disallowed).select(none, gains).reduce_max();
        self.bounds.floor = larger(self.bounds.floor, best - self.slack);
        self.bounds.ceiling = larger(self.bounds.ceiling, ceilings.reduce_max() + self.slack);

        let bar = larger(self.bar, self.bounds.floor - self.tolerance) - self.slack;
        let follows = self.last.0 == rows[0] && self.last.1 >= bar;
        if follows || ceilings.simd_ge(bar).any_true() {
            for at in ones(counts.to_bitmask()) {
                let (passed, gain) = std::mem::replace(&mut self.last, (rows[at + 1], gains[at]));
                let ceiling = larger(ceilings[at], if passed == rows[at] { gain } else { NO_GAIN });
                if ceiling >= bar && make_room(&mut self.list.befores, lanes.len().max(64)) {
                    self.list.befores.extend(lanes.iter().map(|edges| edges[at]));
                    self.list.stretches.push((number(at), ceiling + self.slack));
                }
            }
        }
    }

    /// The bits of the stretches in which the limits allow no cut, and of those after which they
    /// allow none.
    fn vetoes(&self, limits: Limits, lanes: &[Edges], differ: [bool; STRETCHES]) -> [u64; 2] {
        let (scorer, total, mut vetoes) = (self.scorer, self.total, [0; 2]);
        for at in (0..STRETCHES).filter(|&at| lanes[ROWS][at] < lanes[ROWS][at + 1]) {
            let [before, own, both] = unpack(scorer, lanes, at);
            let is_forbidden =
                differ[at] && limits.forbid_all(scorer, [before.as_ref(), own.as_ref(), total]);
            vetoes[0] |= u64::from(is_forbidden) << at;
            vetoes[1] |= u64::from(!limits.allow(scorer, both.as_ref(), total)) << at;
        }
        vetoes
    }
}

/// Moves the edges on to a `batch` of stretches of `size` tallies. Empty ones fill it.
#[inline(always)]
fn advance<V: Simd>(simd: V, lanes: &mut [Edges], batch: &[f64], size: usize) {
    let width = lanes.len();
    lanes.iter_mut().for_each(|edges| edges[0] = edges[STRETCHES]);
    if width < 4 {
        for (lane, edges) in lanes.iter_mut().enumerate() {
            let mut terms = batch[lane..].iter().step_by(width);
            (0..STRETCHES)
                .for_each(|at| edges[at + 1] = edges[at] + terms.by_ref().take(size).sum::<f64>());
        }
        return;
    }
    // Four lanes at a time, of which the last four may overlap the others.
    for first in (0..width.div_ceil(4)).map(|four| (4 * four).min(width - 4)) {
        let lanes: &mut [Edges; 4] = lanes[first..].first_chunk_mut().expect("there are four");
        let (mut passed, mut next) = (f64x4::from_fn(simd, |lane| lanes[lane][0]), first);
        for at in 0..STRETCHES {
            let (mut sum, end) =
                (f64x4::splat(simd, 0.0), batch.len().min((at + 1) * size * width));
            while next < end {
                sum += f64x4::from_slice(simd, &batch[next..next + 4]);
                next += width;
            }
            passed += sum;
            (0..4).for_each(|lane| lanes[lane][at + 1] = passed[lane]);
        }
    }
}
