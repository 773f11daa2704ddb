//! Deals rows into folds with R's random numbers.

use extendr_api::prelude::*;
use extendr_ffi::{GetRNGstate, PutRNGstate, R_NilValue, R_unif_index};
use ironbark_engine::Result;

use crate::boundary::guard;
use crate::jumps::catch_jump;
use crate::vectors::{allocate, elements};

/// Sets each pick to a random position below the number of picks from it to the end.
#[allow(unsafe_code)]
fn draw_picks(picks: &mut [i32]) -> Result<Robj> {
    // SAFETY: this is R's thread.
    unsafe {
        catch_jump(|| {
            GetRNGstate();
            for (left, pick) in (1..=picks.len()).rev().zip(&mut *picks) {
                *pick = R_unif_index(left as f64) as i32;
            }
            PutRNGstate();
            R_NilValue
        })
    }
}

/// Draws without replacement from the labels 1 to `folds`, repeated to the length of `rows`.
#[extendr]
fn rust_deal_folds(rows: i32, folds: i32) -> List {
    guard(|| {
        let mut dealt = allocate::<i32>(rows as usize)?;
        let slots = elements::<i32>(&mut dealt);
        // With all picks known beforehand, the scattered reads below can overlap.
        draw_picks(slots)?;
        let mut pool = Vec::from_iter((1..=folds).cycle().take(slots.len()));
        slots.iter_mut().for_each(|slot| *slot = pool.swap_remove(*slot as usize));
        Ok(dealt)
    })
}

extendr_module! {
    mod folds;
    fn rust_deal_folds;
}
