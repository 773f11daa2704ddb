//! Searches one column exactly, starting from its histogram.
//!
//! A cut at the edge of a stretch of the column has a known gain, which is a floor for the
//! column's best. The stretch's tally also gives a ceiling for all cuts inside it. Stretches whose
//! ceiling reaches the floor are looked into: first *groups* of bins, then bins, then the *cells*
//! into which a bin's rows are tallied afresh. Only the rows of the cells that remain are sorted.

use std::ops::Range;

use multiversion::multiversion;

use super::bounds::{BoundScan, Shortlist};
use crate::criterion::{Bounds, ROWS, Scorer, accumulate};
use crate::data::{Bins, ByteSet, ColumnBins, PLACES, Row, RowSet, sorted};
use crate::runtime::{Job, Result, try_zeros};
use crate::search::{BestSplit, Gap, Sweep};

/// The first look at a column merges its bins into at most this many groups.
const GROUPS: usize = 16;
/// An opened bin gets about one cell per this many rows, or per lane if there are more.
const CELL_ROWS: usize = 6;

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

/// The cell of each of some rows, all of which lie in opened bins.
fn cells_of(column: &ColumnBins, rows: &[Row], divisions: &[Division; 256]) -> Vec<u16> {
    let places = &column.places[..];
    let bins = &column.blocks.as_flattened()[..places.len()];
    Vec::from_iter(rows.iter().map(|&row| {
        let Division { first_cell, shift } = divisions[usize::from(bins[row as usize])];
        first_cell + (u16::from(places[row as usize]) >> shift)
    }))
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

/// A stretch that is as fine as tallies get.
#[derive(Clone, Copy)]
enum Finest {
    /// A bin that holds one value.
    Sole {
        bin: usize,
        value: f64,
    },
    Cell {
        bin: usize,
        cell: usize,
    },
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

    /// Gives `visit` each group's first bin, its tally, and whether its values may differ.
    #[inline(always)]
    fn for_each_group(&self, mut visit: impl FnMut(usize, &[f64], bool)) {
        let (size, width) = (self.group_size(), self.width());
        if size == 1 {
            let bins = self.bins().enumerate();
            return bins.for_each(|(bin, (sole, tally))| visit(bin, tally, sole.is_none()));
        }
        for (group, tallies) in self.tallies.chunks(size * width).enumerate() {
            let mut sum = self.scorer.empty();
            tallies.chunks_exact(width).for_each(|tally| accumulate(sum.as_mut(), tally));
            visit(group * size, sum.as_ref(), true);
        }
    }

    /// Bounds the gain of the cuts from a look at the groups.
    pub fn bounds(&self, present: &[f64], min_rows: usize) -> Bounds {
        let mut scan = BoundScan::new(self.scorer, present, min_rows, self.magnitude);
        self.for_each_group(|_, tally, differ| _ = scan.pass(tally, differ));
        scan.bounds
    }

    /// Lets `walk` list stretches, and raises the floor of `best_split` by what it sees of them.
    #[inline(always)]
    fn shortlist<Stretch: Copy>(
        &self,
        best_split: &mut BestSplit<S>,
        walk: impl FnOnce(&mut Shortlist<S, Stretch>, &mut BoundScan<S>),
    ) -> Shortlist<S, Stretch> {
        let mut scan = BoundScan::new(
            best_split.scorer,
            best_split.total,
            best_split.min_rows(),
            self.magnitude,
        );
        scan.limits = best_split.limits;
        let mut list = Shortlist::new(best_split);
        walk(&mut list, &mut scan);
        best_split.require(scan.bounds.floor);
        list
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
        let finest = self.shortlist(best_split, |list, scan| {
            for (bin, before) in bins.reaching(floor) {
                scan.jump(before);
                if let Some(value) = self.bins.sole_values[bin] {
                    let tally = self.tally(self.tallies, bin);
                    list.consider(scan, Finest::Sole { bin, value }, tally, false);
                    continue;
                }
                for cell in cells.divisions[bin].cells() {
                    list.consider(
                        scan,
                        Finest::Cell { bin, cell },
                        self.tally(&cells.tallies, cell),
                        true,
                    );
                }
            }
        });
        Ok(self.sweep_rows(best_split, &finest, &cells))
    }

    fn likely_bins(&self, best_split: &mut BestSplit<S>) -> Shortlist<S, usize> {
        let groups = self.shortlist(best_split, |list, scan| {
            self.for_each_group(|first, tally, differ| list.consider(scan, first, tally, differ));
        });
        let (size, floor) = (self.group_size(), best_split.floor());
        if size == 1 {
            return groups;
        }
        self.shortlist(best_split, |list, scan| {
            for (first, before) in groups.reaching(floor) {
                scan.jump(before);
                for (bin, sole) in (first..).zip(&self.bins.sole_values[first..]).take(size) {
                    list.consider(scan, bin, self.tally(self.tallies, bin), sole.is_none());
                }
            }
        })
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
        let rows = opened.select(self.rows, &self.bins.blocks);
        let tallies = rows.try_sum(self.job, |chunk| {
            // Scattered reads overlap only in a loop that does nothing else.
            let rows = chunk.to_vec();
            let cases = Vec::from_iter(rows.iter().copied().map(&self.case));
            let mut tallies = try_zeros(cells * width)?;
            add_to_cells(
                self.scorer,
                &cells_of(self.bins, &rows, &divisions),
                &cases,
                &mut tallies,
            );
            self.scorer.complete(&mut tallies);
            Ok(tallies)
        })?;
        Ok(Cells { divisions, rows, tallies })
    }

    /// Sorts the rows of the cells that remain, and offers the cuts among and beside them.
    fn sweep_rows(
        &self,
        best_split: &mut BestSplit<S>,
        finest: &Shortlist<S, Finest>,
        cells: &Cells,
    ) -> Option<Gap<f64>> {
        let floor = best_split.floor();
        let mut remains = vec![false; cells.tallies.len() / self.width()];
        let mut their_bins = None;
        for (stretch, _) in finest.reaching(floor) {
            if let Finest::Cell { bin, cell } = stretch {
                remains[cell] = true;
                their_bins.get_or_insert_with(ByteSet::default).insert(bin as u8);
            }
        }
        let mut rows = their_bins
            .map_or_else(Vec::new, |bins| bins.select(&cells.rows, &self.bins.blocks).to_vec());
        let mut kept = 0;
        for (position, cell) in cells_of(self.bins, &rows, &cells.divisions).into_iter().enumerate()
        {
            rows[kept] = rows[position];
            kept += usize::from(remains[usize::from(cell)]);
        }
        rows.truncate(kept);
        let source = self.all.data.columns()[self.column].values;
        let values = Vec::from_iter(rows.iter().map(|&row| source.get(row)));
        let mut ascending = sorted(&values).into_iter().map(|entry| entry.position as usize);

        let mut sweep = Sweep::new(best_split);
        for (stretch, before) in finest.reaching(floor) {
            sweep.jump(before);
            match stretch {
                Finest::Sole { bin, value } => sweep.run(value, self.tally(self.tallies, bin)),
                Finest::Cell { cell, .. } => {
                    let held = self.tally(&cells.tallies, cell)[ROWS] as usize;
                    for i in ascending.by_ref().take(held) {
                        sweep.row(values[i], (self.case)(rows[i]));
                    }
                }
            }
        }
        sweep.gap
    }
}
