//! The codes of all columns, laid out for the ways in which nodes read them.

use std::array::from_fn;

use super::code_block::CodeBlock;
use super::coding::{Code, ColumnBins, bin_of};
use super::histogram::TILE_COLUMNS;
use crate::numbering::{Item, Numbering};
use crate::partition::{Source, Verdicts};
use crate::select::ones;
use crate::{Job, Predictors, Result, Rule};

const TRANSPOSE_ITEMS: usize = 512;
/// A node of up to this many items finds them far apart, and reads their codes item by item...
const MOST_SCATTERED_ITEMS: usize = 256;
/// ...unless an item's codes fill more than a few cache lines.
const MOST_NARROW_COLUMNS: usize = 128;

pub(crate) struct Bins {
    pub(super) columns: Vec<ColumnBins>,
    /// The codes again, item by item: a histogram reads a tile's worth at once, so that much
    /// padding follows the last item.
    pub(super) by_item: Vec<Code>,
    /// The mean number of bins in a column, on which the cost of a histogram depends.
    pub(crate) per_column: usize,
}

/// The codes of some columns, in either layout.
#[derive(Clone, Copy)]
pub(super) struct Codes<'a, const N: usize> {
    /// Of equal length, so that one check of bounds serves all.
    columns: [&'a [Code]; N],
    stride: usize,
}

impl<const N: usize> Codes<'_, N> {
    #[inline(always)]
    pub fn of(&self, item: Item) -> [Code; N] {
        from_fn(|lane| self.columns[lane][item as usize * self.stride])
    }
}

impl Bins {
    pub const BYTES_PER_VALUE: usize = 2 * size_of::<Code>();

    pub fn new(data: &Predictors, numbering: &Numbering, job: &Job) -> Result<Bins> {
        let code = |column| Ok(ColumnBins::new(column, data.rows(), numbering));
        let columns = job.map(data.columns().iter(), code)?;
        let width = columns.len();
        let mut by_item = vec![0; data.rows() * width + TILE_COLUMNS];
        let blocks =
            by_item[..data.rows() * width].chunks_mut(TRANSPOSE_ITEMS * width.max(1)).enumerate();
        job.map(blocks, |(block, codes)| {
            for (position, column) in columns.iter().enumerate() {
                let source = &column.codes[block * TRANSPOSE_ITEMS..];
                for (item, &code) in codes.chunks_exact_mut(width).zip(source) {
                    item[position] = code;
                }
            }
            Ok(())
        })?;
        let count: usize = columns.iter().map(|column| column.sole_values.len() + 1).sum();
        Ok(Bins { columns, by_item, per_column: count / width.max(1) })
    }

    pub fn has_missing(&self) -> bool {
        self.columns.iter().any(|column| column.has_missing)
    }

    /// The codes of `columns`, in the layout that suits a node of this many items.
    #[inline(always)]
    pub(super) fn codes<const N: usize>(&self, columns: [usize; N], items: usize) -> Codes<'_, N> {
        let (width, rows) = (self.columns.len(), self.columns[0].codes.len());
        let is_by_item = items <= MOST_SCATTERED_ITEMS && width <= MOST_NARROW_COLUMNS;
        let stride = if is_by_item { width } else { 1 };
        let start = |column: usize| match is_by_item {
            true => &self.by_item[column..],
            false => &self.columns[column].codes,
        };
        Codes { columns: from_fn(|lane| &start(columns[lane])[..(rows - 1) * stride + 1]), stride }
    }
}

/// The data with their codes, which answer nearly every question without a look at a value.
#[derive(Clone, Copy)]
pub(crate) struct Coded<'a> {
    pub data: &'a Predictors<'a>,
    pub numbering: &'a Numbering,
    pub bins: &'a Bins,
}

impl Coded<'_> {
    #[inline(always)]
    pub(super) fn value(&self, column: usize, item: Item) -> f64 {
        self.data.columns()[column].values.get(self.numbering.row(item))
    }
}

impl Source for Coded<'_> {
    #[inline(always)]
    fn cut(&self, column: usize, cut: f64, items: usize) -> impl Fn(&[Item]) -> Verdicts {
        let (codes, bins) = (self.bins.codes([column], items), &self.bins.columns[column]);
        let (doubtful, missing) = (bins.codes_at(cut), bins.missing_code());
        #[inline(always)]
        move |items| {
            let block = CodeBlock::new(items.iter().map(|&item| codes.of(item)[0]));
            let mut passed = block.within(Some(0..doubtful.start));
            for i in ones(block.within(Some(doubtful.clone()))) {
                passed |= u64::from(Rule::is_below(self.value(column, items[i]), cut)) << i;
            }
            Verdicts { sided: block.within(Some(0..missing)), passed }
        }
    }

    #[inline(always)]
    fn level(&self, column: usize, items: usize) -> impl Fn(Item) -> u32 {
        let (codes, bins) = (self.bins.codes([column], items), &self.bins.columns[column]);
        #[inline(always)]
        move |item| match bins.sole_values.get(bin_of(codes.of(item)[0])) {
            Some(sole) => sole.unwrap_or_else(|| self.value(column, item)) as u32,
            None => 0,
        }
    }
}
