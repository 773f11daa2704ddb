//! Binds a response to a grower. Past this point nothing depends on the criterion's type.

use super::{Detail, Grower, Sample};
use crate::criterion::{
    Classes, Criterion, Custom, ManyClasses, Poisson, Response, Scored, SquaredError, TwoClasses,
};
use crate::data::{Predictors, Row, RowSet, Weights};
use crate::runtime::{Job, Result, require, try_collect};
use crate::settings::Growth;
use crate::strategy::{Binned, Delegated, HistogramCache};
use crate::tree::{Fit, Model};

/// A grower and a criterion, with the criterion's type erased.
trait Learn: Send + Sync {
    /// If the tree `is_main`, it leaves its histograms for the trees that follow.
    fn grow(&self, sample: &Sample, is_main: bool) -> Result<Model>;
    fn complete_reports(&self, model: &Model, sample: &Sample) -> Result<Model>;
    fn serve_held_out(&self, model: &mut Model, sample: &Sample) -> Result<()>;
    fn errors(&self, rows: &[Row], value: &[f64]) -> Result<Vec<f64>>;
    fn unscale(&self, risk: f64) -> f64;
}

struct Builtin<'a, C: Scored> {
    grower: Grower<'a>,
    criterion: C,
    cache: HistogramCache<C::Scorer>,
}

impl<C: Scored> Builtin<'_, C> {
    fn binned<'b>(&'b self, criterion: &'b C) -> Binned<'b, C> {
        Binned { cache: Some(&self.cache), ..self.grower.binned(criterion) }
    }
}

impl<C: Scored + Send> Learn for Builtin<'_, C> {
    fn grow(&self, sample: &Sample, is_main: bool) -> Result<Model> {
        let (grower, job) = (&self.grower, self.grower.job);
        if sample.standalone
            && let Some(own) = self.criterion.standalone(&sample.rows)
        {
            return grower.grow(grower.binned(&own), sample);
        }
        if !sample.held_out.is_empty() {
            return grower
                .grow(self.binned(&self.criterion.restricted_to(&sample.rows, job)?), sample);
        }
        let own = HistogramCache::default();
        let strategy = Binned { record: is_main.then_some(&own), ..self.binned(&self.criterion) };
        let model = grower.grow(strategy, sample);
        self.cache.extend(&own);
        model
    }

    fn complete_reports(&self, model: &Model, sample: &Sample) -> Result<Model> {
        let splitter = self.grower.splitter(self.binned(&self.criterion), Detail::Full);
        splitter.complete_reports(model, &sample.rows, &sample.weightless)
    }

    fn serve_held_out(&self, model: &mut Model, sample: &Sample) -> Result<()> {
        self.grower.serve_held_out(self.binned(&self.criterion), model, sample)
    }

    fn errors(&self, rows: &[Row], value: &[f64]) -> Result<Vec<f64>> {
        self.criterion.errors(rows, value)
    }

    fn unscale(&self, risk: f64) -> f64 {
        self.criterion.unscale(risk)
    }
}

impl Learn for (Grower<'_>, Custom<'_>) {
    /// The user's function judges every column anyway, so reports are never put off.
    fn grow(&self, sample: &Sample, _: bool) -> Result<Model> {
        let detail = if sample.detail == Detail::Primary { Detail::Full } else { sample.detail };
        self.0.grow(
            Delegated::new(self.1, &self.0.bins, self.0.plan),
            &Sample { detail, ..sample.clone() },
        )
    }

    fn complete_reports(&self, model: &Model, _: &Sample) -> Result<Model> {
        Ok(model.clone())
    }

    fn serve_held_out(&self, model: &mut Model, sample: &Sample) -> Result<()> {
        self.0.serve_held_out(Delegated::new(self.1, &self.0.bins, self.0.plan), model, sample)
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
    all: Sample,
    learn: Box<dyn Learn + 'a>,
}

type Bound<'a> = (Fit, Box<dyn Learn + 'a>);

