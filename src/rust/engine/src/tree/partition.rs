//! Divides a node's rows between its children, while a tree grows.

use super::{Rule, Side, Split};
use crate::data::bitmask::within;
use crate::data::{Bins, Block, ByteSet, RowSet, bin_of};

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
    fn send(&mut self, side: Side, mut test: impl FnMut(Block) -> [u64; 2]) {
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
        // Rows that are far apart have just been read by row, and their columns are not in cache.
        let is_scattered = 2 * self.rows.len() < 3 * self.masks.len();
        let code = all.codes(split.column);
        match &split.rule {
            &Rule::Cut { cut, below } if is_scattered => {
                let doubtful = usize::from(bins.bin_at(cut));
                let is_below = |row| match bin_of(code(row)) {
                    bin if bin == doubtful => Rule::is_below(all.value(split.column, row), cut),
                    bin => bin < doubtful,
                };
                let is_present = |row| bin_of(code(row)) != usize::from(missing);
                self.send(below, |block| {
                    [
                        if bins.has_missing { block.filter(is_present) } else { u64::MAX },
                        block.filter(is_below),
                    ]
                });
            }
            &Rule::Cut { cut, below } => {
                let doubtful = bins.bin_at(cut);
                let sole = bins.sole_values[usize::from(doubtful)];
                let sole_below =
                    if sole.is_some_and(|value| Rule::is_below(value, cut)) { u64::MAX } else { 0 };
                // Rows in the cut's own bin count as not below, until their values are read. That
                // comes afterwards, in a loop where the reads can overlap.
                let (mut unread, mut position) = (Vec::new(), 0);
                self.send(below, |block| {
                    let row_bins = &bins.blocks[block.number];
                    let at_cut = within(row_bins, doubtful..=doubtful);
                    if sole.is_none() && block.mask & at_cut != 0 {
                        unread.push((position, Block { mask: block.mask & at_cut, ..block }));
                    }
                    position += 1;
                    let absent =
                        if bins.has_missing { within(row_bins, missing..=missing) } else { 0 };
                    [!absent, within(row_bins, 0..=doubtful) & (!at_cut | sole_below)]
                });
                for (position, block) in unread {
                    let moved = block.filter(|row| Rule::is_below(values.get(row), cut));
                    self.masks[position] = self.masks[position].map(|side| side ^ moved);
                }
            }
            Rule::Levels(levels) if bins.sole_values.iter().all(Option::is_some) => {
                let (mut sided, mut left, mut levels) =
                    (ByteSet::default(), ByteSet::default(), levels.iter().peekable());
                for (bin, &code) in (0..=u8::MAX).zip(bins.sole_values.iter().flatten()) {
                    while levels.next_if(|level| level.0 < code as u32).is_some() {}
                    if let Some(&(_, side)) = levels.next_if(|level| level.0 == code as u32) {
                        sided.insert(bin);
                        if side == Side::Left {
                            left.insert(bin);
                        }
                    }
                }
                self.send(Side::Left, |block| {
                    [
                        sided.contains_each(&bins.blocks[block.number]),
                        left.contains_each(&bins.blocks[block.number]),
                    ]
                });
            }
            Rule::Levels(levels) => {
                // A table of all declared levels must not cost more than a search per row would.
                let declared = source.scale.levels().unwrap_or(0) as usize;
                let mut table =
                    vec![None; if declared <= 16 * self.rows.len() { declared + 1 } else { 0 }];
                if !table.is_empty() {
                    levels.iter().for_each(|&(level, side)| table[level as usize] = Some(side));
                }
                // A missing value becomes 0, which is no level's code.
                let side = |row| match table.get(values.get(row) as usize) {
                    Some(&side) => side,
                    None => split.rule.side(values.get(row)),
                };
                self.send(Side::Left, |block| {
                    [
                        block.filter(|row| side(row).is_some()),
                        block.filter(|row| side(row) == Some(Side::Left)),
                    ]
                });
            }
        }
    }
}
