//! Searches one column exactly, starting from its histogram.
//!
//! A cut at a bin's edge has a known gain, which is a floor for the column's best. A bin's tally
//! also gives a ceiling for all cuts inside it. Bins whose ceiling reaches the floor are opened:
//! their rows are tallied into finer *cells*, which are screened in the same way. Only the rows
//! of the cells that remain are sorted.

use super::Coded;
use super::coding::{ColumnBins, PLACES, bin_of, place_of};
use super::item_list::ItemList;
use super::sort::sorted;
use crate::criterion::{Bounds, ROWS, Scorer, accumulate, larger};
use crate::numbering::Item;
use crate::search::{Contest, Gap, SLACK, Sweep};
use crate::select::select;

/// An opened bin gets about one cell per this many rows, or per lane if there are more.
const CELL_ROWS: usize = 6;

/// A walk up a column's tallies that bounds the gains of its cuts.
pub(super) struct Screen<'a, S: Scorer> {
    scorer: &'a S,
    total: &'a [f64],
    /// The least and the most rows that may lie below a cut.
    first_cut: f64,
    last_cut: f64,
    slack: f64,
    passed: S::Tally,
    pub bounds: Bounds,
}

impl<'a, S: Scorer> Screen<'a, S> {
    /// `magnitude` is that of the sums from which the tallies come.
    #[inline(always)]
    pub fn new(scorer: &'a S, total: &'a [f64], min_rows: usize, magnitude: f64) -> Self {
        Screen {
            scorer,
            total,
            first_cut: min_rows as f64,
            last_cut: total[ROWS] - min_rows as f64,
            slack: SLACK * magnitude,
            passed: scorer.empty(),
            bounds: Bounds::below(f64::NEG_INFINITY),
        }
    }

    /// Passes some rows, and gives a ceiling for the cut after them. If they `differ` in value,
    /// it also covers the cuts among and before them.
    #[inline(always)]
    pub fn pass(&mut self, tally: &[f64], differ: bool) -> f64 {
        let mut ceiling = f64::NEG_INFINITY;
        if tally[ROWS] == 0.0 {
            return ceiling;
        }
        let passed = self.passed.as_mut();
        let end = passed[ROWS] + tally[ROWS];
        if differ && end >= self.first_cut && passed[ROWS] <= self.last_cut {
            ceiling = self.scorer.ceiling(passed, tally, self.total);
        }
        accumulate(passed, tally);
        if self.first_cut <= end && end <= self.last_cut {
            let gain = self.scorer.gain(passed, self.total);
            self.bounds.floor = larger(self.bounds.floor, gain - self.slack);
            ceiling = larger(ceiling, gain);
        }
        self.bounds.ceiling = larger(self.bounds.ceiling, ceiling + self.slack);
        ceiling + self.slack
    }

    #[inline(always)]
    fn skip(&mut self, tally: &[f64]) {
        accumulate(self.passed.as_mut(), tally);
    }
}

/// How an opened bin is divided.
#[derive(Debug, Clone, Copy, Default)]
struct Division {
    first_cell: u16,
    /// The bits of a code's place in its bin that one cell does not tell apart.
    shift: u8,
    is_open: bool,
}

impl Division {
    fn cells(self) -> std::ops::Range<usize> {
        let first = usize::from(self.first_cell);
        first..first + (PLACES >> self.shift)
    }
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
    /// The bins that hold rows here: each one's number, sole value and tally.
    #[inline(always)]
    pub fn occupied(&self) -> impl Iterator<Item = (usize, Option<f64>, &[f64])> {
        let bins = self.tallies.chunks_exact(self.list.scorer.width()).zip(&self.bins.sole_values);
        let bins = bins.enumerate().map(|(bin, (tally, &sole))| (bin, sole, tally));
        bins.filter(|(_, _, tally)| tally[ROWS] > 0.0)
    }

