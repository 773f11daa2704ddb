//! Sends rows down a tree: the one routine behind cross-validation, out-of-bag figures and
//! prediction. The grower applies the same [`Rule::side`], one split at a time.
//!
//! Many rows descend in lockstep, a level per pass. No step waits on another row's, so their
//! loads overlap, and a step at a cut has no branch that depends on the side. The rows' values in
//! the busy columns are first copied into a tile, which reads memory in runs.

use std::ops::Range;

use crate::{Branch, Job, Predictors, Result, Row, Rule, Side, Split, Tree};

/// The rows that descend together.
const TILE_ROWS: usize = 256;
/// The passes between two checks for rows that have arrived.
const PASSES: usize = 4;
/// A column is copied if the subtrees of its splits hold one node in this many.
const COPY_SHARE: usize = 32;
/// The rows in one piece of parallel work.
pub(crate) const BLOCK_ROWS: usize = 1 << 14;

impl Branch {
    /// The side that a row takes, unless it stays at the node.
    fn side(&self, data: &Predictors, row: Row) -> Option<Side> {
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
    /// The steps for values below the cut, and for the others. A leaf leads to itself.
    next: [u32; 2],
    /// Where the column starts in the tile.
    start: u32,
    is_leaf: bool,
}

/// A row on its way down.
#[derive(Clone, Copy)]
struct Traveller {
    step: u32,
    /// Its position in the tile.
    seat: u16,
    /// Whether it was found to stay at an inner node.
    stays: bool,
}

/// A subtree, ready to route the rows of any data that have its columns.
pub(crate) struct Descent<'a> {
    tree: &'a Tree,
    start: usize,
    /// One per node, from `start` on.
    steps: Vec<Step>,
    /// The columns of the tile. They follow one of zeros, which the other steps read in vain.
    copied: Vec<usize>,
}

impl<'a> Descent<'a> {
    pub fn new(tree: &'a Tree, start: usize) -> Self {
        let nodes = tree.subtree(start);
        let cut_at = |node: usize| match tree.branches()[node].as_ref()?.primary {
            Split { column, rule: Rule::Cut { cut, below } } => Some((column, cut, below)),
            Split { rule: Rule::Levels(_), .. } => None,
        };
        let mut traffic = Vec::new();
        for (node, (column, ..)) in nodes.clone().filter_map(|node| Some((node, cut_at(node)?))) {
            traffic.resize(traffic.len().max(column + 1), 0);
            traffic[column] += tree.subtree(node).len();
        }
        let (mut copied, mut starts) = (Vec::new(), vec![0; traffic.len()]);
        for column in (0..traffic.len()).filter(|&i| traffic[i] * COPY_SHARE >= nodes.len()) {
            copied.push(column);
            starts[column] = (copied.len() * TILE_ROWS) as u32;
        }
        let step = |node: usize| {
            let children = tree.children(node);
            let mut next = children.unwrap_or([node; 2]).map(|node| (node - start) as u32);
            let (cut, start) = match cut_at(node) {
                Some((column, cut, below)) if starts[column] > 0 => {
                    next = [next[below as usize], next[below.other() as usize]];
                    (cut, starts[column])
                }
                _ => (children.map_or(0.0, |_| f64::NAN), 0),
            };
            Step { cut, next, start, is_leaf: children.is_none() }
        };
        Descent { tree, start, steps: nodes.map(step).collect(), copied }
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
        let mut tile = vec![0.0; (1 + self.copied.len()) * TILE_ROWS];
        let mut ends = [0; TILE_ROWS];
        for (rows, labels) in rows.chunks(TILE_ROWS).zip(labels.chunks_mut(TILE_ROWS)) {
            self.descend(data, rows, &mut tile, &mut ends);
            for (slot, &end) in labels.iter_mut().zip(&ends) {
                *slot = label(self.start + end as usize);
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
        for (copy, &column) in tile.chunks_exact_mut(TILE_ROWS).skip(1).zip(&self.copied) {
            let values = data.columns()[column].values;
            copy.iter_mut().zip(rows).for_each(|(slot, &row)| *slot = values.get(row));
        }
        let mut seats: [_; TILE_ROWS] =
            std::array::from_fn(|seat| Traveller { step: 0, seat: seat as u16, stays: false });
        let mut flying = rows.len();
        while flying > 0 {
            (0..PASSES).for_each(|_| self.pass(data, rows, tile, &mut seats[..flying]));
            let flown = std::mem::take(&mut flying);
            for position in 0..flown {
                let one = seats[position];
                (ends[usize::from(one.seat)], seats[flying]) = (one.step, one);
                flying += usize::from(!(self.steps[one.step as usize].is_leaf | one.stays));
            }
        }
    }

    /// Moves each row down one level.
    #[inline(never)]
    fn pass(&self, data: &Predictors, rows: &[Row], tile: &[f64], flight: &mut [Traveller]) {
        let steps = &self.steps[..];
        for traveller in flight {
            let step = &steps[traveller.step as usize];
            let value = tile[step.start as usize + usize::from(traveller.seat)];
            if value.is_nan() || step.cut.is_nan() {
                self.take_branch(data, rows[usize::from(traveller.seat)], traveller);
            } else {
                traveller.step = step.next[usize::from(!Rule::is_below(value, step.cut))];
            }
        }
    }

    fn take_branch(&self, data: &Predictors, row: Row, traveller: &mut Traveller) {
        let branch = &self.tree.branches()[self.start + traveller.step as usize];
        let side = branch.as_ref().and_then(|branch| branch.side(data, row));
        match (side, self.tree.children(self.start + traveller.step as usize)) {
            (Some(side), Some(children)) => {
                traveller.step = (children[side as usize] - self.start) as u32;
            }
            _ => traveller.stays = true,
        }
    }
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

    /// All rows of `data`, in preorder of the nodes where they end.
    pub(crate) fn sort_rows(&self, data: &Predictors, job: &Job) -> Result<Vec<Row>> {
        let mut ends = vec![0; data.rows()];
        self.locate(data, &mut ends, |node| node as u32, job)?;
        Ok(group(0..data.rows() as Row, &ends, self.size()).0)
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
        job.map(labels.chunks_mut(BLOCK_ROWS).enumerate(), |(number, block)| {
            let first = number * BLOCK_ROWS;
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
    use crate::{Column, Scale, Values};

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
