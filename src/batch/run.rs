//! Makes the runs of a plan. Data sets go side by side, each on threads of its own, so that no run
//! is charged for another's work.

use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::time::Instant;

use super::plan::{Batch, Contender, Plan};
use super::row::{Measured, Row, Standing};
use crate::cover::Algorithm;
use crate::error::{Error, Result};
use crate::formats::{DataSet, Inputs, read_suite};
use crate::suite::{
    Aim, Amount, MAX_PLANNED, Objective, Request, Selection, Suite, pursue, pursue_unbounded,
};
use crate::verify::{verify, verify_redundancy};
use crate::{Limits, Stop};

impl Batch {
    /// Makes the waiting runs on `threads` threads, and gives each row to `keep` as it comes. Returns
    /// all rows, or the first error of `keep`.
    pub fn run(
        &self,
        plan: Plan,
        threads: usize,
        keep: impl FnMut(&Row) -> Result<()> + Send,
    ) -> Result<Vec<Row>> {
        let groups: Vec<_> =
            plan.waiting.chunk_by(|a, b| a.1.position.set == b.1.position.set).collect();
        let workers = threads.min(groups.len());
        let (groups, kept) = (Mutex::new(groups.into_iter()), Mutex::new((keep, plan.done)));
        let finish = |row: Row| -> Result<()> {
            let (keep, rows) = &mut *kept.lock().expect("keeping a row does not panic");
            keep(&row).map(|()| rows.push(row))
        };
        let next = || groups.lock().expect("taking a group does not panic").next();
        let work = || {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads / workers).build();
            let pool =
                pool.map_err(|error| Error::new(error.to_string()).with_remedy("lower --threads"))?;
            pool.install(|| {
                std::iter::from_fn(next).try_for_each(|runs| self.run_set(runs, finish))
            })
        };
        std::thread::scope(|scope| {
            let handles: Vec<_> = (0..workers).map(|_| scope.spawn(work)).collect();
            handles
                .into_iter()
                .try_for_each(|handle| handle.join().expect("a run's panic is caught"))
        })?;
        Ok(kept.into_inner().expect("keeping a row does not panic").1)
    }

    fn run_set(&self, runs: &[(Contender, Row)], finish: impl Fn(Row) -> Result<()>) -> Result<()> {
        let subject = attempt(|| Ok(Subject::read(self, &self.sets[runs[0].1.position.set - 1])?));
        runs.iter().try_for_each(|(contender, row)| {
            let subject = subject.as_ref().map_err(String::clone);
            let minimized =
                subject.as_ref().map_or(&*row.minimized, |own| own.objective.name()).to_owned();
            let result = subject.and_then(|own| attempt(|| own.measure(*contender, row.seed)));
            finish(Row { result, minimized, ..row.clone() })
        })
    }
}

/// Whatever goes wrong with one data set must not end the others.
fn attempt<T>(work: impl FnOnce() -> Result<T, Stop>) -> Result<T, String> {
    let result = catch_unwind(AssertUnwindSafe(work))
        .map_err(|_| "a fault in suitecut; please report it")?;
    result.map_err(|stop| stop.to_string().replace("\n  help:", "; help:"))
}

/// A data set in memory.
struct Subject<'a> {
    batch: &'a Batch,
    suite: Suite,
    objective: Objective,
    faults: Option<Suite>,
    /// The bound that heuristics are given, and are not charged for.
    bound: OnceCell<Result<Amount>>,
}

impl<'a> Subject<'a> {
    fn read(batch: &'a Batch, set: &DataSet) -> Result<Self> {
        set.flaw.clone().map_or(Ok(()), Err)?;
        let read = |inputs: &Inputs| {
            read_suite(inputs, &Limits::around_search(batch.time_limit), &mut Vec::new())
        };
        let must_list = batch.redundancy > 1 || set.objective == Some(Objective::Executions);
        let suite = read(&Inputs {
            list_up_to: if must_list { MAX_PLANNED } else { 0 },
            ..set.inputs.clone()
        })?;
        let read_faults = |path: &std::path::PathBuf| {
            let faults = read(&Inputs {
                coverage: vec![path.clone()],
                format: set.inputs.format,
                ..Inputs::default()
            })?
            .without_products();
            match faults.tests().any(|test| suite.test_named(faults.test_name(test)).is_some()) {
                true => Ok(faults),
                false => Err(Error::new("none of these tests is in the data set")
                    .with_remedy("name the tests as its coverage does")
                    .in_file(path)),
            }
        };
        let faults = set.faults.as_ref().map(read_faults).transpose()?;
        let objective =
            Request { objective: set.objective, ..Request::default() }.objective_for(&suite)?;
        Ok(Self { batch, suite, objective, faults, bound: OnceCell::new() })
    }

