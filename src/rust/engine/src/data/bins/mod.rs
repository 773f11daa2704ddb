//! The codes of all columns, which stand in for their values wherever they can.

mod code_block;
mod coding;
mod finder;

use std::array::from_fn;

pub(crate) use code_block::CodeBlock;
pub(crate) use coding::{Code, ColumnBins, PLACES, bin_of, place_of};

use super::{Item, Numbering, Predictors};
use crate::runtime::{Job, Result};

pub(crate) struct Bins {
    pub(crate) columns: Vec<ColumnBins>,
    /// The mean number of bins in a column, on which the cost of a histogram depends.
    pub(crate) per_column: usize,
}

impl Bins {
    pub const BYTES_PER_VALUE: usize = size_of::<Code>();

    pub fn new(data: &Predictors, numbering: &Numbering, job: &Job) -> Result<Bins> {
        let code = |column| Ok(ColumnBins::new(column, data.rows(), numbering));
        let columns = job.map(data.columns().iter(), code)?;
        let count: usize = columns.iter().map(|column| column.sole_values.len() + 1).sum();
        Ok(Bins { per_column: count / columns.len().max(1), columns })
    }

    pub fn has_missing(&self) -> bool {
        self.columns.iter().any(|column| column.has_missing)
    }

    /// Gives an item's codes in some columns.
    #[inline(always)]
    pub(crate) fn codes<const N: usize>(&self, columns: [usize; N]) -> impl Fn(Item) -> [Code; N] {
        // Slices of one length need one check of bounds between them.
        let rows = self.columns[0].codes.len();
        let codes: [&[Code]; N] = from_fn(|lane| &self.columns[columns[lane]].codes[..rows]);
        #[inline(always)]
        move |item| from_fn(|lane| codes[lane][item as usize])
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
    /// A value that is not missing. Its bin is asked first, since the data are seldom in cache.
    #[inline(always)]
    pub(crate) fn value(&self, column: usize, item: Item) -> f64 {
        let bins = &self.bins.columns[column];
        bins.sole_values[bin_of(bins.codes[item as usize])]
            .unwrap_or_else(|| self.look_up(column, item))
    }

    #[inline(always)]
    pub(crate) fn look_up(&self, column: usize, item: Item) -> f64 {
        self.data.columns()[column].values.get(self.numbering.row(item))
    }
}
