//! A set of bins, against which a block of rows is tested at once.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64};

use super::RowSet;
use super::bitmask::BLOCK;

/// A bit for each value of a byte. Its low four bits and its top bit pick an entry, and the three
/// between pick the bit: that is what a byte shuffle can look up.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct ByteSet([[u8; 16]; 2]);

impl ByteSet {
    pub fn insert(&mut self, byte: u8) {
        self.0[usize::from(byte >> 7)][usize::from(byte & 15)] |= 1 << (byte >> 4 & 7);
    }

    #[inline(always)]
    pub fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte >> 7)][usize::from(byte & 15)] >> (byte >> 4 & 7) & 1 == 1
    }

    /// Those of `rows` whose byte is in the set.
    pub fn select(&self, rows: &RowSet, bytes: &[[u8; BLOCK]]) -> RowSet {
        dispatch!(Level::new(), simd => rows.filter(
            #[inline(always)]
            |block| self.contains_each(simd, &bytes[block.number])
        ))
    }

    /// Bit i tells whether byte i is in the set.
    #[inline(always)]
    pub fn contains_each<V: Simd>(&self, simd: V, bytes: &[u8; BLOCK]) -> u64 {
        const BITS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128];
        let bytes = u8x64::load_array_ref(simd, bytes);
        let look_up = {
            #[inline(always)]
            |table, places: u8x64<V>| {
                u8x64::block_splat(u8x16::load_array(simd, table)).swizzle_dyn_within_blocks(places)
            }
        };
        let (low, high) = (look_up(self.0[0], bytes & 15), look_up(self.0[1], bytes & 15));
        let (entries, bit) = (bytes.simd_gt(127).select(high, low), look_up(BITS, bytes >> 4));
        (entries & bit).simd_eq(bit).to_bitmask()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::bitmask::bits;

    #[test]
    fn a_set_holds_its_own_bytes_and_no_others() {
        for step in [1, 3, 7, 16, 255] {
            let mut set = ByteSet::default();
            (0..=255).step_by(step).for_each(|byte| set.insert(byte));
            for bytes in Vec::from_iter(0..=255).as_chunks().0 {
                let expected = bits(bytes.iter(), |&byte| usize::from(byte) % step == 0);
                for level in [Level::new(), Level::baseline()] {
                    assert_eq!(dispatch!(level, simd => set.contains_each(simd, bytes)), expected);
                }
            }
        }
    }
}
