//! Hashes of a fit's training columns, by which it knows them again.

use extendr_api::prelude::*;
use extendr_ffi::SEXPTYPE;
use twox_hash::XxHash3_64;

use crate::boundary::{guard, scan};
use crate::vectors::{borrow, items, vector};

/// What each vector of numbers, codes or logical values in a list stores. Anything else counts as
/// empty.
pub fn stored_bytes(columns: &Robj) -> Vec<&[u8]> {
    let bytes = |column| {
        let reals = borrow::<f64>(column).map(bytemuck::cast_slice);
        reals.or_else(|| borrow::<i32>(column).map(bytemuck::cast_slice)).unwrap_or_default()
    };
    items(columns, SEXPTYPE::VECSXP).unwrap_or_default().iter().map(bytes).collect()
}

/// The 53 bits of a hash that a double holds exactly. Saved fits hold these, so the function must
/// never change. XXH3 has a specification.
pub fn hash(bytes: &&[u8]) -> f64 {
    (XxHash3_64::oneshot(bytes) >> 11) as f64
}

#[extendr]
fn rust_fingerprint(columns: Robj, session: List) -> List {
    guard(|| {
        let columns = stored_bytes(&columns);
        let size = columns.iter().map(|column| column.len()).sum();
        vector(scan(&session, size, columns.iter(), hash)?.into_iter())
    })
}

extendr_module! {
    mod fingerprint;
    fn rust_fingerprint;
}
