//! Sends rows down a single tree: the one routine behind cross-validation and prediction.
//! The grower applies the same [`Rule::side`], one split at a time.
//!
//! Many rows descend in lockstep, a level per pass. No step waits on another row's, so their
//! loads overlap, and a step at a cut has no branch that depends on the side. The rows' values in
//! the busy columns are first copied into a tile, which reads memory in runs.

use std::ops::Range;

use super::{Branch, Rule, Side, Split, Tree};
use crate::data::bitmask::numbers_where;
use crate::data::{Predictors, Row};
use crate::runtime::{Job, Result};

/// The rows that descend together.
const TILE_ROWS: usize = 512;
/// The passes between two checks for rows that have arrived.
const PASSES: usize = 4;
/// A column is copied if the subtrees of its splits hold one node in this many.
const COPY_SHARE: usize = 64;
/// Subtrees with less than one node in this many are not looked into for that.
const SURVEYED_SHARE: usize = 1024;
/// The rows in one piece of parallel work.
pub(crate) const BLOCK_ROWS: usize = 1 << 14;

impl Branch {
    /// The side that a row takes, unless it stays at the node.
    pub(crate) fn side(&self, data: &Predictors, row: Row) -> Option<Side> {
        let value = |column: usize| data.columns()[column].values.get(row);
        let mut splits = std::iter::once(&self.primary).chain(&self.surrogates);
        splits.find_map(|split| split.rule.side(value(split.column))).or(self.fallback)
    }
}

/// A node, in a form that lets a value pass a cut without a look at the branch.
#[derive(Clone, Copy)]
struct Step {
    /// NaN unless the rule is a cut in a column of the tile.
    cut: f64,
    /// The step for values that are not below the cut. That for the others follows it. A leaf leads
    /// to itself.
    next: u32,
    /// Where the column starts in the tile.
    start: u32,
}

/// A row on its way down.
#[derive(Clone, Copy)]
struct Cursor {
    step: u32,
    /// Its position in the tile.
    slot: u16,
    /// Whether it was found to stay at an inner node.
    stays: bool,
}

/// A subtree, ready to route the rows of any data that have its columns.
pub(crate) struct Descent<'a> {
    tree: &'a Tree,
    steps: Vec<Step>,
    /// Per step.
    nodes: Vec<u32>,
    /// Per step, as from [`level_bits_at`]. It is empty if no column of the tile is a factor.
    level_bits: Vec<[u64; 2]>,
    /// The columns of the tile. They follow one of zeros, which the other steps read in vain.
    copied: Vec<usize>,
}

impl<'a> Descent<'a> {
    pub fn new(tree: &'a Tree, start: usize) -> Self {
        let copied = busy_columns(tree, start);
        let mut starts = vec![0; copied.last().map_or(0, |column| column + 1)];
        (1..).zip(&copied).for_each(|(place, &column)| starts[column] = place * TILE_ROWS as u32);

        let size = tree.subtree(start).len();
        // At first all are leaves, which read a zero, and find it not below their cut.
        let mut steps = Vec::from_iter((0..size.next_power_of_two() as u32).map(|next| Step {
            cut: 0.0,
            next,
            start: 0,
        }));
        let (mut nodes, mut places) = (vec![start as u32; size], vec![0; size]);
        let mut level_bits = Vec::new();
        let is_inner = |offset: u32| tree.subtree(start + offset as usize).len() > 1;
        for (offset, next) in numbers_where(size, is_inner).into_iter().zip((1..).step_by(2)) {
            let node = start + offset as usize;
            let mut children = tree.children(node).expect("it is an inner node");
            let mut step = Step { cut: f64::NAN, next, start: 0 };
            if let Some((column, cut, below)) = cut_at(tree, node)
                && let Some(&start) = starts.get(column).filter(|&&start| start > 0)
            {
                children = [children[below.other() as usize], children[below as usize]];
                step = Step { cut, next, start };
            }
            let place = places[offset as usize] as usize;
            steps[place] = step;
            if let Some((column, bits)) = level_bits_at(tree, node)
                && let Some(&start) = starts.get(column).filter(|&&start| start > 0)
            {
                level_bits.resize(size, [0; 2]);
                (steps[place].start, level_bits[place]) = (start, bits);
            }
            for (place, child) in (next..).zip(children) {
                (nodes[place as usize], places[child - start]) = (child as u32, place);
            }
        }
        Descent { tree, steps, nodes, level_bits, copied }
    }

    /// Writes, for each of `rows`, the `label` of the node where it ends.
    #[inline]
    pub fn run<T>(
        &self,
        data: &Predictors,
        rows: &[Row],
        labels: &mut [T],
        label: impl Fn(usize) -> T,
    ) {
        let mut tile = vec![0.0; (1 + self.copied.len()).next_power_of_two() * TILE_ROWS];
        let mut ends = [0; TILE_ROWS];
        for (rows, labels) in rows.chunks(TILE_ROWS).zip(labels.chunks_mut(TILE_ROWS)) {
            self.descend(data, rows, &mut tile, &mut ends);
            for (slot, &end) in labels.iter_mut().zip(&ends) {
                *slot = label(self.nodes[end as usize] as usize);
            }
        }
    }

