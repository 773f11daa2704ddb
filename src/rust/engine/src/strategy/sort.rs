//! Puts values in order.

use crate::criterion::Entry;

/// An integer that orders as `value` does, once that is rounded to single precision.
#[inline(always)]
fn rough_key(value: f64) -> u32 {
    // Adding zero turns −0 into 0.
    let bits = (value as f32 + 0.0).to_bits();
    let key = bits ^ ((bits as i32 >> 31) as u32 | 1 << 31);
    if value.is_nan() { Entry::MISSING } else { key }
}

/// Fills `entries` with the positions of `values`, in ascending order of value.
///
/// Sorting 8-byte entries by a rough key, and then the few runs that share one, is about twice as
/// fast as sorting by the values themselves.
pub(super) fn sort_into(values: &[f64], entries: &mut [Entry]) {
    for ((item, &value), entry) in (0..).zip(values).zip(entries.iter_mut()) {
        let rank = rough_key(value);
        *entry = Entry { item, rank };
    }
    entries.sort_unstable_by_key(|entry| entry.rank);
    let value = |entry: &Entry| values[entry.item as usize];
    let mut rank = 0;
    for run in entries.chunk_by_mut(|a, b| a == b) {
        if let [only] = run {
            if !only.is_missing() {
                rank += 1;
                only.rank = rank;
            }
        } else if !run[0].is_missing() {
            rank += 1;
            rank_run(run, value, &mut rank);
        }
    }
}

/// Orders entries by value and ranks them from `rank` up, which is left at the last one's.
pub(super) fn rank_run(run: &mut [Entry], value: impl Fn(&Entry) -> f64, rank: &mut u32) {
    run.sort_unstable_by(|a, b| value(a).total_cmp(&value(b)));
    let mut last = value(&run[0]);
    for entry in run {
        *rank += u32::from(value(entry) != last);
        (last, entry.rank) = (value(entry), *rank);
    }
}

/// The positions of `values` in ascending order of value.
pub(super) fn sorted(values: &[f64]) -> Vec<Entry> {
    let mut entries = vec![Entry::default(); values.len()];
    sort_into(values, &mut entries);
    entries
}

/// The entries that come before the missing ones.
#[inline(always)]
pub(super) fn without_missing(entries: &[Entry]) -> &[Entry] {
    match entries.last() {
        Some(last) if last.is_missing() => {
            &entries[..entries.partition_point(|entry| !entry.is_missing())]
        }
        _ => entries,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_tell_close_values_apart_and_equal_ones_not() {
        let close = 1.0f64.next_up();
        let values = [close, f64::NAN, 0.0, 1e300, 1.0, -0.0, f64::INFINITY, -2.0, 1.0];
        let mut ranks = [0; 9];
        for entry in sorted(&values) {
            ranks[entry.item as usize] = entry.rank;
        }
        assert_eq!(ranks, [4, Entry::MISSING, 2, 5, 3, 2, 6, 1, 3]);
    }
}
