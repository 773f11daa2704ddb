//! Deals rows into folds with R's random numbers.

use std::ffi::c_uint;

use extendr_api::prelude::*;
use extendr_ffi::{GetRNGstate, PutRNGstate, R_NilValue, R_unif_index};
use ironbark_engine::Result;

use crate::boundary::guard;
use crate::jumps::catch_jump;
use crate::vectors::{allocate, elements};

/// R's `sample.kind = "Rejection"`, its default.
const REJECTION: c_uint = 1;

#[allow(unsafe_code)]
unsafe extern "C" {
    fn unif_rand() -> f64;
    fn R_sample_kind() -> c_uint;
}

/// Draws as `R_unif_index()` does by rejection, in a third of the time: that takes a logarithm for
/// each pick, and mispredicts each rejection. `chunk` gives 16 random bits.
fn pick_by_rejection(picks: &mut [i32], mut chunk: impl FnMut() -> u32) {
    let mut done = 0;
    while done < picks.len() {
        let range = (picks.len() - done).next_power_of_two();
        let end = picks.len() - range / 2;
        while done < end {
            let high = if range >> 16 > 0 { chunk() << 16 } else { 0 };
            let pick = (high | chunk()) as usize & (range - 1);
            picks[done] = pick as i32;
            done += usize::from(pick < picks.len() - done);
        }
    }
}

/// Sets each pick to a random position below the number of picks from it to the end.
#[allow(unsafe_code)]
fn draw_picks(picks: &mut [i32]) -> Result<Robj> {
    // SAFETY: this is R's thread.
    unsafe {
        catch_jump(|| {
            GetRNGstate();
            if R_sample_kind() == REJECTION {
                pick_by_rejection(picks, || (unif_rand() * 65536.0) as u32);
            } else {
                for (left, pick) in (1..=picks.len()).rev().zip(&mut *picks) {
                    *pick = R_unif_index(left as f64) as i32;
                }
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
