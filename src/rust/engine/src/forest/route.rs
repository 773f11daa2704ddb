//! Sends rows down stored trees.
//!
//! Values become *keys*, and nodes become *steps*, such that one test without a branch serves cuts,
//! sets of levels and missing values alike. A few rows make each step as they meet its node, so
//! that their cost follows the depth of a tree. Many rows share a table of all its steps, and
//! descend in lockstep, so that their loads overlap.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u64x8;
use prefetch_index::prefetch_index;

use super::stored::{Layout, MASK_LEVELS, StoredTree, damaged, not_a_tree};
use crate::data::bitmask::{BLOCK, ones};
use crate::data::{Predictors, Row};
use crate::runtime::{Job, Result, require, try_zeros};

/// The rows that descend together.
const FLIGHT: usize = 256;
/// The passes between two checks for rows that have arrived.
const PASSES: usize = 4;
/// A table of steps repays its making if there is a row for this many nodes.
const NODES_PER_ROW: usize = 64;

/// A list of levels is searched, unless its factor has no more than these and it gets a bitmap.
const MAPPED_LEVELS: usize = 1024;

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
struct Step {
    /// The least key that goes right, the bits of the levels that go left, or a leaf's value.
    word: u64,
    /// The place of the key among the row's, and below it the step's kind.
    slot_and_kind: u32,
    right: u32,
}

impl Step {
    /// A kind masks the bits of a key that shift the word.
    const CUT: u32 = 0;
    const FEW_LEVELS: u32 = u64::BITS - 1;
    /// The word is the number of levels, which must be looked up in the pool.
    const LISTED: u32 = 1;
    /// The word is the place of the levels' bitmap in the [`Route`].
    const MAPPED: u32 = 2;
    /// A leaf that holds one class.
    const PURE: u32 = 3;

    #[inline(always)]
    fn new(word: u64, slot: u32, kind: u32, right: usize) -> Step {
        Step { word, slot_and_kind: slot * u64::BITS + kind, right: right as u32 }
    }

    #[inline(always)]
    fn slot(&self) -> u32 {
        self.slot_and_kind / u64::BITS
    }

    #[inline(always)]
    fn kind(&self) -> u32 {
        self.slot_and_kind % u64::BITS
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
    /// The number of keys per row.
    pub width: usize,
}

/// A tree that is ready for rows.
pub(super) struct Route<'a> {
    router: &'a Router<'a>,
    pub tree: StoredTree<'a>,
    /// Empty, if each step is made when it is needed.
    steps: Vec<Step>,
    /// A bit for each code that goes right, per mapped step. It is empty if no step lists levels.
    bitmaps: Vec<u64>,
}

impl<'a> Router<'a> {
    pub fn new(layout: Layout<'a>, data: &'a Predictors<'a>, job: &Job) -> Result<Self> {
        layout.check(data)?;
        let has_holes = job.map(data.columns().iter(), |column| {
            Ok(column.scale.levels().is_none() && column.values.has_missing())
        })?;
        require(has_holes.len() < 1 << 25, "there are too many predictors")?;
        // The first key is for leaves to read.
        let mut width = 1;
        let slot = |(&position, &levels): (&Option<usize>, _)| {
            let (column, first) = (position?, width);
            width += 1 + u32::from(has_holes[column]);
            Some(Slot { column, levels, places: [first, width - 1] })
        };
        let slots = layout.positions.iter().zip(layout.levels).map(slot).collect();
        Ok(Router { data, layout, slots, width: width as usize })
    }

    /// Writes the keys of some rows, row by row.
    pub fn write_keys(&self, rows: Range<usize>, keys: &mut [u64]) {
        keys.iter_mut().step_by(self.width).for_each(|first| *first = u64::MAX);
        for &Slot { column, levels, places: [left, right] } in self.slots.iter().flatten() {
            let values = self.data.columns()[column].values;
            for (row, keys) in rows.clone().zip(keys.chunks_exact_mut(self.width)) {
                let value = values.get(row as Row);
                [keys[left as usize], keys[right as usize]] = match levels {
                    None if value.is_nan() => [0, u64::MAX],
                    None => [number_key(value); 2],
                    // A missing level has the code 0.
                    Some(..=MASK_LEVELS) => [level_key(value as u32); 2],
                    Some(_) => [value as u64; 2],
                };
            }
        }
    }

