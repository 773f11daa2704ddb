//! The scan for missing numbers, which R's `anyNA()` makes one value at a time.

use extendr_api::prelude::*;

use crate::vectors::borrow;

/// Values are tested in blocks of this many, without a branch, so that the test is vectorised.
const BLOCK: usize = 512;

#[extendr]
fn rust_has_nan(values: Robj) -> bool {
    let has_nan = |block: &[f64]| block.iter().fold(false, |found, value| found | value.is_nan());
    borrow(&values).is_some_and(|values| values.chunks(BLOCK).any(has_nan))
}

extendr_module! {
    mod missing;
    fn rust_has_nan;
}
