//! Binds a response to a grower. Past this point nothing depends on the criterion's type.

use super::{Grower, Sample, pilot};
use crate::criterion::Response;
use crate::criterion::{
    Classes, Criterion, Custom, ManyClasses, Poisson, Scored, SquaredError, TwoClasses,
};
use crate::data::bitmask::numbers_where;
use crate::data::{Predictors, Row, Weights};
use crate::runtime::require;
use crate::runtime::{Job, Result};
use crate::settings::Growth;
use crate::strategy::Histogram;
use crate::tree::{Fit, Model};

/// A grower and a criterion, with the criterion's type erased.
trait Learn: Sync {
    /// Grows a tree on all training rows but the held-out ones.
    fn grow(&self, sample: Sample) -> Result<Model>;
    fn errors(&self, rows: &[Row], value: &[f64]) -> Result<Vec<f64>>;
    fn unscale(&self, risk: f64) -> f64;
}

struct Builtin<'a, C: Scored> {
    grower: Grower<'a>,
    criterion: C,
    cases: Vec<C::Case>,
    /// The histogram of all rows. A fold's is this less that of its held-out rows.
    whole: Option<Histogram<C::Scorer>>,
}

impl<C: Scored> Learn for Builtin<'_, C> {
    fn grow(&self, sample: Sample) -> Result<Model> {
        let grow = |criterion: &C, sample, histogram| {
            Ok(self.grower.grow(criterion, &self.cases, sample, histogram)?.model)
        };
        if let Some(own) =
            sample.standalone.then(|| self.criterion.standalone(&sample.rows)).flatten()
        {
            return grow(&own, sample, None);
        }
        let mut histogram = self.whole.clone();
        if sample.held_out.is_empty() {
            return grow(&self.criterion, sample, histogram);
        }
        if let Some(whole) = &mut histogram {
            let mut counted = sample.held_out.clone();
            counted.retain(|&row| self.criterion.weights().get(row) > 0.0);
            let part = self.grower.histogram(whole.scorer().clone(), &self.cases, counted)?;
            part.inspect(|part| whole.subtract(part));
        }
        grow(&self.criterion.restricted_to(&sample.rows), sample, histogram)
    }

    fn errors(&self, rows: &[Row], value: &[f64]) -> Result<Vec<f64>> {
        self.criterion.errors(rows, value)
    }

    fn unscale(&self, risk: f64) -> f64 {
        self.criterion.unscale(risk)
    }
}

impl Learn for (Grower<'_>, Custom<'_>) {
    fn grow(&self, sample: Sample) -> Result<Model> {
        Ok(self.0.grow_custom(&self.1, sample)?.model)
    }

    fn errors(&self, rows: &[Row], value: &[f64]) -> Result<Vec<f64>> {
        self.1.errors(rows, value)
    }

    fn unscale(&self, risk: f64) -> f64 {
        risk
    }
}

/// Grows trees for one response, on all rows or without some.
pub struct Learner<'a> {
    pub(crate) data: &'a Predictors<'a>,
    pub(crate) growth: &'a Growth,
    pub(crate) weights: Weights<'a>,
    pub(crate) job: &'a Job,
    /// The fit to all rows.
    pub(crate) root: Fit,
    learn: Box<dyn Learn + 'a>,
}

type Bound<'a> = (Fit, Box<dyn Learn + 'a>);

/// Whether the least positive amount survives in a sum from which the greatest is subtracted.
fn are_comparable(amounts: &[f64]) -> bool {
    const MOST_RATIO: f64 = 1e9;
    let positive = amounts.iter().copied().filter(|&amount| amount > 0.0);
    positive.clone().fold(0.0, f64::max) <= MOST_RATIO * positive.fold(f64::MAX, f64::min)
}

fn fit_to<C: Criterion>(criterion: &C, rows: &[Row]) -> Result<Fit> {
    criterion.fit(rows.iter().map(|&row| criterion.case(row)))
}

