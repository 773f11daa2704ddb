//! The training or new data, borrowed from the caller.

use super::RowSet;
use crate::runtime::{Error, Result, require};

/// A row's position in the data. Narrow, because lists of rows are most of the memory traffic.
pub type Row = u32;

/// The values of one column.
#[derive(Debug, Clone, Copy)]
pub enum Values<'a> {
    /// NaN is missing.
    Real(&'a [f64]),
    /// `i32::MIN` is missing.
    Integer(&'a [i32]),
}

impl Values<'_> {
    /// The value in `row`, NaN if it is missing.
    #[inline(always)]
    pub(crate) fn get(self, row: Row) -> f64 {
        match self {
            Values::Real(values) => values[row as usize],
            Values::Integer(values) => match values[row as usize] {
                i32::MIN => f64::NAN,
                value => f64::from(value),
            },
        }
    }

    /// Copies the values in `rows`. If those are consecutive, `run` may give the first.
    #[inline]
    pub(crate) fn copy(self, rows: &[Row], run: Option<usize>, copy: &mut [f64]) {
        match (self, run) {
            (Values::Real(values), Some(first)) => {
                copy[..rows.len()].copy_from_slice(&values[first..][..rows.len()])
            }
            (Values::Real(values), None) => {
                copy.iter_mut().zip(rows).for_each(|(slot, &row)| *slot = values[row as usize])
            }
            (Values::Integer(_), _) => {
                copy.iter_mut().zip(rows).for_each(|(slot, &row)| *slot = self.get(row))
            }
        }
    }

    /// Whether any value is missing.
    pub fn has_missing(self) -> bool {
        match self {
            Values::Real(values) => values.iter().fold(false, |any, value| any | value.is_nan()),
            Values::Integer(values) => values.contains(&i32::MIN),
        }
    }

    fn len(self) -> usize {
        match self {
            Values::Real(values) => values.len(),
            Values::Integer(values) => values.len(),
        }
    }
}

/// How a column may be split.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    /// At a cut.
    Numeric,
    /// Into any two sets of its levels, which are coded from 1 to the given number.
    Nominal(u32),
    /// Into its earlier and its later levels, coded likewise.
    Ordinal(u32),
}

impl Scale {
    /// The number of levels of a factor.
    pub fn levels(self) -> Option<u32> {
        match self {
            Scale::Numeric => None,
            Scale::Nominal(levels) | Scale::Ordinal(levels) => Some(levels),
        }
    }
}

/// One predictor.
#[derive(Debug, Clone, Copy)]
pub struct Column<'a> {
    /// Its values.
    pub values: Values<'a>,
    /// How it may be split.
    pub scale: Scale,
}

impl Column<'_> {
    fn has_valid_codes(&self) -> bool {
        match (self.scale.levels(), self.values) {
            (None, _) => true,
            (Some(levels), Values::Integer(codes)) => codes.iter().fold(true, |valid, &code| {
                valid & ((code == i32::MIN) | ((code as u32).wrapping_sub(1) < levels))
            }),
            (Some(_), Values::Real(_)) => false,
        }
    }
}

/// Columns of equal length.
#[derive(Debug, Clone)]
pub struct Predictors<'a> {
    columns: Vec<Column<'a>>,
    rows: usize,
}

impl<'a> Predictors<'a> {
    /// The most rows that the engine takes.
    pub const MAX_ROWS: usize = i32::MAX as usize;

    /// Checks the columns' lengths and the factors' codes.
    pub fn new(columns: Vec<Column<'a>>, rows: usize) -> Result<Self> {
        if rows > Self::MAX_ROWS {
            let most = Self::MAX_ROWS;
            return Err(Error::TooLarge(format!("{rows} rows is more than {most}")));
        }
        require(
            columns.iter().all(|column| column.values.len() == rows),
            "the predictors differ in length",
        )?;
        require(
            columns.iter().all(Column::has_valid_codes),
            "a factor has codes outside its levels",
        )?;
        Ok(Predictors { columns, rows })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    pub(crate) fn has_factor(&self) -> bool {
        self.columns.iter().any(|column| column.scale != Scale::Numeric)
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column<'a>] {
        &self.columns
    }
}

/// Case weights: finite and not negative. By default every row weighs 1.
#[derive(Debug, Clone, Copy, Default)]
pub struct Weights<'a>(pub Option<&'a [f64]>);

impl Weights<'_> {
    #[inline(always)]
    pub(crate) fn get(self, row: Row) -> f64 {
        self.0.map_or(1.0, |weights| weights[row as usize])
    }

    pub(crate) fn sum(self, rows: &[Row]) -> f64 {
        match self.0 {
            None => rows.len() as f64,
            Some(_) => rows.iter().map(|&row| self.get(row)).sum(),
        }
    }

    pub(crate) fn total(self, rows: &RowSet) -> f64 {
        match self.0 {
            None => rows.len() as f64,
            Some(weights) => rows.iter().map(|row| weights[row as usize]).sum(),
        }
    }

    /// Whether all are whole numbers, whose sums then depend on no order until they pass 2⁵³.
    pub(crate) fn are_whole(self) -> bool {
        let is_whole = |&weight: &f64| weight == f64::from(weight as u32);
        self.0.is_none_or(|weights| weights.iter().all(is_whole))
    }

    /// The sum of the weights of this many rows, if every part of it is exact.
    pub(crate) fn whole_sum(self, rows: usize) -> Option<f64> {
        let sum = || self.0.map_or(rows as f64, |weights| weights.iter().sum());
        self.are_whole().then(sum).filter(|&sum| sum < (1_u64 << f64::MANTISSA_DIGITS) as f64)
    }

    pub(crate) fn check(self, rows: usize) -> Result<()> {
        require(rows > 0, "there are no rows")?;
        let Some(weights) = self.0 else { return Ok(()) };
        require(weights.len() == rows, "there must be one weight per row")?;
        require(
            weights.iter().all(|w| w.is_finite() && *w >= 0.0) && weights.iter().any(|&w| w > 0.0),
            "weights must be finite, not negative and not all zero",
        )
    }
}