    /// The keys of at most [`BLOCK`] rows, slot by slot.
    pub fn keys_by_slot(&self, rows: Range<usize>) -> Result<Vec<[u64; BLOCK]>> {
        let mut by_row = try_zeros(rows.len() * self.width)?;
        let mut by_slot: Vec<[u64; BLOCK]> = try_zeros(self.width)?;
        self.write_keys(rows, &mut by_row);
        for (row, keys) in by_row.chunks_exact(self.width).enumerate() {
            by_slot.iter_mut().zip(keys).for_each(|(slot, &key)| slot[row] = key);
        }
        Ok(by_slot)
    }

    /// Those of a set of `rows` that go right at an inner node, given their keys by slot.
    #[inline(always)]
    pub fn going_right<V: Simd>(
        &self,
        simd: V,
        tree: &StoredTree,
        node: usize,
        keys: &[[u64; BLOCK]],
        rows: u64,
    ) -> Result<u64> {
        let step = self.step(tree, node)?;
        let (keys, mut right) = (&keys[step.slot() as usize], 0);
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

    /// The places of a training column's keys.
    pub fn places(&self, column: usize) -> Option<[u32; 2]> {
        Some(self.slots.get(column)?.as_ref()?.places)
    }

    /// Makes a tree ready for about this many rows.
    pub(super) fn route(&'a self, tree: StoredTree<'a>, rows: usize) -> Result<Route<'a>> {
        tree.check_lengths()?;
        let (mut steps, mut bitmaps) = (Vec::new(), Vec::new());
        if rows >= tree.size() / NODES_PER_ROW + PASSES {
            steps.reserve_exact(tree.size());
            for node in 0..tree.size() {
                let step = self.step(&tree, node)?;
                let is_listed = step.kind() == Step::LISTED;
                steps.push(if is_listed { mapped(step, &tree, node, &mut bitmaps) } else { step });
            }
        }
        Ok(Route { router: self, tree, steps, bitmaps })
    }

