//! The one place where failures cross into R, and where R's thread watches a job.

use std::panic::{AssertUnwindSafe, catch_unwind};

use extendr_api::prelude::*;
use ironbark_engine::{Cushioned, Error, Job, Result, end_threads, keep_cushion, require_memory};

use crate::jumps::{call, take_jump};
use crate::record::Record;
use crate::vectors::{named_list, numbers, strings, vector};

#[global_allocator]
static ALLOCATOR: Cushioned = Cushioned;

/// A job with less effort than this (about a third of a millisecond) is not worth a thread.
const SMALL_EFFORT: f64 = 25_000.0;
/// A pass over this many bytes takes as long as a tree takes over one value.
const BYTES_PER_EFFORT: f64 = 200.0;

/// Gives `list(value = )`; `list(failure = , message = )` for an error or a panic; or `NULL`, which
/// takes no memory, if a jump of R's is waiting to be resumed.
///
/// Failures are values because extendr would pass their text to R as a format string.
pub fn guard(routine: impl FnOnce() -> Result<Robj>) -> List {
    let routine = || keep_cushion(0).and_then(|()| routine());
    let outcome = match catch_unwind(AssertUnwindSafe(routine)) {
        Ok(Ok(value)) => named_list([("value", value)]),
        Ok(Err(error)) => {
            let kind = match error {
                Error::Stopped => "stopped",
                Error::Input(_) => "data",
                Error::Damaged(_) => "fit",
                Error::TooLarge(_) => "limit",
            };
            failure(kind, &error.to_string())
        }
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied());
            failure("internal", &format!("ironbark has a bug: {}", text.unwrap_or("no message")))
        }
    };
    let outcome = if take_jump() { None } else { outcome.ok() };
    outcome.unwrap_or_default().as_list().expect("`NULL` counts as a list")
}

fn failure(kind: &str, message: &str) -> Result<Robj> {
    named_list([("failure", strings(&[kind])?), ("message", strings(&[message])?)])
}

/// Whether a job is done on R's thread. `effort` counts values read, per tree.
pub fn is_small(effort: f64) -> bool {
    effort < SMALL_EFFORT
}

/// Runs `work`: on R's thread if it is small, and else on worker threads while R's thread reports
/// progress and looks out for an interrupt.
pub fn run<T: Send>(
    session: &List,
    effort: f64,
    work: impl FnOnce(&Job) -> Result<T> + Send,
) -> Result<T> {
    run_beside(session, effort, || (), work)
}

/// The same, but R's thread first runs an `errand`, beside the work if that is on other threads.
pub fn run_beside<T: Send>(
    session: &List,
    effort: f64,
    errand: impl FnOnce(),
    work: impl FnOnce(&Job) -> Result<T> + Send,
) -> Result<T> {
    if is_small(effort) {
        errand();
        return work(&Job::default());
    }
    let session = Record::new(session);
    let ask =
        |name: &str, number: f64| call(&session.function(name)?, &[vector([number].into_iter())?]);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = numbers(&ask("threads", cores as f64)?).expect("R gives a number")[0];
    Job::run(threads as usize, errand, |done| ask("watch", done).is_ok(), work)
}

/// Applies `work` to some items, which between them make one quick pass over this many bytes.
pub fn scan<I: Send, T: Send>(
    session: &List,
    bytes: usize,
    items: impl Iterator<Item = I> + Send,
    work: impl Fn(I) -> T + Sync,
) -> Result<Vec<T>> {
    let effort = bytes as f64 / BYTES_PER_EFFORT;
    run(session, effort, |job| job.map_if(true, items, |item| Ok(work(item))))
}

/// The same for a pass that fills a new vector, and so waits for each of its pages.
pub fn write_new<I: Send>(
    session: &List,
    bytes: usize,
    items: impl Iterator<Item = I> + Send,
    work: impl Fn(I) + Sync,
) -> Result<()> {
    scan(session, bytes.saturating_mul(8), items, work).map(drop)
}

#[extendr]
fn rust_require_memory(bytes: f64) -> List {
    guard(|| require_memory(bytes as usize).map(|()| Robj::default()))
}

#[extendr]
fn rust_end_threads() {
    end_threads();
}

extendr_module! {
    mod boundary;
    fn rust_end_threads;
    fn rust_require_memory;
}