    fn measure(&self, contender: Contender, seed: u64) -> Result<Measured, Stop> {
        let Self { suite, batch, .. } = self;
        let request = |algorithm| Request {
            objective: Some(self.objective),
            algorithm,
            ..Request::default()
        };
        let (aim, around) =
            (Aim::Redundancy(batch.redundancy), || Limits::around_search(batch.time_limit));
        let (start, limits) =
            (Instant::now(), Limits::default().with_time(batch.time_limit).with_seed(seed));
        let (selection, objective, own_bound) = match contender {
            Contender::Aware(algorithm) => {
                let result = pursue_unbounded(suite, &request(algorithm), &aim, &limits)?;
                let bound = algorithm.is_exact().then(|| result.lower_bound().clone());
                (result.selection, result.value, bound)
            }
            Contender::Blind => {
                self.blind(&aim, &limits).map(|(selection, value)| (selection, value, None))?
            }
        };
        let (seconds, timed_out) = (start.elapsed().as_secs_f64(), limits.reached());

        let shared_bound = || {
            pursue(suite, &request(Algorithm::Greedy), &aim, &around())
                .map(|own| own.lower_bound().clone())
        };
        let lower_bound =
            own_bound.map_or_else(|| self.bound.get_or_init(shared_bound).clone(), Ok)?;
        let lost =
            verify_redundancy(suite, &selection, batch.redundancy, &around())?.lost.len() as u64;
        let standing = match lost {
            0 if objective == lower_bound => Standing::Optimal,
            0 => Standing::Feasible,
            _ if contender == Contender::Blind => Standing::Lossy,
            _ => return Err(Error::new(
                "the result failed its own check, which is a fault in suitecut; please report it",
            )
            .into()),
        };
        let everywhere =
            || suite.products().map(|_| suite.executions_of(&suite.mask(&selection.tests)));
        let executions = selection.plan.as_ref().map(|plan| plan.executions()).or_else(everywhere);
        let faults =
            self.faults.as_ref().map(|faults| self.detected(faults, &selection)).transpose()?;
        Ok(Measured {
            objective,
            lower_bound,
            standing,
            kept: selection.tests.len() as u64,
            executions,
            lost,
            faults,
            seconds,
            timed_out,
        })
    }

    /// Knowing of no products, it has no plan: each test runs on every product that has it.
    fn blind(&self, aim: &Aim, limits: &Limits) -> Result<(Selection, Amount)> {
        let counts_runs = self.objective == Objective::Executions;
        let request = Request {
            objective: Some(if counts_runs { Objective::Tests } else { self.objective }),
            ..Request::default()
        };
        let result = pursue(&self.suite.without_products(), &request, aim, limits)?;
        let runs = counts_runs
            .then(|| self.suite.executions_of(&self.suite.mask(&result.selection.tests)).into());
        Ok((result.selection, runs.unwrap_or(result.value)))
    }

    /// The faults that `selection` detects, and those that the full suite does.
    fn detected(&self, faults: &Suite, selection: &Selection) -> Result<(u64, u64), Stop> {
        let count = |tests: &mut dyn Iterator<Item = _>| -> Result<u64, Stop> {
            let tests =
                tests.filter_map(|test| faults.test_named(self.suite.test_name(test))).collect();
            let verdict = verify(faults, &Selection { tests, plan: None }, &Limits::default())?;
            Ok(verdict.pairs - verdict.lost.len() as u64)
        };
        Ok((count(&mut selection.tests.iter().copied())?, count(&mut self.suite.tests())?))
    }
}