    /// Checks a node, and makes its step.
    #[inline(always)]
    fn step(&self, tree: &StoredTree, node: usize) -> Result<Step> {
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

fn is_listed_right(tree: &StoredTree, node: usize, code: i32) -> bool {
    let place = tree.values[node] as i32;
    if code == 0 {
        return tree.columns[node] < 0;
    }
    let listed = tree.list(place.abs()).expect("its step was made");
    listed.binary_search(&code).is_ok() == (place < 0)
}

/// A listed step, with a bitmap for its list unless that would be too long.
fn mapped(step: Step, tree: &StoredTree, node: usize, bitmaps: &mut Vec<u64>) -> Step {
    // The other kinds of step read the first word, and ignore it.
    let (start, levels) = (bitmaps.len().max(1), step.word as usize);
    bitmaps.resize(start, 0);
    if levels > MAPPED_LEVELS {
        return step;
    }
    let place = tree.values[node] as i32;
    bitmaps.resize(start + levels / BLOCK + 1, if place < 0 { 0 } else { u64::MAX });
    let codes = tree.list(place.abs()).expect("its step was made").iter().map(|&c| c as usize);
    for code in codes.filter(|code| (1..=levels).contains(code)) {
        bitmaps[start + code / BLOCK] ^= 1 << (code % BLOCK);
    }
    bitmaps[start] = bitmaps[start] & !1 | u64::from(tree.columns[node] < 0);
    Step::new(start as u64, step.slot(), Step::MAPPED, step.right as usize)
}

impl Route<'_> {
    /// The memory that it may take.
    pub fn bytes(tree: &StoredTree) -> usize {
        tree.size() * size_of::<Step>() + tree.pool.len().min(tree.size()) * MAPPED_LEVELS / 16
    }

    /// A leaf's value. Its step, if it has one, is still in cache.
    #[inline(always)]
    pub fn value(&self, leaf: usize) -> f64 {
        self.steps
            .get(leaf)
            .map_or_else(|| self.tree.values[leaf], |step| f64::from_bits(step.word))
    }

    /// Whether a leaf is known to hold one class, without a look at the stored tree.
    #[inline(always)]
    pub fn is_pure(&self, leaf: usize) -> bool {
        self.steps.get(leaf).is_some_and(|step| step.kind() == Step::PURE)
    }

    /// The node to which a step leads, given the key at its slot.
    #[inline(always)]
    fn follow<const LISTS: bool>(&self, node: u32, step: &Step, key: u64) -> u32 {
        let mut goes_right = key >= step.word << (key as u32 & step.kind());
        if LISTS {
            let is_mapped = step.kind() == Step::MAPPED;
            let place = select_unpredictable(is_mapped, step.word.wrapping_add(key / 64), 0);
            let bits = self.bitmaps.get(place as usize).unwrap_or(&0);
            goes_right = select_unpredictable(is_mapped, bits >> (key % 64) & 1 == 1, goes_right);
            if step.kind() == Step::LISTED {
                goes_right = is_listed_right(&self.tree, node as usize, key as i32);
            }
        }
        select_unpredictable(goes_right, step.right, node + 1)
    }

    /// Writes the leaves of `rows`, whose keys lie row by row.
    pub fn descend(&self, keys: &[u64], rows: &[Row], leaves: &mut [u32]) -> Result<()> {
        let width = self.router.width;
        self.descend_by(
            rows.len(),
            leaves,
            |i| rows[i] as usize * width,
            |start, slot| keys[start + slot as usize],
        )
    }

    /// Writes the leaves of some travellers. `key` gets what `start` gives for one, and a slot.
    #[inline(always)]
    pub fn descend_by<S: Copy + Default>(
        &self,
        travellers: usize,
        leaves: &mut [u32],
        start: impl Fn(usize) -> S,
        key: impl Fn(S, u32) -> u64,
    ) -> Result<()> {
        let leaves = &mut leaves[..travellers];
        if self.steps.is_empty() {
            for (traveller, leaf) in leaves.iter_mut().enumerate() {
                *leaf = self.walk(|slot| key(start(traveller), slot))?;
            }
        } else if !self.bitmaps.is_empty() {
            self.lockstep::<true, S>(leaves, start, key);
        } else {
            self.lockstep::<false, S>(leaves, start, key);
        }
        Ok(())
    }

    #[inline(always)]
    fn walk(&self, key: impl Fn(u32) -> u64) -> Result<u32> {
        let mut node = 0;
        loop {
            let step = self.router.step(&self.tree, node as usize)?;
            if step.right == node {
                return Ok(node);
            }
            node = self.follow::<true>(node, &step, key(step.slot()));
        }
    }

    /// Those that arrive give up their seats to others, so that the flight stays full.
    #[inline(never)]
    fn lockstep<const LISTS: bool, S: Copy + Default>(
        &self,
        leaves: &mut [u32],
        start: impl Fn(usize) -> S,
        key: impl Fn(S, u32) -> u64,
    ) {
        let steps = &self.steps[..];
        let mut flight = [(0_u32, 0_u32, S::default()); FLIGHT];
        let (mut waiting, mut flying) = (0..leaves.len(), 0);
        loop {
            for (seat, traveller) in flight[flying..].iter_mut().zip(&mut waiting) {
                *seat = (0, traveller as u32, start(traveller));
                flying += 1;
            }
            if flying == 0 {
                return;
            }
            for _ in 0..PASSES {
                for (node, _, start) in &mut flight[..flying] {
                    let step = &steps[*node as usize];
                    *node = self.follow::<LISTS>(*node, step, key(*start, step.slot()));
                    prefetch_index(steps, *node as usize);
                }
            }
            for seat in 0..std::mem::take(&mut flying) {
                let (node, traveller, _) = flight[seat];
                (leaves[traveller as usize], flight[flying % FLIGHT]) = (node, flight[seat]);
                flying += usize::from(steps[node as usize].right != node);
            }
        }
    }
}