    #[inline(always)]
    fn screen<'c>(&self, contest: &Contest<'c, S>) -> Screen<'c, S> {
        Screen::new(contest.scorer, contest.total, contest.min_rows(), self.magnitude)
    }

    /// Offers `contest` every cut that might reach its floor.
    pub fn sweep(&self, contest: &mut Contest<S>) -> Option<Gap<f64>> {
        let width = self.list.scorer.width();
        let (divisions, cells) = self.open_bins(contest)?;
        let (picked, tallies) = self.tally_cells(&divisions, cells);
        let cell_tally = |cell: usize| &tallies[cell * width..][..width];

        let mut ceilings = Vec::with_capacity(cells);
        if cells > 0 {
            let mut screen = self.screen(contest);
            for (bin, _, tally) in self.occupied() {
                if divisions[bin].is_open {
                    let cells = divisions[bin].cells();
                    ceilings.extend(cells.map(|cell| screen.pass(cell_tally(cell), true)));
                } else {
                    screen.skip(tally);
                }
            }
            contest.require(screen.bounds.floor);
        }
        let floor = contest.floor();

        let mut positions = Vec::new();
        let is_open = |(_, cell): (u32, u32)| ceilings[cell as usize] >= floor;
        select(&picked, is_open, |_, (position, _)| position as usize, &mut positions);
        let value = |&position: &usize| self.coded.value(self.column, self.list.items[position]);
        let values = Vec::from_iter(positions.iter().map(value));
        let mut ascending = sorted(&values).into_iter().map(|entry| entry.position as usize);

        let mut sweep = Sweep::new(contest);
        for (bin, sole, tally) in self.occupied() {
            match sole {
                Some(value) => sweep.run(value, tally),
                None if !divisions[bin].is_open => sweep.skip(tally),
                None => {
                    for cell in divisions[bin].cells() {
                        let tally = cell_tally(cell);
                        if ceilings[cell] >= floor {
                            for i in ascending.by_ref().take(tally[ROWS] as usize) {
                                sweep.row(values[i], self.list.case_at(positions[i]));
                            }
                        } else if tally[ROWS] > 0.0 {
                            sweep.skip(tally);
                        }
                    }
                }
            }
        }
        sweep.gap
    }

    /// Screens the bins, and gives their divisions and the number of cells, unless no cut can win.
    fn open_bins(&self, contest: &mut Contest<S>) -> Option<([Division; 256], usize)> {
        let (mut screen, mut ceilings) = (self.screen(contest), [f64::NEG_INFINITY; 256]);
        for (bin, sole, tally) in self.occupied() {
            ceilings[bin] = screen.pass(tally, sole.is_none());
        }
        contest.require(screen.bounds.floor);
        if screen.bounds.ceiling < contest.floor() {
            return None;
        }
        let cell_rows = CELL_ROWS.max(self.list.scorer.width());
        let (mut divisions, mut cells) = ([Division::default(); 256], 0);
        for (bin, sole, tally) in self.occupied() {
            if sole.is_none() && ceilings[bin] >= contest.floor() {
                let wanted = (tally[ROWS] as usize / cell_rows).clamp(1, PLACES);
                divisions[bin] = Division {
                    first_cell: cells as u16,
                    shift: (PLACES.ilog2() - wanted.ilog2()) as u8,
                    is_open: true,
                };
                cells = divisions[bin].cells().end;
            }
        }
        Some((divisions, cells))
    }

    /// The position and cell of each row in an opened bin, and the cells' tallies.
    fn tally_cells(
        &self,
        divisions: &[Division; 256],
        cells: usize,
    ) -> (Vec<(u32, u32)>, Vec<f64>) {
        let (scorer, codes) = (self.list.scorer, &self.bins.codes[..]);
        let opened = self.occupied().filter(|&(bin, ..)| divisions[bin].is_open);
        let mut picked = Vec::with_capacity(opened.map(|(.., tally)| tally[ROWS] as usize).sum());
        let mut tallies = vec![0.0; cells * scorer.width()];
        if cells > 0 {
            let division = |item: Item| divisions[bin_of(codes[item as usize])];
            let locate = |position: usize, item: Item| {
                let (division, place) = (division(item), place_of(codes[item as usize]) as u32);
                (position as u32, u32::from(division.first_cell) + (place >> division.shift))
            };
            select(self.list.items, |item| division(item).is_open, locate, &mut picked);
        }
        for &(position, cell) in &picked {
            let case = self.list.case_at(position as usize);
            scorer.add(&mut tallies[cell as usize * scorer.width()..][..scorer.width()], case);
        }
        (picked, tallies)
    }
}
