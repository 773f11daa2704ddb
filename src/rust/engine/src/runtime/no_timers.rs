//! Stands in for `timers.rs` without the cargo feature `timers`, at no cost.

pub(super) fn are_wanted() -> bool {
    false
}

pub(super) fn job<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[inline(always)]
pub(super) fn phase<T>(_name: &'static str, work: impl FnOnce() -> T) -> T {
    work()
}

#[derive(Default)]
pub(super) struct Siblings {}

impl Siblings {
    #[inline(always)]
    pub fn run<T>(&mut self, task: impl FnOnce() -> T) -> T {
        task()
    }
}
