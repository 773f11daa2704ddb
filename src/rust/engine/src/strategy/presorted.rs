//! Keeps every column of a node in order, by partitioning sorted lists at each split.
//!
//! A node's lists lie end to end in one block, so that one loop partitions them all and a small
//! node stays within a few cache lines. Children take their parent's place in a second buffer.

use super::lists::SortedLists;
use super::sort::sort_into;
use super::{Child, Strategy, votes};
use crate::criterion::{Agreement, Entry, Placed, Scored, Scorer};
use crate::partition::Placement;
use crate::search::{Candidates, Imitation, Request, best_splits, best_surrogates};
use crate::select::select;
use crate::{Fit, Job, Predictors, Result, Row, Surrogate};

/// For each column, end to end, the positions of some rows in order of value.
pub(crate) struct Orders(Vec<Entry>);

impl Orders {
    pub const BYTES_PER_VALUE: usize = size_of::<Entry>();

    /// The orders of all rows.
    pub fn new(data: &Predictors, job: &Job) -> Result<Orders> {
        let rows = data.rows();
        let mut entries = vec![Entry::default(); rows * data.columns().len()];
        job.map(entries.chunks_exact_mut(rows).zip(data.columns()), |(list, column)| {
            sort_into(&Vec::from_iter((0..rows as Row).map(|row| column.values.get(row))), list);
            Ok(())
        })?;
        Ok(Orders(entries))
    }

    /// The orders of `rows` alone, from those of all rows.
    pub fn select(&self, data: &Predictors, rows: &[Row]) -> Orders {
        let mut positions: Vec<Option<u32>> = vec![None; data.rows()];
        (0..).zip(rows).for_each(|(position, &row)| positions[row as usize] = Some(position));
        let mut entries = Vec::with_capacity(rows.len() * data.columns().len());
        let position = |entry: Entry| positions[entry.item as usize];
        let renumber = |_, entry| Entry { item: position(entry).unwrap_or_default(), ..entry };
        select(&self.0, |entry| position(entry).is_some(), renumber, &mut entries);
        Orders(entries)
    }
}

/// The strategy for one tree. Its items are positions in the tree's list of rows.
pub(crate) struct Presorted<'a, C: Scored> {
    data: &'a Predictors<'a>,
    rows: &'a [Row],
    cases: Vec<C::Case>,
    buffers: [Vec<Entry>; 2],
    /// Per item, at the node in hand: its part of the split (left, right, neither), and its vote.
    parts: Vec<u8>,
    votes: Vec<Placed>,
}

/// Where a node's lists lie.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Block {
    buffer: usize,
    start: usize,
}

impl<'a, C: Scored> Presorted<'a, C> {
    pub fn new(criterion: &C, data: &'a Predictors<'a>, rows: &'a [Row], orders: Orders) -> Self {
        let second = vec![Entry::default(); orders.0.len()];
        Presorted {
            data,
            rows,
            cases: rows.iter().map(|&row| criterion.case(row)).collect(),
            buffers: [orders.0, second],
            parts: vec![0; rows.len()],
            votes: Vec::new(),
        }
    }

    fn entries(&self, block: Block, items: &[u32]) -> &[Entry] {
        &self.buffers[block.buffer][block.start..][..items.len() * self.data.columns().len()]
    }

    #[inline(always)]
    fn view<'v, S: Scorer>(
        &'v self,
        columns: &'v [usize],
        scorer: &'v S,
        cases: &'v [S::Case],
        entries: &'v [Entry],
        items: &[u32],
    ) -> SortedLists<'v, S> {
        SortedLists {
            data: self.data,
            columns,
            rows: self.rows,
            scorer,
            cases,
            entries,
            length: items.len(),
            total: scorer.tally(items.iter().map(|&item| cases[item as usize])),
        }
    }
}

impl<C: Scored> Strategy<C> for Presorted<'_, C> {
    type State = Block;

    #[inline(always)]
    fn row(&self, item: u32) -> Row {
        self.rows[item as usize]
    }

    #[inline(always)]
    fn case(&self, _: &C, item: u32) -> C::Case {
        self.cases[item as usize]
    }

    fn splits(
        &mut self,
        criterion: &C,
        block: &mut Block,
        items: &[u32],
        fit: &Fit,
        request: &Request,
    ) -> Result<Candidates> {
        let scorer = criterion.scorer(fit);
        let view =
            self.view(request.columns, &scorer, &self.cases, self.entries(*block, items), items);
        best_splits(request, &view, criterion.tolerance(fit))
    }

    fn surrogates(
        &mut self,
        criterion: &C,
        block: &Block,
        items: &[u32],
        placement: Placement,
        imitation: &Imitation,
    ) -> Result<Vec<Surrogate>> {
        let (placed, unplaced) = items.split_at(placement.placed());
        let vote = votes(criterion.weights(), placement);
        self.votes.resize(self.rows.len(), Placed::default());
        for (position, &item) in placed.iter().enumerate() {
            self.votes[item as usize] = vote(position, self.rows[item as usize]);
        }
        unplaced.iter().for_each(|&item| self.votes[item as usize] = Placed::default());
        let mut entries = self.entries(*block, items);
        let mut voters = Vec::new();
        if !unplaced.is_empty() {
            let votes = |entry: Entry| self.votes[entry.item as usize].is_placed();
            select(entries, votes, |_, entry| entry, &mut voters);
            entries = &voters;
        }
        best_surrogates(
            imitation,
            &self.view(imitation.columns, &Agreement, &self.votes, entries, placed),
        )
    }

    fn divide(
        &mut self,
        _: &C,
        block: Block,
        [left, right]: [Child; 2],
        staying: &[u32],
    ) -> Result<[Block; 2]> {
        let parts = [left.items, right.items, staying];
        let [lefts, rights, others] = parts.map(|items| items.len() * self.data.columns().len());
        if left.is_open || right.is_open {
            for (part, items) in (0..).zip(parts) {
                items.iter().for_each(|&item| self.parts[item as usize] = part);
            }
            let [first, second] = &mut self.buffers;
            let (from, to) = if block.buffer == 0 { (first, second) } else { (second, first) };
            let mut from = &from[block.start..][..lefts + rights + others];
            let (part, mut moving) = (|entry: Entry| self.parts[entry.item as usize], Vec::new());
            if others > 0 {
                select(from, |entry| part(entry) < 2, |_, entry| entry, &mut moving);
                from = &moving;
            }
            partition(from, &mut to[block.start..], lefts, &self.parts);
        }
        let buffer = 1 - block.buffer;
        Ok([block.start, block.start + lefts].map(|start| Block { buffer, start }))
    }
}

/// Copies the `lefts` entries of part 0, and then those of part 1, keeping their order.
#[inline(never)]
fn partition(from: &[Entry], to: &mut [Entry], lefts: usize, parts: &[u8]) {
    let (mut left, mut right) = (0, lefts);
    let part = |entry: Entry| usize::from(parts[entry.item as usize]);
    let mut copy = |entry: Entry, part: usize| {
        to[if part == 0 { left } else { right }] = entry;
        (left, right) = (left + 1 - part, right + part);
    };
    // Four loads before four stores, for the reason that `select` gives.
    let mut batches = from.chunks_exact(4);
    for batch in &mut batches {
        let [a, b, c, d] = [batch[0], batch[1], batch[2], batch[3]];
        for (entry, part) in [(a, part(a)), (b, part(b)), (c, part(c)), (d, part(d))] {
            copy(entry, part);
        }
    }
    batches.remainder().iter().for_each(|&entry| copy(entry, part(entry)));
}
