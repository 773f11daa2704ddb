//! The rank of every value among its column's distinct values, in as few bytes as will hold it.
//! A factor's codes are their own ranks, and a missing value has the rank 0.

use super::cases::{Case, Cases};
use super::lanes::RANKS;
use crate::data::{Column, Predictors, Row, Scale, sorted};
use crate::runtime::{Job, Result, require_memory, try_zeros};

/// A rank is read as a word, and masked.
const WORD: usize = size_of::<u32>();
/// A node that holds less than one item in this many reads them by row, if it can.
const SPARSE: usize = 32;
/// A second copy, by row, is kept if the first does not fit in cache and a row is short.
const CACHED_BYTES: usize = 1 << 20;
const SHORT_ROW_BYTES: usize = 512;
const FEW_VALUES: usize = 16;
/// The items that one thread copies at a time.
const COPIED_ITEMS: usize = 4096;

pub(super) struct RankedColumn {
    /// The value of each rank from 1, unless the column is a factor.
    pub values: Vec<f64>,
    /// The number of levels, if the column is split into sets of them.
    pub levels: Option<u32>,
    bytes: Vec<u8>,
    width: usize,
    /// Its place within a row of the second copy.
    offset: usize,
}

pub(super) struct Ranks {
    pub columns: Vec<RankedColumn>,
    /// Whether any is a factor, or a number with few values.
    pub has_coarse_column: bool,
    by_row: Vec<u8>,
    row_bytes: usize,
    /// Nodes with fewer items than this read `by_row`.
    sparse_items: usize,
}

/// The ranks of some numbers, and the value of each rank.
fn rank_numbers(values: &[f64]) -> (Vec<u32>, Vec<f64>) {
    let (low, high, are_whole) = values.iter().filter(|value| !value.is_nan()).fold(
        (i32::MAX, i32::MIN, true),
        |(low, high, whole), &x| {
            (low.min(x as i32), high.max(x as i32), whole & (f64::from(x as i32) == x))
        },
    );
    let (mut ranks, mut distinct) = (vec![0; values.len()], Vec::new());
    if are_whole && (low.abs_diff(high) as usize) < values.len() {
        // Whole numbers in a short range need no sort.
        let place = |x: f64| if x.is_nan() { 0 } else { 1 + low.abs_diff(x as i32) as usize };
        let mut rank_at = vec![0; low.abs_diff(high) as usize + 2];
        values.iter().for_each(|&value| rank_at[place(value)] = 1);
        rank_at[0] = 0;
        for (rank, value) in rank_at[1..].iter_mut().zip(low..=high).filter(|(seen, _)| **seen > 0)
        {
            distinct.push(value.into());
            *rank = distinct.len() as u32;
        }
        ranks.iter_mut().zip(values).for_each(|(rank, &value)| *rank = rank_at[place(value)]);
    } else {
        for entry in sorted(values).into_iter().take_while(|entry| !entry.is_missing()) {
            ranks[entry.position as usize] = entry.rank;
            if entry.rank as usize > distinct.len() {
                distinct.push(values[entry.position as usize]);
            }
        }
    }
    (ranks, distinct)
}

impl RankedColumn {
    fn new(column: &Column, rows: &[Row]) -> RankedColumn {
        let values = rows.iter().map(|&row| column.values.get(row));
        let (levels, (ranks, values)) = match column.scale {
            Scale::Nominal(levels) => (Some(levels), (values.map(|x| x as u32).collect(), vec![])),
            _ => (None, rank_numbers(&Vec::from_iter(values))),
        };
        let highest = levels.unwrap_or(values.len() as u32);
        let width = highest.max(1).ilog2() as usize / 8 + 1;
        let mut bytes = vec![0; rows.len() * width + WORD];
        for (item, rank) in ranks.into_iter().enumerate() {
            bytes[item * width..][..WORD].copy_from_slice(&rank.to_le_bytes());
        }
        RankedColumn { values, levels, bytes, width, offset: 0 }
    }
}

impl Ranks {
    /// Ranks the values in `rows`, which are the items.
    pub fn new(data: &Predictors, rows: &[Row], job: &Job) -> Result<Ranks> {
        require_memory((3 * data.columns().len() + 8 * job.threads()) * rows.len() * WORD)?;
        let rank = |column| Ok(RankedColumn::new(column, rows));
        let (mut columns, mut row_bytes) = (job.map(data.columns().iter(), rank)?, 0);
        for column in &mut columns {
            column.offset = row_bytes;
            row_bytes += column.width;
        }
        let has_coarse_column = columns.iter().any(|column| column.values.len() <= FEW_VALUES);
        let mut ranks =
            Ranks { columns, has_coarse_column, by_row: Vec::new(), row_bytes, sparse_items: 0 };
        if rows.len() * row_bytes > CACHED_BYTES && row_bytes <= SHORT_ROW_BYTES {
            ranks.copy_by_row(rows.len(), job)?;
        }
        Ok(ranks)
    }

    fn copy_by_row(&mut self, items: usize, job: &Job) -> Result<()> {
        let Ranks { columns, row_bytes, .. } = self;
        let mut by_row = try_zeros(items * *row_bytes + WORD)?;
        let blocks = by_row[..items * *row_bytes].chunks_mut(COPIED_ITEMS * *row_bytes);
        job.map(blocks.zip((0..).step_by(COPIED_ITEMS)), |(block, first)| {
            for RankedColumn { bytes, width, offset, .. } in &*columns {
                for byte in 0..*width {
                    let own = bytes[first * width + byte..].iter().step_by(*width);
                    let slots = block[offset + byte..].iter_mut().step_by(*row_bytes);
                    slots.zip(own).for_each(|(slot, &own)| *slot = own);
                }
            }
            Ok(())
        })?;
        (self.by_row, self.sparse_items) = (by_row, items / SPARSE);
        Ok(())
    }

    /// Reads the ranks of one column, in a node of this many items.
    #[inline(always)]
    pub fn reader(&self, column: usize, items: usize) -> Reader<'_> {
        let RankedColumn { bytes, width, offset, .. } = &self.columns[column];
        let mask = u32::MAX >> (8 * (WORD - width));
        if items < self.sparse_items {
            Reader { bytes: &self.by_row[*offset..], stride: self.row_bytes as u32, mask }
        } else {
            Reader { bytes, stride: *width as u32, mask }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    bytes: &'a [u8],
    stride: u32,
    mask: u32,
}

impl Reader<'_> {
    /// Most columns of real tables take one byte, which needs no product and no mask. In a small
    /// node that would not repay the branch.
    #[inline(always)]
    pub fn read(self, cases: Cases, ranks: &mut [u32]) {
        let fours = ranks.as_chunks_mut::<4>().0.iter_mut().zip(cases.fours);
        if (self.stride == 1) & (cases.len() > 2 * RANKS) {
            for (ranks, cases) in fours {
                (0..4).for_each(|i| ranks[i] = self.bytes[cases[i].item as usize].into());
            }
        } else {
            for (ranks, cases) in fours {
                (0..4).for_each(|i| ranks[i] = self.rank(&cases[i]));
            }
        }
    }

    #[inline(always)]
    pub fn rank(self, case: &Case) -> u32 {
        // Two 32-bit factors cannot overflow, so one check of the end covers the start too.
        let start = case.item as usize * self.stride as usize;
        u32::from_le_bytes(self.bytes[start..start + WORD].try_into().expect("a word")) & self.mask
    }
}