    /// Writes the step at which each of a tile's rows ends.
    fn descend(
        &self,
        data: &Predictors,
        rows: &[Row],
        tile: &mut [f64],
        ends: &mut [u32; TILE_ROWS],
    ) {
        let is_run =
            (rows[0]..).zip(rows).fold(true, |is_run, (next, &row)| is_run & (row == next));
        for (copy, &column) in
            tile.as_chunks_mut::<TILE_ROWS>().0.iter_mut().skip(1).zip(&self.copied)
        {
            data.columns()[column].values.copy(rows, is_run.then_some(rows[0] as usize), copy);
        }
        let mut cursors: [_; TILE_ROWS] =
            std::array::from_fn(|slot| Cursor { step: 0, slot: slot as u16, stays: false });
        let mut active = rows.len();
        let pass =
            if self.level_bits.is_empty() { Self::pass::<false> } else { Self::pass::<true> };
        while active > 0 {
            // A small tree is too shallow for them all.
            for _ in 0..PASSES.min(self.nodes.len() / 2) {
                pass(self, data, rows, tile, &mut cursors[..active]);
            }
            let moved = std::mem::take(&mut active);
            for position in 0..moved {
                let one = cursors[position];
                (ends[usize::from(one.slot)], cursors[active]) = (one.step, one);
                active +=
                    usize::from(!((self.steps[one.step as usize].next == one.step) | one.stays));
            }
        }
    }

    /// Moves each row down one level.
    #[inline(never)]
    fn pass<const LEVELS: bool>(
        &self,
        data: &Predictors,
        rows: &[Row],
        tile: &[f64],
        cursors: &mut [Cursor],
    ) {
        // The lengths are powers of two, so that masks can stand in for checks of bounds.
        let (step_mask, tile_mask) = (self.steps.len() - 1, tile.len() - 1);
        let (steps, tile) = (&self.steps[..=step_mask], &tile[..=tile_mask]);
        for cursor in cursors {
            let step = steps[cursor.step as usize & step_mask];
            let value = tile[(step.start as usize + usize::from(cursor.slot)) & tile_mask];
            let mut is_decided = !(value.is_nan() | step.cut.is_nan());
            let mut is_second = Rule::is_below(value, step.cut);
            if LEVELS {
                // A missing value becomes 0, which is no level's code.
                let ([held, right], bit) =
                    (self.level_bits[cursor.step as usize], 1_u64.unbounded_shl(value as u32));
                (is_decided, is_second) =
                    (is_decided | (held & bit != 0), is_second | (right & bit != 0));
            }
            if is_decided {
                cursor.step = step.next + u32::from(is_second);
            } else {
                self.take_branch(data, rows[usize::from(cursor.slot)], cursor);
            }
        }
    }

    #[inline(never)]
    fn take_branch(&self, data: &Predictors, row: Row, cursor: &mut Cursor) {
        let (node, next) =
            (self.nodes[cursor.step as usize], self.steps[cursor.step as usize].next);
        let branch = self.tree.branches()[node as usize].as_ref();
        match branch.and_then(|branch| branch.side(data, row)) {
            Some(side) => {
                let first = Side::left_if(self.nodes[next as usize] == node + 1);
                cursor.step = next + u32::from(side != first);
            }
            None => cursor.stays = true,
        }
    }
}

/// The column of a node's primary split, its cut and the side below that, if it is a cut.
#[inline(always)]
fn cut_at(tree: &Tree, node: usize) -> Option<(usize, f64, Side)> {
    match tree.branches()[node].as_ref()?.primary {
        Split { column, rule: Rule::Cut { cut, below } } => Some((column, cut, below)),
        Split { rule: Rule::Levels(_), .. } => None,
    }
}

/// The column of a node's primary split if it is a factor, with bits for the codes below 64 that the
/// node held, and for those of them that go right.
fn level_bits_at(tree: &Tree, node: usize) -> Option<(usize, [u64; 2])> {
    let Split { column, rule: Rule::Levels(levels) } = &tree.branches()[node].as_ref()?.primary
    else {
        return None;
    };
    let add = |[held, right]: [u64; 2], &(code, side): &(u32, Side)| {
        let bit = 1_u64.unbounded_shl(code);
        [held | bit, right | (bit * side as u64)]
    };
    Some((*column, levels.iter().take(63).fold([0; 2], add)))
}

