//! Searches one column exactly, starting from its histogram.
//!
//! A cut at the edge of a stretch of the column has a known gain, which is a floor for the
//! column's best. The stretch's tally also gives a ceiling for all cuts inside it. Stretches whose
//! ceiling reaches the floor are looked into: first *groups* of bins, then bins, then the *cells*
//! into which a bin's rows are tallied afresh. Only the rows of the cells that remain are sorted.

use std::ops::Range;

use multiversion::multiversion;

use super::bounds::{BoundScan, Run, Shortlist};
use crate::criterion::{Bounds, ROWS, Scorer};
use crate::data::{Bins, ByteSet, ColumnBins, PLACES, Row, RowSet, bin_of, sorted};
use crate::runtime::{Job, Result, try_zeros};
use crate::search::{BestSplit, Gap, Sweep};

/// The first look at a column merges its bins into at most this many groups.
const GROUPS: usize = 16;
/// An opened bin gets about one cell per this many rows, or per lane if there are more.
const CELL_ROWS: usize = 4;

/// All opened bins together get at most about this many lanes, which then stay in cache.
const MOST_LANES: usize = 1 << 14;

/// How an opened bin is divided.
#[derive(Debug, Clone, Copy, Default)]
struct Division {
    first_cell: u16,
    /// The bits of a code's place in its bin that one cell does not tell apart.
    shift: u8,
}

impl Division {
    fn cells(self) -> Range<usize> {
        let first = usize::from(self.first_cell);
        first..first + (PLACES >> self.shift)
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn add_to_cells<S: Scorer>(scorer: &S, cells: &[u16], cases: &[S::Case], tallies: &mut [f64]) {
    for (&cell, &case) in cells.iter().zip(cases) {
        scorer.add_to_each(tallies, std::iter::once(usize::from(cell)), case, 1.0);
    }
}

/// The rows of the opened bins, tallied by cell.
struct Cells {
    /// Per bin.
    divisions: [Division; 256],
    rows: RowSet,
    /// End to end.
    tallies: Vec<f64>,
}

/// One column of a node.
pub(super) struct BinnedColumn<'a, S: Scorer, F> {
    pub rows: &'a RowSet,
    pub scorer: &'a S,
    pub case: F,
    pub all: &'a Bins<'a>,
    pub column: usize,
    pub bins: &'a ColumnBins,
    /// The bins' tallies, end to end.
    pub tallies: &'a [f64],
    pub magnitude: f64,
    pub job: &'a Job,
}

impl<S: Scorer, F: Fn(Row) -> S::Case + Sync> BinnedColumn<'_, S, F> {
    /// Each bin's sole value and tally.
    #[inline(always)]
    pub fn bins(&self) -> impl Iterator<Item = (Option<f64>, &[f64])> {
        self.bins.sole_values.iter().copied().zip(self.tallies.chunks_exact(self.width()))
    }

    #[inline(always)]
    fn width(&self) -> usize {
        self.scorer.width()
    }

