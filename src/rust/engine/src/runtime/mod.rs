//! What all work needs: threads, cancellation, memory and errors.

mod error;
mod job;
mod memory;
mod pool;
#[cfg_attr(not(feature = "timers"), path = "no_timers.rs")]
mod timers;

pub(crate) use error::require;
pub use error::{Error, Result};
pub use job::Job;
pub(crate) use memory::make_room;
pub use memory::{
    Cushioned, ask_for_huge_pages, keep_cushion, require_memory, try_capacity, try_collect,
    try_filled, try_table, try_zeros,
};
pub use pool::end_threads;
