//! The one place where failures cross into R, and where R's thread watches a job.

use std::panic::{AssertUnwindSafe, catch_unwind};

use extendr_api::prelude::*;
use ironbark_engine::{Cushioned, Error, Job, Result, keep_cushion, require_memory};

use crate::vectors::Record;

#[global_allocator]
static ALLOCATOR: Cushioned = Cushioned;

/// A job with less effort than this (about a third of a millisecond) is not worth a thread.
const SMALL_EFFORT: f64 = 25_000.0;

/// Gives `list(value = )`, or `list(failure = , message = )` for an error or a panic.
///
/// Failures are values because extendr would pass their text to R as a format string.
pub fn guard(routine: impl FnOnce() -> Result<Robj>) -> List {
    let routine = || keep_cushion(0).and_then(|()| routine());
    let (failure, message) = match catch_unwind(AssertUnwindSafe(routine)) {
        Ok(Ok(value)) => return list!(value = value),
        Ok(Err(error)) => {
            let kind = match error {
                Error::Stopped => "stopped",
                Error::Input(_) => "data",
                Error::Damaged(_) => "fit",
                Error::TooLarge(_) => "limit",
            };
            (kind, error.to_string())
        }
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied());
            let text = text.unwrap_or("no message");
            ("internal", format!("ironbark has a bug: {text}"))
        }
    };
    list!(failure = failure, message = message)
}

/// Runs `work`: on R's thread if it is small, and else on worker threads while R's thread reports
/// progress and looks out for an interrupt. `effort` counts values read, per tree.
pub fn run<T: Send>(
    session: &List,
    effort: f64,
    work: impl FnOnce(&Job) -> Result<T> + Send,
) -> Result<T> {
    if effort < SMALL_EFFORT {
        return work(&Job::default());
    }
    let session = Record::new(session);
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let threads = session.optional("threads", Record::count)?.unwrap_or_else(cores);
    let watch = session.function("watch")?;
    let carry_on = |done: f64| {
        let answer = watch.call(pairlist!(done));
        answer.is_ok_and(|answer| answer.as_bool() == Some(true))
    };
    Job::run(threads.max(1), carry_on, work)
}

#[extendr]
fn rust_require_memory(bytes: f64) -> List {
    guard(|| require_memory(bytes as usize).map(Robj::from))
}

extendr_module! {
    mod boundary;
    fn rust_require_memory;
}
