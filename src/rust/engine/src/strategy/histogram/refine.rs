//! Searches one column exactly, starting from its histogram.
//!
//! A cut at the edge of a stretch of the column has a known gain, which is a floor for the
//! column's best. The stretch's tally also gives a ceiling for all cuts inside it. Stretches whose
//! ceiling reaches the floor are looked into: first *groups* of bins, then bins, then the *cells*
//! into which a bin's rows are tallied afresh. Only the rows of the cells that remain are sorted.

use std::ops::Range;

use super::bounds::{BoundScan, Shortlist};
use crate::criterion::{Bounds, ROWS, Scorer, accumulate};
use crate::data::bitmask::{select, within};
use crate::data::{Bins, ColumnBins, PLACES, Row, RowSet, bin_of, place_of, sorted};
use crate::runtime::make_room;
use crate::search::{BestSplit, Gap, Sweep};

/// The first look at a column merges its bins into at most this many groups.
const GROUPS: usize = 16;
/// An opened bin gets about one cell per this many rows, or per lane if there are more.
const CELL_ROWS: usize = 6;

/// The opened bins' rows are picked out by at most this many ranges of bins.
const MOST_RANGES: usize = 3;

/// How an opened bin is divided.
#[derive(Debug, Clone, Copy)]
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

/// The rows of the opened bins, tallied by cell.
struct Cells {
    /// Per bin.
    divisions: [Division; 256],
    /// Each row and its cell. The first cell takes in any rows of other bins.
    picked: Vec<(Row, u32)>,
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
    Cell(usize),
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
}

impl<S: Scorer, F: Fn(Row) -> S::Case> BinnedColumn<'_, S, F> {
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
        walk: impl FnOnce(&mut Shortlist<Stretch>, &mut BoundScan<S>),
    ) -> Shortlist<Stretch> {
        let mut scan = BoundScan::new(
            best_split.scorer,
            best_split.total,
            best_split.min_rows(),
            self.magnitude,
        );
        scan.limits = best_split.limits;
        let mut list = Shortlist::new(best_split.floor(), self.width(), GROUPS);
        walk(&mut list, &mut scan);
        best_split.require(scan.bounds.floor);
        list
    }

    /// Offers `best_split` every cut that might reach its floor.
    pub fn sweep(&self, best_split: &mut BestSplit<S>) -> Option<Gap<f64>> {
        let bins = self.likely_bins(best_split);
        let floor = best_split.floor();
        bins.reaching(floor).next()?;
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
                    list.consider(scan, Finest::Cell(cell), self.tally(&cells.tallies, cell), true);
                }
            }
        });
        self.sweep_rows(best_split, &finest, &cells)
    }

    fn likely_bins(&self, best_split: &mut BestSplit<S>) -> Shortlist<usize> {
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
    fn open(&self, bins: impl Iterator<Item = usize>) -> Option<Cells> {
        let (scorer, width) = (self.scorer, self.width());
        let unopened = Division { first_cell: 0, shift: PLACES.ilog2() as u8 };
        let (mut divisions, mut cells) = ([unopened; 256], 1);
        let mut ranges = Vec::<[u8; 2]>::new();
        for bin in bins.filter(|&bin| self.bins.sole_values[bin].is_none()) {
            let held = self.tally(self.tallies, bin)[ROWS] as usize;
            let wanted = (held / CELL_ROWS.max(width)).clamp(1, PLACES);
            let shift = (PLACES.ilog2() - wanted.ilog2()) as u8;
            divisions[bin] = Division { first_cell: cells as u16, shift };
            cells = divisions[bin].cells().end;
            match ranges.last_mut() {
                Some([_, last]) if usize::from(*last) + 1 == bin => *last += 1,
                _ => ranges.push([bin as u8; 2]),
            }
            if ranges.len() > MOST_RANGES {
                let gap = |&at: &usize| ranges[at][0] - ranges[at - 1][1];
                let narrowest = (1..ranges.len()).min_by_key(gap).expect("there are several");
                ranges[narrowest - 1][1] = ranges.remove(narrowest)[1];
            }
        }

        let blocks = &self.bins.blocks[..];
        let opened = match ranges[..] {
            [] => RowSet::default(),
            [[first, last]] => {
                self.rows.filter(|block| within(&blocks[block.number], first..=last))
            }
            _ => self.rows.filter(|block| {
                let masks =
                    ranges.iter().map(|&[first, last]| within(&blocks[block.number], first..=last));
                masks.fold(0, |all, mask| all | mask)
            }),
        };
        let code = self.all.codes(self.column);
        let picked = Vec::from_iter(opened.to_vec().into_iter().map(|row| {
            let Division { first_cell, shift } = divisions[bin_of(code(row))];
            (row, u32::from(first_cell) + (place_of(code(row)) as u32 >> shift))
        }));
        let mut tallies = Vec::new();
        make_room(&mut tallies, cells * width).then(|| tallies.resize(cells * width, 0.0))?;
        for &(row, cell) in &picked {
            scorer.add(&mut tallies[cell as usize * width..][..width], (self.case)(row));
        }
        Some(Cells { divisions, picked, tallies })
    }

    /// Sorts the rows of the cells that remain, and offers the cuts among and beside them.
    fn sweep_rows(
        &self,
        best_split: &mut BestSplit<S>,
        finest: &Shortlist<Finest>,
        cells: &Cells,
    ) -> Option<Gap<f64>> {
        let floor = best_split.floor();
        let mut remains = vec![false; cells.tallies.len() / self.width()];
        for (stretch, _) in finest.reaching(floor) {
            if let Finest::Cell(cell) = stretch {
                remains[cell] = true;
            }
        }
        let mut rows = Vec::new();
        select(&cells.picked, |(_, cell)| remains[cell as usize], |(row, _)| row, &mut rows);
        let source = self.all.data.columns()[self.column].values;
        let values = Vec::from_iter(rows.iter().map(|&row| source.get(row)));
        let mut ascending = sorted(&values).into_iter().map(|entry| entry.position as usize);

        let mut sweep = Sweep::new(best_split);
        for (stretch, before) in finest.reaching(floor) {
            sweep.jump(before);
            match stretch {
                Finest::Sole { bin, value } => sweep.run(value, self.tally(self.tallies, bin)),
                Finest::Cell(cell) => {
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
