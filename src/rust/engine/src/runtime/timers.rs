//! Optional timers for the phases of a job: all their work, and its longest dependent chain.
//!
//! They are built by the cargo feature `timers`, on Linux, and run when `IRONBARK_TIMERS` names a
//! file. The job then runs on one thread, and takes the longest of the tasks that could have run
//! side by side. Each phase gets a line in the file: its name, its work and its part of the chain,
//! in seconds. `bench/parallel.R` reads them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::Write;

type Seconds = BTreeMap<&'static str, f64>;

struct Timers {
    phase: &'static str,
    since: f64,
    work: Seconds,
    /// The chain since the start of the task in hand.
    chain: Seconds,
}

thread_local! {
    static TIMERS: RefCell<Option<Timers>> = const { RefCell::new(None) };
}

/// The thread's CPU time, to which other programs on the machine add nothing.
#[allow(unsafe_code)]
fn now() -> f64 {
    let mut time = libc::timespec::default();
    // SAFETY: the call writes to `time` and nothing else.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 + 1e-9 * time.tv_nsec as f64
}

/// Charges the time since the last call to the phase in hand, and then applies `change`.
fn update<T>(change: impl FnOnce(&mut Timers) -> T) -> Option<T> {
    TIMERS.with_borrow_mut(|timers| {
        let timers = timers.as_mut()?;
        let seconds = now() - timers.since;
        for sums in [&mut timers.work, &mut timers.chain] {
            *sums.entry(timers.phase).or_default() += seconds;
        }
        let result = change(timers);
        timers.since = now();
        Some(result)
    })
}

pub(super) fn are_wanted() -> bool {
    std::env::var_os("IRONBARK_TIMERS").is_some()
}

/// Times a whole job, and appends its phases to the file.
pub(super) fn job<T>(work: impl FnOnce() -> T) -> T {
    let (since, none) = (now(), Seconds::new);
    TIMERS.set(Some(Timers { phase: "other", since, work: none(), chain: none() }));
    let result = work();
    update(|_| ());
    let mut timers = TIMERS.take().expect("the job set them");
    let overhead = now() - since - timers.work.values().sum::<f64>();
    timers.work.insert("timers", overhead);
    let path = std::env::var_os("IRONBARK_TIMERS").unwrap_or_default();
    let mut file = std::fs::File::options().append(true).create(true).open(path);
    for (phase, work) in timers.work {
        let chain = timers.chain.get(phase).unwrap_or(&0.0);
        let file = file.as_mut().expect("IRONBARK_TIMERS names a file that can be written");
        writeln!(file, "{phase}\t{work}\t{chain}").expect("the timers' file has room");
    }
    result
}

pub(super) fn phase<T>(name: &'static str, work: impl FnOnce() -> T) -> T {
    let outer = update(|timers| std::mem::replace(&mut timers.phase, name));
    let result = work();
    outer.and_then(|outer| update(|timers| timers.phase = outer));
    result
}

/// Tasks that could run side by side. The longest joins the chain when this is dropped.
#[derive(Default)]
pub(super) struct Siblings {
    longest: Seconds,
}

impl Siblings {
    pub fn run<T>(&mut self, task: impl FnOnce() -> T) -> T {
        let before = update(|timers| std::mem::take(&mut timers.chain));
        let result = task();
        let own =
            before.and_then(|before| update(|timers| std::mem::replace(&mut timers.chain, before)));
        if let Some(own) = own.filter(|own| own.values().sum::<f64>() > self.longest.values().sum())
        {
            self.longest = own;
        }
        result
    }
}

impl Drop for Siblings {
    fn drop(&mut self) {
        update(|timers| {
            for (&phase, seconds) in &self.longest {
                *timers.chain.entry(phase).or_default() += seconds;
            }
        });
    }
}
