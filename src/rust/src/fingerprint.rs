//! Hashes of a fit's training columns, by which it knows them again.

use extendr_api::prelude::*;
use twox_hash::XxHash3_64;

use crate::boundary::{guard, scan};
use crate::vectors::{borrow, vector};

/// What a vector of numbers, codes or logical values stores. Anything else counts as empty.
fn bytes(column: &Robj) -> &[u8] {
    let reals = borrow::<f64>(column).map(bytemuck::cast_slice);
    reals.or_else(|| borrow::<i32>(column).map(bytemuck::cast_slice)).unwrap_or_default()
}

/// Saved fits hold these hashes, so the function must never change. XXH3 has a specification.
#[extendr]
fn rust_fingerprint(columns: List, session: List) -> List {
    guard(|| {
        let columns = Vec::from_iter(columns.values());
        let columns = Vec::from_iter(columns.iter().map(bytes));
        let size = columns.iter().map(|column| column.len()).sum();
        // The 53 bits that a double holds exactly.
        let hash = |column: &&[u8]| (XxHash3_64::oneshot(column) >> 11) as f64;
        vector(scan(&session, size, columns.iter(), hash)?.into_iter())
    })
}

extendr_module! {
    mod fingerprint;
    fn rust_fingerprint;
}
