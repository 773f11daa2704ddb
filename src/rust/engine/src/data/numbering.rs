//! The grower's own numbering of the rows, in which they are called *items*.
//!
//! A large node's items are in ascending order, but for those that surrogates placed. If rows that
//! will share a node are numbered together, it reads its data in runs, not a cache line per row.

use super::Row;
use super::bitmask::{BLOCK, ones};

/// A row, in a [`Numbering`].
pub(crate) type Item = u32;

/// By default each row keeps its own number.
#[derive(Debug, Default)]
pub(crate) struct Numbering {
    /// Per item, and per row. Both are empty by default.
    rows: Vec<Row>,
    items: Vec<Item>,
}

impl Numbering {
    /// Numbers the rows as they come in `order`, which lists each once.
    pub fn new(order: Vec<Row>) -> Self {
        let mut items = vec![0; order.len()];
        (0..).zip(&order).for_each(|(item, &row)| items[row as usize] = item);
        Numbering { rows: order, items }
    }

    #[inline(always)]
    pub fn row(&self, item: Item) -> Row {
        self.rows.get(item as usize).copied().unwrap_or(item)
    }

    #[inline(always)]
    pub fn item(&self, row: Row) -> Item {
        self.items.get(row as usize).copied().unwrap_or(row)
    }

    /// Lays out by item what `make` gives for each of `count` rows, which it is asked in order.
    #[inline(always)]
    pub fn arrange<T: Copy + Default>(
        &self,
        count: usize,
        mut make: impl FnMut(Row) -> T,
    ) -> Vec<T> {
        let mut arranged = vec![T::default(); count];
        (0..count as Row).for_each(|row| arranged[self.item(row) as usize] = make(row));
        arranged
    }

    /// Turns an ascending list of rows into that of their items.
    pub fn renumber(&self, mut rows: Vec<Row>) -> Vec<Item> {
        if self.items.is_empty() {
            return rows;
        }
        let mut words = vec![0_u64; self.items.len().div_ceil(BLOCK)];
        for item in rows.drain(..).map(|row| self.item(row) as usize) {
            words[item / BLOCK] |= 1 << (item % BLOCK);
        }
        for (block, word) in words.into_iter().enumerate() {
            rows.extend(ones(word).map(|i| (block * BLOCK + i) as Item));
        }
        rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_and_tables_follow_the_order() {
        let numbering = Numbering::new(vec![2, 0, 3, 1]);
        assert_eq!(numbering.arrange(4, |row| 10 * row), [20, 0, 30, 10]);
        assert_eq!(numbering.renumber(vec![1, 2, 3]), [0, 2, 3]);
        assert_eq!(Numbering::default().renumber(vec![1, 2, 3]), [1, 2, 3]);
    }
}
