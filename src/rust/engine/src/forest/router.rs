//! Turns values into *keys*, and a stored tree's nodes into *steps*, such that one test without a
//! branch serves cuts, sets of levels and missing values alike.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::stored::{Layout, MASK_LEVELS, StoredTree, damaged, not_a_tree};
use crate::data::bitmask::{BLOCK, ones};
use crate::data::{Predictors, Row, partition};
use crate::runtime::{Job, Result, require, try_zeros};

/// An integer that orders as `value` does, and is neither the least nor the greatest.
#[inline(always)]
fn number_key(value: f64) -> u64 {
    // Adding zero turns −0 into 0.
    let bits = (value + 0.0).to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}

/// A key for one of a few levels, which shifts that level's bit to the top of a [`Step`]'s word.
#[inline(always)]
fn level_key(code: u32) -> u64 {
    1 << 63 | u64::from(MASK_LEVELS - code)
}

/// A node, four to a cache line. A row goes right if its key reaches the `word`, which a level's
/// key first shifts. A leaf leads to itself.
#[derive(Debug, Clone, Copy)]
#[repr(align(16))]
pub(super) struct Step {
    /// The least key that goes right, the bits of the levels that go left, or a leaf's value.
    pub word: u64,
    /// The place of the key among the row's, and below it the step's kind.
    slot_and_kind: u32,
    pub right: u32,
}

impl Step {
    /// A kind masks the bits of a key that shift the word.
    const CUT: u32 = 0;
    const FEW_LEVELS: u32 = u64::BITS - 1;
    /// The word is the number of levels, which must be looked up in the pool.
    pub const LISTED: u32 = 1;
    /// The word is the place of the levels' bitmap in a route.
    pub const MAPPED: u32 = 2;
    /// A leaf that holds one class.
    pub const PURE: u32 = 3;

    #[inline(always)]
    pub fn new(word: u64, slot: u32, kind: u32, right: usize) -> Step {
        Step { word, slot_and_kind: slot * u64::BITS + kind, right: right as u32 }
    }

    #[inline(always)]
    pub fn slot(&self) -> u32 {
        self.slot_and_kind / u64::BITS
    }

    #[inline(always)]
    pub fn kind(&self) -> u32 {
        self.slot_and_kind % u64::BITS
    }

    /// Puts first those of `rows` that go left at its node, unless it is mapped, and gives their
    /// number. `keys` are those at its slot.
    #[inline(always)]
    pub fn partition(
        &self,
        (tree, node): (&StoredTree, usize),
        keys: &[u64],
        rows: &mut [Row],
        spare: &mut [Row],
    ) -> usize {
        let word = self.word;
        match self.kind() {
            Step::CUT => partition(rows, spare, |row| keys[row] >= word),
            Step::FEW_LEVELS => partition(rows, spare, |row| (word << (keys[row] % 64)) >> 63 == 0),
            _ => partition(rows, spare, |row| is_listed_right(tree, node, keys[row] as i32)),
        }
    }
}

/// Where a column's key is among a row's keys.
#[derive(Debug, Clone, Copy)]
struct Slot {
    column: usize,
    levels: Option<u32>,
    /// The keys for splits that send missing values left, and right. They differ only if the
    /// column is a number and some are missing.
    places: [u32; 2],
}

/// Ties stored trees to the data that they are applied to.
pub(crate) struct Router<'a> {
    data: &'a Predictors<'a>,
    layout: Layout<'a>,
    /// Per training column.
    slots: Vec<Option<Slot>>,
    /// Per place but the first, the slot that has it.
    owners: Vec<Slot>,
}

impl<'a> Router<'a> {
    pub fn new(layout: Layout<'a>, data: &'a Predictors<'a>, job: &Job) -> Result<Self> {
        layout.check(data)?;
        let has_holes = job.map(data.columns().iter(), |column| {
            Ok(column.scale.levels().is_none() && column.values.has_missing())
        })?;
        require(has_holes.len() < 1 << 25, "there are too many predictors")?;
        // The first key is for leaves to read.
        let mut owners = Vec::with_capacity(has_holes.len());
        let slot = |(&position, &levels): (&Option<usize>, _)| {
            let (column, first) = (position?, 1 + owners.len() as u32);
            let slot =
                Slot { column, levels, places: [first, first + u32::from(has_holes[column])] };
            owners.resize(slot.places[1] as usize, slot);
            Some(slot)
        };
        let slots = layout.positions.iter().zip(layout.levels).map(slot).collect();
        Ok(Router { data, layout, slots, owners })
    }

    /// The number of keys per row.
    pub fn width(&self) -> usize {
        1 + self.owners.len()
    }

