//! A set of bins, against which a block of rows is tested at once.

use super::RowSet;
use super::bitmask::{BLOCK, bits};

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
        rows.filter(|block| self.contains_each(&bytes[block.number]))
    }

    /// Bit i tells whether byte i is in the set. AVX2 is ten times as fast at that.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn contains_each(&self, bytes: &[u8; BLOCK]) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has AVX2.
            return unsafe { self.contains_each_by_shuffles(bytes) };
        }
        bits(bytes.iter(), |&byte| self.contains(byte))
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn contains_each_by_shuffles(&self, bytes: &[u8; BLOCK]) -> u64 {
        use std::arch::x86_64::*;

        use bytemuck::cast;

        let [low, high]: [__m256i; 2] = cast(self.0.map(|half| [half; 2]));
        let powers = _mm256_set1_epi64x(0x8040_2010_0804_0201_u64 as i64);
        let test = |bytes: __m256i| {
            // A shuffle gives 0 for an index whose top bit is set.
            let flipped = _mm256_xor_si256(bytes, _mm256_set1_epi8(i8::MIN));
            let entries = _mm256_or_si256(
                _mm256_shuffle_epi8(low, bytes),
                _mm256_shuffle_epi8(high, flipped),
            );
            let bit = _mm256_and_si256(_mm256_srli_epi16::<4>(bytes), _mm256_set1_epi8(7));
            let bit = _mm256_shuffle_epi8(powers, bit);
            u64::from(
                _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_and_si256(entries, bit), bit)) as u32
            )
        };
        let [first, second]: [__m256i; 2] = cast(*bytes);
        test(first) | test(second) << 32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_holds_its_own_bytes_and_no_others() {
        for step in [1, 3, 7, 16, 255] {
            let mut set = ByteSet::default();
            (0..=255).step_by(step).for_each(|byte| set.insert(byte));
            for bytes in Vec::from_iter(0..=255).as_chunks().0 {
                let expected = bits(bytes.iter(), |&byte| usize::from(byte) % step == 0);
                assert_eq!(set.contains_each(bytes), expected);
                assert_eq!(bits(bytes.iter(), |&byte| set.contains(byte)), expected);
            }
        }
    }
}
