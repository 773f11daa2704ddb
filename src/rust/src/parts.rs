//! Picks parts of an R object by their paths, to tell whether an answer that was worked out from
//! them still holds. R would take as long over that as a hundred trees take over a row.

#![allow(unsafe_code)]

use extendr_api::prelude::*;
use extendr_ffi::{R_NilValue, R_compute_identical, Rf_getAttrib, SEXP, SEXPTYPE};
use ironbark_engine::Result;

use crate::boundary::guard;
use crate::jumps::catch_jump;
use crate::vectors::{Labels, address, items, labels, list};

/// The flags with which `identical()` compares by default.
const AS_IDENTICAL: i32 = 16;

/// Follows a path, in which a string picks an element and a symbol an attribute other than
/// `row.names`. It ends early at anything that is neither a list nor a call.
fn pick(object: &Robj, path: &[Robj]) -> SEXP {
    let Some((step, rest)) =
        path.split_first().filter(|_| object.is_list() || object.is_language())
    else {
        return address(object);
    };
    let Some([name]) = items(step, SEXPTYPE::STRSXP) else {
        // SAFETY: R gives the attribute as it is stored, so `object` protects it.
        return unsafe { Rf_getAttrib(address(object), address(step)) };
    };
    let names = labels(object, Labels::Names).iter();
    let mut elements = names.zip(items(object, SEXPTYPE::VECSXP).unwrap_or_default());
    match elements.find(|(key, _)| address(key) == address(name)) {
        Some((_, element)) => pick(element, rest),
        // SAFETY: R sets this once, as it starts.
        None => unsafe { R_NilValue },
    }
}

fn pick_all<'a>(object: &'a Robj, paths: &'a [Robj]) -> impl ExactSizeIterator<Item = SEXP> {
    paths.iter().map(|path| pick(object, items(path, SEXPTYPE::VECSXP).expect("a path is a list")))
}

/// Whether an object has these `parts` at the ends of some paths.
pub fn has_parts(object: &Robj, paths: &[Robj], parts: &[Robj]) -> Result<bool> {
    for (found, part) in pick_all(object, paths).zip(parts.iter().map(address)) {
        let mut is_same = found == part;
        if !is_same {
            let compare = || {
                // SAFETY: both objects are protected.
                is_same = unsafe { R_compute_identical(found, part, AS_IDENTICAL) }.into();
                part
            };
            // SAFETY: only R's thread has objects, and `compare` owns nothing.
            unsafe { catch_jump(compare) }?;
        }
        if !is_same {
            return Ok(false);
        }
    }
    Ok(true)
}

#[extendr]
fn rust_pick_parts(object: Robj, paths: Robj) -> List {
    guard(|| {
        let paths = items(&paths, SEXPTYPE::VECSXP).unwrap_or_default();
        // SAFETY: `object` protects its parts.
        list(pick_all(&object, paths).map(|part| Ok(unsafe { Robj::from_sexp(part) })))
    })
}

extendr_module! {
    mod parts;
    fn rust_pick_parts;
}
