//! The routines that grow single trees.

use extendr_api::prelude::*;
use ironbark_engine::{
    Folds, Growth, Job, Learner, Model, Predictors, Pruned, Pruning, Response, Result, Stop,
};
use ndarray::{ArrayViewMut3, Axis};

use crate::boundary::{guard, run_beside};
use crate::fingerprint::{hash, stored_bytes};
use crate::folds::FoldInput;
use crate::inputs::{self, PredictorInput, ResponseInput};
use crate::tree_writer::write_tree;
use crate::vectors::{allocate, doubles, elements, flag, matrix, named_list, vector, with_dim};

/// With more levels than this and several classes, a factor's search can dwarf all else.
const QUICK_LEVELS: u32 = 10;

/// A fit's inputs, borrowed from R.
pub struct Problem<'a> {
    pub data: Predictors<'a>,
    pub input: &'a ResponseInput,
    pub response: Response<'a>,
    pub growth: Growth,
    folds: Option<FoldInput<'a>>,
    session: &'a List,
}

impl Problem<'_> {
    /// Reads the inputs, and gives them to `routine`.
    pub fn with(
        [predictors, response, growth, session]: [&List; 4],
        folds: &Robj,
        routine: impl FnOnce(&Problem) -> Result<Robj>,
    ) -> List {
        guard(|| {
            let (growth, ordered_as) = inputs::growth(growth)?;
            let (predictors, input) =
                (PredictorInput::new(predictors)?, ResponseInput::new(response)?);
            let data = predictors.borrow(ordered_as)?;
            routine(&Problem {
                folds: FoldInput::new(folds, data.rows())?,
                data,
                response: input.borrow()?,
                input: &input,
                growth,
                session,
            })
        })
    }

    fn effort(&self) -> f64 {
        let columns = self.data.columns();
        let has_large_factor = columns.iter().any(|c| c.scale.levels() > Some(QUICK_LEVELS));
        let trees = 1 + self.folds.as_ref().map_or(0, FoldInput::count);
        let values = (self.data.rows() * columns.len().max(1)) as f64 * trees as f64;
        match &self.response {
            // Callbacks need R's thread, where R itself notices an interrupt.
            Response::Custom(_) => 0.0,
            Response::Class(labels) if labels.classes > 2 && has_large_factor => f64::INFINITY,
            // Each node compares the classes in pairs.
            Response::Class(labels) => values + (labels.classes.pow(2) * trees) as f64,
            _ => values,
        }
    }

    /// Runs `work` as a job, with a learner and the folds.
    pub fn solve<T: Send>(
        &self,
        work: impl FnOnce(&Learner, Option<&Folds>, &Job) -> Result<T> + Send,
    ) -> Result<T> {
        self.solve_after(|_, _| Ok(()), |(), learner, folds, job| work(learner, folds, job))
    }

    /// The same, with the result of a `first` step, beside which the folds are dealt.
    fn solve_after<First: Send, T: Send>(
        &self,
        first: impl FnOnce(&Learner, &Job) -> Result<First> + Send,
        work: impl FnOnce(First, &Learner, Option<&Folds>, &Job) -> Result<T> + Send,
    ) -> Result<T> {
        let (data, response, growth) = (&self.data, &self.response, &self.growth);
        let (weights, input) = (self.input.weights()?, self.folds.as_ref());
        let folds = || input.map(FoldInput::folds).transpose();
        let draw = || input.into_iter().for_each(FoldInput::draw);
        run_beside(self.session, self.effort(), draw, |job| {
            let start = || {
                let learner = Learner::new(data, response, weights, growth, job)?;
                first(&learner, job).map(|done| (done, learner))
            };
            let (started, folds) = job.join(start, folds);
            let (done, learner) = started?;
            work(done, &learner, folds?.as_ref(), job)
        })
    }
}

/// The nodes' complexities and the table, as shares of the root's risk.
fn write_prunings(
    complexity: &[f64],
    table: &[Pruning],
    root_risk: f64,
    stop: Stop,
) -> Result<[Robj; 2]> {
    // A root without risk has no shares, and shows what any other unsplit root would.
    let share = |amount: f64, otherwise| {
        if root_risk > 0.0 { amount * (1.0 / root_risk) } else { otherwise }
    };
    let cp = if let Stop::Complexity(cp) = stop { cp } else { 0.0 };
    let columns = if table[0].validated.is_some() { 5 } else { 3 };
    let entry = |row: usize, column: usize| {
        let pruning = &table[row];
        let (error, spread) = pruning.validated.unwrap_or_default();
        match column {
            0 => share(pruning.complexity, cp),
            1 => pruning.splits as f64,
            2 => share(pruning.risk, 1.0),
            3 => share(error, 0.0),
            _ => share(spread, 0.0),
        }
    };
    let complexity = vector(complexity.iter().map(|&amount| share(amount, cp)))?;
    Ok([complexity, matrix([table.len(), columns], entry)?])
}