    /// Writes the keys at one `place` of some rows.
    pub fn write_keys(&self, place: usize, rows: Range<usize>, keys: &mut [u64]) {
        let Some(&Slot { column, levels, places }) = self.owners.get(place.wrapping_sub(1)) else {
            return keys.fill(u64::MAX);
        };
        let values = self.data.columns()[column].values;
        let missing = if place == places[0] as usize { 0 } else { u64::MAX };
        for (key, value) in keys.iter_mut().zip(rows.map(|row| values.get(row as Row))) {
            *key = match levels {
                None if value.is_nan() => missing,
                None => number_key(value),
                // A missing level has the code 0.
                Some(..=MASK_LEVELS) => level_key(value as u32),
                Some(_) => value as u64,
            };
        }
    }

    /// The keys of some rows, place by place, with `stride` entries for each.
    pub fn keys(&self, rows: Range<usize>, stride: usize) -> Result<Vec<u64>> {
        let mut keys = try_zeros(self.width() * stride)?;
        for (place, keys) in keys.chunks_exact_mut(stride).enumerate() {
            self.write_keys(place, rows.clone(), keys);
        }
        Ok(keys)
    }

    /// Those of a set of `rows` that go right at an inner node, given their keys with a stride of
    /// [`BLOCK`].
    #[inline(always)]
    pub fn going_right<V: Simd>(
        &self,
        simd: V,
        tree: &StoredTree,
        node: usize,
        keys: &[u64],
        rows: u64,
    ) -> Result<u64> {
        let step = self.step(tree, node)?;
        let (keys, mut right) = (&keys[step.slot() as usize * BLOCK..][..BLOCK], 0);
        if step.kind() == Step::LISTED {
            let is_right = |&row: &usize| is_listed_right(tree, node, keys[row] as i32);
            return Ok(ones(rows).filter(is_right).fold(0, |right, row| right | 1 << row));
        }
        for (vector, keys) in keys.as_chunks().0.iter().enumerate() {
            let keys = u64x8::load_array_ref(simd, keys);
            let words = u64x8::splat(simd, step.word) << (keys & u64::from(step.kind()));
            right |= keys.simd_ge(words).to_bitmask() << (vector * 8);
        }
        Ok(right & rows)
    }

    /// The same for a list: puts first those that go left, and gives their number.
    #[inline(always)]
    pub fn partition(
        &self,
        (tree, node): (&StoredTree, usize),
        (keys, stride): (&[u64], usize),
        rows: &mut [Row],
        spare: &mut [Row],
    ) -> Result<usize> {
        let step = self.step(tree, node)?;
        Ok(step.partition((tree, node), &keys[step.slot() as usize * stride..], rows, spare))
    }

    /// The places of a training column's keys.
    pub fn places(&self, column: usize) -> Option<[u32; 2]> {
        Some(self.slots.get(column)?.as_ref()?.places)
    }

    /// Checks a node, and makes its step.
    #[inline(always)]
    pub(super) fn step(&self, tree: &StoredTree, node: usize) -> Result<Step> {
        let (column, value, link) = (tree.columns[node], tree.values[node], tree.links[node]);
        if column == 0 {
            let leaf = Step::new(value.to_bits(), 0, u32::from(link == 0) * Step::PURE, node);
            let is_valid = self.layout.admits(value);
            return is_valid.then_some(leaf).ok_or_else(|| damaged("a leaf has no prediction"));
        }
        let Some(Some(slot)) = self.slots.get(column.unsigned_abs() as usize - 1) else {
            return Err(damaged("a split is on an unknown variable"));
        };
        if link < 2 || link as usize >= tree.size() - node || value.is_nan() {
            return Err(not_a_tree());
        }
        let missing_right = column < 0;
        let (word, kind) = match slot.levels {
            None => (number_key(value) + 1, Step::CUT),
            Some(..=MASK_LEVELS) => {
                // The lowest bit lifts a word whose top bit is set above any key of a level.
                let bits = (value as u64) << 2 | u64::from(!missing_right) << 1 | 1;
                (bits << (62 - MASK_LEVELS), Step::FEW_LEVELS)
            }
            Some(levels) => {
                tree.list((value as i32).wrapping_abs())?;
                (levels.into(), Step::LISTED)
            }
        };
        Ok(Step::new(word, slot.places[usize::from(missing_right)], kind, node + link as usize))
    }
}

pub(super) fn is_listed_right(tree: &StoredTree, node: usize, code: i32) -> bool {
    let place = tree.values[node] as i32;
    if code == 0 {
        return tree.columns[node] < 0;
    }
    let listed = tree.list(place.abs()).expect("its step was made");
    listed.binary_search(&code).is_ok() == (place < 0)
}
