//! Sends rows down a stored tree.
//!
//! A few rows make each step as they meet its node, so that their cost follows the depth of the
//! tree, and they walk all trees at once. Many rows share a table of all its steps. Near the root
//! they are divided node by node, and below that they descend in lockstep, so that their loads
//! overlap.

use std::hint::select_unpredictable;

use multiversion::multiversion;
use prefetch_index::prefetch_index;

use super::router::{Router, Step, is_listed_right};
use super::stored::StoredTree;
use crate::data::bitmask::BLOCK;
use crate::data::{Row, partition};
use crate::runtime::Result;

/// The rows that descend together.
const FLIGHT: usize = 256;
/// The passes between two checks for rows that have arrived.
const PASSES: usize = 3;
/// Fewer rows than this do not repay a loop of their own at a node.
const LEAST_DIVIDED: usize = 20;
/// A table of steps repays its making if there is a row for this many nodes.
const NODES_PER_ROW: usize = 64;

/// A list of levels is searched, unless its factor has no more than these and it gets a bitmap.
const MAPPED_LEVELS: usize = 1024;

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
    /// Makes a tree ready for about this many rows.
    pub(super) fn route(&'a self, tree: StoredTree<'a>, rows: usize) -> Result<Route<'a>> {
        tree.check_lengths()?;
        let (mut steps, mut bitmaps) = (Vec::new(), Vec::new());
        if repays_steps(&tree, rows) {
            steps = self.steps(&tree)?;
        }
        if self.lists_levels {
            let steps = steps.iter_mut().enumerate();
            for (node, step) in steps.filter(|(_, step)| step.kind() == Step::LISTED) {
                tree.list((tree.values[node] as i32).wrapping_abs())?;
                *step = mapped(*step, &tree, node, &mut bitmaps);
            }
        }
        Ok(Route { router: self, tree, steps, bitmaps })
    }

    /// A route for leaves that are already known.
    #[inline(always)]
    pub(super) fn route_without_steps(&'a self, tree: StoredTree<'a>) -> Route<'a> {
        Route { router: self, tree, steps: Vec::new(), bitmaps: Vec::new() }
    }

    /// Tree by tree, the leaf of each of a few `rows`. Every walk takes one step in its turn, so
    /// that none waits for its next node.
    pub(super) fn walk_together(
        &self,
        trees: &[StoredTree],
        keys: &[u64],
        rows: usize,
    ) -> Result<Vec<u32>> {
        trees.iter().try_for_each(StoredTree::check_lengths)?;
        let mut nodes = vec![0; trees.len() * rows];
        let mut walks = Vec::with_capacity(nodes.len());
        for (first, tree) in (0..).step_by(rows).zip(trees) {
            walks.extend((0..rows as u32).map(|row| (tree, first + row, row)));
        }
        while !walks.is_empty() {
            let mut going = 0;
            for turn in 0..walks.len() {
                let walk @ (tree, place, row) = walks[turn];
                let node = &mut nodes[place as usize];
                let next =
                    self.next_node(tree, *node, |slot| keys[slot as usize * rows + row as usize])?;
                walks[going] = walk;
                going += usize::from(std::mem::replace(node, next) != next);
            }
            walks.truncate(going);
        }
        Ok(nodes)
    }

    /// Makes a node's step, and follows it. A leaf leads to itself.
    #[inline(always)]
    fn next_node(&self, tree: &StoredTree, node: u32, key: impl Fn(u32) -> u64) -> Result<u32> {
        let step = self.step(tree, node as usize)?;
        let key = key(step.slot());
        let goes_right = match step.kind() {
            Step::LISTED => is_listed_right(tree, node as usize, key as i32),
            _ => step.sends_right(key),
        };
        Ok(select_unpredictable(goes_right, step.right, node + 1))
    }
}

