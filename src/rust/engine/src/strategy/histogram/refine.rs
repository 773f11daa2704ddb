//! Searches one column exactly, starting from its histogram.
//!
//! A cut at the edge of a stretch of the column has a known gain, which is a floor for the
//! column's best. The stretch's tally also gives a ceiling for all cuts inside it. Stretches whose
//! ceiling reaches the floor are looked into: first *groups* of bins, then bins, then the *cells*
//! into which a bin's rows are tallied afresh. Only the rows of the cells that remain are sorted.

use std::ops::Range;

use super::bounds::{BoundScan, Shortlist};
use super::item_list::ItemList;
use crate::criterion::{Bounds, ROWS, Scorer, accumulate};
use crate::data::bitmask::{BLOCK, ones, select};
use crate::data::{Code, CodeBlock, Coded, ColumnBins, PLACES, bin_of, place_of};
use crate::data::{Item, sorted};
use crate::search::{BestSplit, Gap, Sweep};

/// The first look at a column merges its bins into at most this many groups.
const GROUPS: usize = 16;
/// An opened bin gets about one cell per this many rows, or per lane if there are more.
const CELL_ROWS: usize = 6;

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

/// The rows of the opened bins, tallied by cell.
struct Cells {
    /// Per bin.
    divisions: [Division; 256],
    /// Each row's position in the node's list, and its cell.
    picked: Vec<(u32, u32)>,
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
    pub list: &'a ItemList<'a, S, F>,
    pub coded: &'a Coded<'a>,
    pub column: usize,
    pub bins: &'a ColumnBins,
    /// The bins' tallies, end to end.
    pub tallies: &'a [f64],
    pub magnitude: f64,
}

impl<S: Scorer, F: Fn(usize, Item) -> S::Case> BinnedColumn<'_, S, F> {
    /// Each bin's sole value and tally.
    #[inline(always)]
    pub fn bins(&self) -> impl Iterator<Item = (Option<f64>, &[f64])> {
        self.bins.sole_values.iter().copied().zip(self.tallies.chunks_exact(self.width()))
    }

    #[inline(always)]
    fn width(&self) -> usize {
        self.list.scorer.width()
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
            let mut sum = self.list.scorer.empty();
            tallies.chunks_exact(width).for_each(|tally| accumulate(sum.as_mut(), tally));
            visit(group * size, sum.as_ref(), true);
        }
    }

    /// Bounds the gain of the cuts from a look at the groups.
    pub fn bounds(&self, present: &[f64], min_rows: usize) -> Bounds {
        let mut scan = BoundScan::new(self.list.scorer, present, min_rows, self.magnitude);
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
        let cells = self.open(bins.reaching(floor).map(|(bin, _)| bin));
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
    fn open(&self, bins: impl Iterator<Item = usize>) -> Cells {
        let (scorer, width) = (self.list.scorer, self.width());
        let (mut divisions, mut cells, mut rows) = ([Division::default(); 256], 0, 0);
        let mut runs = Vec::<Range<Code>>::new();
        for bin in bins.filter(|&bin| self.bins.sole_values[bin].is_none()) {
            let held = self.tally(self.tallies, bin)[ROWS] as usize;
            let wanted = (held / CELL_ROWS.max(width)).clamp(1, PLACES);
            let shift = (PLACES.ilog2() - wanted.ilog2()) as u8;
            divisions[bin] = Division { first_cell: cells as u16, shift };
            (cells, rows) = (divisions[bin].cells().end, rows + held);
            let [start, end] = [bin, bin + 1].map(|bin| (bin * PLACES) as Code);
            match runs.last_mut() {
                Some(run) if run.end == start => run.end = end,
                _ => runs.push(start..end),
            }
        }

        let mut picked = Vec::with_capacity(rows);
        for (number, items) in self.list.items.chunks(BLOCK).enumerate() {
            if picked.len() == rows {
                break;
            }
            let block = CodeBlock::new(&self.bins.codes, items);
            picked.extend(ones(block.within(runs.iter().cloned())).map(|i| {
                let code = block.codes[i % BLOCK];
                let Division { first_cell, shift } = divisions[bin_of(code)];
                let cell = u32::from(first_cell) + (place_of(code) as u32 >> shift);
                ((number * BLOCK + i) as u32, cell)
            }));
        }
        let mut tallies = vec![0.0; cells * width];
        for &(position, cell) in &picked {
            let case = self.list.case_at(position as usize);
            scorer.add(&mut tallies[cell as usize * width..][..width], case);
        }
        Cells { divisions, picked, tallies }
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
        let mut positions = Vec::new();
        let remains = |(_, cell): (u32, u32)| remains[cell as usize];
        select(&cells.picked, remains, |(position, _)| position as usize, &mut positions);
        let value = |&position: &usize| self.coded.look_up(self.column, self.list.items[position]);
        let values = Vec::from_iter(positions.iter().map(value));
        let mut ascending = sorted(&values).into_iter().map(|entry| entry.position as usize);

        let mut sweep = Sweep::new(best_split);
        for (stretch, before) in finest.reaching(floor) {
            sweep.jump(before);
            match stretch {
                Finest::Sole { bin, value } => sweep.run(value, self.tally(self.tallies, bin)),
                Finest::Cell(cell) => {
                    let rows = self.tally(&cells.tallies, cell)[ROWS] as usize;
                    for i in ascending.by_ref().take(rows) {
                        sweep.row(values[i], self.list.case_at(positions[i]));
                    }
                }
            }
        }
        sweep.gap
    }
}
