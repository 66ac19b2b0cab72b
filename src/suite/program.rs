//! A request as one set-cover ILP, for export.

use super::coverage::{Claim, TestId};
use super::minimize::{Job, Objective, Request};
use super::relation::{Pair, Suite};
use super::roles::Role;
use super::rows::{Class, Rows};
use crate::Limits;
use crate::cover::Instance;
use crate::error::Result;
use crate::features::ProductId;

/// The problem before any reasoning beyond merging equal rows.
pub(crate) struct Program {
    pub objective: Objective,
    pub instance: Instance,
    /// Each column's test. For `executions` a column is a run, and also has its product.
    pub columns: Vec<(TestId, Option<ProductId>)>,
    pub pairs: Vec<Pair>,
    /// The columns that must be chosen.
    pub kept: Vec<u32>,
}

pub(crate) fn program(suite: &Suite, request: &Request, limits: &Limits) -> Result<Program> {
    let job = Job::new(suite, request, limits)?;
    let (instance, columns, pairs) = (Instance::default(), Vec::new(), Vec::new());
    let mut program =
        Program { objective: job.objective, instance, columns, pairs, kept: Vec::new() };
    if job.objective == Objective::Executions {
        let of_class = |class: &Class, claims: &[&Claim]| {
            let mut tests: Vec<TestId> = claims.iter().map(|claim| claim.test).collect();
            tests.dedup();
            (Rows::of_product(suite, class.product, claims, &job.roles), tests)
        };
        job.classes.for_each(suite, of_class, |class, (rows, tests)| {
            let first_row = program.instance.rows as u32;
            for test in tests {
                program
                    .instance
                    .columns
                    .push(rows.instance.column(test.0).iter().map(|row| first_row + row));
                program.instance.costs.push(class.size.into());
                program.columns.push((test, Some(class.product)));
            }
            program.instance.rows += rows.pairs.len();
            program.pairs.extend(rows.pairs);
        });
    } else {
        let rows = job.joint_rows();
        (program.instance, program.pairs) = (rows.instance, rows.pairs);
        program.columns = suite.tests().map(|test| (test, None)).collect();
    }
    let columns = (0..).zip(&program.columns);
    program.kept = columns
        .filter(|(_, (test, _))| job.roles.of(*test) == Role::Kept)
        .map(|(column, _)| column)
        .collect();
    Ok(program)
}