/// A tree before its folds are known.
enum Grown {
    Whole(Model),
    Pruned(Pruned),
}

/// The top of a tree leaves threads idle, so the fit's `hashed` columns are hashed beside it.
fn fit(problem: &Problem, hashed: &[&[u8]]) -> Result<Robj> {
    let (data, stop) = (&problem.data, problem.growth.stop);
    let mut leaves = allocate::<i32>(data.rows())?;
    let slots = elements::<i32>(&mut leaves);
    let has_folds = problem.folds.is_some();
    let grow = |learner: &Learner, job: &Job| {
        let (grown, hashes) = job.join(
            || match stop {
                Stop::Complexity(_) => learner.grow_pruned(has_folds).map(Grown::Pruned),
                Stop::Gain(_) => learner.grow().map(Grown::Whole),
            },
            || job.map_if(true, hashed.iter(), |bytes| Ok(hash(bytes))),
        );
        Ok((grown?, hashes?))
    };
    let (model, prunings, risks, hashes) =
        problem.solve_after(grow, |(grown, hashes), learner, folds, job| {
            let (model, prunings) = match grown {
                Grown::Whole(model) => (model, None),
                Grown::Pruned(pruned) => {
                    let (pruned, table) = learner.tabulate(pruned, folds)?;
                    (pruned.model, Some((pruned.complexity, table)))
                }
            };
            model.tree.locate(data, slots, |node| node as i32 + 1, job)?;
            let risks =
                Vec::from_iter(model.nodes.iter().map(|node| learner.unscale(node.fit.risk)));
            Ok((model, prunings, risks, hashes))
        })?;

    let nodes = &model.nodes;
    let prunings = prunings
        .map(|(complexity, table)| write_prunings(&complexity, &table, model.root_risk(), stop));
    let [complexity, table] = prunings.transpose()?.unwrap_or_default();
    let offset = problem.input.value_offset();
    let value = matrix([nodes.len(), problem.input.value_length()?], |node, entry| {
        nodes[node].fit.value[entry] + if entry == 0 { offset } else { 0.0 }
    })?;
    let gains_are_shares = matches!(problem.response, Response::Numeric(_));
    let parts = [
        ("tree", write_tree(&model, data, gains_are_shares)?),
        ("rows", vector(nodes.iter().map(|node| node.rows as i32))?),
        ("risk", vector(risks.into_iter())?),
        ("value", value),
        ("complexity", complexity),
        ("where", leaves),
        ("table", table),
        ("fingerprint", vector(hashes.into_iter())?),
        ("depth_limited", flag(nodes.iter().any(|node| node.cut_short))?),
    ];
    named_list(parts)
}

#[extendr]
fn rust_fit(
    predictors: List,
    response: List,
    growth: List,
    folds: Robj,
    hashed: Robj,
    session: List,
) -> List {
    Problem::with([&predictors, &response, &growth, &session], &folds, |problem| {
        fit(problem, &stored_bytes(&hashed))
    })
}

#[extendr]
fn rust_cross_predict(
    predictors: List,
    response: List,
    growth: List,
    folds: Robj,
    cp: Robj,
    all_values: bool,
    session: List,
) -> List {
    Problem::with([&predictors, &response, &growth, &session], &folds, |problem| {
        let (rows, cp) = (problem.data.rows(), doubles(&cp)?);
        let entries = if all_values { problem.input.value_length()? } else { 1 };
        let mut array = allocate::<f64>(rows.saturating_mul(cp.len()).saturating_mul(entries))?;
        let mut view = ArrayViewMut3::from_shape((entries, cp.len(), rows), elements(&mut array))
            .expect("the array was allocated with this shape");
        let offset = problem.input.value_offset();
        problem.solve(|learner, folds, _| {
            learner.cross_predict(folds.expect("R gives folds"), cp, view.view_mut())?;
            view.axis_iter_mut(Axis(0)).take(1).for_each(|mut first| first += offset);
            Ok(())
        })?;
        with_dim(array, &[rows, cp.len(), entries][..2 + usize::from(all_values)])
    })
}

extendr_module! {
    mod fit;
    fn rust_fit;
    fn rust_cross_predict;
}