    #[inline(always)]
    fn tally<'t>(&self, tallies: &'t [f64], position: usize) -> &'t [f64] {
        &tallies[position * self.width()..][..self.width()]
    }

    /// The number of bins in a group. Few bins are not worth merging.
    #[inline(always)]
    fn group_size(&self) -> usize {
        let bins = self.bins.sole_values.len();
        if bins <= 2 * GROUPS { 1 } else { bins.div_ceil(GROUPS) }
    }

    /// Some consecutive bins, each a stretch.
    #[inline(always)]
    fn run_of_bins<'r>(&'r self, bins: Range<usize>, before: Option<&'r [f64]>) -> Run<'r> {
        let tallies = &self.tallies[bins.start * self.width()..bins.end * self.width()];
        Run {
            first: bins.start,
            before,
            tallies,
            size: 1,
            sole_values: &self.bins.sole_values[bins],
        }
    }

    #[inline(always)]
    fn groups(&self) -> Run<'_> {
        let (all, size) =
            (self.run_of_bins(0..self.bins.sole_values.len(), None), self.group_size());
        if size == 1 { all } else { Run { size, sole_values: &[], ..all } }
    }

    /// Bounds the gain of the cuts from a look at the groups.
    pub fn bounds(&self, present: &[f64], min_rows: usize) -> Bounds {
        let mut scan = BoundScan::new(self.scorer, present, min_rows, self.magnitude);
        scan.pass(self.groups());
        scan.bounds
    }

    /// Lists the stretches that could win `best_split`, and raises its floor by what it sees of them.
    #[inline(always)]
    fn shortlist<'r>(
        &self,
        best_split: &mut BestSplit<S>,
        runs: impl Iterator<Item = Run<'r>>,
    ) -> Shortlist {
        let mut scan = BoundScan::new(
            best_split.scorer,
            best_split.total,
            best_split.min_rows(),
            self.magnitude,
        );
        (scan.limits, scan.bar, scan.tolerance) =
            (best_split.limits, best_split.floor(), best_split.tolerance);
        runs.for_each(|run| scan.pass(run));
        best_split.require(scan.bounds.floor);
        scan.list
    }

    /// Offers `best_split` every cut that might reach its floor.
    pub fn sweep(&self, best_split: &mut BestSplit<S>) -> Result<Option<Gap<f64>>> {
        let bins = self.likely_bins(best_split);
        let floor = best_split.floor();
        if bins.reaching(floor).all(|(bin, _)| self.bins.sole_values[bin].is_some()) {
            let mut sweep = Sweep::new(best_split);
            for (bin, before) in bins.reaching(floor) {
                sweep.jump(before);
                self.bins.sole_values[bin]
                    .inspect(|&value| sweep.run(value, self.tally(self.tallies, bin)));
            }
            return Ok(sweep.gap);
        }
        let cells = self.open(bins.reaching(floor).map(|(bin, _)| bin))?;
        let runs = bins.reaching(floor).map(|(bin, before)| {
            let whole = Run { first: bin * PLACES, ..self.run_of_bins(bin..bin + 1, Some(before)) };
            if whole.sole_values[0].is_some() {
                return whole;
            }
            let own = cells.divisions[bin].cells();
            let tallies = &cells.tallies[own.start * self.width()..own.end * self.width()];
            Run { tallies, sole_values: &[], ..whole }
        });
        let finest = self.shortlist(best_split, runs);
        Ok(self.sweep_rows(best_split, &finest, &cells))
    }

    fn likely_bins(&self, best_split: &mut BestSplit<S>) -> Shortlist {
        let groups = self.shortlist(best_split, std::iter::once(self.groups()));
        let (size, count) = (self.group_size(), self.bins.sole_values.len());
        if size == 1 {
            return groups;
        }
        let mut likely = groups.reaching(best_split.floor()).peekable();
        let runs = std::iter::from_fn(|| {
            let (first, before) = likely.next()?;
            let mut end = first + size;
            while likely.next_if(|&(next, _)| next == end).is_some() {
                end += size;
            }
            Some(self.run_of_bins(first..end.min(count), Some(before)))
        });
        self.shortlist(best_split, runs)
    }

    /// Those of `rows`, some of the node's, that lie in these bins. Scattered rows are read by row,
    /// where one cache line serves every column.
    fn select(&self, bins: &ByteSet, rows: &RowSet) -> RowSet {
        if !self.rows.is_scattered() {
            return bins.select(rows, &self.bins.blocks);
        }
        let code = self.all.codes(self.column);
        rows.filter(|block| block.filter(|row| bins.contains(bin_of(code(row)) as u8)))
    }

    /// The cell of each of some rows, all of which lie in opened bins.
    fn cells_of(&self, rows: &[Row], divisions: &[Division; 256]) -> Vec<u16> {
        let cell = |[place, bin]: [u8; 2]| {
            let Division { first_cell, shift } = divisions[usize::from(bin)];
            first_cell + (u16::from(place) >> shift)
        };
        if self.rows.is_scattered() {
            let code = self.all.codes(self.column);
            return Vec::from_iter(rows.iter().map(|&row| cell(code(row).to_le_bytes())));
        }
        let places = &self.bins.places[..];
        let bins = &self.bins.blocks.as_flattened()[..places.len()];
        Vec::from_iter(rows.iter().map(|&row| cell([places[row as usize], bins[row as usize]])))
    }

    /// Tallies into cells the rows of those `bins` that hold several values.
    fn open(&self, bins: impl Iterator<Item = usize> + Clone) -> Result<Cells> {
        let (bins, width) =
            (bins.filter(|&bin| self.bins.sole_values[bin].is_none()), self.width());
        let most_cells = (MOST_LANES / width / bins.clone().count()).clamp(1, PLACES);
        let (mut divisions, mut cells, mut opened) =
            ([Division::default(); 256], 0, ByteSet::default());
        for bin in bins {
            let held = self.tally(self.tallies, bin)[ROWS] as usize;
            let wanted = (held / CELL_ROWS.max(width)).clamp(1, most_cells);
            let shift = (PLACES.ilog2() - wanted.ilog2()) as u8;
            divisions[bin] = Division { first_cell: cells as u16, shift };
            cells = divisions[bin].cells().end;
            opened.insert(bin as u8);
        }
        let rows = self.select(&opened, self.rows);
        let tallies = rows.try_sum(self.job, |chunk| {
            // Scattered reads overlap only in a loop that does nothing else.
            let rows = chunk.to_vec();
            let cases = Vec::from_iter(rows.iter().copied().map(&self.case));
            let mut tallies = try_zeros(cells * width)?;
            add_to_cells(self.scorer, &self.cells_of(&rows, &divisions), &cases, &mut tallies);
            self.scorer.complete(&mut tallies);
            Ok(tallies)
        })?;
        Ok(Cells { divisions, rows, tallies })
    }

    /// Sorts the rows of the cells that remain, and offers the cuts among and beside them. One of
    /// the `finest` stretches is known by its bin times [`PLACES`], plus its cell's position in that.
    fn sweep_rows(
        &self,
        best_split: &mut BestSplit<S>,
        finest: &Shortlist,
        cells: &Cells,
    ) -> Option<Gap<f64>> {
        let floor = best_split.floor();
        let mut remains = vec![false; cells.tallies.len() / self.width()];
        let mut their_bins = None;
        let finest = finest.reaching(floor).map(|(stretch, before)| {
            let bin = stretch / PLACES;
            (bin, cells.divisions[bin].cells().start + stretch % PLACES, before)
        });
        for (bin, cell, _) in finest.clone() {
            if self.bins.sole_values[bin].is_none() {
                remains[cell] = true;
                their_bins.get_or_insert_with(ByteSet::default).insert(bin as u8);
            }
        }
        let mut rows =
            their_bins.map_or_else(Vec::new, |bins| self.select(&bins, &cells.rows).to_vec());
        let mut kept = 0;
        for (position, cell) in self.cells_of(&rows, &cells.divisions).into_iter().enumerate() {
            rows[kept] = rows[position];
            kept += usize::from(remains[usize::from(cell)]);
        }
        rows.truncate(kept);
        let source = self.all.data.columns()[self.column].values;
        let values = Vec::from_iter(rows.iter().map(|&row| source.get(row)));
        let mut ascending = sorted(&values).into_iter().map(|entry| entry.position as usize);

        let mut sweep = Sweep::new(best_split);
        for (bin, cell, before) in finest {
            sweep.jump(before);
            if let Some(value) = self.bins.sole_values[bin] {
                sweep.run(value, self.tally(self.tallies, bin));
            } else {
                let held = self.tally(&cells.tallies, cell)[ROWS] as usize;
                ascending
                    .by_ref()
                    .take(held)
                    .for_each(|i| sweep.row(values[i], (self.case)(rows[i])));
            }
        }
        sweep.gap
    }
}