/// Whether a table of all a tree's steps repays its making.
pub(super) fn repays_steps(tree: &StoredTree, rows: usize) -> bool {
    rows >= tree.size() / NODES_PER_ROW + PASSES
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

    /// Whether a leaf holds one class.
    #[inline(always)]
    pub fn is_pure(&self, leaf: usize) -> bool {
        self.steps
            .get(leaf)
            .map_or_else(|| self.tree.links[leaf] == 0, |step| step.kind() == Step::PURE)
    }

    /// The node to which a step leads, given the key at its slot.
    #[inline(always)]
    fn follow<const LISTS: bool>(&self, node: u32, step: &Step, key: u64) -> u32 {
        let mut goes_right = step.sends_right(key);
        if LISTS {
            let is_mapped = step.kind() == Step::MAPPED;
            let place = select_unpredictable(is_mapped, step.word.wrapping_add(key / 64), 0);
            let bits = self.bitmaps.get(place as usize).unwrap_or(&0);
            goes_right = select_unpredictable(is_mapped, bits >> (key % 64) & 1 == 1, goes_right);
            if step.kind() == Step::LISTED {
                goes_right = is_listed_right(&self.tree, node as usize, key as i32);
            }
        }
        select_unpredictable(goes_right, step.right, node + 1)
    }

    /// Reorders `rows`, and writes the leaf of each. `keys` have `stride` entries for each place.
    pub fn descend(
        &self,
        (keys, stride): (&[u64], usize),
        rows: &mut [Row],
        leaves: &mut [u32],
    ) -> Result<()> {
        if self.steps.is_empty() {
            leaves.fill(0);
        } else {
            divide(self, (keys, stride), 0, rows, leaves);
        }
        let key = move |row: Row, slot: u32| keys[slot as usize * stride + row as usize];
        self.descend_by(&mut leaves[..rows.len()], |traveller| rows[traveller], key)
    }

    /// Moves some travellers from their `nodes` to their leaves. `key` gets what `start` gives for
    /// one, and a slot.
    #[inline(always)]
    pub fn descend_by<S: Copy + Default>(
        &self,
        nodes: &mut [u32],
        start: impl Fn(usize) -> S,
        key: impl Fn(S, u32) -> u64 + Copy,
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
            let next = self.router.next_node(&self.tree, node, &key)?;
            if std::mem::replace(&mut node, next) == next {
                return Ok(node);
            }
        }
    }
}

/// Sends `rows` from a node down to where they are few, and writes the node of each. It recurses
/// into the side with fewer, and so at most 32 deep.
#[multiversion(targets("x86_64+avx2+bmi2"))]
fn divide(
    route: &Route,
    (keys, stride): (&[u64], usize),
    mut node: u32,
    mut rows: &mut [Row],
    mut nodes: &mut [u32],
) {
    while rows.len() >= LEAST_DIVIDED
        && let Some(step) = route.steps.get(node as usize).filter(|step| step.right != node)
    {
        prefetch_index(&route.steps, step.right as usize);
        let own = &keys[step.slot() as usize * stride..];
        let middle = if step.kind() == Step::MAPPED {
            let bits = &route.bitmaps[step.word as usize..];
            partition(rows, nodes, |row| bits[own[row] as usize / 64] >> (own[row] % 64) & 1 == 1)
        } else {
            step.partition((&route.tree, node as usize), own, rows, nodes)
        };
        let ((left, right), (to_left, to_right)) =
            (rows.split_at_mut(middle), nodes.split_at_mut(middle));
        let mut sides = [(node + 1, left, to_left), (step.right, right, to_right)];
        if sides[0].1.len() > sides[1].1.len() {
            sides.swap(0, 1);
        }
        let [fewer, more] = sides;
        divide(route, (keys, stride), fewer.0, fewer.1, fewer.2);
        (node, rows, nodes) = more;
    }
    nodes[..rows.len()].fill(node);
}

/// Those that arrive give up their seats to others, so that the flight stays full.
#[multiversion(targets("x86_64+avx2+bmi2"))]
fn lockstep<const LISTS: bool, S: Copy + Default>(
    route: &Route,
    nodes: &mut [u32],
    start: impl Fn(usize) -> S,
    key: impl Fn(S, u32) -> u64 + Copy,
) {
    let steps = &route.steps[..];
    let (mut at, mut travellers) = ([0; FLIGHT], [0_u32; FLIGHT]);
    let mut starts = [S::default(); FLIGHT];
    let (mut boarded, mut flying) = (0, 0);
    loop {
        while flying < FLIGHT && boarded < nodes.len() {
            let node = nodes[boarded] as usize;
            (at[flying], travellers[flying], starts[flying]) =
                (node, boarded as u32, start(boarded));
            flying += usize::from(steps[node].right as usize != node);
            boarded += 1;
        }
        if flying == 0 {
            return;
        }
        for _ in 0..PASSES {
            pass::<LISTS, S>(route, &mut at[..flying], &starts, key);
        }
        for seat in 0..std::mem::take(&mut flying).min(FLIGHT) {
            let (node, traveller, free) = (at[seat], travellers[seat], flying % FLIGHT);
            nodes[traveller as usize] = node as u32;
            (at[free], travellers[free], starts[free]) = (node, traveller, starts[seat]);
            flying += usize::from(steps[node].right as usize != node);
        }
    }
}

/// Moves each traveller down one level.
#[inline(always)]
fn pass<const LISTS: bool, S: Copy>(
    route: &Route,
    at: &mut [usize],
    starts: &[S],
    key: impl Fn(S, u32) -> u64,
) {
    let steps = &route.steps[..];
    for (node, &start) in at.iter_mut().zip(starts) {
        let step = &steps[*node];
        *node = route.follow::<LISTS>(*node as u32, step, key(start, step.slot())) as usize;
        prefetch_index(steps, *node);
    }
}
