//! Judges consecutive stretches of a column at once, one in each lane of a vector.

use std::array::from_fn;

use super::{ROWS, Statistics};

/// The stretches in one batch.
pub(crate) const STRETCHES: usize = 8;

/// A number per stretch.
pub(crate) type Across = [f64; STRETCHES];

/// One lane of the tallies of the rows below each edge of a batch's stretches.
pub(crate) type Edges = [f64; STRETCHES + 1];

/// What a batch of stretches can gain. Entries past the last are of no use.
#[derive(Debug, Default)]
pub(crate) struct Prospects {
    /// Of the cut after each.
    pub gains: Across,
    /// Of any cut beside or inside each, if its values differ.
    pub ceilings: Across,
}

/// The tallies of one stretch of a batch: of the rows before it, of its own, and of both.
#[inline]
pub(crate) fn unpack<S: Statistics>(scorer: &S, lanes: &[Edges], at: usize) -> [S::Tally; 3] {
    let [mut before, mut own, mut both] = from_fn(|_| scorer.empty());
    for (lane, edges) in lanes.iter().enumerate() {
        (before.as_mut()[lane], both.as_mut()[lane]) = (edges[at], edges[at + 1]);
        own.as_mut()[lane] = edges[at + 1] - edges[at];
    }
    [before, own, both]
}

/// For scorers whose logarithms leave nothing to gain from vectors.
pub(super) fn one_by_one<S: Statistics>(
    scorer: &S,
    lanes: &[Edges],
    differ: [bool; STRETCHES],
    total: &[f64],
) -> Prospects {
    let mut all = Prospects::default();
    for at in (0..STRETCHES).filter(|&at| lanes[ROWS][at] < lanes[ROWS][at + 1]) {
        let [before, own, both] = unpack(scorer, lanes, at);
        if differ[at] {
            all.ceilings[at] = scorer.ceiling(before.as_ref(), own.as_ref(), total);
        }
        all.gains[at] = scorer.gain(both.as_ref(), total);
    }
    all
}

/// For tallies of four lanes, whose gain and ceiling have no branch. The compiler then
/// turns the loop into vector instructions.
#[inline(always)]
pub(super) fn side_by_side(scorer: &impl Statistics, lanes: &[Edges], total: &[f64]) -> Prospects {
    let ([a, b, c, d], &[p, q, r, s]) = (lanes, total) else {
        unreachable!("there are four lanes")
    };
    let (total, mut all) = ([p, q, r, s], Prospects::default());
    for at in 0..STRETCHES {
        let before = [a[at], b[at], c[at], d[at]];
        let both = [a[at + 1], b[at + 1], c[at + 1], d[at + 1]];
        let own = [both[0] - a[at], both[1] - b[at], both[2] - c[at], both[3] - d[at]];
        all.gains[at] = scorer.gain(&both, &total);
        all.ceilings[at] = scorer.ceiling(&before, &own, &total);
    }
    all
}
