//! Threads, cancellation and progress.
//!
//! All parallel work goes through [`Job`], so that nothing touches rayon's global pool, which
//! hangs in a forked child. Work is divided in the same way for any number of threads, so sums
//! are rounded in the same way too.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use rayon::prelude::*;

use super::memory::check_memory;
use super::pool::Pool;
use super::timers::{self, Siblings};
use super::{Error, Result};

const WATCH_INTERVAL: Duration = Duration::from_millis(20);

/// One call into the engine. The default job runs on the calling thread and is never cancelled.
#[derive(Debug, Default)]
pub struct Job {
    threads: Option<usize>,
    cancelled: AtomicBool,
    planned: AtomicUsize,
    done: AtomicUsize,
}

impl Job {
    /// Runs `work` on other threads while the calling thread watches.
    ///
    /// `watch` gets the share of the work that is done, and returns `false` to cancel. Before that
    /// the calling thread runs its `errand`, unless the timers have it do all the work.
    pub fn run<T: Send>(
        threads: usize,
        errand: impl FnOnce(),
        mut watch: impl FnMut(f64) -> bool,
        work: impl FnOnce(&Job) -> Result<T> + Send,
    ) -> Result<T> {
        if timers::are_wanted() {
            return timers::job(|| work(&Job::default()));
        }
        let pool = Pool::take(threads)?;
        let job = &Job { threads: Some(threads), ..Job::default() };
        let (sender, receiver) = channel();
        let result = pool.threads.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(work(job))));
            errand();
            loop {
                match receiver.recv_timeout(WATCH_INTERVAL) {
                    Ok(result) => return job.check().and(result),
                    // The work panicked, and the scope is about to pass that on.
                    Err(RecvTimeoutError::Disconnected) => return Err(Error::Stopped),
                    Err(RecvTimeoutError::Timeout) => {
                        if job.check().is_ok() && !watch(job.progress()) {
                            job.cancelled.store(true, Relaxed);
                        }
                    }
                }
            }
        });
        pool.put_back();
        result
    }

    /// Fails once the job is cancelled or memory has run out. Long loops call it every few
    /// milliseconds.
    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::Stopped) } else { check_memory() }
    }

    /// The number of pieces of work that can be in progress at once.
    pub(crate) fn threads(&self) -> usize {
        self.threads.unwrap_or(1)
    }

    /// Announces work, in rows sent to their leaves.
    pub(crate) fn plan(&self, rows: usize) {
        self.planned.fetch_add(rows, Relaxed);
    }

    pub(crate) fn advance(&self, rows: usize) {
        self.done.fetch_add(rows, Relaxed);
    }

    fn progress(&self) -> f64 {
        let planned = self.planned.load(Relaxed).max(1);
        (self.done.load(Relaxed) as f64 / planned as f64).min(1.0)
    }

    /// Does two pieces of work, side by side if a thread is free.
    pub fn join<A: Send, B: Send>(
        &self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        if self.threads() > 1 {
            return rayon::join(first, second);
        }
        let mut siblings = Siblings::default();
        (siblings.run(first), siblings.run(second))
    }

    /// The same, on this thread unless the work `is_large`.
    pub(crate) fn join_if<A: Send, B: Send>(
        &self,
        is_large: bool,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        if is_large { self.join(first, second) } else { (first(), second()) }
    }

    /// Applies `work` to a few short tasks, on this thread unless the work `is_large`. Results
    /// come back in order.
    pub fn map_if<I: Send, T: Send>(
        &self,
        is_large: bool,
        items: impl Iterator<Item = I>,
        work: impl Fn(I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let work = |item| self.check().and_then(|()| work(item));
        if is_large && self.threads() > 1 {
            return Vec::from_iter(items).into_par_iter().map(&work).collect();
        }
        let mut siblings = Siblings::default();
        items.map(|item| if is_large { siblings.run(|| work(item)) } else { work(item) }).collect()
    }

    /// Does `work` under a name, for the optional timers.
    #[inline(always)]
    pub(crate) fn phase<T>(&self, name: &'static str, work: impl FnOnce() -> T) -> T {
        timers::phase(name, work)
    }

    /// Applies `work` to each item. Items start in order, at most one per thread at a time, which
    /// bounds memory; results come back in order.
    pub(crate) fn map<I: Send, T: Send>(
        &self,
        items: impl Iterator<Item = I> + Send,
        work: impl Fn(I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let work = |item| self.check().and_then(|()| work(item));
        if self.threads() == 1 {
            let mut siblings = Siblings::default();
            return items.map(|item| siblings.run(|| work(item))).collect();
        }
        let numbered = items.enumerate().par_bridge();
        let mut results = numbered
            .map(|(position, item)| Ok((position, work(item)?)))
            .collect::<Result<Vec<_>>>()?;
        results.sort_unstable_by_key(|&(position, _)| position);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order() {
        let squares = Job::run(3, || (), |_| true, |job| job.map(0..500, |i| Ok(i * i)));
        assert_eq!(squares, Ok((0..500).map(|i| i * i).collect()));
    }

    #[test]
    fn the_watcher_can_stop_endless_work() {
        let endless = |job: &Job| job.map(0u64.., Ok);
        assert_eq!(Job::run(2, || (), |_| false, endless), Err(Error::Stopped));
    }

    #[test]
    #[should_panic(expected = "in a worker")]
    fn a_panic_reaches_the_caller() {
        let _ = Job::run::<()>(2, || (), |_| true, |_| panic!("in a worker"));
    }
}
