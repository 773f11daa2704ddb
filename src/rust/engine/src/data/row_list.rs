//! Divides a list of rows in place, without a branch.

use super::Row;

/// Puts the rows that go left first, and gives their number. `spare` is as long.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn partition(
    rows: &mut [Row],
    spare: &mut [Row],
    is_right: impl Fn(usize) -> bool,
) -> usize {
    let (length, spare) = (rows.len(), &mut spare[..rows.len()]);
    let mut lefts = 0;
    let mut place = |position: usize| {
        // SAFETY: `lefts` never passes `position`, which is below the length of both lists.
        unsafe {
            let row = *rows.get_unchecked(position);
            *rows.get_unchecked_mut(lefts) = row;
            *spare.get_unchecked_mut(position - lefts) = row;
            lefts += usize::from(!is_right(row as usize));
        }
    };
    for first in (0..length / 4).map(|four| 4 * four) {
        place(first);
        place(first + 1);
        place(first + 2);
        place(first + 3);
    }
    (length / 4 * 4..length).for_each(place);
    rows[lefts..].copy_from_slice(&spare[..length - lefts]);
    lefts
}
