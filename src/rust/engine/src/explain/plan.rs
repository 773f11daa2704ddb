//! All of a tree's SHAP values that does not depend on the rows. `shap.rs` gives the method.

use super::Trees;
use super::quadrature::gauss_legendre;
use crate::runtime::{Job, Result, try_capacity, try_filled};
use crate::tree::Side;

/// A fork, by its position in preorder, and one of its sides.
pub(super) type Edge = (u32, Side);

/// A choice between two subtrees. An inner node that may keep rows makes two forks on its column:
/// the first sends those rows left, to a leaf with the node's value and no weight.
#[derive(Debug, Clone, Copy)]
pub(super) struct Fork {
    pub node: u32,
    pub keeps_rows: bool,
    pub column: u32,
    /// The last edge above it on the same column.
    pub earlier: Option<Edge>,
    /// Each side's share of the training weight.
    pub shares: [f64; 2],
    /// The product of the shares of the edges above it on the same column.
    cover: f64,
    /// Per side, its fork, unless it is a leaf.
    children: [Option<u32>; 2],
    /// The number of leaves that come before its right side.
    middle: u32,
}

/// A step in the walk of a tree. The walk keeps a stack of subtrees' means.
#[derive(Debug, Clone, Copy)]
pub(super) enum Op {
    /// Finds the chance of reaching a child, from that of reaching its parent, at `depth`.
    Descend { edge: Edge, depth: u32 },
    /// Pushes a constant.
    Leaf(f64),
    /// Credits a fork's column, and replaces its children's means with its own.
    Combine { fork: u32, depth: u32 },
}

/// The walk for one output.
pub(super) struct Walk {
    pub output: usize,
    pub baseline: f64,
    pub ops: Vec<Op>,
}

/// A leaf's value for one output.
#[derive(Debug, Clone, Copy)]
struct Entry {
    output: u32,
    leaf: u32,
    value: f64,
    /// The leaf's share of the tree's weight.
    share: f64,
}

/// One tree, ready for any rows.
#[derive(Default)]
pub(super) struct Plan {
    pub position: usize,
    pub forks: Vec<Fork>,
    pub walks: Vec<Walk>,
    /// The most forks on a path.
    pub depth: usize,
    /// The number of points of quadrature.
    pub points: usize,
    /// Per fork and point: q, and its slope times the point's weight.
    chances: Vec<[f64; 2]>,
}

/// The way to a node.
#[derive(Clone, Copy)]
struct Path {
    node: usize,
    edge: Option<Edge>,
    depth: usize,
    distinct_columns: usize,
    share: f64,
}

impl Plan {
    /// Plans for the outputs from `first_output` on, and numbers them from there.
    pub fn new(
        trees: &Trees,
        position: usize,
        columns: usize,
        first_output: usize,
        job: &Job,
    ) -> Result<Plan> {
        let mut plan = Plan { position, ..Plan::default() };
        let mut entries = plan.find_forks(trees, columns)?;
        let rule = gauss_legendre(plan.points);
        plan.chances = try_capacity(plan.forks.len() * plan.points)?;
        for &Fork { cover, .. } in &plan.forks {
            plan.chances.extend(rule.iter().map(|&(t, weight)| {
                let inverse = (t + (1.0 - t) * cover).recip();
                [t * inverse, weight * cover * inverse * inverse]
            }));
        }
        entries.sort_by_key(|entry| entry.output);
        for entries in entries.chunk_by(|a, b| a.output == b.output) {
            job.check()?;
            if let Some(output) = (entries[0].output as usize).checked_sub(first_output) {
                let baseline = entries.iter().map(|entry| entry.share * entry.value).sum();
                plan.walks.push(Walk { output, baseline, ops: plan.ops(entries) });
            }
        }
        Ok(plan)
    }

    #[inline(always)]
    pub fn chances(&self, fork: u32) -> &[[f64; 2]] {
        &self.chances[fork as usize * self.points..][..self.points]
    }

