//! Borrows R's vectors and allocates new ones.
//!
//! Make every R object with these. extendr's own constructors (`list!`, `List::from_pairs`,
//! `.into()` of a number) let R's error jump through Rust when R's heap is full.

use extendr_api::AsTypedSlice;
use extendr_api::prelude::*;
use extendr_ffi::{
    DATAPTR_OR_NULL, DATAPTR_RO, R_CHAR, R_ClassSymbol, R_DimSymbol, R_LevelsSymbol, R_NamesSymbol,
    Rf_allocVector, Rf_getAttrib, Rf_mkCharLenCE, Rf_setAttrib, Rf_xlength, SET_STRING_ELT, SEXP,
    SEXPTYPE, TYPEOF, cetype_t,
};
use ironbark_engine::{Error, Result, require_memory};

use crate::jumps::catch_jump;

/// The element types of R's vectors.
pub trait Element: Copy + 'static {
    /// The types of vector that hold it. New vectors are of the first.
    const TYPES: &[SEXPTYPE];
}

impl Element for f64 {
    const TYPES: &[SEXPTYPE] = &[SEXPTYPE::REALSXP];
}

impl Element for i32 {
    const TYPES: &[SEXPTYPE] = &[SEXPTYPE::INTSXP, SEXPTYPE::LGLSXP];
}

/// A vector's elements. They must be of type `T`, and the vector must outlive the slice.
///
/// extendr's slices ask for a writable pointer, which makes R copy a vector that shares its data.
#[allow(unsafe_code)]
unsafe fn contents<'a, T>(vector: SEXP) -> Option<&'a [T]> {
    // SAFETY: R never moves a vector, and the caller answers for the rest.
    unsafe {
        let length = Rf_xlength(vector) as usize;
        if length == 0 {
            return Some(&[]);
        }
        let mut start = DATAPTR_OR_NULL(vector);
        if start.is_null() {
            // A lazy vector, such as `1:n`, allocates its elements now.
            let expand = || {
                start = DATAPTR_RO(vector);
                vector
            };
            catch_jump(expand).ok()?;
        }
        Some(std::slice::from_raw_parts(start.cast(), length))
    }
}

/// A vector's elements, if they are of this type.
#[allow(unsafe_code)]
pub fn borrow<T: Element>(vector: &Robj) -> Option<&[T]> {
    // SAFETY: the type is checked, and `vector` protects the elements.
    T::TYPES.contains(&vector.sexptype()).then(|| unsafe { contents(vector.get()) })?
}

/// The items of a list, or the strings of a character vector. They are borrowed, since to protect
/// each would take longer than the prediction of a row.
#[allow(unsafe_code)]
pub fn items(vector: &Robj, kind: SEXPTYPE) -> Option<&[Robj]> {
    assert!(matches!(kind, SEXPTYPE::VECSXP | SEXPTYPE::STRSXP), "only these hold objects");
    // SAFETY: an `Robj` is laid out as the pointer that these hold, and `vector` protects them.
    (vector.sexptype() == kind).then(|| unsafe { contents(vector.get()) })?
}

/// R keeps one copy of each string in each encoding, so for strings the same address is the same
/// text.
#[allow(unsafe_code)]
pub fn address(object: &Robj) -> SEXP {
    // SAFETY: whatever reads through the address is unsafe itself.
    unsafe { object.get() }
}

/// The attributes that hold text.
#[derive(Clone, Copy)]
pub enum Labels {
    Names,
    Levels,
    Class,
}

/// The strings of one of a vector's attributes; none if it lacks that.
#[allow(unsafe_code)]
pub fn labels(vector: &Robj, which: Labels) -> &[Robj] {
    // SAFETY: R gives these attributes of a vector as they are stored, so `vector` protects them.
    unsafe {
        let symbol = match which {
            Labels::Names => R_NamesSymbol,
            Labels::Levels => R_LevelsSymbol,
            Labels::Class => R_ClassSymbol,
        };
        let labels = vector.is_vector().then(|| Rf_getAttrib(vector.get(), symbol));
        let labels = labels.filter(|&labels| TYPEOF(labels) == SEXPTYPE::STRSXP);
        labels.and_then(|labels| contents(labels)).unwrap_or_default()
    }
}

/// The bytes of one of the strings that [`labels`] gives, which need no check of their encoding.
#[allow(unsafe_code)]
pub fn text_bytes(label: &Robj) -> &[u8] {
    assert_eq!(label.sexptype(), SEXPTYPE::CHARSXP);
    // SAFETY: a string holds as many bytes as its length.
    unsafe {
        std::slice::from_raw_parts(R_CHAR(label.get()).cast(), Rf_xlength(label.get()) as usize)
    }
}

/// An argument's elements. As a `&[f64]`, a lazy vector would allocate before any guard is in place.
pub fn doubles(argument: &Robj) -> Result<&[f64]> {
    borrow(argument).ok_or_else(|| Error::Input("an argument does not hold doubles".to_owned()))
}

