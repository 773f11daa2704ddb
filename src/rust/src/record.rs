//! Reads the fields of R's named lists.

use extendr_api::prelude::*;
use extendr_ffi::SEXPTYPE;
use ironbark_engine::{Error, Result, require_memory};

use crate::vectors::{Element, Labels, borrow, items, labels, numbers, text_bytes};

/// A named list from R. It keeps the list protected, so that its elements can be borrowed.
pub struct Record {
    list: Robj,
    /// Makes the error for a field that is not as expected.
    complain: fn(String) -> Error,
}

impl Record {
    /// Reads a list that R's side of the package has put together.
    pub fn new(list: &List) -> Record {
        Record { list: list.as_robj().clone(), complain: Error::Input }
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
        let names = labels(&self.list, Labels::Names);
        let position = names.iter().position(|key| text_bytes(key) == name.as_bytes())?;
        items(&self.list, SEXPTYPE::VECSXP)?.get(position).filter(|value| !value.is_null())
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

    pub fn list(&self, name: &str) -> Result<&[Robj]> {
        self.read(name, |value| items(value, SEXPTYPE::VECSXP))
    }

    /// A field that is a named list in turn.
    pub fn record(&self, name: &str) -> Result<Record> {
        self.read(name, |list| list.is_list().then(|| Record { list: list.clone(), ..*self }))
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
