//! Puts values in order.

/// A position in a list and the rank of its value. Equal values share a rank, and missing ones
/// rank last.
#[derive(Debug, Clone, Copy)]
#[repr(align(8))]
pub(crate) struct Entry {
    pub position: u32,
    pub rank: u32,
}

impl Entry {
    const MISSING: u32 = u32::MAX;

    #[inline(always)]
    pub fn is_missing(self) -> bool {
        self.rank == Self::MISSING
    }
}

/// An integer that orders as `value` does, once that is rounded to single precision.
#[inline(always)]
fn rough_key(value: f64) -> u32 {
    // Adding zero turns −0 into 0.
    let bits = (value as f32 + 0.0).to_bits();
    let key = bits ^ ((bits as i32 >> 31) as u32 | 1 << 31);
    if value.is_nan() { Entry::MISSING } else { key }
}

/// The positions of `values` in ascending order of value, ranked from 1.
///
/// Sorting 8-byte entries by a rough key, and then the few runs that share one, is about twice as
/// fast as sorting by the values themselves.
pub(crate) fn sorted(values: &[f64]) -> Vec<Entry> {
    let entry = |(&value, position)| Entry { position, rank: rough_key(value) };
    let mut entries = Vec::from_iter(values.iter().zip(0..).map(entry));
    entries.sort_unstable_by_key(|entry| entry.rank);
    let value = |entry: &Entry| values[entry.position as usize];
    let mut rank = 0;
    for run in entries.chunk_by_mut(|a, b| a.rank == b.rank) {
        match run {
            [first, ..] if first.is_missing() => {}
            [only] => (rank, only.rank) = (rank + 1, rank + 1),
            _ => rank = rank_run(run, rank, value, |entry, rank| entry.rank = rank),
        }
    }
    entries
}

/// Orders a run by value, gives it the ranks that follow `rank`, and returns the last of them.
pub(crate) fn rank_run<T>(
    run: &mut [T],
    mut rank: u32,
    value: impl Fn(&T) -> f64,
    set_rank: impl Fn(&mut T, u32),
) -> u32 {
    let first = value(&run[0]);
    if run[1..].iter().all(|other| value(other) == first) {
        run.iter_mut().for_each(|one| set_rank(one, rank + 1));
        return rank + 1;
    }
    run.sort_unstable_by(|a, b| value(a).total_cmp(&value(b)));
    let mut last = f64::NAN;
    for one in run {
        rank += u32::from(value(one) != last);
        last = value(one);
        set_rank(one, rank);
    }
    rank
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
            ranks[entry.position as usize] = entry.rank;
        }
        assert_eq!(ranks, [4, Entry::MISSING, 2, 5, 3, 2, 6, 1, 3]);
    }
}
