//! Divides a node's rows between its children, while a tree grows.

use std::borrow::Cow;

use fearless_simd::{Level, Simd, dispatch};
use smallvec::SmallVec;

use super::{Branch, Rule, Side, Split};
use crate::data::bitmask::within;
use crate::data::{Bins, Block, ByteSet, RowSet, bin_of};

/// Where the rows of a set have been sent so far.
#[derive(Clone)]
pub(crate) struct Placement<'a> {
    /// The rows sent left, and those sent right.
    pub sides: [RowSet; 2],
    pub unplaced: Cow<'a, RowSet>,
}

impl<'a> Placement<'a> {
    /// Where `split` sends some rows.
    pub fn new(rows: &'a RowSet, split: &Split, bins: &Bins) -> Self {
        let mut placement = Placement { sides: Default::default(), unplaced: Cow::Borrowed(rows) };
        placement.apply(split, bins);
        placement
    }

    /// Whether every row has a side.
    pub fn is_complete(&self) -> bool {
        self.unplaced.is_empty()
    }

    /// Applies `split` to the unplaced rows.
    #[inline]
    pub fn apply(&mut self, split: &Split, bins: &Bins) {
        if !self.is_complete() {
            let rows = &*self.unplaced;
            let (sides, unplaced) =
                dispatch!(Level::new(), simd => divide(simd, rows, split, bins));
            self.sides.iter_mut().zip(sides).for_each(|(all, more)| all.extend(more));
            self.unplaced = Cow::Owned(unplaced);
        }
    }

    /// Sends all unplaced rows to one side, if one is given.
    pub fn send_rest(&mut self, side: Option<Side>) {
        if let Some(side) = side {
            self.sides[side as usize].extend(std::mem::take(&mut self.unplaced).into_owned());
        }
    }

    /// The sides, once the unplaced rows have followed a branch's surrogates and its fallback.
    pub fn finish(mut self, branch: &Branch, bins: &Bins) -> [RowSet; 2] {
        branch.surrogates.iter().for_each(|split| self.apply(split, bins));
        self.send_rest(branch.fallback);
        self.sides
    }
}

/// `test` gives the mask of a block's rows that have a side, and of those that, if so, go to `side`.
/// `revise` may then move some of those that have one.
#[inline(always)]
fn divide_by(
    rows: &RowSet,
    side: Side,
    test: impl Fn(Block) -> [u64; 2],
    revise: impl FnOnce(&mut [Block]),
) -> ([RowSet; 2], RowSet) {
    let (mut passed, mut lacking) = (rows.blocks().to_vec(), 0);
    for block in &mut passed {
        let [sided, passes] = test(*block);
        lacking |= block.mask & !sided;
        block.mask &= sided & passes;
    }
    revise(&mut passed);
    let (mut sides, mut unplaced) = (rows.part(passed), RowSet::default());
    if lacking != 0 {
        [unplaced, sides[1]] = {
            let mut absent = sides[1].blocks().to_vec();
            absent.iter_mut().for_each(
                #[inline(always)]
                |block| block.mask &= !test(*block)[0],
            );
            sides[1].part(absent)
        };
    }
    if side == Side::Right {
        sides.reverse();
    }
    (sides, unplaced)
}

/// The rows that `split` sends to each side, and the others.
#[inline(always)]
fn divide<V: Simd>(simd: V, rows: &RowSet, split: &Split, all: &Bins) -> ([RowSet; 2], RowSet) {
    let (bins, source) = (&all.columns[split.column], all.data.columns()[split.column]);
    let (values, missing, has_missing) = (source.values, bins.missing(), bins.has_missing);
    match &split.rule {
        // Rows that are far apart have just been read by row, and their columns are not in cache.
        &Rule::Cut { cut, below } if rows.is_scattered() => {
            let (doubtful, code) = (usize::from(bins.bin_at(cut)), all.codes(split.column));
            let is_below = |row| match bin_of(code(row)) {
                bin if bin == doubtful => Rule::is_below(all.value(split.column, row), cut),
                bin => bin < doubtful,
            };
            let is_present = |row| bin_of(code(row)) != usize::from(missing);
            let present = |block: Block| if has_missing { block.filter(is_present) } else { !0 };
            divide_by(
                rows,
                below,
                #[inline(always)]
                |block| [present(block), block.filter(is_below)],
                |_| (),
            )
        }
        &Rule::Cut { cut, below } => {
            let (doubtful, blocks) = (bins.bin_at(cut), &bins.blocks[..]);
            let sole = bins.sole_values[usize::from(doubtful)];
            let end = doubtful + u8::from(sole.is_some_and(|value| Rule::is_below(value, cut)));
            let test = {
                #[inline(always)]
                |block: Block| {
                    let row_bins = &blocks[block.number];
                    let present = if has_missing { within(simd, row_bins, 0..missing) } else { !0 };
                    [present, within(simd, row_bins, 0..end)]
                }
            };
            // The rows in the cut's own bin are found first, so that the reads of their values overlap.
            let read_values = {
                #[inline(always)]
                |passed: &mut [Block]| {
                    let mut unread = SmallVec::<(usize, Block), 32>::new();
                    for (position, &block) in rows.blocks().iter().enumerate() {
                        let mask = block.mask
                            & within(simd, &blocks[block.number], doubtful..doubtful + 1);
                        if mask != 0 {
                            unread.push((position, Block { mask, ..block }));
                        }
                    }
                    for &(position, block) in &unread {
                        passed[position].mask |=
                            block.filter(|row| Rule::is_below(values.get(row), cut));
                    }
                }
            };
            divide_by(
                rows,
                below,
                test,
                #[inline(always)]
                |passed| {
                    if sole.is_none() {
                        read_values(passed)
                    }
                },
            )
        }
        Rule::Levels(levels) if bins.sole_values.iter().all(Option::is_some) => {
            let (mut sided, mut left) = (ByteSet::default(), ByteSet::default());
            let mut levels = levels.iter().peekable();
            for (bin, &code) in (0..=u8::MAX).zip(bins.sole_values.iter().flatten()) {
                while levels.next_if(|level| level.0 < code as u32).is_some() {}
                if let Some(&(_, side)) = levels.next_if(|level| level.0 == code as u32) {
                    sided.insert(bin);
                    if side == Side::Left {
                        left.insert(bin);
                    }
                }
            }
            let test = {
                #[inline(always)]
                |block: Block| {
                    let row_bins = &bins.blocks[block.number];
                    [sided.contains_each(simd, row_bins), left.contains_each(simd, row_bins)]
                }
            };
            divide_by(rows, Side::Left, test, |_| ())
        }
        Rule::Levels(levels) => {
            // A table of all declared levels must not cost more than a search per row would.
            let declared = source.scale.levels().unwrap_or(0) as usize;
            let mut table = vec![None; if declared <= 16 * rows.len() { declared + 1 } else { 0 }];
            if !table.is_empty() {
                levels.iter().for_each(|&(level, side)| table[level as usize] = Some(side));
            }
            // A missing value becomes 0, which is no level's code.
            let side = |row| match table.get(values.get(row) as usize) {
                Some(&side) => side,
                None => split.rule.side(values.get(row)),
            };
            let test = |block: Block| {
                [
                    block.filter(|row| side(row).is_some()),
                    block.filter(|row| side(row) == Some(Side::Left)),
                ]
            };
            divide_by(rows, Side::Left, test, |_| ())
        }
    }
}
