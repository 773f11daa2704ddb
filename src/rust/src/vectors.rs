//! Borrows R's vectors and allocates new ones.
//!
//! Make every R object with these. extendr's own constructors (`list!`, `List::from_pairs`,
//! `.into()` of a number) let R's error jump through Rust when R's heap is full.

use extendr_api::AsTypedSlice;
use extendr_api::prelude::*;
use extendr_ffi::{
    DATAPTR_OR_NULL, DATAPTR_RO, R_DimSymbol, R_NamesSymbol, Rf_allocVector, Rf_mkCharLenCE,
    Rf_setAttrib, SET_STRING_ELT, SEXPTYPE, cetype_t,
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

/// A vector's elements, if they are of this type.
///
/// extendr's slices ask for a writable pointer, which makes R copy a vector that shares its data.
#[allow(unsafe_code)]
pub fn borrow<T: Element>(vector: &Robj) -> Option<&[T]> {
    if !T::TYPES.contains(&vector.sexptype()) {
        return None;
    }
    let length = vector.len();
    if length == 0 {
        return Some(&[]);
    }
    // SAFETY: the type was just checked, R never moves a vector, and `vector` protects it.
    unsafe {
        let mut start = DATAPTR_OR_NULL(vector.get());
        if start.is_null() {
            // A lazy vector, such as `1:n`, allocates its elements now.
            let expand = || {
                start = DATAPTR_RO(vector.get());
                vector.get()
            };
            catch_jump(expand).ok()?;
        }
        Some(std::slice::from_raw_parts(start.cast(), length))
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

/// A named list from R. It keeps its elements protected, so that they can be borrowed.
pub struct Record {
    fields: Vec<(&'static str, Robj)>,
    /// Makes the error for a field that is not as expected.
    complain: fn(String) -> Error,
}

impl Record {
    /// Reads a list that R's side of the package has put together.
    pub fn new(list: &List) -> Record {
        Record { fields: list.iter().collect(), complain: Error::Input }
    }

    /// Reads a list that comes from a fit, which users can edit.
    pub fn stored(list: &List) -> Record {
        Record { complain: Error::Damaged, ..Record::new(list) }
    }

    /// The error for a field that is not as expected.
    pub fn invalid(&self, name: &str) -> Error {
        (self.complain)(format!("`{name}` is missing or invalid"))
    }

    /// A field, unless it is absent or `NULL`.
    pub fn get(&self, name: &str) -> Option<&Robj> {
        let field = self.fields.iter().find(|(key, _)| *key == name);
        field.map(|(_, value)| value).filter(|value| !value.is_null())
    }

    /// Applies `read` to a field that may be absent.
    pub fn optional<'a, T>(
        &'a self,
        name: &str,
        read: impl FnOnce(&'a Self, &str) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(name).map(|_| read(self, name)).transpose()
    }

    fn read<'a, T>(&'a self, name: &str, read: impl FnOnce(&'a Robj) -> Option<T>) -> Result<T> {
        self.get(name).and_then(read).ok_or_else(|| self.invalid(name))
    }

    pub fn slice<T: Element>(&self, name: &str) -> Result<&[T]> {
        self.read(name, borrow)
    }

    /// Integers or doubles, as doubles.
    pub fn numbers(&self, name: &str) -> Result<Vec<f64>> {
        require_memory(self.get(name).map_or(0, Robj::len) * size_of::<f64>())?;
        self.read(name, numbers)
    }

    pub fn number(&self, name: &str) -> Result<f64> {
        self.read(name, |value| match numbers(value)?[..] {
            [number] if !number.is_nan() => Some(number),
            _ => None,
        })
    }

    /// A number, rounded down; 0 if it is negative.
    pub fn count(&self, name: &str) -> Result<usize> {
        self.number(name).map(|number| number as usize)
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        self.read(name, Robj::as_bool)
    }

    /// The value that a string stands for.
    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<T> {
        self.read(name, |value| {
            let chosen = value.as_str()?;
            choices.iter().find(|(key, _)| *key == chosen).map(|&(_, value)| value)
        })
    }

    pub fn list(&self, name: &str) -> Result<Vec<Robj>> {
        self.read(name, |value| Some(value.as_list()?.values().collect()))
    }

    pub fn function(&self, name: &str) -> Result<Function> {
        self.read(name, Robj::as_function)
    }

    /// A matrix's elements, column by column, and its number of rows.
    pub fn matrix<T: Element>(&self, name: &str) -> Result<(&[T], usize)> {
        self.read(name, |value| {
            borrow(value).filter(|_| value.is_matrix()).zip(Some(value.nrows()))
        })
    }
}

/// Integers or doubles, as doubles.
pub fn numbers(vector: &Robj) -> Option<Vec<f64>> {
    let widen = |&value: &i32| if value.is_na() { f64::NAN } else { f64::from(value) };
    let integers = || borrow::<i32>(vector).map(|values| values.iter().map(widen).collect());
    borrow::<f64>(vector).map(<[f64]>::to_vec).or_else(integers)
}
