//! Keeps every column of a node in order, by filtering its parent's sorted lists.
//!
//! A node's lists lie end to end in one block, so that a small node stays within a few cache
//! lines. Children take their parent's place in a second buffer.

use super::{Peaks, Sorted, SortedLists};
use crate::criterion::{Agreement, Key, Keys, LANES, Placed, Scored};
use crate::data::{Item, Predictors, Row, sorted};
use crate::runtime::{Job, Result};
use crate::search::{Request, Splits, SurrogateRequest, best_splits, best_surrogates};
use crate::strategy::{Child, Strategy, votes};
use crate::tree::{Fit, Placement, Source, Surrogate};

/// For each group of columns, end to end, the keys of all rows in order of value.
pub(crate) struct Orders(Vec<Keys>);

impl Orders {
    pub const BYTES_PER_VALUE: usize = size_of::<Key>();

    pub fn new(data: &Predictors, job: &Job) -> Result<Orders> {
        assert!(data.rows() <= Key::MOST_CASES);
        let mut keys = room_for(data, data.rows());
        let groups = keys.chunks_exact_mut(data.rows()).zip(data.columns().chunks(LANES));
        job.map(groups, |(keys, columns)| {
            for (lane, column) in columns.iter().enumerate() {
                let values = (0..data.rows() as Row).map(|row| column.values.get(row));
                for (keys, entry) in keys.iter_mut().zip(sorted(&Vec::from_iter(values))) {
                    let rank = if entry.is_missing() { Key::MISSING } else { entry.rank as u16 };
                    Key::new(rank, entry.position as usize).put(keys, lane);
                }
            }
            Ok(())
        })?;
        Ok(Orders(keys))
    }
}

fn groups(data: &Predictors) -> usize {
    data.columns().len().div_ceil(LANES)
}

fn room_for(data: &Predictors, items: usize) -> Vec<Keys> {
    vec![Keys::default(); items * groups(data)]
}

/// Copies the keys of some items out of longer lists.
struct KeyFilter<'a> {
    data: &'a Predictors<'a>,
    /// Per item, 1 while its keys are being copied, and else 0.
    marks: Vec<u8>,
}

impl KeyFilter<'_> {
    fn copy(&mut self, items: &[Item], from: &[Keys], to: &mut [Keys]) {
        let Some(length) = from.len().checked_div(groups(self.data)) else { return };
        let marks = &mut self.marks[..];
        items.iter().for_each(|&item| marks[item as usize] = 1);
        let lists = from.chunks_exact(length).zip(to.chunks_exact_mut(items.len()));
        for ((from, to), columns) in lists.zip(self.data.columns().chunks(LANES)) {
            for lane in 0..columns.len() {
                let mut copied = 0;
                for key in from.iter().map(|keys| Key::at(keys, lane)) {
                    // Writing every key and advancing past some spares a branch.
                    let Some(slot) = to.get_mut(copied) else { break };
                    key.put(slot, lane);
                    copied += usize::from(marks[key.index()]);
                }
            }
        }
        items.iter().for_each(|&item| marks[item as usize] = 0);
    }
}

/// The strategy for one tree. Its items are rows.
pub(crate) struct Presorted<'a, C: Scored> {
    data: &'a Predictors<'a>,
    cases: &'a [C::Case],
    buffers: [Vec<Keys>; 2],
    filter: KeyFilter<'a>,
    peaks: Peaks,
    /// Per item, its vote at the node in hand.
    votes: Vec<Placed>,
}

/// Where a node's lists lie.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Block {
    buffer: usize,
    start: usize,
}

impl<'a, C: Scored> Presorted<'a, C> {
    /// The strategy for a tree that is grown on `items`.
    pub fn new(data: &'a Predictors, cases: &'a [C::Case], all: &Orders, items: &[Item]) -> Self {
        let mut filter = KeyFilter { data, marks: vec![0; cases.len()] };
        let mut buffers = [(); 2].map(|()| room_for(data, items.len()));
        filter.copy(items, &all.0, &mut buffers[0]);
        Presorted { data, cases, buffers, filter, peaks: Peaks::default(), votes: Vec::new() }
    }

    fn range(&self, block: Block, items: usize) -> std::ops::Range<usize> {
        block.start..block.start + items * groups(self.data)
    }
}

fn indices(items: &[Item]) -> impl Iterator<Item = usize> {
    items.iter().map(|&item| item as usize)
}

fn value_in(data: &Predictors) -> impl Fn(usize, usize) -> f64 {
    |column, index| data.columns()[column].values.get(index as Row)
}

impl<C: Scored> Strategy<C> for Presorted<'_, C> {
    type State = Block;

    fn source(&self) -> impl Source {
        self.data
    }

    fn splits(
        &mut self,
        criterion: &C,
        block: &mut Block,
        items: &[Item],
        fit: &Fit,
        request: &Request,
    ) -> Result<Splits> {
        let (scorer, length) = (criterion.scorer(fit), items.len());
        let keys = &self.buffers[block.buffer][self.range(*block, length)];
        let sorted = Sorted {
            data: self.data,
            columns: request.columns,
            keys,
            length,
            value: value_in(self.data),
        };
        let mut view = SortedLists::new(sorted, &scorer, self.cases, indices(items));
        view.find_peaks(indices(items), request.min_rows(), &mut self.peaks);
        best_splits(request, &view, criterion.tolerance(fit))
    }

    fn surrogates(
        &mut self,
        criterion: &C,
        block: &mut Block,
        items: &[Item],
        placement: Placement,
        request: &SurrogateRequest,
    ) -> Result<Vec<Surrogate>> {
        let (length, vote) = (placement.placed(), votes(criterion, self.cases, placement));
        let placed = &items[..length];
        self.votes.resize(self.cases.len(), Placed::default());
        for (position, &item) in placed.iter().enumerate() {
            self.votes[item as usize] = vote(position, item);
        }
        let mut keys = &self.buffers[block.buffer][self.range(*block, items.len())];
        let mut voters;
        if length < items.len() {
            voters = room_for(self.data, length);
            self.filter.copy(placed, keys, &mut voters);
            keys = &voters;
        }
        let sorted = Sorted {
            data: self.data,
            columns: request.columns,
            keys,
            length,
            value: value_in(self.data),
        };
        let view = SortedLists::new(sorted, &Agreement, &self.votes, indices(placed));
        best_surrogates(request, &view)
    }

    fn divide(
        &mut self,
        _: &C,
        block: Block,
        children: [Child; 2],
        staying: &[Item],
    ) -> Result<[Block; 2]> {
        let [lefts, rights] = [0, 1].map(|side| children[side].items.len());
        let starts = [block.start, self.range(block, lefts).end];
        let all = self.range(block, lefts + rights + staying.len());
        let [first, second] = &mut self.buffers;
        let (from, to) = if block.buffer == 0 { (first, second) } else { (second, first) };
        for (child, start) in children.iter().zip(starts).filter(|(child, _)| child.is_open) {
            self.filter.copy(child.items, &from[all.clone()], &mut to[start..]);
        }
        Ok(starts.map(|start| Block { buffer: 1 - block.buffer, start }))
    }
}