    /// Gives the leaves' values too, divided by the number of trees.
    fn find_forks(&mut self, trees: &Trees, columns: usize) -> Result<Vec<Entry>> {
        enum Task {
            Enter(Path),
            Leave(usize),
        }
        let (position, weights) = (self.position, trees.weights(self.position)?);
        let mut latest: Vec<Option<Edge>> = try_filled(None, columns)?;
        let (mut entries, mut values, mut leaves) = (try_capacity(weights.len())?, Vec::new(), 0);
        let root = Path { node: 0, edge: None, depth: 0, distinct_columns: 0, share: 1.0 };
        let (forks, mut tasks) = (&mut self.forks, vec![Task::Enter(root)]);
        *forks = try_capacity(weights.len() / 2)?;
        while let Some(task) = tasks.pop() {
            let path @ Path { node, edge, depth, share, .. } = match task {
                Task::Enter(path) => path,
                Task::Leave(fork) => {
                    latest[forks[fork].column as usize] = forks[fork].earlier;
                    continue;
                }
            };
            let (mut children, mut keeps_rows) =
                (trees.children(position, node), trees.may_keep_rows(node));
            let fork = forks.len();
            if let Some((parent, side)) = edge {
                let parent = &mut forks[parent as usize];
                if parent.keeps_rows {
                    (children, keeps_rows) = (children.filter(|_| side == Side::Right), false);
                }
                latest[parent.column as usize] = edge;
                parent.children[side as usize] = children.map(|_| fork as u32);
                parent.middle = leaves;
            }
            let Some(children) = children else {
                trees.values(position, node, &mut values)?;
                entries.extend(values.iter().map(|&(output, value)| {
                    let value = value / trees.count() as f64;
                    Entry { output: output as u32, leaf: leaves, value, share }
                }));
                leaves += 1;
                self.depth = self.depth.max(depth);
                self.points = self.points.max(path.distinct_columns.div_ceil(2));
                continue;
            };
            let (children, shares) = match children.map(|child| weights[child]) {
                _ if keeps_rows => ([node; 2], [0.0, 1.0]),
                [0.0, 0.0] => (children, [0.5; 2]),
                [left, right] => (children, [left / (left + right), right / (left + right)]),
            };
            let column = trees.column(position, node);
            let earlier = latest[column];
            let cover = earlier.map_or(1.0, |(fork, side)| {
                forks[fork as usize].cover * forks[fork as usize].shares[side as usize]
            });
            forks.push(Fork {
                node: node as u32,
                keeps_rows,
                column: column as u32,
                earlier,
                shares,
                cover,
                children: [None; 2],
                middle: 0,
            });
            tasks.push(Task::Leave(fork));
            tasks.extend([Side::Right, Side::Left].map(|side| {
                Task::Enter(Path {
                    node: children[side as usize],
                    edge: Some((fork as u32, side)),
                    depth: depth + 1,
                    distinct_columns: path.distinct_columns + usize::from(earlier.is_none()),
                    share: share * shares[side as usize],
                })
            }));
        }
        Ok(entries)
    }

    /// A subtree without entries counts as a leaf, so a class costs only the paths to its leaves.
    fn ops(&self, entries: &[Entry]) -> Vec<Op> {
        // Each task is an op, and perhaps a subtree to walk after it.
        let root = (!self.forks.is_empty()).then_some((0, 0, entries));
        let (mut ops, mut tasks) = (Vec::new(), vec![(None, root)]);
        while let Some((op, subtree)) = tasks.pop() {
            ops.extend(op);
            let Some((fork, depth, entries)) = subtree else { continue };
            let Fork { children, middle, .. } = self.forks[fork as usize];
            let (left, right) = entries.split_at(entries.partition_point(|e| e.leaf < middle));
            tasks.push((Some(Op::Combine { fork, depth }), None));
            for (side, entries) in [(Side::Right, right), (Side::Left, left)] {
                tasks.push(match children[side as usize].filter(|_| !entries.is_empty()) {
                    Some(child) => {
                        let descend = Op::Descend { edge: (fork, side), depth };
                        (Some(descend), Some((child, depth + 1, entries)))
                    }
                    None => (Some(Op::Leaf(entries.iter().map(|e| e.value).sum())), None),
                });
            }
        }
        ops
    }
}
