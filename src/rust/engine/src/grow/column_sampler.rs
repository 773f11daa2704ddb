//! Draws the columns that a node of a forest searches.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// The columns' numbers, in order but for the last sample. One costs no more than its size.
#[derive(Default)]
pub(super) struct ColumnSampler {
    columns: Vec<usize>,
    drawn_last: usize,
}

impl ColumnSampler {
    /// Draws `count` of the numbers in `all`, which count up from 0, and seeds for two children.
    /// They depend on `seed` alone.
    #[inline]
    pub fn sample(&mut self, all: &[usize], count: usize, seed: u64) -> (&[usize], [u64; 2]) {
        if self.columns.is_empty() {
            self.columns = all.to_vec();
        }
        for place in 0..self.drawn_last {
            let column = std::mem::replace(&mut self.columns[place], place);
            if column >= self.drawn_last {
                self.columns[column] = column;
            }
        }
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        for place in 0..count {
            let drawn = random.random_range(place as u32..all.len() as u32);
            self.columns.swap(place, drawn as usize);
        }
        self.drawn_last = count;
        (&self.columns[..count], random.random())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_is_fair_and_does_not_depend_on_earlier_ones() {
        let (all, mut column_sampler, mut times) =
            (Vec::from_iter(0..7), ColumnSampler::default(), [0; 7]);
        for seed in 0..7000 {
            let drawn_last = column_sampler.sample(&all, 3, seed);
            assert_eq!(drawn_last, ColumnSampler::default().sample(&all, 3, seed));
            drawn_last.0.iter().for_each(|&column| times[column] += 1);
        }
        assert!(times.iter().all(|times| (2850..3150).contains(times)), "{times:?}");
    }
}
