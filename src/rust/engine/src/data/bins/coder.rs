//! Finds the codes of a column's values among its edges, mostly without a search.

use multiversion::multiversion;

use super::edges::{edges_and_sample, successor};
use super::{Code, GROUP, MOST_BINS, PLACES, TILE_ROWS, code_of};
use crate::data::{Column, Values};

/// The size of the table that guesses a value's bin.
const CELLS: usize = 4096;

/// How a bin is divided into places of equal width.
#[derive(Debug, Clone, Copy, Default)]
struct Ruler {
    low: f64,
    places_per_unit: f64,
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
    /// The least of a short range of whole numbers, and the code of each.
    known: (i32, Vec<Code>),
    pub repeats_values: bool,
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
            known: (0, Vec::new()),
            repeats_values: sample.array_windows().any(|[a, b]| a == b),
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
        if let (Values::Integer(_), [low, .., high]) = (column.values, &sample[..])
            && high - low < (rows / 4).min(CELLS) as f64
        {
            let codes = (*low as i32..=*high as i32).map(|value| coder.code(f64::from(value)));
            coder.known = (*low as i32, codes.collect());
        }
        coder
    }

    /// Each bin's lower bound, and its value if it can hold only one.
    pub fn bins(&self) -> impl Iterator<Item = (f64, Option<f64>)> {
        let bounded = self.edges.iter().enumerate().map(|(edge, &low)| {
            let high = self.edges.get(edge + 1).copied().unwrap_or(f64::INFINITY);
            (low, (successor(self.values, low) == high && low != f64::MAX).then_some(low))
        });
        std::iter::once((f64::NEG_INFINITY, None)).chain(bounded)
    }

    #[inline(always)]
    fn code(&self, value: f64) -> Code {
        self.code_in_cell(value, self.grid.cell(value))
    }

    #[inline(always)]
    fn code_in_cell(&self, value: f64, cell: usize) -> Code {
        let first = usize::from(self.earlier[cell % CELLS]);
        let passes = |edge: usize| value >= self.padded[first + edge];
        let bin = if passes(2) {
            std::hint::cold_path();
            self.edges.partition_point(|&edge| edge <= value)
        } else {
            first + usize::from(passes(0)) + usize::from(passes(1))
        };
        let bin = std::hint::select_unpredictable(value.is_nan(), MOST_BINS, bin) as u8;
        let ruler = self.rulers[usize::from(bin)];
        code_of(bin, ((value - ruler.low) * ruler.places_per_unit) as u8)
    }

    /// Writes in a `lane` of `tile` the codes of the rows from `first` on, and marks their bins
    /// as `used`.
    pub fn code_tile(
        &self,
        first: usize,
        tile: &mut [[Code; GROUP]],
        lane: usize,
        used: &mut [bool; 256],
    ) {
        let (lane, rows) = (lane % GROUP, first..first + tile.len());
        let values = match self.values {
            Values::Real(values) => return code_reals(self, &values[rows], tile, lane, used),
            Values::Integer(values) => &values[rows],
        };
        let real = |value: i32| if value == i32::MIN { f64::NAN } else { f64::from(value) };
        let (least, known) = (self.known.0, &self.known.1[..]);
        if known.is_empty() {
            let reals = Vec::from_iter(values.iter().map(|&value| real(value)));
            return code_reals(self, &reals, tile, lane, used);
        }
        for (codes, &value) in tile.iter_mut().zip(values) {
            let found = known.get(value.wrapping_sub(least) as u32 as usize).copied();
            codes[lane] = found.unwrap_or_else(|| self.code(real(value)));
            used[super::bin_of(codes[lane])] = true;
        }
    }
}

/// The cells come first, in a loop that vector instructions can run.
#[multiversion(targets("x86_64+avx2"))]
fn code_reals(
    coder: &Coder,
    values: &[f64],
    tile: &mut [[Code; GROUP]],
    lane: usize,
    used: &mut [bool; 256],
) {
    let (mut cells, grid) = ([0_u32; TILE_ROWS], coder.grid);
    cells.iter_mut().zip(values).for_each(|(cell, &value)| *cell = grid.cell(value) as u32);
    for ((codes, &value), &cell) in tile.iter_mut().zip(values).zip(&cells) {
        let code = coder.code_in_cell(value, cell as usize);
        codes[lane % GROUP] = code;
        used[super::bin_of(code)] = true;
    }
}
