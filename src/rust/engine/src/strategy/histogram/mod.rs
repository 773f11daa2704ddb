//! A tally for every bin of every column, over one node's rows.

mod bounds;
mod cache;
mod refine;
mod view;

use std::array::from_fn;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
pub(crate) use cache::{HistogramCache, Known};
use multiversion::multiversion;
pub(super) use view::HistogramView;

use crate::criterion::{Agreement, ROWS, Scorer, accumulate};
use crate::data::{Bins, Chunk, GROUP, PANEL, Panel, Row, RowSet, bin_of};
use crate::runtime::{Job, Result, try_capacity, try_zeros};
use crate::tree::Side;

/// Rows are gathered in tiles, whose scattered reads overlap, and then added from cache.
const TILE_ROWS: usize = 1 << 11;
/// The tallies of this many columns fit in the fastest cache.
const PASS_COLUMNS: usize = 4;
/// More rows than this are halved for two threads, provided that they dwarf a second histogram.
const CHUNK_ROWS: usize = 12_000;
/// With more rows than this, each panel of columns is worth a thread.
const PARALLEL_ROWS: usize = 1 << 9;

/// Four lanes, aligned so that no four-lane tally straddles two cache lines.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
struct Aligned([f64; 4]);

pub(crate) struct Histogram<S: Scorer> {
    pub(super) scorer: S,
    /// Whether that is the scorer of all the rows, which cached histograms have.
    pub(super) has_root_scorer: bool,
    lanes: Vec<Aligned>,
    /// The bins of the first column, whose tallies add up to `total`.
    first_bins: usize,
    pub(super) total: S::Tally,
    /// The magnitude of the sums that the tallies come from, by subtraction or not.
    magnitude: f64,
}

/// What stays the same while some rows are tallied.
struct Tallier<'a, S, F> {
    bins: &'a Bins<'a>,
    scorer: &'a S,
    case: F,
    /// 1 to add the rows, and −1 to take them away.
    sign: f64,
    job: &'a Job,
}

impl<S: Scorer> Histogram<S> {
    pub(super) fn of_rows(
        bins: &Bins,
        scorer: S,
        rows: &RowSet,
        case: impl Fn(Row) -> S::Case + Copy + Sync,
        job: &Job,
    ) -> Result<Self> {
        let lanes = try_zeros(bins.count().saturating_mul(scorer.width()).div_ceil(4))?;
        let mut histogram = Self::of_lanes(scorer, lanes, bins.starts.get(1).copied().unwrap_or(0));
        histogram.add_rows(bins, rows, case, job)?;
        Ok(histogram)
    }

    fn of_lanes(scorer: S, lanes: Vec<Aligned>, first_bins: usize) -> Self {
        let total = scorer.empty();
        Histogram { scorer, has_root_scorer: false, lanes, first_bins, total, magnitude: 0.0 }
    }

    /// `Arc::make_mut`, or an error.
    pub(super) fn make_mut(shared: &mut Arc<Self>) -> Result<&mut Self> {
        if Arc::get_mut(shared).is_none() {
            let mut lanes = try_capacity(shared.lanes.len())?;
            lanes.extend_from_slice(&shared.lanes);
            let (scorer, total) = (shared.scorer.clone(), shared.total.clone());
            *shared = Arc::new(Histogram { scorer, lanes, total, ..**shared });
        }
        Ok(Arc::get_mut(shared).expect("nothing else holds it"))
    }

    fn update_total(&mut self) {
        self.total = self.scorer.empty();
        let tallies = cast_slice(&self.lanes).chunks_exact(self.scorer.width());
        tallies.take(self.first_bins).for_each(|tally| accumulate(self.total.as_mut(), tally));
        self.magnitude = self.magnitude.max(self.scorer.magnitude(self.total.as_ref()));
    }

