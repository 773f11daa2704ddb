//! Reads the predictors, the response and the settings of a fit.

use extendr_api::prelude::*;
use ironbark_engine::{
    ClassResponse, ClassRisk, ClassTies, Column, Growth, Impurity, Midpoint, PoissonError,
    PoissonResponse, Predictors, Response, Result, Rounding, Scale, Sides, Stop, SurrogateBase,
    Trend, Unplaced, Values, Weights, keep_cushion,
};
use ndarray::{Array2, ShapeBuilder};

use crate::callbacks::RCallbacks;
use crate::record::Record;
use crate::vectors::borrow;

/// Node numbers double with each level, and must stay R integers.
pub const MAX_DEPTH: usize = 30;

pub const UNPLACED: [(&str, Unplaced); 2] =
    [("stay", Unplaced::Stay), ("heavier", Unplaced::Heavier)];

/// How ordered factors are split.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ordered {
    /// At a cut in their codes.
    AsNumbers,
    /// Into the earlier and later of the levels that a node holds.
    AsLevels,
}

/// What a vector stores, if that is numbers or codes.
pub fn values(column: &Robj) -> Option<Values<'_>> {
    borrow(column).map(Values::Real).or_else(|| borrow(column).map(Values::Integer))
}

/// How a predictor is split. Its `levels` are `NULL` if it is a number.
pub fn scale(levels: &Robj, is_ordered: bool, ordered_as: Ordered) -> Scale {
    match (levels.is_null(), is_ordered, ordered_as) {
        (true, ..) | (_, true, Ordered::AsNumbers) => Scale::Numeric,
        (_, true, Ordered::AsLevels) => Scale::Ordinal(levels.len() as u32),
        (_, false, _) => Scale::Nominal(levels.len() as u32),
    }
}

/// R's predictors. New data leaves out the columns that a fit does not use.
pub struct PredictorInput {
    record: Record,
}

impl PredictorInput {
    pub fn new(predictors: &List) -> Result<Self> {
        let record = Record::new(predictors);
        keep_cushion(record.count("n_rows")?)?;
        Ok(PredictorInput { record })
    }

    /// Per column of R's, its position among those that were not left out.
    pub fn positions(&self) -> Result<Vec<Option<usize>>> {
        let mut given = 0..;
        let position = |column: &Robj| if column.is_null() { None } else { given.next() };
        Ok(self.record.list("columns")?.iter().map(position).collect())
    }

    pub fn borrow(&self, ordered_as: Ordered) -> Result<Predictors<'_>> {
        let (levels, ordered) = (self.record.list("levels")?, self.record.slice::<i32>("ordered")?);
        let described = self.record.list("columns")?.iter().zip(levels).zip(ordered);
        let given = described.filter(|((column, _), _)| !column.is_null());
        let columns = given.map(|((column, levels), &ordered)| {
            let values = values(column).ok_or_else(|| self.record.invalid("columns"))?;
            Ok(Column { values, scale: scale(levels, ordered == 1, ordered_as) })
        });
        Predictors::new(columns.collect::<Result<_>>()?, self.record.count("n_rows")?)
    }
}

#[derive(Clone, Copy)]
enum Kind {
    SquaredError,
    Class(Impurity),
    Poisson,
    Custom,
}

/// R's response, and what had to be converted for the engine to borrow it.
pub struct ResponseInput {
    record: Record,
    kind: Kind,
    labels: Vec<u32>,
    callbacks: Option<RCallbacks>,
}

impl ResponseInput {
    pub fn new(response: &List) -> Result<Self> {
        let record = Record::new(response);
        let kinds = [
            ("squared_error", Kind::SquaredError),
            ("gini", Kind::Class(Impurity::Gini)),
            ("entropy", Kind::Class(Impurity::Entropy)),
            ("poisson", Kind::Poisson),
            ("custom", Kind::Custom),
        ];
        let kind = record.choice("criterion", &kinds)?;
        let codes = if let Kind::Class(_) = kind { record.slice::<i32>("y")? } else { &[] };
        Ok(ResponseInput {
            labels: codes.iter().map(|&code| (code as u32).wrapping_sub(1)).collect(),
            callbacks: matches!(kind, Kind::Custom)
                .then(|| RCallbacks::new(&record))
                .transpose()?,
            kind,
            record,
        })
    }

