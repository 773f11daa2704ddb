//! Sums over a sequence of ever larger prunings of one tree.
//!
//! Pruning at a threshold keeps the splits whose complexity exceeds it. A node is therefore a leaf
//! over one range of thresholds, and each node adds its share to a range, not to each pruning.

use std::ops::Range;

use crate::tree::Tree;

/// The thresholds from `low` up to, but not including, `high`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Span {
    low: f64,
    high: f64,
}

impl Span {
    /// The positions of the `descending` thresholds that lie in the span.
    pub fn within(self, descending: &[f64]) -> Range<usize> {
        let count_from = |bound: f64| descending.partition_point(|&threshold| threshold >= bound);
        let start = if self.high == f64::INFINITY { 0 } else { count_from(self.high) };
        start..count_from(self.low)
    }
}

/// The thresholds at which a node takes the rows that reach it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Spans {
    /// Those at which it is a leaf.
    pub as_leaf: Span,
    /// Those at which it is split, and keeps only the rows that stay.
    pub as_branch: Span,
}

impl Spans {
    /// Those at which it is in the tree at all.
    pub fn in_tree(self) -> Span {
        Span { low: f64::NEG_INFINITY, high: self.as_leaf.high }
    }
}

/// The spans of each node, given complexities that do not rise from parent to child.
pub(crate) fn spans(tree: &Tree, complexity: &[f64]) -> Vec<Spans> {
    let mut parents = vec![f64::INFINITY; tree.size()];
    let span = |low, high| Span { low, high };
    let of_node = |node: usize| {
        let mut own = f64::NEG_INFINITY;
        for child in tree.children(node).into_iter().flatten() {
            own = complexity[node];
            parents[child] = own;
        }
        Spans { as_leaf: span(own, parents[node]), as_branch: span(f64::NEG_INFINITY, own) }
    };
    (0..tree.size()).map(of_node).collect()
}

/// Adds amounts to ranges of a vector, as a segment tree. A running sum of differences would be
/// shorter, but would lose small sums to cancellation and turn an infinite one into NaN.
pub(crate) struct RangeSums(Vec<f64>);

impl RangeSums {
    pub fn new(length: usize) -> Self {
        RangeSums(vec![0.0; 2 * length])
    }

    pub fn add(&mut self, range: Range<usize>, amount: f64) {
        let length = self.0.len() / 2;
        let (mut low, mut high) = (range.start + length, range.end + length);
        while low < high {
            if low % 2 == 1 {
                self.0[low] += amount;
            }
            if high % 2 == 1 {
                self.0[high - 1] += amount;
            }
            (low, high) = (low.div_ceil(2), high / 2);
        }
    }

    pub fn finish(mut self) -> Vec<f64> {
        for position in 2..self.0.len() {
            self.0[position] += self.0[position / 2];
        }
        self.0.split_off(self.0.len() / 2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn range_sums_equal_plain_sums() {
        for length in 1..12 {
            let (mut sums, mut plain) = (RangeSums::new(length), vec![0.0; length]);
            for start in 0..length {
                for end in start..=length {
                    let amount = (start * 100 + end) as f64;
                    sums.add(start..end, amount);
                    plain[start..end].iter_mut().for_each(|sum| *sum += amount);
                }
            }
            assert_eq!(sums.finish(), plain);
        }
    }
}
