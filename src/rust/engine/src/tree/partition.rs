//! Divides a node's rows between its children, while a tree grows.

use std::array::from_fn;

use super::{Rule, Side, Split};
use crate::data::bitmask::{BLOCK, within};
use crate::data::{Bins, Block, RowSet, Values};

/// With fewer rows than this in the average block, each row's level is looked up on its own.
const DENSE_ROWS: usize = 12;

/// Where the rows of a set have been sent so far.
pub(crate) struct Placement<'a> {
    rows: &'a RowSet,
    /// Per block of `rows`, those sent left and those sent right.
    masks: Vec<[u64; 2]>,
    is_complete: bool,
}

impl<'a> Placement<'a> {
    pub fn new(rows: &'a RowSet) -> Self {
        Placement { rows, masks: vec![[0; 2]; rows.blocks().len()], is_complete: rows.is_empty() }
    }

    /// Whether every row has a side.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    #[inline(always)]
    fn select(&self, mask: impl Fn(u64, [u64; 2]) -> u64) -> RowSet {
        let blocks = self.rows.blocks().iter().zip(&self.masks);
        RowSet::from_blocks(
            blocks.map(|(&all, &sides)| Block { mask: mask(all.mask, sides), ..all }),
        )
    }

    /// The rows sent left, and those sent right.
    pub fn sides(&self) -> [RowSet; 2] {
        if self.rows.is_empty() {
            return Default::default();
        }
        [0, 1].map(|side| self.select(|_, sides| sides[side]))
    }

    pub fn unplaced(&self) -> RowSet {
        if self.is_complete {
            return RowSet::default();
        }
        self.select(|all, [left, right]| all & !(left | right))
    }

    /// The number of rows that have a side.
    pub fn placed(&self) -> usize {
        if self.is_complete {
            return self.rows.len();
        }
        self.masks.iter().map(|[left, right]| (left | right).count_ones() as usize).sum()
    }

    /// Sends all unplaced rows to one side.
    pub fn send_rest(&mut self, side: Side) {
        self.send(side, |_| [u64::MAX; 2]);
    }

    /// `test` gives, for some unplaced rows, the mask of those that have a side and the mask of
    /// those that, if so, go to `side`.
    #[inline(always)]
    fn send(&mut self, side: Side, test: impl Fn(Block) -> [u64; 2]) {
        if self.is_complete {
            return;
        }
        let (flip, mut remaining) = (if side == Side::Left { 0 } else { u64::MAX }, 0);
        for (&block, [left, right]) in self.rows.blocks().iter().zip(&mut self.masks) {
            let mask = block.mask & !(*left | *right);
            let [sided, passed] = test(Block { mask, ..block });
            *left |= mask & sided & (passed ^ flip);
            *right |= mask & sided & !(passed ^ flip);
            remaining |= mask & !sided;
        }
        self.is_complete = remaining == 0;
    }

    /// Applies `split` to the unplaced rows.
    pub fn apply(&mut self, split: &Split, all: &Bins) {
        if self.is_complete {
            return;
        }
        let (bins, source) = (&all.columns[split.column], all.data.columns()[split.column]);
        let (values, missing) = (source.values, bins.missing());
        match &split.rule {
            &Rule::Cut { cut, below } => {
                let doubtful = bins.bin_at(cut);
                let sole = bins.sole_values[usize::from(doubtful)];
                let last_below = sole.map(|value| Rule::is_below(value, cut));
                self.send(below, |block| {
                    let row_bins = &bins.blocks[block.number];
                    let at_cut = within(row_bins, doubtful..=doubtful);
                    let below = match last_below {
                        Some(is_below) => {
                            if is_below {
                                at_cut
                            } else {
                                0
                            }
                        }
                        None => Block { mask: block.mask & at_cut, ..block }
                            .filter(|row| Rule::is_below(values.get(row), cut)),
                    };
                    let absent =
                        if bins.has_missing { within(row_bins, missing..=missing) } else { 0 };
                    [!absent, within(row_bins, 0..=doubtful) & !at_cut | below]
                });
            }
            Rule::Levels(_) if bins.sole_values.iter().all(Option::is_some) => {
                let mut sides = [NO_SIDE; 256];
                for (side, level) in sides.iter_mut().zip(bins.sole_values.iter().flatten()) {
                    *side = split.rule.side(*level).map_or(NO_SIDE, |side| side as u8);
                }
                self.send_by_table(&sides, bins.blocks.as_flattened(), usize::from);
            }
            Rule::Levels(levels) => {
                let (Some(declared), Values::Integer(codes)) = (source.scale.levels(), values)
                else {
                    unreachable!("only a factor is split by its levels");
                };
                if declared as usize > 16 * self.rows.len() {
                    let side = |row| split.rule.side(values.get(row));
                    return self.send(Side::Left, |block| {
                        let left = block.filter(|row| side(row) == Some(Side::Left));
                        [block.filter(|row| side(row).is_some()), left]
                    });
                }
                let mut sides = vec![NO_SIDE; declared as usize + 1];
                levels.iter().for_each(|&(level, side)| sides[level as usize] = side as u8);
                self.send_by_table(&sides, codes, |code| code.max(0) as usize);
            }
        }
    }

    /// Sends each row to the entry of `sides` at the `position` of its key.
    #[inline(always)]
    fn send_by_table<T: Copy>(&mut self, sides: &[u8], keys: &[T], position: impl Fn(T) -> usize) {
        let is_dense = self.rows.len() >= DENSE_ROWS * self.masks.len();
        self.send(Side::Left, |block| {
            let keys = &keys[block.row(0) as usize..];
            if let Some(keys) = keys.first_chunk::<BLOCK>().filter(|_| is_dense) {
                let found = from_fn(|bit| sides[position(keys[bit])]);
                return [within(&found, 0..=1), within(&found, 0..=0)];
            }
            let (mut left, mut masks) = (block.mask, [0; 2]);
            while left != 0 {
                let bit = left.trailing_zeros();
                let side = sides[position(keys[bit as usize])];
                masks[0] |= u64::from(side != NO_SIDE) << bit;
                masks[1] |= u64::from(side == Side::Left as u8) << bit;
                left &= left - 1;
            }
            masks
        });
    }
}

/// Follows the two [`Side`]s in a table of bytes.
const NO_SIDE: u8 = 2;
