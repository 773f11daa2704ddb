//! Finds the code of a value among a column's edges, mostly without a search.

use super::coding::{Code, MOST_BINS, PLACES, code_of};

/// The size of the table that guesses a value's bin.
const CELLS: usize = 2048;

/// How a bin is divided into places.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Ruler {
    pub low: f64,
    places_per_unit: f64,
}

impl Ruler {
    #[inline(always)]
    pub fn place(self, value: f64) -> u8 {
        ((value - self.low) * self.places_per_unit) as u8
    }
}

/// A cheap map that keeps order. It is linear near a centre and logarithmic far from it.
#[derive(Clone, Copy)]
struct Warp {
    centre: f64,
    reach: f64,
}

impl Warp {
    /// The warp that is centred where `edges` crowd most, as they do in skewed data.
    fn spreading(edges: &[f64]) -> Warp {
        let warps = edges
            .windows(9)
            .map(|some| Warp { centre: some[4], reach: 16.0 * (some[8] - some[0]) });
        let tightest =
            warps.filter(|warp| warp.reach.is_finite()).min_by(|a, b| a.reach.total_cmp(&b.reach));
        tightest.unwrap_or(Warp { centre: 0.0, reach: 1.0 })
    }

    /// The bits of a positive number are nearly its logarithm.
    #[inline(always)]
    fn apply(self, value: f64) -> f64 {
        let offset = value - self.centre;
        let steps = (offset.abs() + self.reach).to_bits().wrapping_sub(self.reach.to_bits());
        (steps as i64 as f64).copysign(offset)
    }
}

/// Finds a value's bin. A table over cells narrows it down to one of three, except
/// where edges crowd.
pub(super) struct Finder<'a> {
    edges: &'a [f64],
    /// The edges, followed by values that no comparison passes.
    padded: [f64; 260],
    warp: Warp,
    origin: f64,
    cells_per_unit: f64,
    /// Per cell, the number of edges in earlier cells.
    earlier: [u8; CELLS],
    pub rulers: [Ruler; 256],
}

impl<'a> Finder<'a> {
    pub fn new(edges: &'a [f64], sample: &[f64]) -> Self {
        let warp = Warp::spreading(edges);
        let mut finite = edges.iter().filter(|edge| edge.is_finite()).map(|&edge| warp.apply(edge));
        let origin = finite.next().unwrap_or(0.0);
        let span = finite.next_back().map_or(1.0, |last| last - origin);
        let mut finder = Finder {
            edges,
            padded: [f64::NAN; 260],
            warp,
            origin,
            cells_per_unit: (CELLS as f64 / span).clamp(f64::MIN_POSITIVE, f64::MAX),
            earlier: [0; CELLS],
            rulers: [Ruler::default(); 256],
        };
        finder.padded[..edges.len()].copy_from_slice(edges);
        let lows = sample.first().or(edges.first()).into_iter().chain(edges);
        let highs = edges.iter().chain(sample.last().or(edges.last()));
        for (ruler, (&low, &high)) in finder.rulers.iter_mut().zip(lows.zip(highs)) {
            let is_wide = low < high && low.next_up() < high;
            let places_per_unit = if is_wide { PLACES as f64 / (high - low) } else { 0.0 };
            *ruler = Ruler { low, places_per_unit };
        }
        // The first bin is open below, and must not seem to start above the second.
        finder.rulers[0].low = finder.rulers[0].low.min(finder.padded[0]);
        let mut next = 0;
        for (count, &edge) in edges.iter().enumerate() {
            let end = finder.cell(edge) + 1;
            finder.earlier[next..end].fill(count as u8);
            next = end;
        }
        finder.earlier[next..].fill(edges.len() as u8);
        finder
    }

    #[inline(always)]
    fn cell(&self, value: f64) -> usize {
        (((self.warp.apply(value) - self.origin) * self.cells_per_unit) as u32 as usize)
            .min(CELLS - 1)
    }

    #[inline(always)]
    pub fn code(&self, value: f64) -> Code {
        let first = usize::from(self.earlier[self.cell(value)]);
        let passes = |edge: usize| value >= self.padded[first + edge];
        let bin = if passes(2) {
            self.edges.partition_point(|&edge| edge <= value)
        } else {
            first + usize::from(passes(0)) + usize::from(passes(1))
        };
        let bin = (if value.is_nan() { MOST_BINS } else { bin }) as u8;
        code_of(bin, self.rulers[usize::from(bin)].place(value))
    }
}