    fn add_rows(
        &mut self,
        bins: &Bins,
        rows: &RowSet,
        case: impl Fn(Row) -> S::Case + Copy + Sync,
        job: &Job,
    ) -> Result<()> {
        self.change(rows, bins, case, 1.0, job)
    }

    pub(super) fn remove_rows(
        &mut self,
        bins: &Bins,
        rows: &RowSet,
        case: impl Fn(Row) -> S::Case + Copy + Sync,
        job: &Job,
    ) -> Result<()> {
        self.change(rows, bins, case, -1.0, job)
    }

    fn change(
        &mut self,
        rows: &RowSet,
        bins: &Bins,
        case: impl Fn(Row) -> S::Case + Copy + Sync,
        sign: f64,
        job: &Job,
    ) -> Result<()> {
        if !rows.is_empty() {
            let tallier = Tallier { bins, scorer: &self.scorer, case, sign, job };
            job.phase("histograms", || tallier.add_chunk(rows.as_chunk(), &mut self.lanes))?;
            self.update_total();
        }
        Ok(())
    }

    /// The histogram of a split's votes, if every row weighs 1: the rows of `part` went to `side`,
    /// and the rest to the other side.
    pub(super) fn votes(&self, side: Side, part: &Self) -> Result<Histogram<Agreement>> {
        let [all, part] = [self, part].map(|histogram| {
            cast_slice::<_, f64>(&histogram.lanes).chunks_exact(self.scorer.width())
        });
        let mut lanes = try_capacity(all.len())?;
        lanes.extend(all.zip(part).map(|(all, part)| {
            let (part, rest) = (part[ROWS], all[ROWS] - part[ROWS]);
            Aligned(Agreement::of_rows(if side == Side::Left {
                [part, rest]
            } else {
                [rest, part]
            }))
        }));
        let mut votes = Histogram::of_lanes(Agreement, lanes, self.first_bins);
        votes.update_total();
        Ok(votes)
    }

    /// Takes away the histogram of some of the rows.
    pub(super) fn subtract(&mut self, part: &Histogram<S>) {
        add_scaled(cast_slice_mut(&mut self.lanes), cast_slice(&part.lanes), -1.0);
        add_scaled(self.total.as_mut(), part.total.as_ref(), -1.0);
        self.magnitude = self.magnitude.max(part.magnitude);
    }

    /// Whether rounding in the tallies is too small to upset a tie of this width. It is not once
    /// the node's sums are dwarfed by those that they were subtracted from.
    pub(super) fn is_accurate_to(&self, tolerance: f64) -> bool {
        8.0 * f64::EPSILON * self.magnitude <= tolerance
    }

    /// The tallies of a column's bins, end to end, and that of its missing values.
    #[inline(always)]
    fn tallies(&self, bins: &Bins, column: usize) -> (&[f64], &[f64]) {
        let width = self.scorer.width();
        let [start, end] = [column, column + 1].map(|at| bins.starts[at] * width);
        cast_slice(&self.lanes)[start..end].split_at(end - start - width)
    }
}

