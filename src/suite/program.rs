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
pub struct Program {
    pub(crate) objective: Objective,
    pub(crate) instance: Instance,
    /// Each column's test. For `executions` a column is a run, and also has its product.
    pub(crate) columns: Vec<(TestId, Option<ProductId>)>,
    pub(crate) pairs: Vec<Pair>,
    /// The columns that must be chosen.
    pub(crate) kept: Vec<u32>,
}

pub(crate) fn program(suite: &Suite, request: &Request, limits: &Limits) -> Result<Program> {
    let job = Job::new(suite, request, limits)?;
    Ok(match job.objective {
        Objective::Executions => job.program_of_runs(),
        Objective::Tests | Objective::Cost => job.program_of(job.joint_rows()),
    })
}

impl Job<'_> {
    /// The program whose columns are the tests.
    pub fn program_of(&self, rows: Rows) -> Program {
        self.program(
            rows.instance,
            self.suite.tests().map(|test| (test, None)).collect(),
            rows.pairs,
        )
    }

    /// The program with a column for each test on each class of products.
    pub fn program_of_runs(&self) -> Program {
        let (mut instance, mut columns, mut pairs) = (Instance::default(), Vec::new(), Vec::new());
        let of_class = |class: &Class, claims: &[&Claim]| {
            let mut tests: Vec<TestId> = claims.iter().map(|claim| claim.test).collect();
            tests.dedup();
            (Rows::of_product(self.suite, class.product, claims, &self.roles), tests)
        };
        self.classes.for_each(self.suite, of_class, |class, (rows, tests)| {
            let first_row = instance.rows as u32;
            for test in tests {
                instance
                    .columns
                    .push(rows.instance.column(test.0).iter().map(|row| first_row + row));
                instance.costs.push(class.size.into());
                columns.push((test, Some(class.product)));
            }
            instance.rows += rows.pairs.len();
            pairs.extend(rows.pairs);
        });
        self.program(instance, columns, pairs)
    }

    fn program(
        &self,
        instance: Instance,
        columns: Vec<(TestId, Option<ProductId>)>,
        pairs: Vec<Pair>,
    ) -> Program {
        let kept = (0..).zip(&columns).filter(|(_, (test, _))| self.roles.of(*test) == Role::Kept);
        let kept = kept.map(|(column, _)| column).collect();
        Program { objective: self.objective, instance, columns, pairs, kept }
    }
}