#[allow(unsafe_code)]
fn allocate_as(kind: SEXPTYPE, length: usize) -> Result<Robj> {
    // SAFETY: only R's thread makes objects.
    unsafe { catch_jump(|| Rf_allocVector(kind, length as _)) }
}

/// A new vector, whose elements the caller must set.
pub fn allocate<T: Element>(length: usize) -> Result<Robj> {
    // Where the system would refuse, the error is ours, and gives the size.
    require_memory(length.saturating_mul(size_of::<T>()))?;
    allocate_as(T::TYPES[0], length)
}

/// `TRUE` or `FALSE`.
pub fn flag(value: bool) -> Result<Robj> {
    let mut flag = allocate_as(SEXPTYPE::LGLSXP, 1)?;
    elements::<Rbool>(&mut flag)[0] = value.into();
    Ok(flag)
}

/// A character vector.
#[allow(unsafe_code)]
pub fn strings(texts: &[&str]) -> Result<Robj> {
    let strings = allocate_as(SEXPTYPE::STRSXP, texts.len())?;
    // SAFETY: the vector is of this type and length, and R copies the bytes.
    unsafe {
        catch_jump(|| {
            for (position, text) in texts.iter().enumerate() {
                let text = Rf_mkCharLenCE(text.as_ptr().cast(), text.len() as _, cetype_t::CE_UTF8);
                SET_STRING_ELT(strings.get(), position as _, text);
            }
            strings.get()
        })
    }
}

/// A list without names, whose items are made one at a time.
pub fn list(items: impl ExactSizeIterator<Item = Result<Robj>>) -> Result<Robj> {
    let list = allocate_as(SEXPTYPE::VECSXP, items.len())?;
    let mut list = list.as_list().expect("it was made as a list");
    for (position, item) in items.enumerate() {
        list.set_elt(position, item?).expect("the list is long enough");
        if position % 1024 == 1023 {
            // extendr enlarges its table of objects out of our sight, so there must be room for it.
            allocate_as(SEXPTYPE::RAWSXP, 1 << 24)?;
        }
    }
    Ok(list.into())
}

/// A list with names.
#[allow(unsafe_code)]
pub fn named_list<'a>(parts: impl IntoIterator<Item = (&'a str, Robj)>) -> Result<Robj> {
    let (names, values): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
    let (names, list) = (strings(&names)?, list(values.into_iter().map(Ok))?);
    // SAFETY: both objects are protected.
    unsafe { catch_jump(|| Rf_setAttrib(list.get(), R_NamesSymbol, names.get())) }?;
    Ok(list)
}

/// The elements of a vector from [`allocate`].
pub fn elements<'a, T>(vector: &'a mut Robj) -> &'a mut [T]
where
    Robj: AsTypedSlice<'a, T>,
{
    vector.as_typed_slice_mut().expect("the vector has the type that it was allocated with")
}

/// A new vector with these elements.
pub fn vector<T: Element>(values: impl ExactSizeIterator<Item = T>) -> Result<Robj>
where
    Robj: for<'a> AsTypedSlice<'a, T>,
{
    let mut vector = allocate::<T>(values.len())?;
    let slots = elements::<T>(&mut vector).iter_mut();
    slots.zip(values).for_each(|(slot, value)| *slot = value);
    Ok(vector)
}

/// R's positions, from 1, for Rust's.
pub fn positions(from_zero: &[usize]) -> Result<Robj> {
    vector(from_zero.iter().map(|&position| position as i32 + 1))
}

/// A new matrix. `entry` is given a row and a column.
pub fn matrix<T: Element>(
    [rows, columns]: [usize; 2],
    entry: impl Fn(usize, usize) -> T,
) -> Result<Robj>
where
    Robj: for<'a> AsTypedSlice<'a, T>,
{
    let mut matrix = allocate::<T>(rows.saturating_mul(columns))?;
    for (column, slots) in elements::<T>(&mut matrix).chunks_mut(rows.max(1)).enumerate() {
        slots.iter_mut().enumerate().for_each(|(row, slot)| *slot = entry(row, column));
    }
    with_dim(matrix, &[rows, columns])
}

/// Makes an array of a vector that has as many elements.
#[allow(unsafe_code)]
pub fn with_dim(vector: Robj, dim: &[usize]) -> Result<Robj> {
    let dim = self::vector(dim.iter().map(|&extent| extent as i32))?;
    // SAFETY: both objects are protected.
    unsafe { catch_jump(|| Rf_setAttrib(vector.get(), R_DimSymbol, dim.get())) }?;
    Ok(vector)
}

/// Integers or doubles, as doubles.
pub fn numbers(vector: &Robj) -> Option<Vec<f64>> {
    let widen = |&value: &i32| if value.is_na() { f64::NAN } else { f64::from(value) };
    let integers = || borrow::<i32>(vector).map(|values| values.iter().map(widen).collect());
    borrow::<f64>(vector).map(<[f64]>::to_vec).or_else(integers)
}
