//! A criterion written as R functions.

use extendr_api::prelude::*;
use ironbark_engine::{Callbacks, Error, Goodness, Result, Row, Value};
use send_wrapper::SendWrapper;

use crate::jumps::call;
use crate::record::Record;
use crate::vectors::{flag, numbers, vector};

/// The functions may only be called on R's thread, which the wrappers enforce.
pub struct RCallbacks {
    evaluate: SendWrapper<Function>,
    split: SendWrapper<Function>,
    error: Option<SendWrapper<Function>>,
    values: usize,
}

impl RCallbacks {
    pub fn new(response: &Record) -> Result<Self> {
        Ok(RCallbacks {
            evaluate: SendWrapper::new(response.function("evaluate")?),
            split: SendWrapper::new(response.function("split")?),
            error: response.optional("error", Record::function)?.map(SendWrapper::new),
            values: response.count("n_values")?,
        })
    }
}

fn row_numbers(rows: &[Row]) -> Result<Robj> {
    vector(rows.iter().map(|&row| row as i32 + 1))
}

fn complaint(text: &str) -> Error {
    Error::Input(text.to_owned())
}

impl Callbacks for RCallbacks {
    fn evaluate(&self, rows: &[Row]) -> Result<(f64, Value)> {
        let answer = call(&self.evaluate, &[row_numbers(rows)?])?;
        match numbers(&answer).as_deref() {
            Some([risk, value @ ..]) if risk.is_finite() && value.len() == self.values => {
                Ok((*risk, Value::from(value)))
            }
            _ => Err(complaint(
                "the eval function must give a finite deviance and a label of length `numresp`",
            )),
        }
    }

    fn split(&self, rows: &[Row], values: &[f64], continuous: bool) -> Result<Goodness> {
        let arguments = [row_numbers(rows)?, vector(values.iter().copied())?, flag(continuous)?];
        let answer = call(&self.split, &arguments)?.as_list();
        let parts = answer.and_then(|list| list.values().map(|part| numbers(&part)).collect());
        let [goodness, direction] = parts
            .and_then(|parts: Vec<_>| parts.try_into().ok())
            .ok_or_else(|| complaint("the split function must give a goodness and a direction"))?;
        Ok(Goodness { goodness, direction })
    }

    fn losses(&self, rows: &[Row], value: &[f64]) -> Result<Vec<f64>> {
        let Some(error) = &self.error else {
            return Ok(vec![0.0; rows.len()]);
        };
        let answer = call(error, &[row_numbers(rows)?, vector(value.iter().copied())?])?;
        let losses = numbers(&answer).filter(|losses| losses.len() == rows.len());
        losses.ok_or_else(|| complaint("the error function must give one number per row"))
    }
}
