//! Sends rows down stored trees.
//!
//! Values become *keys*, and nodes become *steps*, such that one test without a branch serves cuts,
//! sets of levels and missing values alike. A few rows make each step as they meet its node, so
//! that their cost follows the depth of a tree. Many rows share a table of all its steps. Near the
//! root they are divided node by node, and below that they descend in lockstep, so that their loads
//! overlap.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u64x8;
use multiversion::multiversion;
use prefetch_index::prefetch_index;

use super::stored::{Layout, MASK_LEVELS, StoredTree, damaged, not_a_tree};
use crate::data::bitmask::{BLOCK, ones};
use crate::data::{Predictors, Row};
use crate::runtime::{Job, Result, require, try_zeros};

/// The rows that descend together.
const FLIGHT: usize = 256;
/// The passes between two checks for rows that have arrived.
const PASSES: usize = 4;
/// Fewer rows than this do not repay a loop of their own at a node.
const LEAST_DIVIDED: usize = 24;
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
    /// Per place but the first, the slot that has it.
    owners: Vec<Slot>,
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

    /// Those of a set of `rows` that go right at an inner node, given their keys with a stride of [`BLOCK`].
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
        select_unpredictable(self.is_right::<LISTS>(node, step, key), step.right, node + 1)
    }

    #[inline(always)]
    fn is_right<const LISTS: bool>(&self, node: u32, step: &Step, key: u64) -> bool {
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
        goes_right
    }

    /// Reorders `rows`, and writes the leaf of each. `keys` have `stride` entries for each place.
    pub fn descend(
        &self,
        (keys, stride): (&[u64], usize),
        rows: &mut [Row],
        leaves: &mut [u32],
    ) -> Result<()> {
        self.divide((keys, stride), 0, rows, leaves);
        let key = |row: Row, slot: u32| keys[slot as usize * stride + row as usize];
        self.descend_by(&mut leaves[..rows.len()], |traveller| rows[traveller], key)
    }

    /// Sends `rows` from a node down to where they are few, and writes the node of each. It recurses
    /// into the side with fewer, and so at most 32 deep.
    fn divide(
        &self,
        (keys, stride): (&[u64], usize),
        mut node: u32,
        mut rows: &mut [Row],
        mut nodes: &mut [u32],
    ) {
        while rows.len() >= LEAST_DIVIDED
            && let Some(step) = self.steps.get(node as usize).filter(|step| step.right != node)
        {
            let (own, word) = (&keys[step.slot() as usize * stride..][..stride], step.word);
            let middle = match step.kind() {
                Step::CUT => partition(rows, nodes, |row| own[row] >= word),
                Step::FEW_LEVELS => {
                    partition(rows, nodes, |row| (word << (own[row] % 64)) >> 63 == 0)
                }
                Step::MAPPED => {
                    let bits = &self.bitmaps[word as usize..];
                    partition(rows, nodes, |row| {
                        bits[own[row] as usize / 64] >> (own[row] % 64) & 1 == 1
                    })
                }
                _ => partition(rows, nodes, |row| self.is_right::<true>(node, step, own[row])),
            };
            let ((left, right), (to_left, to_right)) =
                (rows.split_at_mut(middle), nodes.split_at_mut(middle));
            let mut sides = [(node + 1, left, to_left), (step.right, right, to_right)];
            if sides[0].1.len() > sides[1].1.len() {
                sides.swap(0, 1);
            }
            let [fewer, more] = sides;
            self.divide((keys, stride), fewer.0, fewer.1, fewer.2);
            (node, rows, nodes) = more;
        }
        nodes[..rows.len()].fill(node);
    }

    /// Moves some travellers from their `nodes` to their leaves. `key` gets what `start` gives for
    /// one, and a slot.
    #[inline(always)]
    pub fn descend_by<S: Copy + Default>(
        &self,
        nodes: &mut [u32],
        start: impl Fn(usize) -> S,
        key: impl Fn(S, u32) -> u64,
    ) -> Result<()> {
        if self.steps.is_empty() {
            for (traveller, node) in nodes.iter_mut().enumerate() {
                *node = self.walk(*node, |slot| key(start(traveller), slot))?;
            }
        } else if !self.bitmaps.is_empty() {
            lockstep::<true, S>(self, nodes, start, key);
        } else {
            lockstep::<false, S>(self, nodes, start, key);
        }
        Ok(())
    }

    #[inline(always)]
    fn walk(&self, mut node: u32, key: impl Fn(u32) -> u64) -> Result<u32> {
        loop {
            let step = self.router.step(&self.tree, node as usize)?;
            if step.right == node {
                return Ok(node);
            }
            node = self.follow::<true>(node, &step, key(step.slot()));
        }
    }
}

/// Puts the rows that go left first, and gives their number. `spare` is as long.
#[inline(always)]
fn partition(rows: &mut [Row], spare: &mut [Row], is_right: impl Fn(usize) -> bool) -> usize {
    let mut rights = 0;
    for position in 0..rows.len() {
        let row = rows[position];
        (rows[position - rights], spare[rights]) = (row, row);
        rights += usize::from(is_right(row as usize));
    }
    let middle = rows.len() - rights;
    rows[middle..].copy_from_slice(&spare[..rights]);
    middle
}

/// Those that arrive give up their seats to others, so that the flight stays full.
#[multiversion(targets("x86_64+avx2+bmi2"))]
fn lockstep<const LISTS: bool, S: Copy + Default>(
    route: &Route,
    nodes: &mut [u32],
    start: impl Fn(usize) -> S,
    key: impl Fn(S, u32) -> u64,
) {
    let steps = &route.steps[..];
    let mut flight = [(0_u32, 0_u32, S::default()); FLIGHT];
    let (mut boarded, mut flying) = (0, 0);
    loop {
        while flying < FLIGHT && boarded < nodes.len() {
            let node = nodes[boarded];
            flight[flying] = (node, boarded as u32, start(boarded));
            flying += usize::from(steps[node as usize].right != node);
            boarded += 1;
        }
        if flying == 0 {
            return;
        }
        for _ in 0..PASSES {
            for (node, _, start) in &mut flight[..flying] {
                let step = &steps[*node as usize];
                *node = route.follow::<LISTS>(*node, step, key(*start, step.slot()));
                prefetch_index(steps, *node as usize);
            }
        }
        for seat in 0..std::mem::take(&mut flying) {
            let (node, traveller, _) = flight[seat];
            (nodes[traveller as usize], flight[flying % FLIGHT]) = (node, flight[seat]);
            flying += usize::from(steps[node as usize].right != node);
        }
    }
}
