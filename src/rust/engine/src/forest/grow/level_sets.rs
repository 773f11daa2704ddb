//! Tries every division of a few levels among three or more classes, eight at a time.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, i64x8, u32x16};

use super::contest::Contest;
use super::lanes::{DOUBLES, Halves, RANKS, doubles_at, or_zero, ranks_from, widened};
use super::spread::Spread;
use super::sums::{in_fours, room};

/// The sets of this many levels fill a vector.
const IN_LANES: usize = DOUBLES.ilog2() as usize;
/// More cases of a class than this are quicker to add to tallies than to compare with a vector.
const MANY_CASES: usize = 24;

/// The weight of all cases, or one class's draws and then its excess.
#[derive(Debug, Clone, Copy, Default)]
struct Figures {
    by_level: [f64; RANKS],
    /// A lane for each of the sets in hand.
    by_set: [f64; DOUBLES],
    /// The class's share of the node.
    share: f64,
}

impl Figures {
    #[inline(always)]
    fn halves<V: Simd, const N: usize>(&self, simd: V) -> Halves<V, N> {
        std::array::from_fn(|half| doubles_at(simd, &self.by_level, half * DOUBLES))
    }

    /// Sets the levels' figures, and sums them over each set of the first few.
    #[inline(always)]
    fn set<V: Simd, const N: usize>(&mut self, halves: Halves<V, N>) {
        let simd = halves[0].simd;
        let mut sums = f64x8::splat(simd, 0.0);
        for level in 0..IN_LANES {
            let is_member = f64x8::from_fn(simd, |set| (set >> level & 1) as f64);
            sums += is_member * halves[0][level];
        }
        self.by_set = sums.to_array();
        self.store(halves);
    }

    #[inline(always)]
    fn store<V: Simd, const N: usize>(&mut self, halves: Halves<V, N>) {
        for (slots, half) in self.by_level.as_chunks_mut().0.iter_mut().zip(halves) {
            *slots = half.to_array();
        }
    }

    /// Puts a level into every set, or with a `sign` of −1 takes it out. Gives the sums before that.
    #[inline(always)]
    fn step<V: Simd>(&mut self, simd: V, level: usize, sign: f64) -> f64x8<V> {
        let sums = f64x8::load_array(simd, self.by_set);
        self.by_set = (sums + sign * self.by_level[level % RANKS]).to_array();
        sums
    }
}

#[derive(Debug, Default)]
pub(super) struct LevelSets {
    classes: Vec<Figures>,
}

/// Per level, the draws of some cases. Adds the squares of each one's draws to `repeats`.
#[inline(always)]
fn tally<V: Simd, const N: usize>(
    simd: V,
    levels: &[u32],
    draws: &[u32],
    repeats: &mut Halves<V, N>,
) -> Halves<V, N> {
    let mut sums = [f64x8::splat(simd, 0.0); N];
    if levels.len() > MANY_CASES {
        let mut tallies = [[0_u64; RANKS]; 2];
        in_fours(levels, draws, |_, &level, &draws| {
            tallies[0][level as usize % RANKS] += u64::from(draws);
            tallies[1][level as usize % RANKS] += u64::from(draws).pow(2);
        });
        for half in 0..N {
            sums[half] = f64x8::from_fn(simd, |at| tallies[0][half * DOUBLES + at] as i64 as f64);
            repeats[half] +=
                f64x8::from_fn(simd, |at| tallies[1][half * DOUBLES + at] as i64 as f64);
        }
        return sums;
    }
    let lanes = widened(ranks_from(simd, 0));
    for (&level, &draws) in levels.iter().zip(draws) {
        let level: i64x8<V> = u32x16::splat(simd, level).bitcast();
        for half in 0..N {
            let own = or_zero(lanes[half].simd_eq(level), f64x8::splat(simd, draws.into()));
            sums[half] += own;
            repeats[half] += own * own;
        }
    }
    sums
}

impl LevelSets {
    /// Takes per class its cases' levels, which are below `count`, their draws, and its share.
    /// If a set takes the lead, gives its bits.
    #[inline(always)]
    pub fn try_all<'a, V: Simd, const N: usize>(
        &mut self,
        simd: V,
        cases: impl ExactSizeIterator<Item = (&'a [u32], &'a [u32], f64)>,
        count: usize,
        contest: &mut Contest,
    ) -> Option<u32> {
        let classes = room(&mut self.classes, cases.len());
        let [mut weights, mut repeats, mut squares] = [[f64x8::splat(simd, 0.0); N]; 3];
        for (class, (levels, draws, share)) in classes.iter_mut().zip(cases) {
            let sums = tally(simd, levels, draws, &mut repeats);
            (0..N).for_each(|half| weights[half] += sums[half]);
            class.store(sums);
            class.share = share;
        }
        for class in &mut *classes {
            let mut excesses = class.halves::<V, N>(simd);
            for half in 0..N {
                excesses[half] -= weights[half] * class.share;
                squares[half] += excesses[half] * excesses[half];
            }
            class.set(excesses);
        }
        contest.discount =
            Spread::in_lanes(count, [weights, repeats, squares]).discount(contest)?;

        let (mut all, leader) = (Figures::default(), contest.winner.take());
        all.set(weights);
        // In a Gray code, one level joins or leaves at each step. The last is in no set.
        let (mut others, lanes) = (0, f64x8::from_fn(simd, |set| set as f64));
        let is_set = lanes.simd_lt(f64::from(1 << (count - 1)));
        for step in 1..=1_u32 << (count - 1).saturating_sub(IN_LANES) {
            let level = IN_LANES + step.trailing_zeros() as usize;
            let sign = if others >> level & 1 == 0 { 1.0 } else { -1.0 };
            let mut squares = f64x8::splat(simd, 0.0);
            for class in &mut *classes {
                let excesses = class.step(simd, level, sign);
                squares += excesses * excesses;
            }
            contest.offer(or_zero(is_set, all.step(simd, level, sign)), squares, |lane| {
                others | lane as u32
            });
            others ^= 1 << level;
        }
        contest.take_division(leader)
    }
}
