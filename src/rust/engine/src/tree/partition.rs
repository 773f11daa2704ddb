//! Divides a node's list of rows between its children, while a tree grows.

use super::{Rule, Side, Split};
use crate::data::bitmask::{BLOCK, bits, first_bits, ones};
use crate::data::{CodeBlock, Coded, Item, Predictors, bin_of};

/// A list in three parts: the items sent left, those sent right, and those not yet placed.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Placement {
    pub left: usize,
    pub right: usize,
}

impl Placement {
    pub fn placed(self) -> usize {
        self.left + self.right
    }

    /// The left, right and unplaced parts.
    pub fn parts<T>(self, items: &mut [T]) -> [&mut [T]; 3] {
        let (left, rest) = items.split_at_mut(self.left);
        let (right, unplaced) = rest.split_at_mut(self.right);
        [left, right, unplaced]
    }

    /// Takes in a placement of the items that were unplaced.
    fn absorb(&mut self, items: &mut [Item], more: Placement) {
        if self.right > 0 {
            items[self.left..self.placed() + more.left].rotate_right(more.left);
        }
        self.left += more.left;
        self.right += more.right;
    }

    /// Sends all unplaced items to one side.
    pub fn send_rest(&mut self, items: &mut [Item], side: Side) {
        let rest = items.len() - self.placed();
        let left = if side == Side::Left { rest } else { 0 };
        let right = rest - left;
        self.absorb(items, Placement { left, right });
    }
}

/// A list of items that stand for rows, and as much room again to partition it in.
pub(crate) struct List<'a> {
    pub items: &'a mut [Item],
    pub spare: &'a mut [Item],
}

impl List<'_> {
    /// Partitions the items from `start` on, keeping their order within each part. Those that pass
    /// `test` go to the side `tested`.
    #[inline(always)]
    fn partition(
        &mut self,
        start: usize,
        tested: Side,
        test: impl Fn(&[Item]) -> BlockSides,
    ) -> Placement {
        let items = &mut self.items[start..];
        let spare = &mut self.spare[..items.len()];
        let (mut left, mut right, mut unplaced) = (0, 0, spare.len());
        let flip = if tested == Side::Left { 0 } else { u64::MAX };
        for first in (0..items.len()).step_by(BLOCK) {
            let block = first..items.len().min(first + BLOCK);
            let BlockSides { sided, passed } = test(&items[block.clone()]);
            let (mut lefts, all) = (passed ^ flip, first_bits(block.len()));
            if sided == all {
                for position in block {
                    // Writing to both lists and advancing one spares a branch.
                    let (item, is_left) = (items[position], (lefts & 1) as usize);
                    (items[left], spare[right]) = (item, item);
                    (left, right, lefts) = (left + is_left, right + 1 - is_left, lefts >> 1);
                }
                continue;
            }
            for i in ones(!sided & all) {
                unplaced -= 1;
                spare[unplaced] = items[first + i];
            }
            for i in ones(sided & !lefts) {
                spare[right] = items[first + i];
                right += 1;
            }
            for i in ones(sided & lefts) {
                items[left] = items[first + i];
                left += 1;
            }
        }
        items[left..left + right].copy_from_slice(&spare[..right]);
        if unplaced < items.len() {
            spare[unplaced..].reverse();
            items[unplaced..].copy_from_slice(&spare[unplaced..]);
        }
        Placement { left, right }
    }
}

/// What a split says of a block of items, with a bit for each.
pub(crate) struct BlockSides {
    /// Whether it has a side.
    pub sided: u64,
    /// If so, whether it passes the split's test.
    pub passed: u64,
}

impl BlockSides {
    /// `test` tells the two things of one item.
    #[inline(always)]
    fn of(items: &[Item], test: impl Fn(Item) -> (bool, bool)) -> BlockSides {
        let mut are_all_sided = true;
        let passed = bits(items.iter(), |&item| {
            let (has_side, passes) = test(item);
            are_all_sided &= has_side;
            passes
        });
        let sided = match are_all_sided {
            true => first_bits(items.len()),
            false => bits(items.iter(), |&item| test(item).0),
        };
        BlockSides { sided, passed }
    }
}

