//! Tests the codes of a block of items at once, for a bit each.

use std::array::from_fn;
use std::ops::Range;

use bytemuck::cast;
use wide::i16x16;

use super::coding::Code;
use crate::data::Item;
use crate::data::bitmask::{BLOCK, first_bits};

const WIDTH: usize = 16;

/// One column's codes for at most [`BLOCK`] items.
pub(crate) struct CodeBlock {
    pub codes: [Code; BLOCK],
    count: usize,
}

impl CodeBlock {
    #[inline(always)]
    pub fn new(codes: &[Code], items: &[Item]) -> Self {
        let code = |item: Item| codes[item as usize];
        // A loop of fixed length is unrolled.
        let codes = match items.first_chunk::<BLOCK>() {
            Some(full) => from_fn(|i| code(full[i])),
            None => {
                let mut some = [0; BLOCK];
                some.iter_mut().zip(items).for_each(|(slot, &item)| *slot = code(item));
                some
            }
        };
        CodeBlock { codes, count: items.len() }
    }

    /// Bit i tells whether the code of item i lies in any of `ranges`.
    #[inline(always)]
    pub fn within(&self, ranges: impl IntoIterator<Item = Range<Code>>) -> u64 {
        let codes: [i16x16; BLOCK / WIDTH] = cast(self.codes);
        let mut inside = [i16x16::ZERO; BLOCK / WIDTH];
        // Vectors compare as signed numbers, so the top bits are flipped.
        let flipped = |code: Code| i16x16::splat(code as i16 ^ i16::MIN);
        for range in ranges {
            let (start, length) = (flipped(range.start), flipped(range.end - range.start));
            for (inside, codes) in inside.iter_mut().zip(codes) {
                *inside |= length.simd_gt(codes - start);
            }
        }
        let join = |bits, part: &i16x16| bits << WIDTH | u64::from(part.to_bitmask() as u16);
        inside.iter().rev().fold(0, join) & first_bits(self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_hold_on_both_sides_of_the_top_bit() {
        let block = CodeBlock::new(&[5, 0, 0x7FFF, 0x8000, 0xFF00], &[1, 0, 2, 3, 4]);
        assert_eq!(block.within([0..5, 0x8000..0xFF00]), 0b01001);
        assert_eq!(block.within([5..5, 1..0xFF01]), 0b11110);
    }
}
