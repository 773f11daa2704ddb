//! Borrows R's vectors and allocates new ones.

use extendr_api::AsTypedSlice;
use extendr_api::prelude::*;
use extendr_ffi::{DATAPTR_RO, SEXPTYPE};
use ironbark_engine::{Error, Result, require_memory};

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
    T::TYPES.contains(&vector.sexptype()).then(|| match vector.len() {
        0 => &[][..],
        // SAFETY: the type was just checked, R never moves a vector, and `vector` protects it.
        length => unsafe { std::slice::from_raw_parts(DATAPTR_RO(vector.get()).cast(), length) },
    })
}

/// A new vector, whose elements the caller must set.
pub fn allocate<T: Element>(length: usize) -> Result<Robj> {
    // R would leave a failed allocation by a long jump, past Rust's destructors.
    require_memory(length.saturating_mul(size_of::<T>()))?;
    Ok(Robj::alloc_vector(T::TYPES[0], length))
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
pub fn with_dim(mut vector: Robj, dim: &[usize]) -> Result<Robj> {
    let dim = self::vector(dim.iter().map(|&extent| extent as i32))?;
    vector.set_attrib(dim_symbol(), dim).expect("the extents match the length");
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
