//! Turns a lack of memory into an error, where Rust would abort the process.
//!
//! A table that grows with classes, levels, columns or trees comes from [`try_zeros`] and its like,
//! or is asked for beforehand with [`require_memory`]. Trees grow bit by bit to a size that nobody
//! knows beforehand, so a cushion of address space is kept, and never written to. When an allocation
//! fails, [`Cushioned`] frees the cushion and tries again, and the job stops at its next check.

// An allocator cannot be written in safe Rust.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytemuck::Zeroable;
use ndarray::Array2;

use super::{Error, Result};

/// The cushion covers what a job allocates between two checks, which grows with its rows.
const CUSHION_PER_ROW: usize = 256;
const LEAST_CUSHION: usize = 1 << 26;
const MOST_CUSHION: usize = 1 << 30;

/// glibc keeps blocks of up to this size ready for each thread, but `calloc` passes them by.
const CACHED_BYTES: usize = 1024;

static CUSHION: Mutex<Vec<u8>> = Mutex::new(Vec::new());
static HAS_RUN_OUT: AtomicBool = AtomicBool::new(false);

/// Nothing may allocate while this is held.
fn cushion() -> MutexGuard<'static, Vec<u8>> {
    CUSHION.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes ready for work on this many rows. It costs nothing if the cushion is already of that size.
pub fn keep_cushion(rows: usize) -> Result<()> {
    let bytes = rows.saturating_mul(CUSHION_PER_ROW).clamp(LEAST_CUSHION, MOST_CUSHION);
    let bytes = 1 << bytes.ilog2();
    if cushion().capacity() != bytes {
        *cushion() = Vec::new();
        HAS_RUN_OUT.store(false, Relaxed);
        let mut new = Vec::new();
        new.try_reserve_exact(bytes).map_err(|_| ran_out())?;
        *cushion() = new;
    }
    Ok(())
}

fn ran_out() -> Error {
    Error::TooLarge("this needs more memory than is available".to_owned())
}

/// Fails once the cushion has been spent.
#[inline]
pub(crate) fn check_memory() -> Result<()> {
    if HAS_RUN_OUT.load(Relaxed) { Err(ran_out()) } else { Ok(()) }
}

/// An allocation counts as failed if it spent the cushion.
fn granted<T>(allocation: Option<Vec<T>>, length: usize) -> Result<Vec<T>> {
    allocation.filter(|_| check_memory().is_ok()).ok_or_else(|| {
        let gigabytes = length as f64 * size_of::<T>() as f64 / 1e9;
        Error::TooLarge(format!("there is not enough memory for another {gigabytes:.2} GB"))
    })
}

/// `Vec::with_capacity`, or an error.
pub fn try_capacity<T>(length: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    granted(items.try_reserve_exact(length).ok().map(|()| items), length)
}

/// `vec![value; length]`, or an error. What the clones themselves allocate is not covered.
pub fn try_filled<T: Clone>(value: T, length: usize) -> Result<Vec<T>> {
    let mut items = try_capacity(length)?;
    items.resize(length, value);
    Ok(items)
}

/// `vec![0; length]`, or an error. Pages that are never written cost nothing.
pub fn try_zeros<T: Zeroable>(length: usize) -> Result<Vec<T>> {
    granted(bytemuck::try_zeroed_vec(length).ok(), length)
}

/// `Array2::zeros`, or an error.
pub fn try_table<T: Zeroable>(rows: usize, columns: usize) -> Result<Array2<T>> {
    let entries = try_zeros(rows.saturating_mul(columns))?;
    Ok(Array2::from_shape_vec((rows, columns), entries).expect("the length fits the shape"))
}

/// `Vec::from_iter`, or an error, for items that each own a table of less than the cushion.
pub fn try_collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut all = try_capacity(items.len())?;
    for item in items {
        check_memory()?;
        all.push(item);
    }
    Ok(all)
}

/// Makes room for `more` items, as a push would, and says whether it could. If not, the job fails at
/// its next check.
#[inline]
pub(crate) fn make_room<T>(items: &mut Vec<T>, more: usize) -> bool {
    items.try_reserve(more).inspect_err(|_| spend_cushion()).is_ok()
}

/// Checks that `bytes` more could be allocated now.
pub fn require_memory(bytes: usize) -> Result<()> {
    try_capacity::<u8>(bytes).map(|trial| drop(std::hint::black_box(trial)))
}

/// Call it before a large table is written. Huge pages spare most of the faults as it is filled,
/// and a walk of the page table for each scattered read.
pub fn ask_for_huge_pages<T>(_table: &mut [T]) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 1 << 21;
        let (start, bytes) = (_table.as_mut_ptr().cast::<u8>(), size_of_val(_table));
        let skipped = start.align_offset(HUGE_PAGE);
        if bytes >= 8 * HUGE_PAGE {
            // SAFETY: the range lies in the table, and this advice changes none of its contents.
            unsafe {
                let whole_pages = (bytes - skipped) / HUGE_PAGE * HUGE_PAGE;
                libc::madvise(start.add(skipped).cast(), whole_pages, libc::MADV_HUGEPAGE);
            }
        }
    }
}

/// The system's allocator, which falls back on the cushion. The host makes it the global one.
#[derive(Debug)]
pub struct Cushioned;

#[inline(always)]
fn with_second_try(allocate: impl Fn() -> *mut u8) -> *mut u8 {
    let block = allocate();
    if block.is_null() {
        spend_cushion();
        return allocate();
    }
    block
}

#[cold]
fn spend_cushion() {
    HAS_RUN_OUT.store(true, Relaxed);
    *cushion() = Vec::new();
}

// SAFETY: each method passes its own contract on to `System`. A call that fails changes nothing,
// so it can be repeated.
unsafe impl GlobalAlloc for Cushioned {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        with_second_try(|| unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if layout.size() > CACHED_BYTES {
            return with_second_try(|| unsafe { System.alloc_zeroed(layout) });
        }
        // Hidden from the compiler, which would join the two steps into `calloc` again.
        let block = std::hint::black_box(unsafe { self.alloc(layout) });
        if !block.is_null() {
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        with_second_try(|| unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
