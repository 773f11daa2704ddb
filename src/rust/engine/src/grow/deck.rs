//! Draws the columns that a node of a forest searches.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// The columns' numbers, in order but for the last hand. A deal costs no more than its size.
#[derive(Default)]
pub(super) struct Deck {
    columns: Vec<usize>,
    dealt: usize,
}

impl Deck {
    /// Draws `count` of the numbers in `all`, which count up from 0, and seeds for two children.
    /// They depend on `seed` alone.
    #[inline]
    pub fn deal(&mut self, all: &[usize], count: usize, seed: u64) -> (&[usize], [u64; 2]) {
        if self.columns.is_empty() {
            self.columns = all.to_vec();
        }
        for place in 0..self.dealt {
            let column = std::mem::replace(&mut self.columns[place], place);
            if column >= self.dealt {
                self.columns[column] = column;
            }
        }
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        for place in 0..count {
            let drawn = random.random_range(place as u32..all.len() as u32);
            self.columns.swap(place, drawn as usize);
        }
        self.dealt = count;
        (&self.columns[..count], random.random())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hand_is_fair_and_does_not_depend_on_earlier_ones() {
        let (all, mut deck, mut times) = (Vec::from_iter(0..7), Deck::default(), [0; 7]);
        for seed in 0..7000 {
            let dealt = deck.deal(&all, 3, seed);
            assert_eq!(dealt, Deck::default().deal(&all, 3, seed));
            dealt.0.iter().for_each(|&column| times[column] += 1);
        }
        assert!(times.iter().all(|times| (2850..3150).contains(times)), "{times:?}");
    }
}
