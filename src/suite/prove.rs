//! Minimizing with a proof that others can check.

use std::io::Write;
use std::time::Duration;

use super::coverage::TestId;
use super::demand::Demand;
use super::minimize::{Job, Minimized, Objective, Request};
use super::program::Program;
use super::relation::Suite;
use crate::Limits;
use crate::cover::{self, Algorithm};
use crate::error::{Error, Result};

/// The time that proving gets if finding the suite has used it all.
const GRACE: Duration = Duration::from_millis(500);

/// Like [`minimize`](super::minimize), and writes a VeriPB proof about the returned program. The
/// result claims no better bound than the proof has.
pub fn prove(
    suite: &Suite,
    request: &Request,
    limits: &Limits,
    out: &mut dyn Write,
) -> Result<(Minimized, Program)> {
    if request.algorithm != Algorithm::Exact {
        return Err(Error::new("only the `exact` algorithm writes a proof")
            .with_remedy("leave out --algorithm"));
    }
    let job = Job::new(suite, request, limits)?;
    // Runs and unlisted products are searched in pieces, so their whole program is solved once more.
    let (earlier, program) = match &suite.line {
        _ if job.objective == Objective::Executions => {
            (Some(job.fewest_runs(Algorithm::Exact)), job.program_of_runs())
        }
        Some(line) => {
            let mut demand = Demand::new(suite, line, &job.roles);
            let solution = demand.solve(&job.costs(), Algorithm::Exact, limits);
            (Some(job.found(solution)), job.program_of(demand.into_rows(job.costs())))
        }
        None => (None, job.program_of(job.joint_rows())),
    };
    let limits = if earlier.is_some() { limits.extended(GRACE) } else { limits.clone() };
    let solution = cover::solve_with_proof(&program.instance, &program.kept, &limits, out)?;
    let lower_bound = solution.lower_bound;
    let mut found = earlier.unwrap_or_else(|| job.found(solution));
    found.lower_bound = lower_bound;
    let is_chosen = suite.mask(&found.selection.tests);
    let runs = |&(_, &(test, product)): &(u32, &(TestId, _))| match found
        .selection
        .plan
        .as_ref()
        .zip(product)
    {
        Some((plan, product)) => plan.tests_on(product).binary_search(&test).is_ok(),
        None => is_chosen[test.index()],
    };
    let columns: Vec<u32> =
        (0..).zip(&program.columns).filter(runs).map(|(column, _)| column).collect();
    cover::conclude(&program.instance, &columns, lower_bound, out)?;
    Ok((job.minimized(found), program))
}
