//! Finds the codes of a column's values among its edges, mostly without a search.

use multiversion::multiversion;

use super::edges::edges_and_sample;
use super::{MOST_BINS, PLACES, TILE_ROWS};
use crate::data::{Column, Values};

/// The size of the table that guesses a value's bin.
const CELLS: usize = 4096;

/// Per bin, whether its lowest possible value was met, and whether any other was.
pub(super) type Seen = [[bool; 2]; 256];

/// How a bin is divided into places of equal width.
#[derive(Debug, Clone, Copy, Default)]
struct Ruler {
    low: f64,
    places_per_unit: f64,
}

impl Ruler {
    /// The nearest place. Vector instructions can run this, though not a cast.
    #[inline(always)]
    fn place(self, value: f64) -> u8 {
        // Adding this leaves a small whole number in the lowest bits.
        const SHIFT: f64 = (1_u64 << 52) as f64;
        let place = (value - self.low) * self.places_per_unit;
        let place = if place > 0.0 { place } else { 0.0 };
        (if place < 255.0 { place } else { 255.0 } + SHIFT).to_bits() as u8
    }
}

/// A cheap map from values to cells that keeps their order. It is linear near a centre and
/// logarithmic far from it.
#[derive(Clone, Copy)]
struct Grid {
    centre: f64,
    reach: f64,
    origin: i32,
    shift: u32,
}

impl Grid {
    /// The grid that is centred where `edges` crowd most, as they do in skewed data.
    fn over(edges: &[f64]) -> Grid {
        let spans =
            edges.array_windows().map(|some: &[f64; 9]| (some[4], 16.0 * (some[8] - some[0])));
        let tightest = spans.filter(|span| span.1.is_finite()).min_by(|a, b| a.1.total_cmp(&b.1));
        let (centre, reach) = tightest.unwrap_or((0.0, 1.0));
        let grid = Grid { centre, reach, origin: 0, shift: 0 };
        let mut finite = edges.iter().filter(|edge| edge.is_finite()).map(|&edge| grid.steps(edge));
        let origin = finite.next().unwrap_or(0);
        let span = finite.next_back().map_or(0, |last| last.abs_diff(origin));
        Grid { origin, shift: u32::BITS - (span / CELLS as u32).leading_zeros(), ..grid }
    }

    /// The bits of a positive number are nearly its logarithm.
    #[inline(always)]
    fn steps(self, value: f64) -> i32 {
        let offset = value - self.centre;
        let bits = (offset.abs() + self.reach).to_bits().wrapping_sub(self.reach.to_bits());
        let steps = (bits >> 33) as i32;
        if offset < 0.0 { -steps } else { steps }
    }

    #[inline(always)]
    fn cell(self, value: f64) -> usize {
        (self.steps(value).wrapping_sub(self.origin) >> self.shift).clamp(0, CELLS as i32 - 1)
            as usize
    }
}

/// Codes one column. A table over cells narrows a value's bin down to one of three, except where
/// edges crowd.
pub(super) struct Coder<'a> {
    values: Values<'a>,
    edges: Vec<f64>,
    /// The edges, followed by values that no comparison passes.
    padded: [f64; 260],
    grid: Grid,
    /// Per cell, the number of edges in earlier cells.
    earlier: [u8; CELLS],
    rulers: [Ruler; 256],
}

impl<'a> Coder<'a> {
    pub fn new(column: &Column<'a>, rows: usize) -> Box<Self> {
        let (edges, sample) = edges_and_sample(column, rows);
        let mut coder = Box::new(Coder {
            values: column.values,
            padded: [f64::NAN; 260],
            grid: Grid::over(&edges),
            earlier: [edges.len() as u8; CELLS],
            rulers: [Ruler::default(); 256],
            edges: edges.clone(),
        });
        coder.padded[..edges.len()].copy_from_slice(&edges);
        let lows = sample.first().or(edges.first()).into_iter().chain(&edges);
        let highs = edges.iter().chain(sample.last().or(edges.last()));
        for (ruler, (&low, &high)) in coder.rulers.iter_mut().zip(lows.zip(highs)) {
            let is_wide = low < high && low.next_up() < high;
            let places_per_unit = if is_wide { PLACES as f64 / (high - low) } else { 0.0 };
            *ruler = Ruler { low, places_per_unit };
        }
        let mut next = 0;
        for (count, &edge) in edges.iter().enumerate() {
            let end = coder.grid.cell(edge) + 1;
            coder.earlier[next..end].fill(count as u8);
            next = end;
        }
        coder
    }

    pub fn bins(&self) -> usize {
        self.edges.len() + 1
    }

    /// A bin's lowest possible value, though the first is open below it.
    pub fn low(&self, bin: usize) -> f64 {
        self.rulers[bin].low
    }

    #[inline(always)]
    fn bin_in_cell(&self, value: f64, cell: usize) -> u8 {
        let first = usize::from(self.earlier[cell % CELLS]);
        let passes = |edge: usize| value >= self.padded[first + edge];
        let bin = if passes(2) {
            std::hint::cold_path();
            self.edges.partition_point(|&edge| edge <= value)
        } else {
            first + usize::from(passes(0)) + usize::from(passes(1))
        };
        std::hint::select_unpredictable(value.is_nan(), MOST_BINS, bin) as u8
    }

    /// Writes the bins and places of the rows from `first` on.
    pub fn code_rows(&self, first: usize, bins: &mut [u8], places: &mut [u8]) -> Seen {
        let (mut seen, rows) = ([[false; 2]; 256], first..first + bins.len());
        match self.values {
            Values::Real(values) => code_reals(self, &values[rows], bins, places, &mut seen),
            Values::Integer(values) => {
                let real = |&value: &i32| if value == i32::MIN { f64::NAN } else { value.into() };
                let reals = Vec::from_iter(values[rows].iter().map(real));
                code_reals(self, &reals, bins, places, &mut seen);
            }
        }
        seen
    }
}

/// It takes a tile in short loops. In a long one, each value would wait for the last to be stored.
#[multiversion(targets("x86_64+avx2"))]
fn code_reals(coder: &Coder, values: &[f64], bins: &mut [u8], places: &mut [u8], seen: &mut Seen) {
    let (mut cells, grid) = ([0_u32; TILE_ROWS], coder.grid);
    let (mut rulers, mut are_inside) = ([Ruler::default(); TILE_ROWS], [false; TILE_ROWS]);
    let tiles = bins.chunks_mut(TILE_ROWS).zip(places.chunks_mut(TILE_ROWS));
    for (values, (bins, places)) in values.chunks(TILE_ROWS).zip(tiles) {
        cells.iter_mut().zip(values).for_each(|(cell, &value)| *cell = grid.cell(value) as u32);
        for ((bin, &value), &cell) in bins.iter_mut().zip(values).zip(&cells) {
            *bin = coder.bin_in_cell(value, cell as usize);
        }
        rulers.iter_mut().zip(&*bins).for_each(|(own, &bin)| *own = coder.rulers[usize::from(bin)]);
        for (((place, is_inside), &value), ruler) in
            places.iter_mut().zip(&mut are_inside).zip(values).zip(&rulers)
        {
            (*place, *is_inside) = (ruler.place(value), value != ruler.low);
        }
        // In a column without ties, there is soon nothing more to see but a missing value.
        if seen[..coder.bins()].iter().all(|bin| bin[1]) && !bins.contains(&(MOST_BINS as u8)) {
            continue;
        }
        for (&bin, &is_inside) in bins.iter().zip(&are_inside) {
            seen[usize::from(bin)][usize::from(is_inside)] = true;
        }
    }
}