    pub fn weights(&self) -> Result<Weights<'_>> {
        self.record.optional("weights", Record::slice).map(Weights)
    }

    /// The length of a node's value.
    pub fn value_length(&self) -> Result<usize> {
        match self.kind {
            Kind::SquaredError => Ok(1),
            Kind::Class(_) => Ok(1 + self.record.count("n_classes")?),
            Kind::Poisson => Ok(2),
            Kind::Custom => self.record.count("n_values"),
        }
    }

    /// What turns the first entry of a value into R's: its class codes start at 1.
    pub fn value_offset(&self) -> f64 {
        f64::from(matches!(self.kind, Kind::Class(_)))
    }

    pub fn borrow(&self) -> Result<Response<'_>> {
        let record = &self.record;
        Ok(match (self.kind, &self.callbacks) {
            (_, Some(callbacks)) => Response::Custom(callbacks),
            (Kind::Class(impurity), _) => Response::Class(self.classes(impurity)?),
            (Kind::Poisson, _) => Response::Poisson(PoissonResponse {
                events: record.slice("y")?,
                exposure: record.slice("exposure")?,
                shrink: record.number("shrink")?,
                error: record.choice(
                    "error",
                    &[("deviance", PoissonError::Deviance), ("sqrt", PoissonError::SquareRoot)],
                )?,
            }),
            _ => Response::Numeric(record.slice("y")?),
        })
    }

    fn classes(&self, impurity: Impurity) -> Result<ClassResponse<'_>> {
        let record = &self.record;
        let classes = record.count("n_classes")?;
        let loss = record.optional("loss", Record::numbers)?;
        let loss = loss.map(|entries| Array2::from_shape_vec((classes, classes).f(), entries));
        let (risk, rounding) = record.choice(
            "risk",
            &[
                ("loss", (ClassRisk::Loss, Rounding::OfShares)),
                ("deviance", (ClassRisk::Deviance, Rounding::OfCounts)),
            ],
        )?;
        Ok(ClassResponse {
            labels: &self.labels,
            classes,
            impurity,
            prior: record.optional("prior", Record::slice)?,
            loss: loss.transpose().map_err(|_| record.invalid("loss"))?,
            risk,
            ties: record.choice(
                "class_ties",
                &[("first", ClassTies::First), ("rarest", ClassTies::Rarest)],
            )?,
            rounding: Some(rounding),
        })
    }
}

/// The trends that some signs stand for.
pub fn trends(signs: &[i32]) -> Vec<Trend> {
    let trend = |sign: &i32| match sign {
        0 => Trend::Free,
        1.. => Trend::Rising,
        _ => Trend::Falling,
    };
    signs.iter().map(trend).collect()
}

/// The settings of a single tree.
pub fn growth(growth: &List) -> Result<(Growth, Ordered)> {
    let record = Record::new(growth);
    let max_depth = record.count("max_depth")?.min(MAX_DEPTH);
    let growth = Growth {
        stop: match record.optional("cp", Record::number)? {
            Some(share) => Stop::Complexity(share),
            None => Stop::Gain(record.number("min_gain")?),
        },
        min_split_rows: record.count("min_split_rows")?,
        min_split_weight: record.number("min_split_weight")?,
        min_leaf_rows: record.count("min_leaf_rows")?,
        min_level_weight: record.optional("min_level_weight", Record::number)?,
        max_depth,
        probe_max_depth: max_depth == MAX_DEPTH,
        max_leaves: record.optional("max_leaves", Record::count)?,
        looks_ahead: record.optional("looks_ahead", Record::flag)?.unwrap_or(false),
        trends: record.optional("trends", Record::slice)?.map(trends),
        costs: record.optional("costs", Record::numbers)?,
        charge_missing: record.flag("charge_missing")?,
        competitors: record.count("competitors")?,
        surrogates: record.count("surrogates")?,
        use_surrogates: record.flag("use_surrogates")?,
        surrogate_base: record.choice(
            "surrogate_base",
            &[("primary", SurrogateBase::Primary), ("both", SurrogateBase::Both)],
        )?,
        unplaced: record.choice("unplaced", &UNPLACED)?,
        sides: record.choice(
            "sides",
            &[("lower_mean_left", Sides::LowerMeanLeft), ("first_left", Sides::FirstLeft)],
        )?,
        midpoint: Midpoint::Above,
    };
    let ordered = [("numbers", Ordered::AsNumbers), ("levels", Ordered::AsLevels)];
    Ok((growth, record.choice("ordered_as", &ordered)?))
}