/// The columns, ascending, whose splits enough rows will meet to repay a copy.
fn busy_columns(tree: &Tree, start: usize) -> Vec<usize> {
    let (all, mut traffic) = (tree.subtree(start), Vec::new());
    let mut node = start;
    while node < all.end {
        let size = tree.subtree(node).len();
        if let Some(Branch { primary: Split { column, .. }, .. }) = tree.branches()[node] {
            traffic.resize(traffic.len().max(column + 1), 0);
            traffic[column] += size;
        }
        node += if size * SURVEYED_SHARE < all.len() { size } else { 1 };
    }
    (0..traffic.len()).filter(|&column| traffic[column] * COPY_SHARE >= all.len()).collect()
}

/// All the rows of some data, in blocks that are quick enough to route between two checks.
pub(crate) fn row_blocks(data: &Predictors) -> impl Iterator<Item = Range<Row>> {
    let (rows, size) = (data.rows() as Row, 1 << 16);
    (0..rows).step_by(size as usize).map(move |first| first..rows.min(first + size))
}

/// Puts `rows` in order of their `keys`, which are below `count`, keeping the order among equals.
/// Gives also where each key's rows start, and where the last one's end.
fn group(
    rows: impl DoubleEndedIterator<Item = Row> + ExactSizeIterator,
    keys: &[u32],
    count: usize,
) -> (Vec<Row>, Vec<usize>) {
    let (mut grouped, mut firsts) = (vec![0; keys.len()], vec![0; count + 1]);
    keys.iter().for_each(|&key| firsts[key as usize] += 1);
    (1..=count).for_each(|key| firsts[key] += firsts[key - 1]);
    for (row, &key) in rows.zip(keys).rev() {
        firsts[key as usize] -= 1;
        grouped[firsts[key as usize]] = row;
    }
    (grouped, firsts)
}

impl Tree {
    /// Sends `rows` down the tree. At each node that any of them reach, in preorder, `visit` gets
    /// the node, the rows that go on to a child and the rows that end there.
    pub(crate) fn route(
        &self,
        data: &Predictors,
        rows: &[Row],
        visit: impl FnMut(usize, &[Row], &[Row]),
    ) {
        self.route_from(0, data, rows, visit);
    }

    /// The same, from any node.
    pub(crate) fn route_from(
        &self,
        start: usize,
        data: &Predictors,
        rows: &[Row],
        mut visit: impl FnMut(usize, &[Row], &[Row]),
    ) {
        // Once rows are in order of the node where they end, each subtree's lie together.
        let mut ends = vec![0; rows.len()];
        Descent::new(self, start).run(data, rows, &mut ends, |node| (node - start) as u32);
        let (rows, firsts) = group(rows.iter().copied(), &ends, self.subtree(start).len());
        for node in self.subtree(start) {
            let [first, passing, end] =
                [node, node + 1, self.subtree(node).end].map(|node| firsts[node - start]);
            if first < end {
                visit(node, &rows[passing..end], &rows[first..passing]);
            }
        }
    }

    /// Writes `label(node)` for the node at which each row of `data` ends.
    pub fn locate<T: Copy + Send>(
        &self,
        data: &Predictors,
        labels: &mut [T],
        label: impl Fn(usize) -> T + Sync,
        job: &Job,
    ) -> Result<()> {
        let descent = Descent::new(self, 0);
        let size = (labels.len() / 8).clamp(2 * TILE_ROWS, BLOCK_ROWS);
        job.map(labels.chunks_mut(size).enumerate(), |(number, block)| {
            let first = number * size;
            let rows = Vec::from_iter(first as Row..(first + block.len()) as Row);
            descent.run(data, &rows, block, &label);
            Ok(())
        })
        .map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Column, Scale, Values};

    #[test]
    fn rows_follow_the_primary_then_surrogates_then_the_fallback() {
        let number = Column {
            values: Values::Real(&[1.0, 5.0, f64::NAN, f64::NAN, f64::NAN, f64::NAN, 3.0]),
            scale: Scale::Numeric,
        };
        let factor = Column {
            values: Values::Integer(&[1, 1, 1, 3, 2, i32::MIN, 3]),
            scale: Scale::Nominal(3),
        };
        let data = Predictors::new(vec![number, factor], 7).unwrap();
        let locate = |fallback| {
            let cut = Rule::Cut { cut: 3.0, below: Side::Left };
            let levels = Rule::Levels(Box::new([(1, Side::Right), (3, Side::Left)]));
            let [primary, surrogate] =
                [(0, cut), (1, levels)].map(|(column, rule)| Split { column, rule });
            let branch = Branch { primary, surrogates: Box::new([surrogate]), fallback };
            let tree = Tree::from_preorder(vec![Some(branch), None, None]).unwrap();
            let mut nodes = [9; 7];
            tree.locate(&data, &mut nodes, |node| node, &Job::default()).unwrap();
            nodes
        };
        assert_eq!(locate(None), [1, 2, 2, 1, 0, 0, 2]);
        assert_eq!(locate(Some(Side::Left)), [1, 2, 2, 1, 1, 1, 2]);
        assert_eq!(locate(Some(Side::Right)), [1, 2, 2, 1, 2, 2, 2]);
    }
}