fn bind<'a, C: Scored + 'a>(grower: Grower<'a>, criterion: C, rows: Vec<Row>) -> Result<Bound<'a>> {
    let (root, cases) = grower.job.join(|| fit_to(&criterion, &rows), || grower.cases(&criterion));
    let root = root?;
    let whole =
        if root.pure { None } else { grower.histogram(criterion.scorer(&root), &cases, rows)? };
    let learn = Builtin { whole, grower, criterion, cases };
    Ok((root, Box::new(learn)))
}

impl<'a> Learner<'a> {
    /// Checks the inputs, and does the work that all trees share.
    pub fn new(
        data: &'a Predictors<'a>,
        response: &'a Response<'a>,
        weights: Weights<'a>,
        growth: &'a Growth,
        job: &'a Job,
    ) -> Result<Self> {
        weights.check(data.rows())?;
        growth.check(data)?;
        require(
            response.rows().is_none_or(|rows| rows == data.rows()),
            "the response and the predictors differ in length",
        )?;
        let numbering = pilot::numbering(data, response, weights, growth, job)?;
        let grower = match response {
            Response::Custom(_) => Grower::binning(data, growth, numbering, job),
            _ => Grower::new(data, growth, numbering, job),
        };
        Self::with_grower(grower?, response, weights)
    }

    pub(crate) fn with_grower(
        mut grower: Grower<'a>,
        response: &'a Response<'a>,
        weights: Weights<'a>,
    ) -> Result<Self> {
        let Grower { data, growth, job, .. } = grower;
        let exposure =
            if let Response::Poisson(counts) = response { Some(counts.exposure) } else { None };
        grower.may_subtract &= [weights.0, exposure].into_iter().flatten().all(are_comparable);
        let rows = numbers_where(data.rows(), |row| weights.get(row) > 0.0);
        let (root, learn) = match response {
            Response::Numeric(values) => bind(grower, SquaredError::new(values, weights)?, rows)?,
            Response::Class(labels) if labels.classes == 2 => {
                bind(grower, Classes::<TwoClasses>::new(labels, weights)?, rows)?
            }
            Response::Class(labels) => {
                bind(grower, Classes::<ManyClasses>::new(labels, weights)?, rows)?
            }
            Response::Poisson(counts) => bind(grower, Poisson::new(*counts, weights)?, rows)?,
            &Response::Custom(callbacks) => {
                let criterion = Custom { callbacks, weights };
                let learn: Box<dyn Learn> = Box::new((grower, criterion));
                (fit_to(&criterion, &rows)?, learn)
            }
        };
        Ok(Learner { data, growth, weights, job, root, learn })
    }

    /// Grows the tree on all rows, with reports.
    pub fn grow(&self) -> Result<Model> {
        self.job.plan(self.data.rows());
        let reports = true;
        self.learn.grow(Sample { reports, ..self.sample(|_| true) })
    }

    /// The training rows that pass `keep`.
    pub(crate) fn sample(&self, keep: impl Fn(Row) -> bool) -> Sample {
        let all = 0..self.data.rows() as Row;
        let rows = numbers_where(self.data.rows(), |row| keep(row) & (self.weights.get(row) > 0.0));
        let weightless = match self.weights.0 {
            Some(weights) => all.filter(|&row| weights[row as usize] == 0.0 && keep(row)).collect(),
            None => Vec::new(),
        };
        Sample { rows, weightless, ..Sample::default() }
    }

    pub(crate) fn grow_on(&self, sample: Sample) -> Result<Model> {
        self.learn.grow(sample)
    }

    /// The unweighted error of predicting `value` for each of some held-out rows.
    pub(crate) fn errors(&self, rows: &[Row], value: &[f64]) -> Result<Vec<f64>> {
        self.learn.errors(rows, value)
    }

    /// The fits of a model's nodes, with risks in the response's own units.
    pub(crate) fn fits(&self, model: &Model) -> Vec<Fit> {
        let fits = model.nodes.iter().map(|node| &node.fit);
        fits.map(|fit| Fit { risk: self.unscale(fit.risk), ..fit.clone() }).collect()
    }

    /// Turns one of this learner's risks or gains into the response's own units.
    ///
    /// Inside the engine they are scaled, so that their ratios survive a response near 1e±300.
    pub fn unscale(&self, risk: f64) -> f64 {
        self.learn.unscale(risk)
    }
}