impl<S: Scorer, F: Fn(Row) -> S::Case + Copy + Sync> Tallier<'_, S, F> {
    fn add_chunk(&self, chunk: Chunk, lanes: &mut [Aligned]) -> Result<()> {
        let Tallier { bins, scorer, job, .. } = *self;
        if let Some([first, second]) =
            chunk.halves(CHUNK_ROWS.max(lanes.len() * 48 / bins.columns.len().max(1)))
        {
            let apart = || -> Result<Vec<Aligned>> {
                let mut more = try_zeros(bins.count().saturating_mul(scorer.width()).div_ceil(4))?;
                self.add_chunk(second, &mut more).map(|()| more)
            };
            let (done, more) = job.join(|| self.add_chunk(first, lanes), apart);
            add_scaled(cast_slice_mut(lanes), cast_slice(&more?), 1.0);
            return done;
        }
        let (rows, mut rest) = (chunk.to_vec(), cast_slice_mut::<_, f64>(lanes));
        let panels = (0..).step_by(PANEL).zip(&bins.panels).map(|(first, panel)| {
            let starts = &bins.starts[first..bins.starts.len().min(first + PANEL + 1)];
            let length = (starts[starts.len() - 1] - starts[0]) * scorer.width();
            (panel, starts, rest.split_off_mut(..length).expect("each bin has a tally"))
        });
        let is_large = bins.panels.len() > 1 && rows.len() > PARALLEL_ROWS;
        let add = |(panel, starts, tallies)| self.add_panel(&rows, panel, starts, tallies);
        job.map_if(is_large, panels, add).map(drop)
    }

    /// `starts` are those of the panel's columns, and its end.
    fn add_panel(
        &self,
        rows: &[Row],
        panel: &Panel,
        starts: &[usize],
        tallies: &mut [f64],
    ) -> Result<()> {
        let columns = starts.len() - 1;
        let (mut cases, mut row_bins) = (Vec::new(), Vec::new());
        for tile in rows.chunks(TILE_ROWS) {
            self.job.check()?;
            cases.clear();
            cases.extend(tile.iter().copied().map(self.case));
            gather_bins(panel, tile, &mut row_bins);
            for first in (0..columns).step_by(PASS_COLUMNS) {
                let row_bins = &row_bins[first / GROUP * tile.len()..];
                // A loop over a fixed number of columns is twice as fast.
                let add = match columns - first {
                    1 => add_tile::<1, S>,
                    2 => add_tile::<2, S>,
                    3 => add_tile::<3, S>,
                    _ => add_tile::<PASS_COLUMNS, S>,
                };
                let own = from_fn(|i| starts.get(first + i).map_or(0, |start| start - starts[0]));
                add(self.scorer, &cases, row_bins, first, own, self.sign, tallies);
            }
        }
        self.scorer.complete(tallies);
        Ok(())
    }
}

/// Lists for each group of a panel, end to end, the bins of `rows`.
#[multiversion(targets("x86_64+avx2"))]
fn gather_bins(panel: &Panel, rows: &[Row], bins: &mut Vec<[u8; GROUP]>) {
    /// The reads of this many rows overlap, and their codes are then packed from the fastest cache.
    const BATCH: usize = 64;
    let mut batch = [[[0; GROUP]; BATCH]; PANEL / GROUP];
    bins.resize(rows.len() * panel.groups, [0; GROUP]);
    for (first, some) in (0..).step_by(BATCH).zip(rows.chunks(BATCH)) {
        match panel.groups {
            1 => panel.gather::<1, BATCH>(some, &mut batch),
            2 => panel.gather::<2, BATCH>(some, &mut batch),
            3 => panel.gather::<3, BATCH>(some, &mut batch),
            _ => panel.gather::<4, BATCH>(some, &mut batch),
        }
        for (bins, codes) in bins.chunks_exact_mut(rows.len()).zip(&batch) {
            let pairs = bins[first..].as_flattened_mut().iter_mut().zip(codes.as_flattened());
            pairs.for_each(|(bin, &code)| *bin = bin_of(code) as u8);
        }
    }
}

/// Adds cases to the `N` columns from `first` on. With AVX, one instruction adds a whole tally.
/// The lanes' sums are the same either way.
#[multiversion(targets("x86_64+avx2"))]
fn add_tile<const N: usize, S: Scorer>(
    scorer: &S,
    cases: &[S::Case],
    bins: &[[u8; GROUP]],
    first: usize,
    starts: [usize; PASS_COLUMNS],
    sign: f64,
    tallies: &mut [f64],
) {
    let first = first & PASS_COLUMNS;
    for (&case, bins) in cases.iter().zip(bins) {
        let at: [usize; N] = from_fn(|i| starts[i] + usize::from(bins[first + i]));
        scorer.add_to_each(tallies, at.into_iter(), case, sign);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn add_scaled(sums: &mut [f64], terms: &[f64], factor: f64) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}
