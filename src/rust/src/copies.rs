//! Copies and passes over columns. R makes them an element at a time on one thread, which would be
//! a good part of a fit.

use extendr_api::prelude::*;
use ironbark_engine::Values;

use crate::boundary::{guard, scan, write_new};
use crate::inputs::values;
use crate::vectors::{allocate, borrow, doubles, elements, flag, vector};

const BLOCK_ROWS: usize = 1 << 15;

#[extendr]
fn rust_has_infinite(values: Robj, session: List) -> List {
    guard(|| {
        let values = doubles(&values)?;
        let found = scan(&session, size_of_val(values), values.chunks(BLOCK_ROWS), |block| {
            block.iter().fold(false, |any, value| any | value.is_infinite())
        })?;
        flag(found.contains(&true))
    })
}

#[extendr]
fn rust_repeat(values: Robj, length: f64, session: List) -> List {
    guard(|| {
        let (values, mut copy) = (doubles(&values)?, allocate::<f64>(length as usize)?);
        let slots = elements::<f64>(&mut copy);
        let bytes = size_of_val(slots);
        let blocks = slots.chunks_mut(BLOCK_ROWS).zip((0..).step_by(BLOCK_ROWS));
        write_new(&session, bytes, blocks, |(slots, first)| match values {
            &[only] => slots.fill(only),
            _ => slots.copy_from_slice(&values[first..][..slots.len()]),
        })?;
        Ok(copy)
    })
}

#[extendr]
fn rust_take_rows(column: Robj, rows: Robj) -> List {
    guard(|| {
        let rows =
            borrow::<i32>(&rows).expect("R gives positions").iter().map(|&row| row as usize - 1);
        match values(&column).expect("R gives numbers or codes") {
            Values::Real(values) => vector(rows.map(|row| values[row])),
            Values::Integer(values) => vector(rows.map(|row| values[row])),
        }
    })
}

extendr_module! {
    mod copies;
    fn rust_has_infinite;
    fn rust_repeat;
    fn rust_take_rows;
}
