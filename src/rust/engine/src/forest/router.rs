//! Turns values into *keys*, and a stored tree's nodes into *steps*, such that one test without a
//! branch serves cuts, sets of levels and missing values alike.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::stored::{Layout, MASK_LEVELS, StoredTree, damaged, not_a_tree};
use crate::data::bitmask::{BLOCK, ones};
use crate::data::{Predictors, Row, partition};
use crate::runtime::{Error, Job, Result, require, try_zeros};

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

    /// Whether a row with this key goes right, unless the step's levels are listed or mapped.
    #[inline(always)]
    pub fn sends_right(&self, key: u64) -> bool {
        key >= self.word << (key as u32 & self.kind())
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

/// What the steps of all nodes on one column share.
#[derive(Debug, Clone, Copy, Default)]
struct Form {
    /// As in its [`Slot`], or 0 if it has none.
    places: [u32; 2],
    kind: u32,
    levels: u32,
    word: Word,
}

/// What the word of a [`Step`] holds.
#[derive(Debug, Clone, Copy, Default)]
enum Word {
    #[default]
    Cut,
    LevelBits,
    LevelCount,
    Value,
}

impl Form {
    const LEAF: Form = Form { places: [0; 2], kind: Step::CUT, levels: 0, word: Word::Value };

    fn of(Slot { levels, places, .. }: Slot) -> Form {
        let (kind, word) = match levels {
            None => (Step::CUT, Word::Cut),
            Some(..=MASK_LEVELS) => (Step::FEW_LEVELS, Word::LevelBits),
            Some(_) => (Step::LISTED, Word::LevelCount),
        };
        Form { places, kind, levels: levels.unwrap_or(0), word }
    }
}

/// Ties stored trees to the data that they are applied to.
pub(crate) struct Router<'a> {
    data: &'a Predictors<'a>,
    layout: Layout<'a>,
    /// That of a leaf, one per training column, and one for any column beyond.
    forms: Vec<Form>,
    /// Per place but the first, the slot that has it.
    owners: Vec<Slot>,
    /// Whether any factor has too many levels for a word.
    pub(super) lists_levels: bool,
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
            Some(Form::of(slot))
        };
        let own =
            layout.positions.iter().zip(layout.levels).map(slot).map(Option::unwrap_or_default);
        let forms = [Form::LEAF].into_iter().chain(own).chain([Form::default()]).collect();
        let lists_levels = owners.iter().any(|slot| slot.levels > Some(MASK_LEVELS));
        Ok(Router { data, layout, forms, owners, lists_levels })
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
        Some(self.forms.get(column + 1)?.places).filter(|places| places[0] > 0)
    }

    /// A node's step, and whether the node is valid but for any list that it refers to. In a pass
    /// over `ALL` nodes, leaves and splits follow one another at random, so there is no branch on
    /// the node. A walk meets one leaf, and works out only what its node needs.
    #[inline(always)]
    fn draft<const ALL: bool>(
        &self,
        node: usize,
        size: usize,
        (column, value, link): (i32, f64, i32),
    ) -> (Step, bool) {
        let (is_leaf, missing_right) = (column == 0, column < 0);
        let form = &self.forms[(column.unsigned_abs() as usize).min(self.forms.len() - 1)];
        let word = |which: Word| match which {
            Word::Cut => number_key(value).wrapping_add(1),
            // The lowest bit lifts a word whose top bit is set above any key of a level.
            Word::LevelBits => {
                ((value as i64 as u64) << 2 | u64::from(!missing_right) << 1 | 1)
                    << (62 - MASK_LEVELS)
            }
            Word::LevelCount => form.levels.into(),
            Word::Value => value.to_bits(),
        };
        let word = if ALL {
            [word(Word::Cut), word(Word::LevelBits), word(Word::LevelCount), word(Word::Value)]
                [form.word as usize]
        } else {
            word(form.word)
        };
        let kind = form.kind + u32::from(is_leaf & (link == 0)) * Step::PURE;
        let right = node + select_unpredictable(is_leaf, 0, link as u32 as usize);
        let step = Step::new(word, form.places[usize::from(missing_right)], kind, right);
        let is_split = (form.places[0] > 0) & (link >= 2) & (right < size) & !value.is_nan();
        let is_prediction = (ALL || is_leaf) && self.layout.admits(value);
        (step, select_unpredictable(is_leaf, is_prediction, is_split))
    }

    /// Checks a node, and makes its step.
    #[inline(always)]
    pub(super) fn step(&self, tree: &StoredTree, node: usize) -> Result<Step> {
        let stored = (tree.columns[node], tree.values[node], tree.links[node]);
        let (step, is_valid) = self.draft::<false>(node, tree.size(), stored);
        is_valid.ok_or_else(|| self.fault(stored.0))?;
        if step.kind() == Step::LISTED {
            tree.list((stored.1 as i32).wrapping_abs())?;
        }
        Ok(step)
    }

    /// The same for all nodes, but their lists are not checked.
    pub(super) fn steps(&self, tree: &StoredTree) -> Result<Vec<Step>> {
        let (nodes, mut are_valid) = (tree.columns.iter().zip(tree.values).zip(tree.links), true);
        let steps = Vec::from_iter(nodes.enumerate().map(|(node, ((&column, &value), &link))| {
            let (step, is_valid) = self.draft::<true>(node, tree.size(), (column, value, link));
            are_valid &= is_valid;
            step
        }));
        if !are_valid {
            (0..tree.size()).try_for_each(|node| self.step(tree, node).map(drop))?;
        }
        Ok(steps)
    }

    /// What is wrong with a node on this column that is not valid.
    #[cold]
    fn fault(&self, column: i32) -> Error {
        match (column.unsigned_abs() as usize).checked_sub(1).map(|column| self.places(column)) {
            None => damaged("a leaf has no prediction"),
            Some(None) => damaged("a split is on an unknown variable"),
            Some(Some(_)) => not_a_tree(),
        }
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
