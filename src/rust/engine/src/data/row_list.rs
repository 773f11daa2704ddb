//! Divides a list of rows in place, without a branch.

use super::Row;

/// Puts the rows that go left first, and gives their number. `spare` is as long.
#[inline(always)]
pub(crate) fn partition(
    rows: &mut [Row],
    spare: &mut [Row],
    is_right: impl Fn(usize) -> bool,
) -> usize {
    let mut rights = 0;
    for position in 0..rows.len() {
        let row = rows[position];
        (rows[position - rights], spare[rights]) = (row, row);
        rights += usize::from(is_right(row as usize));
    }
    let middle = rows.len() - rights;
    rows[middle..].copy_from_slice(&spare[..rights]);
    middle
}
