//! The worker threads, which sleep from one job to the next.
//!
//! To start them afresh would add a tenth to a small fit on two cores, and more on many. A forked
//! child has its parent's pool but none of its threads, and would hang on it. So a pool serves only
//! the process that made it, and rayon's global one is never used.

use std::sync::{Mutex, PoisonError};
use std::thread::JoinHandle;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Error, Result};

static IDLE: Mutex<Option<Pool>> = Mutex::new(None);

pub(super) struct Pool {
    /// It is dropped first, which tells the workers to end.
    pub threads: ThreadPool,
    _workers: Workers,
    process: u32,
}

/// rayon does not wait for its threads, but their code may be unloaded next.
#[derive(Default)]
struct Workers(Vec<JoinHandle<()>>);

impl Drop for Workers {
    fn drop(&mut self) {
        // A panic in the work has already reached the caller through its scope.
        self.0.drain(..).for_each(|worker| drop(worker.join()));
    }
}

/// The host's handlers expect to run on its own thread, even while that has a signal blocked.
#[allow(unsafe_code)]
fn block_signals() {
    #[cfg(unix)]
    // SAFETY: the set is emptied before it is read, and only this thread's mask changes.
    unsafe {
        let mut signals = std::mem::zeroed();
        libc::sigemptyset(&mut signals);
        for signal in [libc::SIGINT, libc::SIGCHLD, libc::SIGPROF, libc::SIGUSR1, libc::SIGUSR2] {
            libc::sigaddset(&mut signals, signal);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, &signals, std::ptr::null_mut());
    }
}

/// Puts a pool, or none, in the place of the idle one. Gives that, if it is this process's.
fn replace_idle(pool: Option<Pool>) -> Option<Pool> {
    let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
    std::mem::forget(idle.take_if(|idle| idle.process != std::process::id()));
    std::mem::replace(&mut idle, pool)
}

/// Ends the idle threads, and waits for them.
pub fn end_threads() {
    drop(replace_idle(None));
}

impl Pool {
    /// The idle pool if it has this many threads, and else a new one.
    pub fn take(count: usize) -> Result<Pool> {
        let idle = replace_idle(None).filter(|idle| idle.threads.current_num_threads() == count);
        idle.map_or_else(|| Pool::start(count), Ok)
    }

    fn start(count: usize) -> Result<Pool> {
        let mut workers = Workers::default();
        let threads = ThreadPoolBuilder::new()
            .num_threads(count)
            .start_handler(|_| block_signals())
            .spawn_handler(|worker| {
                workers.0.push(std::thread::Builder::new().spawn(|| worker.run())?);
                Ok(())
            })
            .build()
            .map_err(|error| Error::TooLarge(format!("cannot start {count} threads: {error}")))?;
        Ok(Pool { threads, _workers: workers, process: std::process::id() })
    }

    /// Leaves it for the next job.
    pub fn put_back(self) {
        drop(replace_idle(Some(self)));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    use std::time::Duration;

    use super::*;

    #[test]
    fn no_thread_outlives_its_pool() {
        static ENDED: AtomicUsize = AtomicUsize::new(0);
        struct SlowToEnd;
        impl Drop for SlowToEnd {
            fn drop(&mut self) {
                std::thread::sleep(Duration::from_millis(20));
                ENDED.fetch_add(1, Relaxed);
            }
        }
        thread_local!(static MARK: SlowToEnd = const { SlowToEnd });
        Pool::start(3).unwrap().threads.broadcast(|_| MARK.with(|_| ()));
        assert_eq!(ENDED.load(Relaxed), 3);
    }
}
