//! Passes over a response. R would make them on one thread, which on many cores takes a third as
//! long as the tree.

use extendr_api::prelude::*;

use crate::boundary::{guard, scan};
use crate::vectors::{allocate, doubles, elements, flag};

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

/// Most of its time goes to the first touch of each new page.
#[extendr]
fn rust_repeat(values: Robj, length: f64, session: List) -> List {
    guard(|| {
        let (values, mut copy) = (doubles(&values)?, allocate::<f64>(length as usize)?);
        let slots = elements::<f64>(&mut copy);
        let bytes = size_of_val(slots);
        let blocks = slots.chunks_mut(BLOCK_ROWS).zip((0..).step_by(BLOCK_ROWS));
        scan(&session, bytes, blocks, |(slots, first)| match values {
            &[only] => slots.fill(only),
            _ => slots.copy_from_slice(&values[first..][..slots.len()]),
        })?;
        Ok(copy)
    })
}

extendr_module! {
    mod copies;
    fn rust_has_infinite;
    fn rust_repeat;
}
