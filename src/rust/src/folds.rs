//! Deals rows into folds with R's random numbers.

use std::ffi::c_uint;
use std::sync::OnceLock;
use std::thread::{self, ThreadId};

use extendr_api::prelude::*;
use extendr_ffi::{GetRNGstate, PutRNGstate, R_NilValue, R_unif_index};
use ironbark_engine::{Error, Folds, Result, try_capacity, try_zeros};

use crate::boundary::guard;
use crate::jumps::catch_jump;
use crate::record::Record;
use crate::vectors::{borrow, vector};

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

/// Draws without replacement from the labels 1 to `count`, repeated to the number of rows. Only R's
/// thread may draw the picks, but any may turn them into labels.
pub struct Dealer {
    rows: usize,
    count: usize,
    thread: ThreadId,
    picks: OnceLock<Result<Vec<i32>>>,
}

impl Dealer {
    /// Call it on R's thread.
    fn new(rows: usize, count: usize) -> Dealer {
        Dealer { rows, count, thread: thread::current().id(), picks: OnceLock::new() }
    }

    /// Draws the picks, if this is R's thread and they are yet to be drawn.
    fn draw(&self) {
        if thread::current().id() == self.thread {
            self.picks.get_or_init(|| {
                let mut picks = try_zeros(self.rows)?;
                draw_picks(&mut picks).map(|_| picks)
            });
        }
    }

    /// Each row's fold. On R's thread it draws the picks if need be, and on another waits for them.
    fn labels(&self) -> Result<Vec<i32>> {
        self.draw();
        let (picks, mut pool) =
            (self.picks.wait().as_ref().map_err(Error::clone)?, try_capacity(self.rows)?);
        pool.extend((1..=self.count as i32).cycle().take(self.rows));
        // A label that is drawn takes the place of the last, so they gather at the end in reverse.
        for (last, &pick) in (0..self.rows).rev().zip(picks) {
            pool.swap(pick as usize, last);
        }
        pool.reverse();
        Ok(pool)
    }
}

/// The folds that R asks for.
pub enum FoldInput<'a> {
    Given(&'a [i32]),
    ToDeal(Dealer),
}

impl<'a> FoldInput<'a> {
    /// Reads labels, a list of the `count` of folds, or `NULL`. Call it on R's thread.
    pub fn new(folds: &'a Robj, rows: usize) -> Result<Option<Self>> {
        if let Some(request) = folds.as_list().filter(|_| !folds.is_null()) {
            return Ok(Some(Self::ToDeal(Dealer::new(
                rows,
                Record::new(&request).count("count")?,
            ))));
        }
        Ok(borrow(folds).map(Self::Given))
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Given(labels) => labels.iter().max().map_or(0, |&last| last as usize),
            Self::ToDeal(dealer) => dealer.count,
        }
    }

    /// Does the part of [`Self::folds`] that only R's thread may do.
    pub fn draw(&self) {
        if let Self::ToDeal(dealer) = self {
            dealer.draw();
        }
    }

    pub fn folds(&self) -> Result<Folds<'a>> {
        match self {
            Self::Given(labels) => Folds::new(*labels),
            Self::ToDeal(dealer) => Folds::new(dealer.labels()?),
        }
    }
}

#[extendr]
fn rust_deal_folds(rows: i32, folds: i32) -> List {
    guard(|| vector(Dealer::new(rows as usize, folds as usize).labels()?.into_iter()))
}

extendr_module! {
    mod folds;
    fn rust_deal_folds;
}