/// Makes the grower and the criterion side by side.
fn bind<'a, C: Scored + Send + 'a>(
    grower: impl FnOnce() -> Result<Grower<'a>> + Send,
    criterion: impl FnOnce() -> Result<C> + Send,
    rows: &RowSet,
    job: &Job,
) -> Result<Bound<'a>> {
    let fitted = || criterion().and_then(|criterion| Ok((criterion.fit(rows, job)?, criterion)));
    let (grower, fitted) = job.join(grower, || job.phase("fits", fitted));
    let (grower, (root, criterion)) = (grower?, fitted?);
    let cache = grower.binned(&criterion).cache_root(rows, &root)?;
    Ok((root, Box::new(Builtin { grower, criterion, cache })))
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
        Self::with_grower(data, response, weights, growth, job, |grower| grower)
    }

    /// The same, with the grower's plan open to `adjust`.
    pub(crate) fn with_grower(
        data: &'a Predictors<'a>,
        response: &'a Response<'a>,
        weights: Weights<'a>,
        growth: &'a Growth,
        job: &'a Job,
        adjust: impl FnOnce(Grower<'a>) -> Grower<'a> + Send,
    ) -> Result<Self> {
        weights.check(data.rows())?;
        require(
            response.rows().is_none_or(|rows| rows == data.rows()),
            "the response and the predictors differ in length",
        )?;
        let weightless = RowSet::matching(weights.0.unwrap_or_default(), |weight| weight == 0.0);
        let rows = RowSet::all(data.rows()).without(&weightless.to_dense());
        let grower = || Grower::new(data, response, weights, growth, job).map(adjust);
        let (root, learn) = match response {
            Response::Numeric(values) => {
                bind(grower, || SquaredError::new(values, weights), &rows, job)?
            }
            Response::Class(labels) if labels.classes == 2 => {
                bind(grower, || Classes::<TwoClasses>::new(labels, weights), &rows, job)?
            }
            Response::Class(labels) => {
                bind(grower, || Classes::<ManyClasses>::new(labels, weights), &rows, job)?
            }
            Response::Poisson(counts) => {
                bind(grower, || Poisson::new(*counts, weights), &rows, job)?
            }
            &Response::Custom(callbacks) => {
                let criterion = Custom { callbacks, weights };
                let learn: Box<dyn Learn> = Box::new((grower()?, criterion));
                (criterion.fit(&rows, job)?, learn)
            }
        };
        let all = Sample { rows, weightless, ..Sample::default() };
        Ok(Learner { data, growth, weights, job, root, all, learn })
    }

    /// Grows the tree on all rows, with reports.
    pub fn grow(&self) -> Result<Model> {
        self.grow_main(Detail::Full, false)
    }

    /// Grows the tree on all rows. If more work `will_follow`, it keeps what that can use.
    pub(crate) fn grow_main(&self, detail: Detail, will_follow: bool) -> Result<Model> {
        self.job.plan(self.data.rows());
        self.learn.grow(&Sample { detail, ..self.all.clone() }, will_follow)
    }

    /// Adds competitors and surrogates to any pruning of a tree grown with [`Detail::Primary`].
    pub(crate) fn complete_reports(&self, model: &Model) -> Result<Model> {
        self.learn.complete_reports(model, &self.all)
    }

    /// The training rows that are not `held_out`.
    pub(crate) fn sample_without(&self, held_out: RowSet) -> Sample {
        let dense = held_out.to_dense();
        let [rows, weightless] =
            [&self.all.rows, &self.all.weightless].map(|all| all.without(&dense));
        Sample { rows, weightless, held_out, ..Sample::default() }
    }

    /// Grows a tree on a sample. It needs [`Self::serve_held_out`] before it predicts other rows.
    pub(crate) fn grow_on(&self, sample: &Sample) -> Result<Model> {
        self.learn.grow(sample, false)
    }

    /// Gives any pruning of a sample's tree the surrogates that its held-out rows need.
    pub(crate) fn serve_held_out(&self, model: &mut Model, sample: &Sample) -> Result<()> {
        self.learn.serve_held_out(model, sample)
    }

    /// The unweighted error of predicting `value` for each of some held-out rows.
    pub(crate) fn errors(&self, rows: &[Row], value: &[f64]) -> Result<Vec<f64>> {
        self.learn.errors(rows, value)
    }

    /// The fits of a model's nodes, with risks in the response's own units.
    pub(crate) fn fits(&self, model: &Model) -> Result<Vec<Fit>> {
        let fits = model.nodes.iter().map(|node| &node.fit);
        try_collect(fits.map(|fit| Fit { risk: self.unscale(fit.risk), ..fit.clone() }))
    }

    /// Turns one of this learner's risks or gains into the response's own units.
    ///
    /// Inside the engine they are scaled, so that their ratios survive a response near 1e±300.
    pub fn unscale(&self, risk: f64) -> f64 {
        self.learn.unscale(risk)
    }
}
