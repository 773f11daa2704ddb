//! Keeps R's long jumps out of Rust's frames.
//!
//! An error, an interrupt or a restart leaves R code by a jump that runs no destructors, and any
//! allocation can raise an error. So such calls go through [`catch_jump`]. The routine then fails
//! with [`Error::Stopped`] and frees what it holds, and R's side resumes the jump.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_void;

use extendr_api::prelude::*;
use extendr_ffi::{R_BaseEnv, R_NilValue, Rf_cons, Rf_lcons, Rf_protect, Rf_unprotect, SEXP};
use ironbark_engine::{Error, Result};

// R's objects are opaque, and only their addresses cross.
#[allow(improper_ctypes)]
unsafe extern "C" {
    fn ironbark_catch_jump(body: extern "C" fn(*mut c_void) -> SEXP, data: *mut c_void) -> SEXP;
    fn Rf_eval(expression: SEXP, environment: SEXP) -> SEXP;
}

thread_local! {
    static IS_JUMP_WAITING: Cell<bool> = const { Cell::new(false) };
}

/// Whether a jump was caught since this was last asked.
pub fn take_jump() -> bool {
    IS_JUMP_WAITING.take()
}

/// Runs calls of R's C interface, and gives the object that they end with.
///
/// # Safety
/// This must be R's thread. `body` must not panic, or make anything that has a destructor.
pub unsafe fn catch_jump<F: FnMut() -> SEXP>(mut body: F) -> Result<Robj> {
    extern "C" fn enter<F: FnMut() -> SEXP>(body: *mut c_void) -> SEXP {
        // SAFETY: the pointer is the one made below.
        unsafe { (*body.cast::<F>())() }
    }
    // Another call would overwrite the destination of the jump that is waiting.
    if !IS_JUMP_WAITING.get() {
        // SAFETY: a jump passes over `enter` and `body` alone, which own nothing.
        let value = unsafe { ironbark_catch_jump(enter::<F>, (&raw mut body).cast()) };
        if !value.is_null() {
            // SAFETY: it is an object of R's, and nothing has allocated since it was made.
            return Ok(unsafe { Robj::from_sexp(value) });
        }
    }
    IS_JUMP_WAITING.set(true);
    Err(Error::Stopped)
}

/// Calls an R function, on arguments that evaluate to themselves.
pub fn call(function: &Function, arguments: &[Robj]) -> Result<Robj> {
    // SAFETY: a `Function` cannot leave R's thread. A cons protects its parts while it allocates.
    unsafe {
        catch_jump(|| {
            let arguments = arguments.iter().rfold(R_NilValue, |rest, a| Rf_cons(a.get(), rest));
            let value = Rf_eval(Rf_protect(Rf_lcons(function.get(), arguments)), R_BaseEnv);
            Rf_unprotect(1);
            value
        })
    }
}
