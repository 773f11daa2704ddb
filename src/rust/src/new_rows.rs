//! Reads a few new rows straight from a data frame, if they need no conversion but from labels to
//! codes. Anything else, and every fault in the data, is left to R's reader.

use extendr_api::prelude::*;
use extendr_ffi::{R_NaString, SEXPTYPE};
use ironbark_engine::{Column, Predictors, Result, Scale, Values};

use crate::inputs::{Ordered, scale, values};
use crate::record::Record;
use crate::vectors::{Labels, address, borrow, items, labels};

#[allow(unsafe_code)]
fn is_missing(text: &Robj) -> bool {
    // SAFETY: R sets this once, as it starts.
    address(text) == unsafe { R_NaString }
}

enum Read<'a> {
    Stored(Values<'a>),
    Codes(Vec<i32>),
}

/// The code among the training `levels` of each label in a factor or a character vector.
fn level_codes(column: &Robj, levels: &[Robj]) -> Option<Vec<i32>> {
    let find = |label: &Robj| levels.iter().position(|level| address(level) == address(label));
    let code = |label: Option<&Robj>| match label.filter(|label| !is_missing(label)) {
        Some(label) => find(label).map(|position| position as i32 + 1),
        None => (!levels.iter().any(is_missing)).then(i32::na),
    };
    if column.is_factor() {
        let own = labels(column, Labels::Levels);
        let recode = |&given: &i32| match given.is_na() {
            true => code(None),
            false => code(Some(own.get((given as usize).wrapping_sub(1))?)),
        };
        return borrow(column)?.iter().map(recode).collect();
    }
    let texts = items(column, SEXPTYPE::STRSXP).filter(|_| !column.is_object())?;
    texts.iter().map(|text| code(Some(text))).collect()
}

fn read<'a>(column: &'a Robj, levels: &Robj, class: &Robj) -> Option<Read<'a>> {
    if let Some(levels) = items(levels, SEXPTYPE::STRSXP) {
        return level_codes(column, levels).map(Read::Codes);
    }
    let trained = items(class, SEXPTYPE::STRSXP).unwrap_or_default();
    let is_alike =
        labels(column, Labels::Class).iter().map(address).eq(trained.iter().map(address));
    values(column).filter(|_| is_alike).map(Read::Stored)
}

/// The columns that a fit needs.
pub struct NewRows<'a> {
    columns: Vec<(Read<'a>, Scale)>,
    rows: usize,
    /// Per training column, its position among those.
    pub positions: Vec<Option<usize>>,
}

impl<'a> NewRows<'a> {
    /// `plan` is from R's `scoring_plan()`.
    pub fn read(frame: &'a Robj, rows: usize, plan: &Record) -> Result<Option<Self>> {
        let (levels, classes) = (plan.list("levels")?, plan.list("classes")?);
        let (sources, ordered) = (plan.slice::<i32>("sources")?, plan.slice::<i32>("ordered")?);
        let given = items(frame, SEXPTYPE::VECSXP).unwrap_or_default();
        let (mut columns, mut positions) =
            (Vec::with_capacity(sources.len()), vec![None; levels.len()]);
        for (at, &source) in sources.iter().enumerate().filter(|&(_, &source)| source > 0) {
            let column = given.get(source as usize - 1);
            let column = column.filter(|column| column.len() == rows && !column.is_array());
            let Some(read) = column.and_then(|column| read(column, &levels[at], &classes[at]))
            else {
                return Ok(None);
            };
            positions[at] = Some(columns.len());
            columns.push((read, scale(&levels[at], ordered[at] == 1, Ordered::AsNumbers)));
        }
        let new = NewRows { columns, rows, positions };
        // Only R can tell whether a row without these columns has no predictor at all.
        let has_whole_column = new.columns().any(|column| !column.values.has_missing());
        Ok(has_whole_column.then_some(new))
    }

    fn columns(&self) -> impl Iterator<Item = Column<'_>> {
        self.columns.iter().map(|&(ref read, scale)| match read {
            &Read::Stored(values) => Column { values, scale },
            Read::Codes(codes) => Column { values: Values::Integer(codes), scale },
        })
    }

    pub fn borrow(&self) -> Result<Predictors<'_>> {
        Predictors::new(self.columns().collect(), self.rows)
    }
}