/// What a split needs to know of the items in a list.
pub(crate) trait Source {
    /// Tells whether a block of items have the column and, if so, whether they lie below `cut`.
    fn cut(&self, column: usize, cut: f64) -> impl Fn(&[Item]) -> BlockSides;

    /// Tells an item's level, or 0, which is no level's code, if it is missing.
    fn level(&self, column: usize) -> impl Fn(Item) -> u32;
}

/// The source for items that are rows.
impl Source for &Predictors<'_> {
    #[inline(always)]
    fn cut(&self, column: usize, cut: f64) -> impl Fn(&[Item]) -> BlockSides {
        let values = self.columns()[column].values;
        let test = move |row| (!values.get(row).is_nan(), Rule::is_below(values.get(row), cut));
        move |rows| BlockSides::of(rows, test)
    }

    #[inline(always)]
    fn level(&self, column: usize) -> impl Fn(Item) -> u32 {
        let values = self.columns()[column].values;
        move |row| values.get(row) as u32
    }
}

/// The source for items that have codes.
impl Source for Coded<'_> {
    #[inline(always)]
    fn cut(&self, column: usize, cut: f64) -> impl Fn(&[Item]) -> BlockSides {
        let bins = &self.bins.columns[column];
        let (doubtful, missing) = (bins.codes_at(cut), bins.missing_code());
        #[inline(always)]
        move |items| {
            let block = CodeBlock::new(&bins.codes, items);
            let mut passed = block.within(Some(0..doubtful.start));
            for i in ones(block.within(Some(doubtful.clone()))) {
                passed |= u64::from(Rule::is_below(self.look_up(column, items[i]), cut)) << i;
            }
            BlockSides { sided: block.within(Some(0..missing)), passed }
        }
    }

    #[inline(always)]
    fn level(&self, column: usize) -> impl Fn(Item) -> u32 {
        let bins = &self.bins.columns[column];
        #[inline(always)]
        move |item| match bins.sole_values.get(bin_of(bins.codes[item as usize])) {
            Some(sole) => sole.unwrap_or_else(|| self.look_up(column, item)) as u32,
            None => 0,
        }
    }
}

/// Applies splits to lists of items.
pub(crate) struct Partitioner<'a> {
    data: &'a Predictors<'a>,
    /// The side of each level while a rule is being applied, and otherwise all `None`.
    level_sides: Vec<Option<Side>>,
}

impl<'a> Partitioner<'a> {
    pub fn new(data: &'a Predictors<'a>) -> Self {
        let level_sides = Vec::new();
        Partitioner { data, level_sides }
    }

    pub fn data(&self) -> &'a Predictors<'a> {
        self.data
    }

    /// Applies `split` to the unplaced items, and says how many it placed.
    #[inline]
    pub fn place(
        &mut self,
        split: &Split,
        list: &mut List,
        placement: &mut Placement,
        source: &impl Source,
    ) -> usize {
        let start = placement.placed();
        if start == list.items.len() {
            return 0;
        }

        let more = match &split.rule {
            &Rule::Cut { cut, below } => {
                list.partition(start, below, source.cut(split.column, cut))
            }
            Rule::Levels(levels) => {
                let sides = &mut self.level_sides;
                let declared = self.data.columns()[split.column].scale.levels();
                sides.resize(sides.len().max(declared.unwrap_or(0) as usize + 1), None);
                let mark = |sides: &mut [Option<Side>], in_use: bool| {
                    for &(level, side) in levels {
                        if let Some(entry) = sides.get_mut(level as usize) {
                            *entry = in_use.then_some(side);
                        }
                    }
                };
                mark(sides, true);
                let level = source.level(split.column);
                let test = |item| {
                    let side = sides.get(level(item) as usize).copied().flatten();
                    (side.is_some(), side == Some(Side::Left))
                };
                let more = list.partition(start, Side::Left, |items| BlockSides::of(items, test));
                mark(sides, false);
                more
            }
        };
        placement.absorb(list.items, more);
        more.placed()
    }
}
