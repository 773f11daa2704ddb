//! A filter for hot loops.

/// The items that pass `keep`, in order.
///
/// Every item is written and only the kept ones advance the end, so no branch depends on `keep`.
/// `Iterator::filter` is several times slower when the outcome is hard to predict.
#[inline(always)]
pub(crate) fn select<T: Copy + Default>(
    items: impl ExactSizeIterator<Item = T>,
    keep: impl Fn(T) -> bool,
) -> Vec<T> {
    let mut kept = vec![T::default(); items.len()];
    let mut end = 0;
    for item in items {
        kept[end] = item;
        end += usize::from(keep(item));
    }
    kept.truncate(end);
    kept
}
