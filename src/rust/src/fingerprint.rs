//! Hashes of a fit's training columns, by which it knows them again.

use extendr_api::prelude::*;
use rayon::prelude::*;
use twox_hash::XxHash3_64;

use crate::boundary::{guard, run};
use crate::vectors::{borrow, vector};

/// Hashing this many bytes takes as long as a tree takes over one value.
const BYTES_PER_EFFORT: f64 = 200.0;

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
        let effort = columns.iter().map(|column| column.len() as f64).sum::<f64>();
        // The 53 bits that a double holds exactly.
        let hash = |column: &&[u8]| (XxHash3_64::oneshot(column) >> 11) as f64;
        let hashes: Vec<f64> = run(&session, effort / BYTES_PER_EFFORT, |_| {
            Ok(match rayon::current_thread_index() {
                Some(_) => columns.par_iter().map(hash).collect(),
                None => columns.iter().map(hash).collect(),
            })
        })?;
        vector(hashes.into_iter())
    })
}

extendr_module! {
    mod fingerprint;
    fn rust_fingerprint;
}
