//! Sends rows down a tree: the one routine behind cross-validation, out-of-bag figures and
//! prediction. The grower applies the same [`Rule::side`], one split at a time.
//!
//! Many rows descend in lockstep, a level per pass. No step waits on another row's, so their
//! cache misses overlap, and a step at a cut has no branch that depends on the side.

use std::ops::Range;

use crate::select::{BLOCK, bits, ones};
use crate::{Branch, Job, Predictors, Result, Row, Rule, Side, Tree, Values};

/// The passes between two checks for rows that have arrived.
const PASSES: usize = 3;
/// The rows in one piece of parallel work.
const BLOCK_ROWS: usize = 1 << 14;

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
    /// NaN where the rule is not a cut.
    cut: f64,
    /// The steps for values below the cut, and for the others. A leaf leads to itself.
    next: [u32; 2],
    column: u32,
    is_leaf: bool,
}

/// A row on its way down.
#[derive(Clone, Copy, Default)]
struct Traveller {
    row: Row,
    position: u32,
    step: u32,
    /// Whether it was found to stay at an inner node.
    stays: bool,
}

/// A subtree, ready to route the rows of some data.
pub(crate) struct Descent<'a> {
    tree: &'a Tree,
    data: &'a Predictors<'a>,
    columns: Vec<Values<'a>>,
    start: usize,
    /// One per node, from `start` on.
    steps: Vec<Step>,
}

impl<'a> Descent<'a> {
    pub fn new(tree: &'a Tree, start: usize, data: &'a Predictors<'a>) -> Self {
        // A row at a leaf reads a value in vain, from a column that is in cache anyway.
        let idle_column = tree.branches()[start].as_ref().map_or(0, |root| root.primary.column);
        let step = |node: usize| {
            let (cut, next, column) = match (&tree.branches()[node], tree.children(node)) {
                (Some(Branch { primary, .. }), Some([left, right])) => match primary.rule {
                    Rule::Cut { cut, below: Side::Left } => (cut, [left, right], primary.column),
                    Rule::Cut { cut, below: Side::Right } => (cut, [right, left], primary.column),
                    Rule::Levels(_) => (f64::NAN, [left, right], primary.column),
                },
                _ => (0.0, [node, node], idle_column),
            };
            let is_leaf = next[0] == node;
            Step {
                cut,
                next: next.map(|node| (node - start) as u32),
                column: column as u32,
                is_leaf,
            }
        };
        let columns = data.columns().iter().map(|column| column.values).collect();
        Descent { tree, data, columns, start, steps: tree.subtree(start).map(step).collect() }
    }

    /// Tells `arrive`, in no set order, the position of each of `rows` and the node where it ends.
    #[inline]
    pub fn run(&self, rows: impl Iterator<Item = Row>, mut arrive: impl FnMut(usize, usize)) {
        let mut waiting =
            rows.zip(0..).map(|(row, position)| Traveller { row, position, ..Default::default() });
        if self.steps.len() == 1 {
            return waiting.for_each(|traveller| arrive(traveller.position as usize, self.start));
        }
        let mut flight = Vec::from_iter(waiting.by_ref().take(BLOCK));
        while !flight.is_empty() {
            (0..PASSES).for_each(|_| self.pass(&mut flight));
            let has_arrived = |one: &Traveller| self.steps[one.step as usize].is_leaf | one.stays;
            let mut vacated = 0;
            for seat in ones(bits(flight.iter(), has_arrived)) {
                arrive(flight[seat].position as usize, self.start + flight[seat].step as usize);
                match waiting.next() {
                    Some(next) => flight[seat] = next,
                    None => vacated |= 1 << seat,
                }
            }
            if vacated != 0 {
                let mut seats = 0..;
                flight
                    .retain(|_| seats.next().is_some_and(|seat: u32| vacated >> seat & 1u64 == 0));
            }
        }
    }

    /// Moves each row down one level.
    #[inline(never)]
    fn pass(&self, flight: &mut [Traveller]) {
        let (steps, columns) = (&self.steps[..], &self.columns[..]);
        for traveller in flight {
            let step = &steps[traveller.step as usize];
            let value = columns[step.column as usize].get(traveller.row);
            if value.is_nan() || step.cut.is_nan() {
                self.take_branch(traveller);
            } else {
                traveller.step = step.next[usize::from(!Rule::is_below(value, step.cut))];
            }
        }
    }

    fn take_branch(&self, traveller: &mut Traveller) {
        let node = self.start + traveller.step as usize;
        if let (Some(branch), Some(children)) =
            (&self.tree.branches()[node], self.tree.children(node))
        {
            match branch.side(self.data, traveller.row) {
                Some(side) => traveller.step = (children[side as usize] - self.start) as u32,
                None => traveller.stays = true,
            }
        }
    }
}

/// All the rows of some data, in blocks that are quick enough to route between two checks.
pub(crate) fn row_blocks(data: &Predictors) -> impl Iterator<Item = Range<Row>> {
    let (rows, size) = (data.rows() as Row, 1 << 16);
    (0..rows).step_by(size as usize).map(move |first| first..rows.min(first + size))
}

impl Tree {
    /// Sends `rows` down the tree. At each node that any of them reach, in preorder, `visit` gets
    /// the node, the rows that go on to a child and the rows that end there.
    pub(crate) fn route(
        &self,
        data: &Predictors,
        rows: &mut [Row],
        visit: impl FnMut(usize, &[Row], &[Row]),
    ) {
        self.route_from(0, data, rows, visit);
    }

    /// The same, from any node.
    pub(crate) fn route_from(
        &self,
        start: usize,
        data: &Predictors,
        rows: &mut [Row],
        mut visit: impl FnMut(usize, &[Row], &[Row]),
    ) {
        // Once rows are in order of the node where they end, each subtree's lie together.
        let mut arrivals = vec![(0, 0); rows.len()];
        let mut firsts = vec![0; self.subtree(start).len() + 1];
        Descent::new(self, start, data).run(rows.iter().copied(), |position, node| {
            arrivals[position] = (rows[position], (node - start) as u32);
        });
        arrivals.iter().for_each(|&(_, node)| firsts[node as usize] += 1);
        (1..firsts.len()).for_each(|node| firsts[node] += firsts[node - 1]);
        for &(row, node) in arrivals.iter().rev() {
            firsts[node as usize] -= 1;
            rows[firsts[node as usize]] = row;
        }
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
        let descent = Descent::new(self, 0, data);
        job.map(labels.chunks_mut(BLOCK_ROWS).enumerate(), |(number, block)| {
            let first = number * BLOCK_ROWS;
            let rows = first as Row..(first + block.len()) as Row;
            descent.run(rows, |position, node| block[position] = label(node));
            Ok(())
        })
        .map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Column, Scale, Split};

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
